"""What a committee needs beside the incident: the moves, the holes in the record, the settings, the limits."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from firmware_bridge import wording
from firmware_bridge.exports.phrases import Phrases
from firmware_bridge.exports.scoresheet import Ply, TimedGame
from firmware_bridge.journal import Loss, Note
from firmware_bridge.ledger.timeline import SAME_MOMENT_S, Moment
from firmware_bridge.model.records import Finding, InForce, Limit, Record, State, Touch
from firmware_bridge.wording.language import N_

FAULT_KINDS = ("link", "sensor-fault")
MAX_TOUCHES_A_MOVE = 12

_PLAYS = {
    "standard": N_("standard"),
    "rapid": N_("rapid"),
    "blitz": N_("blitz"),
    "rapid-unsupervised": N_("rapid, unsupervised"),
    "blitz-unsupervised": N_("blitz, unsupervised"),
}
_MANNERS = {
    "tournament": N_("tournament: players see only what an arbiter sends"),
    "club": N_("club: players see the alerts"),
}

_ALERTS = {
    "possible": N_("for every possible touch"),
    "likely": N_("for likely offences"),
    "certain": N_("only for certain offences, and claims"),
}
_THRESHOLDS = {
    "dropout_ms": N_("A piece that is back within {seconds} was not touched."),
    "touch_ms": N_("A piece that is away for {seconds} was touched."),
    "slide_ms": N_("A piece that shows on a square on its way for up to {seconds} was sliding."),
    "release_ms": N_("A piece that stands on a square for {seconds} was released there."),
    "rook_first_ms": N_("In castling, a rook lifted {seconds} before the king was touched first."),
    "press_grace_ms": N_("A position counts as completed {seconds} after the clock is pressed."),
}
"""Those on which a finding against a player turns. The evidence file has the others."""


class MoveRow(NamedTuple):
    """A line of the move list. The last may have no move, only the touches that followed the last one."""

    ply: Ply | None
    touches: list[Moment]
    touches_left_out: int
    flagged: bool


def move_rows(sheet: TimedGame | None, moments: Sequence[Moment], flagged: set[int]) -> list[MoveRow]:
    plies = sheet.plies if sheet else ()
    landings = [each.move.at + SAME_MOMENT_S for each in plies]
    by_ply: dict[int, list[Moment]] = {}
    for moment in moments:
        if isinstance(moment.record, Touch):  # by time, since a correction may have renumbered the moves
            by_ply.setdefault(bisect_left(landings, moment.at) + 1, []).append(moment)
    rows = []
    for number, ply in enumerate([*plies, None], 1):
        touches = by_ply.get(number, [])
        shown = touches[:MAX_TOUCHES_A_MOVE] if ply is None else touches[-MAX_TOUCHES_A_MOVE:]
        if ply is not None or touches:
            rows.append(MoveRow(ply, shown, len(touches) - len(shown), number in flagged))
    return rows


class Fault(NamedTuple):
    began: float
    ended: float | None
    """None for what has no length, or had not ended."""
    text: str


def faults(records: Sequence[Record], losses: Sequence[Loss], jumps: Sequence[Note], phrases: Phrases) -> list[Fault]:
    _ = phrases.gettext
    found = list(_sensed_faults(records, phrases))
    for loss in losses:
        if loss.breaks_replay:
            text = _("Entries are missing from the journal: the disk was full, or the file was damaged.")
            found.append(Fault(loss.from_ms / 1000, loss.to_ms / 1000, text))
    for jump in jumps:
        if records and records[0].t <= jump.t_ms / 1000 <= max(record.t for record in records):
            text = _("The computer's clock jumped by {seconds}. Times of day jump with it; no duration is affected.")
            found.append(
                Fault(jump.t_ms / 1000, None, text.format(seconds=phrases.seconds(jump.content["jump_ms"] / 1000)))
            )
    return sorted(found, key=lambda fault: fault.began)


def _sensed_faults(records: Sequence[Record], phrases: Phrases) -> Iterator[Fault]:
    """A finding that comes back under the same id is a new span."""
    open_faults: dict[str, Fault] = {}
    for record in records:
        if isinstance(record, Finding) and record.kind in FAULT_KINDS:
            if record.active:
                open_faults.setdefault(record.id, Fault(record.t, None, phrases.finding(record)))
            else:
                yield open_faults.pop(record.id, Fault(record.t, None, phrases.finding(record)))._replace(
                    ended=record.t
                )
    yield from open_faults.values()


class SettingsPeriod(NamedTuple):
    since: float
    facts: list[tuple[str, str]]
    thresholds: list[str]


def regimes(records: Sequence[Record], phrases: Phrases) -> list[SettingsPeriod]:
    """The first settings in full, and of each later change only what changed."""
    found: list[SettingsPeriod] = []
    facts: list[tuple[str, str]] = []
    thresholds: list[str] = []
    for record in records:
        if isinstance(record, InForce):
            new_facts = [fact for fact in _facts(record, phrases) if fact not in facts]
            new_thresholds = [each for each in _thresholds(record, phrases) if each not in thresholds]
            if new_facts or new_thresholds:
                found.append(SettingsPeriod(record.t, new_facts, new_thresholds))
            facts, thresholds = _facts(record, phrases), _thresholds(record, phrases)
    return found


def _thresholds(settings: InForce, phrases: Phrases) -> list[str]:
    def seconds(milliseconds: int) -> str:
        text = f"{milliseconds / 1000:g} s"
        return text.replace(".", ",") if phrases.language == "es" else text

    return [
        phrases.gettext(text).format(seconds=seconds(settings.thresholds[name]))
        for name, text in _THRESHOLDS.items()
        if name in settings.thresholds
    ]


def _facts(settings: InForce, phrases: Phrases) -> list[tuple[str, str]]:
    _ = phrases.gettext
    muted = ", ".join(wording.title(kind, phrases.language) for kind in settings.muted)
    return [
        (_("Laws"), settings.rules.upper().replace("-", " ")),
        (_("Kind of play"), _(_PLAYS[settings.play])),
        (_("Manner"), _(_MANNERS[settings.manner])),
        (_("Alerts"), _(_ALERTS[settings.alerts])),
        (_("Muted alerts"), muted or _("none")),
        (_("Referee's version"), settings.version or _("not recorded")),
    ]


def sensing_limits(records: Sequence[Record], findings: Sequence[Finding]) -> list[Limit]:
    """What the board declared that it cannot sense, at any time in the game, and what the findings add."""
    senses = [record.capabilities for record in records if isinstance(record, State)]
    limits: list[Limit] = ["hands"]
    if not all(each.short_lifts for each in senses):
        limits.append("short-lifts")
    if not all(each.timed for each in senses):
        limits.append("untimed")
    return list(dict.fromkeys([*limits, *(limit for finding in findings for limit in finding.limits)]))
