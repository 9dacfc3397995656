"""On a board without names: changed moves, unseen exchanges, and what is marked when the record may be wrong."""

import pytest

from tests.referee.scenes import ILLEGAL, RELEASE, TAKES, Scene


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


def test_a_pawn_that_comes_to_the_centre_after_two_kings_moves_is_no_result_signal():
    words = "nameless h6- 1.7 f8- 3 b3- 0.2 a4? 1.3 d5- 0 d4? 0.02 a4- 0.4 b5?"
    scene = Scene(words, "5k2/5b2/7N/3p4/8/1K6/8/8 w - - 0 43")
    assert scene.moves == "h6f7 f8f7 b3a4 d5d4 a4b5"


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


NEARLY_STALEMATE = "8/8/8/6r1/4k3/R4n1K/8/8 w - - 26 85"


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


@pytest.mark.parametrize(("stood_s", "called"), [(2.9, []), (3, [RELEASE])])
def test_a_release_before_an_unseen_capture_calls_only_if_it_outlasts_a_false_reading(stood_s, called):
    words = f"nameless b2- 0.93 b4? {stood_s} b4- 0.48 f8- 0.13 d7- 0.13 f8? 1.4 b8-"
    scene = Scene(words, "1r3rk1/1B1N1ppp/p7/2Q5/5P2/6P1/Pq2P2P/5RK1 b - - 0 22")
    assert scene.called == called


@pytest.mark.parametrize(
    ("fen", "words", "moves"),
    [
        pytest.param(
            "r1bqkb1r/pp2nppp/2n1p3/3p4/3N4/6P1/PPP1PPBP/RNBQ1RK1 w kq - 1 7",
            "d4- 0.09 f6? 0.51 W 0.65 g7- 0.44 e5? 0.01 B 0.16 e5- 1.9 c2- 0 c4? 0.55 W 2 c6- 0.47 a5? 0.61 B",
            "d4f6! g7f6 c2c4 c6a5",
            id="its piece is captured unseen",
        ),
        pytest.param(
            "8/6k1/8/3R2p1/4B1Pp/7P/3q1PK1/8 b - - 16 85",
            "d2- 0.4 c6? 2.5 e4- 0.26 d3? 0.42 d3- 0.2 c2? 2.2 c6- 0.27 a4?",
            "d2c6! e4c2 c6a4",
            id="its piece moves on",
        ),
    ],
)
def test_an_illegal_move_that_is_quickly_answered_is_recorded_as_it_was_played(fen, words, moves):
    scene = Scene(f"nameless {words}", fen)
    assert (scene.moves, scene.called) == (moves, [ILLEGAL])


def test_an_unseen_capture_is_kept_when_the_clock_is_stopped_to_claim_the_illegal_reply():
    words = "nameless e3- 0.6 W 1.1 c8- 0.3 f6? 0.26 B 1.2 stop 20 f6- c8? 11 start 2 c8- e6? B 2 c4- d3? W"
    scene = Scene(words, "r1bq1rk1/ppn1bppp/2pp4/8/P1BpP3/2N1BQ2/1PP2PPP/R4RK1 w - - 0 13")
    assert (scene.moves, scene.called) == ("e3d4 c8e6 c4d3", [ILLEGAL])
