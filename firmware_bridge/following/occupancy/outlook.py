"""What an account has yet to pay for its loose pieces, so that one in mid-move compares fairly with one at rest."""

import chess

from firmware_bridge.following.arrangements import CENTRE
from firmware_bridge.following.occupancy import odds
from firmware_bridge.following.occupancy.account import NOWHERE, Account, Loose
from firmware_bridge.following.occupancy.moves import of_resting, of_the_way
from firmware_bridge.following.occupancy.tempo import Tempo
from firmware_bridge.laws.position import Position, on_last_rank
from firmware_bridge.touches.history import NEVER


def still_to_come(tempo: Tempo, account: Account, now_ms: int) -> int:
    """What its loose pieces will cost, as far as can be told by now."""
    position, limits = account.position, tempo.limits
    cost, moving = 0, False
    signalled_ms = min([each.lifted_ms for each in account.loose if _may_signal(tempo, each)], default=NEVER)
    for each in account.loose:
        for_ms, own, held = now_ms - each.t_ms, each.piece.isupper() == position.turn, each.at == NOWHERE
        if each.origin == NOWHERE:
            stands_ready = not each.victim and each.piece in "Qq" and on_last_rank(each.at, each.piece == "Q")
            for_ms = min(for_ms, limits.disorder_ms - 1) if stands_ready else for_ms  # for a slow promotion
            cost += tempo.of_staying(for_ms) + odds.STILL_ASTRAY * (for_ms > limits.disorder_ms)
        elif each.unsensed:
            continue
        elif _may_signal(tempo, each):
            cost += _of_signalling(account, overdue=for_ms > limits.signal_ms)
        elif held and each.order in tempo.flickers and for_ms <= limits.dropout_ms:
            cost += odds.FLICKER
        elif held and each.lift_order in tempo.fallen and each.t_ms >= account.plies[-1].landing.lifted_ms:
            scrambled = account.plies[-1].lift_order in tempo.fallen  # one of the lifts that came together was a move
            cost += odds.KNOCKED_OVER + (tempo.of_holding(for_ms) if scrambled else 0)
        elif held and _was_cleared(tempo, account, each, signalled_ms):
            cost += odds.SIGNAL
        else:
            first = own and not moving
            cost += _of_finishing(tempo, account, each, for_ms, first)
            moving = moving or (first and each.lifted_ms >= account.plies[-1].landing.lifted_ms)
    return cost


def _of_finishing(tempo: Tempo, account: Account, piece: Loose, for_ms: int, may_move: bool) -> int:
    """A piece makes the next move, or is its victim, or else has to go back."""
    position, held, last = account.position, piece.at == NOWHERE, account.plies[-1].landing
    cost, strayed = odds.DROPOUT, sum([_of_straying(position, piece, each) for each in piece.passed]) if held else 0
    if held and for_ms >= tempo.limits.rest_ms and piece.lifted_ms < last.lifted_ms:  # it has sat out a whole move
        return odds.TOUCHED + odds.MEANWHILE + tempo.of_holding(for_ms) + strayed
    if may_move:
        cost = odds.QUIET_MOVE + tempo.of_the_order(account, piece.lifted_ms, NEVER if held else piece.t_ms, ())
        cost += tempo.of_showing_early(account, piece)
    elif held and piece.piece.isupper() != position.turn:
        takers = position.board.attackers_mask(position.turn, piece.origin)
        if any(takers >> each.origin & 1 for each in account.loose if each.at == NOWHERE):
            return odds.EXCHANGE + strayed  # the wait is charged to the piece that takes it
        just_moved = piece.origin == account.plies[-1].move.to_square and for_ms <= tempo.limits.centring_ms
        cost = odds.EXCHANGE if takers else odds.CENTRED if just_moved else cost
    if held:
        return min(cost, odds.DROPOUT) + tempo.of_holding(for_ms) + strayed
    if _is_half_made(position, piece):
        return cost
    cost += of_the_way(piece, piece.at)
    if for_ms <= tempo.limits.slide_ms:
        return min(cost + odds.PAUSE + _of_straying(position, piece, piece.at), odds.DROPOUT + odds.MISPLACED)
    resting = of_resting(tempo, account, piece)
    cost = cost + resting if resting == odds.RELEASED else odds.DROPOUT + resting
    return cost + odds.STILL_ASTRAY * (for_ms > tempo.limits.disorder_ms)


def _is_half_made(position: Position, piece: Loose) -> bool:
    """The rook in castling, and the victim of a capture en passant, may take their time."""
    if piece.piece in "Pp":
        return piece.at == position.board.ep_square and position.allows(chess.Move(piece.origin, piece.at))
    castlings = filter(None, map(position.castling, position.castlings() if piece.piece in "Kk" else ()))
    return any((each.king_from, each.king_to) == (piece.origin, piece.at) for each in castlings)


def _of_signalling(account: Account, overdue: bool) -> int:
    kings = {account.squares.find(king) for king in "Kk"}
    if kings <= {*CENTRE}:
        return odds.SIGNAL
    if kings <= {NOWHERE, *CENTRE} and not overdue:
        return odds.SIGNAL + odds.SLOW_HAND
    return odds.HALF_A_SIGNAL + (odds.DROPOUT + odds.STILL_ASTRAY) * overdue


def _was_cleared(tempo: Tempo, account: Account, piece: Loose, signalled_ms: int) -> bool:
    """To make room for a king. If its square filled again as soon as after a dropout, it was only nudged."""
    if piece.origin not in CENTRE or signalled_ms - piece.t_ms >= tempo.limits.disorder_ms:
        return False
    back_ms = piece.t_ms + tempo.limits.dropout_ms
    return not any(each.at == piece.origin and each.t_ms <= back_ms for each in account.loose)


def _may_signal(tempo: Tempo, piece: Loose) -> bool:
    return piece.at in CENTRE and piece.piece in "Kk" and piece.t_ms > tempo.pressed_ms


def _of_straying(position: Position, piece: Loose, square: chess.Square) -> int:
    """By whether that square can be on the piece's way."""
    reach = position.board.attacks_mask(piece.origin)
    if piece.piece in "Pp":
        ahead = chess.shift_up if piece.piece == "P" else chess.shift_down
        reach = ahead(1 << piece.origin) | ahead(ahead(1 << piece.origin))
    if reach >> square & 1 or piece.released:
        return 0
    return odds.GRAZE if reach & chess.BB_KING_ATTACKS[square] else odds.DETOUR
