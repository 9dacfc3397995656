"""Offences that call an arbiter on a board without names."""

import pytest

from tests.referee.scenes import CAPTURE, ILLEGAL, RELEASE, Scene
from tests.referee.test_occupancy import KNIGHT, nameless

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
    "a pressed move is changed by a slow slide": (
        "6R1/8/8/PK3p2/7p/7P/6Pk/1r6 w - - 13 51",
        "b5- 0.2 c4? 0.3 W 0.1 c4- 0.2 c5? 1.1 c5- 0.1 c6? 2 b1a1",
        "b5c6 b1a1",
        [RELEASE],
    ),
    "a pressed move is changed to a slow castling": (
        "rn1qkb1r/1bp2ppp/p3pn2/1p6/3P4/1BN1PN2/PP3PPP/R1BQK2R w KQkq - 2 8",
        "e1- 0.4 d2? 0.35 W 0.1 d2- 0.35 g1? 30 h1f1",
        "e1g1",
        [RELEASE],
    ),
    "the clock is pressed with no move": (KNIGHT, "a2a3 W 3 a7a6 B 3 W", "a2a3 a7a6", ["illegal-move 7.5.3"]),
}


@pytest.mark.parametrize("name", CALLED)
def test_an_offence_is_called_once(name):
    fen, words, moves, called = CALLED[name]
    scene = nameless(words, fen)
    assert (scene.moves, scene.called) == (moves, called)


@pytest.mark.parametrize(("stood_s", "called"), [(2.9, []), (3, [RELEASE])])
def test_a_release_before_an_unseen_capture_calls_only_if_it_outlasts_a_false_reading(stood_s, called):
    words = f"nameless b2- 0.93 b4? {stood_s} b4- 0.48 f8- 0.13 d7- 0.13 f8? 1.4 b8-"
    scene = Scene(words, "1r3rk1/1B1N1ppp/p7/2Q5/5P2/6P1/Pq2P2P/5RK1 b - - 0 22")
    assert scene.called == called


@pytest.mark.parametrize(
    ("fen", "words", "moves"),
    [
        pytest.param(
            "r1bqkb1r/pp2nppp/2n1p3/3p4/3N4/6P1/PPP1PPBP/RNBQ1RK1 w kq - 1 7",
            "d4- 0.09 f6? 0.51 W 0.65 g7- 0.44 e5? 0.01 B 0.16 e5- 1.9 c2- 0 c4? 0.55 W 2 c6- 0.47 a5? 0.61 B",
            "d4f6! g7f6 c2c4 c6a5",
            id="its piece is captured unseen",
        ),
        pytest.param(
            "8/6k1/8/3R2p1/4B1Pp/7P/3q1PK1/8 b - - 16 85",
            "d2- 0.4 c6? 2.5 e4- 0.26 d3? 0.42 d3- 0.2 c2? 2.2 c6- 0.27 a4?",
            "d2c6! e4c2 c6a4",
            id="its piece moves on",
        ),
    ],
)
def test_an_illegal_move_that_is_quickly_answered_is_recorded_as_it_was_played(fen, words, moves):
    scene = Scene(f"nameless {words}", fen)
    assert (scene.moves, scene.called) == (moves, [ILLEGAL])


def test_an_unseen_capture_is_kept_when_the_clock_is_stopped_to_claim_the_illegal_reply():
    words = "nameless e3- 0.6 W 1.1 c8- 0.3 f6? 0.26 B 1.2 stop 20 f6- c8? 11 start 2 c8- e6? B 2 c4- d3? W"
    scene = Scene(words, "r1bq1rk1/ppn1bppp/2pp4/8/P1BpP3/2N1BQ2/1PP2PPP/R4RK1 w - - 0 13")
    assert (scene.moves, scene.called) == ("e3d4 c8e6 c4d3", [ILLEGAL])


@pytest.mark.parametrize(
    ("words", "called"),
    [
        pytest.param("e5- 2.5 d3- 3 d3? 2 c4- 2 c4?", [], id="after the knight left, it may be Black's hand"),
        pytest.param("d3- 3 d3? 2 e5- 0.3 c4- 0.3 c4?", [CAPTURE], id="before, it is White's"),
    ],
)
def test_a_touch_that_may_have_followed_an_unseen_capture_is_not_held_against_the_capturer(words, called):
    scene = Scene(f"nameless {words} 2.8 d5- 1 g7- 0 c7?", "8/6Rp/8/3kN3/p1b2P2/P2pK3/7P/1r6 w - - 11 53")
    assert (scene.moves, scene.called) == ("e5c4 d5c4 g7c7", called)


def test_an_account_with_two_moves_fewer_outlives_a_later_offence():
    """Qd3, changed to Qxd4, reads as Qd3 dxc3 Qd4 until the knight moves from c3."""
    words = "nameless d1- 0.16 d3? 3 d4- 0.45 d3- 0.5 d4? 44 d7- 0.58 b8? 4.2 b8- 0.4 b6? 8 d4- f4? 2 c8- d7? 9 c3- b5?"
    scene = Scene(words, "r1bq1rk1/pp1nbppp/4pn2/8/2Pp4/2N2NP1/P3PPBP/R1BQ1RK1 w - - 0 10")
    assert scene.moves == "d1d4 d7b6 d4f4 c8d7 c3b5"


def test_a_supposed_capture_accuses_nobody_while_it_may_be_a_held_reply_to_another_move():
    words = "nameless d4- 0 d2? 0.9 W 40 c1- 1.8 B 12.5 c3- 18 c3? 1.2 d2- 0.18 c3- 25 d2? 1.1 W"
    scene = Scene(words, "6k1/pp1n2p1/2p1bp1p/8/3QP3/P1B5/1P3PPP/2q2BK1 w - - 0 30")
    assert (scene.moves, scene.called) == ("d4d2 c1d2 c3d2", [])


def test_fallen_pieces_that_are_slowly_stood_up_do_not_stay_on_the_record_as_two_captures():
    fall = "c5- 0.23 c5? 0.98 c5- 0.03 d4- 0.01 d5- 0.05 c6- 4 c5? 0.57 d5? 3.7 d4? 3.2 c6?"
    scene = Scene(
        f"nameless {fall} 0.7 g2- g3? W 24 g8- f6? B",
        "r1bqkbnr/pp3ppp/2n5/2pp4/3P4/2N2N2/PP2PPPP/R1BQKB1R w KQkq - 2 6",
    )
    assert (scene.moves, scene.called) == ("g2g3 g8f6", [])
