"""The LiveChess API on loopback, fed by the real referee on simulated time.

The requests, and the shape of the answers, are those of a session recorded between LiveChess and lichess-dgt-boards.
"""

import asyncio
import time
from contextlib import AsyncExitStack

import aiohttp
import chess
import pytest

from firmware_bridge.feeds.livechess import serve_livechess
from firmware_bridge.hall import Shown
from firmware_bridge.ledger import BoardLedger
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import Described, Gap, Position
from tests.exports.support import pairing

SERIAL = "23946"
EBOARDS = {"id": 1, "call": "eboards"}
SUBSCRIBE = {"id": 2, "call": "subscribe", "param": {"feed": "eboardevent", "id": 1, "param": {"serialnr": SERIAL}}}


def method(name, **param):
    return {"id": 3, "call": "call", "param": {"id": 1, "method": name, "param": param}}


class RoomHall:
    """Shows a room's records as a station does, without waiting for real time to pass."""

    def __init__(self, room):
        self.boards, self.now_ms, self._subscribers = {}, room.now_ms, []
        room.listeners.append(self._show)

    def _show(self, records):
        for record in records:
            self.boards.setdefault(record.board, BoardLedger(record.board)).apply(record)
        for subscriber in self._subscribers:
            subscriber([Shown(record) for record in records])

    def subscribe(self, subscriber):
        self._subscribers.append(subscriber)
        return lambda: self._subscribers.remove(subscriber)

    def chain(self, board):
        return "COM3"

    def reachable(self, board):
        return True


class Client:
    def __init__(self, socket):
        self.socket = socket

    async def hear(self):
        return await self.socket.receive_json(timeout=30)

    async def ask(self, request):
        await self.socket.send_json(request)
        return await self.hear()

    async def call(self, request):
        """The event that follows the answer."""
        answer = await self.ask(request)
        assert (answer["response"], answer["id"], answer["param"]) == ("call", request["id"], None)
        event = await self.hear()
        assert (event["response"], event["id"]) == ("feed", 1)
        return event["param"]

    async def until(self, san):
        """The events with a board, up to the one with these moves."""
        events = []
        while not events or events[-1].get("san") != san:
            events += [event for event in [(await self.hear())["param"]] if "board" in event]
        return events


class Server:
    def __init__(self, stack, session, port, refusals):
        self._stack, self.session, self.refusals = stack, session, refusals
        self.url = f"http://127.0.0.1:{port}/api/v1.0"

    async def connect(self, **headers):
        return Client(await self._stack.enter_async_context(self.session.ws_connect(self.url, headers=headers)))

    async def following(self, fen=chess.STARTING_FEN):
        client = await self.connect()
        await client.call(SUBSCRIBE)
        client.first = await client.call(method("setup", fen=fen))
        return client

    async def boards(self):
        async with self.session.get(self.url + "/eboards") as response:
            return await response.json()


@pytest.fixture
async def server(room):
    refusals = []
    async with AsyncExitStack() as stack:
        serving = serve_livechess(RoomHall(room), 0, "10", ["https://overlay.example/"], refusals.append)
        port = await stack.enter_async_context(serving)
        yield Server(stack, await stack.enter_async_context(aiohttp.ClientSession()), port, refusals)


@pytest.fixture
def table(room, server):
    made = room.table()
    made.send(Described, "dgt", serial=SERIAL)
    return made


async def test_the_recorded_dialogue(server, table):
    client = await server.connect(Origin="https://www.chess.com")
    answer = await client.ask(EBOARDS)
    assert abs(answer.pop("time") - time.time() * 1000) < 60_000
    board = {"serialnr": SERIAL, "source": "COM3", "state": "ACTIVE", "battery": None, "comment": None}
    board |= {"board": START, "flipped": False, "clock": None}
    assert answer == {"response": "call", "id": 1, "param": [board]}
    assert await server.boards() == [board]
    assert await client.call(SUBSCRIBE) == {"serialnr": SERIAL, "flipped": False, "board": START, "clock": None}
    table.play("e4", press=False)
    table.wait(5)
    assert (await client.hear())["param"] == {"serialnr": SERIAL, "flipped": False, "board": table.board.board_fen()}


async def test_after_setup_moves_come_one_an_event_with_the_clock(server, table):
    client = await server.following()
    assert (client.first["start"], client.first["san"], client.first["match"]) == (chess.STARTING_FEN, [], True)
    table.play("e4 e5 Nf3")
    events = await client.until(["e4", "e5", "Nf3"])
    assert [len(event["san"]) for event in events] == [1, 2, 3]
    clock = events[0]["clock"]
    assert (clock["white"], clock["black"], clock["run"]) == (286, 293, False)
    assert events[-1]["board"] == table.board.board_fen()


async def test_a_king_in_the_centre_goes_out_unpressed_once_it_cannot_be_the_result_signal(server, table):
    client = await server.following()
    table.play("e3 a6 Ke2 a5 Kd3 a4")
    await client.until(["e3", "a6", "Ke2", "a5", "Kd3", "a4"])
    before = table.board.board_fen()
    table.lift("d3")
    table.put("d4", "K", then=5.5)
    assert (table.game.moves[-1].san, (await server.boards())[0]["board"]) == ("Kd4", before)
    table.wait(1)
    await client.until(["e3", "a6", "Ke2", "a5", "Kd3", "a4", "Kd4"])


async def test_a_move_that_was_worked_out_across_a_gap_is_marked(server, table):
    client = await server.following()
    table.play("e4")
    assert "inferred" not in (await client.until(["e4"]))[-1]
    table.send(Gap)
    table.board.push_san("e5")
    table.wait(5)
    table.send(Position, table.board.board_fen())
    table.wait(5)
    table.play("Nf3")
    assert (await client.until(["e4", "e5", "Nf3"]))[-1]["inferred"] == [1]


async def test_neither_a_slide_nor_a_lifted_piece_nor_the_kings_signal_shows(server, table):
    client = await server.following()
    table.lift("e2")
    assert (await server.boards())[0]["board"] == START
    table.put("e3", "P", then=2.2)
    assert table.game.moves
    assert (await server.boards())[0]["board"] == START
    table.lift("e3")
    table.put("e4", "P")
    table.press(chess.WHITE)
    table.board.push_san("e4")
    assert len(await client.until(["e4"])) == 1
    table.signal("e5", "d4")
    assert table.game.result
    assert (await server.boards())[0]["board"] == table.board.board_fen()


async def test_a_move_that_becomes_final_by_resting_is_sent_with_no_further_record(server, table):
    client = await server.following()
    table.play("d4", press=False)
    table.wait(2)
    await asyncio.sleep(0.05)
    table.wait(3)
    assert len(await client.until(["d4"])) == 1


async def test_setup_in_mid_game_counts_from_there_and_is_private(server, table):
    other = await server.following()
    table.play("e4 e5")
    client = await server.following(table.board.fen())
    table.play("Nf3")
    assert len(await client.until(["Nf3"])) == 1
    await other.until(["e4", "e5", "Nf3"])
    assert table.game.start.fen == chess.STARTING_FEN


async def test_setup_for_a_new_game_is_not_given_the_moves_of_the_last(server, table):
    table.play("e4 e5 Nf3 Nc6 Bb5 a6")
    client = await server.following()
    assert (client.first["san"], client.first["match"]) == ([], False)
    table.begin_again()
    table.play("d4")
    assert [event["san"] for event in await client.until(["d4"])] == [[], ["d4"]]


async def test_a_retraction_shortens_the_list(server, table):
    client = await server.following()
    table.play("e4 e5")
    await client.until(["e4", "e5"])
    table.rule("correct-moves", ply=2, moves=())
    assert len(await client.until(["e4"])) == 1


async def test_flip_turns_the_picture_for_that_subscription_alone(server, table):
    client = await server.connect()
    await client.call(SUBSCRIBE)
    event = await client.call(method("flip", flip=True))
    assert (event["flipped"], event["board"]) == (True, START[::-1])
    assert (await server.boards())[0]["flipped"] is False


async def test_analysis_is_not_shown(server, table):
    table.pair(pairing())
    table.play("e4 e5 Nf3 Nc6 Bb5 a6")
    table.begin_again()
    table.play("d4")
    assert (await server.boards())[0]["board"] == START


async def test_boards_are_listed_with_the_chosen_one_first_and_serials_unique(room, server, table):
    for name in ("2", "10"):
        room.table(name).send(Described, "dgt", serial="777")
    table.send(Gap)
    listed = [(board["serialnr"], board["state"]) for board in await server.boards()]
    assert listed == [("10", "ACTIVE"), (SERIAL, "NOTRESPONDING"), ("2", "ACTIVE")]


async def test_a_bad_request_gets_an_error_and_the_socket_goes_on(server, table):
    client = await server.connect()
    await client.call(SUBSCRIBE)
    unknown_board = {**SUBSCRIBE, "param": {**SUBSCRIBE["param"], "param": {"serialnr": "9"}}}
    for request in ({"id": 7, "call": "x"}, {"id": 7, "call": "subscribe"}, unknown_board, method("setup", fen="x")):
        answer = await client.ask(request)
        assert (answer["response"], answer["id"], list(answer["param"])) == ("error", request["id"], ["message"])
    for text in ("{", "[]", "[" * 5000):
        await client.socket.send_str(text)
        assert (await client.hear())["response"] == "error"
    assert (await client.ask(method("unsubscribe")))["response"] == "call"
    table.play("e4")
    assert (await client.ask(EBOARDS))["response"] == "call"


@pytest.mark.parametrize("origin", ["https://lichess.org", "http://localhost:3000", "https://overlay.example"])
async def test_known_origins_are_let_in(server, origin):
    assert (await (await server.connect(Origin=origin)).ask(EBOARDS))["param"] == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "https://lichess.org.other.example"},
        {"Origin": "http://localhost.other.example"},
        {"Origin": "null"},
        {"Host": "other.example:1982"},
    ],
)
async def test_other_origins_and_hosts_are_refused(server, headers):
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await server.connect(**headers)
    async with server.session.get(server.url + "/eboards", headers=headers) as response:
        assert response.status == 403
    assert server.refusals == [origin for name, origin in headers.items() if name == "Origin"]
