"""Finds the line of play that best explains the sensed squares.

A line costs something for each way in which the board still differs at its end, and for each unusual thing that it
supposes: see `prices`. The cheapest wins. Of equals the longest wins, or a fast Nf3 Nf6 Ng1 Ng8 would look like no move
at all. Slides need no rule of their own: a pawn that shows on e3 and ends on e4 has left e3, so nothing there wants
explaining.
"""

from collections.abc import Iterator, Sequence

import chess

from firmware_bridge.following import prices
from firmware_bridge.following.line import Landing, Line, Step, Turn
from firmware_bridge.following.misfit import FITS, misfit
from firmware_bridge.following.pauses import Pauses
from firmware_bridge.following.prices import Reasons
from firmware_bridge.following.steps import Steps
from firmware_bridge.laws.position import Position, on_last_rank
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge_drivers.placement import OCCUPIED

_MOST_PLIES = 12
_MOST_POSITIONS = 120

_Candidates = Iterator[tuple[Step, Reasons]]


def explain(
    turns: Sequence[Turn], history: History, now_ms: int, revisable: bool = False, may_pass: bool = False
) -> Line:
    """`turns` are those still open to revision, the present one last.

    `revisable` looks again at the last move even if no piece is extra. `may_pass` lets the player skip his move.
    """
    turn = turns[-1]
    if turn.position.squares == history.squares and history.last_arrival <= turn.began.done_order:
        return Line(0, turn)
    fault = misfit(turn.position, history) if history.order - turn.began.order > _MOST_PLIES else FITS
    if fault.out_of_place > _MOST_PLIES:  # a sweep, which no line within reach could explain
        return Line(0, turn, (), fault, NEVER)
    if not revisable and (line := _only_candidate(turn, history)) is not None:
        return line
    search = _Search(turn, history, now_ms, may_pass)
    plain = search.run(turn, 0, unusual=False)
    only_missing = plain.cost == prices.MISSING_PIECE.price * len(plain.fault.missing)
    if plain.cost and (not only_missing or revisable or search.last_mover_has_shown()):
        if plain.cost >= prices.MISSING_PIECE.price:  # nothing unusual costs less, or mends less
            search.run(turn, 0, unusual=True)
        for back in range(1, len(turns)):
            search.run(turns[-1 - back], back, unusual=False, withdrawn=turns[-back])
    return search.best


def _only_candidate(turn: Turn, history: History) -> Line | None:
    """Most turns need no search: only the mover's pieces have arrived anywhere, and the last explains the board."""
    steps, position = Steps(history, turn.began.order), turn.position
    sensed, standing = history.squares, []
    for stay in steps.arrivals:
        if stay.new.isupper() != position.turn:
            return None
        if sensed[stay.square] == stay.new != position.squares[stay.square]:
            standing.append(stay)
    line = tuple(steps.legal(position, standing[0])) if standing else ()
    if len(line) > 1:
        return None
    fault = misfit(line[0].after if line else position, history, trust_flicker=True)
    if fault.extra:
        return None
    missing = len(fault.missing)
    return Line(0, turn, line, fault, prices.MISSING_PIECE.price * missing, (prices.MISSING_PIECE,) * missing)


class _Search:
    """Depth first, over the moves that the arrivals suggest. `best` is the cheapest line of all runs so far."""

    def __init__(self, turn: Turn, history: History, now_ms: int, may_pass: bool) -> None:
        self._history, self._limits, self._scan_ms = history, history.limits, history.scan_ms
        self._rested_ms = now_ms - history.limits.rest_ms
        self._present = turn
        self._may_pass = may_pass
        self.best = Line(0, turn, cost=NEVER)

    def run(self, turn: Turn, back: int, unusual: bool, withdrawn: Turn | None = None) -> Line:
        """Search from `turn`. With `unusual`, illegal and unseen moves are tried too."""
        supposed = prices.TAKING_BACK[back]
        if (cost := prices.total(supposed)) <= self.best.cost:
            self._steps = Steps(self._history, self._earliest(turn))
            self._turn, self._back, self._unusual, self._withdrawn = turn, back, unusual, withdrawn
            self._last_arrival = [0, 0]
            for stay in reversed(self._steps.arrivals):
                self._last_arrival[stay.new.isupper()] = stay.order
            self._pauses = Pauses(turn, self._steps.arrivals, self._history)
            self._budget = _MOST_POSITIONS // (1 + back + unusual)
            self._extend(turn.position, turn.began, (), supposed, cost)
        return self.best

    def _earliest(self, turn: Turn) -> int:
        """The order after which arrivals count.

        In a scramble ...e5 can be sensed just before e4, so a piece that is still standing counts if it came while
        the move that began the turn was in the air.
        """
        order, sensed, expected = turn.began.order, self._history.squares, turn.position.squares
        for change in reversed(self._history.changes):
            if change.order <= order:
                if change.t_ms + self._scan_ms <= turn.began.lifted_ms:
                    break
                if change.arrival and change.new == sensed[change.square] != expected[change.square]:
                    order = change.order - 1
        return order

    def last_mover_has_shown(self) -> bool:
        """Whether a piece of the player who moved last has shown since, so that he may be changing his move."""
        return any(each.new.isupper() != self._turn.position.turn for each in self._new_arrivals())

    def _new_arrivals(self) -> list[Change]:
        """The present turn's arrivals, less pieces that only came back to their squares, and those with no name."""
        after, recorded = self._present.began.done_order, self._present.position.squares
        return [
            each
            for each in self._steps.arrivals
            if each.order > after and each.new not in (recorded[each.square], OCCUPIED)
        ]

    def _extend(self, position: Position, began: Landing, line: tuple[Step, ...], supposed: Reasons, cost: int) -> None:
        if len(line) < _MOST_PLIES:
            for step, reasons in self._candidates(position, began, line, cost):
                self._budget -= 1
                if (dearer := cost + prices.total(reasons) if reasons else cost) <= self.best.cost:
                    self._extend(step.after, step.landing, (*line, step), supposed + reasons, dearer)
                if self._budget <= 0:
                    break
        # An illegal or unseen move cannot end a line: only a reply shows that it was meant as a move.
        ends_plainly = not line or (line[-1].legal and line[-1].stay is not None and self._may_replace(line))
        if ends_plainly and cost + (position.squares != self._history.squares) <= self.best.cost:
            self._consider(position, line, supposed)

    def _consider(self, position: Position, line: tuple[Step, ...], reasons: Reasons) -> None:
        fault = misfit(position, self._history, trust_flicker=True)
        reasons += (prices.MISSING_PIECE,) * len(fault.missing)
        for spot in fault.extra:
            reasons += (prices.STRAY_PIECE if spot.since_ms <= self._rested_ms else prices.PASSING_PIECE,)
        if self._back and any(self._present.position.squares[spot.square] == spot.piece for spot in fault.extra):
            reasons += (prices.STILL_STANDS,)
        if line and any(spot.piece.isupper() == line[0].before.turn for spot in fault.extra):
            shifted = [spot for spot in fault.missing if any(spot.piece == each.piece for each in fault.extra)]
            reasons += (prices.LIFTED_SECOND,) * any(spot.since_ms < line[0].landing.lifted_ms for spot in shifted)
        reasons += self._pauses.against(line, fault)
        cost = prices.total(reasons)
        if (cost, -len(line)) < (self.best.cost, -len(self.best.steps)):
            self.best = Line(self._back, self._turn, line, fault, cost, reasons)

    def _candidates(self, position: Position, began: Landing, line: tuple[Step, ...], cost: int) -> _Candidates:
        previous = line[-1] if line else None
        must_take = previous.move.to_square if previous and previous.stay is None and previous.move else None
        used = line[-2].landing.order if len(line) > 1 and not line[-2].inferred else 0
        for stay in self._steps.arrivals:
            if stay.new.isupper() != position.turn:
                if self._affords_an_offence(cost) and must_take is None and stay.order > began.order:
                    yield from (
                        (step, (prices.NEVER_SEEN,)) for step in self._steps.taken_unseen(position, stay, began)
                    )
                    if not line and stay.seen and stay.stood_ms() >= self._limits.rest_ms and began.done_order:
                        yield from (
                            (step, (prices.ILLEGAL,)) for step in self._steps.out_of_turn(position, stay, began)
                        )
                continue
            if stay.order <= used or must_take not in (None, stay.square) or not self._may_follow(stay, began):
                continue
            for step in self._steps.legal(position, stay):
                if line or self._withdrawn is None or step.after.squares != self._withdrawn.position.squares:
                    yield step, (prices.OUT_OF_ORDER,) * self._disorders(step, began, previous)
            if self._unusual and stay.order > began.order:
                yield from self._irregular(position, stay, cost)
        if self._may_pass and self._unusual and not line:
            null = chess.Move.null()
            yield Step(null, position, position.force(null), began, legal=False), (prices.ILLEGAL,)

    def _affords_an_offence(self, cost: int) -> bool:
        return self._unusual and cost + prices.ILLEGAL.price <= self.best.cost

    def _may_replace(self, line: tuple[Step, ...]) -> bool:
        """Whether the line's first move can take the place of the one withdrawn.

        If e2-e4 slid over e3, e3 replaces it only as the start of e3, a reply, e4. And a knight that showed on f3 and
        went again while the pawn still stood on e4 was never played instead of it.
        """
        after, step = self._withdrawn, line[0]
        if after is None:
            return True
        if step.landing.done_order < after.began.done_order:
            return len(line) > 2 and line[2].move.from_square == step.move.to_square
        leaving = step.stay and step.stay.leaving()
        return leaving is None or any(
            after.began.done_order < each.order <= leaving.order
            and each.old == after.position.squares[each.square] != step.before.squares[each.square]
            for each in self._history.changes
        )

    def _may_follow(self, stay: Change, began: Landing) -> bool:
        """Whether the arrival can be the answer to the move that landed at `began`.

        A reply may overlap the move that it answers, but cannot land before that is lifted. And a piece that has gone
        again made a move only if the opponent has done something since.
        """
        if self._history.squares[stay.square] == stay.new:
            overlap_ms = began.t_ms if self._back else began.lifted_ms
            return stay.order > began.order or stay.t_ms + self._scan_ms > overlap_ms
        return began.order < stay.order < self._last_arrival[not stay.new.isupper()]

    def _disorders(self, step: Step, began: Landing, previous: Step | None) -> int:
        """In how many ways the move was out of order. Each counts again for every move that the line withdraws.

        It is early if it landed, or was lifted, before the move that it answers. It is late if it stood on both its
        squares for more than two scans.
        """
        stay, lift = step.stay, step.lift
        assert stay is not None
        if step.landing.order < began.order or stay.order <= began.order:
            early = True
        elif previous is not None:
            undated = previous.lift is not None and previous.lift.flicker
            early = not undated and step.landing.lifted_ms + self._scan_ms < began.lifted_ms
        else:  # the line's first move: the opponent's pieces should not have been on the move before it
            begun = min(stay.rank, lift.rank) if lift else stay.rank
            others = () if self._back or len(self._steps.arrivals) == 1 else self._new_arrivals()
            early = any(
                each.rank < begun and each.new.isupper() != step.before.turn and not self._is_over(each, step)
                for each in others
            )
        late = (
            lift is not None and not (lift.flicker or step.move.promotion) and lift.t_ms - stay.t_ms > 2 * self._scan_ms
        )
        return (early + late) * (1 + self._back)

    def _is_over(self, glimpse: Change, step: Step) -> bool:
        """Whether the piece was only nudged, or showed for a moment before this move began, as a victim does."""
        elsewhere = glimpse.square != step.move.to_square
        gone = elsewhere and glimpse.next is not None and glimpse.next.t_ms < step.landing.lifted_ms
        return (gone and glimpse.stood_ms() <= self._limits.dropout_ms) or self._was_nudged(glimpse)

    def _was_nudged(self, aside: Change) -> bool:
        """Whether the piece went straight back to its own square, as a pawn does that shows on h6 and again on h7."""
        later = (each for each in reversed(self._steps.arrivals) if each.order > aside.order and each.new == aside.new)
        back = next(later, None)
        return back is not None and back.rebound and self._present.position.squares[back.square] == back.new

    def _irregular(self, position: Position, stay: Change, cost: int) -> _Candidates:
        taken = any(
            each.square == stay.square and each.order > stay.order and each.new.isupper() != position.turn
            for each in self._steps.arrivals
        )
        if taken and stay.new in "Pp" and on_last_rank(stay.square, position.turn):
            # After a8 and ...Rxa8, nobody fetches the queen.
            for step in self._steps.taken_unseen(position, stay, Landing.after(stay.order, stay.t_ms)):
                if step.move.promotion:
                    yield step, ()
        elif self._affords_an_offence(cost) and stay.seen and (taken or stay.stood_ms() >= self._limits.rest_ms):
            yield from ((step, (prices.ILLEGAL,)) for step in self._steps.illegal(position, stay))
