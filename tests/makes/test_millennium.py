"""Literal bytes are from the protocol document, from a real board's log in python-mchess, or worked out by hand."""

import chess
import pytest

from firmware_bridge_drivers.millennium import MAKE, codec
from firmware_bridge_drivers.millennium.emulator import MillenniumEmulator
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import Described
from tests.makes.listening import Listener, a8_first, gaps, placements, started, turned

CABLE_RIGHT = b"sRNBKQBNRPPPPPPPP................................pppppppprnbkqbnr73"
CABLE_LEFT = b"srnbqkbnrpppppppp................................PPPPPPPPRNBQKBNR73"


def plain(data):
    return bytes(byte & 0x7F for byte in data)


def status(placement):
    body, check = b"s" + a8_first(placement).encode(), 0
    for byte in body:
        check ^= byte
    return body + f"{check:02X}".encode()


def described(watcher):
    return [each for each in watcher.readings if isinstance(each, Described)][-1]


def test_commands_carry_odd_parity_and_a_checksum():
    assert codec.command("V") == bytes.fromhex("d6 b5 b6")
    assert codec.command("W", 2, 4) == bytes.fromhex("57 b0 32 b0 34 b5 31")
    assert [plain(codec.command(letter)) for letter in "SX"] == [b"S53", b"X58"]


def test_the_version_reply_of_a_real_board():
    listener = Listener(MAKE).hear(bytes.fromhex("76 b0 31 b0 b3 37 34"), CABLE_LEFT)
    assert described(listener).model == "ChessLink 1.3"


def test_either_cable_side_is_reported_as_the_board_has_it():
    assert placements(Listener(MAKE).hear(CABLE_LEFT, CABLE_RIGHT)) == [START, turned(START)]


def test_the_eone_need_not_keep_parity():
    assert placements(Listener(MAKE).hear(bytes(byte | 0x80 for byte in CABLE_LEFT))) == [START]


def test_a_bad_checksum_costs_only_its_frame():
    spoilt = CABLE_RIGHT.replace(b"Q", b"K")
    assert placements(Listener(MAKE).hear(spoilt + CABLE_LEFT[:30] + CABLE_LEFT)) == [START]


def test_bishops_are_no_checksum_and_a_rook_is_no_reply():
    placement = "rBBBBBBk/8/8/8/8/8/8/K2rBBBB"
    listener = Listener(MAKE, every_ms=0).hear(*(bytes([byte]) for byte in status(placement) * 2))
    assert (placements(listener), listener.raw) == ([placement], [status(placement)])


@pytest.mark.parametrize(
    ("square", "leds"), [(chess.A8, {1, 2, 10, 11}), (chess.A1, {8, 9, 17, 18}), (chess.H1, {71, 72, 80, 81})]
)
def test_leds_are_numbered_as_in_the_document(square, leds):
    text = plain(codec.light(frozenset({square})))
    assert (text[:1], len(text)) == (b"L", 167)
    assert {number for number, pattern in enumerate(bytes.fromhex(text[3:-2].decode()), 1) if pattern} == leds


def test_fit_settings_are_never_written():
    bench = started(MAKE, MillenniumEmulator(scan=49))
    assert (bench.emulator.eeprom_writes, described(bench).capabilities.scan_ms) == (0, 100)


@pytest.mark.parametrize("reports", range(1, 8))
def test_unfit_settings_are_written_once(reports):
    emulator = MillenniumEmulator(scan=255, reports=reports)
    for _ in range(3):
        emulator.wake_at_ms = 0
        bench = started(MAKE, emulator)
    assert (emulator.eeprom_writes, emulator.eeprom[1], emulator.eeprom[2]) == (2, 20, 0)
    assert (placements(bench), described(bench).capabilities.scan_ms) == ([START], 41)


class Performance(MillenniumEmulator):
    def _obey(self, letter, values, now_ms):
        reply = super()._obey(letter, values, now_ms)
        return b"" if letter in "LXW" else reply


def test_the_performance_need_not_acknowledge():
    bench = started(MAKE, Performance(reports=7))
    assert (bench.emulator.eeprom_writes, placements(bench), gaps(bench)) == (1, [START], [])


class Stubborn(MillenniumEmulator):
    def _obey(self, letter, values, now_ms):
        return super()._obey(letter, bytes([0x20, 0]) if letter == "W" else values, now_ms)


def test_a_board_that_keeps_its_settings_is_polled_and_not_written_again():
    bench = started(MAKE, Stubborn(reports=1))
    bench.start()
    bench.run(5000)
    bench.put(chess.E2, None, 300)
    assert (bench.emulator.eeprom_writes, bench.squares[chess.E2], gaps(bench)) == (1, ".", [])


def test_the_emulator_ignores_bad_parity_and_bad_checksums():
    emulator = MillenniumEmulator()
    assert emulator.receive(b"V56" + bytes.fromhex("d6 b5 37"), 0) == b""
    assert emulator.receive(bytes.fromhex("d6 b5 b6"), 0) == bytes.fromhex("76 b0 31 b0 b3 37 34")
    assert plain(emulator.wake(0)) == CABLE_LEFT
