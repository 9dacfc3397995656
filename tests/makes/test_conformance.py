"""Every installed driver passes the shared suite, and the suite fails drivers that break a rule."""

import dataclasses
import os
import subprocess
import sys

import pytest
from msgspec.structs import replace

from firmware_bridge_drivers import millennium, registry
from firmware_bridge_drivers.conformance import CHECKS, ConformanceError, checks, fuzz
from firmware_bridge_drivers.millennium.driver import MillenniumDriver
from firmware_bridge_drivers.readings import Gap
from tests.support import COMMAND, ROOT


def test_the_five_drivers_are_registered():
    assert {"dgt", "dgt-bus", "millennium", "certabo", "chessnut"} <= set(registry.names())


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("name", registry.names())
def test_conformance(name, check):
    check(registry.find(name))


class HidesGaps(MillenniumDriver):
    def _attend(self, now_ms, out):
        out = super()._attend(now_ms, out)
        out.readings = [each for each in out.readings if not isinstance(each[1], Gap)]
        return out


class Hoards(MillenniumDriver):
    def receive(self, data, now_ms):
        self.everything = getattr(self, "everything", b"") + data
        return super().receive(data, now_ms)


class KeepsRepeats(MillenniumDriver):
    def receive(self, data, now_ms):
        out = super().receive(data, now_ms)
        out.raw.append(("", data))
        return out


class NeedsWholeFrames(MillenniumDriver):
    def receive(self, data, now_ms):
        self._decoder = self._new_decoder()
        return super().receive(data, now_ms)


class ReadsTheFuture(MillenniumDriver):
    def receive(self, data, now_ms):
        out = super().receive(data, now_ms)
        out.readings = [(device, replace(reading, t_ms=now_ms + 1)) for device, reading in out.readings]
        return out


class Spins(MillenniumDriver):
    def wake(self, now_ms):
        out = super().wake(now_ms)
        self.wake_at_ms = now_ms
        return out


@pytest.mark.parametrize(
    ("driver", "check", "complaint"),
    [
        (HidesGaps, checks.marks_silence_as_a_gap, "no Gap"),
        (HidesGaps, checks.lets_no_stall_stretch_a_lift, "a lift of 400 ms"),
        (Hoards, checks.survives_fuzzing, "the driver holds"),
        (KeepsRepeats, checks.says_nothing_at_rest, "raw bytes"),
        (NeedsWholeFrames, checks.takes_bytes_cut_anywhere, "start position"),
        (ReadsTheFuture, checks.follows_a_game, "out of time"),
        (Spins, checks.follows_a_game, "never gets past"),
    ],
)
def test_a_broken_driver_fails(driver, check, complaint):
    with pytest.raises(ConformanceError, match=complaint):
        check(dataclasses.replace(millennium.MAKE, driver=driver))


@pytest.mark.parametrize("name", registry.names())
def test_another_seed_finds_no_crash_and_no_growing_buffer(name):
    result = fuzz(registry.find(name), seed=7, reads=3000)
    assert result.fed_bytes > 10 * result.largest_driver_bytes > 0


@pytest.fixture
def outside(tmp_path):
    """The example of docs/drivers.md, laid out as pip would install it."""
    page = (ROOT / "docs/drivers.md").read_text("utf-8")
    (tmp_path / "acme_board.py").write_text(page.split("```python\n")[1].split("```")[0], "utf-8")
    info = tmp_path / "acme_board-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-board\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[firmware_bridge.drivers]\nacme = acme_board:MAKE\n")

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run


def test_an_outside_driver_is_found_and_passes_the_suite(outside):
    done = outside(sys.executable, "-m", "firmware_bridge_drivers.conformance", "acme")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("ok   acme ") == len(CHECKS)


def test_an_outside_driver_decodes_a_trace(outside, tmp_path):
    frame = b"RNBQKBNRPPPPPPPP" + b"." * 32 + b"pppppppprnbqkbnr\n"
    (tmp_path / "acme.trace").write_text(f"driver acme\n0 bytes {frame.hex(' ')}\n")
    done = outside(*COMMAND, "replay", "acme.trace", "--json")
    assert '"type":"game"' in done.stdout, done.stderr
