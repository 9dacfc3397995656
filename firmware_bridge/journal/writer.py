"""The folder's one writer. Callers only queue; a thread chains, signs and commits in groups."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.journal import outages
from firmware_bridge.journal.backlog import Backlog
from firmware_bridge.journal.chain import SIGN_EVERY_MS, BadEntryError, Chain
from firmware_bridge.journal.clock import Anchor, FolderClock, SystemClocks
from firmware_bridge.journal.entries import (
    CLOCK_JUMP,
    HALL,
    INPUT,
    KEY,
    LOST,
    NOTE,
    OUTAGE,
    RAW,
    RECORD_KINDS,
    SALVAGE,
    START,
    STOP,
    Entry,
    Loss,
    Raw,
    encode,
)
from firmware_bridge.journal.folder import BEHIND_FILE, JOURNAL, DamagedError, is_damage
from firmware_bridge.journal.outages import News, Outage, Trouble
from firmware_bridge.journal.queries import last_in_hall, latest_game_number
from firmware_bridge.journal.signing import fingerprint, keep_key, load_or_make_key
from firmware_bridge.journal.store import Store
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.model.inputs import Input
from firmware_bridge.model.records import BaseRecord, Finding, Record, Ruled
from firmware_bridge.version import __version__
from firmware_bridge.wording.language import Language
from firmware_bridge.wording.troubles import trouble_gettext

Item = Raw | Input | Record | Loss

BACKLOG_BYTES = 64 << 20
_IDLE_S = 0.1
"""How long inputs and raw bytes wait for a record to share a commit with, and how often the clocks are compared."""
_GATHER_S = 0.1
"""The pause after a commit, unless an alert or a ruling comes. In a busy hall it saves most of the commits. A longer
one would leave more for an alert to wait behind."""
_RETRY_S = 0.5
_kind_of = attrgetter("kind")


class Writer:
    """Opens a data folder, making it if need be, or raises InputError. No method waits for the disk but `close`.

    `on_commit(ticket)` is called on the writer's thread when all up to that ticket has left the queue. It must be
    quick and must not raise. Every method may be called from any thread. For `by_system_clock`, see FolderClock.
    """

    def __init__(
        self,
        folder: Path,
        on_commit: Callable[[int], object] | None = None,
        *,
        backlog_bytes: int = BACKLOG_BYTES,
        by_system_clock: bool = False,
        machine: SystemClocks | None = None,
    ) -> None:
        self.on_commit = on_commit
        self.committed = 0
        """The ticket up to which nothing waits any more."""
        self.outage: Outage | None = None
        self._backlog = Backlog(backlog_bytes)
        self._lock = threading.Lock()
        self._progress = threading.Condition(self._lock)
        self._wanted = threading.Event()
        self._urgent = threading.Event()
        self._closing = threading.Event()
        self._gapped: set[str] = set()
        self._shed_before = 0
        self._to_be_noted: Outage | None = None
        self._sign_next = False
        self._news: News | None = None
        self._behind_until: int | None = None
        """The ticket at which the journal will have caught up after an outage."""
        self._look_at = 0.0
        self._store = Store(folder)
        anchor = self._store.open(self._take_up)
        self.clock = FolderClock(machine or SystemClocks(), self._chain.latest_ms, anchor, by_system_clock)
        self.fingerprint = fingerprint(self._key.public_key().public_bytes_raw())
        self._note_start()
        self._thread = threading.Thread(target=self._work, name="journal", daemon=True)
        self._thread.start()

    @property
    def folder(self) -> Path:
        """The one that was opened, unless `close` had to save the journal beside it."""
        return self._store.folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def append(self, board: str, items: Iterable[Item]) -> int:
        """Queue a board's raw bytes, inputs and records, in the order in which they happened. Returns a ticket.

        What one call queues is committed whole or not at all.
        """
        with self._lock:
            self._put(board, items)
            return self._backlog.end_batch()

    def note(self, topic: str, content: Mapping[str, Any]) -> int:
        """Queue an entry for the hall's stream. Returns a ticket."""
        return self.append_with_note([], topic, content)

    def append_with_note(
        self, batches: Iterable[tuple[str, Iterable[Item]]], topic: str, content: Mapping[str, Any]
    ) -> int:
        """Queue several boards' items and a note for one and the same commit. Returns a ticket."""
        if NOTE + topic in (START, STOP, KEY, CLOCK_JUMP, OUTAGE, SALVAGE):
            raise ValueError(f"the topic {topic!r} is the journal's own")
        return self._note(NOTE + topic, dict(content), batches)

    def remember(self, topic: str, key: str, value: Any) -> int:
        """Note a value for `Reader.remembered`, such as a device's name. None forgets the key. Returns a ticket."""
        return self.note(topic, {"key": key, "value": value})

    def hurry(self) -> None:
        """Commit what waits now. Alerts, rulings and notes do so by themselves, and other records within 100 ms."""
        for event in (self._urgent, self._wanted):
            if not event.is_set():
                event.set()

    def is_recorded(self, ticket: int) -> bool:
        """Whether the ticket's entries are safe on disk. False for good if they, or later ones, had to be shed."""
        return self._backlog.shed_through < ticket <= self.committed

    def flush(self, timeout_s: float | None = None) -> bool:
        """Block until what is queued now has been committed. Not for the loop."""
        self.hurry()
        with self._progress:
            ticket = self._backlog.last_serial
            return self._progress.wait_for(lambda: self.committed >= ticket, timeout_s)

    def take_gapped_boards(self) -> set[str]:
        """Boards whose shed inputs or records were marked since the last call. A replay needs their position again."""
        with self._lock:
            boards, self._gapped = self._gapped, set()
        return boards

    def troubles(self, language: Language = "en") -> list[str]:
        """What is wrong with the journal, in sentences."""
        outage, shed = self.outage, self._backlog.shed - self._shed_before
        _ = trouble_gettext("journal", language)
        sentences: list[str] = [] if outage is None else [_(outages.STANDING[outage.trouble])]
        if self._news is not None and self._news.fresh:
            sentences.append(_(self._news.message))
        if shed:
            sentences.append(_("Journal entries dropped while waiting for the disk: {count}.").format(count=shed))
        return sentences

    def close(self) -> bool:
        """Commit what waits, sign it and let the folder go. False if something could not be written."""
        if not self._closing.is_set():
            self._closing.set()
            self.hurry()
            self._thread.join()
            self._store.close()
        return self.committed == self._backlog.last_serial

    def _take_up(self, reading: sqlite3.Connection) -> Anchor | None:
        """Find where the journal ends. Returns its latest tie to the system's clocks."""
        try:
            self._chain = Chain.at_end_of(reading)
            self._chain.check_end()
            latest = max(filter(None, (last_in_hall(reading, START), last_in_hall(reading, CLOCK_JUMP))), default=None)
            anchor = msgspec.json.decode(latest.body, type=Anchor) if latest else None
        except (BadEntryError, msgspec.MsgspecError) as error:
            raise DamagedError(self.folder, error) from error
        self._games = {board: latest_game_number(reading, board) for board in self._chain.heads}
        self._key = load_or_make_key(self.folder)
        return anchor

    def _put(self, board: str, items: Iterable[Item]) -> None:
        put, game = self._backlog.put, self._games.get(board, 0)
        for item in items:
            if isinstance(item, BaseRecord):
                number = _game_number(item.game)
                if number > game:
                    game = self._games[board] = number
                about = number if number < game else None
                put(board, round(item.t * 1000), game, about, RECORD_KINDS[type(item)], encode(item))
                if type(item) is Ruled or (type(item) is Finding and item.alert):
                    self.hurry()
                elif not self._wanted.is_set():
                    self._wanted.set()
            elif isinstance(item, Raw):
                put(board, item.t_ms, game, None, RAW, bytes(item.data))
            elif isinstance(item, Loss):
                put(board, item.from_ms, game, None, LOST, encode(item))
            else:
                put(board, item.t_ms, game, None, INPUT, encode(item))

    def _note(self, kind: str, content: object, batches: Iterable[tuple[str, Iterable[Item]]] = ()) -> int:
        body = encode(content)
        with self._lock:
            for board, items in batches:
                self._put(board, items)
            self._backlog.put(HALL, self.clock.now_ms(), 0, None, kind, body)
            ticket = self._backlog.end_batch()
        self.hurry()
        return ticket

    def _note_start(self) -> None:
        self._note(START, self.clock.anchor(__version__))
        signed = self._chain.signed
        if signed is None or signed.fingerprint != self.fingerprint:
            self._note(KEY, {"fingerprint": self.fingerprint, "replaces": signed and signed.fingerprint})
        self._note_any_jump()
        if (self.folder / BEHIND_FILE).exists():
            self._news = News(outages.CUT_SHORT)
            self._note_outage(Outage(self._chain.latest_ms, "the run ended first"), shed=None)
        self._opening = self._next_group()  # chained at once, so that it can never be shed

    def _note_any_jump(self) -> None:
        if jump := self.clock.take_jump():
            self._note(CLOCK_JUMP, jump)

    def _work(self) -> None:
        try:
            self._commit_until_closed()
        except Exception as error:  # whatever it was, the arbiter must learn that nothing is being recorded
            self._fail(self.clock.now_ms(), repr(error), "damaged")

    def _commit_until_closed(self) -> None:
        working = self._commit(*self._opening)
        while working and not self._closing.is_set():
            self._urgent.wait(_GATHER_S)
            self._wanted.wait(_IDLE_S)
            self._note_any_jump()
            working = self._commit(*self._next_group())
        self._look_at = 0.0
        working = working and self._commit(*self._next_group())
        while working and self.committed < self._backlog.last_serial:
            working = self._commit(*self._next_group())
        if working:
            stop = self._chain.add((0, HALL, self.clock.now_ms(), 0, None, STOP, b"{}"))
            self._commit([stop, self._sign()], self.committed)

    def _next_group(self) -> tuple[list[Entry], int]:
        """Chain the oldest waiting entries, with a checkpoint if one is due. Returns them and their last ticket."""
        with self._lock:
            self._wanted.clear()
            self._urgent.clear()
            drafts, ticket = self._backlog.take()
            if ticket < self._backlog.last_serial:
                self.hurry()
        chain, now_ms = self._chain, self.clock.now_ms()
        entries = chain.extend(drafts)
        since_ms = chain.unsigned.since_ms
        # A report may be asked for within seconds of a finding, but no alert must wait for that signature.
        findings = "finding" in map(_kind_of, entries)
        wanted, self._sign_next = self._sign_next and not findings, self._sign_next or findings
        if since_ms is not None and (chain.unsigned.overdue or wanted or now_ms - since_ms >= SIGN_EVERY_MS):
            entries.append(self._sign())
            self._sign_next = False
        return entries, ticket

    def _sign(self) -> Entry:
        t_ms = max(self.clock.now_ms(), self._chain.latest_ms)
        return self._chain.sign(self._key, t_ms, self.clock.utc_ms(t_ms))

    def _commit(self, entries: list[Entry], ticket: int) -> bool:
        """Try until the entries are on disk. False if the journal is damaged, or is closed first."""
        self._look_at_the_folder()
        if not entries and ticket == self.committed and self.outage is None:
            return True
        # Whoever is deleting the folder is given time to finish, or he would fail and take half of the new one along.
        last_try = self._closing.wait(0 if self.outage is None else _RETRY_S)
        while not self._try_commit(entries, last_try):
            if last_try or (self.outage and self.outage.damaged):
                return False
            last_try = self._closing.wait(_RETRY_S)
        self._to_be_noted, self.outage = self._to_be_noted or self.outage, None
        if not self._backlog.has_unmarked_losses:
            self._end_outage()
        if self._behind_until is not None and ticket >= self._behind_until:
            self._behind_until = None
            outages.unmark_behind(self.folder)
        with self._progress:
            self.committed = ticket
            if LOST in map(_kind_of, entries):
                self._gapped.update(entry.board for entry in entries if entry.kind == LOST and _breaks_replay(entry))
            self._progress.notify_all()
        if self.on_commit is not None:
            with suppress(RuntimeError):  # the caller's loop has closed
                self.on_commit(ticket)
        self._store.sweep()
        return True

    def _look_at_the_folder(self) -> None:
        if time.monotonic() >= self._look_at:
            self._look_at = time.monotonic() + _IDLE_S
            if not self._store.is_in_place():
                self._fail(self.clock.now_ms(), f"{JOURNAL} was gone from its place", "displaced")

    def _try_commit(self, entries: list[Entry], last_try: bool) -> bool:
        try:
            if self.outage is not None:
                self._mend(last_try)
            if entries:
                self._store.commit(entries)
        except InputError as error:
            self._fail(self.clock.now_ms(), str(error), "displaced")
        except sqlite3.Error as error:
            # An id that is taken means that another program has added rows.
            damaged = is_damage(error) or isinstance(error, sqlite3.IntegrityError)
            self._fail(entries[0].t_ms, str(error), "damaged" if damaged else "refused")
        else:
            return True
        return False

    def _mend(self, last_try: bool) -> None:
        if self._store.is_in_place():
            self._store.sweep_now()
        else:
            try:
                self._store.put_back()
            except InputError:
                if not last_try:
                    raise
                self._store.move_beside()
            self._news = News(outages.PUT_BACK)
        with suppress(OSError):  # without it the next run starts a new key, and says so
            keep_key(self.folder, self._key)

    def _fail(self, since_ms: int, cause: str, trouble: Trouble) -> None:
        self._behind_until = None
        if trouble != "displaced":
            outages.mark_behind(self.folder)
        self.outage = Outage(since_ms if self.outage is None else self.outage.since_ms, cause, trouble)

    def _end_outage(self) -> None:
        outage, self._to_be_noted = self._to_be_noted, None
        shed = self._backlog.shed - self._shed_before
        self._shed_before += shed
        if outage is not None:
            self._note_outage(outage, shed)

    def _note_outage(self, outage: Outage, shed: int | None) -> None:
        """With `shed` None, nobody knows how many entries were lost."""
        span = {"from_ms": outage.since_ms, "to_ms": self.clock.now_ms()}
        self._behind_until = self._note(OUTAGE, {**span, "cause": outage.cause, "shed": shed})


@lru_cache(4096)
def _game_number(game: str) -> int:
    return split_game_id(game)[1]


def _breaks_replay(mark: Entry) -> bool:
    return mark.board != HALL and msgspec.json.decode(mark.body, type=Loss).breaks_replay
