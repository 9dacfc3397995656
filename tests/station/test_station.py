import asyncio
import os
import time

import pytest

from firmware_bridge.errors import InputError
from firmware_bridge.hall import UnknownBoardError
from firmware_bridge.journal import Reader
from firmware_bridge.model.inputs import Ruling
from firmware_bridge.model.records import Game, Move, Ruled
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.driver import ShowText
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import Gap, Position
from tests import catalogues
from tests.station.harness import E4, E5, NF3, assert_journal_replays, play, spec, watching
from tests.support import until

both_paths = pytest.mark.parametrize("portable", [False, True])


async def test_what_is_shown_is_in_the_journal_and_in_the_ledger_already(data, board):
    async with watching(data, [board]) as hall:
        checked = []

        def check(batch):
            with Reader(data) as reader:
                stored = list(reader.records())
            for shown in batch:
                if isinstance(shown.record, Move) and shown.recorded:
                    checked.append(shown.record in stored and shown.record in hall.station.boards["1"].game.moves)

        hall.station.subscribe(check)
        await hall.ready("1")
        play(board, f"{E4} 0.3 {E5} 0.3 {NF3}")
        await hall.played("1", "e2e4", "e7e5", "g1f3")
    assert set(checked) == {True}
    times = [shown.record.t for shown in hall.shown]
    assert times == sorted(times)


@both_paths
async def test_a_pulled_cable_is_a_link_finding_and_the_game_goes_on(data, board, other, portable, tmp_path):
    async with watching(data, [board, other], portable=portable) as hall:
        await hall.ready("1", "2")
        play(board, E4)
        await hall.played("1", "e2e4")
        board.unplug()
        await until(lambda: hall.findings("link", "1"))
        play(board, E5)
        play(other, E4)
        await hall.played("2", "e2e4")
        board.plug()
        moves = await hall.played("1", "e2e4", "e7e5")
    assert moves[-1].inferred
    assert not hall.findings("link", "1")[-1].active
    assert len(hall.records(Game, "1")) == 1
    assert_journal_replays(data, "1", tmp_path)


async def test_a_missing_port_among_good_ones_is_told_once_and_tried_again(data, host, board, tmp_path):
    async with watching(data, [tmp_path / "late", board]) as hall:
        await hall.ready("2")
        await until(lambda: hall.findings("link", "1"))
        assert "no such port" in hall.station.troubles()[0]
        await asyncio.sleep(1.2)  # room for retries to repeat themselves
        host.serve(DgtEmulator("10009"), path=tmp_path / "late")
        await hall.ready("1")
        assert not hall.station.troubles()
    assert len(hall.told) == 1


async def test_with_no_usable_port_the_station_does_not_start_and_lets_the_folder_go(data, board, tmp_path):
    with pytest.raises(InputError, match=r"(?s)gone: no such port.*null: this is not a serial port"):
        async with watching(data, [tmp_path / "gone", os.devnull]):
            pass
    async with watching(data, [board]) as hall:
        await hall.ready("1")


async def test_a_device_that_is_no_board_gets_one_message(data, board):
    board.silent = True
    async with watching(data, [board]) as hall:
        await until(lambda: hall.findings("link", "1"))
        board.silent = False
        await hall.ready("1")
    assert len(hall.told) == 1
    assert f"{board.path}: no DGT board answers" in hall.told[0]


async def test_boards_keep_their_names_and_games_when_their_ports_are_swapped(data, board, other):
    async with watching(data, [board, other]) as hall:
        await hall.ready("1", "2")
        play(board, E4)
        await hall.played("1", "e2e4")
        first, second = board.path, other.path
        board.unplug()
        other.unplug()
        await until(lambda: not hall.linked("1") and not hall.linked("2"))
        board.plug(second)
        other.plug(first)
        await hall.ready("1", "2")
        play(board, E5)
        await hall.played("1", "e2e4", "e7e5")
        assert hall.station.chain("1") == second
    async with watching(data, [other, board]) as hall:
        await until(lambda: {each.board for each in hall.findings("link") if not each.active} == {"1", "2"})
        play(board, NF3)
        await hall.played("1", "e2e4", "e7e5", "g1f3")
        assert hall.moves("2") == []
        assert not hall.records(Game)


async def test_a_bus_names_its_boards_by_serial_number_and_they_fail_together(data, host):
    bus = host.serve(BusEmulator(["10011", "10012"]), baud=9600)
    async with watching(data, [spec(bus, "dgt-bus")]) as hall:
        await hall.ready("10011", "10012")
        play(bus, E4, "10012")
        await hall.played("10012", "e2e4")
        assert hall.station.chain("10011") == hall.station.chain("10012") == bus.path
        bus.unplug()
        await until(lambda: hall.findings("link", "10011") and hall.findings("link", "10012"))
        assert set(hall.station.boards) == {"10011", "10012"}


async def test_a_serial_server_is_called_again_after_it_hangs_up(data):
    emulator, peers = DgtEmulator(), []

    async def serve(reader, writer):
        peers.append(writer)
        while request := await reader.read(64):
            writer.write(emulator.receive(request, 0))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        async with watching(data, [f"socket://127.0.0.1:{server.sockets[0].getsockname()[1]}"]) as hall:
            await hall.ready("1")
            peers[0].close()
            await until(lambda: [each.active for each in hall.findings("link")] == [True, False])
        peers[1].close()


async def test_a_ruling_is_committed_when_confirmed_and_is_safe_to_send_twice(data, board):
    ruling = Ruling(0, "once", "message", "Arbiter A", "Quiet, please")
    async with watching(data, [board]) as hall:
        await hall.ready("1")
        first = await hall.station.submit("1", ruling)
        with Reader(data) as reader:
            assert list(reader.records("1", [Ruled])) == first
        assert await hall.station.submit("1", ruling) == first
        with pytest.raises(UnknownBoardError):
            await hall.station.submit("9", ruling)
    assert hall.records(Ruled) == first
    async with watching(data, [board]) as hall:
        assert await hall.station.submit("1", ruling) == first
    assert not hall.records(Ruled)


async def test_a_ruling_sent_again_does_not_land_on_the_next_game(data, board):
    ruling = Ruling(0, "once", "result", result="1-0")
    async with watching(data, [board]) as hall:
        await hall.ready("1")
        play(board, E4)
        await hall.played("1", "e2e4")
        (first,) = [each for each in await hall.station.submit("1", ruling) if isinstance(each, Ruled)]
        board.act(Position(0, START))
        await until(lambda: len(hall.records(Game)) == 2)
        assert await hall.station.submit("1", ruling) == [first]
    async with watching(data, [board]) as hall:
        assert await hall.station.submit("1", ruling) == [first]
        assert hall.station.boards["1"].game.result is None


async def test_a_command_reaches_the_board(data, board):
    async with watching(data, [board]) as hall:
        await hall.ready("1")
        hall.station.show("1", ShowText("ARBITER"))
        hall.station.show("9", ShowText("nobody"))
        await until(lambda: "ARBITER" in (board.emulator.clock_text or ""))


@both_paths
async def test_a_short_stall_is_a_gap_only_where_changes_queued_and_loses_no_move(
    data, board, other, portable, tmp_path
):
    async with watching(data, [board, other], portable=portable) as hall:
        await hall.ready("1", "2")
        play(board, f"0.1 {E4} {E5} {NF3} b8- c6n black f1- b5B white")
        began = time.monotonic()
        time.sleep(0.5)
        short = time.monotonic() - began < 0.9
        await hall.played("1", "e2e4", "e7e5", "g1f3", "b8c6", "f1b5")
    with Reader(data) as reader:
        assert "stall" in [each.cause for each in reader.inputs("1") if isinstance(each, Gap)]
    assert not short or not hall.findings("link", "2")
    assert_journal_replays(data, "1", tmp_path)


def test_the_catalogue_is_complete():
    assert (
        catalogues.missing(
            "station",
            "firmware_bridge/station",
            "firmware_bridge/cli/presenting.py",
            "firmware_bridge/wording/troubles.py",
        )
        == []
    )
