"""Certabo's lines, after the maker's own software: a colon, 320 decimal numbers, CR LF. There is no checksum.

Five numbers name the chip on a square, a8 first. The board streams unasked.
"""

import re

from firmware_bridge_drivers.frames.geometry import A8_FIRST, CORNER_LEDS, corners
from firmware_bridge_drivers.frames.messages import Message, StreamDecoder

Chip = bytes
CHIP_BYTES = 5
NO_CHIP = bytes(CHIP_BYTES)
FRAME_NUMBERS = 64 * CHIP_BYTES
OCCUPANCY_NUMBERS = 8
"""A Tabutronic Sentio sends a bit a square, and no chips."""
PLAIN_LEDS, COLOUR_LEDS = b"L", b"D"
"""Letters by which a board tells which LEDs it has."""
COLOUR_HEADER, COLOUR_END = b"\xff\x55", b"\r\n"

_LONGEST_LINE = 1400
"""Every number with three digits and a space, and room for stray line feeds."""
_BLUE, _DARK = b"\0\0\x40", b"\0\0\0"
_LINE = re.compile(rb":[^:\r]*(?:\r\n?)?|[^:\r]+(?:\r\n?)?|\r\n?")
_NUMBERS = re.compile(rb":?([0-9 ]*)([LD]?)")
_VALUES = {b"%d" % value: value for value in range(256)}


def chips_of(frame: Message) -> list[Chip]:
    """By square, a1 first."""
    return [frame.body[place * CHIP_BYTES : (place + 1) * CHIP_BYTES] for place in A8_FIRST]


def light(squares: frozenset[int]) -> bytes:
    """A byte a rank, rank 8 first, with file a in the lowest bit. There is no header."""
    return sum(1 << square for square in squares).to_bytes(8, "big")


def first_corner(square: int) -> int:
    """Colour LEDs run along the ranks from the outer corner of h1."""
    return 9 * (square // 8) + 7 - square % 8


def light_in_colour(squares: frozenset[int]) -> bytes:
    leds = corners(squares, first_corner)
    return COLOUR_HEADER + b"".join(_BLUE if led in leds else _DARK for led in range(CORNER_LEDS)) + COLOUR_END


class Decoder(StreamDecoder):
    """A line ends at CR, and a colon always begins a new one. Bare line feeds are passed over, even inside a number."""

    def __init__(self, numbers: int = FRAME_NUMBERS) -> None:
        """A line of that many numbers is a frame. One of the other kind of board is a reply."""
        self._numbers = numbers

    def feed(self, data: bytes) -> list[Message]:
        lines = _LINE.findall((self.buffer + data).lstrip(b"\n"))
        unfinished = bool(lines) and b"\r" not in lines[-1] and len(lines[-1]) <= _LONGEST_LINE
        self.buffer = lines.pop() if unfinished else b""
        return [message for line in lines for message in _decode(line, self._numbers)]


def _decode(line: bytes, frame_numbers: int) -> list[Message]:
    found = _NUMBERS.fullmatch(line.translate(None, b"\r\n"))
    if found is None:
        return [Message("garbage", line)]
    letter = [Message("reply", line[-3:], found[2])] if found[2] else []
    numbers = found[1].split()
    if not numbers and not line.startswith(b":"):
        return letter
    whole = line.startswith(b":") and len(numbers) in (FRAME_NUMBERS, OCCUPANCY_NUMBERS)
    if not whole or b"\r" not in line or not all(number in _VALUES for number in numbers):
        return [Message("garbage", line)]
    body = bytes(map(_VALUES.__getitem__, numbers))
    return [Message("frame" if len(body) == frame_numbers else "reply", line, body), *letter]
