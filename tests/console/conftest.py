"""A console on a real station with emulated boards, in this process and on a simulated clock."""

import asyncio
import contextlib
import itertools
import json

import aiohttp
import pytest

from firmware_bridge.console.address import Address
from firmware_bridge.console.server import Listening, serve
from firmware_bridge.feeds.pusher import PushSettings
from tests.console.venue import PHONE, chromium, open_venue
from tests.support import DEADLINE_S, NO_LICHESS, until

ANY_PORT = Listening(Address("127.0.0.1", 0))
_ids = itertools.count()


async def next_message(socket, wanted):
    async with asyncio.timeout(DEADLINE_S):
        while not wanted(message := await socket.receive_json()):
            pass
    return message


async def next_alert(socket, wanted=lambda alert: True):
    message = await next_message(socket, lambda each: any(map(wanted, each.get("alerts", ()))))
    return next(filter(wanted, message["alerts"]))


class Client:
    def __init__(self, session, url, token):
        self.session, self.url, self.token = session, url, token
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def send(self, method, path, body=None, headers=(), **query):
        """The status and the JSON."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        headers = self.headers | dict(headers)
        async with self.session.request(method, self.api(path), data=data, headers=headers, params=query) as response:
            return response.status, await response.json()

    async def ok(self, method, path, body=None, **query):
        status, answer = await self.send(method, path, body, **query)
        assert status == 200, answer
        return answer

    async def get(self, path, **query):
        return await self.ok("GET", path, **query)

    async def rule(self, action, board="1", **fields):
        return await self.send("POST", "rulings", {"board": board, "id": f"r{next(_ids)}", "action": action} | fields)

    async def open_alerts(self):
        return [each for each in (await self.get("hall"))["alerts"] if each["state"] == "open"]

    def socket(self, path="live", **options):
        return self.session.ws_connect(self.api(path), headers=self.headers, **options)

    def api(self, path):
        return f"{self.url}/api/v1/{path}"


class Room:
    def __init__(self, station, console, session, floor):
        self.station, self.console, self.session = station, console, session
        self.floor, self.hands = floor, floor.hands
        self.arbiter = self.client("arbiter", "Arbiter A")

    def client(self, role=None, name="", **options):
        token = role and self.console.credentials.issue(role, name, **options)[1]
        return Client(self.session, self.console.url, token)

    async def play(self, moves, board="1"):
        hands = self.hands[board]
        await hands.play(moves)
        await until(lambda: self.station.boards[board].game.fen == hands.position.fen())

    async def offend(self, board="1"):
        """Returns the alert."""
        await self.hands[board].offend()

        async def alert():
            alerts = await self.arbiter.open_alerts()
            return next((each for each in alerts if each["board"] == board and each["claim"]), None)

        return await until(alert)


@contextlib.asynccontextmanager
async def open_room(data, floor, settings=None, listening=ANY_PORT, pushing=None):
    """Leave it and open it again on the same folder and floor for a restart."""
    async with (
        floor.station(data, settings) as station,
        serve(station, listening, pushing or PushSettings(NO_LICHESS)) as console,
        aiohttp.ClientSession() as session,
    ):
        yield Room(station, console, session, floor)


@pytest.fixture
async def room(tmp_path, floor):
    async with open_room(tmp_path / "data", floor) as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def venue(tmp_path):
    with open_venue(tmp_path, 3) as opened:
        yield opened


@pytest.fixture
def visit(browser):
    """Opens an address on a new device. Any script error, dialog or breach of the content policy fails the test."""
    faults, contexts = [], []

    def open_page(address, size=PHONE, language="en", script=""):
        contexts.append(browser.new_context(locale=language, **size))
        contexts[-1].set_default_timeout(DEADLINE_S * 1000)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.add_init_script(script)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    # Firefox reports as an error each WebSocket that is refused, as they are while a test restarts the console.
    assert [each for each in faults if not each.startswith("Firefox can’t establish a connection")] == []
