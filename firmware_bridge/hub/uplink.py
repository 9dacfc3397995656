"""A station's end: publish the journal from a cursor, answer the hub's polls and obey its orders."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import Callable
from typing import Self

import msgspec
from nats.aio.client import Client
from nats.aio.subscription import Subscription
from nats.js import JetStreamContext
from nats.js.errors import APIError, NoStreamResponseError

from firmware_bridge.hall import Hall, PendingError
from firmware_bridge.hub import session, wire
from firmware_bridge.hub.credentials import Login
from firmware_bridge.hub.worker import Worker
from firmware_bridge.journal import Entry, Reader
from firmware_bridge.wording.language import LANGUAGES, Language, translations
from firmware_bridge.wording.troubles import load_catalogues, on_page

_PAUSE_S = 0.02
"""Between batches, so that a busy hall sends fewer and larger ones."""
_IDLE_S = 0.25
"""Entries that no subscriber is shown, such as notes and checkpoints, are looked for this often."""
_RESUBMIT_S = 2.0
_FAREWELL_S = 3.0


class Uplink:
    """Keeps a hall joined to its hub inside `async with`. Nothing in the hall ever waits for it.

    `tell` gets a sentence for the operator whenever the link's state changes.
    """

    def __init__(self, hall: Hall, login: Login, tell: Callable[[str], None], language: Language = "en") -> None:
        self._hall = hall
        self._tell = tell
        self._ = translations("hub", language).gettext
        self._session = session.Session(login, wire.STATION_INBOX)
        self._written = asyncio.Event()
        self._run = uuid.uuid4().hex
        self._since_ms = hall.now_ms()
        self._polled_ms: int | None = None
        self._attempt = ""
        self._cursor: int | None = None
        """The last entry that the server has stored. None until a poll shows that the hub's replica is ours."""

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            await self._open_journal(stack)
            await self._worker.call(load_catalogues)
            note = await self._worker.call(self._reader.last_note, wire.OBEYED)
            self._obeyed: int = note.content["through"] if note else 0
            stack.callback(self._hall.subscribe(lambda _: self._written.set()))
            jobs = self._session.keep(self._work), self._report()
            stack.push_async_callback(session.stop, *map(asyncio.create_task, jobs))
            self._exits = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exits.aclose()

    async def send_last_entries(self) -> None:
        """Once the hall has closed its journal, whose final signature the hub should have too."""
        try:
            async with contextlib.AsyncExitStack() as stack, asyncio.timeout(_FAREWELL_S):
                await self._open_journal(stack)
                if self._cursor is not None:
                    streams = (await stack.enter_async_context(self._session.connected())).jetstream()
                    while await self._publish_next(streams):
                        pass
                    return
        except session.FAILURES:
            pass
        self._tell(self._("The hub lacks the latest entries. They will be sent when this station next runs."))

    async def _open_journal(self, stack: contextlib.AsyncExitStack) -> None:
        self._worker = await stack.enter_async_context(Worker("uplink"))
        self._reader = await self._worker.open(lambda: Reader(self._hall.data))

    async def _work(self, client: Client) -> None:
        streams = client.jetstream()
        polls = await client.subscribe(wire.POLL, pending_msgs_limit=4)
        shows = await client.subscribe(wire.SHOW, pending_msgs_limit=4096)
        jobs = self._answer(client, polls), self._show(shows), self._publish(streams), self._obey(streams)
        await session.together(client, *jobs)

    async def _report(self) -> None:
        told = None
        while True:
            state = self._state()
            if state is not None and state != told:
                self._tell(state)
                told = state
            await asyncio.sleep(_IDLE_S)

    def _state(self) -> str | None:
        _ = self._
        silent = self._hall.now_ms() - (self._polled_ms or self._since_ms) > wire.SILENCE_S * 1000
        if cause := self._session.trouble(_) or (silent and _("The server answers, but the hub does not.")):
            return _("The hub is out of reach. {cause} Refereeing goes on here.").format(cause=cause)
        if self._polled_ms is None:
            return None
        if self._cursor is None:
            text = _("The hub holds another journal for station {station}, and takes nothing from this data folder.")
        else:
            text = _("Joined to the hub as station {station}.")
        return text.format(station=self._session.login.user)

    async def _answer(self, client: Client, polls: Subscription) -> None:
        hall = self._hall
        async for poll in session.listen(polls, wire.Poll):
            ours = await self._worker.call(self._has, poll.cursor, poll.head)
            if not ours:
                self._cursor = None
            elif self._cursor is None or poll.attempt not in ("", self._attempt):
                self._cursor, self._attempt = poll.cursor, poll.attempt
                self._written.set()
            self._polled_ms = now_ms = hall.now_ms()
            troubles = hall.troubles()
            status = wire.Status(
                hub_ms=poll.hub_ms,
                now_ms=now_ms,
                utc_ms=time.time_ns() // 1_000_000,
                run=self._run,
                since_ms=self._since_ms,
                attempt=self._attempt,
                published=self._cursor or 0,
                obeyed=self._obeyed,
                diverged=not ours,
                chains={board: hall.chain(board) for board in hall.boards},
                troubles=[str(each) for each in troubles],
                troubles_on_pages=[{code: on_page(each, code) for code in LANGUAGES} for each in troubles],
            )
            await client.publish(wire.STATUS, wire.encode(status))

    def _has(self, cursor: int, head: bytes) -> bool:
        return cursor == 0 or [entry.hash for entry in self._reader.entries_after(cursor - 1, 1)] == [head]

    async def _show(self, shows: Subscription) -> None:
        async for show in session.listen(shows, wire.Show):
            if show.board in self._hall.boards:
                self._hall.show(show.board, show.command)

    async def _publish(self, streams: JetStreamContext) -> None:
        while True:
            self._written.clear()
            try:
                published = await self._publish_next(streams)
            except (NoStreamResponseError, APIError):  # the hub has yet to make the stream, or to empty it
                await asyncio.sleep(session.RETRY_S)
            else:
                await (asyncio.sleep(_PAUSE_S) if published else session.wait(self._written, _IDLE_S))

    async def _publish_next(self, streams: JetStreamContext) -> bool:
        cursor, attempt = self._cursor, self._attempt
        entries = [] if cursor is None else await self._worker.call(self._next_entries, cursor)
        if entries:
            id = f"{attempt}:{entries[0].id}-{entries[-1].id}:{entries[-1].hash.hex()[:16]}"
            await session.publish(streams, wire.ENTRIES, wire.Batch(attempt, entries), id)
            if (self._cursor, self._attempt) == (cursor, attempt):  # else a poll has sent us back meanwhile
                self._cursor = entries[-1].id
        return bool(entries)

    def _next_entries(self, cursor: int) -> list[Entry]:
        entries, size = self._reader.entries_after(cursor), 0
        for count, entry in enumerate(entries, 1):
            size += len(entry.body)
            if size > wire.BATCH_BYTES:
                return entries[:count]
        return entries

    async def _obey(self, streams: JetStreamContext) -> None:
        consumer = await streams.pull_subscribe_bind(wire.CONSUMER, wire.ORDERS)
        while True:
            if self._cursor is None:  # they would be orders for the games of another journal
                await asyncio.sleep(_PAUSE_S if self._polled_ms is None else _IDLE_S)
                continue
            for message in await session.fetch(consumer):
                batch = session.decoded(message, wire.Orders)
                if batch is not None and batch.previous <= self._obeyed:  # else the hub will send it again, in turn
                    await self._carry_out([each for each in batch.orders if each.number > self._obeyed])
                await message.ack()
                self._written.set()

    async def _carry_out(self, orders: list[wire.Order]) -> None:
        """A crash before the note has these orders sent again. That is safe: a ruling is known by its id, a
        pairing or a regime that it has changes nothing, and a deadline does not outlive the run."""
        if not orders:
            return
        by_board: dict[str, list[wire.Order]] = {}
        for order in orders:
            by_board.setdefault(order.board, []).append(order)
        dropped: list[int] = []
        await asyncio.gather(*(self._submit_in_turn(each, dropped) for each in by_board.values()))
        obeyed = wire.Obeyed(orders[-1].number, tuple(sorted(dropped)))
        with contextlib.suppress(PendingError):
            await self._hall.note(wire.OBEYED, msgspec.to_builtins(obeyed))
        self._obeyed = obeyed.through

    async def _submit_in_turn(self, orders: list[wire.Order], dropped: list[int]) -> None:
        for order in orders:
            if self._is_late(order) or order.board not in self._hall.boards:
                dropped.append(order.number)
            else:
                await self._submit(order)

    async def _submit(self, order: wire.Order) -> None:
        try:
            await self._hall.submit(order.board, order.command)
        except PendingError:  # most likely in force already, but a referee that was being restarted has missed it
            if order.deadline is None:
                await asyncio.sleep(_RESUBMIT_S)
                with contextlib.suppress(PendingError):
                    await self._hall.submit(order.board, order.command)

    def _is_late(self, order: wire.Order) -> bool:
        deadline = order.deadline
        return deadline is not None and (deadline.run != self._run or self._hall.now_ms() > deadline.t_ms)
