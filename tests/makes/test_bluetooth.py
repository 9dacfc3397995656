"""Bluetooth boards under the real bleak, on an emulated radio."""

import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import chess
import pytest
from bleak.exc import BleakBluetoothNotAvailableError, BleakBluetoothNotAvailableReason
from click.testing import CliRunner

from firmware_bridge.cli.commands.boards import command as boards
from firmware_bridge.cli.commands.doctor import command as doctor
from firmware_bridge.model.records import State
from firmware_bridge.station import PortSpec
from firmware_bridge_drivers import chessnut, dgt, millennium, square_off, transports
from firmware_bridge_drivers.chessnut.emulator import ChessnutEmulator
from firmware_bridge_drivers.dgt import pegasus
from firmware_bridge_drivers.discovery import finder
from firmware_bridge_drivers.driver import Light
from firmware_bridge_drivers.transports import LinkError, bluetooth, open_link
from firmware_bridge_drivers.transports.bluetooth_emulation import emulated_bluetooth
from tests.dgt.hands import change
from tests.station.harness import watching
from tests.support import COMMAND, until, wait_for

NAMES = {
    chessnut.MAKE: "Chessnut Air",
    millennium.MAKE: "MILLENNIUM CHESS",
    square_off.MAKE: "Squareoff Pro",
    pegasus.MAKE: "DGT_PEGASUS_00000",
}


@pytest.fixture
def air(monkeypatch):
    monkeypatch.setattr(bluetooth, "SCAN_S", 0.5)
    monkeypatch.setattr(finder, "candidates", list)
    with emulated_bluetooth() as air:
        yield air


def add(air, make, mtu=None):
    """All but the Chessnut must bear the smallest MTU."""
    if make is chessnut.MAKE:
        return air.add(make, ChessnutEmulator(bluetooth=True), NAMES[make], mtu or 247)
    return air.add(make, make.emulator(), NAMES[make], 23)


def lines(command, *arguments):
    return [json.loads(line) for line in CliRunner().invoke(command, [*arguments, "--json"]).stdout.splitlines()]


def failures(tmp_path, *arguments):
    checks = lines(doctor, "--data", str(tmp_path), "--seconds", "1", *arguments)
    assert all(each["cure"] for each in checks if each["level"] != "ok")
    return {each["check"]: each["message"] for each in checks if each["level"] == "fail"}


async def test_every_make_is_read_lit_and_found_again_and_a_neighbours_board_is_left_alone(air, tmp_path):
    neighbours = [add(air, make) for make in NAMES]
    ours = {str(number): add(air, make) for number, make in enumerate(NAMES, 1)}
    specs = [PortSpec(make, board.port.lower()) for make, board in zip(NAMES, ours.values(), strict=True)]
    async with watching(tmp_path, specs) as watched:

        async def all_show(rank_2):
            await watched.ready(*ours)
            await until(
                lambda: all(len(watched.station.boards[name].placement.split("/")[6]) == rank_2 for name in ours)
            )

        await all_show(8)
        for name, board in ours.items():
            board.act(change(0, "a2"))
            board.act(change(0, "b2"))
            watched.station.show(name, Light(frozenset({chess.A2})))
        await all_show(7)
        await until(lambda: all(board.emulator.lit == {chess.A2} for board in ours.values()))

        for board in ours.values():
            board.switch(in_range=False)
            board.act(change(0, "c2"))
        await until(lambda: air.scanning and not any(map(watched.linked, ours)))
        for board in ours.values():
            board.switch(in_range=True)
        await all_show(6)

        await asyncio.sleep(1)  # silence counts once a board has been seen to stream
        seen = len(watched.records(State))
        for board in ours.values():
            board.stall(True)
        await until(lambda: {each.board for each in watched.records(State)[seen:] if not each.linked} == set(ours))
        for board in ours.values():
            board.stall(False)
        await watched.ready(*ours)
    assert [board.connections for board in ours.values()] == [2] * 4
    assert not any(board.connections for board in neighbours)
    wait_for(lambda: not any(board.client for board in ours.values()) and not air.scanning)


async def test_a_small_mtu_is_told_once_and_gives_no_position(air, tmp_path):
    board = add(air, chessnut.MAKE, mtu=23)
    async with watching(tmp_path, [PortSpec(chessnut.MAKE, board.port)]) as watched:
        await until(lambda: board.connections >= 3)
        assert ["MTU is too small" in each for each in watched.told] == [True]
        assert not any(each.placement for each in watched.records(State))


def test_boards_lists_those_in_range_only_if_asked_and_connects_to_none(air):
    ports = [add(air, make).port for make in NAMES]
    renamed = air.add(square_off.MAKE, square_off.MAKE.emulator(), "Kitchen \x1b[2J")
    air.add(chessnut.MAKE, ChessnutEmulator(), "Chessnut Move")
    air.add(pegasus.MAKE, pegasus.MAKE.emulator(), "A watch with the same UART")
    assert lines(boards) == []
    listed = [(row["driver"], row["port"]) for row in lines(boards, "--bluetooth")]
    assert listed == [*zip([make.name for make in NAMES], ports, strict=True), ("square-off", renamed.port)]
    plain = CliRunner().invoke(boards, ["--bluetooth"], color=True).stdout
    assert f"chessnut:{ports[0]}" in plain
    assert "\x1b" not in plain
    assert not any(board.connections for board in air.boards)


def test_boards_that_are_switched_off_do_not_keep_one_that_is_on_waiting(air, monkeypatch):
    monkeypatch.setattr(bluetooth, "SCAN_S", 2.0)
    board = add(air, square_off.MAKE)
    with ThreadPoolExecutor() as pool:
        absent = [pool.submit(open_link, square_off.MAKE, f"ble:02:00:00:00:00:0{each}") for each in range(3)]
        open_link(square_off.MAKE, board.port).close()
        assert not all(each.done() for each in absent)
    assert [each.exception().cause for each in absent] == ["out-of-range"] * 3


def test_a_write_that_is_not_answered_is_cut_to_fit_the_mtu(air):
    board = add(air, square_off.MAKE)
    board.answers_writes = False
    with open_link(square_off.MAKE, board.port) as link:
        link.write(b"25#" + b"".join(name.encode() for name in chess.SQUARE_NAMES) + b"*")
    assert board.emulator.lit == set(chess.SQUARES)


@pytest.mark.parametrize(
    ("make", "port", "words"),
    [
        (chessnut.MAKE, "ble", "by its address"),
        (chessnut.MAKE, "ble:Chessnut Air", "by its address"),
        (pegasus.MAKE, "02:00:00:00:AB:01", "by its address"),
        (dgt.MAKE, "ble:02:00:00:00:AB:01", "has no Bluetooth LE"),
        (chessnut.MAKE, "BLE:02-00-00-00-ab-01", "is no Chessnut"),
    ],
)
def test_a_wrong_port_is_refused_with_its_cause(air, make, port, words):
    board = add(air, pegasus.MAKE)
    with pytest.raises(LinkError, match=words):
        open_link(make, port)
    assert board.client is None


def test_doctor_passes_sound_boards_and_names_a_small_mtu(air, tmp_path):
    flags = [f"--board={make.name}:{add(air, make).port}" for make in (millennium.MAKE, pegasus.MAKE)]
    checks = lines(doctor, "--data", str(tmp_path), "--seconds", "0", "--bluetooth", *flags)
    assert [each["level"] for each in checks if each["check"] in ("bluetooth", "set-up")] == ["ok"] * 3
    assert [each["check"] for each in checks].count("in-range") == 2
    assert "cut to 20 bytes" in failures(tmp_path, f"--board=chessnut:{add(air, chessnut.MAKE, mtu=23).port}")["mtu"]


@pytest.mark.parametrize(
    ("reason", "words"), [("NO_BLUETOOTH", "plug in an adapter"), ("POWERED_OFF", "switch it on"), ("UNKNOWN", "allow")]
)
def test_doctor_gives_the_cure_for_an_adapter_that_cannot_be_used(air, tmp_path, reason, words):
    air.trouble = BleakBluetoothNotAvailableError("", BleakBluetoothNotAvailableReason[reason])
    assert words in failures(tmp_path, "--board=pegasus:ble:02:00:00:00:AB:01")["bluetooth"]


def test_without_the_extra_it_says_what_to_install(air, monkeypatch):
    monkeypatch.setattr(transports, "find_spec", lambda name: None)
    assert "[bluetooth]" in lines(boards, "--bluetooth")[0]["trouble"]


@pytest.mark.skipif(sys.platform != "linux", reason="bleak's BlueZ backend")
def test_run_on_a_system_with_no_bluetooth_service_says_so(tmp_path):
    done = subprocess.run(
        [*COMMAND, "run", "--console=off", f"--data={tmp_path}", "--board=chessnut:ble:02:00:00:00:AB:01"],
        env=os.environ | {"DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={tmp_path}/no-bus"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "systemctl start bluetooth" in done.stderr
