import asyncio
import socket

from firmware_bridge.console import alerts, sockets
from firmware_bridge.hall import BacklogError, PendingError
from firmware_bridge_drivers.dgt import BUS_MAKE
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from tests.catalogues import missing
from tests.console.conftest import next_alert, next_message, open_room
from tests.support import until


def test_the_catalogue_is_complete():
    refusals = [f"firmware_bridge/{each}.py" for each in ("ledger/amending", "referee/hearing", "referee/rulings")]
    assert missing("labels", "firmware_bridge/wording/labels.py") == []
    assert missing("console", "firmware_bridge/console", "firmware_bridge/cli/services/console.py", *refusals) == []


async def test_an_offence_reaches_each_socket_in_its_language_and_escalates_unless_taken(room, monkeypatch):
    async with room.arbiter.socket() as english, room.arbiter.socket("live?lang=es") as spanish:
        first, second = await asyncio.gather(room.offend("1"), room.offend("2"))
        alert = await next_alert(english)
        assert (alert["kind"], alert["article"], alert["player"]) == ("touch-move", "4.3.1", "black")
        assert (alert["state"], alert["urgency"], alert["recorded"], alert["escalated"]) == ("open", 1, True, False)
        assert "h7" in alert["message"] and "Nf6" in alert["message"]
        assert "Cf6" in (await next_alert(spanish))["message"]

        await room.arbiter.rule("acknowledge", finding=first["finding"])
        monkeypatch.setattr(alerts, "ESCALATE_AFTER_S", 0)
        assert (await next_alert(english, lambda each: each["escalated"]))["id"] == second["id"]
        taken = next(each for each in await room.arbiter.open_alerts() if each["id"] == first["id"])
        assert taken["taken"]["arbiter"] == "Arbiter A" and not taken["escalated"]


async def test_positions_come_only_for_watched_boards(room):
    async with room.arbiter.socket() as live:
        await live.send_json({"type": "watch", "boards": ["2", "no such board"]})
        await room.play("d4", "1")
        await room.play("e4", "2")
        seen = []
        await next_message(live, lambda each: seen.extend(each.get("positions", ())) or (seen and seen[-1]["last"]))
    assert {each["board"] for each in seen} == {"2"}
    assert seen[-1]["last"] == {"uci": "e2e4", "label": "1. e4"} and "4P3" in seen[-1]["placement"]


async def test_a_late_socket_learns_of_alerts_that_have_closed(room):
    alert = await room.offend()
    await room.play("e5 Nd5 d4 d6")
    await room.hands["1"].set_up()
    await room.floor.wait(5)
    await until(lambda: room.station.boards["1"].game.id != alert["game"])
    async with room.arbiter.socket() as live:
        assert (await next_alert(live, lambda each: each["id"] == alert["id"]))["state"] == "game-over"
        await room.arbiter.rule("dismiss", finding=alert["finding"], game=alert["game"])
        assert (await next_alert(live, lambda each: each["state"] == "ruled"))["decision"]["action"] == "dismiss"


async def test_a_dead_chain_is_one_alert_below_an_offence(tmp_path, floor):
    serials = ("12001", "12002", "12003")
    bus = floor.add(BUS_MAKE, BusEmulator(serials), serials)
    async with open_room(tmp_path / "data", floor) as room:

        async def whole_chain():
            return [each for each in await room.arbiter.open_alerts() if len(each["findings"]) == 3]

        bus.unplug()
        await floor.wait(15)
        await until(whole_chain)
        await room.offend()
        offence, chain = await room.arbiter.open_alerts()
        assert (offence["kind"], chain["kind"]) == ("touch-move", "link") and "3 boards" in chain["message"]
        health = {each["board"]: each["link"] for each in (await room.arbiter.get("hall"))["boards"]}
        assert (health["1"], health["12002"]) == ("good", "lost")

        async with room.arbiter.socket() as live:
            bus.plug()
            await floor.connected(*serials)
            await next_message(live, lambda each: chain["id"] in each.get("dropped", ()))


async def test_a_ruling_shows_as_pending_until_it_is_recorded(room, mocker):
    """What a hub does while a station is out of reach."""
    alert = await room.offend()
    submit = room.station.submit
    held = mocker.patch.object(room.station, "submit", side_effect=PendingError)
    mocker.patch.object(room.station, "reachable", return_value=False)
    async with room.arbiter.socket() as live:
        await next_message(live, lambda each: any(board["link"] == "out-of-reach" for board in each.get("boards", ())))
        status, answer = await room.arbiter.rule("dismiss", finding=alert["finding"])
        assert (status, answer["status"]) == (202, "pending")
        assert (await next_alert(live, lambda each: each["pending"]))["state"] == "open"
        assert (await room.arbiter.get("game", board="1"))["pending"][0]["action"] == "dismiss"
        await submit(*held.call_args.args)
        assert (await next_alert(live, lambda each: each["state"] == "ruled"))["pending"] == []


async def test_a_ruling_that_a_hub_has_no_room_for_is_not_shown_as_pending(room, mocker):
    mocker.patch.object(room.station, "submit", side_effect=BacklogError)
    status, answer = await room.arbiter.rule("pause")
    assert (status, answer["error"]) == (503, "backlog")
    assert (await room.arbiter.get("game", board="1"))["pending"] == []


async def test_a_socket_that_stops_reading_is_cut_off_and_delays_nobody(room, monkeypatch, mocker):
    monkeypatch.setattr(sockets, "STALL_S", 0.2)
    bulk = mocker.patch.object(room.station, "troubles", return_value=["x" * 8_000_000])
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", int(room.console.url.rpartition(":")[2])))
        stalled.sendall(
            b"GET /api/v1/live HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
            b"Authorization: Bearer %s\r\n\r\n" % room.arbiter.token.encode()
        )
        await until(lambda: bulk.called)
        bulk.return_value = []

        async def reported():
            return (await room.arbiter.get("hall"))["troubles"]

        assert "stopped reading" in (await until(reported))[0]
        assert (await room.offend())["state"] == "open"
