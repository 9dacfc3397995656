import pytest

from firmware_bridge.hub import naming
from firmware_bridge.hub.timebase import Timebase
from firmware_bridge.model.inputs import Pair, Pairing, Player, Ruling
from firmware_bridge.model.records import Finding, Paired, Touch
from firmware_bridge.referee import Referee
from firmware_bridge.simulation import Style, perform, random_game
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import Position

OFFSET_MS = 1_800_000_000_123


def records_of(board, inputs):
    referee = Referee(board)
    return [record for each in inputs for record in referee.feed(each)]


@pytest.mark.parametrize("seed", range(3))
def test_a_stations_inputs_replay_at_the_hub_to_its_renamed_records(seed):
    """This fails when a record gains a time or an id that is not carried over."""
    readings = perform(random_game(seed, 40), seed, Style(clock="times", offence_rate=0.2)).readings
    end_ms = readings[-1].t_ms + 15_000
    inputs = [
        Position(0, START),
        Pair(0, Pairing("id", "Open", "1", "1", Player("Player A"), Player("Player B"))),
        *readings,
        Ruling(end_ms, "r1", "dismiss", game="1.g1", finding="1.g1.f1"),
        Position(end_ms + 1000, START),
        Ruling(end_ms + 30_000, "r2", "result", game="1.g1", result="1-0"),
    ]
    records, times = records_of("1", inputs), Timebase(OFFSET_MS)
    assert any(isinstance(each, Finding) for each in records)
    assert any(isinstance(each, Paired) and each.played_in for each in records)
    at_hub = records_of("north.1", [naming.to_hub(each, "north", "1", times) for each in inputs])
    assert [naming.to_hub(each, "north", "1", times) for each in records] == at_hub


def test_a_record_cannot_name_another_board():
    with pytest.raises(ValueError, match="names 'south"):
        naming.to_hub(Touch("1", 0, "south.1.g1", "lift", "e2", "P", 0), "north", "1", Timebase(0))
