"""Boards that sense only whether a square is occupied."""

import re

import chess
import pytest

from firmware_bridge.feeds.finality import Finality
from firmware_bridge.model.records import Finding
from firmware_bridge_drivers.placement import to_placement, to_squares, without_names
from tests.referee.scenes import PROMOTES, TAKES, Scene

TWO_VICTIMS = "4k3/p7/8/3p1p2/4P3/8/P7/4K3 w - - 0 1"
QUEENS = "6k1/p5p1/5q2/4P3/8/8/P7/1K2Q3 b - - 0 1"
KNIGHT = "4k3/p7/8/8/3p4/5N2/P7/4K3 w - - 0 1"
BISHOP = "4k3/p7/8/8/6P1/5b2/P7/K7 b - - 0 1"


def nameless(words, fen=chess.STARTING_FEN):
    """`e2e4` lifts from one square and fills another, with no name."""
    return Scene("nameless " + unnamed(words), fen)


def unnamed(words):
    return re.sub(r"\b([a-h][1-8])([a-h][1-8])\b", r"\1- \2?", words)


def board(fen):
    return "board:" + to_placement(without_names(to_squares(fen.split()[0])))


def questions(scene):
    latest = {each.id: each for each in scene.of(Finding)}
    return [each.key for each in latest.values() if each.question and each.active]


def inferred(scene):
    return [move.uci for move in scene.game.moves if move.inferred]


@pytest.mark.parametrize(
    ("words", "fen", "moves"),
    [
        pytest.param("d5- e4d5 3 d5- d8d5", TAKES, "e4d5 d8d5", id="captures that are seen"),
        pytest.param(
            "e4- d8- 0.1 d5- 0.1 d5? 0.1 d5- 0.1 d5? 3 b1c3", TAKES, "e4d5 d8d5 b1c3", id="as fast as flicker"
        ),
        pytest.param("e4- 3 d5- d8- 40 d5? 3 b1c3", TAKES, "e4d5 d8d5 b1c3", id="a long think with both in hand"),
        pytest.param("e4- 3 g8f6", TAKES, "e4d5 g8f6", id="a capture that is not"),
        pytest.param("e4- 3 d8- 3 b1c3", TAKES, "e4d5 d8d5 b1c3", id="nor is the recapture"),
        pytest.param("e2e4 c7c5 d2d4 0.2 c5-", chess.STARTING_FEN, "e2e4 c7c5 d2d4 c5d4", id="and it is the last"),
        pytest.param("e4- 0.2 e5? 0.2 e5- 0.1 g8- 0.2 f6? B", TAKES, "e4d5 g8f6", id="the victim shows next door"),
        pytest.param("e4- 0.2 e5? W 0.1 e5- 0.6 g8f6 B", TAKES, "e4d5 g8f6", id="even during the press"),
        pytest.param(
            "f6- 0.1 e1- 0.3 h4? 3 g7g6 3 h4h7", QUEENS, "f6e5 e1h4 g7g6 h4h7", id="the landing is the reply's"
        ),
        pytest.param("f6- 0.1 e1- 0.3 h4? 3 g7g6 3 e5e6", QUEENS, "f6h4 e1h4 g7g6 e5e6", id="or it is not"),
        pytest.param(
            "f3- 0.1 e2? 0.1 e2- 0.1 d1? 0.1 d1- 5 a2a3 3 a7a6 3 g4g5", BISHOP, "f3d1 a2a3 a7a6 g4g5", id="off centre"
        ),
        pytest.param("a7- b8- b8? 3 h7g6 3 b8b1", PROMOTES, "a7b8q h7g6 b8b1", id="promotion"),
        pytest.param("a7a8 3 h7g6 3 a8c7", PROMOTES, "a7a8n h7g6 a8c7", id="later play shows an under-promotion"),
        pytest.param(
            "e7e5 3 e2e4 3 b8c6", chess.STARTING_FEN, "d2d4 d7d5 g1f3", id="the board stands the other way round"
        ),
        pytest.param("0.1 h1- 0.1 h1? " * 40 + "e4- 3 g8f6", TAKES, "e4d5 g8f6", id="a square chatters"),
    ],
)
def test_the_game_is_recorded_and_nobody_is_called(words, fen, moves):
    scene = nameless(words, fen)
    assert (scene.moves, scene.called) == (moves, [])


def test_a_touch_is_alerted_and_says_that_the_piece_was_inferred():
    scene = nameless("e2e4 W e7e5 B 3 g1- 2 g1? 2 d2d4 W")
    assert scene.called == ["touch-move 4.3.1"]
    assert "unnamed" in scene.alerts[0].limits


def test_a_released_piece_is_bound_though_it_goes_on_to_capture_unseen():
    scene = nameless("f3h4 5 h4- 3 a7a6 3 a2a3", KNIGHT)
    assert (scene.moves, scene.called) == ("f3d4 a7a6 a2a3", ["released-piece 4.7"])


def test_a_pressed_move_that_is_changed_to_an_unseen_capture_is_an_offence():
    scene = nameless("e4e5 W 1 e5- 40 d8- B 3 b1c3 W", TAKES)
    assert (scene.moves, scene.called) == ("e4d5 d8d5 b1c3", ["released-piece 4.7"])


def test_a_pawn_that_landed_unsensed_has_not_captured_too():
    scene = nameless("a2a3 3 h5- 3 e1e2 3 e8d8 3 a3a4 20 d8c8", "4k3/8/8/7p/8/6P1/P7/4K3 w - - 0 1")
    assert (scene.moves, scene.called) == ("a2a3 h5h4 e1e2 e8d8 a3a4 d8c8", [])


def test_a_promotion_is_followed_after_a_check_that_nobody_noticed():
    scene = nameless("h1a1 3 d4f5 3 g7g8 3 a4b4 3 g8g2", "8/6P1/8/8/k2n4/8/7K/7R w - - 0 1")
    assert (scene.moves, scene.called) == ("h1a1 d4f5! g7g8q a4b4 g8g2", ["illegal-move 7.5.1"])


def test_the_promoted_piece_is_marked_and_asked_about():
    scene = nameless("a7a8", PROMOTES)
    assert (inferred(scene), questions(scene)) == (["a7a8q"], ["in-doubt"])


@pytest.mark.parametrize(("later", "taken"), [("d5d4", "e4f5"), ("f5f4", "e4d5")])
@pytest.mark.parametrize("restart", [False, True])
def test_later_play_shows_which_pawn_was_taken(later, taken, restart):
    scene = nameless("e4- 3 a7a6 3 a2a3", TWO_VICTIMS)
    assert (len(inferred(scene)), questions(scene)) == (1, ["in-doubt"])
    if restart:
        scene.restart().play(board(scene.game.fen))
    scene.play(unnamed(f"{later} 3 a3a4"))
    assert (scene.moves, scene.called, questions(scene)) == (f"{taken} a7a6 a2a3 {later} a3a4", [], [])


def test_captures_that_lead_to_the_same_position_stay_marked():
    scene = nameless("b5- 3 b7- 3 e1e2", "4k3/1p6/p1p5/1P6/8/8/8/4K3 w - - 0 1")
    assert (len(inferred(scene)), questions(scene)) == (2, ["guessed"])


def test_a_capture_that_a_late_landing_refuted_does_not_come_back():
    scene = nameless("f3- 20 e4? 3 a2a3 3 a7a6 3 a3a4 3 e4- 3 g4g5 3 a6a5", BISHOP.replace("P7/K7", "P1P5/K7"))
    assert scene.moves == "f3e4 a2a3 a7a6 a3a4 e4c2 g4g5 a6a5"


def test_feeds_hold_back_the_moves_in_doubt():
    def final(scene):
        finality = Finality()
        for record in scene.records:
            finality.apply(record)
        return finality.plies(scene.game, scene.now_ms / 1000)

    scene = nameless("a2a3 3 a7a6 3 e4- 3 a6a5 3 a3a4", TWO_VICTIMS)
    assert final(scene) == 2
    assert final(scene.play(unnamed("d5d4 3 e1e2"))) == 7


def test_moves_made_in_a_gap_are_marked_and_asked_about():
    scene = nameless("e2e4 3 gap 5 " + board("rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R"))
    assert (scene.moves, inferred(scene), questions(scene)) == ("e2e4 e7e5 g1f3", ["e7e5", "g1f3"], ["guessed"])


@pytest.mark.parametrize(
    "ending",
    [
        pytest.param("e4- e1- e4? e8- d5?", id="a pawn is cleared first"),
        pytest.param("e1- e4- e4? e8- d5?", id="with the king in the other hand"),
        pytest.param("a3a2 c6b8 f3g1 3 d2d4 3 d7d5 3 e4- e1- e4? e8- d5- d5?", id="after analysis"),
    ],
)
def test_the_kings_give_the_result(ending):
    scene = nameless(f"e2e4 W 3 e7e5 B 3 g1f3 W 3 b8c6 B 3 a2a3 W 30 {ending}")
    assert (scene.moves, scene.result, scene.called) == ("e2e4 e7e5 g1f3 b8c6 a2a3", "1-0", [])


@pytest.mark.parametrize(
    ("fen", "words", "moves", "result"),
    [
        pytest.param(
            "8/8/8/1Pk4p/8/3K4/7P/8 b - - 6 63", "c5- 25 b5- d4? d3- e4?", "c5b5", "1/2-1/2", id="a king took unseen"
        ),
        pytest.param(
            "8/p7/6k1/8/3R2p1/8/P5K1/8 w - - 3 49", "d4- 8 g2- d5? g6- e4?", "d4g4", "1-0", id="so did a central rook"
        ),
        pytest.param(
            "8/7k/8/3pr3/4P3/8/P7/7K w - - 3 40", "e4- e5- h1- h7- e4? e5?", "", "1/2-1/2", id="a pawn only made room"
        ),
    ],
)
def test_an_unseen_capture_is_told_from_the_start_of_the_signal(fen, words, moves, result):
    scene = nameless(words, fen)
    assert (scene.moves, scene.result, scene.called) == (moves, result, [])


def test_a_king_that_takes_the_last_piece_has_not_resigned():
    assert nameless("d4-", "8/8/K7/8/2Pk4/8/8/8 b - - 0 60").result == "1/2-1/2"


def test_a_victim_that_shows_during_the_press_is_no_released_piece():
    scene = nameless("e4- 0.8 d2? 0.01 B 0.2 d2- 9 b2- W", "6k1/p7/8/8/4n3/2N3P1/1P6/6K1 b - - 0 13")
    assert (scene.moves, scene.called) == ("e4c3 b2c3", [])


def test_a_nudged_king_is_not_mistaken_for_a_victim():
    words = "g3- f2- g1- 0.1 g3? 0.2 h3? 0.01 g1? 0.1 h3- 15 a7a6"
    scene = nameless(words, "6k1/p7/8/8/8/6p1/5P2/6K1 w - - 0 22")
    assert (scene.moves, scene.called) == ("f2g3 a7a6", [])


def test_a_move_that_is_illegal_only_after_a_wrong_guess_puts_the_guess_right():
    scene = nameless("d4- W 3 g7g6 B 3 g1g2 W 3 c6a5 B", "5k2/6p1/2n5/1p6/3N4/8/8/6K1 w - - 0 30")
    assert (scene.moves, scene.called) == ("d4b5 g7g6 g1g2 c6a5", [])


def test_nobody_is_accused_once_the_board_has_parted_from_the_record():
    scene = nameless("e2e4 W h4? 20 e7e5 B 3 g1g3 W 3 b8c6 B 3 b1- 3 b1? 2 a2a3 W")
    assert scene.called == ["mismatch 7.6"]


def test_a_piece_from_nowhere_on_the_last_rank_is_no_promotion():
    scene = Scene("nameless e1? 2 b2- 2 b1?", "4k3/8/8/8/8/6K1/1p6/8 b - - 0 60")
    assert (scene.moves, scene.called) == ("b2b1q", ["mismatch 7.6"])
