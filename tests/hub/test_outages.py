"""The commands as users run them, with every part killed in turn while two games are played."""

import asyncio
import json
import re
import subprocess

import aiohttp
import psutil
import pytest

from firmware_bridge.journal import Reader
from firmware_bridge.model.records import Move
from tests.hub.network import entries
from tests.support import COMMAND, firmware_bridge, until

pytestmark = pytest.mark.nats

STATIONS = ("north", "south")


class Program:
    def __init__(self, data, *arguments):
        self.data = data
        self._command = [*COMMAND, *map(str, arguments), "--json", "--data", data]
        self._process = None

    def start(self):
        with self.data.with_suffix(".out").open("wb") as out, self.data.with_suffix(".err").open("wb") as err:
            self._process = subprocess.Popen(self._command, stdout=out, stderr=err)

    def said(self):
        return self.data.with_suffix(".err").read_text()

    def lines(self, type):
        whole = self.data.with_suffix(".out").read_text().split("\n")[:-1]
        return [line for line in map(json.loads, whole) if line["type"] == type]

    def kill(self):
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    async def stop(self):
        self._process.terminate()
        try:
            assert await asyncio.to_thread(self._process.wait, 60) == 0
        finally:
            self.kill()
        assert "Traceback" not in self.said()

    def plies(self, board):
        with Reader(self.data) as reader:
            return [move.ply for move in reader.records(board, [Move])]


@pytest.fixture
def programs(tmp_path, server, relay, tables):
    programs = {"hub": Program(tmp_path / "hub", "hub", "--credentials", server.hub_file, "--console", "127.0.0.1:0")}
    for name in STATIONS:
        options = ["--board", f"dgt:{tables[name].port.path}", "--console", "off", "--hub", server.station_file(name)]
        programs[name] = Program(
            tmp_path / name, "run", *options, *(["--hub-server", relay.address] * (name == "south"))
        )
    yield programs
    for program in programs.values():
        program.kill()


async def rule(hub, **ruling):
    url, token = (await until(lambda: re.search(r"(http://\S+)/#join=(\S+)", hub.said()))).groups()
    headers = {"Authorization": f"Bearer {token}"}
    async with aiohttp.request("POST", f"{url}/api/v1/rulings", json=ruling, headers=headers) as response:
        return (await response.json())["status"]


def log(*arguments):
    result = firmware_bridge("log", "--json", "--data", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(each) for key, each in value.items() if key not in ("t", "at")}
    return list(map(without_times, value)) if isinstance(value, list) else value


async def test_the_hubs_record_equals_the_stations_whatever_is_killed(server, relay, tables, programs):
    hub, north, south = programs.values()

    async def play(moves):
        await asyncio.gather(*(table.play(moves) for table in tables.values()))

    async def caught_up(*names):
        plies = list(range(1, len(tables["north"].position.move_stack) + 1))
        await until(lambda: all(hub.plies(f"{name}.1") == plies for name in names or STATIONS))

    for program in programs.values():
        program.start()
    await until(lambda: len(hub.lines("game")) == 2)
    await play("e4 e5")
    await caught_up()

    server.kill()
    await play("Nf3 Nc6")
    await until(lambda: "does not answer" in hub.said() and len(north.lines("move")) == 4)
    assert await rule(hub, board="north.1", id="no-server", action="message", note="Quiet, please") == "pending"

    hub.kill()  # with that ruling still in its hands
    await server.start()
    await play("Bc4 Bc5")
    hub.start()
    await caught_up()
    await until(lambda: north.lines("ruling"))

    playing = asyncio.create_task(play("c3 Nf6 d3 d6"))
    await until(lambda: len(north.lines("move")) > 6)
    hub.kill()  # in the midst of taking entries
    hub.start()
    await playing
    await caught_up()

    north.kill()
    assert await rule(hub, board="north.1", id="no-station", action="message", note="") == "pending"
    north.start()
    await until(lambda: north.lines("ruling") and any(line["linked"] for line in north.lines("state")))
    await play("h3 h6")
    await caught_up()

    relay.cut()
    await tables["south"].touch("b1")
    await play("a3")
    (alert, *_) = await until(lambda: [line for line in south.lines("finding") if line["kind"] == "touch-move"])
    await caught_up("north")
    await until(lambda: "Station south is out of reach." in hub.said())
    assert alert["alert"]
    assert await rule(hub, board="south.1", id="no-link", action="warning", player="white") == "pending"
    relay.mend()
    await caught_up()
    await until(lambda: any(line["id"] == "no-link" for line in hub.lines("ruling")))
    assert await rule(hub, board="south.1", id="no-link", action="warning", player="white") == "recorded"

    await asyncio.gather(north.stop(), south.stop())
    for name in STATIONS:
        await until(lambda name=name: entries(hub.data / "stations" / name) == entries(programs[name].data))
    await until(lambda: log(hub.data).count("\n") == sum(log(each.data).count("\n") for each in (north, south)))
    await hub.stop()

    assert firmware_bridge("verify", "--data", hub.data).returncode == 0
    for name, rulings in (("north", ["no-server", "no-station"]), ("south", ["no-link"])):
        own = log(programs[name].data)
        assert log(hub.data / "stations" / name) == own
        at_hub = log(hub.data, "--board", f"{name}.1").replace(f'"{name}.1', '"1')
        lines, hub_lines = ([json.loads(line) for line in text.splitlines()] for text in (own, at_hub))
        assert without_times(hub_lines) == without_times(lines)
        assert [line["id"] for line in lines if line["type"] == "ruling"] == rulings
        assert [line["t"] for line in hub_lines] == sorted(line["t"] for line in hub_lines)


async def test_one_command_starts_a_server_a_hub_and_two_stations(tmp_path):
    demo = Program(tmp_path / "demo", "hub", "demo", "--console", "off")
    demo.start()
    try:
        await until(lambda: {line["board"].partition(".")[0] for line in demo.lines("move")} == set(STATIONS))
        children = [psutil.Process(int(id)) for id in re.findall(r"(?:server|north|south) (\d+)", demo.said())]
    finally:
        await demo.stop()
    assert [child.is_running() for child in children] == [False] * 3
    assert firmware_bridge("verify", "--data", demo.data / "hub").returncode == 0
    assert all(entries(demo.data / "hub/stations" / name) for name in STATIONS)
