"""Boards that are gone after a restart."""

import pytest

from firmware_bridge.model.inputs import Pair, Pairing, Player, Ruling
from tests.floor import Floor
from tests.support import until

PAIR = Pair(0, Pairing("open/1/2", "Open", "1", "2", Player("Sample, A"), Player("Sample, B")))


def link_alerts(hall):
    return [each for each in hall.boards["2"].game.open_alerts() if each.kind == "link"]


async def play_then_unplug(floor, data, *commands):
    async with floor.station(data) as hall:
        await hall.submit("2", PAIR)
        await floor.hands["2"].play("e4 e5")
        for command in commands:
            await hall.submit("2", command)
    floor.cables["2"].unplug()


async def missed(floor, hall):
    await floor.wait(11)
    await until(lambda: any(each.values.get("cause") != "restart" for each in hall.boards["2"].game.findings.values()))
    await floor.wait(11)
    return link_alerts(hall)


@pytest.mark.parametrize("last", [Pair(0, None), Ruling(0, "r", "result", result="1-0")], ids=["replaced", "game over"])
async def test_a_retired_board_calls_nobody_until_it_is_paired_again(data, last):
    floor = Floor(boards=2)
    await play_then_unplug(floor, data, last)
    async with floor.station(data) as hall:
        await until(hall.troubles)
        await floor.wait(30)
        assert not link_alerts(hall)
        await hall.submit("2", Pair(0, Pairing("open/2/2", "Open", "2", "2", Player("Sample, C"), Player("Sample, D"))))
        assert await missed(floor, hall)


@pytest.mark.parametrize("ports", [2, 1], ids=["its port is named", "no port speaks for it"])
async def test_a_board_with_a_paired_game_is_missed(data, ports):
    floor = Floor(boards=2)
    await play_then_unplug(floor, data)
    async with floor.station(data, boards=ports) as hall:
        assert len(await missed(floor, hall)) == 1
