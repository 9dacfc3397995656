"""Article 4: which moves a player may make, given what he has touched and released in this turn."""

from collections.abc import Sequence
from typing import NamedTuple

import chess

from firmware_bridge.laws.position import Position, letter, on_last_rank
from firmware_bridge.laws.rule_book import RELEASE_RULES, Rule


class Contact(NamedTuple):
    """A piece touched on `square`, or with `origin` released there. Adjustments and accidents are left out."""

    square: chess.Square
    piece: str
    origin: chess.Square | None = None
    incidental: bool = False
    """Lifted only to play a move. It binds like any touch, but does not decide which rule is cited."""


class Obligation(NamedTuple):
    """With no `rule` the player is free, and `permitted` is every legal move (Article 4.5)."""

    permitted: list[chess.Move]
    rule: Rule | None = None
    cause: int | None = None
    """The index of the contact that binds."""


def obligation(position: Position, contacts: Sequence[Contact]) -> Obligation:
    """Take the contacts in order. Each may narrow the duty so far, and none can lift it."""
    legal = position.legal_moves()
    duty = Obligation(legal)
    for index, contact in enumerate(contacts):
        if contact.origin is not None:
            later = Obligation(moves_fixed_by(position, contact, duty.permitted), _release_rule(position, contact))
            final = duty.rule in (Rule.KING_RELEASED, Rule.PROMOTION_PIECE)
            if later.permitted and not final and _narrows(later, duty):
                duty = later._replace(cause=index)
        elif duty.rule not in RELEASE_RULES:
            touches = [(at, each) for at, each in enumerate(contacts[: index + 1]) if each.origin is None]
            later = _touch_duty(position, legal, touches)
            if later.rule and (not duty.rule or set(later.permitted) <= set(duty.permitted)):
                duty = later
    return duty


def _narrows(release: Obligation, duty: Obligation) -> bool:
    return duty.rule not in RELEASE_RULES or len(release.permitted) < len(duty.permitted)


def moves_fixed_by(position: Position, release: Contact, moves: Sequence[chess.Move]) -> list[chess.Move]:
    """Those of the moves that leave the piece where it was released, as the move or a part of it (Article 4.7)."""
    pawn = letter(chess.PAWN, position.turn)

    def keeps(move: chess.Move) -> bool:
        if castling := position.castling(move):
            # A rook that goes first rules castling out (Article 4.4.2), but in Chess960 that is common practice.
            by_rook = position.board.chess960 and (castling.rook_from, castling.rook_to) == where
            return by_rook or (castling.king_from, castling.king_to) == where
        if (move.from_square, move.to_square) != where:
            return False
        return not move.promotion or release.piece in (pawn, letter(move.promotion, position.turn))

    where = (release.origin, release.square)
    return [move for move in moves if keeps(move)]


def _release_rule(position: Position, release: Contact) -> Rule:
    assert release.origin is not None
    lifted = position.squares[release.origin]
    if lifted != release.piece and on_last_rank(release.square, position.turn):
        return Rule.PROMOTION_PIECE
    return (
        Rule.KING_RELEASED
        if lifted in "Kk" and chess.square_distance(release.origin, release.square) > 1
        else Rule.RELEASED
    )


def _touch_duty(position: Position, legal: list[chess.Move], touches: list[tuple[int, Contact]]) -> Obligation:
    own = [(at, each) for at, each in touches if each.piece.isupper() == position.turn]
    enemy = [(at, each) for at, each in touches if each.piece.isupper() != position.turn]
    king_at, rook_at = _castling_pair(position, own)

    binding = next(((at, moves) for at, each in touches if (moves := _moves_of(position, legal, each))), None)
    if king_at is not None and rook_at is not None and king_at < rook_at and (not binding or binding[0] >= king_at):
        by_index = dict(touches)
        if duty := _king_then_rook(position, legal, by_index[king_at], by_index[rook_at]):
            return duty._replace(cause=king_at)
        # The king cannot move, and then the rook does not bind (Article 4.4.3).
        rook = by_index[rook_at].square
        return _touch_duty(position, legal, [(at, each) for at, each in touches if each.square != rook])
    if binding is None:
        return Obligation(legal)

    cause, permitted = binding
    if own and enemy:
        mover, victim = own[0][1].square, enemy[0][1].square
        if captures := [move for move in legal if move.from_square == mover and position.victim(move) == victim]:
            plain = len(captures) == len(permitted) and (own[0][1].incidental or enemy[0][1].incidental)
            if not plain:
                return Obligation(captures, Rule.ONE_OF_EACH, cause)
    deliberate = {at: each for at, each in touches if not each.incidental}
    if cause in (king_at, rook_at) and king_at in deliberate and rook_at in deliberate:
        return Obligation(permitted, Rule.ROOK_THEN_KING, cause)
    if len({each.piece.isupper() for each in deliberate.values()}) == 2:
        return Obligation(permitted, Rule.ONE_OF_EACH, cause)
    return Obligation(permitted, Rule.OWN_PIECE if cause in dict(own) else Rule.ENEMY_PIECE, cause)


def _moves_of(position: Position, legal: list[chess.Move], touch: Contact) -> list[chess.Move]:
    """An own piece's moves, or the captures of an enemy piece. Castling is a king move, never a rook's."""
    if touch.piece.isupper() == position.turn:
        return [move for move in legal if move.from_square == touch.square]
    return [move for move in legal if position.victim(move) == touch.square]


def _castling_pair(position: Position, own: list[tuple[int, Contact]]) -> tuple[int | None, int | None]:
    """When the king and a rook were first touched, if they stand where castling could have been meant."""
    corner = chess.A1 if position.turn else chess.A8
    if position.board.chess960:
        kings = list(range(corner, corner + 8))
        rooks = list(chess.scan_forward(position.board.clean_castling_rights()))
    else:
        kings, rooks = [corner + 4], [corner, corner + 7]
    king_at = next((at for at, each in own if each.piece in "Kk" and each.square in kings), None)
    rook_at = next((at for at, each in own if each.piece in "Rr" and each.square in rooks), None)
    return king_at, rook_at


def _king_then_rook(position: Position, legal: list[chess.Move], king: Contact, rook: Contact) -> Obligation | None:
    king_moves = _moves_of(position, legal, king)
    for move in king_moves:
        castling = position.castling(move)
        if castling and castling.rook_from == rook.square:
            return Obligation([move], Rule.KING_THEN_ROOK)
    return Obligation(king_moves, Rule.CASTLING_ILLEGAL) if king_moves else None
