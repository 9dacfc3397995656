import pytest

from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.transports.pty_host import PtyHost


@pytest.fixture
def host():
    with PtyHost() as host:
        yield host


@pytest.fixture
def board(host):
    return host.serve(DgtEmulator("10001"))


@pytest.fixture
def other(host):
    return host.serve(DgtEmulator("10002"))


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"
