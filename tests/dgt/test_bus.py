import random
from itertools import pairwise

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated_wire import SimulatedWire
from firmware_bridge_drivers.dgt import BUS_MAKE, bus_codec
from firmware_bridge_drivers.dgt.bus_codec import Field, Lever, Request
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.dgt.clock_codec import LEFT
from firmware_bridge_drivers.dgt.table import ForbiddenByteError
from firmware_bridge_drivers.driver import SOLE, Limits
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import (
    ClockPressed,
    ClockStarted,
    ClockStopped,
    Described,
    FlagFell,
    Gap,
    Position,
    SquareChanged,
)
from tests.dgt.hands import START_CODES, change, only, placement_after, story

TWELVE = [f"{1025 + number:05}" for number in range(12)]
FIRST = TWELVE[0]
READY_MS = 8000


def bus(serials=TWELVE, log="full", latency_ms=1, seed=0):
    wire = SimulatedWire(BUS_MAKE.driver(None), BusEmulator(serials, log, seed), latency_ms)
    wire.run_until(READY_MS)
    return wire


def play(wire, *actions, until_ms, device=FIRST):
    seen = len(wire.readings[device])
    for action in actions:
        wire.schedule(action, device)
    wire.run_until(until_ms)
    return wire.readings[device][seen:]


def once(matches, replace):
    """A fault on the line that strikes the first message it matches."""
    struck = []

    def fault(data):
        if struck or not matches(data):
            return data
        struck.append(data)
        return replace(data)

    return fault


def has_changes(data):
    return data[0] == bus_codec.CHANGES and len(data) > 6


def test_requests_are_those_of_dgts_header_and_of_livechess():
    assert bus_codec.encode_request(Request.CLOCK, 0x10 << 7 | 0x06).hex(" ") == "81 10 06 17"
    assert bus_codec.encode_request(Request.VERSION, bus_codec.BROADCAST).hex(" ") == "8b 00 00 0b"
    assert bus_codec.encode_request(Request.CHANGES, 12345).hex(" ") == "83 60 39 1c"


def test_log_entries_written_out_from_the_header():
    assert bus_codec.decode_log(bytes.fromhex("6f 40 34 51 24 70 03 01 7f 00 6b")).entries == [
        Field(chess.E2, "."),
        Field(chess.E4, "P"),
        Lever(LEFT),
    ]


@pytest.mark.parametrize("log", ["40", "40 40", "70 03", "7f 7f 7f 6a 41 24", "7c 7f 7f 7f 6a"])
def test_a_cut_entry_or_a_restart_spoils_the_packet(log):
    assert bus_codec.decode_log(bytes.fromhex(log)) is None


def test_a_listener_decodes_frames_that_our_encoder_did_not_make():
    driver = BUS_MAKE.driver(None)
    data = bytes.fromhex(
        f"83 00 46 08 01 {START_CODES} 7c  85 00 07 08 01 6b 00  85 00 0d 08 01 40 34 41 24 70 03 01 68"
    )
    outputs = [driver.receive(bytes([byte]), 5) for byte in data]
    readings = [pair for output in outputs for pair in output.readings]
    assert {device for device, _ in readings} == {"01025"}
    assert story(reading for _, reading in readings) == "senses board -e2 Pe4 left"
    assert not any(output.writes for output in outputs)
    assert driver.wake_at_ms is None


@pytest.mark.parametrize("seed", range(8))
def test_twelve_boards_are_found_and_named_although_answers_collide(seed):
    wire = bus(seed=seed)
    assert sorted(wire.readings) == TWELVE
    for serial in TWELVE:
        described, position = wire.readings[serial][:2]
        assert (described.serial, position.placement) == ("", START)
        assert not described.capabilities.timed
        assert not described.capabilities.short_lifts


def test_remembered_boards_are_ready_without_a_search_and_absent_ones_are_dropped():
    memory = bus().driver.memory
    wire = SimulatedWire(BUS_MAKE.driver(memory), BusEmulator(TWELVE[:3]))
    wire.run_until(500)
    assert sorted(wire.readings) == TWELVE[:3]
    wire.run_until(20_000)
    assert sorted(wire.readings) == TWELVE[:3]
    assert not [t for t, message in wire.written if t > 10_000 and message[1:3] == bytes([8, 12])]


def test_an_empty_bus_says_so_once_and_finds_a_board_later():
    wire = bus([])
    assert [gap.detail for gap in wire.readings[SOLE]] == ["no DGT board answers on this bus"]
    wire.emulator.add(FIRST)
    assert only(play(wire, until_ms=READY_MS + 4000), Position)


def test_a_board_joins_in_play_and_polling_goes_on():
    wire = bus(TWELVE[:11])
    wire.schedule(ClockStarted(READY_MS, "white"), FIRST)
    wire.emulator.add("00007")
    assert only(play(wire, until_ms=READY_MS + 10_000, device="00007"), Position)
    wire.run_until(120_000)
    poll = bus_codec.encode_request(Request.CHANGES, int(FIRST))
    times = [t for t, message in wire.written if message == poll and t > READY_MS]
    assert max(later - earlier for earlier, later in pairwise(times)) < 600


def test_one_packet_keeps_its_order_and_has_one_time():
    wire = bus()
    play(wire, ClockStarted(9000, "white", (180_000, 180_000)), until_ms=12_000)
    press = ClockPressed(12_001, "white", (179_000, 180_000))
    readings = play(wire, change(12_001, "e2"), change(12_001, "e4", "P"), press, until_ms=14_000)
    assert story(readings) == "-e2 Pe4 left"
    assert len({reading.t_ms for reading in readings}) == 1
    assert readings[-1].times == (179_000, 180_000)


def test_the_clock_starts_stops_and_flags():
    wire = bus()
    script = [ClockStarted(9000, "white", (9000, 60_000)), ClockStopped(13_000), ClockStarted(17_000)]
    readings = play(wire, *script, until_ms=30_000)
    assert story(readings) == "start stop start flag stop"
    assert only(readings, FlagFell)[0].t_ms < 22_000 + 1500


def test_the_lever_of_a_stopped_clock_is_no_press():
    wire = bus()
    play(wire, ClockStarted(9000, "white"), until_ms=12_000)
    assert story(play(wire, ClockPressed(12_001, "white"), ClockStopped(12_001), until_ms=15_000)) == "stop"


@pytest.mark.parametrize(
    "fault",
    [
        lambda data: b"",
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda data: data[:6],
        lambda data: b"\xff" + data[1:],
    ],
    ids=["lost", "bad checksum", "cut", "bad id"],
)
def test_a_spoilt_packet_is_repeated_and_counts_once(fault):
    wire = bus()
    wire.inward = once(has_changes, fault)
    readings = play(wire, change(9000, "e2"), change(9000, "e4", "P"), until_ms=12_000)
    assert story(readings) == "-e2 Pe4"
    assert any(message[0] == Request.REPEAT_CHANGES for t, message in wire.written if t > 9000)


def test_a_lost_request_does_not_bring_the_previous_packet_back():
    wire = bus([FIRST])
    play(wire, ClockStarted(9000, "white"), until_ms=12_000)
    wire.outward = once(
        lambda data: data[0] == Request.CHANGES and only(wire.readings[FIRST], ClockPressed), lambda _: b""
    )
    assert story(play(wire, ClockPressed(12_001, "white"), until_ms=15_000)) == "left"
    assert any(message[0] == Request.REPEAT_CHANGES for _, message in wire.written)


def test_a_link_slower_than_the_time_out_still_loses_nothing():
    wire = bus([FIRST], latency_ms=150)
    readings = play(wire, change(9000, "e2"), change(9400, "e4", "P"), until_ms=15_000)
    assert placement_after(wire.readings[FIRST]) == "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR"
    assert story(readings) == "-e2 Pe4"


def test_a_silent_board_is_one_gap_is_retried_rarely_and_tells_its_moves_on_return():
    wire = bus()
    board = wire.emulator.boards[int(FIRST)]
    board.connected = False
    moves = [change(12_000, "e2"), change(12_500, "e4", "P"), change(15_000, "e7"), change(15_500, "e5", "p")]
    assert story(play(wire, *moves, until_ms=40_000)) == "gap"
    asked = [t for t, message in wire.written if t > 20_000 and message[:3] == bytes([Request.REPEAT_CHANGES, 8, 1])]
    assert 4 <= len(asked) <= 7
    assert not only(wire.readings[TWELVE[1]], Gap)
    board.connected = True
    assert story(play(wire, until_ms=45_000)) == "board -e2 Pe4 -e7 pe5"


def test_a_board_that_lost_power_is_a_gap_and_a_fresh_position():
    wire = bus()
    wire.emulator.boards[int(FIRST)].power_cycle()
    assert story(play(wire, until_ms=10_000)) == "gap board"


@pytest.mark.parametrize("log", ["full", "overwrite"])
@pytest.mark.parametrize("outage_ms", [0, 300, 700, 1100, 1500, 4000])
def test_an_outage_never_makes_a_short_lift_long(log, outage_ms):
    for phase_ms in range(0, 400, 50):
        wire = bus(TWELVE[:2], log)
        lifted_ms = 9000 + phase_ms
        play(wire, change(lifted_ms, "g1"), change(lifted_ms + 450, "g1", "N"), until_ms=lifted_ms + 440)
        wire.inward = lambda data: b""
        wire.run_until(wire.now_ms + outage_ms)
        wire.inward = bytes
        wire.run_until(20_000)
        readings = only(wire.readings[FIRST], SquareChanged, Gap)
        assert placement_after(wire.readings[FIRST]) == START
        if story(readings) == "-g1 Ng1":
            assert readings[1].t_ms - readings[0].t_ms < Limits().touch_ms
        else:
            assert outage_ms or not readings


@pytest.mark.parametrize("log", ["full", "overwrite"])
def test_a_long_lift_is_seen_even_if_the_log_drops_its_return(log):
    lift, back = play(bus(log=log), change(9000, "g1"), change(11_000, "g1", "N"), until_ms=14_000)
    assert story([lift, back]) == "-g1 Ng1"
    assert 1500 <= back.t_ms - lift.t_ms <= 3000


def test_a_lift_that_only_a_dump_shows_is_a_lift_and_no_gap():
    wire = bus([FIRST])
    wire.inward = lambda data: bus_codec.encode_reply(bus_codec.CHANGES, int(FIRST)) if has_changes(data) else data
    assert story(play(wire, change(29_000, "g1"), change(36_000, "g1", "N"), until_ms=45_000)) == "-g1 Ng1"


def test_a_log_that_keeps_every_change_is_spared_most_dumps():
    dumps = {}
    for log in ("full", "overwrite"):
        wire = bus(TWELVE[:2], log)
        play(wire, change(9000, "g1"), change(11_000, "g1", "N"), until_ms=12_000)
        play(wire, change(12_001, "e2"), change(12_001, "e4", "P"), until_ms=25_000, device=TWELVE[1])
        dumps[log] = sum(message[0] == Request.DUMP for t, message in wire.written if t > 12_000)
    assert dumps["full"] == 0 < dumps["overwrite"]


def test_an_overwritten_slide_leaves_no_second_pawn_behind():
    slide = [change(9000, "e2"), change(9100, "e3", "P"), change(9550, "e3"), change(9560, "e4", "P")]
    assert story(play(bus(log="overwrite"), *slide, until_ms=12_000)) == "-e2 Pe3 -e3 Pe4"


@pytest.mark.parametrize("log", ["full", "overwrite"])
def test_every_board_ends_right_on_a_noisy_line(log):
    wire, chance = bus(log=log), random.Random(1)
    wire.inward = wire.outward = lambda data: data if chance.random() > 0.05 else b""
    games = {serial: chess.Board() for serial in TWELVE}
    for serial, game in games.items():
        for ply in range(20):
            before, t_ms = game.piece_map(), 9000 + ply * 3000 + chance.randrange(1000)
            game.push(chance.choice(list(game.legal_moves)))
            for square in sorted(chess.SQUARES, key=lambda square: game.piece_at(square) is not None):
                if (piece := game.piece_at(square)) != before.get(square):
                    t_ms += chance.randrange(500)
                    wire.schedule(SquareChanged(t_ms, square, piece and piece.symbol()), serial)
    wire.run_until(80_000)
    for serial, game in games.items():
        assert placement_after(wire.readings[serial]) == game.board_fen()


def test_a_long_chain_declares_a_longer_cycle():
    wire = bus([f"{number:05}" for number in range(1, 25)])
    wire.run_until(20_000)
    assert only(wire.readings["00001"], Described)[-1].capabilities.scan_ms == 800


def test_a_restart_reports_a_position_and_no_gap_of_its_own():
    wire = bus()
    wire.take(wire.driver.start(wire.now_ms))
    assert story(play(wire, until_ms=12_000)) == "board"


@pytest.mark.parametrize("data", [b"\x42", b"\x4e", b"AT\r"])
def test_the_emulator_refuses_what_would_upset_a_chain(data):
    with pytest.raises(ForbiddenByteError):
        BusEmulator().receive(data, 0)


@given(st.lists(st.tuples(st.sampled_from(list(bus_codec.LENGTHS)), st.binary(max_size=70))))
def test_any_reply_with_a_good_checksum_is_survived(replies):
    wire = bus([FIRST])
    for kind, data in replies:
        wire.send(bus_codec.encode_reply(kind, int(FIRST), bytes(byte & 0x7F for byte in data)))
        wire.run_until(wire.now_ms + 100)
    wire.run_until(wire.now_ms + 35_000)
    assert placement_after(wire.readings[FIRST]) == START
