"""Square Off Pro, over Bluetooth. It senses only occupancy.

A message is ASCII, `code#body*`, with no checksum. The codes 0 and 24 may start another model's motor, and are never
sent.
"""

import re
from collections.abc import Mapping

from firmware_bridge_drivers.driver import NORDIC_UART_NOTIFY, NORDIC_UART_WRITE, BluetoothLe, Make, Output
from firmware_bridge_drivers.frames.messages import Message, StreamDecoder
from firmware_bridge_drivers.frames.occupancy import from_digits, to_digits
from firmware_bridge_drivers.frames.polled import POLL_MS, PolledDriver, PolledEmulator
from firmware_bridge_drivers.placement import START, to_squares, without_names
from firmware_bridge_drivers.readings import Capabilities, Described

NEW_GAME, SEND_SQUARES = b"14#1*", b"30#R*"
_NAMES = [(file + rank).encode() for rank in "12345678" for file in "abcdefgh"]
_AT_START = without_names(to_squares(START))
_LONGEST = 80
_MESSAGE = re.compile(rb"30#([01]{64})\*|0#([a-h][1-8][ud])\*|(?:14|22)#[\w.]{0,10}\*")


def _transposed(squares: str) -> str:
    """The board lists its squares file by file: a1, a2 ... h8."""
    return "".join([squares[first::8] for first in range(8)])


class SquareOffDecoder(StreamDecoder):
    def feed(self, data: bytes) -> list[Message]:
        text, messages, used = self.buffer + data, [], 0
        for found in _MESSAGE.finditer(text):
            if skipped := text[used : found.start()].strip():
                messages.append(Message("garbage", skipped))
            messages.append(Message("frame" if found[1] else "reply", found[0], found[1] or found[2] or b""))
            used = found.end()
        keep = max(used, text.rfind(b"*") + 1, len(text) - _LONGEST)
        if keep > used:
            messages.append(Message("garbage", text[used:keep]))
        self.buffer = text[keep:].lstrip()
        return messages


class SquareOffDriver(PolledDriver):
    IDENTITY = Described(
        0, "square-off", "Square Off Pro", capabilities=Capabilities(scan_ms=POLL_MS, leds=True, identity=False)
    )
    POLL = SEND_SQUARES
    SETTLE_MS = 250

    def __init__(self, memory: Mapping[str, str] | None = None) -> None:
        super().__init__(SquareOffDecoder, memory)
        self._game_begun = False

    def _read(self, frame: Message, now_ms: int, out: Output) -> str:
        squares = _transposed(from_digits(frame.body.decode()))
        if not self._game_begun and squares == _AT_START:  # in the middle of a game, this would reset the board's own
            self._game_begun = True
            self._to_send.append(NEW_GAME)
        return squares

    def _change(self, reply: Message) -> tuple[int, bool] | None:
        return (_NAMES.index(reply.body[:2]), reply.body.endswith(b"d")) if reply.body else None

    def _light(self, squares: frozenset[int]) -> bytes:
        return b"25#" + b"".join(_NAMES[square] for square in sorted(squares)) + b"*"


class SquareOffEmulator(PolledEmulator):
    """No source says whether a board tells its changes before a game is begun. This one does not."""

    def __init__(self) -> None:
        super().__init__()
        self.games_begun = 0
        self._buffer = b""

    def receive(self, data: bytes, now_ms: int) -> bytes:
        *messages, self._buffer = (self._buffer + data).split(b"*")
        return b"".join(self._obey(message + b"*") for message in messages)

    def _obey(self, message: bytes) -> bytes:
        if message == NEW_GAME:
            self.games_begun += 1
            return b"14#GO*"
        if message.startswith(b"25#"):
            self.lit = frozenset(map(_NAMES.index, re.findall(rb"[a-h][1-8]", message)))
        return self._scan() if message == SEND_SQUARES else b""

    def _scan(self) -> bytes:
        return b"30#" + _transposed(to_digits(self.squares)).encode() + b"*"

    def _tell(self, square: int, occupied: bool) -> bytes:
        return b"0#" + _NAMES[square] + (b"d*" if occupied else b"u*") if self.games_begun else b""


MAKE = Make(
    name="square-off",
    title="Square Off Pro",
    link=None,
    usb_ids=(),
    capabilities=SquareOffDriver.IDENTITY.capabilities,
    driver=SquareOffDriver,
    emulator=SquareOffEmulator,
    bluetooth=BluetoothLe(
        "square ?off", NORDIC_UART_WRITE, NORDIC_UART_NOTIFY, advertises="d804b643-6ce7-4e81-9f8a-ce0f699085eb"
    ),
)
