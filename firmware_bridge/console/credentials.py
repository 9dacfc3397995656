"""Who may use the console. Only hashes are stored, in a database that `access` may change while `run` is serving."""

import hashlib
import os
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from firmware_bridge.errors import InputError

Role = Literal["link", "arbiter", "display"]
"""A `link` is an arbiter's credential that lapses, and that each browser exchanges for one of its own."""

LINK_HOURS = 24
_LAPSED_LISTED_S = 7 * 24 * 3600
_FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS credentials (id TEXT PRIMARY KEY, hash TEXT UNIQUE NOT NULL, credential BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = {_FORMAT};
"""

T = TypeVar("T")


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
    made_by: str | None = None
    """The credential that asked for it. None if it was made at the computer's terminal."""

    @property
    def lapsed(self) -> bool:
        return self.expires is not None and time.time() >= self.expires


Held = dict[str, Credential]
"""Credentials by the hashes of their tokens, oldest first. Every change is a function that edits one of these."""


class Revocation(NamedTuple):
    revoked: list[Credential]
    ended: list[Credential]
    """Links that nobody can join by any more. Colleagues who have joined by them stay."""


def token_hash(token: str) -> str:
    """Tokens are 192 random bits, so a fast hash is as good as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def mint(
    role: Role,
    name: str = "",
    *,
    board: str | None = None,
    link: str | None = None,
    made_by: str | None = None,
    hours: int = LINK_HOURS,
) -> tuple[Credential, str]:
    """A new credential and its token, of no use until they are added. Only a link lapses, after `hours`."""
    now = time.time()
    expires = now + hours * 3600 if role == "link" else None
    return Credential(secrets.token_hex(4), role, now, name, board, (), expires, link, made_by), secrets.token_urlsafe(
        24
    )


def add(credential: Credential, token: str, held: Held) -> bool:
    """False if the link or the arbiter that it comes from has lost its access meanwhile."""
    origin = credential.link or credential.made_by
    if origin is not None and not any(each.id == origin and not each.lapsed for each in held.values()):
        return False
    in_use, long_ago = {each.link for each in held.values()}, time.time() - _LAPSED_LISTED_S
    for key, each in list(held.items()):
        if each.expires is not None and each.expires < long_ago and each.id not in in_use:
            del held[key]
    held[token_hash(token)] = credential
    return True


def revoke(id: str, held: Held) -> Revocation:
    """Remove a credential and all that joined by it, and end every link by which one of them could come back."""
    revoked = remove(id, held)
    ids, came_by = {each.id for each in revoked}, {each.link for each in revoked}
    ways_back = {
        key: replace(each, expires=time.time())
        for key, each in held.items()
        if each.role == "link" and not each.lapsed and (each.id in came_by or each.made_by in ids)
    }
    held.update(ways_back)
    return Revocation(revoked, list(ways_back.values()))


def remove(id: str, held: Held) -> list[Credential]:
    return [held.pop(key) for key, each in list(held.items()) if id in (each.id, each.link)]


def private_folder(data: Path) -> Path:
    folder = data / "console"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


class Credentials:
    """The store in a data folder. Every method blocks, and raises InputError if the store cannot be used."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self.path = data / "console" / "access.sqlite"

    def issue(
        self, role: Role, name: str = "", *, board: str | None = None, link: str | None = None, hours: int = LINK_HOURS
    ) -> tuple[Credential, str]:
        """A new credential and its token, which cannot be had again."""
        credential, token = mint(role, name, board=board, link=link, hours=hours)
        if not self.change(lambda held: add(credential, token, held)):
            raise InputError(f"the link {link} has been revoked")
        return credential, token

    def by_hash(self) -> Held:
        with self._open() as db:
            return self._read(db)

    def change(self, edit: Callable[[Held], T]) -> T:
        """Save all of the edit or none of it.

        A full disk has no room for SQLite's rollback file, yet access must still be revoked. The rollback is then kept
        in memory, which is safe except against a power cut in that instant.
        """
        try:
            return self._change(edit, "DELETE")
        except InputError as error:
            if getattr(error.__cause__, "sqlite_errorname", "") == "SQLITE_BUSY":
                raise
            return self._change(edit, "MEMORY")

    def _change(self, edit: Callable[[Held], T], journal_mode: str) -> T:
        with self._open() as db:
            db.execute(f"PRAGMA journal_mode = {journal_mode}")
            db.execute("BEGIN IMMEDIATE")
            before = self._read(db)
            outcome = edit(after := dict(before))
            db.executemany("DELETE FROM credentials WHERE hash = ?", [(key,) for key in before.keys() - after.keys()])
            db.executemany(
                "INSERT INTO credentials VALUES (?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET credential = excluded.credential",
                [(each.id, key, msgspec.json.encode(each)) for key, each in after.items() if each != before.get(key)],
            )
        return outcome

    def remember_address(self, url: str) -> None:
        with self._open() as db:
            db.execute("INSERT OR REPLACE INTO facts VALUES ('address', ?)", (url,))

    def address(self) -> str | None:
        """Where the console was last served, if it ever was."""
        if any(os.path.isdir(each) and not os.access(each, os.X_OK) for each in (self._data, self.path.parent)):
            raise InputError(f"{self._data}: permission denied. Run this as the user that runs the console")
        if not self.path.exists():
            return None
        with self._open() as db:
            row = db.execute("SELECT value FROM facts WHERE name = 'address'").fetchone()
        return None if row is None else str(row[0])

    @staticmethod
    def _read(db: sqlite3.Connection) -> Held:
        rows = db.execute("SELECT hash, credential FROM credentials ORDER BY rowid").fetchall()
        return {hash: msgspec.json.decode(stored, type=Credential) for hash, stored in rows}

    def version(self) -> int:
        """Differs after a change, and is far cheaper to get than the credentials."""
        try:
            return self.path.stat().st_mtime_ns
        except OSError:
            return 0

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                private_folder(self._data)
                self.path.touch(mode=0o600)
            with closing(sqlite3.connect(self.path, timeout=5)) as db, db:
                found = db.execute("PRAGMA user_version").fetchone()[0]
                if found > _FORMAT:
                    raise InputError(f"{self.path} has format {found}, from a newer Firmware Bridge")
                if found == 0:
                    db.executescript(_SCHEMA)
                yield db
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            raise InputError(f"{self.path}: the console's credentials cannot be used: {error}") from error
