"""Replicas, backups and salvage."""

import random
import shutil
import threading

import msgspec
import pytest

from firmware_bridge.errors import InputError
from firmware_bridge.journal import (
    BadEntryError,
    Entry,
    HoleError,
    NewKeyError,
    Reader,
    Replica,
    Writer,
    build_evidence,
    verify_journal,
)
from firmware_bridge.journal.database import PAGE_BYTES
from firmware_bridge.journal.folder import JOURNAL, KEY_FILE
from firmware_bridge.journal.salvage import salvage
from firmware_bridge.model.records import Move
from tests.journal.support import OPEN_GAME, entries, find, play, ply, rechained, unguarded, write_story
from tests.support import firmware_bridge


def lines(folder):
    with Reader(folder) as reader:
        return list(reader.lines())


def test_a_replica_takes_entries_one_by_one_across_restarts_and_verifies_at_each_step(folder, tmp_path):
    copy = tmp_path / "hub" / "stations" / "north"
    sent = msgspec.json.decode(msgspec.json.encode(entries(folder)), type=list[Entry])
    for count, entry in enumerate(sent):
        with Replica(copy) as replica:
            assert replica.cursor == count
            assert replica.append(sent[max(count - 2, 0) : count + 1]) == [entry]
        assert verify_journal(copy).problem is None
    assert entries(copy) == entries(folder)
    with Reader(copy) as there, Reader(folder) as here:
        assert build_evidence(there, "1.g1") == build_evidence(here, "1.g1")


def test_a_replica_stores_nothing_of_a_bad_batch(folder, tmp_path):
    sent, victim = entries(folder), find(folder, "1", "move")
    forged = [entry._replace(body=b"{}") if entry == victim else entry for entry in sent]
    with Replica(tmp_path / "copy") as replica:
        replica.append(sent[:4])
        for batch, error, cause in [
            (sent[6:], HoleError, "entries 5 to 6 are missing"),
            (forged, BadEntryError, f"entry {victim.id} .* does not match its hash"),
            (list(rechained(forged)), BadEntryError, f"entry {victim.id} is not what checkpoint"),
            (entries(write_story(tmp_path / "other")), BadEntryError, "another journal"),
        ]:
            with pytest.raises(error, match=cause):
                replica.append(batch)
            assert replica.cursor == 4
        assert replica.append(sent) == sent[4:]


def test_a_replica_pins_the_key(folder, tmp_path):
    with Replica(tmp_path / "copy") as replica:
        replica.append(entries(folder))
        (folder / KEY_FILE).unlink()
        with Writer(folder) as writer:
            pass
        with pytest.raises(NewKeyError, match=writer.fingerprint):
            replica.append(entries(folder))
        replica.append(entries(folder), accept_new_key=True)
        assert replica.fingerprint == writer.fingerprint


def test_a_backup_made_while_writing_verifies_and_can_be_run_on(tmp_path):
    stop = threading.Event()

    def keep_writing():
        while not stop.wait(0.002):
            writer.append("2", ply("2", 0, 1, "e2e4", writer.clock.now_ms()))

    with Writer(tmp_path / "data") as writer:
        play(writer, "1", 1, OPEN_GAME)
        (tmp_path / "data" / "console").mkdir()
        thread = threading.Thread(target=keep_writing)
        thread.start()
        done = firmware_bridge("backup", "--data", tmp_path / "data", tmp_path / "copy")
        stop.set()
        thread.join()
    assert done.returncode == 0, done.stderr
    assert writer.fingerprint in done.stdout
    assert all(each.name.startswith(JOURNAL) for each in (tmp_path / "copy").iterdir())
    kept = entries(tmp_path / "copy")
    assert kept == entries(tmp_path / "data")[: len(kept)]
    with Writer(tmp_path / "copy") as restored, Reader(tmp_path / "copy") as reader:
        assert len(reader.latest_records("1")) == 5
    verdict = verify_journal(tmp_path / "copy")
    assert (verdict.problem, verdict.fingerprints) == (None, [writer.fingerprint, restored.fingerprint])


def test_backup_and_verify_cover_a_hubs_replicas(folder, tmp_path):
    Writer(tmp_path / "hub").close()
    with Replica(tmp_path / "hub" / "stations" / "north") as replica:
        replica.append(entries(folder))
    assert firmware_bridge("backup", "--data", tmp_path / "hub", tmp_path / "copy").returncode == 0
    with unguarded(tmp_path / "copy" / "stations" / "north") as database:
        database.execute("DELETE FROM entries WHERE id = 7")
    done = firmware_bridge("verify", "--data", tmp_path / "copy")
    assert done.returncode == 1
    assert f"north/{JOURNAL} is NOT intact: entry 7 is missing" in done.stdout


@pytest.mark.parametrize("command", ["backup", "salvage"])
def test_a_copy_never_goes_over_anything(folder, command):
    before = (folder / JOURNAL).read_bytes()
    done = firmware_bridge(command, "--data", folder, folder)
    assert done.returncode == 2
    assert "Name a new or empty folder" in done.stderr
    assert (folder / JOURNAL).read_bytes() == before


@pytest.fixture(scope="module")
def _long(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    with Writer(folder) as writer:
        writer.note("round", {"pairings": "x" * 20_000})
        for number in (1, 2):
            for board in "123":
                play(writer, board, number, OPEN_GAME * 10)
    return folder


@pytest.fixture
def long(_long, tmp_path):
    return shutil.copytree(_long, tmp_path / "data")


def spoil(folder, change):
    """Returns the lines from before."""
    before = lines(folder)
    (folder / JOURNAL).write_bytes(change((folder / JOURNAL).read_bytes()))
    return before


def test_salvage_loses_nothing_to_a_destroyed_header_and_root(long, tmp_path):
    before = spoil(long, lambda data: bytes(2 * PAGE_BYTES) + data[2 * PAGE_BYTES :])
    damaged = (long / JOURNAL).read_bytes()
    done = firmware_bridge("salvage", "--data", long, tmp_path / "new")
    assert done.returncode == 0, done.stderr
    assert "Lost among them: 0" in done.stdout
    assert (long / JOURNAL).read_bytes() == damaged
    assert lines(tmp_path / "new") == before
    with Writer(tmp_path / "new"), Reader(tmp_path / "new") as reader:
        assert reader.notes("round")[0].content == {"pairings": "x" * 20_000}
    checked = firmware_bridge("verify", "--data", tmp_path / "new")
    assert checked.returncode == 0
    assert "The signatures prove nothing from before the salvage" in checked.stdout


def test_salvage_marks_a_lost_page_in_its_game(long, tmp_path):
    def wipe(data):
        start = data.index(b'"game":"2.g1","ply":20,') // PAGE_BYTES * PAGE_BYTES
        return data[:start] + bytes(PAGE_BYTES) + data[start + PAGE_BYTES :]

    spoil(long, wipe)
    result = salvage(long, tmp_path / "new")
    assert result.boards_with_gaps == ["2"]
    with Reader(tmp_path / "new") as reader:
        assert [loss.unreadable for loss in reader.losses("2.g1")] == [result.lost]
        assert 20 not in [move.ply for move in reader.game_records("2.g1", [Move])]
        assert len(reader.game_records("2.g2", [Move])) == 40


def test_salvage_drops_only_the_entry_with_a_flipped_bit(long, tmp_path):
    before = spoil(long, lambda data: data.replace(b'"game":"2.g1","ply":20,', b'"game":"2.g1","ply":21,'))
    assert salvage(long, tmp_path / "new").lost == 1
    assert lines(tmp_path / "new") == [line for line in before if b'"game":"2.g1","ply":20,' not in line]


def test_salvage_keeps_the_start_of_a_cut_file(long, tmp_path):
    before = spoil(long, lambda data: data[: len(data) // 2 + 100])
    salvage(long, tmp_path / "new")
    after = lines(tmp_path / "new")
    assert len(after) > len(before) // 4
    assert after == before[: len(after)]


def test_salvage_reads_the_log_of_a_run_that_was_killed(tmp_path):
    with Writer(tmp_path / "data") as writer:
        play(writer, "1", 1, OPEN_GAME * 10)
        assert writer.flush(60)
        with pytest.raises(InputError, match="in use"):
            salvage(tmp_path / "data", tmp_path / "new")
        killed = shutil.copytree(tmp_path / "data", tmp_path / "killed")
    (killed / JOURNAL).write_bytes(b"")
    salvage(killed, tmp_path / "new")
    assert lines(tmp_path / "new") == lines(tmp_path / "data")


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_damage_salvage_gives_a_journal_that_verifies_and_invents_nothing(long, tmp_path, seed):
    def scatter(data):
        chance, data = random.Random(seed), bytearray(data)
        for _ in range(40):
            start, size = chance.randrange(len(data)), chance.choice([1, 1, 8, 500])
            data[start : start + size] = chance.randbytes(size)
        return data

    before = spoil(long, scatter)
    assert verify_journal(long).problem is not None
    salvage(long, tmp_path / "new")
    assert verify_journal(tmp_path / "new").problem is None
    after = lines(tmp_path / "new")
    assert set(after) <= set(before)
    assert len(after) > len(before) // 2
    Writer(tmp_path / "new").close()


def test_salvage_of_something_else_says_so(tmp_path):
    (tmp_path / JOURNAL).write_text("Dear diary")
    with pytest.raises(InputError, match="no journal entry can be read"):
        salvage(tmp_path, tmp_path / "new")
