"""What a referee concluded about a performance, held against what really happened."""

import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

import chess
import msgspec

from firmware_bridge.model.records import Finding, Move, Record, Result, Retract, State
from firmware_bridge.model.settings import Settings
from firmware_bridge.simulation import Offence, Performance
from firmware_bridge.simulation.truth import ExpectedAlert
from firmware_bridge.traces import replay_file

ALWAYS_ALLOWED = ("sensor-fault", "link")
"""The alert table allows these, and the model's squares do flicker."""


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
    """Of the first game that has any."""
    alerts: list[Alert] = field(default_factory=list)
    result: str | None = None
    last_moves: list[str] = field(default_factory=list)
    """Of the last game."""
    marked_plies: set[int] = field(default_factory=set)
    """Those recorded as inferred."""
    asked_ms: list[int] = field(default_factory=list)
    """When the arbiter was asked about the record, by a question or by a `mismatch` alert."""


@dataclass(slots=True)
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    """Each shortcoming in words: its sort, a colon, and the details."""
    plies: list[int] = field(default_factory=list)
    """The ply during which each arose."""

    def add(self, ply: int, fault: str) -> None:
        self.faults.append(fault)
        self.plies.append(ply)

    def errors(self) -> list[tuple[int, str]]:
        """All but lateness, which a centred or unsensed piece can fairly cause."""
        return [
            (ply, fault) for ply, fault in zip(self.plies, self.faults, strict=True) if not fault.startswith("late")
        ]


def write_trace(path: Path, performance: Performance, faults: Iterable[str] = ()) -> None:
    allowed = f"#= may {'|'.join(ALWAYS_ALLOWED)}|forced-draw * *"
    lines = [*(f"# {fault}" for fault in faults), *performance.trace_lines(), allowed]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def referee_conclusions(performance: Performance, settings: Settings) -> Conclusions:
    """By way of a trace, so that a saved failure is exactly what was judged."""
    with tempfile.TemporaryDirectory() as folder:
        write_trace(path := Path(folder, "game.trace"), performance)
        return conclusions_of(replay_file(path, settings), performance.begins_ms)


def release_conclusions(performances: Sequence[Performance], checkout: Path) -> list[Conclusions]:
    """What another version's `replay` makes of them, with its default settings."""
    root = checkout.resolve()
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{number}.trace" for number in range(len(performances))]
        for name, performance in zip(names, performances, strict=True):
            write_trace(Path(folder, name), performance)
        command = [sys.executable, "-P", "-m", "firmware_bridge", "replay", "--json", *names]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(root), str(root / "drivers")])}
        output = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout
    boards = defaultdict(list)
    for record in msgspec.json.Decoder(Record).decode_lines(output):
        boards[record.board].append(record)
    return [conclusions_of(boards[name], each.begins_ms) for name, each in zip(names, performances, strict=True)]


def conclusions_of(records: Iterable[Record], from_ms: int = 0) -> Conclusions:
    """A game whose moves all came before `from_ms` is passed over."""
    seen, alerted, ended = Conclusions(), set(), None
    games: dict[str, list[Move]] = defaultdict(list)
    for record in records:
        moves = games[record.game]
        match record:
            case Move():
                moves[record.ply - 1 :] = [record]
            case Retract():
                del moves[record.ply - 1 :]
            case Finding():
                t_ms, permitted = round(record.t * 1000), tuple(sorted(record.permitted))
                if record.question or (record.alert and record.kind == "mismatch"):
                    seen.asked_ms.append(t_ms)
                if record.alert and record.id not in alerted:
                    alerted.add(record.id)
                    seen.alerts.append(Alert(t_ms, record.ply, record.kind, record.player, permitted, record.message))
            case Result():
                seen.result, ended = record.result, record.game
            case State(phase="playing" | "restoring") if record.game == ended:
                seen.result = None
    played = [moves for moves in games.values() if moves and 1000 * moves[-1].at >= from_ms] or [[]]
    seen.moves, seen.last_moves = ([move.uci + ("" if move.legal else "!") for move in played[at]] for at in (0, -1))
    seen.marked_plies = {move.ply for move in played[0] if move.inferred}
    return seen


def ply_of(note: str) -> int:
    return int(note.split()[1])


def _ply_at(performance: Performance, t_ms: int) -> int:
    cues = zip(performance.readings, performance.notes, strict=True)
    return max((ply_of(note) for reading, note in cues if reading.t_ms <= t_ms), default=0)


def score(performance: Performance, seen: Conclusions) -> Score:
    tally = Score()
    _score_record(performance, seen, tally)
    _score_ending(performance, seen, tally)
    unexplained = list(seen.alerts)
    unseen = [each for each in performance.offences if not each.visible]
    for offence in (each for each in performance.offences if each.visible):
        _score_offence(offence, _take([each for each in unexplained if _reports(each, offence)], unexplained), tally)
    for expected in performance.alerts:
        if expected.required:
            alert = _take([each for each in unexplained if _fits(each, expected)], unexplained)
            tally.counts.update({"calls": 1, "calls made": alert is not None})
            if alert is None:
                tally.add(expected.ply, f"missed {expected.kinds}: ply {expected.ply}, from {expected.from_ms / 1000}")
    tally.counts["unseen offences"] += len(unseen)
    for alert in unexplained:
        if alert.kind in ALWAYS_ALLOWED:
            tally.counts["sensor alerts"] += 1
        elif any(_reports(alert, each) for each in unseen):
            tally.counts["unseen offences alerted"] += 1
        elif any(_fits(alert, each) for each in performance.alerts if not each.required):
            tally.counts["allowed alerts"] += 1
        elif alert.kind != "forced-draw" or not _is_forced_draw(performance, alert.ply):
            tally.counts["false alerts"] += 1
            details = f"{alert.kind}, ply {alert.ply} at {alert.t_ms / 1000}: {alert.message}"
            tally.add(_ply_at(performance, alert.t_ms), f"false alert: {details}")
    if tally.counts["wrong records"]:
        tally.counts["alerts in wrong records"] = tally.counts["false alerts"] + tally.counts["allowed alerts"]
    return tally


def _take(fitting: list[Alert], alerts: list[Alert]) -> Alert | None:
    if fitting:
        alerts.remove(fitting[0])
    return next(iter(fitting), None)


def _score_record(performance: Performance, seen: Conclusions, tally: Score) -> None:
    played = performance.moves
    pairs = enumerate(zip_longest(played, seen.moves), 1)
    wrong = [ply for ply, (ours, theirs) in pairs if ours != theirs and ply not in performance.open_plies]
    tally.counts["plies"] += len(played)
    tally.counts["recorded"] += len(played) - sum(ply <= len(played) for ply in wrong)
    tally.counts["invented"] += sum(ply > len(played) for ply in wrong)
    tally.counts.update({"games": 1, "wrong records": bool(wrong)})
    if not wrong:
        return
    ply = wrong[0]
    marked = all(each in seen.marked_plies for each in wrong if each <= len(seen.moves))
    if not performance.identity and marked and any(_ply_at(performance, t_ms) >= ply for t_ms in seen.asked_ms):
        tally.counts["records asked about"] += 1
    else:
        tally.add(ply, f"wrong record: ply {ply} was {played[ply - 1 : ply]}, recorded {seen.moves[ply - 1 : ply + 1]}")


def _score_ending(performance: Performance, seen: Conclusions, tally: Score) -> None:
    after = len(performance.moves) + 1
    if performance.rematch and seen.last_moves != performance.rematch:
        tally.add(after, f"wrong rematch: it was {performance.rematch}, recorded {seen.last_moves[-6:]}")
    if performance.result:
        right = (seen.result or "*") == performance.result
        tally.counts.update({"signals": 1, "signals read": right})
        if not right:
            tally.add(after, f"wrong result: it was {performance.result}, read {seen.result}")


def _reports(alert: Alert, offence: Offence) -> bool:
    return (alert.ply, alert.player) == (offence.ply, offence.player) and alert.kind in ("touch-move", "released-piece")


def _fits(alert: Alert, expected: ExpectedAlert) -> bool:
    return (
        (expected.kinds == "*" or alert.kind in expected.kinds.split("|"))
        and expected.player in (None, alert.player)
        and expected.from_ms <= alert.t_ms <= expected.until_ms
        and (alert.ply == expected.ply or not expected.of_the_move)
    )


def _score_offence(offence: Offence, alert: Alert | None, tally: Score) -> None:
    tally.counts["offences"] += 1
    ply, which = offence.ply, f"{offence.name}, ply {offence.ply}"
    if alert is None:
        tally.add(ply, f"missed: {which}")
        return
    tally.counts["alerted"] += 1
    if (alert.kind, alert.permitted) == (offence.kind, offence.permitted):
        tally.counts["exact"] += 1
    else:
        tally.add(ply, f"inexact: {which} permits {offence.permitted}, not {alert.kind} {alert.permitted}")
    if alert.t_ms > offence.due_ms:
        tally.counts["late"] += 1
        tally.add(ply, f"late: {which} was due at {offence.due_ms / 1000}, came at {alert.t_ms / 1000}")


def _is_forced_draw(performance: Performance, ply: int) -> bool:
    """Real games do run on past a fivefold repetition or 75 moves, and an alert for that is no false one."""
    board = board_after(performance, ply)
    return board.is_fivefold_repetition() or board.is_seventyfive_moves()


def board_after(performance: Performance, plies: int) -> chess.Board:
    board = chess.Board(performance.fen, chess960=performance.chess960)
    for uci in performance.moves[:plies]:
        board.push(chess.Move.from_uci(uci.rstrip("!")))
    return board


def examine(performance: Performance, settings: Settings) -> Score:
    try:
        return score(performance, referee_conclusions(performance, settings))
    except Exception as error:  # the game counts as lost, and its trace is the one most worth saving
        return Score(score(performance, Conclusions()).counts, [f"crashed: {error!r}"], [len(performance.moves)])


def share(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{part * 10_000 // whole / 100:.2f}%" if whole else "-"
