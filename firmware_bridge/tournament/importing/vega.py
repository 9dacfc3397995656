"""Vega's SortedPairs.txt: a line for each player, in the order of their names, so that every game stands twice."""

import re

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.listing import MAX_VALUE_CHARS, Listing, RawPairing
from firmware_bridge.tournament.importing.titles import Titles
from firmware_bridge.tournament.sheet import tidy
from firmware_bridge.wording.language import N_

_MARK = re.compile(r"plays\s+with\s+(?:white|black)\s+VS", re.IGNORECASE)
_LINE = re.compile(r"(.+?) ?plays with (white|black) VS (.+?) ?in board ?([0-9]+)", re.IGNORECASE)
_LICENCE = re.compile(r"^\(copy licensed to[^)]*\) ?")


def recognises(text: str) -> bool:
    return _MARK.search(text) is not None


def read(text: str) -> Listing:
    listing, titles = Listing("vega"), Titles()
    seen: dict[tuple[str, str], RawPairing] = {}
    for line, written in enumerate(text.split("\n"), 1):
        if not (said := written and tidy(written)[: 2 * MAX_VALUE_CHARS]):
            continue
        if found := _LINE.fullmatch(said):
            white, black = (found[1], found[3]) if found[2].lower() == "white" else (found[3], found[1])
            values = {"event": titles.event, "round": titles.round, "table": found[4], "white": white, "black": black}
            first = seen.get((titles.round, found[4]))
            if first is None or not _is_other_side(first, values):
                seen[titles.round, found[4]] = listing.add(line, values)
        elif _MARK.search(said):
            raise EventError(N_("This line is cut short, or has been changed."), line)
        else:
            titles.take(_LICENCE.sub("", said), may_name_event=not seen)
    return listing


def _is_other_side(first: RawPairing, values: dict[str, str]) -> bool:
    """A long name may be cut shorter in one column than in the other. The first line gets the longer spelling."""
    spellings = {color: sorted((first.get(color), values[color]), key=len) for color in ("white", "black")}
    if not all(longer.startswith(shorter) for shorter, longer in spellings.values()):
        return False
    first.values |= {color: longer for color, (_, longer) in spellings.items()}
    return True
