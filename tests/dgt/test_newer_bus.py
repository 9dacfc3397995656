"""The later bus protocol, serial numbers that do not fit an address, and gap limits that follow the settings."""

from dataclasses import asdict

import pytest

from benchmarks.simulated_wire import SimulatedWire
from firmware_bridge.model.inputs import Regime, Regulate
from firmware_bridge.model.settings import Settings, Thresholds
from firmware_bridge_drivers.dgt import BUS_MAKE, bus_codec
from firmware_bridge_drivers.dgt.bus_codec import Request
from firmware_bridge_drivers.dgt.bus_driver import BusDriver
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.driver import Limits
from firmware_bridge_drivers.readings import ClockPressed, ClockStarted, Described, Gap, SquareChanged
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.dgt.hands import START_CODES, change, hear, only, placement_after, story
from tests.dgt.test_bus import FIRST, READY_MS, TWELVE, once, play
from tests.station.harness import spec, watching
from tests.support import until

AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR"


def bus(serials=(FIRST,), log="full", newer=True, memory=None, inward=bytes):
    wire = SimulatedWire(BUS_MAKE.driver(memory), BusEmulator(serials, log, newer=newer))
    wire.inward = inward
    wire.run_until(READY_MS)
    return wire


def described(wire):
    return {device: only(readings, Described)[-1] for device, readings in wire.readings.items()}


@pytest.mark.parametrize("log", ["full", "overwrite"])
def test_a_long_lift_on_a_chain_of_newer_boards_keeps_its_length_and_leaves_no_gap(log):
    wire, ids = bus(TWELVE, log), set()
    wire.inward = lambda data: ids.add(data[0]) or data
    lift, back = play(wire, change(20_000, "g1"), change(22_500, "g1", "N"), until_ms=48_000)
    assert 2000 <= back.t_ms - lift.t_ms <= 3500
    assert {0x85, 0x8B} <= ids
    assert not any(only(readings, Gap) for readings in wire.readings.values())


def test_a_listener_takes_both_ids_delay_tags_and_a_late_serial_number():
    driver = BUS_MAKE.driver(None)
    hear(driver, f"83 00 46 08 01 {START_CODES} 7c")
    frames = [(0x8B, b"\x3f\x21\x40\x34\x10\x41\x24\x12"), (0xB0, b"17409"), (0x85, b"\x7d\x70\x03\x01")]
    out = driver.receive(b"".join(bus_codec.encode_reply(kind, 1025, data) for kind, data in frames), 5)
    assert story(reading for _, reading in out.readings) == "-e2 Pe4 senses left"
    assert {device for device, _ in out.readings} == {"01025"}


def test_a_packet_of_delay_tags_alone_is_no_evidence():
    assert not BUS_MAKE.driver(None).receive(bus_codec.encode_reply(0x8B, 1025, b"\x31\x6b"), 0).raw
    assert bus_codec.is_empty(b"\x31\x6b")


@pytest.mark.parametrize("entry", ["7d", "7d 09", "7e 08 01", "7c 01 02 03", "05", "7d 60 01 02"])
def test_an_entry_of_unknown_size_costs_a_dump_and_neither_a_touch_nor_a_false_press(entry):
    wire = bus()
    play(wire, ClockStarted(9000, "white"), change(11_000, "e2"), until_ms=11_001)
    wire.emulator.boards[1025].log(bytes.fromhex(entry))
    readings = play(wire, change(11_002, "e4", "P"), ClockPressed(11_003, "white"), until_ms=12_000)
    assert story(readings) == "-e2 Pe4 left"
    assert any(message[0] == Request.DUMP for t, message in wire.written if t > 11_000)


def test_a_listener_does_not_hold_an_older_clock_reading_against_a_press():
    driver = BUS_MAKE.driver(None)
    hear(driver, f"83 00 46 08 01 {START_CODES} 7c")
    hear(driver, bus_codec.encode_reply(0x84, 1025, bytes.fromhex("20 03 02 20 03 01 09")).hex())
    assert story(hear(driver, bus_codec.encode_reply(0x8B, 1025, bytes.fromhex("7d 70 03 01")).hex())) == "left"


@pytest.mark.parametrize("entry", ["7e 45 1b", "7d 70", "7d 41"])
def test_bytes_that_only_look_like_a_change_are_never_reported(entry):
    wire = bus()
    play(wire, change(11_000, "e2"), until_ms=11_001)
    wire.emulator.boards[1025].log(bytes.fromhex(entry))
    readings = play(wire, change(11_002, "e4", "P"), until_ms=12_000)
    assert story(readings) in ("gap board", "-e2 Pe4")
    assert all(entry[:2].upper() in gap.detail for gap in only(readings, Gap))
    assert placement_after(wire.readings[FIRST]) == AFTER_E4


def test_a_board_goes_by_the_serial_number_that_it_tells():
    wire = bus(["23946", "16384", "01025"])
    assert {device: each.serial for device, each in described(wire).items()} == {
        serial: serial for serial in ("23946", "16384", "01025")
    }
    assert story(play(wire, change(9000, "e2"), until_ms=10_000, device="23946")) == "-e2"


def test_an_address_is_never_given_as_a_serial_number():
    [(device, board)] = described(bus(["23946"], newer=False)).items()
    assert (device, board.serial, board.model) == ("07562", "", "DGT e-Board on a bus, address 7562")


def test_lost_replies_do_not_rename_a_board():
    first = bus(["23946"], inward=once(lambda data: data[0] == bus_codec.SERIAL, lambda _: b""))
    later = bus(["23946"], newer=False, memory=first.driver.memory)
    assert list(first.readings) == list(later.readings) == ["23946"]


@pytest.mark.parametrize(
    ("limits", "outage_ms", "gap"),
    [
        (Limits(touch_ms=1200), 1000, True),
        (Limits(touch_ms=4000), 1000, False),
        (Limits(), 350, False),
        (Limits(dropout_ms=300, touch_ms=450), 350, True),
    ],
)
def test_a_late_return_is_a_gap_only_if_it_would_pass_the_threshold_in_force(limits, outage_ms, gap):
    wire = bus()
    wire.driver.set_limits(FIRST, limits)
    wire.schedule(change(9000, "g1"), FIRST)
    while not only(wire.readings[FIRST], SquareChanged):
        wire.run_until(wire.now_ms + 10)
    play(wire, change(wire.now_ms + 100, "g1", "N"), until_ms=wire.now_ms + 150)
    wire.inward = lambda data: b""
    wire.run_until(wire.now_ms + outage_ms)
    wire.inward = bytes
    assert bool(only(play(wire, until_ms=20_000), Gap)) == gap


def test_a_driver_that_is_told_no_limits_has_the_referees_defaults():
    assert asdict(Limits()) == {name: getattr(Thresholds(), name) for name in asdict(Limits())}


async def test_the_station_gives_the_bus_each_boards_own_thresholds(tmp_path, mocker):
    told = mocker.spy(BusDriver, "set_limits")
    settings = Settings(presets={"blitz": {"touch_ms": 900}}, thresholds={"touch_ms": 3000})
    with PtyHost() as host:
        port = host.serve(BusEmulator(["23946", "01025"]))
        async with watching(tmp_path, [spec(port, "dgt-bus")], settings=settings) as watched:
            await watched.ready("23946", "01025")
            await watched.station.submit("23946", Regulate(0, Regime(play="blitz")))
            for board in ("23946", "01025"):
                port.act(change(0, "e2"), board)
            wanted = {"23946": Limits(touch_ms=900), "01025": Limits(touch_ms=3000)}
            await until(lambda: dict(call.args[1:] for call in told.call_args_list) == wanted)
