"""Seeded random play on a board without names."""

import random

import chess
import pytest

from benchmarks.games import games_of
from benchmarks.scoring import examine
from firmware_bridge.model.records import Move
from firmware_bridge.model.settings import Settings
from firmware_bridge.simulation import BLITZ, Style, perform, random_game
from tests.referee.scenes import Scene


@pytest.mark.parametrize("clock", ["presses", "none"])
def test_untidy_blitz_is_recorded_or_asked_about_and_accuses_nobody_wrongly(clock):
    for seed, (_, game) in enumerate(random.Random(1).sample(games_of((), 1), 4)):
        performance = perform(game, seed, Style(2, BLITZ, clock, offence_rate=0.03)).without_names()
        counts = examine(performance, Settings()).counts
        assert (counts["wrong records"] - counts["records asked about"], counts["false alerts"]) == (0, 0)
        assert counts["plies"] > 20


def fiddle(seed):
    """Random lifts, landings and presses on the squares of a few possible moves, so that many accounts stay close."""
    dice = random.Random(seed)
    board = random_game(seed, dice.choice([1, 10, 40, 90])).end().board()
    scene, occupied, squares = Scene("nameless", board.fen()), set(board.piece_map()), []
    for _ in "wb":
        moves = list(board.legal_moves)
        squares += [at for move in dice.sample(moves, min(2, len(moves))) for at in (move.from_square, move.to_square)]
        board.push(moves[0] if moves else chess.Move.null())
    for _ in range(100 if squares else 0):
        if dice.random() < 0.15:
            word = dice.choice(["W", "B"])
        else:
            occupied ^= {square := dice.choice(squares)}
            word = chess.square_name(square) + "-?"[square in occupied]
        scene.play(f"{dice.choice([0, 0.05, 0.3, 0.9, 1.6, 1.6, 4, 12])} {word}", then_s=0)
    return scene


@pytest.mark.parametrize("seed", [0, 1, 64, 212, 5026, 5029, 5254])
def test_fiddling_leaves_a_record_whose_legal_moves_can_be_played(seed):
    scene = fiddle(seed)
    game = scene.game
    assert any(isinstance(each, Move) for each in scene.records)
    for move in game.moves:
        assert chess.Board(game.fen_before(move.ply)).is_legal(chess.Move.from_uci(move.uci)) or not move.legal
