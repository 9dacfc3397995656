"""Short ways to script hands and to read what a driver made of them."""

import chess

from firmware_bridge_drivers.placement import EMPTY, to_placement, to_squares
from firmware_bridge_drivers.readings import Position, SquareChanged

# The start position as a real board sent it.
START_CODES = "08 09 0a 0c 0b 0a 09 08" + " 07" * 8 + " 00" * 32 + " 01" * 8 + " 02 03 04 06 05 04 03 02"
START_DUMP = bytes.fromhex("86 00 43" + START_CODES)


def change(t_ms, square, piece=None):
    return SquareChanged(t_ms, chess.parse_square(square), piece)


def only(readings, *kinds):
    return [reading for reading in readings if isinstance(reading, kinds)]


def story(readings):
    """Square changes as "-e2" and "Pe4", presses as their side, and the rest by tag."""
    words = []
    for reading in readings:
        tag = reading.__struct_config__.tag
        if tag == "square":
            words.append((reading.piece or "-") + chess.square_name(reading.square))
        else:
            words.append(reading.side if tag == "press" else tag)
    return " ".join(words)


def placement_after(readings):
    squares = []
    for reading in readings:
        if isinstance(reading, Position):
            squares = list(to_squares(reading.placement))
        elif isinstance(reading, SquareChanged):
            squares[reading.square] = reading.piece or EMPTY
    return to_placement("".join(squares))


def hear(driver, hexadecimal, t_ms=0):
    return [reading for _, reading in driver.receive(bytes.fromhex(hexadecimal), t_ms).readings]
