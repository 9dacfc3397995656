"""DGT Pegasus, over Bluetooth. It has an e-Board's messages, but senses only occupancy, and is locked by a key.

DGT issues the key. It comes from the environment, so that no journal, trace or evidence file ever holds it.
"""

import os
import re
from collections.abc import Mapping

from firmware_bridge_drivers.dgt import codec
from firmware_bridge_drivers.dgt.codec import Command
from firmware_bridge_drivers.driver import NORDIC_UART_NOTIFY, NORDIC_UART_WRITE, BluetoothLe, Make, Output
from firmware_bridge_drivers.frames.geometry import swap_ranks
from firmware_bridge_drivers.frames.messages import Message, StreamDecoder
from firmware_bridge_drivers.frames.occupancy import from_digits, to_digits
from firmware_bridge_drivers.frames.polled import POLL_MS, PolledDriver, PolledEmulator
from firmware_bridge_drivers.readings import Capabilities, Described

KEY_VARIABLE = "PEGASUS_KEY"
KEY_BYTES = 6
UNLOCK, LEDS = 0x63, 0x60
UNLOCKED = 0xA5
LOCKED_DUMP, UNCALIBRATED_DUMP = b"\x7f" * 64, b"\x01" * 64
_LENGTHS = {**codec.LENGTHS, UNLOCKED: range(3, 16)}
_ALL_AT_ONCE = bytes([0x05, 0x40, 0, 1])
"""Light the squares in turn, too fast to see, for ever, at the usual brightness."""


def _command(command: int, arguments: bytes) -> bytes:
    return bytes([command, len(arguments) + 1, *arguments, 0])


def _parse_key(text: str) -> bytes | None:
    """Six bytes in hexadecimal, however they are set apart."""
    digits = re.sub(r"0x|[\s:,-]", "", text.lower())
    return bytes.fromhex(digits) if re.fullmatch("[0-9a-f]{2}" * KEY_BYTES, digits) else None


class PegasusDecoder(StreamDecoder):
    def __init__(self) -> None:
        self._framer = codec.Framer(_LENGTHS)

    def feed(self, data: bytes) -> list[Message]:
        runs = self._framer.feed(data)
        self.buffer = self._framer.pending
        return [_decode(run) if is_frame else Message("garbage", run) for run, is_frame in runs]


def _decode(frame: bytes) -> Message:
    body = frame[codec.HEADER_BYTES :]
    if frame[0] == codec.DUMP:
        return Message("frame" if max(body) <= 1 or body == LOCKED_DUMP else "garbage", frame, body)
    if frame[0] == codec.UPDATE:
        return Message("reply" if body[0] < 64 and body[1] <= 1 else "garbage", frame, body)
    return Message("reply", frame)


class PegasusDriver(PolledDriver):
    IDENTITY = Described(
        0, "pegasus", "DGT Pegasus", capabilities=Capabilities(scan_ms=POLL_MS, leds=True, identity=False)
    )
    POLL = bytes([Command.SEND_BOARD])

    def __init__(self, memory: Mapping[str, str] | None = None, key: str = "") -> None:
        super().__init__(PegasusDecoder, memory)
        self._key = _parse_key(key)
        if self._key:
            self._why_locked = f"the board does not accept the key in {KEY_VARIABLE}"
        elif key.strip():
            self._why_locked = f"the board is locked, and {KEY_VARIABLE} is not 12 hexadecimal digits"
        else:
            self._why_locked = f"the board is locked: ask DGT for a developer key, and set {KEY_VARIABLE} to it"

    def _greeting(self) -> list[bytes]:
        unlock = [_command(UNLOCK, self._key)] if self._key else []  # it works only as the very first message
        return [*unlock, bytes([Command.RESET]), self.POLL, bytes([Command.STREAM_SQUARES])]

    def _read(self, frame: Message, now_ms: int, out: Output) -> str | None:
        if frame.body == LOCKED_DUMP:
            self._lose("garbled", self._why_locked, now_ms, out)
        elif frame.body == UNCALIBRATED_DUMP:
            self._lose("garbled", "the board reads every square as occupied: calibrate it as DGT says", now_ms, out)
        else:
            return swap_ranks(from_digits("".join(map(str, frame.body))))
        return None

    def _change(self, reply: Message) -> tuple[int, bool] | None:
        return (codec.decode_square(reply.body[0]), bool(reply.body[1])) if reply.body else None

    def _light(self, squares: frozenset[int]) -> bytes:
        fields = bytes(map(codec.encode_square, sorted(squares)))
        return _command(LEDS, _ALL_AT_ONCE + fields if fields else b"\0")


class PegasusEmulator(PolledEmulator):
    def __init__(self, key: bytes | None = None, calibrated: bool = True) -> None:
        """With a `key`, it is locked until it is sent that one."""
        super().__init__()
        self._key = key
        self._locked = key is not None
        self._calibrated = calibrated
        self._streaming = False
        self._buffer = b""

    def receive(self, data: bytes, now_ms: int) -> bytes:
        self._buffer += data
        replies = b""
        while self._buffer:
            size = 2 + sum(self._buffer[1:2]) if self._buffer[0] in (UNLOCK, LEDS) else 1
            if len(self._buffer) < size:
                break
            replies += self._obey(self._buffer[0], self._buffer[2 : size - 1])
            self._buffer = self._buffer[size:]
        return replies

    def _obey(self, command: int, arguments: bytes) -> bytes:
        if command == UNLOCK and arguments == self._key:
            self._locked = False
            return codec.encode(UNLOCKED, b"\x01")
        if command == LEDS:
            self.lit = frozenset(map(codec.decode_square, arguments[len(_ALL_AT_ONCE) :]))
        elif command in (Command.RESET, Command.STREAM_SQUARES):
            self._streaming = command == Command.STREAM_SQUARES
        return self._scan() if command == Command.SEND_BOARD else b""

    def _scan(self) -> bytes:
        sensed = bytes(map(int, swap_ranks(to_digits(self.squares)))) if self._calibrated else UNCALIBRATED_DUMP
        return codec.encode(codec.DUMP, LOCKED_DUMP if self._locked else sensed)

    def _tell(self, square: int, occupied: bool) -> bytes:
        tells = self._streaming and self._calibrated and not self._locked
        return codec.encode(codec.UPDATE, bytes([codec.encode_square(square), occupied])) if tells else b""


MAKE = Make(
    name="pegasus",
    title="DGT Pegasus",
    link=None,
    usb_ids=(),
    capabilities=PegasusDriver.IDENTITY.capabilities,
    driver=lambda memory: PegasusDriver(memory, os.environ.get(KEY_VARIABLE, "")),
    emulator=PegasusEmulator,
    bluetooth=BluetoothLe("^DGT_Pegasus", NORDIC_UART_WRITE, NORDIC_UART_NOTIFY),
)
