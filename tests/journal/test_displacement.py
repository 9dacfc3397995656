"""The data folder, or a file in it, is taken away under a running writer."""

import shutil

import pytest

from firmware_bridge.errors import InputError
from firmware_bridge.journal import Reader, Replica, Writer, verify_journal
from firmware_bridge.journal.folder import JOURNAL, LOCK_FILE
from firmware_bridge.model.records import Move
from tests.journal.support import OPEN_GAME, entries, play, ply
from tests.support import wait_for


def moves(folder):
    with Reader(folder) as reader:
        return len(reader.game_records("1.g1", [Move]))


@pytest.mark.parametrize(
    "take_away",
    [
        pytest.param(shutil.rmtree, id="folder deleted"),
        pytest.param(lambda data: shutil.rmtree(data.parent), id="its parent deleted"),
        pytest.param(lambda data: data.rename(data.with_name("bin")), id="folder moved"),
        pytest.param(lambda data: (data / JOURNAL).unlink(), id="journal deleted"),
        pytest.param(lambda data: (data / f"{JOURNAL}-wal").unlink(), id="its log deleted"),
    ],
)
def test_the_journal_is_put_back_whole(tmp_path, take_away):
    data = tmp_path / "open" / "data"
    with Writer(data) as writer, Reader(data) as follower:
        play(writer, "1", 1, OPEN_GAME)
        assert writer.flush(60)
        take_away(data)
        wait_for(writer.troubles)
        assert "deleted or moved" in writer.troubles()[0]
        ticket = writer.append("1", ply("1", 1, 5, "f1b5"))
        wait_for(lambda: writer.is_recorded(ticket))
        assert moves(data) == 5
        assert "move" in [entry.kind for entry in follower.entries_after(follower.last_id() - 5)]
        assert "with every game in it" in writer.troubles()[0]
        with pytest.raises(InputError, match="in use"):
            Writer(data)
    with Writer(data):
        pass
    verdict = verify_journal(data)
    assert (verdict.problem, verdict.fingerprints) == (None, [writer.fingerprint])


def test_a_folder_deleted_just_before_the_stop_is_put_back(tmp_path):
    with Writer(tmp_path / "data") as writer:
        play(writer, "1", 1, OPEN_GAME)
        shutil.rmtree(tmp_path / "data")
    assert moves(tmp_path / "data") == 4


def test_another_journal_in_its_place_is_set_aside(tmp_path, folder):
    theirs, data = entries(folder), tmp_path / "live"
    with Writer(data) as writer:
        play(writer, "1", 1, OPEN_GAME[:1])
        data.rename(tmp_path / "bin")
        folder.rename(data)
    assert moves(data) == 1
    (aside,) = data.glob("set-aside-*")
    assert entries(aside) == theirs


def test_while_the_place_is_taken_nothing_is_called_recorded_and_the_stop_saves_it_all(tmp_path):
    data = tmp_path / "data"
    with Writer(data) as writer:
        play(writer, "1", 1, OPEN_GAME)
        data.rename(tmp_path / "bin")
        data.touch()
        wait_for(lambda: writer.outage)
        ticket = writer.append("1", ply("1", 1, 5, "f1b5"))
        assert not writer.flush(0.7)
        assert not writer.is_recorded(ticket)
        assert "no se guardan" in writer.troubles("es")[0]
    assert writer.folder.name.startswith("data-rescued-")
    assert moves(writer.folder) == 5
    assert verify_journal(writer.folder).problem is None


def test_deleting_the_lock_file_lets_no_second_writer_in(folder):
    with Writer(folder):
        (folder / LOCK_FILE).unlink()
        with pytest.raises(InputError, match="in use by another"):
            Writer(folder)
    Writer(folder).close()


def test_a_hubs_replica_is_put_back(folder, tmp_path):
    sent, copy = entries(folder), tmp_path / "hub" / "stations" / "north"
    with Replica(copy) as replica:
        replica.append(sent[:10])
        shutil.rmtree(tmp_path / "hub")
        replica.append(sent[10:])
    assert entries(copy) == sent
