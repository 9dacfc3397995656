"""Copying a journal, also while it is being written, to a folder or to one compressed file. The key is never copied."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from firmware_bridge.errors import InputError
from firmware_bridge.journal.database import copy_pages
from firmware_bridge.journal.folder import (
    JOURNAL,
    STATIONS,
    UNFINISHED,
    explained,
    put_in_place,
    replicas,
    require_empty,
)
from firmware_bridge.journal.reader import Reader

_ZIP_MAGIC = b"PK\x03\x04"


class BrokenArchiveError(InputError):
    """A compressed backup was cut off or has changed."""

    def __init__(self, archive: Path, cause: object) -> None:
        super().__init__(f"{archive} is NOT intact: it is cut off or damaged, and cannot be unpacked ({cause}).")


def back_up(folder: Path, copy: Path) -> None:
    """Make `copy` a data folder that holds what was committed at one moment, and a hub's replicas."""
    _copy_journal(folder, copy)
    # The replicas come second, so that they hold all that the hub's own journal was made from.
    for station, replica in replicas(folder).items():
        _copy_journal(replica, copy / STATIONS / station)


def back_up_compressed(folder: Path, archive: Path) -> None:
    """Write the same as one ZIP file, which any system can unpack into a data folder."""
    if archive.exists():
        raise InputError(f"{archive} is there already. Name a new file.")
    unfinished = archive.with_name(archive.name + UNFINISHED)
    with explained(archive.parent), tempfile.TemporaryDirectory() as scratch:
        back_up(folder, Path(scratch))
        archive.parent.mkdir(parents=True, exist_ok=True)
        try:
            with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as packed:
                for each in [Path(scratch), *replicas(Path(scratch)).values()]:
                    packed.write(each / JOURNAL, each.relative_to(scratch) / JOURNAL)
            put_in_place(unfinished, archive)
        finally:
            with suppress(OSError):
                unfinished.unlink()


def is_archive(path: Path) -> bool:
    """By its content, since a file may be renamed on its way."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_ZIP_MAGIC)) == _ZIP_MAGIC
    return False


@contextmanager
def as_folder(path: Path) -> Iterator[Path]:
    """A data folder as it is, or a compressed backup unpacked for as long as the block lasts."""
    if not is_archive(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with explained(path):
                _unpack(path, Path(scratch))
            yield Path(scratch)
        except InputError as error:
            error.args = (str(error).replace(scratch, str(path)),)  # the user knows it by the file's name
            raise


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as packed:
            journals = [each for each in packed.infolist() if each.filename.rpartition("/")[2] == JOURNAL]
            if JOURNAL not in packed.namelist():
                raise InputError(f"{archive} is not a Firmware Bridge backup: it has no {JOURNAL} at its top.")
            if (size := sum(each.file_size for each in journals)) > shutil.disk_usage(folder).free:
                raise InputError(
                    f"{archive} needs {size / 1e6:,.0f} MB in {folder.parent} to be read. Free some space."
                )
            packed.extractall(folder, journals)  # this keeps every name inside the folder
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BrokenArchiveError(archive, error) from error


def _copy_journal(folder: Path, copy: Path) -> None:
    unfinished = copy / (JOURNAL + UNFINISHED)
    with Reader(folder) as reader, explained(copy):
        require_empty(copy)
        copy.mkdir(parents=True, exist_ok=True)
        unfinished.touch()
        try:
            with reader.reading() as source:
                copy_pages(source, unfinished)
            put_in_place(unfinished, copy / JOURNAL)
        finally:
            with suppress(OSError):
                unfinished.unlink(missing_ok=True)
