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
"""It may be in a hand."""
JUST_LIFTED = Reason("on a board without names, a piece has only just left", 2)
"""Less than a capture that nobody saw, so that a piece in the air is not taken for one."""
STRAY_PIECE = Reason("a piece is at rest where the line has none", 8)
"""Dearest of all: any one supposition that accounts for the piece is better."""

# What a line supposes of the players.

TAKEN_BACK = Reason("the last move was taken back", 2)
"""Less than a missing piece, so that Nc3 changed to Na3 is seen at once."""
TWO_TAKEN_BACK = Reason("so was the move before it", 5)
TAKING_BACK = ((), (TAKEN_BACK,), (TAKEN_BACK, TWO_TAKEN_BACK))
"""By the number of plies."""
STILL_STANDS = Reason("its piece still stands where it was played", 4)
"""A move that was plainly seen is not withdrawn to make sense of another piece."""
ILLEGAL = Reason("a move was illegal", 5)
"""More than a take-back: if e3 becomes e4, the move was changed, and no second move was made."""
QUEEN_UNFETCHED = Reason("a pawn was captured on the last rank before it was replaced", 2)
NEVER_SEEN = Reason("a piece was captured before any scan saw it land", 7)
"""After exd5 Qxd5 between two scans, only the empty e4 shows the first. It must cost less than a stray queen."""

# What a line supposes of a move that no sensor showed landing.

UNSENSED = Reason("a piece landed and was not sensed", 3)
"""More than a take-back, so that ...Nf6 changed to ...Nh6 while White holds a piece stays one changed move."""
MISREAD = Reason("a piece landed and reads as one that the game does not have", 1)
"""Less than a take-back. The stray piece costs as much in every line, and this one says how it came there."""
UNSENSED_AGAIN = Reason("it had not been sensed on the square that it left either", 2)
UNDERPROMOTED = Reason("the new piece was no queen", 2)
OFF_THE_PATH = Reason("the piece was not seen going that way", 1)
NO_CAPTURE = Reason("it could have made a capture, which this board would not have shown", 1)
SEEN_LEAVING = Reason("on a board without names, a piece that captured unseen was last seen going the other way", 6)
"""With it the capture costs more than a landing off centre on the square where the piece was last seen."""
LIFTED_EARLY = Reason("on a board without names, it was lifted before the move that it answers had landed", 1)
"""If f6 and e1 empty and then h4 fills, that is rather ...Qxe5 and Qh4 than ...Qh4 and Qxh4."""
MOVED_ON = Reason("a piece that showed at last had moved again, and was not just centred", 3)
"""More than any doubt about its path, so that it takes a press or a reply to make a move of it."""
PRESS_UNEXPLAINED = Reason("the clock was pressed with no move", 8)

# What a line supposes of the hands.


OUT_OF_ORDER = Reason("a reply overtook the move that it answers, or a piece left its square late", 3)
PLAYED_ON_WITHOUT = Reason("on a board without names, play went on with a piece missing", 2)
IDLE_STAY = Reason("on a board without names, something stood on a square for a while and was no move", 2)
LIFTED_SECOND = Reason("another piece of the player's was lifted first, and stands elsewhere too", 1)
"""If Qd3 topples the d4 pawn on to d5, both shifts are legal moves. The queen's was the one that he meant."""
WENT_ON = Reason("the piece showed on another square before the reply landed", 6)
"""A rook that shows on a2 and then on a3 before ...h6 slid there. It did not play Ra2 h6 Ra3."""
PASSED_THROUGH = Reason("the piece went on at once, and so did the reply between", 2)
"""Ra2 and Ra3 within a second, with a black pawn shifted and shifted back between, are one slide and a nudge."""
NUDGED = Reason("the piece came from next door, and went back there at once", 2)
SHOWN_AGAIN = Reason("the landing square reads right only because such a piece came there a second time", 2)


def total(reasons: Reasons) -> int:
    return sum([reason.price for reason in reasons])
