"""What Windows and macOS do differently, with stand-ins for what they would report."""

import sys
from collections import deque
from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import chess
import pytest
from serial.tools.list_ports_common import ListPortInfo

from firmware_bridge.displays.lcd import guard
from firmware_bridge.displays.lcd.spec import parse_display
from firmware_bridge.journal.database import sqlite_uri
from firmware_bridge_drivers import chessnut, dgt, discovery
from firmware_bridge_drivers.discovery import listing
from firmware_bridge_drivers.discovery.probing import Probe
from firmware_bridge_drivers.readings import Position
from firmware_bridge_drivers.transports import LinkError, open_link, usb
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.discovery.test_discovery import UsbBoard


def on_ftdi(monkeypatch, device, serial):
    port = ListPortInfo(device, skip_link_detection=True)
    port.vid, port.pid, port.serial_number = 0x0403, 0x6001, serial
    monkeypatch.setattr(listing.list_ports, "comports", lambda: [port])
    (candidate,) = [each for each in discovery.candidates() if each.port == device]
    return candidate


@pytest.mark.parametrize(("reported", "kept"), [("6", ""), ("5&2A1B3C&0&2", ""), ("A600XYZA",) * 2, ("0001",) * 2])
def test_a_serial_number_that_windows_made_up_is_none(monkeypatch, reported, kept):
    assert on_ftdi(monkeypatch, "COM7", reported).usb_serial == kept


def test_a_dgt_usb_board_with_a_made_up_serial_number_is_no_bus(monkeypatch):
    with PtyHost() as host:
        board = host.serve(UsbBoard("01025"))
        assert Probe(on_ftdi(monkeypatch, board.path, "5")).run().make is dgt.MAKE


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\office\chess\día 1\j"), "file:////office/chess/d%C3%ADa%201/j"),
        (PureWindowsPath(r"C:\100%?#\j"), "file:///C:/100%25%3F%23/j"),
        (PurePosixPath("/data/j"), "file:///data/j"),
    ],
)
def test_a_journals_address_never_has_a_host(path, uri):
    assert sqlite_uri(path) == uri


@pytest.mark.parametrize(
    ("typed", "listed", "opened"),
    [
        ("com7", "COM7", True),
        (r"\\.\COM12", "COM12", True),
        ("/dev/tty.usbserial-A600XYZ", "/dev/cu.usbserial-A600XYZ", True),
        ("/dev/tty.SLAB_USBtoUART", "/dev/cu.SLAB_USBtoUART", False),
    ],
)
def test_an_lcd_on_a_boards_kind_of_adapter_needs_a_name_that_lasts(monkeypatch, mocker, typed, listed, opened):
    on_ftdi(monkeypatch, listed, "A600XYZ")
    mocker.patch.object(guard.os.path, "exists", return_value=True)
    mocker.patch.object(guard, "LISTEN_S", 0)
    open_port = mocker.patch.object(guard, "open_port")
    try:
        guard.open_display(parse_display(f"lcd:{typed}"), "en")
    except LinkError as error:
        assert "/dev/cu.usbserial-" in str(error)
    assert [call.args[0] for call in open_port.call_args_list] == [listed] * opened


class HidBoard:
    """As cython-hidapi's `device` behaves, with an emulator behind it."""

    def __init__(self):
        self.emulator, self.reports, self.plugged, self.open = chessnut.MAKE.emulator(), deque(), True, False

    def open_path(self, path):
        assert path == b"board"
        self.open = True

    def write(self, data):
        self.reports.append(self.emulator.receive(data, 0) + self.emulator.wake(1000))
        return 64 if self.plugged else -1

    def read(self, max_length, timeout_ms=0):
        assert self.open and timeout_ms > 0
        if not self.plugged:
            raise OSError("read error")
        return list(self.reports.popleft()[:max_length]) if self.reports else []

    def close(self):
        self.open = False


@pytest.fixture
def hid_board(monkeypatch):
    board = HidBoard()
    listed = [
        {"path": path, "product_id": product, "usage_page": page, "serial_number": "CN42"}
        for path, product, page in [(b"keys", 0x8002, 1), (b"board", 0x8002, 0xFF00), (b"tablet", 0x8011, 0xFF00)]
    ]
    library = SimpleNamespace(enumerate=lambda vendor: listed * board.plugged, device=lambda: board)
    monkeypatch.setitem(sys.modules, "hid", library)
    monkeypatch.setattr(usb, "sys", SimpleNamespace(platform="darwin"))
    return board


def refusal(action):
    with pytest.raises(LinkError) as caught:
        action()
    return caught.value.cause


def test_a_chessnut_is_found_and_read_through_hidapi(hid_board):
    (found,) = usb.list_devices(chessnut.MAKE)
    driver = chessnut.MAKE.driver(None)
    with open_link(chessnut.MAKE, found.port) as link:
        assert refusal(lambda: open_link(chessnut.MAKE, "usb")) == "busy"
        assert link.read() == b""
        assert [link.write(each) for each in driver.start(0).writes] == [3]
        readings = [reading for _, reading in driver.receive(link.read(1), 100).readings]
    assert found.serial == "CN42" and Position(100, chess.STARTING_BOARD_FEN) in readings
    assert not hid_board.open and refusal(link.read) == "lost"


def test_a_chessnut_that_is_unplugged_is_lost_and_can_be_opened_again(hid_board):
    with open_link(chessnut.MAKE, "usb") as link:
        hid_board.plugged = False
        assert [refusal(link.read), refusal(lambda: link.write(chessnut.codec.REAL_TIME))] == ["lost", "lost"]
    assert refusal(lambda: open_link(chessnut.MAKE, "usb")) == "missing"
    hid_board.plugged = True
    open_link(chessnut.MAKE, "usb").close()
