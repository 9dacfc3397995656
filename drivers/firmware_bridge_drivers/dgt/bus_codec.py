"""DGT's bus messages, and the entries of the event log that they carry.

A request is `command, address high, address low, checksum`. A reply is `id, length high, length low, address high,
address low, data, checksum`. Address 0 is every board. A board's address is its serial number if that fits 14 bits.

A newer version of the protocol is known only from the constants of two open clients. It has a second id for lists of
changes, delay tags and three more kinds of entry in the log, and a request for the serial number.
"""

from collections.abc import Container, Mapping
from enum import IntEnum

from msgspec import Struct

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
    SERIAL = 0x91


DUMP = 0x83
CLOCK = 0x84
CHANGES = 0x85
PING = 0x87
VERSION = 0x89
EVEN_CHANGES = 0x8B
"""Newer boards send this and CHANGES, probably in turn. Nothing here relies on which comes."""
SERIAL = 0xB0

REPLY_TO = {
    Request.CLOCK: CLOCK,
    Request.DUMP: DUMP,
    Request.CHANGES: CHANGES,
    Request.REPEAT_CHANGES: CHANGES,
    Request.PING: PING,
    Request.IGNORE_NEXT_PING: PING,
    Request.VERSION: VERSION,
    Request.SERIAL: SERIAL,
}

_CHANGES_LENGTHS = range(6, 6 + LOG_BYTES + 2)
LENGTHS: Mapping[int, Container[int]] = {
    DUMP: (70,),
    CLOCK: (13,),
    CHANGES: _CHANGES_LENGTHS,
    EVEN_CHANGES: _CHANGES_LENGTHS,
    PING: (6,),
    VERSION: (6, 8),
    SERIAL: range(6, 40),
}

POWER_UP = bytes([0x7F, 0x7F, 0x7F, 0x6A])

_FIELD, _QUICK = 0x40, 0x10
_LEVER_TAGS = {LEFT: 0x70, RIGHT: 0x60}
_RESTART_TAG = 0x6A
DELAY_TAGS = range(0x10, 0x40)
"""Their unit is unknown, so no time is taken from them."""
_UNSIZED = {0x7C: "7C (debug)", 0x7D: "7D (clock state)", 0x7E: "7E (new address)"} | {
    tag: f"{tag:02X}" for tag in range(1, DELAY_TAGS.start)
}
"""Entries that may have any number of bytes after their tag."""
_PADDING = bytes([0x6B, 0x7F, 0x00, *DELAY_TAGS])


class Field(Struct, frozen=True):
    square: int
    piece: str
    """A FEN letter, or EMPTY."""
    hidden: bool = False
    """True for a change that the log left out and a dump showed."""


class Lever(Struct, frozen=True):
    side: int
    """LEFT or RIGHT: the side that has just been stopped."""
    guessed: bool = False
    """True after an entry of unknown size, whose own bytes may only look like a press."""


Entry = Field | Lever


class Packet(Struct, frozen=True):
    entries: list[Entry]
    unsized: str = ""
    """The name of the first entry of unknown size. What follows it is a guess, until a dump agrees."""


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


def kind_of(reply: bytes) -> int:
    return CHANGES if reply[0] == EVEN_CHANGES else reply[0]


def address_of(reply: bytes) -> int:
    return reply[3] << 7 | reply[4]


def data_of(reply: bytes) -> bytes:
    return reply[5:-1]


def five_digits(number: int) -> str:
    """The way in which serial numbers are printed."""
    return f"{number:05}"


def decode_serial(data: bytes) -> str:
    """The serial number, taken to be text as in single-board mode. Anything else gives ""."""
    serial = codec.decode_serial(data)
    if len(serial) < 5:
        return ""
    return five_digits(int(serial)) if serial.isdigit() else serial


def is_empty(log: bytes) -> bool:
    return not log.strip(_PADDING)


def decode_log(log: bytes) -> Packet | None:
    """The changes in a packet. None if the board restarted or an entry is broken: then changes are missing."""
    entries: list[Entry] = []
    at, unsized = 0, ""
    while at < len(log):
        tag = log[at]
        if decoded := _decode_entry(log[at : at + 3], guessed=bool(unsized)):
            entries.append(decoded[0])
            at += decoded[1]
        elif tag == _RESTART_TAG or (not unsized and (_is_field(tag) or _is_lever(tag))):
            return None
        else:  # a delay, a mark such as "start position", or part of an entry of unknown size
            unsized = unsized or _UNSIZED.get(tag, "")
            at += 1
    return Packet(entries, unsized)


def _decode_entry(data: bytes, guessed: bool) -> tuple[Entry, int] | None:
    """The change that these bytes begin with, and its size."""
    tag = data[0]
    if _is_field(tag) and len(data) > 1 and data[1] < 64:
        return Field(codec.decode_square(data[1]), codec.decode_piece(tag)), 2
    if _is_lever(tag) and len(data) > 2:
        return Lever(LEFT if tag & 0x70 == _LEVER_TAGS[LEFT] else RIGHT, guessed), 3
    return None


def _is_field(tag: int) -> bool:
    return _FIELD <= tag < 0x60


def _is_lever(tag: int) -> bool:
    return tag >= 0x60 and tag & 0x0F <= 9


def encode_field(field: int, code: int, quick: bool = False) -> bytes:
    return bytes([_FIELD | _QUICK * quick | code, field])


def encode_lever(side: int, seconds: int) -> bytes:
    return clock_codec.encode_seconds(seconds, _LEVER_TAGS[side])
