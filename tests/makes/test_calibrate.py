import chess
import pytest

from firmware_bridge.station import PortSpec, Station
from firmware_bridge_drivers import certabo, millennium
from firmware_bridge_drivers.certabo.emulator import CertaboEmulator
from firmware_bridge_drivers.readings import Position, SquareChanged
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.support import firmware_bridge, until


@pytest.fixture
def host():
    with PtyHost() as host:
        yield host


def calibrate(board, data, *flags, driver="certabo"):
    return firmware_bridge("calibrate", "--board", f"{driver}:{board.path}", "--data", data, *flags)


def test_sets_are_added_until_they_are_forgotten(host, tmp_path):
    board = host.serve(CertaboEmulator())
    assert "34 pieces are known. White queens: 2." in calibrate(board, tmp_path).stdout
    board.emulator = CertaboEmulator(seed=1, spare_queens=False)
    board.plug()
    assert "66 pieces" in calibrate(board, tmp_path).stdout
    assert "32 pieces" in calibrate(board, tmp_path, "--forget").stdout


async def test_run_knows_a_spare_queen_that_calibrate_taught_under_another_port_name(host, tmp_path):
    board = host.serve(CertaboEmulator())
    assert calibrate(board, tmp_path / "data").returncode == 0
    board.act(Position(0, "k7/8/8/8/8/8/8/1QQ4K"))
    board.plug(tmp_path / "other-port")
    async with Station(tmp_path / "data", [PortSpec(certabo.MAKE, board.path)]) as hall:
        await until(lambda: "1" in hall.boards and hall.boards["1"].placement == "k7/8/8/8/8/8/8/1QQ4K")


def test_a_position_that_is_not_the_start_changes_nothing(host, tmp_path):
    board = host.serve(CertaboEmulator())
    board.act(SquareChanged(0, chess.E2, None))
    board.plug()
    done = calibrate(board, tmp_path, "--wait", 2)
    assert (done.returncode, "start position never stood" in done.stderr) == (2, True)


def test_a_make_that_needs_no_teaching_says_so(host, tmp_path):
    done = calibrate(host.serve(millennium.MAKE.emulator()), tmp_path, driver="millennium")
    assert (done.returncode, "needs no calibration" in done.stderr) == (2, True)


def test_a_missing_port_is_one_message(host, tmp_path):
    board = host.serve(CertaboEmulator())
    board.unplug()
    done = calibrate(board, tmp_path)
    assert (done.returncode, done.stderr.count("\n"), "no such port" in done.stderr) == (2, 1, True)
