"""The station: one loop on which ports, referees, the journal and subscribers meet."""

import asyncio
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.hall import Command, Subscriber
from firmware_bridge.journal import Writer
from firmware_bridge.journal.clock import SystemClocks
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.records import Record
from firmware_bridge.model.settings import Settings
from firmware_bridge.station import recovery
from firmware_bridge.station.absentees import Absentees, is_retired
from firmware_bridge.station.commands import Commands
from firmware_bridge.station.notices import Notices, describe
from firmware_bridge.station.outbox import Outbox
from firmware_bridge.station.overload import Overload
from firmware_bridge.station.ports.manager import PortManager
from firmware_bridge.station.ports.port import Port, PortServices
from firmware_bridge.station.referee_pool import Board, RefereePool, Tap
from firmware_bridge.station.roster import Enrolment, PortSpec, Roster
from firmware_bridge.station.scheduler import Scheduler, Stall
from firmware_bridge.station.threads import in_thread
from firmware_bridge.wording.language import Language
from firmware_bridge_drivers.discovery import Finder
from firmware_bridge_drivers.driver import DeviceCommand
from firmware_bridge_drivers.readings import Gap

_REBUILD_AFTER_S = 1.0
"""Also the pace at which a referee that fails on all it is given is tried again."""
_ROUNDS_S = 0.5


class Station:
    """A `Hall` of live boards, inside `async with`. Entering raises InputError for a bad folder, or if no port opens.

    `tell` gets sentences for the operator, and must not block. A `finder` looks for boards as they are plugged in, on
    all ports but the `spared`. With `listen` false the ports are opened but not read until `listen()`, so that slow
    start-up work is not taken for a stall. `portable` takes the thread-per-port path of macOS and Windows. A `machine`
    stands in for the system's clocks, to run on simulated time.
    """

    def __init__(
        self,
        data: Path,
        ports: Sequence[PortSpec] = (),
        settings: Settings | None = None,
        *,
        finder: Finder | None = None,
        spared: Collection[str] = (),
        tell: Callable[[str], None] = lambda sentence: None,
        language: Language = "en",
        listen: bool = True,
        portable: bool = sys.platform != "linux",
        machine: SystemClocks | None = None,
    ) -> None:
        self.data = data
        self._specs = ports
        self._settings = settings or Settings()
        self._finder = finder
        self._spared = spared
        self._language = language
        self._listen_at_once = listen
        self._portable = portable
        self._machine = machine
        self.notices = Notices(tell, language)
        self._overload = Overload(self.notices)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self._writer = await asyncio.to_thread(Writer, self.data, machine=self._machine)
            self._outbox = Outbox(self._writer, self.notices)
            stack.push_async_callback(self._close_journal)
            past = await asyncio.to_thread(recovery.read_past, self._writer)
            self.referees = RefereePool(self._writer, self._outbox, self._settings, self._overload, self._on_fault)
            self._scheduler = Scheduler(self._writer.clock.now_ms, self._on_long_stall, self.referees.work)
            self._commands = Commands(self.data, self._scheduler, self.referees, self._outbox)
            roster = Roster(past.enrolments, self._save_enrolment)
            roster.reserve(self._specs)
            self._around = PortServices(
                self._scheduler,
                self.referees,
                roster,
                past.memory,
                self.notices,
                self._overload,
                self._portable,
                self._on_lost,
            )
            self._port_manager = PortManager(self._around, self._specs)
            stack.push_async_callback(self._stop)
            await self._port_manager.open_named()
            self._take_up(past)
            self._port_manager.spawn(self._make_rounds())
            if self._listen_at_once:
                self.listen()
            self._exit = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exit.aclose()

    def listen(self) -> None:
        self._port_manager.listen(self._finder, self._spared)

    def tap(self, tap: Tap) -> None:
        """Be given every board's inputs and raw bytes, as the journal is."""
        self.referees.tap = tap

    # The Hall

    @property
    def boards(self) -> Mapping[str, BoardLedger]:
        return self._outbox.boards

    def now_ms(self) -> int:
        return self._writer.clock.now_ms()

    def subscribe(self, subscriber: Subscriber) -> Callable[[], None]:
        return self._outbox.subscribe(subscriber)

    async def submit(self, board: str, command: Command) -> list[Record]:
        return await self._commands.submit(board, command)

    async def note(self, topic: str, content: Mapping[str, Any]) -> None:
        await self._outbox.committed(self._writer.note(topic, content))

    def show(self, board: str, command: DeviceCommand) -> None:
        port = self._port_of(board)
        if port is not None:
            self._scheduler.soon(partial(port.command, self._around.carriers[board].key, command))

    def chain(self, board: str) -> str:
        device = self._around.carriers.get(board)
        return self._around.roster.place_of(board) if device is None else device.spec.port

    def reachable(self, board: str) -> bool:
        return True

    def troubles(self) -> Sequence[str]:
        return [*self._writer.troubles(self._language), *self.notices.sentences()]

    # Starting and stopping

    def _take_up(self, past: recovery.Past) -> None:
        gap = Gap(past.awake_until_ms, "restart", "the referee was restarted")
        for rebuilt in past.boards:
            self._outbox.boards[rebuilt.name] = rebuilt.ledger
            self.referees.boards[rebuilt.name] = Board(rebuilt.name, rebuilt.referee)
            self.referees.restart(rebuilt.name, gap, self._scheduler.now_ms)
            self._report_loss(rebuilt)
        self._around.roster.retired = {each.name for each in past.boards if is_retired(each.ledger)}
        self._absentees = Absentees(self.boards, self.now_ms())

    async def _stop(self) -> None:
        self._scheduler.beat()
        self._scheduler.stop()
        if left := self.referees.finish(self._scheduler.now_ms):
            _ = self.notices.gettext
            text = _("The referees were far behind. Readings left unjudged, with their bytes in the journal: {count}.")
            self.notices.tell(text.format(count=left))
        await self._port_manager.close()

    async def _close_journal(self) -> None:
        whole = await asyncio.to_thread(self._writer.close)
        self._outbox.drain()
        _ = self.notices.gettext
        if self._writer.folder != self.data:
            text = _("The data folder could not be put back. The journal has been saved in {folder}.")
            self.notices.tell(text.format(folder=self._writer.folder))
        if not whole:
            self.notices.tell(_("The journal could not be written to its end. Lines marked as not recorded are lost."))

    # What happens meanwhile

    async def _make_rounds(self) -> None:
        """Tell of troubles, mend the traces that a full disk has broken, and miss absent boards."""
        _ = self.notices.gettext
        told: list[str] = []
        failed = False
        while True:
            await asyncio.sleep(_ROUNDS_S)
            outage, troubles = self._writer.outage, self._writer.troubles(self._language)
            if failed and outage is None:
                self.notices.tell(_("The journal is being written again."))
            if troubles and troubles[0] not in told:
                self.notices.tell(troubles[0] + (f" ({outage.cause})" if outage else ""))
            told, failed = troubles, outage is not None
            for board in self._writer.take_gapped_boards():
                self._scheduler.soon(partial(self._mark_unrecorded, board))
            self._scheduler.soon(self._miss_absentees)
            self._overload.review(self.now_ms())

    def _miss_absentees(self, now_ms: int) -> None:
        for board in self._absentees.take_missed(self._around.carriers, now_ms):
            self.referees.put(board, Gap(now_ms, "silent", "the board has not been heard since the restart"))

    def _mark_unrecorded(self, board: str, now_ms: int) -> None:
        if (device := self._around.carriers.get(board)) is not None:
            device.interrupt(Gap(now_ms, "unrecorded", "the disk could not keep up, and entries were dropped"))
            device.repeat_position(now_ms)

    def _port_of(self, board: str) -> Port | None:
        device = self._around.carriers.get(board)
        return self._port_manager.ports.get(device.spec.port) if device and device.name == board else None

    def _save_enrolment(self, enrolment: Enrolment) -> None:
        self._writer.note(recovery.ROSTER_TOPIC, msgspec.to_builtins(enrolment))

    def _on_lost(self, port: Port) -> None:
        self._port_manager.lost(port)

    def _on_long_stall(self, stall: Stall) -> None:
        for port in self._port_manager.ports.values():
            port.interrupt(stall)

    def _on_fault(self, board: Board, error: Exception) -> None:
        _ = self.notices.gettext
        text = _("Board {name}: the referee failed and is being restarted ({fault}). Please report this.")
        self.notices.happened(board, text.format(name=board.name, fault=describe(error)))
        self._port_manager.spawn(self._rebuild(board))

    async def _rebuild(self, board: Board) -> None:
        rebuilt = None
        while rebuilt is None:
            await asyncio.sleep(_REBUILD_AFTER_S)
            if await in_thread(partial(self._writer.flush, _REBUILD_AFTER_S)):
                try:
                    rebuilt = await in_thread(partial(recovery.rebuild, self.data, board.name))
                except InputError as error:
                    _ = self.notices.gettext
                    text = _("Board {name}: its game could not be taken up again ({fault}). Please report this.")
                    self.notices.stand(board, text.format(name=board.name, fault=error))
        self._report_loss(rebuilt)
        self._scheduler.soon(partial(self._reinstate, board, rebuilt))

    def _reinstate(self, board: Board, rebuilt: recovery.Rebuilt, now_ms: int) -> None:
        board.referee = rebuilt.referee
        self.referees.restart(board.name, Gap(now_ms, "restart", "the referee failed and was restarted"), now_ms)
        if (device := self._around.carriers.get(board.name)) is not None:
            device.repeat_position(now_ms)

    def _report_loss(self, rebuilt: recovery.Rebuilt) -> None:
        if rebuilt.fault is not None:
            _ = self.notices.gettext
            text = _("Board {name}: its game could not be taken up again ({fault}). Please report this.")
            self.notices.stand(rebuilt.name, text.format(name=rebuilt.name, fault=describe(rebuilt.fault)))
