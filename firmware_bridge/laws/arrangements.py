"""Arrangements of the pieces that mean something by themselves: a set-up, and the kings' result signal."""

import chess

from firmware_bridge.laws.position import CENTRE
from firmware_bridge.model.inputs import Score
from firmware_bridge_drivers.placement import EMPTY, START, to_squares

STANDARD = to_squares(START)
_MIDDLE = EMPTY * 32


def is_set_up(squares: str) -> bool:
    """Whether 32 pieces stand on the home ranks, rightly or not."""
    return squares[16:48] == _MIDDLE and squares.count(EMPTY) == 32


def is_right_set_up(squares: str, chess960: bool) -> bool:
    """Article 2.3, or Guidelines II.2: bishops on both colours, the king between the rooks, Black opposite."""
    if squares == STANDARD or not chess960:
        return squares == STANDARD
    rank = squares[:8]
    return (
        squares[8:] == STANDARD[8:56] + rank.lower()
        and sorted(rank) == sorted(STANDARD[:8])
        and rank.index("R") < rank.index("K") < rank.rindex("R")
        and (rank.rindex("B") - rank.index("B")) % 2 == 1
    )


def looks_turned_round(squares: str) -> bool:
    """Whether White's pieces stand, on average, more than a rank further up the board than Black's."""
    white = [square >> 3 for square, piece in enumerate(squares) if piece.isupper()]
    black = [square >> 3 for square, piece in enumerate(squares) if piece.islower()]
    return bool(white and black) and sum(white) / len(white) > sum(black) / len(black) + 1


def signalled_result(squares: str) -> Score | None:
    """Both kings in the centre: on light squares White has won, on dark ones Black, on one of each it is a draw."""
    white, black = squares.find("K"), squares.find("k")
    if white not in CENTRE or black not in CENTRE:
        return None
    light = sum(square in (chess.E4, chess.D5) for square in (white, black))
    return "1-0" if light == 2 else "0-1" if light == 0 else "1/2-1/2"
