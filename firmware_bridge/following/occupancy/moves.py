"""The moves that an account's loose pieces can have made."""

from collections.abc import Iterator

import chess
from msgspec.structs import replace

from firmware_bridge.following.line import Landing
from firmware_bridge.following.occupancy import odds
from firmware_bridge.following.occupancy.account import (
    MOST_HANDLED,
    NOWHERE,
    Account,
    Loose,
    Played,
    with_side,
    without,
)
from firmware_bridge.following.occupancy.tempo import Tempo
from firmware_bridge.laws.position import Position, on_last_rank
from firmware_bridge.touches.history import NEVER
from firmware_bridge_drivers.placement import EMPTY

_MOST_PLIES = 12
_MOST_AT_ONCE = 3
"""Plies that one change can complete."""
_PROMOTIONS = (chess.QUEEN, chess.KNIGHT, chess.ROOK, chess.BISHOP)


def moves_made(tempo: Tempo, account: Account, changed: chess.Square | None, depth: int = 1) -> Iterator[Account]:
    """Those that a change of that square completes, or with None that the last move has made possible."""
    if not account.loose or depth > _MOST_AT_ONCE:
        return
    for each in (*_plain_moves(tempo, account, changed), *_castlings(tempo, account, changed)):
        yield each
        yield from moves_made(tempo, each, None, depth + 1)


def _plain_moves(tempo: Tempo, account: Account, changed: chess.Square | None) -> Iterator[Account]:
    position, loose = account.position, {each.origin: each for each in account.loose}
    for piece in account.loose[-MOST_HANDLED:]:
        if piece.origin == NOWHERE or piece.unsensed or piece.piece.isupper() != position.turn:
            continue
        fresh = changed is None or piece.t_ms == tempo.now_ms
        if piece.at == NOWHERE:  # it may have taken a piece's place, with the square never empty
            board = position.board
            for target in chess.scan_forward(board.attacks_mask(piece.origin) & board.occupied_co[not board.turn]):
                if target not in loose and (fresh or changed == target):
                    for move in _moves(position, piece, target) or _ignoring_check(position, piece, target):
                        yield _play(tempo, account, move, (piece,), odds.VICTIM_REPLACED + _of_falling(tempo, piece))
        for move in _moves(position, piece, piece.at) or _ignoring_check(position, piece, piece.at):
            if (taken := position.victim(move)) is None:
                yield from [_play(tempo, account, move, (piece,), 0)] if fresh else ()
            elif taken in loose and (fresh or changed == taken):
                yield _capture(tempo, account, move, piece, loose[taken])


def _of_falling(tempo: Tempo, piece: Loose) -> int:
    return odds.FELL * (piece.lift_order in tempo.fallen)


def _capture(tempo: Tempo, account: Account, move: chess.Move, piece: Loose, victim: Loose) -> Account:
    cost = odds.VICTIM_LIFTED + odds.GRAZE * len(victim.passed) + _of_falling(tempo, victim)
    if not victim.unsensed:
        cost += odds.VICTIM_LIFTED_LONG_BEFORE * (piece.lifted_ms - victim.lifted_ms > tempo.limits.slide_ms)
        piece = replace(piece, lifted_ms=min(piece.lifted_ms, victim.lifted_ms))
    loose = tuple(each for each in account.loose if each.origin not in (victim.origin, piece.origin))
    if victim.at != NOWHERE:
        loose, cost = (*loose, replace(victim, origin=NOWHERE)), cost + odds.STRANGER
    return _play(tempo, replace(account, loose=loose), move, (piece,), cost)


def _castlings(tempo: Tempo, account: Account, changed: chess.Square | None) -> Iterator[Account]:
    position = account.position
    stand = {each.origin: each for each in account.loose if each.piece in "KkRr" and each.at != NOWHERE}
    for move in position.castlings() if stand else ():
        if (squares := position.castling(move)) and changed in (None, *squares):
            journeys = {squares.king_from: squares.king_to, squares.rook_from: squares.rook_to}
            pieces = tuple(each for start in journeys for each in account.loose if each.origin == start)
            at = {start: start for start in journeys} | {each.origin: each.at for each in pieces}
            if pieces and at == journeys:
                yield _play(tempo, account, move, pieces, 0)


def moves_unsensed(tempo: Tempo, account: Account) -> Iterator[Account]:
    position = account.position
    for piece in account.loose[-MOST_HANDLED:]:
        away = piece.at == NOWHERE and piece.piece.isupper() == position.turn
        for move in position.legal_moves(1 << piece.origin) if away else ():
            target = move.to_square
            victim = next((each for each in account.loose if each.origin == target and each.at == NOWHERE), None)
            free = position.victim(move) is None
            if (free or victim) and not position.castling(move) and all(each.at != target for each in account.loose):
                cost = odds.UNSENSED + odds.UNSENSED_ELSEWHERE * (free and piece.passed[-1:] != (target,))
                cost += odds.MOVED_ON * piece.unsensed
                glimpsed = replace(piece, passed=tuple(each for each in piece.passed if each != target))
                played = _play(tempo, replace(account, loose=without(account.loose, victim)), move, (glimpsed,), cost)
                name, order, t_ms = played.position.squares[target], piece.order, piece.t_ms
                off_centre = Loose(name, target, NOWHERE, order, t_ms, order, t_ms, unsensed=True)
                played.loose = (off_centre, *played.loose)
                yield played
                yield from moves_made(tempo, played, None)


def illegal_moves(tempo: Tempo, account: Account) -> Iterator[Account]:
    """The only piece that the player has handled stands on a free square that it cannot reach.

    A king may be there to castle or to signal, and a pawn on the last rank would have no name.
    """
    position, own = account.position, account.own_handled
    if len(own) != 1 or (piece := own[0]).at == NOWHERE or position.squares[piece.at] != EMPTY:
        return
    move, at_the_edge = chess.Move(piece.origin, piece.at), chess.BB_BACKRANKS >> piece.at & 1
    if piece.piece not in ("KkPp" if at_the_edge else "Kk") and not position.board.is_pseudo_legal(move):
        yield _play(tempo, account, move, (piece,), odds.ILLEGAL)


def _play(tempo: Tempo, account: Account, move: chess.Move, pieces: tuple[Loose, ...], cost: int) -> Account:
    """`pieces` make the move: the king first, if they castle."""
    position, last, piece = account.position, account.plies[-1], pieces[0]
    castling, uci = position.castling(move), move.uci()
    after = position.after(move) if castling else position.tried(move.from_square, move.to_square, move.promotion)
    legal, after = after is not None, after or position.force(move)
    cost += odds.CHECK_IGNORED * (not legal and account.plies[-2:][0].legal)
    origins = [each.origin for each in pieces]
    loose = tuple([each for each in account.loose if each.origin not in origins])
    lifted_ms, seen = min([each.lifted_ms for each in pieces]), piece.at != NOWHERE
    t_ms, order = max([each.t_ms for each in pieces]), min([each.order for each in pieces])
    if seen:
        done_order = tempo.order if position.victim(move) not in (None, move.to_square) else order
        done_order = max(done_order, *[each.order for each in pieces])
    else:
        order = done_order = max(order, last.landing.done_order)
    cost += 0 if piece.unsensed else tempo.of_the_order(account, lifted_ms, t_ms if seen else NEVER, loose)
    cost += tempo.of_showing_early(account, piece)
    if castling:
        cost += odds.EXCHANGE
    else:
        taken_on = None if last.victim is None else last.move.to_square
        cost += odds.of_repeating(account.ucis, uci) or odds.of_choosing(position, move, after, taken_on)
        cost += of_the_way(piece, move.to_square)
    turn, unpressed = position.turn, account.unpressed
    cost += odds.PRESS_FORGOTTEN * (unpressed[turn] > 0 and len(account.ucis) < tempo.clock_until_ply)
    names = account.names
    if move.promotion and seen:
        names = (*names, (piece.order, EMPTY, after.squares[move.to_square]))
    landing = Landing(order, done_order, t_ms if seen else max(t_ms, last.landing.t_ms), lifted_ms)
    ply = Played(
        move, position, after, landing, piece.lift_order, piece.order * seen, names, position.victim(move), legal
    )
    return Account(
        account.cost + cost,
        (*account.ucis, uci),
        (*account.plies[-_MOST_PLIES:], ply),
        loose,
        (),
        with_side(unpressed, turn, int(unpressed[turn] >= 0)),
        account.doubted,
        account.released_ms,
    )


def _moves(position: Position, piece: Loose, target: chess.Square) -> list[chess.Move]:
    """Castling aside."""
    promotes = piece.piece in "Pp" and on_last_rank(target, position.turn)
    moves = [chess.Move(piece.origin, target, each) for each in (_PROMOTIONS if promotes else [None])]
    return [each for each in moves if position.allows(each)] if target != NOWHERE else []


def _ignoring_check(position: Position, piece: Loose, target: chess.Square) -> list[chess.Move]:
    if target == NOWHERE or piece.piece in "Kk" or position.squares[target] in "Kk":
        return []
    move = chess.Move(piece.origin, target)
    return [move] if position.board.is_pseudo_legal(move) else []


def of_resting(tempo: Tempo, account: Account, piece: Loose) -> int:
    """A move that stood no longer than a slide is not taken back. Another account has it as never made."""
    last = account.plies[-1]
    stood = last.is_the_beginning or piece.lifted_ms - last.landing.t_ms > tempo.limits.slide_ms
    taken_back = stood and (piece.origin, piece.at) == (last.move.to_square, last.move.from_square)
    return odds.RELEASED if taken_back or _moves(account.position, piece, piece.at) else odds.MISPLACED


def of_hovering(account: Account, piece: Loose, square: chess.Square) -> int:
    return odds.HOVERED if _moves(account.position, piece, square) else odds.GRAZE


def of_the_way(piece: Loose, target: chess.Square) -> int:
    """What it costs that the piece showed off the straight path. One that had rested elsewhere came by another."""
    path = chess.between(piece.origin, target) if piece.passed else 0
    astray = [chess.square_distance(each, target) for each in piece.passed if not path >> each & 1]
    if piece.released:
        return odds.SLOW_HAND * len(astray)
    return sum([odds.PAUSE if not steps else odds.GRAZE if steps == 1 else odds.DETOUR for steps in astray])
