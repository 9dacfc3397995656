"""Chessnut's messages, after the maker's EasyLinkSDK: a type, a length and a payload, with no checksum.

Sources disagree on how long a board report is, and its length byte need not tell. So a frame is taken as soon as its
32 bytes of squares are in, and whatever follows, up to the longest report, is a tail that carries nothing.
"""

import re

from firmware_bridge_drivers.frames.messages import Message, StreamDecoder

BOARD, LEDS, MODE = 0x01, 0x0A, 0x21
REAL_TIME = bytes([MODE, 1, 0])
USB_LENGTH, BLUETOOTH_LENGTH = 0x3D, 0x24
PIECE_CODES = ".qkbpnRPrBNQK"

FRAME_BYTES = 34
REPORT_SIZES = (FRAME_BYTES, 38, 63, 64, 65)
_CLEAR_OF_COUNTER = REPORT_SIZES[1:]
_LONGEST = max(REPORT_SIZES)

_HEADER = re.compile(rb"\x01[\x20\x24\x3d]")
_REPLY_TYPES = bytes.fromhex("0f 23 28 2a 32 37")
"""Of no use to us: a button, an acknowledgement, the version, the battery and stored games."""
_PAIRS = {
    high << 4 | low: PIECE_CODES[low] + PIECE_CODES[high]
    for high in range(len(PIECE_CODES))
    for low in range(len(PIECE_CODES))
}
_PAIR_BYTES = bytes(_PAIRS)


def squares_of(frame: Message) -> str:
    """The wire runs h8, g8 ... a1, low nibble first: the exact reverse of our order."""
    return "".join([_PAIRS[byte] for byte in frame.body])[::-1]


def light(squares: frozenset[int]) -> bytes:
    """A byte a rank, rank 8 first, with file a in the highest bit."""
    return bytes([LEDS, 8]) + sum(1 << (square ^ 7) for square in squares).to_bytes(8, "big")


def _is_frame(data: bytes) -> bool:
    body = data[2:FRAME_BYTES]
    return bool(_HEADER.match(data)) and len(data) >= FRAME_BYTES and not body.translate(None, _PAIR_BYTES)


def _is_harmless(skipped: bytes) -> bool:
    content = skipped.strip(b"\0")
    return not content or (content[0] in _REPLY_TYPES and len(content) <= _LONGEST)


def _is_reply(data: bytes) -> bool:
    """Whether a read is one whole report of another kind, perhaps padded."""
    return len(data) > 2 and data[0] in _REPLY_TYPES and len(data.rstrip(b"\0")) <= 2 + data[1] <= len(data)


class Decoder(StreamDecoder):
    """USB gives one report a read, but a recording may have them cut or joined."""

    def __init__(self) -> None:
        self._offset = _LONGEST
        """How far the buffer's first byte is from the start of the last message, up to the longest report."""
        self._size: int | None = None
        """The distance between the last two frames."""

    def feed(self, data: bytes) -> list[Message]:
        messages: list[Message] = []
        if len(self.buffer) > 1 and _is_frame(data):  # a whole report: what came before it was cut short
            self._skip(len(self.buffer), messages, spoilt=self._offset in _CLEAR_OF_COUNTER)
            self._offset = _LONGEST
        elif not self.buffer and _is_reply(data):
            self._offset = _LONGEST
            return messages
        self.buffer += data
        while found := _HEADER.search(self.buffer):
            self._skip(found.start(), messages)
            if len(self.buffer) < FRAME_BYTES:
                return messages
            if _is_frame(self.buffer) and not self._is_inside_tail():
                messages.append(Message("frame", self.buffer[:FRAME_BYTES], self.buffer[2:FRAME_BYTES]))
                self.buffer, self._size, self._offset = self.buffer[FRAME_BYTES:], self._offset, FRAME_BYTES
            else:
                self._skip(2, messages, spoilt=not _is_frame(self.buffer) and self._offset in _CLEAR_OF_COUNTER)
        self._skip(len(self.buffer) - self.buffer.endswith(bytes([BOARD])), messages)
        return messages

    def _is_inside_tail(self) -> bool:
        """A tail's counter can spell a header. If so, the next true header stands where a report may end."""
        later = [size - self._offset for size in REPORT_SIZES if size > self._offset]
        return self._offset != self._size and any(_HEADER.match(self.buffer, at, FRAME_BYTES) for at in later)

    def _skip(self, count: int, messages: list[Message], spoilt: bool = False) -> None:
        """Pass over bytes that are no frame: a tail, padding, a reply or garbage."""
        skipped, self.buffer = self.buffer[:count], self.buffer[count:]
        beyond = skipped if spoilt else skipped[_LONGEST - self._offset :]
        self._offset = min(self._offset + count, _LONGEST)
        if spoilt or not (_is_harmless(beyond) or _is_harmless(skipped)):
            messages.append(Message("garbage", beyond))
