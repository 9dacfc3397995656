"""DGT's single-board messages, as its protocol header (dgtbrd.h, 2015) defines them.

A message is `id, length high, length low, payload`. Only the id has bit 7 set, and there is no checksum, so the
length and the range of each byte are all that can be checked.
"""

import re
from collections.abc import Container, Mapping
from enum import IntEnum

from firmware_bridge_drivers.placement import EMPTY

BAUD = 9600
SCAN_MS = 250
HEADER_BYTES = 3


class Command(IntEnum):
    CLOCK_MESSAGE = 0x2B
    RESET = 0x40
    SEND_CLOCK = 0x41
    SEND_BOARD = 0x42
    STREAM_ALL = 0x43
    STREAM_SQUARES = 0x44
    SEND_SERIAL = 0x45
    SEND_BUS_ADDRESS = 0x46
    SEND_TRADEMARK = 0x47
    TO_BUS_MODE = 0x4A
    STREAM_CHANGES = 0x4B
    SEND_VERSION = 0x4D
    SEND_LONG_SERIAL = 0x55


FORBIDDEN = {
    0x4E: "starts the firmware loader",
    0x51: "stores a draughts scan pattern for good",
    0x53: "stores a draughts scan pattern for good",
    0x54: "stores a draughts scan pattern for good",
}
"""Commands that must never reach a board. They are the letters N, Q, S and T, so any stray text may hold one."""

# Message ids are plain integers because they are compared for every frame of every board.
DUMP = 0x86
CLOCK = 0x8D
UPDATE = 0x8E
BUS_ADDRESS = 0x90
SERIAL = 0x91
TRADEMARK = 0x92
VERSION = 0x93
BATTERY = 0xA0
LONG_SERIAL = 0xA2

LENGTHS: Mapping[int, Container[int]] = {
    DUMP: (67,),
    CLOCK: (10,),
    UPDATE: (5,),
    BUS_ADDRESS: (5,),
    SERIAL: (8, 12),  # early firmware appends " 1.0"
    TRADEMARK: range(3, 257),
    VERSION: (5,),
    BATTERY: (7, 12),  # the header says 7 and lists 12
    LONG_SERIAL: (13,),
}
"""The 8 s memory dump is left out on purpose: it is never asked for, and it hides moves just as noise does."""

PIECE_CODES = EMPTY + "PRNBKQprnbkq"
"""By code. The three result tokens that follow these codes are no chess pieces, and read as empty."""

CODE_LIMIT = 0x20
"""Bit 4 of a piece code marks a quick change on some firmware. A higher bit means a damaged byte."""

_LETTERS = (PIECE_CODES.ljust(16, EMPTY) * 16).encode()
_FLIP_RANKS = 56
_FRAME_START = re.compile(rb"[\x80-\xff]")


class Framer:
    """Cuts a stream into frames whose length suits their id. It holds at most one unfinished frame."""

    def __init__(self, lengths: Mapping[int, Container[int]]) -> None:
        self._lengths = lengths
        self.pending = b""

    def feed(self, data: bytes) -> list[tuple[bytes, bool]]:
        """Each run of bytes that is complete now, and whether it is a frame (True) or noise (False)."""
        if data and not self.pending and data[1:].isascii() and self._length(data, 0, len(data)) == len(data):
            return [(data, True)]  # the usual read
        data = self.pending + data
        runs = []
        start, end = 0, len(data)
        while start < end:
            following = _FRAME_START.search(data, start + 1)
            stop = following.start() if following else end
            length = self._length(data, start, stop)
            if length and start + length <= stop:
                runs.append((data[start : start + length], True))
                start += length
            elif length and stop == end:
                break
            else:
                runs.append((data[start:stop], False))
                start = stop
        self.pending = data[start:]
        return runs

    def _length(self, data: bytes, start: int, stop: int) -> int:
        """How many bytes the frame at `start` needs, as far as can be told, or 0 if none starts there."""
        allowed = self._lengths.get(data[start])
        if allowed is None:
            return 0
        if stop - start < HEADER_BYTES:
            return HEADER_BYTES
        length = data[start + 1] << 7 | data[start + 2]
        return length if length in allowed else 0


def encode(message_id: int, payload: bytes) -> bytes:
    return bytes([message_id, *divmod(HEADER_BYTES + len(payload), 128)]) + payload


def decode_square(field: int) -> int:
    """DGT counts from a8, python-chess from a1."""
    return field ^ _FLIP_RANKS


encode_square = decode_square


def decode_piece(code: int) -> str:
    """A FEN letter, or EMPTY."""
    return chr(_LETTERS[code])


def decode_squares(codes: bytes) -> str | None:
    """A dump's 64 codes as 64 letters, a1 first. None if one is no piece code."""
    if max(codes) >= CODE_LIMIT:
        return None
    letters = codes.translate(_LETTERS).decode()
    return "".join([letters[first : first + 8] for first in range(56, -1, -8)])


def encode_squares(squares: str) -> bytes:
    return bytes(PIECE_CODES.index(squares[decode_square(field)]) for field in range(64))


def decode_serial(payload: bytes) -> str:
    """The serial number, or "" if the board has none worth telling it apart by."""
    text = payload.decode("ascii").split(" ")[0]
    return text if re.fullmatch(r"[\w.]+", text) and text.strip("0") else ""
