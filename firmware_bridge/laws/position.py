"""An immutable position that can be compared with sensed squares cheaply, and that survives illegal moves."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import chess

from firmware_bridge_drivers.placement import EMPTY, to_placement, to_squares

_LINES = [
    chess.BB_RANK_ATTACKS[at][0] | chess.BB_FILE_ATTACKS[at][0] | chess.BB_DIAG_ATTACKS[at][0] for at in range(64)
]
_PAWN_RANKS = chess.BB_RANK_2 | chess.BB_RANK_7
_CASTLING_FIELDS: dict[chess.Bitboard, str] = {}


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
    """`squares` has 64 characters, a1 first. Nobody may change `board`, whose castling rights are all real.

    The referee tries many more moves than it records, so one that follows a legal move works out its `board` and the
    move's `san` only when asked.
    """

    __slots__ = (
        "_board",
        "_checked",
        "_following",
        "_has_a_move",
        "_legal",
        "_reached_by",
        "_san",
        "disguised",
        "squares",
        "turn",
    )

    def __init__(
        self, squares: str, turn: chess.Color, board: chess.Board | None, san: str = "", disguised: int = 0
    ) -> None:
        self.disguised = disguised
        """The squares of pawns that were left on the last rank. `squares` shows a pawn there, and `board` a queen."""
        self.squares = squares
        self.turn = turn
        self._board = board
        self._san = san
        self._reached_by: tuple[chess.Board, chess.Move] | None = None
        self._checked: bool | None = None
        self._has_a_move: bool | None = None
        self._legal: list[chess.Move] | None = None
        self._following: dict[int, Position | None] = {}

    @property
    def board(self) -> chess.Board:
        if self._board is None:
            assert self._reached_by is not None
            self._board = _board_after(*self._reached_by)
        return self._board

    @property
    def san(self) -> str:
        """The move that led here."""
        if self._reached_by is not None:
            self._san, self._board = _plain_san(*self._reached_by), self.board
            if self.in_check:
                self._san += "+" if self.has_a_move() else "#"
            self._reached_by = None
        return self._san

    @property
    def in_check(self) -> bool:
        if self._checked is None:
            king = self.squares.find("K" if self.turn else "k")
            self._checked = king >= 0 and bool(self.board.attackers_mask(not self.turn, king))
        return self._checked

    @classmethod
    def from_fen(cls, fen: str, chess960: bool = False) -> "Position":
        """Raises ValueError if `fen` is malformed."""
        board = chess.Board(fen, chess960=chess960)
        board.castling_rights = board.clean_castling_rights()
        return cls(to_squares(fen.split()[0].replace("~", "")), board.turn, board)

    @classmethod
    def standing(cls, squares: str, turn: chess.Color, chess960: bool = False) -> "Position":
        """Pieces with no known past. A king and rook at home are given the benefit of the doubt."""
        return cls.from_fen(f"{to_placement(squares)} {'w' if turn else 'b'} KQkq - 0 1", chess960)

    def fen(self) -> str:
        """The same as `board.fen()`, in a fifth of the time."""
        board = self.board
        passed = board.ep_square
        return " ".join(
            (
                board.board_fen() if self.disguised else to_placement(self.squares),
                "w" if board.turn else "b",
                _castling_field(board),
                chess.SQUARE_NAMES[passed] if passed is not None and board.has_legal_en_passant() else "-",
                str(board.halfmove_clock),
                str(board.fullmove_number),
            )
        )

    def legal_moves(self, origins: chess.Bitboard = chess.BB_ALL) -> list[chess.Move]:
        """After an illegal move python-chess would offer to take the king, which Article 1.4.1 forbids."""
        if origins != chess.BB_ALL:
            return list(self._generate(origins)) if origins else []
        if self._legal is None:
            self._legal = list(self._generate(origins))
        return self._legal

    def _generate(self, origins: chess.Bitboard) -> Iterator[chess.Move]:
        board = self.board
        return board.generate_legal_moves(origins, chess.BB_ALL ^ (board.kings & board.occupied_co[not self.turn]))

    def has_a_move(self) -> bool:
        if self._has_a_move is None:
            self._has_a_move = next(self._generate(chess.BB_ALL), None) is not None
        return self._has_a_move

    def is_over(self) -> bool:
        """Mate or stalemate. Out of check, a pawn that is free to advance and off its king's lines says no at once."""
        board, king = self.board, self.squares.find("K" if self.turn else "k")
        if king >= 0 and not self.in_check:
            pawns = board.pawns & board.occupied_co[self.turn] & ~_LINES[king]
            if (pawns << 8 & chess.BB_ALL if self.turn else pawns >> 8) & ~board.occupied:
                return False
        return not self.has_a_move()

    def tried(self, origin: chess.Square, target: chess.Square, promotion: int | None = None) -> "Position | None":
        """Where a move of one piece leads, or None if that is illegal or is castling."""
        key = (origin * 64 + target) * 8 + (promotion or 0)
        if key not in self._following:
            move = chess.Move(origin, target, promotion)
            self._following[key] = (
                self.after(move) if self.squares[target] not in "Kk" and self._is_legal(move) else None
            )
        return self._following[key]

    def _is_legal(self, move: chess.Move) -> bool:
        """The same as python-chess's test, which is slower, for any move but castling."""
        board, origin, target = self.board, move.from_square, move.to_square
        king = self.squares.find("K" if self.turn else "k")
        if move.promotion or king < 0 or (target == board.ep_square and origin != king):
            return board.is_legal(move)
        if not _within_reach(board, origin) >> target & 1:
            return False
        if origin != king and not (_LINES[king] >> origin & 1 or self.in_check):
            return True
        occupied = board.occupied ^ 1 << origin | 1 << target
        return not board.attackers_mask(not self.turn, target if origin == king else king, occupied) & ~(1 << target)

    def allows(self, move: chess.Move) -> bool:
        """Whether a move of one piece, not castling, is legal."""
        return self.tried(move.from_square, move.to_square, move.promotion) is not None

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
        if piece in "Kk" and (castling := self.castling(move)):
            rook = self.squares[castling.rook_from]
            return {castling.king_from: EMPTY, castling.rook_from: EMPTY} | {
                castling.king_to: piece,
                castling.rook_to: rook,
            }
        victim = self.victim(move) if piece in "Pp" else None
        changes = {move.from_square: EMPTY} if victim is None else {move.from_square: EMPTY, victim: EMPTY}
        changes[move.to_square] = letter(move.promotion, self.turn) if move.promotion else piece
        return changes

    def after(self, move: chess.Move) -> "Position":
        later = Position(replaced(self.squares, self.effect(move)), not self.turn, None)
        later._reached_by = self.board, move
        if self.disguised:
            later.disguised = carried(self.disguised, move)
        return later

    def with_disguises(self, disguised: chess.Bitboard) -> "Position":
        """The same position, in which just these queens show as pawns."""
        shown = {
            at: letter(chess.PAWN if disguised >> at & 1 else chess.QUEEN, self.squares[at].isupper())
            for at in chess.scan_forward(self.board.queens)
        }
        return Position(replaced(self.squares, shown), self.turn, self.board, self.san, disguised & self.board.queens)

    def is_illegal(self) -> bool:
        """As Appendix A.5.4 means it: both kings are in check, or a pawn stands on the last rank."""
        both = self.in_check and self.board.was_into_check()
        return both or "P" in self.squares[56:] or "p" in self.squares[:8]

    def jump(self, squares: str, turn: chess.Color, san: str = "--", disguised: int | None = None) -> "Position":
        """Go on from squares that no legal move leads to. Castling rights survive where king and rook have stayed."""
        board = self.board.copy(stack=False)
        board.set_board_fen(to_placement(squares))
        queens = chess.scan_forward(self.disguised if disguised is None else disguised)
        disguised = sum(1 << square for square in queens if squares[square] in "Pp")
        for square in chess.scan_forward(disguised):
            board.set_piece_at(square, chess.Piece(chess.QUEEN, squares[square] == "P"))
        for square, (old, new) in enumerate(zip(self.squares, squares, strict=True)):
            if old != new:
                home = chess.BB_RANK_1 if old == "K" else chess.BB_RANK_8 if old == "k" else chess.BB_SQUARES[square]
                board.castling_rights &= ~home
        board.castling_rights = board.clean_castling_rights()
        board.fullmove_number += turn and not board.turn
        board.turn, board.ep_square, board.halfmove_clock = turn, None, 0
        return Position(squares, turn, board, san, disguised)

    def force(self, move: chess.Move, also: dict[chess.Square, str] | None = None) -> "Position":
        """Play an illegal move, or with the null move none. `also` changes further squares."""
        if not move:
            return self.jump(self.squares, not self.turn)
        piece = self.squares[move.from_square]
        landed = letter(move.promotion, self.turn) if move.promotion else piece
        squares = replaced(self.squares, {move.from_square: EMPTY, move.to_square: landed} | (also or {}))
        name = "" if piece in "Pp" else piece.upper()
        link = "-" if self.squares[move.to_square] == EMPTY else "x"
        promoted = f"={landed.upper()}" if move.promotion else ""
        origin, target = chess.SQUARE_NAMES[move.from_square], chess.SQUARE_NAMES[move.to_square]
        left = landed in "Pp" and on_last_rank(move.to_square, self.turn)  # it becomes a queen (Article 7.5.2)
        disguised = carried(self.disguised, move) | left << move.to_square
        return self.jump(squares, not self.turn, f"{name}{origin}{link}{target}{promoted}", disguised)


def carried(squares: chess.Bitboard, move: chess.Move) -> chess.Bitboard:
    """Where the pieces on these squares are after the move."""
    moved = squares >> move.from_square & 1
    return squares & ~(1 << move.from_square | 1 << move.to_square) | moved << move.to_square if move else squares


def repetition_key(fen: str) -> str:
    """Article 9.2.3: the same pieces, player to move and possible moves. Our FENs omit a void en passant square."""
    return fen.rsplit(" ", 2)[0]


def replaced(squares: str, changes: dict[chess.Square, str]) -> str:
    for square, piece in changes.items():
        squares = squares[:square] + piece + squares[square + 1 :]
    return squares


def _within_reach(board: chess.Board, origin: chess.Square) -> chess.Bitboard:
    """Where the player's piece could go, were it not for its king. Promotion, castling and en passant are left out."""
    own, piece = board.occupied_co[board.turn], 1 << origin
    if not own & piece:
        return 0
    if not board.pawns & piece:
        return board.attacks_mask(origin) & ~own
    forward, free = chess.shift_up if board.turn else chess.shift_down, ~board.occupied
    ahead = forward(piece) & free
    further = forward(ahead) & free if piece & _PAWN_RANKS else 0
    return (ahead | further | board.attacks_mask(origin) & board.occupied_co[not board.turn]) & ~chess.BB_BACKRANKS


def _board_after(before: chess.Board, move: chess.Move) -> chess.Board:
    """python-chess's `push` is slower, so it is left castling and the rarer moves of pawns."""
    origin, target = 1 << move.from_square, 1 << move.to_square
    pawn, mover, both = before.pawns & origin, before.turn, origin | target
    may_castle = before.kings & origin and before.castling_rights & before.occupied_co[mover]
    if may_castle or before.kings & target or move.promotion or (pawn and move.to_square == before.ep_square):
        board = before.copy(stack=False)
        board.push(move)
        return board
    board = chess.Board.__new__(chess.Board)  # every field is set below, and a test compares them with `push`'s
    board.chess960, board.promoted, board.move_stack, board._stack = before.chess960, before.promoted, [move], []
    board.halfmove_clock = 0 if pawn or before.occupied & target else before.halfmove_clock + 1
    double_step = pawn and abs(move.to_square - move.from_square) == 16 and origin & _PAWN_RANKS
    board.ep_square = (move.from_square + move.to_square) // 2 if double_step else None
    board.castling_rights = before.castling_rights & ~both
    board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings = [
        pieces ^ origin | target if pieces & origin else pieces ^ target if pieces & target else pieces
        for pieces in (before.pawns, before.knights, before.bishops, before.rooks, before.queens, before.kings)
    ]
    own, other = before.occupied_co[mover] ^ both, before.occupied_co[not mover] & ~target
    board.occupied_co, board.occupied = [other, own] if mover else [own, other], own | other
    board.turn, board.fullmove_number = not mover, before.fullmove_number + (not mover)
    return board


def _castling_field(board: chess.Board) -> str:
    """Outside Chess960 the rights alone decide it, and there are only sixteen sets of them."""
    if board.chess960:
        return board.castling_xfen()
    rights = board.castling_rights
    if rights not in _CASTLING_FIELDS:
        _CASTLING_FIELDS[rights] = board.castling_xfen()
    return _CASTLING_FIELDS[rights]


def _plain_san(board: chess.Board, move: chess.Move) -> str:
    """SAN less its check mark. python-chess, which plays the move over again for that, is left the rarer forms."""
    piece_type, target = board.piece_type_at(move.from_square), chess.SQUARE_NAMES[move.to_square]
    assert piece_type is not None
    takes = board.occupied >> move.to_square & 1
    if piece_type == chess.PAWN and not move.promotion:
        aslant = (move.from_square ^ move.to_square) & 7
        return f"{chess.FILE_NAMES[move.from_square & 7]}x{target}" if aslant else target
    others = board.pieces_mask(piece_type, board.turn) ^ chess.BB_SQUARES[move.from_square]
    rivals = others & (chess.BB_KNIGHT_ATTACKS if piece_type == chess.KNIGHT else _LINES)[move.to_square]
    if (
        piece_type == chess.PAWN
        or (piece_type == chess.KING and board.is_castling(move))
        or (rivals and any(board.attacks_mask(each) >> move.to_square & 1 for each in chess.scan_forward(rivals)))
    ):
        return board.copy(stack=False).san(move).rstrip("+#")
    return f"{letter(piece_type, chess.WHITE)}{'x' if takes else ''}{target}"
