"""DGT's bus messages, and the entries of the event log that they carry.

A request is `command, address high, address low, checksum`. A reply is `id, length high, length low, address high,
address low, data, checksum`. The address is the board's serial number, and 0 is every board.
"""

from collections.abc import Container, Mapping
from enum import IntEnum
from typing import NamedTuple

from firmware_bridge_drivers.dgt import clock_codec, codec
from firmware_bridge_drivers.dgt.clock_codec import LEFT, RIGHT

BROADCAST = 0
MAX_ADDRESS = 2**14 - 1
REQUEST_BYTES = 4
LOG_BYTES = 7936
PING_SPREAD_MS = 1100
"""Each board answers a broadcast ping at a random moment within this time."""


class Request(IntEnum):
    CLOCK = 0x81
    DUMP = 0x82
    CHANGES = 0x83
    REPEAT_CHANGES = 0x84
    PING = 0x87
    IGNORE_NEXT_PING = 0x8A
    VERSION = 0x8B


DUMP = 0x83
CLOCK = 0x84
CHANGES = 0x85
PING = 0x87
VERSION = 0x89

REPLY_TO = {
    Request.CLOCK: CLOCK,
    Request.DUMP: DUMP,
    Request.CHANGES: CHANGES,
    Request.REPEAT_CHANGES: CHANGES,
    Request.PING: PING,
    Request.IGNORE_NEXT_PING: PING,
    Request.VERSION: VERSION,
}

LENGTHS: Mapping[int, Container[int]] = {
    DUMP: (70,),
    CLOCK: (13,),
    CHANGES: range(6, 6 + LOG_BYTES + 2),
    PING: (6,),
    VERSION: (6, 8),
}

POWER_UP = bytes([0x7F, 0x7F, 0x7F, 0x6A])

_FIELD, _QUICK = 0x40, 0x10
_LEVER_TAGS = {LEFT: 0x70, RIGHT: 0x60}
_RESTART_TAGS = (0x6A, 0x7C)
_PADDING = b"\x6b\x7f\x00"


class Field(NamedTuple):
    square: int
    piece: str
    """A FEN letter, or EMPTY."""
    hidden: bool = False
    """True for a change that the log left out and a dump showed."""


class Lever(NamedTuple):
    side: int
    """LEFT or RIGHT: the side that has just been stopped."""


Entry = Field | Lever


def checksum(data: bytes) -> int:
    return sum(data) & 0x7F


def encode_request(request: Request, address: int) -> bytes:
    head = bytes([request, address >> 7, address & 0x7F])
    return head + bytes([checksum(head)])


def encode_reply(reply_id: int, address: int, data: bytes = b"") -> bytes:
    frame = codec.encode(reply_id, bytes([address >> 7, address & 0x7F, *data, 0]))[:-1]
    return frame + bytes([checksum(frame)])


def is_intact(frame: bytes) -> bool:
    return checksum(frame[:-1]) == frame[-1]


def address_of(reply: bytes) -> int:
    return reply[3] << 7 | reply[4]


def data_of(reply: bytes) -> bytes:
    return reply[5:-1]


def serial_of(address: int) -> str:
    """As printed on the board."""
    return f"{address:05}"


def is_empty(log: bytes) -> bool:
    return not log.strip(_PADDING)


def decode_log(log: bytes) -> list[Entry] | None:
    """The changes in a packet. None if the board restarted or an entry is broken: then changes are missing."""
    entries: list[Entry] = []
    at = 0
    while at < len(log):
        tag = log[at]
        if _FIELD <= tag < 0x60:
            if at + 1 == len(log) or log[at + 1] >= 64:
                return None
            entries.append(Field(codec.decode_square(log[at + 1]), codec.decode_piece(tag)))
            at += 2
        elif tag >= 0x60 and tag & 0x0F <= 9:
            if at + 3 > len(log):
                return None
            entries.append(Lever(LEFT if tag & 0x70 == _LEVER_TAGS[LEFT] else RIGHT))
            at += 3
        elif tag in _RESTART_TAGS or 0 < tag < _FIELD:
            return None
        else:  # marks such as "start position", which say nothing that the fields do not
            at += 1
    return entries


def encode_field(field: int, code: int, quick: bool = False) -> bytes:
    return bytes([_FIELD | _QUICK * quick | code, field])


def encode_lever(side: int, seconds: int) -> bytes:
    return clock_codec.encode_seconds(seconds, _LEVER_TAGS[side])
