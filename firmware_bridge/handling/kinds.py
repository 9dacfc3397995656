"""What a hand can have meant by one lift, or by leaving a piece on a square."""

from collections.abc import Container
from enum import Enum, auto

import chess
from msgspec import Struct

from firmware_bridge.following.line import Turn
from firmware_bridge.model.settings import Confidence
from firmware_bridge.touches.history import Change


class Meaning(Enum):
    NOTHING = auto()  # a dropout, a slide, a victim carried off low, the piece just moved being centred
    FOR_THE_MOVE = auto()  # the piece that moved, its victim, or the rook in castling
    ANNOUNCED = auto()  # under "I adjust"
    BEFORE_THE_GAME = auto()
    KNOCKED = auto()  # one of several that went at once
    RUN = auto()  # one of several in a row, which is how players adjust
    TOPPLED = auto()  # by the hand that had just moved
    SET_STRAIGHT = auto()  # the piece just moved
    BRIEF = auto()  # too short to be sure of
    TOUCH = auto()
    RELEASE = auto()
    RULED = auto()  # an arbiter found that it was touched


class Circumstances(Struct, frozen=True):
    """What the record knows of a turn that the sensors do not."""

    turn: Turn
    previous: Turn | None
    """The turn before, if a move began this one."""
    pressed_ms: int
    """When the clock was pressed for that move, or 0."""
    evidence_after: int
    """Changes up to this order have been dealt with, and are weighed no more."""
    from_the_set_up: bool
    """Whether this is White's first turn, from the start position."""
    clock_started_ms: int
    """NEVER while a connected clock has still to be started, and 0 where none is known."""
    blinking: Container[chess.Square]


class Handling(Struct, frozen=True):
    """A piece lifted from `square`, or with `move` left standing there."""

    meaning: Meaning
    square: chess.Square
    piece: str
    t_ms: int
    span_ms: int | None
    """How long it was away, or stood. None if that is unknown, or if it was lifted for the move itself."""
    confidence: Confidence
    """`likely` and `certain` bind. `possible` only waits in the record."""
    move: chess.Move | None = None
    """The move that a release made or began."""
    change: Change | None = None
    """None if it was not seen, or has been read back from the record."""

    @property
    def binds(self) -> bool:
        return self.confidence != "possible"

    @property
    def color(self) -> chess.Color:
        return self.piece.isupper()


def lifted_for_a_move(square: chess.Square, piece: str, t_ms: int, change: Change | None = None) -> Handling:
    return Handling(Meaning.FOR_THE_MOVE, square, piece, t_ms, None, "certain", None, change)
