"""What people tell a board's referee: given in the order sent, once only, and confirmed when committed."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from firmware_bridge.errors import InputError
from firmware_bridge.hall import Command, UnknownBoardError
from firmware_bridge.model.inputs import Ruling
from firmware_bridge.model.records import Record, Ruled
from firmware_bridge.station import recovery
from firmware_bridge.station.outbox import Outbox
from firmware_bridge.station.referee_pool import Receipt, RefereePool
from firmware_bridge.station.scheduler import Scheduler
from firmware_bridge.station.threads import in_thread
from firmware_bridge_drivers.readings import Adjust

_RECENT_RULINGS = 2000
_LOOK_UP_S = 1.0


class Commands:
    def __init__(self, data: Path, scheduler: Scheduler, referees: RefereePool, outbox: Outbox) -> None:
        self._data = data
        self._scheduler = scheduler
        self._referees = referees
        self._outbox = outbox
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._recent: dict[tuple[str, str], tuple[int, Ruled]] = {}
        """By board and id, with its ticket. These may not be on disk yet."""

    async def submit(self, board: str, command: Command) -> list[Record]:
        if board not in self._referees.boards:
            raise UnknownBoardError(board)
        if isinstance(command, Adjust):  # its moment matters, and its order does not
            ticket, records = await self._give(board, command)
        else:
            async with self._turns[board]:
                ticket, records = await self._sent_before(board, command) or await self._give(board, command)
        await self._outbox.committed(ticket)
        return records

    async def _give(self, board: str, command: Command) -> tuple[int, list[Record]]:
        receipt: Receipt = asyncio.get_running_loop().create_future()
        self._scheduler.soon(lambda now_ms: self._referees.put(board, replace(command, t_ms=now_ms), receipt))
        ticket, records = await receipt
        for record in records:
            if isinstance(record, Ruled):
                self._recent.setdefault((board, record.id), (ticket, record))
        while len(self._recent) > _RECENT_RULINGS:
            del self._recent[next(iter(self._recent))]
        return ticket, records

    async def _sent_before(self, board: str, command: Command) -> tuple[int, list[Record]] | None:
        """A referee knows only its present game's rulings, and would apply an earlier game's again."""
        if not isinstance(command, Ruling):
            return None
        if recent := self._recent.get((board, command.id)):
            return recent[0], [recent[1]]
        ledger = self._outbox.boards.get(board)
        first: list[Record] = []
        if ledger is not None and command.id in ledger.game.rulings:
            first = [ledger.game.rulings[command.id]]
        else:
            with suppress(InputError, TimeoutError):  # a failing disk must not keep the arbiter from ruling
                look_up = in_thread(partial(recovery.find_ruling, self._data, board, command.id))
                first = await asyncio.wait_for(look_up, _LOOK_UP_S)
        return (0, first) if first else None
