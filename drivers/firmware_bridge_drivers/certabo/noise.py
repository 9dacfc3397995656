"""Tells noise from pieces within one frame.

Other programs vote over three frames, which delays every change and can swallow or stretch a lift. Here nothing waits.
An empty square often reads a random number, and that is no known chip. A standing piece is sometimes misread, and that
still resembles its own chip.
"""

from collections.abc import Mapping, Sequence

from firmware_bridge_drivers.certabo.codec import NO_CHIP, Chip

ALIKE_BYTES = 3
"""Of five. Reported misreadings keep three or four; noise on an empty square keeps at most one."""


class NoiseFilter:
    def __init__(self) -> None:
        self._read: Sequence[Chip] = [NO_CHIP] * 64
        self._standing = [NO_CHIP] * 64

    def clean(self, chips: Sequence[Chip], known: Mapping[Chip, str]) -> list[Chip]:
        """By square, the known chip that stands there, or NO_CHIP."""
        self._standing = [
            chip if chip == NO_CHIP or chip in known else _behind(chip, before, stood)
            for chip, before, stood in zip(chips, self._read, self._standing, strict=True)
        ]
        self._read = chips
        return self._standing


def _behind(unknown: Chip, read_before: Chip, stood: Chip) -> Chip:
    if unknown == read_before:  # steady, so an untaught piece has taken the square
        return NO_CHIP
    return stood if sum(a == b for a, b in zip(unknown, stood, strict=True)) >= ALIKE_BYTES else NO_CHIP
