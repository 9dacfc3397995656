from collections import Counter

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated_wire import SimulatedWire
from firmware_bridge_drivers.dgt import MAKE, codec
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.dgt.table import ForbiddenByteError
from firmware_bridge_drivers.driver import SOLE
from firmware_bridge_drivers.placement import START, to_placement, to_squares
from firmware_bridge_drivers.readings import ClockPressed, ClockStarted, Described, Gap, Position, SquareChanged
from tests.dgt.hands import START_DUMP, change, hear, only, placement_after, story
from tests.support import SHARED

E2_EMPTY, PAWN_ON_E4 = "8e 00 05 34 00", "8e 00 05 24 01"
AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR"


def listener():
    driver = MAKE.driver(None)
    assert story(hear(driver, START_DUMP.hex())) == "board"
    return driver


def wired(until_ms=1000, **options):
    wire = SimulatedWire(MAKE.driver(None), DgtEmulator(**options))
    wire.run_until(until_ms)
    return wire


def run(wire, *actions, until_ms):
    seen = len(wire.readings[SOLE])
    for action in actions:
        wire.schedule(action)
    wire.run_until(until_ms)
    return wire.readings[SOLE][seen:]


def test_a_listener_decodes_real_bytes_and_never_writes():
    driver = MAKE.driver(None)
    output = driver.receive(START_DUMP + bytes.fromhex(E2_EMPTY + PAWN_ON_E4), 7)
    assert [reading for _, reading in output.readings] == [Position(7, START), change(7, "e2"), change(7, "e4", "P")]
    assert b"".join(data for _, data in output.raw) == START_DUMP + bytes.fromhex(E2_EMPTY + PAWN_ON_E4)
    assert (output.writes, driver.wake_at_ms) == ([], None)


@pytest.mark.shared
@pytest.mark.parametrize(("name", "presses"), [("game-1", 57), ("game-2", 98), ("game-3", 43), ("polled-game", 0)])
def test_captures_pass_through_the_positions_of_their_games_however_they_are_cut(name, presses):
    data = bytes.fromhex((SHARED / "captures" / f"dgt-{name}.hex").read_text())
    readings = hear(MAKE.driver(None), data.hex())
    by_byte = MAKE.driver(None)
    assert [reading for byte in data for reading in hear(by_byte, f"{byte:02x}")] == readings
    assert not only(readings, Gap)
    assert len(only(readings, ClockPressed)) == presses
    assert Counter(story(readings).split())["times"] <= 1

    game = chess.Board()
    for uci in (SHARED / "captures" / f"dgt-{name}.uci").read_text().split():
        game.push_uci(uci)
    last = to_placement(to_squares(game.board_fen())[:: -1 if name == "game-2" else 1])
    assert last in {placement_after(readings[:end]) for end in range(len(readings) - 30, len(readings) + 1)}


@pytest.mark.parametrize(
    "garbage",
    [
        "8e 08 05",
        "8e 00 05 34",
        "8e 00 05 40 00",
        "8e 00 05 34 7f",
        "00 11 22",
        "ff fe 99",
        "86 00 67" + " 00" * 100,
        "86 00 43" + " 33" * 64,
        "8f 3e 03" + " 40 34" * 3968,
    ],
    ids=["kilobyte", "cut", "square 64", "piece", "stray", "unknown ids", "draughts", "bad dump", "memory dump"],
)
def test_garbage_is_one_gap_and_the_next_dump_ends_it(garbage):
    driver = listener()
    assert story(hear(driver, garbage + garbage + START_DUMP.hex() + E2_EMPTY)) == "gap board -e2"


def test_the_quick_bit_is_masked_and_result_tokens_are_no_pieces():
    assert story(hear(listener(), "8e 00 05 24 11  8e 00 05 23 0e")) == "Pe4"


def test_a_repeated_dump_or_update_gives_nothing():
    driver = listener()
    repeated = driver.receive(START_DUMP, 1)
    assert (repeated.readings, repeated.raw) == ([], [])
    assert story(hear(driver, E2_EMPTY + E2_EMPTY + "8e 00 05 34 01" + START_DUMP.hex())) == "-e2 Pe2"


@given(st.lists(st.binary(max_size=300)))
def test_no_bytes_break_the_framer_or_make_it_hoard(reads):
    framer = codec.Framer(codec.LENGTHS)
    runs = b""
    for data in reads:
        runs += b"".join(run for run, _ in framer.feed(data))
        assert len(framer.pending) < 256
    assert runs + framer.pending == b"".join(reads)


def test_the_handshake_names_the_board_before_its_position():
    described, *_, position = wired(serial="01025").readings[SOLE]
    assert (described.serial, described.model, described.capabilities.clock) == ("01025", "DGT e-Board 3.01", True)
    assert position.placement == START


def test_a_board_whose_short_serial_number_is_zeros_is_known_by_its_long_one():
    assert only(wired(serial="1234500000").readings[SOLE], Described)[-1].serial == "1234500000"


def test_a_reversed_board_reports_in_its_own_frame():
    wire = wired(reversed=True)
    readings = run(wire, change(1100, "e2"), ClockPressed(1200, "white"), until_ms=2000)
    assert story(readings) == "-d7 start right"


def test_garbage_asks_for_a_dump_and_what_it_hid_shows_in_the_position():
    wire = wired()
    wire.inward = lambda data: b"\x8e\x7f" + data[2:] if data[0] == codec.UPDATE else data
    readings = run(wire, change(1100, "e2"), change(1101, "e4", "P"), until_ms=2000)
    assert story(readings) == "gap board"
    assert readings[-1].placement == AFTER_E4


def test_a_port_with_no_board_is_one_gap_and_is_asked_ever_more_rarely():
    wire = wired(until_ms=0)
    wire.inward = lambda data: b""
    assert [gap.detail for gap in run(wire, until_ms=60_000)] == ["no DGT board answers"]
    assert sum(message == b"\x42" for _, message in wire.written) < 25
    wire.inward = bytes
    assert only(run(wire, until_ms=64_000), Position)


def test_a_recording_that_answers_nothing_is_never_called_silent():
    wire = wired(until_ms=0)
    wire.outward = lambda data: b""
    wire.run_until(1)
    wire.inward = lambda data: data if data == START_DUMP else b""
    wire.send(START_DUMP)
    assert story(run(wire, until_ms=600_000)) == "senses board"


def test_updates_that_flow_with_no_dump_carry_on_from_the_last_position():
    driver = MAKE.driver(None)
    driver.start(0)
    assert story(hear(driver, START_DUMP.hex() + "ff" + E2_EMPTY + PAWN_ON_E4)) == "senses board gap"
    later = []
    while driver.wake_at_ms < 3000:
        later += [reading for _, reading in driver.wake(driver.wake_at_ms).readings]
    assert story(later) == "board -e2 Pe4"
    assert story(hear(driver, START_DUMP.hex(), 3000)) == "gap board"


def test_a_guessed_position_is_checked_again_although_the_clock_keeps_the_line_busy():
    wire = wired()
    wire.outward = lambda data: b""
    run(wire, ClockStarted(1100, "white"), until_ms=2000)
    wire.send(b"\xff")
    assert story(run(wire, change(2100, "e2"), until_ms=10_000)) == "gap board -e2"
    wire.outward = bytes
    run(wire, until_ms=20_000)
    assert [t for t, message in wire.written if message == b"\x42" and t > 10_000]


def test_a_board_that_falls_silent_is_one_gap_until_it_returns():
    wire = wired()
    wire.inward = lambda data: b""
    readings = run(wire, change(2000, "e2"), change(2400, "e4", "P"), until_ms=30_000)
    assert [(gap.cause, gap.t_ms < 6500) for gap in readings] == [("silent", True)]
    wire.inward = bytes
    assert placement_after(run(wire, until_ms=34_000)) == AFTER_E4


def test_a_stalled_link_does_not_make_a_short_lift_long():
    wire = wired(until_ms=10_000)
    run(wire, change(10_100, "g1"), until_ms=10_200)
    wire.latency_ms = 1800
    assert story(run(wire, change(10_400, "g1", "N"), until_ms=12_300)) == "gap"


def test_a_long_lift_on_a_good_link_is_no_gap():
    wire = wired(until_ms=10_000)
    assert story(run(wire, change(10_100, "g1"), change(50_000, "g1", "N"), until_ms=60_000)) == "-g1 Ng1"


def test_a_lost_return_does_not_join_two_lifts_into_one():
    wire = wired(until_ms=10_000)
    wire.inward = lambda data: b"" if data == bytes.fromhex("8e 00 05 3e 03") else data
    script = [change(10_100, "g1"), change(10_300, "g1", "N"), change(14_000, "g1")]
    assert story(run(wire, *script, until_ms=15_000)) == "-g1 gap board"


def test_a_board_that_lost_power_is_told_to_stream_again():
    wire = wired()
    wire.emulator.receive(bytes([codec.Command.TO_BUS_MODE]), 1000)
    assert only(run(wire, change(5000, "e2"), until_ms=6000), SquareChanged)


def test_a_change_missed_while_the_board_restarted_is_found_while_it_is_idle():
    wire = wired()
    run(wire, change(1100, "e2"), until_ms=1150)
    wire.emulator.receive(bytes([codec.Command.TO_BUS_MODE]), 1150)
    readings = run(wire, change(1200, "e4", "P"), until_ms=40_000)
    assert story(readings) == "gap board"


def test_a_ticking_board_is_never_probed_and_rarely_woken(mocker):
    wire = wired()
    run(wire, ClockStarted(1100, "white"), until_ms=2000)
    wake, written = mocker.spy(wire.driver, "wake"), len(wire.written)
    assert run(wire, until_ms=62_000) == []
    assert len(wire.written) - written <= 2
    assert wake.call_count <= 33


@pytest.mark.parametrize("letter", "NQST")
def test_the_emulator_refuses_the_bytes_that_harm_a_board(letter):
    with pytest.raises(ForbiddenByteError):
        DgtEmulator().receive(f"A{letter}".encode(), 0)


def test_the_emulator_does_not_use_dgts_trademark():
    reply = DgtEmulator().receive(b"\x47", 0)
    assert reply.startswith(b"\x92")
    assert b"DGT" not in reply
