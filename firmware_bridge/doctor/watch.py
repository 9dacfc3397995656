"""Reads one port through its real driver, on a thread, and keeps what each of its boards did."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from firmware_bridge_drivers.driver import SOLE, Make, Output
from firmware_bridge_drivers.placement import EMPTY, to_squares
from firmware_bridge_drivers.readings import (
    ClockPressed,
    ClockRead,
    ClockStarted,
    ClockStopped,
    Described,
    Gap,
    Position,
    Reading,
    SquareChanged,
    Times,
)
from firmware_bridge_drivers.transports import Link, LinkError

_READ_S = 0.02


class TimedLift(NamedTuple):
    """A piece that left a square and came back to it."""

    square: int
    away_ms: int


@dataclass(slots=True)
class Observed:
    """One board, as seen so far."""

    described: Described
    squares: str = ""
    first_seen_ms: int = 0
    in_gap: bool = False
    gaps: list[Gap] = field(default_factory=list)
    changes: list[int] = field(default_factory=lambda: [0] * 64)
    lifts: list[TimedLift] = field(default_factory=list)
    times: Times | None = None
    unknown: frozenset[str] = frozenset()
    _lifted: dict[int, tuple[str, int]] = field(default_factory=dict)

    def take(self, reading: Reading) -> None:
        match reading:
            case Described():
                self.described = reading
            case Gap():
                self.in_gap = True
                self.gaps.append(reading)
                self._lifted.clear()
            case Position() if self.in_gap or not self.squares:
                if not self.squares:
                    self.first_seen_ms = reading.t_ms
                    self.gaps.clear()
                self.squares, self.in_gap = to_squares(reading.placement), False
            case Position():
                for square, piece in enumerate(to_squares(reading.placement)):
                    self._change(square, piece, reading.t_ms)
            case SquareChanged():
                self._change(reading.square, reading.piece or EMPTY, reading.t_ms)
            case ClockRead() | ClockPressed() | ClockStarted() | ClockStopped():
                self.times = reading.times or self.times

    def _change(self, square: int, piece: str, t_ms: int) -> None:
        before = self.squares[square]
        if piece == before:
            return
        self.squares = self.squares[:square] + piece + self.squares[square + 1 :]
        self.changes[square] += 1
        lifted, lifted_ms = self._lifted.pop(square, (None, 0))
        if piece == EMPTY:
            self._lifted[square] = (before, t_ms)
        elif piece == lifted:
            self.lifts.append(TimedLift(square, t_ms - lifted_ms))


class BoardObserver:
    """Owns the link, from now until `close`."""

    def __init__(self, make: Make, link: Link, memory: Mapping[str, str]) -> None:
        self.make = make
        self.lost: LinkError | None = None
        self._link = link
        self._driver = make.driver(memory)
        self._devices: dict[str, Observed] = {}
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="doctor", daemon=True)
        self._thread.start()

    def boards(self) -> dict[str, Observed]:
        """Those that have shown their squares, by device."""
        return {device: seen for device, seen in sorted(self._devices.copy().items()) if seen.squares}

    def why_no_board(self) -> str:
        seen = self._devices.get(SOLE)
        return seen.gaps[-1].detail if seen and seen.gaps else ""

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        began, driver = time.monotonic(), self._driver
        try:
            with self._link as link:
                self._carry_out(driver.start(0))
                while not self._stop.is_set():
                    data = link.read(_READ_S)
                    now_ms = int((time.monotonic() - began) * 1000)
                    if data:
                        self._carry_out(driver.receive(data, now_ms))
                    if driver.wake_at_ms is not None and now_ms >= driver.wake_at_ms:
                        self._carry_out(driver.wake(now_ms))
        except LinkError as error:
            self.lost = error

    def _carry_out(self, output: Output) -> None:
        for message in output.writes:
            self._link.write(message)
        for device, reading in output.readings:
            self._device(device).take(reading)
        for device, name in output.unknown:
            self._device(device).unknown |= {name}

    def _device(self, device: str) -> Observed:
        if device not in self._devices:
            self._devices[device] = Observed(Described(0, self.make.name, capabilities=self.make.capabilities))
        return self._devices[device]
