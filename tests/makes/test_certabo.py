import json

import chess
import pytest

from firmware_bridge_drivers.certabo import MAKE, codec
from firmware_bridge_drivers.certabo.calibration import MOST_CHIPS, Calibration
from firmware_bridge_drivers.driver import Calibrate, Light
from firmware_bridge_drivers.placement import START
from tests.makes.listening import Listener, after, gaps, placements, started, turned
from tests.support import SHARED, firmware_bridge

NO_E2 = "rnbqkbnr/pppppppp/8/8/8/8/PPPP1PPP/RNBQKBNR"
NOISE = "118 144 181 62 197"
SPARES = {"d3": "48 0 9 9 1", "d6": "48 0 9 9 2"}


class Set:
    """Thirty-two chips that follow the pieces, written out as the maker's software reads them."""

    def __init__(self, prefix="48 0 248", flipped=False):
        self.chips = {
            chess.SQUARE_NAMES[square]: f"{prefix.format(square)} {square} 7"
            for square in chess.BaseBoard().piece_map()
        }
        self.flipped = flipped

    def move(self, *ucis):
        for uci in ucis:
            self.chips[uci[2:]] = self.chips.pop(uci[:2])
        return self.frame()

    def frame(self, **readings):
        names = [file + rank for rank in "87654321" for file in "abcdefgh"]
        chips = self.chips | readings
        numbers = [chips.get(name) or "0 0 0 0 0" for name in (names[::-1] if self.flipped else names)]
        return f":{' '.join(numbers)} \r\n".encode()


def hear(*reads, memory=None):
    return Listener(MAKE, memory, every_ms=240).hear(*reads)


def taught(pieces):
    """The memory of a board on which a game has been played."""
    return hear(pieces.frame(), pieces.move("e2e4"), pieces.move("e7e5")).memory


def replayed(tmp_path, frames, every_s=0.24):
    lines = [f"{number * every_s:.2f} bytes {frame.hex(' ')}" for number, frame in enumerate(frames)]
    (tmp_path / "certabo.trace").write_text("\n".join(["driver certabo", *lines]))
    done = firmware_bridge("replay", tmp_path / "certabo.trace", "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def at_rest():
    return [f":{line} \r\n".encode() for line in (SHARED / "captures/certabo-at-rest.txt").read_text().splitlines()]


@pytest.mark.shared
@pytest.mark.parametrize("first", range(0, 32, 5))
def test_the_recording_at_rest_is_one_start_position(at_rest, first):
    listener = hear(*at_rest[first:], *at_rest * 3)
    assert (placements(listener), gaps(listener), len(listener.raw)) == ([START], [], 1)
    assert len(Calibration(listener.memory).pieces) == 32


@pytest.mark.shared
def test_the_recording_at_rest_gives_a_game_and_no_touch(at_rest, tmp_path):
    types = [record["type"] for record in replayed(tmp_path, at_rest)]
    assert types.count("game") == 1
    assert not {"touch", "finding", "move"} & set(types)


@pytest.mark.shared
def test_no_recorded_noise_passes_for_the_piece_that_was_lifted(at_rest):
    read = {chip for frame in at_rest for chip in codec.chips_of(codec.Decoder().feed(frame)[0])[16:48]}
    assert len(read - {codec.NO_CHIP}) == 252
    pieces = Set("3 0 84")
    frames = [frame for chip in read for frame in (pieces.frame(e2=" ".join(map(str, chip))), pieces.frame())]
    assert placements(hear(pieces.frame(), *frames)) == [START, *[NO_E2, START] * len(read)]


@pytest.mark.parametrize(
    "write",
    [
        lambda frame: frame.replace(b" \r\n", b"\r\n"),
        lambda frame: b"\n".join(frame[first : first + 64] for first in range(0, len(frame), 64)),
        lambda frame: frame + b"L\r\n",
        lambda frame: frame.replace(b" \r\n", b"L\r\n"),
        lambda frame: frame[400:] + frame,
    ],
    ids=["no last space", "line feeds", "letter on a line", "letter after the frame", "cut first frame"],
)
def test_lines_as_boards_write_them(write):
    pieces = Set()
    listener = hear(write(pieces.frame()), write(pieces.move("e2e4")))
    assert (placements(listener), gaps(listener)) == ([START, after("e4")], [])


@pytest.mark.parametrize("spoil", [(b" 7 ", b" "), (b" 7 ", b" 7 7 "), (b"248", b"256"), (b":", b""), (b"48", b"4x")])
def test_a_line_with_a_fault_is_no_frame(spoil):
    assert [message.kind for message in codec.Decoder().feed(Set().frame().replace(*spoil, 1))] == ["garbage"]


def test_a_lift_of_one_frame_lasts_one_frame_even_under_noise():
    pieces = Set()
    listener = hear(pieces.frame(), pieces.frame(e2=NOISE), pieces.frame())
    assert [t_ms for t_ms, _ in listener.history] == [240, 480, 720]


@pytest.mark.parametrize("misread", ["48 0 248 23 19", "48 0 239 12 7", "48 0 30 12 6"])
def test_a_misread_piece_stays_where_it_is(misread):
    pieces = Set()
    assert placements(hear(pieces.frame(), pieces.frame(e2=misread), pieces.frame())) == [START]


def test_an_untaught_piece_does_not_pass_for_the_one_it_took():
    pieces = Set()
    listener = hear(pieces.frame(), pieces.move("d2d4"), *[pieces.frame(e2="48 0 248 99 99")] * 2)
    assert listener.squares[chess.E2] == "."


def test_chips_that_have_nothing_in_common_are_learnt_once_they_are_steady():
    pieces = Set("{0} 1 {0}")
    assert placements(hear(*[pieces.frame()] * 2)) == []
    assert placements(hear(*[pieces.frame()] * 3)) == [START]


def test_noise_does_not_complete_a_start_position():
    pieces = Set()
    pieces.move("e2e4")
    listener = hear(*(pieces.frame(e2=f"{number} 200 1 2 3") for number in range(1, 60)))
    assert (placements(listener), listener.memory) == ([], {})
    assert ["start position" in gap.detail for gap in gaps(listener)] == [True]


def test_a_saved_calibration_reads_a_game_in_progress():
    pieces = Set()
    memory = taught(pieces)
    assert placements(hear(pieces.move("g1f3"), memory=memory)) == [after("e4", "e5", "Nf3")]


def test_a_wrong_set_up_is_reported_and_not_learnt():
    pieces = Set()
    listener = hear(*[pieces.move("d1d4", "e1d1", "d4e1")] * 10, memory=taught(Set()))
    assert (placements(listener), listener.memory) == (["rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBKQBNR"], {})


def test_a_known_set_turned_round_is_reported_turned():
    listener = hear(*[Set(flipped=True).frame()] * 10, memory=taught(Set()))
    assert (placements(listener), listener.memory) == ([turned(START)], {})


@pytest.mark.parametrize("opening", ["e2e4", "g1f3", "a2a3"])
def test_a_board_first_seen_turned_round_is_put_right_by_the_first_move(opening, tmp_path):
    pieces = Set(flipped=True)
    frames = [pieces.frame()] * 12
    for uci in (opening, "e7e5", "b1c3", "d8h4"):
        frames += [pieces.frame(**{uci[:2]: None})] * 2 + [pieces.move(uci)] * 10
    records = replayed(tmp_path, frames)
    assert [each["uci"] for each in records if each["type"] == "move"] == [opening, "e7e5", "b1c3", "d8h4"]
    assert not [each for each in records if each["type"] == "finding"]
    assert placements(hear(Set().frame(), memory=hear(*frames).memory)) == [START]


def test_black_toying_with_a_pawn_before_the_first_move_does_no_lasting_harm():
    pieces = Set()
    listener = hear(pieces.frame(), pieces.move("e7e6"), pieces.move("e6e7"), pieces.move("e2e4"), pieces.move("e7e5"))
    assert placements(listener)[-3:] == [START, after("e4"), after("e4", "e5")]
    assert Calibration(listener.memory).is_sure


def test_once_the_sides_are_known_black_moving_first_is_black_moving_first():
    pieces = Set()
    listener = hear(pieces.frame(), pieces.move("e7e5"), memory=taught(Set()))
    assert listener.squares[chess.E5] == "p"


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("known", [False, True])
def test_spare_queens_are_taught_on_d3_and_d6_and_are_no_part_of_the_position(flipped, known):
    pieces, seen = Set(flipped=flipped), turned if flipped else str
    listener = hear(*[pieces.frame(**SPARES)] * 4, memory=taught(Set()) if known else None)
    assert placements(listener) == [seen(START)]
    listener.hear(pieces.frame(a8=SPARES["d3"], a1=SPARES["d6"]))
    assert placements(listener)[-1] == seen("Qnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/qNBQKBNR")


def test_a_replacement_piece_and_a_second_set_are_learnt_at_the_start_position():
    listener = hear(*[Set().frame(e2="1 2 3 4 5")] * 3, memory=taught(Set()))
    assert placements(listener)[-1] == START
    listener.hear(*[Set("3 0 84").frame()] * 3)
    assert (placements(listener)[-1], len(Calibration(listener.memory).pieces)) == (START, 65)


def test_calibrating_mends_what_a_wrong_first_set_up_taught():
    listener = hear(Set().move("d1d4", "e1d1", "d4e1"), Set().frame())
    assert placements(listener)[-1].endswith("RNBKQBNR")
    listener.driver.command("", Calibrate(), listener.now_ms)
    assert placements(listener.hear(*[Set().frame()] * 3))[-1] == START


def test_the_table_is_bounded_and_keeps_the_newest_set():
    listener = hear(*(frame for number in range(20) for frame in [Set(f"9 9 {number}").frame()] * 3))
    assert (len(Calibration(listener.memory).pieces), placements(listener)[-1]) == (MOST_CHIPS, START)


def test_a_damaged_memory_is_learnt_again():
    memory = taught(Set())
    memory["chips"] = memory["chips"][30:] + " Qzz X0102030405 é"
    assert placements(hear(*[Set().frame()] * 3, memory=memory))[-1] == START


def test_a_board_that_senses_only_occupancy_is_named_as_such():
    listener = hear(*[b":255 255 0 0 0 0 255 255\r\n"] * 5)
    assert (placements(listener), ["occupied" in gap.detail for gap in gaps(listener)]) == ([], [True])


def test_lights_as_in_the_makers_example():
    assert codec.light(frozenset({chess.E2, chess.E4})) == bytes([0, 0, 0, 0, 16, 0, 16, 0])
    assert codec.light(frozenset({chess.A8})) == bytes([1, 0, 0, 0, 0, 0, 0, 0])


def test_a_board_that_says_it_has_colour_leds_gets_their_message():
    bench = started(MAKE)
    bench.inject(b"D\r\n")
    bench.command(Light(frozenset({chess.H1})))
    bench.run(1000)
    message = bench.writes[-1]
    assert (len(message), message[:2], message[-2:]) == (247, b"\xff\x55", b"\r\n")
    assert [at for at, value in enumerate(message[2:-2]) if value] == [2, 5, 29, 32]
