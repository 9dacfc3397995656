"""Chessnut Air, Air+, Pro, Evo and Go over USB HID or Bluetooth."""

from firmware_bridge_drivers.chessnut.codec import FRAME_BYTES
from firmware_bridge_drivers.chessnut.driver import ChessnutDriver
from firmware_bridge_drivers.chessnut.emulator import ChessnutEmulator
from firmware_bridge_drivers.driver import BluetoothLe, Make, UsbHid, UsbId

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
    bluetooth=BluetoothLe(
        name_pattern="^Chessnut(?! Move)",  # the Move has motors, and another protocol
        write="1b7e8272-2877-41c3-b46e-cf057c562023",
        notify="1b7e8262-2877-41c3-b46e-cf057c562023",
        also_subscribe="1b7e8273-2877-41c3-b46e-cf057c562023",
        whole_bytes=FRAME_BYTES,
    ),
)
