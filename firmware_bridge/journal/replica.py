"""A checked, exact copy of another machine's journal. It is an ordinary data folder with no key."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from firmware_bridge.errors import InputError
from firmware_bridge.journal.chain import BadEntryError, Chain
from firmware_bridge.journal.entries import CHECKPOINT, COLUMNS, RAW, Entry
from firmware_bridge.journal.folder import KEY_FILE, DamagedError, explained
from firmware_bridge.journal.store import Store


class HoleError(BadEntryError):
    """Entries are missing between the replica's last and those offered. Send again from its cursor."""


class NewKeyError(BadEntryError):
    """The station signs with another key than before, as it does after a backup is restored."""


class Replica:
    """Blocking, for one thread at a time. Pins the first key seen. Raises InputError for a folder or disk fault."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if (folder / KEY_FILE).exists():
            raise InputError(f"{folder} holds a journal with a key of its own, and cannot take another's entries.")
        self._store = Store(folder)
        self._chain: Chain | None = self._store.open(self._load)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def cursor(self) -> int:
        """The id of the last entry held, for `Reader.entries_after` at the station."""
        return self._current().last_id

    @property
    def fingerprint(self) -> str | None:
        signed = self._current().signed
        return None if signed is None else signed.fingerprint

    def append(self, entries: Iterable[Entry], accept_new_key: bool = False) -> list[Entry]:
        """Check and commit the entries that are new, and return those. On BadEntryError nothing is stored.

        A batch may be cut anywhere.
        """
        if not self._store.is_in_place():
            self._store.put_back()
        chain, pinned = self._current(), self.fingerprint
        held, new = chain.last_id, []
        self._chain = None  # if this fails half way, the chain is read again from what is stored
        with explained(self.folder):
            for entry in entries:
                if entry.id <= held:
                    self._compare(entry)
                    continue
                if entry.id > chain.last_id + 1:
                    raise HoleError(f"entries {chain.last_id + 1} to {entry.id - 1} are missing before {entry}")
                chain.check(entry)
                _require_text(entry)
                if entry.kind == CHECKPOINT and chain.signed is not None and not accept_new_key:
                    pinned = pinned or chain.signed.fingerprint
                    if chain.signed.fingerprint != pinned:
                        raise NewKeyError(f"{entry} is signed by key {chain.signed.fingerprint}, not by {pinned}")
                new.append(entry)
            if new:
                self._store.commit(new)
                self._store.sweep()
        self._chain = chain
        return new

    def _compare(self, entry: Entry) -> None:
        held = self._store.connection.execute(f"SELECT {COLUMNS} FROM entries WHERE id = ?", (entry.id,)).fetchone()
        if held != entry:
            raise BadEntryError(f"{entry} differs from the one received before: this is another journal, or a fork")

    def _current(self) -> Chain:
        if self._chain is None:
            with explained(self.folder):
                self._chain = self._load(self._store.connection)
        return self._chain

    def _load(self, connection: sqlite3.Connection) -> Chain:
        try:
            return Chain.at_end_of(connection)
        except BadEntryError as error:
            raise DamagedError(self.folder, error) from error


def _require_text(entry: Entry) -> None:
    try:
        if entry.kind != RAW:
            entry.body.decode()
    except UnicodeDecodeError as error:
        raise BadEntryError(f"{entry} is not text") from error
