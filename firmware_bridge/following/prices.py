"""What each supposition costs. Of all lines of play that could explain the board, the cheapest is believed.

Only the comparisons matter, and each comment gives the one that fixes its price.
"""

from msgspec import Struct


class Reason(Struct, eq=False):
    name: str
    price: int


Reasons = tuple[Reason, ...]

# How the board still differs at the end of a line.

PASSING_PIECE = Reason("a piece shows where the line has none, and has only just come", 1)
"""Cheapest of all: after exd5 the captured pawn shows for a moment on d6, and that must overturn nothing."""
MISSING_PIECE = Reason("a piece of the line shows nowhere", 4)
"""It may be in a hand. Still, if e4 and d5 empty and a white pawn ends on d5, exd5 beats e5 with a pawn lost."""
STRAY_PIECE = Reason("a piece is at rest where the line has none", 8)
"""Dearest of all: a knight at rest on h4 is better explained by any one supposition, and else calls an arbiter."""

# What a line supposes of the players.

TAKEN_BACK = Reason("the last move was taken back", 2)
"""Less than a missing piece, so that Nc3 changed to Na3 is seen at once."""
TWO_TAKEN_BACK = Reason("so was the move before it", 5)
"""Nf3 Nc6 Ng1 Nb8 is four moves, even if the black knight is home first, and no double take-back."""
TAKING_BACK = ((), (TAKEN_BACK,), (TAKEN_BACK, TWO_TAKEN_BACK))
"""By the number of plies."""
STILL_STANDS = Reason("its piece still stands where it was played", 4)
"""A move that was plainly seen stays: if Nf3 pushes the g-pawn to g3, the knight's move is not changed to g3."""
ILLEGAL = Reason("a move was illegal", 5)
"""More than a take-back: if e3 becomes e4, the move was changed, and no second move was made."""
NEVER_SEEN = Reason("a piece was captured before any scan saw it land", 7)
"""Less than a stray queen: after exd5 Qxd5 between two scans, only the empty e4 shows the first move."""

# What a line supposes of a move that no sensor showed landing.

UNSENSED = Reason("a piece landed and was not sensed", 3)
"""More than a take-back, so that ...Nf6 changed to ...Nh6 while White holds a piece stays one changed move."""
UNSENSED_AGAIN = Reason("it had not been sensed on the square that it left either", 2)
"""If Nf3 was never sensed and b1 empties next, that is Nc3 rather than a second unseen move of the first knight."""
UNDERPROMOTED = Reason("the new piece was no queen", 2)
"""After a8 and ...Rxa8 with no new piece sensed, it was a queen, and nobody need be asked."""
OFF_THE_PATH = Reason("the piece was not seen going that way", 1)
"""A bishop from f1 that is glimpsed on d3 and then shows nowhere played Bd3 rather than Ba6."""
MOVED_ON = Reason("a piece that showed at last had moved again, and was not just centred", 3)
"""An unsensed bishop that shows on c4 was centred there. It takes a press or a reply to make that Ba6-c4."""
PRESS_UNEXPLAINED = Reason("the clock was pressed with no move", 8)
"""Dearer than an unsensed move: if c2 empties and White presses, he has played c3 or c4."""

# What a line supposes of the hands.

OUT_OF_ORDER = Reason("a reply overtook the move that it answers, or a piece left its square late", 3)
"""Less than an illegal move: if ...Qd6 lands a moment before f4, both are legal moves in a scramble."""
LIFTED_SECOND = Reason("another piece of the player's was lifted first, and stands elsewhere too", 1)
"""If Qd3 topples the d4 pawn on to d5, both shifts are legal moves. The queen's was the one that he meant."""
WENT_ON = Reason("the piece showed on another square before the reply landed", 6)
"""A rook that shows on a2 and then on a3 before ...h6 slid there. It did not play Ra2 h6 Ra3."""
PASSED_THROUGH = Reason("the piece went on at once, and so did the reply between", 2)
"""Bc4 Be7 Bb5 Bc5 within a second are two slides, Bb5 and ...Bc5."""
ANSWERED_ELSEWHERE = Reason("the piece had stood on another square, and was answered or captured there", 3)
"""More than a passing piece: after Ne4 Nxe4 the captured knight shows on d5, and that was not Nd5 Ne4."""
NUDGED = Reason("the piece came from next door, and went back there at once", 2)
"""A bishop that rocks from c4 to d3 and back as ...Nc6 lands played Bc4, and not Bd3 Nc6 Bc4."""


def total(reasons: Reasons) -> int:
    return sum([reason.price for reason in reasons])
