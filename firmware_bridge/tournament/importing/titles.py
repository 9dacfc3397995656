"""What the lines round a list of pairings say: the event, the section, the round and its date."""

import re
from dataclasses import dataclass

from firmware_bridge.tournament.importing.columns import ROUND_WORDS, SECTION_WORDS
from firmware_bridge.tournament.importing.dates import pgn_date
from firmware_bridge.tournament.importing.listing import MAX_VALUE_CHARS
from firmware_bridge.tournament.sheet import words

_ROUND = ROUND_WORDS.replace(" ", "|")
_SECTION = SECTION_WORDS.replace(" ", "|")
_ORDINAL = r"\.?[ªºa°]|st|nd|rd|th|\.|[eè]re|[eè]me|e|-?й|(?= тур)"
_ROUND_PHRASE = re.compile(
    rf"\b(?:{_ROUND})\W{{0,3}}(?:n[oº°r]\W{{0,2}})?(?P<after>[0-9]{{1,3}})\b(?![:/.-][0-9])"
    rf"|(?<![\w./:])(?P<before>[0-9]{{1,2}})(?:{_ORDINAL}) ?(?:{_ROUND})(?:а|\b)",
    re.IGNORECASE,
)
# "Points after round 2" and "Next round: 4" are about another round than the list's.
_OTHER_ROUND = re.compile(
    r"\b(?:after|next|nach|nächste|après|prochaine|dopo|prossimo|após|tras|después|próxima|после)\W+(?:\w+\W+){0,2}$",
    re.IGNORECASE,
)
_SECTION_TITLE = re.compile(rf"(?:{_SECTION})\W+\S+( \S+)?|\S+ (?:{_SECTION})", re.IGNORECASE)
_NO_TITLE = re.compile(
    r"https?:|www\.|chess-results|^sep=|^#|^(?:last update|generated|printed|exported|created|date\b)", re.IGNORECASE
)
_LIST_WORDS = words(
    "pairing pairings results board boards team and list of for the emparejamientos resultados de la por tablero "
    "paarungen paarungsliste auslosung ergebnisse brettpaarungen der appariements résultats abbinamenti risultati del "
    "emparceiramento emparceiramentos emparelhamento da пары жеребьёвка результаты"
)


@dataclass
class Titles:
    event: str = ""
    section: str = ""
    round: str = ""
    date: str = ""

    def take(self, text: str, may_name_event: bool = True) -> None:
        text = text[:MAX_VALUE_CHARS]
        phrases = list(_ROUND_PHRASE.finditer(text))
        own = next((each for each in phrases if not _OTHER_ROUND.search(text, 0, each.start())), None)
        if own is not None:
            self.round, self.date = own["after"] or own["before"], pgn_date(text[own.end() :])
        elif phrases:
            return
        name = _without_list_words(text[: own.start()] if own else text)
        if _SECTION_TITLE.fullmatch(name):
            self.section = name
        elif may_name_event and any(map(str.isalpha, name)) and not _NO_TITLE.search(text):
            self.event = name if name.startswith(self.event) else self.event  # a page's own title may be cut short


def names_a_round(text: str) -> bool:
    return _ROUND_PHRASE.search(text[:MAX_VALUE_CHARS]) is not None


def _without_list_words(text: str) -> str:
    """Of "Spring Open: Pairings for", only the event's name is left."""
    parts = text.split()
    while parts and words(parts[-1]) <= _LIST_WORDS:
        parts.pop()
    return " ".join(parts).rstrip(":,;-–")
