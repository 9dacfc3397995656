"""An immutable position that can be compared with sensed squares cheaply, and that survives illegal moves."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import chess

from firmware_bridge_drivers.placement import EMPTY, to_placement, to_squares

CENTRE = (chess.D4, chess.D5, chess.E4, chess.E5)


def letter(piece_type: chess.PieceType, color: chess.Color) -> str:
    symbol = chess.piece_symbol(piece_type)
    return symbol.upper() if color else symbol


def on_last_rank(square: chess.Square, color: chess.Color) -> bool:
    return square >= chess.A8 if color else square <= chess.H1


class Castling(NamedTuple):
    king_from: chess.Square
    king_to: chess.Square
    rook_from: chess.Square
    rook_to: chess.Square


class Position:
    """`squares` has 64 characters, a1 first. `san` names the move that led here. Nobody may change `board`."""

    __slots__ = ("board", "san", "squares")

    def __init__(self, board: chess.Board, squares: str, san: str = "") -> None:
        self.board = board
        self.squares = squares
        self.san = san

    @classmethod
    def from_fen(cls, fen: str, chess960: bool = False) -> "Position":
        """Raises ValueError if `fen` is malformed."""
        board = chess.Board(fen, chess960=chess960)
        return cls(board, to_squares(board.board_fen()))

    @classmethod
    def standing(cls, squares: str, turn: chess.Color, chess960: bool = False) -> "Position":
        """Pieces with no known past. A king and rook at home are given the benefit of the doubt."""
        return cls.from_fen(f"{to_placement(squares)} {'w' if turn else 'b'} KQkq - 0 1", chess960)

    @property
    def turn(self) -> chess.Color:
        return self.board.turn

    def fen(self) -> str:
        """The same as `board.fen()`, in a fifth of the time."""
        board = self.board
        passed = board.ep_square
        return " ".join(
            (
                to_placement(self.squares),
                "w" if board.turn else "b",
                board.castling_xfen() if board.castling_rights else "-",
                chess.SQUARE_NAMES[passed] if passed is not None and board.has_legal_en_passant() else "-",
                str(board.halfmove_clock),
                str(board.fullmove_number),
            )
        )

    def legal_moves(self, origins: chess.Bitboard = chess.BB_ALL) -> Iterator[chess.Move]:
        """After an illegal move python-chess would offer to take the king, which Article 1.4.1 forbids."""
        enemy_king = self.board.kings & self.board.occupied_co[not self.turn]
        return self.board.generate_legal_moves(origins, chess.BB_ALL ^ enemy_king)

    def allows(self, move: chess.Move) -> bool:
        """Whether a move of one piece, not castling, is legal."""
        board = self.board
        return self.squares[move.to_square] not in "Kk" and board.is_legal(move) and not board.is_castling(move)

    def parse(self, text: str) -> chess.Move | None:
        """The legal move that the text names, in UCI or English SAN."""
        for parser in (self.board.parse_uci, self.board.parse_san):
            with suppress(ValueError):
                return parser(text.strip()) or None
        return None

    def parse_illegal(self, uci: str) -> chess.Move | None:
        """Any shift of one of the player's pieces, or the null move."""
        try:
            move = chess.Move.from_uci(uci.strip())
        except ValueError:
            return None
        return move if not move or (not move.drop and self.board.color_at(move.from_square) == self.turn) else None

    def companions(self, move: chess.Move) -> dict[chess.Square, str]:
        """What else changes if an illegal move was meant as castling, or as a capture en passant."""
        piece, rank = self.squares[move.from_square], move.from_square & 56
        sideways = (move.to_square & 7) - (move.from_square & 7)
        if piece in "Kk" and abs(sideways) > 1 and move.to_square in (rank + 2, rank + 6):
            corner, beside = (rank + 7, rank + 5) if sideways > 0 else (rank, rank + 3)
            rook = letter(chess.ROOK, self.turn)
            return {corner: EMPTY, beside: rook} if self.squares[corner] == rook else {}
        passed = move.from_square + sideways
        aslant = piece in "Pp" and abs(sideways) == 1 and self.squares[move.to_square] == EMPTY
        return {passed: EMPTY} if aslant and self.squares[passed] == piece.swapcase() else {}

    def castlings(self) -> list[chess.Move]:
        return list(self.board.generate_castling_moves()) if self.board.castling_rights else []

    def castling(self, move: chess.Move) -> Castling | None:
        """Where king and rook start and end, if the move is castling."""
        if self.squares[move.from_square] not in "Kk" or not self.board.is_castling(move):
            return None
        corner = move.from_square & 56
        short = move.to_square > move.from_square
        rook = move.to_square if self.board.chess960 else corner + 7 * short
        return Castling(move.from_square, corner + (6 if short else 2), rook, corner + (5 if short else 3))

    def victim(self, move: chess.Move) -> chess.Square | None:
        """The square of the piece that the move takes, which en passant is not the square moved to."""
        piece = self.squares[move.to_square]
        if piece != EMPTY:
            return move.to_square if piece.isupper() != self.turn else None
        if move.to_square == self.board.ep_square and self.board.is_en_passant(move):
            return move.to_square + (-8 if self.turn else 8)
        return None

    def effect(self, move: chess.Move) -> dict[chess.Square, str]:
        """What each square that a legal move involves holds afterwards."""
        piece = self.squares[move.from_square]
        if castling := self.castling(move):
            rook = self.squares[castling.rook_from]
            return {castling.king_from: EMPTY, castling.rook_from: EMPTY} | {
                castling.king_to: piece,
                castling.rook_to: rook,
            }
        victim = self.victim(move)
        changes = {move.from_square: EMPTY} if victim is None else {move.from_square: EMPTY, victim: EMPTY}
        changes[move.to_square] = letter(move.promotion, self.turn) if move.promotion else piece
        return changes

    def after(self, move: chess.Move) -> "Position":
        board = self.board.copy(stack=False)
        san = board.san_and_push(move)
        return Position(board, replaced(self.squares, self.effect(move)), san)

    def jump(self, squares: str, turn: chess.Color, san: str = "--") -> "Position":
        """Go on from squares that no legal move leads to. Castling rights survive where king and rook have stayed."""
        board = self.board.copy(stack=False)
        board.set_board_fen(to_placement(squares))
        for square, (old, new) in enumerate(zip(self.squares, squares, strict=True)):
            if old != new:
                home = chess.BB_RANK_1 if old == "K" else chess.BB_RANK_8 if old == "k" else chess.BB_SQUARES[square]
                board.castling_rights &= ~home
        board.fullmove_number += turn and not board.turn
        board.turn, board.ep_square, board.halfmove_clock = turn, None, 0
        return Position(board, squares, san)

    def force(self, move: chess.Move, also: dict[chess.Square, str] | None = None) -> "Position":
        """Play an illegal move, or with the null move none. `also` changes further squares."""
        if not move:
            return self.jump(self.squares, not self.turn)
        piece = self.squares[move.from_square]
        landed = letter(move.promotion, self.turn) if move.promotion else piece
        squares = replaced(self.squares, {move.from_square: EMPTY} | (also or {}) | {move.to_square: landed})
        name = "" if piece in "Pp" else piece.upper()
        link = "-" if self.squares[move.to_square] == EMPTY else "x"
        promoted = f"={landed.upper()}" if move.promotion else ""
        origin, target = chess.SQUARE_NAMES[move.from_square], chess.SQUARE_NAMES[move.to_square]
        return self.jump(squares, not self.turn, f"{name}{origin}{link}{target}{promoted}")


def replaced(squares: str, changes: dict[chess.Square, str]) -> str:
    for square, piece in changes.items():
        squares = squares[:square] + piece + squares[square + 1 :]
    return squares
