"""The SQLite file: its schema, its format version, and how it is opened and added to."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path, PurePath
from urllib.parse import quote

from firmware_bridge.errors import InputError
from firmware_bridge.journal.entries import RAW, Entry
from firmware_bridge.journal.folder import (
    JOURNAL,
    UNFINISHED,
    DamagedError,
    admit,
    explained,
    is_damage,
    put_in_place,
    require_journal,
    take_lock,
)
from firmware_bridge.version import __version__

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"FwBr")
PAGE_BYTES = 4096

# `seq` stands before `kind` in the index so that a board adds to one index page in a commit, and a query can still
# pass over unwanted kinds without reading their rows.
_SCHEMA = f"""
PRAGMA page_size = {PAGE_BYTES};
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    board TEXT NOT NULL,
    seq INTEGER NOT NULL,
    t_ms INTEGER NOT NULL,
    game INTEGER NOT NULL,
    about INTEGER,
    kind TEXT NOT NULL,
    body TEXT NOT NULL,
    hash BLOB NOT NULL
);
CREATE INDEX by_game ON entries (board, game, seq, kind);
CREATE INDEX by_earlier_game ON entries (board, about) WHERE about IS NOT NULL;
CREATE TRIGGER no_update BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
PRAGMA journal_mode = WAL;
"""

_ROWS_IN_A_STATEMENT = 100
_CHECK_WHOLE_UP_TO_BYTES = 32 << 20
"""A larger journal would delay a restart. Damage in it is met when those pages are read, or by `verify`."""


def create(path: Path) -> None:
    """Make an empty journal. It appears whole or not at all, so a short file is always a damaged one."""
    unfinished = path.with_name(path.name + UNFINISHED)
    unfinished.unlink(missing_ok=True)
    with closing(sqlite3.connect(unfinished, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + _SCHEMA)
    put_in_place(unfinished, path)


def prepare_folder(folder: Path) -> None:
    """Make a new or empty folder ours, or check that it is. Call it before keeping a file of your own there."""
    with explained(folder):
        admit(folder)
        if not (folder / JOURNAL).exists():
            with take_lock(folder):
                _create_if_missing(folder)
        with ExitStack() as stack:
            open_to_read(folder, stack)


def _create_if_missing(folder: Path) -> None:
    if not (folder / JOURNAL).exists():
        create(folder / JOURNAL)


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host, so a network share's stays in the path: `file:////host/share/journal.sqlite`."""
    return "file:///" + quote(os.fsencode(path.as_posix().removeprefix("/")), safe="/:")


def _connect(path: Path, options: str) -> sqlite3.Connection:
    address = f"{sqlite_uri(path.resolve())}?{options}"
    database = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False, timeout=10)
    try:
        database.execute("PRAGMA trusted_schema = OFF")  # the file may come from anyone
        database.execute("PRAGMA user_version")
    except Exception:
        database.close()
        raise
    return database


def _connect_to_read(path: Path, stack: ExitStack) -> sqlite3.Connection:
    try:
        return _connect(path, "mode=ro")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (
            sqlite3.SQLITE_CANTOPEN,
            sqlite3.SQLITE_READONLY,
            sqlite3.SQLITE_IOERR,
        ):
            raise
    # SQLite could not make its shared-memory file: the folder is read-only or its disk is full, and nobody is writing.
    log = path.with_name(path.name + "-wal")
    if not log.exists() or log.stat().st_size == 0:
        return _connect(path, "immutable=1")
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    for each in (path, log):
        shutil.copyfile(each, scratch / each.name)
    return _connect(scratch / path.name, "mode=ro")


def check_format(folder: Path, application_id: int, version: int) -> None:
    if application_id != APPLICATION_ID:
        raise InputError(f"{folder} is not a Firmware Bridge data folder: its {JOURNAL} is another program's database.")
    if version > FORMAT:
        raise InputError(
            f"{folder / JOURNAL} has journal format {version}, which is newer than format {FORMAT} of this release "
            f"({__version__}). Upgrade Firmware Bridge to open it."
        )
    if version < 1:
        raise DamagedError(folder, "it has no format version")


def open_to_read(folder: Path, stack: ExitStack) -> sqlite3.Connection:
    """A connection that cannot change the journal. It closes with the stack."""
    path = require_journal(folder)
    if path.stat().st_size == 0:  # SQLite would take it for new, and delete its write-ahead log
        raise DamagedError(folder, "the file is empty")
    database = stack.enter_context(closing(_connect_to_read(path, stack)))
    check_format(folder, *database.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone())
    return database


def claim(folder: Path, lock: ExitStack, stack: ExitStack) -> sqlite3.Connection:
    """Lock the folder and check its journal. Returns a connection that only reads, and closes with `stack`."""
    admit(folder)
    if (folder / JOURNAL).exists():
        with ExitStack() as look:  # leave no lock file in a folder that turns out not to be ours
            open_to_read(folder, look)
    lock.enter_context(take_lock(folder))
    _create_if_missing(folder)
    database = open_to_read(folder, stack)
    if (folder / JOURNAL).stat().st_size <= _CHECK_WHOLE_UP_TO_BYTES:
        check_pages(folder, database, "quick_check")
    return database


def check_pages(folder: Path, database: sqlite3.Connection, pragma: str) -> None:
    (verdict,) = database.execute(f"PRAGMA {pragma}(1)").fetchone()
    if verdict != "ok":
        raise DamagedError(folder, verdict.splitlines()[-1])


def check_schema(folder: Path, database: sqlite3.Connection) -> None:
    """A changed table or index could show readers something else than `verify` saw. The triggers only guard slips."""
    query = "SELECT name, sql FROM sqlite_master WHERE type IN ('table', 'index', 'view')"
    found = dict(database.execute(query).fetchall())
    with closing(sqlite3.connect(":memory:")) as model:
        for name, sql in model.executescript(_SCHEMA).execute(query):
            if found.get(name) != sql:
                raise DamagedError(folder, f"the definition of {name!r} was changed")


def open_to_write(folder: Path) -> sqlite3.Connection:
    database = _connect(folder / JOURNAL, "mode=rw")
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -8000;"
        "PRAGMA temp_store = MEMORY; PRAGMA busy_timeout = 1000; PRAGMA journal_size_limit = 67108864;"
    )
    return database


def copy_pages(source: sqlite3.Connection, path: Path) -> None:
    """Copy what is committed at one moment to a new file. A copy that fails leaves nothing."""
    path.unlink(missing_ok=True)
    path.touch()
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as target:
            target.execute("PRAGMA journal_mode = OFF")
            source.backup(target)  # in one step, or each new commit would make it start again
    except sqlite3.Error as error:
        path.unlink(missing_ok=True)
        if is_damage(error):
            raise
        raise InputError(f"{path.parent}: the copy failed: {error}. Check the disk's free space.") from error


@cache
def _insert_statement(rows: int) -> str:
    return "INSERT INTO entries VALUES " + ",".join(["(?,?,?,?,?,?,?,?,?)"] * rows)


def _insert(database: sqlite3.Connection, entries: Sequence[Entry]) -> None:
    values: list[object] = []
    for id, board, seq, t_ms, game, about, kind, body, hash in entries:
        # The sqlite3 module binds a bytearray at once, but first looks for an adapter for bytes.
        content = bytearray(body) if kind == RAW else body.decode()
        values += id, board, seq, t_ms, game, about, kind, content, bytearray(hash)
    database.execute(_insert_statement(len(entries)), values)


def commit(database: sqlite3.Connection, entries: Sequence[Entry]) -> None:
    """Add all the entries or none.

    The usual commit is one statement: the sqlite3 module gives up the GIL at each, and a busy loop is slow to hand it
    back.
    """
    if len(entries) <= _ROWS_IN_A_STATEMENT:
        _insert(database, entries)
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        for first in range(0, len(entries), _ROWS_IN_A_STATEMENT):
            _insert(database, entries[first : first + _ROWS_IN_A_STATEMENT])
