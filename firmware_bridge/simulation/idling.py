"""What happens on the board while a player thinks. None of it may call an arbiter."""

import chess

from firmware_bridge.simulation import style
from firmware_bridge.simulation.clock import SimulatedClock
from firmware_bridge.simulation.duty import handled, permitted_moves, victim_square
from firmware_bridge.simulation.hand import Hand
from firmware_bridge.simulation.stage import neighbours
from firmware_bridge_drivers.readings import Adjust

_RECOVERY_MS = 10_000
"""How long after a flicker or an accident no offence is planted: the table leaves the time to recover open."""


class Idling:
    """The habits of one game."""

    def __init__(self, clock: SimulatedClock) -> None:
        self.excused_until_ms = 0
        """Until then a touch might be put down to an adjustment, an accident or a bad sensor."""
        self._clock = clock
        self._times_out_of_turn = 0

    def before_any_move(self, hand: Hand) -> None:
        """Habits that leave no touch behind, and so may come before an offence too."""
        dice = hand.dice
        if dice.habit("dropout"):
            hand.touch(dice.choice(sorted(hand.stage.pieces)), dice.up_to(style.NEVER_AWAY_MS), "dropout")
            hand.wait(dice.randint(20, 2000))
        if dice.style.adjust and dice.habit("adjust"):
            self._adjust(hand, hand.board.turn, dice.sample(sorted(hand.stage.pieces), dice.randint(1, 2)))
        if dice.habit("phantom"):
            square = dice.choice(hand.stage.vacant(range(8, 56), hand.t_ms))
            hand.show(square, dice.choice("PNBRQpnbrq"), dice.up_to(style.NEVER_MISPLACED_MS), "phantom")
            hand.step()

    def before_fair_move(self, hand: Hand, move: chess.Move) -> None:
        """Real touches that the move honours or that bind nobody, and faults that would blur an offence."""
        dice = hand.dice
        if dice.habit("knocked over"):
            self._knock_over(hand)
        if self._times_out_of_turn < style.NEVER_OUT_OF_TURN_TIMES and dice.habit("out of turn"):
            self._fiddle_out_of_turn(hand)
        if dice.habit("immobile piece") and (immobile := _immobile(hand.board)):
            square = dice.choice(immobile)
            if move in permitted_moves(hand.board, [square, *handled(hand.board, move)]):
                hand.touch(square, dice.up_to(20_000, (600, 5000)), "immobile piece")
                hand.wait(dice.randint(200, 4000))
        if dice.habit("second thoughts"):
            _think_again(hand, move)
        if dice.habit("flicker"):
            self._flicker(hand, move)

    def _adjust(self, hand: Hand, player: chess.Color, squares: list[int]) -> None:
        dice, habit = hand.dice, "adjust" if player == hand.board.turn else "adjust out of turn"
        hand.t_ms = max(hand.t_ms, hand.stage.latest_ms + 100)
        hand.stage.add(Adjust(hand.t_ms, "white" if player else "black"), habit)
        excused_until_ms = hand.t_ms + style.ADJUST_FIRST_LIFT_MS
        edge_ms = style.ADJUST_FIRST_LIFT_MS
        for square in squares:
            hand.wait(dice.up_to(edge_ms, (200, 1500)))
            hand.touch(square, dice.up_to(8000, (300, 2500)), habit)
            edge_ms = style.ADJUST_NEXT_LIFT_MS
        self.excuse(max(excused_until_ms, hand.t_ms + style.ADJUST_NEXT_LIFT_MS) + 100)
        hand.wait(dice.randint(200, 6000))

    def _fiddle_out_of_turn(self, hand: Hand) -> None:
        board, dice = hand.board, hand.dice
        theirs = list(chess.scan_forward(board.occupied_co[not board.turn]))
        self._times_out_of_turn += 1
        if dice.style.adjust and dice.chance(0.4):
            self._adjust(hand, not board.turn, [dice.choice(theirs)])
            return
        capturable = {victim_square(board, move) for move in board.legal_moves}
        square = dice.choice([each for each in theirs if each not in capturable])
        hand.touch(square, dice.up_to(8000, (600, 3000)), "out of turn")
        hand.wait(dice.randint(200, 3000))

    def _knock_over(self, hand: Hand) -> None:
        """One fallen piece looks like a touch. So the clock is paused, or many fall, or the piece cannot move."""
        dice, stage = hand.dice, hand.stage
        hand.t_ms = max(hand.t_ms, stage.latest_ms + 100)
        near = dice.choice(sorted(stage.pieces))
        nearest = sorted(stage.pieces, key=lambda square: (chess.square_distance(square, near), square))
        immobile = [each for each in _immobile(hand.board) if hand.board.piece_type_at(each) != chess.KING]
        if self._clock.present and dice.chance(0.3):
            self._clock.stop(hand.t_ms)
            hand.wait(dice.randint(500, 3000))
            _topple(hand, nearest[: dice.randint(1, 3)])
            hand.wait(dice.randint(500, 3000))
            self._clock.restart(hand.t_ms)
        elif immobile and dice.chance(0.4):
            _topple(hand, [dice.choice(immobile)])
        elif len(nearest) >= 4:
            _topple(hand, nearest[: dice.randint(4, 6)])
        self.excuse(hand.t_ms + _RECOVERY_MS)
        hand.wait(dice.randint(500, 4000))

    def _flicker(self, hand: Hand, move: chess.Move) -> None:
        """A square comes and goes while the move is being made."""
        dice, t_ms = hand.dice, hand.t_ms
        others = [each for each in sorted(hand.stage.pieces) if each not in handled(hand.board, move)]
        square = dice.choice(others)
        for _ in range(dice.randint(2, 12)):
            t_ms = hand.stage.away(t_ms, square, dice.up_to(style.NEVER_AWAY_MS, (40, 250)), "flicker")
            t_ms += dice.up_to(700, (40, 250))
        self.excuse(t_ms + _RECOVERY_MS)
        hand.wait(dice.randint(0, 2000))

    def excuse(self, until_ms: int) -> None:
        self.excused_until_ms = max(self.excused_until_ms, until_ms)


def _immobile(board: chess.Board) -> list[int]:
    mobile = {move.from_square for move in board.legal_moves}
    return [each for each in chess.scan_forward(board.occupied_co[board.turn]) if each not in mobile]


def _think_again(hand: Hand, move: chess.Move) -> None:
    """The piece that will move is lifted, perhaps tried over a square, and set back."""
    dice, origin = hand.dice, move.from_square
    piece = hand.lift(origin, "second thoughts")
    if dice.chance(0.3):
        targets = [each.to_square for each in hand.board.legal_moves if each.from_square == origin]
        hand.brush(piece, targets, "second thoughts")
    hand.wait(dice.up_to(20_000, (300, 4000)))
    hand.put(origin, piece, "second thoughts")
    hand.wait(dice.randint(200, 6000))


def _topple(hand: Hand, squares: list[int]) -> None:
    """The pieces fall together, one perhaps rolling over another square, and are stood up one by one."""
    dice, fallen = hand.dice, {}
    for square in squares:
        fallen[square] = hand.lift(square, "knocked over")
        hand.wait(dice.randint(0, 80))
    if dice.chance(0.4) and fallen[squares[0]] not in "Kk":
        hand.wait(50)
        hand.brush(fallen[squares[0]], [each for each in neighbours(squares[0]) if each not in fallen], "knocked over")
    for square in dice.sample(squares, len(squares)):
        hand.wait(dice.randint(500, 4000))
        hand.put(square, fallen[square], "knocked over")
