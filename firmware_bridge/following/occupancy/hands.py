"""Every way in which an account can go on, at the next change or press."""

from collections.abc import Iterator

import chess
from msgspec.structs import replace

from firmware_bridge.following.arrangements import STANDARD
from firmware_bridge.following.occupancy import odds
from firmware_bridge.following.occupancy.account import (
    MOST_HANDLED,
    NOWHERE,
    Account,
    Loose,
    Ranked,
    with_side,
    without,
)
from firmware_bridge.following.occupancy.moves import (
    illegal_moves,
    moves_made,
    moves_unsensed,
    of_hovering,
    of_resting,
    of_the_way,
)
from firmware_bridge.following.occupancy.tempo import Tempo
from firmware_bridge.touches.history import Change
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED

_MOST_NAMES = 48


def changed(tempo: Tempo, ranked: Ranked, change: Change) -> Iterator[Account]:
    tempo.note_change(change)
    for cost, account in (*ranked, *_answered_illegal_moves(tempo, ranked, change)):
        for each in (_lifted if change.new == EMPTY else _put_down)(tempo, account, change.square):
            yield each
            yield from moves_made(tempo, each, change.square)
            if cost <= ranked[0][0] + odds.UNSENSED and change.new != EMPTY and _plays_on(tempo, each):
                yield from moves_unsensed(tempo, each)


def _answered_illegal_moves(tempo: Tempo, ranked: Ranked, change: Change) -> Iterator[tuple[int, Account]]:
    for cost, account in ranked if change.new == EMPTY else ():
        piece = account.position.squares[change.square]
        if account.loose and piece != EMPTY and piece.isupper() != account.position.turn:
            yield from [(cost, each) for each in illegal_moves(tempo, account)]


def pressed(tempo: Tempo, ranked: Ranked, color: chess.Color, t_ms: int) -> Iterator[Account]:
    tempo.note_press(t_ms, len(ranked[0][1].ucis))
    for so_far, account in ranked:
        may_have_moved = account.position.turn == color and so_far <= ranked[0][0] + odds.UNSENSED
        supposed = (*moves_unsensed(tempo, account), *illegal_moves(tempo, account)) if may_have_moved else ()
        for each in (account, *supposed):
            fits = each.unpressed[color] > 0
            early = not fits and each.position.turn == color
            cost = 0 if fits else _of_pressing_early(each) if early else odds.PRESS_WITHOUT_A_MOVE
            yield replace(each, cost=each.cost + cost, unpressed=with_side(each.unpressed, color, -early))


def _of_pressing_early(account: Account) -> int:
    own = [each.at for each in account.loose if each.piece.isupper() == account.position.turn]
    if any(at != NOWHERE for at in own):
        return odds.PRESSED_ON_IT
    return odds.EARLY_PRESS if own else odds.PRESS_WITHOUT_A_MOVE


def _plays_on(tempo: Tempo, account: Account) -> bool:
    """Whether a piece has just been set down somewhere new, while one of the player's has long been away."""
    loose, since_ms = account.loose, tempo.now_ms - tempo.limits.dropout_ms
    landed = len(loose) > 1 and loose[-1].order == tempo.order and loose[-1].origin != NOWHERE
    return landed and any(each.at == NOWHERE and each.t_ms < since_ms for each in loose)


def _then(tempo: Tempo, account: Account, cost: int, loose: tuple[Loose, ...], old: str, new: str) -> Account:
    names = (*account.names[-_MOST_NAMES:], (tempo.order, old, new))
    return replace(account, cost=account.cost + cost, loose=loose, names=names)


def _lifted(tempo: Tempo, account: Account, square: chess.Square) -> Iterator[Account]:
    order, now_ms, limits = tempo.order, tempo.now_ms, tempo.limits
    stood = next((each for each in account.loose if each.at == square), None)
    others, cost = without(account.loose, stood), 0
    if stood is None:
        held = Loose(account.position.squares[square], square, NOWHERE, order, now_ms, order, now_ms)
    elif stood.origin == NOWHERE:
        cost = max(tempo.of_staying(now_ms - stood.t_ms), odds.STRANGER_STAYS * (not stood.victim))
        yield _then(tempo, account, cost, others, stood.piece, EMPTY)
        return
    elif now_ms - stood.t_ms > limits.slide_ms or _was_pressed_on(tempo, account, stood):
        held = Loose(stood.piece, stood.origin, NOWHERE, order, now_ms, stood.lift_order, now_ms, released=True)
        cost = of_resting(tempo, account, stood) + of_the_way(stood, square) + odds.MEANWHILE * bool(others)
        if stood.piece.isupper() == account.position.turn:  # it pays for its haste as the move would have
            cost += tempo.of_the_order(account, stood.lifted_ms, stood.t_ms, ())
        account = replace(account, released_ms=now_ms)
    else:
        passed, shown_ms = (*stood.passed[-7:], square), min(stood.shown_ms, stood.t_ms)
        held = replace(stood, at=NOWHERE, order=order, t_ms=now_ms, passed=passed, shown_ms=shown_ms)
        cost = odds.PAUSE
    lifted = _then(tempo, account, cost, (*others, held), held.piece, EMPTY)
    yield lifted
    for stranger in others:
        if stranger.origin == NOWHERE and (cost_instead := _of_being(tempo, stranger, held)) is not None:
            begun_ms = min(held.lifted_ms, max(stranger.t_ms, now_ms - tempo.scan_ms))
            arrived = replace(held, at=stranger.at, order=stranger.order, lifted_ms=begun_ms)
            loose = (*without(others, stranger), arrived)
            cost = cost_instead - (odds.VICTIM_SHOWS if stranger.victim else odds.STRANGER)
            names = (*lifted.names, (stranger.order, EMPTY, held.piece))
            yield replace(lifted, cost=lifted.cost + cost, loose=loose, names=names)


def _of_being(tempo: Tempo, stranger: Loose, held: Loose) -> int | None:
    """What it costs that this piece had shown there before it left its square.

    A new queen may stand ready, and a square that flickers hides when its piece left.
    """
    last_rank = 7 if held.piece == "P" else 0 if held.piece == "p" else None
    if stranger.at >> 3 == last_rank and chess.square_distance(stranger.at, held.origin) == 1:
        return odds.GAINFUL_MOVE
    if tempo.now_ms - stranger.t_ms > tempo.scan_ms and held.order not in tempo.flickers:
        return None
    return odds.PAUSE if held.passed else odds.SENSED_EARLY


def _was_pressed_on(tempo: Tempo, account: Account, stood: Loose) -> bool:
    """A piece that shows only briefly, while the player holds another, may have been nudged by an early press."""
    white = stood.piece.isupper()
    holds = any(each.at == NOWHERE and each.piece.isupper() == white and not each.unsensed for each in account.loose)
    nudged = holds and tempo.now_ms - stood.t_ms <= tempo.limits.dropout_ms
    return tempo.pressed_ms > stood.t_ms and account.unpressed[white] < 0 and not nudged


def _put_down(tempo: Tempo, account: Account, square: chess.Square) -> Iterator[Account]:
    order, now_ms, loose = tempo.order, tempo.now_ms, account.loose
    for index, held in enumerate(loose):
        if held.at != NOWHERE:
            continue
        if held.origin == square:
            yield _returned(tempo, account, held)
        elif held.unsensed:
            stands = Loose(held.piece, held.origin, square, order, now_ms, held.lift_order, now_ms)
            yield _then(tempo, account, odds.MOVED_ON, (*without(loose, held), stands), EMPTY, held.piece)
        elif index >= len(loose) - MOST_HANDLED:
            # The hand may have waited for the last move, or been busy with the victim.
            free_ms = max(held.t_ms, account.plies[-1].landing.t_ms)
            busy_ms = max([free_ms, *[each.t_ms for each in loose if each.origin == square]])
            cost = tempo.of_holding(max(busy_ms - free_ms, now_ms - busy_ms))
            cost += odds.SLOW_HAND * (held.piece.isupper() != account.position.turn)
            stands = replace(held, at=square, order=order, t_ms=now_ms)
            yield _then(tempo, account, cost, (*without(loose, held), stands), EMPTY, held.piece)
    victim = _victim_beside(tempo, account, square)
    if not victim and any(each.origin == square and each.at == NOWHERE for each in loose):
        return
    piece = victim or _stranger_on(account, square)
    stranger = Loose(piece, NOWHERE, square, order, now_ms, order, now_ms, victim=bool(victim))
    yield _then(tempo, account, odds.VICTIM_SHOWS if victim else odds.STRANGER, (*loose, stranger), EMPTY, piece)


def _returned(tempo: Tempo, account: Account, held: Loose) -> Account:
    last = account.plies[-1]
    returned = _then(tempo, account, 0, without(account.loose, held), EMPTY, held.piece)
    if last.move.promotion and last.move.to_square == held.origin and len(account.names) == 1:
        pawn = last.before.squares[last.move.from_square]  # it had stood there until the new piece came
        names = (*returned.names, (last.stay_order, EMPTY, pawn), (held.order, pawn, EMPTY))
        return replace(returned, cost=account.cost + odds.NEW_PIECE, names=names)
    return replace(returned, cost=account.cost + _of_returning(tempo, account, held))


def _of_returning(tempo: Tempo, account: Account, held: Loose) -> int:
    limits, last, away_ms = tempo.limits, account.plies[-1], tempo.now_ms - held.lifted_ms
    brief = away_ms <= limits.dropout_ms
    beyond = [square for square in held.passed if chess.square_distance(square, held.origin) > 1]  # of any nudge
    cost = odds.PAUSE * len(beyond) if brief else sum(of_hovering(account, held, square) for square in held.passed)
    if held.unsensed or held.released:
        return cost + odds.TAKEN_HOME * held.released
    has_just_moved = last.after.squares[held.origin] != last.before.squares[held.origin]
    if brief and held.lift_order in tempo.flickers:
        return cost + odds.FLICKER
    if held.lift_order in tempo.fallen:
        return cost + odds.KNOCKED_OVER
    if held.lift_order in tempo.jolted:
        return cost + odds.JOLTED
    soon = held.lifted_ms - max(last.landing.t_ms, tempo.pressed_ms) <= limits.disorder_ms
    if has_just_moved and soon and away_ms <= limits.centring_ms:
        return cost + odds.CENTRED
    if brief:
        return cost + odds.DROPOUT
    return cost + odds.TOUCHED + odds.MEANWHILE * (len(account.loose) > 1 or last.landing.t_ms >= held.lifted_ms)


def _victim_beside(tempo: Tempo, account: Account, square: chess.Square) -> str:
    for ply in reversed(account.plies[-2:]):
        within_ms = tempo.limits.dropout_ms if ply.stay_order else tempo.limits.rest_ms
        recent = tempo.now_ms - ply.landing.t_ms <= within_ms
        if recent and ply.victim is not None and chess.square_distance(ply.victim, square) == 1:
            return ply.before.squares[ply.victim]
    return ""


def _stranger_on(account: Account, square: chess.Square) -> str:
    """A new queen, a captured piece that is set up for the next game, or else something with no name."""
    position, home = account.position, STANDARD[square]
    board = position.board
    if chess.BB_BACKRANKS >> square & 1 and any(board.generate_legal_moves(board.pawns, 1 << square)):
        return "Q" if position.turn else "q"
    return home if home != EMPTY and position.squares.count(home) < STANDARD.count(home) else OCCUPIED
