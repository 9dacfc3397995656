import pytest

from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.hub.network import Relay, Server
from tests.tournament.tables import Table


@pytest.fixture
async def server(tmp_path):
    server = Server(tmp_path / "setup")
    await server.start()
    yield server
    server.kill()


@pytest.fixture
async def relay(server):
    async with Relay(server) as relay:
        yield relay


@pytest.fixture
def tables():
    with PtyHost() as host:
        yield {"north": Table(host, 10001), "south": Table(host, 10002)}
