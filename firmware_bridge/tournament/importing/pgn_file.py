"""Pairings as PGN tags.

python-chess is not used here: it passes over a tag that it cannot read and counts no lines, and a lost `Black` tag
would turn a game into a bye without a word.
"""

import re

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.listing import MAX_PAIRINGS, Listing, too_many
from firmware_bridge.tournament.sheet import tidy
from firmware_bridge.wording.language import N_

_QUOTE = '["“”„]'
_SPACE = r"[^\S\n]*"
# A value ends at the first quotation mark before a bracket, because many programs do not escape those inside it.
_TAG = rf"\[{_SPACE}(?P<name>\w+){_SPACE}{_QUOTE}(?P<value>(?:(?!{_QUOTE}{_SPACE}\[).){{0,2000}}?){_QUOTE}{_SPACE}\]"
_COMMENT = r"(?P<comment>\{[^}]*\}|;.*|^[%#].*)"
_TOKEN = re.compile(rf"{_TAG}|{_COMMENT}|(?P<broken>[\[{{])|[^\s\[{{;]+", re.MULTILINE)
_FIRST_TAG = re.compile(rf"^{_SPACE}\[{_SPACE}\w+{_SPACE}{_QUOTE}", re.MULTILINE)
_PLAYER_TAGS = {"": "", "elo": "_rating", "title": "_title", "fideid": "_id", "team": "_team"}
_KEYS = {
    "event": "event",
    "site": "site",
    "date": "date",
    "round": "round",
    "board": "table",
    "section": "section",
    "timecontrol": "time_control",
} | {color + tag: color + key for color in ("white", "black") for tag, key in _PLAYER_TAGS.items()}


def recognises(text: str) -> bool:
    return _FIRST_TAG.search(text) is not None


def read(text: str) -> Listing:
    games: list[tuple[int, dict[str, str]]] = []
    line, counted, in_tags = 1, 0, False
    for token in _TOKEN.finditer(text):
        line += text.count("\n", counted, token.start())
        counted = token.start()
        if token["broken"] == "{":
            raise EventError(N_("A comment opens here and never closes."), line)
        if token["broken"]:
            raise EventError(N_('This tag cannot be read. A tag looks like [White "Name"].'), line)
        if token["name"]:
            name = token["name"].lower()
            if not in_tags or (name in games[-1][1] and _is_whole(games[-1][1])):  # some files have no movetext
                if len(games) == MAX_PAIRINGS:
                    raise too_many(line)
                games.append((line, {}))
            value = tidy(re.sub(r'\\([\\"])', r"\1", token["value"]))
            if games[-1][1].setdefault(name, value) != value and name in _KEYS:
                raise EventError(N_("The game has two {tag} tags."), line, tag=token["name"])
        in_tags = bool(token["name"]) or (in_tags and bool(token["comment"]))
    listing = Listing("pgn")
    for line, tags in games:
        listing.add(line, _values(line, tags))
    return listing


def _is_whole(tags: dict[str, str]) -> bool:
    return "white" in tags and "black" in tags


def _values(line: int, tags: dict[str, str]) -> dict[str, str]:
    for color in ("White", "Black"):
        if color.lower() not in tags:
            raise EventError(N_("The game that starts here has no {tag} tag."), line, tag=color)
    return {_KEYS[name]: value for name, value in tags.items() if name in _KEYS}
