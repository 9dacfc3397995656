"""How the sensed squares differ from a position."""

from collections import Counter

import chess
from msgspec import Struct

from firmware_bridge.laws.position import Position, letter, on_last_rank
from firmware_bridge.touches.history import History
from firmware_bridge_drivers.placement import EMPTY, differing_squares


class Spot(Struct, frozen=True):
    square: chess.Square
    piece: str
    since_ms: int


class Misfit(Struct, frozen=True):
    """`missing` pieces are not where the position has them; `extra` ones stand where it has none such."""

    missing: list[Spot]
    extra: list[Spot]

    @property
    def out_of_place(self) -> int:
        """A piece on the wrong square is both missing and extra, and counts once."""
        if not self.extra or not self.missing:
            return len(self.missing) + len(self.extra)
        return (Counter(spot.piece for spot in self.missing) | Counter(spot.piece for spot in self.extra)).total()


FITS = Misfit([], [])


def misfit(position: Position, history: History, trust_flicker: bool = False) -> Misfit:
    expected, sensed = position.squares, history.squares
    if expected == sensed:
        return FITS
    missing, extra = [], []
    for square in differing_squares(expected, sensed):
        if square in history.faulty and not trust_flicker:
            continue
        change = history.latest.get(square)
        if expected[square] != EMPTY:
            missing.append(Spot(square, expected[square], change.t_ms if change else history.reset_ms))
        if sensed[square] != EMPTY:
            extra.append(Spot(square, sensed[square], change.stay_ms if change else history.reset_ms))
    return Misfit(missing, extra)


def is_half_made(position: Position, fault: Misfit) -> bool:
    """Whether the extra pieces are all part of one unfinished castling, promotion or capture en passant."""
    board, pawn = position.board, letter(chess.PAWN, position.turn)
    pawns = board.pawns & (chess.BB_RANK_7 if position.turn else chess.BB_RANK_2)
    pawns |= 0 if board.ep_square is None else board.pawns & chess.BB_KING_ATTACKS[board.ep_square]
    for move in position.legal_moves(pawns | (board.kings if board.castling_rights else 0)):
        effect = position.effect(move)
        if (len(effect) > 2 or move.promotion or position.castling(move)) and all(
            effect.get(spot.square) == spot.piece
            or (spot.piece == pawn and spot.square == move.to_square and on_last_rank(spot.square, position.turn))
            for spot in fault.extra
        ):
            return True
    return False
