"""Gives the pieces their names, on a board that senses only whether a square is occupied.

What is lifted is what the game has on that square. What lands takes two steps. First the cheapest legal line that fits
the occupied squares names the landings of its moves. Then every other landing is taken for whichever piece is most
plausibly in a hand. With names, the history reads like that of any other board.

Names are inferences, so hindsight may change them. If d4 and f3 empty and d4 fills, that is Nxd4. If f3 then fills too,
the pawn had only been put back.
"""

from collections.abc import Sequence

from firmware_bridge.following import prices
from firmware_bridge.following.arrangements import may_be_for_a_signal, signalled_result
from firmware_bridge.following.in_hand import PiecesInHand
from firmware_bridge.following.line import Landing, Line, Step, Turn
from firmware_bridge.following.misfit import misfit
from firmware_bridge.following.occupancy import OccupancySearch, Played
from firmware_bridge.laws.position import replaced
from firmware_bridge.touches.history import Change, History
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED

_MOST_CHANGES = 48
"""In one turn. Beyond that the board is being cleared or is chattering, and earlier names are left as they are."""


def named(history: History, turns: Sequence[Turn], now_ms: int) -> tuple[History, Line | None]:
    """The history as it reads if play went on from one of these turns, the present one last.

    The line is given too if it changes a recorded move, or has a capture that no change shows. `explain` would
    not find those.
    """
    best: tuple[int, int, list[Change], tuple[Played, ...]] | None = None
    for back, turn in enumerate(reversed(turns)):
        changes = _steady([each for each in history.changes if each.order > turn.began.done_order])
        supposed = prices.total(prices.TAKING_BACK[back])
        if len(changes) > _MOST_CHANGES or (best is not None and supposed >= best[0]):
            break
        recorded = [each.began.done_order for each in turns[len(turns) - back :]]
        cost, line = OccupancySearch(turn, changes, recorded, history, now_ms).cheapest()
        if best is None or supposed + cost < best[0]:
            best = supposed + cost, back, changes, line
    if best is None:
        return _with_the_signal(history, (), now_ms), None
    _, back, changes, line = best
    turn = turns[-1 - back]
    history = history.renamed(*PiecesInHand(turn.position, changes, history).follow(line), now_ms)
    history = _with_the_signal(history, line, now_ms)
    revises = back and line and all(each.legal for each in line)
    if all(each.landings for each in line) and not revises:
        return history, None
    steps = tuple(_step(each, history) for each in line)
    fault = misfit(steps[-1].after, history)
    # It is priced as `explain` would price it, since the two kinds of line are compared.
    reasons = prices.TAKING_BACK[back] + tuple(reason for each in line for reason in each.reasons)
    reasons += (prices.MISSING_PIECE,) * len(fault.missing) + (prices.STRAY_PIECE,) * len(fault.extra)
    return history, Line(back, turn, steps, fault, prices.total(reasons), reasons)


def _steady(changes: list[Change]) -> list[Change]:
    """Less the flicker that is over, so that one bad square does not use up what a turn is allowed."""
    if len(changes) <= _MOST_CHANGES:  # a capture and a quick recapture can pass for flicker too
        return changes
    flicker = set()
    for lift in changes:
        if lift.flicker and lift.new == EMPTY and (back := lift.next) and back.next and back.next.flicker:
            flicker |= {lift, back}
    return [each for each in changes if each not in flicker]


def _with_the_signal(history: History, line: Sequence[Played], now_ms: int) -> History:
    """If the kings are in a hand and as many pieces have come to the centre since, those are the kings.

    That holds after any analysis, and where a piece had to be cleared from the square first.
    """
    squares = history.squares
    names: dict[int, tuple[str, str]] = {}
    if "K" in squares and "k" in squares:
        return history
    moved = {each.order for played in line for each in played.landings}
    lifts = {each.old: each for each in history.changes if each.old in "Kk" and each.old not in squares}
    for king, lift in sorted(lifts.items(), key=lambda pair: pair[1].order):
        for each in history.changes:
            free = each.new != EMPTY and each.next is None and squares[each.square] not in "Kk"
            if free and each.order > lift.order and each.order not in moved and may_be_for_a_signal(king, each.square):
                squares, names[each.order] = replaced(squares, {each.square: king}), (EMPTY, king)
                break
    return history.renamed(names, squares, now_ms) if signalled_result(squares) else history


def _step(played: Played, history: History) -> Step:
    by_order = {each.order: each for each in (*history.latest.values(), *history.changes)}
    lift, stays = by_order[played.lift.order], [by_order[each.order] for each in played.landings]
    t_ms = max(each.t_ms for each in (lift, *stays, by_order.get(played.order, lift)))
    landing = Landing(played.began, played.order, t_ms, lift.t_ms)
    return Step(played.move, played.before, played.after, landing, stays[0] if stays else None, played.legal, lift)


def first_guess(history: History) -> str:
    """A name for a piece that has just landed, until `named` knows better: that of the last piece still in a hand."""
    hand: list[str] = []
    for change in history.changes[-_MOST_CHANGES:]:
        if change.new == EMPTY:
            hand.append(change.old)
        elif change.new in hand:
            del hand[len(hand) - 1 - hand[::-1].index(change.new)]
    return hand[-1] if hand else OCCUPIED
