"""Gives the pieces their names, on a board that senses only whether a square is occupied.

With the names of one account, the history reads like that of any other board. Hindsight may change them. If d4 and f3
empty and d4 fills, that is Nxd4. If f3 then fills too, the pawn had only been put back.
"""

import chess

from firmware_bridge.following.arrangements import STANDARD, may_be_for_a_signal, signalled_result
from firmware_bridge.following.line import Landing, Step, Turn
from firmware_bridge.following.occupancy.account import Account, Played
from firmware_bridge.laws.position import Position, replaced
from firmware_bridge.touches.history import Change, History
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED

_MOST_CHANGES = 48
"""That are looked through for a piece in a hand."""


def named(history: History, account: Account, now_ms: int) -> History:
    return _with_the_signal(history.renamed(account.all_names, account.squares, now_ms), account, now_ms)


def _with_the_signal(history: History, account: Account, now_ms: int) -> History:
    """If the kings are in a hand and as many pieces have come to the centre since, those are the kings.

    That holds after any analysis, and where a piece had to be cleared from the square first.
    """
    squares = history.squares
    names: dict[int, tuple[str, str]] = {}
    if "K" in squares and "k" in squares:
        return history
    moved = {each.stay_order for each in account.plies}
    lifts = {each.old: each for each in history.changes if each.old in "Kk" and each.old not in squares}
    for king, lift in sorted(lifts.items(), key=lambda pair: pair[1].order):
        for each in history.changes:
            free = each.new != EMPTY and each.next is None and squares[each.square] not in "Kk"
            if free and each.order > lift.order and each.order not in moved and may_be_for_a_signal(king, each.square):
                squares, names[each.order] = replaced(squares, {each.square: king}), (EMPTY, king)
                break
    return history.renamed(names, squares, now_ms) if signalled_result(squares) else history


def step_of(ply: Played, history: History) -> Step:
    """`history` has the names of the account that the ply is from."""
    by_order = {each.order: each for each in (*history.latest.values(), *history.changes)}
    stay, lift = by_order.get(ply.stay_order), by_order.get(ply.lift_order)
    return Step(ply.move, ply.before, ply.after, ply.landing, stay, ply.legal, lift)


def first_guess(history: History) -> str:
    """A name for a piece that has just landed, until `named` knows better: that of the last piece still in a hand."""
    hand: list[str] = []
    for change in history.changes[-_MOST_CHANGES:]:
        if change.new == EMPTY:
            hand.append(change.old)
        elif change.new in hand:
            del hand[len(hand) - 1 - hand[::-1].index(change.new)]
    return hand[-1] if hand else OCCUPIED


def lifted_again(turn: Turn, history: History) -> Change | None:
    """The last move's piece leaving its square again, if it is still away and went before anything else did."""
    moves = turn.position.board.move_stack
    standing = (each for each in history.changes if each.order > turn.began.done_order and each.next is None)
    first = next((each for each in standing if not each.rebound), None)
    return first if first and moves and (first.square, first.new) == (moves[-1].to_square, EMPTY) else None


def is_out_of_step(step: Step, turn: Turn, history: History) -> bool:
    """Whether the board had parted from the record before this turn, so that the fault may well be the record's.

    A piece that shows nowhere may stand off centre. That casts doubt on an illegal move, but not on what was touched.
    """
    for square in history.differing(step.after.squares):
        latest = history.latest.get(square)
        if (latest is None or latest.t_ms < turn.began.lifted_ms) and (
            history.squares[square] != EMPTY or not step.legal
        ):
            return True
    return False


def was_only_held(before: Position, capture: chess.Move, landing: Landing, history: History) -> bool:
    """Whether the piece that seemed to capture unseen has come down on its own square, or on one that it can go to.

    Had it captured, it could not be anywhere else until its new square had read empty.
    """
    since = [each for each in history.changes if each.order > landing.done_order]
    if not since or any(each.square == capture.to_square for each in since) or since[-1].new == EMPTY:
        return False
    origin, square = capture.from_square, since[-1].square
    # A victim may be dropped anywhere, or set up again. Nobody who holds a piece that can mate puts it elsewhere.
    played_on = STANDARD[square] == EMPTY and before.allows(chess.Move(origin, square))
    played_on = played_on and not before.after(capture).in_check
    return (square == origin or played_on) and set(history.differing(before.squares)) == {origin} ^ {square}
