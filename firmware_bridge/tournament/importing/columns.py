"""Which column of a table holds what, from its headings in English or Spanish."""

import re

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.sheet import fold
from firmware_bridge.wording.language import N_

_GAME_WORDS = {
    "round": "round rd rnd ronda",
    "table": "table tbl tab mesa m",
    "board": "board bo bd brd tablero tabl",
    "match": "match encuentro",
    "section": "section group seccion grupo",
    "event": "event tournament evento torneo",
    "site": "site venue lugar sede",
    "date": "date fecha",
    "time_control": "timecontrol ritmo ritmodejuego controldetiempo",
}
_PLAYER_WORDS = {
    "name": "name player playername fullname nombre jugador jugadora apellidosynombre nombreyapellidos",
    "last": "lastname surname familyname apellido apellidos",
    "first": "firstname givenname",
    "rating": "elo rating rtg rtgi fiderating elofide fideelo",
    "title": "title titulo tit",
    "id": "fideid idfide codigofide",
    "team": "team equipo",
}
_COLOR_WORDS = {"white": "whites|white|blancas|blanco|blanca", "black": "blacks|black|negras|negro|negra"}
_GAME = {word: key for key, words in _GAME_WORDS.items() for word in words.split()}
_PLAYER = {word: key for key, words in _PLAYER_WORDS.items() for word in words.split()} | {"": "name"}
_NUMBER_WORD = re.compile(r"^(?:numero|num|no|n)(?:de)?|(?:number|num|no|nr)$")
_NAMING = ("name", "last")

Columns = dict[str, int]
"""By key, such as `table` or `white_rating`, the index of its column."""


def is_header(cells: list[str]) -> bool:
    named = [color for color, key in map(_meaning, cells) if key in _NAMING]
    return {"white", "black"} <= set(named) or named == [None, None]


def read_header(cells: list[str], line: int) -> Columns:
    meanings = [_meaning(cell) for cell in cells]
    columns: Columns = {}
    uncoloured: dict[str, list[int]] = {}
    for index, (color, key) in enumerate(meanings):
        if key is None:
            continue
        if color is None and key in _PLAYER_WORDS:
            uncoloured.setdefault(key, []).append(index)
        elif (first := columns.setdefault(f"{color}_{key}" if color else key, index)) != index:
            message = N_("The columns “{first}” and “{second}” mean the same. Remove one.")
            raise EventError(message, line, first=cells[first], second=cells[index])
    # A pairing list has the same headings twice, once for each player, and White on the left unless it says otherwise.
    colors = list(dict.fromkeys([color for color, key in meanings if color and key in _NAMING] + ["white", "black"]))
    for key, indexes in uncoloured.items():
        if len(indexes) == 2:
            columns = {f"{color}_{key}": index for color, index in zip(colors, indexes, strict=True)} | columns
    for color in colors:  # Chess-Results and Swiss-Manager put titles under no heading, before the name
        before = columns.get(f"{color}_name", 0) - 1
        if before >= 0 and not cells[before]:
            columns[f"{color}_untitled"] = before
    return _settle_tables(columns)


def _settle_tables(columns: Columns) -> Columns:
    """`Board` and `Table` are one thing, except together: then a table is a match, and has several boards."""
    if "board" in columns:
        if "table" in columns:
            columns.setdefault("match", columns["table"])
        columns["table"] = columns.pop("board")
    return columns


def _meaning(heading: str) -> tuple[str | None, str | None]:
    word = fold(heading[:80])
    if not word:
        return None, None
    for color, names in _COLOR_WORDS.items():
        if found := re.fullmatch(rf"(?:{names})(?:pieces)?(.*)|(.*?)(?:de|delas|con|piezas)?(?:{names})", word):
            return color, _PLAYER.get(found[1] or found[2] or "")
    return None, _GAME.get(word) or _PLAYER.get(word) or _GAME.get(_NUMBER_WORD.sub("", word))
