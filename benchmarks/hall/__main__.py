"""Runs the scenarios and prints the table of docs/performance.md. Exits 1 if a target is missed or a run is void."""

import asyncio
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.hall import live, rounds, table
from benchmarks.hall.scripts import Scenario, load_games
from firmware_bridge.station.tuning import raise_descriptor_limit

SCENARIOS = {
    "1000": Scenario("Single boards", 1000),
    "buses": Scenario("On buses of 12", 84, boards_a_port=12),
    "harsh": Scenario("Harsh run", 1000, play="harsh"),
    "10": Scenario("10 boards", 10),
    "100": Scenario("100 boards", 100),
    "burst": Scenario("All start at once", 1000, play="burst"),
    "hostile": Scenario("A flood and a stalled page", 100, hostile=True),
}
DEFAULT = ("1000", "buses", "harsh", "rounds")


@click.command()
@click.argument("files", metavar="[PGN]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--only", multiple=True, default=DEFAULT, show_default=True, type=click.Choice([*SCENARIOS, "rounds"]))
@click.option("--runs", default=3, show_default=True, type=click.IntRange(1), help="The table has their median.")
@click.option("--share", default=1.0, type=click.FloatRange(0, 1), help="Of each hall's ports, for a smaller machine.")
@click.option("--seconds", default=21.0, show_default=True, help="Of play in each run.")
@click.option("--floor-seconds", default=12.0, show_default=True, help="Of play for its floor; 0 leaves it out.")
@click.option("--rounds", "round_count", default=9, show_default=True, help="Short rounds on simulated time.")
@click.option("--round-plies", default=6, show_default=True, help="The length of their games.")
def main(
    files: Sequence[Path],
    only: Sequence[str],
    runs: int,
    share: float,
    seconds: float,
    floor_seconds: float,
    round_count: int,
    round_plies: int,
) -> None:
    """Referee emulated halls that play the games in the PGN files, or with none a few classics. Linux only."""
    raise_descriptor_limit()
    halls = {key: replace(each, ports=max(1, round(each.ports * share))) for key, each in SCENARIOS.items()}
    games = load_games(files)
    outcomes: dict[Scenario, list[live.Outcome]] = {hall: [] for key, hall in halls.items() if key in only}
    for run in range(1, runs + 1):  # in turns, so that a slow spell of the machine does not fall on one hall
        for hall, done in outcomes.items():
            done.append(asyncio.run(live.measure(hall, games, seconds, floor_seconds)))
            click.echo(f"{hall.title}, run {run}: {table.in_brief(done[-1])}", err=True)
    played = None
    if "rounds" in only:
        played = asyncio.run(rounds.measure(games, [halls["1000"], halls["buses"]], round_count, round_plies, runs))
    lines, misses = table.tabulate(outcomes, played)
    click.echo(
        "\n".join([*lines, "", *(f"MISSED {miss}" for miss in misses)]) + ("" if misses else "\nEvery target is met.")
    )
    sys.exit(bool(misses))


if __name__ == "__main__":
    main()
