"""Findings about the equipment: a link that is down, a square that flickers."""

import chess

from firmware_bridge.model.records import Finding, Values
from firmware_bridge.referee.clerk import Clerk, Draft
from firmware_bridge.touches.sensors import NEVER
from firmware_bridge_drivers.readings import Gap

_OUTAGES = ("lost", "silent")
"""Causes that someone must go and mend. After the others the position is simply asked for again."""


class Health:
    def __init__(self, clerk: Clerk) -> None:
        self._clerk = clerk
        self._link_due_ms = self.due_ms = NEVER
        self._reported: set[int] = set()

    def link_down(self, gap: Gap) -> None:
        clerk = self._clerk
        known = next(iter(clerk.active("link")), None)
        values: Values = {"cause": gap.cause, "detail": gap.detail}
        if known is None or (gap.cause in _OUTAGES and known.values != values):
            known = clerk.file(Draft("link", "link", values), known)
        if gap.cause in _OUTAGES and not (known.alert or known.muted):
            self._link_due_ms = min(self._link_due_ms, clerk.now_ms + clerk.limits.link_alert_ms)
        self._schedule()

    def link_up(self) -> None:
        self._link_due_ms = NEVER
        for finding in self._clerk.active("link", "sensor-fault"):
            if finding.kind == "link" or not self._reported:
                self._clerk.close(finding)
        self._schedule()

    def flickers(self, square: chess.Square) -> None:
        if square not in self._reported:
            self._reported.add(square)
            self._clerk.file(
                Draft("sensor-fault", "flicker", {"square": chess.SQUARE_NAMES[square]}), self._fault(square)
            )
            self._schedule()

    def _fault(self, square: chess.Square) -> Finding | None:
        """A square has one finding in a game, however often it relapses."""
        name, findings = chess.SQUARE_NAMES[square], self._clerk.ledger.game.findings.values()
        return next((each for each in findings if each.kind == "sensor-fault" and each.values["square"] == name), None)

    def check(self) -> bool:
        """Returns whether a square has recovered."""
        clerk, faulty = self._clerk, self._clerk.sensors.faulty
        if self._link_due_ms <= clerk.now_ms:
            self._link_due_ms = NEVER
            for finding in clerk.active("link"):
                clerk.file(Draft("link", "link", finding.values, alert=True, ply=finding.ply), finding)
        recovered = sorted(square for square in self._reported if faulty.get(square, 0) <= clerk.now_ms)
        for square in recovered:
            self._reported.remove(square)
            faulty.pop(square, None)
            clerk.write_motions(clerk.touch_log.catch_up(square))
            if (fault := self._fault(square)) is not None and fault.active:
                clerk.close(fault)
        self._schedule()
        return bool(recovered)

    def _schedule(self) -> None:
        faulty, now_ms = self._clerk.sensors.faulty, self._clerk.now_ms
        self.due_ms = min([self._link_due_ms, *(faulty.get(square, now_ms) for square in self._reported)])
