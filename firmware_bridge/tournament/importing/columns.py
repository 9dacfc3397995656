"""Which column of a table holds what, from its headings.

The words are English, Spanish, German, French, Italian, Portuguese and Russian, in that order.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.sheet import fold
from firmware_bridge.wording.language import N_

ROUND_WORDS = "round rd rnd ronda runde ronde turno rodada sessão тур раунд"
SECTION_WORDS = "section group sección grupo gruppe groupe sezione gruppo girone seção secção группа"
_GAME_WORDS = {
    "round": ROUND_WORDS,
    "table": "table tbl tab mesa m tisch tavolo tav стол",
    "board": "board bo bd brd tablero tabl brett br échiquier éch scacchiera sc scac tabuleiro доска",
    "match": "match encuentro begegnung rencontre incontro encontro матч",
    "section": SECTION_WORDS,
    "event": "event tournament evento torneo turnier tournoi torneio турнир",
    "site": "site venue lugar sede lieu luogo spielort",
    "date": "date fecha datum data дата",
    "time_control": "timecontrol ritmo ritmodejuego controldetiempo bedenkzeit cadence cadenza контроль",
    "result": "result res resultado ergebnis erg résultat risultato ris результат рез",
}
_PLAYER_WORDS = {
    "name": "name player playername fullname nombre jugador jugadora apellidosynombre nombreyapellidos "
    "spieler teilnehmer nom joueur nome giocatore jogador имя фио игрок участник",
    "last": "lastname surname familyname apellido apellidos nachname cognome sobrenome apelido фамилия",
    "first": "firstname givenname vorname prénom",
    "rating": "elo rating rtg rtgi fiderating elofide fideelo eloi rtgn elon dwz twz rat рейтинг рейт эло",
    "title": "title titulo tit titel titre titolo звание",
    "id": "fideid idfide codigofide",
    "team": "team equipo mannschaft équipe squadra equipa команда",
    # Vega's NB is Black's number in English and White's in Italian, so its side of the row decides.
    "number": "no nr n num sno snr tnr startno startnr startnumber noini nw nb nn idw idb idn ном номер",
}
_COLOR_WORDS = {
    "white": "whites white blancas blanco blanca weiß blancs blanc bianco bianchi brancas branco белые",
    "black": "blacks black negras negro negra schwarz noirs noir nero neri pretas preto чёрные",
}
_NAMING = ("name", "last")
_ONLY_ONCE = ("round", "table", "board", "white_name", "black_name")

Columns = dict[str, int]
"""By key, such as `table` or `white_rating`, the index of its column."""
_Meaning = tuple[str | None, str | None]
"""The colour and the key."""


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {fold(word): key for key, words in table.items() for word in words.split()}


_GAME, _PLAYER, _COLOR = map(_by_word, (_GAME_WORDS, _PLAYER_WORDS, _COLOR_WORDS))
_WITH_COLOR = re.compile(
    r"(?P<first>{0})(?:pieces)?(?P<after>.*)|(?P<before>.*?)(?:de|delas|con|piezas|des|das|del)?(?P<last>{0})".format(
        "|".join(sorted(_COLOR, key=len, reverse=True))
    )
)
_NUMBER_WORD = re.compile(r"^(?:numero|num|no|nr|n|номер)(?:de)?|(?:number|nummer|num|no|nr)$")


@dataclass(frozen=True)
class Headings:
    columns: Columns
    teams: tuple[str, str] | None = None
    """In a list of a match's boards. The columns then call the left team White, whichever colour it has."""


def read_header(cells: list[str], line: int, above: Headings | None = None) -> Headings | None:
    """None if this is no row of headings. `above` is one right over it, with White across several columns."""
    meanings = list(map(_meaning, cells))
    named = [color for color, key in meanings if key in _NAMING]
    keys = [key for color, key in meanings if color is None]
    if {"white", "black"} <= set(named) or 2 in (keys.count("name"), keys.count("last")):
        return Headings(_columns(cells, meanings, line, above.columns if above else {}))
    return _team_header(cells, meanings)


def _columns(cells: list[str], meanings: list[_Meaning], line: int, above: Columns) -> Columns:
    columns: Columns = {}
    uncoloured: dict[tuple[str, str], list[int]] = {}
    for index, (color, key) in enumerate(meanings):
        if key is None or (key == "section" and meanings.count((None, key)) > 1):  # each player's age group
            continue
        if color is None and key in _PLAYER_WORDS:
            uncoloured.setdefault((key, fold(cells[index]) if key == "rating" else ""), []).append(index)
            continue
        key = f"{color}_{key}" if color else key
        if (first := columns.setdefault(key, index)) != index and key in _ONLY_ONCE:
            message = N_("The columns “{first}” and “{second}” mean the same. Remove one.")
            raise EventError(message, line, first=cells[first], second=cells[index])
    numbers = uncoloured.get(("number", ""), [])
    if len(numbers) % 2 and numbers[0] == 0 and not {"table", "board"} & columns.keys():
        columns["table"] = numbers.pop(0)
    # A pairing list has the same headings twice, once for each player, and White on the left unless it says otherwise.
    colored = above | columns
    sides = sorted(("white", "black"), key=lambda color: colored.get(f"{color}_name", colored.get(f"{color}_last", 0)))
    for (key, _), indexes in uncoloured.items():
        if len(indexes) == 2:
            columns = {f"{color}_{key}": index for color, index in zip(sides, indexes, strict=True)} | columns
    for color in sides:  # Chess-Results and Swiss-Manager put titles under no heading, before the name
        before = columns.get(f"{color}_name", 0) - 1
        if before >= 0 and not cells[before]:
            columns[f"{color}_untitled"] = before
    return {key: index for key, index in above.items() if key in _GAME_WORDS} | _settle_tables(columns)


def _settle_tables(columns: Columns) -> Columns:
    """`Board` and `Table` are one thing, except together: then a table is a match, and has several boards."""
    if "board" in columns:
        if "table" in columns:
            columns.setdefault("match", columns["table"])
        columns["table"] = columns.pop("board")
    return columns


def _team_header(cells: list[str], meanings: list[_Meaning]) -> Headings | None:
    """Each match has its own headings, with the teams over the names: `Bo. | 3 | North | Rtg | - | 1 | East | Rtg`."""
    first = next((index for index, cell in enumerate(cells) if cell), 0)
    if not cells or meanings[first][1] not in ("table", "board"):
        return None
    ratings = [index + 1 for index, (_, key) in enumerate(meanings) if key == "rating"]
    dashes = [index for index, cell in enumerate(cells) if cell in ("-", "–", ":")]
    middle = dashes[0] if dashes else ratings[0] if len(ratings) == 2 else 0
    columns, teams = {"table": first}, []
    for color, side in (("white", range(first + 1, middle)), ("black", range(middle, len(cells)))):
        name = next((index for index in side if any(map(str.isalpha, cells[index]))), None)
        if name is None or meanings[name][1] is not None:
            return None
        columns |= {f"{color}_rating": index for index in reversed(side) if meanings[index][1] == "rating"}
        columns |= {f"{color}_name": name, f"{color}_untitled": name - 1}
        teams.append(cells[name])
    return Headings(columns, (teams[0], teams[1]))


@lru_cache(maxsize=4096)
def _meaning(heading: str) -> _Meaning:
    word = "no" if heading == "#" else fold(heading[:80])
    if not word:
        return None, None
    if found := _WITH_COLOR.fullmatch(word):
        rest = found["after"] or found["before"]
        return _COLOR[found["first"] or found["last"]], _PLAYER.get(rest) if rest else "name"
    return None, _GAME.get(word) or _PLAYER.get(word) or _GAME.get(_NUMBER_WORD.sub("", word))
