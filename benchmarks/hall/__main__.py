"""Runs the scenarios and prints the tables of docs/performance.md. Exits 1 if a target is missed or a run is void."""

import asyncio
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from benchmarks.hall import live, rounds
from benchmarks.hall.scripts import Scenario, load_games
from firmware_bridge.station.tuning import raise_descriptor_limit

SCENARIOS = {
    "10": Scenario("10 boards", 10),
    "100": Scenario("100 boards", 100),
    "1000": Scenario("1,000 boards", 1000),
    "buses": Scenario("84 buses of 12", 84, boards_a_port=12),
    "burst": Scenario("1,000 start at once", 1000, burst=True),
    "hostile": Scenario("100, a flood, a stalled client", 100, hostile=True),
}
P99_MS, FLOOR_TIMES, MEMORY_MB, READY_S = 25, 5, 300, 10
FLAT_MB = 10
"""What memory may grow by from the second round to the ninth, for the allocator's sake."""

_HEADINGS = (
    "Hall", "Plies/s", "Alerts", "p50 ms", "p99 ms", "Worst ms", "Floor p50", "Floor p99", "CPU", "Floor CPU",
    "Peak MB", "Ready s", "Moves lost", "Offences missed", "Other alerts", "Gaps", "Emulators late ms",
)  # fmt: skip


@click.command()
@click.argument("files", metavar="[PGN]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice([*SCENARIOS, "rounds"]), help="By default, all.")
@click.option("--seconds", default=24.0, show_default=True, help="Of play in each scenario.")
@click.option("--floor-seconds", default=8.0, show_default=True, help="Of play for its floor; 0 leaves it out.")
@click.option("--rounds", "round_count", default=9, show_default=True, help="Short rounds on simulated time.")
@click.option("--round-plies", default=6, show_default=True, help="The length of their games.")
@click.option("--round-boards", default=1000, show_default=True)
def main(
    files: Sequence[Path],
    only: Sequence[str],
    seconds: float,
    floor_seconds: float,
    round_count: int,
    round_plies: int,
    round_boards: int,
) -> None:
    """Referee emulated halls that play the games in the PGN files, or with none a few classics. Linux only."""
    raise_descriptor_limit()
    games, misses = load_games(files), []
    chosen = [scenario for key, scenario in SCENARIOS.items() if key in only or not only]
    if chosen:
        click.echo(_row(_HEADINGS) + "\n|---" + "|--:" * (len(_HEADINGS) - 1) + "|")
    for scenario in chosen:
        outcome = asyncio.run(live.measure(scenario, games, seconds, floor_seconds))
        click.echo(_row(_cells(outcome)))
        misses += [f"{scenario.title}: {miss}" for miss in _live_misses(outcome)]
    if "rounds" in only or not only:
        played = asyncio.run(rounds.measure(games, round_boards, round_count, round_plies))
        click.echo("\n" + "\n".join(_rounds_table(played, round_plies)))
        misses += _rounds_misses(played)
    click.echo("\n" + ("\n".join(f"MISSED {miss}" for miss in misses) or "Every target is met."))
    sys.exit(bool(misses))


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cells(outcome: live.Outcome) -> list[str]:
    ours, floor = outcome.ours, outcome.floor
    delays = [
        ours.percentile(0.5),
        ours.percentile(0.99),
        ours.percentile(1),
        floor.percentile(0.5),
        floor.percentile(0.99),
    ]
    return [
        outcome.scenario.title + (" (VOID)" if outcome.void else ""),
        f"{outcome.plies_a_second:.0f}",
        str(len(ours.latencies_ms)),
        *(f"{delay:.1f}" for delay in delays),
        f"{ours.cpu:.1%}",
        f"{floor.cpu:.1%}",
        f"{outcome.peak_mb:.0f}",
        f"{outcome.ready_s:.1f}",
        f"{outcome.moves_lost} of {outcome.moves:,}",
        f"{len(outcome.offences_missed)} of {outcome.offences}",
        str(outcome.other_alerts),
        str(outcome.gaps),
        f"{1000 * max(ours.emulators_late_s, floor.emulators_late_s):.0f}",
    ]


def _live_misses(outcome: live.Outcome) -> list[str]:
    allowed_ms = max(P99_MS, FLOOR_TIMES * outcome.floor.percentile(0.99) if outcome.floor.latencies_ms else 0)
    examples = "; ".join(outcome.offences_missed[:3])
    targets = {
        "the emulators fell behind, so the run is void": not outcome.void,
        "events were lost": not outcome.moves_lost and not outcome.gaps,
        # A bus gives no durations, so it cannot show every offence; its own benchmark measures that.
        f"offences were missed ({examples})": outcome.scenario.bus or not outcome.offences_missed,
        "alerts were shown before their commit": not outcome.unrecorded,
        f"p99 is not within {allowed_ms:.0f} ms": outcome.ours.percentile(0.99) <= allowed_ms,
        f"memory is over {MEMORY_MB} MB": outcome.peak_mb < MEMORY_MB,
        f"not ready within {READY_S} s": outcome.ready_s <= READY_S,
    }
    return [miss for miss, met in targets.items() if not met]


def _rounds_table(played: rounds.Rounds, plies: int) -> Iterator[str]:
    *short, whole = played.resident_mb
    yield _row([f"{played.boards:,} boards on simulated time", "Measured"]) + "\n|---|---|"
    yield _row(
        [
            f"MB resident after each of {len(short)} rounds of {plies} plies a game",
            ", ".join(f"{mb:.0f}" for mb in short),
        ]
    )
    yield _row([f"MB resident after one more, of whole games ({played.plies[-1]:,} plies)", f"{whole:.0f}"])
    bytes_a_ply = played.stored_mb[-1] * 1e6 / played.plies[-1]
    yield _row(["MB stored for that five-hour round", f"{played.stored_mb[-1]:.0f} ({bytes_a_ply:,.0f} bytes a ply)"])
    yield _row(
        ["A restart with those games on the boards", f"ready in {played.restart_s:.1f} s, {played.restart_mb:.0f} MB"]
    )


def _rounds_misses(played: rounds.Rounds) -> list[str]:
    short = played.resident_mb[:-1]
    targets = {
        f"rounds: memory is over {MEMORY_MB} MB": max(*played.resident_mb, played.restart_mb) < MEMORY_MB,
        "rounds: memory is not flat": len(short) < 3 or short[-1] - short[1] <= FLAT_MB,
        f"restart: not ready within {READY_S} s": played.restart_s <= READY_S,
    }
    return [miss for miss, met in targets.items() if not met]


if __name__ == "__main__":
    main()
