"""How a game ends on a board without names, and what only looks like its end."""

import pytest

from tests.referee.scenes import Scene
from tests.referee.test_occupancy import nameless

NEARLY_STALEMATE = "8/8/8/6r1/4k3/R4n1K/8/8 w - - 26 85"


def test_of_two_unseen_captures_the_mate_is_taken_and_asked_about():
    scene = nameless("c8-", "2Q2r1k/6pp/p7/8/8/8/P7/6K1 w - - 0 1")
    assert (scene.moves, scene.result, scene.questions) == ("c8f8", "1-0", ["in-doubt"])


def test_a_pawn_cleared_for_a_slow_signal_has_not_moved():
    scene = nameless("d5- e1- d4? 4 h7- d5?", "8/5p1k/1p2p1p1/3pQ1Pp/2q4P/P3P3/1P3P2/4K3 b - - 0 1")
    assert (scene.moves, scene.result) == ("", "1/2-1/2")


def test_a_pawn_that_comes_to_the_centre_after_two_kings_moves_is_no_result_signal():
    words = "nameless h6- 1.7 f8- 3 b3- 0.2 a4? 1.3 d5- 0 d4? 0.02 a4- 0.4 b5?"
    scene = Scene(words, "5k2/5b2/7N/3p4/8/1K6/8/8 w - - 0 43")
    assert scene.moves == "h6f7 f8f7 b3a4 d5d4 a4b5"


@pytest.mark.parametrize("down", ["e4? 2 e4- f4?", "f4?"])
def test_a_game_that_a_held_piece_seemed_to_end_goes_on_when_the_piece_comes_down(down):
    scene = Scene("nameless a3- e3? 3 e4-", NEARLY_STALEMATE)
    assert (scene.moves, scene.result) == ("a3e3 e4e3", "1/2-1/2")
    scene.play(f"{down} 5 e3- a3?")
    assert (scene.moves, scene.result, scene.called) == ("a3e3 e4f4 e3a3", None, [])


@pytest.mark.parametrize("after", ["f7- h5? f7?", "d1?", "e5- 2 e5? h3?"])
def test_an_unseen_mate_stands_when_it_is_taken_back_for_analysis_or_pieces_are_put_down(after):
    scene = Scene("nameless h5-", "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - 4 4")
    assert (scene.play(after).moves, scene.result) == ("h5f7", "1-0")


def test_a_centre_pawn_that_is_nudged_while_a_king_is_held_is_no_result_signal():
    words = "nameless c3- 0.3 e3? 0.3 e3- 8 e4- 5.3 d6- 0.3 d5- 0.17 d5? 0.3 c5? 0.1 e6- 0.2 c5- 0.3 e6? 26 d4- c4?"
    scene = Scene(words, "8/8/3Kp3/3pP3/3nk3/2B5/8/8 w - - 0 60")
    assert (scene.moves, scene.result) == ("c3d4 e4d4 d6e6 d4c4", None)


def test_a_nudge_of_half_a_second_beside_a_king_that_captures_unseen_is_no_result_signal():
    scene = Scene(
        "nameless d4- 0.17 e4- 0.5 d4? 26 d6- 0 d5- 0.45 d5? 38 d4- c4?", "8/8/3Kp3/3pP3/3Bk3/8/8/8 b - - 0 60"
    )
    assert (scene.moves, scene.result) == ("e4d4 d6e6 d4c4", None)


def test_the_signal_is_read_though_a_rook_that_was_cleared_away_could_have_moved_there():
    words = "nameless f7- 0.01 e7? 0.47 B 8.7 d4- 0.3 e4- 0.08 e7- 0.1 d5? 0.26 d4?"
    scene = Scene(words, "8/5k2/5p2/5P1r/3RKP2/8/8/8 b - - 25 95")
    assert (scene.moves, scene.result) == ("f7e7", "1/2-1/2")
