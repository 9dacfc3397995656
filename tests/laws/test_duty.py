"""The laws against worked examples, and against a slow, plain restatement on random positions."""

import random

import chess
import pytest

from firmware_bridge.laws.duty import Contact, obligation
from firmware_bridge.laws.position import Position


def permitted(fen, squares):
    position = Position.from_fen(fen)
    touches = [Contact(square, position.squares[square]) for square in squares]
    return {move.uci() for move in obligation(position, touches).permitted}


@pytest.mark.parametrize(
    ("fen", "touches", "moves"),
    [
        ("4k3/8/8/8/8/8/8/R3K2R w KQ - 0 1", "e1 h1", "e1g1"),
        ("4k3/8/8/8/8/8/7P/R3K2R w KQ - 0 1", "h1 e1", "h1g1 h1f1"),
        ("4kr2/8/8/8/8/8/8/R3K2R w KQ - 0 1", "e1 h1", "e1d1 e1d2 e1e2 e1c1"),
        ("4kr2/8/8/8/8/8/3PP3/3QK2R w K - 0 1", "e1 h1 d2", "d2d3 d2d4"),
        ("4r1k1/8/8/8/8/8/3B4/4K2R w K - 0 1", "h1 e1", "e1d1 e1f1 e1f2"),
        ("4r1k1/8/8/8/3b4/8/4N3/3QK3 w - - 0 1", "e2 d4", "d1d4"),
        ("4k3/8/8/3pP3/8/8/8/3RK3 w - d6 0 1", "d5", "d1d5 e5d6"),
    ],
)
def test_worked_examples(fen, touches, moves):
    assert permitted(fen, map(chess.parse_square, touches.split())) == set(moves.split())


def restated(board, squares):
    """Article 4.3 to 4.5 read aloud, finding what a move does by playing it."""

    def takes(move, square):
        later = board.copy(stack=False)
        later.push(move)
        return board.color_at(square) == (not board.turn) and later.color_at(square) != (not board.turn)

    def moves_for(square):
        return [move for move in board.legal_moves if move.from_square == square or takes(move, square)]

    def afresh(touched):
        own = [square for square in touched if board.color_at(square) == board.turn]
        enemy = [square for square in touched if square not in own]
        king, corners = (chess.E1, (chess.A1, chess.H1)) if board.turn else (chess.E8, (chess.A8, chess.H8))
        rooks = [square for square in own if square in corners and board.piece_type_at(square) == chess.ROOK]
        if rooks and king in touched[: touched.index(rooks[0])] and king == board.king(board.turn):
            free_until_then = not any(moves_for(square) for square in touched[: touched.index(king)])
            castle = chess.Move(king, king + (2 if rooks[0] > king else -2))
            if free_until_then and castle in board.legal_moves:
                return [castle]
            if free_until_then:
                return moves_for(king) or afresh([square for square in touched if square != rooks[0]])
        if own and enemy and (both := [move for move in moves_for(own[0]) if takes(move, enemy[0])]):
            return both
        return next((moves for square in touched if (moves := moves_for(square))), list(board.legal_moves))

    allowed = set(board.legal_moves)
    for count in range(1, len(squares) + 1):
        later = set(afresh(squares[:count]))
        allowed = later if later <= allowed else allowed
    return {move.uci() for move in allowed}


def random_positions(seed):
    rng = random.Random(seed)
    board = chess.Board(
        rng.choice([chess.STARTING_FEN, "r3k2r/pp3ppp/2n2n2/2pPp3/1b6/2N2N2/PP3PPP/R3K2R w KQkq e6 0 9"])
    )
    while board.ply() < 70 and not board.is_game_over():
        yield rng, board
        board.push(rng.choice(list(board.legal_moves)))


@pytest.mark.parametrize("seed", range(5))
def test_against_a_plain_restatement(seed):
    bound = 0
    for rng, board in random_positions(seed):
        targets = [move.to_square for move in board.generate_legal_captures() if board.piece_at(move.to_square)]
        home = [
            square for square in chess.SquareSet(chess.BB_CORNERS | board.kings) if board.color_at(square) == board.turn
        ]
        for _ in range(4):
            squares = rng.choices([*board.piece_map(), *targets * 4, *home * 5], k=rng.randint(1, 4))
            expected = restated(board, squares)
            assert permitted(board.fen(), squares) == expected, (board.fen(), squares)
            bound += len(expected) < board.legal_moves.count()
    assert bound


@pytest.mark.parametrize("seed", range(4))
def test_a_position_agrees_with_python_chess(seed):
    for _, board in random_positions(seed):
        position = Position.from_fen(board.fen())
        shifts = [chess.Move(origin, target) for origin in board.piece_map() for target in chess.SQUARES]
        for move in (*board.pseudo_legal_moves, *shifts):
            assert position.allows(move) == (board.is_legal(move) and not board.is_castling(move))
        for move in board.legal_moves:
            later = board.copy(stack=False)
            later.push(move)
            after = position.after(move)
            assert (after.fen(), after.san) == (later.fen(), board.san(move))
            assert (after.board, after.board.occupied, after.board.peek()) == (later, later.occupied, move)
            assert vars(after.board).keys() == vars(later).keys() and after.board.occupied_co == later.occupied_co
            assert after.is_over() == (not any(later.legal_moves))


@pytest.mark.parametrize("fen", [chess.STARTING_FEN, "r3k2r/8/8/8/8/8/8/1R2K1R1 w KQkq - 0 1"])
def test_a_position_agrees_with_python_chess_through_whole_games(fen):
    for seed in range(10):
        dice, board, position = random.Random(seed), chess.Board(fen), Position.from_fen(fen)
        while board.ply() < 120 and (moves := list(board.legal_moves)):
            board.push(move := dice.choice(moves))
            position = position.after(move)
            assert (position.fen(), set(position.legal_moves())) == (board.fen(), set(board.legal_moves))


def test_after_an_illegal_move_no_king_can_be_taken_and_a_pawn_may_stand_on_the_last_rank():
    position = Position.from_fen("P3k3/8/8/8/8/8/8/K3R3 w - - 0 1")
    targets = {move.to_square for move in position.legal_moves()}
    assert chess.E7 in targets and chess.E8 not in targets
