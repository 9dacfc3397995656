"""The usual turn: one piece is lifted and set down, perhaps in a victim's place, and nothing else stirs.

There is then one line, and nothing to weigh. This finds it without a search, and must agree with `explain` wherever it
answers at all.
"""

import chess

from firmware_bridge.following.line import Landing, Step, Turn
from firmware_bridge.touches.history import History
from firmware_bridge_drivers.placement import EMPTY


def tidy_step(turn: Turn, history: History) -> Step | None:
    position, began = turn.position, turn.began
    count = history.order - began.done_order
    if count not in (2, 3) or began.order != began.done_order or len(history.changes) < count:
        return None
    *lifts, stay = history.changes[-count:]
    lift = lifts[0] if lifts[0].square != stay.square else lifts[-1]
    victim = lifts[-1] if lift is lifts[0] else lifts[0]
    if stay.marks or lift.marks or victim.marks or not stay.arrival or stay.rank != stay.order:
        return None
    if lift.new != EMPTY or lift.old != stay.new or position.squares[lift.square] != stay.new:
        return None
    if victim is not lift and (victim.square != stay.square or victim.old != position.squares[stay.square]):
        return None
    after = position.tried(lift.square, stay.square) if stay.new.isupper() == position.turn else None
    if after is None or after.squares != history.squares:
        return None
    landing = Landing(stay.order, stay.order, stay.t_ms, lift.t_ms)
    return Step(chess.Move(lift.square, stay.square), position, after, landing, stay, True, lift)
