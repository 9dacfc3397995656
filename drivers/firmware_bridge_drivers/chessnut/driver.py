"""Talks to a Chessnut: asks for real-time mode until frames come, and again whenever they stop."""

from collections.abc import Mapping

from firmware_bridge_drivers.chessnut import codec
from firmware_bridge_drivers.driver import Output
from firmware_bridge_drivers.frames.driver import FrameDriver
from firmware_bridge_drivers.frames.messages import Message
from firmware_bridge_drivers.readings import Capabilities, Described

REPLY_MS = 1000
"""How long the maker's SDK waits for an answer. The first frame can take 600 ms."""


class ChessnutDriver(FrameDriver):
    IDENTITY = Described(0, "chessnut", "Chessnut", capabilities=Capabilities(scan_ms=100, leds=True))
    WRITE_GAP_MS = 200  # as the maker's SDK

    def __init__(self, memory: Mapping[str, str] | None = None) -> None:
        super().__init__(codec.Decoder, memory)
        self._ask_at_ms = 0

    def start(self, now_ms: int) -> Output:
        self._ask_at_ms = now_ms
        return super().start(now_ms)

    def _read(self, frame: Message, now_ms: int, out: Output) -> str:
        return codec.squares_of(frame)

    def _light(self, squares: frozenset[int]) -> bytes:
        return codec.light(squares)

    def _request_at_ms(self) -> int | None:
        return self._ask_at_ms if self._squares is None else None

    def _request(self, now_ms: int) -> bytes:
        self._ask_at_ms = now_ms + REPLY_MS
        return codec.REAL_TIME
