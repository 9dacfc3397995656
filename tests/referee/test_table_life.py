"""What calls an arbiter and what does not, at both edges of each threshold."""

import re

import chess
import pytest

from tests.referee.scenes import (
    CAPTURE,
    CASTLES,
    ILLEGAL,
    ITALIAN,
    ITALIAN_MOVES,
    MISMATCH,
    NO_MOVE,
    OPEN,
    PASSES,
    PROMOTES,
    RELEASE,
    SCHOLAR,
    TOUCH,
    Scene,
    without_presses,
)

START = chess.STARTING_FEN
SCANDINAVIAN = "e2e4 W 2 d7d5 B"


def row(words, *called, fen=START, moves=None):
    return pytest.param(words, fen, list(called), moves, id=words.replace(ITALIAN, "italian").replace(OPEN, "open"))


def check(scene, called, moves):
    assert scene.called == called
    assert moves is None or scene.moves == moves


WITH_OR_WITHOUT_A_CLOCK = [
    # A piece leaves and returns.
    row(f"{OPEN} 9 b1- 0.5 b1N 2 g1f3 W"),
    row(f"{OPEN} 9 b1- 1.5 b1N 2 g1f3 W", TOUCH),
    row(f"{OPEN} 9 g1f3 W 9 d8- 1.5 d8q 40 b8c6 B", TOUCH),
    row(f"{SCANDINAVIAN} 9 d5- 1.5 d5p 2 b1c3 W", CAPTURE),
    row(f"{SCANDINAVIAN} 2 d5- 1 d5p 2 b1c3 W"),
    row(f"{SCANDINAVIAN} 5 d5- 1.49 d5p 2 b1c3 W"),
    row(f"{SCANDINAVIAN} 4 d5- 1.5 d5p 2 b1c3 W", CAPTURE),
    row(f"{OPEN} 9 adjust:white 5 b1- 4 b1N 2.99 d1- 4 d1Q 4 g1f3 W"),
    row(f"{OPEN} 9 adjust:white 5.1 b1- 2 b1N 2 g1f3 W", TOUCH),
    row(f"{OPEN} 9 adjust:white 1 b1- 2 b1N 3.1 d1- 2 d1Q 2 g1f3 W", TOUCH),
    row(f"{OPEN} 9 b1- 1 adjust:white 2 b1N 2 g1f3 W"),
    row(f"{OPEN} 9 b1- 1.2 adjust:white 2 b1N 2 g1f3 W", TOUCH),
    row(f"{SCANDINAVIAN} 9 adjust:black 1 d5- 3 d5p 5 b1c3 W"),
    # A piece shows on one square and ends on another.
    row(f"{OPEN} 9 f1e2 1.25 e2c4 W", moves="e2e4 e7e5 f1c4"),
    row(f"{OPEN} 9 f1e2 3 e2c4 W", RELEASE, moves="e2e4 e7e5 f1c4"),
    row(f"{OPEN} 9 g1h3 0.5 h3f3 W", moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 g1h3 3 h3f3 W", RELEASE, moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 g1h3 3 h3g1 2 b1c3 W", RELEASE, moves="e2e4 e7e5 b1c3"),
    row(f"{OPEN} 9 g1h3 3 h3g1 20 b1c3 W", RELEASE, moves="e2e4 e7e5 b1c3"),
    row(f"{OPEN} 9 g1h3 3 h3g1 20 g1h3 W", RELEASE, moves="e2e4 e7e5 g1h3"),
    row(f"{ITALIAN} 9 c4b5 3 b5c4 1 d2d3 W", RELEASE, moves=f"{ITALIAN_MOVES} d2d3"),
    # Castling.
    row("h1- 0.25 e1- g1K f1R W", fen=CASTLES, moves="e1g1"),
    row("h1- 0.5 e1- g1K f1R W", "touch-move 4.4.2", fen=CASTLES, moves="e1g1"),
    row("a1d1 4 e1c1 W", "touch-move 4.4.2", fen=CASTLES, moves="e1c1"),
    row("e1- 1 h1- 1 g1K 1 f1R W", fen=CASTLES, moves="e1g1"),
    row("e1g1 59 h1f1 W", fen=CASTLES, moves="e1g1"),
    # The position fits nothing.
    row(f"{OPEN} 9 a7a4 2.5 a4a7 9 g1f3 W", moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 h4n 10 h4-", MISMATCH),
    row(f"{OPEN} 9 h4n a4b a5Q 10 h4- a4- a5-", MISMATCH),
    row(f"{OPEN} 9 h4n a4b a5Q h5R 60 h4- a4- a5- h5- 9 g1f3 W", moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 g1- 59 f3N W", moves="e2e4 e7e5 g1f3"),
    row("a7a8 59 a8- a8Q W", fen=PROMOTES, moves="a7a8q"),
    row("e5d6 59 d5- W", fen=PASSES, moves="e5d6"),
    row(f"{SCHOLAR} f7- h5f7 W 9 a7a4 20 h2h6", moves="e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5f7"),
    # The waiting player's pieces.
    row(f"{OPEN} 9 b8- 3 b8n 9 a7- 3 a7p 9 g1f3 W"),
    row(f"{OPEN} 9 g1- 0.2 b8- 0.2 f3N W 2 b8n 2 g8f6 B", TOUCH),
    # Runs.
    row(f"{OPEN} 9 a2- 2 a2P 3 b2- 2 b2P 3 b1- 2 b1N 2 g1f3 W"),
    row(f"{OPEN} 9 a2- 2 a2P 3 b2- 0.1 b2P 3 b1- 0.1 b1N 2 g1f3 W"),
    row(f"{OPEN} 9 a2- 0.1 a2P 3 b2- 0.1 b2P 3 b1- 9 b1N 2 g1f3 W"),
    row(f"{OPEN} 9 a2- 2 a2P 1 a7- 2 a7p 1 b1- 2 b1N 0.3 g1f3 W"),
    row(f"{OPEN} 9 a2- 2 a2P 1 b2- 2 b2P 1 a2- 2 a2P 2 g1f3 W", TOUCH),
    row(f"{OPEN} 9 a2- 2 a2P 1 b2- 2 b2P 3.2 b1- 2 b1N 2 g1f3 W", TOUCH),
    row(f"{OPEN} 9 a2- 2 a2P 1 b2- 2 b2P 1 b1- 2 b1N 10 d1- 1.5 d1Q 2 g1f3 W", TOUCH),
    row("e2e4 W 2 d7d5 B 9 a7- 2 a7p 1 d5- 2 d5p 1 h7- 2 h7p 2 b1c3 W"),
    row(f"{OPEN} 9 a7- 2 a7p 1 b7- 2 b7p 0.5 g1f3 W 1 c7- 2 c7p 9 b8c6 B"),
    row(f"{OPEN} 9 a7- 2 a7p 0.5 g1f3 W 1 b7- 2 b7p 1 c7- 2 c7p 9 b8c6 B"),
    row(f"{SCANDINAVIAN} 9 d5- 2 d5p 0.5 b1c3 W 1 b7- 2 b7p 1 c7- 2 c7p 9 g8f6 B", CAPTURE),
    row(f"{OPEN} 9 g1f3 W 0.5 f3- 1 f3N 1 a2- 1 a2P 1 d8- 2 d8q 9 b8c6 B"),
    # Before the game.
    row("b1- 3 b1N 30 e2e4 W"),
    row("b1- 3 b1N 29 e2e4 W", TOUCH),
    row("b8- 3 b8n 9 e2e4 W 2 e7e5 B"),
    # Accidents.
    row(f"{OPEN} 9 g1f3 0.2 g2- 0.2 W 3 g2P 2 b8c6 B 2 b1c3 W"),
    row(f"{OPEN} 9 d2d4 W 9 d7d6 0.2 e5- 0.2 B 3 e5p 2 b1c3 W"),
    row(f"{SCANDINAVIAN} 9 b1c3 1 h7- 0.2 W 3 h7p 2 g8f6 B"),
    row(f"{SCANDINAVIAN} 9 b1c3 1.3 h7- 0.2 W 3 h7p 2 g8f6 B", TOUCH),
    row(f"{OPEN} 9 a2- 0.24 b2- 3 a2P 4 b2P 5 g1f3 W"),
    row(f"{OPEN} 9 a2- 0.6 b2- 3 a2P 4 b2P 5 g1f3 W", TOUCH),
    row(f"{OPEN} 9 a2- 0.1 a7- 0.1 b2- 3 a2P 4 b2P 4 a7p 5 g1f3 W"),
    row(f"{OPEN} 9 a2- 0.1 a7- 3 a2P 4 a7p 5 g1f3 W", "touch-move 4.3.3"),
    row("e1- 0.1 h1- 2 e1K h1R 2 d2d4 W", "touch-move 4.4.1", fen=CASTLES),
    # An unsensed landing.
    row(f"{OPEN} 9 g1- W 5 b8c6 B 2 f3N 5 f1c4 W", moves="e2e4 e7e5 g1f3 b8c6 f1c4"),
    row(f"{OPEN} 9 g1- W 5 b8c6 B 5 f1c4 W 5 g8f6 B 5 h4N W", moves=f"{ITALIAN_MOVES} f3h4"),
    row(f"{OPEN} 9 g1f3 W 5 b8- B 5 f1c4 W 5 g8f6 B 30 c6n", moves=ITALIAN_MOVES),
    row(f"{SCANDINAVIAN} 9 d5- e4- W 5 d8d5 B 5 b1c3 W", moves="e2e4 d7d5 e4d5 d8d5 b1c3"),
    # A legal move beside a displaced piece, and promotions.
    row(f"{OPEN} 9 g1f3 0.1 g2- 0.1 h3P W 20 h3g2 2 b8c6 B", MISMATCH, moves="e2e4 e7e5 g1f3 b8c6"),
    row("a7a8 2 b8- a8r B", fen=PROMOTES, moves="a7a8q b8a8"),
    row("a7- a8Q 3 a8- a8N W", "released-piece 4.4.4", fen=PROMOTES, moves="a7a8n"),
    row("a8Q 3 a8- 2 g2g3 W", "released-piece 4.4.4", fen=PROMOTES, moves="g2g3"),
    # Two moves in a row.
    row(f"{OPEN} 9 g1f3 3 b1c3 12 b8c6 B 3 f1c4 W", ILLEGAL, moves="e2e4 e7e5 g1f3 b1c3! b8c6 f1c4"),
    # Putting right, and a second offence.
    row(f"{OPEN} 9 b1- 2 b1N 2 g1f3 W 9 f3g1 2 b1c3 W", TOUCH, moves="e2e4 e7e5 b1c3"),
    row(f"{OPEN} 9 b1- 2 b1N 2 g1f3 W 9 f3g1 2 d2d4 W", TOUCH, TOUCH, moves="e2e4 e7e5 d2d4"),
]

WITH_A_CLOCK = [
    row(f"{OPEN} 9 g1h3 0.2 W 0.2 h3f3", RELEASE),
    row(f"{OPEN} 9 g1- W 0.5 f3N", moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 W", NO_MOVE),
    row(f"{OPEN} 9 g1g3 W 1 g3f3", ILLEGAL),
    row(f"{OPEN} 9 g1g3 W 0.1 g3f3", moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 g1g3 W 3 B 2 g3f3 W", ILLEGAL, moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 g1f3 0.1 g2- W 3 B 2 g2P W 2 b8c6 B", moves="e2e4 e7e5 g1f3 b8c6"),
    row(f"{OPEN} 9 g1f3 W 9 B", NO_MOVE),
    row(f"{OPEN} 9 g1f3 9 b8c6 W B", moves="e2e4 e7e5 g1f3 b8c6"),
    row(f"{OPEN} 9 g1f3 30 W 2 b8c6 B", moves="e2e4 e7e5 g1f3 b8c6"),
    row("W 2 B 2 W 2 B 9 e2e4 W", moves="e2e4"),
    row("e1g1 W", ILLEGAL, fen=CASTLES),
    row("e5d6 W", ILLEGAL, fen=PASSES),
    row("a7a8 W 3 h7g7 B 3 a8a1 W", "illegal-move 7.5.2", fen=PROMOTES, moves="a7a8! h7g7 a8a1"),
    row(f"{OPEN} 9 g1f3 0.1 g2- 0.05 h2- 0.05 f2- W 5 g2P h2P f2P", MISMATCH, moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 g1f3 0.1 g2- 0.05 h2- 0.05 f2- 0.05 e1- 0.05 h1- W 5 g2P h2P f2P e1K h1R", MISMATCH),
    row(f"{OPEN} 9 g1f3 0.1 g2- 0.05 h2- W 5 g2P h2P", moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 g1f3 0.1 a7- 0.05 b7- 0.05 h2- W 5 a7p h2P b7p", MISMATCH, moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 g1f3 0.1 g2- 0.05 h2- 0.05 f2- W 2 B 3 g2P h2P f2P W", MISMATCH, moves="e2e4 e7e5 g1f3"),
    row(f"{OPEN} 9 g1f3 W 5 b8- B 5 f1- W 5 g8f6 B 5 c6n 1 c4B", moves=ITALIAN_MOVES),
    row(f"{SCANDINAVIAN} 9 b1c3 0.2 W 0.3 h7- 3 h7p 2 g8f6 B", TOUCH),
    row(f"{OPEN} 9 g1g3 12 b8c6 B", MISMATCH, ILLEGAL, moves="e2e4 e7e5 g1g3! b8c6"),
    row(f"{OPEN} 9 g1f3 W 3 b1c3 12 b8c6 B", ILLEGAL, moves="e2e4 e7e5 g1f3 b1c3! b8c6"),
    row(f"{OPEN} 9 b1- 2 b1N 2 stop 60 start 2 g1f3 W", TOUCH),
    row(f"{OPEN} 9 stop 2 b1- 2 b1N 60 start 2 g1f3 W"),
    row("clock b1- 3 b1N 2 start 2 e2e4 W"),
    row("clock start 2 b1- 3 b1N 2 e2e4 W", TOUCH),
    row("clock e2e4 20 e4e2 2 start 2 d2d4 W 2 d7d5 B", moves="d2d4 d7d5"),
    row("clock e2e4 20 e7e5 20 e5e7 e4e2 2 start 2 d2d4 W 2 d7d5 B", moves="d2d4 d7d5"),
    row("clock e2e5 20 e5e2 2 start 2 d2d4 W", moves="d2d4"),
    row("clock e2e4 20 start 2 e7e5 B", moves="e2e4 e7e5"),
    row("clock e7e5 20 e5e7 start 2 d2d4 W", moves="d2d4"),
    row("clock 2 e2e4 9 b8- 3 b8n 2 start 2 e7e5 B", moves="e2e4 e7e5"),
]

WITHOUT_A_CLOCK = [
    row(f"{without_presses(OPEN)} 9 g1g3 2.5 g3f3", moves="e2e4 e7e5 g1f3"),
    row(f"{without_presses(OPEN)} 9 g1g3", ILLEGAL, moves="e2e4 e7e5 g1g3!"),
    row(f"{without_presses(OPEN)} 9 g1g3 3 b8c6 3 f1c4", ILLEGAL, moves="e2e4 e7e5 g1g3! b8c6 f1c4"),
    row("e2e4 3 e7e5 3 b8c6 3 g1f3 3 g8f6", ILLEGAL, moves="e2e4 e7e5 b8c6! g1f3 g8f6"),
]


def in_the_other_colour(words):
    """The same scene on a mirrored board, so that Black does what White did."""
    others = {"W": "B", "B": "W", "adjust:white": "adjust:black", "adjust:black": "adjust:white"}
    words = re.sub(r"(?<=[a-h])[1-8]", lambda rank: str(9 - int(rank[0])), words)
    words = re.sub(r"(?<=[a-h][1-8])[A-Za-z]\b", lambda piece: piece[0].swapcase(), words)
    return " ".join(others.get(word, word) for word in words.split())


@pytest.mark.parametrize(("words", "fen", "called", "moves"), WITH_OR_WITHOUT_A_CLOCK + WITH_A_CLOCK + WITHOUT_A_CLOCK)
def test_who_is_called(words, fen, called, moves):
    check(Scene(words, fen), called, moves)


@pytest.mark.parametrize(("words", "fen", "called", "moves"), WITH_OR_WITHOUT_A_CLOCK)
def test_who_is_called_with_no_clock(words, fen, called, moves):
    check(Scene(without_presses(words), fen), called, moves)


@pytest.mark.parametrize(
    ("words", "fen", "called", "moves"),
    [each for each in WITH_OR_WITHOUT_A_CLOCK + WITH_A_CLOCK if each.values[1] != START or OPEN in each.values[0]],
)
def test_the_colours_make_no_difference(words, fen, called, moves):
    mirrored = Scene(in_the_other_colour(words), chess.Board(fen).mirror().fen())
    assert mirrored.called == called


@pytest.mark.parametrize(
    ("words", "within_s"),
    [
        (f"{OPEN} 9 b1- 2 b1N 2 g1f3 W", 0),
        (f"{OPEN} 9 b1- 2 b1N 2 g1f3", 2),
        (f"{OPEN} 9 g1h3 3 h3f3", 2),
        (f"{OPEN} 9 g1h3 3 h3f3 W", 0),
        (f"{ITALIAN} 9 c4b5 3 b5c4 1 d2d3", 2),
        (f"{ITALIAN} 9 d1- 2 d1Q 2 f3g1", 2),
        (f"{ITALIAN} 9 d2d3 9 d3d2 1 b1c3", 2),
        (f"{ITALIAN} 9 d2d3 W 9 d3d4", 2),
        (f"{OPEN} 9 g1g3 W", 3),
        (f"{OPEN} 9 W", 3),
        (f"{OPEN} 9 h4n", 12),
        ("e2e4 3 e7e5 9 g1g3", 12),
        ("e2e4 3 e7e5 9 g1f3 3 b1c3", 12),
    ],
)
def test_an_alert_comes_in_time(words, within_s):
    assert Scene().play(words, then_s=within_s).called


@pytest.mark.parametrize(
    ("alerts", "called"),
    [("possible", [1, 1, 1, 1, 0]), ("likely", [0, 1, 1, 1, 0]), ("certain", [0, 0, 1, 1, 0])],
)
def test_the_arbiter_chooses_how_much_to_hear(alerts, called):
    brief, long = "b1- 1 b1N 2 g1f3 W", "b1- 2 b1N 2 g1f3 W"
    pressed, claimed, run = "g1h3 W 2 h3f3", f"{brief} 3 stop", "a2- 2 a2P b2- 2 b2P b1- 2 b1N g1f3 W"
    scenes = [Scene(f"{OPEN} 9 {words}", alerts=alerts) for words in (brief, long, pressed, claimed, run)]
    assert [len(scene.called) for scene in scenes] == called
    assert all(scene.findings for scene in scenes)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (f"{OPEN} 9 a2- 2 a2P b2- 0.1 b2P b1- 2 b1N 2 g1f3 W", ["a2", "b2", "b1", "one after another"]),
        (f"{OPEN} 9 a2- 0.1 a2P b2- 0.1 b2P b1- 0.1 b1N 2 g1f3 W", ["a2", "b2", "b1"]),
        (f"{OPEN} 9 a7- 2 a7p b7- 2 b7p b8- 2 b8n 2 g1f3 W", ["a7", "b7", "b8"]),
        ("b1- 3 b1N 40 e2e4 W", ["b1 knight", "the game had not begun"]),
        (f"{OPEN} 9 a2- 0.1 b2- 3 a2P b2P 5 g1f3 W", ["a2 pawn", "knocked over"]),
        (f"{OPEN} 9 g1f3 0.5 h7- W 3 h7p 2 b8c6 B", ["h7 pawn", "topples"]),
        (f"{SCANDINAVIAN} 3 d5- 1.3 d5p 2 b1c3 W", ["d5 pawn", "centred", "Either player"]),
        (f"{OPEN} 9 b8- 2 b8n 9 g1f3 W", ["b8 knight", "Either player"]),
    ],
)
def test_an_excuse_leaves_one_quiet_finding_that_says_why(words, says):
    (finding,) = Scene(words).findings
    assert not finding.alert
    assert [each for each in says if each not in finding.message] == []


def test_a_player_whose_piece_is_unsensed_is_not_accused_of_a_press_or_a_second_move():
    assert "illegal-move" not in [each.kind for each in Scene(f"{OPEN} 9 g1- W 5 b8c6 B 5 W 5 f3N").findings]


def test_a_displaced_neighbour_is_named():
    (alert,) = Scene(f"{OPEN} 9 g1f3 0.1 g2- 0.1 h3P W").alerts
    assert "g2" in alert.message
    assert "h3" in alert.message


@pytest.mark.parametrize("presses", [str, without_presses])
def test_a_square_that_blinks_in_both_turns_is_no_evidence_from_its_fourth_time(presses):
    blink = "4 h2- 1 h2P 4"
    scene = Scene(presses(f"{OPEN} {blink} g1f3 W {blink} b8c6 B {blink} f1c4 W {blink} g8f6 B"))
    scene.play(presses("4 h2- 3 h2P 4 d2d3 W"))
    assert [each.kind for each in scene.findings].count("sensor-fault") == 1
    assert TOUCH not in scene.called
    scene.restart().reconnect().play(presses("f8c5 B 4 h2- 3 h2P 4 c2c3 W"))
    assert [each.kind for each in scene.findings].count("sensor-fault") == 1
    assert TOUCH not in scene.called
