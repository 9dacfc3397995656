import pytest

from firmware_bridge.model.inputs import Pair, Pairing, Player, Regime, Regulate
from firmware_bridge.model.records import Paired, Result, Ruled
from firmware_bridge_drivers.placement import START
from tests.referee.scenes import Scene

TWO_PLIES = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR"
SIX_PLIES = "e2e4 W e7e5 B g1f3 W b8c6 B f1b5 W a7a6 B"
PAIRING = Pairing("open/1/1", "Open", "1", "1", Player("White 1"), Player("Black 1"))


@pytest.fixture
def offence():
    """White touches the b1 knight at ply 3, plays the other, and the game goes on."""
    return Scene("e2e4 press:left e7e5 press:right b1- 2 b1N g1f3 press:left b8c6 press:right f1b5 press:left")


def test_upholding_goes_back_judges_nothing_meanwhile_and_keeps_the_duty(offence):
    ruled = offence.rule("uphold", finding=offence.alerts[0].id)
    assert (ruled.white, ruled.black, ruled.illegal_count) == (60, 90, None)
    assert (offence.moves, offence.phase, offence.referee.ledger.state.target) == ("e2e4 e7e5", "restoring", TWO_PLIES)
    offence.play("b5f1 20 c6h5 20 h5b8 f3g1")
    assert (offence.phase, len(offence.alerts)) == ("playing", 1)
    assert (offence.play("d2d4 W").called, offence.permitted) == (["touch-move 4.3.1"] * 2, "b1a3 b1c3")


def test_restoring_survives_a_restart(offence):
    offence.rule("uphold", finding=offence.alerts[0].id)
    offence.restart().play(f"board:{TWO_PLIES}")
    assert (offence.phase, sorted(offence.game.duty.permitted)) == ("playing", ["b1a3", "b1c3"])


def test_an_upheld_quiet_finding_binds():
    scene = Scene("b1- 0.8 b1N e2e4 W")
    scene.rule("uphold", finding=next(iter(scene.game.findings)))
    assert scene.play("e4e2 d2d4 W").called == ["touch-move 4.3.1"]


def test_a_ruling_sent_twice_counts_once_and_a_second_arbiter_is_told(offence):
    finding = offence.alerts[0].id
    offence.rule("dismiss", id="a", finding=finding, arbiter="Arbiter 1")
    offence.rule("dismiss", id="a", finding=finding, arbiter="Arbiter 1")
    second = offence.rule("uphold", finding=finding)
    assert (len(offence.of(Ruled)), second.refusal, offence.phase) == (2, "already-ruled", "playing")
    assert offence.rule("uphold", finding=finding, corrects="a").refusal is None


def test_a_mistaken_uphold_is_withdrawn_and_the_moves_return(offence):
    moves = offence.moves
    offence.rule("uphold", id="a", finding=offence.alerts[0].id)
    offence.rule("withdraw", corrects="a")
    assert (offence.moves, offence.phase, len(offence.game.open_alerts())) == (moves, "playing", 1)


def test_said_i_adjust_lifts_the_duty_before_the_move():
    scene = Scene("b1- 2 b1N")
    scene.rule("said-adjust")
    assert scene.play("e2e4 W").called == []


def test_a_claim_spoken_in_time_stays_open(offence):
    assert offence.claim == "forfeited"
    offence.rule("claim-in-time", finding=offence.alerts[0].id)
    assert offence.play("a7a6 B").claim == "open"


def test_an_arbiters_pause_outlasts_the_clock():
    scene = Scene("e2e4 W")
    scene.rule("pause")
    assert scene.play("stop start b8- 2 b8n a8a5 20 a5a8").phase == "paused"
    scene.rule("resume")
    assert (scene.play("e7e5 B").moves, scene.called) == ("e2e4 e7e5", [])


def test_the_move_list_is_corrected_in_san_or_uci():
    scene = Scene("e2e4 W e7e5 B g1f3 W b8c6 B")
    assert scene.rule("correct-moves", ply=1, moves=("Nf3", "Ke5")).refusal == "invalid"
    scene.rule("correct-moves", ply=1, moves=("Nf3", "b8c6", "e4", "e5"))
    assert (scene.moves, scene.phase) == ("g1f3 b8c6 e2e4 e7e5", "playing")


def test_accepting_the_position_keeps_the_game():
    scene = Scene("e2e4 W e7e5 B a8a5")
    scene.rule("accept-position", player="white")
    scene.play("g1f3 W a5a4 B")
    assert (scene.games, scene.moves, scene.game.open_alerts()) == (1, "e2e4 e7e5 0000! g1f3 a5a4", [])


def test_a_waiting_board_is_told_whose_move_it_is():
    scene = Scene(f"board:{TWO_PLIES}", fen=None)
    scene.rule("accept-position", player="black")
    assert scene.play("b8c6").moves == "b8c6"


def test_a_result_can_be_entered_withdrawn_or_given_to_the_game_before():
    scene = Scene(SIX_PLIES)
    scene.rule("result", id="a", result="1-0")
    assert (scene.result, scene.phase) == ("1-0", "finished")
    scene.rule("withdraw", corrects="a")
    assert (scene.result, scene.phase) == (None, "playing")
    scene.play(f"board:{START}").rule("result", game="1.g1", result="0-1")
    assert (scene.of(Result)[-1].game, scene.game.id, scene.result) == ("1.g1", "1.g2", None)


def test_only_the_first_game_is_the_pairings_and_analysis_calls_nobody():
    scene = Scene()
    scene.feed(Pair(scene.now_ms, PAIRING))
    scene.play(f"{SIX_PLIES} board:{START} 5 b1- 2 b1N e2e4 W")
    assert [(each.game, each.status) for each in scene.of(Paired)] == [("1.g1", "playing"), ("1.g2", "analysis")]
    assert (scene.called, scene.notes) == ([], ["no-result", "lifted"])


def test_a_sections_regime_takes_effect_at_once_and_survives_a_restart():
    scene = Scene()
    scene.feed(Regulate(scene.now_ms, Regime("Open", rules="fide-2001")))
    assert scene.restart().play(f"board:{START} b1- 2 b1N e2e4 W").called == ["touch-move 4.3a"]
