"""The hub's end of one station's account: take its entries, send it orders, and know whether it is in reach."""

import asyncio
import contextlib
import uuid
from collections.abc import Callable, Iterator
from itertools import zip_longest

from nats.aio.client import Client
from nats.aio.subscription import Subscription
from nats.js import JetStreamContext, api
from nats.js.errors import NotFoundError

from firmware_bridge.errors import InputError
from firmware_bridge.hub import session, wire
from firmware_bridge.hub.credentials import Login
from firmware_bridge.hub.mirror import Mirror
from firmware_bridge.hub.orders import OrderBook
from firmware_bridge.hub.timebase import BEHIND_MS, Sync
from firmware_bridge.journal import BadEntryError, HoleError
from firmware_bridge.wording.troubles import Trouble

_STUCK_MS = 3000
"""What was sent this long ago and has not arrived is sent again."""
_FAR_BEHIND_ENTRIES = 20_000
_SHOWS_WAITING = 4096
_SLOW_ANSWERS = 4


class _StallDetector:
    """Notices that a counter which should be rising stands still."""

    def __init__(self) -> None:
        self._value: int | None = None
        self._since_ms = 0

    def stuck(self, value: int, goal: int, now_ms: int) -> bool:
        if value >= goal or value != self._value:
            self._value, self._since_ms = None if value >= goal else value, now_ms
        elif now_ms - self._since_ms >= _STUCK_MS:
            self._value = None
            return True
        return False


class Downlink:
    def __init__(self, login: Login, mirror: Mirror, book: OrderBook, now_ms: Callable[[], int]) -> None:
        self.mirror = mirror
        self.book = book
        self.status: wire.Status | None = None
        self.session = session.Session(login, wire.HUB_INBOX)
        self._now_ms = now_ms
        self._began_ms = now_ms()
        self._heard_ms = 0
        self._slow_answers = 0
        self._refusal: str | None = None
        self._disk_trouble: str | None = None
        self._entries_attempt = ""
        self._orders_attempt = ""
        self._sent = 0
        self._shows: asyncio.Queue[wire.Show] = asyncio.Queue(_SHOWS_WAITING)
        self._shows_shed = 0
        self._poll_now = asyncio.Event()
        self._idle = asyncio.Event()
        """Set while the stream is empty."""

    @property
    def in_reach(self) -> bool:
        status = self.status
        if status is None or status.diverged or self._refusal or self._disk_trouble or self.mirror.fault:
            return False
        return self.session.failure is None and self._now_ms() - status.hub_ms < wire.SILENCE_S * 1000

    def deadline(self, within_ms: int) -> wire.Deadline | None:
        """That long from now or a little less, on the station's clock."""
        if self.status is None or not self.in_reach:
            return None
        return wire.Deadline(self.status.run, self.status.now_ms + self._now_ms() - self._heard_ms + within_ms)

    def show(self, show: wire.Show) -> None:
        if self._shows.full():
            self._shows_shed += 1
        elif self.in_reach:
            self._shows.put_nowait(show)

    async def drained(self) -> None:
        self._idle.clear()
        if self.session.failure is None:
            await self._idle.wait()
        while self.mirror.progress.cursor < self.mirror.cursor:
            await asyncio.sleep(wire.POLL_S / 20)

    def troubles(self, _: Callable[[str], str]) -> Iterator[str]:
        status, station = self.status, self.mirror.station
        if trouble := self.session.trouble(_):
            yield trouble
        if status is not None and status.diverged:
            yield _("Station {station} runs on another journal than the one kept here.").format(station=station)
        elif cause := self._refusal or self._disk_trouble or self.mirror.fault:
            yield _("The record of station {station} cannot be taken ({cause}).").format(station=station, cause=cause)
        elif status is not None and self.in_reach:
            if status.published - self.mirror.progress.cursor > _FAR_BEHIND_ENTRIES:
                yield _("Station {station} is catching up.").format(station=station)
            for told, pages in zip_longest(status.troubles, status.troubles_on_pages):
                trouble = Trouble(told, pages.__getitem__) if pages else told
                yield _("{station}: {trouble}").format(station=station, trouble=trouble)
        elif status is not None or self._now_ms() - self._began_ms > wire.SILENCE_S * 1000:
            yield _("Station {station} is out of reach.").format(station=station)
        if self.book and not self.in_reach:
            yield _("Commands waiting for station {station}: {count}.").format(station=station, count=len(self.book))
        if self._shows_shed:
            text = _("Display commands dropped on the way to station {station}: {count}.")
            yield text.format(station=station, count=self._shows_shed)

    async def work(self, client: Client) -> None:
        streams = client.jetstream()
        await prepare_streams(streams)
        statuses = await client.subscribe(wire.STATUS, pending_msgs_limit=4)
        self._sent = 0
        jobs = self._poll(client), self._hear(statuses), self._take(streams), self._send(streams), self._pass_on(client)
        await session.together(client, *jobs)

    async def _poll(self, client: Client) -> None:
        while True:
            self._poll_now.clear()
            cursor, head = await self.mirror.head()
            await client.publish(wire.POLL, wire.encode(wire.Poll(self._now_ms(), cursor, head, self._entries_attempt)))
            await session.wait(self._poll_now, wire.POLL_S)

    async def _hear(self, statuses: Subscription) -> None:
        entries, orders = _StallDetector(), _StallDetector()
        async for status in session.listen(statuses, wire.Status):
            now_ms = self._now_ms()
            if not self._began_ms <= status.hub_ms <= now_ms:
                continue
            if self.status is not None and self.status.run != status.run:
                self._refusal = None
            self.status, self._heard_ms = status, now_ms
            if status.diverged:
                continue
            self._time(status, now_ms)
            expecting = self._idle.is_set() and not self._refusal
            if entries.stuck(self.mirror.cursor, status.published if expecting else 0, now_ms):
                self._ask_again()
            if orders.stuck(status.obeyed, self._sent, now_ms):
                self._orders_attempt, self._sent = uuid.uuid4().hex, 0
                self.book.added.set()
            await asyncio.sleep(wire.POLL_S / 20)  # a station that floods costs no more than this allows

    def _time(self, status: wire.Status, now_ms: int) -> None:
        """A slow answer would set an offset that has to be changed again, so it counts only if all are slow."""
        self._slow_answers = self._slow_answers + 1 if now_ms - status.hub_ms > BEHIND_MS else 0
        if not 0 < self._slow_answers < _SLOW_ANSWERS:
            low_ms, high_ms = status.hub_ms - status.now_ms, now_ms - status.now_ms
            self.mirror.measure(Sync(low_ms, high_ms, status.since_ms, status.utc_ms - status.now_ms))

    def _ask_again(self) -> None:
        self._entries_attempt = uuid.uuid4().hex
        self._poll_now.set()

    async def _take(self, streams: JetStreamContext) -> None:
        consumer = await streams.pull_subscribe_bind(wire.CONSUMER, wire.ENTRIES)
        while True:
            messages = await session.fetch(consumer)
            (self._idle.clear if messages else self._idle.set)()
            batches = [batch for each in messages if (batch := session.decoded(each, wire.Batch)) and batch.entries]
            for batch in _joined(batches):
                await self._store(batch)
            for message in messages:
                await message.ack()

    async def _store(self, batch: wire.Batch) -> None:
        while True:
            try:
                await self.mirror.store(batch.entries)
            except HoleError:
                if self._entries_attempt in ("", batch.attempt) and not self._refusal:
                    self._ask_again()
            except BadEntryError as error:
                self._refusal = str(error)
            except InputError as error:  # our own disk: the batch waits here, and the rest on the server
                self._disk_trouble = str(error)
                await asyncio.sleep(session.RETRY_S)
                continue
            else:
                self._refusal = None if batch.entries[-1].id == self.mirror.cursor else self._refusal
            self._disk_trouble = None
            return

    async def _send(self, streams: JetStreamContext) -> None:
        while True:
            self.book.added.clear()
            attempt, batch = self._orders_attempt, self.book.after(self._sent)
            if not batch.orders:
                await self.book.added.wait()
                continue
            first, last = batch.orders[0].number, batch.orders[-1].number
            await session.publish(streams, wire.ORDERS, batch, f"{attempt}:{first}-{last}")
            if attempt == self._orders_attempt:
                self._sent = last

    async def _pass_on(self, client: Client) -> None:
        while True:
            await client.publish(wire.SHOW, wire.encode(await self._shows.get()))


def _joined(batches: list[wire.Batch]) -> list[wire.Batch]:
    """Batches that follow one another as one, so that catching up does not pay for a commit each."""
    joined: list[wire.Batch] = []
    for batch in batches:
        if joined and joined[-1].entries[-1].id + 1 == batch.entries[0].id:
            joined[-1].entries.extend(batch.entries)
        else:
            joined.append(batch)
    return joined


async def prepare_streams(streams: JetStreamContext) -> None:
    """A full stream refuses what is new, which then waits in its sender's journal."""
    for name, size in wire.STREAM_BYTES.items():
        await streams.add_stream(
            name=name,
            subjects=[name],
            retention=api.RetentionPolicy.WORK_QUEUE,
            storage=api.StorageType.FILE,
            max_bytes=size,
            discard=api.DiscardPolicy.NEW,
            duplicate_window=120,
        )
    with contextlib.suppress(NotFoundError):  # a new consumer starts with what the old one left unacknowledged
        await streams.delete_consumer(wire.ENTRIES, wire.CONSUMER)
    for name in wire.STREAM_BYTES:
        await streams.add_consumer(name, durable_name=wire.CONSUMER, ack_policy=api.AckPolicy.EXPLICIT, ack_wait=30)
