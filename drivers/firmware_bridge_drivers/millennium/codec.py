"""The ChessLink's messages, after "Magic Chessboard Communications Protocol" (Dave Woodfield, 2017).

A message is a letter, data and the XOR of both as two hex digits, with no length and no terminator. The line is 7O1.
We run it as 8N1 and set the parity bit ourselves, which is the same on the wire and also suits serial servers.
"""

import re
from functools import reduce
from operator import xor

from firmware_bridge_drivers.frames.geometry import CORNER_LEDS, corners, swap_ranks
from firmware_bridge_drivers.frames.messages import Message, StreamDecoder

SCAN_TIME = 0x01
"""An EEPROM address. The unit is SCAN_UNIT_MS."""
SCAN_UNIT_MS = 2.048
DEFAULT_SCAN = 20
FASTEST_SCAN = 15
REPORTS = 0x02
"""An EEPROM address. Its low three bits say when the board sends its squares unasked."""
REPORTS_MASK = 0b111
EVERY_SCAN = 0

_STEADY, _OFF = "FF", "00"
_SLOT = "20"
"""The length of a blink, which a steady LED never shows."""

STRIP_PARITY = bytes(byte & 0x7F for byte in range(256))
ODD_PARITY = bytes(byte if byte.bit_count() % 2 else byte | 0x80 for byte in STRIP_PARITY)

_WHOLE = re.compile(rb"s[KQRBNPkqrbnp.]{64}[0-9A-F]{2}|[vwr][0-9A-F]{6}|[lx][0-9A-F]{2}")
_BEGUN = re.compile(rb"(?:s[KQRBNPkqrbnp.]{0,64}[0-9A-F]?|[vwr][0-9A-F]{0,5}|[lx][0-9A-F]?)\Z")


def is_sound(text: bytes) -> bool:
    """Whether a message, without parity, ends in its checksum."""
    return reduce(xor, text[:-2]) == int(text[-2:], 16)


def command(letter: str, *data: int) -> bytes:
    return encode(letter + bytes(data).hex().upper())


def encode(text: str) -> bytes:
    """Add the checksum and the parity bits. Both directions are framed alike."""
    body = text.encode("ascii")
    return (body + b"%02X" % reduce(xor, body)).translate(ODD_PARITY)


def first_corner(square: int) -> int:
    """LEDs run down the files from the outer corner of a8."""
    return 9 * (square % 8) + 7 - square // 8


def light(squares: frozenset[int]) -> bytes:
    if not squares:
        return command("X")
    leds = corners(squares, first_corner)
    return encode("L" + _SLOT + "".join(_STEADY if led in leds else _OFF for led in range(CORNER_LEDS)))


def squares_of(frame: Message) -> str:
    return swap_ranks(frame.body[1:].decode("ascii"))


def scan_ms(setting: int) -> int:
    return round((setting if setting >= FASTEST_SCAN else DEFAULT_SCAN) * SCAN_UNIT_MS)


class Decoder(StreamDecoder):
    """Incoming parity is dropped unchecked, because the eONE is reported not to keep it. The checksum guards."""

    def feed(self, data: bytes) -> list[Message]:
        raw = self.buffer + data
        text = raw.translate(STRIP_PARITY)
        messages = []
        used = at = 0
        while found := _WHOLE.search(text, at):
            if not is_sound(found[0]):
                at = found.start() + 1  # a true message may begin inside a false one
                continue
            if found.start() > used:
                messages.append(Message("garbage", raw[used : found.start()]))
            used = at = found.end()
            whole = raw[found.start() : used]
            messages.append(Message("frame" if found[0].startswith(b"s") else "reply", whole, found[0][:-2]))
        begun = _BEGUN.search(text, used)
        keep = begun.start() if begun else len(raw)
        if keep > used:
            messages.append(Message("garbage", raw[used:keep]))
        self.buffer = raw[keep:]
        return messages
