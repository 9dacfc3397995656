"""The demo's hall: a board of every make, and a short bus."""

from collections.abc import Callable

from firmware_bridge.cli.commands.demo import repertoire
from firmware_bridge.cli.commands.demo.players import DemoTable, ScriptedOpening
from firmware_bridge_drivers import registry
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.transports.emulator_host import ServedEmulator

_E4 = "0.2 e2- 0.3 e4P 0.2 |"
_E4_E5 = "0.3 e2- 0.5 e4P 0.3 | 0.4 e7- 0.5 e5p 0.3 |"

# Black lifts the h7 pawn, puts it back and plays ...Nd7.
_TOUCHED = ScriptedOpening(
    repertoire.HEADLINE,
    f"{_E4} 0.2 d7- 0.3 d6p 0.2 | 0.2 d2- 0.3 d4P 0.2 | 0.3 h7- 2.11 h7p 0.3 b8- 0.3 d7n 0.2 |",
    plies=4,
)
# White's knight goes to g3.
_ILLEGAL = ScriptedOpening(repertoire.OPERA_1858, f"{_E4_E5} 2.2 g1- 0.5 g3N 0.3 |", plies=2, put_right=True)
# White lets go of the pawn on d3, and then pushes it on.
_RELEASED = ScriptedOpening(repertoire.LASKER_THOMAS_1912, "1.5 d2- 0.5 d3P 3.3 d3- 0.5 d4P", plies=1)
# White picks up the e5 pawn, which his knight could take, and then develops a bishop.
_ENEMY = ScriptedOpening(
    repertoire.EVERGREEN_1852,
    f"{_E4_E5} 0.9 g1- 0.6 f3N 1.2 b8- 0.6 c6n 2.5 e5- 2.2 e5p 0.8 f1- 0.6 c4B",
    plies=5,
)
_BUS = {"10011": repertoire.BYRNE_FISCHER_1956, "10012": repertoire.OPERA_1858, "10013": repertoire.EVERGREEN_1852}


def set_up_tables(serve: Callable[..., ServedEmulator]) -> list[DemoTable]:
    singles = [
        ("dgt", DgtEmulator("10001"), _TOUCHED),
        ("dgt", DgtEmulator("10002", reversed=True), _ILLEGAL),
        ("millennium", registry.find("millennium").emulator(), _RELEASED),
        ("chessnut", registry.find("chessnut").emulator(), _ENEMY),
        ("certabo", registry.find("certabo").emulator(), ScriptedOpening(repertoire.IMMORTAL_1851)),
    ]
    tables = [
        DemoTable(str(number), driver, serve(emulator), opening)
        for number, (driver, emulator, opening) in enumerate(singles, 1)
    ]
    bus = serve(BusEmulator(_BUS), baud=9600)
    return tables + [DemoTable(serial, "dgt-bus", bus, ScriptedOpening(game), serial) for serial, game in _BUS.items()]
