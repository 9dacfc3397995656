import chess
import pytest

from firmware_bridge.model.records import Clock, Finding, Retract, Touch
from firmware_bridge_drivers.placement import START, to_placement, to_squares
from tests.referee.scenes import CASTLES, PASSES, PROMOTES, TAKES, TWINS, Scene

USUAL = chess.STARTING_FEN
SHUFFLE = "4k3/7r/8/8/8/8/R7/4K3 w - - 0 1"
MIDDLE = "r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R"


def after(moves, fen=USUAL):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_uci(move)
    return f"board:{board.board_fen()}"


FOLLOWED = {
    "late press, with the next piece sliding": (USUAL, "e2e4 0.1 c7c5 0.1 d2d3 0.1 W d3d4 B W", "e2e4 c7c5 d2d4"),
    "early press, then centred": (USUAL, "e2- W 0.1 e4P 0.3 e4- 1 e4P e7e5 B", "e2e4 e7e5"),
    "pressed while the opponent holds the victim": (TAKES, "e4e5 W f7f5 0.2 f5- 0.1 B 3 e5f6 W", "e4e5 f7f5 e5f6"),
    "a twin nudged at the press": (TWINS, "g2R 0.05 g1- 0.05 h2- 0.1 W 0.2 g1R", "h2g2"),
    "a fast repetition": (
        SHUFFLE,
        "a2- 0.1 b2R 0.1 h7- 0.2 b2- 0.1 g7r 0.1 g7- 0.1 a2R 0.1 h7r",
        "a2b2 h7g7 b2a2 g7h7",
    ),
    "the piece just moved, nudged aside by the reply": (
        SHUFFLE,
        "a2d2 h7- 0.02 d2- 0.1 c2R 0.1 c2- 0.05 h6r 0.1 d2R",
        "a2d2 h7h6",
    ),
    "a reply and its return, too far to be a nudge": (
        SHUFFLE,
        "e1e2 0.05 h7- 0.1 h3r 0.2 e2- 0.1 h3- 0.2 d2K 0.3 h7r",
        "e1e2 h7h3 e2d2 h3h7",
    ),
    "a victim that showed where the opponent later moves": (
        "3r1k2/3R3p/8/8/8/8/P7/6K1 w - - 0 1",
        "d7d8 0.1 e7R 0.1 e7- W 30 f8e7 0.05 d8- 0.2 B g8R W",
        "d7d8 f8e7 d8g8",
    ),
    "a twin landing where a misreading has just been": (
        USUAL,
        "e2e4 3 f3N 2 f3- e7e5 0.02 g1- 0.02 f3N",
        "e2e4 e7e5 g1f3",
    ),
    "a misreading as the clock is pressed": (USUAL, "e2e4 0.1 a5P 0.1 W 2.5 a5- e7e5 B", "e2e4 e7e5"),
    "a quick run of moves, first taken for an overshoot and a nudge": (
        "6k1/R4p2/8/8/8/8/1P5q/K7 b - - 0 1",
        "g8f8 1 a7- 0 a8R 0.02 f8- 0.01 g7k 0.2 a8- 0 a7R 2 h2h3 3 a7d7",
        "g8f8 a7a8 f8g7 a8a7 h2h3 a7d7",
    ),
    "knocked pieces put back, which look like an exchange": (
        USUAL,
        "e2e4 e7e6 b1c3 d7d5 9 d5- 0 c3- 0 e6- 0 a2- 0 h2- 0 b7- c6p 0.2 c6- 3 d5p 3 c3N 3 a2P 2 h2P 3 b7p 4 e6p f2f4",
        "e2e4 e7e6 b1c3 d7d5 f2f4",
    ),
    "a centred piece and a nudged one, at an early press": (
        USUAL,
        "e2e4 W e7e5 B g1- W 0.2 f3N 0 f2- 0.05 e3P 0.05 e3- 0.05 f2P 0.55 f3- 1.1 f3N",
        "e2e4 e7e5 g1f3",
    ),
    "victims that show during a quick exchange": (
        "2r3k1/1b6/5n2/3P4/8/2N5/8/6K1 b - - 0 1",
        "d5- f6d5 B 2 c3- 0 d5N 0.02 b7- 0 c8- 0.01 d5b 0.07 e4N 0.02 d8r 0.03 W 0.1 B 0 d8- 0.1 c8r 0.2 e4-",
        "f6d5 c3d5 b7d5",
    ),
    "a repetition between neighbouring squares": (
        SHUFFLE,
        "a2- 0 b2R 0.1 h7- 0 g7r 0.2 b2- 0 a2R 0.1 g7- 0 h7r",
        "a2b2 h7g7 b2a2 g7h7",
    ),
    "a repetition after a nudge": (
        SHUFFLE,
        "a2d2 0.1 e1- 0.1 f1K 0.1 f1- 0.1 e1K 3 h7- 0.1 h6r 0.1 d2- 0.1 a2R 0.3 h6- 0.1 h7r",
        "a2d2 h7h6 d2a2 h6h7",
    ),
    "a victim showing where the capturer slid": (TAKES, "e4d5 W d8d7 0.1 d7- d5q 0.1 d6P 0.1 B 0.1 d6-", "e4d5 d8d5"),
    "the reply before the queen is fetched": (PROMOTES, "a7a8 h7h6 3 a8- a8Q", "a7a8q h7h6"),
    "the pawn taken before it is replaced": (PROMOTES, "a7a8 1 b8a8", "a7a8q b8a8"),
    "the reply before the rook has crossed": (CASTLES, "e1g1 0.2 a7a6 2 h1f1", "e1g1 a7a6"),
    "en passant, the victim removed late": (PASSES, "e5d6 30 d5- W", "e5d6"),
    "a capture and recapture between scans": (TAKES, after("e4d5 d8d5", TAKES), "e4d5 d8d5"),
    "pawn takes pawn takes pawn between scans": (
        USUAL,
        "e2e4 d7d5 a2a3 e7e6 3 " + after("e2e4 d7d5 a2a3 e7e6 e4d5 e6d5"),
        "e2e4 d7d5 a2a3 e7e6 e4d5 e6d5",
    ),
    "a gap that hides three plies": (USUAL, "gap " + after("e2e4 d7d5 e4d5") + " d8d5 B", "e2e4 d7d5 e4d5 d8d5"),
    "a gap that ends with a piece in the air": (
        USUAL,
        "gap " + after("e2e4").replace("pppppppp", "pppp1ppp") + " e5p B",
        "e2e4 e7e5",
    ),
    "a gap in mid-slide": (USUAL, "e2e3 0.1 gap 5 " + after("e2e4") + " e7e5 B", "e2e4 e7e5"),
    "a move just before a gap": (USUAL, "g1f3 gap " + after("g1f3 g8f6 f3g1") + " 3 e7e5", "g1f3 g8f6 f3g1 e7e5"),
    "presses with the clock stopped": (USUAL, "e2e4 W stop 3 B 3 W 3 start e7e5 B", "e2e4 e7e5"),
    "a gap too long to explain": (
        USUAL,
        "gap " + after("e2e4 e7e5 g1f3 f8b4 a2a3 b4a5 b1c3 g8f6") + " 5 d2d3 W",
        "d2d3",
    ),
    "a move changed in a gap": (USUAL, "e2e3 W gap 5 " + after("e2e4") + " 3 e7e5 B", "e2e4 e7e5"),
    "a touch before moves that were not seen": (USUAL, "b1- 2 b1N gap 5 " + after("e2e4"), "e2e4"),
    "moves made with the clock stopped": (USUAL, "e2e4 W stop e7e5 g1f3 start b8c6 B", "e2e4 e7e5 g1f3 b8c6"),
    "five pieces knocked off and put back": (USUAL, "a2- b2- c2- d2- e2- 9 a2P b2P c2P d2P e2P g1f3 W", "g1f3"),
    "three plies taken back by agreement": (
        USUAL,
        "e2e4 W e7e5 B g1f3 W b8c6 B 5 c6b8 f3g1 e5e7 5 c7c5 B",
        "e2e4 c7c5",
    ),
}


@pytest.mark.parametrize(("fen", "words", "moves"), FOLLOWED.values(), ids=FOLLOWED)
def test_the_game_is_followed_with_no_alert(fen, words, moves):
    scene = Scene(words, fen)
    assert (scene.moves, scene.called) == (moves, [])


def test_a_slide_is_never_recorded():
    assert Scene("e2e3 1.25 e3e4").of(Retract) == []


def test_a_touch_outlives_a_gap_and_a_pause():
    assert Scene(f"b1- 2 b1N gap board:{START} stop start e2e4 W").called == ["touch-move 4.3.1"]


def test_a_whole_game_with_no_time_passing():
    moves = "e2e4 e7e5 g1f3 b8c6 f3g1 c6b8 g1f3 b8c6 f3e5 c6e5 d2d4 e5c6 d4d5 c6e5"
    words = " ".join(
        f"0 {move[:2]}- 0 {move[2:]}{piece}" for move, piece in zip(moves.split(), "PpNnNnNnNnPnPn", strict=True)
    )
    scene = Scene(words)
    assert (scene.moves, scene.called) == (moves, [])


def test_a_signal_that_passes_through_an_earlier_position_withdraws_nothing():
    scene = Scene("e4e3 W a7b7 B e3f4 W b7a7 B 9 f4e4 4 g6e5", "8/r7/6k1/5p2/4K3/8/P7/8 w - - 0 50")
    assert (scene.moves, scene.result, scene.of(Retract)) == ("e4e3 a7b7 e3f4 b7a7", "1/2-1/2", [])


def test_a_quick_repetition_over_a_flickering_square_is_no_take_back():
    scene = Scene("e2e4 2 e7e5 2 d1h5 0.1 g8f6 0.1 h5- 0.5 h5Q 0.06 h5- 0.07 f6- d1Q 0.8 g8n")
    assert (scene.moves, scene.called) == ("e2e4 e7e5 d1h5 g8f6 h5d1 f6g8", [])


def test_a_flickering_square_is_one_fault_gives_no_touches_and_recovers():
    flicker = "0.2 b1- 0.2 b1N " * 20
    scene = Scene(f"{flicker} 30 {flicker} e2e4 W e7e5 B")
    assert (scene.notes, scene.called, scene.moves) == (["flicker"], [], "e2e4 e7e5")
    assert [touch.square for touch in scene.of(Touch)] == ["e2", "e4", "e7", "e5"]
    assert scene.play("b1- 2 b1N d2d4 W").called == ["touch-move 4.3.1"]


def test_a_link_that_stays_down_alerts_once_and_closes_when_it_returns():
    assert Scene(f"gap 2 board:{START}").called == []
    scene = Scene(f"gap 5 gap 20 gap 20 board:{START}")
    assert (scene.called, scene.of(Finding)[-1].active) == (["link None"], False)


def turned(placement):
    return to_placement(to_squares(placement)[::-1])


def test_a_board_turned_round_is_read_the_players_way_clock_included():
    scene = Scene(f"board:{turned(START)} d7d5 press:right", fen=None)
    press = scene.of(Clock)[-1]
    assert (scene.moves, press.pressed, press.white, press.black) == ("e2e4", "white", 90, 60)


def test_a_clock_on_the_other_side_is_learnt_from_the_first_press():
    scene = Scene("e2e4 press:right e7e5 press:left")
    assert [press.pressed for press in scene.game.presses.values()] == ["white", "black"]


@pytest.mark.parametrize("words", ["f1b5 W", "f1b5 5 a7a6"])
def test_a_board_first_seen_in_mid_game_waits_until_play_shows_the_turn(words):
    scene = Scene(f"board:{MIDDLE} 5 b1- 2 b1N", fen=None)
    assert (scene.games, scene.phase, len(scene.of(Touch))) == (0, "waiting", 2)
    scene.play(words)
    assert scene.game.start.fen.startswith(f"{MIDDLE} w KQkq")
    assert (scene.moves.split()[0], scene.called) == ("f1b5", [])


def test_a_board_that_returns_with_another_game_does_not_keep_the_old_one():
    scene = Scene("e2e4 W gap board:8/p7/5k2/8/8/4K3/P7/8 9 a2a3 W a7a6 B")
    assert (scene.games, scene.moves, scene.called) == (2, "a2a3 a7a6", [])


def test_a_restart_keeps_the_game_and_the_duty_and_repeats_no_alert():
    scene = Scene("b1- 2 b1N e2e4 W b8- 2 b8n").restart().play(after("e2e4"))
    assert (scene.games, len(scene.alerts)) == (1, 1)
    scene.play("e7e5 B")
    assert (scene.moves, [each.ply for each in scene.alerts], scene.permitted) == ("e2e4 e7e5", [1, 2], "b8a6 b8c6")


def test_a_move_pressed_before_a_restart_may_not_be_changed_after_it():
    scene = Scene("b1c3 W").restart().play(after("b1c3") + " c3a3")
    assert (scene.moves, scene.called) == ("b1a3", ["released-piece 4.7"])
