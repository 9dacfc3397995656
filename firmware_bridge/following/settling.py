"""When a move in the best line has stood long enough, or been answered clearly enough, to be recorded."""

import chess

from firmware_bridge.following.arrangements import (
    STANDARD,
    all_go_home,
    goes_home,
    may_begin_a_signal,
    no_signal_at,
    signalled_result,
)
from firmware_bridge.following.line import Landing, Line, Step, Turn
from firmware_bridge.following.misfit import Misfit, Spot, is_half_made
from firmware_bridge.touches.history import NEVER, History, Mark
from firmware_bridge_drivers.placement import EMPTY

_ANSWERED = 3
"""Plies on top of a move that settle it with no waiting."""
_ANSWERED_BEYOND_DOUBT = 5


def settles_at(line: Line, history: History, count: int, now_ms: int) -> int:
    """When the line's first `count` steps, or with 0 only its take-back, may be recorded if nothing else changes."""
    if not count:
        return _undisputed_at(line, history, now_ms)
    index = count - 1
    step, first = line.steps[index], line.steps[0]
    later = len(line.steps) - 1 - index
    if later >= _ANSWERED_BEYOND_DOUBT:
        return 0
    if step.stay is None and not (history.named or any(each.stay for each in line.steps[index:]) or _may_resign(step)):
        # A piece that stays away where it could have captured unseen has most likely done so.
        in_the_air = any(spot.since_ms > line.turn.began.t_ms for spot in line.fault.missing)
        return NEVER if in_the_air or line.back else step.landing.t_ms + history.limits.unsensed_ms
    if is_doubtful(line, history, index):
        return NEVER
    due_ms = _undisputed_at(line, history, now_ms)
    if later >= _ANSWERED and not line.back and not any(is_doubtful(line, history, at) for at in range(index)):
        return due_ms
    if _may_be_half_a_castling(line, history, index):
        return NEVER
    wait_ms = history.limits.rest_ms
    if may_begin_a_signal(step):
        if signalled_result(history.squares):
            return NEVER
        wait_ms = history.limits.signal_ms + 1
    if line.back and _is_half_a_castling_undone(first, history):
        wait_ms, due_ms = history.limits.mismatch_ms, due_ms + history.limits.mismatch_ms - history.limits.rest_ms
    if not first.legal and first.move:
        if all_go_home(line.steps):
            return NEVER  # someone is setting the pieces up
        if first.before.squares == STANDARD:  # a coach who sets out a position begins so, and does not pause
            due_ms = max(due_ms, history.changes[-1].t_ms + history.limits.rest_ms)
        landed = Spot(first.move.to_square, first.after.squares[first.move.to_square], 0)
        if is_half_made(first.before, Misfit([], [landed])):
            wait_ms = history.limits.mismatch_ms
    return max(due_ms, step.landing.t_ms + wait_ms)


def _may_resign(step: Step) -> bool:
    """A king that leaves may have been laid down, unless it can take the piece that has just moved, or the last."""
    board = step.before.board
    recaptures = bool(board.move_stack) and board.peek().to_square == step.move.to_square
    return step.before.squares[step.move.from_square] in "Kk" and not (
        recaptures or step.after.board.is_insufficient_material()
    )


def is_played_on(line: Line) -> bool:
    """A changed move that has been answered is play, though in an ending every piece goes where it has stood before."""
    answered = line.back == 1 and len(line.steps) > 1 and not line.fault.extra
    return answered and all(step.legal for step in line.steps) and not goes_home(line.steps[0])


def retraced_at(line: Line, last: Landing, history: History) -> int:
    """When pieces that go back the way they came can no longer be the start of analysis, or of a new set-up.

    `last` is the landing of the last recorded move. A change of mind comes soon after it, and the end of a game later.
    """
    limits, still_ms = history.limits, history.changes[-1].t_ms if history.changes else history.reset_ms
    quick = line.back == len(line.steps) == 1 and line.steps[0].landing.t_ms - last.t_ms < limits.take_back_ms
    return still_ms + (limits.homeward_ms if quick else limits.take_back_ms)


def _undisputed_at(line: Line, history: History, now_ms: int) -> int:
    """Pieces that the line leaves unexplained hold it up: they may be the start of a sweep, or of an illegal move."""
    limits = history.limits
    extra = [spot for spot in line.fault.extra if spot.square not in history.faulty]
    unusual = line.back > 0 or not line.steps[0].legal
    due_ms = 0
    if line.back:
        began_ms = line.steps[0].landing.t_ms if line.steps else NEVER
        returns = [
            each.t_ms
            for each in history.changes
            if each.arrival and line.turn.position.squares[each.square] == each.new
        ]
        last_ms = max(returns, default=history.reset_ms)
        due_ms = (last_ms if not line.steps or last_ms > began_ms else began_ms) + limits.rest_ms
        due_ms = max(due_ms, no_signal_at(history, line.turn.began.order))
        if line.steps:  # a piece that is only passing must not overturn the record
            due_ms = max(due_ms, line.steps[-1].landing.t_ms + limits.dropout_ms + 1)
    for spot in extra:
        old = bool(line.steps) and spot.since_ms <= line.steps[0].landing.t_ms - limits.disorder_ms
        rested = spot.since_ms + limits.rest_ms <= now_ms
        if (unusual or rested) and is_half_made(line.end, Misfit([], extra)):
            break
        if unusual and (not old or len(extra) > 1):
            return NEVER
        if rested and not old:
            due_ms = max(due_ms, spot.since_ms + limits.mismatch_ms)
    return due_ms


def is_doubtful(line: Line, history: History, index: int) -> bool:
    """A step that only a later one can confirm: illegal, unseen, or gone again before the reply had landed."""
    step = line.steps[index]
    if not step.legal or step.stay is None:
        return True
    leaving = step.stay.leaving()
    if index + 1 == len(line.steps):
        gone = leaving is not None and leaving.new == EMPTY and step.stay.stood_ms() <= history.limits.slide_ms
        return gone and not (step.move.promotion and history.squares == step.after.squares)  # but for the new piece
    reply = line.steps[index + 1]
    if leaving is None or reply.move.to_square == step.stay.square:
        return False
    return leaving.order < reply.landing.order and leaving.t_ms - step.stay.t_ms <= history.limits.slide_ms


def is_complete(line: Line, history: History, index: int) -> bool:
    """Whether a clock press finds this step whole, in its turn, and with no piece of the player's left over.

    A press hastens no revision but that of the very move that it is for, with at most a reply on top.
    """
    return not (
        is_doubtful(line, history, index)
        or line.steps[index].ambiguous
        or not line.steps[0].legal
        or any(each.landing.order > line.steps[index].landing.order for each in line.steps[:index])
        or (line.back and (index or len(line.steps) > (1 if _was_pressed(line.turn, history) else 2)))
        or _may_be_half_a_castling(line, history, index)
        or fresh_extras(line, history, line.steps[index].before.turn)
    )


def _was_pressed(turn: Turn, history: History) -> bool:
    """Whether the move that ended this turn had its press already. Another is then likely for a later move."""
    return any(Mark.PRESSED in each.marks and each.order > turn.began.done_order for each in history.changes)


def fresh_extras(line: Line, history: History, color: chess.Color) -> list[Spot]:
    """The player's unexplained pieces, less those that were astray well before his move."""
    own = [each for each in line.steps if each.before.turn == color]
    since_ms = own[0].landing.lifted_ms - history.limits.disorder_ms if own else line.turn.began.t_ms
    return [
        spot
        for spot in line.fault.extra
        if spot.piece.isupper() == color and spot.since_ms > since_ms and spot.square not in history.faulty
    ]


def _may_be_half_a_castling(line: Line, history: History, index: int) -> bool:
    """King or rook is on its castling square by a legal move of its own, and the other is in the air."""
    step = line.steps[index]
    position, move = step.before, step.move
    piece = position.squares[move.from_square]
    if piece not in "KkRr" or not position.board.castling_rights or position.castling(move):
        return False
    for castling in filter(None, map(position.castling, position.castlings())):
        halves = {castling[:2]: castling.rook_from, castling[2:]: castling.king_from}
        if not history.named:  # either piece may be the one that has landed
            halves[castling.king_from, castling.rook_to] = castling.rook_from
            halves[castling.rook_from, castling.king_to] = castling.king_from
        partner = halves.get((move.from_square, move.to_square))
        if partner is not None and history.squares[partner] != step.after.squares[partner]:
            return True
    return False


def _is_half_a_castling_undone(step: Step, history: History) -> bool:
    """The king has gone home. Its rook may follow, or stay as the move."""
    king = step.before.board.king(step.before.turn)
    home = history.latest.get(king) if king is not None else None
    by_rook = step.before.squares[step.move.from_square] in "Rr"
    return by_rook and home is not None and home.arrival and home.order > step.landing.done_order
