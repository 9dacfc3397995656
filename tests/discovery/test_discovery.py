import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from firmware_bridge.cli.commands.boards import command as boards
from firmware_bridge_drivers import certabo, chessnut, dgt, discovery, millennium
from firmware_bridge_drivers.certabo import sentio
from firmware_bridge_drivers.dgt.bus_emulator import BusEmulator
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.discovery import Candidate, Finder, finder, holding, listing, probing
from firmware_bridge_drivers.driver import Emulator
from firmware_bridge_drivers.millennium.emulator import MillenniumEmulator
from firmware_bridge_drivers.transports import LinkError
from firmware_bridge_drivers.transports.pty_host import PtyHost
from firmware_bridge_drivers.transports.usb_emulation import emulated_usb

FTDI_MAKES = (dgt.MAKE, dgt.BUS_MAKE, millennium.MAKE)
PING = bytes.fromhex("87 00 00 07")
ASK_SINGLE = b"\x45\x55\x42"


class Stranger(Emulator):
    """A device that is no board. It may chatter, or answer everything with noise."""

    def __init__(self, chatter=b"", answer=b""):
        self._chatter, self._answer = chatter, answer
        self.wake_at_ms = 0 if chatter else None

    def receive(self, data, now_ms):
        return self._answer

    def act(self, action, device=""):
        return b""

    def wake(self, now_ms):
        self.wake_at_ms = now_ms + 50
        return self._chatter


class UsbBoard(DgtEmulator):
    """A single board that powers up in bus mode, as DGT's header says that they all do."""

    def receive(self, data, now_ms):
        return bytes.fromhex("87 00 06 08 01 16") if data == PING else super().receive(data, now_ms)


@pytest.fixture
def host():
    with PtyHost() as host:
        yield host


@pytest.fixture
def usb():
    """No test may see this machine's own USB devices."""
    with emulated_usb() as bus:
        yield bus


def plug(host, emulator, makes=FTDI_MAKES, usb_serial="", socket="1-2"):
    """A candidate, and everything that is written to it."""
    port, written = host.serve(emulator), bytearray()
    port.on_received = written.extend
    return Candidate(port.path, socket, makes, usb_serial), written


def usb_port(device, vendor, product, location):
    return SimpleNamespace(device=device, vid=vendor, pid=product, location=location, serial_number=None)


@contextmanager
def held(path):
    """Another program that has the port open and takes no lock."""
    script = "import os, sys; os.open(sys.argv[1], os.O_RDWR | os.O_NOCTTY); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", script, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        yield other


@pytest.mark.parametrize("portable", [False, True])
def test_every_make_is_recognised_and_hears_only_what_it_must(host, portable):
    ports = {
        "chain": plug(host, BusEmulator(["01025", "01026", "01027"])),
        "chain of one": plug(host, BusEmulator(["01025"]), usb_serial="FT12"),
        "usb board": plug(host, UsbBoard("01025")),
        "deaf to the bus": plug(host, DgtEmulator("00042")),
        "native usb": plug(host, DgtEmulator("00043"), makes=(dgt.MAKE,)),
        "streaming millennium": plug(host, MillenniumEmulator()),
        "quiet millennium": plug(host, MillenniumEmulator(reports=1)),
        "certabo": plug(host, certabo.MAKE.emulator(), makes=(certabo.MAKE, sentio.MAKE)),
        "sentio": plug(host, sentio.MAKE.emulator(), makes=(certabo.MAKE, sentio.MAKE)),
    }
    scan = Finder(lambda: [candidate for candidate, _ in ports.values()], portable=portable).scan(wait_s=None)
    found = {each.candidate: (each.make.name, each.identity) for each in scan.found}
    assert {name: found.get(candidate) for name, (candidate, _) in ports.items()} == {
        "chain": ("dgt-bus", "1-2"),
        "chain of one": ("dgt-bus", "1-2"),
        "usb board": ("dgt", "01025"),
        "deaf to the bus": ("dgt", "00042"),
        "native usb": ("dgt", "00043"),
        "streaming millennium": ("millennium", "1-2"),
        "quiet millennium": ("millennium", "1-2"),
        "certabo": ("certabo", "1-2"),
        "sentio": ("sentio", "1-2"),
    }
    written = {name: bytes(data) for name, (_, data) in ports.items()}
    assert {written["chain"][at] for at in range(0, len(written["chain"]), 4)} == {0x87, 0x91}
    assert written["native usb"].replace(ASK_SINGLE, b"") == b""
    assert written["deaf to the bus"].startswith(PING * 2 + ASK_SINGLE)
    assert written["quiet millennium"].startswith(PING * 2 + ASK_SINGLE * 2 + millennium.codec.command("V"))
    assert written["streaming millennium"] == written["certabo"] == b""


def test_devices_that_are_no_boards_are_reported_once_and_left_alone(host):
    talker, to_talker = plug(host, Stranger(chatter=b"$GPGGA,123519,4807.038,N\r\n" * 4))
    garbler, to_garbler = plug(host, Stranger(answer=b"\x87\x00\x06\x00\x01\x55"))
    mute, to_mute = plug(host, Stranger())
    clock = SimpleNamespace(now_s=0)
    finder = Finder(lambda: [talker, garbler, mute], lambda: clock.now_s)
    assert finder.scan(wait_s=None).no_board == [talker, garbler, mute]
    assert (to_talker, to_garbler) == (b"", PING * 2)

    before = bytes(to_mute)
    assert finder.scan(wait_s=None) == discovery.Scan()
    assert to_mute == before
    clock.now_s = 1000
    assert finder.scan(wait_s=None) == discovery.Scan()
    assert (to_talker, to_mute) == (b"", before + PING * 2)


def test_a_chain_that_gets_power_later_is_found_and_a_port_in_use_is_not_touched(host, monkeypatch):
    monkeypatch.setattr(probing, "LISTEN_S", 0.01)
    chain = BusEmulator(["00001", "00002"])
    port = host.serve(chain)
    port.silent = True
    candidate, clock = Candidate(port.path, "1-2", (dgt.MAKE, dgt.BUS_MAKE)), SimpleNamespace(now_s=0)
    finder = Finder(lambda: [candidate], lambda: clock.now_s)
    assert finder.scan(wait_s=None).no_board == [candidate]
    port.silent, clock.now_s = False, 11
    assert [found.make for found in finder.scan(wait_s=None).found] == [dgt.BUS_MAKE]
    assert finder.scan(in_use={port.path}, wait_s=None) == discovery.Scan()


def test_a_slow_probe_is_reported_by_a_later_scan(host, monkeypatch):
    candidate, _ = plug(host, DgtEmulator(), makes=(dgt.MAKE,))
    go, run = threading.Event(), probing.Probe.run
    monkeypatch.setattr(probing.Probe, "run", lambda *arguments, **options: go.wait() and run(*arguments, **options))
    finder = Finder(lambda: [candidate])
    assert finder.scan(wait_s=0).found == []
    go.set()
    assert len(finder.scan(wait_s=None).found) == 1


def test_a_port_that_another_program_holds_is_never_written_to(host):
    candidate, written = plug(host, DgtEmulator(), makes=(dgt.MAKE,))
    clock = SimpleNamespace(now_s=0)
    finder = Finder(lambda: [candidate], lambda: clock.now_s)
    with held(candidate.port) as other:
        with pytest.raises(LinkError, match=f"in use by python.*process {other.pid}"):
            discovery.probe(candidate)
        assert [error.cause for _, error in finder.scan(wait_s=None).troubles] == ["busy"]
        clock.now_s = 10
        assert finder.scan(wait_s=None).troubles == []
        assert written == b""
    clock.now_s = 20
    assert finder.scan(wait_s=None).found


def test_the_far_end_of_a_pseudo_terminal_is_no_rival(host):
    script = "import os, sys; print(os.ttyname(os.openpty()[1]), flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as far:
        path = far.stdout.readline().strip()
        assert discovery.holders([path, host.serve(Stranger()).path, os.devnull, "usb", "socket://host:1"]) == {}


def test_a_lock_file_names_a_holder_whose_files_cannot_be_seen(host, tmp_path, monkeypatch):
    path = host.serve(Stranger()).path
    monkeypatch.setattr(holding, "LOCKS", tmp_path)
    lock = tmp_path / f"LCK..{os.path.basename(os.path.realpath(path))}"
    lock.write_text(f"{os.getppid():10}\n")
    assert [holder.pid for holder in discovery.holders([path])[path]] == [os.getppid()]
    lock.write_text("999999999\n")
    assert discovery.holders([path]) == {}


def test_other_systems_ask_lsof_and_windows_asks_nobody(host, tmp_path, monkeypatch):
    path = host.serve(Stranger()).path
    lsof = tmp_path / "lsof"
    lsof.write_text(f"#!/bin/sh\nprintf 'p77\\ncLiveChess\\nf5\\nn{os.path.realpath(path)}\\n'\n")
    lsof.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(holding, "sys", SimpleNamespace(platform="darwin"))
    assert discovery.holders([path]) == {path: [(77, "LiveChess")]}
    monkeypatch.setattr(holding, "sys", SimpleNamespace(platform="win32"))
    assert discovery.holders([path]) == {}


def test_only_fitting_usb_ids_are_candidates(usb, monkeypatch):
    ports = [
        usb_port("COM7", 0x0403, 0x6001, "1-3:x.0"),
        usb_port("/dev/cu.usbmodem1", 0x045B, 0x8111, None),
        usb_port("/dev/ttyNONE1", 0x10C4, 0xEA60, "1-1.4:1.0"),
        usb_port("/dev/ttyNONE2", 0x239A, 0x0001, "1-5"),
        usb_port("/dev/ttyNONE3", None, None, None),
    ]
    monkeypatch.setattr(listing.list_ports, "comports", lambda: ports)
    assert [(each.port, each.socket, [make.name for make in each.makes]) for each in discovery.candidates()] == [
        ("/dev/ttyNONE1", "1-1.4", ["certabo", "sentio"]),
        ("COM7", "1-3", ["dgt", "dgt-bus", "millennium"]),
        ("/dev/cu.usbmodem1", "cu.usbmodem1", ["dgt"]),
    ]


def test_a_missing_libusb_matters_only_if_such_a_board_is_attached(tmp_path, monkeypatch):
    import usb.core

    def no_library(**_):
        raise usb.core.NoBackendError

    monkeypatch.setattr(usb.core, "find", no_library)
    monkeypatch.setattr(listing.list_ports, "comports", list)
    monkeypatch.setattr(listing, "USB_DEVICES", tmp_path)
    assert Finder().scan(wait_s=None) == discovery.Scan()
    (tmp_path / "3-1").mkdir()
    (tmp_path / "3-1/idVendor").write_text("2d80\n")
    (tmp_path / "3-1/idProduct").write_text("8001\n")
    [(_, error)] = Finder().scan(wait_s=None).troubles
    assert "libusb" in str(error)


def test_the_boards_command_lists_what_to_pass_to_run(host, usb, monkeypatch):
    port = host.serve(DgtEmulator("01025")).path
    usb.attach(chessnut.MAKE, host.serve(chessnut.MAKE.emulator()).path)
    usb.attach(chessnut.MAKE, host.serve(chessnut.MAKE.emulator()).path).permitted = False
    monkeypatch.setattr(listing.list_ports, "comports", lambda: [usb_port(port, 0x045B, 0x8111, "1-2")])
    lines = CliRunner().invoke(boards).output.splitlines()
    assert lines[1].split()[:2] == ["0-1", "chessnut:usb:0-1"]
    assert lines[2].split()[:3] == ["01025", f"dgt:{port}", "1-2"]
    assert "permission denied" in lines[3]
    rows = [json.loads(line) for line in CliRunner().invoke(boards, ["--json"]).output.splitlines()]
    assert [(row["driver"], row["serial"]) for row in rows] == [("chessnut", None), ("dgt", "01025"), (None, None)]


def test_the_boards_command_says_when_there_are_none(usb, monkeypatch):
    monkeypatch.setattr(listing.list_ports, "comports", list)
    result = CliRunner().invoke(boards, ["--lang", "es"])
    assert (result.exit_code, result.output.splitlines()[0]) == (0, "No se encontró ningún tablero.")


def test_boards_keeps_an_address_apart_from_a_serial_number(host, monkeypatch):
    chain, _ = plug(host, BusEmulator(["23946", "01025"]), makes=(dgt.BUS_MAKE,), usb_serial="FT12")
    monkeypatch.setattr(finder, "candidates", lambda: [chain])
    lines = CliRunner().invoke(boards).stdout.splitlines()
    assert [line.split("  ")[0] for line in lines[1:]] == ["23946", "address 01025"]
