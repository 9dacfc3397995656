"""The hall's open alerts and questions, and the last alerts that closed, so that a page which was away misses none."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from firmware_bridge.console.replies import gettext_for
from firmware_bridge.console.views import View, finding_view, pairing_of, ruling_view, section_of
from firmware_bridge.hall import Hall
from firmware_bridge.ledger import CLAIMABLE, CLOSING, BoardLedger
from firmware_bridge.model.inputs import Pairing
from firmware_bridge.model.records import Claim, Finding, Ruled
from firmware_bridge.wording.language import Language

ESCALATE_AFTER_S = 30
KEEP_CLOSED = 200

_AT_ONCE = {*CLAIMABLE, "flag", "forced-draw", "call"}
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
    timed: bool = True
    _views: dict[Language, View] = field(default_factory=dict)

    @property
    def first(self) -> Finding:
        return next(iter(self.findings.values()))

    @property
    def question(self) -> bool:
        return not self.first.alert

    @property
    def by_stop(self) -> bool:
        """True if it was a quiet finding until the clock was stopped, which is how a player claims (Article 6.11.2)."""
        return "stopped" in self.first.values

    @property
    def urgency(self) -> int:
        """1: someone is waiting, or a claim may lapse. 2: it can wait a moment. 3: equipment. 4: a question."""
        if self.question:
            return 4
        if self.first.kind in _EQUIPMENT:
            return 3
        lapsed = self.claim is not None and self.claim.state == "forfeited"
        return 1 if self.by_stop or (self.first.kind in _AT_ONCE and not lapsed) else 2

    def facts(self) -> tuple[object, ...]:
        """All that a board's records can change."""
        return (*self.findings.values(), self.state, self.claim, self.taken, self.decision, self.section, self.pairing)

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
            "taken": self.taken and ruling_view(self.taken, language),
            "decision": self.decision and ruling_view(replace(self.decision, kind=self.first.kind), language),
            "evidence": self._evidence() if self.by_stop else None,
            "findings": [{"board": each.board, "finding": each.id} for each in self.findings.values()],
        }
        if len(self.findings) > 1:
            _ = gettext_for(language)
            text = _("{count} boards on one cable are out of contact.").format(count=len(self.findings))
            view["message"] = f"{text} {view['message']}"
        return view

    def _evidence(self) -> View:
        touches = [each if self.timed else replace(each, duration=None) for each in self.first.touches]
        return {"fen": self.first.fen, "touches": touches}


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
            for question in board.game.open_questions():
                self.raise_alert(question, question.t)
            self.reconcile(name)

    def get(self, id: str) -> Alert | None:
        return self._open.get(id) or self._closed.get(id)

    def all(self) -> list[Alert]:
        """Open ones first, the most urgent and then the oldest leading; then closed ones, the latest leading."""
        alerts = (each for each in self._open.values() if not each.question)
        pressing = sorted(alerts, key=lambda each: (each.urgency, each.taken is not None, each.since))
        return [*pressing, *reversed(self._closed.values())]

    def questions(self) -> list[Alert]:
        """The oldest first."""
        return sorted((each for each in self._open.values() if each.question), key=lambda each: each.since)

    def raise_alert(self, finding: Finding, since: float) -> str:
        """File an alert or a question. Follow with `reconcile`."""
        board = self._hall.boards[finding.board]
        id = f"link:{self._hall.chain(board.name) or board.name}" if _is_of_a_chain(finding) else finding.id
        alert = self.get(id)
        if alert is None:
            since = board.game.alerted.get(finding.id, since)
            alert = self._open[id] = Alert(id, {}, since, section_of(board), pairing_of(board))
        elif alert.question and finding.alert:
            alert.since = since
        alert.timed = board.state is None or board.state.capabilities.timed
        alert.findings[finding.id] = finding
        alert.changed()
        self._ids_by_board.setdefault(board.name, {})[id] = None
        return id

    def note_ruling(self, ruled: Ruled) -> list[str]:
        """Take in a ruling on an earlier game, which the board's ledger no longer holds."""
        for alert in self._of_board(ruled.board):
            if ruled.refusal is not None or alert.first.game != ruled.game:
                continue
            if ruled.action in CLOSING and ruled.finding == alert.id:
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
        board = self._hall.boards[name]
        game = board.game
        still_open = {each.id for each in [*game.open_alerts(), *game.open_questions()]}
        rulings = game.standing_rulings()
        changed = []
        for alert in alerts:
            before = alert.facts()
            if _is_of_a_chain(alert.first):
                self._reconcile_chain(alert, name, still_open, rulings)
            elif alert.first.game == game.id:
                self._reconcile_finding(alert, board, alert.id in still_open, rulings)
            elif alert.state == "open":
                alert.state = "game-over"
            if alert.findings and alert.first.game == game.id:  # tables are exchanged and names mended in mid-game
                alert.section, alert.pairing = section_of(board), pairing_of(board)
            if before != alert.facts():
                alert.changed()
                changed += [alert.id, *self._shelve(alert)]
        return changed

    def _reconcile_finding(self, alert: Alert, board: BoardLedger, is_open: bool, rulings: list[Ruled]) -> None:
        game = board.game
        finding = alert.findings[alert.id] = game.findings.get(alert.id, alert.first)
        taken_in_the_last_game = alert.taken if alert.taken and alert.taken.game != game.id else None
        alert.claim = game.claims.get(alert.id)
        alert.decision = game.verdict(alert.id) or _first(rulings, alert, {*CLOSING, *finding.cures})
        if is_open and alert.state != "open":  # it calls afresh
            alert.since, alert.escalated = self._hall.now_ms() / 1000, False
        recent = (each for each in rulings if each.t >= alert.since)
        alert.taken = _first(recent, alert, {"acknowledge"}) or taken_in_the_last_game
        alert.state = "open" if is_open else "ruled" if alert.decision else "gone"

    def escalate(self, now: float) -> list[str]:
        """Send to every arbiter what nobody has taken in time."""
        due = [
            each
            for each in self._open.values()
            if now - each.since >= ESCALATE_AFTER_S and not (each.escalated or each.taken or each.question)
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
        if not alert.findings or (alert.question and alert.state != "open"):  # no news, so it pushes out no offence
            del self._open[alert.id]
            return []
        source, shelf = (self._closed, self._open) if alert.state == "open" else (self._open, self._closed)
        source.pop(alert.id, None)
        shelf[alert.id] = alert
        if len(self._closed) <= KEEP_CLOSED:
            return []
        spent = next((each for each in self._closed.values() if each.urgency == 3), None)
        return [self._closed.pop(spent.id if spent else next(iter(self._closed))).id]


def _is_of_a_chain(finding: Finding) -> bool:
    """Boards that share a cable make one alert, unless there is something to be done at each."""
    return finding.kind == "link" and finding.alert and not finding.cures


def _first(rulings: Iterable[Ruled], alert: Alert, actions: Iterable[str]) -> Ruled | None:
    return next((each for each in rulings if each.finding in alert.findings and each.action in actions), None)
