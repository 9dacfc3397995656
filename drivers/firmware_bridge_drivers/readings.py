"""What a board said: the one vocabulary that leaves this package.

Readings are in the board's own frame. Squares are python-chess numbers (a1 = 0, h8 = 63) for the make's usual way
round, and a clock has a left and a right side. Which way the players really sit is the referee's to work out, once,
for every make. Times are whole milliseconds that never decrease.

Readings are stored in journals as JSON. Tags and field names are therefore fixed, and a new field needs a default.
"""

from typing import Literal

import msgspec

Side = Literal["white", "black", "left", "right"]
"""A clock side. Drivers say left or right; left is White's when the board stands its usual way round."""

Times = tuple[int, int]
"""Milliseconds left on the clock's left and right side."""

GapCause = Literal["lost", "garbled", "silent", "stall", "restart", "unrecorded"]


class Timed(msgspec.Struct, frozen=True, tag_field="type", omit_defaults=True):
    t_ms: int


class SquareChanged(Timed, frozen=True, tag="square"):
    """A square now reads `piece`, a FEN letter, or None for empty. One piece may replace another at once."""

    square: int
    piece: str | None


class Position(Timed, frozen=True, tag="board"):
    """All 64 squares, as a FEN's first field. Its differences from what was known have no order among themselves."""

    placement: str


class Gap(Timed, frozen=True, tag="gap"):
    """Changes may have been missed. Nothing is known until the next Position. `detail` names the cause for people."""

    cause: GapCause = "lost"
    detail: str = ""


class ClockPressed(Timed, frozen=True, tag="press"):
    """The player on `side` pressed a running clock. `times` include any increment that the press earned."""

    side: Side
    times: Times | None = None


class ClockStopped(Timed, frozen=True, tag="stop"):
    """A clock that was seen running has been paused."""

    times: Times | None = None


class ClockStarted(Timed, frozen=True, tag="start"):
    """A stopped clock began to run, counting down `side` if that is known."""

    side: Side | None = None
    times: Times | None = None


class ClockRead(Timed, frozen=True, tag="times"):
    """Times that the last clock reading does not predict: the first, a new period, a correction. Never a mere tick."""

    times: Times
    running: Side | None = None


class FlagFell(Timed, frozen=True, tag="flag"):
    side: Side


class Adjust(Timed, frozen=True, tag="adjust"):
    """A player announced "I adjust". With no side it is the player to move."""

    side: Side | None = None


class Capabilities(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a board can sense and show."""

    scan_ms: int = 250
    """Changes closer together than this have no known order."""
    short_lifts: bool = True
    """False if a lift and return may go unreported although it lasted several scans, as on a DGT bus."""
    timed: bool = True
    """False if changes come in batches that keep their order but not their own times."""
    clock: bool = False
    clock_text: bool = False
    leds: bool = False
    identity: bool = True
    """False if the board tells only whether a square is occupied. Its pieces all read `placement.OCCUPIED`."""


class Described(Timed, frozen=True, tag="senses"):
    """Which device this is. Sent when first known and whenever it changes."""

    driver: str = ""
    model: str = ""
    serial: str = ""
    capabilities: Capabilities = Capabilities()


Reading = (
    SquareChanged
    | Position
    | Gap
    | ClockPressed
    | ClockStopped
    | ClockStarted
    | ClockRead
    | FlagFell
    | Adjust
    | Described
)


def untimed_touch_ms(touch_ms: int, dropout_ms: int) -> int:
    """How long a lift must seem to last to be a touch, on a board whose changes are dated when they are polled.

    With a poll every 0.4 s, a lift of 1.5 s seems to last 1.2 s or 1.6 s, and a little less if a poll is late. The
    allowance stops short of what a dropout can seem to last.
    """
    return max(touch_ms - 400, min(touch_ms, dropout_ms + 600))
