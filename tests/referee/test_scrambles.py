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


def test_a_changed_move_among_repeated_ones_is_judged_without_waiting_for_stillness():
    scene = Scene("b5c6 2 b1a1 2 c6b6 2 a1b1 2 b6a7", "6R1/8/8/1K3p2/7p/7P/7k/1r6 w - - 0 50")
    scene.play("a7c6 2 b1a1", then_s=2)
    assert scene.moves == "b5c6 b1a1 c6b6 a1b1 b6c6 b1a1"
    assert [(each.kind, each.ply) for each in scene.alerts] == [("released-piece", 5)]
