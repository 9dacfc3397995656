"""Breaches of Article 4, planted so that the move finally played is still the game's own.

Each planter acts out the offence and the move and gives the moves then permitted. Where the position offers no such
offence it does nothing and gives None.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import permutations, product
from typing import Literal, get_args

import chess

from firmware_bridge.model.inputs import Color
from firmware_bridge.simulation import style
from firmware_bridge.simulation.clock import SimulatedClock
from firmware_bridge.simulation.duty import castling_squares, handled, permitted_moves, victim_square
from firmware_bridge.simulation.hand import Hand

OffenceName = Literal[
    "own piece",
    "enemy piece",
    "one of each",
    "rook first",
    "released",
    "taken home",
    "promotion changed",
    "changed after the press",
]
OFFENCES: tuple[OffenceName, ...] = get_args(OffenceName)
TOUCH_OFFENCES = OFFENCES[:4]
TOUCHED = "OFFENCE: touched"

_PAUSE_MS = (600, 4000)
"""Between touches. Any less, and one square could change four times in two seconds, which is a sensor fault."""


@dataclass(frozen=True, slots=True)
class Offence:
    name: OffenceName
    ply: int
    player: Color
    permitted: tuple[str, ...]
    """UCI, sorted."""
    due_ms: int
    """The latest time for the alert."""
    visible: bool = True
    """False if the alert table excuses it or leaves it open, as it does a touch in the middle of a run."""

    @property
    def kind(self) -> str:
        return "touch-move" if self.name in TOUCH_OFFENCES else "released-piece"


Permitted = list[chess.Move] | None


def plant(name: OffenceName, hand: Hand, move: chess.Move, clock: SimulatedClock) -> Permitted:
    if hand.board.chess960 and hand.board.is_castling(move):
        return None  # the Laws leave the order of hands open there
    planters: dict[OffenceName, Callable[[Hand, chess.Move], Permitted]] = {
        "own piece": partial(_touch_others, own=True, enemy=False),
        "enemy piece": partial(_touch_others, own=False, enemy=True),
        "one of each": partial(_touch_others, own=True, enemy=True),
        "rook first": _castle_rook_first,
        "released": _move_on,
        "taken home": _take_home,
        "promotion changed": _change_promotion,
        "changed after the press": partial(_move_on, clock=clock),
    }
    return planters[name](hand, move)


def _pause(hand: Hand) -> None:
    hand.wait(hand.dice.within(_PAUSE_MS) if hand.dice.style.noise else 2 * hand.dice.step())


def _touch_others(hand: Hand, move: chess.Move, own: bool, enemy: bool) -> Permitted:
    board, dice = hand.board, hand.dice
    groups = [list(chess.scan_forward(board.occupied_co[board.turn]))] if own else []
    if enemy:
        victims = {victim_square(board, each) for each in board.legal_moves}
        groups.append(sorted(each for each in victims if each is not None))
    candidates = [order for squares in product(*groups) for order in permutations(squares)]
    dice.shuffle(candidates)
    for squares in candidates:
        permitted = permitted_moves(board, [*squares, *handled(board, move)])
        if move not in permitted:
            for square in squares:
                hand.touch(square, dice.at_least(style.ALWAYS_AWAY_MS), TOUCHED)
                _pause(hand)
            hand.play(move)
            return permitted
    return None


def _castle_rook_first(hand: Hand, move: chess.Move) -> Permitted:
    board, habit = hand.board, "OFFENCE: rook first"
    if not board.is_castling(move):
        return None
    king_to, rook_from, rook_to = castling_squares(board, move)
    rook = hand.lift(rook_from, habit)
    stands = hand.dice.chance(0.25)
    if stands:
        hand.step()
        hand.put(rook_to, rook, habit)
    hand.wait(hand.dice.at_least(style.ALWAYS_RELEASED_MS if stands else style.ALWAYS_ROOK_FIRST_MS))
    hand.unsettled_until_ms = hand.t_ms
    king = hand.lift(move.from_square)
    hand.step()
    hand.put(king_to, king)
    if stands:
        return [chess.Move(rook_from, rook_to)]
    hand.step()
    hand.put(rook_to, rook)
    return permitted_moves(board, [rook_from, move.from_square])


def other_moves(board: chess.Board, move: chess.Move, same_piece: bool) -> list[chess.Move]:
    """Other moves that take nothing and promote nothing, and after which the game would go on."""
    return [
        each
        for each in board.legal_moves
        if (each.from_square == move.from_square or not same_piece)
        and each != move
        and not (each.promotion or board.is_capture(each) or (board.chess960 and board.is_castling(each)))
        and not ends_game(board, each)
    ]


def ends_game(board: chess.Board, move: chess.Move) -> bool:
    board.push(move)
    ended = not any(board.generate_legal_moves()) or board.is_seventyfive_moves() or board.is_insufficient_material()
    board.pop()
    return ended


def _move_on(hand: Hand, move: chess.Move, clock: SimulatedClock | None = None) -> Permitted:
    """The piece is left on one square, perhaps with the clock pressed, and then goes to another."""
    board, dice = hand.board, hand.dice
    releases = other_moves(board, move, same_piece=True)
    if clock is not None:  # a press on half a castling would be an illegal move, which is another offence
        releases = [each for each in releases if clock.can_press(board.turn) and not board.is_castling(each)]
    if move.promotion or not releases:
        return None
    release = dice.choice(releases)
    hand.shift(release.from_square, release.to_square, "OFFENCE: released")
    if clock is None:
        hand.wait(dice.at_least(style.ALWAYS_RELEASED_MS))
    else:
        hand.t_ms = clock.press(hand.t_ms + dice.within(dice.style.pace.press_ms), "OFFENCE: pressed")
        hand.wait(dice.at_least(100))
    hand.unsettled_until_ms = hand.t_ms + style.WITHIN_SCAN_MS
    hand.play(move, origin=release.to_square)
    return [release]


def _take_home(hand: Hand, move: chess.Move) -> Permitted:
    releases = other_moves(hand.board, move, same_piece=False)
    if not releases:
        return None
    release = hand.dice.choice(releases)
    hand.shift(release.from_square, release.to_square, "OFFENCE: released")
    hand.wait(hand.dice.at_least(style.ALWAYS_RELEASED_MS))
    hand.shift(release.to_square, release.from_square, "OFFENCE: taken home")
    _pause(hand)
    hand.unsettled_until_ms = hand.t_ms
    hand.play(move)
    return [release]


def _change_promotion(hand: Hand, move: chess.Move) -> Permitted:
    board, habit = hand.board, "OFFENCE: promotion changed"
    if not move.promotion:
        return None
    kinds = [chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT]
    others = {kind: chess.Move(move.from_square, move.to_square, kind) for kind in kinds if kind != move.promotion}
    kinds = [kind for kind, other in others.items() if not ends_game(board, other)]
    if not kinds:
        return None
    first = hand.dice.choice(kinds)
    hand.lift(move.from_square)
    hand.step()
    hand.put(move.to_square, chess.Piece(first, board.turn).symbol(), habit)
    hand.wait(hand.dice.at_least(style.ALWAYS_RELEASED_MS))
    hand.lift(move.to_square, habit)
    hand.unsettled_until_ms = hand.t_ms
    hand.step()
    hand.put(move.to_square, chess.Piece(move.promotion, board.turn).symbol(), habit)
    return [others[first]]
