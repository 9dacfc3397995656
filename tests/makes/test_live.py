"""Every driver plays the same game through its emulator and one real `run`, on a sound link and on a bad one."""

import json
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import chess
import pytest

from firmware_bridge_drivers import registry
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.driver import SOLE, SerialLine
from firmware_bridge_drivers.readings import ClockStarted, SquareChanged
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.support import wait_for

DRIVERS = ["dgt", "millennium", "certabo", "chessnut", "dgt-bus"]
MOVES = ["e2e4", "e7e5", "f1c4", "b8c6", "d1h5", "g8f6", "h5f7"]
OFFENCE_PLY = 6

# The command itself, with our USB bus beneath its pyusb.
LAUNCHER = """
import sys
from firmware_bridge.cli import main
from firmware_bridge_drivers.chessnut import MAKE
from firmware_bridge_drivers.transports.usb_emulation import emulated_usb
with emulated_usb() as bus:
    for path in sys.argv.pop(1).split(","):
        bus.attach(MAKE, path)
    main()
"""


class Table:
    """Hands at one emulated board, which go on only once `run` has shown what they did."""

    def __init__(self, port, name, device, lines):
        self.port, self.name, self.device, self._lines = port, name, device, lines

    def records(self, type):
        return [each for each in list(self._lines) if each["board"] == self.name and each["type"] == type]

    def findings(self):
        return list({each["id"]: each for each in self.records("finding")}.values())

    def is_linked(self):
        return self.records("state")[-1]["linked"]

    def put(self, square, piece):
        self.port.act(SquareChanged(0, square, piece), self.device)

    def put_and_see(self, square, piece):
        def seen():
            return len(self.records("touch")) + len(self.records("state"))

        before = seen()
        self.put(square, piece)
        wait_for(lambda: seen() > before and self.is_linked())

    def play(self, mishaps):
        wait_for(lambda: self.records("game") and self.records("state"))
        if self.records("state")[-1]["capabilities"].get("clock"):  # before the clock starts, a touch binds nobody
            self.port.act(ClockStarted(0, "left", (300_000, 300_000)), self.device)
            wait_for(lambda: any(each["running"] for each in self.records("clock")))
        board = chess.Board()
        for ply, move in enumerate(map(chess.Move.from_uci, MOVES), 1):
            if ply == OFFENCE_PLY:
                self.finger_a_pawn()
            piece = board.piece_at(move.from_square).symbol()
            self.put_and_see(move.from_square, None)
            mishaps.get(ply, Table.put)(self, move.to_square, piece)
            wait_for(lambda ply=ply: len(self.records("move")) >= ply)
            board.push(move)
        wait_for(lambda: self.records("result"))

    def finger_a_pawn(self):
        """Once more if a busy machine made `run` stall meanwhile, since no lift across a gap is evidence."""
        states = None
        while states != len(self.records("state")):
            states = len(self.records("state"))
            self.put_and_see(chess.H7, None)
            time.sleep(2)  # the length of the lift
            self.put_and_see(chess.H7, "p")

    def garbage(self, square, piece):
        self.port.write(random.Random(1).randbytes(200))
        self.put(square, piece)

    def stall(self, square, piece):
        self.port.silent = True
        self.put(square, piece)
        wait_for(lambda: not self.is_linked())
        self.port.silent = False

    def unplug(self, square, piece):
        self.port.unplug()
        self.put(square, piece)
        wait_for(lambda: not self.is_linked())
        self.port.plug()


MISHAPS = {"sound": {}, "bad": {1: Table.garbage, 2: Table.stall, 3: Table.unplug}}


def lay_tables(host, lines):
    """By driver and link. Single boards are numbered in the order of their flags, and the buses come last."""
    tables, flags, usb_paths = {}, [], []
    for number, (driver, link) in enumerate(((driver, link) for driver in DRIVERS for link in MISHAPS), 1):
        make, serial = registry.find(driver), str(10000 + 10 * number)
        serial_line = isinstance(make.link, SerialLine)
        emulator = BusEmulator(serials=(serial,)) if make.bus else make.emulator()
        port = host.serve(emulator, make.link.baud if serial_line else None)  # which cuts messages into fragments
        if not serial_line:
            usb_paths.append(port.path)
        flags += ["--board", f"{driver}:{port.path if serial_line else f'usb:0-{len(usb_paths)}'}"]
        tables[driver, link] = Table(port, serial if make.bus else str(number), serial if make.bus else SOLE, lines)
    return tables, [",".join(usb_paths), "run", *flags]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("hall"), []
    with PtyHost() as host, (folder / "stderr").open("w+") as errors:
        tables, arguments = lay_tables(host, lines)
        command = [sys.executable, "-c", LAUNCHER, *arguments, "--data", folder / "data", "--console", "off", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as run:
            reader = threading.Thread(target=lambda: [lines.append(json.loads(line)) for line in run.stdout])
            reader.start()
            try:
                with ThreadPoolExecutor(len(tables)) as hands:
                    games = {key: hands.submit(table.play, MISHAPS[key[1]]) for key, table in tables.items()}
            finally:
                run.send_signal(signal.SIGINT)
                reader.join()
    said = (folder / "stderr").read_text()
    assert run.returncode == 0 and "Traceback" not in said, said
    return {key: (table, games[key]) for key, table in tables.items()}


@pytest.mark.parametrize("link", MISHAPS)
@pytest.mark.parametrize("driver", DRIVERS)
def test_the_same_moves_and_the_same_finding(played, driver, link):
    table, game = played[driver, link]
    game.result()
    assert [each["uci"] for each in table.records("move")] == MOVES
    assert [each["result"] for each in table.records("result")] == ["1-0"]
    found = [
        (each["kind"], each["article"], each["ply"], each["player"], each["alert"], sorted(each["permitted"]))
        for each in table.findings()
        if each["kind"] != "link"
    ]
    assert found == [("touch-move", "4.3.1", OFFENCE_PLY, "black", True, ["h7h6"])]


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_bad_link_is_reported_and_then_mended(played, driver):
    links = [each for each in played[driver, "bad"][0].findings() if each["kind"] == "link"]
    assert links
    assert not any(each["active"] for each in links)
