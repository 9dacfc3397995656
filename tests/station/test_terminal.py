"""The display over a real station, read back as the text that it writes."""

import asyncio
import fcntl
import os
import struct
import subprocess
import termios
import threading

import pytest
from msgspec.structs import replace
from rich.cells import cell_len
from rich.text import Text

from firmware_bridge.displays.terminal.controls import Controls
from firmware_bridge.displays.terminal.drawing import Painter
from firmware_bridge.displays.terminal.keyboard import keys_in
from firmware_bridge.displays.terminal.view import Overview
from firmware_bridge.model.inputs import Pair, Pairing, Player
from firmware_bridge.model.records import Finding, Ruled
from firmware_bridge_drivers.readings import Position
from tests import catalogues
from tests.station.harness import E4, OFFENCE, journalled, play, watching
from tests.support import COMMAND, DEADLINE_S, until, wait_for


class Desk:
    """The display without its terminal."""

    def __init__(self, hall, language="en"):
        self.quit = []
        self._hall = hall
        self._overview = Overview(hall)
        self._painter = Painter(language)
        self.controls = Controls(hall, self._overview, language, lambda: self.quit.append(True))

    def rows(self, size=(120, 40)):
        self._overview.stale.update(self._hall.boards)
        return self._painter.paint(self.controls.look(["Console: http://127.0.0.1:1/"], size))

    def text(self, size=(120, 40)):
        return " ".join(Text.from_ansi("\n".join(self.rows(size))).plain.split())

    async def shows(self, *phrases):
        await until(lambda: all(phrase in self.text() for phrase in phrases))

    def type(self, typed):
        for key in keys_in(typed):
            self.controls.press(key)


async def test_an_offence_is_shown_from_the_lift_to_the_ruling(data, floor):
    async with floor.station(data, boards=2) as hall:
        desk, spanish = Desk(hall), Desk(hall, "es")
        await desk.shows("Boards linked: 2 of 2", "White to move", "[1]")
        desk.type("\x1b[C")
        await floor.hands["2"].do("black 0.3 h2-")
        await floor.wait(1.4)
        await desk.shows("In hand: pawn h2")
        await floor.hands["2"].do("h2P 0.3 e2- 0.3 e4P white")
        await desk.shows("BOARD 2, WHITE", "4.3.1", "h3", "Black may claim.", "claim open", "[2!]", "Open alerts: 1")
        await spanish.shows("TABLERO 2, BLANCAS", "peón", "Juegan las negras", " C ")
        for size in [(80, 24), (200, 60), (40, 12), (10, 3), (1, 1)]:
            rows = [Text.from_ansi(row).plain for row in spanish.rows(size)]
            assert len(rows) == size[1]
            assert max(map(cell_len, rows)) <= size[0]
        assert "may claim" in desk.text((80, 24))
        desk.type("a")
        await desk.shows("acknowledged", "Open alerts: 1")
        desk.type("d")
        await desk.shows("Open alerts: 0")
    assert [(each.board, each.action) for each in journalled(data, Ruled)] == [("2", "acknowledge"), ("2", "dismiss")]


async def test_i_adjust_frees_the_piece(data, floor):
    async with floor.station(data, boards=1) as hall:
        desk = Desk(hall)
        await desk.shows("White to move")
        desk.type("i")
        await desk.shows("“I adjust” is noted.")
        await floor.hands["1"].do(OFFENCE)
        await desk.shows("1.e4")
    assert not [each for each in journalled(data, Finding) if each.alert]


async def test_a_waiting_board_is_told_whose_move_it_is_and_a_playing_one_is_not(data, board):
    board.act(Position(0, "4k3/8/8/8/8/8/4P3/4K3"))
    async with watching(data, [board]) as hall:
        desk = Desk(hall.station)
        await desk.shows("say whose move it is")
        desk.type("b")
        await desk.shows("Black to move")
        desk.type("w")
        await desk.shows("not waiting")
    assert len(hall.records(Ruled)) == 1


async def test_names_cannot_drive_the_terminal_and_boards_are_found_by_name(data, board, other):
    async with watching(data, [board, other]) as hall:
        await hall.ready("1", "2")
        pairing = Pairing("p", "A", "1", "1", Player("[red]White 1"), Player("Black 1"))
        await hall.station.submit("2", Pair(0, replace(pairing, black=Player("\x1b]0;title\x07"))))
        desk = Desk(hall.station)
        desk.type("7\r")
        await desk.shows("There is no board 7.")
        desk.type("/2\r")
        await desk.shows("[red]White 1")
        assert "\x1b]" not in "".join(desk.rows())
        desk.type("\x1b[1;5Aq")
        await asyncio.sleep(0)
    assert desk.quit == [True]
    assert not hall.records(Ruled)


@pytest.mark.parametrize("ending", [b"q", b"\x03"])
def test_run_takes_a_terminal_over_and_gives_it_back(data, board, ending):
    master, slave = os.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    before, screen = termios.tcgetattr(slave), bytearray()

    def read():
        while not screen.endswith(b"\x1b[?1049l"):
            screen.extend(os.read(master, 65536))

    threading.Thread(target=read, daemon=True).start()
    command = ["setsid", "--ctty", *COMMAND, "run", "--console=off", f"--data={data}", f"--board=dgt:{board.path}"]
    process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env={**os.environ, "TERM": "xterm"})
    try:
        wait_for(lambda: b"White to move" in screen)
        play(board, E4)
        wait_for(lambda: b"1.e4" in screen)
        assert termios.tcgetattr(slave) != before
        os.write(master, ending)
        assert process.wait(DEADLINE_S) == 0
    finally:
        process.kill()
    wait_for(lambda: screen.endswith(b"\x1b[?1049l"))
    assert termios.tcgetattr(slave) == before
    os.close(master)
    os.close(slave)


def test_the_catalogue_is_complete():
    assert catalogues.missing("terminal", "firmware_bridge/displays/terminal") == []
