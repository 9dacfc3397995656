"""One scenario in real time: first the product, then the floor, on the same script."""

import asyncio
import gc
import tempfile
import time
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

import chess.pgn

from benchmarks.hall import product
from benchmarks.hall.emulators import BEHIND_S, Played, emulators
from benchmarks.hall.floor import Load, floor
from benchmarks.hall.scripts import HARSH_S, SETTLED_MS, Scenario, Seat, seat_players
from firmware_bridge.journal import Reader
from firmware_bridge.ledger import GameLedger
from firmware_bridge_drivers.readings import Gap

_ON_SCREEN = 60
_OFFENCES = ("touch-move", "released-piece")


@dataclass
class Timing:
    latencies_ms: list[float] = field(default_factory=list)
    cpu: float = 0.0
    """Of one core."""
    emulators_late_s: float = 0.0

    def percentile(self, share: float) -> float:
        ordered = sorted(self.latencies_ms)
        return ordered[min(len(ordered) - 1, int(share * len(ordered)))] if ordered else float("nan")


@dataclass
class Outcome:
    scenario: Scenario
    ours: Timing = field(default_factory=Timing)
    floor: Timing = field(default_factory=Timing)
    ready_s: float = 0.0
    peak_mb: float = 0.0
    plies_a_second: float = 0.0
    moves: int = 0
    moves_lost: int = 0
    offences: int = 0
    offences_missed: list[str] = field(default_factory=list)
    other_alerts: int = 0
    gaps: int = 0
    unrecorded: int = 0
    """Alerts that reached the client before their commit."""

    @property
    def void(self) -> bool:
        return max(self.ours.emulators_late_s, self.floor.emulators_late_s) > BEHIND_S


async def measure(scenario: Scenario, games: Sequence[chess.pgn.Game], seconds: float, floor_seconds: float) -> Outcome:
    if scenario.play == "harsh":
        seconds, floor_seconds = HARSH_S, floor_seconds and HARSH_S
    seats, outcome = seat_players(scenario, games, seconds), Outcome(scenario)
    gc.freeze()  # the games are many objects, and the client must not stop to search them
    with tempfile.TemporaryDirectory(prefix="hall-benchmark-") as folder:
        load = await _measure_product(outcome, seats, Path(folder, "data"), seconds)
        if floor_seconds:
            await _measure_floor(outcome, seats, Path(folder, "floor.sqlite"), load, floor_seconds)
    return outcome


async def _measure_product(outcome: Outcome, seats: Sequence[Seat], data: Path, seconds: float) -> Load:
    scenario = outcome.scenario
    async with AsyncExitStack() as stack:
        boards = stack.enter_context(emulators(scenario, seats))
        printed: dict[str, float] | None = {} if scenario.play == "harsh" else None
        run = await stack.enter_async_context(
            product.running(data, scenario.driver, boards.paths, scenario.boards + scenario.hostile, printed)
        )
        watched = [seat.name for seat in seats[:_ON_SCREEN]]
        arrivals = await stack.enter_async_context(product.console_client(run, watched))
        if scenario.hostile:
            await stack.enter_async_context(product.console_client(run, [], reads=False))
        with Reader(data) as reader:
            first_id = reader.last_id()
        began, cpu_before = time.monotonic(), product.cpu_s(run.process)
        played = await asyncio.to_thread(boards.play, seconds)
        outcome.ours.cpu = (product.cpu_s(run.process) - cpu_before) / (time.monotonic() - began)
        outcome.ready_s, outcome.peak_mb = run.ready_s, product.peak_mb(run.process)
        # In the harsh run an alert has arrived when it has been printed too.
        arrivals = [replace(each, at=max(each.at, printed[each.id])) if printed else each for each in arrivals]
    outcome.ours.emulators_late_s = played.worst_delay_s
    with Reader(data) as reader:
        _score(outcome, reader, seats, arrivals, played, round(seconds * 1000))
        with reader.reading() as database:
            sizes = "SELECT count(*), avg(length(body) + length(hash)) FROM entries WHERE id > ?"
            rows, row_bytes = database.execute(sizes, (first_id,)).fetchone()
    return Load(rows / played.messages, round(row_bytes))


def _score(
    outcome: Outcome,
    reader: Reader,
    seats: Sequence[Seat],
    arrivals: Sequence[product.Arrival],
    played: Played,
    end_ms: int,
) -> None:
    anchor = reader.notes("start")[-1].content
    suspended_s = time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
    zero = (anchor["uptime_ms"] - anchor["t_ms"]) / 1000 - suspended_s
    by_ms = end_ms - (1000 if outcome.scenario.play == "harsh" else SETTLED_MS)
    for seat in seats:
        inputs = list(reader.inputs(seat.name))
        game_id = f"{seat.name}.g1"
        recorded = [move.uci for move in GameLedger.of(game_id, reader.game_records(game_id)).moves]
        due = seat.moves_due(by_ms)
        outcome.moves += len(due)
        outcome.moves_lost += len(due) - sum(ours == theirs for ours, theirs in zip(recorded, due, strict=False))
        outcome.plies_a_second += len(recorded) * 1000 / end_ms
        outcome.gaps += sum(isinstance(each, Gap) for each in inputs)
        alerts = [each for each in arrivals if each.board == seat.name]
        planted, offences = seat.script.offences.keys() | seat.script.excused, seat.offences_due(by_ms)
        caught = {each.ply for each in alerts if each.kind in _OFFENCES}
        outcome.offences += len(offences)
        outcome.offences_missed += [
            f"board {seat.name}, ply {ply}, {offences[ply]}" for ply in offences.keys() - caught
        ]
        outcome.other_alerts += sum(each.kind not in _OFFENCES or each.ply not in planted for each in alerts)
        outcome.unrecorded += sum(not each.recorded for each in alerts)
        read_at = {each.t_ms for each in inputs}
        for alert in alerts:
            known = zero + alert.known_ms / 1000
            # An alert bears the time of the reading that decided it, or else of the timer that did.
            decided = _last_write(played, seat.port, known + 0.001) if alert.known_ms in read_at else known
            outcome.ours.latencies_ms.append((alert.at - decided) * 1000)


def _last_write(played: Played, port: int, before: float) -> float:
    times = played.writes[port]
    return times[max(0, bisect_right(times, before) - 1)]


async def _measure_floor(outcome: Outcome, seats: Sequence[Seat], database: Path, load: Load, seconds: float) -> None:
    scenario, loop = outcome.scenario, asyncio.get_running_loop()
    arrivals: list[tuple[int, float, float]] = []
    with emulators(scenario, seats) as boards, floor(scenario, boards.paths, database, load) as (process, pipe):

        def receive() -> None:
            samples, now = pipe.recv(), time.monotonic()
            arrivals.extend((port, read_at, now) for port, read_at in samples)

        loop.add_reader(pipe, receive)
        began, cpu_before = time.monotonic(), product.cpu_s(process)
        played = await asyncio.to_thread(boards.play, seconds)
        outcome.floor.cpu = (product.cpu_s(process) - cpu_before) / (time.monotonic() - began)
        loop.remove_reader(pipe)
    outcome.floor.emulators_late_s = played.worst_delay_s
    within = [each for each in arrivals if each[1] < began + seconds]
    outcome.floor.latencies_ms = [(at - _last_write(played, port, read_at)) * 1000 for port, read_at, at in within]
