"""A real nats-server on a free loopback port, and a relay that can cut the way to it."""

import asyncio
import shutil
import subprocess

from firmware_bridge.hub.credentials import hub_logins, station_login
from firmware_bridge.hub.local import free_port
from firmware_bridge.hub.setup import HUB_FILE, SERVER_FILE, station_file, write_setup
from firmware_bridge.journal import Reader
from tests.support import until


def entries(folder):
    with Reader(folder) as reader:
        return reader.entries_after(0, 10**6)


class Server:
    def __init__(self, folder, stations=("north", "south")):
        self.folder = folder
        self.port = free_port()
        write_setup(folder, stations, f"127.0.0.1:{self.port}")
        self.hub_file = folder / HUB_FILE
        self._process = None

    async def start(self):
        log = self.folder / "server.log"
        with log.open("wb") as output:
            self._process = subprocess.Popen(["nats-server", "-c", self.folder / SERVER_FILE], stderr=output)
        await until(lambda: "Server is ready" in log.read_text() or self._process.poll() is not None)
        assert self._process.poll() is None, log.read_text()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def lose_streams(self):
        shutil.rmtree(self.folder / "store")

    def station_file(self, name):
        return station_file(self.folder, name)

    def station_login(self, name, via=None):
        return station_login(self.station_file(name), via and via.address)

    def hub_logins(self):
        return hub_logins(self.hub_file)


class Relay:
    """While it is cut, bytes wait and no connection closes, as when a cable is pulled between two switches."""

    def __init__(self, server):
        self._port = server.port
        self._passing = asyncio.Event()
        self._passing.set()
        self._writers = []
        self.seen = bytearray()

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._join, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        self.mend()
        for writer in self._writers:
            writer.close()

    def cut(self):
        self._passing.clear()

    def mend(self):
        self._passing.set()

    async def _join(self, reader, writer):
        self._writers.append(writer)
        try:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        except OSError:
            writer.close()
            return
        self._writers.append(far_writer)
        await asyncio.gather(self._pass(reader, far_writer), self._pass(far_reader, writer), return_exceptions=True)

    async def _pass(self, reader, writer):
        try:
            while data := await reader.read(65536):
                await self._passing.wait()
                self.seen += data
                writer.write(data)
                await writer.drain()
        finally:
            writer.close()
