"""The touch log: lifts and placements in order, less flicker."""

from collections import deque
from typing import Literal

from msgspec import Struct

from firmware_bridge.touches.history import MOST_CHANGES, NEVER, Change, History
from firmware_bridge_drivers.placement import EMPTY


class Motion(Struct, frozen=True):
    action: Literal["lift", "place"]
    square: int
    piece: str
    t_ms: int


class TouchLog:
    """Flicker shows only with hindsight, so each change waits a moment, and longer if its square changes back."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._waiting: deque[Change] = deque()
        self._logged: dict[int, str] = {}
        """For squares with changes left out, what the log last said of them."""
        self.due_ms = NEVER

    def add(self, change: Change) -> None:
        if not self._waiting:
            self.due_ms = change.t_ms + self._history.limits.dropout_ms
        elif len(self._waiting) > MOST_CHANGES:
            self.due_ms = change.t_ms
        self._waiting.append(change)

    def follow_renaming(self) -> None:
        by_order = {change.order: change for change in self._history.changes}
        self._waiting = deque(by_order.get(change.order, change) for change in self._waiting)

    def release(self, now_ms: int, through: int = 0) -> list[Motion]:
        """What has waited long enough, and whatever came up to the change numbered `through`."""
        limits, waiting = self._history.limits, self._waiting
        motions: list[Motion] = []
        self.due_ms = NEVER
        while waiting:
            change = waiting[0]
            if change.marks and change.flicker:
                self._logged.setdefault(change.square, change.old)
            else:
                if change.order > through and len(waiting) <= MOST_CHANGES:
                    undone = change.next is not None and change.next.new == change.old
                    due_ms = change.t_ms + (limits.flicker_window_ms + 1 if undone else limits.dropout_ms)
                    if due_ms > now_ms:
                        self.due_ms = due_ms
                        break
                _describe(motions, change.square, self._logged.pop(change.square, change.old), change.new, change.t_ms)
            waiting.popleft()
        return motions

    def catch_up(self, square: int) -> list[Motion]:
        """A square has stopped flickering. If it ended otherwise than it began, that much did happen."""
        motions: list[Motion] = []
        latest = self._history.latest.get(square)
        if latest is not None and latest.flicker and square in self._logged:
            _describe(motions, square, self._logged.pop(square), latest.new, latest.t_ms)
        return motions

    def start_afresh(self) -> None:
        """The whole board has been stated, so nothing left out needs making up."""
        self._logged.clear()


def _describe(motions: list[Motion], square: int, old: str, new: str, t_ms: int) -> None:
    if old not in (EMPTY, new):
        motions.append(Motion("lift", square, old, t_ms))
    if new not in (EMPTY, old):
        motions.append(Motion("place", square, new, t_ms))
