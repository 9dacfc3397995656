"""Chessnut Air, Air+, Pro, Evo and Go over USB HID."""

from firmware_bridge_drivers.chessnut.driver import ChessnutDriver
from firmware_bridge_drivers.chessnut.emulator import ChessnutEmulator
from firmware_bridge_drivers.driver import Make, UsbHid, UsbId

_VENDOR = 0x2D80
_PEN_TABLET = 0x8011
"""Another maker's device, inside the range that Chessnut's SDK accepts and on the same usage page."""

MAKE = Make(
    name="chessnut",
    title="Chessnut",
    link=UsbHid(usage_page=0xFF00),
    usb_ids=(UsbId(_VENDOR, range(0x8000, _PEN_TABLET)), UsbId(_VENDOR, range(_PEN_TABLET + 1, 0x8700))),
    capabilities=ChessnutDriver.IDENTITY.capabilities,
    driver=ChessnutDriver,
    emulator=ChessnutEmulator,
)
