"""The real command, as a user meets it."""

import fcntl
import os
import signal
import subprocess
import sys
import time
import tty

import pytest

from firmware_bridge.model.records import Finding, Move
from tests.station.harness import (
    E4,
    E5,
    OFFENCE,
    Run,
    assert_journal_replays,
    assert_replays,
    journalled,
    json_output,
    moves_in,
    play,
    wait_for,
)
from tests.support import SHARED, firmware_bridge

CAPTURES = ("dgt-game-1", "dgt-game-2", "dgt-game-3", "dgt-polled-game")


def test_an_offence_is_alerted_once_across_a_kill_and_everything_replays(data, board, tmp_path):
    capture = tmp_path / "bug.trace"
    with Run(data, [board], "--capture", capture, "--rules", "fide-2001") as first:
        first.wait("game")
        play(board, OFFENCE)
        finding = first.wait("finding", alert=True)
        first.wait("claim")
        wait_for(lambda: " clock left" in capture.read_text())
    assert (finding["board"], finding["article"], finding["permitted"]) == ("1", "4.3a", ["h2h3", "h2h4"])
    assert " raw 8e 00 05 37 00" in capture.read_text()
    assert_replays(capture, first.lines)

    with Run(data, [board], "--capture", capture, "--rules", "fide-2001") as second:
        second.wait("state", linked=True)
        play(board, E5)
        assert second.wait("move")["ply"] == 2
        assert second.stop(signal.SIGINT) == 0
    assert not second.of("finding", kind="touch-move")
    assert not second.of("game")
    assert not first.errors + second.errors
    assert moves_in(json_output("replay", capture)) == ["e7e5"]
    assert moves_in(json_output("replay", f"{capture}.1")) == ["e2e4"]
    assert moves_in(json_output("log", "--data", data)) == ["e2e4", "e7e5"]
    assert_journal_replays(data, "1", tmp_path)


def test_each_board_has_a_capture_of_its_own(data, board, other, tmp_path):
    with Run(data, [board, other], "--capture", tmp_path / "bug.trace") as run:
        wait_for(lambda: len(run.of("game")) == 2)
        play(other, E4)
        run.wait("move")
        assert run.stop() == 0
    for name, file in (("1", "bug.trace"), ("2", "bug.board-2.trace")):
        assert_replays(tmp_path / file, [line for line in run.lines if line["board"] == name])


def test_five_seconds_stopped_in_a_slide_give_a_gap_and_no_offence(data, board, tmp_path):
    with Run(data, [board]) as run:
        run.wait("game")
        play(board, f"{E4} 0.3 {E5} 0.3 f1- 0.3 d3B")
        wait_for(lambda: board.emulator._table.squares[19] == "B")
        time.sleep(0.1)
        run.process.send_signal(signal.SIGSTOP)
        play(board, "0.1 d3- 0.1 c4B 0.1 c4- 0.1 b5B 0.3 white")
        time.sleep(5)
        run.process.send_signal(signal.SIGCONT)
        run.wait("move", ply=3)
        play(board, "0.3 b8- 0.3 c6n black")
        run.wait("move", ply=4)
        assert run.stop() == 0
    assert moves_in(run.lines) == ["e2e4", "e7e5", "f1b5", "b8c6"]
    assert {line["kind"] for line in run.of("finding")} == {"link"}
    assert not run.of("retract")
    assert_journal_replays(data, "1", tmp_path)


@pytest.mark.shared
@pytest.mark.parametrize("before_start", [False, True])
def test_real_captures_poured_into_a_port_give_their_moves(data, host, before_start):
    from firmware_bridge_drivers.dgt.emulator import DgtEmulator

    class Recording(DgtEmulator):
        def receive(self, data, now_ms):
            return b""

    ports, asked = [host.serve(Recording()) for _ in CAPTURES], set()

    def pour():
        for port, name in zip(ports, CAPTURES, strict=True):
            port.write(bytes.fromhex((SHARED / "captures" / f"{name}.hex").read_text()))

    for port in ports:
        port.on_received = lambda _, port=port: asked.add(port)
    if before_start:
        pour()
    with Run(data, ports) as run:
        if not before_start:
            wait_for(lambda: len(asked) == len(ports))
            pour()
        for number, name in enumerate(CAPTURES, 1):
            expected = (SHARED / "captures" / f"{name}.uci").read_text().split()
            run.wait("move", board=str(number), ply=len(expected))
            assert moves_in([line for line in run.lines[:] if line["board"] == str(number)]) == expected
    assert {line["kind"] for line in run.of("finding", alert=True)} <= {"flag"}


@pytest.mark.parametrize("output", ["blocked", "closed"])
def test_a_blocked_or_closed_output_stops_neither_refereeing_nor_the_exit(data, board, output):
    reading, writing = os.pipe()
    if output == "blocked":
        os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ)))
    else:
        os.close(reading)

    asked = []
    board.on_received = asked.append
    with Run(data, [board], stdout=writing) as run:
        wait_for(lambda: asked)
        play(board, f"0.5 {OFFENCE}")
        wait_for(lambda: journalled(data, Move, "1") and journalled(data, Finding, "1"))
        assert run.stop() == 0
    assert len(run.errors) == 1
    assert "`log` prints" in run.errors[0]
    os.close(writing)
    if output == "blocked":
        os.close(reading)


def refused(*arguments):
    done = firmware_bridge("run", "--console=off", "--json", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--board=dgt"], "write DRIVER:PORT"),
        (["--board=/dev/ttyUSB0"], "write DRIVER:PORT"),
        (["--board=dtg:/dev/ttyUSB0"], "no driver named 'dtg'"),
        (["--board=dgt:/no/such/port"], "/no/such/port: no such port"),
        (["--board=dgt:/dev/null", "--board=certabo:/dev/null"], "named twice"),
        (["--board=dgt:socket://nowhere"], "socket://HOST:PORT"),
        (["--board=dgt:/no/such/port", "--capture=/no/such/folder/x"], "cannot be written"),
    ],
)
def test_bad_input_gets_one_message(data, arguments, cause):
    assert cause in refused(f"--data={data}", *arguments)


def test_a_second_run_is_refused_the_folder_and_the_port(data, board, other, tmp_path):
    with Run(data, [board]) as run:
        run.wait("game")
        assert "in use" in refused(f"--data={data}", f"--board=dgt:{other.path}")
        assert f"process {run.process.pid}" in refused(f"--data={tmp_path / 'b'}", f"--board=dgt:{board.path}")


def test_a_port_that_another_program_holds_without_a_lock_is_never_written_to(data):
    master, slave = os.openpty()
    tty.setraw(slave)
    os.set_blocking(master, False)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, stdout=slave) as holder:
        assert "busy" in refused(f"--data={data}", f"--board=dgt:{os.ttyname(slave)}")
        holder.communicate(b"\n")
    with pytest.raises(BlockingIOError):
        os.read(master, 1)
    os.close(master)
    os.close(slave)
