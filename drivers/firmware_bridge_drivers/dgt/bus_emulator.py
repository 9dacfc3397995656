"""A chain of DGT boards on one port, each with a clock and an event log.

No capture of a real bus exists, so this follows DGT's header, and offers each reading of its note that a change of the
square last logged overwrites that entry. It does not model start tags, the log's position marks or EEPROM write time.
A `newer` board follows our guesses at the later protocol: two ids in turn, delay tags, and a serial number on request.
"""

import random
from collections.abc import Iterable
from typing import Literal

from firmware_bridge_drivers.dgt import bus_codec, clock_codec, codec
from firmware_bridge_drivers.dgt.bus_codec import Request
from firmware_bridge_drivers.dgt.emulator import VERSION
from firmware_bridge_drivers.dgt.table import ForbiddenByteError, Table, refuse_if_forbidden
from firmware_bridge_drivers.driver import SOLE, Emulator
from firmware_bridge_drivers.readings import Position, Reading, SquareChanged

LogBehaviour = Literal["full", "overwrite"]
"""`full` logs every change. `overwrite` is the worst case: the entry is rewritten even if it has been sent already, so
that the new value is never sent."""

PING_REPLY_MS = 6
"""How long a ping reply holds the line. Two that start closer together garble each other."""


def address_for(serial: str) -> int:
    """No source says what address a number past 14 bits gets. Here it wraps round, past the broadcast address."""
    return int(serial) % (bus_codec.MAX_ADDRESS + 1) or bus_codec.MAX_ADDRESS


class ChainedBoard:
    def __init__(self, serial: str, log: LogBehaviour, reversed: bool, clock: bool, newer: bool | None) -> None:
        self.serial = serial
        self.address = address_for(serial)
        self.newer = int(serial) > bus_codec.MAX_ADDRESS if newer is None else newer
        self.clock = clock
        self.connected = True
        """While False the board is off the bus but has power, and goes on logging."""
        self.ignores_ping = False
        self._table = Table(reversed=reversed)
        self._overwrites = log == "overwrite"
        self._unsent = bytearray()
        self._last_packet = b""
        self._packets = 0
        self._last_field: int | None = None
        self._last_field_ms = -codec.SCAN_MS

    def power_cycle(self) -> None:
        self._unsent += bus_codec.POWER_UP
        for field, code in enumerate(self._table.dump()):
            if code:
                self._unsent += bus_codec.encode_field(field, code)
        self._last_packet, self._last_field = b"", None

    def log(self, entry: bytes) -> None:
        """Add any bytes to the log, such as an entry that the driver does not know."""
        self._unsent += entry
        self._last_field = None

    def act(self, action: Reading) -> None:
        if isinstance(action, SquareChanged | Position):
            for field, code in self._table.move(action):
                self._log_field(field, code, action.t_ms)
        elif self.clock:
            turn = self._table.face(action.t_ms).turn
            face = self._table.work_clock(action)[-1]
            if face.turn != turn:
                self.log(bus_codec.encode_lever(turn, face.seconds[turn]))
        if len(self._unsent) > bus_codec.LOG_BYTES:  # the ring has come round
            self._unsent = bytearray(bus_codec.POWER_UP)

    def answer(self, request: int, now_ms: int) -> bytes:
        data = b""
        match request:
            case Request.CHANGES:
                data = self._last_packet = bytes(self._unsent)
                self._unsent.clear()
                self._packets += 1
            case Request.REPEAT_CHANGES:
                data = self._last_packet
            case Request.CLOCK:
                data = clock_codec.encode_face(self._table.face(now_ms)) if self.clock else clock_codec.NO_CLOCK
            case Request.DUMP:
                data = self._table.dump()
            case Request.VERSION:
                data = VERSION
            case Request.SERIAL if self.newer:
                data = self.serial.zfill(5).encode()
            case Request.IGNORE_NEXT_PING:
                self.ignores_ping = True
            case Request.PING:
                pass
            case _:
                return b""
        reply_id = bus_codec.REPLY_TO[Request(request)]
        if reply_id == bus_codec.CHANGES and self.newer and self._packets % 2 == 0:
            reply_id = bus_codec.EVEN_CHANGES
        return bus_codec.encode_reply(reply_id, self.address, data)

    def _log_field(self, field: int, code: int, now_ms: int) -> None:
        entry = bus_codec.encode_field(field, code, quick=now_ms - self._last_field_ms < codec.SCAN_MS)
        if not (self._overwrites and field == self._last_field):
            seconds = (now_ms - self._last_field_ms) // 1000
            if self.newer and seconds > 0:
                self._unsent.append(bus_codec.DELAY_TAGS[min(seconds, len(bus_codec.DELAY_TAGS) - 1)])
            self._unsent += entry
        elif self._unsent:
            self._unsent[-len(entry) :] = entry
        self._last_field, self._last_field_ms = field, now_ms


class BusEmulator(Emulator):
    def __init__(
        self, serials: Iterable[str] = ("10001",), log: LogBehaviour = "full", seed: int = 0, newer: bool | None = None
    ) -> None:
        """Unless `newer` says otherwise, the boards whose serial numbers do not fit an address are the newer ones."""
        self.boards: dict[int, ChainedBoard] = {}
        """By address."""
        self._newer = newer
        self._log: LogBehaviour = log
        self._random = random.Random(seed)
        self._pending = b""
        self._pings: list[tuple[int, bytes]] = []
        for serial in serials:
            self.add(serial)

    def add(self, serial: str, *, reversed: bool = False, clock: bool = True) -> ChainedBoard:
        board = ChainedBoard(serial, self._log, reversed, clock, self._newer)
        self.boards[board.address] = board
        return board

    def receive(self, data: bytes, now_ms: int) -> bytes:
        self._pending += data
        replies = b""
        while self._pending:
            if self._pending[0] < 0x80:
                command, self._pending = self._pending[0], self._pending[1:]
                refuse_if_forbidden(command)
                raise ForbiddenByteError(f"a chain was sent {command:02X}, which throws its boards out of bus mode")
            if len(self._pending) < bus_codec.REQUEST_BYTES:
                break
            request, self._pending = self._pending[: bus_codec.REQUEST_BYTES], self._pending[bus_codec.REQUEST_BYTES :]
            if bus_codec.is_intact(request):
                replies += self._obey(request[0], request[1] << 7 | request[2], now_ms)
        return replies

    def act(self, action: Reading, device: str = SOLE) -> bytes:
        """With no device named, hands are at the first board."""
        self.boards[address_for(device) if device else next(iter(self.boards))].act(action)
        return b""

    def wake(self, now_ms: int) -> bytes:
        sent = b""
        while self._pings and self._pings[0][0] <= now_ms:
            at_ms, reply = self._pings.pop(0)
            while self._pings and self._pings[0][0] < at_ms + PING_REPLY_MS:  # a low bit wins on the shared line
                reply = bytes(a & b for a, b in zip(reply, self._pings.pop(0)[1], strict=True))
            sent += reply
        self.wake_at_ms = self._pings[0][0] if self._pings else None
        return sent

    def _obey(self, request: int, address: int, now_ms: int) -> bytes:
        if address == bus_codec.BROADCAST and request == Request.PING:
            self._pings = []
            for board in self.boards.values():
                if board.connected and not board.ignores_ping:
                    at_ms = now_ms + self._random.randrange(1, bus_codec.PING_SPREAD_MS)
                    self._pings.append((at_ms, board.answer(request, now_ms)))
                board.ignores_ping = False
            self._pings.sort()
            return self.wake(now_ms)
        addressed = self.boards.get(address)
        return addressed.answer(request, now_ms) if addressed and addressed.connected else b""
