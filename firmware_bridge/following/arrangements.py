"""Arrangements of the pieces that mean something by themselves: a set-up, pieces going home, the kings' signal."""

from collections.abc import Sequence

import chess

from firmware_bridge.following.line import Step
from firmware_bridge.following.misfit import Misfit, misfit
from firmware_bridge.laws.position import Position
from firmware_bridge.model.inputs import Score
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge_drivers.placement import EMPTY, START, differing_squares, to_squares

STANDARD = to_squares(START)
_MIDDLE = EMPTY * 32
_MOST_ABSENT = 3
CENTRE = (chess.D4, chess.D5, chess.E4, chess.E5)


def is_set_up(squares: str) -> bool:
    """Whether 32 pieces stand on the home ranks, rightly or not."""
    return squares[16:48] == _MIDDLE and squares.count(EMPTY) == 32


def is_nearly_set_up(squares: str) -> bool:
    """The same, or the start position less a few pieces: one has been forgotten, or odds are given."""
    absent = [squares[square] == EMPTY for square in differing_squares(STANDARD, squares)]
    return is_set_up(squares) or (len(absent) <= _MOST_ABSENT and all(absent))


def is_set_up_sideways(squares: str) -> bool:
    """Whether the armies stand on the a, b, g and h files, as on a board that is turned a quarter round."""
    return is_set_up("".join(squares[file::8] for file in range(8)))


def is_right_set_up(squares: str, chess960: bool) -> bool:
    """Article 2.3, or Guidelines II.2: bishops on both colours, the king between the rooks, Black opposite."""
    if squares == STANDARD or not chess960:
        return squares == STANDARD
    rank = squares[:8]
    return (
        squares[8:] == STANDARD[8:56] + rank.lower()
        and sorted(rank) == sorted(STANDARD[:8])
        and rank.index("R") < rank.index("K") < rank.rindex("R")
        and (rank.rindex("B") - rank.index("B")) % 2 == 1
    )


def wrongly_set_up(squares: str, chess960: bool) -> list[chess.Square]:
    """The squares at fault. In Chess960 that may be White's whole first rank."""
    right = squares[:8] + STANDARD[8:56] + squares[:8].lower() if chess960 else STANDARD
    return differing_squares(right, squares) or list(range(8))


def mended_set_ups(squares: str, chess960: bool) -> list[str]:
    """What a wrong set-up becomes when both sides, or one of them, put it right."""
    right = squares[:8] + STANDARD[8:56] + squares[:8].lower() if chess960 else STANDARD
    mended = dict.fromkeys([right, right[:32] + squares[32:], squares[:32] + right[32:]])
    return [each for each in mended if each != squares]


def opens_from_the_far_side(start: Position, history: History) -> bool:
    """Whether the start position has lost one piece of the far army to a square near it, and nothing else has changed.

    A board that cannot name its pieces shows only by the first move which side is White's.
    """
    moved = history.differing(start.squares) if is_set_up(start.squares) else []
    return len(moved) == 2 and chess.A5 <= moved[0] <= chess.H6 < moved[1]


def looks_turned_round(squares: str) -> bool:
    """Whether White's pieces stand, on average, more than a rank further up the board than Black's."""
    white = [square >> 3 for square, piece in enumerate(squares) if piece.isupper()]
    black = [square >> 3 for square, piece in enumerate(squares) if piece.islower()]
    return bool(white and black) and sum(white) / len(white) > sum(black) / len(black) + 1


def is_home(piece: str, square: chess.Square) -> bool:
    """Whether such a piece starts a game on the square."""
    return STANDARD[square] == piece


def goes_home(step: Step) -> bool:
    return is_home(step.after.squares[step.move.to_square], step.move.to_square) and bool(step.move)


def all_go_home(steps: Sequence[Step]) -> bool:
    """The first pieces put back for a new game can pass for moves: Bb5-f1, Nc6-b8."""
    return bool(steps) and all(goes_home(step) for step in steps)


def moves_to_the_middle(history: History, since_ms: int) -> int:
    """How often a piece has come from another square to the middle ranks and stayed. Setting up is the reverse."""
    changes, brief_ms = history.changes, history.limits.dropout_ms
    return sum(
        lift.new == EMPTY != stay.new and lift.square != stay.square and STANDARD[stay.square] == EMPTY
        for lift, stay, then in zip(changes, changes[1:], changes[2:], strict=False)
        if lift.seen and since_ms <= lift.t_ms and stay.t_ms + brief_ms < then.t_ms
    )


def pieces_gone_home(fault: Misfit) -> list[int]:
    """When each extra piece came, if all of them stand on squares that they start a game on."""
    at_home = all(is_home(spot.piece, spot.square) for spot in fault.extra)
    return [spot.since_ms for spot in fault.extra] if at_home else []


def signalled_result(squares: str) -> Score | None:
    """Both kings in the centre: on light squares White has won, on dark ones Black, on one of each it is a draw."""
    if (white := squares.find("K")) not in CENTRE or (black := squares.find("k")) not in CENTRE:
        return None
    light = sum(square in (chess.E4, chess.D5) for square in (white, black))
    return "1-0" if light == 2 else "0-1" if light == 0 else "1/2-1/2"


def may_be_for_a_signal(piece: str, square: chess.Square) -> bool:
    return piece in "Kk" and square in CENTRE


def may_begin_a_signal(step: Step) -> bool:
    return may_be_for_a_signal(step.before.squares[step.move.from_square], step.move.to_square)


def waits_for_the_other_king(fault: Misfit) -> bool:
    """Whether a king has been set in the centre by no legal move, while the other player signs the scoresheet."""
    return any(spot.piece in "Kk" and spot.square in CENTRE for spot in fault.extra)


def game_is_ending(position: Position, history: History) -> bool:
    """Whether a king has left its square, a piece has gone home, or the board is being cleared."""
    fault = misfit(position, history)
    kings = any(spot.piece in "Kk" for spot in fault.missing)
    return (
        kings
        or fault.out_of_place >= history.limits.sweep_pieces
        or any(is_home(spot.piece, spot.square) for spot in fault.extra)
    )


def signalling_kings(position: Position, sensed: str) -> list[chess.Square]:
    """If the kings give a result, the squares of those that the game has elsewhere."""
    if signalled_result(sensed) is None:
        return []
    return [square for square in CENTRE if sensed[square] in "Kk" and sensed[square] != position.squares[square]]


def signal_read_at(position: Position, history: History, in_play: bool) -> int:
    """When the kings, if they stay as they are, will give the result."""
    moved, limits = signalling_kings(position, history.squares), history.limits
    if not moved:
        return NEVER
    since_ms = max(change.stay_ms if (change := history.latest.get(square)) else 0 for square in moved)
    if len(moved) == 2:
        return since_ms + limits.press_grace_ms
    # Beside a king that was there already it may be an illegal move, if its player goes on to press the clock.
    to_move = history.squares[moved[0]].isupper() == position.turn
    return since_ms + (limits.signal_ms if to_move and in_play else limits.rest_ms)


def no_signal_at(history: History, after_order: int) -> int:
    """When no king that has come to the centre since then can be part of the result signal any more."""
    kings = [each for each in history.changes if each.arrival and each.next is None and each.new in "Kk"]
    times = [each.t_ms for each in kings if each.square in CENTRE and each.order > after_order]
    if not times:
        return 0
    return NEVER if signalled_result(history.squares) else max(times) + history.limits.signal_ms + 1
