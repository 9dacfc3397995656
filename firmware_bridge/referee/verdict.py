"""Asks the laws what graded evidence obliges, giving the player the benefit of any doubt about its order."""

from collections.abc import Sequence

import chess

from firmware_bridge.laws.duty import RELEASE_ARTICLES, Handling, Obligation, obligation
from firmware_bridge.laws.position import Position
from firmware_bridge.model.records import Evidence, Values


def duty_from(position: Position, touches: Sequence[Evidence], scan_ms: int, castled: bool = False) -> Obligation:
    """Two own lifts, or two of the enemy's, within one scan have no known order: either order's moves are permitted."""
    handlings = [_handling(each, castled) for each in touches]
    duty = obligation(position, handlings)
    for index in range(len(touches) - 1):
        first, second = touches[index], touches[index + 1]
        if _unordered(first, second, scan_ms) and first.piece.isupper() == second.piece.isupper():
            swapped = [*handlings[:index], handlings[index + 1], handlings[index], *handlings[index + 2 :]]
            others = [move for move in obligation(position, swapped).permitted if move not in duty.permitted]
            duty = duty._replace(permitted=duty.permitted + others)
    return duty


def in_order(position: Position, touches: Sequence[Evidence], scan_ms: int) -> list[Evidence]:
    """By time; but where it is unclear which came first, the player's own piece did (Article 4.3.3)."""
    ordered = sorted(touches, key=lambda each: each.at)
    for index in range(len(ordered) - 1):
        first, second = ordered[index], ordered[index + 1]
        if _unordered(first, second, scan_ms) and first.piece.isupper() != position.turn == second.piece.isupper():
            ordered[index : index + 2] = second, first
    return ordered


def _unordered(first: Evidence, second: Evidence, scan_ms: int) -> bool:
    lifts = first.action == second.action == "lift" and first.square != second.square
    return lifts and abs(round((second.at - first.at) * 1000)) < scan_ms


def _handling(evidence: Evidence, castled: bool) -> Handling:
    origin = chess.parse_square(evidence.move[:2]) if evidence.move else None
    incidental = evidence.duration is None and not castled
    return Handling(chess.parse_square(evidence.square), evidence.piece, origin, incidental)


def played(position: Position, san: str) -> str:
    """A move as prose names it: Black's have three dots."""
    return san if position.turn else f"...{san}"


def describe(position: Position, touches: Sequence[Evidence], duty: Obligation) -> tuple[str, Values]:
    """The key and values that say what was sensed and what follows from it."""
    assert duty.cause is not None
    cause = touches[duty.cause]
    values: Values = {"piece": cause.piece, "square": cause.square, "moves": sans(position, duty.permitted)}
    if cause.duration is not None:
        values["seconds"] = cause.duration
    if duty.article in RELEASE_ARTICLES:
        values["duty"] = "castle" if duty.article == "4.7.2" else "stay"
        return "pressed" if cause.confidence == "certain" else "released", values

    own = cause.piece.isupper() == position.turn
    partner = _partner(touches, duty, position)
    values["duty"] = {"4.4.1": "castle", "4.4.3": "king"}.get(duty.article or "", "move" if own else "capture")
    if partner is None:
        return "lifted" if cause.duration is not None else "handled", values
    if duty.article == "4.3.3":
        values["duty"] = "take"
    return "lifted-both", values | {"other": partner.piece, "other_square": partner.square}


def _partner(touches: Sequence[Evidence], duty: Obligation, position: Position) -> Evidence | None:
    """The second piece of a duty that two touches make: the rook to castle with, or the other half of a capture."""
    assert duty.cause is not None
    cause, later = touches[duty.cause], [each for each in touches[duty.cause + 1 :] if each.action == "lift"]
    if duty.article in ("4.4.1", "4.4.3"):
        return next((each for each in later if each.piece == ("R" if position.turn else "r")), None)
    other = next((each for each in later if each.piece.isupper() != cause.piece.isupper()), None)
    if duty.article != "4.3.3" or other is None:
        return None
    pair = {chess.parse_square(cause.square), chess.parse_square(other.square)}
    return other if all({move.from_square, position.victim(move)} == pair for move in duty.permitted) else None


def sans(position: Position, moves: Sequence[chess.Move]) -> list[str]:
    return [position.after(move).san for move in moves]
