import chess
import pytest

from firmware_bridge import wording
from firmware_bridge.model.records import Claim, Duty
from firmware_bridge_drivers.readings import Capabilities, Described
from tests.catalogues import missing
from tests.referee.scenes import CASTLES, PROMOTES, TAKES, TWINS, Scene

START = chess.STARTING_FEN
ROOK_MOVES = "h1f1 h1g1 h1h2 h1h3 h1h4 h1h5 h1h6 h1h7 h1h8"

BREACHES = {
    "own piece": (START, "b1- 1.5 b1N d2d4 W", "touch-move 4.3.1", "b1a3 b1c3"),
    "own piece, ten minutes before": (START, "e2e4 3 b8- 2 b8n 600 e7e5", "touch-move 4.3.1", "b8a6 b8c6"),
    "before a clock that starts late": (START, "b1- 2 b1N d2d4 start W", "touch-move 4.3.1", "b1a3 b1c3"),
    "changed, then pieces knocked over": (
        START,
        "b1c3 4 c3a3 0.5 e7- 0 f7- 0 g7- 0 h7- 4 e7p f7p g7p h7p",
        "released-piece 4.7",
        "b1c3",
    ),
    "held while another moves": (START, "b1- 1 d2d4 b1N W", "touch-move 4.3.1", "b1a3 b1c3"),
    "enemy piece": (TAKES, "d5- 1.5 d5p a2a3 W", "touch-move 4.3.2", "e4d5"),
    "enemy lifted during the move": (TAKES, "e4- d5- 1.5 d5p e5P W", "touch-move 4.3.3", "e4d5"),
    "king, then a rook moved": (CASTLES, "e1- 2 e1K h1h5 W", "touch-move 4.4.1", "e1g1"),
    "rook lifted first": (CASTLES, "h1- 0.5 e1g1 f1R W", "touch-move 4.4.2", ROOK_MOVES),
    "rook set down first": (CASTLES, "h1f1 1 e1g1 W", "touch-move 4.4.2", ROOK_MOVES),
    "rook released first": (CASTLES, "h1f1 4 e1g1 W", "touch-move 4.4.2", "h1f1"),
    "released": (START, "b1c3 3 c3a3 W", "released-piece 4.7", "b1c3"),
    "released, with a dropout": (START, "b1c3 1.6 c3- 0.2 c3N 1.6 c3a3", "released-piece 4.7", "b1c3"),
    "released on the way": (START, "e2e3 3 e3e4 W", "released-piece 4.7", "e2e3"),
    "released, arriving before it leaves": (START, "b1c3 3 a3N 0.1 c3-", "released-piece 4.7", "b1c3"),
    "released and left at home": (START, "b1c3 3 c3b1", "released-piece 4.7", "b1c3"),
    "a capture taken back": (TAKES, "e4d5 3 d5e4 d5p a2a3 W", "released-piece 4.7", "e4d5"),
    "changed just after the press": (START, "e2e3 W 0.1 e3- 0.1 e4P", "released-piece 4.7", "e2e3"),
    "changed and answered at once": (TAKES, "d1f3 4 f3g4 0.2 c8g4", "released-piece 4.7", "d1f3"),
    "king released, then home": (CASTLES, "e1g1 4 g1e1 d2d3 W", "released-piece 4.7.2", "e1g1"),
    "released, then changed to a slow castling": (CASTLES, "e1d1 4 d1g1 20 h1f1 W", "released-piece 4.7", "e1d1"),
    "released, and its twin played there": (TWINS, "h2g2 4 g2h2 0.2 g1g2 W", "released-piece 4.7", "h2g2"),
    "promotion changed": (PROMOTES, "a7- a8R 3 a8- a8Q W", "released-piece 4.4.4", "a7a8r"),
    "promotion square changed": (PROMOTES, "a7a8 3 a8- b8Q W", "released-piece 4.7", "a7a8b a7a8n a7a8q a7a8r"),
}


@pytest.mark.parametrize(("fen", "words", "called", "permitted"), BREACHES.values(), ids=BREACHES)
def test_a_breach_calls_the_arbiter_once(fen, words, called, permitted):
    scene = Scene(words, fen)
    assert (scene.called, scene.permitted, scene.of(Claim)[0].state) == ([called], permitted, "open")


INNOCENT = {
    "dropout": (START, "b1- 0.5 b1N d2d4 W", "d2d4"),
    "slide": (START, "e2e3 1.25 e3e4 W", "e2e4"),
    "adjusting one piece after another": (START, "adjust:white 5 b1- 2 b1N 2.9 g1- 2 g1N d2d4 W", "d2d4"),
    "adjusting by the clock's button": (START, "e2e4 adjust 1 b8- 2 b8n e7e5", "e2e4 e7e5"),
    "centred after the press": (TAKES, "e4e5 W f7f5 B 2 f5- 1 f5p a2a3 W", "e4e5 f7f5 a2a3"),
    "three pieces knocked over": (START, "a2- 0.05 b2- 0.05 b1- 3 a2P b2P b1N e2e4 W", "e2e4"),
    "centred before the clock starts": (START, "b1- 2 b1N B e2e4 W", "e2e4"),
    "rook and king within a scan": (CASTLES, "h1- 0.2 e1g1 f1R W", "e1g1"),
    "two lifts within a scan, either obeyed": (START, "b1- 0.1 g1- 2 b1N f3N W", "g1f3"),
    "rook down while the king is held": (CASTLES, "e1- h1f1 4 g1K W", "e1g1"),
    "the pawn waits for a queen": (PROMOTES, "a7a8 50 a8- a8Q W", "a7a8q"),
}


@pytest.mark.parametrize(("fen", "words", "moves"), INNOCENT.values(), ids=INNOCENT)
def test_a_habit_calls_nobody(fen, words, moves):
    scene = Scene(words, fen)
    assert (scene.called, scene.moves) == ([], moves)


def test_the_finding_says_what_was_sensed_and_what_follows():
    scene = Scene("h7- 2.1 h7p 40 f6d7 B", "r1b2rk1/2q1bppp/p1pppn2/6B1/4PP2/2NB2Q1/PPP3PP/2KR3R b - - 0 12")
    (finding,) = scene.alerts
    assert finding.message == (
        "the h7 pawn was lifted for 2.1 s, then ...Nd7 was played. Article 4.3.1: it must move. h6 or h5."
    )
    assert wording.message(finding, "es") == (
        "se levantó el peón de h7 durante 2,1 s y después se jugó ...Cd7. Artículo 4.3.1: debe moverse esa pieza. "
        "h6 o h5."
    )
    assert [(each.square, each.duration) for each in finding.touches] == [("h7", 2.1), ("f6", None)]
    assert wording.claim_text(scene.of(Claim)[0], "en") == "White may claim."


def test_every_phrase_has_its_spanish():
    assert (
        missing("findings", "firmware_bridge/wording/findings.py", "firmware_bridge/wording/finding_phrases.py") == []
    )


def test_the_2001_edition_has_its_own_numbers():
    scene = Scene("b1- 2 b1N d2d4 W", rules="fide-2001")
    assert scene.called == ["touch-move 4.3a"]
    assert wording.article_text("4.3a", "en") == wording.article_text("4.3.1", "en") != ""


def test_an_alert_comes_at_the_press_or_within_two_seconds_of_the_landing():
    assert Scene("b1- 2 b1N d2d4 W").alerts[0].t == pytest.approx(5.6)
    assert Scene("b1- 2 b1N d2d4").alerts[0].t == pytest.approx(6.6)


def test_a_move_quickly_changed_to_a_starting_square_is_alerted_within_two_seconds_too():
    scene = Scene("b1c3 W e7e5 B e2e3 W d7d6 B").play("c3e4 3 e4b1", then_s=2)
    assert (scene.moves.split()[-1], scene.called) == ("c3b1", ["released-piece 4.7"])


def test_a_victim_that_shows_at_the_press_does_not_hide_a_changed_move():
    scene = Scene("c1e3 9 e3- 0 f4B 0.2 e4q 0.2 W 0.1 e4-", "7k/8/8/8/5q2/8/7P/2B3K1 w - - 0 1")
    assert (scene.moves, scene.called) == ("c1f4", ["released-piece 4.7"])


def test_rook_first_castling_is_alerted_at_its_press_though_the_reply_has_landed():
    scene = Scene("h1f1 3 e1g1 0.02 a7- 0.02 a6p W 0.1 B 0.2 f1- 0 e1R W", CASTLES)
    assert (scene.moves, scene.called) == ("e1g1 a7a6 f1e1", ["touch-move 4.4.2"])


def test_rook_first_castling_is_found_when_the_rook_has_moved_on():
    scene = Scene("h1f1 3 e1g1 a7a6 0.1 f1e1", CASTLES)
    assert (scene.moves, scene.called) == ("e1g1 a7a6 f1e1", ["touch-move 4.4.2"])


def test_a_short_lift_waits_in_the_record():
    scene = Scene("b1- 0.8 b1N d2d4 W")
    assert (scene.called, scene.notes) == ([], ["lifted"])


def test_the_duty_is_stated_as_soon_as_the_piece_is_back():
    scene = Scene().play("b1- 2 b1N", then_s=0)
    assert sorted(scene.of(Duty)[0].permitted) == ["b1a3", "b1c3"]


def test_putting_it_right_raises_nothing_and_another_fault_is_a_new_incident():
    scene = Scene("b1- 2 b1N d2d4 W 9 d4d2 3 e2e4 W 9 e4e2 3 b1c3 W")
    assert (scene.called, scene.moves, scene.game.open_alerts()) == (["touch-move 4.3.1"] * 2, "b1c3", [])


def test_castling_is_put_right_by_taking_the_king_home():
    scene = Scene("h1- 1 e1g1 f1R W 9 g1e1", CASTLES)
    assert (scene.called, scene.moves) == (["touch-move 4.4.2"], "h1f1")


def test_going_back_over_the_reply_to_put_it_right_raises_nothing():
    scene = Scene("b1- 2 b1N d2d4 W e7e6 B 9 e6e7 3 d4d2 3 b1c3 W c7c5 B")
    assert (scene.called, scene.moves) == (["touch-move 4.3.1"], "b1c3 c7c5")


@pytest.mark.parametrize(
    ("reply", "state"),
    [
        ("g8- 0.3 g8n", "open"),
        ("adjust:black g8- 2 g8n", "open"),
        ("d4d2", "open"),
        ("g8- 0.6 g8n 0.6 g8- 0.6 g8n", "open"),
        ("g8-", "forfeited"),
    ],
)
def test_only_a_touch_forfeits_the_claim(reply, state):
    assert Scene(f"b1- 2 b1N d2d4 W 3 {reply}").claim == state


def test_a_mate_that_breaks_touch_move_is_not_final_while_the_claim_is_open():
    scene = Scene("f2f3 W e7e5 B g2g4 W b8- 2 b8n d8h4")
    assert (scene.called, scene.result) == (["touch-move 4.3.1"], None)
    scene.rule("dismiss", finding=scene.alerts[0].id)
    assert scene.result == "0-1"


def test_out_of_turn_handling_is_counted_and_can_be_made_to_alert():
    words = "a8- 2 a8r 3 h8- 2 h8r 3 a8- 2 a8r e2e4 W"
    assert Scene(words).notes == ["out-of-turn"] * 3
    assert Scene(words, thresholds={"out_of_turn_alert_from": 3}).called == ["out-of-turn 4.2.1"]


def test_a_muted_kind_is_recorded_and_calls_nobody():
    scene = Scene("b1- 2 b1N d2d4 W", muted=("touch-move",))
    assert (scene.called, [each.muted for each in scene.game.findings.values()]) == ([], [True])


@pytest.mark.parametrize("lifted_after_s", [0, 0.02, 0.3])
def test_a_press_fixes_the_square_while_the_opponents_changed_move_is_still_settling(lifted_after_s):
    scene = Scene(f"e2e4 W a7a6 B c2c3 W 3.7 c3- 0 c4P 0.8 e7e5 0.46 B {lifted_after_s} e5- e6p")
    assert scene.called == ["released-piece 4.7"] * 2


@pytest.mark.parametrize(("timed", "away_s", "called"), [(False, 1.2, 1), (False, 0.8, 0), (True, 1.2, 0)])
def test_a_polled_board_is_allowed_for_a_lift_that_seems_shorter_than_it_was(timed, away_s, called):
    scene = Scene()
    scene.feed(Described(scene.now_ms, "dgt-bus", "", "", Capabilities(scan_ms=400, timed=timed)))
    scene.play(f"b1- {away_s} b1N d2d4 W")
    assert len(scene.called) == called
