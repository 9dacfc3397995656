"""A journal of a million records: its size, one game's report, a restart, and `verify` with its memory."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import psutil
from msgspec.structs import replace

from firmware_bridge.exports.report import build_report
from firmware_bridge.journal import Raw, Reader, Writer
from firmware_bridge.journal.folder import JOURNAL
from firmware_bridge.journal.writer import Item
from firmware_bridge.model.records import BaseRecord, Claim, Finding, Game
from firmware_bridge.referee import Referee
from firmware_bridge.simulation import BLITZ, Style, perform, random_game
from firmware_bridge.station.recovery import read_past
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import Position

REPORT_TARGET_S = 1.0
MAX_GROWTH_MIB = 5
GAMES, PLIES = 20, 80
_FIELD_UPDATE = bytes.fromhex("8e00053400")

Step = list[Item]
"""One reading with its bytes and the records that it led to."""


def _refereed(seed: int) -> list[Step]:
    referee = Referee("model")
    readings = perform(random_game(seed, PLIES), seed, Style(pace=BLITZ, offence_rate=0.02)).readings
    return [
        [*referee.advance(each.t_ms), Raw(each.t_ms, _FIELD_UPDATE), each, *referee.feed(each)]
        for each in [Position(0, START), *readings]
    ]


def _moved(item: Item, board: str, number: int) -> Item:
    """A model game's item as if it were from another board and game."""
    if not isinstance(item, BaseRecord):
        return item
    game = f"{board}.g{number if item.game.endswith('.g1') else number - 1}"
    changes: dict[str, object] = {"board": board, "game": game}
    match item:
        case Game():
            changes |= {"id": game, "number": number}
        case Finding():
            changes["id"] = item.id.replace(item.game, game)
        case Claim():
            changes["finding"] = item.finding.replace(item.game, game)
    return replace(item, **changes)


def _hall(games: list[list[Step]], boards: int) -> Iterator[tuple[str, Step]]:
    """All boards in step, round after round, so that each game's entries are spread among all the others'."""
    for number in range(1, sys.maxsize):
        for place in range(max(map(len, games))):
            for board in range(boards):
                for step in games[(board + number) % len(games)][place : place + 1]:
                    yield str(board + 1), [_moved(item, str(board + 1), number) for item in step]


def _fill(folder: Path, games: list[list[Step]], boards: int, records: int) -> None:
    with Writer(folder) as writer:
        for count, (board, step) in enumerate(_hall(games, boards)):
            writer.append(board, step)
            records -= sum(isinstance(item, BaseRecord) for item in step)
            if records <= 0:
                return
            if count % 5000 == 0:
                writer.flush()  # or the queue would pass its bound


def _verify(folder: Path) -> tuple[float, float]:
    """Seconds and peak MiB of the real command."""
    peak_bytes, began_s = 0, time.perf_counter()
    command = [sys.executable, "-m", "firmware_bridge", "verify", "--data", str(folder)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        raise click.ClickException("the journal does not verify")
    return time.perf_counter() - began_s, peak_bytes / 2**20


def _report_s(folder: Path, game: str) -> float:
    began_s = time.perf_counter()
    build_report(folder, game, "en")
    return time.perf_counter() - began_s


def _restart_s(folder: Path) -> tuple[float, float]:
    """To open the folder and read each board's latest game; and to do that and rebuild the referees."""
    began_s = time.perf_counter()
    with Writer(folder) as writer, Reader(folder) as reader:
        opened_s = time.perf_counter()
        for board in reader.boards():
            reader.latest_records(board)
        read_s = time.perf_counter()
        read_past(writer)
        return read_s - began_s, time.perf_counter() - read_s + opened_s - began_s


@click.command()
@click.option("--records", default=1_000_000, type=click.IntRange(100_000), help="Inputs and raw bytes come on top.")
@click.option("--boards", default=1000, type=click.IntRange(10))
def main(records: int, boards: int) -> None:
    """Exit 1 if a report takes a second, or `verify` needs more memory than on a tenth of the journal."""
    games = [_refereed(seed) for seed in range(GAMES)]
    with tempfile.TemporaryDirectory() as work:
        tenth, whole = Path(work) / "tenth", Path(work) / "whole"
        _fill(tenth, games, boards, records // 10)
        _fill(whole, games, boards, records)
        with Reader(whole) as reader:
            entries = reader.last_id()
        size = (whole / JOURNAL).stat().st_size
        click.echo(f"{records:,} records among {entries:,} entries of {boards:,} boards: {size / 2**20:,.0f} MiB")
        reports_s = [_report_s(whole, f"{board}.g1") for board in range(1, boards + 1, boards // 10)]
        click.echo(f"report: median {statistics.median(reports_s):.2f} s, slowest {max(reports_s):.2f} s")
        click.echo("restart: {:.2f} s to read, {:.2f} s with the referees rebuilt".format(*_restart_s(whole)))
        (_, tenth_mib), (whole_s, whole_mib) = _verify(tenth), _verify(whole)
        click.echo(f"verify: {whole_s:.1f} s in {whole_mib:.0f} MiB; a tenth of the journal takes {tenth_mib:.0f} MiB")
    if max(reports_s) >= REPORT_TARGET_S:
        raise click.ClickException(f"target missed: a report in under {REPORT_TARGET_S:.0f} s")
    if whole_mib - tenth_mib > MAX_GROWTH_MIB:
        raise click.ClickException(f"target missed: verify's memory grew by more than {MAX_GROWTH_MIB} MiB")


if __name__ == "__main__":
    main()
