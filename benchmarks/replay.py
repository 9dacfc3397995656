"""How fast `firmware-bridge replay --json` is on one core, and whether its memory grows with the number of files."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import click
import psutil

from firmware_bridge.simulation import BLITZ, SLOW, Style, perform, random_game

TARGET_PLIES_PER_S = 3000
MAX_GROWTH_MIB = 5
GAMES, PLIES = 40, 100
SAMPLE_EVERY_S = 0.02


@dataclass(frozen=True, slots=True)
class Run:
    plies: int
    wall_s: float
    cpu_s: float
    peak_mib: float


@click.command()
@click.option("--files", "counts", multiple=True, default=(10, 100, 1000), type=click.IntRange(1), help="Repeatable.")
@click.option("--noise", default=1.0, type=click.FloatRange(0, 10), help="Times the usual rates of hands' habits.")
def main(counts: tuple[int, ...], noise: float) -> None:
    """Time the real command, start-up included, on simulated games. Exit 1 if a target is missed."""
    click.echo(f"{'files':>6}{'plies':>9}{'seconds':>9}{'plies/s':>9}{'per CPU s':>11}{'peak MiB':>10}")
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        paths = _write_traces(Path(folder), max(counts), noise)
        for count in sorted(counts):
            run = _replay(paths[:count], Path(folder) / "lines.json")
            runs.append(run)
            rates = f"{run.plies / run.wall_s:9.0f}{run.plies / run.cpu_s:11.0f}"
            click.echo(f"{count:6}{run.plies:9}{run.wall_s:9.2f}{rates}{run.peak_mib:10.1f}")
    if runs[-1].plies / runs[-1].wall_s < TARGET_PLIES_PER_S:
        raise click.ClickException(f"target missed: {TARGET_PLIES_PER_S} plies a second")
    if runs[-1].peak_mib - runs[0].peak_mib > MAX_GROWTH_MIB:
        raise click.ClickException(f"target missed: memory grew by more than {MAX_GROWTH_MIB} MiB")


def _write_traces(folder: Path, count: int, noise: float) -> list[Path]:
    """Games come round again, but are never played the same way twice."""
    games = [random_game(seed, PLIES) for seed in range(min(count, GAMES))]
    paths = []
    for seed, game in enumerate(islice(cycle(games), count)):
        style = Style(noise, BLITZ if seed % 2 else SLOW, "none" if seed % 3 == 2 else "presses", offence_rate=0.01)
        paths.append(folder / f"{seed}.trace")
        paths[-1].write_text("\n".join(perform(game, seed, style).trace_lines()), encoding="utf-8")
    return paths


def _replay(paths: list[Path], output: Path) -> Run:
    command = [sys.executable, "-m", "firmware_bridge", "replay", "--json", *map(str, paths)]
    peak_bytes, began_s, before = 0, time.perf_counter(), os.times()
    with output.open("wb") as lines, psutil.Popen(command, stdout=lines) as process:
        # Sampled, because the system's own peak for a child starts from what its parent held when it forked.
        while process.poll() is None:
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(SAMPLE_EVERY_S)
    wall_s, after = time.perf_counter() - began_s, os.times()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, "replay")
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(_plies_recorded(output), wall_s, cpu_s or wall_s, peak_bytes / 2**20)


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
