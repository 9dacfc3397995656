"""Which account of the hands is believed, on a board without names. Each scene has a tempting wrong one."""

import random

import chess
import pytest

from benchmarks.games import games_of
from benchmarks.scoring import examine
from firmware_bridge.model.settings import Settings
from firmware_bridge.simulation import BLITZ, Style, perform
from tests.referee.scenes import CAPTURE, ILLEGAL, PROMOTES, RELEASE, TAKES
from tests.referee.test_occupancy import KNIGHT, TWO_VICTIMS, nameless

START = chess.STARTING_FEN
PINNED = "r2q1rk1/ppp1bppp/2np1n2/4p3/P1B1P1b1/2NP1N1P/1PP2PP1/R1BQ1RK1 b - - 0 8"
CROWDED = "8/5k2/1R4rp/4pp2/4P3/5P2/7K/8 w - - 0 67"

QUIET = {
    "the loose bishop is taken, not the guarded pawn": (
        "4k3/p7/4p3/1b1p4/8/2N5/P7/7K w - - 0 1",
        "c3- 3 a7a6",
        "c3b5 a7a6",
    ),
    "the victim shows beside its own square": (TWO_VICTIMS, "e4- 0.3 g6? 0.2 g6- 3 a7a6", "e4f5 a7a6"),
    "a slide shows which pawn was taken": (
        "5b1r/pk3ppp/2R1p1b1/1p2N1B1/6P1/1P5P/Pq3P2/3BR1K1 b - - 2 22",
        "b2- 0.2 c3? 0.3 c3- 0.1 d4? 0.2 d4- 0.7 B",
        "b2e5",
    ),
    "a rook that slides away has not captured": (
        "6k1/7p/8/p7/R7/8/7P/6K1 w - - 0 30",
        "a4- 0.1 a3? 0.1 a3- 0.1 a2? 0.1 a2- 3 h7h6 3 h2h3",
        "a4a2 h7h6 h2h3",
    ),
    "a knight is sensed before it has left": (KNIGHT, "h4? 0.1 f3- 3 a7a6", "f3h4 a7a6"),
    "the clock is stopped straight after a capture": (TAKES, "d5- e4- d5? 0.1 stop", "e4d5"),
    "a capture is centred": (TAKES, "e4- 0.8 d5- 0.6 d5? 3 g8f6", "e4d5 g8f6"),
    "victim and knight are held for long": (
        "r2q1rk1/p4ppp/2bp4/1p1P4/3N4/8/PP3PPP/R2Q1RK1 w - - 0 14",
        "c6- d4- 36 c6? 3 a7a6",
        "d4c6 a7a6",
    ),
    "an unseen exchange, and the queen shows on her way home": (
        PINNED,
        "g4- 4 d1- 2.5 c6- 0.01 d4? 0.01 f3- 0.3 e2? 0.3 c2- 0.5 c2? 0.3 e2- 0.2 d1? 0.8 c7- 0.2 c6?",
        "g4f3 d1f3 c6d4 f3d1 c7c6",
    ),
    "the queen shows on her way to recapture": (
        PINNED,
        "g4- 0.1 d1- e2? 1.2 e2- e2? 0.2 e2- 9 c6- 0.7 d4?",
        "g4f3 d1f3 c6d4",
    ),
    "the landing is the reply's, which was sensed early": (
        "6k1/8/8/3n4/4p3/4Q3/P7/6K1 w - - 0 30",
        "e3- 12 f4? 0.1 d5- 3 a2a3",
        "e3e4 d5f4 a2a3",
    ),
    "a reply that was lifted early took nothing": (
        "2b2qk1/6p1/7p/6bP/4Q3/1R6/1KP2p2/4B3 w - - 0 52",
        "e1- 0.01 f8- 0.5 W 0.1 e4- 0.01 B 0.2 e8? 0.6 W e8- 0.5 e8?",
        "e1f2 f8f2 e4e8",
    ),
    "king and knight go out and come back": (
        "8/5p2/2N5/4k3/8/8/5P1K/8 b - - 0 37",
        "e5- 0.7 d6? 9 c6- 0.01 d6- 0.6 d4? 0.2 d4- 0.3 e5? 0.01 c6?",
        "e5d6 c6d4 d6e5 d4c6",
    ),
    "a repetition is not undone": (START, "g1f3 3 g8f6 3 f3g1 3 f6g8 3 g1f3 3 g8f6", "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6"),
    "six pieces are knocked over": (
        CROWDED,
        "e5- 0.01 e4- 0.1 f5- 0.1 f3- 0.01 g6- 0.1 f7- 2 g6? 2 e4? 4 f5? 4 f7? 3 e5? 3 f3? b6b5 5 f5- e4- e4?",
        "b6b5 f5e4",
    ),
    "a square flickers while its attacker moves past": (
        TAKES,
        "0.1 d5- 0.1 d5? " * 3 + "e4- " + "0.1 d5- 0.1 d5? " * 3 + "e5? 3 g8f6",
        "e4e5 g8f6",
    ),
    "the pawn is slowly exchanged for the queen": (PROMOTES, "a7a8 2 a8- 3 a8? 3 h7g6", "a7a8q h7g6"),
    "the queen stands ready first": (PROMOTES, "a8? 3 a7- 3 h7g6", "a7a8q h7g6"),
    "a pawn shows only two moves later": (
        START,
        "f2- W 3 e7e5 B 3 g2g3 W 3 d7d6 B 3 f4? 3 h2h3 W",
        "f2f4 e7e5 g2g3 d7d6 h2h3",
    ),
    "a king nudges its rook on the way": (
        "8/8/4k3/4r1p1/8/6K1/8/R7 b - - 0 1",
        "e6- 0.1 e5- 0.2 e5? 0.2 f5? 30 a1f1",
        "e6f5 a1f1",
    ),
    "a bishop is nudged aside during the press": (
        "r1bq1rk1/pppn1pb1/3p1npp/4p3/2PPP3/2N2N2/PPQ1BPPP/R1B1R1K1 b - - 0 9",
        "f8- 0.2 e8? 0.1 g7- 0.03 d4- 0.04 h8? 0.07 B 0.06 h8- 0.1 g7? 0.3 W 0.5 d6- 0.1 B 0.1 c1e3 W",
        "f8e8 d4e5 d6e5 c1e3",
    ),
}

CALLED = {
    "a pressed move is changed to an unseen capture": (
        "rnbqkbnr/pp2pppp/3p4/8/3pP3/5N2/PPP2PPP/RNBQKB1R w KQkq - 0 4",
        "f3e5 3.3 e5- 0.01 g8- 0.01 f6? W 0.1 B",
        "f3d4 g8f6",
        [RELEASE],
    ),
    "a changed move is answered at once": (
        "8/pp5B/5k1P/3K3R/5r2/1P5P/4r3/8 b - - 4 39",
        "e2- 0.5 e1? 3 e1e2 1.5 e2- 0.01 e8? 0.1 h7- 0.1 b1?",
        "e2e8 h7b1",
        [RELEASE],
    ),
    "the rook that captured long ago is touched": (
        "3r2k1/p7/8/8/8/8/P7/3RR1K1 b - - 0 1",
        "d8- 34 d1- 1.6 d1? 3 a2a3",
        "d8d1 a2a3",
        [CAPTURE],
    ),
    "an illegal move is no capture with a parked pawn": (KNIGHT, "f3f5 W 3 a7a6 B", "f3f5! a7a6", [ILLEGAL]),
    "an illegal move is put back": (KNIGHT, "f3f5 W 9 f5f3 3 f3e5 W 3 a7a6 B", "f3e5 a7a6", [ILLEGAL]),
    "a piece is held so long that it seems to capture": (
        KNIGHT,
        "a2- 2 a2? 2 f3- 30 f3? 3 e1e2",
        "e1e2",
        ["touch-move 4.3.1"],
    ),
}


@pytest.mark.parametrize("name", QUIET)
def test_innocent_hands_are_followed(name):
    fen, words, moves = QUIET[name]
    scene = nameless(words, fen)
    assert (scene.moves, scene.called) == (moves, [])


@pytest.mark.parametrize("name", CALLED)
def test_an_offence_is_called_once(name):
    fen, words, moves, called = CALLED[name]
    scene = nameless(words, fen)
    assert (scene.moves, scene.called) == (moves, called)


def test_of_two_unseen_captures_the_mate_is_taken_and_asked_about():
    scene = nameless("c8-", "2Q2r1k/6pp/p7/8/8/8/P7/6K1 w - - 0 1")
    assert (scene.moves, scene.result, scene.questions) == ("c8f8", "1-0", ["in-doubt"])


def test_a_pawn_cleared_for_a_slow_signal_has_not_moved():
    scene = nameless("d5- e1- d4? 4 h7- d5?", "8/5p1k/1p2p1p1/3pQ1Pp/2q4P/P3P3/1P3P2/4K3 b - - 0 1")
    assert (scene.moves, scene.result) == ("", "1/2-1/2")


def test_later_play_does_not_overrule_a_move_that_the_arbiter_has_checked():
    scene = nameless("e4- 3 a7a6", TWO_VICTIMS)
    [question], recorded = [each for each in scene.findings if each.question], scene.game.moves[0].uci
    scene.rule("dismiss", finding=question.id)
    taken = recorded[2:]
    scene.play(f"a2- a3? 3 {taken}- {taken[0]}4? 3 a3- a4?")
    assert scene.game.moves[0].uci == recorded


@pytest.mark.parametrize("clock", ["presses", "none"])
def test_untidy_blitz_is_recorded_or_asked_about_and_accuses_nobody_wrongly(clock):
    for seed, (_, game) in enumerate(random.Random(1).sample(games_of((), 1), 4)):
        performance = perform(game, seed, Style(2, BLITZ, clock, offence_rate=0.03)).without_names()
        counts = examine(performance, Settings()).counts
        assert (counts["wrong records"] - counts["records asked about"], counts["false alerts"]) == (0, 0)
        assert counts["plies"] > 20
