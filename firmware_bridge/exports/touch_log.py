"""The touch log as CSV, with the moves, presses, findings and rulings that give each touch its sense."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from firmware_bridge.exports.notation import clock_text, one_line
from firmware_bridge.exports.official import read_fixtures
from firmware_bridge.exports.phrases import Phrases
from firmware_bridge.exports.selection import read_game
from firmware_bridge.journal import Reader
from firmware_bridge.ledger.timeline import Moment, timeline
from firmware_bridge.model.inputs import Pairing
from firmware_bridge.model.records import Claim, Clock, Finding, Move, Ruled, State, Touch
from firmware_bridge.wording.language import Language

COLUMNS = (
    *("game", "board", "white", "black", "utc", "t", "ply", "event", "square", "piece", "duration_s"),
    *("move", "white_clock", "black_clock", "finding", "arbiter", "note", "detail"),
)
BOM = "\ufeff"
"""Without it, Excel reads UTF-8 as the local code page."""

# A spreadsheet set to the other separator starts a cell in the middle of ours, so those places are guarded too.
_FORMULA = re.compile(r"(^|[;,])(?=[\s\"]*[=+\-@＝＋－＠])")

_Cell = str | int | float | None


def as_text(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    return _FORMULA.sub(r"\1'", one_line(text))


def touch_csv(data: Path, game_id: str, language: Language = "en") -> str:
    with Reader(data) as reader:
        return "".join(csv_parts(reader, [game_id], language))


def csv_parts(reader: Reader, games: Iterable[str], language: Language, semicolons: bool = False) -> Iterator[str]:
    """The header, then a game at a time. With `semicolons`, decimals have commas."""
    phrases, fixtures = Phrases(language), read_fixtures(reader)
    yield BOM + csv_lines([COLUMNS], semicolons)
    for game in games:
        yield csv_lines(
            (map(row.get, COLUMNS) for row in _rows(reader, game, fixtures.pairing_of(game), phrases)), semicolons
        )


def csv_lines(rows: Iterable[Iterable[_Cell]], semicolons: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if semicolons else ",")
    writer.writerows([_cell(value, "," if semicolons else ".") for value in row] for row in rows)
    return text.getvalue()


def _cell(value: _Cell, decimal_mark: str) -> _Cell:
    if isinstance(value, float):
        return f"{value:.3f}".replace(".", decimal_mark)
    return as_text(value) if isinstance(value, str) else value


def _rows(reader: Reader, game: str, pairing: Pairing | None, phrases: Phrases) -> Iterator[dict[str, _Cell]]:
    records = read_game(reader, game)
    players = {} if pairing is None else {"white": pairing.white.name, "black": pairing.black.name}
    for moment in timeline(records):
        utc = f"{reader.utc(moment.at):%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z"
        row: dict[str, _Cell] = {
            "game": game,
            "board": moment.record.board,
            "utc": utc,
            "t": float(moment.at),
            "ply": moment.ply,
        }
        row |= {"event": moment.kind, "detail": phrases.moment(moment)}
        yield row | players | _particulars(moment, phrases)


def _particulars(moment: Moment, phrases: Phrases) -> dict[str, _Cell]:
    match record := moment.record:
        case Touch():
            duration_s = None if moment.duration_s is None else float(moment.duration_s)
            return {"event": record.action, "square": record.square, "piece": record.piece, "duration_s": duration_s}
        case Move():
            return {"move": record.uci}
        case Clock(white=white, black=black) if white is not None and black is not None:
            return {"event": "press", "white_clock": clock_text(white), "black_clock": clock_text(black)}
        case Clock():
            return {"event": "press"}
        case Finding():
            event = "alert" if record.alert else "finding"
            return {"event": event, "finding": record.id, "detail": phrases.finding(record)}
        case Claim():
            return {"finding": record.finding}
        case Ruled():
            detail = phrases.ruling(record)
            return {"finding": record.finding, "arbiter": record.arbiter, "note": record.note, "detail": detail}
        case State(linked=False):
            return {"event": "gap"}
    return {}
