"""The hub's own journal, with commits that can be awaited."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any

from firmware_bridge.hall import PendingError
from firmware_bridge.hub.naming import Item
from firmware_bridge.journal import Writer

PATIENCE_S = 3.0
"""How long a caller waits before he is told that his entry is pending."""


class NoteRecorder:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self._progress = asyncio.Event()
        loop = asyncio.get_running_loop()
        writer.on_commit = lambda _: loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        self._progress.set()
        self._progress.clear()

    async def committed(self, ticket: int) -> None:
        while self.writer.committed < ticket:
            await self._progress.wait()

    async def enter(self, batches: Iterable[tuple[str, Iterable[Item]]], topic: str, note: Mapping[str, Any]) -> None:
        """Waits as long as the disk takes."""
        await self.committed(self.writer.append_with_note(batches, topic, note))

    async def note(self, topic: str, content: Mapping[str, Any]) -> None:
        try:
            async with asyncio.timeout(PATIENCE_S):
                await self.enter([], topic, content)
        except TimeoutError:
            raise PendingError("the hub's disk has not taken it yet") from None
