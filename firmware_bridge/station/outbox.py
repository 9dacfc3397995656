"""Commit, then show: records wait here for the journal, but not for long."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence

from firmware_bridge.hall import PendingError, Shown, Subscriber
from firmware_bridge.journal import Writer
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.records import Record
from firmware_bridge.station.notices import Notices, describe

SHOW_WITHIN_S = 0.24
"""With the time to print it, a line waits at most 250 ms."""
CONFIRM_WITHIN_S = 3.0
_BATCH = 200
"""Records shown in one go, unless many more are waiting. The ports are read between batches."""


class Outbox:
    def __init__(self, writer: Writer, notices: Notices) -> None:
        self.boards: dict[str, BoardLedger] = {}
        self._writer = writer
        self._notices = notices
        self._loop = asyncio.get_running_loop()
        self._waiting: deque[tuple[int, float, Sequence[Record]]] = deque()
        self._confirmations: list[tuple[int, asyncio.Future[None]]] = []
        self._subscribers: tuple[Subscriber, ...] = ()
        self._timer: asyncio.TimerHandle | None = None
        self._roused = False
        writer.on_commit = self._on_commit

    def subscribe(self, subscriber: Subscriber) -> Callable[[], None]:
        def unsubscribe() -> None:
            self._subscribers = tuple(each for each in self._subscribers if each is not subscriber)

        self._subscribers += (subscriber,)
        return unsubscribe

    def put(self, ticket: int, records: Sequence[Record]) -> None:
        self._waiting.append((ticket, self._loop.time() + SHOW_WITHIN_S, records))
        if self._writer.outage is not None:
            self._on_commit(ticket)  # no commit is coming, so there is nothing to wait for
        elif self._timer is None:
            self._set_timer()

    async def committed(self, ticket: int) -> None:
        """Return once the ticket is on disk and its records have been shown. Ticket 0 is long past.

        Raises PendingError.
        """
        if not ticket:
            return
        _ = self._notices.gettext
        confirmation = (ticket, self._loop.create_future())
        self._confirmations.append(confirmation)
        self._writer.hurry()
        self._on_commit(ticket)
        try:
            await asyncio.wait([confirmation[1]], timeout=CONFIRM_WITHIN_S)
        finally:
            self._confirmations.remove(confirmation)
        if not self._writer.is_recorded(ticket):
            raise PendingError(_("The entry is in force, but is not yet safe on disk."))

    def drain(self) -> None:
        """Show all that is left, once the journal is closed."""
        if self._timer is not None:
            self._timer.cancel()
        while self._waiting:
            self._show(self._take(float("inf")))

    def _on_commit(self, ticket: int) -> None:
        """May be called from any thread."""
        if not self._roused:
            self._roused = True
            self._loop.call_soon_threadsafe(self._release)

    def _set_timer(self) -> None:
        self._timer = self._loop.call_at(self._waiting[0][1], self._on_timer)

    def _on_timer(self) -> None:
        self._timer = None
        self._release()

    def _release(self) -> None:
        self._roused = False
        batch = self._take(self._loop.time() if self._writer.outage is None else float("inf"))
        self._show(batch)
        if len(batch) >= _BATCH:
            self._on_commit(0)
        if self._waiting and self._timer is None:
            self._set_timer()
        for ticket, future in self._confirmations:
            shown = not self._waiting or self._waiting[0][0] > ticket
            if shown and ticket <= self._writer.committed and not future.done():
                future.set_result(None)

    def _take(self, now: float) -> list[Shown]:
        batch: list[Shown] = []
        waiting, writer = self._waiting, self._writer
        size = max(_BATCH, len(waiting))
        while waiting and len(batch) < size and (waiting[0][0] <= writer.committed or waiting[0][1] <= now):
            ticket, _, records = waiting.popleft()
            recorded = writer.is_recorded(ticket)
            batch += [Shown(record, recorded) for record in records]
        return batch

    def _show(self, batch: list[Shown]) -> None:
        if not batch:
            return
        _ = self._notices.gettext
        for shown in batch:
            name = shown.record.board
            ledger = self.boards.get(name) or self.boards.setdefault(name, BoardLedger(name))
            ledger.apply(shown.record)
        for subscriber in self._subscribers:
            try:
                subscriber(batch)
            except Exception as error:  # a display's fault must not keep an alert from the others
                text = _("A display or feed failed and may have missed something ({fault}). Please report this.")
                self._notices.happened(subscriber, text.format(fault=describe(error)))
