"""Trouble in one place changes no verdict elsewhere. How little it delays one is for the hall benchmark."""

import dataclasses
import sqlite3
import threading

import pytest

from firmware_bridge.hall import PendingError
from firmware_bridge.journal import Raw, Reader, database
from firmware_bridge.model.inputs import Ruling
from firmware_bridge.model.records import Game, Move
from firmware_bridge.referee import Referee
from firmware_bridge.station import PortSpec, outbox, referee_pool
from firmware_bridge.station.ports import throttle
from firmware_bridge.station.threads import Spool
from firmware_bridge_drivers.dgt import MAKE, codec
from firmware_bridge_drivers.dgt.driver import DgtDriver
from firmware_bridge_drivers.readings import SquareChanged
from tests.station.harness import E4, E5, NF3, OFFENCE, play, watching
from tests.support import DEADLINE_S, until

CHATTER = b"".join(codec.encode(codec.UPDATE, bytes([field, code])) for code in (1, 0) for field in range(24, 40))


async def test_a_flooding_board_is_cut_off_with_a_gap_and_comes_back(data, board, other, monkeypatch):
    monkeypatch.setattr(throttle, "BURST_BYTES", 4096)
    async with watching(data, [board, other]) as hall:
        await hall.ready("1", "2")
        board.write(CHATTER * 4000)
        play(other, OFFENCE)
        await until(lambda: hall.findings("touch-move", "2") and "flood is over" in " ".join(hall.told))
        await hall.ready("1")
    assert hall.findings("touch-move", "2")[0].permitted == ("h2h3", "h2h4")
    assert "flooding" in hall.findings("link", "1")[0].values["detail"]
    assert not hall.findings("link", "2")
    with Reader(data) as reader:
        assert sum(1 for _ in reader.inputs("1")) < 4000


@pytest.fixture
def slow_disk(monkeypatch):
    """Commits wait while the event is clear."""
    free, commit = threading.Event(), database.commit
    free.set()
    monkeypatch.setattr(database, "commit", lambda *arguments: free.wait(DEADLINE_S) and commit(*arguments))
    return free


async def test_a_stuck_disk_holds_back_no_alert_and_confirms_no_ruling(data, board, slow_disk, monkeypatch):
    monkeypatch.setattr(outbox, "CONFIRM_WITHIN_S", 0.3)
    async with watching(data, [board]) as hall:
        await hall.ready("1")
        slow_disk.clear()
        play(board, OFFENCE)
        (finding, *_) = await until(lambda: hall.findings("touch-move"))
        assert not next(each for each in hall.shown if each.record is finding).recorded
        with pytest.raises(PendingError):
            await hall.station.submit("1", Ruling(0, "a", "acknowledge", finding=finding.id))
        slow_disk.set()
    with Reader(data) as reader:
        assert list(reader.records()) == [each.record for each in hall.shown]


async def test_a_full_disk_is_told_and_so_is_its_end(data, board, mocker):
    async with watching(data, [board]) as hall:
        await hall.ready("1")
        full = sqlite3.OperationalError("database or disk is full")
        full.sqlite_errorcode = sqlite3.SQLITE_FULL
        mocker.patch.object(database, "commit", side_effect=full)
        play(board, E4)
        await hall.played("1", "e2e4")
        await until(lambda: hall.told)
        assert "disk is full" in hall.told[0]
        mocker.stopall()
        await until(lambda: "written again" in hall.told[-1])
    assert not next(each for each in hall.shown if isinstance(each.record, Move)).recorded


async def test_a_subscriber_that_raises_is_reported_and_keeps_nothing_from_the_others(data, board):
    async with watching(data, [board]) as hall:
        later = []
        hall.station.subscribe(lambda batch: 1 / 0)
        hall.station.subscribe(later.extend)
        await hall.ready("1")
        play(board, E4)
        await hall.played("1", "e2e4")
    assert later == hall.shown
    assert len(hall.told) == 1
    assert "ZeroDivisionError" in hall.told[0]


async def test_a_referee_that_raises_is_rebuilt_with_its_game(data, board, other, monkeypatch):
    feed = Referee.feed

    def fail_on_e5(referee, input):
        if isinstance(input, SquareChanged) and input.piece == "p":
            raise KeyError("planted")
        return feed(referee, input)

    monkeypatch.setattr(Referee, "feed", fail_on_e5)
    async with watching(data, [board, other]) as hall:
        await hall.ready("1", "2")
        play(board, f"{E4} 0.3 {E5}")
        play(other, f"0.5 {E4}")
        await hall.played("2", "e2e4")
        await hall.played("1", "e2e4", "e7e5")
        play(board, NF3)
        await hall.played("1", "e2e4", "e7e5", "g1f3")
    assert ["Board 1" in each and "planted" in each for each in hall.told] == [True]
    assert len(hall.records(Game, "1")) == 1


async def test_a_driver_that_raises_is_restarted(data, board):
    class Fragile(DgtDriver):
        def receive(self, data, now_ms):
            if b"\xff" in data:
                raise IndexError("planted")
            return super().receive(data, now_ms)

    async with watching(data, [PortSpec(dataclasses.replace(MAKE, driver=Fragile), board.path)]) as hall:
        await hall.ready("1")
        board.write(b"\xff")
        await until(lambda: [each.active for each in hall.findings("link")] == [True, False])
    assert "planted" in hall.told[0]


async def test_a_backlog_does_not_hold_up_the_exit_and_is_reported(data, board, monkeypatch):
    monkeypatch.setattr(referee_pool, "FINISH_S", 0)
    async with watching(data, [board]) as hall:
        await hall.ready("1")
        now_ms = hall.station.now_ms() - 1
        for number in range(50_000):
            hall.station.referees.put("1", SquareChanged(now_ms, 24 + number % 8, None if number // 8 % 2 else "P"))
        hall.station.referees.put("1", Raw(now_ms, b"last"))
    assert "left unjudged" in hall.told[-1]
    with Reader(data) as reader:
        assert list(reader.inputs("1", raw=True))[-1].data == b"last"


def test_a_spool_sheds_and_counts_what_a_blocked_writer_leaves():
    free, written = threading.Event(), []
    spool = Spool("test", lambda batch: free.wait(DEADLINE_S) and written.extend(batch), limit=10)
    assert [spool.put(number) for number in range(15)] == [True] * 10 + [False] * 5
    assert (spool.shed, spool.close(0.01)) == (5, 10)
    free.set()
    assert spool.close(DEADLINE_S) == 0
    assert written == list(range(10))
