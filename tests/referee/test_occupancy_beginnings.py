"""How a game begins on a board without names that has not shown the whole start position."""

import chess
import pytest

from tests.referee.scenes import ITALIAN, ITALIAN_MOVES, Scene, without_presses
from tests.referee.test_occupancy import board, unnamed

NO_H_PAWN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPP1/RNBQKBNR"
UNDER_WAY = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR"
FOOLS_MATE = "3 f2f3 3 e7e5 3 g2g4 3 d8h4"
FIVE_MOVES = "5 g1f3 4 b8c6 4 f1c4 4 g8f6 4 d2d3"
WRONG_SET_UP = "wrong-setup 7.2.1"


def first_seen(fen, words):
    return Scene(f"nameless {board(fen)} {unnamed(words)}", None)


def test_a_game_with_a_piece_missing_is_recorded_and_calls_an_arbiter():
    scene = first_seen(NO_H_PAWN, "5 " + without_presses(ITALIAN))
    assert (scene.game.start.fen.split()[0], scene.moves, scene.called) == (NO_H_PAWN, ITALIAN_MOVES, [WRONG_SET_UP])


def test_a_piece_that_stood_off_centre_from_the_start_is_put_into_the_game_when_it_shows():
    scene = first_seen(NO_H_PAWN, "5 e2e4 4 e7e5 4 h2? 4 g1f3 4 h7h6 4 h2h3")
    assert (scene.game.start.fen, scene.moves) == (chess.STARTING_FEN, "e2e4 e7e5 g1f3 h7h6 h2h3")
    assert not any(each.active for each in scene.findings)


@pytest.mark.parametrize("names", [True, False])
def test_the_game_after_a_short_one_is_recorded_though_a_piece_is_missing(names):
    words = f"{FOOLS_MATE} 20 h2- 1 h4d8 1 g4g2 1 e5e7 1 f3f2 100 {without_presses(ITALIAN)}"
    scene = Scene(words if names else f"nameless {unnamed(words)}")
    assert (scene.games, scene.moves, scene.called) == (2, ITALIAN_MOVES, [WRONG_SET_UP])


def test_a_game_under_way_is_asked_about_once_and_followed_from_the_position_that_is_entered():
    scene = first_seen(UNDER_WAY, FIVE_MOVES).restart().reconnect().play(unnamed("f8c5 3 b1c3 3 d7d6 3 h2h3 3 h7h6"))
    assert (scene.questions, scene.games) == (["no-start"], 0)
    scene.rule("correct-moves", fen="r1bqk2r/ppp2pp1/2np1n1p/2b1p3/2B1P3/2NP1N1P/PPP2PP1/R1BQK2R w KQkq - 0 7")
    scene.play(unnamed("a2a3 3 a7a6"))
    assert (scene.moves, scene.questions) == ("a2a3 a7a6", [])


def test_it_calls_an_arbiter_once_the_table_is_paired():
    scene = first_seen(UNDER_WAY, FIVE_MOVES)
    assert scene.alerts == []
    scene.play(unnamed("pair f8c5 3 b1c3 3 d7d6"))
    assert ([each.key for each in scene.alerts], scene.questions) == (["no-start"], [])


def test_the_next_round_is_asked_for_but_not_the_analysis_before_it():
    ending = "8/5pk1/6p1/8/8/6P1/R4PK1/1r6"
    shuffle = "5 a2a4 4 b1b5 4 a4a3 4 b5b6 4 a3a5 4 b6b3"
    scene = first_seen(chess.STARTING_FEN, f"{FOOLS_MATE} 20 {board(ending)} 20 {shuffle}")
    assert (scene.called, scene.questions) == ([], [])
    scene.play(unnamed("pair 5 a5a4 4 b3b5"))
    assert scene.called == []
    scene.play(unnamed("a4a3 4 b5b6 4 a3a5"))
    assert [each.key for each in scene.alerts] == ["no-start"]


def test_setting_the_pieces_up_is_not_asked_about():
    scene = first_seen("r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/2N2N2/PPPP1PPP/R1BQK2R", "pair")
    scene.play(unnamed("c3b1 1 f3g1 1 c4f1 1 e4e3 0.2 e3e2 1 c6b8 1 f6g8 1 c5f8 1 e5e6 0.2 e6e7 9 e2e4"))
    assert (scene.moves, scene.findings) == ("e2e4", [])
