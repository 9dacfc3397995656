"""The boards that sense only occupancy, against bytes written out from their sources, and their quirks."""

import random

import chess
import pytest

from firmware_bridge_drivers import certabo, homemade, square_off
from firmware_bridge_drivers.certabo import sentio
from firmware_bridge_drivers.conformance import Bench, checks
from firmware_bridge_drivers.dgt import pegasus
from firmware_bridge_drivers.driver import Light
from firmware_bridge_drivers.readings import Gap, Position
from tests.dgt.hands import only

START = "????????/????????/8/8/8/8/????????/????????"
E2_UP = "????????/????????/8/8/8/8/????1???/????????"
E4 = "????????/????????/8/8/4?3/8/????1???/????????"
LINE = "1" * 16 + "0" * 32 + "11110111" + "1" * 8
POLLED = pytest.mark.parametrize("make", [square_off.MAKE, pegasus.MAKE], ids=lambda make: make.name)


def placements(make, data):
    driver = make.driver(None)
    readings = [reading for byte in data for _, reading in driver.receive(bytes([byte]), 0).readings]
    return [each.placement for each in only(readings, Position)]


def started(make, emulator=None, driver=None):
    bench = Bench(make, emulator, driver)
    bench.start()
    bench.run(8000)
    return bench


@pytest.mark.parametrize(
    ("make", "data", "expected"),
    [
        (sentio.MAKE, b"5 255\r\n:255 255 0 0 0 0 255 255\r\nL\r\n:255 255 0 0 0 0 247 255 \r\n", [START, E2_UP]),
        (sentio.MAKE, b":255 255 0 0 0 0 255 254\r\n:255 255 0 0 0 255 255\r\n", [START[:-1] + "1"]),
        (square_off.MAKE, b"14#GO*30#" + b"11000011" * 8 + b"*0#e2u*22#3.7*\r\n0#e4d*0#i9u*", [START, E2_UP, E4]),
        (square_off.MAKE, b"0#e2u*30#01" + b"0" * 62 + b"*", ["8/8/8/8/8/8/?7/8"]),
        (
            pegasus.MAKE,
            bytes.fromhex("a5000401 860043" + "01" * 16 + "00" * 32 + "01" * 16 + "8e00053400 8e00052401 8e00052305"),
            [START, E2_UP, E4],
        ),
        (homemade.MAKE, f"0111\n# my board, v2\r\n{LINE}\r\n".encode(), [E2_UP]),
        (homemade.MAKE, f"{' '.join(LINE)}\r{LINE}0\n{LINE[:-1]}2\n".encode(), [E2_UP]),
    ],
)
def test_messages_that_our_emulators_did_not_make(make, data, expected):
    assert placements(make, data) == expected


@pytest.mark.parametrize(
    ("make", "lit", "dark"),
    [
        (sentio.MAKE, bytes.fromhex("00 00 00 00 10 00 10 00"), bytes(8)),
        (square_off.MAKE, b"25#e2e4*", b"25#*"),
        (pegasus.MAKE, bytes.fromhex("60 07 05 40 00 01 34 24 00"), bytes.fromhex("60 02 00 00")),
    ],
)
def test_lights(make, lit, dark):
    bench = started(make)
    bench.command(Light(frozenset({chess.E2, chess.E4})))
    bench.run(1000)
    assert bench.writes.index(dark) < bench.writes.index(lit)


def test_nothing_is_ever_sent_to_a_home_made_board():
    bench = started(homemade.MAKE)
    bench.command(Light(frozenset({chess.E2})))
    bench.run(1000)
    assert not bench.writes


def test_a_certabo_under_the_sentio_driver_is_named_as_such():
    bench = started(sentio.MAKE, certabo.MAKE.emulator())
    assert ["certabo" in gap.detail for gap in only(bench.readings, Gap, Position)] == [True]
    assert not bench.writes


@POLLED
def test_changes_keep_their_order_and_time_between_polls(make):
    bench = started(make)
    bench.put(chess.E2, None, 30)
    bench.put(chess.E2, "P", 30)
    assert [t_ms for t_ms, _ in bench.history[1:]] == [8002, 8032]


@POLLED
@pytest.mark.parametrize("phase_ms", range(0, 200, 50))
def test_a_lost_change_is_mended_by_the_next_poll_without_a_gap(make, phase_ms):
    bench = started(make)
    bench.run(phase_ms)
    bench.put(chess.E2, None, 100)
    bench.cut = True
    bench.put(chess.E2, "P", 150)
    bench.cut = False
    bench.run(2000)
    (up_ms, _), (down_ms, squares) = bench.history[1:]
    assert down_ms - up_ms < 700
    assert squares == bench.history[0][1]


@POLLED
def test_a_stall_that_hides_a_whole_lift_is_a_gap_even_just_after_connecting(make):
    bench = Bench(make)
    bench.start()
    bench.run(400)
    bench.held = True
    bench.put(chess.E2, None, 1500)
    bench.put(chess.E2, "P")
    bench.held = False
    bench.run(2000)
    assert [gap.cause for gap in only(bench.readings, Gap)] == ["silent"]


def test_a_square_off_is_told_of_a_new_game_only_at_the_start_position_and_never_to_move():
    first = checks.ready(square_off.MAKE)
    checks.play(first)
    again = started(square_off.MAKE, first.emulator)
    assert first.emulator.games_begun == 1
    assert {message.partition(b"#")[0] for message in first.writes + again.writes} == {b"14", b"25", b"30"}


KEY = random.Random(0).randbytes(pegasus.KEY_BYTES)
"""Random bytes that open the emulator, and no real board."""


@pytest.mark.parametrize(
    "typed", [KEY.hex(), KEY.hex(" ").upper() + "\n", KEY.hex(":"), ", ".join(f"{b:#04x}" for b in KEY)]
)
def test_the_pegasus_key_is_taken_from_the_environment_and_sent_first(monkeypatch, typed):
    monkeypatch.setenv("PEGASUS_KEY", typed)
    bench = started(pegasus.MAKE, pegasus.PegasusEmulator(KEY))
    assert b"".join(bench.writes).startswith(b"\x63\x07" + KEY + b"\x00\x40\x42")
    assert b"\x44" in bench.writes
    assert [each.placement for each in only(bench.readings, Position, Gap)] == [START]
    assert not bench.memory


@pytest.mark.parametrize(
    ("key", "emulator", "cause"),
    [
        ("", pegasus.PegasusEmulator(KEY), "ask DGT"),
        ("12345", pegasus.PegasusEmulator(KEY), "not 12 hexadecimal digits"),
        (KEY[::-1].hex(), pegasus.PegasusEmulator(KEY), "does not accept the key"),
        (KEY.hex(), pegasus.PegasusEmulator(KEY, calibrated=False), "calibrate"),
    ],
)
def test_a_pegasus_that_cannot_be_read_says_why_once(key, emulator, cause):
    [gap] = only(started(pegasus.MAKE, emulator, pegasus.PegasusDriver(key=key)).readings, Position, Gap)
    assert cause in gap.detail
    assert not key or key not in gap.detail
