"""What a DGT clock says through its board, and the commands that put text on it."""

import unicodedata
from enum import IntEnum
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

from firmware_bridge_drivers.dgt.codec import Command

ClockSide = Literal["left", "right"]
SIDES: tuple[ClockSide, ClockSide] = ("left", "right")
LEFT, RIGHT = 0, 1

NO_CLOCK = bytes([0, 0, 0, 0, 0, 0, 0x20])
ASCII_WIDTH = 8
SEGMENT_WIDTH = 6
DGT3000_MAJOR = 2

_RUNNING, _RIGHT_LEVER_HIGH, _ABSENT = 0x01, 0x02, 0x20
_TURN_BITS = (0x08, 0x10)  # as captured; the 2015 header has them the other way round, so only the lever is read
_FLAG_FROZEN, _FLAG_SHOWN = 0x10, 0x40
_ACK_MARK = 0x0A
_ACK_FINE, _ACK_REFUSED = 0x10, 0x40
_START, _END, _SILENT_SEGMENTS = 0x03, 0x00, 0x01
_FROM_BCD = {number // 10 * 16 + number % 10: number for number in range(60)}
_ONE_LESS = {code: bytes([less]) for less, code in pairwise(_FROM_BCD) if less}
"""Zero is left out, because a flag may fall with it."""

SEGMENTS = dict(
    zip(
        " -0123456789abcdefghijklmnopqrstuvwxyz",
        bytes.fromhex(
            "00 40 3F 06 5B 4F 66 6D 7D 07 7F 6F "
            "5F 7C 58 5E 7B 71 3D 74 10 1E 75 38 55 54 5C 73 67 50 6D 78 3E 2A 7E 64 6E 5B"
        ),
        strict=True,
    )
)
"""Bit 0 is the top segment, bits 1 to 5 follow clockwise, and bit 6 is the middle."""
SEGMENT_ORDER = (2, 1, 0, 5, 4, 3)


class ClockCommand(IntEnum):
    SEGMENTS = 0x01
    END_TEXT = 0x03
    VERSION = 0x09
    ASCII = 0x0C


BUTTON_NOTICE = 0x88
BACK_BUTTON = 0x31


class Face(Struct, frozen=True):
    """What the clock shows. Pairs are left, then right."""

    seconds: tuple[int, int]
    running: bool
    turn: int
    """LEFT or RIGHT: the side whose lever is high."""
    flags: tuple[bool, bool] = (False, False)


class Ack(NamedTuple):
    fine: bool
    subject: int
    """The command answered, or from 0x80 a notice that nobody asked for."""
    version: int = 0
    button: int = 0


def decode_seconds(hours: int, minutes: int, seconds: int) -> int | None:
    """Three bytes of a clock frame or a log entry. None for a time that no clock can show."""
    hours &= 0x0F
    if hours > 9 or minutes not in _FROM_BCD or seconds not in _FROM_BCD:
        return None
    return hours * 3600 + _FROM_BCD[minutes] * 60 + _FROM_BCD[seconds]


def encode_seconds(total: int, marks: int = 0) -> bytes:
    hours, rest = divmod(min(total, 10 * 3600 - 1), 3600)
    return bytes([hours | marks, *(number // 10 * 16 + number % 10 for number in divmod(rest, 60))])


def decode(payload: bytes) -> Face | Ack | Literal["absent"] | None:
    """The seven data bytes of a clock frame. None if they mean nothing, which real clocks send now and then."""
    right_hours, right_minutes, right_seconds, left_hours, left_minutes, left_seconds, status = payload
    if right_hours & 0x0F == _ACK_MARK or left_hours & 0x0F == _ACK_MARK:
        return Ack(
            fine=right_minutes | (left_hours << 3 & 0x80) == _ACK_FINE,
            subject=right_seconds | (left_hours << 2 & 0x80),
            version=left_minutes | (right_hours << 3 & 0x80),
            button=left_seconds | (right_hours << 2 & 0x80),
        )
    if status & _ABSENT:
        return "absent"
    left = decode_seconds(left_hours, left_minutes, left_seconds)
    right = decode_seconds(right_hours, right_minutes, right_seconds)
    if left is None or right is None or not any(payload):
        return None
    flags = (_has_fallen(left_hours, left), _has_fallen(right_hours, right))
    return Face((left, right), bool(status & _RUNNING), RIGHT if status & _RIGHT_LEVER_HIGH else LEFT, flags)


def a_second_later(frame: bytes, turn: int) -> bytes:
    """The whole frame that a running clock sends next, or b"" if its minute is about to turn."""
    at = len(frame) - (5 if turn == RIGHT else 2)
    later = _ONE_LESS.get(frame[at])
    return b"" if later is None else frame[:at] + later + frame[at + 1 :]


def _has_fallen(marks: int, seconds: int) -> bool:
    # A flag shown beside time still to run only marks the change to the next period, as in most long games.
    return bool(marks & _FLAG_FROZEN or (marks & _FLAG_SHOWN and not seconds))


def encode_face(face: Face) -> bytes:
    left, right = (encode_seconds(face.seconds[side], _FLAG_FROZEN * face.flags[side]) for side in (LEFT, RIGHT))
    return right + left + bytes([_RUNNING * face.running | _RIGHT_LEVER_HIGH * face.turn | _TURN_BITS[face.turn]])


def encode_ack(ack: Ack) -> bytes:
    return bytes(
        [
            _ACK_MARK | (ack.version & 0x80) >> 3 | (ack.button & 0x80) >> 2,
            _ACK_FINE if ack.fine else _ACK_REFUSED,
            ack.subject & 0x7F,
            _ACK_MARK | (ack.subject & 0x80) >> 2,
            ack.version & 0x7F,
            ack.button & 0x7F,
            0,
        ]
    )


def encode_command(command: ClockCommand, arguments: bytes = b"") -> bytes:
    return bytes([Command.CLOCK_MESSAGE, len(arguments) + 3, _START, command, *arguments, _END])


def encode_ascii(text: str) -> bytes:
    """Eight characters for a DGT3000, with no beep."""
    return encode_command(ClockCommand.ASCII, _fit(text, ASCII_WIDTH).encode() + b"\0")


def encode_segments(text: str) -> bytes:
    """Six seven-segment characters for a DGT XL, with no dots and no beep."""
    masks = [SEGMENTS.get(letter, 0) for letter in _fit(text, SEGMENT_WIDTH).lower()]
    return encode_command(ClockCommand.SEGMENTS, bytes([*(masks[at] for at in SEGMENT_ORDER), 0, _SILENT_SEGMENTS]))


def _fit(text: str, width: int) -> str:
    """Printable ASCII only: a byte with bit 7 set would put the board into bus mode."""
    letters = [letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter)]
    plain = "".join(letter if " " <= letter <= "~" else " " for letter in letters)
    if len(plain) > width:  # "TOUCH e2" must lose its verb sooner than its square
        head, _, tail = plain.strip().rpartition(" ")
        if head and len(tail) < width - 1:
            plain = f"{head[: width - len(tail) - 1]} {tail}"
    return plain[:width].ljust(width)
