"""Findings about the equipment: a link that is down, a square that flickers."""

import chess

from firmware_bridge.model.records import Values
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER
from firmware_bridge_drivers.readings import Gap

_OUTAGES = ("lost", "silent")
"""Causes that someone must go and mend. After the others the position is simply asked for again."""


class EquipmentMonitor:
    def __init__(self, out: RecordWriter, sensors: Sensors, due: Deadlines) -> None:
        self._out, self._sensors, self._history, self._due = out, sensors, sensors.history, due
        self._link_due_ms = NEVER
        self._reported: set[chess.Square] = set()

    def link_down(self, gap: Gap) -> None:
        known = next(iter(self._out.active("link")), None)
        values: Values = {"cause": gap.cause, "detail": gap.detail}
        if known is None or (gap.cause in _OUTAGES and known.values != values):
            known = self._out.file(Draft("link", Cause.LINK, values), known)
        if gap.cause in _OUTAGES and not (known.alert or known.muted):
            self._link_due_ms = min(self._link_due_ms, self._due.now_ms + self._history.limits.link_alert_ms)
        self._schedule()

    def link_up(self) -> None:
        self._link_due_ms = NEVER
        for finding in self._out.active("link", "sensor-fault"):
            if finding.kind == "link" or not self._reported:
                self._out.close(finding)
        self._schedule()

    def flickers(self, square: chess.Square) -> None:
        if square not in self._reported:
            self._reported.add(square)
            draft = Draft("sensor-fault", Cause.FLICKER, {"square": chess.SQUARE_NAMES[square]})
            self._out.file(draft, self._out.sensor_fault(square))
            self._schedule()

    def check(self) -> bool:
        """Returns whether a square has recovered."""
        out, now_ms = self._out, self._due.now_ms
        if self._link_due_ms <= now_ms:
            self._link_due_ms = NEVER
            for finding in out.active("link"):
                out.file(Draft("link", Cause.LINK, finding.values, alert=True, ply=finding.ply), finding)
        recovered = sorted(square for square in self._reported if self._history.faulty.get(square, 0) <= now_ms)
        for square in recovered:
            self._reported.remove(square)
            self._sensors.recover(square)
            if (fault := self._out.sensor_fault(square)) is not None and fault.active:
                out.close(fault)
        self._schedule()
        return bool(recovered)

    def _schedule(self) -> None:
        faulty, now_ms = self._history.faulty, self._due.now_ms
        self._due.equipment = min([self._link_due_ms, *(faulty.get(square, now_ms) for square in self._reported)])
