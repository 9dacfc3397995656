"""Copying what can be read of a damaged journal into a new folder. The damaged one is only read.

The old chains cannot pass over a hole, so the entries are chained again and signed by a new key. The new journal says
so in a `salvage` note, and marks each hole in the stream where it was.
"""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.journal import database
from firmware_bridge.journal.carving import Pages
from firmware_bridge.journal.chain import Chain
from firmware_bridge.journal.clock import Anchor, SystemClocks
from firmware_bridge.journal.entries import (
    CHECKPOINT,
    HALL,
    KEY,
    LOST,
    NO_HASH,
    SALVAGE,
    START,
    STOP,
    Entry,
    Loss,
    encode,
)
from firmware_bridge.journal.folder import JOURNAL, explained, require_empty, require_journal, take_lock
from firmware_bridge.journal.reader import content_of
from firmware_bridge.journal.signing import Statement, decode_checkpoint, fingerprint, load_or_make_key
from firmware_bridge.journal.verification import Progress

_GROUP_ENTRIES = 5000
_HEADER = b"SQLite format 3\0"


@dataclass
class Salvaged:
    """The content of the `salvage` note."""

    kept: int = 0
    lost: int = 0
    """Entries missing before the last one that was read. Whether more followed that one cannot be known."""
    boards_with_gaps: list[str] = field(default_factory=list)
    fingerprint: str | None = None
    head: str | None = None
    """The old journal's last checkpoint that could be read, and its key."""


def salvage(folder: Path, target: Path, progress: Progress | None = None) -> Salvaged:
    with ExitStack() as stack:
        with explained(folder):
            pages = _open_pages(folder, stack)
        with explained(target):
            require_empty(target)
            target.mkdir(parents=True, exist_ok=True)
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=target)))
            found = stack.enter_context(closing(sqlite3.connect(scratch / "found")))
            if not _gather(pages, found, progress):
                raise InputError(f"{folder / JOURNAL}: no journal entry can be read in it.")
            return _Rebuilder(target, stack).rebuild(map(Entry._make, found.execute("SELECT * FROM found ORDER BY id")))


def _open_pages(folder: Path, stack: ExitStack) -> Pages:
    path = require_journal(folder)
    if os.access(folder, os.W_OK):  # pages that are being written would look like holes
        stack.enter_context(take_lock(folder))
    log = path.with_name(path.name + "-wal")
    file = stack.enter_context(path.open("rb"))
    header = file.read(100)
    if header.startswith(_HEADER) and int.from_bytes(header[68:72]) == database.APPLICATION_ID:
        database.check_format(folder, database.APPLICATION_ID, max(int.from_bytes(header[60:64]), 1))
    return Pages(file, stack.enter_context(log.open("rb")) if log.exists() else None)


def _gather(pages: Pages, found: sqlite3.Connection, progress: Progress | None) -> int:
    """Sort the entries on disk, as there may be millions. Returns how many there are."""
    found.executescript(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
        "CREATE TABLE found (id INTEGER PRIMARY KEY, board, seq, t_ms, game, about, kind, body, hash)"
    )
    numbers = pages.numbers()
    for done, number in enumerate(numbers, start=1):
        found.executemany("INSERT OR IGNORE INTO found VALUES (?,?,?,?,?,?,?,?,?)", _entries_on(pages, number))
        if progress is not None:
            progress(done, len(numbers))
    return found.total_changes


def _entries_on(pages: Pages, number: int) -> Iterator[Entry]:
    for id, values in pages.rows(number):
        match values:
            case [None, bytes(board), int(seq), int(t_ms), int(game), about, bytes(kind), bytes(body), bytes(hash)]:
                row = (id, board.decode(errors="replace"), seq, t_ms, game, about, kind.decode(errors="replace"))
                if (entry := Entry._make((*row, body, hash))).is_well_formed():
                    yield entry


@dataclass
class _Stream:
    """One of the old journal's streams, as far as it has been read."""

    last_good: Entry | None = None
    seq: int = 0
    hashes: tuple[bytes, ...] = (NO_HASH,)
    """What the next entry may be chained to. After a bad entry, either its hash or the rest of it may be whole."""
    lost_before: int = 0
    """How many entries the whole journal had lost by then."""

    def admits(self, entry: Entry, lost: int) -> bool:
        if entry.seq == self.seq + 1:
            expected = tuple(map(entry.hash_after, self.hashes))
            good = entry.hash in expected
            self.hashes = (entry.hash,) if good else (entry.hash, expected[0])
        elif 1 < entry.seq - self.seq <= lost - self.lost_before + 1:
            good, self.hashes = False, (entry.hash,)  # the hash before it is gone, so it serves only to check the next
        else:
            return False
        self.seq, self.lost_before = entry.seq, lost
        return good and _is_readable(entry)


def _is_readable(entry: Entry) -> bool:
    with suppress(msgspec.MsgspecError, ValueError):
        content_of(entry)
        return entry.kind != CHECKPOINT or bool(decode_checkpoint(entry.body))
    return False


class _Rebuilder:
    def __init__(self, target: Path, stack: ExitStack) -> None:
        database.create(target / JOURNAL)
        self._database = stack.enter_context(closing(database.open_to_write(target)))
        self._key = load_or_make_key(target)
        self._chain = Chain()
        self._group: list[Entry] = []
        self._result = Salvaged()
        self._old: Statement | None = None
        self._anchor_lost = False

    def rebuild(self, entries: Iterator[Entry]) -> Salvaged:
        result, streams, last_id = self._result, dict[str, _Stream](), 0
        self._add(HALL, 0, 0, KEY, {"fingerprint": fingerprint(self._key.public_key().public_bytes_raw())})
        for entry in entries:
            stream = streams.setdefault(entry.board, _Stream())
            if not stream.admits(entry, entry.id - 1 - result.kept):
                continue
            self._mark_hole(stream.last_good, entry)
            self._copy(entry)
            stream.last_good, last_id = entry, entry.id
            result.kept += 1
        result.lost = last_id - result.kept
        if self._old is not None:
            result.fingerprint, result.head = self._old.fingerprint, self._old.head
        self._add(HALL, self._chain.latest_ms, 0, SALVAGE, result)
        self._commit()
        return result

    def _mark_hole(self, before: Entry | None, after: Entry) -> None:
        missing = after.seq - 1 - (before.seq if before else 0)
        if not missing:
            return
        loss = Loss((before or after).t_ms, after.t_ms, unreadable=missing)
        games = {(before or after).game} | (set() if after.kind == "game" else {after.game})
        for game in sorted(games):
            self._add(after.board, loss.from_ms, game, LOST, loss)
        if after.board == HALL:
            self._anchor_lost = True
        elif after.board not in self._result.boards_with_gaps:
            self._result.boards_with_gaps.append(after.board)

    def _copy(self, entry: Entry) -> None:
        if entry.kind == CHECKPOINT:
            self._old = decode_checkpoint(entry.body).statement
            if self._anchor_lost:  # a start or a clock jump may have been in the hole; a checkpoint also gives UTC
                self._add(HALL, entry.t_ms, 0, START, Anchor(self._old.t_ms, self._old.utc_ms, 0, "", ""))
                self._anchor_lost = False
        elif entry.kind not in (KEY, STOP):
            draft = (0, entry.board, entry.t_ms, entry.game, entry.about, entry.kind, entry.body)
            self._group.append(self._chain.add(draft))
        self._chain.latest_ms = max(self._chain.latest_ms, entry.t_ms)
        if len(self._group) >= _GROUP_ENTRIES:
            self._commit()

    def _add(self, board: str, t_ms: int, game: int, kind: str, content: object) -> None:
        self._group.append(self._chain.add((0, board, t_ms, game, None, kind, encode(content))))

    def _commit(self) -> None:
        self._group.append(self._chain.sign(self._key, self._chain.latest_ms, SystemClocks().utc_ms()))
        database.commit(self._database, self._group)
        self._group = []
