"""Writes a scoresheet as PGN.

python-chess's exporter would replay every move to find its SAN, which the referee has recorded already; a feed of
1,000 boards cannot afford that each second.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import get_args

import chess

from firmware_bridge.exports.notation import clock_text, one_line
from firmware_bridge.exports.scoresheet import Ply, TimedGame
from firmware_bridge.model.inputs import Pairing, Player, Score
from firmware_bridge.model.outcome import Outcome
from firmware_bridge.model.records import Game
from firmware_bridge.tournament.fixtures import Fixture
from firmware_bridge.tournament.official import Official

COLUMNS = 79
MAX_TAG_CHARACTERS = 200  # the standard allows a string 255, and escapes need room
UNFINISHED = "*"
GUESSED = "inferred, not seen"
"""The comment on a move that was worked out after a gap, until an arbiter confirms it."""

_BRACKETS = str.maketrans("{}[]", "()()")  # a brace would end the comment, and `[%clk ...]` would be obeyed
_DATE = re.compile(r"([\d?]{4})[./-]([\d?]{2})[./-]([\d?]{2})")


def game_text(
    record: Official, sheet: TimedGame | None, played_on: date | None, comments: Mapping[int, Sequence[str]]
) -> str:
    """The legal moves and the result. `comments` are by the number of plies that they follow.

    A score such as 0-0 is in the tag alone, where Lichess reads it. After the moves it would be read as castling.
    """
    outcome = record.outcome
    ending = outcome.score if outcome is not None and outcome.score in get_args(Score) else UNFINISHED
    tokens = () if sheet is None else _numbered(sheet, comments)
    return _tags(record.fixture, sheet.start if sheet else None, outcome, played_on) + _fill([*tokens, ending])


def _tags(fixture: Fixture, start: Game | None, outcome: Outcome | None, played_on: date | None) -> str:
    """The tag section, with its blank line. `GameId` is the pairing's id, so that it outlives a change of board."""
    values = dict.fromkeys(("Event", "Site", "Date", "Round", "White", "Black"), "")
    values["Date"] = "????.??.??" if played_on is None else f"{played_on:%Y.%m.%d}"
    values["Result"] = UNFINISHED if outcome is None else outcome.score
    roster = set(values)
    values |= {"GameId": fixture.games[-1]} if fixture.pairing is None else _pairing_tags(fixture.pairing)
    if outcome is not None and outcome.termination is not None:
        values["Termination"] = outcome.termination.replace("-", " ")
    if start is not None and start.chess960:
        values["Variant"] = "Chess960"
    if start is not None and (start.chess960 or start.fen != chess.STARTING_FEN):
        values |= {"SetUp": "1", "FEN": start.fen}
    written = ((name, _tag_value(value)) for name, value in values.items())
    return "".join(f'[{name} "{value or "?"}"]\n' for name, value in written if value or name in roster) + "\n"


def _pairing_tags(pairing: Pairing) -> dict[str, str]:
    values = {
        "Event": pairing.event,
        "Site": pairing.site,
        "Round": f"{pairing.round}.{pairing.table}" if pairing.table.isdecimal() else pairing.round,
        "Board": pairing.table,
        "Section": pairing.section,
        **_player_tags("White", pairing.white),
        **_player_tags("Black", pairing.black),
        "TimeControl": pairing.time_control,
        "GameId": pairing.id,
    }
    if given := _DATE.fullmatch(pairing.date):
        values["Date"] = ".".join(given.groups())
    return values


def _player_tags(side: str, player: Player) -> dict[str, str]:
    return {
        side: player.name,
        f"{side}Title": player.title,
        f"{side}Elo": str(player.rating or ""),
        f"{side}FideId": player.fide_id,
        f"{side}Team": player.team,
    }


def _tag_value(text: str) -> str:
    return one_line(text)[:MAX_TAG_CHARACTERS].replace("\\", "\\\\").replace('"', '\\"')


def _token(ply: Ply) -> str:
    """The move with its times, which stay on one line: some readers miss a command that is broken over two."""
    commands = [GUESSED] if ply.move.inferred and not ply.move.entered else []
    if ply.left_s is not None:
        commands.append(f"[%clk {clock_text(ply.left_s)}]")
    if ply.spent_s is not None:
        commands.append(f"[%emt {clock_text(round(ply.spent_s))}]")
    return f"{ply.move.san} {{{' '.join(commands)}}}" if commands else ply.move.san


def _numbered(sheet: TimedGame, comments: Mapping[int, Sequence[str]]) -> Iterator[str]:
    fields = sheet.start.fen.split()
    first = 2 * int(fields[5]) + (fields[1] == "b")
    yield from map(_comment, comments.get(0, ()))
    interrupted = True
    for index, token in enumerate(map(_token, sheet.legal_prefix())):
        number, black = divmod(first + index, 2)
        if not black:
            yield f"{number}. {token}"
        else:
            yield f"{number}... {token}" if interrupted else token
        interrupted = token[-1] == "}"
        if index + 1 in comments:
            yield from map(_comment, comments[index + 1])
            interrupted = True


def _comment(text: str) -> str:
    # The indent keeps a `%`, which would hide its line from a reader, out of the first column.
    words = "{" + one_line(text).translate(_BRACKETS) + "}"
    return textwrap.fill(words, COLUMNS, subsequent_indent=" ", break_on_hyphens=False)


def _fill(tokens: Iterable[str]) -> str:
    lines: list[str] = []
    for token in tokens:
        if lines and len(lines[-1]) + 1 + len(token) <= COLUMNS:
            lines[-1] += " " + token
        else:
            lines.append(token)
    return "\n".join(lines) + "\n"


def join(games: Iterable[str]) -> str:
    """Exactly one blank line between games, which is where Lichess splits a file."""
    return "\n".join(games)
