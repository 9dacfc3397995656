"""How fast `firmware-bridge replay --json` is beside the first release, and whether its memory grows with the files."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import click
import psutil

from firmware_bridge.simulation import BLITZ, SLOW, Style, perform, random_game

RELEASE = "979711b"
CHECKOUT = Path(__file__).resolve().parent.parent
MAX_GROWTH_MIB = 5
GAMES, PLIES, FEW_FILES = 40, 100, 10
SAMPLE_EVERY_S = 0.02


@dataclass(frozen=True, slots=True)
class Run:
    plies: int
    wall_s: float
    cpu_s: float
    peak_mib: float


@click.command()
@click.option("--files", "count", default=300, show_default=True, type=click.IntRange(1), help="One game each.")
@click.option("--runs", default=3, show_default=True, type=click.IntRange(1), help="The table has their median.")
@click.option("--noise", default=1.0, type=click.FloatRange(0, 10), help="Times the usual rates of hands' habits.")
@click.option(
    "--release", default=RELEASE, show_default=True, help="The commit to compare with, or a folder that has it."
)
def main(count: int, runs: int, noise: float, release: str) -> None:
    """Time the real command, start-up included, on simulated games. Exit 1 if a target is missed."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = {"This checkout": CHECKOUT, f"Release {release}": _source_of(release, folder / "release")}
        paths = _write_traces(folder, count, noise)
        for source in sources.values():  # to compile it, which an installed program would not have to do
            _replay(source, paths[:1], folder)
        few = _replay(CHECKOUT, paths[:FEW_FILES], folder)
        in_turns = [[_replay(source, paths, folder) for source in sources.values()] for _ in range(runs)]
    click.echo("| | Plies | Seconds | CPU seconds | Plies a CPU second | Peak MiB |\n|---|--:|--:|--:|--:|--:|")
    ours, theirs = map(_median, zip(*in_turns, strict=True))
    for title, run in zip(sources, (ours, theirs), strict=True):
        times = f"{run.wall_s:.1f} | {run.cpu_s:.1f} | {run.plies / run.cpu_s:,.0f}"
        click.echo(f"| {title} | {run.plies:,} | {times} | {run.peak_mib:.0f} |")
    click.echo(f"\nThis checkout takes {ours.cpu_s / theirs.cpu_s:.2f} times the release's CPU.")
    if ours.cpu_s > theirs.cpu_s:
        raise click.ClickException("target missed: replay is slower than the release's")
    if ours.peak_mib - few.peak_mib > MAX_GROWTH_MIB:
        raise click.ClickException(f"target missed: memory grew by more than {MAX_GROWTH_MIB} MiB")


def _source_of(release: str, folder: Path) -> Path:
    if Path(release, "firmware_bridge").is_dir():
        return Path(release).resolve()
    try:
        packed = subprocess.check_output(["git", "archive", "--format=zip", release], cwd=CHECKOUT)
    except (OSError, subprocess.CalledProcessError) as error:
        advice = "Run this in a clone with its history, or give --release a folder that has that release."
        raise click.UsageError(f"git could not give {release}. {advice}") from error
    zipfile.ZipFile(io.BytesIO(packed)).extractall(folder)
    return folder


def _write_traces(folder: Path, count: int, noise: float) -> list[Path]:
    """Games come round again, but are never played the same way twice."""
    games = [random_game(seed, PLIES) for seed in range(min(count, GAMES))]
    paths = []
    for seed, game in enumerate(islice(cycle(games), count)):
        style = Style(noise, BLITZ if seed % 2 else SLOW, "none" if seed % 3 == 2 else "presses", offence_rate=0.01)
        paths.append(folder / f"{seed}.trace")
        paths[-1].write_text("\n".join(perform(game, seed, style).trace_lines()), encoding="utf-8")
    return paths


def _replay(source: Path, paths: list[Path], folder: Path) -> Run:
    command = [sys.executable, "-P", "-m", "firmware_bridge", "replay", "--json", *map(str, paths)]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(source), str(source / "drivers")]),
        "PYTHONPYCACHEPREFIX": str(folder / "compiled"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    output = folder / "lines.json"
    peak_bytes, began_s, before = 0, time.perf_counter(), os.times()
    with output.open("wb") as lines, psutil.Popen(command, stdout=lines, env=environment) as process:
        # Sampled, because the system's own peak for a child starts from what its parent held when it forked.
        while process.poll() is None:
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(SAMPLE_EVERY_S)
    wall_s, after = time.perf_counter() - began_s, os.times()
    if process.returncode:
        raise click.ClickException(f"replay from {source} ended with {process.returncode}")
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(_plies_recorded(output), wall_s, cpu_s or wall_s, peak_bytes / 2**20)


def _median(runs: tuple[Run, ...]) -> Run:
    wall_s, cpu_s = median(each.wall_s for each in runs), median(each.cpu_s for each in runs)
    return Run(runs[0].plies, wall_s, cpu_s, median(each.peak_mib for each in runs))


def _plies_recorded(output: Path) -> int:
    """From the command's own output, with a ply that was retracted and made again counted once."""
    plies: dict[str, int] = {}
    with output.open("rb") as lines:
        for line in lines:
            if line.startswith(b'{"type":"move"'):
                move = json.loads(line)
                plies[move["game"]] = move["ply"]
    return sum(plies.values())


if __name__ == "__main__":
    main()
