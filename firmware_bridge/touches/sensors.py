"""The sensed squares and their recent past."""

from collections import deque

import chess
from msgspec import Struct

from firmware_bridge.model.settings import Thresholds
from firmware_bridge_drivers.placement import EMPTY

NEVER = 1 << 62
"""A time that does not come, so that the next wake-up is a plain `min`."""
MOST_CHANGES = 240


class Change(Struct, eq=False):
    """One square went from `old` to `new`. `order` counts a board's changes."""

    order: int
    rank: int
    """The same, but equal for all changes of one whole-board report, which have no order among themselves."""
    t_ms: int
    square: int
    old: str
    new: str
    seen: bool = True
    """False if it happened in a gap or a pause, and is therefore no evidence of a touch."""
    next: "Change | None" = None
    """The square's following change."""
    arrival: bool = False
    """A piece came to stay, as opposed to settling back on the square where it stood a moment ago."""
    rebound: bool = False
    """Such a piece left the square a moment ago. It is an arrival too if it showed next door, perhaps only nudged."""
    stay_ms: int = 0
    """When the piece now on the square first came, short absences aside."""
    flicker: bool = False
    adjusting: bool | None = None
    """For a lift under "I adjust", the colour of the player who said it."""
    pressed: bool = False
    """For an arrival, whether its player pressed the clock on it."""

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


class Sensors:
    """Keeps changes until the referee forgets them, and marks those that flicker or "I adjust" explains."""

    def __init__(self, thresholds: Thresholds) -> None:
        self.thresholds = thresholds
        self.squares = EMPTY * 64
        self.known = False
        self.reset_ms = 0
        self.order = self.last_arrival = 0
        self.changes: list[Change] = []
        self.latest: dict[int, Change] = {}
        self.faulty: dict[int, int] = {}
        """By flickering square, when it will count as sound again."""
        self._toggles: dict[int, deque[Change]] = {}
        self._elsewhere: dict[str, Change] = {}
        """By piece, its latest arrival on any square."""
        self._adjuster: bool | None = None
        self._adjusting_until_ms = self._announced_after = 0

    def reset(self, squares: str, t_ms: int) -> None:
        """Take the squares as they are, with no past."""
        self.squares, self.known, self.reset_ms = squares, True, t_ms
        self.changes = []
        self.latest.clear()
        self.faulty.clear()
        self._toggles.clear()
        self._elsewhere.clear()

    def change(self, t_ms: int, square: int, new: str, seen: bool = True, rank: int | None = None) -> Change:
        squares = self.squares
        self.squares = squares[:square] + new + squares[square + 1 :]
        self.order = order = self.order + 1
        change = Change(order, order if rank is None else rank, t_ms, square, squares[square], new, seen)
        previous = self.latest.get(square)
        if new != EMPTY:
            self._note_arrival(change, previous)
        if previous is not None:
            previous.next = change
            if seen and t_ms - previous.t_ms <= self.thresholds.flicker_window_ms and previous.old == new:
                self._note_toggle(change, previous)
            elif self._toggles:
                self._toggles.pop(square, None)
        if change.old != EMPTY:
            change.stay_ms = change.stay_ms if new != EMPTY else previous.stay_ms if previous else 0
            if t_ms <= self._adjusting_until_ms:
                change.adjusting = self._adjuster
        self.latest[square] = change
        self.changes.append(change)
        return change

    def _note_arrival(self, change: Change, previous: Change | None) -> None:
        if previous is not None and previous.old == change.new and previous.new == EMPTY:
            away_ms = change.t_ms - previous.t_ms
            if previous.adjusting is not None and previous.adjusting == self._adjuster:
                self._go_on_adjusting(change.t_ms, away_ms)
            if self._showed_elsewhere(previous):
                aside = self._elsewhere[change.new]
                next_door = chess.square_distance(aside.square, change.square) == 1
                change.rebound = next_door and not aside.rebound and 0 < away_ms <= self.thresholds.dropout_ms
            elif away_ms <= self.thresholds.centring_ms and not self._twin_in_hand(previous):
                change.rebound, change.stay_ms = True, previous.stay_ms
                return
        change.arrival, change.stay_ms = True, change.t_ms
        self._elsewhere[change.new], self.last_arrival = change, change.order

    def _twin_in_hand(self, lift: Change) -> bool:
        """Whether a like piece has left another square since the lift, and so may be the one that has come."""
        return any(each.order > lift.order and each.old == lift.old and each.next is None for each in self.changes[-8:])

    def _showed_elsewhere(self, lift: Change) -> bool:
        """Whether such a piece has stood on another square since the lift, even if it was sensed there first."""
        other = self._elsewhere.get(lift.old)
        if other is None or other.square == lift.square:
            return False
        return lift.t_ms - other.t_ms <= self.thresholds.dropout_ms and (other.next or lift).order >= lift.order

    def _note_toggle(self, change: Change, previous: Change) -> None:
        if EMPTY not in (change.old, change.new):  # a fast recapture is no flicker
            self._toggles.pop(change.square, None)
            return
        limits = self.thresholds
        toggles = self._toggles.setdefault(change.square, deque([previous], limits.flicker_changes))
        toggles.append(change)
        if change.square in self.faulty:
            change.flicker = True
        elif len(toggles) == toggles.maxlen and change.t_ms - toggles[0].t_ms <= limits.flicker_window_ms:
            for each in toggles:
                each.flicker = True
        if change.flicker:
            self.faulty[change.square] = change.t_ms + limits.flicker_window_ms

    def announce_adjusting(self, t_ms: int, color: bool) -> None:
        self._adjuster, self._adjusting_until_ms = color, t_ms + self.thresholds.adjust_first_ms
        self._announced_after = self.order

    def _go_on_adjusting(self, t_ms: int, away_ms: int) -> None:
        until_ms = t_ms + self.thresholds.adjust_next_ms - 1
        if away_ms <= self.thresholds.dropout_ms:  # perhaps not his first lift, so that allowance stands
            until_ms = max(until_ms, self._adjusting_until_ms)
        self._adjusting_until_ms = until_ms

    def end_adjusting(self, color: bool, after: int) -> None:
        """The player has moved, so an announcement made before that covers no later lift."""
        if self._adjuster == color and self._announced_after < after:
            self._adjuster = None
            for change in self.changes:
                if change.order > after:
                    change.adjusting = None

    def forget(self, through: int) -> None:
        """Drop changes up to and including the given order."""
        changes = self.changes
        count = 0
        while count < len(changes) and changes[count].order <= through:
            count += 1
        del changes[:count]

    def thin_out(self) -> None:
        """Bound the memory of a board that chatters: drop flicker first, and never a square's latest change."""
        kept = [each for each in self.changes if each.next is None or not each.flicker]
        closed = [each for each in kept if each.next is not None]
        dropped = set(closed[: max(0, len(kept) - MOST_CHANGES // 2)])
        self.changes = [each for each in kept if each not in dropped]
        following: dict[int, Change] = {}
        for change in reversed(self.changes):  # links to what was dropped would keep it all alive
            if change.next is not None and change.next is not following[change.square]:
                change.next = _first_and_last(change.next, following[change.square])
            following[change.square] = change
        alive = set(self.changes)
        self._elsewhere = {piece: change for piece, change in self._elsewhere.items() if change in alive}


def _first_and_last(first: Change, last: Change) -> Change:
    """Cut a run of dropped changes down to the two that end the lift or stay before it."""
    second = first.next
    if second is not None and second is not last:
        second.next = last
    return first
