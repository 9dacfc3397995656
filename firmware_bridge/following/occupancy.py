"""Finds the cheapest line of play that fits a board's occupied squares, whatever stands on them."""

from collections.abc import Iterator

import chess
from msgspec import Struct
from msgspec.structs import replace

from firmware_bridge.following import prices
from firmware_bridge.following.arrangements import may_be_for_a_signal
from firmware_bridge.following.line import Step, Turn
from firmware_bridge.laws.position import Position
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge_drivers.placement import EMPTY, differing_squares

_MOST_PLIES = 8
_MOST_POSITIONS = 100
_MOST_LANDINGS = 4
"""On one square, that are tried for one move."""
_MOST_DIFFERENCES = 10
"""Squares. No line within reach explains more."""


class Played(Struct, frozen=True):
    move: chess.Move
    before: Position
    after: Position
    lift: Change
    landings: tuple[Change, ...]
    """Empty for a capture so quick that the victim's square never read empty."""
    order: int
    """The change with which it was complete."""
    reasons: prices.Reasons = ()
    """What it supposes that names would not show."""

    @property
    def began(self) -> int:
        return min((each.order for each in self.landings), default=self.order)

    @property
    def legal(self) -> bool:
        return prices.ILLEGAL not in self.reasons


def trail(lift: Change, history: History) -> list[Change]:
    """Where a piece showed for a moment, one square after another, as it slid away from this lift."""
    found: list[Change] = []
    last, brief_ms = lift, history.limits.dropout_ms
    for change in history.changes:
        if change.order <= last.order or change.flicker:
            continue
        if not change.arrival or change.next is None:
            break
        if max(change.t_ms - last.t_ms, change.next.t_ms - change.t_ms) > brief_ms:
            break
        found.append(change)
        last = change.next
    return found


def against_capturing(lift: Change, target: chess.Square, history: History) -> prices.Reasons:
    """What the trail says against an unseen capture. It should end on the way there, or with the victim next door."""
    last = next((each.square for each in reversed(trail(lift, history))), None)
    if last is None or chess.between(lift.square, target) >> last & 1 or chess.square_distance(last, target) == 1:
        return ()
    heads_away = chess.square_distance(last, target) > chess.square_distance(lift.square, target) + 1
    return (prices.SEEN_LEAVING if heads_away else prices.OFF_THE_PATH,)


def kings_in_the_centre(position: Position, changes: list[Change]) -> dict[int, str]:
    """By their order, the landings that are kings set down for the result signal, whatever else could move there."""
    if not any(each.next is None and each.new != EMPTY and may_be_for_a_signal("K", each.square) for each in changes):
        return {}
    squares = [position.squares.find(king) for king in "Kk"]
    lifts = [
        next((each for each in changes if each.square == square and each.new == EMPTY), None) for square in squares
    ]
    standing = [each for each in changes if each.new != EMPTY and each.next is None]
    found: dict[int, str] = {}
    for lift in sorted((each for each in lifts if each is not None), key=lambda each: each.order):
        king, later = position.squares[lift.square], [each for each in standing if each.order > lift.order]
        central = [each for each in later if may_be_for_a_signal(king, each.square) and each.order not in found]
        stepped = any(
            chess.square_distance(each.square, lift.square) <= 2 and not may_be_for_a_signal(king, each.square)
            for each in later
        )
        could_take = any(
            position.squares[at] != EMPTY and position.squares[at].isupper() != king.isupper()
            for at in chess.scan_forward(chess.BB_KING_ATTACKS[lift.square])
        )
        back = any(each.square == lift.square for each in later) and not all(lifts)
        if central and not (stepped or back) and (all(lifts) or not could_take):
            found[central[0].order] = king
    return found


def _rank(line: tuple[Played, ...]) -> tuple[bool, int]:
    """Of equals the shortest wins, since a hand explains a return as well.

    Where captures must be supposed anyway, the longest does: it leaves the fewest pieces lifted for nothing.
    """
    unseen = not all(each.landings for each in line)
    return unseen, -len(line) if unseen else len(line)


class OccupancySearch:
    """Depth first, over the moves of the pieces that have been lifted."""

    def __init__(self, turn: Turn, changes: list[Change], recorded: list[int], history: History, now_ms: int) -> None:
        """`recorded` are the landings of the moves that a line from this start would withdraw."""
        start, limits = turn.position, history.limits
        self._start, self._history, self._sensed = start, history, history.sensed
        self._rested_ms = now_ms - history.limits.rest_ms
        self._changes, self._kings = changes, kings_in_the_centre(start, changes)
        self._landings: dict[chess.Square, list[Change]] = {}
        self._lifts: dict[chess.Square, list[Change]] = {}
        self._first = first = changes[0].order if changes else NEVER
        for change in (*history.latest.values(), *history.changes):  # pieces that were in the air already
            away = change.new == EMPTY and change.order < first and (change.next is None or change.next.order >= first)
            if away and change.old == start.squares[change.square]:  # or else the piece came later, unsensed
                self._lifts[change.square] = [change]
        self._unsensed = [
            lift
            for (lift,) in self._lifts.values()
            if lift.t_ms < turn.began.lifted_ms - limits.disorder_ms or self._ends_a_glimpse(lift)
        ]
        """Of those, the lifts that are rather the last sight of a piece that stands off centre."""
        for change in changes:
            (self._lifts if change.new == EMPTY else self._landings).setdefault(change.square, []).append(change)
        self._landed_on = sum(1 << square for square in self._landings)
        self._stays = [
            each
            for each in changes
            if each.new != EMPTY == start.squares[each.square] and each.order not in recorded
            if each.next is not None
            and each.next.t_ms - each.t_ms > history.limits.dropout_ms
            and each.next.next is None
        ]
        self._budget = _MOST_POSITIONS
        self._best: tuple[int, tuple[Played, ...]] = NEVER, ()

    def cheapest(self) -> tuple[int, tuple[Played, ...]]:
        if len(self._history.differing(self._start.squares)) > _MOST_DIFFERENCES:
            return self._misfit(self._start, ()), ()
        self._extend(self._start, (), 0)
        return self._best

    def _extend(self, position: Position, line: tuple[Played, ...], cost: int) -> None:
        total = cost + self._misfit(position, line)
        if total < self._best[0] or (total == self._best[0] and _rank(line) < _rank(self._best[1])):
            self._best = total, line
        if len(line) < _MOST_PLIES and total > cost and self._budget > 0:
            for played, price in self._moves(position, line):
                self._budget -= 1
                if self._budget > 0 and cost + price <= self._best[0]:
                    self._extend(played.after, (*line, played), cost + price)

    def _misfit(self, position: Position, line: tuple[Played, ...]) -> int:
        """The cost of how the board differs at the end of the line, and of the stays that it makes nothing of."""
        used = [landing for each in line for landing in each.landings]
        reasons = [prices.IDLE_STAY for each in self._stays if each not in used and not self._slid(each, line)]
        for square in differing_squares(self._history.project(position.squares), self._sensed):
            latest = self._history.latest.get(square)
            if square in self._history.faulty and self._start.squares[square] == position.squares[square]:
                continue
            if self._sensed[square] == EMPTY:
                reasons += self._absence(latest, line[-1] if line else None)
            elif latest is not None and latest.t_ms > self._rested_ms:
                reasons.append(prices.PASSING_PIECE)
            else:
                reasons.append(prices.STRAY_PIECE)
                if line and not line[-1].landings:  # more likely the piece itself, played illegally
                    reasons.append(prices.UNSENSED)
        return prices.total(tuple(reasons))

    def _absence(self, lift: Change | None, last: Played | None) -> prices.Reasons:
        """What it costs that a square is empty. A piece that showed there only for a moment is in nobody's hand."""
        if lift is None:
            return (prices.MISSING_PIECE,)
        recent = lift.t_ms > self._rested_ms and not self._ends_a_glimpse(lift)
        went_on = lift.t_ms < self._history.pressed_ms or (last is not None and self._overtakes(lift, last))
        if went_on and lift.order >= self._first:
            return (prices.MISSING_PIECE,) if recent else (prices.MISSING_PIECE, prices.PLAYED_ON_WITHOUT)
        return (prices.JUST_LIFTED if recent else prices.MISSING_PIECE,)

    def _ends_a_glimpse(self, lift: Change) -> bool:
        return lift.stay_ms > 0 and lift.t_ms - lift.stay_ms <= self._history.limits.dropout_ms

    def _slid(self, stay: Change, line: tuple[Played, ...]) -> bool:
        """Whether the stay was a pause on the way, in one of the line's moves."""
        return stay.stood_ms() <= self._history.limits.slide_ms and any(
            each.lift.order < stay.order < each.order
            and chess.between(each.move.from_square, each.move.to_square) >> stay.square & 1
            for each in line
        )

    def _moves(self, position: Position, line: tuple[Played, ...]) -> Iterator[tuple[Played, int]]:
        """Every move of a lifted piece to a square where something has landed, or where it could capture."""
        came = {landing.square: landing.order for each in line for landing in each.landings}
        came |= {each.move.to_square: each.order for each in line if not each.landings}
        lifts = {
            square: later
            for square, found in self._lifts.items()
            if position.squares[square] != EMPTY
            if (later := [lift for lift in found if lift.order > came.get(square, 0)])
        }
        origins = sum(1 << square for square in lifts if position.squares[square].isupper() == position.turn)
        if not origins:
            return
        board = position.board
        if origins & board.kings and origins & board.rooks:
            yield from self._castlings(position, lifts, line)
        targets = (self._landed_on | board.occupied) & ~board.occupied_co[position.turn] & ~board.kings
        last = board.peek().to_square if board.move_stack else None
        moves = board.generate_pseudo_legal_moves(origins, targets)
        for move in sorted(moves, key=lambda each: each.to_square != last):  # of equals the first wins: a recapture
            if move.promotion in (None, chess.QUEEN) and position.victim(move) in (None, move.to_square, *lifts):
                yield from self._seen(position, move, lifts[move.from_square], line)
                if position.squares[move.to_square] != EMPTY:
                    yield from self._unseen(position, move, lifts[move.from_square], line)

    def _free_landings(self, square: chess.Square, line: tuple[Played, ...]) -> list[Change]:
        """Those that could be the next move's. A reply may land first, if only by a scan."""
        landings = self._landings.get(square, [])
        if not (line and landings):
            return landings
        previous, used = line[-1], [landing for each in line for landing in each.landings]
        may_overlap = previous.landings and square != previous.move.to_square
        overlap_ms = previous.landings[0].t_ms - self._history.scan_ms if may_overlap else NEVER
        return [
            each for each in landings if each not in used and (each.order > previous.began or each.t_ms > overlap_ms)
        ]

    def _castlings(
        self, position: Position, lifts: dict[chess.Square, list[Change]], line: tuple[Played, ...]
    ) -> Iterator[tuple[Played, int]]:
        for move in position.castlings():
            effect = {at: new for at, new in position.effect(move).items() if new != position.squares[at]}
            free = [self._free_landings(square, line) for square, new in effect.items() if new != EMPTY]
            if free and all(free) and all(square in lifts for square, new in effect.items() if new == EMPTY):
                both = tuple(found[0] for found in free)
                lift, order = lifts[move.from_square][0], max(each.order for each in both)
                yield Played(move, position, position.after(move), lift, both, order), 0

    def _seen(
        self, position: Position, move: chess.Move, lifts: list[Change], line: tuple[Played, ...]
    ) -> Iterator[tuple[Played, int]]:
        """The move with each landing that could be its own. It may leave the king in check, and go unnoticed."""
        piece = position.squares[move.from_square]
        for landing in self._free_landings(move.to_square, line)[:_MOST_LANDINGS]:
            away = [lift for lift in lifts if move.promotion or self._was_away(lift, landing)]
            if away and self._kings.get(landing.order, piece) == piece:
                after = position.tried(move.from_square, move.to_square, move.promotion)
                if after is None and (piece in "Kk" or landing.stood_ms() <= self._history.limits.dropout_ms):
                    continue
                played = Played(move, position, after or position.force(move), away[-1], (landing,), landing.order)
                price = prices.UNSENSED_AGAIN.price * (away[-1] in self._unsensed)
                price += prices.PASSED_THROUGH.price * (bool(line) and self._ends_a_glimpse(away[-1]))
                if after is None:
                    played = replace(played, reasons=(prices.ILLEGAL,))
                if line and (landing.order < line[-1].began or self._comes_too_soon(away[-1], line)):
                    price += prices.OUT_OF_ORDER.price
                yield played, price + prices.total(played.reasons)

    def _unseen(
        self, position: Position, move: chess.Move, lifts: list[Change], line: tuple[Played, ...]
    ) -> Iterator[tuple[Played, int]]:
        """A capture in which the victim's square never read empty."""
        target, previous = move.to_square, line[-1] if line else None
        latest = lifts[-2:] if self._ends_a_glimpse(lifts[-1]) else reversed(lifts[-2:])  # a glimpse is the victim
        for lift in (each for each in latest if each not in self._unsensed):
            order = max(self._last_stay_after(lift, position), previous.order if previous else 0)
            if (line and self._comes_too_soon(lift, line)) or any(
                each.order < order < (each.next.order if each.next else NEVER) for each in self._lifts.get(target, ())
            ):
                continue
            if (after := position.tried(move.from_square, target, move.promotion)) is not None:
                reasons = (prices.UNSENSED, *against_capturing(lift, target, self._history))
                early = previous is not None and any(lift.order < each.order for each in previous.landings)
                played = Played(move, position, after, lift, (), order, reasons)
                yield played, prices.total(reasons) + prices.LIFTED_EARLY.price * early

    def _comes_too_soon(self, lift: Change, line: tuple[Played, ...]) -> bool:
        """Whether it was lifted before the move that it answers, or before the player's own last move had landed."""
        own = line[-2].landings if len(line) > 1 else ()
        return self._overtakes(lift, line[-1]) or any(lift.t_ms < each.t_ms - self._history.scan_ms for each in own)

    def _overtakes(self, lift: Change, previous: Played) -> bool:
        return lift.t_ms < previous.lift.t_ms - self._history.scan_ms

    def _last_stay_after(self, lift: Change, position: Position) -> int:
        """The piece may have stood on other squares first, and been taken up again, before anything else was lifted."""
        order = lift.order
        for change in self._changes:
            if change.order <= lift.order:
                continue
            if position.squares[change.square] != EMPTY or (change.next is None and change.new != EMPTY):
                break
            if change.next is not None and change.new != EMPTY:
                stood = change.next.t_ms - change.t_ms > self._history.limits.dropout_ms
                order = change.next.order if stood else order
        return order

    def _was_away(self, lift: Change, landing: Change) -> bool:
        """A piece may be sensed on its new square just before it leaves the old one."""
        lifted = lift.order < landing.order or lift.t_ms - landing.t_ms <= self._history.limits.dropout_ms
        return lifted and (lift.next is None or lift.next.order > landing.order)


def is_out_of_step(step: Step, turn: Turn, history: History) -> bool:
    """Whether the board had parted from the record before this turn, so that the fault may well be the record's.

    A piece that shows nowhere may stand off centre. That casts doubt on an illegal move, but not on what was touched.
    """
    for square in history.differing(step.after.squares):
        latest = history.latest.get(square)
        if (latest is None or latest.t_ms < turn.began.lifted_ms) and (
            history.squares[square] != EMPTY or not step.legal
        ):
            return True
    return False
