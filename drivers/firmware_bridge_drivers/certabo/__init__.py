"""Certabo and Tabutronic boards that read a chip in each piece."""

from firmware_bridge_drivers.certabo.driver import CertaboDriver
from firmware_bridge_drivers.certabo.emulator import CertaboEmulator
from firmware_bridge_drivers.driver import Make, SerialLine, UsbId

MAKE = Make(
    name="certabo",
    title="Certabo",
    link=SerialLine(baud=38400),
    usb_ids=(UsbId(0x10C4, range(0xEA60, 0xEA61)),),
    capabilities=CertaboDriver.IDENTITY.capabilities,
    driver=CertaboDriver,
    emulator=CertaboEmulator,
)
