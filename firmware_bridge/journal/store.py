"""A data folder as its one writer holds it: locked, open for writing, and put back if it is taken away.

On Linux and macOS an open file can be deleted or moved, and writing to it goes on without an error. All that was
committed can still be read through the open connection, so it is copied to where it belongs.
"""

import sqlite3
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TypeVar

from firmware_bridge.journal import database
from firmware_bridge.journal.entries import Entry
from firmware_bridge.journal.folder import JOURNAL, UNFINISHED, explained, identity, put_in_place, take_lock

T = TypeVar("T")

_FILES = (JOURNAL, JOURNAL + "-wal", JOURNAL + "-shm")
_SWEEP = "PRAGMA wal_checkpoint(PASSIVE)"
_SWEEP_EVERY_PAGES = 15_000
"""Every few seconds in a big hall. Each board's page of the index is copied once, however often it was written."""
_PAGES_A_COMMIT = 3
"""And at most about one for each entry, since each board has a page of the index to itself."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = ExitStack()
        self._unswept_pages = 0
        self._sweeper: threading.Thread | None = None

    def open(self, inspect: Callable[[sqlite3.Connection], T]) -> T:
        """Lock the folder, and open it for writing if `inspect` finds nothing wrong. Raises InputError."""
        with explained(self.folder), ExitStack() as lock:
            with ExitStack() as stack:
                found = inspect(database.claim(self.folder, lock, stack))
                self._connect()  # before the reader closes, so that the last connection is one that can tidy up
            self._lock = lock.pop_all()
        return found

    def close(self) -> None:
        self._await_sweeper()
        with self._lock, suppress(sqlite3.Error):
            self.connection.close()

    def commit(self, entries: Sequence[Entry]) -> None:
        database.commit(self.connection, entries)
        self._unswept_pages += _PAGES_A_COMMIT + len(entries)

    def sweep(self) -> None:
        """Keep the write-ahead log short. Call it after each commit, once those who wait for that have been told.

        SQLite would copy the log into the file inside one commit in about thirty, and hold an alert up for 20 ms. So
        another thread copies the bulk, and this one only what was committed meanwhile.
        """
        if self._sweeper is not None:
            if not self._sweeper.is_alive():
                self.sweep_now()
        elif self._unswept_pages >= _SWEEP_EVERY_PAGES:
            self._sweeper = threading.Thread(target=self._sweep_apart, name="journal sweeper", daemon=True)
            self._sweeper.start()

    def sweep_now(self) -> None:
        """A log that has been copied to its end is used again from its start, which needs no more of the disk."""
        self._await_sweeper()
        self._unswept_pages = 0
        with suppress(sqlite3.Error):  # whatever is wrong, the next commit meets it too
            self.connection.execute(_SWEEP)

    def _sweep_apart(self) -> None:
        # Only once, and only on a log with new commits: SQLite can lose a commit that starts the log afresh while a
        # second connection begins to copy it.
        with suppress(sqlite3.Error):
            if self.is_in_place():
                with closing(database.open_to_write(self.folder)) as connection:
                    connection.execute(_SWEEP)

    def _await_sweeper(self) -> None:
        if self._sweeper is not None:
            self._sweeper.join()
            self._sweeper = None

    def is_in_place(self) -> bool:
        return [identity(self.folder / name) for name in _FILES] == self._identities

    def put_back(self) -> None:
        """Raises InputError if the place cannot be had, and may then be tried again."""
        self._await_sweeper()
        with explained(self.folder):
            self._lock.close()
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock.enter_context(take_lock(self.folder))
            unfinished = self.folder / (JOURNAL + UNFINISHED)
            database.copy_pages(self.connection, unfinished)
            self._clear_the_way()
            put_in_place(unfinished, self.folder / JOURNAL)
            displaced = self.connection
            self._connect()
            displaced.close()  # SQLite sees that its file has moved, and leaves the new one's log alone

    def move_beside(self) -> None:
        """The last resort, when another program has taken the folder's place."""
        with explained(self.folder):
            self.folder = Path(tempfile.mkdtemp(prefix=f"{self.folder.name}-rescued-", dir=self.folder.parent))
        self.put_back()

    def _clear_the_way(self) -> None:
        """What is left of ours goes. Another journal, such as a backup that was copied in, is kept."""
        found = [self.folder / name for name in _FILES if (self.folder / name).exists()]
        if identity(self.folder / JOURNAL) in (None, self._identities[0]):
            for path in found:
                path.unlink()
        else:
            aside = Path(tempfile.mkdtemp(prefix="set-aside-", dir=self.folder))
            for path in found:
                path.rename(aside / path.name)

    def _connect(self) -> None:
        self.connection = database.open_to_write(self.folder)
        self._unswept_pages = 0
        self.connection.execute("PRAGMA wal_autocheckpoint = 0")
        self.connection.execute("PRAGMA user_version")  # the first read makes the log
        self._identities = [identity(self.folder / name) for name in _FILES]
