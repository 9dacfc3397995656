"""Arrangements of the pieces that mean something by themselves: a set-up, pieces going home, the kings' signal."""

from collections.abc import Sequence

import chess

from firmware_bridge.following.line import Step
from firmware_bridge.laws.position import Position
from firmware_bridge.model.inputs import Score
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge_drivers.placement import EMPTY, START, differing_squares, to_squares

STANDARD = to_squares(START)
_MIDDLE = EMPTY * 32
_CENTRE = (chess.D4, chess.D5, chess.E4, chess.E5)


def is_set_up(squares: str) -> bool:
    """Whether 32 pieces stand on the home ranks, rightly or not."""
    return squares[16:48] == _MIDDLE and squares.count(EMPTY) == 32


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


def only_went_home(recorded: str, sensed: str) -> bool:
    """Whether no piece has been put anywhere but on a square that it starts a game on."""
    return all(sensed[square] in (EMPTY, STANDARD[square]) for square in differing_squares(recorded, sensed))


def signalled_result(squares: str) -> Score | None:
    """Both kings in the centre: on light squares White has won, on dark ones Black, on one of each it is a draw."""
    white, black = squares.find("K"), squares.find("k")
    if white not in _CENTRE or black not in _CENTRE:
        return None
    light = sum(square in (chess.E4, chess.D5) for square in (white, black))
    return "1-0" if light == 2 else "0-1" if light == 0 else "1/2-1/2"


def may_begin_a_signal(step: Step) -> bool:
    return step.move.to_square in _CENTRE and step.before.squares[step.move.from_square] in "Kk"


def signalling_kings(position: Position, sensed: str) -> list[chess.Square]:
    """If the kings give a result, the squares of those that the game has elsewhere."""
    if "k" not in sensed[chess.D4 : chess.F5] or signalled_result(sensed) is None:
        return []
    return [square for square in _CENTRE if sensed[square] in "Kk" and sensed[square] != position.squares[square]]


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
    times = [each.t_ms for each in kings if each.square in _CENTRE and each.order > after_order]
    if not times:
        return 0
    return NEVER if signalled_result(history.squares) else max(times) + history.limits.signal_ms + 1
