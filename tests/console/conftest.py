"""A console on a real station with emulated boards, in this process."""

import asyncio
import contextlib
import itertools
import json

import aiohttp
import pytest

from firmware_bridge.console.address import Address
from firmware_bridge.console.server import Listening, serve
from firmware_bridge.station import PortSpec, Station
from firmware_bridge_drivers.dgt import MAKE
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.console.hands import Hands

DEADLINE_S = 30
ANY_PORT = Listening(Address("127.0.0.1", 0))
_ids = itertools.count()


async def until(condition):
    """The first true value of a plain or an async function."""
    async with asyncio.timeout(DEADLINE_S):
        while True:
            value = condition()
            if value := (await value if asyncio.iscoroutine(value) else value):
                return value
            await asyncio.sleep(0.06)  # within the rate limit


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
    def __init__(self, station, console, session, hands):
        self.station, self.console, self.session, self.hands = station, console, session, hands
        self.arbiter = self.client("arbiter", "Arbiter A")

    def client(self, role=None, name="", **options):
        token = role and self.console.credentials.issue(role, name, **options)[1]
        return Client(self.session, self.console.url, token)

    async def play(self, moves, board="1"):
        hands = self.hands[board]
        await asyncio.to_thread(hands.play, moves)
        await until(lambda: self.station.boards[board].game.fen == hands.position.fen())

    async def offend(self, board="1"):
        """Returns the alert."""
        await asyncio.to_thread(self.hands[board].offend)

        async def alert():
            alerts = await self.arbiter.open_alerts()
            return next((each for each in alerts if each["board"] == board and each["claim"]), None)

        return await until(alert)


@contextlib.asynccontextmanager
async def open_room(data, specs, hands, settings=None, listening=ANY_PORT):
    async with (
        Station(data, specs, settings) as station,
        serve(station, listening) as console,
        aiohttp.ClientSession() as session,
    ):
        await until(lambda: all(name in station.boards and station.boards[name].game.start for name in hands))
        yield Room(station, console, session, hands)


@pytest.fixture
def boards():
    """The ports and the hands of three emulated boards."""
    with PtyHost() as host:
        ports = [host.serve(DgtEmulator(serial=f"1000{number}")) for number in range(3)]
        hands = {str(number): Hands(port) for number, port in enumerate(ports, 1)}
        yield [PortSpec(MAKE, port.path) for port in ports], hands


@pytest.fixture
async def room(tmp_path, boards):
    async with open_room(tmp_path / "data", *boards) as opened:
        yield opened
