"""USB HID devices through hidapi, on Windows and macOS. There libusb needs another system driver, or root.

hidapi does not tell where a device is plugged in, so a short digest of the system's path stands for its socket.
"""

import contextlib
import hashlib
import importlib
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from firmware_bridge_drivers.driver import Make, UsbHid
from firmware_bridge_drivers.transports.link import Link, LinkError

_LONGEST_REPORT = 256
_library_thread = ThreadPoolExecutor(1, "hidapi")
"""Listing, opening and closing are not safe side by side, and macOS ties hidapi to the thread that first used it."""
_taken: set[bytes] = set()
"""Windows lets a device be opened twice."""


class HidDevice(NamedTuple):
    socket: str
    serial: str
    path: bytes


def list_devices(make: Make) -> list[HidDevice]:
    """Raises LinkError if hidapi is missing."""
    return _library_thread.submit(_list, make).result()


def open_device(device: HidDevice, port: str) -> Link:
    """Raises LinkError."""
    return _library_thread.submit(_open, device, port).result()


def _library() -> Any:
    try:
        return importlib.import_module("hid")
    except ImportError as error:
        raise LinkError("unsuitable", "USB boards need hidapi, which is missing; run `pip install hidapi`") from error


def _list(make: Make) -> list[HidDevice]:
    """A board that is a keyboard as well is listed once for each use, and the usage page tells which is ours."""
    assert isinstance(make.link, UsbHid)
    found = {
        HidDevice(hashlib.sha256(each["path"]).hexdigest()[:6], each["serial_number"] or "", each["path"])
        for ids in make.usb_ids
        for each in _library().enumerate(ids.vendor)
        if each["product_id"] in ids.products and each["usage_page"] == make.link.usage_page
    }
    return sorted(found)


def _open(device: HidDevice, port: str) -> Link:
    busy = LinkError("busy", f"{port}: the board is busy, in use by another program; close that program")
    if device.path in _taken:
        raise busy
    handle = _library().device()
    try:
        handle.open_path(device.path)
    except OSError as error:  # hidapi gives no cause, and the device was listed a moment ago
        raise busy from error
    _taken.add(device.path)
    return HidLink(port, device.path, handle)


class HidLink(Link):
    def __init__(self, port: str, path: bytes, handle: Any) -> None:
        self._path = path
        self._handle = handle
        self._lost = f"{port}: the connection was lost; check the cable"
        self._reading, self._writing = threading.Lock(), threading.Lock()
        self._closed = False

    def read(self, timeout_s: float = 0) -> bytes:
        with self._transfer(self._reading):  # to hidapi's binding a timeout of 0 means for ever
            return bytes(self._handle.read(_LONGEST_REPORT, max(1, round(timeout_s * 1000))))

    def write(self, data: bytes) -> int:
        """The first byte is the report's id. Windows pads a report, and counts the padding as written."""
        with self._transfer(self._writing):
            if self._handle.write(data) < 0:
                raise LinkError("lost", self._lost)
        return len(data)

    @contextlib.contextmanager
    def _transfer(self, lock: threading.Lock) -> Iterator[None]:
        """The lock keeps `close` from freeing the handle under a transfer."""
        with lock:
            if self._closed:
                raise LinkError("lost", self._lost)
            try:
                yield
            except OSError as error:
                raise LinkError("lost", self._lost) from error

    def close(self) -> None:
        with self._reading, self._writing:
            if not self._closed:
                self._closed = True
                with contextlib.suppress(RuntimeError):  # the program is ending, and the system takes the device back
                    _library_thread.submit(self._handle.close).result()
                _taken.discard(self._path)
