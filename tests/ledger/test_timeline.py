"""One account of a turn serves the console and the report."""

import pytest

from firmware_bridge import exports
from firmware_bridge.console import history
from firmware_bridge.ledger import GameLedger
from firmware_bridge.ledger.timeline import Span, timeline, turn_of
from firmware_bridge.model.records import Move, Touch
from firmware_bridge_drivers.readings import Capabilities, Described
from tests.exports.support import Room
from tests.exports.test_report import Page


@pytest.fixture
def room(tmp_path):
    opened = Room(tmp_path / "data")
    yield opened
    opened.close()


def overlapping_pawns(room, **capabilities):
    """Black has the a7 and h7 pawns in the air for 3 s each, both at once for 2 s, and plays 1... Nf6."""
    table = room.table()
    table.send(Described, "dgt", capabilities=Capabilities(**capabilities))
    table.play("e4")
    table.wait(10)
    table.lift("a7", then=1)
    table.lift("h7", then=2)
    table.put("a7", "p", then=1)
    table.put("h7", "p")
    table.play("Nf6")
    table.wait(5)
    data = room.close()
    steps = history.incident_view(data, table.game, 2, table.game.offence_at(2), "en")["steps"]
    durations = {each.square: each.duration for each in steps if each.kind == "lift"}
    return durations, Page(exports.build_report(data, "1.g1", ply=2).html).text


def test_two_pawns_in_the_air_at_once_have_the_same_durations_on_the_page_and_in_the_report(room):
    durations, report = overlapping_pawns(room)
    assert durations == {"a7": 3.0, "h7": 3.0, "g8": 0.4}
    for square in ("a7", "h7"):
        assert f"Lifted from {square}: pawn (Black) 3.0 s" in report


def test_a_board_that_cannot_time_lifts_shows_no_duration(room):
    durations, report = overlapping_pawns(room, timed=False)
    assert durations == {"a7": None, "h7": None, "g8": None}
    assert "(Black) 3.0 s" not in report and "(Black), 3.0 s" not in report


@pytest.mark.parametrize("kept", [(), (Move,)], ids=["moves lost", "only touches lost"])
def test_a_turn_never_reaches_across_what_the_journal_lost(room, kept):
    records, table = [], room.table()
    room.listeners.append(records.extend)
    table.play("e4 e5")
    began = room.now_s()
    table.play("Nf3 Nc6")
    table.touch("h2")
    table.play("Bb5 a6")
    lost = Span(began, room.now_s())
    table.play("Ba4 Nf6")
    table.wait(5)
    journal = [
        each
        for each in records
        if not (isinstance(each, Touch | Move) and lost.began <= each.at <= lost.ended) or isinstance(each, kept)
    ]
    for game in (table.game, GameLedger.of("1.g1", journal)):
        for ply, finding in ((5, game.offence_at(5)), (4, None)):
            turn = turn_of(game, timeline(journal), ply, finding, [lost])
            assert turn.incomplete and not [each for each in turn.moments if isinstance(each.record, Touch)]
        whole = turn_of(game, timeline(journal), 8, None, [lost])
        squares = [each.record.square for each in whole.moments if isinstance(each.record, Touch)]
        assert (whole.incomplete, squares) == (False, ["g8", "f6"])
