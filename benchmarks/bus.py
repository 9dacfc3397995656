"""Twelve emulated DGT boards on one bus at 9600 baud: moves lost, delay, recall and false alerts.

See docs/boards/dgt-bus.md. Accuracy needs hours of play, so it runs on simulated time. One run in real time, through a
pseudo-terminal and the whole station, checks that the simulated line tells the truth.
"""

import asyncio
import bisect
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import dropwhile, product
from pathlib import Path
from typing import get_args

import click
from msgspec import structs

from benchmarks.scoring import conclusions_of, score
from benchmarks.simulated_wire import SimulatedWire
from firmware_bridge.model.records import Game, Record
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge.simulation import BLITZ, SLOW, Performance, Style, perform, random_game
from firmware_bridge.station import PortSpec, Station
from firmware_bridge.traces import LIVE_HEADER, format_input
from firmware_bridge.traces.replay import RUN_OUT_MS
from firmware_bridge_drivers.dgt import BUS_MAKE, codec
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator, LogBehaviour
from firmware_bridge_drivers.readings import ClockPressed, Gap, Reading, SquareChanged
from firmware_bridge_drivers.transports.pty_host import PtyHost

SERIALS = [str(number) for number in range(10001, 10013)]
PACES = {"slow": SLOW, "blitz": BLITZ}
LOGS = get_args(LogBehaviour)
PLIES = 80
LIVE_PLIES = 20
READY_MS = 10_000
ROW = "{:<10}{:<24}{:>7}{:>6}{:>10}{:>9}{:>7}{:>7}{:>6}{:>8}{:>8}"
HEADINGS = "log|hands and adapter|plies|lost|offences|alerted|exact|false|gaps|p50 ms|p99 ms"


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    delays_ms: list[int] = field(default_factory=list)

    def add(self, performance: Performance, readings: list[Reading], records: Iterable[Record]) -> list[str]:
        """The readings are on the performance's own time. Returns what went wrong, lateness apart."""
        scored = score(performance, conclusions_of(dropwhile(lambda record: not isinstance(record, Game), records)))
        self.counts.update(scored.counts)
        self.counts["gaps"] += sum(isinstance(reading, Gap) for reading in readings)
        self.delays_ms += _delays(performance.readings, readings)
        return [fault for fault in scored.faults if not fault.startswith("late")]

    @property
    def lost(self) -> int:
        return self.counts["plies"] - self.counts["recorded"]

    def row(self, log: str, label: str) -> str:
        counts, cuts = self.counts, statistics.quantiles(self.delays_ms, n=100)
        figures = [counts[name] for name in ("offences", "alerted", "exact", "false alerts", "gaps")]
        return ROW.format(log, label, counts["plies"], self.lost, *figures, round(cuts[49]), round(cuts[98]))


@click.command()
@click.option("--rounds", default=2, type=click.IntRange(1), help="Rounds of twelve games for each row.")
@click.option("--pace", "paces", multiple=True, default=tuple(PACES), type=click.Choice(list(PACES)))
@click.option("--log", "logs", multiple=True, default=LOGS, type=click.Choice(LOGS))
@click.option("--noise", default=1.0, type=click.FloatRange(0, 10), help="Times the usual rates of untidy habits.")
@click.option("--live/--no-live", default=True, help="Also play a short blitz round in real time.")
@click.option("--failures", type=click.Path(file_okay=False, path_type=Path), help="Save failing games here.")
def main(
    rounds: int, paces: tuple[str, ...], logs: tuple[LogBehaviour, ...], noise: float, live: bool, failures: Path | None
) -> None:
    """Exit 1 if a move is lost by boards that log every change."""
    click.echo(ROW.format(*HEADINGS.split("|")))
    lost = 0
    wirings = [("times", 1), ("times", 16), ("none", 1)]
    for log, pace, (clock, latency_ms) in product(logs, paces, wirings):
        style = Style(noise, PACES[pace], "none" if clock == "none" else "times", offence_rate=0.03, adjust=False)
        label = f"{pace} {'no clock' if clock == 'none' else 'clock'} {latency_ms} ms"
        tally = Tally()
        for number in range(rounds):
            for serial, readings, faults in _simulate(_round(number, PLIES, style), log, latency_ms, tally):
                if faults and failures:
                    _save(failures / f"{log} {label} {number} {serial}.trace".replace(" ", "_"), readings, faults)
        click.echo(tally.row(log, label))
        lost += tally.lost if log == "full" else 0
    if live:
        tally = asyncio.run(_play_live(_round(0, LIVE_PLIES, Style(0, BLITZ, "times", 0.05, adjust=False))))
        click.echo(tally.row("full", "tidy blitz, real time"))
        lost += tally.lost
    if lost:
        raise click.ClickException(f"target missed: {lost} plies are not in the record as they were played")


def _round(number: int, plies: int, style: Style) -> dict[str, Performance]:
    """Twelve games that begin once the boards have been found, and not in step."""
    games = {}
    for seed, serial in enumerate(SERIALS, number * len(SERIALS)):
        played = perform(random_game(seed, plies), seed, style)
        delay_ms = READY_MS + seed * 277 % 3000
        readings = [structs.replace(reading, t_ms=reading.t_ms + delay_ms) for reading in played.readings]
        games[serial] = replace(played, readings=readings)
    return games


def _end_ms(games: dict[str, Performance]) -> int:
    return max(game.readings[-1].t_ms for game in games.values())


def _simulate(
    games: dict[str, Performance], log: LogBehaviour, latency_ms: int, tally: Tally
) -> Iterator[tuple[str, list[Reading], list[str]]]:
    chain = BusEmulator((), log)
    for serial, game in games.items():
        chain.add(serial, clock=any(isinstance(reading, ClockPressed) for reading in game.readings))
    wire = SimulatedWire(BUS_MAKE.driver(None), chain, latency_ms)
    for serial, game in games.items():
        for action in game.readings:
            wire.schedule(action, serial)
    wire.run_until(_end_ms(games) + RUN_OUT_MS)
    for serial, game in games.items():
        referee, end_ms = Referee(serial), game.readings[-1].t_ms + RUN_OUT_MS
        readings = [reading for reading in wire.readings[serial] if reading.t_ms <= end_ms]  # nobody stops the clock
        records = [record for reading in readings for record in referee.feed(reading)] + referee.advance(end_ms)
        yield serial, readings, tally.add(game, readings, records)


async def _play_live(games: dict[str, Performance]) -> Tally:
    readings: dict[str, list[Reading]] = defaultdict(list)
    records: list[Record] = []

    def note(board: str, item: object) -> None:
        if isinstance(item, SquareChanged | Gap):
            readings[board].append(structs.replace(item, t_ms=round((time.monotonic() - began) * 1000)))

    with PtyHost() as host, tempfile.TemporaryDirectory() as data:
        port = host.serve(BusEmulator(games), baud=codec.BAUD)
        async with Station(Path(data), [PortSpec(BUS_MAKE, port.path)], Settings()) as station:
            began = time.monotonic()
            station.tap(note)
            station.subscribe(lambda shown: records.extend(each.record for each in shown))
            for serial, game in games.items():
                port.play(game.readings, serial)
            await asyncio.sleep(_end_ms(games) / 1000 + 5)
    tally = Tally()
    for serial, game in games.items():
        tally.add(game, readings[serial], [record for record in records if record.board == serial])
    return tally


def _delays(actions: list[Reading], readings: list[Reading]) -> Iterator[int]:
    """From each change under the hand to the reading that reports it."""
    made_ms = defaultdict(list)
    for action in actions:
        if isinstance(action, SquareChanged):
            made_ms[action.square, action.piece].append(action.t_ms)
    for reading in readings:
        if isinstance(reading, SquareChanged):
            times = made_ms[reading.square, reading.piece]
            if earlier := bisect.bisect_right(times, reading.t_ms):
                yield reading.t_ms - times[earlier - 1]


def _save(path: Path, readings: list[Reading], faults: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [*(f"# {fault}" for fault in faults), LIVE_HEADER, *map(format_input, readings)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
