"""The moves recorded so far, with the last few turns kept open to revision."""

from collections import Counter
from collections.abc import Sequence

import chess
from msgspec import Struct

from firmware_bridge.following.arrangements import goes_home
from firmware_bridge.following.line import Landing, Step, Turn
from firmware_bridge.handling.classify import Circumstances
from firmware_bridge.handling.kinds import Handling
from firmware_bridge.laws.position import Position, repetition_key
from firmware_bridge.model.records import Move
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.writer import COLORS, RecordWriter, read_back
from firmware_bridge.touches.history import History

OPEN_TURNS = 3


class TurnNotes(Struct):
    kept: Sequence[Handling] = ()
    """Touches that still bind although the changes that showed them are no longer weighed."""
    pressed: bool = False
    """Whether the clock has been pressed in this turn, by anyone."""
    noted_ms: int = -1
    """The time of the last out-of-turn lift that is on record."""


class Scoresheet:
    """One game. All that it holds can be rebuilt from the game's records, but for the order of recent changes."""

    def __init__(self, out: RecordWriter, history: History, time: Deadlines) -> None:
        self._out, self._history, self._time = out, history, time
        self.game = out.game
        self.turns: list[Turn] = []
        self._notes: list[TurnNotes] = []
        self.evidence_after = 0
        """Changes up to this order are no evidence of a touch."""
        self.furthest_ply = self.ply
        """How far the game had gone before pieces began to go back to their starting squares."""
        self._occurrences: Counter[str] = Counter()
        self.reopen()

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    @property
    def notes(self) -> TurnNotes:
        return self._notes[-1]

    @property
    def position(self) -> Position:
        return self.turns[-1].position

    @property
    def ply(self) -> int:
        """The move to come."""
        return len(self.game.moves) + 1

    @property
    def repetitions(self) -> int:
        return self._occurrences[repetition_key(self.game.fen or "")]

    def circumstances(self) -> Circumstances:
        press = self.game.presses.get(len(self.game.moves))
        pressed_ms = round((press.at or press.t) * 1000) if press else 0
        previous = self.turns[-2] if len(self.turns) > 1 else None
        return Circumstances(self.turns[-1], previous, pressed_ms, self.evidence_after)

    def position_before(self, ply: int) -> Position:
        fen = self.game.fen_before(ply)
        assert fen is not None and self.game.start is not None
        return Position.from_fen(fen, self.game.start.chess960)

    def now(self) -> Landing:
        """The landing of a move that was not seen: after every change so far."""
        return Landing.after(self._history.order, self._time.now_ms)

    def reopen(self) -> None:
        """Take the open turns from the record alone, as if they had all begun just now."""
        plies = range(max(1, self.ply - OPEN_TURNS + 1), self.ply + 1)
        known = {turn.position.fen(): turn.position for turn in self.turns}  # a FEN is slow to read
        self.turns = [
            Turn(known.get(self.game.fen_before(ply) or "") or self.position_before(ply), self.now()) for ply in plies
        ]
        self._notes = [TurnNotes() for _ in plies]
        self.furthest_ply = max(self.furthest_ply, self.ply)  # an arbiter may have entered moves
        self.keep_duties()
        self._count_positions()

    def backdate(self, began: Landing, evidence_after: int) -> None:
        """The game was found only after its first move had been made."""
        self.turns[-1], self.evidence_after = Turn(self.position, began), evidence_after

    def keep_duties(self) -> None:
        """Stop weighing the changes so far. What they were already found to bind stays in force."""
        self.evidence_after = self._history.order
        for ply, notes in zip(range(self.ply, 0, -1), reversed(self._notes), strict=False):
            notes.kept = self.stated_duty(ply)

    def stated_duty(self, ply: int) -> list[Handling]:
        duty = self.game.duties.get(ply)
        return read_back(duty.touches) if duty else []

    def release_duty(self, ply: int | None = None) -> None:
        """Nothing handled so far binds the player of that ply, by default the one to move."""
        ply = ply or self.ply
        if (duty := self.game.duties.get(ply)) is not None:
            self._out.duty(ply, duty.player == "white", None)
        if duty is not None or ply == self.ply:
            self.keep_duties()

    def push(self, step: Step) -> None:
        move = self._out.move(step)
        self.furthest_ply = max(move.ply + 1, self.furthest_ply) if goes_home(step) else move.ply + 1
        if step.after.board.halfmove_clock == 0:
            self._occurrences.clear()
        self._occurrences[repetition_key(move.fen)] += 1
        self.turns.append(Turn(step.after, step.landing))
        self._notes.append(TurnNotes())
        if len(self.turns) > OPEN_TURNS:
            del self.turns[0], self._notes[0]
            self._history.forget(self.turns[0].began.order)

    def retract(self, plies: int) -> None:
        self._out.retract(self.ply - plies)
        if plies >= len(self.turns):
            self.reopen()
            return
        del self.turns[-plies:], self._notes[-plies:]
        self._count_positions()
        while len(self.turns) < min(OPEN_TURNS, self.ply):
            ply = self.ply - len(self.turns)
            self.turns.insert(0, Turn(self.position_before(ply), self.turns[0].began))
            self._notes.insert(0, TurnNotes(self.stated_duty(ply)))

    def _count_positions(self) -> None:
        plies = range(max(1, self.ply - self.position.board.halfmove_clock), self.ply + 1)
        self._occurrences = Counter(repetition_key(self.game.fen_before(ply) or "") for ply in plies)

    def last_move_by(self, color: chess.Color, before_ply: int) -> Move | None:
        recent = self.game.moves[max(0, before_ply - 3) : before_ply - 1]
        return next((move for move in reversed(recent) if move.player == COLORS[color]), None)
