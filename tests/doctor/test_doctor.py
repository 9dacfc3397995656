import json
import subprocess

import pytest
from click.testing import CliRunner

from firmware_bridge.cli.commands.doctor import command as doctor
from firmware_bridge.doctor import lift_test
from firmware_bridge.doctor.watch import TimedLift
from firmware_bridge_drivers import millennium
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.discovery import finder
from firmware_bridge_drivers.readings import ClockRead
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.dgt.hands import change
from tests.discovery.test_discovery import held
from tests.support import COMMAND, firmware_bridge


@pytest.fixture
def host():
    with PtyHost() as host:
        yield host


def examine(tmp_path, *boards, seconds=0):
    """The exit code, and each check by port, board and name."""
    flags = [word for board in boards for word in ("--board", board)]
    result = firmware_bridge("doctor", "--json", "--data", tmp_path, "--seconds", seconds, *flags)
    assert "Traceback" not in result.stderr
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert all(line["cure"] for line in lines if line["level"] != "ok")
    return result.returncode, {(line["port"], line["board"], line["check"]): line for line in lines}


def test_a_healthy_board_passes_whichever_way_round_it_stands(host, tmp_path):
    usual, turned = host.serve(DgtEmulator("00001")).path, host.serve(DgtEmulator("00002", reversed=True)).path
    code, checks = examine(tmp_path, f"dgt:{usual}", f"dgt:{turned}")
    assert code == 0
    for board in [(usual, "00001"), (turned, "00002")]:
        assert [checks[*board, name]["level"] for name in ("link", "scan", "clock", "set-up", "flicker")] == ["ok"] * 5
    assert "turned round" in checks[turned, "00002", "set-up"]["message"]
    assert list(tmp_path.iterdir()) == []


def test_what_a_bus_board_leaves_unknown_is_named(host, tmp_path):
    chain = BusEmulator(["23946", "01025"])
    chain.boards[7562].log(b"\x7d\x09")
    port = host.serve(chain).path
    code, checks = examine(tmp_path, f"dgt-bus:{port}", seconds=2)
    assert code == 0
    assert "7D (clock state)" in checks[port, "23946", "protocol"]["message"]
    assert [board for _, board, check in checks if check == "serial"] == ["01025"]


def test_each_fault_is_named_and_one_bad_port_does_not_hide_the_rest(host, tmp_path):
    swapped = host.serve(DgtEmulator("00001", reversed=True))
    for action in (change(0, "d1", "K"), change(0, "e1", "Q"), ClockRead(0, (60_000, 5000))):
        swapped.act(action)
    flickering = host.serve(millennium.MAKE.emulator())
    flickering.play(change(150 * step, "b2", "P" if step % 2 else None) for step in range(1000))
    chain = host.serve(BusEmulator(["01025", "01026"]))
    dead, busy = host.serve(DgtEmulator()), host.serve(DgtEmulator())
    dead.silent, busy.on_received = True, pytest.fail
    ports = [f"dgt:{each.path}" for each in (swapped, dead, busy)]
    ports += [f"millennium:{flickering.path}", f"dgt-bus:{chain.path}", f"dgt:{tmp_path}/gone"]
    with held(busy.path):
        code, checks = examine(tmp_path, *ports, seconds=1)
    assert code == 1
    assert checks[swapped.path, "00001", "set-up"]["message"].endswith("d1, e1.")
    assert checks[swapped.path, "00001", "clock"]["level"] == "warn"
    assert checks[flickering.path, None, "flicker"]["message"].endswith("b2.")
    assert "Short lifts may be invisible" in checks[chain.path, "01026", "scan"]["message"]
    assert "no DGT board answers" in checks[dead.path, None, "link"]["message"]
    assert "in use by" in checks[busy.path, None, "programs"]["message"]
    assert "no such port" in checks[f"{tmp_path}/gone", None, "link"]["message"]


def test_no_board_at_all_is_a_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(finder, "candidates", list)
    result = CliRunner().invoke(doctor, ["--data", str(tmp_path), "--lang", "es"])
    assert result.exit_code == 1
    assert "FALLO No se encontró ningún tablero." in result.output


def test_a_bad_board_flag_is_bad_usage():
    result = firmware_bridge("doctor", "--board", "dgx:/dev/ttyNONE")
    assert (result.returncode, result.stdout) == (2, "")


def test_the_lift_test_leads_a_person_through_five_lifts(host, tmp_path):
    board = host.serve(DgtEmulator(clock=None))
    arguments = ["doctor", "--board", f"dgt:{board.path}", "--data", tmp_path, "--seconds", "0", "--lift-test"]
    lines = []
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            lines.append(line)
            if line[1:3] == "/5":
                board.play([change(0, "e2"), change(100, "e2", "P")])
    assert process.returncode == 0
    assert "No clock is connected" in "".join(lines)
    assert "5 of 5 lifts were seen" in "".join(lines)


def test_the_lift_test_gives_the_shortest_lift_and_minds_long_ones_that_were_missed():
    check = lift_test.conclude([TimedLift(12, 2000), TimedLift(12, 1000), TimedLift(12, 250), None, None], str)
    assert (check.level, check.message) == ("ok", "3 of 5 lifts were seen. The shortest showed for 250 ms.")
    assert lift_test.conclude([TimedLift(12, 2000), None, None, None, None], str).level == "warn"


def test_the_lift_test_stops_if_even_the_long_lift_is_not_seen(monkeypatch):
    monkeypatch.setattr(lift_test, "PATIENCE_S", 0.01)
    said = []
    assert lift_test.guide([], said.append, str).level == "fail"
    assert len(said) == 2
