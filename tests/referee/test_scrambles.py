"""Quick play, in which moves overlap or are changed."""

from tests.referee.scenes import (
    Scene,
)


def test_a_capture_and_its_recapture_are_no_part_of_a_run():
    scene = Scene("h2- h2P f2- 1.8 f2P 2 e3- 0.1 e8R a8- e8r", "r3r1k1/5ppp/8/8/8/4R3/5PPP/6K1 w - - 0 30")
    assert (scene.moves, scene.called) == ("e3e8 a8e8", ["touch-move 4.3.1"])


def test_a_nudged_pawn_does_not_turn_a_capture_en_passant_into_another():
    words = "c2- 0.01 c4P 0.01 d3- 0.3 d3P c4- 0.1 d4- 0.2 c3p 0.2 b3P 0.1 b3-"
    scene = Scene(words, "6k1/p7/8/8/3p4/3P4/2P5/6K1 w - - 0 30")
    assert (scene.moves, scene.called, scene.questions) == ("c2c4 d4c3", [], [])


def test_a_short_stay_that_was_answered_is_not_replaced_by_a_guess():
    words = "h6- 0.01 g5b 0.2 g5- 0.1 d2b 0.3 d2- 0.01 B 0.2 c1b 0.2 e6- 0.01 f4N 0.2 c1- 0.1 W 0.2 d2b 0.1 B"
    scene = Scene(words, "8/8/4N2b/5K1N/6Pk/8/8/8 b - - 10 72")
    assert (scene.moves, scene.called) == ("h6c1 e6f4 c1d2", [])


def test_a_changed_move_is_alerted_though_the_opponent_stops_the_clock_at_once():
    scene = Scene("e2e4 W 3 g7g5 B g5g6 0.8 stop")
    assert (scene.moves, scene.called) == ("e2e4 g7g6", ["released-piece 4.7"])


def test_a_changed_move_and_its_answer_are_recorded_when_the_clock_is_stopped_at_once():
    scene = Scene("e2e4 W 3 g7g5 B g5g6 0.1 g1- 0.1 f3N 0.1 stop")
    assert (scene.moves, scene.called) == ("e2e4 g7g6 g1f3", ["released-piece 4.7"])


def test_a_changed_move_among_repeated_ones_is_judged_without_waiting_for_stillness():
    scene = Scene("b5c6 2 b1a1 2 c6b6 2 a1b1 2 b6a7", "6R1/8/8/1K3p2/7p/7P/7k/1r6 w - - 0 50")
    scene.play("a7c6 2 b1a1", then_s=2)
    assert scene.moves == "b5c6 b1a1 c6b6 a1b1 b6c6 b1a1"
    assert [(each.kind, each.ply) for each in scene.alerts] == [("released-piece", 5)]


def test_a_king_that_stood_while_the_reply_came_had_moved_though_it_overshoots_on_its_way_back():
    words = "g1h1 0.02 e3- 0.01 e4q 1.05 h1- 0.27 f1K 0.4 f1- 0.02 g1K"
    scene = Scene(words, "5k2/8/8/8/8/4q3/8/3R2K1 w - - 0 50")
    assert (scene.moves, scene.called) == ("g1h1 e3e4 h1g1", [])


def test_the_press_for_a_capture_is_not_taken_for_the_next_move_when_the_recapture_came_in_the_same_read():
    words = "a5- 0 b6P 0 c7- 0 b6p 0.6 W 0.05 g3- 0.01 B 9 g4P W a7a5 B"
    scene = Scene(words, "4k3/p1p5/1p6/P7/8/6P1/8/6K1 w - - 0 28")
    assert (scene.moves, scene.called) == ("a5b6 c7b6 g3g4 a7a5", [])
    assert (list(scene.game.presses), scene.game.moves[2].inferred) == ([2, 1, 3, 4], False)


def test_a_late_press_that_passed_for_an_early_one_does_not_make_the_next_a_press_without_a_move():
    scene = Scene("e2e4 W e7e5 B g1f3 3 b8c6 0.9 f1- 0.05 W 0.05 c4B 4 B 0.05 a7- 0 a6p 0.01 W B")
    assert (scene.moves, scene.called) == ("e2e4 e7e5 g1f3 b8c6 f1c4 a7a6", [])


def test_a_changed_move_is_judged_while_the_opponent_has_half_castled():
    words = "g5h6 5 h6- 0.3 g5B 0.1 g5- 0.2 d2B 0.02 e8- 0.2 d8k 0.2 d8- 0.2 c8k 0.01 W 6 a8d8 B"
    scene = Scene(words, "r3k3/p7/8/6B1/8/8/P7/4K3 w q - 0 19")
    assert (scene.moves, scene.called) == ("g5d2 e8c8", ["released-piece 4.7"])


def test_a_press_fixes_a_knight_that_could_pass_for_the_one_just_captured():
    scene = Scene("b7- d5b B 0.6 b3- 0.1 c1N 0.3 W 0.1 c1- 0.2 d4N", "4k3/1b5p/8/3N4/8/1N6/7P/4K3 b - - 0 19")
    assert (scene.moves, scene.called) == ("b7d5 b3d4", ["released-piece 4.7"])


def test_a_run_of_dropouts_across_a_move_leaves_no_finding_about_a_single_piece():
    scene = Scene("a2- a2P b2- b2P e2e4 W h7- h7p e7e5 B")
    assert all(len(each.values["squares"]) > 1 for each in scene.findings) and scene.moves == "e2e4 e7e5"


def test_a_new_piece_that_is_nudged_before_its_pawn_is_taken_off_was_not_taken_back():
    scene = Scene("g8B 7 g8- 0.25 g8B 0.25 g7- W", "8/p5Pk/8/8/8/8/P7/6K1 w - - 0 36")
    assert (scene.moves, scene.called) == ("g7g8b", [])


def test_a_graze_at_the_moment_of_a_press_does_not_change_a_move_that_had_its_own():
    words = "d2e3 B e5- 0.01 d3N 0.3 e3- 0.01 h6b 0.02 d3- 0.1 f3N 0.05 B 0.4 f3- 0.1 f4N 0.15 W"
    scene = Scene(words, "8/8/8/4NK2/6P1/8/3b4/7k b - - 0 69")
    assert (scene.moves, scene.called) == ("d2e3 e5d3 e3h6 d3f4", [])


def test_a_reply_that_is_being_centred_is_not_supposed_before_the_changed_move_that_it_answers():
    words = "e1e2 0.1 W 0.1 e2- 0 e3R 0.02 f6- 0.01 d7n 0.3 B 0.8 d7- 0.6 d7n"
    scene = Scene(words, "6k1/p7/5n2/8/8/8/P7/4R1K1 w - - 0 22")
    assert (scene.moves, scene.called) == ("e1e3 f6d7", ["released-piece 4.7"])


def test_one_press_makes_one_unsensed_move():
    scene = Scene("e5- 0.9 B 2.3 b5- 0.1 b6P 0.6 W", "6k1/7p/8/1P2n3/8/8/7P/6K1 b - - 0 19").wait(1)
    assert len(scene.game.moves) == 2 and sorted(scene.game.presses) == [1, 2]


def test_a_pawn_that_is_captured_by_a_changed_move_has_not_moved_unsensed():
    words = "f3h1 4 h1f3 0.7 e4B 0.01 W 0.15 f3- 9 c8d6 B"
    scene = Scene(words, "2n3k1/7p/8/8/4p3/5B2/7P/6K1 w - - 0 32")
    assert (scene.moves, scene.called) == ("f3e4 c8d6", ["released-piece 4.7"])
