"""What people do at a table besides moving, each as an episode that can be set into any game.

An episode draws its durations from long tails, with no regard for the alert table, and then says what follows from
the ones that it drew: an alert that must come, alerts that may, or plies that no board could be sure of.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import chess

from firmware_bridge.simulation.episodes import after, before, breaches, mishaps, thinking
from firmware_bridge.simulation.sitting import Sitting

Moment = Literal["before", "thinking", "move", "after"]
Fits = Callable[[chess.Board, Sequence[chess.Move]], bool]


@dataclass(frozen=True, slots=True)
class Habit:
    moment: Moment
    act: Callable[[Sitting], None]
    fits: Fits = lambda board, moves: True
    """Whether it can happen in this position, with these moves to come."""
    clock: bool | None = None
    """Whether it needs a clock, or needs there to be none."""


def _if(test: Callable[[chess.Board, chess.Move], object], plies: int = 1) -> Fits:
    return lambda board, moves: len(moves) >= plies and bool(test(board, moves[0]))


def _plies(count: int) -> Fits:
    return lambda board, moves: len(moves) >= count


def _at_ply(ply: int) -> Fits:
    return lambda board, moves: len(board.move_stack) == ply - 1 and board.root().fen() == chess.STARTING_FEN


def _plain(board: chess.Board, move: chess.Move) -> bool:
    return not (move.promotion or board.is_castling(move)) and board.occupied.bit_count() > 6


def _after_a_move(board: chess.Board, moves: Sequence[chess.Move]) -> bool:
    return bool(board.move_stack) and board.piece_at(board.peek().to_square) is not None


def _moves_on_soon(board: chess.Board, moves: Sequence[chess.Move]) -> bool:
    return _plain(board, moves[0]) and 0 < mishaps.moves_on(moves[:5]) < len(moves) - 2


_PLAIN = _if(_plain, plies=3)
_CAPTURE = _if(lambda board, move: board.is_capture(move) and not move.promotion, plies=2)
_PROMOTION = _if(lambda board, move: move.promotion)
_BOUND = _if(breaches.binding_pieces)

HABITS: dict[str, Habit] = {
    "set-up-from-the-box": Habit("before", before.set_up_from_the_box),
    "centred-long-before": Habit("before", before.centred_long_before),
    "centred-before-the-clock": Habit("before", before.centred_before_the_clock, clock=True),
    "ceremonial-move": Habit("before", partial(before.moves_shown, most_plies=1), clock=True),
    "line-shown-before-the-round": Habit("before", partial(before.moves_shown, most_plies=8), clock=True),
    "lever-tried": Habit("before", before.lever_tried, clock=True),
    "king-and-queen-swapped": Habit("before", before.king_and_queen_swapped),
    "swap-put-right-after-the-first-move": Habit("before", before.swap_put_right_after_the_first_move),
    "piece-missing": Habit("before", before.piece_missing),
    "board-turned-a-quarter": Habit("before", before.board_turned_a_quarter),
    "position-set-up-by-a-coach": Habit("before", before.position_set_up_by_a_coach),
    "won-by-default": Habit("before", before.won_by_default),
    "white-centres-first": Habit("thinking", thinking.centring_his_army, _at_ply(1)),
    "black-centres-first": Habit("thinking", thinking.centring_his_army, _at_ply(2)),
    "tidying": Habit("thinking", thinking.tidying),
    "spoken-adjustment": Habit("thinking", thinking.spoken_adjustment),
    "last-piece-centred": Habit("thinking", thinking.last_piece_centred, _after_a_move),
    "adjust-pressed-late": Habit("thinking", thinking.adjust_pressed_late),
    "table-bumped": Habit("thinking", thinking.table_bumped),
    "two-knocked-over": Habit("thinking", thinking.two_knocked_over),
    "toppled-neighbour": Habit("move", mishaps.toppled_neighbour, _PLAIN),
    "toppled-on-the-way-to-the-clock": Habit("move", mishaps.toppled_on_the_way_to_the_clock, _PLAIN, clock=True),
    "lands-off-centre": Habit("move", partial(mishaps.unsensed_landing, median_ms=6000), _PLAIN),
    "unsensed-until-it-moves": Habit("move", partial(mishaps.unsensed_landing, median_ms=300_000), _moves_on_soon),
    "misread-piece": Habit("move", mishaps.misread_piece, _PLAIN),
    "slow-blinking": Habit("move", mishaps.slow_blinking, _plies(8)),
    "victim-parked": Habit("move", partial(mishaps.victim_left, beside=False), _CAPTURE),
    "victim-pushed-aside": Habit("move", partial(mishaps.victim_left, beside=True), _CAPTURE),
    "queen-fetched": Habit("move", mishaps.queen_fetched, _PROMOTION, clock=True),
    "queen-first": Habit("move", mishaps.queen_first, _PROMOTION),
    "queen-of-the-wrong-colour": Habit("move", mishaps.queen_of_the_wrong_colour, _PROMOTION),
    "queen-unsensed": Habit("move", partial(mishaps.unsensed_landing, median_ms=30_000), _PROMOTION),
    "presses-made-up": Habit("move", mishaps.presses_made_up, _plies(4), clock=True),
    "clock-paused-by-accident": Habit("move", mishaps.clock_paused_by_accident, _plies(10), clock=True),
    "adjourned": Habit("move", mishaps.adjourned),
    "result-signalled-by-mistake": Habit("move", mishaps.result_signalled_by_mistake, _plies(4), clock=True),
    "flag-unnoticed": Habit("move", mishaps.flag_unnoticed, _after_a_move, clock=True),
    "touch-after-tidying": Habit("move", breaches.touch_after_tidying, _BOUND),
    "hesitant-touch": Habit("move", breaches.hesitant_touch, _BOUND),
    "hesitant-release": Habit("move", breaches.hesitant_release, _if(breaches.other_squares)),
    "adjust-after-the-release": Habit("move", breaches.adjust_after_the_release, _if(breaches.other_squares)),
    "offence-put-right": Habit("move", breaches.offence_put_right, _if(breaches.moves_of_other_pieces)),
    "claim-by-stopping-the-clock": Habit("move", breaches.claim_by_stopping_the_clock, _BOUND, clock=True),
    "queen-set-down-and-taken-away": Habit(
        "move", breaches.queen_set_down_and_taken_away, _if(breaches.other_promotions)
    ),
    "pawn-left-on-the-last-rank": Habit(
        "move", breaches.pawn_left_on_the_last_rank, _if(lambda _, move: move.promotion == chess.QUEEN), clock=True
    ),
    "en-passant-victim-left": Habit(
        "move", breaches.en_passant_victim_left, _if(chess.Board.is_en_passant), clock=True
    ),
    "pressed-with-pieces-down": Habit("move", breaches.pressed_with_pieces_down, _PLAIN, clock=True),
    "toppled-piece-put-back-wrongly": Habit(
        "move", breaches.toppled_piece_put_back_wrongly, _if(breaches.displacements)
    ),
    "illegal-move-put-back": Habit(
        "move", partial(breaches.illegal_move_put_back, same_piece=True), _if(breaches.illegal_by_the_same_piece)
    ),
    "illegal-move-then-another-piece": Habit(
        "move", partial(breaches.illegal_move_put_back, same_piece=False), _if(breaches.illegal_by_another_piece)
    ),
    "illegal-move-stands": Habit("move", breaches.illegal_move_stands, _if(breaches.illegal_moves_to_play_on_from)),
    "two-moves-in-a-row": Habit("move", breaches.two_moves_in_a_row, _if(breaches.second_moves, plies=2)),
    "analysis-after-the-clock-stops": Habit("after", partial(after.analysis, stop_clock=True), clock=True),
    "analysis-with-the-clock-left-running": Habit("after", partial(after.analysis, stop_clock=False), clock=True),
    "analysis-with-no-clock": Habit("after", partial(after.analysis, stop_clock=False), clock=False),
    "analysis-after-the-signal": Habit("after", after.analysis_after_the_signal),
    "pieces-put-home": Habit("after", after.pieces_put_home),
    "rematch": Habit("after", partial(after.rematch, turned=False)),
    "rematch-with-colours-changed": Habit("after", partial(after.rematch, turned=True)),
    "king-tipped": Habit("after", after.king_tipped),
    "touch-then-resignation": Habit("after", after.touch_then_resignation),
    "slow-signal": Habit("after", after.slow_signal, lambda board, _: bool(after.signal_squares(board))),
    "mate-at-the-flag": Habit("after", after.mate_at_the_flag, clock=True),
    "mate-and-any-signal": Habit("after", after.mate_and_any_signal),
    "dead-position": Habit("after", after.dead_position, lambda board, _: board.occupied.bit_count() <= 12),
}
