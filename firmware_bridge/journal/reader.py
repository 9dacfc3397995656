"""Reading a journal, from any thread or process, while it is being written or from a read-only copy."""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from itertools import filterfalse
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import msgspec

from firmware_bridge.journal import queries
from firmware_bridge.journal.database import open_to_read
from firmware_bridge.journal.entries import (
    CHECKPOINT,
    CLOCK_JUMP,
    COLUMNS,
    INPUT,
    LOST,
    NOTE,
    RAW,
    RECORD_KINDS,
    START,
    Entry,
    Loss,
    Note,
    Raw,
    utc_time,
)
from firmware_bridge.journal.folder import JOURNAL, DamagedError, explained, identity
from firmware_bridge.journal.signing import decode_checkpoint
from firmware_bridge.model.ids import game_id, split_game_id
from firmware_bridge.model.inputs import Input
from firmware_bridge.model.records import Game, Move, Record, Retract, Touch
from firmware_bridge_drivers.readings import Gap

decode_record = msgspec.json.Decoder(Record).decode
_decode_records = msgspec.json.Decoder(Record).decode_lines
_decode_input = msgspec.json.Decoder(Input).decode

Event = tuple[str, Record | Note | Loss]
"""What a log for people tells of, and its stream."""

_PAGE_ENTRIES = 2000
"""Long reads go in pages, because a query that is left open makes the writer's log grow."""


def _one_of(kinds: Iterable[str]) -> str:
    return "kind IN ({})".format(", ".join(f"'{kind}'" for kind in kinds))


def _records_of(types: Iterable[type] | None) -> str:
    return _one_of(RECORD_KINDS[each] for each in (RECORD_KINDS if types is None else types))


def input_of(entry: Entry) -> Input | Raw | None:
    """What an entry gives a replay. Lost input is a gap."""
    if entry.kind == INPUT:
        decoded: Input = _decode_input(entry.body)
        return decoded
    if entry.kind == RAW:
        return Raw(entry.t_ms, entry.body)
    if entry.kind == LOST and msgspec.json.decode(entry.body, type=Loss).breaks_replay:
        return Gap(entry.t_ms, "unrecorded")
    return None


def content_of(entry: Entry) -> Record | Input | Raw | Note | Loss | None:
    """What an entry holds; None for a checkpoint. Raises msgspec.MsgspecError if it is not what its kind says."""
    if entry.kind == CHECKPOINT:
        return None
    if entry.kind == LOST:
        return msgspec.json.decode(entry.body, type=Loss)
    if entry.kind.startswith(NOTE):
        return Note(entry.t_ms, entry.kind.removeprefix(NOTE), msgspec.json.decode(entry.body, type=dict[str, Any]))
    record: Record | Input | Raw = input_of(entry) or decode_record(entry.body)
    return record


def events_of(entries: Iterable[Entry]) -> Iterator[Event]:
    for entry in entries:
        if isinstance(content := content_of(entry), Record | Note | Loss):
            yield entry.board, content


class Reader:
    """Opens a data folder or raises InputError, as its methods do on meeting damage. One thread at a time may use it.

    Each call sees all that is committed by then. A board or game that is not there gives nothing.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._anchors: list[tuple[int, int]] = []
        self._resources = ExitStack()
        self._open()

    def _open(self) -> None:
        self._file = identity(self.folder / JOURNAL)
        with explained(self.folder), ExitStack() as stack:
            self._database = open_to_read(self.folder, stack)
            self._resources.close()
            self._resources = stack.pop_all()

    def _follow(self) -> None:
        """A writer puts a deleted journal back as a new file. Whoever waits for new entries must look there."""
        if identity(self.folder / JOURNAL) not in (self._file, None):
            self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def boards(self) -> list[str]:
        """In order of first sight."""
        with self.reading() as database:
            return queries.board_names(database)

    def game_ids(self, board: str) -> list[str]:
        """Oldest first, with `<board>.g0` if anything came before the first game."""
        with self.reading() as database:
            return [game_id(board, number) for number in queries.game_numbers(database, board)]

    def games(self, board: str | None = None) -> list[Game]:
        """The `game` records of one board or of all, board by board and oldest first."""
        if board is None:
            return [game for name in self.boards() for game in self.games(name)]
        first = "SELECT body FROM entries WHERE board = ? AND game = ? AND kind = 'game' ORDER BY seq LIMIT 1"
        with self.reading() as database:
            rows = [database.execute(first, (board, each)).fetchone() for each in queries.game_numbers(database, board)]
            return [msgspec.json.decode(row[0], type=Game) for row in rows if row]

    def game_records(self, game: str, types: Iterable[type] | None = None) -> list[Record]:
        """A game's records in order, with rulings and results that named it later. `types` are record classes."""
        wanted = _records_of(types)
        # One row for the whole game: fetching a row each would wait for the GIL thousands of times beside a busy loop.
        lines = "SELECT CAST(group_concat(body, char(10)) AS BLOB) FROM (SELECT body FROM entries"
        with self.reading() as database:
            parts = database.execute(
                f"SELECT ({lines} WHERE board = ?1 AND game = ?2 AND {wanted} AND about IS NULL ORDER BY seq)),"
                f" ({lines} INDEXED BY by_earlier_game WHERE board = ?1 AND about = ?2 AND {wanted} ORDER BY id))",
                split_game_id(game),
            ).fetchone()
            return [record for part in parts if part for record in _decode_records(part)]

    def latest_records(self, board: str) -> list[Record]:
        """The records of the board's latest game without its touches, for `Referee.resume` or a BoardLedger."""
        with self.reading() as database:
            game = game_id(board, queries.latest_game_number(database, board))
        return _without_stranded_moves(self.game_records(game, RECORD_KINDS.keys() - {Touch}))

    def games_changed_after(self, cursor: int) -> list[str]:
        """The ids of the games that have a record after entry `cursor`, an earlier `last_id()`."""
        with self.reading() as database:
            rows = database.execute(
                f"SELECT DISTINCT board, coalesce(about, game) FROM entries NOT INDEXED"
                f" WHERE id > ? AND {_records_of(None)}",
                (cursor,),
            )
            return [game_id(*row) for row in rows]

    def records(self, board: str | None = None, types: Iterable[type] | None = None) -> Iterator[Record]:
        """The records of one board or of all, in the order in which they were shown."""
        with self.reading():
            yield from map(decode_record, self.lines(board, types))

    def lines(self, board: str | None = None, types: Iterable[type] | None = None) -> Iterator[bytes]:
        """As `records`, but the JSON as it was stored."""
        wanted = _records_of(types)
        return (entry.body for entry in (self.all(wanted) if board is None else self.stream(board, where=wanted)))

    def events(self, board: str | None = None, game: str | None = None) -> Iterator[Event]:
        """Records and losses in order: of a game, of a board, or of all boards with the hall's notes among them."""
        wanted = f"NOT {_one_of([INPUT, RAW, CHECKPOINT])}"
        with self.reading():
            if game is not None:
                yield from events_of(self.stream(*split_game_id(game), where=f"{wanted} AND about IS NULL"))
                yield from events_of(self.late_entries(*split_game_id(game)))
            else:
                yield from events_of(self.all(wanted) if board is None else self.stream(board, where=wanted))

    def inputs(self, board: str, game: str | None = None, raw: bool = False) -> Iterator[Input | Raw]:
        """What went into a board's referee, in all or while one game was on it; with `raw`, the bytes as well."""
        number = None if game is None else split_game_id(game)[1]
        with self.reading():
            for entry in self.stream(board, number, _one_of([INPUT, LOST, RAW] if raw else [INPUT, LOST])):
                if (item := input_of(entry)) is not None:
                    yield item

    def losses(self, game: str) -> list[Loss]:
        """What the game lost to a full disk or to damage."""
        marks = self.stream(*split_game_id(game), where=_one_of([LOST]))
        with self.reading():
            return [msgspec.json.decode(mark.body, type=Loss) for mark in marks]

    def notes(self, topic: str) -> list[Note]:
        """A topic's notes, oldest first.

        The journal's own topics are `start`, `stop`, `key`, `clock-jump` (with `jump_ms`), `outage` (with `from_ms`,
        `to_ms`, `cause` and `shed`) and `salvage`.
        """
        with self.reading() as database:
            rows = database.execute(
                f"SELECT t_ms, body FROM entries WHERE {queries.IN_HALL} AND kind = ? ORDER BY seq", (NOTE + topic,)
            )
            return [Note(t_ms, topic, msgspec.json.decode(body, type=dict[str, Any])) for t_ms, body in rows]

    def last_note(self, topic: str) -> Note | None:
        with self.reading() as database:
            entry = queries.last_in_hall(database, NOTE + topic)
            return entry and Note(entry.t_ms, topic, msgspec.json.decode(entry.body, type=dict[str, Any]))

    def remembered(self, topic: str) -> dict[str, Any]:
        """The latest value that `Writer.remember` gave each key."""
        latest = {note.content["key"]: note.content["value"] for note in self.notes(topic)}
        return {key: value for key, value in latest.items() if value is not None}

    def utc(self, t: float) -> datetime:
        """What the system clock said at a record's `t`, by the starts and jumps recorded when this was first called."""
        if not self._anchors:
            notes = [note for kind in (START, CLOCK_JUMP) for note in self.notes(kind.removeprefix(NOTE))]
            self._anchors = sorted((note.content["t_ms"], note.content["utc_ms"]) for note in notes) or [(0, 0)]
        t_ms = round(t * 1000)
        anchor_ms, utc_ms = self._anchors[max(bisect_right(self._anchors, t_ms, key=itemgetter(0)) - 1, 0)]
        return utc_time(utc_ms + t_ms - anchor_ms)

    def seal(self) -> "Seal | None":
        """The latest checkpoint. None if nothing has been written."""
        with self.reading() as database:
            entry = queries.last_in_hall(database, CHECKPOINT)
            if entry is None:
                return None
            statement = decode_checkpoint(entry.body).statement
            return Seal(statement.fingerprint, statement.head, self.last_id() - entry.id)

    def last_id(self) -> int:
        self._follow()
        with self.reading() as database:
            return database.execute("SELECT max(id) FROM entries").fetchone()[0] or 0

    def entries_after(self, cursor: int, limit: int = _PAGE_ENTRIES) -> list[Entry]:
        """Committed entries of all streams in commit order. The next cursor is the last one's id; the first is 0."""
        self._follow()
        return self.select("id > ? ORDER BY id LIMIT ?", cursor, limit)

    # The rest works on rows, for callers that know the format in docs/journal.md.

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """The connection. Failures inside become InputError."""
        with explained(self.folder):
            try:
                yield self._database
            except msgspec.MsgspecError as error:
                raise DamagedError(self.folder, f"an entry cannot be read: {error}") from error

    def select(self, where: str, *values: object) -> list[Entry]:
        entries = self._rows(where, *values)
        for entry in filterfalse(Entry.is_well_formed, entries):
            raise DamagedError(self.folder, f"{entry} holds an impossible value")
        return entries

    def _rows(self, where: str, *values: object) -> list[Entry]:
        with self.reading() as database:
            return list(map(Entry._make, database.execute(f"SELECT {COLUMNS} FROM entries WHERE {where}", values)))

    def stream(self, board: str, number: int | None = None, where: str = "1") -> Iterator[Entry]:
        """A board's entries, in all or while one game was on it."""
        with self.reading() as database:
            numbers = queries.game_numbers(database, board) if number is None else [number]
        query = f"board = ? AND game = ? AND seq > ? AND {where} ORDER BY seq LIMIT {_PAGE_ENTRIES}"
        for game in numbers:
            seq = 0
            while page := self.select(query, board, game, seq):
                yield from page
                seq = page[-1].seq

    def late_entries(self, board: str, number: int) -> list[Entry]:
        """The entries that named a game after the next had begun."""
        return self.select("board = ? AND about = ? ORDER BY id", board, number)

    def all(self, where: str = "1") -> Iterator[Entry]:
        """The entries that are committed at the first step, in commit order."""
        cursor, end = 0, self.last_id()
        while page := self.select(f"id > ? AND id <= ? AND {where} ORDER BY id LIMIT {_PAGE_ENTRIES}", cursor, end):
            yield from page
            cursor = page[-1].id


class Seal(msgspec.Struct, frozen=True):
    """What to print or write down, for `verify --fingerprint` and `--head`."""

    fingerprint: str
    head: str
    unsigned: int
    """How many entries came after the head and are not signed yet."""


def _without_stranded_moves(records: list[Record]) -> list[Record]:
    """Where moves were lost, later ones follow from nothing that is recorded, and a game cannot be rebuilt on them."""
    kept, plies = [], 0
    for record in records:
        if type(record) is Move:
            if record.ply > plies + 1:
                continue
            plies = record.ply
        elif type(record) is Retract:
            plies = min(plies, record.ply - 1)
        kept.append(record)
    return kept
