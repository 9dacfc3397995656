"""Ports: serial, USB, Bluetooth and serial servers behind one `Link`, and pseudo-terminals for emulators."""

from importlib.util import find_spec

from firmware_bridge_drivers.driver import Make, SerialLine
from firmware_bridge_drivers.transports.link import BLUETOOTH, Link, LinkError
from firmware_bridge_drivers.transports.network import SCHEME, open_socket
from firmware_bridge_drivers.transports.serial import open_serial

__all__ = ["Link", "LinkError", "open_link", "open_port"]

_ANY_LINE = SerialLine(115200)


def open_port(port: str, line: SerialLine, portable: bool = False) -> Link:
    """Open a serial port or a serial server. It may block for some seconds. Raises LinkError."""
    return open_socket(port) if port.startswith(SCHEME) else open_serial(port, line, portable)


def open_link(make: Make, port: str, portable: bool = False) -> Link:
    """Open the port as the make needs it. It may block for some seconds. Raises LinkError.

    A USB or Bluetooth make on a path or a serial server is read as a stream, which is how its emulator is reached.
    """
    if is_bluetooth(port) or (make.link is None and "/" not in port):
        return _open_bluetooth(make, port)
    if isinstance(make.link, SerialLine):
        return open_port(port, make.link, portable)
    if "/" in port:
        return open_port(port, _ANY_LINE, portable)
    from firmware_bridge_drivers.transports.usb import open_usb  # libusb may be absent

    return open_usb(make, port)


def is_bluetooth(port: str) -> bool:
    return f"{port.lower()}:".startswith(BLUETOOTH)


def require_bleak() -> None:
    """Raises LinkError."""
    if find_spec("bleak") is None:
        raise LinkError("no-bluetooth", "Bluetooth needs an extra; run `pip install '.[bluetooth]'` in the checkout")


def _open_bluetooth(make: Make, port: str) -> Link:
    if make.bluetooth is None:
        raise LinkError("unsuitable", f"{port}: the driver {make.name} has no Bluetooth LE; name a cable's port")
    require_bleak()
    from firmware_bridge_drivers.transports.bluetooth import open_bluetooth

    return open_bluetooth(make, make.bluetooth, port)
