"""Moves that no scan saw: a short search for a line that leads exactly to the sensed squares."""

from collections.abc import Sequence

import chess

from firmware_bridge.laws.position import Position
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge_drivers.placement import EMPTY

_MOST_POSITIONS = 1500


def hidden_moves(start: Position, history: History) -> list[chess.Move] | None:
    """The shortest such line, if any. Where moves could have come in another order, it is one of those orders.

    Only pieces that are off their squares may move, or the search would explain anything by trips there and back.
    """
    budget, sensed = _MOST_POSITIONS, history.sensed
    project, differences = history.project, _differences if history.named else _occupancy_differences
    occupied = sum(1 << square for square, piece in enumerate(sensed) if piece != EMPTY)

    def search(position: Position, plies: int) -> list[chess.Move] | None:
        nonlocal budget
        if plies == 0:
            return [] if project(position.squares) == sensed else None
        if not history.named and _fewest_plies(position, occupied) > plies:
            return None
        left, extra = differences(position, sensed)
        mover, own_moves, replies = position.turn, (plies + 1) // 2, plies // 2
        if not (_within_reach(position, mover, left, extra, own_moves, replies)) or not _within_reach(
            position, not mover, left, extra, replies, own_moves
        ):
            return None
        for move in position.legal_moves(left[mover]):
            if plies == 1 and any(sensed[square] != project(piece) for square, piece in position.effect(move).items()):
                continue
            if (budget := budget - 1) < 0:
                return None
            if (rest := search(position.after(move), plies - 1)) is not None:
                return [move, *rest]
        return None

    for plies in range(1, history.limits.hidden_plies + 1):
        if (line := search(start, plies)) is not None:
            return line
    return None


def could_be_reordered(start: Position, ucis: Sequence[str]) -> bool:
    """Whether a player could have made two of his moves the other way round."""

    def ends_at(line: Sequence[str]) -> str | None:
        position = start
        for uci in line:
            if (move := position.parse(uci)) is None:
                return None
            position = position.after(move)
        return position.squares

    swaps = ([*ucis[:at], ucis[at + 2], ucis[at + 1], ucis[at], *ucis[at + 3 :]] for at in range(len(ucis) - 2))
    return any(ends_at(swapped) == ends_at(ucis) for swapped in swaps)


def _differences(position: Position, sensed: str) -> tuple[list[chess.Bitboard], list[int]]:
    """By colour, the squares that have lost their piece, and how many pieces stand elsewhere."""
    left, extra = [0, 0], [0, 0]
    for square, (old, new) in enumerate(zip(position.squares, sensed, strict=True)):
        if old != new:
            if old != EMPTY:
                left[old.isupper()] |= chess.BB_SQUARES[square]
            if new != EMPTY:
                extra[new.isupper()] += 1
    return left, extra


def _occupancy_differences(position: Position, sensed: str) -> tuple[list[chess.Bitboard], list[int]]:
    """The same, where nothing says whose a piece on a new square is."""
    left = [0, 0]
    for square, (old, new) in enumerate(zip(position.squares, sensed, strict=True)):
        if old != EMPTY == new:
            left[old.isupper()] |= chess.BB_SQUARES[square]
    return left, [0, 0]


def _fewest_plies(position: Position, occupied: chess.Bitboard) -> int:
    """By occupancy. A move empties one square and fills at most one, but for castling and a capture en passant."""
    board = position.board
    emptied, filled = board.occupied & ~occupied, occupied & ~board.occupied
    if filled.bit_count() > emptied.bit_count():
        return NEVER
    castlings = (emptied & board.kings & chess.BB_BACKRANKS).bit_count()
    passed = (emptied & board.pawns & (chess.BB_RANK_4 | chess.BB_RANK_5)).bit_count() > 1
    return emptied.bit_count() - castlings - passed


def _within_reach(
    position: Position, color: chess.Color, left: list[chess.Bitboard], extra: list[int], moves: int, enemy_moves: int
) -> bool:
    shifts = moves + (moves > 0 and bool(position.board.kings & left[color]))  # castling shifts two pieces
    return extra[color] <= shifts and chess.popcount(left[color]) <= shifts + enemy_moves
