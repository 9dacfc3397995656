"""Things that happen together at a table, each found by the hand model."""

from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.records import Finding
from tests.referee.scenes import Scene

ITALIAN = "e2e4 W e7e5 B g1f3 W b8c6 B f1c4 W g8f6 B"
ITALIAN_MOVES = "e2e4 e7e5 g1f3 b8c6 f1c4 g8f6"


def test_two_pieces_that_fall_together_bind_nobody_though_one_is_caught_at_once():
    scene = Scene("e2e4 W e7e5 B 5 d1- 0.05 c1- 0.25 c1B 2.5 d1Q 10 g1f3 W")
    assert (scene.moves, scene.called) == ("e2e4 e7e5 g1f3", [])


def test_a_coach_who_sets_out_a_position_makes_no_illegal_move():
    scene = Scene("h2a4 0.8 a7a6 0.8 b7d4 0.8 c1d6 0.8 h8f5 0.8 d2h3 0.8 d7h4")
    assert scene.called == []


def test_a_changed_move_that_repeats_a_position_takes_nothing_back():
    scene = Scene("e2e4 5 e7e5 5 f1c4 5 g8f6 5 c4b5 5 b8c6 5 b5d3 5 c6b8 5 d3e2 4 e2c4 5 a7a6")
    assert scene.moves == "e2e4 e7e5 f1c4 g8f6 c4b5 b8c6 b5d3 c6b8 d3c4 a7a6"
    assert scene.called == ["released-piece 4.7"]


def test_analysis_that_goes_straight_on_from_three_plies_back_leaves_the_score():
    scene = Scene(f"{ITALIAN} 30 f6g8 c4f1 c6b8 0.5 d7d6 2 d2d4 2 e5- d4p")
    assert (scene.moves, scene.called) == (ITALIAN_MOVES, [])


def test_a_piece_that_slides_on_and_lands_unsensed_is_not_left_where_it_was_glimpsed():
    scene = Scene("d2d4 W d7- 0.2 d6p 0.2 d6- 0.8 B 2 c2c4 W 2 e7e6 B 2 g1f3 W 3 d5p 5 g8f6 B")
    assert (scene.moves, scene.called) == ("d2d4 d7d5 c2c4 e7e6 g1f3 g8f6", [])


def test_a_piece_that_reads_as_another_of_its_colour_is_followed():
    scene = Scene("d2d4 5 g8f6 5 c2- c4R 5 e7e6 3 c4P 5 g1f3 5 d7d5")
    assert (scene.moves, scene.called) == ("d2d4 g8f6 c2c4 e7e6 g1f3 d7d5", [])


def test_the_reply_to_an_unsensed_move_is_no_second_move():
    scene = Scene("d2d4 3 g8f6 3 c2c4 3 g7g6 3 g1- 1.7 f8g7 b1c3 d7d5 c4- d5P f6- d5n 4 f3N")
    assert (scene.moves, scene.called) == ("d2d4 g8f6 c2c4 g7g6 g1f3 f8g7 b1c3 d7d5 c4d5 f6d5", [])


def test_mate_stands_if_the_clock_is_stopped_while_the_victim_is_carried_off():
    scene = Scene("e2e4 W e7e5 B f1c4 W b8c6 B d1h5 W g8f6 B h5- f7Q 0.05 e7p 0.1 stop 0.2 e7-")
    assert scene.game.result.result == "1-0"


def test_the_first_move_after_a_mistaken_result_is_judged():
    scene = Scene(f"{ITALIAN} 20 stop e1d5 e8e5 60 e5e8 e5p d5e1 20 start 5 d1- 2 d1Q 2 d2d3 W")
    assert (scene.moves, scene.called) == (f"{ITALIAN_MOVES} d2d3", ["touch-move 4.3.1"])


def test_a_dropout_before_the_first_move_does_not_hide_a_wrong_set_up():
    scene = Scene("board:rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBKQBNR 60 d8- 0.1 d8q 1 d2d4", fen=None)
    assert [each.alert for each in scene.of(Finding) if each.kind == "wrong-setup"] == [True]


def test_a_piece_released_just_after_a_parked_victim_is_cleared_away_still_binds():
    scene = Scene("e2e4 W d7d5 B e4- d5P h4p W 14 h4- 0.6 g8- 0.15 f6n 5 f6- h6n B")
    assert scene.called == ["mismatch 7.6", "released-piece 4.7"]


def test_a_first_piece_that_goes_home_very_slowly_is_no_move():
    scene = Scene("e2e4 3 e7e5 3 g1f3 3 b8c6 3 f1c4 3 g8f6 20 f6b8 11 c6g8 4 e5e7 4 e4e2 4 c4f1 4 f3g1")
    assert len(GameLedger.of("1.g1", [each for each in scene.records if each.game == "1.g1"]).moves) == 6


def test_a_recapture_begun_before_the_press_is_no_pieces_down():
    scene = Scene("e2e4 W d7d5 B b1c3 W g8f6 B e4- d5P W 3 f6- 0.1 d5n 0.05 c3- 0.1 d5- 0.05 B 0.7 d5N W")
    assert (scene.moves.split()[-2:], scene.called) == (["f6d5", "c3d5"], [])


def test_analysis_back_through_a_repetition_leaves_the_score():
    shuffle = "c4b5 W c6b8 B b5c4 W b8c6 B c4b5 W"
    scene = Scene(f"{ITALIAN} {shuffle} 20 b5c4 c6b8 c4b5 b8c6 b5c4 2 h1g1 5 a7a6")
    assert (len(scene.game.moves), scene.called) == (11, [])


def test_a_plain_move_is_not_withdrawn_to_pass_over_a_misread_one():
    scene = Scene("e2e4 5 g8f6 5 e4- e5k 5 f6d5 3 e5P 5 d2d4")
    assert (scene.moves, scene.called) == ("e2e4 g8f6 e4e5 f6d5 d2d4", [])


def test_analysis_that_passes_back_through_an_offence_leaves_the_score():
    played = "e2e4 W e7e5 B 5 d1- 2 d1Q 2 g1f3 W b8c6 B f1c4 W g8f6 B b1c3 W"
    scene = Scene(f"{played} 30 c3b1 f6g8 c4f1 2 c6b8 f3g1 e5e7 5 c7c5 3 d2d4")
    assert (scene.moves, scene.called) == (f"{ITALIAN_MOVES} b1c3", ["touch-move 4.3.1"])


def test_a_quick_reply_does_not_hide_a_board_turned_a_quarter():
    scene = Scene("board:rp4PR/np4PN/bp4PB/kp4PK/qp4PQ/bp4PB/np4PN/rp4PR 40 h2- 0.1 b2- f3N 0.1 d2p W B", fen=None)
    assert [each.kind for each in scene.alerts] == ["wrong-setup"]
