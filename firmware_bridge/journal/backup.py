"""Copying a journal, also while it is being written. The key is never copied."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from firmware_bridge.errors import InputError
from firmware_bridge.journal.folder import (
    JOURNAL,
    STATIONS,
    UNFINISHED,
    explained,
    is_damage,
    put_in_place,
    replicas,
    require_empty,
)
from firmware_bridge.journal.reader import Reader


def back_up(folder: Path, copy: Path) -> None:
    """Make `copy` a data folder that holds what was committed at one moment, and a hub's replicas."""
    _copy_journal(folder, copy)
    # The replicas come second, so that they hold all that the hub's own journal was made from.
    for station, replica in replicas(folder).items():
        _copy_journal(replica, copy / STATIONS / station)


def _copy_journal(folder: Path, copy: Path) -> None:
    unfinished = copy / (JOURNAL + UNFINISHED)
    with Reader(folder) as reader, explained(copy):
        require_empty(copy)
        copy.mkdir(parents=True, exist_ok=True)
        unfinished.touch()
        try:
            with reader.reading() as source:
                _copy_pages(source, unfinished)
            put_in_place(unfinished, copy / JOURNAL)
        finally:
            with suppress(OSError):
                unfinished.unlink(missing_ok=True)


def _copy_pages(source: sqlite3.Connection, path: Path) -> None:
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as target:
            target.execute("PRAGMA journal_mode = OFF")
            source.backup(target)  # in one step, or each new commit would make it start again
    except sqlite3.Error as error:
        if is_damage(error):
            raise
        raise InputError(f"{path.parent}: the copy failed: {error}. Check the disk's free space.") from error
