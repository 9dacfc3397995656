"""When a whole-frame driver calls a gap, and when it does not."""

import chess
import pytest

from firmware_bridge_drivers import certabo, chessnut, millennium
from firmware_bridge_drivers.conformance import Bench
from firmware_bridge_drivers.driver import Light
from firmware_bridge_drivers.frames.driver import GARBAGE_KEPT
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import Described, Position
from tests.makes.listening import Listener, after, gaps, placements, started

pytestmark = pytest.mark.parametrize("make", [millennium.MAKE, chessnut.MAKE, certabo.MAKE], ids=lambda make: make.name)

NOISE = bytes(range(0x80, 0x100))


def streaming(make):
    emulator = make.emulator()
    emulator.wake_at_ms = 0
    return emulator


def frames(make, *positions):
    emulator = streaming(make)
    return [emulator.act(Position(0, each)) + emulator.wake(emulator.wake_at_ms) for each in positions]


def test_a_burst_of_noise_between_frames_loses_nothing(make):
    bench = started(make)
    bench.inject(NOISE)
    bench.run(3000)
    assert not gaps(bench)
    assert NOISE[-50:] in b"".join(bench.raw)


def test_lasting_garbage_is_one_gap_and_then_the_same_position_again(make):
    bench = started(make)
    bench.emulator.wake_at_ms, kept = None, len(b"".join(bench.raw))
    bench.emulator.receive = lambda data, now_ms: b""
    for _ in range(100):
        bench.inject(NOISE)
        bench.run(30)
    assert [(gap.cause, gap.t_ms < 6000) for gap in gaps(bench)] == [("garbled", True)]
    assert len(b"".join(bench.raw)) - kept == GARBAGE_KEPT
    bench.emulator.wake_at_ms = 0
    bench.run(1000)
    assert placements(bench) == [START, START]


def test_a_recording_of_changes_alone_has_no_gaps(make):
    positions = [START, after("e4"), after("e4", "e5")]
    listener = Listener(make, every_ms=30_000).hear(*frames(make, *positions))
    assert (placements(listener), gaps(listener)) == (positions, [])


def test_a_spoilt_frame_in_such_a_recording_is_a_gap(make):
    first, lost, last = frames(make, START, after("e4"), after("e4", "e5"))
    listener = Listener(make, every_ms=3000).hear(first, lost[:20], last)
    assert [type(each).__name__ for each in listener.readings] == ["Described", "Position", "Gap", "Position"]


def test_a_hole_in_a_recorded_stream_is_a_gap(make):
    listener = Listener(make).hear(*frames(make, *[START] * 10))
    listener.now_ms += 2000
    listener.hear(*frames(make, START))
    assert ([gap.cause for gap in gaps(listener)], placements(listener)) == (["silent"], [START, START])


def test_a_peer_that_streams_but_never_answers_is_followed(make):
    emulator = streaming(make)
    emulator.receive = lambda data, now_ms: b""
    bench = started(make, emulator, for_ms=20_000)
    writes = len(bench.writes)
    bench.act(Position(0, after("e4")))
    bench.run(20_000)
    assert (placements(bench), gaps(bench)) == ([START, after("e4")], [])
    assert len(bench.writes) == writes


def test_a_slow_board_has_no_gaps_and_says_how_slow_it_is(make):
    emulator = streaming(make)
    emulator.scan_ms, emulator.receive = 1000, lambda data, now_ms: b""
    bench = started(make, emulator, for_ms=30_000)
    assert not gaps(bench)
    assert [each for each in bench.readings if isinstance(each, Described)][-1].capabilities.scan_ms == 1000


def test_a_port_that_never_speaks_is_reported_once_and_gets_no_lights(make):
    bench = Bench(make)
    bench.cut = True
    bench.start()
    bench.command(Light(frozenset({chess.E2})))
    bench.run(60_000)
    assert [gap.cause for gap in gaps(bench)] == ["silent"]
    assert set(bench.writes) <= {bytes.fromhex("d6b5b6"), bytes.fromhex("210100")}


def test_lights_are_paced_and_the_newest_pattern_wins(make):
    bench = started(make)
    writes = len(bench.writes)
    for square in range(64):
        bench.command(Light(frozenset({square})))
    assert len(bench.writes) == writes + 1
    bench.run(1000)
    assert (len(bench.writes), bench.emulator.lit) == (writes + 2, {63})


def test_lights_come_back_after_the_board_lost_power(make):
    bench = started(make)
    bench.command(Light(frozenset({chess.E2})))
    bench.cut = True
    bench.run(3000)
    bench.emulator, bench.cut = make.emulator(), False
    bench.run(5000)
    assert bench.emulator.lit == {chess.E2}
