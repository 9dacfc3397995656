"""Hands on emulated boards, and stations to watch them: in this process, or as the real command."""

import json
import signal
import subprocess
import threading
from contextlib import asynccontextmanager

from firmware_bridge.journal import Reader
from firmware_bridge.model.records import Finding, Move
from firmware_bridge.station import PortSpec, Station
from firmware_bridge_drivers import registry
from firmware_bridge_drivers.driver import SOLE
from tests.hands import script
from tests.support import COMMAND, DEADLINE_S, firmware_bridge, until, wait_for

E4 = "e2- 0.05 e4P white"
E5 = "e7- 0.05 e5p black"
NF3 = "g1- 0.05 f3N white"
OFFENCE = "black 0.3 h2- 1.8 h2P 0.3 e2- 0.3 e4P white"
"""The clock is started. White lifts the h-pawn, puts it back and plays e4."""


def play(port, hands, device=SOLE):
    return port.play(script(hands), device)


def spec(port, driver="dgt"):
    return PortSpec(registry.find(driver), str(getattr(port, "path", port)))


class Watched:
    """A station, with all that it has shown and told."""

    def __init__(self):
        self.shown, self.told = [], []
        self.station = None

    def records(self, kind, board=None):
        return [each.record for each in self.shown if type(each.record) is kind and board in (None, each.record.board)]

    def findings(self, kind, board=None):
        return [each for each in self.records(Finding, board) if each.kind == kind]

    def moves(self, board):
        return [move.uci for move in self.station.boards[board].game.moves] if board in self.station.boards else []

    def linked(self, board):
        ledger = self.station.boards.get(board)
        return bool(ledger and ledger.state and ledger.state.linked)

    async def ready(self, *boards):
        await until(lambda: all(map(self.linked, boards)))

    async def played(self, board, *ucis):
        await until(lambda: self.moves(board) == list(ucis))
        return self.records(Move, board)


@asynccontextmanager
async def watching(data, ports, **options):
    watched = Watched()
    specs = [each if isinstance(each, PortSpec) else spec(each) for each in ports]
    async with Station(data, specs, tell=watched.told.append, **options) as watched.station:
        watched.station.subscribe(watched.shown.extend)
        yield watched


class Run:
    """`firmware-bridge run --json` as a child process."""

    def __init__(self, data, boards, *options, stdout=subprocess.PIPE):
        flags = [f"--board={each if isinstance(each, str) else 'dgt:' + each.path}" for each in boards]
        command = [*COMMAND, "run", "--json", "--console=off", f"--data={data}", *flags, *map(str, options)]
        self.process = subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
        self.lines, self.errors = [], []
        self._readers = [threading.Thread(target=lambda: self.errors.extend(self.process.stderr))]
        if stdout == subprocess.PIPE:
            self._readers.append(
                threading.Thread(target=lambda: self.lines.extend(map(json.loads, self.process.stdout)))
            )
        for reader in self._readers:
            reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)

    def of(self, type, **fields):
        return [line for line in self.lines[:] if (fields | {"type": type}).items() <= line.items()]

    def wait(self, type, **fields):
        return wait_for(lambda: self.of(type, **fields))[0]

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        self.process.wait(DEADLINE_S)
        for reader in self._readers:
            reader.join()
        for stream in filter(None, (self.process.stdout, self.process.stderr)):
            stream.close()
        return self.process.returncode


def moves_in(lines):
    moves = []
    for line in lines:
        if line["type"] in ("move", "retract"):
            moves[line["ply"] - 1 :] = [line["uci"]] if line["type"] == "move" else []
    return moves


def journalled(data, kind, board=None):
    with Reader(data) as reader:
        return list(reader.records(board, [kind]))


def json_output(*arguments):
    done = firmware_bridge(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_replays(trace, live):
    """The trace gives the live lines, under its own name. Replay then runs on for a while, and may add to them."""
    replayed = json.loads(json.dumps(json_output("replay", trace)).replace(str(trace), live[0]["board"]))
    live = [{key: value for key, value in line.items() if key != "recorded"} for line in live]
    assert replayed[: len(live)] == live


def assert_journal_replays(data, board, folder):
    trace = folder / "journal.trace"
    trace.write_text(firmware_bridge("log", "--data", data, "--board", board, "--trace").stdout)
    assert_replays(trace, json_output("log", "--data", data, "--board", board))
