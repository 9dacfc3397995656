"""A finding as the referee thinks of it, before it has an id, an article number and a message."""

from collections.abc import Sequence
from enum import Enum

import chess
from msgspec import Struct

from firmware_bridge.handling.kinds import Handling
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.model.inputs import Action
from firmware_bridge.model.records import Finding, Limit, Values
from firmware_bridge.model.settings import Confidence, Kind


class Cause(Enum):
    """What was sensed. Each value is the key under which it is stored and worded."""

    LIFTED = "lifted"
    HANDLED = "handled"
    LIFTED_BOTH = "lifted-both"
    ROOK_FIRST = "rook-first"
    RELEASED = "released"
    PRESSED = "pressed"
    RELEASED_THEN_HOME = "released-home"
    PRESSED_THEN_HOME = "pressed-home"
    RUN = "run"
    TWO_HANDS = "two-hands"
    OUT_OF_TURN = "out-of-turn"
    ADJUSTED_OUT_OF_TURN = "adjusted-out-of-turn"
    ILLEGAL = "illegal"
    IN_CHECK = "in-check"
    UNPROMOTED = "unpromoted"
    SECOND_MOVE = "second-move"
    NO_MOVE = "no-move"
    UNFINISHED = "unfinished"
    WRONG_SET_UP = "wrong-setup"
    SIDEWAYS = "sideways"
    MISPLACED = "misplaced"
    MISSING = "missing"
    HALF_MADE = "half-made"
    UNSENSED = "unsensed"
    PIECES_DOWN = "pieces-down"
    KNOCKED_OVER = "knocked-over"
    GOING_HOME = "going-home"
    GONE_BACK = "gone-back"
    MOVES_IN_A_PAUSE = "moves-in-a-pause"
    NOT_RECORDED = "not-recorded"
    NO_START = "no-start"
    NO_RESULT = "no-result"
    PLAYED_AGAIN = "played-again"
    SKIPPED = "skipped"
    GUESSED = "guessed"
    IN_DOUBT = "in-doubt"
    MATE_AT_THE_FLAG = "mate-at-the-flag"
    SWEPT = "swept"
    LOST_TRACK = "lost-track"
    TAKEN_BACK = "taken-back"
    FLAG_CAN_MATE = "flag-can-mate"
    FLAG_HAS_MATERIAL = "flag-has-material"
    FLAG_CANNOT_MATE = "flag-cannot-mate"
    REPEATED = "repeated"
    FIFTY_MOVES = "fifty"
    DRAW_CLAIM_LOST = "draw-touched"
    FIVEFOLD = "fivefold"
    SEVENTY_FIVE_MOVES = "seventy-five"
    ILLEGAL_POSITION = "illegal-position"
    BLINKING = "blinking"
    FLICKER = "flicker"
    LINK = "link"
    CALL = "call"
    CLAIMED = "claimed"
    CLAIMED_TOUCH = "claimed-touch"


CHECK_THE_MOVES: tuple[Action, ...] = ("correct-moves", "dismiss")
"""The cures of a finding about moves that were not seen."""
_CAUSES = {cause.value: cause for cause in Cause}


def cause_of(finding: Finding) -> Cause | None:
    """None for a finding of a later release."""
    return _CAUSES.get(finding.key)


class Draft(Struct):
    kind: Kind
    cause: Cause
    values: Values = {}
    rule: Rule | None = None
    player: chess.Color | None = None
    alert: bool = False
    confidence: Confidence = "certain"
    ply: int | None = None
    """By default the move to come."""
    permitted: Sequence[chess.Move] = ()
    touches: Sequence[Handling] = ()
    limits: tuple[Limit, ...] = ()
    question: bool = False
    cures: tuple[Action, ...] = ()
