"""The real command, with emulated boards."""

import json
import resource
import subprocess
import sys

import chess
import pytest

from benchmarks.kills import kill_repeatedly
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.readings import ClockPressed, SquareChanged
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.support import COMMAND, firmware_bridge


def test_kills_lose_no_line_and_leave_a_journal_that_verifies(tmp_path):
    tally = kill_repeatedly(tmp_path, kills=4, boards=10, longest_life_s=2.0, seed=1)
    assert tally.failures == []
    assert tally.shown + tally.unrecorded > 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change another process's limits")
def test_a_full_disk_keeps_the_lines_coming_and_they_are_recorded_when_space_returns(tmp_path):
    def read_until(type):
        for line in run.stdout:
            shown.append(line)
            if json.loads(line)["type"] == type:
                return json.loads(line)
        raise AssertionError("run ended")

    shown = []
    with PtyHost() as host:
        port = host.serve(DgtEmulator())
        command = [*COMMAND, "run", "--json", "--console", "off", "--data", tmp_path, "--board", f"dgt:{port.path}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
            try:
                read_until("game")
                soft, hard = resource.prlimit(run.pid, resource.RLIMIT_FSIZE)
                resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (1, hard))
                for action in (
                    SquareChanged(0, chess.E2, None),
                    SquareChanged(0, chess.E4, "P"),
                    ClockPressed(0, "left"),
                ):
                    port.act(action)
                assert read_until("move")["recorded"] is False
                assert any("journal cannot be written" in line for line in run.stderr)
                resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (soft, hard))
            finally:
                run.terminate()
            shown += run.stdout
    assert run.returncode == 0
    logged = firmware_bridge("log", "--data", tmp_path, "--json").stdout
    assert logged == "".join(shown).replace(',"recorded":false', "")
    assert "The journal could not be written for" in firmware_bridge("log", "--data", tmp_path).stdout
    assert firmware_bridge("verify", "--data", tmp_path).returncode == 0
