"""The state of a journal's chains: each stream's head, and what the next checkpoint must cover.

One class both makes entries and checks them, so the writer, `verify` and a replica cannot disagree on the rules.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import partial
from hashlib import sha256
from operator import attrgetter

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from firmware_bridge.journal.entries import (
    CHECKPOINT,
    COLUMNS,
    HALL,
    KEY,
    NO_HASH,
    START,
    STOP,
    Entry,
    UnchainedEntry,
    encode,
    link,
)
from firmware_bridge.journal.queries import board_names, last_in_hall
from firmware_bridge.journal.signing import Checkpoint, Statement, decode_checkpoint, merkle_root

SIGNED_AT_ONCE = frozenset({"game", "result", "ruling", START, STOP, KEY})
"""Kinds of entry that are never committed without a checkpoint after them."""
SIGN_EVERY_MS = 5000
SIGN_EVERY_ENTRIES = 20_000
MARK_BYTES = 2

_NO_HEAD = (0, NO_HASH)
_entry_of = partial(tuple.__new__, Entry)
"""As `Entry._make`, in a third of the time."""
_time_of = attrgetter("t_ms")


class BadEntryError(Exception):
    """The message names the first bad entry and what is wrong with it."""


class WrongMarkError(BadEntryError):
    """An entry, known here only by its id, differs from the one that was signed."""

    def __init__(self, id: int, checkpoint: int) -> None:
        self.id = id
        self.problem = (
            f"is not what checkpoint {checkpoint} signed: it was edited, inserted or moved, or an entry just before it "
            "was removed, and the hashes were worked out again"
        )
        super().__init__(f"entry {id} {self.problem}")


class Unsigned:
    """The entries since the last checkpoint."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.since_ms: int | None = None
        self.marks = bytearray()
        self.heads: dict[object, bytes] = {}
        """Each game's last hash, so that its evidence needs nothing of the next; and each late entry's."""
        self.overdue: Entry | None = None
        """The first entry that a writer does not commit unsigned."""

    def extend(self, entries: Iterable[Entry]) -> None:
        marks, heads, due_id = self.marks, self.heads, self.first + SIGN_EVERY_ENTRIES
        for entry in entries:
            id, board, _, t_ms, game, about, kind, _, hash = entry
            marks += hash[:MARK_BYTES]
            heads[board, game] = hash
            if about is not None:
                heads[id] = hash
            if kind == CHECKPOINT:
                continue
            if self.since_ms is None:
                self.since_ms = t_ms
            if kind in SIGNED_AT_ONCE or t_ms - self.since_ms >= SIGN_EVERY_MS or id >= due_id:
                self.overdue = self.overdue or entry

    def root(self) -> bytes:
        return merkle_root(set(self.heads.values()))


class Chain:
    def __init__(self) -> None:
        self.last_id = 0
        self.latest_ms = 0
        self.heads: dict[str, tuple[int, bytes]] = {}
        """By stream, the last sequence number and hash."""
        self.unsigned = Unsigned(1)
        self.signed: Statement | None = None
        """The last checkpoint."""
        self._key_announced: str | None = None
        self._stopped = False

    @classmethod
    def at_end_of(cls, database: sqlite3.Connection) -> "Chain":
        """Take up a journal from its last checkpoint, checking what follows it. Raises BadEntryError."""
        chain = cls()
        last = last_in_hall(database, CHECKPOINT)
        if last is not None:
            chain.signed = _read_checkpoint(last).statement
            for board in [HALL, *board_names(database)]:
                head = database.execute(
                    f"SELECT {COLUMNS} FROM entries WHERE board = ? AND +id < ? ORDER BY game DESC, seq DESC LIMIT 1",
                    (board, last.id),
                ).fetchone()
                if head is not None:
                    entry = _well_formed(Entry(*head))
                    chain.heads[board] = (entry.seq, entry.hash)
            chain.last_id = last.id - 1
            chain._check_link(last)
            chain.unsigned = Unsigned(last.id)
            chain._take(last)
            stop = last_in_hall(database, STOP)
            chain._stopped = stop is not None and stop.id == last.id - 1
        for row in database.execute(f"SELECT {COLUMNS} FROM entries WHERE id > ? ORDER BY id", (chain.last_id,)):
            chain.check(Entry(*row))
        return chain

    def add(self, draft: UnchainedEntry) -> Entry:
        return self.extend([draft])[0]

    def extend(self, drafts: Sequence[UnchainedEntry]) -> list[Entry]:
        entries, heads = [], self.heads
        for id, (_, board, t_ms, game, about, kind, body) in enumerate(drafts, self.last_id + 1):
            seq, previous = heads.get(board, _NO_HEAD)
            header = (id, board, seq + 1, t_ms, game, about, kind)
            hash = link(previous, header, body)
            heads[board] = seq + 1, hash
            entries.append(_entry_of((*header, body, hash)))
        self.last_id += len(entries)
        self.latest_ms = max([self.latest_ms, *map(_time_of, entries)])
        self.unsigned.extend(entries)
        return entries

    def sign(self, key: Ed25519PrivateKey, t_ms: int, utc_ms: int) -> Entry:
        """Add a checkpoint."""
        unsigned, public_key = self.unsigned, key.public_key().public_bytes_raw()
        marks = bytes(unsigned.marks)
        self.signed = Statement(
            self.last_id + 1, unsigned.first, t_ms, utc_ms, unsigned.root(), sha256(marks).digest(), public_key
        )
        self.unsigned = Unsigned(self.signed.id)
        body = encode(Checkpoint(self.signed, key.sign(self.signed.message()), marks))
        return self.add((0, HALL, t_ms, 0, None, CHECKPOINT, body))

    def check(self, entry: Entry) -> None:
        """Take the next entry of a journal that was written elsewhere, or earlier. Raises BadEntryError."""
        self._check_link(entry)
        if entry.kind == CHECKPOINT:
            self._check_checkpoint(entry)
            self.unsigned = Unsigned(entry.id)
        elif self._stopped and entry.kind != START:
            raise BadEntryError(f"{entry} was inserted: it follows a shutdown, with no start between")
        else:
            self._stopped = entry.kind == STOP
            if entry.kind == KEY:
                self._key_announced = entry.body.decode(errors="replace")
        self._take(entry)

    def check_end(self) -> None:
        """Without this, dropping the checkpoints would pass any rewrite off as a tail that is not signed yet."""
        if self.unsigned.overdue is not None:
            raise BadEntryError(
                f"{self.unsigned.overdue} has no checkpoint after it, though it is only ever committed with one: "
                "it was inserted, or the checkpoint was removed"
            )

    def _take(self, entry: Entry) -> None:
        self.last_id = entry.id
        self.heads[entry.board] = (entry.seq, entry.hash)
        if entry.t_ms > self.latest_ms:
            self.latest_ms = entry.t_ms
        self.unsigned.extend((entry,))

    def _check_link(self, entry: Entry) -> None:
        _well_formed(entry)
        seq, previous = self.heads.get(entry.board, _NO_HEAD)
        if entry.id > self.last_id + 1:
            raise BadEntryError(f"entry {self.last_id + 1} is missing: it was removed or moved, and {entry} comes next")
        if entry.id <= self.last_id or entry.seq <= seq:
            raise BadEntryError(f"{entry} was inserted, moved or edited: record {seq + 1} of its stream was due")
        if entry.seq > seq + 1:
            raise BadEntryError(f"{entry} is out of place: record {seq + 1} of its stream was removed or moved")
        if entry.hash != entry.hash_after(previous):
            raise BadEntryError(f"{entry} was edited, inserted or moved: it does not match its hash")

    def _check_checkpoint(self, entry: Entry) -> None:
        checkpoint = _read_checkpoint(entry)
        statement, unsigned = checkpoint.statement, self.unsigned
        if statement.first != unsigned.first:
            raise BadEntryError(
                f"{entry} signs from entry {statement.first}, not {unsigned.first}: "
                "a checkpoint was removed or inserted"
            )
        if checkpoint.marks != unsigned.marks:
            pairs = enumerate(zip(checkpoint.marks, unsigned.marks, strict=False))
            shorter = min(len(checkpoint.marks), len(unsigned.marks))
            differs_at = next((place for place, (signed, found) in pairs if signed != found), shorter)
            raise WrongMarkError(unsigned.first + differs_at // MARK_BYTES, statement.id)
        if statement.root != unsigned.root():
            raise BadEntryError(f"one of entries {unsigned.first} to {entry.id - 1} is not what {entry} signed")
        if (entry.id, entry.board, entry.t_ms, entry.game, entry.about) != (
            statement.id,
            HALL,
            statement.t_ms,
            0,
            None,
        ):
            raise BadEntryError(f"{entry} was edited: its columns differ from what it signs")
        same_key = self.signed is not None and self.signed.key == statement.key
        if not same_key and statement.fingerprint not in (self._key_announced or ""):
            raise BadEntryError(f"{entry} is signed by key {statement.fingerprint}, which the journal never took on")
        self.signed, self._key_announced = statement, None


def _well_formed(entry: Entry) -> Entry:
    if not entry.is_well_formed():
        raise BadEntryError(f"{entry} was edited: a column holds an impossible value")
    return entry


def _read_checkpoint(entry: Entry) -> Checkpoint:
    try:
        checkpoint = decode_checkpoint(entry.body)
    except (msgspec.MsgspecError, ValueError, TypeError) as error:
        raise BadEntryError(f"{entry} was edited: it is not a checkpoint") from error
    statement = checkpoint.statement
    if not statement.is_signed_by(checkpoint.signature) or sha256(checkpoint.marks).digest() != statement.marks_hash:
        raise BadEntryError(f"{entry} was edited: its signature does not hold")
    return checkpoint
