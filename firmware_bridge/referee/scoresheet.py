"""The moves recorded so far, with the last few turns kept open to revision."""

from collections import Counter

import chess
from msgspec import Struct

from firmware_bridge.laws.arrangements import STANDARD
from firmware_bridge.laws.position import Position
from firmware_bridge.model.records import Duty, Evidence, Move, Retract
from firmware_bridge.referee.clerk import COLORS, Clerk
from firmware_bridge.touches.sensors import Change

OPEN_TURNS = 3


class Landing(Struct, frozen=True):
    """Where a move falls among a board's changes. A reply's piece must arrive after `order`."""

    order: int
    done_order: int
    t_ms: int
    lifted_ms: int

    def at(self, t_ms: int) -> "Landing":
        """For a move that no change shows: the same place among them, at a later time."""
        return Landing(self.order, self.done_order, t_ms, self.lifted_ms)


class Step(Struct):
    """A move that may explain some of the board's changes."""

    move: chess.Move
    before: Position
    after: Position
    landing: Landing
    stay: Change | None = None
    """The arrival that shows the move, or None if it was never seen standing."""
    legal: bool = True
    lift: Change | None = None
    """The piece leaving its old square, which sensors may report after its arrival."""
    ambiguous: bool = False
    """Another piece that is in the air could have made it."""

    @property
    def inferred(self) -> bool:
        return self.stay is None or not self.stay.seen


class Turn(Struct):
    """A position with its player to move, and the landing that began it."""

    position: Position
    began: Landing
    kept: tuple[Evidence, ...] = ()
    """Touches that still bind although the changes that showed them are no longer weighed."""
    pressed: bool = False
    """Whether the clock has been pressed in this turn, by anyone."""
    noted_at: float = -1
    """The time of the last out-of-turn lift that is on record."""


def goes_home(step: Step) -> bool:
    return STANDARD[step.move.to_square] == step.after.squares[step.move.to_square] and bool(step.move)


def position_key(fen: str) -> str:
    """Article 9.2.3: the same pieces, player to move and possible moves. Our FENs omit a void en passant square."""
    return fen.rsplit(" ", 2)[0]


class Scoresheet:
    """One game. All that it holds can be rebuilt from the game's records, but for the order of recent changes."""

    def __init__(self, clerk: Clerk) -> None:
        self._clerk = clerk
        self.game = clerk.ledger.game
        self.turns: list[Turn] = []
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
    def position(self) -> Position:
        return self.turns[-1].position

    @property
    def ply(self) -> int:
        """The move to come."""
        return len(self.game.moves) + 1

    @property
    def repetitions(self) -> int:
        return self._occurrences[position_key(self.game.fen or "")]

    def position_before(self, ply: int) -> Position:
        fen = self.game.fen_before(ply)
        assert fen is not None and self.game.start is not None
        return Position.from_fen(fen, self.game.start.chess960)

    def now(self) -> Landing:
        """The landing of a move that was not seen: after every change so far."""
        order, now_ms = self._clerk.sensors.order, self._clerk.now_ms
        return Landing(order, order, now_ms, now_ms)

    def reopen(self) -> None:
        """Take the open turns from the record alone, as if they had all begun just now."""
        plies = range(max(1, self.ply - OPEN_TURNS + 1), self.ply + 1)
        known = {turn.position.fen(): turn.position for turn in self.turns}  # a FEN is slow to read
        self.turns = [
            Turn(known.get(self.game.fen_before(ply) or "") or self.position_before(ply), self.now()) for ply in plies
        ]
        self.keep_duties()
        self._count_positions()

    def keep_duties(self) -> None:
        """Stop weighing the changes so far. What they were already found to bind stays in force."""
        self.evidence_after = self._clerk.sensors.order
        for ply, turn in zip(range(self.ply, 0, -1), reversed(self.turns), strict=False):
            duty = self.game.duties.get(ply)
            turn.kept = duty.touches if duty else ()

    def release_duty(self) -> None:
        """Nothing handled so far in this turn binds the player."""
        if self.game.duty is not None:
            self._clerk.write(Duty(*self._clerk.head(), self.ply, COLORS[self.position.turn], None, (), ()))
        self.keep_duties()

    def push(self, step: Step) -> None:
        clerk, after = self._clerk, step.after
        fen = after.fen()
        clerk.write(
            Move(
                *clerk.head(),
                ply=self.ply,
                uci=step.move.uci(),
                legal=step.legal,
                san=after.san,
                player=COLORS[step.before.turn],
                fen=fen,
                at=step.landing.t_ms / 1000,
                inferred=step.inferred,
            )
        )
        self.furthest_ply = max(self.ply, self.furthest_ply) if goes_home(step) else self.ply
        if after.board.halfmove_clock == 0:
            self._occurrences.clear()
        self._occurrences[position_key(fen)] += 1
        self.turns.append(Turn(after, step.landing))
        if len(self.turns) > OPEN_TURNS:
            del self.turns[0]
            clerk.sensors.forget(self.turns[0].began.order)

    def retract(self, plies: int) -> None:
        self._clerk.write(Retract(*self._clerk.head(), self.ply - plies))
        if plies >= len(self.turns):
            self.reopen()
            return
        del self.turns[-plies:]
        self._count_positions()
        while len(self.turns) < min(OPEN_TURNS, self.ply):
            self.turns.insert(0, Turn(self.position_before(self.ply - len(self.turns)), self.turns[0].began))
            duty = self.game.duties.get(self.ply - len(self.turns) + 1)
            self.turns[0].kept = duty.touches if duty else ()

    def _count_positions(self) -> None:
        first = max(1, self.ply - self.position.board.halfmove_clock)
        self._occurrences = Counter(position_key(self.game.fen_before(ply) or "") for ply in range(first, self.ply + 1))

    def last_move_by(self, color: chess.Color, before_ply: int) -> Move | None:
        recent = self.game.moves[max(0, before_ply - 3) : before_ply - 1]
        return next((move for move in reversed(recent) if move.player == COLORS[color]), None)
