"""A round's pairings as they stand: the imported ones, with the arbiters' repairs applied."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from firmware_bridge.model.inputs import Pairing, Player
from firmware_bridge.tournament.model import TableEntry

_SAME_PERSON = 0.6
"""How alike two spellings of one name are at least: Munoz, A and Muñoz, Ana score 0.8."""


class Repaired(NamedTuple):
    pairing: Pairing
    imported: Pairing
    """The row of the file that it comes from. Further games share their first game's."""
    swapped: bool
    """True if the colours are the reverse of the file's."""


def repaired(imported: Iterable[Pairing], entries_of: Callable[[str], Sequence[TableEntry]]) -> Iterator[Repaired]:
    """Each pairing, followed by its further games. `entries_of` gives those that are in effect for a pairing's id."""
    for row in imported:
        entries = entries_of(row.id)
        if not entries:
            yield Repaired(row, row, False)
            continue
        names = {each.was: each.name for each in entries if each.action == "edit-name"}
        white, black = (replace(each, name=names.get(each.name, each.name)) for each in (row.white, row.black))
        swapped = _swaps(entries)
        yield Repaired(_seated(row, white, black, swapped), row, swapped)
        for leg, added in enumerate((each for each in entries if each.action == "add-game"), 2):
            assert added.other is not None
            swapped ^= added.reverse ^ _swaps(entries_of(added.other))
            yield Repaired(replace(_seated(row, white, black, swapped), id=added.other, leg=leg), row, swapped)


def _swaps(entries: Iterable[TableEntry]) -> bool:
    return sum(each.action == "swap-colors" for each in entries) % 2 == 1


def _seated(row: Pairing, white: Player, black: Player, swapped: bool) -> Pairing:
    return replace(row, white=black, black=white) if swapped else replace(row, white=white, black=black)


def keeps_its_colors(old: Pairing, new: Pairing) -> bool:
    """Whether a swap of colours is still wanted after an import.

    It is not if the file has been mended to swap them itself, or now has two other players at that table.
    """

    def alike(one: Player, other: Player) -> float:
        return SequenceMatcher(None, one.name.casefold(), other.name.casefold()).ratio()

    straight = alike(old.white, new.white), alike(old.black, new.black)
    crossed = alike(old.white, new.black), alike(old.black, new.white)
    return sum(straight) >= sum(crossed) and max(straight) >= _SAME_PERSON
