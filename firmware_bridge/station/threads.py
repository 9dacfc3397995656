"""Threads that a stuck device or a blocked reader cannot turn into a process that will not exit."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """As `asyncio.to_thread`, but nobody waits for the thread at exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


class Spool(Generic[T]):
    """A bounded queue in front of something that may block or fail. `put` never waits."""

    def __init__(self, name: str, write: Callable[[list[T]], None], limit: int) -> None:
        self.shed = 0
        """How many items found no room."""
        self.failure: OSError | None = None
        """After one, nothing more is written."""
        self._write = write
        self._limit = limit
        self._items: deque[T] = deque()
        self._wanted = threading.Event()
        self._closing = False
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    @property
    def waiting(self) -> int:
        return len(self._items)

    def put(self, item: T) -> bool:
        """False if the item was shed."""
        if self.failure is not None:
            return False
        if len(self._items) >= self._limit:
            self.shed += 1
            return False
        self._items.append(item)
        if not self._wanted.is_set():
            self._wanted.set()
        return True

    def close(self, patience_s: float) -> int:
        """Write what is left, for as long as that makes progress. Returns how many items are still waiting."""
        self._closing = True
        self._wanted.set()
        left = None
        while self._thread.is_alive() and left != len(self._items):
            left = len(self._items)
            self._thread.join(patience_s)
        return len(self._items) if self.failure is None else 0

    def _work(self) -> None:
        items = self._items
        while items or not self._closing:
            if not items:
                self._wanted.wait()
                self._wanted.clear()
                continue
            batch = [items[index] for index in range(min(len(items), 64))]
            try:
                self._write(batch)
            except OSError as error:
                self.failure = error
                items.clear()
                return
            for _ in batch:
                items.popleft()
