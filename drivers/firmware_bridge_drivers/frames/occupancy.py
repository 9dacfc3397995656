"""Squares as the digits 0 and 1, in which boards that sense only occupancy report them."""

from firmware_bridge_drivers.placement import EMPTY, OCCUPIED, without_names

_FROM_DIGITS = str.maketrans("01", EMPTY + OCCUPIED)
_TO_DIGITS = str.maketrans(EMPTY + OCCUPIED, "01")


def from_digits(digits: str) -> str:
    return digits.translate(_FROM_DIGITS)


def to_digits(squares: str) -> str:
    return without_names(squares).translate(_TO_DIGITS)
