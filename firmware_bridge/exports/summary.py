"""A round's alerts and what arbiters made of them, from which an organiser learns the true false-alert rate."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from firmware_bridge import wording
from firmware_bridge.exports.notation import one_line
from firmware_bridge.exports.selection import select
from firmware_bridge.journal import Reader, split_game_id
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.records import Finding
from firmware_bridge.model.settings import Kind
from firmware_bridge.tournament.model import natural
from firmware_bridge.tournament.official import RECORD_TYPES, fold
from firmware_bridge.wording.language import Language, translations

NO_ACCUSATION = frozenset({"link", "sensor-fault", "call"})
"""Alerts that accuse nobody. They are counted, but dismissing one does not show the referee to be wrong."""

_TYPES = (*RECORD_TYPES, Finding)
_Outcome = Literal["upheld", "dismissed", "not_ruled", "quiet"]


class Tally(msgspec.Struct):
    alerts: int = 0
    upheld: int = 0
    """Upheld, or met with a warning or a time penalty and no other verdict."""
    dismissed: int = 0
    """Dismissed, or ruled an adjustment or an accident."""
    not_ruled: int = 0
    quiet: int = 0
    """Findings that called nobody. They are not among the alerts."""

    def add(self, outcome: _Outcome) -> None:
        self.alerts += outcome != "quiet"
        setattr(self, outcome, getattr(self, outcome) + 1)


class Summary(msgspec.Struct):
    round: str | None
    section: str | None
    games: int = 0
    plies: int = 0
    total: Tally = msgspec.field(default_factory=Tally)
    by_kind: dict[Kind, Tally] = {}
    by_board: dict[str, Tally] = {}
    """Only boards that had a finding."""
    false_alert_rate: float | None = None
    """The share of ruled alerts on play that were dismissed. None until one is ruled on."""
    dismissed_per_10000_plies: float | None = None


def round_summary(data: Path, round: str | None = None, section: str | None = None) -> Summary:
    """With neither round nor section, every game but analysis."""
    summary = Summary(round, section)
    with Reader(data) as reader:
        for fixture in select(reader, round, section):
            record = fold(fixture, lambda game: GameLedger.of(game, reader.game_records(game, _TYPES)))
            _count(summary, record.counted)
    summary.by_kind = dict(sorted(summary.by_kind.items(), key=lambda item: (-item[1].alerts, item[0])))
    summary.by_board = dict(sorted(summary.by_board.items(), key=lambda item: natural(item[0])))
    _rate(summary, [tally for kind, tally in summary.by_kind.items() if kind not in NO_ACCUSATION])
    return summary


def _count(summary: Summary, games: Sequence[GameLedger]) -> None:
    """The games are one pairing's. Moves entered again on a spare board count once."""
    summary.games += any(not game.is_blank for game in games)
    for index, game in enumerate(games):
        summary.plies += sum(index == 0 or not move.inferred for move in game.moves)
        for finding in game.findings.values():
            by_kind = summary.by_kind.setdefault(finding.kind, Tally())
            by_board = summary.by_board.setdefault(split_game_id(game.id)[0], Tally())
            for tally in (summary.total, by_kind, by_board):
                tally.add(_outcome(game, finding))


def _outcome(game: GameLedger, finding: Finding) -> _Outcome:
    if finding.id not in game.alerted:
        return "quiet"
    if (verdict := game.verdict(finding.id)) is not None:
        return "upheld" if verdict.action == "uphold" else "dismissed"
    punished = any(each.action in ("warning", "time-penalty") for each in game.standing_rulings(finding.id))
    return "upheld" if punished else "not_ruled"


def _rate(summary: Summary, tallies: Iterable[Tally]) -> None:
    upheld = dismissed = 0
    for tally in tallies:
        upheld, dismissed = upheld + tally.upheld, dismissed + tally.dismissed
    if upheld + dismissed:
        summary.false_alert_rate = dismissed / (upheld + dismissed)
    if summary.plies:
        summary.dismissed_per_10000_plies = 10_000 * dismissed / summary.plies


def summary_text(summary: Summary, language: Language) -> str:
    _ = translations("report", language).gettext
    scope = [summary.section, summary.round and _("round {round}").format(round=summary.round)]
    heads = [_("Alerts"), _("Upheld"), _("Dismissed"), _("Not ruled"), _("No alert")]
    by_kind = [(wording.title(kind, language), tally) for kind, tally in summary.by_kind.items()]
    tables = [(_("Kind"), [*by_kind, (_("Total"), summary.total)]), (_("Board"), list(summary.by_board.items()))]
    width = max(len(name) for head, rows in tables for name in (head, *(name for name, _tally in rows)))
    lines = [
        one_line(", ".join(filter(None, scope))) or _("All games"),
        _("Games: {games}. Half-moves: {plies}.").format(games=summary.games, plies=summary.plies),
    ]
    for head, rows in tables:
        lines += ["", "  ".join([head.ljust(width), *heads])] if rows else []
        for name, tally in rows:
            counts = (
                str(count).rjust(len(each)) for count, each in zip(msgspec.structs.astuple(tally), heads, strict=True)
            )
            lines.append("  ".join([one_line(name).ljust(width), *counts]))
    return "\n".join([*lines, "", _rate_text(summary, language), ""])


def _rate_text(summary: Summary, language: Language) -> str:
    _ = translations("report", language).gettext
    if summary.false_alert_rate is None:
        return _("No alert on play has been ruled on, so the false-alert rate is not known.")
    per_plies = f"{summary.dismissed_per_10000_plies or 0:.1f}".replace(".", "," if language == "es" else ".")
    text = _("False alerts: {percent}% of the ruled alerts on play, and {rate} in 10,000 half-moves.")
    return text.format(percent=round(100 * summary.false_alert_rate), rate=per_plies)
