"""The stations' boards as one Hall."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.hall import BacklogError, Command, PendingError, Shown, Subscriber, UnknownBoardError
from firmware_bridge.hub import naming, session, wire
from firmware_bridge.hub.credentials import Login
from firmware_bridge.hub.downlink import Downlink
from firmware_bridge.hub.mirror import Mirror, Page, Progress, progress_topic
from firmware_bridge.hub.orders import Open, OrderBook, orders_topic
from firmware_bridge.hub.recorder import PATIENCE_S, NoteRecorder
from firmware_bridge.hub.worker import Worker
from firmware_bridge.journal import Reader, Replica, Writer
from firmware_bridge.journal.folder import JOURNAL, STATIONS
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Pair, Regulate, Ruling
from firmware_bridge.model.records import Record, Ruled
from firmware_bridge.station.recovery import find_ruling
from firmware_bridge.wording.language import Language
from firmware_bridge.wording.troubles import trouble_gettext
from firmware_bridge_drivers.driver import DeviceCommand
from firmware_bridge_drivers.readings import Adjust

ADJUST_WITHIN_MS = 2000
"""An "I adjust" that came later than this could excuse a touch that it was not said for."""
MOST_WAITING = 20_000
"""Commands for one station, beyond which a ruling is refused.

Pairings and mutes may fill half of that. The organiser works out again what a board lacks, so those are not lost.
"""


class Hub:
    """Enter it with `async with`, then call `listen`. It starts, and serves what it has, with no server in reach."""

    def __init__(self, data: Path, logins: Mapping[str, Login], language: Language = "en") -> None:
        self.data = data
        self.boards: dict[str, BoardLedger] = {}
        self._logins = logins
        self._language = language
        self._links: dict[str, Downlink] = {}
        self._subscribers: list[Subscriber] = []
        self._subscriber_fault: str | None = None
        self._awaited: dict[str, list[list[Record]]] = {}
        """By board, a list for each caller of `submit`, which gathers the board's records while he waits."""

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(_refuse_a_stations_folder, self.data)
        async with contextlib.AsyncExitStack() as stack:
            self._worker = await stack.enter_async_context(Worker("hub"))
            self._recorder = NoteRecorder(await self._worker.open(lambda: Writer(self.data, by_system_clock=True)))
            self._reader = await self._worker.open(lambda: Reader(self.data))
            await self._worker.call(self._restore_boards)
            for name, login in self._logins.items():
                self._links[name] = await self._open(name, login, await stack.enter_async_context(Worker(name)))
            self._exits = stack.pop_all()
        return self

    def listen(self) -> None:
        """Connect, and take what the stations send. Subscribe first, to miss none of it."""
        jobs = [link.mirror.pump(self._recorder, partial(self._take, link)) for link in self._links.values()]
        jobs += [link.session.keep(link.work) for link in self._links.values()]
        self._exits.push_async_callback(session.stop, *map(asyncio.create_task, jobs))

    async def drain(self) -> None:
        """Before stopping, wait a moment for what stations that have stopped left on the server."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                await asyncio.gather(*(link.drained() for link in self._links.values()))

    async def __aexit__(self, *_: object) -> None:
        await self._exits.aclose()

    def _restore_boards(self) -> None:
        for name in self._reader.boards():
            for record in self._reader.game_records(self._reader.game_ids(name)[-1]):
                self._ledger(name).apply(record)

    async def _open(self, name: str, login: Login, worker: Worker) -> Downlink:
        folder = self.data / STATIONS / name
        note = await self._worker.call(self._reader.last_note, progress_topic(name))
        progress = msgspec.convert(note.content if note else {}, Progress)
        notes = await self._worker.call(self._reader.notes, orders_topic(name))
        book = OrderBook((msgspec.convert(each.content, wire.Order) for each in notes), progress.obeyed)
        replica = await worker.open(lambda: Replica(folder))
        mirror = Mirror(name, worker, replica, await worker.open(lambda: Reader(folder)), progress)
        if progress.cursor > replica.cursor:
            raise InputError(f"{folder} holds less than the hub has taken from it. Put it back, or use a new folder.")
        return Downlink(login, mirror, book, self.now_ms)

    def _ledger(self, board: str) -> BoardLedger:
        if board not in self.boards:
            self.boards[board] = BoardLedger(board)
        return self.boards[board]

    def _take(self, link: Downlink, page: Page) -> None:
        for record in page.records:
            self._ledger(record.board).apply(record)
            for gathered in self._awaited.get(record.board, ()):
                gathered.append(record)
        for obeyed in page.obeyed:
            link.book.close(obeyed)
        batch = [Shown(record) for record in page.records]
        for subscriber in tuple(self._subscribers) if batch else ():
            try:
                subscriber(batch)
            except Exception as error:  # a feed's fault must not keep an alert from the console
                self._subscriber_fault = repr(error)

    def now_ms(self) -> int:
        return self._recorder.writer.clock.now_ms()

    def subscribe(self, subscriber: Subscriber) -> Callable[[], None]:
        self._subscribers.append(subscriber)
        return partial(self._subscribers.remove, subscriber)

    async def note(self, topic: str, content: Mapping[str, Any]) -> None:
        await self._recorder.note(topic, content)

    async def submit(self, board: str, command: Command) -> list[Record]:
        """As Hall.submit, but an Adjust that raises PendingError never takes effect later."""
        station, name = naming.split_name(board)
        if board not in self.boards or station not in self._links:
            raise UnknownBoardError(board)
        link = self._links[station]
        if isinstance(command, Ruling):
            command = _pinned(command, self.boards[board])
            if not link.book.find(name, command) and (first := await self._first_record(board, command)):
                return first
        gathered: list[Record] = []
        self._awaited.setdefault(board, []).append(gathered)
        try:
            await self._answer_to(await self._order(link, name, naming.to_station(command, station, name)), link)
        finally:
            self._awaited[board] = [each for each in self._awaited[board] if each is not gathered]
        if not isinstance(command, Ruling):
            return gathered
        moments = {each.t for each in gathered if isinstance(each, Ruled) and each.id == command.id}
        return [each for each in gathered if each.t in moments] or await self._first_record(board, command)

    async def _first_record(self, board: str, ruling: Ruling) -> list[Record]:
        """Of a ruling that has been recorded. The ledger, like the referee, knows only those of the present game."""
        if first := self.boards[board].game.rulings.get(ruling.id):
            return [first]
        return await self._worker.call(find_ruling, self.data, board, ruling.id)

    async def _order(self, link: Downlink, name: str, command: Command) -> Open:
        station, deadline = link.mirror.station, None
        if isinstance(command, Ruling) and (sent_before := link.book.find(name, command)):
            return sent_before
        room = MOST_WAITING // 2 if isinstance(command, Pair | Regulate) else MOST_WAITING
        if not isinstance(command, Adjust) and len(link.book) >= room:
            raise BacklogError(f"{len(link.book)} commands are waiting for station {station}")
        if isinstance(command, Adjust) and (deadline := link.deadline(ADJUST_WITHIN_MS)) is None:
            raise PendingError(f"station {station} is out of reach")
        opened = link.book.add(name, command, deadline)
        await self.note(orders_topic(station), msgspec.to_builtins(opened.order))
        return opened

    async def _answer_to(self, opened: Open, link: Downlink) -> None:
        if link.in_reach:
            await session.wait(opened.answered, PATIENCE_S)
        if opened.dropped and opened.order.deadline is None:
            raise UnknownBoardError(naming.hub_name(link.mirror.station, opened.order.board))
        if opened.dropped or not opened.answered.is_set():
            raise PendingError(f"station {link.mirror.station} has not recorded it yet")

    def show(self, board: str, command: DeviceCommand) -> None:
        station, name = naming.split_name(board)
        if station in self._links:
            self._links[station].show(wire.Show.of(name, command))

    def chain(self, board: str) -> str:
        station, name = naming.split_name(board)
        status = self._links[station].status if station in self._links else None
        return f"{station}:{status.chains[name]}" if status and name in status.chains else board

    def reachable(self, board: str) -> bool:
        link = self._links.get(naming.split_name(board)[0])
        return link is not None and link.in_reach

    def troubles(self) -> Sequence[str]:
        _ = trouble_gettext("hub", self._language)
        troubles = self._recorder.writer.troubles(self._language)
        troubles += [trouble for link in self._links.values() for trouble in link.troubles(_)]
        if self._subscriber_fault:
            text = _("The console or a feed failed and may have missed something ({fault}). Please report this.")
            troubles.append(text.format(fault=self._subscriber_fault))
        return list(dict.fromkeys(troubles))


def _refuse_a_stations_folder(data: Path) -> None:
    if (data / JOURNAL).is_file() and not (data / STATIONS).is_dir():
        with Reader(data) as reader:
            if reader.boards():
                raise InputError(f"{data} holds a station's journal. Give the hub a data folder of its own.")


def _pinned(ruling: Ruling, board: BoardLedger) -> Ruling:
    """A ruling may arrive long after it was made, and is then still about the game that the arbiter saw."""
    names_its_game = ruling.game or ruling.finding or ruling.corrects or ruling.fen
    if names_its_game or ruling.action in ("message", "call") or board.game.start is None:
        return ruling
    return msgspec.structs.replace(ruling, game=board.game_meant(ruling))
