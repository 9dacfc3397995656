"""DGT e-Boards and their clocks, one to a port or chained on a bus."""

from firmware_bridge_drivers.dgt import bus_board, codec, driver
from firmware_bridge_drivers.dgt.bus_driver import BusDriver
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.driver import Make, SerialLine, UsbId

FTDI = UsbId(0x0403, range(0x6001, 0x6002))
"""The plain FT232 chip: in DGT's older USB boards, its bus adapter, and much that is no board at all."""
NATIVE_USB = UsbId(0x045B, range(0x8111, 0x8112))

MAKE = Make(
    name=driver.NAME,
    title="DGT e-Board",
    link=SerialLine(codec.BAUD),
    usb_ids=(FTDI, NATIVE_USB),
    capabilities=driver.CAPABILITIES,
    driver=driver.DgtDriver,
    emulator=DgtEmulator,
)

BUS_MAKE = Make(
    name=bus_board.NAME,
    title="DGT tournament boards on a bus",
    link=SerialLine(codec.BAUD, dtr=False, rts=False),  # the one open bus client, jGeek, calls this essential
    usb_ids=(FTDI,),
    capabilities=bus_board.CAPABILITIES,
    driver=BusDriver,
    emulator=BusEmulator,
    bus=True,
)
