"""The station's heartbeat: read what waits, look at the clock, then do what is due.

All that bears a time happens inside a beat and bears that beat's time, so time never goes back. The clock is read after
the ports are, so bytes are never dated earlier than they came; and if the previous beat is long past, we know that
they waited for an unknown time. Referees work in short slices between beats, so a busy hall delays its alerts a little
but does not falsify its times.

A quiet hall beats whenever a port has something. A busy one beats at a fixed pace, because waking up costs more than
reading a port does.
"""

import asyncio
import contextlib
import heapq
import itertools
import select
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

HEARTBEAT_MS = 50
STALL_MS = 250 + HEARTBEAT_MS
"""A scan without a beat. Changes that queued meanwhile have no times of their own."""
LONG_STALL_MS = 1000
"""A stopped process or a suspended machine. Even a board that seems to have been quiet may have lost something."""
SLICE_S = 0.005
BUSY_BEAT_MS = 11
"""A longer beat saves more CPU, since each begins with cold caches, but it delays alerts."""
POLLING_BEAT_MS = 6
"""In its place while a bus is being polled. An exchange takes just under two of these."""
_BUSY_READS_A_SECOND = 500
_WEIGH_EVERY_MS = 250
_THREAD_GRACE_MS = 50
"""Reader threads stall with us, and hand over what queued a moment after we wake."""


@dataclass(frozen=True, slots=True)
class Stall:
    since_ms: int
    """The last moment at which we were known to be awake."""
    over_ms: int
    """Bytes read up to this time may have queued in it."""
    seconds: float


class Pollable(Protocol):
    def fetch(self) -> None:
        """Read what waits."""

    def step(self, now_ms: int) -> None:
        """Act on what was fetched, and on timers that are due."""

    def write(self, messages: list[bytes], now_ms: int) -> None:
        """Put on the wire what it gave to `send`."""


class Scheduler:
    def __init__(
        self,
        clock: Callable[[], int],
        on_long_stall: Callable[[Stall], None],
        work: Callable[[int], int | None],
    ) -> None:
        """`work` ends each beat, and says when it is next due."""
        self.now_ms = clock()
        self.stall = Stall(-1, -1, 0)
        """The latest."""
        self._clock = clock
        self._on_long_stall = on_long_stall
        self._work = work
        self._loop = asyncio.get_running_loop()
        self._epoll: select.epoll | None = None
        self._watched: dict[int, Pollable] = {}
        self._flagged: deque[Pollable] = deque()
        self._alarms: list[tuple[int, int, Pollable]] = []
        self._alarm_ms: dict[Pollable, int] = {}
        self._order = itertools.count()
        self._chores: deque[Callable[[int], None]] = deque()
        self._outgoing: list[tuple[Pollable, list[bytes]]] = []
        self._stopped = False
        self._busy = False
        self._polled_ms = self.now_ms - HEARTBEAT_MS
        self._reads = 0
        self._weighed_ms = self.now_ms
        self._timer_ms = self.now_ms
        self._timer = self._loop.call_later(0, self._on_timer)

    def watch(self, descriptor: int, source: Pollable) -> None:
        """On Linux only."""
        if self._epoll is None:
            self._epoll = select.epoll()
            self._wake_on_reads()
        self._epoll.register(descriptor, select.EPOLLIN)
        self._watched[descriptor] = source

    def ignore(self, descriptor: int) -> None:
        if self._epoll is not None and self._watched.pop(descriptor, None) is not None:
            with contextlib.suppress(OSError):  # it has been closed
                self._epoll.unregister(descriptor)

    def flag(self, source: Pollable) -> None:
        """Say, from any thread, that the source has something to fetch."""
        self._flagged.append(source)
        if not self._busy:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._beat_at, 0)

    def alarm(self, source: Pollable, due_ms: int) -> None:
        """Step the source at that time, unless it has an earlier alarm. After each it must ask again."""
        if due_ms < self._alarm_ms.get(source, due_ms + 1):
            self._alarm_ms[source] = due_ms
            heapq.heappush(self._alarms, (due_ms, next(self._order), source))

    def send(self, source: Pollable, messages: list[bytes], polls: bool) -> None:
        """A beat's writes are made together, which wakes the system's own threads less often."""
        self._outgoing.append((source, messages))
        if polls:
            self._polled_ms = self.now_ms

    def soon(self, chore: Callable[[int], None]) -> None:
        """Call `chore` with the time, inside a beat."""
        self._chores.append(chore)
        self._beat_at(self.now_ms)

    def beat(self) -> None:
        if self._stopped:
            return
        ready = self._fetch()
        since_ms, self.now_ms = self.now_ms, self._clock()
        now_ms = self.now_ms
        if now_ms - since_ms > STALL_MS:
            ready |= self._fetch()  # the stall may have come after the first look
            self.stall = Stall(since_ms, now_ms + _THREAD_GRACE_MS, (now_ms - since_ms) / 1000)
            if now_ms - since_ms >= LONG_STALL_MS:
                self._on_long_stall(self.stall)
        self._add_due(ready, now_ms)
        for source in ready:
            source.step(now_ms)
        if self._chores:
            self._do_chores(now_ms)
        self._write_all(now_ms)
        if now_ms - self._weighed_ms >= _WEIGH_EVERY_MS:
            self._weigh(now_ms)
        self._beat_at(self._next_ms(self._work(now_ms), now_ms))

    def stop(self) -> None:
        self._stopped = True
        self._timer.cancel()
        if self._epoll is not None:
            self._loop.remove_reader(self._epoll)
            self._epoll.close()
            self._epoll = None

    def _fetch(self) -> dict[Pollable, None]:
        ready = {self._watched[descriptor]: None for descriptor, _ in self._epoll.poll(0)} if self._epoll else {}
        for _ in range(len(self._flagged)):
            ready[self._flagged.popleft()] = None
        for source in ready:
            source.fetch()
        self._reads += len(ready)
        return ready

    def _weigh(self, now_ms: int) -> None:
        busy = self._reads * 1000 > _BUSY_READS_A_SECOND * (now_ms - self._weighed_ms)
        self._reads, self._weighed_ms = 0, now_ms
        if busy != self._busy:
            self._busy = busy
            self._wake_on_reads()

    def _wake_on_reads(self) -> None:
        """Or, in a busy hall, stop doing so. The epoll has a descriptor of its own."""
        if self._epoll is not None and self._busy:
            self._loop.remove_reader(self._epoll)
        elif self._epoll is not None:
            self._loop.add_reader(self._epoll, self.beat)

    def _next_ms(self, work_due_ms: int | None, now_ms: int) -> int:
        if self._chores or work_due_ms == now_ms:
            return now_ms
        if self._busy or self._flagged:
            return now_ms + (POLLING_BEAT_MS if now_ms - self._polled_ms < HEARTBEAT_MS else BUSY_BEAT_MS)
        next_ms = now_ms + HEARTBEAT_MS if work_due_ms is None else min(work_due_ms, now_ms + HEARTBEAT_MS)
        return min(next_ms, self._alarms[0][0]) if self._alarms else next_ms

    def _add_due(self, ready: dict[Pollable, None], now_ms: int) -> None:
        while self._alarms and self._alarms[0][0] <= now_ms:
            due_ms, _, source = heapq.heappop(self._alarms)
            if self._alarm_ms.get(source) == due_ms:
                del self._alarm_ms[source]
                ready[source] = None

    def _do_chores(self, now_ms: int) -> None:
        deadline = time.perf_counter() + SLICE_S
        while self._chores and time.perf_counter() < deadline:
            self._chores.popleft()(now_ms)

    def _write_all(self, now_ms: int) -> None:
        outgoing, self._outgoing = self._outgoing, []
        for source, messages in outgoing:
            source.write(messages, now_ms)

    def _beat_at(self, due_ms: int) -> None:
        if due_ms < self._timer_ms and not self._stopped:
            self._timer.cancel()
            self._timer_ms = due_ms
            self._timer = self._loop.call_later(max(0, due_ms - self._clock()) / 1000, self._on_timer)

    def _on_timer(self) -> None:
        self._timer_ms = 1 << 62
        try:
            self.beat()
        finally:  # a fault in one beat must not stop the heart
            self._beat_at(self.now_ms + HEARTBEAT_MS)
