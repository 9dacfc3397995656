"""Asks the Laws what a turn's handling obliges, giving the player the benefit of any doubt about its order."""

from collections.abc import Sequence

from msgspec import Struct

from firmware_bridge.handling.kinds import Handling, Meaning
from firmware_bridge.laws.duty import Contact, Obligation, obligation
from firmware_bridge.laws.position import Position

_MOST_EVIDENCE = 24


class Bond(Struct, frozen=True):
    """Touches in order, and what they oblige. The duty's `cause` indexes them."""

    touches: list[Handling]
    duty: Obligation

    @property
    def cause(self) -> Handling:
        assert self.duty.cause is not None
        return self.touches[self.duty.cause]


def bond(position: Position, evidence: Sequence[Handling], scan_ms: int, castled: bool = False) -> Bond:
    """Two own lifts, or two of the enemy's, within one scan have no known order: either order's moves are permitted."""
    touches = _in_order(position, evidence, scan_ms)
    contacts = [_contact(each, castled) for each in touches]
    duty = obligation(position, contacts)
    for index in range(len(touches) - 1):
        first, second = touches[index], touches[index + 1]
        if _unordered(first, second, scan_ms) and first.color == second.color:
            swapped = [*contacts[:index], contacts[index + 1], contacts[index], *contacts[index + 2 :]]
            others = [move for move in obligation(position, swapped).permitted if move not in duty.permitted]
            duty = duty._replace(permitted=duty.permitted + others)
    return Bond(touches, duty)


def firm_bond(position: Position, evidence: Sequence[Handling], scan_ms: int, castled: bool = False) -> Bond:
    return bond(position, [each for each in evidence if each.binds], scan_ms, castled)


def distinct(evidence: list[Handling]) -> list[Handling]:
    """Only the first of like touches can matter."""
    if len(evidence) < 2:
        return evidence
    firsts: dict[object, Handling] = {}
    for each in evidence:
        firsts.setdefault((each.move is None, each.square, each.piece, each.binds, each.meaning is Meaning.BRIEF), each)
    ranked = sorted(firsts.values(), key=lambda each: not each.binds)[:_MOST_EVIDENCE]
    return sorted(ranked, key=lambda each: each.t_ms)


def _in_order(position: Position, evidence: Sequence[Handling], scan_ms: int) -> list[Handling]:
    """By time; but where it is unclear which came first, the player's own piece did (Article 4.3.3)."""
    ordered = sorted(evidence, key=lambda each: each.t_ms)
    for index in range(len(ordered) - 1):
        first, second = ordered[index], ordered[index + 1]
        if _unordered(first, second, scan_ms) and first.color != position.turn == second.color:
            ordered[index : index + 2] = second, first
    return ordered


def _unordered(first: Handling, second: Handling, scan_ms: int) -> bool:
    lifts = first.move is None and second.move is None and first.square != second.square
    return lifts and abs(second.t_ms - first.t_ms) < scan_ms


def _contact(handling: Handling, castled: bool) -> Contact:
    origin = None if handling.move is None else handling.move.from_square
    return Contact(handling.square, handling.piece, origin, incidental=handling.span_ms is None and not castled)
