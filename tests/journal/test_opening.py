import os
import shutil
import sqlite3
import stat
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from firmware_bridge.errors import InputError
from firmware_bridge.journal import Reader, Writer, prepare_folder, verify_journal
from firmware_bridge.journal.folder import JOURNAL, KEY_FILE
from tests.journal.support import OPEN_GAME, play, unguarded
from tests.support import in_process


def contents(folder):
    return {
        each.name: each.read_bytes() for each in folder.iterdir() if each.stat().st_size and "-shm" not in each.name
    }


def refused(folder, cause):
    before = contents(folder)
    with pytest.raises(InputError, match=cause):
        Writer(folder)
    assert {**contents(folder), "journal.lock": b""} == {**before, "journal.lock": b""}


def make_read_only(folder):
    for path in [*folder.iterdir(), folder]:
        path.chmod(0o555 if path.is_dir() else 0o444)


@pytest.fixture
def open_path():
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@contextmanager
def as_ordinary_user():
    """Permissions do not bind root."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


def test_a_new_folder_is_made_with_a_private_key(tmp_path):
    folder = tmp_path / "round 1 ?#%" / "data"
    Writer(folder).close()
    assert stat.S_IMODE((folder / KEY_FILE).stat().st_mode) == 0o600
    assert verify_journal(folder).problem is None


def test_other_parts_may_keep_files_in_a_prepared_folder(tmp_path):
    (tmp_path / "lost+found").mkdir()
    prepare_folder(tmp_path)
    (tmp_path / "calibration.json").write_text("{}")
    with Writer(tmp_path):
        prepare_folder(tmp_path)


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "thesis.odt").write_text("mine")
    refused(tmp_path, "not a Firmware Bridge data folder: it holds 'thesis.odt'")
    assert os.listdir(tmp_path) == ["thesis.odt"]


def test_another_programs_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / JOURNAL)) as database:
        database.execute("CREATE TABLE diary (text)")
    refused(tmp_path, "another program's database")
    assert os.listdir(tmp_path) == [JOURNAL]


def test_a_file_is_refused(tmp_path):
    (tmp_path / "data").touch()
    with pytest.raises(InputError, match="not a folder"):
        Writer(tmp_path / "data")
    with pytest.raises(InputError, match="Not a directory"):
        Writer(tmp_path / "data" / "inside")


def test_a_read_only_folder_is_refused(folder):
    make_read_only(folder)
    refused(folder, "is read-only")


def test_a_folder_has_one_writer_at_a_time(folder):
    with Writer(folder), pytest.raises(InputError, match=rf"in use by another .*process {os.getpid()}"):
        Writer(folder)
    Writer(folder).close()


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda data: b"", id="emptied"),
        pytest.param(lambda data: b"x" * 200 + data[200:], id="header"),
        pytest.param(lambda data: data[: len(data) // 2], id="cut"),
        pytest.param(lambda data: data[:-4096] + b"\xff" * 4096, id="last page"),
    ],
)
def test_a_damaged_journal_is_left_alone(folder, spoil):
    (folder / JOURNAL).write_bytes(spoil((folder / JOURNAL).read_bytes()))
    refused(folder, "is damaged .* firmware-bridge salvage")
    assert "damaged" in verify_journal(folder).problem


def test_a_garbled_schema_is_damage(folder):
    (folder / JOURNAL).write_bytes((folder / JOURNAL).read_bytes().replace(b"CREATE INDEX", b"CREATE \xffNDEX"))
    refused(folder, "is damaged")


@pytest.mark.parametrize("change", ["t_ms = 'noon'", "t_ms = 1e18", "hash = 'x'", "kind = x'ff'"])
def test_impossible_values_are_damage_to_readers_and_to_the_writer(folder, change):
    with unguarded(folder) as database:
        database.execute(f"UPDATE entries SET {change} WHERE board = '2'")
    refused(folder, "is damaged")
    with Reader(folder) as reader, pytest.raises(InputError, match="is damaged"):
        list(reader.events())


def test_a_spoilt_key_is_not_replaced(folder):
    (folder / KEY_FILE).write_text("oops")
    refused(folder, "not an Ed25519 key")


@pytest.mark.parametrize("command", ["log", "verify", "backup", "salvage"])
def test_a_newer_format_is_refused_by_name(folder, command):
    with closing(sqlite3.connect(folder / JOURNAL)) as database:
        database.execute("PRAGMA user_version = 2")
    refused(folder, "journal format 2, which is newer than format 1")
    done = in_process(command, "--data", folder, *([folder.parent / "new"] * (command in ("backup", "salvage"))))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "journal format 2" in done.stderr


def test_reading_makes_no_folder_and_no_journal(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        Reader(tmp_path / "typo")
    with pytest.raises(InputError, match=r"it has no journal\.sqlite"):
        Reader(tmp_path)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("left_out", [["*-shm"], [], None], ids=["log only", "log and index", "closed"])
def test_a_read_only_copy_can_be_read_and_verified(tmp_path, open_path, left_out):
    with Writer(tmp_path / "data") as writer:
        play(writer, "1", 1, OPEN_GAME)
        assert writer.flush(60)
        if left_out is None:
            writer.close()
        copy = shutil.copytree(tmp_path / "data", open_path / "copy", ignore=shutil.ignore_patterns(*left_out or []))
    make_read_only(copy)
    with as_ordinary_user(), Reader(copy) as reader:
        assert len(reader.latest_records("1")) == 5
        assert verify_journal(copy).problem is None
