"""A hub and real stations in one process, with a real server between them."""

import asyncio
import contextlib
import shutil

import pytest

from firmware_bridge.hall import BacklogError, PendingError, UnknownBoardError
from firmware_bridge.hub import session, wire
from firmware_bridge.hub.hall import Hub
from firmware_bridge.hub.uplink import Uplink
from firmware_bridge.journal import Reader
from firmware_bridge.model.inputs import Ruling
from firmware_bridge.model.records import Ruled
from firmware_bridge.station import Station
from firmware_bridge.tournament import Mutes, Organiser, TableRequest
from firmware_bridge_drivers.driver import ShowText
from firmware_bridge_drivers.readings import Adjust
from tests.hub.network import entries
from tests.support import until
from tests.tournament.tables import moves_of

pytestmark = pytest.mark.nats


@pytest.fixture
def station(tmp_path, server, tables):
    @contextlib.asynccontextmanager
    async def station(name, via=None, told=None):
        tell = [].append if told is None else told.append
        login = server.station_login(name, via)
        async with Station(tmp_path / name, [tables[name].spec]) as hall, Uplink(hall, login, tell):
            yield hall

    return station


@pytest.fixture
def hub(tmp_path, server):
    @contextlib.asynccontextmanager
    async def hub(*boards):
        async with Hub(tmp_path / "hub", server.hub_logins()) as hall:
            hall.listen()
            await until(
                lambda: all(b in hall.boards and hall.boards[b].game.start and hall.reachable(b) for b in boards)
            )
            yield hall

    return hub


def inputs(hall, board, kind):
    with Reader(hall.data) as reader:
        return [each for each in reader.inputs(board) if isinstance(each, kind)]


async def test_two_boards_of_one_name_stay_apart_and_a_ruling_reaches_the_right_one(hub, station, tables):
    async with station("north") as north, station("south") as south, hub("north.1", "south.1") as hall:
        shown = []
        hall.subscribe(shown.extend)
        await tables["north"].touch("g1")
        before = hall.now_ms() / 1000
        await asyncio.gather(tables["north"].play("e4"), tables["south"].play("d4"))
        (alert,) = await until(lambda: hall.boards["north.1"].game.open_alerts())
        await until(lambda: moves_of(hall.boards["south.1"]) == "d4")
        assert alert.id == "north." + north.boards["1"].game.open_alerts()[0].id
        assert alert in [each.record for each in shown]
        assert before - 5 < alert.touches[0].at + 2 < alert.t < hall.now_ms() / 1000 + 0.2

        ruling = Ruling(0, "r1", "dismiss", "Arbiter", finding=alert.id)
        with contextlib.suppress(PendingError):  # on a loaded machine
            await hall.submit("north.1", ruling)
        await until(lambda: not hall.boards["north.1"].game.open_alerts())
        (ruled,) = await hall.submit("north.1", ruling)
        assert (ruled.finding, ruled.refusal) == (alert.id, None)
        assert (len(inputs(north, "1", Ruling)), inputs(south, "1", Ruling)) == (1, [])
        with Reader(hall.data) as reader:
            assert reader.game_records(alert.game, [Ruled]) == [ruled]
        with pytest.raises(UnknownBoardError):
            await hall.submit("1", ruling)

        assert hall.chain("north.1") == f"north:{tables['north'].port.path}"
        hall.show("south.1", ShowText("STOP"))
        await until(lambda: (tables["south"].port.emulator.clock_text or "").strip() == "STOP")
        assert hall.troubles() == []


async def test_across_a_cut_a_ruling_waits_and_an_adjust_expires(hub, station, relay, tables):
    told = []
    async with station("north", relay, told) as north, hub("north.1") as hall:
        game = hall.boards["north.1"].game.id
        await tables["north"].play("e4 e5")
        relay.cut()
        with pytest.raises(PendingError):
            await hall.submit("north.1", Adjust(0))
        await until(lambda: not hall.reachable("north.1"))
        for _ in range(2):
            with pytest.raises(PendingError):
                await hall.submit("north.1", Ruling(0, "r1", "result", result="0-1"))
        assert "Station north is out of reach." in hall.troubles()

        await north.submit("1", Ruling(0, "at the station", "result", result="1-0"))
        tables["north"].set_up()
        await until(lambda: north.boards["1"].game.start.number == 2)
        await tables["north"].play("c4")
        await until(lambda: any("out of reach" in each for each in told))
        relay.mend()
        await until(lambda: moves_of(hall.boards["north.1"]) == "c4" and len(inputs(hall, "north.1", Ruling)) == 2)
        answer = await hall.submit("north.1", Ruling(0, "r1", "result", result="0-1"))
        (ruled,) = [each for each in answer if isinstance(each, Ruled) and each.id == "r1"]
        assert (ruled.game, hall.boards["north.1"].game.result) == (game, None)
        assert inputs(north, "1", Adjust) == []
        await until(lambda: told[-1] == "Joined to the hub as station north.")


async def test_a_ruling_beyond_the_bound_is_refused_and_can_be_sent_again(hub, station, relay, mocker):
    mocker.patch("firmware_bridge.hub.hall.MOST_WAITING", 1)
    first, second = (Ruling(0, id, "pause") for id in ("r1", "r2"))
    async with station("north", relay) as north, hub("north.1") as hall:
        relay.cut()
        await until(lambda: not hall.reachable("north.1"))
        for ruling, error in [(first, PendingError), (second, BacklogError), (first, PendingError)]:
            with pytest.raises(error):
                await hall.submit("north.1", ruling)
        relay.mend()
        await until(lambda: "r1" in hall.boards["north.1"].game.rulings)
        assert [each.id for each in inputs(north, "1", Ruling)] == ["r1"]
        mocker.patch("firmware_bridge.hub.hall.MOST_WAITING", 2)  # the receipt for the first may still be on its way
        with contextlib.suppress(PendingError):
            await hall.submit("north.1", second)
        await until(lambda: [each.id for each in inputs(north, "1", Ruling)] == ["r1", "r2"])


async def test_a_prompt_adjust_is_applied(hub, station, mocker):
    mocker.patch("firmware_bridge.hub.hall.ADJUST_WITHIN_MS", 60_000)
    async with station("north") as north, hub("north.1") as hall:
        with contextlib.suppress(PendingError):
            await hall.submit("north.1", Adjust(0, "white"))
        assert [each.side for each in await until(lambda: inputs(north, "1", Adjust))] == ["white"]


async def test_a_round_starts_on_all_stations_though_one_is_off(hub, station):
    async with station("north"), hub("north.1") as hall, Organiser(hall) as organiser:
        async with station("south"):
            await until(lambda: "south.1" in hall.boards)
        await organiser.save_section("Open")
        await organiser.import_pairings("Open", b"white,black\nPlayer A,Player B\nPlayer C,Player D\n")
        with pytest.raises(PendingError):
            await organiser.assign_in_order("Open")
        with pytest.raises(PendingError):
            await organiser.start_round("Open", "1")
        await until(lambda: list(organiser.readiness())[1].remarks[0].code == "out-of-reach")
        async with station("south"):
            await until(lambda: all(board.game.pairing for board in hall.boards.values()))
        assert [hall.boards[name].game.pairing.white.name for name in ("north.1", "south.1")] == [
            "Player A",
            "Player C",
        ]


async def test_what_the_server_loses_is_sent_again(hub, station, server, tables, tmp_path):
    async with station("north") as north:
        async with hub("north.1"):
            pass
        await tables["north"].play("e4 e5")  # these wait in the stream
        await until(lambda: moves_of(north.boards["1"]) == "e4 e5")
        server.kill()
        server.lose_streams()
        await server.start()
        async with hub("north.1") as hall:
            await until(lambda: moves_of(hall.boards["north.1"]) == "e4 e5")
        shutil.rmtree(tmp_path / "hub")
        async with hub("north.1") as hall:
            await until(lambda: moves_of(hall.boards["north.1"]) == "e4 e5")


async def test_another_journal_under_a_known_name_is_not_taken(hub, station, tmp_path):
    async with hub() as hall:
        async with station("north"):
            await until(lambda: "north.1" in hall.boards)
        with pytest.raises(PendingError):
            await hall.submit("north.1", Ruling(0, "r1", "pause"))
        (tmp_path / "north").rename(tmp_path / "first")
        told = []
        async with station("north", told=told) as north:
            await until(lambda: "Station north runs on another journal than the one kept here." in hall.troubles())
            await until(lambda: told and "holds another journal" in told[-1])
            assert (hall.reachable("north.1"), inputs(north, "1", Ruling)) == (False, [])
    kept = entries(tmp_path / "hub/stations/north")
    assert kept == entries(tmp_path / "first")[: len(kept)]


async def test_an_edited_entry_is_refused_and_the_other_station_goes_on(hub, station, server, tables, tmp_path):
    async with Station(tmp_path / "north", [tables["north"].spec]) as north:
        await until(lambda: "1" in north.boards)
    edited = entries(tmp_path / "north")
    edited[-2] = edited[-2]._replace(t_ms=edited[-2].t_ms + 1)
    async with station("south"), hub("south.1") as hall:
        async with session.Session(server.station_login("north"), wire.STATION_INBOX).connected() as client:
            while not any("The record of station north cannot be taken" in each for each in hall.troubles()):
                with contextlib.suppress(*session.FAILURES):  # until the hub has made the stream
                    await client.jetstream().publish(wire.ENTRIES, b"no batch")
                    await session.publish(client.jetstream(), wire.ENTRIES, wire.Batch("", edited), "1")
                await asyncio.sleep(0.1)
        await tables["south"].play("e4")
        await until(lambda: moves_of(hall.boards["south.1"]) == "e4")
        assert entries(tmp_path / "hub/stations/north") == []


async def test_mutes_for_a_station_out_of_reach_are_bounded_and_the_last_arrives(hub, station, relay, mocker):
    mocker.patch("firmware_bridge.hub.hall.MOST_WAITING", 4)
    mocker.patch("firmware_bridge.tournament.converge.RETRY_S", 0.1)
    async with station("north", relay) as north, hub("north.1") as hall, Organiser(hall) as organiser:
        relay.cut()
        await until(lambda: not hall.reachable("north.1"))
        for kind in ("flag", "mismatch") * 10 + ("call",):
            with pytest.raises(PendingError):
                await organiser.mute_board("north.1", Mutes((kind,)))
        with pytest.raises(PendingError):  # and not BacklogError: there is still room for a ruling
            await hall.submit("north.1", Ruling(0, "r1", "pause"))
        assert "Commands waiting for station north: 3." in hall.troubles()
        relay.mend()
        await until(lambda: north.boards["1"].in_force.muted == ("call",))


async def test_a_result_counts_at_once_while_its_station_is_out_of_reach(hub, station, relay, tables):
    async with station("north", relay) as north, hub("north.1") as hall, Organiser(hall) as organiser:
        await organiser.save_section("Open")
        await organiser.import_pairings("Open", b"round,white,black\n1,Player A,Player B\n2,Player B,Player A\n")
        with contextlib.suppress(PendingError):
            await organiser.assign("Open", {"1": "north.1"})
        with contextlib.suppress(PendingError):
            await organiser.start_round("Open", "1")
        await until(lambda: hall.boards["north.1"].game.pairing)
        relay.cut()
        await until(lambda: not hall.reachable("north.1"))
        await tables["north"].play("e4 e5")
        for round in "21":  # by mistake, and back
            with pytest.raises(PendingError):
                await organiser.start_round("Open", round)
        await organiser.enter(TableRequest("Open", "1", score="0-1"))
        assert [each.outcome.score for each in (await organiser.records("Open")).values()] == ["0-1"]
        relay.mend()
        await until(lambda: hall.boards["north.1"].game.result)
        (record,) = (await organiser.records("Open")).values()
        assert (len(record.game.moves), record.outcome.score, north.boards["1"].game.pairing.round) == (2, "0-1", "1")
