"""On a board without names: changed moves, unseen exchanges, and what is marked when the record may be wrong."""

import pytest

from tests.referee.scenes import RELEASE, TAKES, Scene
from tests.referee.test_occupancy import TWO_VICTIMS, nameless


def marked(scene):
    return [move.ply for move in scene.game.moves if move.inferred]


def test_a_released_piece_is_alerted_though_a_rival_line_would_not_let_it_move():
    # White took on b5 or on c6. The knight from c6 then stands on a5, and goes back.
    words = "nameless d4- W 3 c6- a5? 4 a5- c6? 2 g7- g6? B"
    scene = Scene(words, "5k2/6p1/2n5/1p6/3N4/8/8/6K1 w - - 0 30")
    assert (scene.moves.split()[1], scene.called) == ("g7g6", [RELEASE])


def test_a_released_rook_that_then_captures_is_a_changed_move_though_a_neighbour_is_nudged():
    words = "nameless e8- e7? 3 e5- 0.3 e7- 0.7 e5? 0 f4- 0.2 f4? 9 a2- a4?"
    scene = Scene(words, "4r1k1/8/8/4B3/5N2/8/P7/7K b - - 0 30")
    assert (scene.moves, scene.called) == ("e8e5 a2a4", [RELEASE])


def test_a_move_changed_to_an_unseen_capture_is_found_though_the_reply_comes_at_once():
    words = "nameless f5- f4? B 2.4 f4- 0.5 a5- 0 b5? 0.5 W 0.6 h6- 0.3 g6? 0.2 B"
    scene = Scene(words, "8/7p/5r1k/R4p2/6P1/6P1/6K1/8 b - - 0 43")
    assert (scene.moves, scene.called) == ("f5g4 a5b5 h6g6", [RELEASE])


def test_a_rook_that_is_lifted_again_at_once_can_be_in_an_unseen_exchange():
    words = "nameless a8- 0.5 c8? 0.05 c1- 0.02 c8- 0.3 b1? 3 b2- 8 d7- 0.1 b6? 3 h2- h3?"
    scene = Scene(words, "r5k1/3n1ppp/8/8/8/2N5/1P5P/2K5 b - - 0 15")
    assert scene.moves == "a8c8 c1b1 c8c3 b2c3 d7b6 h2h3"


def test_a_victim_that_only_dropped_out_long_after_the_lift_is_asked_about():
    scene = Scene("nameless f4- 2 g2- 0.2 g2? 0.2 b2- f2?", "8/8/4b2k/8/5N2/8/1r4p1/1N4K1 w - - 0 65")
    assert (marked(scene), scene.questions) == ([1], ["in-doubt"])


def test_the_last_move_is_asked_about_if_its_piece_is_missing_when_the_kings_give_the_result():
    scene = Scene("nameless h7- g7? W 2 g7- 30 b2- d8- e4? e5?", "3k4/pp5R/6r1/8/8/8/1K6/8 w - - 0 55")
    assert (scene.result, marked(scene), "guessed" in scene.questions) == ("1/2-1/2", [1], True)


def test_a_touch_calls_nobody_while_a_record_that_parted_from_the_board_is_unchecked():
    scene = Scene("nameless e2- e4? 2 h5? 2 e7- e5? 2 g1- f3? 2 b8- c6? 2 f1- c4? 2 g8- f6? 12 h5-")
    called = scene.called
    scene.play("a2- 3 a2? 2 b1- c3? 2 f8- c5?")
    assert scene.called == called and "touch-move" in [each.kind for each in scene.findings]


def test_once_the_record_has_parted_from_the_board_every_later_move_is_marked():
    scene = Scene("nameless e2- e4? 2 h5? 2 e7- e5? 2 g1- f3? 2 b8- c6? 2 f1- c4? 2 g8- f6? 12 h5-")
    assert "guessed" in scene.questions
    scene.play("b1- c3? 2 f8- c5?")
    assert scene.moves.endswith("b1c3 f8c5") and marked(scene)[-2:] == [7, 8]


def test_a_take_back_that_may_have_been_four_quick_moves_is_asked_about():
    words = "nameless e5- 0.7 d6? 9 c6- 0.01 d6- 0.3 d4? 0.05 d4- 0.1 c6? 0.1 e5?"
    scene = Scene(words, "8/5p2/2N5/4k3/8/8/5P1K/8 b - - 0 37")
    assert (scene.called, scene.questions) == ([], ["guessed"])


def test_a_pawn_that_is_quickly_exchanged_is_recorded_with_no_reply():
    scene = Scene("nameless h7- 0.11 h8? 0.29 h8- 0.45 h8?", "1R6/6kP/6P1/3p2K1/8/8/1p2r3/8 w - - 5 43")
    assert scene.moves == "h7h8q"


@pytest.mark.parametrize(
    ("in_the_pause", "moves"),
    [
        ("c6- 0.04 d5- 0.9 d5? 2.4 c6? 0.3 start 3 d8- c7? B", "h3h4 d8c7"),
        ("c6- 0.04 d5- 0.9 d5? 12 c6? 0.1 start 3 d8- c7? B", "h3h4 d8c7"),
        ("c6- 0.04 d5- 0.9 d5? 3 start B 3 g2- g3? W", "h3h4 c6d5 g2g3"),
    ],
)
def test_two_pieces_that_fall_while_the_clock_is_stopped_are_a_capture_only_if_one_stays_away(in_the_pause, moves):
    fen = "r2qrbk1/1p1b1pp1/2pp1n1p/p2Pp3/P1B1P3/2N1B2P/1PP2PP1/R2QR1K1 w - - 0 15"
    scene = Scene(f"nameless h3- h4? W 3 stop 1.5 {in_the_pause}", fen)
    assert (scene.moves, scene.called) == (moves, [])


@pytest.mark.parametrize(
    ("before_the_stop", "moves"),
    [
        pytest.param("d2- d3? W 0.1 d3- 0 d4? 0.7 g8- 0 f6? 0.2 B", "d2d4 g8f6", id="and answered"),
        pytest.param("g1- f3? 4 f3- g1? 2 e4- 0.5 W", "e4d5", id="to an unseen capture"),
        pytest.param("e4- e5? W 1.5 e5- 0.8 d5- 0.2 d8- 0.4 d5? 0.4 B", "e4d5 d8d5", id="to one that is answered"),
    ],
)
def test_a_move_that_is_changed_just_before_the_clock_is_stopped_is_recorded_as_it_stands(before_the_stop, moves):
    scene = Scene(f"nameless {before_the_stop} 0.1 stop 2 f1- 0.06 e1- 3 f1? 1 e1? 2 start", TAKES)
    assert (scene.moves, scene.called, marked(scene)) == (moves, [RELEASE], [])


def test_chess960_castling_is_followed_when_the_press_comes_before_the_rook_has_landed():
    words = "nameless e8- 0.4 g1- 0.09 h8- 0.58 g8? 0.15 B 0.47 f8? 23 f2? 0.33 W"
    scene = Scene(words, "2qrk2r/pp2b1pp/2pnbp2/4p3/n3P2P/1NP1NPP1/PPQ3B1/3RK1BR b HDhd - 1 12", chess960=True)
    assert (scene.moves, scene.called) == ("e8h8 g1f2", [])


def test_a_supposed_capture_is_withdrawn_as_soon_as_its_piece_is_back():
    scene = nameless("h1h2 3 e5f3 3 h2h1 3 a7a6 3 a2a3 3 f3-", "1k6/p7/8/4n3/8/8/P7/1K2R2R w - - 0 1")
    assert scene.moves.endswith("a2a3 f3e1")
    assert scene.play("f3?", then_s=2).moves.endswith("a2a3")


def test_later_play_does_not_overrule_a_move_that_the_arbiter_has_checked():
    scene = nameless("e4- 3 a7a6", TWO_VICTIMS)
    [question], recorded = [each for each in scene.findings if each.question], scene.game.moves[0].uci
    scene.rule("dismiss", finding=question.id)
    taken = recorded[2:]
    scene.play(f"a2- a3? 3 {taken}- {taken[0]}4? 3 a3- a4?")
    assert scene.game.moves[0].uci == recorded
