"""One game as its records leave it: the moves, findings, arbiters' entries and result."""

import copy
import math
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from firmware_bridge.ledger import amending
from firmware_bridge.model.ids import split_finding_id
from firmware_bridge.model.inputs import VERDICTS, Action, Color, Pairing
from firmware_bridge.model.outcome import Outcome
from firmware_bridge.model.records import (
    Claim,
    Clock,
    Duty,
    Finding,
    Game,
    Move,
    Paired,
    Record,
    Result,
    Retract,
    Ruled,
    State,
)
from firmware_bridge.model.settings import Kind

CLAIMABLE: tuple[Kind, ...] = ("touch-move", "released-piece", "illegal-move")
"""Findings that the opponent may claim. A `claim` line follows each."""

CLOSING = VERDICTS | {"warning", "time-penalty"}
"""The actions that close an alert."""
_AMENDING = (*VERDICTS, "correct-moves", "accept-position", "result", "pause")


class Snapshot(NamedTuple):
    """A game's record just before an entry changed it. Withdrawing the entry goes back to this."""

    moves: tuple[Move, ...]
    presses: dict[int, Clock]
    duties: dict[int, Duty]
    sensed: Result | None
    overtaken: frozenset[str]
    active: tuple[str, ...]
    """The findings that were."""
    state: State | None


class Disputed(NamedTuple):
    """The turn that a finding is about, as it was played, whatever has been taken back or corrected since."""

    previous: Move | None
    played: Move | None
    raised: float = math.inf
    """When the finding was first made."""


class GameLedger:
    """One game. Touches are not kept here; the journal has them."""

    def __init__(self, id: str, keep_findings: int | None = None) -> None:
        self.id = id
        self.start: Game | None = None
        self.moves: list[Move] = []
        self.presses: dict[int, Clock] = {}
        """By ply, the press that completed the move."""
        self.duties: dict[int, Duty] = {}
        self.findings: dict[str, Finding] = {}
        self.alerted: dict[str, float] = {}
        """By finding, when it first called an arbiter."""
        self.disputed: dict[str, Disputed] = {}
        """By finding."""
        self.claims: dict[str, Claim] = {}
        self.rulings: dict[str, Ruled] = {}
        self.before: dict[str, Snapshot] = {}
        """By entry, for those that may have changed the moves or the result."""
        self.result: Result | None = None
        """None also if the score is none of the usual three. `outcome` has every score."""
        self.sensed_result: Result | None = None
        """What the board itself showed, whatever arbiters have entered."""
        self.pairing: Pairing | None = None
        self.analysis = False
        self.findings_made = 0
        self._keep_findings = keep_findings
        self._state: State | None = None
        self._before_their_move: list[str] = []
        """Findings made in the turn in progress."""
        self._overtaken: frozenset[str] = frozenset()
        """Results that were entered before play went on."""

    @classmethod
    def of(cls, id: str, records: Iterable[Record]) -> "GameLedger":
        ledger = cls(id)
        for record in records:
            ledger.apply(record)
        return ledger

    def apply(self, record: Record) -> None:
        match record:
            case Move():
                self.moves[record.ply - 1 :] = [record]
                if self._before_their_move:
                    self._end_turn(record)
            case Clock() if record.ply is not None:
                self.presses[record.ply] = record
            case Duty():
                self.duties[record.ply] = record
            case Retract():
                del self.moves[record.ply - 1 :]
                self.start = replace(self.start, fen=record.fen) if self.start and record.fen else self.start
                self.presses = {ply: press for ply, press in self.presses.items() if ply < record.ply}
                self.duties = {ply: duty for ply, duty in self.duties.items() if ply <= record.ply}
            case Finding():
                self._file(record)
            case Claim() if record.finding in self.findings:
                self.claims[record.finding] = record
            case Ruled():
                self._enter(record)
            case Result():
                self._end(record)
            case State():
                self._follow_phase(record)
            case Paired() if record.status != "next":
                self.pairing = record.pairing if record.status == "playing" else None
                self.analysis = record.status == "analysis"
            case Game():
                self.start = record

    def _follow_phase(self, state: State) -> None:
        self._state = state
        if state.phase in ("playing", "restoring"):
            self._play_on(state.t)

    def _enter(self, entry: Ruled) -> None:
        outcome = self.outcome
        if entry.late and entry.finding in self.findings:
            entry = replace(entry, kind=self.findings[entry.finding].kind)
        self.rulings[entry.id] = entry
        if entry.refusal is None and (entry.action in _AMENDING or entry.corrects):
            self.before[entry.id] = self.snapshot()
            undone = self.rulings.get(entry.corrects or "")
            while undone is not None and undone.action == "uphold" and not entry.detail:  # its result comes back
                if undone.replaced:
                    self._overtaken = self.before[undone.id].overtaken
                undone = None if entry.action == "withdraw" else self.rulings.get(undone.corrects or "")
            self._fold_result(entry)
            if entry.late:  # the referee no longer held the game, so could not say what the entry changed
                self._fold_moves()
                if outcome is not None and outcome.score != (self.outcome and self.outcome.score):
                    entry = replace(entry, replaced=outcome.score)
                self.rulings[entry.id] = amending.with_changes(entry, self.before[entry.id].moves, self.moves)

    def _play_on(self, t: float) -> None:
        """Only an entry, such as an upheld claim, takes an entered result off the record. The pieces never do."""
        self.sensed_result = None
        if self.before and next(reversed(self.rulings.values())).t == t:
            self._overtaken |= {each.id for each in self._standing("result")}
        if not (self.before and self.entered_results()):
            self.result = None

    def _end(self, result: Result) -> None:
        self.result = result
        if result.reason == "arbiter":
            self._overtaken -= {each.id for each in self._standing("result")[-1:]}
        else:
            self.sensed_result = result

    def _standing(self, action: Action) -> list[Ruled]:
        return [each for each in self.standing_rulings() if each.action == action]

    def _fold_result(self, entry: Ruled) -> None:
        """The last standing entry gives the result, and without one the board does."""
        if entered := self.entered_results():
            last = entered[-1]
            self.result = Result(last.board, last.t, last.game, last.result, "arbiter") if last.result else None
        elif entry.late or self.sensed_result:
            self.result = self.sensed_result

    def _fold_moves(self) -> None:
        """Work the moves out again from how the game left its board: less corrections withdrawn, with later ones."""
        if self.start is None:
            return
        entries = [self.rulings[id] for id in self.before]
        left = self.before[next(each.id for each in entries if each.late)]
        corrections = self._standing("correct-moves")
        undone_then = {each.corrects for each in entries if not each.late}
        moves, presses = list(left.moves), _presses_by_landing(left)
        for each in reversed(entries):
            undo = each.action == "correct-moves" and each not in corrections and each.id not in undone_then
            if undo and not each.late and each.changed_from is not None and each.changed_from <= len(moves) + 1:
                removed = self.before[each.id].moves[each.changed_from - 1 :][: len(each.removed)]
                moves = amending.undone(self.start, moves, each.changed_from, len(each.added), removed)
                presses = _presses_by_landing(self.before[each.id]) | presses
        for each in corrections:
            if each.late:
                with suppress(amending.MoveError):  # it rested on a correction that has been withdrawn
                    moves = amending.corrected(self.start, moves, each.ply or 1, each.moves, each.t)
        self.moves = moves
        self.presses = {each.ply: replace(presses.pop(each.at), ply=each.ply) for each in moves if each.at in presses}

    def entered_results(self) -> list[Ruled]:
        """Those that stand, oldest first."""
        return [each for each in self._standing("result") if each.id not in self._overtaken]

    @property
    def outcome(self) -> Outcome | None:
        if self.before and (entered := self.entered_results()):
            return Outcome.of_entry(entered[-1])
        return None if self.result is None else Outcome.of_result(self.result)

    @property
    def is_blank(self) -> bool:
        """Pieces that were only set up."""
        return not self.moves and self.outcome is None

    def _file(self, finding: Finding) -> None:
        made_in, number = split_finding_id(finding.id)
        if made_in == finding.game:  # an unanswered call is said again in the next game, under its old id
            self.findings_made = max(self.findings_made, number)
        if finding.id not in self.findings:
            self.disputed[finding.id] = turn = Disputed(self.move(finding.ply - 1), self.move(finding.ply), finding.t)
            if turn.played is None:
                self._before_their_move.append(finding.id)
        self.findings[finding.id] = finding
        if finding.alert:
            self.alerted.setdefault(finding.id, finding.t)
        if self._keep_findings is not None and len(self.findings) > self._keep_findings:
            spent = min(self.findings.values(), key=lambda each: (each.active, each.alert, each.t)).id
            for table in (self.findings, self.alerted, self.disputed, self.claims):
                table.pop(spent, None)
            self._before_their_move = [each for each in self._before_their_move if each != spent]

    def _end_turn(self, move: Move) -> None:
        """A finding that was upheld or put right before the move is no finding on that move."""
        for id in self._before_their_move:
            finding, in_turn = self.findings[id], self.disputed[id].previous == self.move(move.ply - 1)
            if finding.active and finding.ply == move.ply and in_turn and not move.entered:
                self.disputed[id] = self.disputed[id]._replace(played=move)
        self._before_their_move = []

    def copy(self) -> "GameLedger":
        """One that play does not change. Records are frozen, so copying the containers is enough."""
        twin = copy.copy(self)
        vars(twin).update({name: value.copy() for name, value in vars(self).items() if isinstance(value, dict | list)})
        return twin

    def snapshot(self) -> Snapshot:
        active = tuple(each.id for each in self.findings.values() if each.active)
        tables = self.presses.copy(), self.duties.copy()
        return Snapshot(tuple(self.moves), *tables, self.sensed_result, self._overtaken, active, self._state)

    def move(self, ply: int) -> Move | None:
        """None if it has not been played, or if the journal lost it. After a loss, moves stand early in the list."""
        return next((each for each in reversed(self.moves[: max(0, ply)]) if each.ply == ply), None)

    def still_has(self, move: Move) -> bool:
        """Whether the move is on the record, though a correction may have given it another number."""
        return any((each.at, each.uci) == (move.at, move.uci) for each in self.moves)

    def fen_before(self, ply: int) -> str | None:
        """The position in which move `ply` was or will be played."""
        if self.start is None or not 1 <= ply <= len(self.moves) + 1:
            return None
        return self.moves[ply - 2].fen if ply > 1 else self.start.fen

    @property
    def fen(self) -> str | None:
        return self.fen_before(len(self.moves) + 1)

    @property
    def turn(self) -> Color | None:
        fen = self.fen
        return None if fen is None else "white" if " w " in fen else "black"

    @property
    def duty(self) -> Duty | None:
        """What binds the player to move, if anything does."""
        duty = self.duties.get(len(self.moves) + 1)
        return duty if duty is not None and duty.touches and self.result is None else None

    def standing_rulings(self, finding: str | None = None) -> list[Ruled]:
        """Rulings that took effect and were not corrected since, oldest first; all, or those on one finding."""
        accepted = [each for each in self.rulings.values() if each.refusal is None]
        corrected: set[str | None] = set()
        withdrawn: set[str | None] = set()
        for each in reversed(accepted):  # an entry stands again when the one that corrected it is withdrawn
            if each.id not in withdrawn:
                corrected.add(each.corrects)
                if each.action == "withdraw":
                    withdrawn.add(each.corrects)
        return [each for each in accepted if each.id not in corrected and finding in (None, each.finding)]

    def verdict(self, finding: str) -> Ruled | None:
        return next((each for each in reversed(self.standing_rulings(finding)) if each.action in VERDICTS), None)

    def rulings_on(self, ply: int, finding: Finding | None) -> list[Ruled]:
        """Every entry on the finding, or with none on the move, and those that withdrew them."""
        found: dict[str | None, Ruled] = {}
        for each in self.rulings.values():
            on_it = each.finding == finding.id if finding else each.finding is None and each.ply == ply
            if on_it or each.corrects in found:
                found[each.id] = each
        return list(found.values())

    def offence_at(self, ply: int) -> Finding | None:
        """The finding that a claim about this move concerns, so that one move never has two verdicts."""
        played = self.move(ply)
        offences = [
            each
            for each in self.findings.values()
            if each.ply == ply and each.kind in (*CLAIMABLE, "two-hands") and (each.active or played is None)
        ]
        return max(offences, key=lambda each: (each.active, each.alert, each.t), default=None)

    def open_alerts(self) -> list[Finding]:
        """Alerts that no arbiter has ruled on and whose cause has not gone. Acknowledged ones are among them."""
        return [each for each in self._unsettled() if each.alert]

    def open_questions(self) -> list[Finding]:
        """Doubts that call nobody, and that have been neither answered nor settled by play."""
        return [each for each in self._unsettled() if each.question and not each.alert]

    def _unsettled(self) -> list[Finding]:
        active = [each for each in self.findings.values() if each.active]
        settled = {
            each.finding
            for each in self.standing_rulings()
            if each.action in CLOSING or any(each.finding == its.id and each.action in its.cures for its in active)
        }
        return [each for each in active if each.id not in settled]

    def illegal_moves(self, player: Color) -> tuple[int, int]:
        """How many illegal moves by the player were sensed, and how many an arbiter upheld. Only those lose a game."""
        sensed = [each.id for each in self.findings.values() if each.kind == "illegal-move" and each.player == player]
        upheld = [each for each in self.standing_rulings() if each.illegal_count and each.player == player]
        return len(sensed), len(upheld)


def _presses_by_landing(game: Snapshot) -> dict[float, Clock]:
    return {each.at: game.presses[each.ply] for each in game.moves if each.ply in game.presses}
