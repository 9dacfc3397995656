import errno
import os
import socket
import time

import pytest

from firmware_bridge.station.ports.channels import WRITE_LIMIT, DirectChannel
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.driver import SerialLine
from firmware_bridge_drivers.transports import LinkError, open_port
from tests.support import DEADLINE_S, wait_for

LINE = SerialLine(9600, dtr=False, rts=False)
SEND_BOARD, DUMP_BYTES = b"\x42", 67
both_paths = pytest.mark.parametrize("portable", [False, True])


def read_exactly(link, count):
    data = b""
    while len(data) < count:
        data += link.read(DEADLINE_S)
    return data


def refusal(port):
    with pytest.raises(LinkError) as caught:
        open_port(str(port), LINE)
    assert str(port) in str(caught.value)
    return caught.value


@both_paths
def test_bytes_that_wait_in_the_port_are_kept(board, portable):
    board.write(b"early")
    with open_port(board.path, LINE, portable) as link:
        assert read_exactly(link, 5) == b"early"
        assert link.read() == b""


@both_paths
def test_a_pulled_cable_is_an_error_and_the_same_path_works_again(board, portable):
    with open_port(board.path, LINE, portable) as link:
        board.unplug()
        with pytest.raises(LinkError, match="lost"):
            link.read(DEADLINE_S)
    assert refusal(board.path).cause == "missing"
    board.plug()
    with open_port(board.path, LINE, portable) as link:
        link.write(SEND_BOARD)
        assert read_exactly(link, DUMP_BYTES)[0] == 0x86


def test_a_port_that_is_open_is_busy(board):
    with open_port(board.path, LINE):
        assert refusal(board.path).cause == "busy"


def test_what_is_no_serial_port_is_named_so(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "file", os.devnull):
        assert "not a serial port" in str(refusal(path))


def test_no_permission_names_the_udev_rule_and_the_group(board, mocker):
    mocker.patch("os.open", side_effect=PermissionError(errno.EACCES, "Permission denied"))  # root is never refused
    error = refusal(board.path)
    mocker.stopall()
    assert error.cause == "permission"
    assert "70-firmware-bridge.rules" in str(error)
    assert "group" in str(error)


def test_a_port_costs_one_descriptor(board):
    before = len(os.listdir("/proc/self/fd"))
    with open_port(board.path, LINE):
        assert len(os.listdir("/proc/self/fd")) == before + 1


def test_a_serial_server_carries_bytes_until_it_hangs_up():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"socket://127.0.0.1:{server.getsockname()[1]}"
        with open_port(url, LINE) as link:
            with server.accept()[0] as peer:
                link.write(b"up")
                assert peer.recv(2) == b"up"
                peer.sendall(b"down")
                assert read_exactly(link, 4) == b"down"
            with pytest.raises(LinkError, match="lost"):
                link.read(DEADLINE_S)


@pytest.mark.parametrize("url", ["socket://", "socket://host", "socket://host:port", "socket://host:99999"])
def test_a_malformed_server_address_says_how_to_write_one(url):
    assert "socket://HOST:PORT" in str(refusal(url))


def test_writes_to_a_device_that_never_reads_are_shed_and_never_block():
    master, slave = os.openpty()
    channel = DirectChannel(open_port(os.ttyname(slave), LINE))
    taken = [channel.write([bytes(1000)]) for _ in range(WRITE_LIMIT + 200)]
    assert taken[0]
    assert not taken[-1]
    channel.close()
    os.close(master)
    os.close(slave)


def test_a_paced_port_is_no_faster_than_its_baud_rate(host):
    with open_port(host.serve(DgtEmulator(), baud=9600).path, LINE) as link:
        began = time.monotonic()
        link.write(SEND_BOARD)
        read_exactly(link, DUMP_BYTES)
        assert time.monotonic() - began >= (1 + DUMP_BYTES) / 960


def test_what_an_emulator_raises_fails_whoever_hosts_it(host, board):
    heard = []
    board.on_received = heard.append
    with open_port(board.path, LINE) as link:
        link.write(b"N")  # DGT's bootloader
        wait_for(lambda: heard)
    with pytest.raises(AssertionError, match="4E"):
        host.close()
