from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.model.inputs import Action, Configure, Input, Pair, Pairing, Player, Regime, Regulate, Ruling
from firmware_bridge.model.settings import Settings
from firmware_bridge.traces import format_input, format_raw, parse_input
from firmware_bridge.traces.reader import open_trace
from firmware_bridge_drivers import readings
from firmware_bridge_drivers.placement import EMPTY, PIECES, to_placement
from firmware_bridge_drivers.readings import (
    Adjust,
    Capabilities,
    ClockPressed,
    ClockRead,
    ClockStarted,
    ClockStopped,
    Described,
    FlagFell,
    Gap,
    Position,
    SquareChanged,
)

t_ms = st.integers(0, 10**15)
text = st.text() | st.text('#"\\\n\r\t \x85\u2028\x1c\ufeff{}é')
side = st.sampled_from(get_args(readings.Side))
times = st.tuples(st.integers(-5000, 10**8), st.integers(0, 10**8))
player = st.builds(Player, text, rating=st.none() | st.integers(0, 3000), team=text)
INPUTS = {
    SquareChanged: st.builds(SquareChanged, t_ms, st.integers(0, 63), st.none() | st.sampled_from(PIECES)),
    Position: st.builds(Position, t_ms, st.text(PIECES + EMPTY, min_size=64, max_size=64).map(to_placement)),
    Gap: st.builds(Gap, t_ms, st.sampled_from(get_args(readings.GapCause)), text),
    ClockPressed: st.builds(ClockPressed, t_ms, side, st.none() | times),
    ClockStopped: st.builds(ClockStopped, t_ms, st.none() | times),
    ClockStarted: st.builds(ClockStarted, t_ms, st.none() | side, st.none() | times),
    ClockRead: st.builds(ClockRead, t_ms, times, st.none() | side),
    FlagFell: st.builds(FlagFell, t_ms, side),
    Adjust: st.builds(Adjust, t_ms, st.none() | side),
    Described: st.builds(
        Described, t_ms, text, text, text, st.builds(Capabilities, st.integers(0, 999), st.booleans())
    ),
    Ruling: st.builds(Ruling, t_ms, text, st.sampled_from(get_args(Action)), text, text, moves=st.tuples(text)),
    Pair: st.builds(Pair, t_ms, st.none() | st.builds(Pairing, text, text, text, text, player, player), st.booleans()),
    Regulate: st.builds(Regulate, t_ms, st.builds(Regime, text, chess960=st.booleans(), muted=st.just(("flag",)))),
    Configure: st.builds(
        Configure, t_ms, st.sampled_from([Settings(), Settings(play="blitz", thresholds={"time_penalty_s": 60})]), text
    ),
}


def test_every_kind_of_input_is_tried():
    assert set(INPUTS) == set(get_args(Input))


@pytest.mark.parametrize("kind", INPUTS, ids=lambda kind: kind.__name__)
@given(data=st.data())
def test_an_input_comes_back_exactly_from_its_one_line(kind, data):
    input = data.draw(INPUTS[kind])
    line = format_input(input)
    assert line.splitlines() == [line]
    assert "#" not in line
    assert parse_input(line) == parse_input(f'{line}  # a comment, with a " in it') == input


def test_a_note_cannot_add_lines_to_a_file(tmp_path):
    ruling = Ruling(1000, "r1", "warning", note='table #3\n2.0 flag white\r\u2028"')
    path = tmp_path / "a.trace"
    path.write_text(format_input(ruling) + "\n", encoding="utf-8")
    with open_trace(path) as trace:
        assert list(trace.events()) == [ruling]


@pytest.mark.parametrize(
    ("line", "input"),
    [
        ("1.200 e2 -", SquareChanged(1200, 12, None)),
        ("1.650 e4 P", SquareChanged(1650, 28, "P")),
        ("2.100 clock white", ClockPressed(2100, "white")),
        ("2.100 clock left 179.000 180.000", ClockPressed(2100, "left", (179_000, 180_000))),
        ("3.000 clock stop", ClockStopped(3000)),
        ("4.000 clock start", ClockStarted(4000)),
        ("4.000 clock times right 60.000 0.500", ClockRead(4000, (60_000, 500), "right")),
        ("2.100 flag black", FlagFell(2100, "black")),
        ("5.000 adjust", Adjust(5000)),
        ("7.000 gap", Gap(7000)),
        ('7.000 gap silent "no answer"', Gap(7000, "silent", "no answer")),
        ("1798177294.001 adjust white", Adjust(1_798_177_294_001, "white")),
    ],
)
def test_the_spelling_is_fixed(line, input):
    assert (format_input(input), parse_input(line)) == (line, input)


def test_a_typed_hash_inside_a_string_is_text():
    line = r'1 ruling {"id": "a", "action": "message", "note": "\"Qh7#\" stands"} # told to both'
    assert parse_input(line).note == '"Qh7#" stands'


def test_raw_bytes_are_hex():
    assert format_raw(9500, b"\x8e\x00\x05") == "9.500 raw 8e 00 05"
