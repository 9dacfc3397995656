"""The referees of all boards, given their inputs and timers in one order of time, with the journal behind them."""

import asyncio
import heapq
import time
from collections import deque
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from firmware_bridge.hall import PendingError
from firmware_bridge.journal import Raw, Writer
from firmware_bridge.model.inputs import Configure, Input
from firmware_bridge.model.records import InForce, Record
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge.station.outbox import Outbox
from firmware_bridge.station.overload import Overload
from firmware_bridge.station.scheduler import SLICE_S
from firmware_bridge.version import __version__
from firmware_bridge_drivers.readings import ClockPressed, Gap, SquareChanged

QUEUE_LIMIT = 100_000
"""Inputs that may wait for their referees. Past it the ports shed what they read, and say so with a gap."""
FINISH_S = 5.0
_LONGEST_SLICE_S = 0.05

Item = Input | Raw
Tap = Callable[[str, Item], None]
"""Sees each board's inputs and raw bytes as they are journalled. It must never block."""
Receipt = asyncio.Future[tuple[int, list[Record]]]


class Board:
    __slots__ = ("due_ms", "name", "referee")

    def __init__(self, name: str, referee: Referee | None) -> None:
        self.name = name
        self.referee = referee
        """None from a fault until it has been rebuilt from the journal."""
        self.due_ms: int | None = None


class RefereePool:
    def __init__(
        self,
        writer: Writer,
        outbox: Outbox,
        settings: Settings,
        overload: Overload,
        on_fault: Callable[[Board, Exception], None],
    ) -> None:
        self.boards: dict[str, Board] = {}
        self.tap: Tap | None = None
        self.time_ms = 0
        """How far the referees have got."""
        self._writer = writer
        self._outbox = outbox
        self._settings = settings
        self._overload = overload
        self._on_fault = on_fault
        self._arrivals: list[tuple[str, Item, Receipt | None]] = []
        self._queue: deque[tuple[str, Item, Receipt | None]] = deque()
        self._timers: list[tuple[int, str]] = []

    @property
    def full(self) -> bool:
        return len(self._queue) > QUEUE_LIMIT

    def put(self, name: str, item: Item, receipt: Receipt | None = None) -> None:
        """Queue an input, inside a beat. A new name is a new board."""
        self._arrivals.append((name, item, receipt))

    def in_force(self, name: str) -> InForce | None:
        ledger = self._outbox.boards.get(name)
        return ledger.in_force if ledger else None

    def restart(self, name: str, gap: Gap, now_ms: int) -> None:
        """Tell a resumed referee that it has missed things, and what the settings now are."""
        self.put(name, gap)
        self.put(name, Configure(now_ms, self._settings, __version__))

    def work(self, now_ms: int) -> int | None:
        """Referee for one slice of time. Returns when there is next something to do."""
        queue = self._queue
        if self._arrivals:
            self._arrivals.sort(key=_time_of)  # a gap is dated before the beat that finds it
            queue += self._arrivals
            self._arrivals.clear()
        # The further behind the referees are, the longer their turn, or reading the ports would starve them.
        behind_s = (now_ms - queue[0][1].t_ms) / 1000 if queue else 0
        if behind_s and isinstance(queue[0][1], SquareChanged | ClockPressed):  # a start or a gap is no delay in play
            self._overload.waited(behind_s)
        timers, deadline = self._timers, time.perf_counter() + min(_LONGEST_SLICE_S, max(SLICE_S, behind_s / 2))
        while True:
            if timers and timers[0][0] <= (queue[0][1].t_ms if queue else now_ms):
                self._fire(*heapq.heappop(timers))
            elif queue:
                self._take(*queue.popleft())
            else:
                return timers[0][0] if timers else None
            if time.perf_counter() > deadline:
                return now_ms

    def finish(self, now_ms: int) -> int:
        """Referee what still waits, for a few seconds at most. Returns how many inputs were left, as raw bytes only."""
        deadline = time.perf_counter() + FINISH_S
        while (due_ms := self.work(now_ms)) is not None and due_ms <= now_ms and time.perf_counter() < deadline:
            pass
        for name, item, receipt in self._queue:
            _answer(receipt, None)
            if isinstance(item, Raw):
                self._file(name, (item,), ())
        return sum(not isinstance(item, Raw) for _, item, _ in self._queue)

    def _fire(self, due_ms: int, name: str) -> None:
        board = self.boards[name]
        if board.due_ms != due_ms or board.referee is None:
            return
        board.due_ms = None
        wanted_ms = board.referee.wake_at_ms
        try:
            if wanted_ms is not None and wanted_ms <= due_ms:
                self.time_ms = max(self.time_ms, due_ms)
                self._file(name, (), board.referee.advance(self.time_ms))
            self._set_timer(board, board.referee.wake_at_ms, after_ms=due_ms)
        except Exception as error:
            self._fail(board, error)

    def _take(self, name: str, item: Item, receipt: Receipt | None) -> None:
        if item.t_ms < self.time_ms:
            item = replace(item, t_ms=self.time_ms)
        self.time_ms = item.t_ms
        board = self.boards.get(name) or self._welcome(name)
        if isinstance(item, Raw):
            self._file(name, (item,), ())
        elif board.referee is None:
            _answer(receipt, None)
        else:
            if type(item) is Gap and item.cause == "stall" and _in_play(board.referee):
                self._overload.doubt(name, item.t_ms)
            _answer(receipt, self._feed(board, board.referee, item))

    def _feed(self, board: Board, referee: Referee, input: Input) -> tuple[int, list[Record]] | None:
        try:
            records = referee.feed(input)
            self._set_timer(board, referee.wake_at_ms, after_ms=input.t_ms - 1)
        except Exception as error:  # one referee's fault must not stop the hall
            self._file(board.name, (input,), ())  # so that the trace shows the fault again
            self._fail(board, error)
            return None
        items: tuple[Item, ...] = (input,)
        if self._queue:  # its bytes nearly always come next, and are filed with it
            name, following, _ = self._queue[0]
            if type(following) is Raw and following.t_ms == input.t_ms and name == board.name:
                items = input, self._queue.popleft()[1]
        return self._file(board.name, items, records), records

    def _welcome(self, name: str) -> Board:
        board = self.boards[name] = Board(name, Referee(name, self._settings))
        self._take(name, Configure(self.time_ms, self._settings, __version__), None)
        return board

    def _file(self, name: str, items: Sequence[Item], records: Sequence[Record]) -> int:
        ticket = self._writer.append(name, (*items, *records))
        if records:
            self._outbox.put(ticket, records)
        if self.tap is not None:
            for item in items:
                self.tap(name, item)
        return ticket

    def _set_timer(self, board: Board, due_ms: int | None, after_ms: int) -> None:
        """A timer that has been put off is left to fire early, which is cheaper than moving it."""
        if due_ms is not None and (board.due_ms is None or due_ms < board.due_ms):
            board.due_ms = max(due_ms, after_ms + 1)
            heapq.heappush(self._timers, (board.due_ms, board.name))

    def _fail(self, board: Board, error: Exception) -> None:
        board.referee = board.due_ms = None
        self._on_fault(board, error)


def _in_play(referee: Referee) -> bool:
    state = referee.ledger.state
    return state is not None and state.phase not in ("waiting", "finished")


def _time_of(arrival: tuple[str, Item, Receipt | None]) -> int:
    return arrival[1].t_ms


def _answer(receipt: Receipt | None, outcome: tuple[int, list[Record]] | None) -> None:
    if receipt is None or receipt.done():
        return
    if outcome is None:
        receipt.set_exception(PendingError("The board's referee is being restarted. Send the entry again."))
    else:
        receipt.set_result(outcome)
