"""The boards, in a process of their own."""

import gc
import multiprocessing
import time
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection

from msgspec.structs import replace

from benchmarks.hall.scripts import Scenario, Seat, serial_of
from firmware_bridge.station.tuning import raise_descriptor_limit
from firmware_bridge_drivers.dgt import codec
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.driver import SOLE
from firmware_bridge_drivers.readings import Position, Reading
from firmware_bridge_drivers.transports.pty_host import EmulatedPort, PtyHost

BEHIND_S = 0.25
"""Emulators that are a whole scan late at any time no longer play the script, and the run is void."""
_LEAD_S = 0.5
_FLOOD = b"".join(codec.encode(codec.UPDATE, bytes([field, code])) for code in (1, 0) for field in range(16, 48)) * 10


@dataclass(frozen=True)
class Played:
    writes: list["array[float]"]
    """By port, when each byte that could decide an alert was written, on the scale of `time.monotonic`."""
    messages: int
    """How many writes there were in all, clock ticks and empty replies included."""
    worst_delay_s: float


class _TimedBoard(DgtEmulator):
    """Notes when hands act. It reports at that moment, and its other writes are ticks and replies."""

    def __init__(self, serial: str, times: "array[float]") -> None:
        super().__init__(serial)
        self._times = times

    def act(self, action: Reading, device: str = SOLE) -> bytes:
        data = super().act(action, device)
        self._times.append(time.monotonic())
        return data


class Emulators:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self.paths: list[str] = pipe.recv()

    def play(self, seconds: float) -> Played:
        """Blocks until the time is over."""
        self._pipe.send(seconds)
        played: Played = self._pipe.recv()
        return played


@contextmanager
def emulators(scenario: Scenario, seats: Sequence[Seat], placements: Sequence[str] = ()) -> Iterator[Emulators]:
    """With `placements`, the boards stand so, and not at the start."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, scenario, seats, placements), daemon=True)
    process.start()
    theirs.close()
    try:
        yield Emulators(ours)
    finally:
        ours.close()
        process.join()


def _serve(pipe: Connection, scenario: Scenario, seats: Sequence[Seat], placements: Sequence[str]) -> None:
    raise_descriptor_limit()
    writes = [array("d") for _ in range(scenario.ports)]
    messages = 0

    def sent(times: "array[float]", _: bytes) -> None:
        nonlocal messages
        messages += 1
        if scenario.bus:  # one reply at a time, so the last one before an alert is the one that carried it
            times.append(time.monotonic())

    with PtyHost() as host:
        ports = [_plug_in(host, scenario, index, times) for index, times in enumerate(writes)]
        for port, times in zip(ports, writes, strict=True):
            port.on_sent = partial(sent, times)
        for index, placement in enumerate(placements[: scenario.boards]):
            port = ports[index // scenario.boards_a_port]
            port.act(Position(0, placement), serial_of(index) if scenario.bus else SOLE)
        flooder = host.serve(DgtEmulator("16000")) if scenario.hostile else None
        gc.freeze()
        gc.disable()  # a collection would be a delay of the emulators' own making
        pipe.send([port.path for port in [*ports, flooder] if port])
        try:
            seconds = pipe.recv()
            start = time.monotonic() + _LEAD_S
            for seat in seats:
                ports[seat.port].play(_cues(seat, start, seconds), seat.serial if scenario.bus else SOLE)
            time.sleep(max(0.0, start - time.monotonic() - 0.1))
            host.worst_delay_s, messages = 0.0, 0
            while (left_s := start + seconds - time.monotonic()) > 0:
                if flooder:
                    flooder.write(_FLOOD)
                time.sleep(min(left_s, 0.01) if flooder else left_s)
            with host.lock:
                played = Played([each[:] for each in writes], messages, host.worst_delay_s)
            pipe.send(played)
            pipe.recv()
        except EOFError:  # the benchmark has finished with us
            pass


def _plug_in(host: PtyHost, scenario: Scenario, port: int, times: "array[float]") -> EmulatedPort:
    serials = [serial_of(port * scenario.boards_a_port + index) for index in range(scenario.boards_a_port)]
    if scenario.bus:
        return host.serve(BusEmulator(serials, seed=port), codec.BAUD)
    return host.serve(_TimedBoard(serials[0], times))


def _cues(seat: Seat, start: float, seconds: float) -> Iterator[Reading]:
    lead_ms = round((start - time.monotonic()) * 1000) + seat.offset_ms
    for reading in seat.script.readings:
        if reading.t_ms + seat.offset_ms < seconds * 1000:
            yield replace(reading, t_ms=reading.t_ms + lead_ms)
