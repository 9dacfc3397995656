"""A Certabo with single-colour LEDs, as noisy as the one recording of a real board."""

import random

from firmware_bridge_drivers.certabo import codec
from firmware_bridge_drivers.certabo.calibration import SPARES, TURNED, USUAL
from firmware_bridge_drivers.driver import SOLE
from firmware_bridge_drivers.frames.emulator import FrameEmulator
from firmware_bridge_drivers.frames.geometry import A8_FIRST
from firmware_bridge_drivers.placement import EMPTY
from firmware_bridge_drivers.readings import Reading, SquareChanged

SCAN_MS = 240
"""A frame of about 900 bytes at 38,400 baud."""
NOISE = 0.25
"""The share of empty squares that read a random number."""
LED_BYTES = 8


class PlainLedEmulator(FrameEmulator):
    """Streams unasked, and takes eight bytes at a time for its LEDs."""

    def __init__(self, scan_ms: int) -> None:
        super().__init__(scan_ms)
        self.wake_at_ms = 0
        self._buffer = b""

    def receive(self, data: bytes, now_ms: int) -> bytes:
        self._buffer += data
        while len(self._buffer) >= LED_BYTES:
            mask, self._buffer = int.from_bytes(self._buffer[:LED_BYTES], "big"), self._buffer[LED_BYTES:]
            self.lit = frozenset(square for square in range(64) if mask >> square & 1)
        return b""


class CertaboEmulator(PlainLedEmulator):
    """With `spare_queens`, they stand on d3 and d6 to be taught until the first piece is touched."""

    def __init__(self, seed: int = 0, noise: float = NOISE, spare_queens: bool = True) -> None:
        super().__init__(SCAN_MS)
        self._random = random.Random(seed)
        self._noise = noise
        self._teaching = spare_queens
        self._set: dict[str, list[codec.Chip]] = {}
        for number, piece in enumerate(USUAL.replace(EMPTY, "") + "Qq"):
            self._set.setdefault(piece, []).append(bytes([3, 0, 84, seed % 256, number]))
        self._chips: dict[int, codec.Chip] = {}

    def act(self, action: Reading, device: str = SOLE) -> bytes:
        self._teaching &= not isinstance(action, SquareChanged)
        return super().act(action, device)

    def _scan(self) -> bytes:
        self._place_chips()
        chips = dict(self._chips)
        if self._teaching and self.squares in (USUAL, TURNED):
            chips |= {square: self._set[queen][-1] for square, queen in SPARES[self.squares].items()}
        numbers = b"".join(chips.get(square) or self._empty_reading() for square in A8_FIRST)
        return b":" + " ".join(map(str, numbers)).encode() + b" \r\n"

    def _place_chips(self) -> None:
        """A piece that stays keeps its chip. One that shows on two squares at once shows the same chip on both."""
        self._chips = {at: chip for at, chip in self._chips.items() if chip in self._set.get(self.squares[at], ())}
        for square, piece in enumerate(self.squares):
            if piece != EMPTY and square not in self._chips:
                free = [chip for chip in self._set[piece] if chip not in self._chips.values()]
                self._chips[square] = (free or self._set[piece])[0]

    def _empty_reading(self) -> codec.Chip:
        return self._random.randbytes(codec.CHIP_BYTES) if self._random.random() < self._noise else codec.NO_CHIP
