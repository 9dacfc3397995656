"""A piece showed on a square and went again. Was that a move, or only a pause on its way?"""

from collections.abc import Iterator, Sequence

import chess

from firmware_bridge.following import prices
from firmware_bridge.following.line import Step, Turn
from firmware_bridge.following.misfit import Misfit
from firmware_bridge.touches.history import NEVER, Change, History


class Pauses:
    def __init__(self, turn: Turn, arrivals: Sequence[Change], history: History) -> None:
        self._arrivals, self._limits = arrivals, history.limits
        self._answered = [each for each in arrivals if each.next and history.named and self._was_answered(each, turn)]

    def against(self, line: tuple[Step, ...], fault: Misfit) -> prices.Reasons:
        """The line takes a pause for a move, or a move for a pause."""
        reasons = tuple(self._fleeting_landings(line)) if len(line) > 1 else ()
        for stay in self._answered:
            reasons += (prices.ANSWERED_ELSEWHERE,) * _passes_over(stay, line, fault)
        return reasons

    def _was_answered(self, stay: Change, turn: Turn) -> bool:
        """Whether a piece that has left a new square again was captured there, or stood there while the reply came."""
        leaving, expected = stay.next, turn.position.squares
        if leaving is None or stay.order <= turn.began.done_order or stay.new == expected[stay.square]:
            return False
        lasted = leaving.t_ms - stay.t_ms > self._limits.dropout_ms
        replies = (each for each in self._arrivals if each.new.isupper() != stay.new.isupper())
        return any(
            each is leaving or (lasted and stay.order < each.order < leaving.order and self._is_a_landing(each))
            for each in replies
        )

    def _is_a_landing(self, stay: Change) -> bool:
        return not stay.rebound and stay.stood_ms() > self._limits.dropout_ms

    def _fleeting_landings(self, line: tuple[Step, ...]) -> Iterator[prices.Reason]:
        """A square that its piece has left again may have been only on its way. These are the signs of that."""
        for index, step in enumerate(line):
            stay = step.stay
            if stay is None or (leaving := stay.leaving()) is None or step.before.castling(step.move):
                continue
            reply, onward = line[index + 1 : index + 2], line[index + 2 : index + 3]
            if reply and any(
                each.new == stay.new != step.after.squares[each.square]
                and stay.order < each.order < reply[0].landing.order
                for each in self._arrivals
            ):
                if leaving.order < reply[0].landing.order:
                    yield prices.WENT_ON
            elif onward and onward[0].move.from_square == stay.square:
                if self._passed_through(line[index : index + 4]):
                    yield prices.PASSED_THROUGH
                if (back := onward[0].stay) is not None and back.square != step.move.from_square and back.rebound:
                    yield prices.NUDGED

    def _passed_through(self, steps: tuple[Step, ...]) -> bool:
        """Whether a move, a reply and a second move of the same piece look like one move of that piece.

        Ra2 h6 Ra3 does if a2 and h6 were both left at once. Ra4 b5 Ra3 b6 does too, since the rook may have overshot
        while the hand nudged the pawn beside its path.
        """
        first, reply, onward = (step.move for step in steps[:3])
        if len(steps) > 3 and steps[3].move.to_square == reply.from_square:
            passed = onward.to_square != first.from_square and _could_nudge(first.from_square, onward.to_square, reply)
        else:
            passed = bool(chess.between(first.from_square, onward.to_square) >> first.to_square & 1)
        stood_ms = [step.stay.stood_ms() if step.stay else 0 for step in steps[:2]]
        return passed and stood_ms[0] <= self._limits.slide_ms and stood_ms[1] <= self._limits.dropout_ms


def _passes_over(stay: Change, line: tuple[Step, ...], fault: Misfit) -> bool:
    """Whether the line takes the stay for a pause on the way of a piece that landed later, or is still in the air."""
    if any(step.move.to_square == stay.square and step.after.squares[stay.square] == stay.new for step in line):
        return False
    began = [0, *(step.landing.order for step in line)]
    return any(spot.piece == stay.new for spot in fault.missing) or any(
        own.new == stay.new
        and max(turn_began, step.lift.order) < stay.order
        and not own.order < stay.order < (own.next.order if own.next else NEVER)
        for step, turn_began in zip(line, began, strict=False)
        if (own := step.stay) and step.lift
    )


def _could_nudge(origin: chess.Square, target: chess.Square, shift: chess.Move) -> bool:
    """Whether a hand going from origin to target could cause the shift: by one square, and close to its path."""
    path = [origin, *chess.scan_forward(chess.between(origin, target)), target]
    near = any(chess.square_distance(square, shift.from_square) <= 2 for square in path)
    return near and chess.square_distance(shift.from_square, shift.to_square) == 1
