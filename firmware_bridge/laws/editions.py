"""Article numbers by edition. The code cites 2023's throughout."""

from firmware_bridge.model.settings import Rules

# Only Article 4 is renumbered: we have no checked source for the rest of the 2001 text.
_IN_2001 = {
    "4.2.1": "4.2",
    "4.3.1": "4.3a",
    "4.3.2": "4.3b",
    "4.3.3": "4.3c",
    "4.4.1": "4.4a",
    "4.4.2": "4.4b",
    "4.4.3": "4.4c",
    "4.4.4": "4.7",
    "4.7.2": "4.7",
    "4.8": "4.6",
}
_IN_2023 = {old: new for new, old in _IN_2001.items() if old != "4.7"}


def cite(article: str, rules: Rules) -> str:
    return _IN_2001.get(article, article) if rules == "fide-2001" else article


def modern(article: str) -> str:
    """The 2023 number of an article cited in either edition."""
    return _IN_2023.get(article, article)
