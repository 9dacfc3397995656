"""A chain of DGT boards on one port: who is asked what, and when.

Boards speak only when asked, one request at a time. Each cycle fetches every board's changes, then spends what time
is left on dumps and on looking for new boards. The dialogue is written as generators, which yield a request and are
sent the reply's data, or None if it did not come.
"""

from collections.abc import Generator, Mapping
from itertools import repeat
from typing import TypeVar

from msgspec import Struct

from firmware_bridge_drivers.dgt import bus_codec, codec
from firmware_bridge_drivers.dgt.bus_board import CYCLE_MS, BusBoard, spans
from firmware_bridge_drivers.dgt.bus_codec import Request
from firmware_bridge_drivers.driver import SOLE, DeviceCommand, Driver, Limits, Output
from firmware_bridge_drivers.readings import Gap, Reading

REPLY_WAIT_MS = 100
"""The header's 80 ms, and an adapter's 16 ms of latency."""
MAX_REPLY_WAIT_MS = 500
POLL_MS = 30
"""What one poll takes at worst: ten bytes and an adapter's latency. More boards than fit make the cycle longer."""
DUMP_MS = 80
SILENT_MISSES = 4
SILENT_RETRY_MS = 3000
LISTEN_MS = bus_codec.PING_SPREAD_MS + 150
SEARCH_EVERY_MS = 4000
SEARCH_PUT_OFF_MS = 15_000
"""How long cycles that have no time to spare may go without a search."""
IDLE_MS = 30_000
MAX_BOARDS = 64
MEMORY_KEY = "addresses"
SERIAL_KEY = "serial {address}"
SERIAL_TRIES = 2
"""An older board does not answer at all. It is asked once a cycle, so that the others are kept waiting less."""

_CHANGES = Request.CHANGES
_READ_BY_THE_DIALOGUE = (bus_codec.CLOCK, bus_codec.DUMP)
_PING_ALL = bus_codec.encode_request(Request.PING, bus_codec.BROADCAST)


class Ask(Struct, frozen=True):
    board: BusBoard
    request: Request


T = TypeVar("T")
Dialogue = Generator[Ask | int, bytes | None, T]
"""Yields a request, or a time to sleep until."""


class BusDriver(Driver):
    def __init__(self, memory: Mapping[str, str] | None = None) -> None:
        super().__init__(memory)
        self._framer = codec.Framer(bus_codec.LENGTHS)
        self._boards: dict[int, BusBoard] = {}
        self._overwriting: dict[int, bool] = {}
        self._out = Output()
        self._now_ms = 0

        self._dialogue: Dialogue[None] | None = None
        self._asked: Ask | None = None
        self._unanswered: Ask | None = None
        self._reply_wait_ms = REPLY_WAIT_MS
        self._fresh = False

        self._hushed: set[int] = set()
        self._pinged_ms = -SEARCH_EVERY_MS
        self._hurry = False
        self._searches = 0
        self._cycle_ms = CYCLE_MS

    def start(self, now_ms: int) -> Output:
        self._out, self._now_ms = Output(), now_ms
        for word in self.memory.get(MEMORY_KEY, "").split():
            if word.isascii() and word.isdigit() and len(word) <= 5:
                self._meet(int(word))
        for board in self._boards.values():
            board.restart()
        self._dialogue = self._run()
        self._continue(None)
        return self._out

    def receive(self, data: bytes, now_ms: int) -> Output:
        self._out, self._now_ms = Output(), now_ms
        asked, reply, answered = self._asked, None, False
        if asked and asked.request is _CHANGES and data in asked.board.idle_replies and not self._framer.pending:
            self._continue(b"")  # most of what a bus carries
            return self._out
        for run, is_frame in self._framer.feed(data):
            awaited = asked is not None and _answers(run, asked)
            if is_frame and bus_codec.is_intact(run):
                if awaited:
                    reply, answered = bus_codec.data_of(run), True
                if not awaited or run[0] not in _READ_BY_THE_DIALOGUE:
                    self._take(run, awaited)
            else:
                answered = answered or (awaited and is_frame)
                self._hurry = self._hurry or now_ms - self._pinged_ms < LISTEN_MS  # two answers may have collided
        if answered:
            self._continue(reply)
        elif asked is not None and _answers(self._framer.pending, asked):  # a long reply takes seconds
            self.wake_at_ms = now_ms + self._reply_wait_ms
        return self._out

    def wake(self, now_ms: int) -> Output:
        self._out, self._now_ms = Output(), now_ms
        if self.wake_at_ms is not None and now_ms >= self.wake_at_ms:
            self._unanswered = self._asked or self._unanswered
            self._continue(None)
        return self._out

    def command(self, device: str, command: DeviceCommand, now_ms: int) -> Output:
        """The bus has no command for a clock's display or for lights."""
        return Output()

    def set_limits(self, device: str, limits: Limits) -> None:
        for board in self._boards.values():
            if board.device == device:
                board.lift_span, board.rest_span = spans(limits)

    # The wire

    def _continue(self, reply: bytes | None) -> None:
        if self._dialogue is None:
            return
        step = self._dialogue.send(reply)
        if isinstance(step, int):
            self._asked, self.wake_at_ms = None, step
        else:
            self._asked, self.wake_at_ms = step, self._now_ms + self._reply_wait_ms
            self._out.writes.append(step.board.requests[step.request])

    def _take(self, frame: bytes, awaited: bool) -> None:
        """Changes are kept whenever they come, because a board sends them only once."""
        kind, address = bus_codec.kind_of(frame), bus_codec.address_of(frame)
        board = self._boards.get(address) or self._meet(address)
        if board is None:
            return
        if kind == bus_codec.CHANGES and board.take_packet(bus_codec.data_of(frame), self._now_ms):
            self._fresh = self._fresh or awaited
            if board.known:
                self._out.raw.append((board.device, frame))
            if board.unsized:
                self._out.unknown.append((board.device, board.unsized))
        elif kind == bus_codec.SERIAL:
            self._name(board, bus_codec.decode_serial(bus_codec.data_of(frame)))
        if self._dialogue is None:
            self._overhear(board, frame)
        elif not awaited:
            board.poll_at_ms = 0
            if kind != bus_codec.PING or (self._unanswered and _answers(frame, self._unanswered)):
                self._unanswered = None  # a late reply: the link is slow, as a serial server may be
                self._reply_wait_ms = min(MAX_REPLY_WAIT_MS, self._reply_wait_ms * 2)

    def _overhear(self, board: BusBoard, frame: bytes) -> None:
        data = bus_codec.data_of(frame)
        board.repeated_ms = board.polled_ms = self._now_ms
        if frame[0] == bus_codec.CLOCK:
            board.take_clock(data, self._now_ms)
        elif frame[0] == bus_codec.DUMP and (dump := codec.decode_squares(data)):
            self._tell(board, board.take_dump(dump, len(board.entries), self._now_ms))
        if board.in_step:
            self._tell(board, board.report(self._now_ms))

    def _meet(self, address: int) -> BusBoard | None:
        if address not in self._boards and 0 < address <= bus_codec.MAX_ADDRESS and len(self._boards) < MAX_BOARDS:
            self._boards[address] = BusBoard(address, self._overwriting)
            self._hurry = True
        return self._boards.get(address)

    def _name(self, board: BusBoard, serial: str) -> None:
        board.serial = serial
        if serial and not board.known:
            board.device = serial

    def _tell(self, board: BusBoard, readings: list[Reading]) -> None:
        self._out.readings += zip(repeat(board.device), readings)

    # The cycle

    def _run(self) -> Dialogue[None]:
        while True:
            yield from self._wait_for_a_board()
            ends_ms = self._now_ms + self._cycle_ms
            retried = False
            for board in list(self._boards.values()):
                if board.in_step and not (board.owed or board.misses):  # as `_visit`, at half the cost if all is quiet
                    board.owed = True
                    board.owed = (yield Ask(board, _CHANGES)) is None
                    if board.owed or board.entries or board.broken or board.unsized:
                        yield from self._visit(board, fetched=not board.owed)
                    else:
                        board.polled_ms = self._now_ms
                elif board.misses < SILENT_MISSES:
                    yield from self._visit(board)
                elif not retried and self._now_ms >= board.poll_at_ms:
                    retried = True  # one time-out a cycle is all that the rest can spare
                    yield from self._visit(board)
            yield from self._read_due_clocks()
            yield from self._audit(ends_ms)
            if self._now_ms < ends_ms or self._hurry or self._now_ms - self._pinged_ms > SEARCH_PUT_OFF_MS:
                yield from self._search()
            self._reply_wait_ms = max(REPLY_WAIT_MS, self._reply_wait_ms - 2)
            yield max(ends_ms, self._now_ms + 1)

    def _wait_for_a_board(self) -> Dialogue[None]:
        rounds = 0
        while not self._boards:
            if rounds == 2:  # a board left in single-board mode spends the first ping on changing its mode
                self._out.readings.append((SOLE, Gap(self._now_ms, "silent", "no DGT board answers on this bus")))
            rounds += 1
            self._ping_all()
            yield self._now_ms + LISTEN_MS

    def _visit(self, board: BusBoard, fetched: bool = False) -> Dialogue[None]:
        if not (board.in_step or board.known or (yield from self._identify(board))):
            return
        answered = fetched or (yield from self._fetch(board))
        if answered and (board.entries or not board.in_step or board.broken or board.unsized):
            answered = yield from self._digest(board, board.needs_dump_first)
        if not answered:
            self._miss(board)
            return
        board.misses, board.polled_ms = 0, self._now_ms

    def _identify(self, board: BusBoard) -> Dialogue[bool]:
        """Settle what a new board goes by. False if it is to be asked again.

        What it said on an earlier day stands unless it says otherwise, so that a lost reply cannot rename it.
        """
        if (yield Ask(board, Request.PING)) is None:
            del self._boards[board.address]  # a remembered board that has left, or noise with a lucky checksum
            self._hurry = True
            return False
        remembered = self.memory.get(SERIAL_KEY.format(address=board.address))
        if remembered != "" and not board.serial and board.serial_asks < SERIAL_TRIES:
            board.serial_asks += 1
            if (yield Ask(board, Request.SERIAL)) is None and board.serial_asks < SERIAL_TRIES:
                return False
        self._name(board, board.serial or remembered or "")
        if any(other.known and other.device == board.device for other in self._boards.values()):
            board.device += f"-{board.address}"
        return True

    def _fetch(self, board: BusBoard) -> Dialogue[bool]:
        """Read the log to its end. A board gives each packet once, so after any failure the last is asked for again."""
        if not board.owed:
            board.owed = True
            if (yield Ask(board, _CHANGES)) is not None:
                board.owed = False
                return True
        board.repeated_ms, self._fresh = self._now_ms, False
        if (yield Ask(board, Request.REPEAT_CHANGES)) is None:
            # A board that has just been switched on may have nothing to repeat. The dump that follows finds any loss.
            if board.misses < SILENT_MISSES or (yield Ask(board, Request.PING)) is None:
                return False
        elif self._fresh and board.misses == 0 and board.in_step:
            board.owed = False
            return True
        board.owed = (yield Ask(board, _CHANGES)) is None
        return not board.owed

    def _digest(self, board: BusBoard, with_dump: bool) -> Dialogue[bool]:
        if not board.known:
            yield from self._read_clock(board)
        if with_dump and not (yield from self._compare_with_dump(board)):
            return False
        if board.entries and board.needs_clock_first:
            yield from self._read_clock(board)
        self._report(board)
        return True

    def _compare_with_dump(self, board: BusBoard) -> Dialogue[bool]:
        data = yield Ask(board, Request.DUMP)
        dump = codec.decode_squares(data) if data else None
        if data is None or dump is None:
            return False
        fetched_before, is_new = len(board.entries), not board.known
        if not board.agrees_with(dump):
            if not (yield from self._fetch(board)):
                return False
            self._out.raw.append((board.device, bus_codec.encode_reply(bus_codec.DUMP, board.address, data)))
        self._tell(board, board.take_dump(dump, fetched_before, self._now_ms))
        if is_new:
            self._count_boards()
            self._remember(SERIAL_KEY.format(address=board.address), board.serial)
        return True

    def _read_due_clocks(self) -> Dialogue[None]:
        """After the polls, so that the last board's do not come later in one cycle than in the next."""
        for board in list(self._boards.values()):
            if board.in_step and not board.misses and self._now_ms >= board.clock_at_ms:
                yield from self._read_clock(board)
                self._report(board)

    def _read_clock(self, board: BusBoard) -> Dialogue[None]:
        data = yield Ask(board, Request.CLOCK)
        if board.take_clock(data, self._now_ms) and data and board.known:
            self._out.raw.append((board.device, bus_codec.encode_reply(bus_codec.CLOCK, board.address, data)))

    def _report(self, board: BusBoard) -> None:
        board.cycle_ms = self._cycle_ms
        self._tell(board, board.report(self._now_ms))
        if board.late:
            self._out.late += (board.device,)

    def _miss(self, board: BusBoard) -> None:
        board.misses += 1
        if board.misses >= SILENT_MISSES:
            board.poll_at_ms = self._now_ms + SILENT_RETRY_MS
            self._tell(board, board.lose("silent", "the board has stopped answering", self._now_ms))

    def _count_boards(self) -> None:
        addresses = sorted(address for address, board in self._boards.items() if board.known)
        self._cycle_ms = max(CYCLE_MS, -(-len(addresses) * POLL_MS // 100) * 100)
        self._remember(MEMORY_KEY, " ".join(map(str, addresses)))

    def _remember(self, key: str, value: str) -> None:
        self.memory[key] = self._out.remember[key] = value

    def _audit(self, ends_ms: int) -> Dialogue[None]:
        """Take the dumps that are due, while the cycle has time.

        A late poll falsifies durations, so precautions wait. Of the rest one is taken, or a slow bus would get none.
        """
        boards, now_ms = self._boards.values(), self._now_ms
        due = [board for board in boards if board.in_step and not board.misses and board.dump_due_ms() <= now_ms]
        taken = False
        for board in sorted(due, key=BusBoard.dump_rank):
            if self._now_ms + DUMP_MS <= ends_ms or not (taken or board.dump_can_wait(self._now_ms)):
                yield from self._digest(board, with_dump=True)
                taken = True

    # Boards that join later

    def _search(self) -> Dialogue[None]:
        """Tell the known boards, one a cycle, to sit out the next ping. Then ping, and go on polling while it runs."""
        if self._now_ms - self._pinged_ms < LISTEN_MS:
            return
        for board in list(self._boards.values()):
            if board.address not in self._hushed and not board.misses:
                self._hushed.add(board.address)
                yield Ask(board, Request.IGNORE_NEXT_PING)
                if not self._hurry:
                    return
        if self._hurry or self._now_ms - self._pinged_ms >= SEARCH_EVERY_MS:
            self._ping_all()
            # A board may drop its answer on hearing other requests, so listen in silence now and then between games.
            quiet = self._searches % 4 == 0 and all(
                board.is_idle(self._now_ms - IDLE_MS) for board in self._boards.values()
            )
            yield self._now_ms + (LISTEN_MS if quiet else POLL_MS)

    def _ping_all(self) -> None:
        self._out.writes.append(_PING_ALL)
        self._pinged_ms, self._hurry = self._now_ms, False
        self._searches += 1
        self._hushed.clear()


def _answers(frame: bytes, asked: Ask) -> bool:
    return frame[3:5] == asked.board.address_bytes and bus_codec.kind_of(frame) == bus_codec.REPLY_TO[asked.request]
