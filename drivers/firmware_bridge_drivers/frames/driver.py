"""The driver of any board that sends whole frames: changes, gaps, paced writes and lights."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar

from msgspec.structs import replace

from firmware_bridge_drivers.driver import SOLE, DeviceCommand, Driver, Light, Output
from firmware_bridge_drivers.frames.messages import Message, StreamDecoder
from firmware_bridge_drivers.frames.pulse import Pulse
from firmware_bridge_drivers.placement import to_placement
from firmware_bridge_drivers.readings import Described, Gap, GapCause, Position

GARBAGE_KEPT = 2048
"""Bytes of garbage kept as evidence between two positions, so that a wrong baud rate cannot fill the journal."""

_DETAILS: dict[GapCause, str] = {
    "silent": "the board sends nothing",
    "garbled": "what the board sends cannot be read",
}


class FrameDriver(Driver):
    """A make supplies its codec, turns frames into squares, and says what it needs to ask of the board."""

    IDENTITY: ClassVar[Described]
    WRITE_GAP_MS: ClassVar[int] = 0
    """The least time between two messages to the board."""

    def __init__(self, decoder: Callable[[], StreamDecoder], memory: Mapping[str, str] | None = None) -> None:
        super().__init__(memory)
        self._new_decoder = decoder
        self._decoder = decoder()
        self._pulse = Pulse(self.IDENTITY.capabilities.scan_ms)
        self._identity = self.IDENTITY
        self._announced: Described | None = None
        self._started = False
        self._squares: str | None = None
        self._in_gap = False
        self._garbage_kept = 0
        self._wanted_lit: frozenset[int] = frozenset()
        self._lit: frozenset[int] | None = None
        self._may_write_ms = 0

    @abstractmethod
    def _read(self, frame: Message, now_ms: int, out: Output) -> str | None:
        """The frame's 64 squares, a1 first, or None if they cannot be told yet."""

    def _light(self, squares: frozenset[int]) -> bytes:
        """The message that lights these squares and no others. A make without LEDs leaves this as it is."""
        return b""

    def _reply(self, reply: Message, now_ms: int, out: Output) -> None:
        """Take a message that is no frame."""

    def _request_at_ms(self) -> int | None:
        """When `_request` is next due."""
        return None

    def _request(self, now_ms: int) -> bytes:
        raise NotImplementedError

    def start(self, now_ms: int) -> Output:
        self._started = True
        self._decoder = self._new_decoder()
        self._pulse.open(now_ms)
        self._squares = self._lit = self._announced = None
        self._in_gap = False
        return self.wake(now_ms)

    def receive(self, data: bytes, now_ms: int) -> Output:
        out = Output()
        for message in self._decoder.feed(data):
            if message.kind == "frame":
                self._frame(message, now_ms, out)
            elif message.kind == "reply":
                self._reply(message, now_ms, out)
            else:
                self._garbage(message.raw, now_ms, out)
        self._pulse.unread(now_ms, bool(self._decoder.buffer))
        return self._attend(now_ms, out)

    def wake(self, now_ms: int) -> Output:
        return self._attend(now_ms, Output())

    def command(self, device: str, command: DeviceCommand, now_ms: int) -> Output:
        if isinstance(command, Light):
            self._wanted_lit = command.squares & frozenset(range(64))
        return self.wake(now_ms)

    def _frame(self, frame: Message, now_ms: int, out: Output) -> None:
        if self._pulse.heard_ms is not None:
            self._check_pulse(now_ms, out)
        self._announce(now_ms, out)
        squares = self._read(frame, now_ms, out)
        changed = squares is not None and squares != self._squares
        self._pulse.frame(now_ms, repeated=not changed)
        if changed or out.remember:
            out.raw.append((SOLE, frame.raw))
        if squares is not None:
            self._report(squares, now_ms, out)

    def _report(self, squares: str, now_ms: int, out: Output) -> None:
        if squares != self._squares:
            self._squares, self._in_gap, self._garbage_kept = squares, False, 0
            out.readings.append((SOLE, Position(now_ms, to_placement(squares))))

    def _garbage(self, raw: bytes, now_ms: int, out: Output) -> None:
        self._pulse.garbage(now_ms)
        if kept := raw[: GARBAGE_KEPT - self._garbage_kept]:
            self._garbage_kept += len(kept)
            out.raw.append((SOLE, kept))

    def _announce(self, now_ms: int, out: Output) -> None:
        measured_ms, declared_ms = self._pulse.interval_ms, self._identity.capabilities.scan_ms
        if self._pulse.streaming and not declared_ms / 2 <= measured_ms <= declared_ms * 2:
            self._scans_every(measured_ms)
        if self._announced != self._identity:
            self._announced = self._identity
            out.readings.append((SOLE, replace(self._identity, t_ms=now_ms)))

    def _scans_every(self, scan_ms: int) -> None:
        self._identity = replace(self._identity, capabilities=replace(self._identity.capabilities, scan_ms=scan_ms))

    def _check_pulse(self, now_ms: int, out: Output) -> None:
        deadline = self._pulse.deadline()
        if deadline is not None and now_ms >= deadline[0]:
            self._lose(deadline[1], _DETAILS[deadline[1]], now_ms, out)
            self._lit = None  # the board may have restarted
            if not self._started:  # a recording may have had its repeats cut out from here on
                self._pulse.forget_streaming()

    def _lose(self, cause: GapCause, detail: str, now_ms: int, out: Output) -> None:
        if not self._in_gap:
            self._squares, self._in_gap = None, True
            out.readings.append((SOLE, Gap(now_ms, cause, detail)))

    def _attend(self, now_ms: int, out: Output) -> Output:
        """Do what is due, and work out when more will be."""
        if not self._in_gap:
            self._check_pulse(now_ms, out)
        if not self._started:
            return out
        due_ms = self._write_at_ms()
        if due_ms is not None and now_ms >= due_ms:
            self._write(now_ms, out)
            due_ms = self._write_at_ms()
        deadline = None if self._in_gap else self._pulse.deadline()
        self.wake_at_ms = min((each for each in (due_ms, deadline and deadline[0]) if each is not None), default=None)
        return out

    def _lights_are_due(self) -> bool:
        # Only a frame proves that the port leads to this make: to another, the same bytes could be harmful commands.
        return self._lit != self._wanted_lit and self._pulse.heard_ms is not None and not self._in_gap

    def _write_at_ms(self) -> int | None:
        due_ms = 0 if self._lights_are_due() else self._request_at_ms()
        return None if due_ms is None else max(due_ms, self._may_write_ms)

    def _write(self, now_ms: int, out: Output) -> None:
        self._may_write_ms = now_ms + self.WRITE_GAP_MS
        if self._lights_are_due():
            self._lit = self._wanted_lit
            out.writes += filter(None, [self._light(self._lit)])
        else:
            out.writes.append(self._request(now_ms))
