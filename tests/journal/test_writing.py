import sqlite3
import threading
from contextlib import closing

import pytest

from firmware_bridge.journal import Loss, Note, Raw, Reader, Writer, content_of, verify_journal
from firmware_bridge.journal.entries import encode
from firmware_bridge.journal.folder import JOURNAL
from firmware_bridge.model.records import Game, Move, Result, Ruled, Touch
from firmware_bridge_drivers.readings import Gap, SquareChanged
from tests import catalogues
from tests.journal.support import DUTCH, OPEN_GAME, entries, game, play, ply
from tests.support import wait_for


def test_what_is_written_is_read_back_exactly(tmp_path):
    items = [game("é:1", 1), *ply("é:1", 1, 1, "e2e4", 1500), Gap(1600, "lost", "the 'cable'\n")]
    with Writer(tmp_path) as writer:
        writer.append("é:1", items)
    assert [content_of(entry) for entry in entries(tmp_path) if entry.board] == items
    with Reader(tmp_path) as reader:
        assert list(reader.lines()) == [encode(item) for item in items if isinstance(item, Game | Touch | Move)]
        assert list(reader.inputs("é:1")) == [items[2], items[-1]]
        assert list(reader.inputs("é:1", raw=True)) == [items[1], items[2], items[-1]]


def test_games_are_read_apart_and_a_late_result_goes_to_its_own(folder):
    with Reader(folder) as reader:
        assert reader.boards() == ["1", "2"]
        assert [each.id for each in reader.games()] == ["1.g1", "1.g2", "2.g1"]
        first = reader.game_records("1.g1", [Move, Result])
        assert [each.uci for each in first[:-1]] == OPEN_GAME
        assert first[-1].result == "1-0"
        assert [type(each) for each in reader.latest_records("1")] == [Game, Move, Move, Move, Move]
        assert [each.uci for each in reader.latest_records("1")[1:]] == DUTCH
        assert len(list(reader.inputs("1", "1.g2"))) == len(DUTCH)
        assert reader.game_records("1.g9") == reader.latest_records("nobody") == []


def test_a_second_run_carries_on_the_chains_games_and_names(folder):
    with Writer(folder) as writer:
        before = entries(folder)
        assert writer.clock.now_ms() > max(entry.t_ms for entry in before if entry.board)
        writer.append("1", [SquareChanged(writer.clock.now_ms(), 0, None)])
        writer.remember("device", "serial 10002", "2")
        writer.remember("device", "serial 10001", None)
    with Reader(folder) as reader:
        assert list(reader.inputs("1", "1.g2"))[-1].square == 0
        assert reader.remembered("device") == {"serial 10002": "2"}
        assert len(reader.notes("start")) == len(reader.notes("stop")) == 2
    verdict = verify_journal(folder)
    assert (verdict.problem, verdict.unsigned, len(verdict.fingerprints)) == (None, 0, 1)


def test_a_ticket_is_announced_only_once_a_reader_can_see_it(tmp_path):
    seen = {}

    def on_commit(ticket):
        with Reader(tmp_path) as reader:
            seen[ticket] = len(reader.game_records("1.g1"))

    with Writer(tmp_path, on_commit) as writer:
        ticket = writer.append("1", [game("1", 1), *ply("1", 1, 1, "e2e4")])
        wait_for(lambda: ticket in seen)
        assert seen[ticket] == 3
        assert writer.is_recorded(ticket)
        assert not writer.is_recorded(ticket + 1)


def test_a_long_queue_is_never_cut_inside_a_batch(tmp_path):
    release, commits = threading.Event(), []
    with Writer(tmp_path, lambda ticket: (commits.append(ticket), release.wait(60))) as writer:
        wait_for(lambda: commits)
        batches = [("1", [Raw(0, b"a")] * 700), ("2", [Raw(0, b"b")] * 77)]
        tickets = [writer.append_with_note(batches, "cursor", {"at": each}) for each in range(9)]
        release.set()
    assert len(set(commits[1:])) > 1
    assert set(commits[1:]) <= set(tickets)
    with Reader(tmp_path) as reader:
        assert reader.last_note("cursor").content == {"at": 8}


@pytest.mark.parametrize(
    "record",
    [game("1", 2), Result("1", 0, "1.g1", "0-1", "kings"), Ruled("1", 0, "1.g1", "r", "warning", "", "")],
    ids=["next game", "result", "ruling"],
)
def test_rulings_and_ends_of_games_are_signed_in_their_own_commit(tmp_path, record):
    with Writer(tmp_path) as writer, Reader(tmp_path) as reader:
        play(writer, "1", 1, OPEN_GAME)
        writer.append("1", [record])
        assert writer.flush(60)
        assert reader.seal().unsigned == 0


def test_games_changed_after_a_cursor(folder):
    with Writer(folder) as writer, Reader(folder) as reader:
        cursor = reader.last_id()
        writer.append("2", [Raw(0, b"x")])
        writer.append("1", [Result("1", 0, "1.g1", "0-1", "arbiter")])
        assert writer.flush(60)
        assert reader.games_changed_after(cursor) == ["1.g1"]


def test_moves_after_lost_ones_are_not_given_to_a_restart(tmp_path):
    with Writer(tmp_path) as writer:
        writer.append("1", [game("1", 1), *ply("1", 1, 1, "e2e4"), Loss(0, 0, records=1), *ply("1", 1, 3, "g1f3")])
    with Reader(tmp_path) as reader:
        assert [each.uci for each in reader.latest_records("1")[1:]] == ["e2e4"]
        assert Gap(0, "unrecorded") in reader.inputs("1")


def test_notes_keep_their_topic_and_cannot_pose_as_the_journals_own(tmp_path):
    with Writer(tmp_path) as writer:
        writer.note("it's a round", {"name": "3"})
        with pytest.raises(ValueError, match="the journal's own"):
            writer.note("stop", {})
    with Reader(tmp_path) as reader:
        (note,) = reader.notes("it's a round")
        assert note == Note(note.t_ms, "it's a round", {"name": "3"})


@pytest.mark.parametrize("statement", ["UPDATE entries SET t_ms = 1", "DELETE FROM entries"])
def test_a_slip_in_an_sql_shell_is_refused(folder, statement):
    with closing(sqlite3.connect(folder / JOURNAL)) as database, pytest.raises(sqlite3.Error, match="append-only"):
        database.execute(statement)


def test_reading_a_game_never_scans_the_journal(tmp_path):
    with Writer(tmp_path) as writer:
        play(writer, "1", 1, OPEN_GAME)
        play(writer, "1", 2, DUTCH)
        writer.append("1", [Raw(0, b"x")] * 20_000)
        writer.append("1", [game("1", 3)])
    steps = []
    with Reader(tmp_path) as reader, reader.reading() as database:
        database.set_progress_handler(lambda: steps.append(1), 100)
        assert reader.game_records("1.g1")
        assert list(reader.events(game="1.g1"))
        assert reader.latest_records("1")
        assert len(reader.games()) == 3
    assert len(steps) < 100


def test_the_spanish_catalogue_is_complete():
    assert catalogues.missing("journal", "firmware_bridge/journal", "firmware_bridge/cli/commands/log.py") == []


def test_the_log_stays_short_however_much_is_written(tmp_path):
    with Writer(tmp_path) as writer:
        for _ in range(60):
            writer.append("1", [Raw(0, bytes(500))] * 1000)
            assert writer.flush(60)
        assert (tmp_path / "journal.sqlite-wal").stat().st_size < (tmp_path / "journal.sqlite").stat().st_size
    assert verify_journal(tmp_path).problem is None
