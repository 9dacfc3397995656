"""Checks a claim of repetition or of fifty moves (Articles 9.2 to 9.4) against a game's record."""

from collections.abc import Iterable

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.laws.position import Position, repetition_key
from firmware_bridge.laws.rule_book import Rule, RuleBook
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.inputs import Color


class DrawClaim(msgspec.Struct, frozen=True):
    valid: bool
    article: str | None
    """9.2 or 9.3 if the position bears the claim out, even where a touch has lost it."""
    plies: tuple[int, ...]
    """The plies after which the position stood; 0 is the start. A declared move counts as the next ply."""
    halfmoves: int
    """Plies since the last capture or pawn move."""
    touched: bool
    """The claimant has already touched a piece, which loses the claim for this move (Article 9.4)."""
    claimant: Color


def examine_draw_claim(game: GameLedger, declared_move: str | None = None, in_hand: Iterable[str] = ()) -> DrawClaim:
    """Only the player to move may claim. `declared_move` is UCI or English SAN; `in_hand` names lifted squares."""
    if game.start is None or game.fen is None or game.turn is None:
        raise InputError("no game has begun on this board")
    fens = [game.start.fen, *(move.fen for move in game.moves)]
    if declared_move:
        position = Position.from_fen(game.fen, game.start.chess960)
        move = position.parse(declared_move)
        if move is None:
            raise InputError(f"{declared_move!r} is no legal move in this position")
        fens.append(position.after(move).fen())
    plies = tuple(ply for ply, fen in enumerate(fens) if repetition_key(fen) == repetition_key(fens[-1]))
    halfmoves = int(fens[-1].split()[4])
    article = RuleBook().cite(Rule.REPETITION if len(plies) >= 3 else Rule.FIFTY_MOVES if halfmoves >= 100 else None)
    touched = game.duty is not None or 0 < len(list(in_hand)) <= 2  # more than a capture needs were knocked over
    return DrawClaim(article is not None and not touched, article, plies, halfmoves, touched, game.turn)
