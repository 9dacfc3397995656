"""An arbiter answers the questions of a board without names, and play goes on."""

import chess
import pytest

from tests.referee.scenes import PROMOTES, TOUCH, Scene
from tests.referee.test_occupancy import TWO_VICTIMS, board, nameless, unnamed

ENDING = "4k3/7p/8/8/8/8/4P3/4K3 w - - 0 1"


def answer(scene, moves, ply=1):
    (question,) = scene.game.open_questions()
    ruled = scene.rule("correct-moves", finding=question.id, ply=ply, moves=tuple(moves.split()))
    assert (ruled.refusal, scene.game.open_questions()) == (None, [])
    return ruled


@pytest.mark.parametrize(
    ("fen", "words", "entered", "then"),
    [
        pytest.param(TWO_VICTIMS, "e4- 12 a7a6", "e4f5 a7a6", "f5f6 d5d4", id="the other capture"),
        pytest.param(TWO_VICTIMS, "e4- 12 a7a6", "e4d5 a7a6", "d5d6 f5f4", id="the same capture"),
        pytest.param(TWO_VICTIMS, "e4-", "e4f5", "d5d4 f5f6", id="the last move"),
        pytest.param(PROMOTES, "a7a8 3 h7g6", "a7a8r h7g6", "a8a1 g6g5", id="a rook"),
        pytest.param("2Q2r1k/6pp/p7/8/8/8/P7/6K1 w - - 0 1", "c8-", "c8a6", "h7h6 a6b6", id="no mate after all"),
    ],
)
def test_play_is_followed_at_once_after_the_answer(fen, words, entered, then):
    scene = nameless(words, fen)
    answer(scene, entered)
    assert (scene.phase, scene.referee.ledger.placement) == ("playing", scene.game.fen.split()[0])
    scene.play(unnamed(then.replace(" ", " 3 ")))
    assert (scene.moves, scene.called, scene.questions) == (f"{entered} {then}", [], [])


def test_a_piece_that_is_in_the_air_meanwhile_has_still_been_touched():
    scene = nameless("e4- 12 a7a6", TWO_VICTIMS).play("a2-", then_s=1)
    answer(scene, "e4f5 a7a6")
    scene.play(unnamed("1 a2? 2 f5f6"))
    assert (scene.moves, scene.called) == ("e4f5 a7a6 f5f6", [TOUCH])


def test_an_answer_in_a_pause_leaves_the_game_paused():
    scene = nameless("e4- 12 a7a6", TWO_VICTIMS)
    scene.rule("pause")
    answer(scene, "e4f5 a7a6")
    assert scene.phase == "paused"
    scene.rule("resume")
    assert scene.play(unnamed("f5f6")).moves == "e4f5 a7a6 f5f6"


def test_an_answer_outlasts_a_restart_and_can_be_withdrawn():
    scene = nameless("e4- 12 a7a6", TWO_VICTIMS)
    ruled = answer(scene, "e4f5 a7a6")
    scene.restart().reconnect().rule("withdraw", corrects=ruled.id)
    assert scene.play(unnamed("d5d6")).moves == "e4d5 a7a6 d5d6"


def test_offences_call_again_once_a_record_that_parted_from_the_board_has_been_checked():
    scene = nameless("e2e4 2 h5? 2 e7e5 2 g1f3 2 b8c6 2 f1c4 2 g8f6 12 h5-")
    called = scene.called
    answer(scene, scene.moves)
    scene.play(unnamed("a2- 3 a2? 2 b1c3"))
    assert (scene.called, scene.game.moves[-1].inferred) == ([*called, TOUCH], False)


def test_moves_that_were_lost_with_the_cable_are_entered_and_play_goes_on():
    missed = "g1f3 b8c6 f1c4 f8c5 c2c3 g8f6 d2d3 d7d6 e1g1 e8g8"
    scene = nameless("e2e4 3 e7e5 3 gap 300 " + board("r1bq1rk1/ppp2ppp/2np1n2/2b1p3/2B1P3/2PP1N2/PP3PPP/RNBQ1RK1"))
    alert = scene.alerts[-1]
    assert (alert.key, alert.cures) == ("lost-track", ("correct-moves",))
    scene.rule("correct-moves", finding=alert.id, ply=3, moves=tuple(missed.split()))
    assert (scene.play(unnamed("h2h3")).moves, scene.game.open_alerts()) == (f"e2e4 e7e5 {missed} h2h3", [])


@pytest.mark.parametrize(
    ("seen", "entered", "words", "moves"),
    [
        pytest.param(ENDING, ENDING, "e2e4 3 h7h5", "e2e4 h7h5", id="as it stands"),
        pytest.param(ENDING.split()[0][::-1], ENDING, "d7d5 3 a2a4", "e2e4 h7h5", id="the other way round"),
        pytest.param(ENDING, ENDING.replace("7p", "6p1"), "h7g7 3 e2e4", "e2e4", id="yet to be set up"),
        pytest.param(
            chess.STARTING_FEN,
            "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf - 0 1",
            "d1c3 3 e8f6",
            "d1c3 e8f6",
            id="Chess960",
        ),
    ],
)
def test_a_game_is_followed_from_a_position_that_is_entered(seen, entered, words, moves):
    scene = Scene(f"nameless {board(seen)}", None)
    scene.rule("correct-moves", fen=entered)
    assert (scene.play(unnamed(words)).moves, scene.called) == (moves, [])
