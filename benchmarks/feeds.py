"""What the round PGN file costs its own process when every board of a hall is in a blitz game.

python -m benchmarks.feeds [--boards 1000] [--plies 80]
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from msgspec.structs import replace

from firmware_bridge.feeds.broadcast import Broadcast
from firmware_bridge.feeds.publisher import FILE_NAME, PERIOD_S, Files
from firmware_bridge.journal import Reader, Writer
from firmware_bridge.model.inputs import Input, Pair, Pairing, Player
from firmware_bridge.model.records import Game, Paired, Record
from firmware_bridge.referee import Referee
from firmware_bridge.simulation import STEADY, Style, perform, random_game

MEASURED_S = 30


def write_round(data: Path, boards: int, plies: int) -> None:
    """One refereed game, copied to every board and staggered over two seconds."""
    performance = perform(random_game(1, plies), 1, Style(noise=0, pace=STEADY, clock="times"))
    referee = Referee("1", fen=performance.fen)
    pairing = Pairing("1", "Open", "1", "1", Player("White"), Player("Black"))
    inputs: list[Input] = [Pair(0, pairing), *performance.readings]
    records = [record for item in inputs for record in referee.feed(item)]
    order = sorted((record.t + 2 * n / boards, index, n) for index, record in enumerate(records) for n in range(boards))
    with Writer(data) as writer:
        for count, (t, index, number) in enumerate(order):
            writer.append(str(number), [_copied(records[index], str(number), t, pairing)])
            if count % 20_000 == 0:
                writer.flush()


def _copied(record: Record, board: str, t: float, pairing: Pairing) -> Record:
    record = replace(record, board=board, game=f"{board}.g1", t=t)
    if isinstance(record, Paired):
        return replace(record, pairing=replace(pairing, id=board, table=board))
    return replace(record, id=record.game) if isinstance(record, Game) else record


def measure(data: Path, folder: Path) -> None:
    """The round's last seconds come out of the delay, on a clock that moves one period at each step."""
    now_s = 0.0
    with Reader(data) as reader:
        began = time.process_time()
        broadcast = Broadcast(reader, MEASURED_S, lambda: now_s)
        files = Files(folder, broadcast, print)
        files.write(broadcast.update())
        print(f"rebuilding the round after a restart: {time.process_time() - began:.1f} s of CPU")
        steps = []
        while now_s < MEASURED_S:
            now_s, began = now_s + PERIOD_S, time.process_time()
            files.write(broadcast.update())
            steps.append(time.process_time() - began)
    print(f"an update every {PERIOD_S} s: median {statistics.median(steps):.3f} s of CPU, worst {max(steps):.3f} s")
    print(f"file: {(folder / 'open/round-1' / FILE_NAME).stat().st_size / 1e6:.1f} MB")
    print(f"memory: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boards", type=int, default=1000)
    parser.add_argument("--plies", type=int, default=80)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data"
        write_round(data, arguments.boards, arguments.plies)
        alone = multiprocessing.get_context("spawn").Process(target=measure, args=(data, Path(folder) / "live"))
        alone.start()
        alone.join()


if __name__ == "__main__":
    main()
