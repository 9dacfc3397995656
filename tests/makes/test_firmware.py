"""The reference firmware, compiled and run in simavr on a matrix of switches, against our driver and referee."""

import itertools
import subprocess
from pathlib import Path

import chess
import pytest

from firmware_bridge_drivers import homemade
from firmware_bridge_drivers.conformance.bench import Watcher
from firmware_bridge_drivers.frames.occupancy import from_digits, to_digits
from firmware_bridge_drivers.placement import START, to_squares
from tests.station.harness import json_output, moves_in
from tests.support import ROOT

pytestmark = pytest.mark.simavr

AT_START = to_digits(to_squares(START))


@pytest.fixture(scope="module")
def simulate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firmware")
    subprocess.run(["make", "-C", ROOT / "hardware/homemade", f"OUT={folder}"], check=True)
    source = Path(__file__).with_name("reed_matrix.c")
    subprocess.run(["cc", "-O2", source, "-o", folder / "matrix", "-lsimavr"], check=True)

    def run(stages):
        """Each stage is how many milliseconds the switches stand so. Gives the baud rate, and each byte at its time."""
        ends = itertools.accumulate(duration_ms for duration_ms, _ in stages)
        script = "".join(f"{end_ms} {digits}\n" for end_ms, (_, digits) in zip(ends, stages, strict=True))
        command = [folder / "matrix", folder / "board.elf"]
        lines = subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout.splitlines()
        sent = [line.split()[1:] for line in lines if line.startswith("sent ")]
        return int(lines[-1].removeprefix("baud ")), [(int(us), bytes([int(byte)])) for us, byte in sent]

    return run


def read(sent):
    driver, watcher = homemade.MAKE.driver(None), Watcher()
    watcher.take(driver.start(0), 0)
    for at_us, byte in sent:
        watcher.take(driver.receive(byte, at_us // 1000), at_us // 1000)
    return watcher


def flipped(digits, square):
    return digits[:square] + "10"[int(digits[square])] + digits[square + 1 :]


def test_each_switch_is_read_as_its_own_square(simulate):
    patterns = [flipped("0" * 64, square) for square in chess.SQUARES] + ["1" * 64, AT_START]
    history = read(simulate([(120, digits) for digits in patterns])[1]).history
    at_rest = [[squares for t_ms, squares in history if t_ms <= 120 * stage][-1] for stage in range(1, 67)]
    assert at_rest == list(map(from_digits, patterns))


def test_the_line_keeps_its_speed_and_a_lift_its_length(simulate):
    baud, sent = simulate([(1013, AT_START), (1500, flipped(AT_START, chess.G1)), (500, AT_START)])
    assert baud == pytest.approx(homemade.MAKE.link.baud, rel=0.01)
    assert min(later - earlier for (earlier, _), (later, _) in itertools.pairwise(sent)) > 10_000_000 / baud
    ends_us = [at_us for at_us, byte in sent if byte == b"\n"]
    assert {round((later - earlier) / 1000) for earlier, later in itertools.pairwise(ends_us)} == {homemade.SCAN_MS}
    _, (up_ms, _), (down_ms, _) = read(sent).history
    assert down_ms - up_ms == pytest.approx(1500, abs=homemade.SCAN_MS)


def test_the_referee_calls_an_offence_from_the_firmwares_own_bytes(simulate, tmp_path):
    stages = [(1000, AT_START)]
    for square, duration_ms in (("e2", 400), ("e4", 3000), ("h7", 2000), ("h7", 600), ("g8", 400), ("f6", 200)):
        stages.append((duration_ms, flipped(stages[-1][1], chess.parse_square(square))))
    trace = tmp_path / "firmware.trace"
    reads = "".join(f"{at_us / 1e6:.3f} bytes {byte.hex()}\n" for at_us, byte in simulate(stages)[1])
    trace.write_text("driver homemade\n" + reads)
    lines = json_output("replay", trace)
    assert moves_in(lines) == ["e2e4", "g8f6"]
    assert [(line["article"], line["player"]) for line in lines if line.get("alert")] == [("4.3.1", "black")]
