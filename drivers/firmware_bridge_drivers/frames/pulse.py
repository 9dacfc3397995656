"""Whether a board's frames still come often enough to time a lift by."""

from collections import deque
from statistics import median_low

from firmware_bridge_drivers.readings import GapCause

FIRST_FRAME_MS = 5000
"""Opening a port can reset a board, and the slowest takes 3 s to scan again."""
SILENCE_MS = 750
GARBLE_MS = 250
"""A lift that a shorter loss hides or stretches is still too short to call an arbiter."""
STEADY_REPEATS = 5
"""So many equal frames in a row show that the board streams, and does not merely report changes."""


class Pulse:
    """Silence means nothing from a board that reports only changes, so it counts once the board is seen to stream.

    Garbage always counts, unless a whole frame follows it at once.
    """

    def __init__(self, nominal_ms: int) -> None:
        self.streaming = False
        self.heard_ms: int | None = None
        """When the last frame came."""
        self.interval_ms = self._nominal_ms = nominal_ms
        """The usual time between frames. Not every maker states it, so it is measured."""
        self._intervals_ms: deque[int] = deque(maxlen=9)
        self._repeats = 0
        self._opened_ms: int | None = None
        self._unread_ms: int | None = None
        """When the oldest bytes came that no frame has accounted for."""
        self._garbled = False

    def open(self, now_ms: int) -> None:
        self._opened_ms = now_ms
        self.heard_ms = self._unread_ms = None
        self._garbled = False

    def forget_streaming(self) -> None:
        self.streaming, self._repeats = False, 0

    def frame(self, now_ms: int, repeated: bool) -> None:
        if not repeated:
            self._repeats = 0
        elif self.heard_ms is not None and now_ms > self.heard_ms:
            self._intervals_ms.append(now_ms - self.heard_ms)
            self._repeats += 1
            self.streaming |= self._repeats >= STEADY_REPEATS
            if self.streaming:
                self.interval_ms = max(self._nominal_ms, median_low(self._intervals_ms))
        self.heard_ms, self._unread_ms, self._garbled = now_ms, None, False

    def garbage(self, now_ms: int) -> None:
        self._garbled = True
        self.unread(now_ms, True)

    def unread(self, now_ms: int, waiting: bool) -> None:
        """Note whether part of a message is waiting. If it turns out to be garbage, the loss began when it came."""
        if waiting and self._unread_ms is None:
            self._unread_ms = now_ms
        elif not waiting and not self._garbled:
            self._unread_ms = None

    def deadline(self) -> tuple[int, GapCause] | None:
        """When the squares stop being known unless a frame comes first, and why."""
        if self.heard_ms is None:
            if self._opened_ms is None:
                return None
            return self._opened_ms + FIRST_FRAME_MS, "garbled" if self._garbled else "silent"
        if self._garbled and self._unread_ms is not None:
            # The spoilt frame and its successor take two intervals; the half is for jitter.
            due_ms = self._unread_ms + max(GARBLE_MS, self.interval_ms * 5 // 2)
            return min(due_ms, self._silent_at_ms(self.heard_ms)) if self.streaming else due_ms, "garbled"
        return (self._silent_at_ms(self.heard_ms), "silent") if self.streaming else None

    def _silent_at_ms(self, heard_ms: int) -> int:
        return heard_ms + max(SILENCE_MS, self.interval_ms * 7 // 2)
