"""USB HID devices through pyusb, or off Linux through hidapi. Import this module late: few have such a board.

A port is `usb`, for the first board that is free, or `usb:1-2.3` for the one in that socket.
"""

import contextlib
import errno
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import usb.core
import usb.util

from firmware_bridge_drivers.driver import Make, UsbHid
from firmware_bridge_drivers.transports import hid
from firmware_bridge_drivers.transports.link import Link, LinkError
from firmware_bridge_drivers.transports.serial import UDEV_RULE

ANY = "usb"
HID_CLASS = 3
# Requests from sections 7.1.1 and 7.2.2 of the HID specification 1.11: type, request and the value's high byte.
GET_REPORT_DESCRIPTOR = (0x81, 0x06, 0x2200)
SET_OUTPUT_REPORT = (0x21, 0x09, 0x0200)
USAGE_PAGE_ITEM = b"\x06"
_WRITE_TIMEOUT_MS = 1000
_LONGEST_DESCRIPTOR = 1024

_INSTALL_LIBUSB = "install it, on Debian and Ubuntu with `sudo apt install libusb-1.0-0`"

_backend: Any = None
"""None lets pyusb find the system's library."""
_serials: dict[tuple[str, int], str] = {}


@dataclass(frozen=True, slots=True)
class UsbDevice:
    port: str
    socket: str
    serial: str
    """Empty if the device has none or may not be opened."""
    nodes: tuple[str, ...]
    """On Linux, the hidraw files through which another program may be using it."""


@contextlib.contextmanager
def using_backend(backend: object) -> Iterator[None]:
    """Put a pyusb backend in the place of the system's USB, for this whole process."""
    global _backend
    before, _backend = _backend, backend
    try:
        yield
    finally:
        _backend = before
        _serials.clear()


def list_devices(make: Make) -> list[UsbDevice]:
    """The attached devices with the make's USB ids. None is claimed. Raises LinkError if libusb is missing."""
    if _uses_hidapi():
        return [UsbDevice(f"{ANY}:{each.socket}", each.socket, each.serial, ()) for each in hid.list_devices(make)]
    found = []
    for device in _find(make, ANY):
        socket = _socket_of(device)
        hidraws = Path("/sys/bus/usb/devices").glob(f"{socket}:*/*/hidraw/hidraw*")
        nodes = tuple(f"/dev/{node.name}" for node in hidraws)
        found.append(UsbDevice(f"{ANY}:{socket}", socket, _serial_of(device), nodes))
    return found


def open_usb(make: Make, port: str) -> Link:
    """Take the board from the kernel's driver until the link is closed. Raises LinkError."""
    if not isinstance(make.link, UsbHid) or port.partition(":")[0] != ANY:
        raise LinkError("unsuitable", f"{port}: name a {make.title} as `usb`, or by its socket, such as `usb:1-2`")
    failure = LinkError("missing", f"{port}: no {make.title} found; check the cable, and that it is switched on")
    for attempt in _ways_to_open(make, port, make.link.usage_page):
        try:
            return attempt()
        except LinkError as error:
            failure = error
    raise failure


def _uses_hidapi() -> bool:
    return _backend is None and sys.platform != "linux"


def _ways_to_open(make: Make, port: str, usage_page: int) -> list[Callable[[], Link]]:
    """One for each device that the port may mean."""
    if _uses_hidapi():
        meant = [each for each in hid.list_devices(make) if port in (ANY, f"{ANY}:{each.socket}")]
        return [partial(hid.open_device, each, port) for each in meant]
    return [partial(_claim, each, port, usage_page) for each in _find(make, port)]


class UsbLink(Link):
    """One claimed HID interface."""

    def __init__(self, port: str, device: Any, interface: Any) -> None:
        self._port = port
        self._device = device
        self._number = interface.bInterfaceNumber
        self._in = _endpoint(interface, usb.util.ENDPOINT_IN)
        self._out = _endpoint(interface, usb.util.ENDPOINT_OUT)
        self._reading, self._writing = threading.Lock(), threading.Lock()
        self._closed = self._detached = False

    def claim(self) -> None:
        if self._device.is_kernel_driver_active(self._number):
            self._device.detach_kernel_driver(self._number)
            self._detached = True
        usb.util.claim_interface(self._device, self._number)

    def declares(self, usage_page: int) -> bool:
        kind, request, value = GET_REPORT_DESCRIPTOR
        descriptor = self._device.ctrl_transfer(kind, request, value, self._number, _LONGEST_DESCRIPTOR)
        return USAGE_PAGE_ITEM + usage_page.to_bytes(2, "little") in bytes(descriptor)

    def read(self, timeout_s: float = 0) -> bytes:
        with self._transfer(self._reading):  # to libusb a timeout of 0 means for ever
            return bytes(self._in.read(self._in.wMaxPacketSize, max(1, round(timeout_s * 1000))))
        return b""

    def write(self, data: bytes) -> int:
        with self._transfer(self._writing):
            if self._out is not None:
                return int(self._out.write(data, _WRITE_TIMEOUT_MS))
            kind, request, value = SET_OUTPUT_REPORT
            return int(
                self._device.ctrl_transfer(kind, request, value | data[0], self._number, data, _WRITE_TIMEOUT_MS)
            )
        return 0

    @contextlib.contextmanager
    def _transfer(self, lock: threading.Lock) -> Iterator[None]:
        """Swallows a timeout. The lock keeps `close` from freeing the handle under a transfer."""
        lost = f"{self._port}: the connection was lost; check the cable"
        if self._closed:
            raise LinkError("lost", lost)
        with lock:
            if self._closed:  # pyusb would quietly open the device again
                raise LinkError("lost", lost)
            try:
                yield
            except usb.core.USBTimeoutError:
                pass
            except usb.core.USBError as error:
                raise LinkError("lost", lost) from error

    def close(self) -> None:
        self._closed = True
        with self._reading, self._writing:
            with contextlib.suppress(usb.core.USBError):
                usb.util.release_interface(self._device, self._number)
            if self._detached:  # pyusb never does this by itself
                self._detached = False
                with contextlib.suppress(usb.core.USBError):
                    self._device.attach_kernel_driver(self._number)
            usb.util.dispose_resources(self._device)


def _find(make: Make, port: str) -> list[Any]:
    def fits(device: Any) -> bool:
        known = any(device.idVendor == each.vendor and device.idProduct in each.products for each in make.usb_ids)
        return known and port in (ANY, f"{ANY}:{_socket_of(device)}")

    try:
        return sorted(usb.core.find(find_all=True, backend=_backend, custom_match=fits), key=_socket_of)
    except usb.core.NoBackendError as error:
        message = f"{port}: a {make.title} needs libusb 1.0, which is missing or cannot start; {_INSTALL_LIBUSB}"
        raise LinkError("unsuitable", message) from error
    except usb.core.USBError as error:
        raise _explain(port, error) from error


def _socket_of(device: Any) -> str:
    """As Linux names it: the bus, then the port on each hub."""
    return f"{device.bus}-{'.'.join(map(str, device.port_numbers or [device.address]))}"


def _serial_of(device: Any) -> str:
    """Asked once a plug-in, so that a search for boards does not disturb one in play."""
    key = (_socket_of(device), device.address)
    if key not in _serials:
        try:
            _serials[key] = device.serial_number or ""
        except (usb.core.USBError, ValueError, NotImplementedError):
            return ""
        finally:
            usb.util.dispose_resources(device)
    return _serials[key]


def _endpoint(interface: Any, direction: int) -> Any:
    for endpoint in interface:
        interrupt = usb.util.endpoint_type(endpoint.bmAttributes) == usb.util.ENDPOINT_TYPE_INTR
        if interrupt and usb.util.endpoint_direction(endpoint.bEndpointAddress) == direction:
            return endpoint
    return None


def _claim(device: Any, port: str, usage_page: int) -> Link:
    link = None
    try:
        interfaces = [
            each
            for each in device.get_active_configuration()
            if each.bInterfaceClass == HID_CLASS and _endpoint(each, usb.util.ENDPOINT_IN) is not None
        ]
        # Some boards are a keyboard as well. That has a protocol number, and is left alone if it can be.
        for interface in sorted(interfaces, key=lambda each: each.bInterfaceProtocol):
            link = UsbLink(port, device, interface)
            link.claim()
            if link.declares(usage_page):
                return link
            link.close()
    except (usb.core.USBError, NotImplementedError) as error:
        if link is not None:
            link.close()
        usb.util.dispose_resources(device)
        raise _explain(port, error) from error
    usb.util.dispose_resources(device)
    raise LinkError("unsuitable", f"{port}: this device has a chessboard's USB id, but not its interface")


def _explain(port: str, error: Exception) -> LinkError:
    code = getattr(error, "errno", None)
    if code in (errno.EACCES, errno.EPERM):
        cure = f"install the udev rule {UDEV_RULE} (`firmware-bridge udev`), then plug the board in again"
        return LinkError("permission", f"{port}: permission denied; {cure}")
    if code == errno.EBUSY:
        return LinkError("busy", f"{port}: the board is busy, in use by another program; close that program")
    if code == errno.ENODEV:
        return LinkError("missing", f"{port}: the board has gone; check the cable")
    return LinkError("unsuitable", f"{port}: the board cannot be opened: {error}")
