"""A game's records as a scoresheet: each move with its clock time and the time spent on it."""

from collections.abc import Iterable, Sequence
from functools import reduce

import msgspec
from msgspec.structs import replace

from firmware_bridge.ledger import GameLedger
from firmware_bridge.ledger.timeline import pressed_at
from firmware_bridge.model.inputs import Color
from firmware_bridge.model.records import Clock, Game, Move, Record, Result, Retract, Ruled, State


class Ply(msgspec.Struct, frozen=True, gc=False):
    move: Move
    left_s: float | None
    """On the mover's clock after his press."""
    spent_s: float | None


class TimedGame(msgspec.Struct, frozen=True):
    start: Game
    plies: Sequence[Ply]
    result: Result | None
    broken: bool = False
    """True if later moves were seen, but follow one that the journal lost."""

    def is_blank(self) -> bool:
        return not self.plies and self.result is None

    def legal_prefix(self) -> Sequence[Ply]:
        return self.plies[: count_legal(each.move for each in self.plies)]


def count_legal(moves: Iterable[Move]) -> int:
    """How many moves come before the first illegal one."""
    count = 0
    for move in moves:
        if not move.legal:
            break
        count += 1
    return count


def time_left(clock: Clock, player: Color) -> float | None:
    return clock.white if player == "white" else clock.black


def position_key(fen: str) -> list[str]:
    """The pieces and the side to move, which is all that a board can show of a position."""
    return fen.split()[:2]


class _Mark(msgspec.Struct, frozen=True, gc=False):
    """The game's running totals when a move was recorded."""

    paused_s: float
    breaks: int


class Scorekeeper:
    """Folds one game's records, and keeps what the ledger does not: pauses, and breaks in the timing."""

    def __init__(self, game_id: str, keep_findings: int | None = None) -> None:
        self.ledger = GameLedger(game_id, keep_findings)
        self._marks: dict[int, _Mark] = {}
        self._paused_s = 0.0
        self._paused_at: float | None = None
        self._breaks = 0
        self._clock_started_at: float | None = None
        self._plies: list[Ply] = []
        self._broken = False

    @classmethod
    def of(cls, game_id: str, records: Iterable[Record]) -> "Scorekeeper":
        keeper = cls(game_id)
        for record in records:
            keeper.apply(record)
        return keeper

    def apply(self, record: Record) -> None:
        if isinstance(record, Move | Retract | Clock) and record.ply is not None:
            del self._plies[record.ply - 1 :]
        match record:
            case Ruled(late=True):
                self._plies.clear()
            case Move():
                self._broken = record.ply > len(self.ledger.moves) + 1
                if self._broken:
                    return
                self._marks[record.ply] = _Mark(self._paused_s, self._breaks)
            case Retract() if record.ply < len(self.ledger.moves):
                self._breaks += 1  # the time since the move before holds other moves too
            case State():
                self._follow_phase(record)
            case Clock(running=str(running), at=None) if self._starts_first_turn(running):
                self._clock_started_at = record.t
                self._marks[0] = _Mark(self._paused_s, self._breaks)
        self.ledger.apply(record)

    def _starts_first_turn(self, running: str) -> bool:
        return not self.ledger.moves and self._clock_started_at is None and running == self.ledger.turn

    def _follow_phase(self, state: State) -> None:
        if self._paused_at is not None:
            self._paused_s += state.t - self._paused_at
        self._paused_at = state.t if state.phase == "paused" else None
        if not state.linked or state.phase == "restoring":
            self._breaks += 1

    def _ply(self, move: Move) -> Ply:
        press = self.ledger.presses.get(move.ply)
        return Ply(move, None if press is None else time_left(press, move.player), self._spent_s(move))

    def _spent_s(self, move: Move) -> float | None:
        """From the end of the move before to the end of this one, less pauses. No duration spans a gap."""
        began = self._ended_at(self.ledger.moves[move.ply - 2]) if move.ply > 1 else self._clock_started_at
        ended = self._ended_at(move)
        if began is None or ended is None:
            return None
        before, after = self._marks[move.ply - 1], self._marks[move.ply]
        if before.breaks != after.breaks:
            return None
        return max(0.0, ended - began - (after.paused_s - before.paused_s))

    def _ended_at(self, move: Move) -> float | None:
        if move.inferred:
            return None
        press = self.ledger.presses.get(move.ply)
        return move.at if press is None else pressed_at(press)

    def sheet(self) -> TimedGame | None:
        """None until a game has begun."""
        if self.ledger.start is None:
            return None
        self._plies += map(self._ply, self.ledger.moves[len(self._plies) :])
        return TimedGame(self.ledger.start, list(self._plies), self.ledger.result, self._broken)


def combine(sheets: Iterable[TimedGame | None]) -> TimedGame | None:
    """One sheet for a pairing's games, given oldest first. The latest that has been played counts."""
    begun = [sheet for sheet in sheets if sheet is not None]
    played = [sheet for sheet in begun if not sheet.is_blank()] or begun[-1:]
    return reduce(_carry_over, played) if played else None


def _carry_over(earlier: TimedGame, later: TimedGame) -> TimedGame:
    """A game that moved to another board gets back the moves and times that only the first board saw."""
    resumed = position_key(later.start.fen)
    if position_key(earlier.start.fen) == resumed:
        return replace(later, plies=_with_times(earlier.plies, later.plies))
    for count in range(len(earlier.plies), 0, -1):
        if position_key(earlier.plies[count - 1].move.fen) == resumed:
            return replace(later, start=earlier.start, plies=[*earlier.plies[:count], *later.plies])
    return later


def _with_times(seen: Sequence[Ply], entered: Sequence[Ply]) -> list[Ply]:
    plies = list(entered)
    for index, (old, new) in enumerate(zip(seen, entered, strict=False)):
        if old.move.uci != new.move.uci:
            break
        if new.move.inferred and not old.move.inferred:
            plies[index] = old
    return plies
