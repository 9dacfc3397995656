"""Swiss-Manager's two text exports. One pairs start numbers (Spielerauslosung), the other names them (Spielerdaten)."""

from collections.abc import Sequence

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.choices import ChoiceNeededError
from firmware_bridge.tournament.importing.grid import MAX_TITLE_ROWS
from firmware_bridge.tournament.importing.listing import CellRow, Listing
from firmware_bridge.tournament.importing.players import known
from firmware_bridge.tournament.model import Source
from firmware_bridge.tournament.sheet import fold, label
from firmware_bridge.wording.language import N_

HEADINGS = "Runde;Brett;IdentW;IdentS;NrW;NrS;ErgW;ErgS;Kontumaz;Erg;Mnr;ErgEloW;ErgEloS"
LEFT_OVER = "-1"
"""In place of an opponent's number, for the player who gets the bye."""

_OF_PAIRINGS = {"runde", "brett", "nrw", "nrs"}
_OF_PLAYERS = {"nr", "eloint"}, {"nr", "nachname", "vorname"}

_Record = dict[str, str]
"""By folded heading."""


def is_header(cells: list[str]) -> bool:
    headings = [fold(cell[:20]) for cell in cells]
    return any(all(headings.count(each) == 1 for each in wanted) for wanted in (_OF_PAIRINGS, *_OF_PLAYERS))


def recognises(rows: Sequence[CellRow]) -> bool:
    return any(is_header(row.cells) for row in rows[:MAX_TITLE_ROWS])


def read(rows: Sequence[CellRow]) -> Listing:
    games, players = _records(rows)
    if not games or not players:
        message = (
            N_("This file from Swiss-Manager has start numbers and no names. Choose its list of players too.")
            if games
            else N_("This is Swiss-Manager's list of players. Choose its file of pairings too.")
        )
        raise ChoiceNeededError(message).offering(needs_companion=True)
    listing = Listing("swiss-manager")
    finished: dict[str, list[bool]] = {}
    kept: dict[str, list[str]] = {}
    for line, game in games:
        round, numbers = label(game["runde"]), (label(game["nrw"]), label(game["nrs"]))
        values = {"round": round, "table": game["brett"]}
        if label(match := game.get("mnr", "")) not in ("", "0"):
            values["match"] = match
        for color, number in zip(("white", "black"), numbers, strict=True):
            values |= {color + key: value for key, value in _player(number, players, line).items()}
        listing.add(line, values)
        kept.setdefault(round, [HEADINGS]).append(";".join(game.get(fold(each), "") for each in HEADINGS.split(";")))
        if all(number in players for number in numbers):
            finished.setdefault(round, []).append(fold(game.get("erg", "")) not in ("", "00"))
    listing.sources = {round: Source("swiss-manager", "\n".join(lines), "utf-8") for round, lines in kept.items()}
    listing.find_next_round(finished)
    return listing


def _records(rows: Sequence[CellRow]) -> tuple[list[tuple[int, _Record]], dict[str, _Record]]:
    """The two files may come in either order."""
    games, players, headings = [], {}, list[str]()
    for row in rows:
        if not row.cells[0].isdigit() and is_header(row.cells):
            headings = list(map(fold, row.cells))
        elif headings and sum(map(bool, row.cells)) > 1:
            record = {heading: row.cell(index) for index, heading in enumerate(headings)}
            if record.keys() >= _OF_PAIRINGS:
                games.append((row.line, record))
            else:
                players[label(record["nr"])] = record
    return games, players


def _player(number: str, players: dict[str, _Record], line: int) -> dict[str, str]:
    if number == "0" or number.startswith("-"):
        return {"": "bye" if number == LEFT_OVER else "not paired"}
    if number not in players:
        message = N_("Start number {number} is not in the list of players. Export that list again.")
        raise EventError(message, line, number=number[:20])
    record = players[number]
    ratings = (record.get(each, "") for each in ("eloint", "elonat"))
    return {
        "": ", ".join(filter(None, (record.get("nachname"), record.get("vorname")))) or record.get("name", ""),
        "_number": number,
        "_title": record.get("titel", ""),
        "_rating": next((each for each in ratings if label(known(each)) not in ("", "0")), ""),
        "_id": record.get("fideident", ""),
    }
