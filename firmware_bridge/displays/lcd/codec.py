"""Matrix Orbital's commands, as Adafruit's backpack firmware and LCDproc both use them. Any other byte is text."""

from typing import NamedTuple

COMMAND = 0xFE
CLEAR, MOVE_CURSOR = 0x58, 0x47
SCROLL_ON, SCROLL_OFF = 0x51, 0x52
UNDERLINE_OFF, BLOCK_OFF = 0x4B, 0x54
BACKLIGHT_ON = 0x42
SET_SIZE = 0xD1
"""Adafruit's alone."""

Page = tuple[str, ...]
"""Rows of printable ASCII."""


class Size(NamedTuple):
    columns: int
    rows: int


def command(*values: int) -> bytes:
    return bytes([COMMAND, *values])


def set_up(size: Size, adafruit: bool) -> bytes:
    """Send it once a connection: the backpack writes the scroll setting to its EEPROM every time."""
    return b"".join(
        [
            b"\x01\x01",  # arguments never time out, so complete any command that an unplug cut short
            command(SET_SIZE, *size) if adafruit else b"",
            command(SCROLL_OFF),  # or writing the last cell would scroll
            command(UNDERLINE_OFF),
            command(BLOCK_OFF),
            command(BACKLIGHT_ON, 0),
            command(CLEAR),
        ]
    )


def draw(page: Page, size: Size) -> bytes:
    """Overwrite every cell, which unlike clearing does not flicker."""
    rows = [*page, *[""] * size.rows][: size.rows]
    return b"".join(
        command(MOVE_CURSOR, 1, number) + row[: size.columns].ljust(size.columns).encode("ascii")
        for number, row in enumerate(rows, 1)
    )
