"""A line of play, and where each of its moves falls among a board's changes."""

import chess
from msgspec import Struct

from firmware_bridge.following.misfit import FITS, Misfit
from firmware_bridge.following.prices import Reasons
from firmware_bridge.laws.position import Position
from firmware_bridge.touches.history import Change


class Landing(Struct, frozen=True):
    """A move's first piece arrived at `order` and its last at `done_order`. A reply must arrive after `order`."""

    order: int
    done_order: int
    t_ms: int
    lifted_ms: int

    @classmethod
    def after(cls, order: int, t_ms: int) -> "Landing":
        """For a move that no change shows."""
        return cls(order, order, t_ms, t_ms)

    def at(self, t_ms: int) -> "Landing":
        """The same place among the changes, at a later time."""
        return Landing(self.order, self.done_order, t_ms, self.lifted_ms)


class Step(Struct, frozen=True, eq=False):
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


class Turn(Struct, frozen=True, eq=False):
    """A position with its player to move, and the landing that began it."""

    position: Position
    began: Landing


class Line(Struct, frozen=True, eq=False):
    """Withdraw `back` recorded plies, which reopens `turn`, then play `steps`. The board then differs by `fault`."""

    back: int
    turn: Turn
    steps: tuple[Step, ...] = ()
    fault: Misfit = FITS
    cost: int = 0
    reasons: Reasons = ()
    """What the cost is the sum of."""

    @property
    def end(self) -> Position:
        return self.steps[-1].after if self.steps else self.turn.position

    def __str__(self) -> str:
        moves = " ".join(["(back)"] * self.back + [step.move.uci() for step in self.steps]) or "no move"
        return "; ".join([moves, *(f"{reason.price}: {reason.name}" for reason in self.reasons)])
