"""How unlikely each supposition is, on a board that senses only whether a square is occupied.

The unit is a tenth of a natural logarithm, so 23 is one chance in ten and 46 one in a hundred. Each figure is roughly
how seldom the thing happens in one ply, with the choice of its square. The cheapest account is believed.

Those for repeating a move come from real games. Those for hands began as estimates, and were then moved towards
what best tells the true moves from their nearest rivals in simulated scrambles. Real hands may want other figures.
"""

import chess

from firmware_bridge.laws.position import Position
from firmware_bridge.model.records import REMOTE

# Which move is played.

RECAPTURE = 5
"""Or a capture that mates."""
GAINFUL_MOVE = 12
"""It wins material or promotes. So a knight that vanishes has taken the loose bishop, and not the guarded pawn."""
EXCHANGE = 25
QUIET_MOVE = 33
SACRIFICE = 49
"""A capture that loses material, or a quiet move that does. It is never so dear that it would be ruled out unasked."""
REPEATED = 4
"""The piece goes back where it came from, as did the last piece of each player. In real games two in three do."""
SHUFFLED = 17
"""The same, if only one of those two went back: one in six."""
UNDERPROMOTION = 35
CHECK_IGNORED = 70
"""The move leaves the king in check, and play may go on with nobody noticing. The next such move is then free."""
ILLEGAL = 25
"""More, if the piece cannot move in that way at all. That is supposed only when the press or the reply comes."""

# How it is made.

VICTIM_LIFTED = 12
VICTIM_REPLACED = 4
"""Most captures are so quick that the victim's square never reads empty."""
VICTIM_LIFTED_LONG_BEFORE = 35
SLOW_HAND = 24
LONG_IN_THE_AIR = 41
"""If e3 has long been empty when d5 empties and f4 fills, that is Qxe4 and ...Nf4 rather than Qf4 and ...Nxf4."""
VERY_LONG_IN_THE_AIR = 25
"""More, after ten seconds."""
PAUSE = 21
"""The piece shows for a moment on its way."""
GRAZE = 31
"""More, if that was off its path and beside its goal."""
DETOUR = 60
"""Or anywhere else. A rook from a4 that is glimpsed on a3 and a2 has not played Rxa5."""
SENSED_EARLY = 43
"""It shows on its new square just before it leaves the old one."""
UNSENSED = 60
"""It lands off centre, and shows nowhere."""
UNSENSED_ELSEWHERE = 20
"""And not on the square where it was last glimpsed."""
STILL_UNSENSED = 2
"""For each later move. Nobody has moved it, taken it or centred it."""
MOVED_ON = 30
"""It moves again without ever having shown."""

# When it is made.

EARLY_REPLY = 24
"""The reply is lifted before the move has landed."""
OUT_OF_ORDER = 45
"""More, if it is lifted before the move was begun, and for each half second by which it lands first."""
SHOWN_FIRST = 20
"""More, if it shows on its way before the move has landed. It costs double if that was more than a scan before.
So ...Qb7, Rc5, ...Qb8 and Rc7 in a scramble are four moves, and not two slides."""
HASTY = 10
"""The player begins it within half a second of landing his last move."""
PLAYED_ON_WITHOUT = 30
"""Another piece has long been out of place. Players do not play on while one of them holds a piece. Later moves
cost half."""
PRESS_FORGOTTEN = 23
"""It is mostly paid twice, since the opponent then finds his side of the lever down."""
PRESS_WITHOUT_A_MOVE = 50
EARLY_PRESS = 36
"""Less, if the piece is on its way."""
PRESSED_ON_IT = 10
"""Less, if a piece stands on a new square and is yet to be taken up again."""

# What is no move.

DROPOUT = 58
FLICKER = 15
"""One more dropout on a square that keeps having them."""
CENTRED = 48
"""The piece that has just moved is lifted and put back."""
NEW_PIECE = 5
"""The same after a promotion, when the pawn is exchanged."""
TOUCHED = 71
HOVERED = 19
"""More, if it showed for a moment on a square that it could have moved to. Elsewhere that costs a GRAZE."""
KNOCKED_OVER = 25
"""Each of several pieces that fell together."""
JOLTED = 40
"""The same, where so few left their squares that it may have been a capture and an early reply."""
FELL = 50
"""Such a piece has captured nothing and has not been captured, whatever it attacked."""
RELEASED = 62
"""A piece stands where it could have moved to, and is taken up again."""
MISPLACED = 120
"""The same where it could not."""
TAKEN_HOME = 30
MEANWHILE = 16
"""More for a touch or a release, if another piece was being handled at the time."""
VICTIM_SHOWS = 36
"""A captured piece, carried low, shows beside its square. That tells which of two pieces was taken."""
STRANGER = 60
"""Anything else shows on a free square."""
STRANGER_STAYS = 40
"""More, if it is there for longer than a dropout."""
STRANGER_RESTS = 100
"""And more again at rest. If f3 empties and f5 fills, that is an illegal move rather than Nxd4 and a parked pawn."""
STILL_ASTRAY = 45
"""While a piece has long stood where no move took it. So the referee takes any near account in which it is in place."""
SIGNAL = 20
"""A king stands in the centre for the result, or a piece has been cleared away to make room for it."""
HALF_A_SIGNAL = 75
"""The same king, while the other is still on its square."""

# How accounts are compared.

REVISION = 10
"""An account must be this much better than those that agree with the record, to change it."""
PER_PRICE = 15
"""A rival's cost is stated in the coarser unit of `prices`."""
CLOSE = REMOTE * PER_PRICE
"""Nothing can decide between accounts that are this near in cost."""

_WORTH = dict(zip("pnbrqkPNBRQK", (1, 3, 3, 5, 9, 0) * 2, strict=True))


def of_repeating(ucis: tuple[str, ...], uci: str) -> int | None:
    """None unless the move undoes the player's last, and one of the two moves before it did the like."""
    moves = (*ucis[-4:], uci)
    undoes = [earlier == later[2:] + later[:2] for earlier, later in zip(moves, moves[2:], strict=False)]
    return (None, SHUFFLED, REPEATED)[sum(undoes[:-1])] if undoes and undoes[-1] else None


def of_choosing(position: Position, move: chess.Move, after: Position, taken_on: chess.Square | None) -> int:
    """By the material at stake on the move's own square. `taken_on` is where the last move captured, if it did."""
    squares, board, target = position.squares, position.board, move.to_square
    occupied = board.occupied ^ 1 << move.from_square
    guarded = board.attackers_mask(position.turn, target, occupied) & occupied
    takers = board.attackers_mask(not position.turn, target, occupied) & ~(board.kings if guarded else 0)
    at_stake = _WORTH[squares[move.from_square]] if takers else 0
    regained = min(_WORTH[squares[each]] for each in chess.scan_forward(takers)) if takers and guarded else 0
    victim = position.victim(move)
    gain = (0 if victim is None else _WORTH[squares[victim]]) - at_stake
    if (gain >= 0 and target == taken_on) or (victim is not None and after.in_check and not after.has_a_move()):
        cost = RECAPTURE
    elif gain > 0 or move.promotion:
        cost = GAINFUL_MOVE
    elif gain + regained < 0:
        cost = SACRIFICE
    else:
        cost = QUIET_MOVE if victim is None else EXCHANGE
    return cost + UNDERPROMOTION * (move.promotion not in (None, chess.QUEEN))
