"""What a journal holds, and how each entry is chained to the one before it in its stream."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any, NamedTuple, get_args

import msgspec

from firmware_bridge.model.records import Record

HALL = ""
"""The stream for what concerns no one board. No board may have this name."""

NO_HASH = bytes(32)
"""What the first entry of a stream is chained to."""

# An entry's kind is one of these, or the `type` of the record that it holds.
INPUT = "input"
RAW = "raw"
LOST = "lost"
CHECKPOINT = "checkpoint"
NOTE = "note:"  # and a topic
START = NOTE + "start"
STOP = NOTE + "stop"
KEY = NOTE + "key"
CLOCK_JUMP = NOTE + "clock-jump"
OUTAGE = NOTE + "outage"
SALVAGE = NOTE + "salvage"

RECORD_KINDS: dict[type, str] = {each: each.__struct_config__.tag for each in get_args(Record)}

_COLUMN_TYPES = {(int, str, int, int, int, about, str, bytes, bytes) for about in (int, type(None))}
_TIMES_MS = range(-(2**44), 2**47)
"""Those that can be shown as a date."""

encode = msgspec.json.Encoder().encode


class Raw(msgspec.Struct, frozen=True):
    """Bytes from a port, kept beside the readings made from them."""

    t_ms: int
    data: bytes


class Note(msgspec.Struct, frozen=True):
    t_ms: int
    topic: str
    content: dict[str, Any]


class Loss(msgspec.Struct):
    """Entries of one game that never reached the disk, or could not be salvaged."""

    from_ms: int
    to_ms: int
    raw: int = 0
    inputs: int = 0
    records: int = 0
    unreadable: int = 0
    """Entries of unknown kind, lost to damage."""

    @property
    def breaks_replay(self) -> bool:
        return bool(self.inputs or self.records or self.unreadable)


UnchainedEntry = tuple[int, str, int, int, int | None, str, bytes]
"""An entry that has no place in the chain yet: a serial that gives its order, and `board`, `t_ms`, `game`, `about`,
`kind` and `body` as below. A plain tuple, because a hall makes thousands a second."""


class Entry(NamedTuple):
    """One row of the journal."""

    id: int
    """Its place in commit order, from 1, with no holes."""
    board: str
    seq: int
    """Its place in the board's stream, from 1, with no holes."""
    t_ms: int
    game: int
    """The number of the game that was on the board."""
    about: int | None
    """The number of an earlier game, if the record names one."""
    kind: str
    body: bytes
    hash: bytes

    def hash_after(self, previous: bytes) -> bytes:
        """What `hash` must be if the stream's previous entry has that hash."""
        return link(previous, self[:7], self.body)

    def is_well_formed(self) -> bool:
        """SQLite holds any value in any column, and a damaged or edited file may."""
        return tuple(map(type, self)) in _COLUMN_TYPES and self.t_ms in _TIMES_MS

    def __str__(self) -> str:
        stream = "the hall" if self.board == HALL else f"board {self.board!r}"
        return f"entry {self.id} ({stream}, record {self.seq!r}, {self.kind!r})"


COLUMNS = "id, board, seq, t_ms, game, about, kind, CAST(body AS BLOB), hash"
"""Selects an Entry."""


def link(previous: bytes, header: tuple[object, ...], body: bytes) -> bytes:
    return sha256(previous + encode(header) + body).digest()


def utc_time(utc_ms: int) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=utc_ms)
