"""The sensed squares and their recent past.

What a change says is never edited. Whatever is learnt later, such as that its square was flickering, adds a mark.
"""

import copy
from bisect import bisect_right
from collections import deque
from enum import Enum, auto
from operator import attrgetter
from typing import Final

import chess
from msgspec import Struct

from firmware_bridge.model.settings import Thresholds
from firmware_bridge_drivers.placement import EMPTY, differing_squares, to_squares, without_names
from firmware_bridge_drivers.readings import Capabilities

NEVER = 1 << 62
"""A time that does not come, so that the next wake-up is a plain `min`."""
MOST_CHANGES = 240
_FEW_CHANGES = 12
"""Enough to tell a run from a touch."""


class Mark(Enum):
    FLICKER = auto()  # one of a burst in which the same piece came and went
    UNSEEN = auto()  # it happened in a gap or a pause
    SWEPT = auto()  # it happened while many pieces were out of place
    WHITE_ADJUSTS = auto()  # a lift under "I adjust"
    BLACK_ADJUSTS = auto()
    ADJUSTING_OVER = auto()  # but that player had moved by then
    PRESSED = auto()  # an arrival on which its player pressed the clock


_order_of = attrgetter("order")
_ADJUSTS = (Mark.BLACK_ADJUSTS, Mark.WHITE_ADJUSTS)


class Change(Struct, eq=False):
    """One square went from `old` to `new`. Only its History adds `next` and `marks`."""

    order: Final[int]
    """Counts a board's changes."""
    rank: Final[int]
    """The same, but equal for all changes of one whole-board report, which have no order among themselves."""
    t_ms: Final[int]
    square: Final[chess.Square]
    old: Final[str]
    new: Final[str]
    arrival: Final[bool] = False
    """A piece came to stay, as opposed to settling back on the square where it stood a moment ago."""
    rebound: Final[bool] = False
    """Such a piece left the square a moment ago. It is an arrival too if it showed next door, perhaps only nudged."""
    stay_ms: Final[int] = 0
    """When the piece that came, or else the one that went, was first on the square, short absences aside."""
    marks: tuple[Mark, ...] = ()
    next: "Change | None" = None
    """The square's following change."""

    @property
    def seen(self) -> bool:
        """Whether it can be evidence of what a hand did, flicker aside."""
        return not self.marks or (Mark.UNSEEN not in self.marks and Mark.SWEPT not in self.marks)

    @property
    def flicker(self) -> bool:
        return bool(self.marks) and Mark.FLICKER in self.marks

    @property
    def adjuster(self) -> chess.Color | None:
        """The player whose "I adjust" covers this lift."""
        if not self.marks or Mark.ADJUSTING_OVER in self.marks:
            return None
        return next((color for color in chess.COLORS if _ADJUSTS[color] in self.marks), None)

    def back(self) -> "Change | None":
        """For a lift, the change that returned such a piece to the square."""
        later = self.next
        while later is not None and later.new != self.old:
            later = later.next
        return later

    def leaving(self) -> "Change | None":
        """For an arrival, the change that ended the stay."""
        later = self.next
        while later is not None and later.next is not None and later.next.new == self.new and later.next.rebound:
            later = later.next.next
        return later

    def stood_ms(self) -> int:
        """For an arrival, how long the stay lasted; NEVER if it still does."""
        leaving = self.leaving()
        return NEVER if leaving is None else leaving.t_ms - self.t_ms

    def stood_at(self, t_ms: int) -> bool:
        return 0 <= t_ms - self.t_ms <= self.stood_ms()


class History:
    """Keeps a board's changes until it is told to forget them."""

    def __init__(self, limits: Thresholds) -> None:
        self.limits = limits
        self.scan_ms = Capabilities().scan_ms
        self.timed = True
        """Changes closer together than this have no known order."""
        self.named = True
        """False if the board senses only occupancy. The names in `squares` and in the changes are then inferred."""
        self.squares = EMPTY * 64
        self.known = False
        self.reset_ms = 0
        self.order = self.last_arrival = 0
        self.changes: list[Change] = []
        self.room = MOST_CHANGES
        """With more changes than this, it is time to thin them out."""
        self.latest: dict[chess.Square, Change] = {}
        self.faulty: dict[chess.Square, int] = {}
        """By flickering square, when it will count as sound again."""
        self._toggles: dict[chess.Square, deque[Change]] = {}
        self._arrived: dict[str, Change] = {}
        """By piece, its latest arrival on any square."""
        self._adjuster: chess.Color | None = None
        self._adjusting_until_ms = self._announced_after = 0

    @property
    def sensed(self) -> str:
        """The squares as the board reports them."""
        return self.project(self.squares)

    def project(self, squares: str) -> str:
        """What this board would report of these squares."""
        return squares if self.named else without_names(squares)

    def differing(self, squares: str) -> list[chess.Square]:
        """Where a report of the whole board says something new."""
        return differing_squares(self.sensed, self.project(squares))

    def would_read(self, fen: str) -> str:
        return self.project(to_squares(fen.partition(" ")[0]))

    def reset(self, squares: str, t_ms: int) -> None:
        """Take the squares as they are, with no past."""
        self.squares, self.known, self.reset_ms, self.room = squares, True, t_ms, MOST_CHANGES
        self.changes, self.latest, self.faulty, self._toggles, self._arrived = [], {}, {}, {}, {}

    def add(self, t_ms: int, square: chess.Square, new: str, seen: bool = True, rank: int | None = None) -> Change:
        old, previous = self.squares[square], self.latest.get(square)
        self.squares = self.squares[:square] + new + self.squares[square + 1 :]
        self.order = order = self.order + 1
        if new == EMPTY:
            arrival, rebound, stay_ms = False, False, previous.stay_ms if previous else 0
        elif previous is not None and previous.old == new and old == EMPTY:
            arrival, rebound = self._coming_back(previous, t_ms)
            stay_ms = t_ms if arrival else previous.stay_ms
        else:
            arrival, rebound, stay_ms = True, False, t_ms
        change = Change(order, order if rank is None else rank, t_ms, square, old, new, arrival, rebound, stay_ms)
        if arrival:
            self._arrived[new], self.last_arrival = change, order
        if not seen:
            self.mark(change, Mark.UNSEEN)
        if old != EMPTY and self._adjuster is not None and t_ms <= self._adjusting_until_ms:
            self.mark(change, _ADJUSTS[self._adjuster])
        if previous is not None:
            previous.next = change
            if seen and t_ms - previous.t_ms <= self.limits.flicker_window_ms and previous.old == new:
                self._note_toggle(change, previous)
            elif self._toggles:
                self._toggles.pop(square, None)
        self.latest[square] = change
        self.changes.append(change)
        return change

    def renamed(self, names: dict[int, tuple[str, str]], squares: str, now_ms: int) -> "History":
        """The same readings, if these changes took away and brought other pieces, and left `squares`."""
        if squares == self.squares and all(
            names.get(each.order, (each.old, each.new)) == (each.old, each.new) for each in self.changes
        ):
            return self
        twin = copy.copy(self)
        twin.reset(self.squares, self.reset_ms)
        twin.known, twin._adjuster = self.known, None
        remembered = set(self.changes)
        twin.latest = {square: change for square, change in self.latest.items() if change not in remembered}
        for change in self.changes:
            old, new = names.get(change.order, (change.old, change.new))
            twin.squares, twin.order = (
                twin.squares[: change.square] + old + twin.squares[change.square + 1 :],
                change.order - 1,
            )
            again = twin.add(change.t_ms, change.square, new, change.seen, change.rank)
            again.marks += tuple(mark for mark in change.marks if mark is not Mark.FLICKER and mark not in again.marks)
        twin.squares, twin.order, twin._adjuster = squares, self.order, self._adjuster
        twin.faulty = {square: until_ms for square, until_ms in twin.faulty.items() if until_ms > now_ms}
        return twin

    def adopt(self, other: "History") -> None:
        vars(self).update(vars(other))

    def mark(self, change: Change, mark: Mark) -> None:
        if mark not in change.marks:
            change.marks += (mark,)

    def unmark(self, change: Change, mark: Mark) -> None:
        change.marks = tuple(each for each in change.marks if each is not mark)

    def _coming_back(self, lift: Change, t_ms: int) -> tuple[bool, bool]:
        """Whether a piece like the one that left is an arrival, and whether it is a rebound."""
        away_ms = t_ms - lift.t_ms
        if lift.marks and self._adjuster is not None and lift.adjuster == self._adjuster:
            self._go_on_adjusting(t_ms, away_ms)
        if (aside := self._showed_elsewhere(lift)) is not None:
            next_door = chess.square_distance(aside.square, lift.square) == 1
            return True, next_door and not aside.rebound and 0 < away_ms <= self.limits.dropout_ms
        settled = away_ms <= self.limits.centring_ms and not self._twin_in_hand(lift)
        return not settled, settled

    def _twin_in_hand(self, lift: Change) -> bool:
        """Whether a like piece has left another square since the lift, and so may be the one that has come."""
        return any(each.order > lift.order and each.old == lift.old and each.next is None for each in self.changes[-8:])

    def _showed_elsewhere(self, lift: Change) -> Change | None:
        """Such a piece's stay on another square since the lift, even if it was sensed there first."""
        other = self._arrived.get(lift.old)
        if other is None or other.square == lift.square or lift.t_ms - other.t_ms > self.limits.dropout_ms:
            return None
        return other if (other.next or lift).order >= lift.order else None

    def _note_toggle(self, change: Change, previous: Change) -> None:
        if EMPTY not in (change.old, change.new):  # a fast recapture is no flicker
            self._toggles.pop(change.square, None)
            return
        limits = self.limits
        toggles = self._toggles.setdefault(change.square, deque([previous], limits.flicker_changes))
        toggles.append(change)
        burst = len(toggles) == toggles.maxlen and change.t_ms - toggles[0].t_ms <= limits.flicker_window_ms
        if burst or change.square in self.faulty:
            for each in [change] if change.square in self.faulty else toggles:
                self.mark(each, Mark.FLICKER)
            self.faulty[change.square] = change.t_ms + limits.flicker_window_ms

    def recover(self, square: chess.Square) -> None:
        self.faulty.pop(square, None)

    def announce_adjusting(self, t_ms: int, color: chess.Color) -> None:
        self._adjuster, self._adjusting_until_ms = color, t_ms + self.limits.adjust_first_ms
        self._announced_after = self.order
        for change in self.changes:  # the button is often pressed with the piece already in the hand
            if change.old != EMPTY and change.t_ms >= t_ms - self.limits.adjust_late_ms and change.adjuster is None:
                self.mark(change, _ADJUSTS[color])

    def _go_on_adjusting(self, t_ms: int, away_ms: int) -> None:
        until_ms = t_ms + self.limits.adjust_next_ms - 1
        if away_ms <= self.limits.dropout_ms:  # perhaps not his first lift, so that allowance stands
            until_ms = max(until_ms, self._adjusting_until_ms)
        self._adjusting_until_ms = until_ms

    def end_adjusting(self, color: chess.Color, after: int) -> None:
        """The player has moved, so an announcement made before that covers no later lift."""
        if self._adjuster == color and self._announced_after < after:
            self._adjuster = None
            for change in self.changes:
                if change.order > after and change.adjuster is not None:
                    self.mark(change, Mark.ADJUSTING_OVER)

    def forget(self, through: int) -> None:
        """Drop changes up to and including the given order."""
        del self.changes[: bisect_right(self.changes, through, key=_order_of)]
        self.room = MOST_CHANGES

    def thin_out(self, in_place: bool = False) -> None:
        """Bound the memory of a board that chatters: drop flicker first, and never a square's latest change.

        `in_place` says that the pieces stand where the record has them. If they are then lifted and put back without
        end, few changes are kept for the rest of the turn, since each look weighs them all.
        """
        kept = [each for each in self.changes if each.next is None or not each.flicker]
        closed = [each for each in kept if each.next is not None]
        restless = in_place and (self.room < MOST_CHANGES or len(kept) > MOST_CHANGES // 2)
        surplus = len(closed) - _FEW_CHANGES if restless else len(kept) - MOST_CHANGES // 2
        dropped = set(closed[: max(0, surplus)])
        self.changes = [each for each in kept if each not in dropped]
        self.room = len(self.changes) + _FEW_CHANGES if restless else MOST_CHANGES
        following: dict[int, Change] = {}
        for change in reversed(self.changes):  # links to what was dropped would keep it all alive
            if change.next is not None and change.next is not following[change.square]:
                change.next = _first_and_last(change.next, following[change.square])
            following[change.square] = change
        alive = set(self.changes)
        self._arrived = {piece: change for piece, change in self._arrived.items() if change in alive}


def _first_and_last(first: Change, last: Change) -> Change:
    """Cut a run of dropped changes down to the two that end the lift or stay before it."""
    second = first.next
    if second is not None and second is not last:
        second.next = last
    return first
