"""What the doctor concludes."""

from collections.abc import Callable
from typing import Literal

import msgspec

Level = Literal["ok", "note", "warn", "fail"]
"""`warn` may spoil the refereeing, and `fail` prevents it."""

Translate = Callable[[str], str]


class Check(msgspec.Struct, frozen=True):
    check: str
    """What was looked at. These names are fixed, for programs."""
    level: Level
    message: str
    cure: str = ""
