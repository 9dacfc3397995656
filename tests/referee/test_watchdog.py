"""Whenever a board is played on and its record does not grow, somebody is asked or called, and no move is lost."""

import pytest

from firmware_bridge.feeds.finality import Finality
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.records import Move
from tests.referee.scenes import ITALIAN, ITALIAN_MOVES, Scene, without_presses

ON = "3 d2d3 W 3 f8c5 B 3 c2c3 W 3 d7d6 B"
ON_MOVES = f"{ITALIAN_MOVES} d2d3 f8c5 c2c3 d7d6"
THREE_BACK = "20 f6g8 2 c4f1 2 c6b8"
HOME = f"{THREE_BACK} 2 f3g1 2 e5e7 2 e4e2"
FAR_ON = "board:r1bq1rk1/bpp2ppp/p1np1n2/4p3/4P3/1BPP1N1P/PP3PP1/RNBQ1RK1"
FROM_FAR_ON = "3 h7h6 B 3 f1e1 W 3 c8e6 B 3 b1d2 W"

with_or_without_a_clock = pytest.mark.parametrize("presses", [str, without_presses])
with_or_without_a_restart = pytest.mark.parametrize(
    "then", [lambda scene: scene, lambda scene: scene.restart().reconnect()]
)


def first_game(scene):
    return " ".join(each.uci for each in GameLedger.of("1.g1", [r for r in scene.records if r.game == "1.g1"]).moves)


@with_or_without_a_clock
@pytest.mark.parametrize(
    "words",
    [
        THREE_BACK,
        f"{THREE_BACK} 3 d7d6 3 d2d4 3 e5- d4p 3 f3- d4N 3 g8f6 3 b1c3",
        "20 f6g8 5 c4f1 5 c6b8 5 d7d6",
        "20 c4f1 3 e5e7 3 c6b8",
        "20 e4e2 8 e5e7 8 f3g1",
        "20 c4- 0.2 f3- 0.2 c6- 0.2 f6-",
        "20 stop 5 d2d3 3 f8c5",
        "20 stop 5 d2d3 3 f8c5 3 c2c3 3 d7d6 3 b2b4 3 c5b6",
        f"20 stop {THREE_BACK} 3 d7d6 3 d2d4",
        "20 stop 5 c4f1 3 e5e7 3 c6b8",
    ],
)
def test_a_game_that_may_be_over_keeps_its_score_and_a_question_stands(presses, words):
    scene = Scene(presses(f"pair {ITALIAN} {words}"))
    assert (scene.moves, scene.called) == (ITALIAN_MOVES, [])
    assert len(scene.questions) == 1


def test_two_unpressed_moves_taken_back_were_analysis():
    scene = Scene(f"pair {ITALIAN} 20 d2d3 3 f8c5 3 c5f8 d3d2 3 b1c3 3 f8b4")
    assert (scene.moves, scene.called, len(scene.questions)) == (ITALIAN_MOVES, [], 1)


@with_or_without_a_restart
def test_presses_make_it_play_again(then):
    scene = then(Scene(f"pair {ITALIAN} {THREE_BACK}")).play("d7d6 B 3 d2d4 W")
    assert (scene.moves, scene.called, scene.questions) == ("e2e4 e7e5 g1f3 d7d6 d2d4", [], [])


@with_or_without_a_restart
@with_or_without_a_clock
def test_an_arbiter_makes_it_play_again_and_the_held_moves_are_released(presses, then):
    scene = then(Scene(presses(f"pair {ITALIAN} {THREE_BACK}"))).play("d7d6 3 d2d4")
    scene.rule("resume")
    assert (scene.moves, scene.questions) == ("e2e4 e7e5 g1f3 d7d6 d2d4", [])
    assert scene.play("e5- d4- d4p").moves.endswith("d2d4 e5d4")


@with_or_without_a_clock
def test_moves_held_before_a_restart_are_not_passed_off_as_seen_after_it(presses):
    scene = Scene(presses(f"pair {ITALIAN} {THREE_BACK} 3 d7d6 3 d2d4")).restart().reconnect()
    scene.rule("resume")
    assert all(each.inferred for each in scene.wait(15).game.moves[6:])
    assert [each.key for each in scene.alerts] == ["guessed"]


@with_or_without_a_restart
@pytest.mark.parametrize("restarted", ["start", "resume"])
def test_moves_made_with_the_clock_stopped_are_judged_when_they_prove_to_be_play(then, restarted):
    scene = then(Scene(f"pair {ITALIAN} 9 stop")).play("b1- 2 b1N d2d3 3 f8c5 3 c2c3 3 d7d6")
    assert (scene.moves, scene.called) == (ITALIAN_MOVES, [])
    scene.play("start") if restarted == "start" else scene.rule("resume")
    assert (scene.moves, scene.called, scene.questions) == (ON_MOVES, ["touch-move 4.3.1"], [])


def test_presses_with_the_clock_stopped_make_it_play_again():
    scene = Scene(f"pair {ITALIAN} 9 stop {ON}")
    assert (scene.moves, scene.called, scene.questions) == (ON_MOVES, [], [])


@pytest.mark.parametrize(
    ("words", "moves"),
    [
        (f"{THREE_BACK} 3 d7d6 B 3 d2d4 W", "e2e4 e7e5 g1f3 d7d6 d2d4"),
        ("f6g8 3 f8c5 B", "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5"),
    ],
)
def test_presses_after_going_back_with_the_clock_stopped_make_it_play_again(words, moves):
    scene = Scene(f"pair {ITALIAN} 9 stop {words}")
    assert (scene.moves, scene.questions) == (moves, [])


@pytest.mark.parametrize("ended_by", ["a press", "an arbiter"])
def test_a_line_tried_with_the_clock_stopped_replaces_the_score_only_on_a_press_or_a_ruling(ended_by):
    scene = Scene(f"pair {ITALIAN} 9 stop {THREE_BACK} 3 d7d6 3 d2d4 20 start")
    assert (scene.moves, len(scene.questions)) == (ITALIAN_MOVES, 1)
    if ended_by == "an arbiter":
        scene.rule("resume")
    scene.play("g8f6 B")
    assert (scene.moves, scene.called, scene.questions) == ("e2e4 e7e5 g1f3 d7d6 d2d4 g8f6", [], [])


@with_or_without_a_restart
@pytest.mark.parametrize("manner", ["tournament", "club"])
def test_moves_taken_back_with_the_clock_stopped_are_not_explained_as_moves_forward(then, manner):
    scene = then(Scene(f"pair {ITALIAN} 9 stop {THREE_BACK}", manner=manner)).play("start 3 d7d6 B")
    assert (scene.moves, scene.called, scene.questions) == ("e2e4 e7e5 g1f3 d7d6", [], [])


def test_an_illegal_move_is_put_right_three_moves_later_with_the_clock_stopped():
    scene = Scene(f"pair {ITALIAN} 9 d2d5 W 2 f8c5 B 2 c2c3 W 3 stop 9 c3c2 c5f8 d5d2 9 start")
    assert (scene.moves, scene.questions) == (ITALIAN_MOVES, [])
    assert scene.play("b1c3 W").called == ["illegal-move 7.5.1", "touch-move 4.3.1"]


@pytest.mark.parametrize("words", [THREE_BACK, f"stop {THREE_BACK}", "stop 3 d2d3 3 f8c5"])
def test_the_kings_answer_the_question_whether_the_game_is_over(words):
    scene = Scene(f"pair {ITALIAN} 9 {words}")
    assert scene.questions
    assert (scene.play("e1d5 e4- e8e4").result, scene.moves, scene.questions) == ("1-0", ITALIAN_MOVES, [])


def test_a_take_back_that_an_arbiter_lets_stand_binds_nobody():
    scene = Scene(f"pair {ITALIAN} 9 stop {THREE_BACK}")
    scene.rule("resume")
    assert (scene.play("d7d6 B").moves, scene.called) == ("e2e4 e7e5 g1f3 d7d6", [])


def test_moves_after_the_kings_have_gone_back_are_asked_about_where_there_is_no_clock():
    scene = Scene(without_presses(f"pair {ITALIAN} 9 e4- e1e4 e8d5 20 d5e8 e4e1 e4P {ON}"))
    assert (scene.moves, scene.result, scene.called, len(scene.questions)) == (ITALIAN_MOVES, "1-0", [], 1)
    scene.rule("resume")
    assert (scene.moves, scene.result, scene.questions) == (ON_MOVES, None, [])


def test_analysis_in_a_pause_that_is_put_back_leaves_nothing():
    scene = Scene(f"pair {ITALIAN} 9 stop 3 b1c3 3 f8b4 9 b4f8 c3b1 9 start {ON}")
    assert (scene.moves, scene.called, scene.questions) == (ON_MOVES, [], [])


@with_or_without_a_clock
@pytest.mark.parametrize(
    ("back", "kept"), [("20 f6g8 2 c4f1", "e2e4 e7e5 g1f3 b8c6"), (f"{THREE_BACK} 2 f3g1", "e2e4 e7e5")]
)
def test_in_the_club_manner_a_take_back_is_followed(presses, back, kept):
    scene = Scene(presses(f"{ITALIAN} {back}"), manner="club").play("d2d4 3 d7d6")
    assert (scene.moves, scene.questions) == (f"{kept} d2d4 d7d6", [])


@with_or_without_a_restart
@with_or_without_a_clock
def test_play_that_the_record_cannot_follow_calls_after_four_moves(presses, then):
    scene = then(Scene(presses(f"pair {ITALIAN} gap 200 {FAR_ON}"))).play(presses(FROM_FAR_ON), then_s=2)
    assert (scene.moves, scene.called) == (ITALIAN_MOVES, ["link None", "mismatch 7.6"])
    scene.rule(scene.alerts[-1].cures[0], finding=scene.alerts[-1].id)
    assert scene.play(presses("d8d7 B")).moves == f"{ITALIAN_MOVES} 0000! h7h6 f1e1 c8e6 b1d2 d8d7"


@with_or_without_a_clock
@pytest.mark.parametrize("paired", ["pair", ""])
@pytest.mark.parametrize(
    "shuffle", ["a2a5 h2h5 a7a4 h7h4", "a2- 0.1 h2- 0.1 a7- 0.1 h7-", "d1- 0.1 a1- 0.1 a8- 0.1 d8- a3Q h3R a6r h6q"]
)
def test_play_from_a_muddled_position_is_recorded_or_calls(presses, paired, shuffle):
    scene = Scene(presses(f"{paired} {ITALIAN} 20 {shuffle}")).play(presses(ON), then_s=2)
    assert scene.moves.endswith("c2c3 d7d6") or "mismatch 7.6" in scene.called
    assert first_game(scene).startswith(ITALIAN_MOVES)


@with_or_without_a_clock
def test_play_that_goes_on_instead_of_restoring_calls(presses):
    scene = Scene(presses(f"pair {ITALIAN} 9 b1- 2 b1N a2a3 W"))
    scene.rule("uphold", finding=scene.alerts[0].id)
    scene.play(presses("3 f8c5 B 3 c2c3 W 3 d7d6 B 3 d2d3 W"), then_s=2)
    assert scene.called == ["touch-move 4.3.1", "mismatch 7.6"]


def test_play_that_goes_on_in_an_arbiters_pause_or_after_his_result_calls():
    for action, fields in (("pause", {}), ("result", {"result": "1-0"})):
        scene = Scene(f"pair {ITALIAN}")
        scene.rule(action, **fields)
        assert (scene.play(ON, then_s=2).moves, scene.called) == (ITALIAN_MOVES, ["mismatch 7.6"])


@pytest.mark.parametrize("stop", ["stop", ""])
def test_a_game_replayed_to_check_a_repetition_goes_on_as_the_same_game(stop):
    scene = Scene(f"pair {ITALIAN} 9 {stop} {HOME}")
    scene.play(f"{without_presses(ITALIAN)} 20 {stop and 'start'} {ON}")
    assert (scene.moves, scene.game.analysis, scene.called, scene.questions) == (ON_MOVES, False, [], [])
    assert scene.game.pairing is not None


def test_with_no_clock_an_arbiter_says_that_the_replayed_game_goes_on():
    scene = Scene(without_presses(f"pair {ITALIAN} {HOME} 20 {ITALIAN} 20 {ON}"))
    assert (first_game(scene), len(scene.questions)) == (ITALIAN_MOVES, 1)
    scene.rule("resume")
    assert (scene.moves, scene.game.analysis, scene.questions) == (ON_MOVES, False, [])


@with_or_without_a_restart
def test_a_second_game_with_presses_calls_while_the_first_has_no_result(then):
    scene = then(Scene(f"pair {ITALIAN} {HOME}")).play("d2d4 W 2 d7d5 B 2 c2c4 W 2 e7e6 B", then_s=2)
    assert (first_game(scene), [each.kind for each in scene.alerts]) == (ITALIAN_MOVES, ["mismatch"])


@pytest.mark.parametrize(
    ("placement", "plies", "called"),
    [
        ("r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/3P1N2/PPP2PPP/RNBQK2R", 2, []),
        ("r1bqk2r/ppp2ppp/2np1n2/2b1p3/2B1P3/2PP1N2/PP3PPP/RNBQK2R", 4, ["mismatch"]),
    ],
)
def test_hidden_moves_are_marked_and_in_an_unknown_order_they_call(placement, plies, called):
    scene = Scene(f"pair {ITALIAN} gap 5 board:{placement}")
    assert [each.inferred for each in scene.game.moves] == [False] * 6 + [True] * plies
    assert [each.kind for each in scene.alerts] == called
    assert Scene(f"{ITALIAN} gap 5 board:{placement}").called == []


@with_or_without_a_clock
def test_a_new_position_begins_a_game_on_a_board_with_no_pairing(presses):
    ending = "board:8/p7/5k2/8/8/4K3/P7/8 15 a2a4 W 3 a7a5 B 3 e3f3 W"
    scene = Scene(presses(f"{ITALIAN} 20 {ending}"))
    assert (scene.games, scene.moves, first_game(scene), scene.called) == (2, "a2a4 a7a5 e3f3", ITALIAN_MOVES, [])
    assert Scene(presses(f"pair {ITALIAN} 20 {ending}")).games == 1


@with_or_without_a_restart
@with_or_without_a_clock
@pytest.mark.parametrize("square", ["e2", "d3", "c4", "b5"])
def test_a_move_that_nobody_saw_land_keeps_its_rivals_until_the_piece_shows(presses, then, square):
    scene = Scene(presses("pair e2e4 W 2 e7e5 B 2 f1- W 3 g8f6 B 3 b1c3 W"))
    assert scene.of(Move)[-1].rivals
    then(scene).play(presses(f"{square}B 3 b8c6 B"))
    assert (scene.moves, scene.called) == (f"e2e4 e7e5 f1{square} g8f6 b1c3 b8c6", [])
    assert not scene.of(Move)[-1].rivals


@with_or_without_a_restart
def test_feeds_hold_back_the_moves_on_which_rivals_differ(then):
    scene = then(Scene("pair e2e4 W 2 e7e5 B 2 f1- W 3 g8f6 B 3 b1c3 W"))
    assert Finality().plies(scene.game, scene.now_ms / 1000) == 2
    assert Finality().plies(scene.play("c4B 3 b8c6 B").game, scene.now_ms / 1000) == 6
