import random

import chess
import pytest

from firmware_bridge.ledger import GameLedger
from firmware_bridge.referee.draws import examine_draw_claim
from firmware_bridge_drivers.placement import START, to_placement, to_squares
from tests.referee.scenes import CASTLES, KINGS, PASSES, PROMOTES, Scene

USUAL = chess.STARTING_FEN
CHECKED = "rnbqk1nr/pppp1ppp/4p3/8/1bPP4/8/PP2PPPP/RNBQKBNR w KQkq - 1 3"
OPENING = "e2e4 W e7e5 B g1f3 W b8c6 B f1b5 W a7a6 B"
SHUFFLE = "g1f3 W g8f6 B f3g1 W f6g8 B "

ILLEGAL = {
    "pressed": (USUAL, "f1c4 W", "7.5.1", "f1c4!"),
    "completed by the reply": (USUAL, "f1c4 2 e7e5", "7.5.1", "f1c4! e7e5"),
    "answered before the press is judged": (USUAL, "f1c4 0.1 W 0.1 e7e5 0.1 B", "7.5.1", "f1c4! e7e5"),
    "taken by the reply": (USUAL, "d1d6 2 c7d6", "7.5.1", "d1d6! c7d6"),
    "castling left half made": (CASTLES, "e1g1 W", "7.5.1", "e1g1!"),
    "castling finished after the press": (CASTLES, "e1g1 W 3 h1f1", "7.5.1", "e1g1"),
    "en passant finished after the press": (PASSES, "e5d6 W 3 d5-", "7.5.1", "e5d6"),
    "two moves, then the press": (USUAL, "e2e4 2 d2d4 W 3 e7e5 B", "7.5.1", "e2e4 d2d4! e7e5"),
    "castling to the wrong squares": (CASTLES, "e1b1 a1c1 W a7a6 B", "7.5.1", "e1b1! a7a6"),
    "a queen of the wrong colour": (PROMOTES, "a7- a8q W", "7.5.1", "a7a8q!"),
    "a pawn left, with no clock": (PROMOTES, "a7a8 4 h7h6 4 g2g3", "7.5.2", "a7a8! h7h6 g2g3"),
    "a pawn left on the last rank": (PROMOTES, "a7a8 W", "7.5.2", "a7a8!"),
    "then made a queen": (PROMOTES, "a7a8 W 5 a8- a8Q", "7.5.2", "a7a8q"),
    "no move, and the opponent plays on": (USUAL, "e2e4 W 3 B 3 d2d4 W e7e5 B", "7.5.3", "e2e4 0000! d2d4 e7e5"),
    "a check ignored twice": (CHECKED, "g1f3 W a7a6 B h2h3 W a6a5 B", "7.5.1", "g1f3! a7a6 h2h3! a6a5"),
    "restored over two more plies": (USUAL, "g1e3 W e7e5 B d2d3 W 9 d3d2 3 e5e7 3 e3g1 3 g1f3 W", "7.5.1", "g1f3"),
}


@pytest.mark.parametrize(("fen", "words", "article", "moves"), ILLEGAL.values(), ids=ILLEGAL)
def test_an_illegal_move_is_one_alert_and_the_game_is_still_followed(fen, words, article, moves):
    scene = Scene(words, fen)
    assert (scene.called, scene.moves) == ([f"illegal-move {article}"], moves)


def test_a_piece_that_is_put_back_after_the_press_binds():
    assert Scene("e2e4 W g8- 3 B 2 g8n").permitted == "g8f6 g8h6"


def test_an_unreplaced_pawn_must_become_a_queen():
    assert Scene("a7a8 W", PROMOTES).permitted == "a7a8q"


@pytest.mark.parametrize(
    ("play", "penalty", "claim"),
    [("standard", 120, "open"), ("rapid", 60, "open"), ("blitz", 120, "open"), ("blitz-unsupervised", 60, "forfeited")],
)
def test_the_penalty_and_the_claim_follow_the_kind_of_play(play, penalty, claim):
    scene = Scene("f1c4 W e7e5 B", play=play)
    assert (scene.alerts[0].values["penalty"], scene.claim) == (penalty, claim)


def test_only_upheld_illegal_moves_count_towards_a_loss():
    scene = Scene("b1- 2 b1N e2e4 W e7e5 B f1f3 W a7a6 B")
    assert scene.game.illegal_moves("white") == (1, 0)
    assert scene.rule("uphold", finding=scene.alerts[1].id).illegal_count == 1
    scene.play("a6a7 f3f1 f1f4 W")
    assert scene.game.illegal_moves("white") == (2, 1)
    assert "it is the second" in scene.alerts[-1].message


def test_a_displaced_piece_is_one_alert_and_putting_it_back_binds_nobody():
    scene = Scene("e2e4 W e7e5 B h8h6 12 g1f3 W 3 h6h8 b8c6 B")
    assert (scene.called, scene.moves, scene.game.open_alerts()) == (["mismatch 7.6"], "e2e4 e7e5 g1f3 b8c6", [])


def test_a_missing_piece_alerts_only_if_play_goes_on_without_it():
    assert Scene(f"{OPENING} e1-").wait(120).called == []
    assert Scene(f"{OPENING} h8- 3 b5a4 W 20 d7d6 B 20 d2d3 W").wait(60).called == ["mismatch 7.6"]


RESET = "b5f1 1.5 c6b8 e4e2 e5e7 a6a7 f3- 5 g1N"


def test_a_sweep_is_one_quiet_notice_and_its_first_pieces_are_no_moves():
    scene = Scene(f"{OPENING} 30 {RESET}")
    assert (scene.called, scene.notes, scene.games) == ([], ["swept"], 2)


@pytest.mark.parametrize("pause_s", [0.3, 0.8])
@pytest.mark.parametrize("seed", range(12))
def test_setting_up_again_in_any_order_leaves_the_game_as_it_was(seed, pause_s):
    returns = ["b5f1", "c6b8", "e4e2", "e5e7", "a6a7", "f3g1"]
    random.Random(seed).shuffle(returns)
    scene = Scene(f"{OPENING} 30 " + f" {pause_s} ".join(returns))
    first = GameLedger.of("1.g1", [each for each in scene.records if each.game == "1.g1"])
    assert (scene.called, scene.games, len(first.moves)) == ([], 2, 6)


def test_the_next_game_may_be_set_up_the_other_way_round():
    scene = Scene(f"{OPENING} 9 board:8/8/8/8/8/8/8/8 9 board:{to_placement(to_squares(START)[::-1])} 9 d7d5 W")
    assert (scene.games, scene.moves, scene.called) == (2, "e2e4", [])


def test_a_wrong_set_up_alerts_at_the_first_move_and_not_if_it_is_mended():
    assert Scene("d1- e1Q d1K 20 e2e4").called == ["wrong-setup 7.2.1"]
    mended = Scene("d1- e1Q d1K 20 d1- e1K d1Q e2e4")
    assert (mended.called, mended.games, mended.moves) == ([], 1, "e2e4")


@pytest.mark.parametrize(
    ("fen", "key"),
    [
        (USUAL, "flag-has-material"),
        ("4k3/8/8/8/8/8/P7/4K3 w - - 0 1", "flag-cannot-mate"),
        ("7k/8/8/8/8/8/1q6/K7 w - - 0 1", "flag-cannot-mate"),
        ("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 0 1", "flag-cannot-mate"),
    ],
    ids=["open", "bare king", "the capture is forced", "locked pawns"],
)
def test_a_flag_says_whether_the_opponent_can_mate(fen, key):
    scene = Scene("flag:white", fen)
    assert ([each.key for each in scene.alerts], scene.result) == ([key], None)


def test_after_a_flag_nothing_is_judged_until_someone_presses():
    assert Scene("e2e4 W flag:black e4e2 20 a8a5").called == ["flag 6.9"]
    assert Scene("e2e4 W flag:black e7e5 B b1- 2 b1N d2d4 W").called == ["flag 6.9", "touch-move 4.3.1"]


def test_a_draw_claim_is_held_ready_until_the_claimant_touches_a_piece():
    scene = Scene(SHUFFLE + "g1f3 W g8f6 B f3g1 W")
    assert not examine_draw_claim(scene.game).valid
    assert examine_draw_claim(scene.game, "Ng8").plies == (0, 4, 8)
    scene.play("f6g8 B")
    assert (scene.notes, examine_draw_claim(scene.game).article) == (["repeated"], "9.2")
    scene.play("e2- 2 e2P")
    assert (scene.notes, examine_draw_claim(scene.game).valid) == (["draw-touched"], False)


KNOCKED_OVER = "a7- 0.05 b7- 0.05 c7- 4 a7p b7p c7p"


def test_pieces_knocked_over_lose_no_draw_claim():
    scene = Scene(f"{SHUFFLE * 2} g1f3 W {KNOCKED_OVER}")
    assert (scene.notes, examine_draw_claim(scene.game).valid) == (["repeated"], True)


def test_pieces_knocked_over_forfeit_no_claim():
    assert Scene(f"b1- 2 b1N d2d4 W 3 {KNOCKED_OVER}").claim == "open"


def test_fivefold_repetition_alerts_once():
    assert Scene(SHUFFLE * 6).called == ["forced-draw 9.6.1"]


def test_mate_on_the_seventy_fifth_move_prevails():
    scene = Scene("a1a8 W", "7k/8/6K1/8/8/8/8/R7 w - - 149 120")
    assert (scene.result, scene.called) == ("1-0", [])


@pytest.mark.parametrize(
    ("words", "moves", "result"),
    [
        ("e3e4 4.4 f6d5", "", "1-0"),
        ("a2a3 0.2 f6e5 e3d4", "a2a3", "0-1"),
        ("a2a3 W a7a6 B e3d4 4.6 f6d5", "a2a3 a7a6", "1/2-1/2"),
        ("a2a3 W stop e3e4 f6d5", "a2a3", "1-0"),
        ("e3e4 W a7a6 B e4f3 W 9 f3e4 3 f6d5", "e3e4 a7a6 e4f3", "1-0"),
        ("e3e4 8 a7a6", "e3e4 a7a6", None),
        ("e3e4 W f6e5 0.3 e5e6 B", "e3e4 f6e6", None),
    ],
)
def test_the_kings_signal_is_a_result_and_never_a_move(words, moves, result):
    scene = Scene(words, KINGS)
    assert (scene.moves, scene.result, scene.called) == (moves, result, [])


@pytest.mark.parametrize(
    ("rank", "words", "move"),
    [
        ("5KR1", "f1- g1f1 g1K W", "f1g1"),
        ("6KR", "h1f1 W", "g1h1"),
        ("4KR2", "e1g1 W", "e1f1"),
        ("RK6", "b1c1 3 a1d1 W", "b1a1"),
        ("1K5R", "h1f1 4 b1g1 W", "b1h1"),
        ("1K5R", "b1- h1f1 3 g1K", "b1h1"),
    ],
    ids=["swap", "only the rook", "only the king", "the king's step is a move too", "rook first", "as advised"],
)
def test_chess960_castling(rank, words, move):
    rights = "Q" if rank.startswith("R") else "K"
    scene = Scene(words, f"4k3/pppppppp/8/8/8/8/PPPPPPPP/{rank} w {rights} - 0 9", chess960=True)
    assert (scene.moves, scene.called) == (move, [])


def test_a_chess960_array_begins_a_game_only_where_that_is_played():
    words = "board:bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR 9 e2e4"
    assert Scene(words, None, chess960=True).called == []
    assert Scene(words, None).called == ["wrong-setup 7.2.1"]
