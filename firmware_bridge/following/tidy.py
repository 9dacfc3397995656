"""The usual turn: one piece is lifted and set down, perhaps in a victim's place, with at most a dropout and a slide.

There is then one line, and nothing to weigh. This finds it without a search, and must agree with `explain` wherever it
answers at all.
"""

import chess

from firmware_bridge.following.line import Landing, Step, Turn
from firmware_bridge.touches.history import Change, History
from firmware_bridge_drivers.placement import EMPTY

_MOST_CHANGES = 7


def tidy_step(turn: Turn, history: History) -> Step | None:
    position, began = turn.position, turn.began
    count = history.order - began.done_order
    if not 2 <= count <= min(_MOST_CHANGES, len(history.changes)) or began.order != began.done_order:
        return None
    *lifts, stay = history.changes[-count:]
    if count > 3 and _is_a_dropout(lifts[0], lifts[1], history):
        del lifts[:2]
    if len(lifts) > 2 and _is_a_slide(lifts[0], lifts[1], lifts[2], stay, history):
        del lifts[1:3]
    if len(lifts) > 2:
        return None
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


def _is_a_dropout(lift: Change, back: Change, history: History) -> bool:
    settled = lift.next is back and back.rebound and not (back.arrival or back.marks or lift.marks)
    return settled and back.t_ms - lift.t_ms <= history.limits.dropout_ms


def _is_a_slide(lift: Change, pause: Change, onward: Change, stay: Change, history: History) -> bool:
    passed = pause.next is onward and (pause.new, onward.new) == (stay.new, EMPTY) and not (pause.marks or onward.marks)
    on_the_way = chess.between(lift.square, stay.square) >> pause.square & 1
    return bool(passed and on_the_way) and onward.t_ms - pause.t_ms <= history.limits.slide_ms
