"""Rounds pushed from a real station and console to a stand-in for Lichess."""

import asyncio
import contextlib
import json

import aiohttp
import psutil
import pytest
from playwright.sync_api import expect

from firmware_bridge.feeds import lichess as protocol
from firmware_bridge.feeds import pusher
from firmware_bridge.feeds.broadcast import Broadcast
from firmware_bridge.feeds.pusher import PushSettings
from firmware_bridge.journal import Reader
from tests.catalogues import missing
from tests.console.conftest import open_room
from tests.console.venue import assert_fits, open_run, open_venue, press, wait_for
from tests.lichess import OTHER_ROUND, ROUND, TOKEN, StandIn
from tests.support import firmware_bridge, until

PAIRINGS = 'round,board,white,black\n1,1,"Muñoz, A",Player B\n1,2,Player C,Player D\n2,1,Player D,Player B\n'.encode()


@pytest.fixture
def lichess(monkeypatch):
    monkeypatch.setattr(pusher, "PERIOD_S", 0.03)
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def hall(tmp_path, floor, lichess, monkeypatch):
    """Opens the room. The PGN is made in this process, so that its delay runs on the simulated clock."""

    class Renderer:
        def __init__(self, data, delay_s):
            self._reader = Reader(data)
            self._broadcast = Broadcast(self._reader, delay_s, lambda: floor.clocks.now_ms / 1000)

        async def pgn(self, key):
            self._broadcast.update()
            return self._broadcast.content_of(key)

        async def close(self):
            self._reader.close()

    monkeypatch.setattr(pusher, "Renderer", Renderer)

    @contextlib.asynccontextmanager
    async def opened(token=TOKEN, delay_s=0):
        async with open_room(tmp_path / "data", floor, pushing=PushSettings(lichess.url, token, delay_s)) as room:
            if not (await room.arbiter.get("event"))["sections"]:
                await start(room)
            yield room

    return opened


async def start(room):
    await room.arbiter.ok("PUT", "sections", {"section": "Open"})
    await room.arbiter.ok("POST", "pairings", PAIRINGS, section="Open")
    await room.arbiter.ok("POST", "rounds", {"section": "Open", "round": "1"})


async def link(room, address=ROUND, round="1", **more):
    return await room.arbiter.send("PUT", "broadcasts", {"section": "Open", "round": round, "lichess": address} | more)


async def troubles(room, **query):
    return (await room.arbiter.get("hall", **query))["troubles"]


async def told(room, words):
    async def found():
        return [each for each in await troubles(room) if words in each]

    return await until(found)


async def untroubled(room):
    async def calm():
        return await troubles(room) == []

    await until(calm)


def remembered(room):
    with Reader(room.station.data) as reader:
        return reader.remembered(pusher.TOPIC)


async def a_few_turns():
    await asyncio.sleep(5 * pusher.PERIOD_S)


def test_the_catalogue_is_complete():
    assert missing("feeds", "firmware_bridge/feeds") == []


@pytest.mark.parametrize(
    ("text", "id"),
    [
        (" Ab3dEf7h\n", "Ab3dEf7h"),
        ("https://lichess.org/broadcast/sample-open/round-1/Ab3dEf7h", "Ab3dEf7h"),
        ("lichess.org/broadcast/sample-open/round-1/Ab3dEf7h/GameId99#12", "Ab3dEf7h"),
        ("https://lichess.org/broadcast/-/-/Ab3dEf7h?x=1#boards", "Ab3dEf7h"),
        ("https://lichess.org/api/broadcast/round/Ab3dEf7h/push", "Ab3dEf7h"),
        ("https://lichess.org/api/broadcast/round/Ab3dEf7h.pgn", "Ab3dEf7h"),
        ("https://lichess.org/broadcast/round/Ab3dEf7h/edit", "Ab3dEf7h"),
        ("https://lichess.org/broadcast/sample-open/Tourney1", None),
        ("https://lichess.org/broadcast/sample-open/Tourney1/", None),
        ("../account", None),
        ("http://[", None),
        ("", None),
        (TOKEN, None),
    ],
)
def test_the_round_in_an_address(text, id):
    assert protocol.round_id(text) == id


async def test_a_round_is_pushed_whole_when_it_changes_and_across_a_restart(hall, lichess):
    async with hall() as room:
        assert await link(room, lichess.address()) == (200, {"status": "recorded", "lichess": ROUND})
        await until(lambda: lichess.moves() == ["", ""])
        assert [game.headers["White"] for game in lichess.games()] == ["Muñoz, A", "Player C"]
        await a_few_turns()
        assert len(lichess.requests) == 1
        await room.play("e4 e5", "2")
        await until(lambda: lichess.moves() == ["", "e4 e5"])
        (state,) = (await room.arbiter.get("broadcasts"))["broadcasts"]
        assert (state["lichess"], state["failure"], state["games"]) == (ROUND, None, 2) and state["pushed_at"]
    async with hall() as room:
        await room.arbiter.rule("result", "2", result="1-0")
        await until(lambda: lichess.games()[1].headers["Result"] == "1-0")
        await link(room, None)
        await room.play("d4")
    async with hall() as room:
        await a_few_turns()
        assert (await room.arbiter.get("broadcasts"))["broadcasts"] == []
    assert lichess.moves() == ["", "e4 e5"] and all(each.count(b"[Event ") == 2 for each in lichess.requests)


async def test_a_finished_round_troubles_nobody_after_a_restart_until_a_result_is_corrected(hall, lichess):
    async with hall() as room:
        await link(room)
        for board in "12":
            await room.arbiter.rule("result", board, result="1-0")
        await until(lambda: "sent" in remembered(room)[ROUND])
    lichess.requests.clear()
    async with hall() as room:
        await a_few_turns()
        (state,) = (await room.arbiter.get("broadcasts"))["broadcasts"]
        assert (lichess.requests, state["games"]) == ([], 2) and state["pushed_at"]
        await room.arbiter.rule("result", "1", result="0-1")
        await until(lambda: lichess.games()[0].headers["Result"] == "0-1")


async def test_the_delay_holds_moves_back_and_a_restart_does_not_cut_it_short(hall, lichess, floor):
    async with hall(delay_s=120) as room:
        await link(room)
        await room.play("e4")
        await floor.wait(100)
    async with hall(delay_s=120) as room:
        await a_few_turns()
        await until(lambda: lichess.moves() == ["", ""])
        assert not any(b"1. e4" in each for each in lichess.requests)
        await floor.wait(20)
        await until(lambda: lichess.moves() == ["e4", ""])


async def test_a_refused_game_is_named_until_it_is_taken(hall, lichess):
    lichess.refusing["Player C"] = f"Cannot play e4 with {TOKEN}"
    async with hall() as room:
        await link(room)
        assert await told(room, "refused") == [
            "Open, round 1: Lichess refused the game at table 2, Player C – Player D: Cannot play e4 with …"
        ]
        assert "rechazó la partida de la mesa 2" in (await troubles(room, lang="es"))[0]
        lichess.refusing.clear()
        await room.play("e4")
        await untroubled(room)


async def test_after_429_nothing_is_sent_for_a_minute_and_then_for_longer(hall, lichess, floor):
    lichess.fault = 429, "<html>Too many requests</html>"
    async with hall() as room:
        await link(room)
        await told(room, "pause")
        await floor.wait(59)
        await link(room, token=TOKEN)
        await a_few_turns()
        assert len(lichess.requests) == 1
        for count, pause_s in [(2, 60), (3, 120)]:
            await floor.wait(1)
            await until(lambda count=count: len(lichess.requests) == count)
            await a_few_turns()
            await floor.wait(pause_s - 1)
            await a_few_turns()
            assert len(lichess.requests) == count
        lichess.fault = None
        await room.play("e4")
        await floor.wait(120)
        await until(lambda: lichess.moves() == ["e4", ""])
        await untroubled(room)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("hang up", "cannot be reached"),
        ((502, "<html>Bad gateway</html>"), "cannot be reached"),
        ((200, "<html>Log in to the hotel's Wi-Fi</html>"), "cannot be reached"),
        ((307, "", ("Location", "/elsewhere")), "cannot be reached"),
        ((400, {"error": "The relay has an upstream URL"}), "refused the round: The relay has an upstream URL"),
        ((403, {"error": "Missing scope"}), "contributor"),
        ((404, {"error": "Not found"}), "does not know that round"),
    ],
)
async def test_a_failure_is_told_and_lichess_catches_up(hall, lichess, floor, fault, words):
    lichess.fault = fault
    async with hall() as room:
        await link(room)
        await told(room, words)
        await a_few_turns()
        assert len(lichess.requests) == 1
        await room.play("e4 e5")
        await a_few_turns()
        lichess.fault = None
        await floor.wait(60)
        await until(lambda: lichess.moves() == ["e4 e5", ""])
        await untroubled(room)


async def test_a_token_from_the_console_outlives_a_restart_and_shows_nowhere(hall, lichess, tmp_path):
    async with hall(token="") as room:
        await room.arbiter.ok("DELETE", "broadcasts/token")
        await link(room)
        await told(room, "until its token is entered")
        status, answer = await link(room, token=f"Bearer {TOKEN}")
        assert status == 400 and TOKEN not in answer["message"] and lichess.requests == []
        await link(room, token="lip_mistyped")
        await told(room, "does not accept the token")
        await link(room, token=f" {TOKEN}\n")
        await untroubled(room)
    async with hall(token="") as room:
        await room.play("e4")
        await until(lambda: lichess.moves() == ["e4", ""])
        assert TOKEN not in json.dumps([await room.arbiter.get(path) for path in ("broadcasts", "hall", "event")])

        def holders():
            return [each for each in tmp_path.rglob("*") if each.is_file() and TOKEN.encode() in each.read_bytes()]

        assert [(each.name, each.stat().st_mode & 0o777) for each in holders()] == [("lichess-token", 0o600)]
        await room.arbiter.ok("DELETE", "broadcasts/token")
        assert holders() == [] and not (await room.arbiter.get("broadcasts"))["has_token"]


async def test_mistakes_are_refused_and_a_removed_section_takes_its_link_along(hall, lichess):
    async with hall() as room:
        await link(room)
        for arguments, words in [
            ((ROUND, "2"), "Round 1 of “Open” is sent to that address already"),
            ((OTHER_ROUND, "9"), "has no round 9"),
            ((TOKEN, "2"), "not the address of a round"),
        ]:
            status, answer = await link(room, *arguments)
            assert status == 400 and words in answer["message"] and TOKEN not in answer["message"]
        assert (await room.client("display", board="1").send("GET", "broadcasts"))[0] == 403
        await link(room, OTHER_ROUND)
        assert [each["lichess"] for each in (await room.arbiter.get("broadcasts"))["broadcasts"]] == [OTHER_ROUND]
        await room.arbiter.ok("DELETE", "sections", {"section": "Open"})
        await until(lambda: not remembered(room))
        await start(room)
        assert (await room.arbiter.get("broadcasts"))["broadcasts"] == []


async def test_a_renamed_section_goes_on_being_sent(hall, lichess):
    async with hall() as room:
        await link(room)
        await room.arbiter.ok("PUT", "sections", {"section": "Open", "name": "Masters"})
        await room.play("e4")
        await until(lambda: lichess.moves() == ["e4", ""])
        assert remembered(room) == {ROUND: {"key": ["Masters", "1"]}}


async def test_a_large_round_keeps_within_the_limits_and_says_what_is_left_out(lichess):
    turn = "Nf3 {[%clk 1:00:00] [%emt 0:00:05]} Nf6 {[%clk 1:00:00] [%emt 0:00:05]} "
    moves = (turn + turn.replace("Nf3", "Ng1").replace("Nf6", "Ng8")) * 40
    pgn = "\n".join(f'[Event "Open"]\n[GameId "{number}"]\n\n{moves}*\n' for number in range(103)).encode()
    lichess.answer = lambda path, headers, body: (200, {"games": [{"tags": {}, "moves": 160}] * 100})
    async with aiohttp.ClientSession() as session:
        pushed = await protocol.push(session, lichess.url, TOKEN, ROUND, pgn)
    (body,) = lichess.requests
    assert len(body) <= protocol.MAX_BYTES < len(pgn)
    assert (body.count(b"[Event "), body.count(b"%clk"), pushed.games, pushed.left_out) == (100, 16_000, 100, 3)


def test_run_pushes_with_the_token_of_its_environment_and_outlives_a_dead_renderer(tmp_path, lichess, monkeypatch):
    monkeypatch.setenv("LICHESS_TOKEN", TOKEN)
    with open_run(tmp_path, 1, "--lichess-server", lichess.url + "/", "--pgn-delay", "1s") as venue:
        venue.start_round("Open", [("Player A", "Player B")])
        venue.api("PUT", "broadcasts", {"section": "Open", "round": "1", "lichess": ROUND})
        assert venue.api("GET", "broadcasts")["delay_s"] == 1
        wait_for(lambda: lichess.moves() == [""])
        (renderer,) = [
            each for each in psutil.Process(venue.process.pid).children() if "renderer" in str(each.cmdline())
        ]
        renderer.kill()
        venue.hands["1"].play("e4")
        wait_for(lambda: lichess.moves() == ["e4"])
    assert not any(TOKEN.encode() in each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())


def test_a_bad_server_gets_one_message(tmp_path):
    done = firmware_bridge("demo", "--lichess-server", "localhost", "--console", "127.0.0.1:0")
    assert done.returncode == 2 and "give the server's address" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.browser
def test_an_arbiter_pastes_the_address_and_sees_how_it_goes(tmp_path, visit, lichess):
    lichess.refusing["Player C"] = "<b>No</b>"
    with open_venue(tmp_path, 2, lichess=lichess.url) as venue:
        venue.start_round("Open", [("Player A", "Player B"), ("Player C", "Player D")])
        page = visit(venue.link)
        page.get_by_role("link", name="Round").click()
        press(page, "Send to Lichess")
        page.get_by_label("Address of the round").fill(f"{lichess.url}/broadcast/sample-open/Tourney1")
        page.get_by_label("Lichess token").fill(TOKEN)
        press(page, "Send")
        expect(page.get_by_role("dialog")).to_contain_text("open the round itself")
        page.get_by_label("Address of the round").fill(lichess.address())
        press(page, "Send")
        card = page.locator(".card", has_text="Open on Lichess")
        expect(card).to_contain_text("Games on Lichess: 1.")
        expect(card).to_contain_text("table 2, Player C – Player D: <b>No</b>")
        assert TOKEN not in page.content()
        assert_fits(page)
        press(page, "Stop sending")
        press(page, "Forget the token")
        wait_for(lambda: not venue.api("GET", "broadcasts")["has_token"])
