"""How long the offender's opponent may claim: Article 4.8, and for illegal moves 7.5.1 and A.5.2."""

import chess

from firmware_bridge.model.records import Claim, Finding
from firmware_bridge.model.settings import Kind
from firmware_bridge.referee.clerk import COLORS, Clerk
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.touches.sensors import NEVER, Change

CLAIMABLE: tuple[Kind, ...] = ("touch-move", "released-piece", "illegal-move")


class Claims:
    def __init__(self, clerk: Clerk, sheet: Scoresheet) -> None:
        self._clerk, self._sheet = clerk, sheet
        self.due_ms = NEVER
        self.at_risk: list[Finding] = []
        """Findings whose claim is open and can still be lost."""
        self.recall()

    def recall(self) -> None:
        game = self._sheet.game
        spoken = {each.finding for each in game.standing_rulings() if each.action in ("claim-in-time", "uphold")}
        still_open = [each.finding for each in game.claims.values() if each.state == "open"]
        self.at_risk = [
            game.findings[id] for id in still_open if id not in spoken and self._can_lapse(game.findings[id])
        ]

    def _can_lapse(self, finding: Finding) -> bool:
        return finding.kind != "illegal-move" or self._clerk.in_force.play.endswith("-unsupervised")

    def open(self, finding: Finding) -> None:
        if finding.kind in CLAIMABLE:
            self._clerk.write(Claim(*self._clerk.head(), finding.id, COLORS[finding.player == "black"], "open"))
            if self._can_lapse(finding):
                self.at_risk.append(finding)
                self.due_ms = self._clerk.now_ms

    def moved(self, color: chess.Color) -> None:
        for finding in [each for each in self.at_risk if each.player != COLORS[color]]:
            self._forfeit(finding)

    def changed(self, change: Change) -> None:
        self.due_ms = min(self.due_ms, change.t_ms + self._clerk.limits.dropout_ms + 1)

    def check(self) -> None:
        self.due_ms = NEVER
        claimant = COLORS[self._sheet.position.turn]
        losing = [each for each in self.at_risk if each.player != claimant and each.kind != "illegal-move"]
        if losing and any(self._is_a_touch(change) for change in self._clerk.sensors.changes):
            for finding in losing:
                self._forfeit(finding)

    def _is_a_touch(self, lift: Change) -> bool:
        """The offender's pieces count only once they are back: he may be taking his move back."""
        turn, limits = self._sheet.turn, self._clerk.limits
        if lift.old != turn.position.squares[lift.square] or not lift.old.isalpha():
            return False
        if not lift.seen or lift.flicker or lift.adjusting is not None or lift.order <= self._sheet.evidence_after:
            return False
        back = lift.back()
        if lift.old.isupper() != turn.position.turn:
            return lift.order > turn.began.done_order and back is not None and back.t_ms - lift.t_ms >= limits.touch_ms
        away_ms = (back.t_ms if back else self._clerk.now_ms) - lift.t_ms
        if back is not None and (back.order <= turn.began.done_order or away_ms <= limits.dropout_ms):
            return False
        sure_ms = lift.t_ms + max(limits.flicker_window_ms, limits.dropout_ms) + 1  # it may yet prove to be flicker
        if sure_ms > self._clerk.now_ms:
            self.due_ms = min(self.due_ms, sure_ms)
        return sure_ms <= self._clerk.now_ms

    def _forfeit(self, finding: Finding) -> None:
        self.at_risk.remove(finding)
        self._clerk.write(Claim(*self._clerk.head(), finding.id, COLORS[finding.player == "black"], "forfeited"))
