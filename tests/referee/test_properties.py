"""Whatever comes in, the referee neither fails nor depends on how it was woken or restarted."""

import gc
import random
from typing import get_args

import chess
import pytest

from benchmarks.scoring import examine
from firmware_bridge import simulation, wording
from firmware_bridge.model.inputs import Action, Pair, Regime, Regulate, Ruling
from firmware_bridge.model.records import Finding, Move, Touch
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge.touches.history import MOST_CHANGES, Change
from firmware_bridge.wording.language import LANGUAGES
from firmware_bridge_drivers import readings
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED, PIECES, START, to_placement, to_squares, without_names
from tests.referee.test_rulings import PAIRING

WAITS_MS = [0, 0, 30, 200, 400, 400, 400, 900, 1500, 3000, 12_000]


def mayhem(seed, length=250):
    """Legal play, broken into by everything else that a board or an arbiter can do."""
    rng, t_ms, board = random.Random(seed), 0, chess.Board()
    squares = list(to_squares(START))

    def put(square, piece):
        nonlocal t_ms
        t_ms += rng.choice(WAITS_MS)
        squares[square] = piece
        return readings.SquareChanged(t_ms, square, None if piece == EMPTY else piece)

    def show(target):
        wanted = to_squares(target.board_fen())
        differing = [square for square in chess.SQUARES if squares[square] != wanted[square]]
        return [put(square, wanted[square]) for square in rng.sample(differing, len(differing))]

    yield readings.Position(0, START)
    for number in range(length):
        side, square, choice = rng.choice(["white", "black", "left", "right"]), rng.randrange(64), rng.random()
        t_ms += rng.choice(WAITS_MS)
        if choice < 0.45 and (moves := list(board.legal_moves)):
            board.push(rng.choice(moves))
            yield from show(board)
            if rng.random() < 0.5:
                yield readings.ClockPressed(t_ms, "black" if board.turn else "white")
        elif choice < 0.52 and board.move_stack:
            board.pop()
            yield from show(board)
        elif choice < 0.62:
            piece = squares[square]
            yield from (put(square, EMPTY if turn % 2 == 0 else piece) for turn in range(rng.choice([2, 2, 7])))
        elif choice < 0.70:
            piece = rng.choice([squares[square], rng.choice(PIECES)])
            yield from (put(square, EMPTY), put(rng.choice([rng.randrange(64), 27, 28, 35, 36]), piece))
        elif choice < 0.72:
            board = rng.choice([chess.Board(), chess.Board.from_chess960_pos(rng.randrange(960))])
            squares[:] = to_squares(board.board_fen())[:: rng.choice([1, 1, -1])]
            yield readings.Position(t_ms, to_placement("".join(squares)))
        elif choice < 0.78:
            yield readings.Gap(t_ms, rng.choice(["lost", "garbled", "restart"]))
            yield from show(board) if rng.random() < 0.3 else ()
            yield readings.Position(t_ms, to_placement("".join(squares)))
        elif choice < 0.90:
            yield rng.choice(
                [
                    readings.ClockPressed(t_ms, side, (1000, 2000)),
                    readings.ClockStopped(t_ms),
                    readings.ClockStarted(t_ms),
                    readings.ClockRead(t_ms, (1000, 2000), side),
                    readings.FlagFell(t_ms, side),
                    readings.Adjust(t_ms, rng.choice([side, None])),
                    Pair(t_ms, rng.choice([PAIRING, None]), adopt=rng.random() < 0.5),
                    Regulate(t_ms, Regime(chess960=rng.random() < 0.3, play="blitz-unsupervised")),
                ]
            )
        else:
            yield Ruling(
                t_ms,
                f"r{number}",
                rng.choice(get_args(Action)),
                finding=rng.choice([None, f"x.g{rng.randint(0, 3)}.f{rng.randint(1, 6)}"]),
                ply=rng.choice([None, None, rng.randint(-1, 12)]),
                player=rng.choice([None, "white", "black"]),
                moves=rng.choice([(), ("e2e4",), ("e4", "e5", "e1e8"), ("0000",), ("?",)]),
                fen=rng.choice([None, None, None, board.fen(), "8/8/8/8/8/8/8/8 w - - 0 1", "?"]),
                result=rng.choice([None, "1-0"]),
                corrects=rng.choice([None, None, f"r{rng.randint(0, number)}"]),
            )


def nameless(given):
    match given:
        case readings.SquareChanged(piece=str()):
            return readings.SquareChanged(given.t_ms, given.square, OCCUPIED)
        case readings.Position():
            return readings.Position(given.t_ms, without_names(given.placement))
    return given


def conclusions(inputs):
    referee = Referee()
    return [record for given in inputs for record in referee.feed(given)] + referee.advance(inputs[-1].t_ms + 99_000)


def check_mayhem(seed, named=True):
    inputs = [each if named else nameless(each) for each in mayhem(seed, 250 if named else 100)]
    expected = conclusions(inputs)
    assert any(isinstance(record, Move) for record in expected)
    assert [record.t for record in expected] == sorted(record.t for record in expected)
    for finding in (record for record in expected if isinstance(record, Finding)):
        assert all("{" not in wording.message(finding, language) for language in LANGUAGES)

    # Live, the referee is woken at odd moments, and a restart leaves it nothing but its records.
    rng, referee, live, now_ms = random.Random(seed), Referee(), [], 0
    for given in inputs:
        live += referee.advance(rng.randint(now_ms, given.t_ms))
        now_ms = given.t_ms
        if isinstance(given, readings.Gap) and given.cause == "restart":
            live += referee.advance(now_ms)
            game = referee.ledger.game.id
            referee = Referee.resume("1", [each for each in live if each.game == game and not isinstance(each, Touch)])
        live += referee.feed(given)
    assert live + referee.advance(now_ms + 99_000) == expected


@pytest.mark.parametrize("seed", range(25))
def test_nothing_breaks_it_and_wake_ups_and_restarts_change_nothing(seed):
    check_mayhem(seed)


@pytest.mark.parametrize("seed", [0, 1, 2, 177])
def test_nor_on_a_board_without_names(seed):
    check_mayhem(seed, named=False)


@pytest.mark.parametrize("period_ms", [50, 700, 1600])
def test_a_board_that_chatters_stays_in_bounded_memory(period_ms):
    referee, rng = Referee(fen=chess.STARTING_FEN), random.Random(period_ms)
    pieces = {chess.B1: "N", chess.G8: "n", chess.D4: "q"}
    lifted = dict.fromkeys(pieces, False)
    gc.collect()
    before = sum(isinstance(each, Change) for each in gc.get_objects())
    for tick in range(1, 4000):
        square = rng.choice(list(pieces))
        lifted[square] = not lifted[square]
        referee.feed(readings.SquareChanged(tick * period_ms, square, None if lifted[square] else pieces[square]))
    gc.collect()
    assert sum(isinstance(each, Change) for each in gc.get_objects()) - before < 3 * MOST_CHANGES
    assert len(referee.ledger.game.findings) <= referee.ledger.KEEP_FINDINGS


@pytest.mark.parametrize("clock", ["none", "presses"])
@pytest.mark.parametrize("chess960", [False, True])
def test_noisy_hands_give_every_move_and_exactly_the_planted_offences(clock, chess960):
    style = simulation.Style(noise=5, pace=simulation.BLITZ, clock=clock, offence_rate=0.05)
    for seed in range(4):
        played = simulation.perform(simulation.random_game(seed, 80, chess960=chess960), seed, style)
        assert examine(played, Settings(chess960=chess960)).errors() == []


def test_a_touch_still_binds_after_another_piece_is_lifted_without_end():
    referee = Referee(fen="4k3/8/8/8/8/p7/P3P3/4K1N1 w - - 0 9")
    lifts = [(chess.G1, "N"), *[(chess.A2, "P")] * 600]  # the pawn has no move
    for number, (square, piece) in enumerate(lifts):
        referee.feed(readings.SquareChanged(6000 * number + 1000, square, None))
        referee.feed(readings.SquareChanged(6000 * number + 3000, square, piece))
    t_ms = 6000 * len(lifts) + 9000
    referee.feed(readings.SquareChanged(t_ms, chess.E2, None))
    referee.feed(readings.SquareChanged(t_ms + 400, chess.E4, "P"))
    records = referee.feed(readings.ClockPressed(t_ms + 800, "white"))
    (alert,) = [each for each in records if isinstance(each, Finding) and each.alert]
    assert sorted(alert.permitted) == ["g1f3", "g1h3"]


@pytest.mark.parametrize("seed", range(10))
def test_the_shortcut_for_a_tidy_move_changes_no_conclusion(seed, monkeypatch):
    inputs = list(mayhem(seed))
    expected = conclusions(inputs)
    monkeypatch.setattr("firmware_bridge.referee.follower.tidy_step", lambda turn, history: None)
    assert conclusions(inputs) == expected
