"""What a referee concluded about a performance, held against what really happened."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest

import chess

from firmware_bridge.model.records import Finding, Move, Record, Result, Retract
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge.simulation import Offence, Performance
from firmware_bridge.traces.replay import RUN_OUT_MS


@dataclass(frozen=True, slots=True)
class Alert:
    """A finding as it read when it first called an arbiter. Withdrawing it later does not call the arbiter back."""

    t_ms: int
    ply: int
    kind: str
    player: str | None
    permitted: tuple[str, ...]
    message: str = ""


@dataclass(slots=True)
class Conclusions:
    moves: list[str] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    result: str | None = None


@dataclass(slots=True)
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    """Each shortcoming in words."""


def referee_conclusions(performance: Performance, settings: Settings) -> Conclusions:
    referee = Referee("1", settings, fen=performance.fen)
    records = [record for reading in performance.readings for record in referee.feed(reading)]
    last_ms = performance.readings[-1].t_ms if performance.readings else 0
    return conclusions_of([*records, *referee.advance(last_ms + RUN_OUT_MS)])


def conclusions_of(records: Iterable[Record]) -> Conclusions:
    """Of the first game only: a second one on the same board would itself be a misreading."""
    seen, alerted, first_game = Conclusions(), set(), None
    for record in records:
        first_game = first_game or record.game
        match record:
            case Move() if record.game == first_game:
                seen.moves[record.ply - 1 :] = [record.uci + ("" if record.legal else "!")]
            case Retract() if record.game == first_game:
                del seen.moves[record.ply - 1 :]
            case Finding(alert=True) if record.id not in alerted:
                alerted.add(record.id)
                t_ms, permitted = round(record.t * 1000), tuple(sorted(record.permitted))
                seen.alerts.append(Alert(t_ms, record.ply, record.kind, record.player, permitted, record.message))
            case Result():
                seen.result = record.result
    return seen


def score(performance: Performance, seen: Conclusions) -> Score:
    tally = Score()
    _score_record(performance, seen, tally)
    unexplained = list(seen.alerts)
    for offence in performance.offences:
        alert = next((each for each in unexplained if _reports(each, offence)), None)
        _score_offence(offence, alert, tally)
        if alert is not None:
            unexplained.remove(alert)
    for alert in unexplained:
        if alert.kind == "sensor-fault":  # the alert table allows these, and the model's squares do flicker
            tally.counts["sensor alerts"] += 1
        elif alert.kind != "forced-draw" or not _is_forced_draw(performance, alert.ply):
            tally.counts["false alerts"] += 1
            tally.faults.append(f"false alert: ply {alert.ply} at {alert.t_ms / 1000} {alert.kind}: {alert.message}")
    return tally


def _score_record(performance: Performance, seen: Conclusions, tally: Score) -> None:
    played = performance.moves
    tally.counts["plies"] += len(played)
    tally.counts["recorded"] += sum(ours == theirs for ours, theirs in zip(played, seen.moves, strict=False))
    tally.counts["invented"] += max(0, len(seen.moves) - len(played))
    if seen.moves != played:
        agreed = [ours == theirs for ours, theirs in zip_longest(played, seen.moves)].index(False)
        ours, theirs = played[agreed : agreed + 1], seen.moves[agreed : agreed + 2]
        tally.faults.append(f"wrong record: ply {agreed + 1} was {ours}, recorded {theirs}")
    if performance.result:
        tally.counts["signals"] += 1
        tally.counts["signals read"] += seen.result == performance.result
        if seen.result != performance.result:
            tally.faults.append(f"wrong result: ply {len(played)} signalled {performance.result}, read {seen.result}")


def _reports(alert: Alert, offence: Offence) -> bool:
    return (alert.ply, alert.player) == (offence.ply, offence.player) and alert.kind in ("touch-move", "released-piece")


def _score_offence(offence: Offence, alert: Alert | None, tally: Score) -> None:
    tally.counts["offences"] += 1
    which = f"ply {offence.ply} {offence.name}"
    if alert is None:
        tally.faults.append(f"missed: {which}")
        return
    tally.counts["alerted"] += 1
    if (alert.kind, alert.permitted) == (offence.kind, offence.permitted):
        tally.counts["exact"] += 1
    else:
        tally.faults.append(f"inexact: {which} permits {offence.permitted}, not {alert.kind} {alert.permitted}")
    if alert.t_ms > offence.due_ms:
        tally.counts["late"] += 1
        tally.faults.append(f"late: {which} was due at {offence.due_ms / 1000}, came at {alert.t_ms / 1000}")


def _is_forced_draw(performance: Performance, ply: int) -> bool:
    """Real games do run on past a fivefold repetition or 75 moves, and an alert for that is no false one."""
    board = chess.Board(performance.fen, chess960=performance.chess960)
    for uci in performance.moves[:ply]:
        board.push_uci(uci)
    return board.is_fivefold_repetition() or board.is_seventyfive_moves()
