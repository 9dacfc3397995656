"""What is known of one board on a bus, and the readings that follow from its log, its dumps and its clock.

Two things make a log harder to trust than a stream.

It has no times. A change is dated when it is fetched, so a late packet makes a short lift look long. Whenever that
could matter, a Gap goes first.

Its last entry, the tail, is overwritten if the same square changes again. If the tail has been fetched already, that
change may never be sent. So the tail's square stays unsure until a dump or a later entry speaks for it.
"""

from typing import NamedTuple

from msgspec.structs import replace

from firmware_bridge_drivers.dgt import bus_codec, clock_codec
from firmware_bridge_drivers.dgt.bus_codec import Entry, Field, Lever
from firmware_bridge_drivers.dgt.clock import ClockFollower, times_of
from firmware_bridge_drivers.dgt.clock_codec import SIDES, Face
from firmware_bridge_drivers.driver import Limits
from firmware_bridge_drivers.placement import EMPTY, to_placement
from firmware_bridge_drivers.readings import (
    Capabilities,
    ClockPressed,
    ClockRead,
    ClockStarted,
    Described,
    Gap,
    GapCause,
    Position,
    Reading,
    SquareChanged,
    untimed_touch_ms,
)

NAME = "dgt-bus"
CYCLE_MS = 400
"""A lift of 0.5 s then reads as 0.8 s at most and one of 1.5 s as 1.2 s at least, so the two never meet."""
CAPABILITIES = Capabilities(scan_ms=CYCLE_MS, short_lifts=False, timed=False, clock=True)

CLOCK_EVERY_MS = 2000
ABSENT_CLOCK_EVERY_MS = 6000
AUDIT_EVERY_MS = 30_000
REPEAT_WINDOW_MS = 5000
MAX_ENTRIES = bus_codec.LOG_BYTES


class Span(NamedTuple):
    """A state known to have lasted no longer than `innocent_ms` must not be made to look longer than `telling_ms`."""

    innocent_ms: int
    telling_ms: int


def spans(limits: Limits) -> tuple[Span, Span]:
    """For a lift and for a rest. Each must stay just short of where it binds: 1050 and 2400 ms by default.

    What is known to have lasted nearly that long may be carried over, or each slightly late poll would be a gap.
    """
    touch_ms = untimed_touch_ms(limits.touch_ms, limits.dropout_ms)
    lift = Span(max(limits.dropout_ms + 100, touch_ms - 600), touch_ms - 50)
    return lift, Span(max(limits.slide_ms, limits.release_ms - 1250), limits.release_ms - 100)


_LONG_AGO_MS = -AUDIT_EVERY_MS


class BusBoard:
    def __init__(self, address: int, overwriting: dict[int, bool]) -> None:
        """`overwriting` is shared by the bus: by address, whether a board hid or logged a second change of its tail."""
        self.address = address
        self.address_bytes = bytes(divmod(address, 128))
        self.device = bus_codec.five_digits(address)
        """What its readings go by. It never changes once the board is known."""
        self.serial = ""
        """The number printed on it, if it has said so. Address 7562 may be board 07562, or board 23946."""
        self.serial_asks = 0
        self.lift_span, self.rest_span = spans(Limits())
        self.requests = {request: bus_codec.encode_request(request, address) for request in bus_codec.Request}
        self.idle_replies = {bus_codec.encode_reply(id, address) for id in (bus_codec.CHANGES, bus_codec.EVEN_CHANGES)}
        """Its answers when nothing has changed."""
        self.cycle_ms = CYCLE_MS
        self.in_step = False
        self.entries: list[Entry] = []
        """Fetched and not yet reported."""
        self.broken = False
        """Whether the log has a hole, so that only a dump can say where the pieces are."""
        self.unsized = ""
        """The name of an entry of unknown size, while the entries that were fetched after it are a guess."""
        self.owed = False
        """Whether a packet may have been sent and lost, so that it must be repeated before the next is asked for."""
        self.repeated_ms = -REPEAT_WINDOW_MS
        self.misses = 0
        self.poll_at_ms = 0
        self.polled_ms = 0
        """When everything in the log had last been reported."""
        self.late = False
        """Whether the last report ended a lift or a rest whose start was fetched too late to vouch for its length."""
        self.clock_at_ms = 0
        self.clock = ClockFollower()
        self._active_ms = 0

        self._squares: list[str] = []
        self._changed_ms = [_LONG_AGO_MS] * 64
        self._unpolled_ms: dict[int, int] = {}  # by square, how long its last change may have waited in the log
        self._earlier = [EMPTY] * 64
        self._overwriting = overwriting
        self._last_packet = b""
        self._gap_told = False
        self._dumped_ms = 0
        self._unsure: dict[int, int] = {}  # by square, when it was last known to be as we have it
        self._tail: int | None = None
        self._lifts_in_a_row = 0
        self._clock_news: list[Reading] = []
        self._lever_counts = True
        self._pressed: int | None = None
        self._running_since_packet: int | None = None  # the side whose time runs, if read after the last packet
        self._described: tuple[int, bool, str] | None = None

    @property
    def known(self) -> bool:
        return bool(self._squares)

    @property
    def needs_dump_first(self) -> bool:
        """Whether the entries cannot be reported until a dump has been compared with them."""
        if not self.in_step or self.broken or self.unsized:
            return True
        if self._tail is None or not self.entries or self._log_is_whole:
            return False
        first = self.entries[0]
        if isinstance(first, Lever):
            return True
        # If the one piece in the air comes down elsewhere, it has not gone back unseen.
        lands = self._lifts_in_a_row == 1 and first.piece == self._earlier[self._tail]
        return first.square != self._tail and not lands

    @property
    def _tail_at_rest(self) -> bool:
        return self._tail is not None and self._squares[self._tail] != EMPTY

    @property
    def _log_is_whole(self) -> bool:
        """Until a board has shown its own way, it is taken to be like the others on its bus."""
        if self.address in self._overwriting:
            return not self._overwriting[self.address]
        return bool(self._overwriting) and not any(self._overwriting.values())

    @property
    def needs_clock_first(self) -> bool:
        """The log has the lever, but not whether the clock was running, nor that it has been started."""
        stopped = self.clock.attached and self.clock.face is not None and not self.clock.face.running
        return stopped or Lever in map(type, self.entries)

    def dump_due_ms(self) -> int:
        """A fresh tail is checked often enough for a hidden change to get a fair time, and an old one ever less."""
        due_ms = self._dumped_ms + AUDIT_EVERY_MS
        if self._tail is None or (self._log_is_whole and self._tail_at_rest):
            return due_ms
        since_ms, sure_ms = self._changed_ms[self._tail], self._unsure[self._tail]
        span = self.rest_span if self._tail_at_rest else self.lift_span
        if sure_ms - since_ms > span.innocent_ms:
            return min(due_ms, sure_ms + (sure_ms - since_ms) // 2)
        if self._tail_at_rest:  # the press that usually comes first makes this dump needless
            return since_ms + span.innocent_ms
        return sure_ms + self.cycle_ms // 2

    def dump_can_wait(self, now_ms: int) -> bool:
        """Whether the dump that is due is only a precaution, and has not been put off for long already."""
        return (self._tail is None or self._log_is_whole) and now_ms < self._dumped_ms + 2 * AUDIT_EVERY_MS

    def dump_rank(self) -> tuple[bool, bool, int]:
        """Lowest first: a piece in the air, then one that has just landed, then the routine check."""
        return self._tail is None, self._tail_at_rest, self.dump_due_ms()

    def is_idle(self, since_ms: int) -> bool:
        running = self.clock.attached and self.clock.face is not None and self.clock.face.running
        return not running and self._active_ms < since_ms

    def restart(self) -> None:
        self.in_step = self._gap_told = False
        self.owed = self.known
        self.misses = self.poll_at_ms = 0

    def take_packet(self, log: bytes, now_ms: int) -> bool:
        """Keep a packet's entries. False if it holds nothing new."""
        if bus_codec.is_empty(log) or (log == self._last_packet and now_ms - self.repeated_ms < REPEAT_WINDOW_MS):
            return False
        self._last_packet, self._running_since_packet = log, None
        packet = bus_codec.decode_log(log)
        if packet is None or len(self.entries) > MAX_ENTRIES:
            self.broken = True
            self.entries.clear()
        else:
            self.entries += packet.entries
            self.unsized = packet.unsized or self.unsized
        return True

    def take_clock(self, data: bytes | None, now_ms: int) -> bool:
        """Note what the clock shows, or that the board did not say. True if it is news."""
        said = clock_codec.decode(data) if data else None
        self.clock_at_ms = now_ms + (CLOCK_EVERY_MS if self.clock.attached else ABSENT_CLOCK_EVERY_MS)
        if said == "absent":
            self._lever_counts = not self.clock.attached  # pulling the plug is no press
            self.clock.detach()
        if not isinstance(said, Face):
            return False
        self.clock.interrupt()  # presses come from the log, where they are in order with the moves
        news = self.clock.see(said, now_ms)
        self._clock_news += news
        self._lever_counts, self._running_since_packet = said.running, said.turn
        if not said.running:  # the next game may begin with either side
            self._pressed = None
        flag_in_ms = said.seconds[said.turn] * 1000 if said.running else CLOCK_EVERY_MS
        self.clock_at_ms = now_ms + min(CLOCK_EVERY_MS, flag_in_ms)
        return bool(news)

    def agrees_with(self, dump: str) -> bool:
        return self.known and not self.broken and "".join(_after(self._squares, self.entries)) == dump

    def take_dump(self, dump: str, fetched_before: int, now_ms: int) -> list[Reading]:
        """Square the log with a dump taken after its first `fetched_before` entries, and before or among the rest."""
        earlier, later = self.entries[:fetched_before], self.entries[fetched_before:]
        self._dumped_ms = now_ms
        guessed = self.unsized
        if not later:  # else the guess may be among entries that this dump is too early to check
            self.unsized = ""
        if self.known and not self.broken:
            expected, pending = _after(self._squares, earlier), _squares_of(later)
            hidden = [
                Field(square, piece, hidden=True)
                for square, piece in enumerate(dump)
                if piece != expected[square] and square not in pending
            ]
            old = [field for field in hidden if field.square in self._unsure.keys() - _squares_of(earlier)]
            new = [field for field in hidden if field.square in _squares_of(earlier[-1:])]
            rest = [field for field in hidden if field not in old + new]
            if len(rest) == 1 and rest[0].piece == EMPTY and not later:  # a lift that the log has yet to admit
                new.append(rest.pop())
            if not rest and not (guessed and hidden):
                self.entries = [*old, *earlier, *new, *later]
                self._unsure = {field.square: self._unsure[field.square] for field in old}
                if self._tail is not None:
                    self._unsure.setdefault(self._tail, now_ms)
                return [] if self.in_step else self._resume(self._squares, now_ms)
        cause = f"its log has an entry that cannot be read, {guessed}" if guessed else "its log missed a change"
        gap = self.lose("lost", f"the board restarted, or {cause}", now_ms) if self.in_step else []
        self.entries, self.broken = [], False
        readings = gap + self._resume(_after(list(dump), later), now_ms)
        self._note_tail(later, now_ms)
        return readings

    def lose(self, cause: GapCause, detail: str, now_ms: int) -> list[Reading]:
        told, self._gap_told, self.in_step = self._gap_told, True, False
        return [] if told else [Gap(now_ms, cause, detail)]

    def report(self, now_ms: int) -> list[Reading]:
        """Turn what has been fetched into readings, all at one time and in the board's order."""
        readings, self.late = self.describe(now_ms), False
        if not (self.entries or self._clock_news):
            self._lever_counts = True
            return readings
        entries, news = self.entries, [replace(each, t_ms=now_ms) for each in self._clock_news]
        self.entries, self._clock_news = [], []
        self._learn_from(entries)
        stretched, first = [self._is_stretched(entry, now_ms) for entry in entries], 0
        if True in stretched:
            readings += self.lose("stall", "the bus was too slow to time a change", now_ms)
            first = [*stretched, False].index(False)
            readings += self._resume(_after(self._squares, entries[:first]), now_ms)
        changes = [reading for entry in entries[first:] if (reading := self._apply(entry, now_ms))]
        self._note_tail(entries, now_ms)
        self._lever_counts = True
        return readings + self._with_clock(changes, news)

    def describe(self, now_ms: int) -> list[Reading]:
        if (facts := (self.cycle_ms, self.clock.attached, self.serial)) == self._described:
            return []
        self._described = facts
        capabilities = replace(CAPABILITIES, scan_ms=self.cycle_ms, clock=self.clock.attached)
        model = "DGT e-Board on a bus" + ("" if self.serial else f", address {self.address}")
        return [Described(now_ms, NAME, model, self.serial, capabilities)]

    def _with_clock(self, changes: list[Reading], news: list[Reading]) -> list[Reading]:
        """A start goes before the changes that came with it, and a stop or a flag after them."""
        presses = [reading for reading in changes if isinstance(reading, ClockPressed)]
        if not (presses or news):
            return changes
        starts: list[Reading] = [
            replace(start, side=presses[0].side) if presses else start
            for start in news
            if isinstance(start, ClockStarted)
        ]
        face = self.clock.face
        if presses and self.clock.attached and face is not None and SIDES[face.turn] != presses[-1].side:
            last = max(at for at, reading in enumerate(changes) if isinstance(reading, ClockPressed))
            changes[last] = replace(presses[-1], times=times_of(face))
            news = [reading for reading in news if not isinstance(reading, ClockRead)]
        return starts + changes + [reading for reading in news if not isinstance(reading, ClockStarted)]

    def _resume(self, squares: list[str], now_ms: int) -> list[Reading]:
        self._squares = squares
        self._changed_ms = [_LONG_AGO_MS] * 64
        self._unsure, self._tail = {}, None
        self.in_step, self._gap_told, self._active_ms = True, False, now_ms
        return [*self.describe(now_ms), Position(now_ms, to_placement("".join(squares)))]

    def _apply(self, entry: Entry, now_ms: int) -> Reading | None:
        self._active_ms = now_ms
        if isinstance(entry, Lever):
            return self._press(entry, now_ms)
        square, piece = entry.square, entry.piece
        self._unsure.pop(square, None)
        before = self._squares[square]
        if piece == before:  # all that an overwritten lift and return leaves behind
            return None
        self.late = self.late or self._is_shrunk(entry, now_ms)
        self._unpolled_ms[square] = now_ms - self.polled_ms
        self._squares[square], self._changed_ms[square], self._earlier[square] = piece, now_ms, before
        self._lifts_in_a_row = self._lifts_in_a_row + 1 if piece == EMPTY else 0
        return SquareChanged(now_ms, square, None if piece == EMPTY else piece)

    def _press(self, lever: Lever, now_ms: int) -> Reading | None:
        """No dump can check a guessed press, so it must be news, and the clock must not contradict it."""
        if lever.guessed and lever.side in (self._pressed, self._running_since_packet):
            return None
        self._pressed = lever.side
        return ClockPressed(now_ms, SIDES[lever.side]) if self._lever_counts else None

    def _learn_from(self, entries: list[Entry]) -> None:
        """A log that has been seen to keep a second change of its tail needs few dumps, until it hides one."""
        if any(isinstance(entry, Field) and entry.hidden for entry in entries):
            self._overwriting[self.address] = True
        elif self.address not in self._overwriting and self._tail in _squares_of(entries[:1]):
            self._overwriting[self.address] = False

    def _note_tail(self, entries: list[Entry], now_ms: int) -> None:
        if entries:
            self._tail = entries[-1].square if isinstance(entries[-1], Field) else None
            if self._tail is not None:
                self._unsure[self._tail] = now_ms

    def _span_ended_by(self, entry: Field) -> Span | None:
        """None if the entry ends nothing whose length is evidence."""
        before = self._squares[entry.square]
        if before != EMPTY:
            return None if entry.piece == before else self.rest_span
        return self.lift_span if entry.piece == self._earlier[entry.square] != EMPTY else None

    def _is_stretched(self, entry: Entry, now_ms: int) -> bool:
        """Whether the state that this entry ends would seem much longer than it is known to have lasted."""
        if isinstance(entry, Lever) or (span := self._span_ended_by(entry)) is None:
            return False
        since_ms = self._changed_ms[entry.square]
        sure_ms = (self._unsure.get(entry.square, self.polled_ms) if entry.hidden else self.polled_ms) - since_ms
        return sure_ms <= span.innocent_ms and now_ms - since_ms > span.telling_ms

    def _is_shrunk(self, entry: Field, now_ms: int) -> bool:
        """The reverse: a lift of 1.7 s that was fetched 0.8 s late seems to last 0.9 s, and calls nobody."""
        span, seems_ms = self._span_ended_by(entry), now_ms - self._changed_ms[entry.square]
        longest_ms = seems_ms + self._unpolled_ms.get(entry.square, 0)
        return span is not None and seems_ms <= span.telling_ms and longest_ms > span.telling_ms + CYCLE_MS


def _after(squares: list[str], entries: list[Entry]) -> list[str]:
    result = list(squares)
    for entry in entries:
        if isinstance(entry, Field):
            result[entry.square] = entry.piece
    return result


def _squares_of(entries: list[Entry]) -> set[int]:
    return {entry.square for entry in entries if isinstance(entry, Field)}
