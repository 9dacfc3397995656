"""A DGT board in single-board mode, with a clock.

It reports a change at the moment of the action: scan delay and sensor noise are for whoever scripts the hands. It
does not model the memory dump, the battery or bus mode; it hears bus requests out, and they stop its stream.
"""

from typing import Literal

from firmware_bridge_drivers.dgt import bus_codec, clock_codec, codec
from firmware_bridge_drivers.dgt.clock_codec import Ack, ClockCommand, Face
from firmware_bridge_drivers.dgt.codec import Command
from firmware_bridge_drivers.dgt.table import Table, refuse_if_forbidden
from firmware_bridge_drivers.driver import SOLE, Emulator
from firmware_bridge_drivers.readings import Adjust, Position, Reading, SquareChanged

ClockModel = Literal["3000", "xl"]

TRADEMARK = b"Firmware Bridge emulator"
VERSION = bytes([3, 1])

_CLOCK_VERSIONS = {"3000": 0x22, "xl": 0x1E}
_MODES = (Command.RESET, Command.TO_BUS_MODE, Command.STREAM_ALL, Command.STREAM_SQUARES, Command.STREAM_CHANGES)
_CLOCK_MODES = (Command.STREAM_ALL, Command.STREAM_CHANGES)
_LETTERS = {mask: letter for letter, mask in reversed(clock_codec.SEGMENTS.items())}


class DgtEmulator(Emulator):
    def __init__(self, serial: str = "10001", *, reversed: bool = False, clock: ClockModel | None = "3000") -> None:
        self.serial = serial
        self.clock = clock
        self.clock_text: str | None = None
        """What the clock shows in place of the times."""
        self._table = Table(reversed=reversed)
        self._mode: int = Command.RESET
        self._pending = b""
        self._sent_face: Face | None = None

    def receive(self, data: bytes, now_ms: int) -> bytes:
        self._pending += data
        replies = []
        while self._pending and len(self._pending) >= (length := self._command_length()):
            message, self._pending = self._pending[:length], self._pending[length:]
            replies.append(self._obey(message, now_ms))
        return b"".join(replies)

    def act(self, action: Reading, device: str = SOLE) -> bytes:
        if isinstance(action, SquareChanged | Position):
            updates = b"".join(codec.encode(codec.UPDATE, bytes(change)) for change in self._table.move(action))
            return updates if self._mode in (*_CLOCK_MODES, Command.STREAM_SQUARES) else b""
        if isinstance(action, Adjust):
            return self._acknowledge(Ack(True, clock_codec.BUTTON_NOTICE, 0x05, clock_codec.BACK_BUTTON))
        return self._stream(self._table.work_clock(action))

    def wake(self, now_ms: int) -> bytes:
        return self._stream([self._table.face(now_ms)])

    def _command_length(self) -> int:
        if self._pending[0] == Command.CLOCK_MESSAGE:
            return 2 + sum(self._pending[1:2])
        return bus_codec.REQUEST_BYTES if self._pending[0] & 0x80 else 1

    def _obey(self, message: bytes, now_ms: int) -> bytes:
        command = message[0]
        refuse_if_forbidden(command)
        if command in _MODES or command & 0x80:
            self._mode = command
        match command:
            case Command.SEND_BOARD:
                return codec.encode(codec.DUMP, self._table.dump())
            case Command.SEND_CLOCK:
                face = clock_codec.encode_face(self._table.face(now_ms))
                return codec.encode(codec.CLOCK, face if self.clock else clock_codec.NO_CLOCK)
            case Command.SEND_SERIAL:
                return codec.encode(codec.SERIAL, self.serial.zfill(5)[-5:].encode())
            case Command.SEND_LONG_SERIAL:
                return codec.encode(codec.LONG_SERIAL, self.serial.zfill(10).encode())
            case Command.SEND_BUS_ADDRESS:
                return codec.encode(codec.BUS_ADDRESS, bytes(divmod(int(self.serial) % 2**14, 128)))
            case Command.SEND_VERSION:
                return codec.encode(codec.VERSION, VERSION)
            case Command.SEND_TRADEMARK:
                return codec.encode(codec.TRADEMARK, TRADEMARK)
            case Command.CLOCK_MESSAGE if self.clock and len(message) > 4:
                return self._acknowledge(self._obey_clock(self.clock, message[3], message[4:-1]))
        return b""

    def _obey_clock(self, model: ClockModel, command: int, arguments: bytes) -> Ack:
        if command == ClockCommand.VERSION:
            return Ack(True, command, _CLOCK_VERSIONS[model])
        if command == ClockCommand.END_TEXT:
            self.clock_text = None
        elif command == ClockCommand.ASCII and model == "3000":
            self.clock_text = arguments[: clock_codec.ASCII_WIDTH].decode("ascii", "replace")
        elif command == ClockCommand.SEGMENTS and len(arguments) >= clock_codec.SEGMENT_WIDTH:
            self.clock_text = "".join(_LETTERS.get(arguments[at], "?") for at in clock_codec.SEGMENT_ORDER)
        else:
            return Ack(False, 0)
        return Ack(True, command)

    def _acknowledge(self, ack: Ack) -> bytes:
        heard = self.clock and self._mode in _CLOCK_MODES
        return codec.encode(codec.CLOCK, clock_codec.encode_ack(ack)) if heard else b""

    def _stream(self, faces: list[Face]) -> bytes:
        self.wake_at_ms = self._table.next_tick_ms() if self.clock else None
        frames = b""
        for face in faces:
            if self.clock and self._mode in _CLOCK_MODES and face != self._sent_face:
                frames += codec.encode(codec.CLOCK, clock_codec.encode_face(face))
            self._sent_face = face
        return frames
