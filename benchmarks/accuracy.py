"""How well the referee follows whole games and tells offences from the habits of a move. See docs/accuracy.md."""

import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import get_args

import click
from msgspec.structs import replace

from benchmarks.excerpts import save_excerpt
from benchmarks.games import failures_option, files_argument, games_of, release_option, settings_option
from benchmarks.naive_referee import naive_conclusions
from benchmarks.scoring import Score, examine, release_conclusions, score, share
from firmware_bridge.model.settings import Confidence, Settings
from firmware_bridge.simulation import BLITZ, SLOW, Performance, Style, perform

PACES = {"slow": SLOW, "blitz": BLITZ}
CLOCKS = ("clock", "no-clock")
ROW = "{:<20}{:<10}{:>8}{:>10}{:>10}{:>9}{:>9}{:>6}{:>7}{:>9}{:>12}{:>9}"
HEADINGS = "hands|referee|plies|recorded|offences|alerted|exact|late|false|allowed|per 10,000|results"


@click.command()
@files_argument
@click.option("--noise", multiple=True, default=(1, 5), type=click.FloatRange(0, 10), help="Times the usual rates.")
@click.option("--pace", multiple=True, default=tuple(PACES), type=click.Choice(list(PACES)))
@click.option("--clock", multiple=True, default=CLOCKS, type=click.Choice(CLOCKS))
@click.option("--offences", default=0.03, type=click.FloatRange(0, 1), help="The chance of an offence at each ply.")
@click.option("--spoken", default=0.0, type=click.FloatRange(0, 1), help="The chance of a spoken adjustment at each.")
@click.option("--sample", type=click.IntRange(1), help="Play only this many of the games.")
@click.option("--seed", default=1)
@click.option("--naive/--no-naive", default=True, help="Score the naive referee too.")
@click.option("--nameless", is_flag=True, help="Score a board that senses only occupancy too.")
@settings_option
@release_option
@failures_option
def main(
    files: tuple[Path, ...],
    noise: tuple[float, ...],
    pace: tuple[str, ...],
    clock: tuple[str, ...],
    offences: float,
    spoken: float,
    sample: int | None,
    seed: int,
    naive: bool,
    nameless: bool,
    settings: Settings,
    release: Path | None,
    failures: Path | None,
) -> None:
    """Play the games, or made-up ones, with simulated hands. Exit 1 if a target is missed.

    With --spoken, each other choice of how much the arbiter hears is scored too.
    """
    games = games_of(files, seed)
    if sample is not None and sample < len(games):
        games = random.Random(seed).sample(games, sample)
    levels = [level for level in get_args(Confidence) if spoken and level != settings.alerts]

    def scores(played: dict[str, Performance]) -> Iterator[tuple[str, Score]]:
        for name, performance in played.items():
            yield "ours", _examine(performance, settings, failures and failures / f"{name}.trace")
            if nameless:
                path = failures and failures / "nameless" / f"{name}.trace"
                yield "nameless", _examine(performance.without_names(), settings, path)
            if naive:
                yield "naive", score(performance, naive_conclusions(performance))
            for level in levels:
                yield level, examine(performance, replace(settings, alerts=level))
        if release:
            for performance, seen in zip(
                played.values(), release_conclusions([*played.values()], release), strict=True
            ):
                yield "release", score(performance, seen)

    click.echo(f"{len(games)} games, simulated hands, seed {seed}\n{ROW.format(*HEADINGS.split('|'))}")
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for rate, pace_name, clock_name in product(noise, pace, clock):
        label, presses = f"x{rate:g} {pace_name} {clock_name}", clock_name == "clock"
        style = Style(
            rate, PACES[pace_name], "presses" if presses else "none", offences, signal=True, spoken_rate=spoken
        )
        # Seeded by name, so that a game is played the same way whatever other games and options are chosen.
        named = {f"{name} {label} seed {seed}".replace(" ", "_"): game for name, game in games}
        played = {name: perform(game, zlib.crc32(name.encode(errors="replace")), style) for name, game in named.items()}
        rows: dict[str, Counter[str]] = defaultdict(Counter)
        for referee, scored in scores(played):
            rows[referee].update(scored.counts)
        for referee, counts in rows.items():
            totals[referee].update(counts)
            click.echo(_row(label, referee, counts))
    _summarise(totals)
    if missed := missed_targets(totals["ours"]) + missed_comparisons(totals):
        raise click.ClickException("target missed: " + "; ".join(missed))


def _examine(performance: Performance, settings: Settings, failure: Path | None) -> Score:
    scored = examine(performance, settings)
    if failure and scored.errors():
        save_excerpt(failure, performance, settings, *min(scored.errors()))
    return scored


def _summarise(totals: dict[str, Counter[str]]) -> None:
    for referee, counts in totals.items():
        click.echo(_row("all", referee, counts))
    for referee, counts in totals.items():
        asked = f", {counts['records asked about']} of them marked and asked about" if referee == "nameless" else ""
        click.echo(
            f"{referee}: {counts['wrong records']} of {counts['games']} games have a wrong record{asked}; "
            f"{counts['alerts in wrong records']} of {_needless(counts)} needless alerts are in those games; "
            f"{counts['sensor alerts']} sensor-fault alerts; {counts['unseen offences']} offences left open"
        )


def missed_targets(counts: Counter[str]) -> list[str]:
    targets = {
        "every move recorded": not counts["wrong records"],
        "99.5% of offences alerted with the exact permitted moves": counts["exact"] >= 0.995 * counts["offences"],
        "at most 1 false alert in 10,000 plies": counts["false alerts"] * 10_000 <= counts["plies"],
    }
    return [target for target, met in targets.items() if not met]


def missed_comparisons(totals: dict[str, Counter[str]]) -> list[str]:
    ours, targets = _needless(totals["ours"]), {}
    if release := totals.get("release"):
        targets["no more false alerts than the release"] = ours <= _needless(release)
    if nameless := totals.get("nameless"):
        lost = nameless["wrong records"] - nameless["records asked about"]
        targets["nameless: 99% of games exact or asked about"] = lost <= 0.01 * nameless["games"]
        targets["nameless: 98% of offences alerted"] = nameless["alerted"] >= 0.98 * nameless["offences"]
        targets["nameless: at most twice the false alerts"] = _needless(nameless) <= 2 * ours
    return [target for target, met in targets.items() if not met]


def _needless(counts: Counter[str]) -> int:
    """Alerts about innocent people, whether the table allows them or not."""
    return counts["false alerts"] + counts["allowed alerts"]


def _row(label: str, referee: str, counts: Counter[str]) -> str:
    return ROW.format(
        label,
        referee,
        counts["plies"],
        share(counts["recorded"], counts["plies"] + counts["invented"]),
        counts["offences"],
        share(counts["alerted"], counts["offences"]),
        share(counts["exact"], counts["offences"]),
        counts["late"],
        counts["false alerts"],
        counts["allowed alerts"],
        f"{_needless(counts) * 10_000 / counts['plies']:.2f}",
        "-" if referee == "naive" else share(counts["signals read"], counts["signals"]),
    )


if __name__ == "__main__":
    main()
