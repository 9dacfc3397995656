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
from firmware_bridge.following.clues import Clues, kings_in_the_centre
from firmware_bridge.following.in_hand import PiecesInHand
from firmware_bridge.following.line import Landing, Line, Step, Turn
from firmware_bridge.following.misfit import misfit
from firmware_bridge.following.occupancy import OccupancySearch
from firmware_bridge.following.played import Played, Plays
from firmware_bridge.laws.position import Position, replaced
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED

_MOST_CHANGES = 48
"""That are looked through for a piece in a hand."""


def named(history: History, turns: Sequence[Turn], now_ms: int) -> tuple[History, Line | None]:
    """The history as it reads if play went on from one of these turns, the present one last.

    The line is given too if it changes a recorded move, or has a capture that no change shows. `explain` would
    not find those.
    """
    best: tuple[int, int, Clues, Plays] | None = None
    kings = kings_in_the_centre(turns[-1], history) if turns else {}
    for back, turn in enumerate(reversed(turns)):
        supposed = prices.total(prices.TAKING_BACK[back])
        if (best is not None and supposed >= best[0]) or (clues := Clues(turn, history, kings)).are_too_many:
            break
        later = turns[len(turns) - back :]
        withdrawn = [each.began.done_order for each in later]
        cost, line = OccupancySearch(clues, now_ms, withdrawn).cheapest()
        same = later and line and (line[0].after.squares, line[0].order) == (later[0].position.squares, withdrawn[0])
        if best is None or (supposed + cost < best[0] and not same):
            best = supposed + cost, back, clues, line
    if best is None:
        return _with_the_signal(history, (), now_ms), None
    _, back, clues, line = best
    turn = turns[-1 - back]
    history = history.renamed(*PiecesInHand(clues).follow(line), now_ms)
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


def cost_from(turns: Sequence[Turn], back: int, start: Position, history: History, now_ms: int) -> tuple[int, bool]:
    """What the best line costs that withdraws so many plies and goes on from `start`, and whether it fits exactly."""
    turn = Turn(start, turns[-1 - back].began)
    clues = Clues(turn, history, kings_in_the_centre(turns[-1] if back else turn, history))
    if clues.are_too_many:
        return NEVER, False
    withdrawn = [each.began.done_order for each in turns[len(turns) - back :]]
    cost, line = OccupancySearch(clues, now_ms, withdrawn).cheapest()
    fits = bool(line) and not history.differing(line[-1].after.squares) and all(each.legal for each in line)
    return prices.total(prices.TAKING_BACK[back]) + cost, fits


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
