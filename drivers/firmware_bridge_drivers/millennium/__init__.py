"""Millennium boards behind a ChessLink: Exclusive, Performance, eONE and Supreme."""

from firmware_bridge_drivers.driver import Make, SerialLine, UsbId
from firmware_bridge_drivers.millennium.driver import MillenniumDriver
from firmware_bridge_drivers.millennium.emulator import MillenniumEmulator

MAKE = Make(
    name="millennium",
    title="Millennium ChessLink",
    link=SerialLine(baud=38400, dtr=False),
    usb_ids=(UsbId(0x0403, range(0x6001, 0x6002)),),
    capabilities=MillenniumDriver.IDENTITY.capabilities,
    driver=MillenniumDriver,
    emulator=MillenniumEmulator,
)
