"""Boards that report each change by itself, and all 64 squares when asked.

Such a board says nothing at rest, so a radio link that has stalled looks like a piece that is still in the air. Asking
for the squares five times a second makes it a board that streams: silence is then a gap, and a lost change is mended.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from typing import ClassVar

from firmware_bridge_drivers.driver import SOLE, Output
from firmware_bridge_drivers.frames.driver import FrameDriver
from firmware_bridge_drivers.frames.emulator import FrameEmulator
from firmware_bridge_drivers.frames.messages import Message, StreamDecoder
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED, differing_squares, without_names
from firmware_bridge_drivers.readings import Reading

POLL_MS = 200
REPOLL_MS = 400
"""After a poll with no answer. One may be lost without a gap, and none piles up on a slow link."""
GREET_AGAIN_MS = 3000


class PolledDriver(FrameDriver):
    """For boards that sense occupancy. The answer to a poll is a frame, and a change is a reply."""

    POLL: ClassVar[bytes]
    SETTLE_MS: ClassVar[int] = 0
    """How long the board needs after connecting, before it takes a message."""
    WRITE_GAP_MS = 50

    def __init__(self, decoder: Callable[[], StreamDecoder], memory: Mapping[str, str] | None = None) -> None:
        super().__init__(decoder, memory)
        self._to_send: deque[bytes] = deque()
        self._polled_ms = self._greeted_ms = 0

    @abstractmethod
    def _change(self, reply: Message) -> tuple[int, bool] | None:
        """The square that a message is about, and whether it is now occupied. None if it is about something else."""

    def _greeting(self) -> list[bytes]:
        """What goes before the first poll, and again for as long as the squares are not known."""
        return []

    def start(self, now_ms: int) -> Output:
        self._pulse.streaming = True
        self._may_write_ms = now_ms + self.SETTLE_MS
        self._polled_ms, self._greeted_ms = now_ms - REPOLL_MS, now_ms
        self._to_send = deque(self._greeting())
        return super().start(now_ms)

    def _reply(self, reply: Message, now_ms: int, out: Output) -> None:
        self._check_pulse(now_ms, out)
        change = self._change(reply)
        if change is not None and self._squares is not None:
            square, occupied = change
            piece = OCCUPIED if occupied else EMPTY
            out.raw.append((SOLE, reply.raw))
            self._report(self._squares[:square] + piece + self._squares[square + 1 :], now_ms, out)

    def _request_at_ms(self) -> int | None:
        if self._to_send:
            return 0
        answered = self._pulse.heard_ms is not None and self._pulse.heard_ms >= self._polled_ms
        return self._polled_ms + (POLL_MS if answered else REPOLL_MS)

    def _request(self, now_ms: int) -> bytes:
        if self._squares is None and not self._to_send and now_ms - self._greeted_ms >= GREET_AGAIN_MS:
            self._to_send, self._greeted_ms = deque(self._greeting()), now_ms
        if self._to_send:
            return self._to_send.popleft()
        self._polled_ms = now_ms
        return self.POLL


class PolledEmulator(FrameEmulator):
    """Tells each change at once. One piece put in another's place is no change."""

    def __init__(self) -> None:
        super().__init__(POLL_MS)

    @abstractmethod
    def _tell(self, square: int, occupied: bool) -> bytes:
        """What the board sends when a square changes."""

    def act(self, action: Reading, device: str = SOLE) -> bytes:
        before = without_names(self.squares)
        super().act(action, device)
        changed = differing_squares(before, without_names(self.squares))
        return b"".join(self._tell(square, before[square] == EMPTY) for square in changed)
