"""One station's journal at the hub: the checked replica, and from it the entries of the hub's own journal.

Those are committed together with a note of how far they go. A crash at any point therefore doubles and loses nothing.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.hub import naming, wire
from firmware_bridge.hub.recorder import NoteRecorder
from firmware_bridge.hub.timebase import Sync, Timebase
from firmware_bridge.hub.worker import Worker
from firmware_bridge.journal import Entry, Note, Reader, Replica, content_of
from firmware_bridge.model.records import BaseRecord, Record

_PAGE_ENTRIES = 1000


class Progress(msgspec.Struct, omit_defaults=True):
    cursor: int = 0
    obeyed: int = 0
    times: Timebase = msgspec.field(default_factory=Timebase)


@dataclass
class Page:
    items: list[tuple[str, list[naming.Item]]] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    obeyed: list[wire.Obeyed] = field(default_factory=list)


def progress_topic(station: str) -> str:
    return f"station:{station}"


class Mirror:
    def __init__(self, station: str, worker: Worker, replica: Replica, reader: Reader, progress: Progress) -> None:
        self.station = station
        self.progress = progress
        self.cursor = replica.cursor
        """The replica's last entry."""
        self._sync: Sync | None = None
        self.fault: str | None = None
        """Why the replica cannot be entered further."""
        self._worker = worker
        self._replica = replica
        self._reader = reader
        self._grown = asyncio.Event()

    async def head(self) -> tuple[int, bytes]:
        last = await self._worker.call(self._reader.entries_after, max(self.cursor - 1, 0), 1)
        return (last[0].id, last[0].hash) if last else (0, b"")

    async def store(self, entries: list[Entry]) -> None:
        """Raises BadEntryError or InputError, and then stores none of them."""
        await asyncio.shield(self._store(entries))  # a link that drops meanwhile must not leave `cursor` behind

    async def _store(self, entries: list[Entry]) -> None:
        if new := await self._worker.call(self._replica.append, entries):
            self.cursor = new[-1].id
            self._grown.set()

    def measure(self, sync: Sync) -> None:
        self._sync = sync
        self._grown.set()

    async def pump(self, recorder: NoteRecorder, show: Callable[[Page], None]) -> None:
        """Enter whatever the replica gains, and show it once it is committed."""
        while True:
            self._grown.clear()
            while self.progress.cursor < self.cursor and (self._sync or self.progress.times.offset_ms is not None):
                try:
                    page = await self._worker.call(self._next_page, self._sync)
                    if page.items or page.obeyed:
                        topic = progress_topic(self.station)
                        await recorder.enter(page.items, topic, msgspec.to_builtins(self.progress))
                        show(page)
                except (msgspec.MsgspecError, ValueError, LookupError, TypeError, InputError) as error:
                    self.fault = str(error)  # a station of a later version, most likely; its replica still grows
                    return
            await self._grown.wait()

    def _next_page(self, sync: Sync | None) -> Page:
        page, progress = Page(), self.progress
        for entry in self._reader.entries_after(progress.cursor, _PAGE_ENTRIES):
            content = content_of(entry)
            if isinstance(content, Note):
                if content.topic == "start" and sync:
                    progress.times.at_start(sync, content.content["t_ms"], content.content["utc_ms"])
                elif content.topic == wire.OBEYED:
                    page.obeyed.append(msgspec.convert(content.content, wire.Obeyed))
                    progress.obeyed = page.obeyed[-1].through
            elif content is not None and entry.board:
                if sync:
                    progress.times.at_entry(sync, entry.t_ms)
                item = naming.to_hub(content, self.station, entry.board, progress.times)
                page.items.append((naming.hub_name(self.station, entry.board), [item]))
                if isinstance(item, BaseRecord):
                    page.records.append(item)
            progress.cursor = entry.id
        return page
