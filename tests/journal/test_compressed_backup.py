import zipfile

import pytest

from firmware_bridge.journal import Replica, Writer
from firmware_bridge.journal.backup import as_folder, back_up_compressed
from firmware_bridge.journal.folder import JOURNAL
from tests.journal.support import entries
from tests.support import in_process


@pytest.fixture
def archive(folder, tmp_path):
    back_up_compressed(folder, tmp_path / "round-1.zip")
    return tmp_path / "round-1.zip"


def test_backup_writes_one_file_that_verifies_and_unpacks_to_a_data_folder(folder, tmp_path):
    archive = tmp_path / "stick" / "Round 1.ZIP"
    done = in_process("backup", "--data", folder, archive)
    assert done.returncode == 0, done.stderr
    assert f"{archive}/{JOURNAL} is intact" in done.stdout
    assert list(archive.parent.iterdir()) == [archive]
    assert archive.stat().st_size < (folder / JOURNAL).stat().st_size / 2
    with zipfile.ZipFile(archive) as packed:
        assert packed.namelist() == [JOURNAL]
        packed.extractall(tmp_path / "restored")
    assert entries(tmp_path / "restored") == entries(folder)
    assert "is there already" in in_process("backup", "--data", folder, archive).stderr


def test_log_reads_it_under_any_name(folder, archive):
    renamed = archive.rename(archive.with_suffix(".bak"))
    lines = in_process("log", "--data", folder, "--board", "2", "--json").stdout
    assert lines and in_process("log", renamed, "--board", "2", "--json").stdout == lines
    assert f"{renamed} has no board '9'" in in_process("log", "--data", renamed, "--board", "9").stderr


def test_a_cut_off_file_is_not_intact(archive):
    archive.write_bytes(archive.read_bytes()[:-200])
    done = in_process("verify", archive)
    assert (done.returncode, done.stderr) == (1, "")
    assert "NOT intact" in done.stdout


def test_another_zip_file_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as packed:
        packed.writestr("hall.jpg", "")
    done = in_process("verify", tmp_path / "photos.zip")
    assert done.returncode == 2
    assert "is not a Firmware Bridge backup" in done.stderr


def test_it_holds_a_hubs_replicas(folder, tmp_path):
    Writer(tmp_path / "hub").close()
    with Replica(tmp_path / "hub" / "stations" / "north") as replica:
        replica.append(entries(folder))
    back_up_compressed(tmp_path / "hub", tmp_path / "hub.zip")
    with as_folder(tmp_path / "hub.zip") as unpacked:
        assert entries(unpacked / "stations" / "north") == entries(folder)
