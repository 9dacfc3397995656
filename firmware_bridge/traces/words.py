"""The words of a trace line. Each function raises ValueError with a cause that a person can act on."""

import re
from collections.abc import Sequence
from typing import TypeVar

MAX_SECONDS = 10**12
"""Far above a Unix time, and low enough that a float still holds every millisecond."""

_BEFORE_COMMENT = re.compile(r'(?:[^"#]++|"(?:[^"\\]++|\\.)*+"?)*+')
_Word = TypeVar("_Word", bound=str)


def without_comment(line: str) -> str:
    """A `#` inside a JSON string is text."""
    if '"' not in line:
        return line.partition("#")[0]
    found = _BEFORE_COMMENT.match(line)
    return found[0] if found else line


def quoted(word: str) -> str:
    """A user's word, short and harmless enough for a message."""
    return repr(word if len(word) <= 40 else word[:37] + "...")


def milliseconds(word: str) -> int:
    """Seconds with a decimal point or comma. `float` alone would let in nan, inf, signs and 1_000."""
    number = word.replace(",", ".")
    if not (number.replace(".", "", 1).isdigit() and number.isascii()):
        raise ValueError(f"{quoted(word)} is no time; write seconds, 0 or more, such as 12.5")
    seconds = float(number)
    if seconds > MAX_SECONDS:
        raise ValueError(f"the time {quoted(word)} is over the limit of {MAX_SECONDS:,} seconds")
    return round(seconds * 1000)


def choice(word: str, choices: Sequence[_Word], keyword: str) -> _Word:
    """The one of `choices` that `word`, found after `keyword`, spells in any letter case."""
    wanted = word.lower()
    for each in choices:
        if each == wanted:
            return each
    given = f", not {quoted(word)}" if word else ""
    raise ValueError(f"'{keyword}' takes {listed(choices)}{given}")


def listed(choices: Sequence[str]) -> str:
    return choices[0] if len(choices) == 1 else f"{', '.join(choices[:-1])} or {choices[-1]}"
