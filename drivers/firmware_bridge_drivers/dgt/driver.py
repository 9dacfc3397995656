"""One DGT board on a port of its own.

The board streams each change of a square and of the clock. The driver is either in step, and passes changes on, or
adrift, after a start, noise or silence: it then holds changes back and asks for a dump. If changes keep coming but no
dump does, as from a recording or over a broken transmit wire, it carries on from the last position that it knew.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from firmware_bridge_drivers.dgt import clock_codec, codec
from firmware_bridge_drivers.dgt.clock import ClockFollower, ClockWriter
from firmware_bridge_drivers.dgt.clock_codec import Ack, Face
from firmware_bridge_drivers.dgt.codec import Command
from firmware_bridge_drivers.driver import SOLE, DeviceCommand, Driver, Output, ShowText
from firmware_bridge_drivers.placement import EMPTY, to_placement
from firmware_bridge_drivers.readings import (
    Adjust,
    Capabilities,
    Described,
    Gap,
    GapCause,
    Position,
    Reading,
    SquareChanged,
)

NAME = "dgt"
CAPABILITIES = Capabilities(scan_ms=codec.SCAN_MS, clock=True, clock_text=True)

# The dump comes last, so that whoever reads it already knows the board and its clock.
HANDSHAKE = (Command.STREAM_CHANGES, Command.SEND_VERSION, Command.SEND_CLOCK, Command.SEND_SERIAL, Command.SEND_BOARD)
# A board that lost power answers questions but streams nothing, so every probe also switches the stream on.
PROBE = (Command.STREAM_CHANGES, Command.SEND_SERIAL)

DUMP_WAIT_MS = 700
DUMP_TRIES = 3
SLOW_RETRY_MS = 3000
QUIET_MS = 3000
QUIET_AFTER_LIFT_MS = 400
"""With PROBE_WAIT_MS, under the 1.5 s from which a lift always alerts: a stall must not make a short lift long."""
PROBE_WAIT_MS = 1000
SILENT_MS = 5000
DUMP_ECHO_MS = 500
"""A dump can overtake the update for the same change."""
AUDIT_MS = 30_000
"""With no checksum, only a dump shows a change that was lost or damaged whole."""
GUESS_AUDIT_MS = 5000
MAX_HELD = 2000


class DgtDriver(Driver):
    def __init__(self, memory: Mapping[str, str] | None = None) -> None:
        super().__init__(memory)
        self._framer = codec.Framer(codec.LENGTHS)
        self._clock = ClockFollower()
        self._next_tick = b""
        self._writer = ClockWriter()
        self._out: Output
        self._started = False

        self._squares: list[str] = []
        self._dump = b""
        self._dump_ms = 0
        self._streams = False
        self._guessed = False

        self._adrift_ms: int | None = 0
        self._held: list[Reading] = []
        self._gap_told = False
        self._noise = False
        self._tries = 0
        self._ask_at_ms = 0

        self._heard_ms = 0
        self._probe_at_ms = 0
        self._audit_at_ms = 0
        self._probed_ms: int | None = None
        self._answers = False
        self._answers_in_play = False

        self._serial = ""
        self._version = ""
        self._described: Described | None = None

    def start(self, now_ms: int) -> Output:
        self._out = Output()
        self._started = True
        self._gap_told = False
        self._held.clear()
        self._drift(now_ms)
        return self._step(now_ms)

    def receive(self, data: bytes, now_ms: int) -> Output:
        self._out = Output()
        if data == self._next_tick and self._probed_ms is None and self._take_tick(data, now_ms):
            return self._step(now_ms)
        if self._probed_ms is not None and self._answers_in_play and now_ms - self._probed_ms >= PROBE_WAIT_MS:
            self._lose("stall", "the board's messages were held up", now_ms)
        for run, is_frame in self._framer.feed(data):
            if is_frame and self._take(run, now_ms):
                self._heard_ms = now_ms
            elif self._adrift_ms is None:
                self._out.raw.append((SOLE, run))
                self._lose("garbled", "unreadable bytes came from the board", now_ms)
            else:
                self._noise = True
        return self._step(now_ms)

    def wake(self, now_ms: int) -> Output:
        self._out = Output()
        return self._step(now_ms)

    def command(self, device: str, command: DeviceCommand, now_ms: int) -> Output:
        self._out = Output()
        if isinstance(command, ShowText):
            self._writer.show(command.text)
        return self._step(now_ms)

    # Frames

    def _take(self, frame: bytes, now_ms: int) -> bool:
        """Act on a frame of the right length. False if its content is impossible."""
        kind, payload = frame[0], frame[codec.HEADER_BYTES :]
        if kind == codec.SERIAL:
            self._answers = True
            self._answers_in_play = self._answers_in_play or self._probed_ms is not None
        if kind == codec.SERIAL or not self._answers or self._answers_in_play:
            self._probed_ms = None
        self._probe_at_ms = now_ms + QUIET_MS
        if kind == codec.CLOCK:
            self._take_clock(frame, now_ms)
        elif kind == codec.UPDATE:
            return self._take_update(frame, now_ms)
        elif kind == codec.DUMP:
            return self._take_dump(frame, now_ms)
        elif kind == codec.VERSION:
            self._version = f"{payload[0]}.{payload[1]:02}"
        elif kind in (codec.SERIAL, codec.LONG_SERIAL):
            self._take_serial(frame, now_ms)
        return True

    def _take_tick(self, frame: bytes, now_ms: int) -> bool:
        """Half of all that a board sends. It needs no decoding, since it was foreseen."""
        clock = self._clock
        if not frame or self._framer.pending or clock.face is None or not clock.tick(now_ms):
            return False
        self._next_tick = clock_codec.a_second_later(frame, clock.face.turn)
        self._heard_ms, self._probe_at_ms = now_ms, now_ms + QUIET_MS
        return True

    def _take_update(self, frame: bytes, now_ms: int) -> bool:
        field, code = frame[codec.HEADER_BYTES :]
        if field >= 64 or code >= codec.CODE_LIMIT:
            return False
        self._streams = True
        self._out.raw.append((SOLE, frame))
        square, piece = codec.decode_square(field), codec.decode_piece(code)
        self._report(SquareChanged(now_ms, square, None if piece == EMPTY else piece))
        if piece == EMPTY and self._answers_in_play:
            self._probe_at_ms = now_ms + QUIET_AFTER_LIFT_MS
        return True

    def _take_dump(self, frame: bytes, now_ms: int) -> bool:
        self._dump_ms = now_ms
        if frame == self._dump:
            return True
        squares = codec.decode_squares(frame[codec.HEADER_BYTES :])
        if squares is None:
            return False
        if self._adrift_ms is None and squares != "".join(self._squares):
            if self._guessed or (self._started and self._streams):
                self._lose("lost", "a change on the board was not reported", now_ms)
            else:  # a board that is polled has no other way to report a move
                self._out.raw.append((SOLE, frame))
                self._out.readings.append((SOLE, Position(now_ms, to_placement(squares))))
        self._squares, self._guessed = list(squares), False
        if self._adrift_ms is not None:
            self._out.raw.append((SOLE, frame))
            self._describe(now_ms)
            self._release([held for held in self._held if not isinstance(held, SquareChanged)], now_ms)
            self._out.readings.append((SOLE, Position(now_ms, to_placement(squares))))
        self._dump = frame
        return True

    def _take_clock(self, frame: bytes, now_ms: int) -> None:
        said = clock_codec.decode(frame[codec.HEADER_BYTES :])
        was_attached = self._clock.attached
        readings: list[Reading] = []
        if isinstance(said, Face):
            readings = self._clock.see(said, now_ms)
            self._next_tick = clock_codec.a_second_later(frame, said.turn) if said.running else b""
        elif isinstance(said, Ack):
            if said.subject < 0x80:
                self._writer.acknowledge(said, now_ms)
            elif said.subject == clock_codec.BUTTON_NOTICE and said.button == clock_codec.BACK_BUTTON:
                readings = [Adjust(now_ms)]
        elif said == "absent":
            self._clock.detach()
            self._writer.forget_clock()
        if self._clock.attached != was_attached and self._adrift_ms is None:
            self._describe(now_ms)
        if readings:
            self._out.raw.append((SOLE, frame))
            for reading in readings:
                self._report(reading)

    def _take_serial(self, frame: bytes, now_ms: int) -> None:
        serial = codec.decode_serial(frame[codec.HEADER_BYTES :])
        if not serial and frame[0] == codec.SERIAL and self._adrift_ms is not None:
            self._send(Command.SEND_LONG_SERIAL)
        # With no checksum, a serial number that changes in mid-game is believed only if the handshake repeats it.
        if serial and serial != self._serial:
            if self._adrift_ms is None and self._serial and frame[0] == codec.SERIAL:
                self._lose("garbled", "the board's serial number changed", now_ms)
                return
            self._serial = serial
            self._out.raw.append((SOLE, frame))
            self._describe(now_ms)

    def _describe(self, now_ms: int) -> None:
        if not self._started:  # a trace of bytes states its own scan time
            return
        attached = self._clock.attached
        model = f"DGT e-Board {self._version}".strip()
        described = Described(0, NAME, model, self._serial, replace(CAPABILITIES, clock=attached, clock_text=attached))
        if described != self._described:
            self._described = described
            self._out.readings.append((SOLE, replace(described, t_ms=now_ms)))

    # Staying in step

    def _report(self, reading: Reading) -> None:
        if self._adrift_ms is not None:
            if len(self._held) < MAX_HELD:
                self._held.append(reading)
            else:  # too much has been dropped to carry on without a dump
                self._squares = []
            return
        if isinstance(reading, SquareChanged):
            piece = reading.piece or EMPTY
            if self._squares[reading.square] == piece:
                self._on_repeated_update(reading.t_ms)
                return
            self._squares[reading.square] = piece
            self._dump = b""
            self._audit_at_ms = max(self._audit_at_ms, reading.t_ms + QUIET_MS)  # hands at work would race the dump
        self._out.readings.append((SOLE, reading))

    def _on_repeated_update(self, now_ms: int) -> None:
        """No real board repeats itself, so the change between the two was lost."""
        if self._answers_in_play and not self._guessed and now_ms - self._dump_ms > DUMP_ECHO_MS:
            self._lose("lost", "a change on the board was not reported", now_ms)

    def _lose(self, cause: GapCause, detail: str, now_ms: int) -> None:
        if self._adrift_ms is None:
            self._drift(now_ms)
        if not self._gap_told:
            self._gap_told = True
            self._out.readings.append((SOLE, Gap(now_ms, cause, detail)))

    def _drift(self, now_ms: int) -> None:
        self._adrift_ms = self._ask_at_ms = now_ms
        self._tries = 0
        self._dump = b""
        self._noise = False
        self._probed_ms = None
        self._clock.interrupt()

    def _release(self, held: list[Reading], now_ms: int) -> None:
        """Be in step again, and pass on what was held back. Time has moved on, so it all happens now."""
        self._adrift_ms, self._gap_told, self._held = None, False, []
        self._audit_at_ms = now_ms + (GUESS_AUDIT_MS if self._guessed else AUDIT_MS)
        for reading in held:
            self._report(replace(reading, t_ms=now_ms))

    def _carry_on_without_dump(self, now_ms: int) -> None:
        self._guessed = True
        self._answers = self._answers_in_play = False
        self._out.readings.append((SOLE, Position(now_ms, to_placement("".join(self._squares)))))
        self._release(self._held, now_ms)

    # Timers

    def _step(self, now_ms: int) -> Output:
        overdue = self._adrift_ms is not None and now_ms - self._adrift_ms >= DUMP_TRIES * DUMP_WAIT_MS
        if overdue and self._squares and any(isinstance(held, SquareChanged) for held in self._held):
            self._carry_on_without_dump(now_ms)
        if self._started:
            self.wake_at_ms = self._watch(now_ms) if self._adrift_ms is None else self._ask(now_ms)
        out = self._out
        del self._out  # in a big hall, freeing it from cold memory a second later costs as much as reading a tick
        return out

    def _ask(self, now_ms: int) -> int:
        if now_ms >= self._ask_at_ms:
            if self._tries == DUMP_TRIES:
                self._lose("garbled" if self._noise else "silent", self._why_no_dump(), now_ms)
            self._tries += 1
            self._ask_at_ms = now_ms + (DUMP_WAIT_MS if self._tries <= DUMP_TRIES else SLOW_RETRY_MS)
            self._send(*HANDSHAKE)
        return self._ask_at_ms

    def _why_no_dump(self) -> str:
        if self._held:
            return "the board does not send its position"
        if self._noise:
            return "no DGT board answers: the device on this port speaks another protocol"
        return "no DGT board answers"

    def _watch(self, now_ms: int) -> int:
        if self._answers and self._probed_ms is not None and now_ms >= self._silent_at_ms(self._probed_ms):
            self._lose("silent", "the board has stopped answering", now_ms)
            return self._ask(now_ms)
        if now_ms >= self._probe_at_ms:
            self._send(*PROBE)
            if self._probed_ms is None:
                self._probed_ms = now_ms
            self._probe_at_ms = now_ms + (PROBE_WAIT_MS if self._answers else QUIET_MS)
        if now_ms >= self._audit_at_ms and (self._guessed or self._answers):
            self._audit_at_ms = now_ms + (GUESS_AUDIT_MS if self._guessed else AUDIT_MS)
            self._send(Command.SEND_BOARD)
        if not self._clock.attached:
            return self._probe_at_ms
        if message := self._writer.next_message(now_ms):
            self._out.writes.append(message)
        return min(self._probe_at_ms, self._writer.due_ms or self._probe_at_ms)

    def _silent_at_ms(self, probed_ms: int) -> int:
        return max(probed_ms + 2 * PROBE_WAIT_MS, self._heard_ms + SILENT_MS)

    def _send(self, *commands: Command) -> None:
        self._out.writes += [bytes([command]) for command in commands]
