"""Millennium boards behind a ChessLink: Exclusive, Performance, eONE and Supreme."""

from firmware_bridge_drivers.driver import BluetoothLe, Make, SerialLine, UsbId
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
    bluetooth=BluetoothLe(  # the bytes are the cable's, parity bits and all
        name_pattern="MILLENNIUM CHESS",
        write="49535343-8841-43f4-a8d4-ecbe34729bb3",
        notify="49535343-1e4d-4bd9-ba61-23c647249616",
        write_gap_ms=100,  # as python-mchess
    ),
)
