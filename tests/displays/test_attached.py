"""LCDs, LEDs and clock text, from emulated boards through a real station to emulated displays."""

import asyncio
import os
import tty
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

import chess
import pytest

from firmware_bridge import wording
from firmware_bridge.cli.services import Wiring
from firmware_bridge.cli.services.displays import SERVICE
from firmware_bridge.displays import on_board
from firmware_bridge.displays.lcd import codec, guard, panel
from firmware_bridge.displays.lcd.emulator import LcdEmulator
from firmware_bridge.displays.lcd.spec import parse_display
from firmware_bridge.errors import InputError
from firmware_bridge.model.inputs import Ruling
from firmware_bridge.model.settings import Settings
from firmware_bridge.station import PortSpec, Station
from firmware_bridge_drivers import certabo, dgt, discovery, millennium
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import ClockStarted, Position, SquareChanged
from firmware_bridge_drivers.transports import LinkError
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.support import firmware_bridge, until


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(panel, "PAGE_S", 0.3)
    monkeypatch.setattr(panel, "RETRY_S", 0.1)
    with PtyHost() as host:
        yield host


@pytest.fixture
def serving(host, tmp_path):
    @asynccontextmanager
    async def serving(make, *displays, manner="club", language="en", flipped=False):
        board, said = host.serve(make.emulator()), []
        if flipped:
            board.act(Position(0, START[::-1]))
            board.plug()
        specs = [PortSpec(make, board.path)]
        async with Station(tmp_path / "data", specs, Settings(manner=manner)) as hall:
            wiring = Wiring(hall, {"boards": specs, "display": displays}, language, said.append)
            async with SERVICE.start(wiring):
                await until(lambda: "1" in hall.boards and hall.boards["1"].game.start)
                yield SimpleNamespace(hall=hall, ledger=hall.boards["1"], board=board, said=said, flipped=flipped)

    return serving


def put(table, square, piece):
    table.board.act(SquareChanged(0, 63 - square if table.flipped else square, piece))


async def offend(table):
    """White fingers h2 and plays e4. The lift is repeated if a stall of this machine spoilt it."""
    if table.ledger.state.capabilities.clock:  # before the clock starts, a touch binds nobody
        table.board.act(ClockStarted(0, "left", (300_000, 300_000)))
        await until(lambda: table.ledger.clock and table.ledger.clock.running)
    for _ in range(5):
        if table.ledger.game.duty is not None:
            break
        put(table, chess.H2, None)
        await asyncio.sleep(1.7)
        put(table, chess.H2, "P")
        with suppress(TimeoutError):
            await asyncio.wait_for(until(lambda: table.ledger.game.duty), 3)
    put(table, chess.E2, None)
    put(table, chess.E4, "P")
    await until(table.ledger.game.open_alerts)
    return table.ledger.game.open_alerts()[0]


async def shows(lcd, *rows):
    await until(lambda: lcd.emulator.rows == list(rows))


def test_commands_are_those_of_the_backpack():
    size = codec.Size(16, 2)
    assert codec.draw(("Hi",), size) == b"\xfe\x47\x01\x01Hi" + b" " * 14 + b"\xfe\x47\x01\x02" + b" " * 16
    assert codec.set_up(size, adafruit=False)[2:] == bytes.fromhex("fe52 fe4b fe54 fe4200 fe58")
    assert codec.set_up(codec.Size(20, 4), adafruit=True)[2:6] == bytes.fromhex("fed1 1404")


@pytest.mark.parametrize("cut", range(1, 6))
def test_set_up_recovers_from_half_a_command_and_the_last_cell_does_not_scroll(cut):
    lcd, page = LcdEmulator(20, 4), tuple(letter * 20 for letter in "abcd")
    lcd.receive(codec.draw(page, lcd.size)[:cut] + codec.set_up(lcd.size, False) + codec.draw(page, lcd.size), 0)
    assert tuple(lcd.rows) == page


async def test_in_a_club_the_table_sees_the_alert_and_the_piece_is_lit_on_a_turned_board(host, serving):
    lcd = host.serve(LcdEmulator())
    async with serving(millennium.MAKE, f"lcd:{lcd.path},board=1", language="es", flipped=True) as table:
        await shows(lcd, "Tablero 1", "")
        await offend(table)
        await shows(lcd, wording.title("touch-move", "es"), "Mueva h2")
        await until(lambda: table.board.emulator.lit == {63 - chess.H2})
    await shows(lcd, "", "")
    await until(lambda: not table.board.emulator.lit)
    assert (lcd.emulator.eeprom_writes, table.said) == (1, [])


async def test_in_a_tournament_only_the_arbiter_sees_it_until_the_ruling_is_sent(host, serving, monkeypatch):
    monkeypatch.setattr(on_board, "PAGE_S", 0.5)
    desk, lcd, sent = host.serve(LcdEmulator(20, 4)), host.serve(LcdEmulator()), []
    lcd.on_received = sent.append
    displays = f"lcd:{desk.path},size=20x4", f"lcd:{lcd.path},board=1"
    async with serving(dgt.MAKE, *displays, manner="tournament") as table:
        await shows(desk, "No alerts", "", "", "")
        alert = await offend(table)
        await shows(desk, "Board 1", wording.title("touch-move", "en"), "White 4.3.1", "Move h2")
        await shows(lcd, "Board 1", "")
        assert (table.board.emulator.clock_text, b"h2" in b"".join(sent)) == (None, False)
        await table.hall.submit("1", Ruling(0, "r1", "uphold", finding=alert.id, show_players=True))
        await until(lambda: table.board.emulator.clock_text == "Move h2 ")
        await shows(lcd, "Move h2", "")
        await shows(desk, "No alerts", "", "", "")
        await until(lambda: table.board.emulator.clock_text is None)


async def test_an_unplugged_display_is_reported_and_drawn_again(host, serving):
    lcd = host.serve(LcdEmulator())
    async with serving(dgt.MAKE, f"lcd:{lcd.path},board=1") as table:
        await shows(lcd, "Board 1", "")
        lcd.unplug()
        await until(lambda: table.said)
        await table.hall.submit("1", Ruling(0, "r1", "message", note="¡Silencio! þX"))
        lcd.emulator = LcdEmulator()
        lcd.plug()
        await shows(lcd, "Silencio! thX", "")
        await until(lambda: "works again" in table.said[-1])


async def test_a_stalled_display_holds_up_no_other(host, serving, monkeypatch):
    monkeypatch.setattr(panel, "STALL_S", 0.2)
    master, slave = os.openpty()
    tty.setraw(slave)
    os.set_blocking(slave, False)
    try:
        for _ in range(3):  # the kernel moves some of it on after a moment
            with suppress(BlockingIOError):
                while os.write(slave, b" "):
                    pass
            await asyncio.sleep(0.05)
        lcd = host.serve(LcdEmulator())
        async with serving(dgt.MAKE, f"lcd:{os.ttyname(slave)}", f"lcd:{lcd.path},board=1") as table:
            await until(lambda: any("takes no more text" in each for each in table.said))
            await table.hall.submit("1", Ruling(0, "r1", "message", note="Still here"))
            await shows(lcd, "Still here", "")
    finally:
        os.close(master)
        os.close(slave)


def refusal(port):
    sent = []
    port.on_received = sent.append
    with pytest.raises(LinkError) as caught:
        guard.open_display(parse_display(f"lcd:{port.path}"), "en")
    assert sent == []
    return str(caught.value)


def test_a_port_on_which_a_board_streams_gets_no_text(host):
    assert "keeps sending" in refusal(host.serve(certabo.MAKE.emulator()))


def test_a_port_with_a_boards_usb_id_gets_no_text(host, monkeypatch):
    board = host.serve(dgt.MAKE.emulator())
    candidate = discovery.Candidate(os.path.realpath(board.path), "1-2", (dgt.MAKE,))
    monkeypatch.setattr(discovery, "candidates", lambda: [candidate])
    assert "/dev/serial/by-id/" in refusal(board)


async def test_a_port_that_the_station_holds_gets_no_text(serving):
    async with serving(dgt.MAKE) as table:
        with pytest.raises(LinkError, match="busy"):
            guard.open_display(parse_display(f"lcd:{table.board.path}"), "en")


def test_run_refuses_a_boards_port_under_any_name(host, tmp_path):
    board = host.serve(dgt.MAKE.emulator())
    display = f"lcd:{os.path.realpath(board.path)}"
    done = firmware_bridge(
        "run", "--board", f"dgt:{board.path}", "--display", display, "--data", tmp_path, "--console", "off"
    )
    assert (done.returncode, "is a board's port" in done.stderr) == (2, True)


def test_the_option_as_people_type_it():
    spec = parse_display("LCD:socket://lcd.example:4001, Board=North.1 , size=20X4,model=Adafruit")
    assert (spec.port, spec.board, spec.size, spec.baud) == ("socket://lcd.example:4001", "North.1", (20, 4), 9600)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/dev/ttyACM0", "begin with lcd:"),
        ("lcd:", "begin with lcd:"),
        ("lcd:/dev/ttyACM0;board=1", "begin with lcd:"),
        ("lcd:/dev/ttyACM0,bord=1", "no setting 'bord'"),
        ("lcd:/dev/ttyACM0,board=", "board needs one value"),
        ("lcd:/dev/ttyACM0,board=1,board=2", "board needs one value"),
        ("lcd:/dev/ttyACM0,size=40x2", "16x2, 20x4"),
    ],
)
def test_a_slip_in_the_option_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_display(text)
