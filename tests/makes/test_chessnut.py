import json

import chess
import pytest

from firmware_bridge_drivers.chessnut import MAKE, codec
from firmware_bridge_drivers.placement import START
from tests.makes.listening import Listener, after, gaps, placements, started
from tests.support import SHARED, firmware_bridge

# A Chessnut Go over Bluetooth, from the tests of NicholasBM/chessnut-bridge.
REAL_GO = bytes.fromhex("0124 20800500 44044044 00000000 00050000 03a70000 03007700 07000c77 06009060 4d000000")
NIBBLES = dict(zip("qkbpnRPrBNQK", "123456789abc", strict=True))
"""As in the maker's SDK."""
BATTERY = bytes.fromhex("2a 02 64 01")


def report(placement, size=63, length=0x3D, counter=b"\x4d\0\0\0", padding=b"\0"):
    board = chess.BaseBoard(placement)
    digits = [NIBBLES.get(str(board.piece_at(square)), "0") for square in range(63, -1, -1)]
    squares = bytes.fromhex("".join(high + low for low, high in zip(digits[::2], digits[1::2], strict=True)))
    return (bytes([1, length]) + squares + counter).ljust(size, padding)[:size]


def pieces(data, size):
    return [data[first : first + size] for first in range(0, len(data), size)]


GAME = [START, after("e4"), after("e4", "d5"), after("e4", "d5", "exd5")]


def test_a_report_from_a_real_board():
    assert placements(Listener(MAKE).hear(REAL_GO)) == ["3nr1k1/ppp2ppp/8/5n2/4NP1b/2PP3b/PP1K3P/R1B4R"]


def test_the_emulator_sends_the_start_position_as_other_drivers_expect_it():
    bench = started(MAKE)
    assert bench.writes[0] == bytes.fromhex("21 01 00")
    assert bench.received[0][1][:34] == bytes.fromhex("013d 58233185 44444444" + "00" * 16 + "77777777 a6c99b6a")


def test_lights():
    assert codec.light(frozenset({chess.E2, chess.E4})) == bytes.fromhex("0a08 00000000 08000800")
    assert codec.light(frozenset({chess.A8, chess.H1})) == bytes.fromhex("0a08 80000000 00000001")


@pytest.mark.parametrize("cut", [1, 5, 34, 64, 128, 1000])
@pytest.mark.parametrize("length", [0x24, 0x3D])
@pytest.mark.parametrize("size", [34, 38, 63, 64, 65])
@pytest.mark.parametrize("padding", [b"\0", b"\xa5"])
def test_reports_of_every_size_cut_or_joined(size, length, cut, padding):
    stream = b"".join(report(each, size, length, padding=padding) for each in GAME)
    listener = Listener(MAKE, every_ms=500).hear(*pieces(stream, cut))
    assert (placements(listener), gaps(listener)) == (GAME, [])


@pytest.mark.parametrize("counter", ["01240000", "013d0000", "00012400", "00000120", "00000001"])
@pytest.mark.parametrize(("size", "length"), [(38, 0x24), (38, 0x3D), (63, 0x3D), (64, 0x24), (65, 0x3D)])
@pytest.mark.parametrize("joined", [False, True])
def test_a_counter_that_spells_a_header_is_no_frame(counter, size, length, joined):
    reports = [report(each, size, length, bytes.fromhex(counter)) for each in GAME]
    listener = Listener(MAKE, every_ms=500).hear(*([b"".join(reports)] if joined else reports))
    assert (placements(listener), gaps(listener)) == (GAME, [])


def test_pieces_that_spell_a_header_are_pieces():
    placement = "8/8/8/8/8/8/8/K3kp1q"
    assert b"\x01\x24" in report(placement)[2:34]
    stream = b"".join(report(each, 38, 0x24) for each in (START, START, placement, START))
    assert placements(Listener(MAKE).hear(stream)) == [START, placement, START]


@pytest.mark.parametrize("reply", [BATTERY, BATTERY.ljust(64, b"\0"), bytes.fromhex("23 01 00")])
@pytest.mark.parametrize("size", [38, 63, 64])
def test_other_reports_are_no_garbage(reply, size):
    listener = Listener(MAKE, every_ms=2000).hear(report(START, size), reply, reply, report(GAME[1], size))
    assert (placements(listener), gaps(listener)) == (GAME[:2], [])


def test_an_undefined_piece_code_spoils_its_frame():
    spoilt = report(START).replace(b"\x44", b"\x4e", 1)
    listener = Listener(MAKE, every_ms=2000).hear(report(START), spoilt, report(GAME[1]))
    assert (placements(listener), len(gaps(listener))) == (GAME[:2], 1)


def test_a_report_cut_short_is_not_completed_by_the_next():
    listener = Listener(MAKE).hear(report(START, 38, 0x24)[:12], report(GAME[1], 38, 0x24))
    assert placements(listener) == [GAME[1]]


@pytest.mark.shared
def test_the_recorded_game(tmp_path):
    recorded = (SHARED / "captures/chessnut-air-game.fens").read_text().split()
    assert placements(Listener(MAKE).hear(*map(report, recorded))) == recorded
    lines = [f"{number * 0.4:.1f} bytes {report(each).hex(' ')}" for number, each in enumerate(recorded)]
    (tmp_path / "air.trace").write_text("\n".join(["driver chessnut", *lines]))
    records = [
        json.loads(line) for line in firmware_bridge("replay", tmp_path / "air.trace", "--json").stdout.splitlines()
    ]
    moves = [each["uci"] for each in records if each["type"] == "move"]
    assert moves == (SHARED / "captures/chessnut-air-game.uci").read_text().split()
    assert not [each for each in records if each.get("alert")]
