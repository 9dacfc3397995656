"""The USB link, through the real pyusb over our own backend."""

import subprocess
import sys

import chess
import pytest
import usb.backend.libusb0
import usb.backend.libusb1
import usb.backend.openusb

from firmware_bridge_drivers.chessnut import MAKE, codec
from firmware_bridge_drivers.transports import LinkError, open_link
from firmware_bridge_drivers.transports.pty_host import PtyHost
from firmware_bridge_drivers.transports.usb import list_devices
from firmware_bridge_drivers.transports.usb_emulation import emulated_usb
from tests.support import wait_for


@pytest.fixture
def plug():
    with PtyHost() as host, emulated_usb() as bus:

        def plug(**traits):
            board = host.serve(MAKE.emulator())
            device = bus.attach(MAKE, board.path)
            vars(device).update(traits)
            return board, device

        yield plug


def refusal(port):
    with pytest.raises(LinkError) as caught:
        open_link(MAKE, port)
    return caught.value


@pytest.mark.parametrize("traits", [{}, {"out_endpoint": False}, {"keyboard": True}], ids=str)
def test_reports_and_lights_pass_and_the_kernel_driver_is_given_back(plug, traits):
    board, device = plug(**traits)
    with open_link(MAKE, "usb") as link:
        assert device.detached == device.claimed == {device.own_interface}
        assert link.read() == b""
        assert link.write(codec.REAL_TIME) == 3
        assert link.read(30)[:6] == bytes.fromhex("013d58233185")
        link.write(codec.light(frozenset({chess.E2})))
        wait_for(lambda: board.emulator.lit == {chess.E2})
    assert device.detached == device.claimed == set()
    link.close()
    with pytest.raises(LinkError):
        link.read()
    assert device.claimed == set()


def test_a_pulled_cable_is_a_lost_link_and_the_board_is_found_again(plug):
    board, device = plug()
    with open_link(MAKE, device.port) as link:
        board.unplug()
        with pytest.raises(LinkError) as caught:
            link.read(30)
    assert caught.value.cause == "lost"
    assert refusal(device.port).cause == "missing"
    board.plug()
    open_link(MAKE, device.port).close()


def test_each_plain_usb_port_takes_the_next_free_board(plug):
    devices = [plug()[1], plug()[1]]
    with open_link(MAKE, "usb"), open_link(MAKE, "usb"):
        assert refusal("usb").cause == "busy"
        assert [device.claimed for device in devices] == [{0}, {0}]


def test_listing_names_sockets_and_serials_and_claims_nothing(plug):
    devices = [plug(serial="CN0042")[1], plug(serial="X", permitted=False)[1], plug(product=0x8011)[1]]
    listed = [(each.port, each.serial) for each in list_devices(MAKE)]
    assert listed == [("usb:0-1", "CN0042"), ("usb:0-2", "")]
    assert not any(device.detached for device in devices)


def test_another_device_with_the_same_id_is_given_back(plug):
    _, device = plug(usage_page=0xFF42, keyboard=True)
    assert refusal("usb").cause == "unsuitable"
    assert device.detached == device.claimed == set()


def test_missing_permission_says_what_to_do(plug):
    plug(permitted=False)
    error = refusal("usb")
    assert error.cause == "permission"
    assert "firmware-bridge udev" in str(error)


def test_a_misspelt_port_says_how_to_name_one(plug):
    assert "`usb:1-2`" in str(refusal("COM3"))


def test_missing_libusb_says_what_to_install(monkeypatch):
    for library in (usb.backend.libusb1, usb.backend.libusb0, usb.backend.openusb):
        monkeypatch.setattr(library, "get_backend", lambda: None)
    assert "libusb" in str(refusal("usb")).partition(";")[2]


def test_pyusb_is_not_imported_until_a_usb_port_is_opened():
    imports = "import sys, firmware_bridge_drivers.chessnut, firmware_bridge_drivers.transports"
    assert subprocess.run([sys.executable, "-c", f"{imports}; sys.exit('usb' in sys.modules)"]).returncode == 0
