"""Round after round on simulated time, through the real referees, journal and console, and then real restarts.

The ports are left out, since five hours of clock ticks cannot be hurried: each game goes through the DGT emulator and
driver once, and what the driver gave is put to every board that plays that game.
"""

import asyncio
import multiprocessing
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import chess.pgn
import msgspec
import psutil
from msgspec.structs import replace

from benchmarks.hall import product
from benchmarks.hall.emulators import emulators
from benchmarks.hall.scripts import Scenario, opening_of, serial_of
from firmware_bridge.journal import Raw
from firmware_bridge.journal.clock import SystemClocks
from firmware_bridge.simulation import Pace, Style, perform
from firmware_bridge.station import Station, tuning
from firmware_bridge.station.recovery import ROSTER_TOPIC
from firmware_bridge.station.roster import Enrolment
from firmware_bridge_drivers.dgt.driver import DgtDriver
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.driver import Output
from firmware_bridge_drivers.readings import Described, Reading

ROUND_MS = 5 * 3_600_000
_STEP_MS = 60_000
_STYLE = Style(
    noise=1, pace=Pace((5000, 150_000), (150, 700), (200, 1200)), clock="times", offence_rate=0.005, adjust=False
)

Feed = list[Reading | Raw]


@dataclass
class Rounds:
    boards: int
    resident_mb: list[float]
    """At the end of each round, with every game still on its board."""
    plies: list[int]
    stored_mb: list[float]
    placements: list[str]
    restarts: dict[Scenario, list[product.Running]] = field(default_factory=dict)


class _SimulatedMachine(SystemClocks):
    """Ends at the present, so that the restart which follows finds the folder's time in its past."""

    def __init__(self, behind_ms: int) -> None:
        super().__init__()
        self.behind_ms = behind_ms
        self._uptime_ms, self._utc_ms = super().uptime_ms(), super().utc_ms()

    def uptime_ms(self) -> int:
        return self._uptime_ms - self.behind_ms

    def utc_ms(self) -> int:
        return self._utc_ms - self.behind_ms


async def measure(
    games: Sequence[chess.pgn.Game], halls: Sequence[Scenario], rounds: int, plies: int, runs: int
) -> Rounds:
    """The last round plays the games whole. The others stop after `plies`, to save time.

    A board plays the same game in each. A referee keeps each square's last change, and new squares in every short round
    would look like a leak, where one whole game uses them all.
    """
    boards = max(hall.boards for hall in halls)
    short, whole = (_scripts(games[:boards], limit) for limit in (plies, 1000))
    with tempfile.TemporaryDirectory(prefix="hall-benchmark-") as folder:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            simulate = partial(_simulate, Path(folder), boards, [short] * rounds + [whole])
            outcome = await asyncio.get_running_loop().run_in_executor(pool, simulate)
        for hall in halls:
            outcome.restarts[hall] = await restart(Path(folder), hall, outcome.placements, runs)
    return outcome


async def restart(data: Path, hall: Scenario, placements: Sequence[str], runs: int) -> list[product.Running]:
    """The first start is not counted: it teaches the folder these ports, which a restart would know."""
    starts = []
    with emulators(hall, [], placements) as emulated:
        for _ in range(1 + runs):
            async with product.running(data, hall.driver, emulated.paths, hall.boards) as run:
                starts.append(run)
    return starts[1:]


def _scripts(games: Sequence[chess.pgn.Game], plies: int) -> list[Feed]:
    return [_through_driver(perform(opening_of(game, plies), seed, _STYLE).readings) for seed, game in enumerate(games)]


def _through_driver(actions: Sequence[Reading]) -> Feed:
    board, driver = DgtEmulator(), DgtDriver()
    script: Feed = []

    def keep(output: Output, t_ms: int) -> None:
        script.extend(replace(each, serial="") if isinstance(each, Described) else each for _, each in output.readings)
        script.extend(Raw(t_ms, data) for _, data in output.raw)

    keep(driver.receive(board.receive(b"".join(driver.start(0).writes), 0), 0), 0)
    for action in actions:
        keep(driver.receive(board.wake(action.t_ms), action.t_ms), action.t_ms)  # the last tick stands for them all
        keep(driver.receive(board.act(action), action.t_ms), action.t_ms)
    return [each for each in script if each.t_ms < ROUND_MS - _STEP_MS]


def _simulate(data: Path, boards: int, rounds: Sequence[Sequence[Feed]]) -> Rounds:
    tuning.prepare_process()
    return asyncio.run(_play_rounds(data, boards, rounds))


async def _play_rounds(data: Path, boards: int, rounds: Sequence[Sequence[Feed]]) -> Rounds:
    from firmware_bridge.console.address import Address
    from firmware_bridge.console.server import Listening, serve

    machine, outcome = _SimulatedMachine(len(rounds) * ROUND_MS), Rounds(boards, [], [], [], [])
    async with AsyncExitStack() as stack:
        notice = stack.enter_context(tuning.collections_in_lulls())
        station = await stack.enter_async_context(Station(data, machine=machine))
        station.subscribe(notice)
        await stack.enter_async_context(serve(station, Listening(Address.parse("127.0.0.1:0"))))
        for name in map(serial_of, range(boards)):
            await station.note(ROSTER_TOPIC, msgspec.to_builtins(Enrolment(name, "dgt", name, name)))
        for scripts in rounds:
            stored = _stored_mb(data)
            await _play_round(station, machine, [scripts[index % len(scripts)] for index in range(boards)])
            outcome.resident_mb.append(psutil.Process().memory_info().rss / 1e6)
            outcome.plies.append(sum(len(ledger.game.moves) for ledger in station.boards.values()))
            outcome.stored_mb.append(_stored_mb(data) - stored)
        outcome.placements = [station.boards[serial_of(index)].placement or "" for index in range(boards)]
    return outcome


async def _play_round(station: Station, machine: _SimulatedMachine, scripts: Sequence[Feed]) -> None:
    start_ms, cursors = station.now_ms(), [0] * len(scripts)
    for until_ms in range(_STEP_MS, ROUND_MS + 1, _STEP_MS):
        before = sum(cursors)
        for index, script in enumerate(scripts):
            while cursors[index] < len(script) and (item := script[cursors[index]]).t_ms < until_ms:
                station.referees.put(serial_of(index), replace(item, t_ms=start_ms + item.t_ms))
                cursors[index] += 1
        machine.behind_ms -= _STEP_MS
        while station.referees.work(station.now_ms()) == station.now_ms():
            await asyncio.sleep(0)
        if sum(cursors) > before or until_ms == ROUND_MS:
            await station.note("step", {})  # returns once all before it is committed and shown


def _stored_mb(data: Path) -> float:
    """Without the write-ahead log, which is used over and over."""
    return sum(path.stat().st_size for path in data.iterdir() if not path.name.endswith(("-wal", "-shm"))) / 1e6
