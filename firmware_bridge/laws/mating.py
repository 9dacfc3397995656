"""Articles 6.9 and 7.5.5: a player loses only if the opponent could still mate by some series of legal moves."""

from typing import Literal

import chess

Prospect = Literal["can-mate", "cannot-mate", "has-material"]

_MOST_POSITIONS = 1500
_MOST_CHOICES = 8  # all that a lone king can have


def mating_prospect(start: chess.Board, winner: chess.Color) -> Prospect:
    """Settle the question where play is forced or only the kings can move.

    In general it is a helpmate problem, too costly to solve while other boards wait. An open position with enough
    material is therefore "has-material": a mate is all but sure to exist, and none has been shown.
    """
    seen = {start.epd()}
    waiting = [start.copy(stack=False)]
    while waiting:
        board = waiting.pop()
        if board.has_insufficient_material(winner):
            continue
        moves = list(board.legal_moves)
        if not moves and board.is_check() and board.turn != winner:
            return "can-mate"
        if len(moves) > _MOST_CHOICES or len(seen) > _MOST_POSITIONS:
            return "has-material"
        for move in moves:
            later = board.copy(stack=False)
            later.push(move)
            if (key := later.epd()) not in seen:
                seen.add(key)
                waiting.append(later)
    return "cannot-mate"
