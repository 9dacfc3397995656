"""What the emulated players do: real games, with the habits of real hands and planted offences."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import chess
import chess.pgn
from msgspec.structs import replace

from benchmarks.accuracy import read_games
from firmware_bridge.cli.commands.demo import repertoire
from firmware_bridge.simulation import OffenceName, Pace, Performance, Style, perform

PLY_MS = 3000
BLITZ = Pace(think_ms=(500, 3000), step_ms=(150, 500), press_ms=(100, 600))
"""With the time that hands take, a move every three seconds."""
DISTINCT = 100
"""Performances that are made. More boards than that share them, each at its own offset."""
SETTLED_MS = 4000
"""A move or an offence counts only if it was complete this long before the end."""
_ALERTS_WANTED = 500
_SHORTEST_GAME = 20


@dataclass(frozen=True)
class Scenario:
    title: str
    ports: int
    boards_a_port: int = 1
    burst: bool = False
    """Every clock starts, and every first piece is lifted, in the same instant."""
    hostile: bool = False
    """One more port floods, and one more console client never reads."""

    @property
    def bus(self) -> bool:
        return self.boards_a_port > 1

    @property
    def boards(self) -> int:
        return self.ports * self.boards_a_port


@dataclass(frozen=True)
class Seat:
    """One board's part in a run."""

    name: str
    serial: str
    port: int
    performance: Performance
    offset_ms: int

    def moves_due(self, end_ms: int) -> list[str]:
        """The moves that must be in the record of a run that ends then."""
        cues = zip(self.performance.readings, self.performance.notes, strict=True)
        late = [int(note.split()[1]) for each, note in cues if each.t_ms + self.offset_ms > end_ms - SETTLED_MS]
        return self.performance.moves[: max(0, min(late) - 1)] if late else self.performance.moves

    def offences_due(self, end_ms: int) -> set[int]:
        return {each.ply for each in self.performance.offences if each.due_ms + self.offset_ms < end_ms - SETTLED_MS}


def serial_of(index: int) -> str:
    return str(10001 + index)


def load_games(files: Sequence[Path]) -> list[chess.pgn.Game]:
    """Games from the usual start, spread over the files; with no files, the demo's classics."""
    games = [game for path in files for _, game in read_games(path) if _suits(game)]
    if not games:
        games = [chess.pgn.Game.from_board(repertoire.played(moves)) for moves in repertoire.GAMES]
    return list(islice(cycle(games[:: max(1, len(games) // DISTINCT)]), DISTINCT))


def _suits(game: chess.pgn.Game) -> bool:
    return game.board() == chess.Board() and not game.board().chess960 and game.end().ply() >= _SHORTEST_GAME


def opening_of(game: chess.pgn.Game, plies: int) -> chess.pgn.Game:
    """The first plies, without the game's own clock times, which blitz hands would not keep to."""
    board = game.board()
    for move in islice(game.mainline_moves(), plies):
        board.push(move)
    return chess.pgn.Game.from_board(board)


def seat_players(scenario: Scenario, games: Sequence[chess.pgn.Game], seconds: float) -> list[Seat]:
    plies = int(seconds * 1000 / PLY_MS)
    # Enough alerts for a percentile, but never so many that the offences, which take time, set the pace.
    rate = min(0.15, _ALERTS_WANTED / (scenario.boards * plies))
    style = Style(noise=1, pace=BLITZ, clock="times", offence_rate=rate, adjust=False)
    performances = []
    for seed, game in enumerate(games[: scenario.boards]):
        at_once: dict[int, OffenceName] = {1: "own piece"} if scenario.burst and seed % 10 == 0 else {}
        performances.append(perform(opening_of(game, 2 * plies), seed, style, at_once))
    seats = []
    for index, performance in zip(range(scenario.boards), cycle(performances), strict=False):
        if scenario.burst:
            performance = _in_lockstep(performance)
        name = serial_of(index) if scenario.bus else str(index + 1)
        offset_ms = 0 if scenario.burst else index * 1237 % PLY_MS
        seats.append(Seat(name, serial_of(index), index // scenario.boards_a_port, performance, offset_ms))
    return seats


def _in_lockstep(performance: Performance) -> Performance:
    """The clock starts at the same time in every performance. This moves the first lift to one time too."""
    clock, *rest = performance.readings
    shift_ms = clock.t_ms + 500 - rest[0].t_ms
    readings = [clock, *(replace(each, t_ms=each.t_ms + shift_ms) for each in rest)]
    offences = [dataclasses.replace(each, due_ms=each.due_ms + shift_ms) for each in performance.offences]
    return dataclasses.replace(performance, readings=readings, offences=offences)
