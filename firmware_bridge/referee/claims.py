"""How long the offender's opponent may claim: Article 4.8, and for illegal moves 7.5.1 and A.5.2."""

import chess

from firmware_bridge.model.ledger import CLAIMABLE
from firmware_bridge.model.records import Finding
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import COLORS, RecordWriter
from firmware_bridge.touches.history import NEVER, Change, History


class Claims:
    def __init__(
        self, sheet: Scoresheet, out: RecordWriter, history: History, rules: Regulations, due: Deadlines
    ) -> None:
        self._sheet, self._out, self._history, self._rules, self._due = sheet, out, history, rules, due
        due.claims = NEVER
        self.at_risk: list[Finding] = []
        """Findings whose claim is open and can still be lost."""
        self.recall()

    def recall(self) -> None:
        game = self._sheet.game
        spoken = {each.finding for each in game.standing_rulings() if each.action in ("claim-in-time", "uphold")}
        still_open = [
            game.findings[id] for id, each in game.claims.items() if each.state == "open" and id not in spoken
        ]
        self.at_risk = [each for each in still_open if self._rules.book.move_ends_claim(each.kind)]

    def open(self, finding: Finding) -> None:
        if finding.kind in CLAIMABLE:
            self._out.claim(finding, open=True)
            if self._rules.book.move_ends_claim(finding.kind):
                self.at_risk.append(finding)
                self._due.claims = self._due.now_ms

    def moved(self, color: chess.Color) -> None:
        for finding in [each for each in self.at_risk if each.player != COLORS[color]]:
            self._forfeit(finding)

    def changed(self, change: Change) -> None:
        self._due.claims = min(self._due.claims, change.t_ms + self._rules.limits.dropout_ms + 1)

    def check(self) -> None:
        self._due.claims = NEVER
        claimant, book = COLORS[self._sheet.position.turn], self._rules.book
        losing = [each for each in self.at_risk if each.player != claimant and book.touch_ends_claim(each.kind)]
        if losing and any(self._is_a_touch(change) for change in self._history.changes):
            for finding in losing:
                self._forfeit(finding)

    def _is_a_touch(self, lift: Change) -> bool:
        """The offender's pieces count only once they are back: he may be taking his move back."""
        turn, limits, now_ms = self._sheet.turn, self._rules.limits, self._due.now_ms
        if lift.old != turn.position.squares[lift.square] or not lift.old.isalpha():
            return False
        if not lift.seen or lift.flicker or lift.adjuster is not None or lift.order <= self._sheet.evidence_after:
            return False
        back = lift.back()
        if lift.old.isupper() != turn.position.turn:
            return lift.order > turn.began.done_order and back is not None and back.t_ms - lift.t_ms >= limits.touch_ms
        away_ms = (back.t_ms if back else now_ms) - lift.t_ms
        if back is not None and (back.order <= turn.began.done_order or away_ms <= limits.dropout_ms):
            return False
        sure_ms = lift.t_ms + max(limits.flicker_window_ms, limits.dropout_ms) + 1  # it may yet prove to be flicker
        if sure_ms > now_ms:
            self._due.claims = min(self._due.claims, sure_ms)
        return sure_ms <= now_ms

    def _forfeit(self, finding: Finding) -> None:
        self.at_risk.remove(finding)
        self._out.claim(finding, open=False)
