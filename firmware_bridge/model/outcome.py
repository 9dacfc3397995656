"""How a game ended, whether the board showed it or an arbiter entered it."""

from typing import Self

import msgspec

from firmware_bridge.model.inputs import AnyScore, Termination
from firmware_bridge.model.records import Result, Ruled


class Outcome(msgspec.Struct, frozen=True):
    score: AnyScore
    termination: Termination | None
    reason: str
    """As in a `result` record."""
    t: float
    entry: str | None = None
    """The id of the entry that gave it."""
    arbiter: str = ""

    @classmethod
    def of_result(cls, result: Result) -> Self:
        """The kings' signal gives a score, and does not say how it came about."""
        termination: Termination | None = None if result.reason in ("kings", "arbiter") else "normal"
        return cls(result.result, termination, result.reason, result.t)

    @classmethod
    def of_entry(cls, entry: Ruled) -> Self:
        score = entry.score or entry.result
        assert score is not None
        return cls(score, entry.termination, "arbiter", entry.t, entry.id, entry.arbiter)
