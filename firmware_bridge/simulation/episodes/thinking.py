"""Episodes while a player thinks. They leave the move to be played, so they combine with anything."""

import chess

from firmware_bridge.simulation import style
from firmware_bridge.simulation.episodes.gestures import centre_in_turn, innocent_lift, nearest, topple
from firmware_bridge.simulation.sitting import Sitting
from firmware_bridge.simulation.truth import color_name
from firmware_bridge_drivers.readings import Adjust

_LATE_BUTTON_MS = 1000


def _own(sitting: Sitting) -> list[int]:
    return list(chess.scan_forward(sitting.board.occupied_co[sitting.board.turn]))


def _think_on(sitting: Sitting, t_ms: int) -> None:
    sitting.ready().t_ms = t_ms + sitting.dice.tail(5000, 1.1)


def spoken_adjustment(sitting: Sitting) -> None:
    """One piece, mostly the player's own. Nothing that a board senses parts this from a touch."""
    dice, hand = sitting.dice, sitting.ready()
    square = dice.choice(_own(sitting) if dice.chance(0.8) else sorted(sitting.stage.pieces))
    _think_on(sitting, innocent_lift(sitting, hand.t_ms, square, dice.tail(900, 0.6), "spoken adjustment"))


def tidying(sitting: Sitting) -> None:
    dice, hand, squares = sitting.dice, sitting.ready(), sorted(sitting.stage.pieces)
    centre_in_turn(sitting, hand, dice.sample(squares, min(len(squares), dice.randint(3, 6))), "tidying")
    _think_on(sitting, hand.t_ms)


def centring_his_army(sitting: Sitting) -> None:
    dice, hand, own = sitting.dice, sitting.ready(), _own(sitting)
    squares = dice.sample(own, dice.randint(3, len(own)))
    centre_in_turn(sitting, hand, sorted(squares) if dice.chance(0.5) else squares, "centring his army")
    _think_on(sitting, hand.t_ms)


def table_bumped(sitting: Sitting) -> None:
    dice, hand, squares = sitting.dice, sitting.ready(), sorted(sitting.stage.pieces)
    fallen = dice.sample(squares, min(len(squares), dice.randint(3, 5)))
    _think_on(sitting, topple(sitting, hand.t_ms, fallen, "table bumped"))


def two_knocked_over(sitting: Sitting) -> None:
    hand, own = sitting.ready(), _own(sitting)
    pair = [each for each in nearest(sitting.stage.pieces, sitting.dice.choice(own)) if each in own][:2]
    _think_on(sitting, topple(sitting, hand.t_ms, pair, "two knocked over"))


def adjust_pressed_late(sitting: Sitting) -> None:
    dice, hand, habit = sitting.dice, sitting.ready(), "adjust pressed late"
    square, late_ms = dice.choice(_own(sitting)), dice.tail(500)
    for_ms = late_ms + dice.tail(1200)
    sitting.stage.add(Adjust(hand.t_ms + late_ms, color_name(sitting.board.turn)), habit)
    if late_ms < _LATE_BUTTON_MS:
        hand.touch(square, for_ms, habit)
    else:
        hand.t_ms = innocent_lift(sitting, hand.t_ms, square, for_ms, habit)
    sitting.idling.excuse(hand.t_ms + style.ADJUST_FIRST_LIFT_MS + 100)
    _think_on(sitting, hand.t_ms)


def last_piece_centred(sitting: Sitting) -> None:
    """By the player who moved it, after writing the move down, or by his opponent. A board sees no difference."""
    dice, last = sitting.dice, sitting.truth.turns[-1]
    t_ms = max(last.closed_ms + dice.tail(2200), sitting.stage.latest_ms + 100)
    hand = sitting.ready()
    back_ms = innocent_lift(sitting, t_ms, last.move.to_square, dice.tail(900, 0.6), "last piece centred")
    hand.t_ms = max(hand.t_ms, back_ms + dice.tail(1500))
