"""Games made up on the spot, for the demo, benchmarks and tests."""

import random

import chess
import chess.pgn

_MOVE_WEIGHTS = {chess.PAWN: 5, chess.KNIGHT: 5, chess.BISHOP: 3, chess.ROOK: 1, chess.QUEEN: 1, chess.KING: 0.5}


def random_game(seed: int, plies: int, chess960: bool = False) -> chess.pgn.Game:
    """A legal game of `plies` plies that looks a little like chess, and does not end or repeat if it can help it."""
    dice = random.Random(seed)
    board = chess.Board.from_chess960_pos(dice.randrange(960)) if chess960 else chess.Board()
    for move in random_moves(board, dice, plies):
        board.push(move)
    return chess.pgn.Game.from_board(board)


def random_moves(board: chess.Board, dice: random.Random, plies: int) -> list[chess.Move]:
    """Such play from any position. The board is left as it was."""
    board, line = board.copy(), []
    for _ in range(plies):
        moves = sorted(board.legal_moves, key=lambda move: dice.expovariate(_appeal(board, move)))
        move = next((each for each in moves if _goes_on(board, each)), None)
        if move is None:
            break
        board.push(move)
        line.append(move)
    return line


def _appeal(board: chess.Board, move: chess.Move) -> float:
    if board.is_castling(move):
        return 200
    weight = _MOVE_WEIGHTS[board.piece_type_at(move.from_square) or chess.PAWN]
    advance = chess.square_rank(move.to_square) - chess.square_rank(move.from_square)
    forward = advance > 0 if board.turn == chess.WHITE else advance < 0
    return weight * (2 if forward else 1) * (3 if board.is_capture(move) else 1)


def _goes_on(board: chess.Board, move: chess.Move) -> bool:
    board.push(move)
    ended = board.is_game_over() or board.is_repetition(3) or board.halfmove_clock >= 100
    board.pop()
    return not ended
