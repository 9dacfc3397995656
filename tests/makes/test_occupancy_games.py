"""A game with an offence, through each driver that senses only occupancy."""

import pytest

from firmware_bridge_drivers import registry
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.floor import Floor
from tests.hands import script
from tests.station.harness import Run, moves_in
from tests.support import wait_for

DRIVERS = ["sentio", "square-off", "pegasus", "homemade"]
OPENING = "e4 d5 exd5 Qxd5 Nf3 Bg4 Be2 Nc6 O-O O-O-O"


@pytest.mark.parametrize("driver", DRIVERS)
async def test_captures_castling_a_pulled_cable_and_an_offence(tmp_path, driver):
    floor = Floor(boards=0)
    cable = floor.add(registry.find(driver))
    async with floor.station(tmp_path) as hall:
        hands = floor.hands["1"]
        await hands.play(OPENING, press=False)
        cable.unplug()
        await hands.play("d3", press=False)
        cable.plug()
        await floor.connected("1")
        await hands.do("h7- 2 h7p")
        await hands.play("Nf6 h3", press=False)
        game = hall.boards["1"].game
    assert [move.uci for move in game.moves] == [move.uci() for move in hands.position.move_stack]
    [alert] = [each for each in game.findings.values() if each.alert]
    assert (alert.article, alert.player, sorted(alert.permitted)) == ("4.3.1", "black", ["h7h5", "h7h6"])


def test_run_alerts_on_each(tmp_path):
    with PtyHost() as host:
        ports = [host.serve(registry.find(driver).emulator()) for driver in DRIVERS]
        with Run(tmp_path, [f"{driver}:{port.path}" for driver, port in zip(DRIVERS, ports, strict=True)]) as run:
            wait_for(lambda: len(run.of("game")) == len(DRIVERS))
            for port in ports:
                port.play(script("e2- 0.4 e4P 1.8 h7- 2.5 h7p 0.5 g8- 0.4 f6n"))
            for board in map(str, range(1, len(DRIVERS) + 1)):
                assert run.wait("finding", board=board, kind="touch-move", alert=True)["ply"] == 2
                assert moves_in([line for line in run.lines if line["board"] == board]) == ["e2e4", "g8f6"]
