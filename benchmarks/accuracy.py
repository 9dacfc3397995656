"""How well the referee follows games and tells offences from habits, with simulated hands. See docs/accuracy.md."""

import logging
import random
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import chess.pgn
import click
from msgspec.structs import replace

from benchmarks.naive_referee import naive_conclusions
from benchmarks.scoring import Conclusions, Score, referee_conclusions, score
from firmware_bridge.errors import InputError
from firmware_bridge.model.settings import Settings
from firmware_bridge.model.settings_file import load_settings
from firmware_bridge.simulation import BLITZ, SLOW, Performance, Style, perform, random_game

PACES = {"slow": SLOW, "blitz": BLITZ}
CLOCKS = ("clock", "no-clock")
MADE_UP_GAMES, MADE_UP_PLIES = 50, 120
ROW = "{:<22}{:<9}{:>8}{:>10}{:>10}{:>9}{:>9}{:>6}{:>7}{:>12}{:>9}"
HEADINGS = "hands|referee|plies|recorded|offences|alerted|exact|late|false|per 10,000|results"

Games = list[tuple[str, chess.pgn.Game]]


@click.command()
@click.argument("files", metavar="[PGN]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--noise", multiple=True, default=(1, 5), type=click.FloatRange(0, 10), help="Times the usual rates.")
@click.option("--pace", multiple=True, default=tuple(PACES), type=click.Choice(list(PACES)))
@click.option("--clock", multiple=True, default=CLOCKS, type=click.Choice(CLOCKS))
@click.option("--offences", default=0.03, type=click.FloatRange(0, 1), help="The chance of an offence at each ply.")
@click.option("--sample", type=click.IntRange(1), help="Play only this many of the games.")
@click.option("--seed", default=1)
@click.option("--settings", "settings_file", type=click.Path(path_type=Path), help="Judge by this settings file.")
@click.option("--naive/--no-naive", default=True, help="Score the naive referee too.")
@click.option("--failures", type=click.Path(file_okay=False, path_type=Path), help="Save failing games here.")
def main(
    files: tuple[Path, ...],
    noise: tuple[float, ...],
    pace: tuple[str, ...],
    clock: tuple[str, ...],
    offences: float,
    sample: int | None,
    seed: int,
    settings_file: Path | None,
    naive: bool,
    failures: Path | None,
) -> None:
    """Play the games, or made-up ones, with simulated hands. Exit 1 if a target is missed."""
    try:
        settings = load_settings(settings_file) if settings_file else Settings()
    except InputError as error:
        raise click.UsageError(str(error)) from error
    games = [game for path in files for game in read_games(path)] if files else _made_up(seed)
    if not games:
        raise click.UsageError("the files hold no game with a move in it")
    if sample is not None and sample < len(games):
        games = random.Random(seed).sample(games, sample)

    click.echo(f"{len(games)} games, simulated hands, seed {seed}\n{ROW.format(*HEADINGS.split('|'))}")
    totals: dict[str, Counter[str]] = {}
    for rate, pace_name, clock_name in product(noise, pace, clock):
        label = f"x{rate:g} {pace_name} {clock_name}"
        style = Style(rate, PACES[pace_name], "presses" if clock_name == "clock" else "none", offences, signal=True)
        for referee, counts in _measure(games, style, f"{label} seed {seed}", settings, naive, failures).items():
            totals.setdefault(referee, Counter()).update(counts)
            click.echo(_row(label, referee, counts))
    for referee, counts in totals.items():
        click.echo(_row("all", referee, counts))
    click.echo(f"Games with a wrong record: {totals['ours']['wrong']} of {totals['ours']['games']}")
    click.echo(f"Sensor-fault alerts, which are not counted as false: {totals['ours']['sensor alerts']}")
    if missed := missed_targets(totals["ours"]):
        raise click.ClickException("target missed: " + "; ".join(missed))


def read_games(path: Path) -> Iterator[tuple[str, chess.pgn.Game]]:
    """Each game up to its first illegal move: broadcast files often end in the kings' signal, taken for a move."""
    logging.getLogger("chess.pgn").disabled = True
    number = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while (game := chess.pgn.read_game(file)) is not None:
            number += 1
            if game.next() is not None and type(game.board()) is chess.Board:
                yield f"{path.stem}-{number}", game


def _made_up(seed: int) -> Games:
    return [
        (f"made-up-{number}", random_game(seed + number, MADE_UP_PLIES, chess960=number % 5 == 0))
        for number in range(1, MADE_UP_GAMES + 1)
    ]


def _measure(
    games: Games, style: Style, label: str, settings: Settings, naive: bool, failures: Path | None
) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {"ours": Counter(), **({"naive": Counter()} if naive else {})}
    for game_name, game in games:
        name = f"{game_name} {label}".replace(" ", "_")
        # Seeded by name, so that a game is played the same way whatever other games and options are chosen.
        performance = perform(game, zlib.crc32(name.encode(errors="replace")), style)
        tally = _examine(performance, replace(settings, chess960=performance.chess960))
        counts["ours"].update(tally.counts, games=1, wrong=not _all_recorded(tally.counts))
        if tally.faults and failures:
            _write_failure(failures / f"{name}.trace", performance, tally.faults)
        if naive:
            counts["naive"].update(score(performance, naive_conclusions(performance)).counts)
    return counts


def _examine(performance: Performance, settings: Settings) -> Score:
    try:
        return score(performance, referee_conclusions(performance, settings))
    except Exception as error:  # the game counts as lost, and its trace is the one most worth saving
        click.echo(f"The referee crashed: {error!r}", err=True)
        return Score(score(performance, Conclusions()).counts, [f"crashed: {error!r}"])


def _write_failure(path: Path, performance: Performance, faults: list[str]) -> None:
    allowed = ["#= may sensor-fault * *", "#= may forced-draw * *"]
    lines = [*(f"# {fault}" for fault in faults), *allowed, *performance.trace_lines()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _all_recorded(counts: Counter[str]) -> bool:
    return counts["recorded"] == counts["plies"] and not counts["invented"]


def missed_targets(counts: Counter[str]) -> list[str]:
    targets = {
        "every move recorded": _all_recorded(counts),
        "99.5% of offences alerted with the exact permitted moves": counts["exact"] >= 0.995 * counts["offences"],
        "at most 1 false alert in 10,000 plies": counts["false alerts"] * 10_000 <= counts["plies"],
    }
    return [target for target, met in targets.items() if not met]


def _row(label: str, referee: str, counts: Counter[str]) -> str:
    return ROW.format(
        label,
        referee,
        counts["plies"],
        _share(counts["recorded"], counts["plies"] + counts["invented"]),
        counts["offences"],
        _share(counts["alerted"], counts["offences"]),
        _share(counts["exact"], counts["offences"]),
        counts["late"],
        counts["false alerts"],
        f"{counts['false alerts'] * 10_000 / counts['plies']:.2f}",
        _share(counts["signals read"], counts["signals"]) if referee == "ours" else "-",
    )


def _share(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{part * 10_000 // whole / 100:.2f}%" if whole else "-"


if __name__ == "__main__":
    main()
