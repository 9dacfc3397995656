"""A driver and an emulator joined by a serial line on simulated time, so that hours of play take seconds."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from firmware_bridge_drivers.driver import SOLE, Driver, Emulator, Output
from firmware_bridge_drivers.readings import Reading

BYTE_MS = 10_000 / 9600
CHUNK_BYTES = 16


class SimulatedWire:
    """`outward` and `inward` may damage or drop what the host and the boards send."""

    def __init__(self, driver: Driver, emulator: Emulator, latency_ms: float = 1) -> None:
        self.driver = driver
        self.emulator = emulator
        self.latency_ms = latency_ms
        self.outward: Callable[[bytes], bytes] = bytes
        self.inward: Callable[[bytes], bytes] = bytes
        self.readings: defaultdict[str, list[Reading]] = defaultdict(list)
        self.written: list[tuple[int, bytes]] = []
        self._now = self._out_free = self._in_free = 0.0
        self._events: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self.take(driver.start(0))

    @property
    def now_ms(self) -> int:
        return int(self._now)

    def schedule(self, action: Reading, device: str = SOLE) -> None:
        self._at(action.t_ms, lambda: self.send(self.emulator.act(action, device)))

    def run_until(self, end_ms: int) -> None:
        while True:
            driver_due, emulator_due = (
                end_ms + 1 if party.wake_at_ms is None else party.wake_at_ms for party in (self.driver, self.emulator)
            )
            event_due = self._events[0][0] if self._events else end_ms + 1
            due = min(event_due, driver_due, emulator_due)
            if due > end_ms:
                self._now = end_ms
                return
            self._now = max(self._now, due)
            if due == event_due:
                heapq.heappop(self._events)[2]()
            elif due == emulator_due:
                self.send(self.emulator.wake(self.now_ms))
            else:
                self.take(self.driver.wake(self.now_ms))

    def take(self, output: Output) -> None:
        """Carry out one step of the driver."""
        for device, reading in output.readings:
            self.readings[device].append(reading)
        for message in output.writes:
            self.written.append((self.now_ms, message))
            self._out_free = max(self._out_free, self._now) + len(message) * BYTE_MS
            self._at(self._out_free, partial(self._hear, self.outward(message)))

    def send(self, data: bytes) -> None:
        """Put bytes on the line towards the host."""
        data = self.inward(data) if data else data
        for first in range(0, len(data), CHUNK_BYTES):
            chunk = data[first : first + CHUNK_BYTES]
            self._in_free = max(self._in_free, self._now) + len(chunk) * BYTE_MS
            self._at(self._in_free + self.latency_ms, partial(self._deliver, chunk))

    def _hear(self, message: bytes) -> None:
        self.send(self.emulator.receive(message, self.now_ms))

    def _deliver(self, chunk: bytes) -> None:
        self.take(self.driver.receive(chunk, self.now_ms))

    def _at(self, when_ms: float, event: Callable[[], None]) -> None:
        heapq.heappush(self._events, (when_ms, next(self._order), event))
