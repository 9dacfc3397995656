"""Article 4 said again, plainly and slowly, so that what a performance expects owes nothing to the referee."""

from collections.abc import Sequence

import chess


def victim_square(board: chess.Board, move: chess.Move) -> int | None:
    if board.is_en_passant(move):
        return chess.square(chess.square_file(move.to_square), chess.square_rank(move.from_square))
    return move.to_square if board.color_at(move.to_square) == (not board.turn) else None


def castling_squares(board: chess.Board, move: chess.Move) -> tuple[int, int, int]:
    """Where the king lands, where the rook starts and where it lands."""
    rank = chess.square_rank(move.from_square)
    king_file, rook_file, corner = (6, 5, 7) if board.is_kingside_castling(move) else (2, 3, 0)
    rook = move.to_square if board.chess960 else chess.square(corner, rank)
    return chess.square(king_file, rank), rook, chess.square(rook_file, rank)


def handled(board: chess.Board, move: chess.Move) -> list[int]:
    """The squares whose pieces are lifted to make the move, in the proper order."""
    other = castling_squares(board, move)[1] if board.is_castling(move) else victim_square(board, move)
    return [move.from_square] if other is None else [move.from_square, other]


def permitted_moves(board: chess.Board, touched: Sequence[int]) -> list[chess.Move]:
    """What the player to move may play after touching the pieces on these squares, in this order."""
    legal = list(board.legal_moves)

    def moving(square: int) -> list[chess.Move]:
        return [move for move in legal if move.from_square == square]

    def taking(square: int) -> list[chess.Move]:
        return [move for move in legal if victim_square(board, move) == square]

    touched = list(dict.fromkeys(touched))
    own = [square for square in touched if board.color_at(square) == board.turn]
    enemy = [square for square in touched if square not in own]
    binding = [square for square in touched if moving(square) or taking(square)]

    if pair := _king_then_rook(board, own, touched, binding):  # 4.4.1 and 4.4.3
        king, rook = pair
        castling = [move for move in moving(king) if board.is_castling(move) and handled(board, move)[1] == rook]
        return castling or moving(king) or legal
    if own and enemy and (captures := [move for move in taking(enemy[0]) if move.from_square == own[0]]):  # 4.3.3
        return captures
    if binding:  # 4.3.1, 4.3.2 and 4.4.2
        return moving(binding[0]) or taking(binding[0])
    return legal  # 4.5


def _king_then_rook(
    board: chess.Board, own: list[int], touched: list[int], binding: list[int]
) -> tuple[int, int] | None:
    """King and rook, touched one after the other on their home squares, before anything else had bound the player."""
    king = board.king(board.turn)
    if king is None or king not in own[:-1] or any(touched.index(each) < touched.index(king) for each in binding):
        return None
    rook = own[own.index(king) + 1]
    if board.chess960:
        at_home = bool(board.clean_castling_rights() & chess.BB_SQUARES[rook])
    else:
        at_home = king == (chess.E1 if board.turn else chess.E8) and rook in (king - 4, king + 3)
    return (king, rook) if at_home and board.piece_type_at(rook) == chess.ROOK else None
