"""What the emulated players do: real games, with the habits of real hands and planted offences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Literal, NamedTuple

import chess
import chess.pgn
from msgspec.structs import replace

from benchmarks.games import read_games
from firmware_bridge.cli.commands.demo import repertoire
from firmware_bridge.simulation import OffenceName, Pace, Performance, Style, perform
from firmware_bridge_drivers.readings import ClockPressed, ClockStarted, Reading, SquareChanged

PLY_MS = 3000
BLITZ = Pace(think_ms=(500, 3000), step_ms=(150, 500), press_ms=(100, 600))
"""With the time that hands take, a move every three seconds."""
DISTINCT = 100
"""Performances that are made. More boards than that share them, each at its own offset."""
SETTLED_MS = 4000
"""A move or an offence counts only if it was complete this long before the end."""
HARSH_TURN_MS = 3500
"""The boards are spread evenly over one turn, so two turns give 2,000 alerts in 7 s."""
HARSH_S = 12.0
_ALERTS_WANTED = 500
_SHORTEST_GAME = 20


@dataclass(frozen=True)
class Scenario:
    title: str
    ports: int
    boards_a_port: int = 1
    play: Literal["blitz", "harsh", "burst"] = "blitz"
    """In `harsh` play every move is an offence. In a `burst` all clocks start, and all first lifts come, at once."""
    hostile: bool = False
    """One more port floods, and one more console client never reads."""

    @property
    def bus(self) -> bool:
        return self.boards_a_port > 1

    @property
    def boards(self) -> int:
        return self.ports * self.boards_a_port

    @property
    def driver(self) -> str:
        return "dgt-bus" if self.bus else "dgt"


class Script(NamedTuple):
    readings: list[Reading]
    moves: list[tuple[str, int]]
    """Each with the time at which the hands have finished with it."""
    offences: dict[int, tuple[str, int]]
    """By ply, its name and the time at which it is complete."""
    excused: frozenset[int] = frozenset()
    """The plies of offences that the referee is not meant to call, such as a touch in the middle of a run."""


@dataclass(frozen=True)
class Seat:
    """One board's part in a run."""

    name: str
    serial: str
    port: int
    script: Script
    offset_ms: int

    def moves_due(self, by_ms: int) -> list[str]:
        late = (ply for ply, (_, done_ms) in enumerate(self.script.moves) if done_ms + self.offset_ms > by_ms)
        return [uci for uci, _ in self.script.moves[: next(late, None)]]

    def offences_due(self, by_ms: int) -> dict[int, str]:
        return {ply: name for ply, (name, due_ms) in self.script.offences.items() if due_ms + self.offset_ms < by_ms}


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
    if scenario.play == "harsh":
        scripts = [_harsh(game) for game in games]
    else:
        scripts = _blitz(scenario, games[: scenario.boards], int(seconds * 1000 / PLY_MS))
    spread_ms = {"blitz": PLY_MS, "harsh": HARSH_TURN_MS, "burst": 1}[scenario.play]
    return [
        Seat(
            serial_of(index) if scenario.bus else str(index + 1),
            serial_of(index),
            index // scenario.boards_a_port,
            scripts[index % len(scripts)],
            index * 1237 % spread_ms,
        )
        for index in range(scenario.boards)
    ]


def _blitz(scenario: Scenario, games: Sequence[chess.pgn.Game], plies: int) -> list[Script]:
    # Enough alerts for a percentile, but never so many that the offences, which take time, set the pace.
    rate = min(0.15, _ALERTS_WANTED / (scenario.boards * plies))
    style = Style(noise=1, pace=BLITZ, clock="times", offence_rate=rate, adjust=False)
    burst, scripts = scenario.play == "burst", []
    for seed, game in enumerate(games):
        at_once: dict[int, OffenceName] = {1: "own piece"} if burst and seed % 10 == 0 else {}
        scripts.append(_script_of(perform(opening_of(game, 2 * plies), seed, style, at_once), burst))
    return scripts


def _script_of(performance: Performance, in_lockstep: bool) -> Script:
    """The clock starts at the same time in every performance. `in_lockstep` moves the first lift to one time too."""
    clock, *rest = performance.readings
    shift_ms = clock.t_ms + 500 - rest[0].t_ms if in_lockstep else 0
    readings = [clock, *(replace(each, t_ms=each.t_ms + shift_ms) for each in rest)]
    done_ms = {int(note.split()[1]): each.t_ms for each, note in zip(readings, performance.notes, strict=True)}
    return Script(
        readings,
        [(uci, done_ms[ply]) for ply, uci in enumerate(performance.moves, start=1)],
        {each.ply: (each.name, each.due_ms + shift_ms) for each in performance.offences if each.visible},
        frozenset(each.ply for each in performance.offences if not each.visible),
    )


def _harsh(game: chess.pgn.Game) -> Script:
    """Each player holds a knight for 1.8 s, puts it back, plays the game's move with another piece and presses."""
    board, script = game.board(), Script([ClockStarted(0, "left", (300_000, 300_000))], [], {})
    for ply, move in enumerate(islice(game.mainline_moves(), 2), start=1):
        knight = min(set(board.pieces(chess.KNIGHT, board.turn)) - {move.from_square})
        began_ms = 500 + (ply - 1) * HARSH_TURN_MS
        pressed_ms = began_ms + 2700
        script.readings.extend(
            [
                SquareChanged(began_ms, knight, None),
                SquareChanged(began_ms + 1800, knight, str(board.piece_at(knight))),
                SquareChanged(began_ms + 2100, move.from_square, None),
                SquareChanged(began_ms + 2400, move.to_square, str(board.piece_at(move.from_square))),
                ClockPressed(pressed_ms, "left" if board.turn else "right"),
            ]
        )
        script.moves.append((move.uci(), pressed_ms))
        script.offences[ply] = ("own piece", pressed_ms)
        board.push(move)
    return script
