import random

import pytest

from benchmarks.simulated_wire import SimulatedWire
from firmware_bridge_drivers.dgt import MAKE, clock_codec
from firmware_bridge_drivers.dgt.clock_codec import Ack, Face
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.driver import SOLE, ShowText
from firmware_bridge_drivers.readings import Adjust, ClockPressed, ClockRead, ClockStarted, ClockStopped, FlagFell
from tests.dgt.hands import START_DUMP, change, hear, story

NO_CLOCK = "00 00 00 00 00 00 20"


def follow(*faces, step_ms=1000):
    """What the seven data bytes of each clock frame give, after the first."""
    driver = MAKE.driver(None)
    hear(driver, START_DUMP.hex() + "8d 00 0a" + faces[0])
    return [each for at, face in enumerate(faces[1:], 1) for each in hear(driver, "8d 00 0a" + face, at * step_ms)]


def test_a_start_a_tick_and_a_press_as_a_real_clock_sent_them():
    faces = ["20 03 02 20 03 02 08", "20 03 02 20 03 02 09", "20 03 02 20 03 01 09", "20 03 02 20 03 03 13"]
    assert follow(*faces) == [
        ClockStarted(1000, "left", (182_000, 182_000)),
        ClockPressed(3000, "left", (183_000, 182_000)),
    ]


def test_a_flag_comes_once_and_before_the_stop():
    fallen = "30 00 00 20 00 16 12"
    assert follow("20 00 01 20 00 16 13", fallen, fallen) == [FlagFell(1000, "right"), ClockStopped(1000, (16_000, 0))]


def test_the_flag_that_marks_a_new_period_is_no_loss_on_time():
    assert follow("20 00 01 20 10 00 13", "60 30 00 20 40 00 13") == [ClockRead(1000, (2_400_000, 1_800_000), "right")]


def test_a_flag_shown_at_zero_has_fallen_although_the_clock_runs_on():
    assert story(follow("00 00 01 00 10 00 13", "40 00 00 00 10 00 13", "40 00 00 00 10 00 13")) == "flag"


def test_the_lever_of_a_stopped_clock_is_no_press():
    assert follow("20 03 02 20 03 02 08", "20 03 02 20 03 02 12") == []


def test_a_clock_plugged_out_and_in_is_no_press():
    assert story(follow("20 03 02 20 03 02 09", NO_CLOCK, "20 03 02 20 03 02 13")) == "times"


def test_the_turn_bits_which_the_sources_dispute_are_ignored():
    assert story(follow("20 03 02 20 03 02 11", "20 03 02 20 03 02 0b")) == "left"


@pytest.mark.parametrize("nonsense", ["00 00 00 00 00 00 00", "20 7a 02 20 03 02 13", "0f 03 02 20 03 02 13"])
def test_frames_that_mean_nothing_are_ignored(nonsense):
    assert follow("20 03 02 20 03 02 09", nonsense) == []


def test_only_times_that_cannot_be_predicted_are_read():
    ticks = [f"20 03 02 20 02 {second} 09" for second in range(59, 40, -1)]
    assert follow(*ticks) == follow(*ticks, step_ms=0) == []
    assert story(follow(ticks[0], ticks[-1])) == "times"
    assert story(follow(ticks[0], ticks[1], step_ms=6000)) == "times"


@pytest.mark.parametrize("seed", range(20))
def test_a_foreseen_tick_does_just_what_a_decoded_one_does(seed):
    """A frame that comes in two reads is always decoded."""
    dice, whole, split = random.Random(seed), MAKE.driver(None), MAKE.driver(None)
    seconds, turn, running, now_ms, heard = [dice.choice([15, 70, 3610]) for _ in "lr"], 0, True, 0, 0
    for driver in (whole, split):
        driver.receive(START_DUMP, 0)
    for _ in range(150):
        turn, running = turn ^ (dice.random() < 0.1), running ^ (dice.random() < (0.02 if running else 0.5))
        seconds[turn] = max(0, seconds[turn] - running * dice.choice([1] * 20 + [0, 2, 9]))
        now_ms += dice.choice([1000] * 20 + [0, 2400, 5000])
        face = Face(tuple(seconds), running, turn, tuple(not each for each in seconds))
        payload = clock_codec.NO_CLOCK if dice.random() < 0.02 else clock_codec.encode_face(face)
        frame = bytes.fromhex("8d 00 0a") + payload
        ours = whole.receive(frame, now_ms)
        split.receive(frame[:4], now_ms)
        assert ours == split.receive(frame[4:], now_ms)
        heard += len(ours.readings)
    assert heard > 10


def test_a_tick_is_no_evidence():
    driver = MAKE.driver(None)
    hear(driver, START_DUMP.hex() + "8d 00 0a 20 03 02 20 03 02 09")
    assert driver.receive(bytes.fromhex("8d 00 0a 20 03 02 20 03 01 09"), 1000).raw == []


def test_the_back_button_announces_an_adjustment_and_the_others_do_not():
    assert follow(NO_CLOCK, "0a 10 08 2a 05 31 00", "0a 10 08 2a 11 33 00") == [Adjust(1000)]


def test_acknowledgements_and_commands_written_out_from_the_header():
    assert clock_codec.decode(bytes.fromhex("0a 10 09 0a 20 00 00")) == Ack(True, 0x09, 0x20)
    assert not clock_codec.decode(bytes.fromhex("0a 20 00 0a 00 00 00")).fine
    assert clock_codec.encode_ascii("TOUCH e2").hex(" ") == "2b 0c 03 0c 54 4f 55 43 48 20 65 32 00 00"
    assert clock_codec.encode_segments("touch").hex(" ") == "2b 0b 03 01 3e 5c 78 00 74 58 00 01 00"


def showing(*texts, **options):
    wire = SimulatedWire(MAKE.driver(None), DgtEmulator(**options))
    wire.run_until(1000)
    for text in texts:
        wire.take(wire.driver.command(SOLE, ShowText(text), wire.now_ms))
    return wire


def clock_commands(wire):
    return [message[3] for _, message in wire.written if message[0] == 0x2B]


@pytest.mark.parametrize(
    ("clock", "text", "shown"),
    [("3000", "TOUCH e2", "TOUCH e2"), ("xl", "TOUCH e2", "tou e2"), ("3000", "¡Peón\n♞ largo", "Pe largo")],
)
def test_text_is_shown_and_taken_back(clock, text, shown):
    wire = showing(text, clock=clock)
    wire.run_until(2000)
    assert wire.emulator.clock_text == shown
    wire.take(wire.driver.command(SOLE, ShowText(None), wire.now_ms))
    wire.run_until(3000)
    assert wire.emulator.clock_text is None


def test_only_the_latest_text_is_sent():
    wire = showing("one", "two", "three")
    wire.run_until(2000)
    assert (wire.emulator.clock_text, clock_commands(wire)) == ("three   ", [0x09, 0x0C])


def test_a_clock_that_never_acknowledges_gets_bounded_retries_and_delays_no_move():
    wire = showing("e2")
    wire.inward = lambda data: b"" if data[0] == 0x8D else data
    wire.schedule(change(1500, "e2"))
    wire.run_until(60_000)
    assert clock_commands(wire) == [0x09] * 3 + [0x01] * 3
    assert wire.readings[SOLE][-1] == change(1506, "e2")


def test_a_refusal_is_retried_a_bounded_number_of_times():
    wire = showing("e2")
    wire.inward = lambda data: bytes.fromhex("8d 00 0a 0a 40 00 0a 00 00 00") if data[0] == 0x8D else data
    wire.run_until(60_000)
    assert len(clock_commands(wire)) == 6


def test_no_text_goes_to_a_board_without_a_clock():
    wire = showing("TOUCH", clock=None)
    wire.run_until(20_000)
    assert clock_commands(wire) == []
