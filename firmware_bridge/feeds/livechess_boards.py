"""The hall's boards in the words of DGT's LiveChess API, and what each subscription has still to be told."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import chess

from firmware_bridge.exports.scoresheet import position_key
from firmware_bridge.feeds.finality import Finality
from firmware_bridge.hall import Hall
from firmware_bridge.model.records import Clock, Move, Record
from firmware_bridge.tournament.model import natural
from firmware_bridge_drivers.placement import START, to_placement, to_squares

MAX_PLIES_BEHIND = 2
"""How far a client's `setup` may trail the board. An older position, above all the start of a game whose pieces are
still standing, means a new game: a client that plays moves online must not be handed those of the last one."""

Json = dict[str, Any]


class PublicBoard(NamedTuple):
    """What the public may know of a board."""

    game: str
    start_fen: str | None
    moves: Sequence[Move]
    over: bool
    placement: str
    flipped: bool
    clock: Clock | None

    def fen_after(self, plies: int) -> str:
        return self.moves[plies - 1].fen if plies else self.start_fen or ""


class Boards:
    def __init__(self, hall: Hall, first: str | None) -> None:
        self._hall = hall
        self._first = first
        self._finality: dict[str, Finality] = {}

    def apply(self, record: Record) -> None:
        ledger = self._hall.boards.get(record.board)
        if ledger is not None and record.game == ledger.game.id:
            self._finality_of(record.board).apply(record)

    def _finality_of(self, name: str) -> Finality:
        if name not in self._finality:
            self._finality[name] = Finality(prompt=True)
            if (in_force := self._hall.boards[name].in_force) is not None:
                self._finality[name].apply(in_force)
        return self._finality[name]

    def is_settling(self, name: str) -> bool:
        return self._finality_of(name).is_settling(self._hall.now_ms() / 1000)

    def view(self, name: str) -> PublicBoard:
        board = self._hall.boards[name]
        game, state = board.game, board.state
        flipped = state is not None and state.flipped
        if game.analysis:
            return PublicBoard(game.id, None, (), False, START, flipped, None)
        if game.start is None:
            return PublicBoard(
                game.id, None, (), False, (state and state.placement) or "8/" * 7 + "8", flipped, board.clock
            )
        moves = game.moves[: self._finality_of(name).plies(game, self._hall.now_ms() / 1000)]
        placement = (moves[-1] if moves else game.start).fen.partition(" ")[0]
        return PublicBoard(game.id, game.start.fen, moves, game.outcome is not None, placement, flipped, board.clock)

    def serials(self) -> dict[str, str]:
        """By board name, its serial number if that tells it from every other board, else the name itself."""
        own = {name: board.state.serial if board.state else "" for name, board in self._hall.boards.items()}
        uses = Counter([*own.values(), *own, "", "0"])  # clients take serial 0 for "no board"
        return {name: serial if uses[serial] == 1 else name for name, serial in own.items()}

    def find(self, serial: str) -> str | None:
        if serial in self._hall.boards:
            return serial
        return next((name for name, each in self.serials().items() if each == serial), None)

    def listing(self) -> list[Json]:
        """Lichess uses only the first board listed."""
        serials = self.serials()
        names = sorted(serials, key=lambda name: (self._first not in (name, serials[name]), natural(name)))
        return [self._describe(name, serials[name]) for name in names]

    def _describe(self, name: str, serial: str) -> Json:
        state, view = self._hall.boards[name].state, self.view(name)
        linked = state is not None and state.linked and self._hall.reachable(name)
        return {
            "serialnr": serial,
            "source": self._hall.chain(name) if linked else None,
            "state": "ACTIVE" if linked else "NOTRESPONDING",
            "battery": None,
            "comment": None,
            "board": view.placement,
            "flipped": view.flipped,
            "clock": self.clock(view.clock),
        }

    def clock(self, clock: Clock | None) -> Json | None:
        if clock is None or clock.white is None or clock.black is None:
            return None
        return {
            "white": int(clock.white),
            "black": int(clock.black),
            "run": None if clock.running is None else clock.running == "white",
            "time": unix_ms() - (self._hall.now_ms() - round(clock.t * 1000)),
        }


def unix_ms() -> int:
    return time.time_ns() // 1_000_000


class Subscription:
    """One client's feed of one board. `setup` and `flip` change this alone, never the refereed game."""

    def __init__(self, boards: Boards, name: str, serial: str) -> None:
        self.name = name
        self._boards = boards
        self._serial = serial
        self._flipped: bool | None = None
        self._start: str | None = None
        self._anchor: tuple[str, int] | None = None
        """The game in which the client's start position stood, and after how many plies."""
        self._told: Json = {}

    def flip(self, flipped: bool) -> None:
        self._flipped = flipped

    def setup(self, fen: str) -> None:
        """Raises ValueError if `fen` is no position."""
        chess.Board(fen)
        self._start, self._anchor = fen, None
        self._told = {key: value for key, value in self._told.items() if key == "clock"}

    def events(self) -> Iterator[Json]:
        """What changed since the last call, a move at a time: some clients read only the last move of an event."""
        view = self._boards.view(self.name)
        if self._start is None:
            yield from self._tell(view, view.placement, {})
            return
        base = self._find_start(view, self._start)
        if base is None:
            yield from self._tell(view, view.placement, {"start": self._start, "san": [], "match": False})
            return
        told = len(self._told["san"]) + 1 if self._told.get("match") else 0
        for plies in range(min(base + told, len(view.moves)), len(view.moves) + 1):
            moves = view.moves[base:plies]
            line = {"start": self._start, "san": [move.san for move in moves], "match": True}
            if guessed := [index for index, move in enumerate(moves) if move.inferred and not move.entered]:
                line["inferred"] = guessed
            yield from self._tell(view, view.fen_after(plies).partition(" ")[0], line)

    def _find_start(self, view: PublicBoard, start: str) -> int | None:
        wanted = position_key(start)
        if self._anchor is not None:
            game, plies = self._anchor
            if game == view.game and plies <= len(view.moves) and position_key(view.fen_after(plies)) == wanted:
                return plies
        behind = 0 if view.over else MAX_PLIES_BEHIND
        for plies in range(len(view.moves), max(0, len(view.moves) - behind) - 1, -1):
            if position_key(view.fen_after(plies)) == wanted:
                self._anchor = view.game, plies
                return plies
        self._anchor = None
        return None

    def _tell(self, view: PublicBoard, placement: str, line: Json) -> Iterator[Json]:
        flipped = view.flipped if self._flipped is None else self._flipped
        if flipped != view.flipped:
            placement = to_placement(to_squares(placement)[::-1])
        now: Json = {"flipped": flipped, "board": placement, "clock": view.clock, **line}
        changed = {key for key, value in now.items() if key not in self._told or self._told[key] != value}
        self._told = now
        if not changed:
            return
        event: Json = {"serialnr": self._serial, "flipped": flipped}
        if changed != {"clock"}:
            event |= {"board": placement, **line}
        if "clock" in changed:
            event["clock"] = self._boards.clock(view.clock)
        yield event
