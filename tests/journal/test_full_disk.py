"""The kernel refuses the writes, through a limit on file size."""

import resource
from contextlib import contextmanager

from firmware_bridge.journal import Raw, Reader, Writer, verify_journal
from firmware_bridge.journal.backlog import Backlog
from firmware_bridge.journal.folder import JOURNAL
from firmware_bridge.journal.outages import behind_warning
from firmware_bridge.model.records import Move, Ruled
from firmware_bridge_drivers.readings import Gap
from tests.journal.support import OPEN_GAME, game, play, ply, unguarded
from tests.support import in_process, wait_for


@contextmanager
def disk_full(writer):
    assert writer.flush(60)
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, hard))
    try:
        writer.note("first to fail", {})
        wait_for(lambda: writer.outage)
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


def behind(folder):
    return behind_warning(folder, "en")


def test_entries_wait_for_space_and_none_is_lost(tmp_path):
    with Writer(tmp_path) as writer:
        play(writer, "1", 1, OPEN_GAME)
        with disk_full(writer):
            ticket = writer.append("1", ply("1", 1, 5, "f1b5"))
            assert not writer.flush(0.05)
            assert not writer.is_recorded(ticket)
            assert "cannot be written" in writer.troubles()[0]
            assert "No se puede escribir" in writer.troubles("es")[0]
            assert behind(tmp_path)
        assert writer.flush(60)
        assert writer.is_recorded(ticket)
        assert writer.troubles() == []
        assert writer.take_gapped_boards() == set()
        wait_for(lambda: not behind(tmp_path))
    with Reader(tmp_path) as reader:
        assert len(reader.game_records("1.g1", [Move])) == 5
        assert [note.content["shed"] for note in reader.notes("outage")] == [0]
    assert verify_journal(tmp_path).problem is None


def test_past_the_bound_input_goes_before_moves_and_the_gap_is_marked(tmp_path):
    with Writer(tmp_path, backlog_bytes=50_000) as writer:
        play(writer, "1", 1, [])
        with disk_full(writer):
            tickets = [writer.append("1", ply("1", 1, index, "e2e4", index)) for index in range(1, 101)]
            assert "dropped" in writer.troubles()[1]
        assert writer.flush(60)
        assert not writer.is_recorded(tickets[0])
        assert writer.is_recorded(tickets[-1])
        assert writer.take_gapped_boards() == {"1"}
        wait_for(lambda: not writer.troubles())
    with Reader(tmp_path) as reader:
        assert len(reader.latest_records("1")) == 101
        (loss,) = reader.losses("1.g1")
        gap, *inputs = reader.inputs("1", raw=True)
        assert gap == Gap(1, "unrecorded")
        assert loss.inputs + sum(not isinstance(each, Raw) for each in inputs) == 100
        assert loss.raw + loss.inputs + loss.records == reader.notes("outage")[0].content["shed"]
    verdict = verify_journal(tmp_path)
    assert (verdict.problem, verdict.losses) == (None, 1)
    assert "Board 1: entries missing from the journal" in in_process("log", "--data", tmp_path).stdout


def test_closing_on_a_full_disk_says_so_and_leaves_a_sound_journal(tmp_path):
    writer = Writer(tmp_path)
    play(writer, "1", 1, OPEN_GAME)
    with disk_full(writer):
        writer.append("1", [game("1", 2)])
        assert writer.close() is False
    assert verify_journal(tmp_path).problem is None
    done = in_process("export", "pgn", "--data", tmp_path)
    assert "later moves and results are missing" in done.stderr
    assert "later moves and results are missing" in " ".join(done.stdout.split())
    with Writer(tmp_path) as writer, Reader(tmp_path) as reader:
        assert len(reader.latest_records("1")) == 5
        assert "Check those games" in writer.troubles()[0]
    assert not behind(tmp_path)
    assert "Check those games" in in_process("log", "--data", tmp_path).stdout


def test_the_queue_is_bounded_and_sheds_in_order_of_need():
    backlog = Backlog(10_000)
    kinds = ["finding", "move", "clock", "input", "raw"]
    survivors, shed = [], 0
    for index, kind in enumerate(kinds * 2000):
        backlog.put("1", index, 1, None, kind, b"{}")
        assert backlog.size_bytes <= 10_000
        if backlog.shed > shed:
            shed = backlog.shed
            survivors.append({kind for *_, kind, _ in backlog._waiting})
    assert all(each == set(kinds[: len(each)]) for each in survivors)
    assert sorted({len(each) for each in survivors}) == [1, 2, 3, 4, 5]


def test_a_writer_that_meets_damage_stops_and_says_so(tmp_path):
    with Writer(tmp_path) as writer:
        assert writer.flush(60)
        with unguarded(tmp_path) as database:
            database.execute("ALTER TABLE entries RENAME TO spoilt")
        size = (tmp_path / JOURNAL).stat().st_size
        ticket = writer.append("1", [Ruled("1", 0, "1.g0", "r", "warning", "", "")])
        wait_for(lambda: writer.outage)
        assert "salvage" in writer.troubles()[0]
        assert not writer.is_recorded(ticket)
        assert (tmp_path / JOURNAL).stat().st_size == size
