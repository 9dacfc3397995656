"""The real command, as a child process, and a console client on it."""

import asyncio
import os
import re
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import msgspec
import psutil

_READY_WITHIN_S = 120
_ALERT_LINE = re.compile(rb'"type":"finding".*?"id":"([^"]+)".*?"alert":true')
_LINK = re.compile(r"(http://[^/]+)/#join=(\S+)")


@dataclass(frozen=True)
class Running:
    process: psutil.Process
    ready_s: float
    """From starting the command until every board had been shown as linked, with a game."""
    ready_mb: float
    url: str
    token: str


@dataclass(frozen=True)
class Arrival:
    id: str
    board: str
    ply: int
    kind: str
    known_ms: int
    """When the referee knew it, in the folder's time."""
    recorded: bool
    at: float


def cpu_s(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def peak_mb(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


@asynccontextmanager
async def running(
    data: Path, driver: str, paths: Sequence[str], boards: int, printed: dict[str, float] | None = None
) -> AsyncIterator[Running]:
    """`printed` is filled with the time at which each alert first stood on standard output."""
    flags = [f"--board={driver}:{path}" for path in paths]
    began = time.monotonic()
    child = await asyncio.create_subprocess_exec(
        *[sys.executable, "-m", "firmware_bridge", "run", "--json", f"--data={data}", "--console=127.0.0.1:0", *flags],
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""},  # an installed program is not compiled at each start
    )
    assert child.stdout and child.stderr
    drains = []
    try:
        async with asyncio.timeout(_READY_WITHIN_S):
            url, token = await _console_link(child.stderr)
            await _all_ready(child.stdout, boards)
        output = _drain(child.stdout) if printed is None else _note_alerts(child.stdout, printed)
        drains = [asyncio.create_task(output), asyncio.create_task(_drain(child.stderr))]
        process = psutil.Process(child.pid)
        yield Running(process, time.monotonic() - began, peak_mb(process), url, token)
    finally:
        with suppress(ProcessLookupError):
            child.terminate()
        await (asyncio.gather(*drains) if drains else child.communicate())
    if await child.wait():
        raise RuntimeError(f"run ended with {child.returncode}")


async def _console_link(stderr: asyncio.StreamReader) -> tuple[str, str]:
    said = ""
    while not (link := _LINK.search(said)):
        line = await stderr.readline()
        if not line:
            raise RuntimeError(f"run did not start: {said}")
        said += line.decode()
    return link[1], link[2]


async def _all_ready(stdout: asyncio.StreamReader, boards: int) -> None:
    ready: set[str] = set()
    while len(ready) < boards:
        line = await stdout.readline()
        if not line:
            raise RuntimeError(f"run ended with {len(ready)} of {boards} boards ready")
        if line.startswith(b'{"type":"state"'):
            state = msgspec.json.decode(line)
            if state["linked"] and state["phase"] != "waiting":
                ready.add(state["board"])


async def _drain(stream: asyncio.StreamReader) -> None:
    while await stream.read(1 << 20):
        await asyncio.sleep(0.02)  # in bulk, so that reading does not compete with what is measured


async def _note_alerts(stdout: asyncio.StreamReader, printed: dict[str, float]) -> None:
    rest = b""
    while data := await stdout.read(1 << 20):
        now = time.monotonic()
        whole, _, rest = (rest + data).rpartition(b"\n")
        for id in _ALERT_LINE.findall(whole):
            printed.setdefault(id.decode(), now)


@asynccontextmanager
async def console_client(run: Running, watched: Sequence[str], reads: bool = True) -> AsyncIterator[list[Arrival]]:
    """Follows the hall as a page with `watched` on its screen does, and lists each alert at its first sight."""
    arrivals: dict[str, Arrival] = {}

    async def listen(socket: aiohttp.ClientWebSocketResponse) -> None:
        async for message in socket:
            now = time.monotonic()
            for alert in msgspec.json.decode(message.data).get("alerts", ()) if '"alerts"' in message.data[:20] else ():
                if alert["id"] not in arrivals:
                    known_ms = round(alert["since"] * 1000)
                    arrival = Arrival(
                        alert["id"], alert["board"], alert["ply"], alert["kind"], known_ms, alert["recorded"], now
                    )
                    seen.append(arrivals.setdefault(alert["id"], arrival))

    seen: list[Arrival] = []
    headers = {"Authorization": f"Bearer {run.token}"}
    async with aiohttp.ClientSession(headers=headers) as session:
        socket = await session.ws_connect(f"{run.url}/api/v1/live", max_msg_size=0)
        await socket.send_json({"type": "watch", "boards": list(watched) or "all"})
        while (await socket.receive_json())["type"] != "synced":
            pass
        listener = asyncio.create_task(listen(socket) if reads else asyncio.sleep(0))
        try:
            yield seen
        finally:
            listener.cancel()
            with suppress(asyncio.CancelledError):
                await listener
