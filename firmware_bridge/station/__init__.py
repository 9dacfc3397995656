"""The only place where I/O meets logic.

    switchboard -> port (channel, driver, throttle) -> device (roster, bridge) -> desk (referees, journal) -> outbox

The switchboard keeps ports open. On each beat of the pulse, ports are read and decoded and their readings are dated.
A device gives them a board's name. The desk referees them in order of time and journals all; the outbox shows records
once they are committed. `Station` puts these together behind the `Hall` interface.
"""

from firmware_bridge.station.roster import PortSpec
from firmware_bridge.station.station import Station

__all__ = ["PortSpec", "Station"]
