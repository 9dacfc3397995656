"""Orders of squares, and LEDs that sit on the squares' corners."""

from collections.abc import Callable, Collection, Iterable

A8_FIRST = tuple(square ^ 56 for square in range(64))
"""The place of each square, a1 first, in a list that runs a8 to h8, a7 to h7 and so on. It is its own inverse."""

CORNER_LEDS = 81
_AROUND = (0, 1, 9, 10)


def swap_ranks(squares: str) -> str:
    """From a8 first to a1 first, or back."""
    return "".join([squares[first : first + 8] for first in range(56, -1, -8)])


def corners(squares: Iterable[int], first_corner: Callable[[int], int]) -> set[int]:
    """The LEDs, on a 9 by 9 grid, round these squares. `first_corner` gives a square's lowest."""
    return {first_corner(square) + step for square in squares for step in _AROUND}


def surrounded(leds: Collection[int], first_corner: Callable[[int], int]) -> frozenset[int]:
    """The squares that look lit: those with all four corners on."""
    return frozenset(square for square in range(64) if all(first_corner(square) + step in leds for step in _AROUND))
