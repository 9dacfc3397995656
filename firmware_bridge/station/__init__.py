"""The only place where I/O meets logic.

    PortManager -> Port (channel, driver, throttle) -> Device (roster, stall buffer) -> RefereePool -> Outbox

The port manager keeps ports open. On each beat of the scheduler, ports are read and decoded and their readings are
dated. A device gives them a board's name. The referee pool judges them in order of time and journals all; the outbox
shows records once they are committed. `Station` puts these together behind the `Hall` interface.
"""

from firmware_bridge.station.roster import PortSpec
from firmware_bridge.station.station import Station

__all__ = ["PortSpec", "Station"]
