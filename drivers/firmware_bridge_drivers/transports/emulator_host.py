"""Serves emulators in real time, so that the real drivers read them as they would a cable.

One thread serves any number of ports, and every method may be called from any thread. It models the wire's speed, but
not modem lines, parity or an adapter's latency. `pty_host` and `socket_host` supply the cable.
"""

import contextlib
import heapq
import itertools
import selectors
import socket
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Self

from msgspec.structs import replace

from firmware_bridge_drivers.driver import SOLE, Emulator
from firmware_bridge_drivers.readings import Reading
from firmware_bridge_drivers.transports.link import READ_SIZE

_BITS_A_BYTE = 10
_PACED_CHUNK = 32
"""A paced message arrives in pieces of this many bytes, each when its last byte would."""
_BACKLOG_LIMIT = 1 << 20


class ServedEmulator(ABC):
    """One emulator and its cable. A driver opens `path`. With `baud`, bytes take as long as on a real line."""

    def __init__(self, host: "EmulatorHost", emulator: Emulator, path: str, baud: int | None) -> None:
        self.emulator = emulator
        self.path = path
        self.silent = False
        """While set, the device neither hears nor speaks, as if it had lost power behind a live adapter."""
        self.on_received: Callable[[bytes], None] | None = None
        self.on_sent: Callable[[bytes], None] | None = None
        """Called on the host's thread, just before the bytes can be read from the port."""
        self._host = host
        self._byte_s = _BITS_A_BYTE / baud if baud else 0.0
        self._descriptor: int | None = None
        self._backlog = bytearray()
        self._sending_until = self._hearing_until = 0.0
        self._wake_at_ms: int | None = None

    def act(self, action: Reading, device: str = SOLE) -> None:
        """Let hands do this now, whatever time it bears."""
        with self._host.lock:
            self._send(self.emulator.act(replace(action, t_ms=self._host.now_ms()), device))

    def play(self, actions: Iterable[Reading], device: str = SOLE, speed: float = 1.0) -> threading.Event:
        """Do each action at its time, counted from now, without waiting. The event is set after the last."""
        done = threading.Event()
        with self._host.lock:
            self._play_next(iter(actions), device, time.monotonic(), speed * 1000, done)
        return done

    def write(self, data: bytes) -> None:
        """Put bytes on the wire that the emulator did not make, such as noise or a capture."""
        with self._host.lock:
            self._send(data)

    @abstractmethod
    def unplug(self) -> None:
        """Pull the cable: the reader is hung up on. Hands can still move the pieces."""

    @abstractmethod
    def _read(self) -> bytes: ...

    @abstractmethod
    def _write(self, data: bytearray) -> int: ...

    def _connect(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._host.selector.register(descriptor, selectors.EVENT_READ, self._ready)
        self._host.rouse()
        self._send(b"")

    def _disconnect(self) -> None:
        if self._descriptor is not None:
            self._host.selector.unregister(self._descriptor)
            self._descriptor = None
            self._backlog.clear()

    def _play_next(
        self, actions: Iterator[Reading], device: str, start: float, ms_a_second: float, done: threading.Event
    ) -> None:
        action = next(actions, None)
        if action is None:
            done.set()
            return

        def perform() -> None:
            self.act(action, device)
            self._play_next(actions, device, start, ms_a_second, done)

        self._host.call_at(start + action.t_ms / ms_a_second, perform)

    def _ready(self, events: int) -> None:
        if self._descriptor is None:
            return
        if events & selectors.EVENT_WRITE:
            self._flush()
        if not (data := self._read()):
            return
        if self._byte_s:
            self._hearing_until = max(self._hearing_until, time.monotonic()) + len(data) * self._byte_s
            self._host.call_at(self._hearing_until, partial(self._hear, data))
        else:
            self._hear(data)

    def _hear(self, data: bytes) -> None:
        if self.on_received is not None:
            self.on_received(data)
        if not self.silent:
            self._send(self.emulator.receive(data, self._host.now_ms()))

    def _wake(self, due_ms: int) -> None:
        if due_ms == self._wake_at_ms:
            self._wake_at_ms = None
            self._send(self.emulator.wake(max(due_ms, self._host.now_ms())))

    def _send(self, data: bytes) -> None:
        """Follows every call to the emulator, which may also have changed its next wake-up."""
        due_ms = self.emulator.wake_at_ms
        if due_ms is not None and (self._wake_at_ms is None or due_ms < self._wake_at_ms):
            self._wake_at_ms = due_ms
            self._host.call_at(self._host.epoch + due_ms / 1000, partial(self._wake, due_ms))
        if self.silent or not data:
            return
        if not self._byte_s:
            self._deliver(data)
            return
        for first in range(0, len(data), _PACED_CHUNK):
            chunk = data[first : first + _PACED_CHUNK]
            self._sending_until = max(self._sending_until, time.monotonic()) + len(chunk) * self._byte_s
            self._host.call_at(self._sending_until, partial(self._deliver, chunk))

    def _deliver(self, data: bytes) -> None:
        if self._descriptor is None or len(self._backlog) > _BACKLOG_LIMIT:
            return
        if self.on_sent is not None:
            self.on_sent(data)
        self._backlog += data
        self._flush()

    def _flush(self) -> None:
        assert self._descriptor is not None
        with contextlib.suppress(BlockingIOError, ConnectionError):
            del self._backlog[: self._write(self._backlog)]
        events = selectors.EVENT_READ | (selectors.EVENT_WRITE if self._backlog else 0)
        self._host.selector.modify(self._descriptor, events, self._ready)


class EmulatorHost:
    """The thread that serves emulated ports. Leaving the `with` block raises whatever an emulator raised."""

    def __init__(self) -> None:
        self.epoch = time.monotonic()
        self.lock = threading.RLock()
        """Hold it to look into an emulator."""
        self.selector = selectors.DefaultSelector()
        self.worst_delay_s = 0.0
        """The most that anything has run behind its time. A measurement is only as good as this is small."""
        self._ports: list[ServedEmulator] = []
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._failure: Exception | None = None
        self._closed = False
        self._bell = socket.socketpair()  # Windows cannot select on a pipe
        self._bell[1].setblocking(False)
        self.selector.register(self._bell[0], selectors.EVENT_READ, lambda _: self._bell[0].recv(READ_SIZE))
        self._thread = threading.Thread(target=self._serve, name="emulators", daemon=True)
        self._thread.start()

    def now_ms(self) -> int:
        """The emulators' time."""
        return int((time.monotonic() - self.epoch) * 1000)

    def call_at(self, when: float, callback: Callable[[], None]) -> None:
        """Run `callback` on the host's thread at that time of `time.monotonic`."""
        with self.lock:
            heapq.heappush(self._timers, (when, next(self._order), callback))
            self.rouse()

    def rouse(self) -> None:
        if threading.current_thread() is not self._thread:
            with contextlib.suppress(BlockingIOError):
                self._bell[1].send(b"!")

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        self.rouse()
        self._thread.join()
        for port in self._ports:
            port.unplug()
        self.selector.close()
        for end in self._bell:
            end.close()
        if self._failure is not None:
            raise self._failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _serve(self) -> None:
        while not self._closed:
            with self.lock:
                timeout_s = max(0.0, self._timers[0][0] - time.monotonic()) if self._timers else None
            ready = self.selector.select(timeout_s)
            with self.lock:
                for key, events in ready:
                    self._guarded(partial(key.data, events))
                now = time.monotonic()
                while self._timers and self._timers[0][0] <= now:
                    when, _, callback = heapq.heappop(self._timers)
                    self.worst_delay_s = max(self.worst_delay_s, time.monotonic() - when)
                    self._guarded(callback)

    def _guarded(self, callback: Callable[[], object]) -> None:
        try:
            callback()
        except Exception as error:  # one emulator's fault must not stop the others
            self._failure = self._failure or error
