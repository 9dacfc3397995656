"""Reads one turn's changes with hindsight, and says what each lift and each stay meant.

This is the one place that decides what counts as a touch. Duties, claims, draw claims and findings of handling out of
turn all read its result.
"""

import chess
from msgspec import Struct
from msgspec.structs import replace

from firmware_bridge.following.line import Step, Turn
from firmware_bridge.handling.kinds import Circumstances, Handling, Meaning, lifted_for_a_move
from firmware_bridge.handling.lifts import Lift, meaning_of, runs
from firmware_bridge.handling.releases import release
from firmware_bridge.model.settings import Confidence, Thresholds
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge_drivers.placement import EMPTY


class Handled(Struct):
    """A turn's handling, each list in order."""

    evidence: list[Handling] = []
    """Pieces lifted and returned, and pieces released, whether they bind, may bind or are excused."""
    for_the_move: list[Handling] = []
    """The piece that moved, then its victim or the rook. A lift that was not seen is put at the landing."""
    in_hand: list[Handling] = []
    """Pieces that are off their squares now, as the lifts for a move that has not landed."""
    announced: list[Handling] = []
    run: list[Handling] = []
    """Every piece that was part of a run, however briefly it was away."""


def classify(circumstances: Circumstances, step: Step | None, history: History, now_ms: int) -> Handled:
    """Weigh the turn up to the landing of `step`, or with None as far as it has gone."""
    position, began = circumstances.turn.position, circumstances.turn.began.done_order
    end = step.landing.done_order if step else NEVER
    involved = _squares_left_by(step)
    handled = Handled()
    moved: dict[chess.Square, Change] = {}
    in_runs = None
    for index, change in enumerate(history.changes):
        if change.order > end:
            break
        if change.order <= circumstances.evidence_after or (change.marks and (not change.seen or change.flicker)):
            continue
        if change.old == position.squares[change.square] != EMPTY:
            back, own = change.back(), change.old.isupper() == position.turn
            returned = back is not None and back.order <= end
            # A piece of the player's that was in the air when his turn began belongs to this turn.
            if change.order > began or (own and (back is None or back.order > _both_landed(circumstances))):
                if not returned and change.square in involved:
                    moved[change.square] = change
                # An enemy piece still in the air is the next turn's, and one lifted after the move was hit by it.
                elif returned or step is None or (own and not moved):
                    in_runs = runs(circumstances, history) if in_runs is None else in_runs
                    lift = Lift(change, index, back, now_ms, change in in_runs, step, circumstances, history)
                    _weigh(lift, handled)
        if change.arrival and change.order > began and change.new.isupper() == position.turn:
            stood = release(change, circumstances.turn, circumstances.previous, step, moved, history)
            if stood is not None:
                early = stood.t_ms < circumstances.clock_started_ms
                handled.evidence.append(_excused(stood, Meaning.BEFORE_THE_GAME) if early else stood)
    if step is not None:
        for square in involved:
            left = moved.get(square)
            t_ms = left.t_ms if left else step.landing.t_ms
            handled.for_the_move.append(lifted_for_a_move(square, position.squares[square], t_ms, left))
    return handled


def _both_landed(circumstances: Circumstances) -> int:
    """In a scramble the player's last move can land after the reply, on a square that it had been tried over."""
    began, previous = circumstances.turn.began, circumstances.previous
    return max(began.done_order, previous.began.done_order if previous else 0)


def may_bind(turn: Turn, history: History) -> bool:
    """False if nothing in this turn needs weighing yet: pieces have only dropped out, or are still in a hand."""
    began, dropout_ms = turn.began.done_order, history.limits.dropout_ms
    for change in history.changes:
        end = change.next
        if end is None or end.order <= began or (change.new != EMPTY and change.order <= began):
            continue
        if change.marks or (end.t_ms - change.t_ms > dropout_ms and not change.rebound):
            return True
    return False


def _excused(handling: Handling, meaning: Meaning) -> Handling:
    return replace(handling, meaning=meaning, confidence="possible")


def _weigh(lift: Lift, handled: Handled) -> None:
    change, meaning = lift.change, meaning_of(lift)
    if lift.step is None and lift.back is None:
        if meaning is Meaning.BRIEF:
            handled.in_hand.append(lifted_for_a_move(change.square, change.old, change.t_ms, change))
        return
    confidence: Confidence = "likely" if meaning in (Meaning.TOUCH, Meaning.ANNOUNCED) else "possible"
    handling = Handling(meaning, change.square, change.old, change.t_ms, lift.away_ms, confidence, None, change)
    if lift.in_a_run and meaning in (Meaning.RUN, Meaning.NOTHING) and change.adjuster is None:
        handled.run.append(handling)
    if meaning is not Meaning.NOTHING:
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
