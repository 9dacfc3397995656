"""Finds the line of play that best explains the sensed squares.

Every candidate has a cost: for each way in which the board still differs at its end, and for each unusual thing that it
supposes. The cheapest wins, and of equals the shortest. Slides, grazes and victims that show again need no rule of
their own: their pieces have gone again, so no move is needed to explain them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import chess

from firmware_bridge.laws.position import Position, on_last_rank
from firmware_bridge.referee.clerk import Clerk
from firmware_bridge.referee.misfit import FITS, Misfit, misfit
from firmware_bridge.referee.scoresheet import Landing, Step, Turn
from firmware_bridge.referee.steps import Steps
from firmware_bridge.touches.sensors import Change

PASSING_PIECE = 1  # it has only just appeared
TAKEN_BACK = 2  # for each ply
OUT_OF_ORDER = 3
NEVER_SEEN = 3
MISSING_PIECE = 4
ILLEGAL = 5
STRAY_PIECE = 8  # it has come to rest

_MOST_PLIES = 12
_MOST_POSITIONS = 200


@dataclass(slots=True)
class Explanation:
    """Withdraw `back` recorded plies, which reopens `turn`, then play `steps`. The board then differs by `fault`."""

    back: int
    turn: Turn
    steps: list[Step]
    fault: Misfit
    cost: int

    @property
    def end(self) -> Position:
        return self.steps[-1].after if self.steps else self.turn.position


def explain(clerk: Clerk, turns: list[Turn], revisable: bool = False, may_pass: bool = False) -> Explanation:
    """`revisable` looks again at the last move even if no piece is extra. `may_pass` lets the player skip his move."""
    turn = turns[-1]
    if turn.position.squares == clerk.sensors.squares and not _has_arrivals(clerk, turn):
        return Explanation(0, turn, [], FITS, 0)
    search = _Search(clerk)
    plain = search.run(turn, 0, unusual=False)
    if plain.cost and (plain.fault.extra or revisable or search.hints_at_a_change(turn, plain)):
        search.may_pass = may_pass
        search.run(turn, 0, unusual=True)
        for back in range(1, len(turns)):
            search.run(turns[-1 - back], back, unusual=False)
    assert search.best is not None
    return search.best


def _has_arrivals(clerk: Clerk, turn: Turn) -> bool:
    return any(each.arrival and each.order > turn.began.done_order for each in clerk.sensors.changes)


class _Search:
    def __init__(self, clerk: Clerk) -> None:
        self._sensors = clerk.sensors
        self._rested_ms = clerk.now_ms - clerk.limits.rest_ms
        self._rest_ms = clerk.limits.rest_ms
        self._scan_ms = clerk.state.capabilities.scan_ms
        self.may_pass = False
        self.best: Explanation | None = None

    def run(self, turn: Turn, back: int, unusual: bool) -> Explanation:
        self._steps = Steps(self._sensors, self._earliest(turn))
        self._turn, self._back, self._unusual, self._budget = turn, back, unusual, _MOST_POSITIONS
        self._extend(turn.position, turn.began, [], back * TAKEN_BACK)
        assert self.best is not None
        return self.best

    def _earliest(self, turn: Turn) -> int:
        """The order after which arrivals count. A reply already standing may have come just before the turn began."""
        order, sensed, expected = turn.began.order, self._sensors.squares, turn.position.squares
        for change in reversed(self._sensors.changes):
            if change.order <= order:
                if change.t_ms + self._scan_ms <= turn.began.lifted_ms:
                    break
                if change.arrival and change.new == sensed[change.square] != expected[change.square]:
                    order = change.order - 1
        return order

    def hints_at_a_change(self, turn: Turn, plain: Explanation) -> bool:
        """Whether the player who moved last showed a piece where the reply then came: a changed move, captured."""
        if not plain.steps:
            return False
        first = plain.steps[0]
        return any(
            each.square == first.move.to_square and each.new.isupper() != turn.position.turn
            for each in self._steps.arrivals
            if turn.began.done_order < each.order < first.landing.order
        )

    def _extend(self, position: Position, began: Landing, line: list[Step], supposed: int) -> None:
        if not line or (line[-1].legal and line[-1].stay is not None):
            self._consider(position, line, supposed)
        if len(line) >= _MOST_PLIES:
            return
        for step, surcharge in self._candidates(position, began, line):
            assert self.best is not None
            self._budget -= 1
            if (supposed + surcharge, len(line) + 1) < (self.best.cost, len(self.best.steps)):
                self._extend(step.after, step.landing, [*line, step], supposed + surcharge)
            if self._budget <= 0 or (self.best.cost, len(self.best.steps)) <= (supposed, len(line) + 1):
                return

    def _consider(self, position: Position, line: list[Step], cost: int) -> None:
        fault = misfit(position, self._sensors, trust_flicker=True)
        cost += MISSING_PIECE * len(fault.missing)
        for spot in fault.extra:
            cost += STRAY_PIECE if spot.since_ms <= self._rested_ms else PASSING_PIECE
        if self.best is None or (cost, len(line)) < (self.best.cost, len(self.best.steps)):
            self.best = Explanation(self._back, self._turn, line, fault, cost)

    def _candidates(self, position: Position, began: Landing, line: list[Step]) -> Iterator[tuple[Step, int]]:
        previous = line[-1] if line else None
        must_take = previous.move.to_square if previous and previous.stay is None and previous.move else None
        used = line[-2].landing.order if len(line) > 1 and not line[-2].inferred else 0
        for stay in self._steps.arrivals:
            if stay.new.isupper() != position.turn:
                if self._unusual and must_take is None and stay.order > began.order:
                    yield from ((step, NEVER_SEEN) for step in self._steps.taken_unseen(position, stay, began))
                continue
            if stay.order <= used or must_take not in (None, stay.square) or not self._may_matter(stay):
                continue
            for step in self._steps.legal(position, stay):
                if (surcharge := self._order_surcharge(step, stay, began)) is not None:
                    yield step, surcharge
            if self._unusual and stay.order > began.order:
                yield from self._irregular(position, stay, first=not line)
        if self.may_pass and self._unusual and not line:
            null = chess.Move.null()
            yield Step(null, position, position.force(null), began, legal=False), ILLEGAL

    def _may_matter(self, stay: Change) -> bool:
        """A piece that has gone again made a move only if the opponent has done something since."""
        if self._sensors.squares[stay.square] == stay.new:
            return True
        white = stay.new.isupper()
        return any(each.order > stay.order and each.new.isupper() != white for each in self._steps.arrivals)

    def _order_surcharge(self, step: Step, stay: Change, began: Landing) -> int | None:
        """None if the step cannot follow. A reply may overlap the move before it, but cannot precede its lift."""
        if step.landing.order >= began.order and stay.order > began.order:
            return 0
        standing = self._sensors.squares[stay.square] == stay.new
        return OUT_OF_ORDER if standing and stay.t_ms + self._scan_ms > began.lifted_ms else None

    def _irregular(self, position: Position, stay: Change, first: bool) -> Iterator[tuple[Step, int]]:
        leaving = stay.leaving()
        taken = any(
            each.square == stay.square and each.order > stay.order and each.new.isupper() != position.turn
            for each in self._steps.arrivals
        )
        if taken and stay.new in "Pp" and on_last_rank(stay.square, position.turn):
            # Players often take the pawn before anyone has fetched a queen.
            landing = Landing(stay.order, stay.order, stay.t_ms, stay.t_ms)
            for step in self._steps.taken_unseen(position, stay, landing):
                if step.move.promotion:
                    yield step, NEVER_SEEN - 1
        elif first and (leaving is None or taken or leaving.t_ms - stay.t_ms >= self._rest_ms):
            yield from ((step, ILLEGAL) for step in self._steps.illegal(position, stay))
