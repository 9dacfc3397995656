"""Whole tournament days at random, on a station and through a hub. Set DAYS to play more of them."""

import asyncio
import contextlib
import os
import random
from functools import partial

import aiohttp
import pytest

from firmware_bridge.console.guard import RateLimit
from firmware_bridge.console.server import serve
from firmware_bridge.hub.hall import Hub
from firmware_bridge.hub.uplink import Uplink
from firmware_bridge.journal import Writer
from tests.console.conftest import ANY_PORT, Client
from tests.console.day import Day
from tests.floor import Floor
from tests.hub.network import Server
from tests.support import until

DAYS = int(os.environ.get("DAYS", 2))
STEPS = 40


class OnAStation:
    def __init__(self, folder, floor):
        self.folder, self.floor = folder, floor
        self.running = contextlib.AsyncExitStack()

    def name(self, board):
        return board

    async def open_hall(self):
        return await self.running.enter_async_context(self.floor.station(self.folder / "station"))

    async def restart(self):
        await self.running.aclose()
        self.hall = await self.open_hall()
        console = await self.running.enter_async_context(serve(self.hall, ANY_PORT))
        session = await self.running.enter_async_context(aiohttp.ClientSession())
        tokens = [console.credentials.issue("arbiter", name)[1] for name in ("Arbiter A", "Arbiter B")]
        self.arbiters = [Client(session, console.url, token) for token in tokens]
        await self.arbiters[0].get("event")
        await self.settle()

    async def settle(self):
        await asyncio.sleep(0)
        await self.floor.settle()


class ThroughAHub(OnAStation):
    def __init__(self, folder, floor, server):
        super().__init__(folder, floor)
        self.server = server

    def name(self, board):
        return f"north.{board}"

    async def open_hall(self):
        self.station = await super().open_hall()
        await self.running.enter_async_context(Uplink(self.station, self.server.station_login("north"), [].append))
        hub = await self.running.enter_async_context(Hub(self.folder / "hub", self.server.hub_logins()))
        hub.listen()
        await until(lambda: hub.reachable("north.1"))
        return hub

    def _has_caught_up(self):
        def state(board):
            return board and (
                board.game.fen,
                board.placement,
                board.state.linked,
                board.state.phase,
                len(board.game.rulings),
                board.paired and board.paired.status,
                board.game.id.rpartition(".")[2],
                len(board.game.findings),
            )

        waiting = self.hall._links["north"].book
        boards = self.station.boards.items()
        return not waiting and all(state(self.hall.boards.get(self.name(name))) == state(each) for name, each in boards)

    async def settle(self):
        """Twice, since the organiser answers what it is shown."""
        for _ in range(2):
            await super().settle()
            await until(self._has_caught_up)


@pytest.fixture
def floor(mocker):
    mocker.patch.object(RateLimit, "spend")
    return Floor(boards=4)


async def play_a_day(seed, floor, venue):
    async with venue.running:
        await venue.restart()
        await Day(random.Random(seed), floor, venue).run(STEPS)


@pytest.mark.parametrize("seed", range(DAYS))
async def test_a_day_on_a_station(seed, floor, tmp_path):
    await play_a_day(seed, floor, OnAStation(tmp_path, floor))


@pytest.mark.nats
@pytest.mark.parametrize("seed", range(1000, 1000 + DAYS))
async def test_a_day_through_a_hub(seed, floor, tmp_path, mocker):
    mocker.patch("firmware_bridge.hub.hall.Writer", partial(Writer, machine=floor.clocks))
    mocker.patch("firmware_bridge.hub.hall.PATIENCE_S", 60)
    mocker.patch.multiple("firmware_bridge.hub.wire", SILENCE_S=3600, POLL_S=0.1)  # simulated time leaps between polls
    server = Server(tmp_path / "setup", ["north"])
    await server.start()
    try:
        await play_a_day(seed, floor, ThroughAHub(tmp_path, floor, server))
    finally:
        server.kill()
