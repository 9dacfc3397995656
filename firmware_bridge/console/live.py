"""What has changed in the hall, kept for each open page until that page can take it.

A page has no queue, only sets of names that are stale. However slow it is, it costs bounded memory, delays nobody, and
is sent the present when it reads again.
"""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from firmware_bridge.console.alerts import AlertBook
from firmware_bridge.console.replies import gettext_for
from firmware_bridge.console.revisions import Revisions
from firmware_bridge.console.views import View, board_view, position_view, ruling_view
from firmware_bridge.hall import Hall, Shown
from firmware_bridge.model.inputs import Ruling
from firmware_bridge.model.records import Claim, Clock, Duty, Finding, Game, Move, Paired, Ruled, Touch
from firmware_bridge.tournament import Organiser
from firmware_bridge.version import __version__
from firmware_bridge.wording.language import Language
from firmware_bridge.wording.troubles import on_page

TICK_S = 0.2
"""How often diagrams are sent. Alerts do not wait for it."""
_BOARDS_A_MESSAGE = 100
_ALERTS_A_MESSAGE = 20
_MOST_PENDING = 1000
_SHED_NEWS_S = 60
_PLAY = (Touch, Clock, Move, Duty)


class Watcher:
    """One open page or program."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.watched: frozenset[str] | None = frozenset()
        """The boards whose positions it wants; None for all."""
        self.alerts: dict[str, None] = {}
        self.boards: set[str] = set()
        self.positions: set[str] = set()
        self.status_due = True
        self.synced = False
        self.wake = asyncio.Event()


class LiveHall:
    def __init__(
        self, hall: Hall, organiser: Organiser, feed_troubles: Callable[[Language], list[str]] = lambda _: []
    ) -> None:
        self._feed_troubles = feed_troubles
        self.hall = hall
        self.alerts = AlertBook(hall)
        self.watchers: set[Watcher] = set()
        self._displays: dict[asyncio.Event, Callable[[], str]] = {}
        self.pending: dict[tuple[str, str], Ruling] = {}
        """By board and id, rulings that their station has not yet recorded."""
        self._organiser = organiser
        self.revisions = Revisions(hall.now_ms())
        self._stale_boards: set[str] = set()
        self._stale_positions: set[str] = set()
        self._known: dict[str, bool] = {}
        self._unrecorded: set[str] = set()
        self._shed_at: float | None = None

    @property
    def now(self) -> float:
        return self.hall.now_ms() / 1000

    def take(self, batch: Sequence[Shown]) -> None:
        """The hall's subscriber."""
        to_reconcile: set[str] = set()
        changed: list[str] = []
        for shown in batch:
            record = shown.record
            self._stale_positions.add(record.board)
            self.revisions.take(record)
            if isinstance(record, _PLAY) and not (type(record) is Move and record.inferred):
                continue
            self._stale_boards.add(record.board)
            if isinstance(record, Finding | Claim | Ruled | Game | Paired):
                to_reconcile.add(record.board)
            if isinstance(record, Finding) and (record.alert or record.question):
                changed.append(self.alerts.raise_alert(record, record.t))
                (self._unrecorded.discard if shown.recorded else self._unrecorded.add)(changed[-1])
            elif isinstance(record, Ruled):
                self.pending.pop((record.board, record.id), None)
                changed += [*self.alerts.note_ruling(record), record.finding or ""]
        for name in to_reconcile:
            changed += self.alerts.reconcile(name)
        self._publish(changed)

    def hold(self, board: str, ruling: Ruling) -> None:
        """Show a ruling as pending until its record comes."""
        if ruling.id not in self.hall.boards[board].game.rulings and len(self.pending) < _MOST_PENDING:
            self.pending[board, ruling.id] = ruling
            self.revisions.advance(board)
            self._stale_positions.add(board)
            self._publish([ruling.finding or ""])

    def _publish(self, alert_ids: Iterable[str]) -> None:
        for id in filter(None, alert_ids):
            if self.alerts.get(id) is None:
                self._unrecorded.discard(id)
            for watcher in self.watchers:
                watcher.alerts[id] = None
                watcher.wake.set()

    def tick(self) -> None:
        self._publish(self.alerts.escalate(self.now))
        boards, positions = self._stale_boards, self._stale_positions
        self._stale_boards, self._stale_positions = set(), set()
        for watcher in self.watchers:
            watcher.boards |= boards
            watcher.positions |= positions if watcher.watched is None else positions & watcher.watched
            if watcher.boards or watcher.positions:
                watcher.wake.set()
        for wake, board in self._displays.items():
            if board() in positions:
                wake.set()

    def beat(self) -> None:
        """Once a second: look for what no record announces, and let every page know that we are here."""
        for name in self.hall.boards if self.watchers else ():
            reachable = self.hall.reachable(name)
            if self._known.get(name) != reachable:
                self._known[name] = reachable
                self._stale_boards.add(name)
        for watcher in self.watchers:
            watcher.status_due = True
            watcher.wake.set()
        for wake in self._displays:
            wake.set()

    @contextmanager
    def waking(self, board: Callable[[], str], wake: asyncio.Event) -> Iterator[None]:
        """Set the event when anything at the board has changed, and at every beat."""
        self._displays[wake] = board
        try:
            yield
        finally:
            del self._displays[wake]

    def join(self, language: Language) -> Watcher:
        watcher = Watcher(language)
        watcher.alerts = dict.fromkeys(each.id for each in [*self.alerts.all(), *self.alerts.questions()])
        watcher.boards = set(self.hall.boards)
        self.watchers.add(watcher)
        return watcher

    def watch(self, watcher: Watcher, boards: Iterable[str] | None) -> None:
        before = watcher.watched
        watcher.watched = None if boards is None else frozenset(name for name in boards if name in self.hall.boards)
        if before is not None:
            watcher.positions |= (self.hall.boards.keys() if watcher.watched is None else watcher.watched) - before
        watcher.wake.set()

    def note_shed(self) -> None:
        self._shed_at = time.monotonic()

    def next_message(self, watcher: Watcher) -> View | None:
        """The most pressing thing that the watcher lacks, small enough to build without holding the loop."""
        if watcher.alerts:
            return self._alerts_message(watcher)
        if watcher.status_due:
            watcher.status_due = False
            return {"type": "status"} | self.status(watcher.language)
        if watcher.boards:
            names = _take(watcher.boards)
            return {"type": "boards", "boards": [board_view(self.hall, name) for name in names]}
        if not watcher.synced:
            watcher.synced = True
            return {"type": "synced"}
        if watcher.positions:
            positions = [self.position(name, watcher.language) for name in _take(watcher.positions)]
            return {"type": "positions", "positions": positions}
        return None

    def _alerts_message(self, watcher: Watcher) -> View:
        def urgency(id: str) -> int:
            alert = self.alerts.get(id)
            return 5 if alert is None or alert.state != "open" else alert.urgency

        ids = list(islice(sorted(watcher.alerts, key=urgency), _ALERTS_A_MESSAGE))
        for id in ids:
            del watcher.alerts[id]
        views = {id: self.alert(id, watcher.language) for id in ids}
        return {
            "type": "alerts",
            "now": self.now,
            "alerts": [each for each in views.values() if each is not None and not each["question"]],
            "questions": [each for each in views.values() if each is not None and each["question"]],
            "dropped": [id for id, each in views.items() if each is None],
        }

    def alert(self, id: str, language: Language) -> View | None:
        alert = self.alerts.get(id)
        if alert is None:
            return None
        pending = [ruling_view(each, language) for each in self.pending.values() if each.finding in alert.findings]
        return alert.view(language) | {"recorded": id not in self._unrecorded, "pending": pending}

    def position(self, name: str, language: Language) -> View:
        return position_view(self.hall.boards[name], self.revisions.of(name), language)

    def status(self, language: Language) -> View:
        _ = gettext_for(language)
        troubles = [on_page(each, language) for each in self.hall.troubles()] + self._feed_troubles(language)
        if self._shed_at is not None and time.monotonic() - self._shed_at < _SHED_NEWS_S:
            troubles.append(_("A console stopped reading and was cut off. It catches up when it reconnects."))
        event = {"event": self._organiser.revision, "renamed": self._organiser.plan.renamed}
        return {"now": self.now, "version": __version__, "troubles": troubles} | event


def _take(names: set[str]) -> list[str]:
    return [names.pop() for _ in range(min(len(names), _BOARDS_A_MESSAGE))]
