"""An open link as the loop uses it: reads and writes that never block, with bounded queues."""

import contextlib
import queue
import threading
from collections import deque
from collections.abc import Callable

from firmware_bridge_drivers.transports import Link, LinkError

WRITE_LIMIT = 256
"""Messages that may wait for a port. A device that takes none of them is past caring about the rest."""
_READ_LIMIT = 64
_THREAD_PATIENCE_S = 0.2


class DirectChannel:
    """For a link whose descriptor the loop watches."""

    def __init__(self, link: Link) -> None:
        self.descriptor = link.descriptor
        self._link = link
        self._unsent: deque[bytes] = deque()

    def read(self) -> list[bytes]:
        data = self._link.read()
        return [data] if data else []

    def write(self, messages: list[bytes]) -> bool:
        """Send what the port will take, and keep the rest for the next call. False if messages were shed."""
        if not self._unsent:
            data = b"".join(messages)
            if rest := data[self._link.write(data) :]:
                self._unsent.append(rest)
            return True
        fits = len(self._unsent) < WRITE_LIMIT
        if fits and messages:
            self._unsent.append(b"".join(messages))
        while self._unsent:
            data = self._unsent.popleft()
            if rest := data[self._link.write(data) :]:
                self._unsent.appendleft(rest)
                break
        return fits

    def close(self) -> None:
        self._link.close()


class ThreadChannel:
    """For USB, macOS and Windows: one thread reads and another writes. `notify` is called from them."""

    descriptor = None

    def __init__(self, link: Link, notify: Callable[[], None]) -> None:
        self._link = link
        self._notify = notify
        self._received: queue.Queue[bytes] = queue.Queue(_READ_LIMIT)
        self._unsent: queue.Queue[bytes] = queue.Queue(WRITE_LIMIT)
        self._error: LinkError | None = None
        self._closed = threading.Event()
        self._writer = threading.Thread(target=self._guard, args=(self._write_all,), name="port writer", daemon=True)
        self._reader = threading.Thread(target=self._read_then_close, name="port reader", daemon=True)
        self._writer.start()
        self._reader.start()

    def read(self) -> list[bytes]:
        error = self._error
        chunks = [self._received.get_nowait() for _ in range(self._received.qsize())]
        if error is not None:
            if not chunks:
                raise error
            self._notify()  # what came before the loss is refereed first
        return chunks

    def write(self, messages: list[bytes]) -> bool:
        try:
            for message in messages:
                self._unsent.put_nowait(message)
        except queue.Full:
            return False
        return True

    def close(self) -> None:
        self._closed.set()

    def join(self, timeout_s: float) -> None:
        """Wait until the link is given back, as a USB device's kernel driver must be before we exit."""
        self._reader.join(timeout_s)

    def _read_then_close(self) -> None:
        self._guard(self._read_all)
        self._closed.set()
        self._writer.join()
        self._link.close()

    def _read_all(self) -> None:
        data = b""
        while not self._closed.is_set():
            data = data or self._link.read(_THREAD_PATIENCE_S)
            if data:
                with contextlib.suppress(queue.Full):
                    self._received.put(data, timeout=_THREAD_PATIENCE_S)
                    data = b""
                    self._notify()

    def _write_all(self) -> None:
        data = b""
        while not self._closed.is_set():
            with contextlib.suppress(queue.Empty):
                data = data or self._unsent.get(timeout=_THREAD_PATIENCE_S)
                data = data[self._link.write(data) :]
            if data:
                self._closed.wait(_THREAD_PATIENCE_S / 10)

    def _guard(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # whatever ends a thread must reach the loop, or the board would just go quiet
            self._error = error if isinstance(error, LinkError) else LinkError("lost", f"the port failed: {error!r}")
            self._notify()


Channel = DirectChannel | ThreadChannel
