"""Reads one turn's changes with hindsight, and says what each lift and each stay meant.

This is the one place that decides what counts as a touch. Duties, claims, draw claims and findings of handling out of
turn all read its result.
"""

from collections.abc import Callable

import chess
from msgspec import Struct

from firmware_bridge.following.line import Step, Turn
from firmware_bridge.handling.kinds import Handling, Meaning, lifted_for_a_move
from firmware_bridge.handling.releases import release
from firmware_bridge.model.settings import Confidence, Thresholds
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge_drivers.placement import EMPTY


class Circumstances(Struct, frozen=True):
    """What the record knows of a turn that the sensors do not."""

    turn: Turn
    previous: Turn | None
    """The turn before, if a move began this one."""
    pressed_ms: int
    """When the clock was pressed for that move, or 0."""
    evidence_after: int
    """Changes up to this order have been dealt with, and are weighed no more."""


class Handled(Struct):
    """A turn's handling, each list in order."""

    evidence: list[Handling] = []
    """Pieces lifted and returned, and pieces released, whether they bind or only may."""
    for_the_move: list[Handling] = []
    """The piece that moved, then its victim or the rook. A lift that was not seen is put at the landing."""
    in_hand: list[Handling] = []
    """Pieces that are off their squares now, as the lifts for a move that has not landed."""
    announced: list[Handling] = []


class _Lift(Struct):
    """One piece's absence from its square, with all that the tests below may ask."""

    change: Change
    back: Change | None
    away_ms: int
    history: History
    circumstances: Circumstances


def _is_a_dropout(lift: _Lift) -> bool:
    return lift.away_ms <= lift.history.limits.dropout_ms


def _is_centring(lift: _Lift) -> bool:
    """Black plays ...e5, presses, and at once sets the pawn straight."""
    limits, began = lift.history.limits, lift.circumstances.turn.began
    just_moved = lift.circumstances.previous is not None and lift.change.stay_ms >= began.lifted_ms
    since_ms = lift.change.t_ms - max(began.t_ms, lift.circumstances.pressed_ms)
    return just_moved and lift.away_ms <= limits.centring_ms and since_ms <= limits.centring_window_ms


def _is_announced(lift: _Lift) -> bool:
    return lift.change.adjuster is not None


def _is_a_knock(lift: _Lift) -> bool:
    """Several pieces that go at once were hit by a sleeve, which is plainly accidental (Article 4.2.2)."""
    history, expected = lift.history, lift.circumstances.turn.position.squares
    scan_ms = min(history.scan_ms, history.limits.dropout_ms)
    together = {
        each.square
        for each in history.changes
        if abs(each.t_ms - lift.change.t_ms) <= scan_ms
        and each.old == expected[each.square] != EMPTY
        and (each.next is None or each.next.t_ms - each.t_ms > history.limits.dropout_ms)
    }
    return len(together) >= history.limits.knock_pieces


def _is_brief(lift: _Lift) -> bool:
    return lift.back is None or lift.away_ms < lift.history.limits.touch_ms


_TESTS: tuple[tuple[Callable[[_Lift], bool], Meaning], ...] = (
    (_is_a_dropout, Meaning.NOTHING),
    (_is_centring, Meaning.NOTHING),
    (_is_announced, Meaning.ANNOUNCED),
    (_is_a_knock, Meaning.KNOCKED),
    (_is_brief, Meaning.BRIEF),
)
"""The first that holds gives a lift its meaning. If none does, it is a touch."""


def classify(circumstances: Circumstances, step: Step | None, history: History, now_ms: int) -> Handled:
    """Weigh the turn up to the landing of `step`, or with None as far as it has gone."""
    position, began = circumstances.turn.position, circumstances.turn.began.done_order
    end = step.landing.done_order if step else NEVER
    involved = _squares_left_by(step)
    handled = Handled()
    moved: dict[chess.Square, Change] = {}
    for change in history.changes:
        if change.order > end:
            break
        if change.order <= circumstances.evidence_after or (change.marks and (not change.seen or change.flicker)):
            continue
        if change.old == position.squares[change.square] != EMPTY:
            back, own = change.back(), change.old.isupper() == position.turn
            returned = back is not None and back.order <= end
            # A piece of the player's that was in the air when his turn began belongs to this turn.
            if change.order > began or (own and (back is None or back.order > began)):
                if not returned and change.square in involved:
                    moved[change.square] = change
                # An enemy piece still in the air is the next turn's, and one lifted after the move was hit by it.
                elif returned or step is None or (own and not moved):
                    away_ms = (back.t_ms if back else now_ms) - change.t_ms
                    _weigh(_Lift(change, back, away_ms, history, circumstances), step is None and not returned, handled)
        if change.arrival and change.order > began and change.new.isupper() == position.turn:
            stood = release(change, circumstances.turn, circumstances.previous, step, moved, history)
            if stood is not None:
                handled.evidence.append(stood)
    if step is not None:
        for square in involved:
            lift = moved.get(square)
            t_ms = lift.t_ms if lift else step.landing.t_ms
            handled.for_the_move.append(lifted_for_a_move(square, position.squares[square], t_ms, lift))
    return handled


def _weigh(lift: _Lift, in_hand: bool, handled: Handled) -> None:
    change = lift.change
    meaning = next((meaning for holds, meaning in _TESTS if holds(lift)), Meaning.TOUCH)
    if in_hand:
        if meaning is Meaning.BRIEF:
            handled.in_hand.append(lifted_for_a_move(change.square, change.old, change.t_ms, change))
    elif meaning is not Meaning.NOTHING:
        confidence: Confidence = "likely" if meaning in (Meaning.TOUCH, Meaning.ANNOUNCED) else "possible"
        handling = Handling(meaning, change.square, change.old, change.t_ms, lift.away_ms, confidence, None, change)
        (handled.announced if meaning is Meaning.ANNOUNCED else handled.evidence).append(handling)


def _squares_left_by(step: Step | None) -> list[chess.Square]:
    """The square of the piece that moves, then that of its victim or of the rook in castling."""
    if step is None or not step.move:
        return []
    castling = step.before.castling(step.move) if step.legal else None
    second = castling.rook_from if castling else step.before.victim(step.move)
    return [step.move.from_square] if second is None else [step.move.from_square, second]


def touched_at(handled: Handled, mover: chess.Color, limits: Thresholds) -> int:
    """When it is sure that the player to move has touched a piece, which ends his claims (Articles 4.8 and 9.4).

    Any lift of his own counts, once it can no longer prove to be flicker. The opponent's pieces count only when they
    are back and bind him, since the opponent may be taking a move back.
    """
    wait_ms = max(limits.flicker_window_ms, limits.dropout_ms) + 1
    lifts = [each for each in handled.evidence if each.meaning in (Meaning.BRIEF, Meaning.TOUCH) and each.move is None]
    own = [each.t_ms + wait_ms for each in lifts + handled.in_hand if each.color == mover]
    return min(own + [each.t_ms for each in lifts if each.color != mover and each.binds], default=NEVER)
