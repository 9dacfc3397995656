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
    # The captured pawn is cleared off h4 just before Black lets go of his knight, and then moves it on.
    "PASSING_PIECE": Case(
        TAKES,
        "e4- d5P h4p W 14 h4- 0.6 g8- 0.15 f6n 5 f6- h6n B",
        "e4d5 g8h6",
        (*MISMATCH, "released-piece 4.7"),
    ),
    # White's pawn brushes e5 on its way to take d5, and Black's reply lands first.
    "MISSING_PIECE": Case(TAKES, "d5- e4- e5P 0.2 e5- 0.2 c8- 0.1 g4b 0.1 d5P", "e4d5 c8g4"),
    # A knight from the next table stands on h4 for twelve seconds.
    "STRAY_PIECE": Case(OPEN, "9 h4n 12 h4-", "", MISMATCH),
    # After the game three pieces go back one by one. That takes back no move.
    "TAKEN_BACK": Case(
        OPEN,
        "g1f3 W 2 b8c6 B 2 f1c4 W 2 g8f6 B 20 f6g8 2 c4f1 2 c6b8",
        "g1f3 b8c6 f1c4 g8f6",
        questions=("gone-back",),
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
    # The bishop is off centre on c4, and White centres it before his next move.
    "MOVED_ON": Case(OPEN, "f1- W 3 g8f6 B 3 c4B 9 b1c3 W", "f1c4 g8f6 b1c3"),
    # c3 is not sensed until White has taken on d5, but he pressed the clock for it.
    "PRESS_UNEXPLAINED": Case(TAKES, "c2- W b7b5 B e4- d5- d5P c3P", "c2c3 b7b5 e4d5"),
    # White changes Bg8 to Bb3, which Black answers at once. The bishop did not move again after ...Kh8.
    "OUT_OF_ORDER": Case(
        "8/4RB1k/2pr2p1/6Pp/1r3p2/p7/P7/K1R5 w - - 0 39",
        "f7g8 W 3 g8- 0.3 b3B 0.02 h7- 0.01 h8k B",
        "f7b3 h7h8",
        ("released-piece 4.7",),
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
