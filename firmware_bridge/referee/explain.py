"""Finds the line of play that best explains the sensed squares.

Every candidate has a cost: for each way in which the board still differs at its end, and for each unusual thing that it
supposes. The cheapest wins. Of equals the longest wins, or a fast repetition of moves would look like no move at all.
Slides, grazes and victims that show again need no rule of their own: their pieces have gone again, so no move is needed
to explain them.
"""

from collections.abc import Iterator

import chess
from msgspec import Struct

from firmware_bridge.laws.position import Position, on_last_rank
from firmware_bridge.referee.clerk import Clerk
from firmware_bridge.referee.misfit import FITS, Misfit, misfit
from firmware_bridge.referee.scoresheet import Landing, Step, Turn
from firmware_bridge.referee.steps import Steps
from firmware_bridge.touches.sensors import NEVER, Change

PASSING_PIECE = 1  # extra, and only just come
TAKEN_BACK = (0, 2, 7)  # by the number of plies
QUEEN_UNFETCHED = 2  # the pawn was captured on the last rank
NUDGED = 2  # the piece came from next door, and went back there at once
SHOWN_AGAIN = 2  # the landing square reads right only because such a piece came there a second time
PASSED_THROUGH = 2  # the piece went on at once, and so did the reply between
OUT_OF_ORDER = 3
MISSING_PIECE = 4
ILLEGAL = 5
WENT_ON = 6  # the piece showed elsewhere before the reply landed
NEVER_SEEN = 7
STRAY_PIECE = 8  # extra, and at rest

_MOST_PLIES = 12
_MOST_POSITIONS = 120


class Explanation(Struct):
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
    turn, sensors = turns[-1], clerk.sensors
    if turn.position.squares == sensors.squares and sensors.last_arrival <= turn.began.done_order:
        return Explanation(0, turn, [], FITS, 0)
    fault = misfit(turn.position, sensors) if sensors.order - turn.began.order > _MOST_PLIES else FITS
    if fault.out_of_place > _MOST_PLIES:  # a sweep, which no line within reach could explain
        return Explanation(0, turn, [], fault, NEVER)
    if not revisable and (line := _only_candidate(clerk, turn)) is not None:
        return line
    search = _Search(clerk, turn, may_pass)
    plain = search.run(turn, 0, unusual=False)
    only_missing = plain.cost == MISSING_PIECE * len(plain.fault.missing)
    if plain.cost and (not only_missing or revisable or search.hints_at_a_change()):
        search.run(turn, 0, unusual=True)
        for back in range(1, len(turns)):
            search.run(turns[-1 - back], back, unusual=False, withdrawn=turns[-back])
    return search.best


def _only_candidate(clerk: Clerk, turn: Turn) -> Explanation | None:
    """Most turns need no search: only the mover's pieces have arrived anywhere, and the last explains the board."""
    steps, position = Steps(clerk.sensors, turn.began.order), turn.position
    sensed, standing = clerk.sensors.squares, []
    for stay in steps.arrivals:
        if stay.new.isupper() != position.turn:
            return None
        if sensed[stay.square] == stay.new != position.squares[stay.square]:
            standing.append(stay)
    line = list(steps.legal(position, standing[0])) if standing else []
    if len(line) > 1:
        return None
    fault = misfit(line[0].after if line else position, clerk.sensors, trust_flicker=True)
    return None if fault.extra else Explanation(0, turn, line, fault, MISSING_PIECE * len(fault.missing))


class _Search:
    def __init__(self, clerk: Clerk, turn: Turn, may_pass: bool) -> None:
        self._sensors = clerk.sensors
        self._rest_ms, self._dropout_ms = clerk.limits.rest_ms, clerk.limits.dropout_ms
        self._slide_ms = clerk.limits.slide_ms
        self._rested_ms = clerk.now_ms - self._rest_ms
        self._scan_ms = clerk.state.capabilities.scan_ms
        self._news_after = turn.began.done_order
        self._recorded = turn.position.squares
        self._may_pass = may_pass
        self.best = Explanation(0, turn, [], FITS, NEVER)
        self._rank = (NEVER, 0)

    def run(self, turn: Turn, back: int, unusual: bool, withdrawn: Turn | None = None) -> Explanation:
        self._withdrawn = withdrawn
        if TAKEN_BACK[back] <= self._rank[0]:
            self._steps = Steps(self._sensors, self._earliest(turn))
            self._turn, self._back, self._unusual = turn, back, unusual
            self._last_arrival = [0, 0]
            for stay in reversed(self._steps.arrivals):
                self._last_arrival[stay.new.isupper()] = stay.order
            self._budget = _MOST_POSITIONS // (1 + back + unusual)
            self._extend(turn.position, turn.began, [], TAKEN_BACK[back])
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

    def hints_at_a_change(self) -> bool:
        """Whether a piece of the player who moved last has shown anywhere since."""
        return any(each.new.isupper() != self._turn.position.turn for each in self._news())

    def _extend(self, position: Position, began: Landing, line: list[Step], supposed: int) -> None:
        if len(line) < _MOST_PLIES:
            for step, surcharge in self._candidates(position, began, line):
                self._budget -= 1
                if supposed + surcharge <= self._rank[0]:
                    self._extend(step.after, step.landing, [*line, step], supposed + surcharge)
                if self._budget <= 0:
                    break
        if not line or (line[-1].legal and line[-1].stay is not None and self._replaces(line)):
            self._consider(position, line, supposed)

    def _consider(self, position: Position, line: list[Step], cost: int) -> None:
        if cost + (position.squares != self._sensors.squares) > self._rank[0]:
            return
        fault = misfit(position, self._sensors, trust_flicker=True)
        cost += MISSING_PIECE * len(fault.missing)
        for spot in fault.extra:
            cost += STRAY_PIECE if spot.since_ms <= self._rested_ms else PASSING_PIECE
        if len(line) > 1:
            cost += self._doubts(line)
        if (rank := (cost, -len(line))) < self._rank:
            self._rank, self.best = rank, Explanation(self._back, self._turn, line, fault, cost)

    def _doubts(self, line: list[Step]) -> int:
        """The cost of taking for landings the squares that pieces have left again."""
        cost, sensed = 0, self._sensors.squares
        for index, step in enumerate(line):
            stay = step.stay
            if stay is None or (leaving := stay.leaving()) is None or step.before.castling(step.move):
                continue
            reply, onward = line[index + 1 : index + 2], line[index + 2 : index + 3]
            if reply and any(
                each.new == stay.new and stay.order < each.order < reply[0].landing.order and each.square != stay.square
                for each in self._steps.arrivals
            ):
                cost += WENT_ON * (leaving.order < reply[0].landing.order)
            elif onward and onward[0].move.from_square == stay.square:
                cost += PASSED_THROUGH * self._passed_through(line[index : index + 4])
                if (back := onward[0].stay) is not None and back.square != step.move.from_square:
                    cost += NUDGED * back.rebound
            elif sensed[stay.square] == stay.new and all(
                each.move.to_square != stay.square for each in line[index + 1 :]
            ):
                cost += SHOWN_AGAIN
        return cost

    def _passed_through(self, steps: list[Step]) -> bool:
        """Whether the first piece only slid or overshot, while the reply between was as brief: a slide, or a nudge."""
        first, reply, onward = (step.move for step in steps[:3])
        if len(steps) > 3 and steps[3].move.to_square == reply.from_square:
            passed = onward.to_square != first.from_square and _could_nudge(first.from_square, onward.to_square, reply)
        else:
            passed = bool(chess.between(first.from_square, onward.to_square) >> first.to_square & 1)
        return passed and _stood_ms(steps[0].stay) <= self._slide_ms and _stood_ms(steps[1].stay) <= self._dropout_ms

    def _news(self) -> list[Change]:
        """This turn's arrivals, less pieces that only came back to their squares."""
        return [
            each
            for each in self._steps.arrivals
            if each.order > self._news_after and each.new != self._recorded[each.square]
        ]

    def _candidates(self, position: Position, began: Landing, line: list[Step]) -> Iterator[tuple[Step, int]]:
        previous = line[-1] if line else None
        must_take = previous.move.to_square if previous and previous.stay is None and previous.move else None
        used = line[-2].landing.order if len(line) > 1 and not line[-2].inferred else 0
        for stay in self._steps.arrivals:
            if stay.new.isupper() != position.turn:
                if self._unusual and must_take is None and stay.order > began.order:
                    yield from ((step, NEVER_SEEN) for step in self._steps.taken_unseen(position, stay, began))
                continue
            if stay.order <= used or must_take not in (None, stay.square) or not self._may_follow(stay, began):
                continue
            for step in self._steps.legal(position, stay):
                if line or self._withdrawn is None or step.after.squares != self._withdrawn.position.squares:
                    yield step, OUT_OF_ORDER * self._disorders(step, began, previous)
            if self._unusual and stay.order > began.order:
                yield from self._irregular(position, stay, first=not line)
        if self._may_pass and self._unusual and not line:
            null = chess.Move.null()
            yield Step(null, position, position.force(null), began, legal=False), ILLEGAL

    def _replaces(self, line: list[Step]) -> bool:
        """A withdrawn move's place goes to no square that it passed on its way, unless the piece moved on from there
        after a reply, and to nothing that came and went while it still stood."""
        after, step = self._withdrawn, line[0]
        if after is None:
            return True
        if step.landing.done_order < after.began.done_order:
            return len(line) > 2 and line[2].move.from_square == step.move.to_square
        leaving = step.stay and step.stay.leaving()
        return leaving is None or any(
            after.began.done_order < each.order <= leaving.order
            and each.old == after.position.squares[each.square] != step.before.squares[each.square]
            for each in self._sensors.changes
        )

    def _may_follow(self, stay: Change, began: Landing) -> bool:
        """A reply may overlap the move that it answers, but cannot land before that is lifted. And a piece that has
        gone again made a move only if the opponent has done something since."""
        if self._sensors.squares[stay.square] == stay.new:
            overlap_ms = began.t_ms if self._back else began.lifted_ms
            return stay.order > began.order or stay.t_ms + self._scan_ms > overlap_ms
        return began.order < stay.order < self._last_arrival[not stay.new.isupper()]

    def _disorders(self, step: Step, began: Landing, previous: Step | None) -> int:
        """It overtook the move that it answers, or the opponent was still moving, or it left its square late."""
        stay, lift = step.stay, step.lift
        assert stay is not None
        if step.landing.order < began.order or stay.order <= began.order:
            early = True
        elif previous is not None:
            undated = previous.lift is not None and previous.lift.flicker
            early = not undated and step.landing.lifted_ms + self._scan_ms < began.lifted_ms
        else:
            begun = min(stay.rank, lift.rank) if lift else stay.rank
            others = () if self._back or len(self._steps.arrivals) == 1 else self._news()
            early = any(
                each.rank < begun and each.new.isupper() != step.before.turn and not self._was_nudged(each)
                for each in others
            )
        late = (
            lift is not None and not (lift.flicker or step.move.promotion) and lift.t_ms - stay.t_ms > 2 * self._scan_ms
        )
        return (early + late) * (1 + self._back)

    def _was_nudged(self, aside: Change) -> bool:
        """Whether such a piece next rebounded to a square where the game has it."""
        later = (each for each in reversed(self._steps.arrivals) if each.order > aside.order and each.new == aside.new)
        back = next(later, None)
        return back is not None and back.rebound and self._recorded[back.square] == back.new

    def _irregular(self, position: Position, stay: Change, first: bool) -> Iterator[tuple[Step, int]]:
        taken = any(
            each.square == stay.square and each.order > stay.order and each.new.isupper() != position.turn
            for each in self._steps.arrivals
        )
        if taken and stay.new in "Pp" and on_last_rank(stay.square, position.turn):
            # Players often take the pawn before anyone has fetched a queen.
            landing = Landing(stay.order, stay.order, stay.t_ms, stay.t_ms)
            for step in self._steps.taken_unseen(position, stay, landing):
                if step.move.promotion:
                    yield step, QUEEN_UNFETCHED
        elif first and stay.seen and (taken or _stood_ms(stay) >= self._rest_ms):
            yield from ((step, ILLEGAL) for step in self._steps.illegal(position, stay))


def _stood_ms(stay: Change | None) -> int:
    if stay is None:
        return 0
    leaving = stay.leaving()
    return NEVER if leaving is None else leaving.t_ms - stay.t_ms


def _could_nudge(origin: chess.Square, target: chess.Square, shift: chess.Move) -> bool:
    """Whether a hand going from origin to target could cause the shift: by one square, and close to its path."""
    path = [origin, *chess.scan_forward(chess.between(origin, target)), target]
    near = any(chess.square_distance(square, shift.from_square) <= 2 for square in path)
    return near and chess.square_distance(shift.from_square, shift.to_square) == 1
