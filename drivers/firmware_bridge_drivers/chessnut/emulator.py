"""A Chessnut. Not modelled: stored games, sound, the battery and the buttons."""

from firmware_bridge_drivers.chessnut import codec
from firmware_bridge_drivers.frames.emulator import FrameEmulator

SCAN_MS = 100


class ChessnutEmulator(FrameEmulator):
    """Silent until it is put in real-time mode."""

    def __init__(self, bluetooth: bool = False) -> None:
        super().__init__(SCAN_MS)
        self._length = codec.BLUETOOTH_LENGTH if bluetooth else codec.USB_LENGTH
        self._buffer = b""
        self._frames = 0

    def receive(self, data: bytes, now_ms: int) -> bytes:
        self._buffer = (self._buffer + data).lstrip(b"\0")  # a report may be padded
        while len(self._buffer) >= 2 and len(self._buffer) >= (size := 2 + self._buffer[1]):
            message, self._buffer = self._buffer[:size], self._buffer[size:].lstrip(b"\0")
            if message[0] == codec.MODE:
                self.wake_at_ms = now_ms if message == codec.REAL_TIME else None
            elif message[0] == codec.LEDS and size == 10:
                mask = int.from_bytes(message[2:], "big")
                self.lit = frozenset(square for square in range(64) if mask >> (square ^ 7) & 1)
        return b""

    def _scan(self) -> bytes:
        self._frames += 1
        codes = [codec.PIECE_CODES.index(piece) for piece in reversed(self.squares)]
        squares = bytes(low | high << 4 for low, high in zip(codes[::2], codes[1::2], strict=True))
        payload = squares + (self._frames % 2**32).to_bytes(4, "little")
        return bytes([codec.BOARD, self._length]) + payload.ljust(self._length, b"\0")
