"""The hall's alerts: open ones, and the last that closed, so that a page which was away misses none."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from firmware_bridge.console.replies import gettext_for
from firmware_bridge.console.views import View, finding_view, pairing_of, section_of
from firmware_bridge.hall import Hall
from firmware_bridge.model.inputs import VERDICTS, Pairing
from firmware_bridge.model.records import Claim, Finding, Ruled
from firmware_bridge.wording.language import Language

ESCALATE_AFTER_S = 30
KEEP_CLOSED = 200

_DECISIONS = VERDICTS | {"warning", "time-penalty"}
_AT_ONCE = {"touch-move", "released-piece", "illegal-move", "flag", "forced-draw", "call"}
_EQUIPMENT = {"link", "sensor-fault"}


@dataclass
class Alert:
    id: str
    findings: dict[str, Finding]
    """One, but for a dead chain, which has one for each of its boards."""
    since: float
    section: str
    pairing: Pairing | None
    state: Literal["open", "ruled", "gone", "game-over"] = "open"
    claim: Claim | None = None
    taken: Ruled | None = None
    decision: Ruled | None = None
    escalated: bool = False
    _views: dict[Language, View] = field(default_factory=dict)

    @property
    def first(self) -> Finding:
        return next(iter(self.findings.values()))

    @property
    def urgency(self) -> int:
        """1: someone is waiting, or a claim may lapse. 2: it can wait a moment. 3: equipment."""
        if self.first.kind in _EQUIPMENT:
            return 3
        lapsed = self.claim is not None and self.claim.state == "forfeited"
        return 1 if self.first.kind in _AT_ONCE and not lapsed else 2

    def changed(self) -> None:
        self._views.clear()

    def view(self, language: Language) -> View:
        if language not in self._views:
            self._views[language] = self._describe(language)
        return self._views[language]

    def _describe(self, language: Language) -> View:
        view = finding_view(self.first, self.claim, language) | {
            "id": self.id,
            "state": self.state,
            "urgency": self.urgency,
            "since": self.since,
            "escalated": self.escalated,
            "section": self.section,
            "pairing": self.pairing,
            "taken": self.taken,
            "decision": self.decision,
            "findings": [{"board": each.board, "finding": each.id} for each in self.findings.values()],
        }
        if len(self.findings) > 1:
            _ = gettext_for(language)
            text = _("{count} boards on one cable are out of contact.").format(count=len(self.findings))
            view["message"] = f"{text} {view['message']}"
        return view


class AlertBook:
    """Every method that changes alerts returns their ids. An id that `get` no longer knows has been dropped."""

    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._open: dict[str, Alert] = {}
        self._closed: dict[str, Alert] = {}
        self._ids_by_board: dict[str, dict[str, None]] = {}
        for name, board in hall.boards.items():
            for finding, since in board.game.alerted.items():
                self.raise_alert(board.game.findings[finding], since)
            self.reconcile(name)

    def get(self, id: str) -> Alert | None:
        return self._open.get(id) or self._closed.get(id)

    def all(self) -> list[Alert]:
        """Open ones first, the most urgent and then the oldest leading; then closed ones, the latest leading."""
        pressing = sorted(self._open.values(), key=lambda each: (each.urgency, each.taken is not None, each.since))
        return [*pressing, *reversed(self._closed.values())]

    def raise_alert(self, finding: Finding, since: float) -> str:
        """File an alerting finding. Follow with `reconcile`."""
        board = self._hall.boards[finding.board]
        id = f"link:{self._hall.chain(board.name) or board.name}" if finding.kind == "link" else finding.id
        alert = self.get(id)
        if alert is None:
            since = board.game.alerted.get(finding.id, since)
            alert = self._open[id] = Alert(id, {}, since, section_of(board), pairing_of(board))
        alert.findings[finding.id] = finding
        alert.changed()
        self._ids_by_board.setdefault(board.name, {})[id] = None
        return id

    def note_ruling(self, ruled: Ruled) -> list[str]:
        """Take in a ruling on an earlier game, which the board's ledger no longer holds."""
        for alert in self._of_board(ruled.board):
            if ruled.refusal is not None or alert.first.game != ruled.game:
                continue
            if ruled.action in _DECISIONS and ruled.finding == alert.id:
                alert.state, alert.decision = "ruled", ruled
            elif alert.decision is not None and ruled.corrects == alert.decision.id:
                alert.state, alert.decision = "game-over", None
            else:
                continue
            alert.changed()
            return [alert.id]
        return []

    def reconcile(self, name: str) -> list[str]:
        """Bring a board's alerts into line with its ledger."""
        alerts = self._of_board(name)
        if not alerts:
            return []
        game = self._hall.boards[name].game
        still_open = {each.id for each in game.open_alerts()}
        rulings = game.standing_rulings()
        changed = []
        for alert in alerts:
            before = (list(alert.findings.values()), alert.state, alert.claim, alert.taken, alert.decision)
            if alert.first.kind == "link":
                self._reconcile_chain(alert, name, still_open, rulings)
            elif alert.first.game == game.id:
                alert.findings[alert.id] = game.findings.get(alert.id, alert.first)
                alert.claim = game.claims.get(alert.id)
                alert.taken = _first(rulings, alert, {"acknowledge"})
                alert.decision = game.verdict(alert.id) or _first(rulings, alert, _DECISIONS)
                alert.state = "open" if alert.id in still_open else "ruled" if alert.decision else "gone"
            elif alert.state == "open":
                alert.state = "game-over"
            if before != (list(alert.findings.values()), alert.state, alert.claim, alert.taken, alert.decision):
                alert.changed()
                changed += [alert.id, *self._shelve(alert)]
        return changed

    def escalate(self, now: float) -> list[str]:
        """Send to every arbiter what nobody has taken in time."""
        due = [
            each
            for each in self._open.values()
            if not each.escalated and each.taken is None and now - each.since >= ESCALATE_AFTER_S
        ]
        for alert in due:
            alert.escalated = True
            alert.changed()
        return [each.id for each in due]

    def _of_board(self, name: str) -> list[Alert]:
        alerts = [alert for id in self._ids_by_board.get(name, ()) if (alert := self.get(id)) is not None]
        self._ids_by_board[name] = dict.fromkeys(each.id for each in alerts)
        return alerts

    @staticmethod
    def _reconcile_chain(alert: Alert, name: str, still_open: set[str], rulings: list[Ruled]) -> None:
        alert.findings = {id: each for id, each in alert.findings.items() if each.board != name or id in still_open}
        if alert.taken is None or alert.taken.board == name:
            alert.taken = _first(rulings, alert, {"acknowledge"})

    def _shelve(self, alert: Alert) -> list[str]:
        """Put the alert where its state belongs. Returns the ids that this pushed out."""
        if not alert.findings:  # a mended link is no news, and must not push out an offence
            del self._open[alert.id]
            return []
        source, shelf = (self._closed, self._open) if alert.state == "open" else (self._open, self._closed)
        source.pop(alert.id, None)
        shelf[alert.id] = alert
        if len(self._closed) <= KEEP_CLOSED:
            return []
        spent = next((each for each in self._closed.values() if each.urgency == 3), None)
        return [self._closed.pop(spent.id if spent else next(iter(self._closed))).id]


def _first(rulings: Iterable[Ruled], alert: Alert, actions: Iterable[str]) -> Ruled | None:
    return next((each for each in rulings if each.finding in alert.findings and each.action in actions), None)
