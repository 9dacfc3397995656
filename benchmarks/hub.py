"""A hub's limits: how fast it takes a backlog, how long a round takes to start, and what it adds to a move's delay.

The server and the station are processes of their own, on loopback with TLS. The hub runs in this process.
"""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import chess
import click
import psutil

from firmware_bridge.hall import Hall, PendingError
from firmware_bridge.hub import local
from firmware_bridge.hub.credentials import hub_logins
from firmware_bridge.hub.hall import Hub
from firmware_bridge.hub.setup import HUB_FILE
from firmware_bridge.journal import Raw, Reader, Writer
from firmware_bridge.model.records import Move
from firmware_bridge.referee import Referee
from firmware_bridge.simulation import BLITZ, Style, perform, random_game
from firmware_bridge.station import tuning
from firmware_bridge.tournament import Organiser
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import ClockPressed, ClockStarted, Position, SquareChanged
from firmware_bridge_drivers.transports.pty_host import EmulatedPort, PtyHost

STATION = "north"
LIVE_BOARD = f"{STATION}.1"
PLY_S = 3
"""Blitz pace, by which moves a second are turned into boards."""
_TIMED_MOVES = "Nf3 Nf6 g3 g6 Bg2 Bg7 b3 b6 Bb2 Bb7 d3 d6 Nbd2 Nbd7 e3 e6 Qe2 Qe7 a3 a6 h3 h6 c3 c6 a4 a5 h4 h5 c4 c5"
_FIELD_UPDATE = bytes.fromhex("8e00053400")


def _write_backlog(folder: Path, boards: int, plies: int) -> int:
    """A station's journal after so many plies on each board. Returns its moves."""
    style = Style(pace=BLITZ, clock="times", offence_rate=0.01)
    games = [perform(random_game(seed, plies), seed, style).readings for seed in range(20)]
    moves = 0
    with Writer(folder) as writer:
        for number in range(boards):
            referee = Referee(name := str(10001 + number))
            for each in [Position(0, START), *games[number % len(games)]]:
                records = referee.feed(each)
                writer.append(name, [Raw(each.t_ms, _FIELD_UPDATE), each, *records])
                moves += sum(type(record) is Move for record in records)
            if number % 50 == 0:
                writer.flush()
    return moves


async def _until(condition: Callable[[], object], step_s: float = 0.01) -> None:
    async with asyncio.timeout(600):
        while not condition():
            await asyncio.sleep(step_s)


async def _catch_up(hub: Hub, moves: int, entries: int) -> None:
    hub.listen()
    await _until(lambda: hub.boards)
    began, cpu = time.perf_counter(), time.process_time()
    await _until(lambda: LIVE_BOARD in hub.boards, 0.1)  # its entries come after the backlog
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    print(f"backlog: {entries:,} entries and {moves:,} moves in {seconds:.1f} s, with {cpu:.1f} s of the hub's CPU")
    print(f"  {entries / seconds:,.0f} entries a second, as from {moves / seconds * PLY_S:,.0f} boards at blitz pace")


async def _start_round(hall: Hall) -> None:
    rows = "".join(f"{table},White {table},Black {table}\n" for table in range(1, len(hall.boards) + 1))
    async with Organiser(hall) as organiser:
        await organiser.save_section("Open")
        await organiser.import_pairings("Open", f"table,white,black\n{rows}".encode())
        try:
            await organiser.assign("Open", {str(table): board for table, board in enumerate(hall.boards, start=1)})
            began = time.perf_counter()
            await organiser.start_round("Open", "1")
        except PendingError:
            print("round start: still pending after the hub's patience")
        else:
            assert all(board.paired for board in hall.boards.values())
            print(f"round start: {len(hall.boards):,} boards confirmed in {time.perf_counter() - began:.2f} s")


async def _time_moves(hall: Hall, port: EmulatedPort) -> None:
    position, game, delays_ms = chess.Board(), hall.boards[LIVE_BOARD].game, []
    port.act(ClockStarted(0, "left"))
    for san in _TIMED_MOVES.split():
        move = position.push_san(san)
        for square in (move.from_square, move.to_square):
            piece = position.piece_at(square)
            port.act(SquareChanged(0, square, piece.symbol() if piece else None))
            await asyncio.sleep(0.3)
        began = time.perf_counter()
        port.act(ClockPressed(0, "right" if position.turn == chess.WHITE else "left"))
        await _until(lambda: len(game.moves) == position.ply(), 0.001)
        delays_ms.append((time.perf_counter() - began) * 1000)
    median, worst = statistics.median(delays_ms), max(delays_ms)
    print(f"clock press to committed move at the hub, one board playing: median {median:.0f} ms, worst {worst:.0f} ms")


async def _measure(folder: Path, port: EmulatedPort, moves: int, entries: int) -> None:
    async with Hub(folder / "hub", hub_logins(folder / HUB_FILE)) as hub:
        await _catch_up(hub, moves, entries)
        await _until(lambda: hub.boards[LIVE_BOARD].game.start)
        await _time_moves(hub, port)
        await _start_round(hub)
        print(f"hub memory: {psutil.Process().memory_info().rss / 2**20:.0f} MB")
    at_hub, at_station = (sum(p.stat().st_size for p in (folder / n).rglob("*.sqlite")) for n in ("hub", STATION))
    print(f"hub storage: {at_hub / at_station:.1f} times the station's")


@click.command(help=__doc__)
@click.option("--boards", default=1000, show_default=True)
@click.option("--plies", default=20, show_default=True)
def main(boards: int, plies: int) -> None:
    tuning.prepare_process()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        moves = _write_backlog(folder / STATION, boards - 1, plies)
        with Reader(folder / STATION) as reader:
            entries = reader.last_id()
        port = stack.enter_context(PtyHost()).serve(DgtEmulator(serial="20001"))
        stack.enter_context(local.server(folder, [STATION]))
        stack.enter_context(local.station(folder, STATION, ["run", "--board", f"dgt:{port.path}"]))
        asyncio.run(_measure(folder, port, moves, entries))


if __name__ == "__main__":
    main()
