"""Episodes before the first move. Each starts from the usual position, with the clock not yet running."""

import chess

from firmware_bridge.simulation import ending, style
from firmware_bridge.simulation.episodes.gestures import (
    HOME,
    arrange,
    begin_another_game,
    centre_in_turn,
    innocent_lift,
    pieces_of,
)
from firmware_bridge.simulation.games import random_moves
from firmware_bridge.simulation.hand import Hand
from firmware_bridge.simulation.sitting import Sitting
from firmware_bridge.simulation.truth import FOR_EVER_MS
from firmware_bridge_drivers.readings import Capabilities, Described

_NEW_POSITION_MS = 15_000
_NEW_GAME_PLY = 5


def centred_long_before(sitting: Sitting) -> None:
    dice, hand = sitting.dice, sitting.bystander(5000)
    for square in dice.sample(sorted(HOME), dice.randint(1, 2)):
        hand.t_ms = innocent_lift(sitting, hand.t_ms, square, dice.tail(3000), "centred before the game")
        hand.wait(dice.tail(5000))
    sitting.wait_until(hand.t_ms + dice.tail(90_000))


def _beside_a_stopped_clock(sitting: Sitting) -> Hand:
    sitting.stage.add(Described(0, capabilities=Capabilities(clock=True)), "the board reports a clock")
    return sitting.bystander(sitting.dice.tail(20_000))


def centred_before_the_clock(sitting: Sitting) -> None:
    dice, hand = sitting.dice, _beside_a_stopped_clock(sitting)
    for square in dice.sample(sorted(HOME), dice.randint(1, 4)):
        hand.touch(square, dice.tail(2000), "centred before the clock")
        hand.wait(dice.tail(3000))
    sitting.clock.begin(hand.t_ms, by_button=True)


def moves_shown(sitting: Sitting, most_plies: int) -> None:
    """A guest makes the first move, or a player shows a friend a line. Then the pieces go back."""
    dice, hand, habit = sitting.dice, _beside_a_stopped_clock(sitting), "shown before the game"
    hand.board = chess.Board()
    for move in random_moves(hand.board, dice, dice.randint(min(2, most_plies), most_plies)):
        hand.note = habit
        hand.play(move)
        hand.board.push(move)
        hand.wait(dice.tail(3000))
    hand.t_ms = max(hand.t_ms, sitting.stage.latest_ms) + dice.tail(20_000)
    arrange(hand, HOME, habit)
    if len(hand.board.move_stack) + 1 >= _NEW_GAME_PLY:
        sitting.truth.begins_ms = hand.t_ms
    sitting.clock.begin(hand.t_ms + dice.tail(30_000), by_button=True)


def lever_tried(sitting: Sitting) -> None:
    """The players try the lever, or start the wrong side and press back. It ends with White's time running."""
    clock, dice = sitting.clock, sitting.dice
    for _ in range(2 * dice.randint(1, 3)):
        clock.press(sitting.stage.latest_ms + dice.tail(1200), "lever tried")
    clock.started = True


def _first_sight(sitting: Sitting, habit: str) -> None:
    sitting.truth.start_known = False
    sitting.stage.report(100, habit)


def set_up_from_the_box(sitting: Sitting) -> None:
    """One side's king and queen stand swapped at first."""
    dice, habit = sitting.dice, "set up"
    sitting.stage.pieces.clear()
    _first_sight(sitting, habit)
    hand = sitting.bystander(1000)
    queen, king = dice.choice(((chess.D1, chess.E1), (chess.D8, chess.E8)))
    arrange(hand, {**HOME, queen: HOME[king], king: HOME[queen]}, habit)
    swapped_ms = sitting.stage.latest_ms
    hand.wait(dice.tail(8000, 1.2))
    if hand.t_ms - swapped_ms > style.NEVER_MISPLACED_MS:
        sitting.allow("wrong-setup", swapped_ms, hand.t_ms + style.ALERT_DUE_MS)
    arrange(hand, HOME, habit)
    sitting.wait_until(hand.t_ms + dice.tail(40_000))


def _play_from_a_wrong_set_up(sitting: Sitting, kinds: str) -> None:
    """The game is void (Article 7.2), so only the call matters."""
    sitting.stage.pieces = pieces_of(sitting.board)
    _first_sight(sitting, "wrong set-up")
    sitting.wait_until(sitting.dice.tail(20_000))
    sitting.play_instead(random_moves(sitting.board, sitting.dice, 6))
    sitting.expect(kinds, 0, FOR_EVER_MS, required=True)
    sitting.allow("*", 0, FOR_EVER_MS)
    sitting.truth.open_plies.update(range(1, 7))
    sitting.truth.clouded_plies.update(range(1, 7))
    sitting.closed = True


def king_and_queen_swapped(sitting: Sitting) -> None:
    board = sitting.board
    for queen, king in sitting.dice.sample([(chess.D1, chess.E1), (chess.D8, chess.E8)], sitting.dice.randint(1, 2)):
        board.set_piece_at(queen, chess.Piece.from_symbol(HOME[king]))
        board.set_piece_at(king, chess.Piece.from_symbol(HOME[queen]))
    _play_from_a_wrong_set_up(sitting, "wrong-setup")


def swap_put_right_after_the_first_move(sitting: Sitting) -> None:
    """Black sees that his king and queen are swapped, and mends that before he replies. It stays one game."""
    dice, habit = sitting.dice, "swapped"
    sitting.stage.pieces |= {chess.D8: "k", chess.E8: "q"}
    _first_sight(sitting, habit)
    sitting.wait_until(dice.tail(20_000))
    sitting.begin()
    hand = sitting.ready()
    sitting.make()
    sitting.press()
    hand.wait(3000 + dice.tail(5000))
    arrange(hand, sitting.stage.pieces | {chess.D8: "q", chess.E8: "k"}, habit)
    sitting.expect("wrong-setup", 0, hand.t_ms, required=True)
    sitting.end_turn()


def piece_missing(sitting: Sitting) -> None:
    sitting.board.remove_piece_at(sitting.dice.choice([each for each in sorted(HOME) if HOME[each] not in "Kk"]))
    _play_from_a_wrong_set_up(sitting, "wrong-setup")


def board_turned_a_quarter(sitting: Sitting) -> None:
    turned = [chess.square(chess.square_rank(each), 7 - chess.square_file(each)) for each in chess.SQUARES]
    sitting.stage.frame = turned if sitting.dice.chance(0.5) else turned[::-1]
    _play_from_a_wrong_set_up(sitting, "wrong-setup|mismatch")


def position_set_up_by_a_coach(sitting: Sitting) -> None:
    dice, hand, board = sitting.dice, sitting.bystander(5000), chess.Board()
    for move in random_moves(board, dice, dice.randint(30, 70)):
        board.push(move)
    board.castling_rights, board.ep_square = chess.BB_EMPTY, None
    arrange(hand, pieces_of(board), "set up by a coach", pause_ms=600)
    stood_ms = dice.tail(30_000, 0.5)
    hand.wait(stood_ms)
    begin_another_game(sitting, hand, board.copy(stack=False))
    sitting.allow("mismatch", 0, FOR_EVER_MS)
    if stood_ms < _NEW_POSITION_MS:
        sitting.truth.rematch.clear()
    sitting.truth.open_plies.update(range(1, 7))
    sitting.play_instead([])
    sitting.closed = True


def won_by_default(sitting: Sitting) -> None:
    """One player centres his pieces and waits. The other never comes, and the arbiter sets the kings."""
    dice, hand = sitting.dice, sitting.bystander(5000)
    centre_in_turn(sitting, hand, dice.sample(sorted(HOME), dice.randint(0, 4)), "centred before the game")
    if sitting.clock.present:
        sitting.clock.begin(hand.t_ms, by_button=True)
    hand.wait(style.LONGEST_MS)
    if sitting.clock.present:
        sitting.clock.stop(hand.t_ms)
        hand.wait(dice.tail(4000))
    sitting.truth.result = dice.choice(("1-0", "0-1"))
    ending.signal(hand, sitting.truth.result)
    sitting.play_instead([])
    sitting.closed = True
