"""The 64 squares as text, and to and from a FEN's first field."""

from functools import lru_cache
from operator import itemgetter

EMPTY = "."
OCCUPIED = "?"
"""Any piece, on a board that cannot name them."""
PIECES = "PNBRQKpnbrqk"
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"

_EXPAND = str.maketrans({str(run): EMPTY * run for run in range(1, 9)})
_UNNAMED = str.maketrans(dict.fromkeys(PIECES, OCCUPIED))
_RUNS = [(EMPTY * run, str(run)) for run in range(8, 0, -1)]
_ranks_of = itemgetter(*(slice(first, first + 8) for first in range(56, -1, -8)))
_KNOWN = frozenset(PIECES + EMPTY + OCCUPIED)


def to_squares(placement: str) -> str:
    """64 characters, a1 first, EMPTY for no piece. Reversing them turns the board round.

    Raises ValueError, naming the fault, if `placement` is no FEN first field.
    """
    ranks = placement.split("/")
    if len(ranks) != 8:
        raise ValueError(f"a placement has 8 ranks between slashes, not {len(ranks)}")
    return "".join([*map(_rank_squares, ranks, range(8, 0, -1))][::-1])


@lru_cache(maxsize=8192)
def _rank_squares(text: str, number: int) -> str:
    rank = text.translate(_EXPAND)
    if not _KNOWN.issuperset(rank):
        raise ValueError(f"{min(set(rank) - _KNOWN)!r} on rank {number} is no piece")
    if len(rank) != 8:
        raise ValueError(f"rank {number} has {len(rank)} squares, not 8")
    return rank


def to_placement(squares: str) -> str:
    """The reverse of `to_squares`."""
    placement = "/".join(_ranks_of(squares))
    for run, digit in _RUNS:
        placement = placement.replace(run, digit)
    return placement


def without_names(squares: str) -> str:
    """These squares, or this placement, as a board that senses only occupancy reads them."""
    return squares.translate(_UNNAMED)


def differing_squares(one: str, other: str) -> list[int]:
    """In ascending order. The two are compared as big numbers, since they seldom differ on more than a few squares."""
    difference = int.from_bytes(one.encode(), "little") ^ int.from_bytes(other.encode(), "little")
    squares = []
    while difference:
        square = (difference.bit_length() - 1) >> 3
        squares.append(square)
        difference &= (1 << 8 * square) - 1
    return squares[::-1]
