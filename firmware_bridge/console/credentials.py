"""Who may use the console. Only hashes are stored, in a database that `access` may change while `run` is serving."""

import hashlib
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from firmware_bridge.errors import InputError

Role = Literal["link", "arbiter", "display"]
"""A `link` is an arbiter's credential that lapses, and that each browser exchanges for one of its own."""

LINK_HOURS = 24
_FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS credentials (id TEXT PRIMARY KEY, hash TEXT UNIQUE NOT NULL, credential BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = {_FORMAT};
"""


class Credential(msgspec.Struct, frozen=True):
    id: str
    role: Role
    created: float
    """Unix time, as is `expires`."""
    name: str = ""
    board: str | None = None
    """The one board that a display may see."""
    sections: tuple[str, ...] = ()
    """The sections that an arbiter looks after; none means all."""
    expires: float | None = None
    link: str | None = None
    """The link that it came from. Revoking that revokes this."""

    @property
    def lapsed(self) -> bool:
        return self.expires is not None and time.time() > self.expires


def token_hash(token: str) -> str:
    """Tokens are 192 random bits, so a fast hash is as good as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def private_folder(data: Path) -> Path:
    folder = data / "console"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


class Credentials:
    """The store in a data folder. Every method blocks, and raises InputError if the store cannot be used."""

    def __init__(self, data: Path) -> None:
        self._data = data

    def issue(
        self, role: Role, name: str = "", *, board: str | None = None, link: str | None = None, hours: int = LINK_HOURS
    ) -> tuple[Credential, str]:
        """A new credential and its token, which cannot be had again. Only a link lapses, after `hours`."""
        token, now = secrets.token_urlsafe(24), time.time()
        expires = now + hours * 3600 if role == "link" else None
        with self._open() as db:
            known = self._read(db).values()
            if link is not None and all(each.id != link for each in known):
                raise InputError(f"the link {link} has been revoked")
            in_use = {each.link for each in known}
            self._delete(db, [each for each in known if each.lapsed and each.id not in in_use])
            credential = Credential(secrets.token_hex(4), role, now, name, board, expires=expires, link=link)
            row = (credential.id, token_hash(token), msgspec.json.encode(credential))
            db.execute("INSERT INTO credentials VALUES (?, ?, ?)", row)
        return credential, token

    def by_hash(self) -> dict[str, Credential]:
        """All credentials, oldest first."""
        with self._open(writing=False) as db:
            return self._read(db)

    def update(self, credential: Credential) -> None:
        """Save a new name or sections. A revoked credential stays revoked."""
        with self._open() as db:
            row = (msgspec.json.encode(credential), credential.id)
            db.execute("UPDATE credentials SET credential = ? WHERE id = ?", row)

    def revoke(self, id: str) -> list[Credential]:
        """Remove a credential and all that joined by it. Returns what was removed."""
        with self._open() as db:
            revoked = [each for each in self._read(db).values() if id in (each.id, each.link)]
            self._delete(db, revoked)
        return revoked

    def remember_address(self, url: str) -> None:
        with self._open() as db:
            db.execute("INSERT OR REPLACE INTO facts VALUES ('address', ?)", (url,))

    def address(self) -> str | None:
        """Where the console was last served, if it ever was."""
        if any(os.path.isdir(each) and not os.access(each, os.X_OK) for each in (self._data, self._path.parent)):
            raise InputError(f"{self._data}: permission denied. Run this as the user that runs the console")
        if not self._path.exists():
            return None
        with self._open(writing=False) as db:
            row = db.execute("SELECT value FROM facts WHERE name = 'address'").fetchone()
        return None if row is None else str(row[0])

    @staticmethod
    def _read(db: sqlite3.Connection) -> dict[str, Credential]:
        rows = db.execute("SELECT hash, credential FROM credentials ORDER BY rowid").fetchall()
        return {hash: msgspec.json.decode(stored, type=Credential) for hash, stored in rows}

    @staticmethod
    def _delete(db: sqlite3.Connection, credentials: list[Credential]) -> None:
        db.executemany("DELETE FROM credentials WHERE id = ?", [(each.id,) for each in credentials])

    def version(self) -> int:
        """Differs after a change, and is far cheaper to get than the credentials."""
        try:
            return self._path.stat().st_mtime_ns
        except OSError:
            return 0

    @property
    def _path(self) -> Path:
        return self._data / "console" / "access.sqlite"

    @contextmanager
    def _open(self, writing: bool = True) -> Iterator[sqlite3.Connection]:
        try:
            if not self._path.exists():
                private_folder(self._data)
                self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=5)) as db, db:
                found = db.execute("PRAGMA user_version").fetchone()[0]
                if found > _FORMAT:
                    raise InputError(f"{self._path} has format {found}, from a newer Firmware Bridge")
                if found == 0:
                    db.executescript(_SCHEMA)
                if writing:
                    db.execute("BEGIN IMMEDIATE")
                yield db
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            raise InputError(f"{self._path}: the console's credentials cannot be used: {error}") from error
