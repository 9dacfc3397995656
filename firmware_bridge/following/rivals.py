"""Moves that no sensor showed landing, and the rival lines of play that they leave.

A rook lifted from a5 may come down off centre and read nowhere. Several lines then fit the same squares, perhaps for
many moves. The record takes the cheapest, and the others are kept as rivals: each is extended at every move, and
dropped when it has no continuation. A board without names takes its rivals from its accounts (see `occupancy`).
"""

from collections.abc import Iterator, Sequence, Set

import chess
from msgspec import Struct

from firmware_bridge.following import prices
from firmware_bridge.following.line import Landing, Line, Step, Turn
from firmware_bridge.following.misfit import misfit
from firmware_bridge.following.steps import Steps
from firmware_bridge.laws.position import Position
from firmware_bridge.model.records import REMOTE
from firmware_bridge.touches.history import Change, History
from firmware_bridge_drivers.placement import EMPTY

MOST_RIVALS = 32
MOST_PLIES = 60
"""A doubt that is older than this is given up, and the record's guess stands."""
TIED_PLIES = 200
"""The same for a rival that is as likely as the record."""
REMOTE_PLIES = 24
"""The same for a remote rival."""


class Rival(Struct, frozen=True, eq=False):
    moves: tuple[chess.Move, ...]
    """They take the place of as many moves at the end of the record."""
    position: Position
    cost: int
    """How much dearer they are than the record's."""


class Extension(Struct, frozen=True):
    rivals: tuple[Rival, ...] = ()
    steps: tuple[tuple[Step, History], ...] = ()
    """The move and the pieces' names as each rival has them, but for the remote ones."""
    unresolvable: int = 0
    """If a rival has met the record again or been given up, how many plies back it parted. No later move can decide."""
    doubted: Set[int] = frozenset()
    """Without names, the plies that may have been other moves."""


def unsensed_steps(turn: Turn, history: History) -> list[tuple[Step, int]]:
    """Every legal move of a piece of the player's that has left its square, each with its cost. The cheapest lead."""
    position, sensed = turn.position, history.squares
    own = position.board.occupied_co[position.turn]
    left = (square for square in chess.scan_forward(own) if sensed[square] != position.squares[square])
    gone = sum(1 << square for square in left if not _was_captured(square, position, history))
    found, landed = [], _landed(turn, history) if gone else []
    for move in position.legal_moves(gone) if gone else ():
        effect = position.effect(move)
        emptied = all(sensed[square] != position.squares[square] for square, new in effect.items() if new == EMPTY)
        wrong_piece = move.promotion and sensed[move.to_square] not in (EMPTY, position.squares[move.to_square])
        untaken = sensed[move.to_square] == position.squares[move.to_square] != EMPTY
        if (
            emptied
            and not (wrong_piece or (untaken and not position.castling(move)))
            and all(effect.get(each.square) == each.new or _is_misread(each, move, turn, history) for each in landed)
        ):
            found.append(_unsensed(turn, move, effect, history))
    return sorted(found, key=lambda each: each[1])


def _was_captured(square: chess.Square, position: Position, history: History) -> bool:
    """Whether a piece of the opponent's took this one's place, with the square never empty."""
    last = history.latest.get(square)
    if last is None or not last.seen or last.old != position.squares[square]:
        return False
    return last.new != EMPTY and last.new.isupper() != position.turn


def _is_misread(landed: Change, move: chess.Move, turn: Turn, history: History) -> bool:
    """A third rook shows where the pawn went. No such piece has left any square, so it is the pawn."""
    surplus = landed.new != EMPTY and history.squares.count(landed.new) > turn.position.squares.count(landed.new)
    return surplus and landed.square == move.to_square and not move.promotion


def was_only_glimpsed(step: Step, history: History) -> bool:
    """The piece showed on the square for a moment and nowhere since, so it may have slid on and landed off centre."""
    stay, limits = step.stay, history.limits
    if stay is None or step.lift is None or not (step.legal and history.named) or step.before.castling(step.move):
        return False
    leaving = stay.leaving()
    if leaving is None or leaving.new != EMPTY or leaving.next is not None or _was_answered(stay, history):
        return False
    takeable = step.after.board.is_attacked_by(step.after.turn, stay.square)
    unseen = history.squares.count(stay.new) < step.after.squares.count(stay.new)
    return unseen and stay.stood_ms() <= (limits.dropout_ms if takeable else limits.slide_ms)


def _was_answered(stay: Change, history: History) -> bool:
    """Whether the opponent replied while this piece stood, or took it en passant. A short stay is then a landing."""
    if stay.next is None:
        return False
    if (stay.new, stay.square >> 3) in (("P", 3), ("p", 4)):
        taker = (stay.square + (-8 if stay.new == "P" else 8), stay.new.swapcase())
        if any((each.square, each.new) == taker and each.order > stay.order for each in history.changes):
            return True
    meanwhile = (each for each in history.changes if each.arrival and stay.order < each.order < stay.next.order)
    replies = (each for each in meanwhile if each.new.isupper() != stay.new.isupper())
    return any(each.next is None or each.stood_ms() > history.limits.dropout_ms for each in replies)


def _landed(turn: Turn, history: History) -> list[Change]:
    """The player's pieces that came to rest on new squares before his opponent had replied. Those were sensed."""
    position, found = turn.position, []
    expected = [position.turn, not position.turn, position.turn]  # lifts in this order are a move, a reply and the next
    for change in history.changes:
        if change.order <= turn.began.order or change.new == position.squares[change.square]:
            continue
        taken = change.next is not None and change.next.new != EMPTY
        if change.arrival and (taken or change.stood_ms() >= history.limits.rest_ms or _was_answered(change, history)):
            if change.new.isupper() != position.turn:
                break
            found.append(change)
        elif change.new == EMPTY and change.next is None and change.old == position.squares[change.square]:
            expected = expected[change.old.isupper() == expected[0] :]
            if not expected:
                break
    return found


def _unsensed(turn: Turn, move: chess.Move, effect: dict[chess.Square, str], history: History) -> tuple[Step, int]:
    position, began = turn.position, turn.began
    piece = position.squares[move.from_square]
    since = [each for each in history.changes if each.order > began.order or each.t_ms >= began.lifted_ms]
    lift = next((each for each in reversed(since) if each.square == move.from_square and each.old == piece), None)
    glimpses = _glimpses(piece, lift.order if lift else began.order, history)
    left = [lift] + [each.next for each in glimpses] + [history.latest.get(at) for at in effect if at != move.to_square]
    victim = next(
        (
            each
            for each in since
            if each.square == move.to_square and each.old == position.squares[each.square] != EMPTY
        ),
        None,
    )
    last = max([each for each in (*left, victim) if each in since and each], key=lambda each: each.order, default=None)
    order = max(lift.order if lift else 0, began.order)
    t_ms = max(last.t_ms if last else 0, began.t_ms)
    landing = Landing(order, max(last.order if last else 0, began.done_order), t_ms, lift.t_ms if lift else t_ms)

    shown = history.latest.get(move.to_square)
    # A misread landing is free: its stray piece costs as much in every line, and this one says how it came there.
    stranger = shown is not None and _is_misread(shown, move, turn, history)
    reasons = [prices.UNSENSED] * (not stranger) + [prices.UNSENSED_AGAIN] * (lift is None)
    reasons += [prices.UNDERPROMOTED] * (move.promotion not in (None, chess.QUEEN))
    misread = history.squares[move.to_square] not in (EMPTY, position.squares[move.to_square])
    if not (misread or victim or position.castling(move)):
        last_seen = glimpses[-1].square if glimpses else None
        on_the_way = last_seen is not None and chess.between(move.from_square, move.to_square) >> last_seen & 1
        reasons += [prices.OFF_THE_PATH] * (0 if last_seen == move.to_square else 1 if on_the_way else 2)
    return Step(move, position, position.after(move), landing, lift=lift), prices.total(tuple(reasons))


def _glimpses(piece: str, after_order: int, history: History) -> list[Change]:
    """Where the piece showed on its way and went again, before the opponent's pieces began to land."""
    found = []
    for change in history.changes:
        if change.order > after_order and change.arrival:
            if change.new.isupper() != piece.isupper() and change.next is None:
                break
            if change.new == piece and change.next is not None and change.next.new == EMPTY:
                found.append(change)
    return found


def moving_on(line: Line, history: History) -> int:
    """What it costs that a piece which had not been sensed moves on in this line."""
    return sum(_moving_on(step, line.turn.began, history) for step in line.steps[:2])


def _moving_on(step: Step, began: Landing, history: History) -> int:
    """A piece that next shows on d2 may only have been centred there. If it slides, its path shows where it stood."""
    stay, lift, move = step.stay, step.lift, step.move
    if stay is None or lift is None or (lift.order and lift.t_ms >= began.lifted_ms - history.limits.disorder_ms):
        return 0
    path = chess.between(move.from_square, move.to_square) | 1 << move.from_square | 1 << move.to_square
    shown = [each for each in history.changes if began.order < each.order < stay.order and each.new == stay.new]
    strays = sum(not path >> each.square & 1 for each in shown)
    return prices.MOVED_ON.price + prices.OFF_THE_PATH.price * min(strays, 2)


def _continuations(turn: Turn, step: Step, history: History) -> Iterator[tuple[Step, int]]:
    """The moves from this turn that the sensors would have shown as they showed `step`."""
    position = turn.position
    if not step.legal:
        if not step.move or position.squares[step.move.from_square] == step.before.squares[step.move.from_square]:
            yield Step(step.move, position, position.force(step.move), step.landing, step.stay, legal=False), 0
    elif step.stay is not None:
        for each in Steps(history, turn.began.order).legal(position, step.stay):
            yield each, _moving_on(each, turn.began, history)
    elif step.lift is not None or step.before.squares[step.move.from_square] != history.squares[step.move.from_square]:
        yield from unsensed_steps(turn, history)


def extend(rivals: Sequence[Rival], turn: Turn, step: Step, history: History) -> Extension:
    """The rivals once `step` is on the record, among them the other moves that it may have been."""
    grown: list[tuple[Rival, Step]] = []
    own_cost = 0
    for rival in (Rival((), turn.position, 0), *rivals):
        for each, cost in _continuations(Turn(rival.position, turn.began), step, history):
            if not rival.moves and each.move == step.move:
                own_cost = cost
            else:
                grown.append((Rival((*rival.moves, each.move), each.after, rival.cost + cost), each))
    own_misfit, unresolvable = _misfit_by(step, history), 0
    kept: dict[str, tuple[Rival, Step]] = {}
    for rival, each in sorted(grown, key=lambda pair: pair[0].cost):
        cost, worse = rival.cost - own_cost, _misfit_by(each, history) - own_misfit
        stale = cost >= REMOTE and (
            len(rival.moves) > REMOTE_PLIES // (1 + 3 * bool(worse)) or len(kept) >= MOST_RIVALS // 2
        )
        refuted = worse + cost >= prices.STRAY_PIECE.price
        if stale or refuted or len(kept) == MOST_RIVALS:
            continue
        if rival.position.squares != step.after.squares and len(rival.moves) <= (
            MOST_PLIES if cost > 0 else TIED_PLIES
        ):
            kept.setdefault(rival.position.squares, (Rival(rival.moves, rival.position, cost), each))
        elif cost <= prices.OFF_THE_PATH.price:
            unresolvable = max(unresolvable, len(rival.moves))
    return Extension(
        tuple(rival for rival, _ in kept.values()),
        tuple((each, history) for rival, each in kept.values() if rival.cost < REMOTE),
        unresolvable,
    )


def _misfit_by(step: Step, history: History) -> int:
    """The cost of what was amiss when the move landed. What came later may be the next move."""
    fault = misfit(step.after, history)
    strays = sum(spot.since_ms <= step.landing.t_ms for spot in fault.extra)
    return prices.MISSING_PIECE.price * len(fault.missing) + prices.STRAY_PIECE.price * strays


def overtaken_by(winner: Rival, rivals: Sequence[Rival], recorded: Sequence[chess.Move], own: Position) -> list[Rival]:
    """The rivals of the winner, once its moves have replaced the end of `recorded`. The old record is one of them."""
    plies = max(len(each.moves) for each in rivals)

    def in_full(rival: Rival) -> tuple[chess.Move, ...]:
        return (*recorded[len(recorded) - plies : len(recorded) - len(rival.moves)], *rival.moves)

    others, winning = [], in_full(winner)
    for rival in (Rival((), own, 0), *rivals):
        if rival is not winner:
            moves = in_full(rival)
            shared = next(at for at, (one, other) in enumerate(zip(moves, winning, strict=True)) if one != other)
            others.append(Rival(moves[shared:], rival.position, rival.cost - winner.cost))
    return others
