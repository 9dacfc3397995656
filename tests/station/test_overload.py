"""A station that cannot keep up."""

import pytest

from benchmarks.simulated_wire import SimulatedWire
from firmware_bridge.station.overload import listed
from firmware_bridge.wording.troubles import on_page
from firmware_bridge_drivers.dgt import BUS_MAKE
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.readings import SquareChanged
from tests.dgt.hands import change, only
from tests.floor import Floor
from tests.support import until


async def test_the_boards_that_were_played_on_during_a_stall_are_named_for_five_minutes(data):
    floor = Floor(boards=3)
    async with floor.station(data) as hall:
        for name in "123":
            await floor.hands[name].play("e4")
        floor.cables["2"].act(change(0, "h7"))
        floor.stall(0.8)
        await floor.wait(1)
        (trouble,) = await until(hall.troubles)
        assert trouble.endswith("gone unseen on these boards: 2.")
        assert on_page(trouble, "es").endswith("en estos tableros: 2.")
        await floor.wait(300)
        await until(lambda: not hall.troubles())


async def test_a_bus_board_whose_lift_was_fetched_late_is_named(data):
    floor = Floor(boards=0)
    cable = floor.add(BUS_MAKE, BusEmulator(["10001", "10002"]), ["10001", "10002"])
    async with floor.station(data) as hall:
        await floor.hands["10002"].play("e4")
        cable.emulator.boards[10002].connected = False
        cable.act(change(0, "h7"), "10002")
        await floor.wait(0.9)
        cable.emulator.boards[10002].connected = True
        await floor.wait(0.7)
        cable.act(change(0, "h7", "p"), "10002")
        await floor.wait(2)
        assert (await until(hall.troubles))[0].endswith("these boards: 10002.")


async def test_late_referees_are_told_of(data):
    floor = Floor(boards=1)
    async with floor.station(data) as hall:
        hall.referees.put("1", change(hall.now_ms() - 1500, "e2"))
        await floor.wait(0.1)
        assert "alerts have come late" in (await until(hall.troubles))[0]


@pytest.mark.parametrize("latency_ms", [1, 16, 30, 60])
def test_a_long_lift_on_a_slow_bus_never_seems_short_unawares(latency_ms):
    serials, late = [str(10001 + number) for number in range(12)], []
    wire = SimulatedWire(BUS_MAKE.driver(None), BusEmulator(serials), latency_ms)
    take = wire.take
    wire.take = lambda output: (late.extend(output.late), take(output))
    for number, serial in enumerate(serials):
        wire.schedule(change(15_000 + 130 * number, "g1"), serial)
        wire.schedule(change(16_700 + 130 * number, "g1", "N"), serial)
    wire.run_until(25_000)
    changes = {serial: only(wire.readings[serial], SquareChanged) for serial in serials}
    short = [serial for serial, each in changes.items() if len(each) == 2 and each[1].t_ms - each[0].t_ms <= 1150]
    assert set(short) <= set(late)
    assert short or latency_ms < 30


def test_a_whole_hall_is_named_in_a_line():
    assert listed(["north", "10", "9", "2", *map(str, range(11, 1001))]) == "2, 9–1000, north"
