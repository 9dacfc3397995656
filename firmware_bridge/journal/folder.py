"""The data folder: what is in it, whether it is ours, and who may write to it."""

import errno
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from firmware_bridge.errors import InputError

DEFAULT_FOLDER = Path("firmware-bridge-data")
JOURNAL = "journal.sqlite"
KEY_FILE = "journal.key"
LOCK_FILE = "journal.lock"
BEHIND_FILE = "journal.behind"
"""Stands while entries wait for the disk. It is empty, so that a full disk still takes it."""
STATIONS = "stations"
"""In a hub's folder, this holds a replica for each station."""

ARCHIVE_SUFFIX = ".zip"
UNFINISHED = ".new"
_HARMLESS = {"lost+found", ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore"}
_OURS = {"console", STATIONS, LOCK_FILE, BEHIND_FILE, KEY_FILE, JOURNAL + UNFINISHED, KEY_FILE + UNFINISHED}


class DamagedError(InputError):
    """The journal cannot be read as it stands."""

    def __init__(self, folder: Path, cause: object) -> None:
        super().__init__(
            f"{folder / JOURNAL} is damaged ({cause}) and has been left as it is. To copy what can be read into a new "
            f"folder, run: firmware-bridge salvage --data {folder} NEW_FOLDER"
        )
        self.cause = str(cause)


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    # A plain error from one of our fixed statements means that a table or a column is gone.
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn failures of the file system and of SQLite into one message for the user."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.Error as error:
        if is_damage(error):
            raise DamagedError(folder, error) from error
        raise InputError(f"{folder / JOURNAL}: {error}. Check the disk's free space and permissions.") from error
    except UnicodeDecodeError as error:  # also what sqlite3 raises for a message that quotes a garbled schema
        raise DamagedError(folder, "it holds garbled text") from error
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise InputError(f"{folder} is read-only or closed to this user ({error.strerror}).") from error
        raise InputError(f"{error.filename or folder}: {error.strerror or error}.") from error


def _not_a_folder(path: Path) -> InputError:
    advice = " If it is a backup, unpack it into a new folder and name that." if path.suffix == ARCHIVE_SUFFIX else ""
    return InputError(f"{path}: not a folder.{advice}")


def require_journal(folder: Path) -> Path:
    path = folder / JOURNAL
    if not folder.is_dir():
        raise _not_a_folder(folder) if folder.exists() else InputError(f"{folder}: no such folder.")
    if not path.is_file():
        raise InputError(f"{folder} is not a Firmware Bridge data folder: it has no {JOURNAL}.")
    return path


def admit(folder: Path) -> None:
    """Make the folder if it is new. Refuse one that is not ours or cannot be written."""
    if folder.exists() and not folder.is_dir():
        raise _not_a_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    names = {each.name for each in folder.iterdir()}
    if JOURNAL not in names and (foreign := sorted(names - _HARMLESS - _OURS)):
        raise InputError(
            f"{folder} is not a Firmware Bridge data folder: it holds {foreign[0]!r} and no {JOURNAL}. "
            "Name a new or empty folder."
        )
    for path in (folder, folder / JOURNAL):
        # The mode is looked at too, so that root honours a folder that was made read-only on purpose.
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise InputError(f"{path} is read-only. Allow writing to it, or name another data folder.")


def require_empty(folder: Path) -> None:
    """For a copy, which never goes over anything."""
    if folder.exists() and (not folder.is_dir() or {each.name for each in folder.iterdir()} - _HARMLESS):
        raise InputError(f"{folder} is there already. Name a new or empty folder.")


def replicas(folder: Path) -> dict[str, Path]:
    """By station, the replicas in a hub's folder."""
    return {path.parent.name: path.parent for path in sorted((folder / STATIONS).glob(f"*/{JOURNAL}"))}


def is_replica(folder: Path) -> bool:
    return folder.resolve().parent.name == STATIONS and not (folder / KEY_FILE).exists()


def put_in_place(unfinished: Path, path: Path) -> None:
    """Rename a finished file, so that a power cut leaves all of it or nothing."""
    with unfinished.open("r+b") as file:
        os.fsync(file.fileno())
    unfinished.replace(path)
    with suppress(OSError):  # Windows and some shares cannot sync a folder
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def identity(path: Path) -> tuple[int, int] | None:
    """Which file stands at the path, if any does."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino


if sys.platform == "win32":
    import msvcrt

    def _lock(folder: Path, file: BinaryIO, stack: ExitStack) -> None:
        file.seek(0)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _lock(folder: Path, file: BinaryIO, stack: ExitStack) -> None:
        """Here an open file can be deleted, and its lock would go with it. So the folder itself is locked as well."""
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno != errno.EBADF:  # NFS locks only what is open for writing
                raise


@contextmanager
def take_lock(folder: Path) -> Iterator[None]:
    """Be the folder's one writer, until the block ends or the process dies."""
    with (folder / LOCK_FILE).open("a+b", buffering=0) as file, ExitStack() as stack:
        try:
            _lock(folder, file, stack)
        except (BlockingIOError, PermissionError) as error:
            holder = b""
            with suppress(OSError):
                file.seek(0)
                holder = file.read(20).strip()
            process = f" (process {int(holder)})" if holder.isdigit() else ""
            raise InputError(
                f"{folder} is in use by another firmware-bridge run{process}. "
                "Stop that one, or name another data folder."
            ) from error
        with suppress(OSError):  # the number only improves the message, and the disk may be full
            file.truncate(0)
            file.write(b"%d\n" % os.getpid())
        yield
