"""Every price has a scene that is followed rightly with it, and wrongly without it."""

from typing import NamedTuple

import pytest

from firmware_bridge.following import prices
from tests.referee.scenes import PROMOTES, TAKES, Scene

OPEN = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"
SCOTCH = "r1bqkbnr/pppp1ppp/2n5/4p3/3PP3/5N2/PPP2PPP/RNBQKB1R b KQkq - 0 3"
MISMATCH = ("mismatch 7.6",)


class Case(NamedTuple):
    fen: str
    words: str
    moves: str
    called: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()

    def as_followed(self):
        scene = Scene(self.words, self.fen)
        return self._replace(moves=scene.moves, called=tuple(scene.called), questions=tuple(scene.questions))


CASES = {
    # ...Bxf3 and Qxf3 are both unseen. After ...Nd4 the queen goes home, and shows on e2 on her way.
    "PASSING_PIECE": Case(
        "r2q1rk1/ppp1bppp/2np1n2/4p3/P1B1P1b1/2NP1N1P/1PP2PP1/R1BQ1RK1 b - - 0 8",
        "nameless g4- 4 d1- 2.5 c6- 0.01 d4? 0.01 f3- 0.3 e2? 0.3 c2- 0.5 c2? 0.3 e2- 0.2 d1? 0.8 c7- 0.2 c6?",
        "g4f3 d1f3 c6d4 f3d1 c7c6",
    ),
    # White's pawn brushes e5 on its way to take d5, and Black's reply lands first.
    "MISSING_PIECE": Case(TAKES, "d5- e4- e5P 0.2 e5- 0.2 c8- 0.1 g4b 0.1 d5P", "e4d5 c8g4"),
    # White takes on d5, and the clock is stopped at once. The pawn on d5 is his.
    "JUST_LIFTED": Case(TAKES, "nameless d5- e4- d5? 0.1 stop", "e4d5"),
    # A knight from the next table stands on h4 for twelve seconds.
    "STRAY_PIECE": Case(OPEN, "9 h4n 12 h4-", "", MISMATCH),
    # King and knight go out and come back. That is four moves, and not two that were taken back.
    "TAKEN_BACK": Case(
        "8/5p2/2N5/4k3/8/8/5P1K/8 b - - 0 37",
        "nameless e5- 0.7 d6? 9 c6- 0.01 d6- 0.6 d4? 0.2 d4- 0.3 e5? 0.01 c6?",
        "e5d6 c6d4 d6e5 d4c6",
    ),
    # Both knights go home, and White's is the slower to land.
    "TWO_TAKEN_BACK": Case(OPEN, "g1f3 3 b8c6 3 f3- 3 c6b8 3 g1N 3 d2d4", "g1f3 b8c6 f3g1 c6b8 d2d4"),
    # The knight pushes the g-pawn a square on, and nobody notices.
    "STILL_STANDS": Case(OPEN, "g1f3 0.1 g2g3 3 b8c6 3 f1c4", "g1f3 b8c6 f1c4", MISMATCH),
    # Black's reply lands just before g4, and White pushes on at once.
    "ILLEGAL": Case(OPEN, "g2- g8- 0.1 e7n 0.1 g4P g4g5", "g2g4 g8e7 g4g5"),
    # White's knight is not sensed on g5 until he has made his next move.
    "NEVER_SEEN": Case(OPEN, "g1f3 3 b8c6 3 f3- 3 c6d4 3 f1c4 3 g5N", "g1f3 b8c6 f3g5 c6d4 f1c4"),
    # Black's pawn waits on h6 for White's knight to land, and then goes on to h5.
    "UNSENSED": Case(OPEN, "g1- h7h6 0.1 f3N 3 h6h5 3 f3g5", "g1f3 h7h5 f3g5"),
    # Both white knights land unsensed, each where it was glimpsed.
    "UNSENSED_AGAIN": Case(
        OPEN,
        "g1- f3N 0.2 f3- 0.1 W 3 b8c6 B 3 b1- W 3 g8f6 B 3 d2d3 W",
        "g1f3 b8c6 b1c3 g8f6 d2d3",
        questions=("unsensed",),
    ),
    # The new piece is taken before it is sensed. Nobody need ask whether it was a queen.
    "UNDERPROMOTED": Case(PROMOTES, "a7- W 3 b8a8 B", "a7a8q b8a8"),
    # The bishop is glimpsed on d3, and then stands there off centre.
    "OFF_THE_PATH": Case(OPEN, "f1- d3B 0.2 d3- W 3 b8c6 B 3 g1f3 W", "f1d3 b8c6 g1f3", questions=("unsensed",)),
    # ...Nxd4 is so quick that d4 never reads empty.
    "NO_CAPTURE": Case(SCOTCH, "nameless c6- B 3 a2- a4? W", "c6d4 a2a4"),
    # The rook slides away from the a5 pawn, and stops off centre on a2.
    "SEEN_LEAVING": Case(
        "6k1/7p/8/p7/R7/8/7P/6K1 w - - 0 30",
        "nameless a4- 0.1 a3? 0.1 a3- 0.1 a2? 0.1 a2- 3 h7- h6? 3 h2- h3?",
        "a4a2 h7h6 h2h3",
    ),
    # Bxf2 and ...Qxf2 are unseen. White's queen was up before anything stood on e8, so she took nothing there.
    "LIFTED_EARLY": Case(
        "2b2qk1/6p1/7p/6bP/4Q3/1R6/1KP2p2/4B3 w - - 0 52",
        "nameless e1- 0.01 f8- 0.5 W 0.1 e4- 0.01 B 0.2 e8? 0.6 W e8- 0.5 e8?",
        "e1f2 f8f2 e4e8",
        questions=("in-doubt",),
    ),
    # White changes Ne5 to an unseen Nxd4, and both press. The knight has not made a second move, to take on f7.
    "PRESSED_MEANWHILE": Case(
        "rnbqkbnr/pp2pppp/3p4/8/3pP3/5N2/PPP2PPP/RNBQKB1R w KQkq - 0 4",
        "nameless f3- e5? 3.3 e5- 0.01 g8- 0.01 f6? W 0.1 B",
        "f3d4 g8f6",
        ("released-piece 4.7",),
    ),
    # Six pieces are knocked over and set up again. The pawn that comes back to f5 is Black's own.
    "FELL": Case(
        "8/5k2/1R4rp/4pp2/4P3/5P2/7K/8 w - - 0 67",
        "nameless e5- 0.01 e4- 0.1 f5- 0.1 f3- 0.01 g6- 0.1 f7- 2 g6? 2 e4? 4 f5? 4 f7? 3 e5? 3 f3? "
        "b6- b5? 5 f5- e4- e4?",
        "b6b5 f5e4",
    ),
    # The rook stands on e5 for nine seconds, while the king takes unseen on b4. Its going back is a third move.
    "IDLE_STAY": Case(
        "8/5pk1/P3r3/1K3p2/1p6/1P2P3/7p/3R4 b - - 7 58",
        "nameless e6- 0.3 b5- 0.3 e5? 9 e5- 0.6 e6?",
        "e6e5 b5b4 e5e6",
        questions=("in-doubt",),
    ),
    # Qxe4 is unseen. Five seconds later it is the knight that lands on f4, a moment before d5 reads empty.
    "LONG_IN_THE_AIR": Case(
        "6k1/8/8/3n4/4p3/4Q3/P7/6K1 w - - 0 30",
        "nameless e3- 5 f4? 0.1 d5- 3 a2- a3?",
        "e3e4 d5f4 a2a3",
        questions=("in-doubt",),
    ),
    # The bishop is off centre on c4, and White centres it before his next move.
    "MOVED_ON": Case(OPEN, "f1- W 3 g8f6 B 3 c4B 9 b1c3 W", "f1c4 g8f6 b1c3"),
    # c3 is not sensed until White has taken on d5, but he pressed the clock for it.
    "PRESS_UNEXPLAINED": Case(TAKES, "c2- W b7b5 B e4- d5- d5P c3P", "c2c3 b7b5 e4d5"),
    # Black takes ...Re1 back and plays ...Re8, which White answers at once. The bishop did not move between the two.
    "OUT_OF_ORDER": Case(
        "8/pp5B/5k1P/3K3R/5r2/1P5P/4r3/8 b - - 4 39",
        "nameless e2- 0.5 e1? 3 e1- e2? 1.5 e2- 0.01 e8? 0.1 h7- 0.1 b1?",
        "e2e8 h7b1",
        ("released-piece 4.7",),
    ),
    # The queen shows on e2 on her way to recapture unseen on f3, and Black plays on with e2 empty.
    "PLAYED_ON_WITHOUT": Case(
        "r2q1rk1/ppp1bppp/2np1n2/4p3/P1B1P1b1/2NP1N1P/1PP2PP1/R1BQ1RK1 b - - 0 8",
        "nameless g4- 0.1 d1- e2? 1.2 e2- e2? 0.2 e2- 9 c6- 0.7 d4?",
        "g4f3 d1f3 c6d4",
    ),
    # The knight pushes the g-pawn a square on, and White presses.
    "LIFTED_SECOND": Case(OPEN, "g1- g2- 0.1 f3N 0.1 g3P 0.1 W", "g1f3", MISMATCH),
    # The bishop slides over e2 and d3 to c4, while Black's pawn slides over h6 to h5.
    "WENT_ON": Case(
        OPEN, "f1- e2B 0.1 e2- 0.1 d3B 0.1 h7- 0.1 h6p 0.1 d3- 0.1 c4B 0.1 h6- 0.1 h5p 3 g1f3", "f1c4 h7h5 g1f3"
    ),
    # Both bishops slide at once, White's over c4 and Black's over e7.
    "PASSED_THROUGH": Case(
        OPEN, "f1- 0.1 c4B 0.1 f8- 0.1 e7b 0.1 c4- 0.1 b5B 0.1 e7- 0.1 c5b 3 g1f3", "f1b5 f8c5 g1f3"
    ),
    # White's knight grazes d5, and shows there again as it is carried off, just as White presses.
    "ANSWERED_ELSEWHERE": Case(
        "4k3/p7/5n2/8/8/2N5/P7/4K3 w - - 0 30",
        "c3- d5N 0.2 f6- 0.1 d5- 0.1 e4N 0.03 e4n 0.3 d5N 0.1 W 0.06 B 0.1 d5-",
        "c3e4 f6e4",
    ),
    # The bishop rocks from c4 on to d3 and back, just as Black replies.
    "NUDGED": Case(OPEN, "f1c4 1 b8- 0.1 c4- 0.1 d3B 0.1 c6n 0.1 d3- 0.1 c4B 3 g1f3", "f1c4 b8c6 g1f3"),
}


def test_every_price_has_a_scene():
    assert set(CASES) == {name for name, each in vars(prices).items() if isinstance(each, prices.Reason)}


@pytest.mark.parametrize("name", CASES)
def test_the_scene_is_followed_rightly(name):
    assert CASES[name].as_followed() == CASES[name]


@pytest.mark.parametrize("name", CASES)
def test_the_scene_goes_wrong_without_its_price(name, monkeypatch):
    monkeypatch.setattr(getattr(prices, name), "price", 0)
    assert CASES[name].as_followed() != CASES[name]
