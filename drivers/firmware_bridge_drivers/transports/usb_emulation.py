"""A USB bus of our own beneath the real pyusb, so that the USB link runs unchanged with no board attached.

    with PtyHost() as host, emulated_usb() as bus:
        board = host.serve(make.emulator())
        port = bus.attach(make, board.path).port    # "usb:0-1", for `open_link`

Each device stands in front of an emulated port, and comes and goes with it. Its descriptors are those of a plain HID
device, not a copy of any board's. It models the kernel's driver, permission and claims, but not timing or hubs.
"""

import contextlib
import errno
import os
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace

import usb.backend
import usb.core

from firmware_bridge_drivers.driver import Make, SerialLine, UsbHid
from firmware_bridge_drivers.transports.link import Link, LinkError
from firmware_bridge_drivers.transports.serial import open_serial
from firmware_bridge_drivers.transports.usb import (
    ANY,
    GET_REPORT_DESCRIPTOR,
    HID_CLASS,
    SET_OUTPUT_REPORT,
    USAGE_PAGE_ITEM,
    using_backend,
)

BUS = 0
"""Linux counts real buses from 1."""
PACKET_BYTES = 64
REPORT_BYTES = 63
_IN, _OUT, _INTERRUPT = 0x80, 0x00, 3
_GET_STRING = (0x80, 0x06, 0x0300)
_ENGLISH = b"\x09\x04"
_KEYBOARD_DESCRIPTOR = b"\x05\x01\x09\x06\xa1\x01\xc0"


@dataclass(eq=False)
class EmulatedDevice:
    path: str
    address: int
    vendor: int
    product: int
    usage_page: int
    serial: str = ""
    permitted: bool = True
    out_endpoint: bool = True
    keyboard: bool = False
    """Whether a keyboard interface comes before the board's own."""
    detached: set[int] = field(default_factory=set)
    """The interfaces that were taken from the kernel's driver."""
    claimed: set[int] = field(default_factory=set)

    @property
    def port(self) -> str:
        return f"{ANY}:{BUS}-{self.address}"

    @property
    def own_interface(self) -> int:
        return int(self.keyboard)


@dataclass
class _Handle:
    device: EmulatedDevice
    wire: Link | None = None
    unread: bytes = b""


class _Descriptor(SimpleNamespace):
    """pyusb copies every standard field; those of no consequence are 0."""

    def __getattr__(self, name: str) -> object:
        return [] if name == "extra_descriptors" else 0


def _error(code: int) -> Exception:
    kind = usb.core.USBTimeoutError if code == errno.ETIMEDOUT else usb.core.USBError
    error: Exception = kind(os.strerror(code), errno=code)
    return error


class EmulatedUsb(usb.backend.IBackend):  # type: ignore[misc]  # pyusb has no types
    def __init__(self) -> None:
        super().__init__()
        self._devices: list[EmulatedDevice] = []

    def attach(self, make: Make, path: str) -> EmulatedDevice:
        """Give the emulated port at `path` a socket. Set the device's fields before anything opens it."""
        if not isinstance(make.link, UsbHid):
            raise ValueError(f"{make.name} is no USB HID make")
        ids = make.usb_ids[0]
        device = EmulatedDevice(path, len(self._devices) + 1, ids.vendor, ids.products[0], make.link.usage_page)
        self._devices.append(device)
        return device

    def enumerate_devices(self) -> list[EmulatedDevice]:
        return [device for device in self._devices if os.path.exists(device.path)]

    def get_device_descriptor(self, dev: EmulatedDevice) -> _Descriptor:
        return _Descriptor(
            idVendor=dev.vendor,
            idProduct=dev.product,
            iSerialNumber=int(bool(dev.serial)),
            bNumConfigurations=1,
            bus=BUS,
            address=dev.address,
            port_numbers=(dev.address,),
        )

    def get_configuration_descriptor(self, dev: EmulatedDevice, config: int) -> _Descriptor:
        return _Descriptor(bNumInterfaces=dev.own_interface + 1, bConfigurationValue=1)

    def get_interface_descriptor(self, dev: EmulatedDevice, intf: int, alt: int, config: int) -> _Descriptor:
        if alt:
            raise IndexError(alt)  # which is how pyusb finds the last alternate setting
        own = intf == dev.own_interface
        return _Descriptor(
            bInterfaceNumber=intf,
            bInterfaceClass=HID_CLASS,
            bInterfaceProtocol=int(not own),
            bNumEndpoints=1 + (own and dev.out_endpoint),
        )

    def get_endpoint_descriptor(self, dev: EmulatedDevice, ep: int, intf: int, alt: int, config: int) -> _Descriptor:
        address = (_IN, _OUT)[ep] | intf + 1
        return _Descriptor(bEndpointAddress=address, bmAttributes=_INTERRUPT, wMaxPacketSize=PACKET_BYTES)

    def open_device(self, dev: EmulatedDevice) -> _Handle:
        if not dev.permitted:
            raise _error(errno.EACCES)
        return _Handle(dev)

    def close_device(self, dev_handle: _Handle) -> None:
        """The wire belongs to the claim, and pyusb has released that."""

    def get_configuration(self, dev_handle: _Handle) -> int:
        return 1

    def is_kernel_driver_active(self, dev_handle: _Handle, intf: int) -> bool:
        return intf not in dev_handle.device.detached

    def detach_kernel_driver(self, dev_handle: _Handle, intf: int) -> None:
        dev_handle.device.detached.add(intf)

    def attach_kernel_driver(self, dev_handle: _Handle, intf: int) -> None:
        if intf in dev_handle.device.claimed:
            raise _error(errno.EBUSY)
        dev_handle.device.detached.discard(intf)

    def claim_interface(self, dev_handle: _Handle, intf: int) -> None:
        device = dev_handle.device
        if intf in device.claimed or intf not in device.detached:
            raise _error(errno.EBUSY)
        if intf == device.own_interface:
            with _as_usb_error():
                dev_handle.wire = open_serial(device.path, SerialLine(115200))
                while dev_handle.wire.read():  # USB keeps no reports for a host that was not asking
                    pass
        device.claimed.add(intf)

    def release_interface(self, dev_handle: _Handle, intf: int) -> None:
        dev_handle.device.claimed.discard(intf)
        if dev_handle.wire is not None:
            dev_handle.wire.close()
            dev_handle.wire = None

    def intr_read(self, dev_handle: _Handle, ep: int, intf: int, buffer: "array[int]", timeout: int) -> int:
        with _as_usb_error():
            data = dev_handle.unread or _wire(dev_handle).read(timeout / 1000)
        if not data:
            raise _error(errno.ETIMEDOUT)
        dev_handle.unread = data[REPORT_BYTES:]
        return _fill(buffer, data[:REPORT_BYTES])

    def intr_write(self, dev_handle: _Handle, ep: int, intf: int, data: "array[int]", timeout: int) -> int:
        with _as_usb_error():
            return _wire(dev_handle).write(bytes(data))

    def ctrl_transfer(
        self, dev_handle: _Handle, kind: int, request: int, value: int, index: int, data: "array[int]", timeout: int
    ) -> int:
        device, asked, number = dev_handle.device, (kind, request, value & 0xFF00), value & 0xFF
        if asked == SET_OUTPUT_REPORT and number == data[0]:
            return self.intr_write(dev_handle, 0, index, data, timeout)
        if asked == GET_REPORT_DESCRIPTOR:
            own = USAGE_PAGE_ITEM + device.usage_page.to_bytes(2, "little") + b"\x09\x01\xa1\x01\xc0"
            return _fill(data, own if index == device.own_interface else _KEYBOARD_DESCRIPTOR)
        if asked == _GET_STRING:
            text = device.serial.encode("utf-16-le") if number else _ENGLISH
            return _fill(data, bytes([len(text) + 2, 3]) + text)
        raise _error(errno.EPIPE)


@contextlib.contextmanager
def emulated_usb() -> Iterator[EmulatedUsb]:
    """An empty bus that stands in for the system's USB in this process."""
    bus = EmulatedUsb()
    with using_backend(bus):
        yield bus


def _wire(handle: _Handle) -> Link:
    if handle.wire is None:
        raise _error(errno.EIO)
    return handle.wire


@contextlib.contextmanager
def _as_usb_error() -> Iterator[None]:
    try:
        yield
    except LinkError as error:
        raise _error(errno.ENODEV) from error


def _fill(buffer: "array[int]", data: bytes) -> int:
    buffer[: len(data)] = array("B", data)
    return len(data)
