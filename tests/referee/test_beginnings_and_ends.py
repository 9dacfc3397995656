"""How a game is set up, and how it ends."""

import pytest

from firmware_bridge.model.records import Finding, Game
from tests.referee.scenes import (
    KINGS,
    SCHOLAR,
    Scene,
    without_presses,
)

SWAPPED = "board:rnbkqbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"


@pytest.mark.parametrize(
    ("words", "moves", "result"),
    [
        ("e3e4 4.6 f6e5", "", "1/2-1/2"),
        ("e3e4 4.6 f6d5", "", "1-0"),
        ("e3d4 stop 3 f6e5", "", "0-1"),
        ("e3d5 29.5 f6e4", "", "1-0"),
        ("f6d4 29.5 e3e5", "", "0-1"),
        ("flag:white 9 e3d4 f6e5", "", "0-1"),
        ("e3e4 W 2 f6e6 B", "e3e4 f6e6", None),
        ("e3e4 6 a7a6", "e3e4 a7a6", None),
        ("e3e4 f6d5 20 e4e3 d5f6 5 a2a3 W 2 a7a6 B", "a2a3 a7a6", None),
        ("stop e3e4 f6d5 20 e4e3 d5f6 5 start 2 a2a3 W 2 a7a6 B", "a2a3 a7a6", None),
        ("e3e4 f6d5 20 e4e3 d5f6 5 a2a3 2 a7a6 2 a3a4 2 a6a5", "", "1-0"),
    ],
)
def test_the_kings_signal(words, moves, result):
    scene = Scene(words, KINGS)
    assert (scene.moves, scene.result) == (moves, result)
    assert scene.called == ["flag 6.9"] * ("flag" in words)


def test_a_mistaken_signal_is_undone_after_a_restart():
    scene = Scene("e3e4 f6d5", KINGS).restart().reconnect().play("e4e3 d5f6 5 a2a3 W 2 a7a6 B")
    assert (scene.moves, scene.result, scene.called) == ("a2a3 a7a6", None, [])


@pytest.mark.parametrize(
    ("fen", "words", "result"),
    [
        ("8/8/5k2/8/8/8/1p6/K7 w - - 0 50", "b2- a1b2 W", "1/2-1/2"),
        ("8/8/5k2/8/8/8/1p6/K6N w - - 0 50", "b2- a1b2", "1/2-1/2"),
        ("2b5/8/5k2/8/8/8/1p6/K6B w - - 0 50", "b2- a1b2 W", "1/2-1/2"),
        ("1b6/8/5k2/8/8/8/1p6/K6B w - - 0 50", "b2- a1b2 W", None),
        ("1n6/8/5k2/8/8/8/1p6/K6N w - - 0 50", "b2- a1b2 W", None),
        ("8/P7/5k2/8/8/8/8/K7 w - - 0 50", "a7- a8N W", "1/2-1/2"),
    ],
)
def test_a_dead_position_by_material_is_a_draw(fen, words, result):
    assert Scene(words, fen).result == result


@pytest.mark.parametrize(
    ("words", "result"),
    [
        ("f7- h5- flag:white f7Q", None),
        ("f7- h5- flag:white f7Q W", None),
        ("f7- h5- flag:white 0.1 stop f7Q 20 start", None),
        ("flag:white 2 f7- h5f7 W", None),
        ("f7- h5f7 W 0.2 flag:black", "1-0"),
        ("f7- h5f7 3 flag:white", "1-0"),
        ("b1- 2 b1N f7- h5f7 W", None),
    ],
)
def test_mate_gives_no_result_at_the_flag_or_by_a_faulty_move(words, result):
    assert Scene(f"{SCHOLAR} 9 {words}").result == result


@pytest.mark.parametrize(
    ("play", "drawn"), [("blitz-unsupervised", True), ("rapid-unsupervised", True), ("blitz", False)]
)
def test_an_illegal_position_that_outlasts_the_next_move_is_a_draw_where_nobody_supervises(play, drawn):
    scene = Scene("a1a8 W 2 h8h1 B", "4k2r/1p6/8/8/8/8/1P6/R3K3 w - - 0 30", play=play)
    assert "forced-draw A.5.4" not in scene.called
    assert ("forced-draw A.5.4" in scene.play("b2b3 W").called) == drawn


@pytest.mark.parametrize("presses", [str, without_presses])
@pytest.mark.parametrize("restart", [False, True])
def test_a_wrong_set_up_put_right_is_the_same_game(presses, restart):
    scene = Scene(presses(f"{SWAPPED} 3 e2e4 W"), fen=None)
    if restart:
        scene.restart().reconnect()
    scene.play(presses("d8- e8- d8q e8k 3 e7e5 B 2 g1f3 W"))
    assert (scene.games, scene.moves, scene.called) == (1, "e2e4 e7e5 g1f3", ["wrong-setup 7.2.1"])
    assert [type(each) for each in scene.records if isinstance(each, Game | Finding)][:2] == [Game, Finding]


@pytest.mark.parametrize(
    ("words", "kinds"),
    [
        (f"{SWAPPED} 2.9 d8- e8- d8q e8k 3 e2e4 W", []),
        (f"{SWAPPED} 60 d8- e8- d8q e8k 3 e2e4 W", []),
        ("board:rnbqkbnr/ppppppp1/8/8/8/8/PPPPPPPP/RNBQKBNR 9 e2e4", ["wrong-setup"]),
        ("board:rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/R1BQKBNR 9 e2e4 W e7e5 B", ["wrong-setup"]),
        ("board:RP4pr/NP4pn/BP4pb/KP4pk/QP4pq/BP4pb/NP4pn/RP4pr 9 b5d5", ["wrong-setup"]),
        ("board:rp4PR/np4PN/bp4PB/qp4PQ/kp4PK/bp4PB/np4PN/rp4PR 9 g4e4 W", ["wrong-setup"]),
    ],
)
def test_a_move_from_a_wrong_set_up_calls(words, kinds):
    assert [each.kind for each in Scene(words, fen=None).alerts] == kinds


@pytest.mark.parametrize(
    ("words", "games"),
    [
        ("e2e4 W e7e5 B g1f3 W b8c6 B 9 c6b8 f3g1 e5e7 e4e2", 1),
        ("e2e4 W e7e5 B g1f3 W b8c6 B f1c4 W 9 c4f1 c6b8 f3g1 e5e7 e4e2", 2),
        ("g1f3 W g8f6 B b1c3 W b8c6 B f3g1 W f6g8 B c3b1 W c6b8 B", 1),
    ],
)
def test_the_start_position_begins_a_new_game_from_the_fifth_move_on(words, games):
    scene = Scene(f"{words} 40 d2d4 W d7d5 B")
    assert (scene.games, scene.moves.split()[-2:], scene.called) == (games, ["d2d4", "d7d5"], [])
