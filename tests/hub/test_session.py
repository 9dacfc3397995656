import asyncio
import contextlib

import pytest

from firmware_bridge.hub import session, wire
from tests.support import until

pytestmark = pytest.mark.nats


async def test_a_job_that_swallows_its_cancellation_does_not_keep_the_link_from_coming_back(server):
    connections = []

    async def stubborn():
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    async def work(client):
        connections.append(client)
        await session.together(client, stubborn())

    task = asyncio.create_task(session.Session(server.station_login("north"), wire.STATION_INBOX).keep(work))
    await until(lambda: connections)
    server.kill()
    await server.start()
    await until(lambda: len(connections) == 2)
    await session.stop(task)
    assert all(client.is_closed for client in connections)
