"""The ports whose USB id fits some driver, and the boards in Bluetooth range. Nothing here opens a port."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from serial.tools import list_ports

from firmware_bridge_drivers import registry
from firmware_bridge_drivers.driver import Make, SerialLine, UsbHid
from firmware_bridge_drivers.transports import LinkError, require_bleak

if TYPE_CHECKING:
    from firmware_bridge_drivers.transports.bluetooth import NearbyBoard

USB_DEVICES = Path("/sys/bus/usb/devices")
_MADE_UP_SERIAL = re.compile(r"[0-9](&.*)?")
"""Windows gives a chip with no serial number an id such as `5&2A1B3C&0&2`. pyserial reports that, or just the 5."""


@dataclass(frozen=True, slots=True)
class Candidate:
    port: str
    socket: str
    """Where it is plugged in, such as `1-2.3`. It outlasts the port's name, and names a board with no serial number."""
    makes: tuple[Make, ...]
    usb_serial: str = ""
    nodes: tuple[str, ...] = ()
    """Other files through which a program may be using the device."""
    plugging: int = 0
    """Changes when the device is plugged in again, where the system shows that."""


def makes() -> list[Make]:
    """Every installed make. A broken outside driver must not hide the others' boards."""
    found = []
    for name in registry.names():
        with contextlib.suppress(registry.UnknownDriverError):
            found.append(registry.find(name))
    return found


def fits(make: Make, vendor: int | None, product: int | None) -> bool:
    return any(vendor == each.vendor and product in each.products for each in make.usb_ids)


def candidates() -> list[Candidate]:
    """In the order of their sockets."""
    installed = makes()
    found = list(_serial_ports([make for make in installed if isinstance(make.link, SerialLine)]))
    for make in installed:
        if isinstance(make.link, UsbHid):
            found += _usb_devices(make)
    return sorted(found, key=lambda candidate: (candidate.socket, candidate.port))


def in_range() -> list["NearbyBoard"]:
    """The boards that advertise over Bluetooth, after some seconds. None is connected to. Raises LinkError."""
    require_bleak()
    from firmware_bridge_drivers.transports import bluetooth

    return bluetooth.scan(makes())


def attached(make: Make) -> list[str]:
    """On Linux, the sockets that hold a device with one of the make's ids, even if it has no port."""
    sockets = []
    for vendor_file in USB_DEVICES.glob("*/idVendor"):
        with contextlib.suppress(OSError, ValueError):  # it may be unplugged meanwhile
            if fits(make, int(vendor_file.read_text(), 16), int(vendor_file.with_name("idProduct").read_text(), 16)):
                sockets.append(vendor_file.parent.name)
    return sorted(sockets)


def _serial_ports(serial_makes: list[Make]) -> Iterator[Candidate]:
    try:
        ports = list_ports.comports()
    except (OSError, TypeError, ValueError):  # what pyserial raises when a device leaves while it is being read
        return
    for port in ports:
        if fitting := tuple(make for make in serial_makes if fits(make, port.vid, port.pid)):
            socket = port.location.partition(":")[0] if port.location else os.path.basename(port.device)
            serial = "" if _MADE_UP_SERIAL.fullmatch(port.serial_number or "") else port.serial_number or ""
            yield Candidate(port.device, socket, fitting, serial, plugging=_inode(port.device))


def _usb_devices(make: Make) -> list[Candidate]:
    from firmware_bridge_drivers.transports import usb  # pyusb is slow to import

    try:
        return [Candidate(each.port, each.socket, (make,), each.serial, each.nodes) for each in usb.list_devices(make)]
    except LinkError:
        # A missing libusb matters only to those who own such a board, and opening it will tell them what to do.
        return [Candidate(f"{usb.ANY}:{socket}", socket, (make,)) for socket in attached(make)]


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino if path.startswith("/") else 0  # on Windows, stat would open the port
    except OSError:
        return 0
