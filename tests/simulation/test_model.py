"""The model is the referee's examiner, so it is examined in turn: from its readings alone."""

from collections import defaultdict
from functools import cache
from itertools import pairwise

import chess
import chess.pgn
import pytest

from firmware_bridge.simulation import BLITZ, OFFENCES, SLOW, STEADY, TIDY, Style, perform, random_game
from firmware_bridge.simulation.duty import permitted_moves
from firmware_bridge_drivers.readings import Adjust, ClockPressed, ClockStarted, SquareChanged

pytestmark = pytest.mark.xdist_group("test_model")  # so that one worker plays the performances, once


def game_of(moves, fen=chess.STARTING_FEN, chess960=False):
    board = chess.Board(fen, chess960=chess960)
    for move in moves.split():
        board.push_san(move)
    return chess.pgn.Game.from_board(board)


@cache
def performances():
    styles = [Style(5, pace, clock, 0.06) for pace in (SLOW, BLITZ) for clock in ("none", "presses", "times")]
    return [perform(random_game(seed, 110, seed % 5 == 0), seed, styles[seed % 6]) for seed in range(48)]


def assert_possible_and_complete(performance):
    board = chess.Board(performance.fen, chess960=performance.chess960)
    pieces = {square: piece.symbol() for square, piece in board.piece_map().items()}
    for change in performance.readings:
        if isinstance(change, SquareChanged):
            assert pieces.pop(change.square, None) != change.piece
            if change.piece:
                pieces[change.square] = change.piece
    for uci in performance.moves:
        board.push_uci(uci)
    assert pieces == {square: piece.symbol() for square, piece in board.piece_map().items()}
    assert all(one.t_ms <= other.t_ms for one, other in pairwise(performance.readings))


def test_every_change_is_a_change_and_the_board_ends_as_the_game_does():
    for performance in performances():
        assert_possible_and_complete(performance)


def test_the_lever_only_goes_to_and_fro():
    for performance in performances():
        sides = [each.side for each in performance.readings if isinstance(each, ClockPressed)]
        assert all(one != other for one, other in pairwise(sides))


def durations(habit, away):
    """How long each square stayed empty, or stayed filled, after a change that the habit made."""
    for performance in performances():
        histories = defaultdict(list)
        for change, note in zip(performance.readings, performance.notes, strict=True):
            if isinstance(change, SquareChanged):
                histories[change.square].append((change, note))
        for history in histories.values():
            for (change, note), (after, _) in pairwise(history):
                if note.endswith(habit) and (change.piece is None) == away:
                    yield after.t_ms - change.t_ms


@pytest.mark.parametrize(
    ("habit", "away", "edge_ms"),
    [
        ("dropout", True, 500),
        ("nudge", True, 500),
        ("flicker", True, 500),
        ("centred", True, 1000),
        ("slide", False, 1250),
        ("graze", False, 500),
        ("overshoot", False, 500),
        ("victim shows", False, 500),
    ],
)
def test_innocent_habits_fill_the_never_column_and_stay_in_it(habit, away, edge_ms):
    found = list(durations(habit, away))
    assert max(found) == edge_ms
    assert {min(4, 5 * each // edge_ms) for each in found} == {0, 1, 2, 3, 4}


def test_guilty_touches_start_at_the_edge_of_the_always_column():
    found = list(durations("OFFENCE: touched", away=True))
    assert min(found) == 1500
    assert 30_000 < max(found) < 60_000


def test_every_offence_is_planted_and_forbids_the_move_played():
    offences = [(each, performance) for performance in performances() for each in performance.offences]
    assert {each.name for each, _ in offences} == set(OFFENCES)
    for offence, performance in offences:
        assert offence.permitted
        assert performance.moves[offence.ply - 1] not in offence.permitted


@pytest.mark.parametrize(
    ("fen", "touches", "expected"),
    [
        ("4k3/8/8/8/8/8/8/R3K2R w KQ - 0 1", "e1 h1", "O-O"),
        ("4k3/8/8/8/8/8/7P/R3K2R w KQ - 0 1", "h1 e1", "Rf1 Rg1"),
        ("4kr2/8/8/8/8/8/8/R3K2R w KQ - 0 1", "e1 h1", "Kd1 Kd2 Ke2 O-O-O"),
        ("4kr2/8/8/8/8/8/3PP3/3QK2R w K - 0 1", "e1 h1", None),
        ("4r1k1/8/8/8/8/8/3B4/4K2R w K - 0 1", "h1 e1", "Kd1 Kf1 Kf2"),
        ("4r1k1/8/8/8/3b4/8/4N3/3QK3 w - - 0 1", "e2 d4", "Qxd4"),
        ("4k3/8/8/3pP3/8/8/8/3RK3 w - d6 0 1", "d5", "Rxd5 exd6"),
        ("4k3/8/8/3pP3/8/8/8/3RK3 w - d6 0 1", "d5 e5", "exd6"),
        (chess.STARTING_FEN, "a1 d8", None),
    ],
)
def test_the_models_own_article_4(fen, touches, expected):
    board = chess.Board(fen)
    moves = board.legal_moves if expected is None else map(board.parse_san, expected.split())
    assert set(permitted_moves(board, [chess.parse_square(name) for name in touches.split()])) == set(moves)


@pytest.mark.parametrize(
    ("fen", "move"),
    [
        ("6kr/8/8/8/8/8/8/6KR w Kk - 0 1", "O-O"),
        ("4kr2/5p2/8/8/8/8/8/4KR2 w Kk - 0 1", "O-O"),
        ("5kr1/5pp1/8/8/8/8/8/5KR1 w Kk - 0 1", "O-O"),
        ("rk6/8/8/8/8/8/8/RK6 w Qq - 0 1", "O-O-O"),
        ("1r6/P6k/8/8/8/8/8/6K1 w - - 0 1", "axb8=N"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1", "exd6"),
    ],
)
def test_odd_moves_are_made_in_several_possible_orders(fen, move):
    orders = set()
    for seed in range(40):
        performance = perform(game_of(move, fen, chess960=True), seed, Style(noise=0, clock="none"))
        assert_possible_and_complete(performance)
        orders.add(tuple((each.square, each.piece) for each in performance.readings))
    assert len(orders) >= 2


def test_a_seed_decides_everything():
    game = random_game(1, 40)
    assert perform(game, 5, Style(5)) == perform(random_game(1, 40), 5, Style(5)) != perform(game, 6, Style(5))


def test_tidy_hands_do_nothing_else():
    performance = perform(game_of("e4 Nf6"), 1, Style(noise=0, pace=STEADY, clock="none"))
    changes = [(chess.square_name(each.square), each.piece) for each in performance.readings]
    assert changes == [("e2", None), ("e4", "P"), ("g8", None), ("f6", "n")]


def test_a_wanted_offence_waits_for_a_ply_that_allows_it():
    (offence,) = perform(game_of("e4 d5 Nf3 Nf6"), 1, TIDY, {1: "enemy piece"}).offences
    assert (offence.ply, offence.player, offence.kind, offence.permitted) == (3, "white", "touch-move", ("e4d5",))


def test_a_wired_clock_carries_the_games_own_times():
    game = game_of("e4 e5")
    game.next().set_clock(179)
    game.end().set_clock(176.5)
    readings = perform(game, 1, Style(noise=0, clock="times")).readings
    assert isinstance(readings[0], ClockStarted)
    presses = [(each.side, each.times) for each in readings if isinstance(each, ClockPressed)]
    assert presses == [("left", (179_000, 179_000)), ("right", (179_000, 176_500))]


def test_nobody_says_adjust_where_it_cannot_be_heard():
    game = random_game(3, 200)
    assert any(isinstance(each, Adjust) for each in perform(game, 1, Style(10)).readings)
    assert not any(isinstance(each, Adjust) for each in perform(game, 1, Style(10, adjust=False)).readings)
