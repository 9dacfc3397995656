"""Serial ports, opened and configured by pyserial.

On Linux the descriptor is then used directly: pyserial's own `read` and `write` use `select`, which fails past
descriptor 1,023, and it holds five descriptors a port. Elsewhere its blocking calls serve, from threads.
"""

import contextlib
import errno
import os
import stat
import sys

import serial

from firmware_bridge_drivers.driver import SerialLine
from firmware_bridge_drivers.transports.link import READ_SIZE, Link, LinkError, wait_readable

UDEV_RULE = "70-firmware-bridge.rules"
_WRITE_TIMEOUT_S = 1.0


class _Serial(serial.Serial):
    def _reset_input_buffer(self) -> None:
        """pyserial discards waiting bytes on opening. They may be moves, so keep them."""


class DescriptorLink(Link):
    def __init__(self, port: str, descriptor: int) -> None:
        self._port = port
        self.descriptor = descriptor

    def read(self, timeout_s: float = 0) -> bytes:
        if self.descriptor is None:
            raise _lost(self._port)
        if timeout_s:
            wait_readable(self.descriptor, timeout_s)
        try:
            data = os.read(self.descriptor, READ_SIZE)
        except BlockingIOError:
            return b""
        except OSError as error:
            raise _lost(self._port) from error
        if not data:  # a hung-up port reads empty for ever
            raise _lost(self._port)
        return data

    def write(self, data: bytes) -> int:
        if self.descriptor is None:
            raise _lost(self._port)
        try:
            return os.write(self.descriptor, data)
        except BlockingIOError:
            return 0
        except OSError as error:
            raise _lost(self._port) from error

    def close(self) -> None:
        descriptor, self.descriptor = self.descriptor, None
        if descriptor is not None:
            with contextlib.suppress(OSError):
                os.close(descriptor)


class PortableLink(Link):
    """Uses only what pyserial offers on every system."""

    def __init__(self, port: str, opened: serial.Serial) -> None:
        self._port = port
        self._serial = opened

    def read(self, timeout_s: float = 0) -> bytes:
        try:
            if self._serial.timeout != timeout_s:
                self._serial.timeout = timeout_s
            first = self._serial.read(1)
            return first and first + self._serial.read(min(self._serial.in_waiting, READ_SIZE))
        except (OSError, ValueError) as error:
            raise _lost(self._port) from error

    def write(self, data: bytes) -> int:
        try:
            return self._serial.write(data) or 0
        except serial.SerialTimeoutException:
            return 0
        except (OSError, ValueError) as error:
            raise _lost(self._port) from error

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._serial.close()


def open_serial(port: str, line: SerialLine, portable: bool = False) -> Link:
    """Open and lock a port, keeping any bytes that wait in it. Raises LinkError."""
    if sys.platform != "win32":
        _require_device(port)
    opened = _Serial(baudrate=line.baud, write_timeout=_WRITE_TIMEOUT_S, exclusive=True)
    opened.port = port
    if line.dtr is not None:
        opened.dtr = line.dtr
    if line.rts is not None:
        opened.rts = line.rts
    try:
        opened.open()
        if portable or sys.platform != "linux":
            return PortableLink(port, opened)
        with opened:
            _wait_for_one_byte(opened.fileno())
            return DescriptorLink(port, os.dup(opened.fileno()))  # the copy keeps the lock and the line's settings
    except Exception as error:  # pyserial lets OSError, ValueError and termios.error through
        raise _explain(port, error) from error


def _wait_for_one_byte(descriptor: int) -> None:
    """With pyserial's VMIN of 0, an idle port reads empty just as a hung-up one does. With 1 it says EAGAIN."""
    import termios

    attributes = termios.tcgetattr(descriptor)
    attributes[6][termios.VMIN] = 1
    termios.tcsetattr(descriptor, termios.TCSANOW, attributes)


def _require_device(port: str) -> None:
    try:
        mode = os.stat(port).st_mode
    except (OSError, ValueError) as error:
        raise _explain(port, error) from error
    if not stat.S_ISCHR(mode):
        raise _not_serial(port)


def _explain(port: str, error: Exception) -> LinkError:
    code, text = getattr(error, "errno", None), str(error)
    # On Windows pyserial gives only the text of the system's error, and "access denied" there means "in use".
    if code in (errno.ENOENT, errno.ENOTDIR, errno.ENODEV, errno.ENXIO) or "FileNotFoundError" in text:
        return LinkError("missing", f"{port}: no such port; check the cable, and see `firmware-bridge boards`")
    if code in (errno.EBUSY, errno.EAGAIN) or (sys.platform == "win32" and "PermissionError" in text):
        return LinkError("busy", f"{port}: the port is busy, in use by another program; close that program")
    if code in (errno.EACCES, errno.EPERM):
        return LinkError("permission", f"{port}: permission denied; {_way_to_access(port)}")
    if code in (errno.EMFILE, errno.ENFILE):
        return LinkError("unsuitable", f"{port}: too many open files; raise the hard limit (`ulimit -Hn`)")
    if "Could not configure port" in text:
        return _not_serial(port)
    return LinkError("unsuitable", f"{port}: the port cannot be opened: {os.strerror(code) if code else text}")


def _way_to_access(port: str) -> str:
    group = "dialout"
    if sys.platform != "win32":
        import grp

        with contextlib.suppress(OSError, KeyError):
            owner = grp.getgrgid(os.stat(port).st_gid).gr_name
            group = group if owner in ("root", "tty") else owner
    return f"install the udev rule {UDEV_RULE} (`firmware-bridge udev`), or join the group {group} and log in again"


def _not_serial(port: str) -> LinkError:
    return LinkError("unsuitable", f"{port}: this is not a serial port; see `firmware-bridge boards`")


def _lost(port: str) -> LinkError:
    return LinkError("lost", f"{port}: the connection was lost; check the cable")
