"""DGT bytes on a pseudo-terminal, read by the `run` command."""

import json
import subprocess
from collections import defaultdict
from contextlib import contextmanager

import pytest

from firmware_bridge_drivers.dgt import codec
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.dgt.hands import change
from tests.support import COMMAND

SERIALS = [str(number) for number in range(10001, 10013)]
OPENING = [("e2", "e4", "P"), ("e7", "e5", "p"), ("g1", "f3", "N"), ("b8", "c6", "n"), ("f1", "b5", "B")]


@contextmanager
def running(board, data):
    """Yields the JSON lines as they come."""
    arguments = ["run", "--board", board, "--data", data, "--console", "off", "--json"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield map(json.loads, process.stdout)
        finally:
            process.terminate()
            process.stdout.read()


@pytest.mark.parametrize("log", ["full", "overwrite"])
def test_twelve_boards_at_the_real_baud_rate_lose_no_move(tmp_path, log):
    hands = [
        change(ply * 600 + step * 250, square, piece)
        for ply, (origin, target, letter) in enumerate(OPENING)
        for step, (square, piece) in enumerate([(origin, None), (target, letter)])
    ]
    moves = defaultdict(list)
    with PtyHost() as host:
        port = host.serve(BusEmulator(SERIALS, log), baud=codec.BAUD)
        with running(f"dgt-bus:{port.path}", tmp_path) as lines:
            for line in lines:
                assert not line.get("alert") or line["kind"] == "link"
                if line["type"] == "game":
                    port.play(hands, line["board"])
                elif line["type"] == "move":
                    moves[line["board"]][line["ply"] - 1 :] = [line["uci"]]
                if sum(map(len, moves.values())) == len(SERIALS) * len(OPENING):
                    break
    assert moves == {serial: [origin + target for origin, target, _ in OPENING] for serial in SERIALS}
