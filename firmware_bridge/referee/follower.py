"""Keeps the record in step with the board: explain the changes, record what has settled, and look again later."""

import chess

from firmware_bridge.following.arrangements import may_begin_a_signal
from firmware_bridge.following.explain import explain
from firmware_bridge.following.line import Line, Step
from firmware_bridge.following.misfit import misfit
from firmware_bridge.following.settling import settles_at
from firmware_bridge.referee.catch_up import CatchUp
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause
from firmware_bridge.referee.incidents import press_in_vain
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.mismatch import MismatchMonitor
from firmware_bridge.referee.phases import Phases
from firmware_bridge.referee.presses import Presses
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, Change
from firmware_bridge_drivers.placement import EMPTY

_CROWDED_ARRIVALS = 4
"""This many unexplained arrivals may be a move and its answers, which need no waiting."""
_MOST_REVISIONS = 32
"""In one look. Real play needs two or three; the bound keeps rival explanations from ever holding up the hall."""


class Follower:
    """One game in progress."""

    def __init__(self, out: RecordWriter, sensors: Sensors, phases: Phases, rules: Regulations, due: Deadlines) -> None:
        self._out, self._history, self._phases, self._due = out, sensors.history, phases, due
        self.sheet = sheet = Scoresheet(out, sensors.history, due)
        self.judge = judge = Judge(sheet, out, sensors, phases, rules, due)
        self.claims, self.endings = judge.claims, judge.endings
        self.mismatch = MismatchMonitor(sheet, out, sensors.history, phases, due)
        self.catch_up = CatchUp(sheet, judge, out, sensors.history, due)
        self._presses = Presses(sheet, judge, out, sensors.history, due)
        due.look = self._landing_due_ms = NEVER
        self._arrivals = 0

    def changed(self, change: Change) -> bool:
        """Note a change. Returns whether it calls for a look at once; most can wait for a press or for rest."""
        history, limits, expected = self._history, self._history.limits, self.sheet.turns[-1].position.squares
        if self.claims.at_risk or self.claims.draws:
            self.claims.changed(change)
        home, flicker = change.new == expected[change.square], change.flicker
        if change.new != EMPTY and not home:
            self._landing_due_ms = min(self._landing_due_ms, change.stay_ms + limits.rest_ms)
        self._due.look = min(self._landing_due_ms, change.t_ms + limits.rest_ms, self._due.look if flicker else NEVER)
        if self._presses.waiting or self.mismatch.newly_swept:
            return True
        if change.new == EMPTY:
            return history.squares.count(EMPTY) - expected.count(EMPTY) == limits.sweep_pieces
        if not change.arrival:
            return home and not flicker and self._lasted(change)
        self._arrivals += 1
        return home or (self._arrivals >= _CROWDED_ARRIVALS and self._is_answered(change)) or self.catch_up.blind

    def _lasted(self, back: Change) -> bool:
        lift = next((each for each in reversed(self._history.changes) if each.next is back), None)
        return lift is None or back.t_ms - lift.t_ms > self._history.limits.dropout_ms

    def _is_answered(self, change: Change) -> bool:
        """Whether the other player's pieces have arrived anywhere in this turn, too."""
        white, began = change.new.isupper(), self.sheet.turn.began.order
        return any(
            each.arrival and each.order > began and each.new.isupper() != white for each in self._history.changes
        )

    def pressed(self, color: chess.Color, times_ms: tuple[int, int] | None, starts_the_game: bool) -> None:
        self.sheet.notes.pressed = True
        press = self._presses.add(color, times_ms, starts_the_game)
        self.look()
        self._presses.write(press)

    def start_the_game(self) -> None:
        """The clock has started. Pieces centred until now bind nobody, unless the first move has been made already."""
        if not self.moves_seen():
            self.sheet.release_duty()

    def moves_seen(self) -> tuple[Step, ...]:
        """Legal moves that are on the board and not yet recorded."""
        line = self._explain()
        return () if line.back or line.fault.extra or not all(each.legal for each in line.steps) else line.steps

    def stand_down(self, keep_last: bool) -> None:
        """Judging is about to stop. Record what stands, less a king in the centre; a last move may be in mid-slide."""
        line = self._explain()
        for step in line.steps if not line.back and all(spot.piece in "Kk" for spot in line.fault.extra) else ():
            if may_begin_a_signal(step) or not step.legal:
                break
            if keep_last or step is not line.steps[-1]:
                self.judge.play(step)
            else:
                self.catch_up.unsettled = step
        self._presses.waiting = []
        self.sheet.keep_duties()
        self._due.look = self._landing_due_ms = NEVER

    def look(self) -> None:
        self._due.look = self._landing_due_ms = NEVER
        for _ in range(_MOST_REVISIONS):
            if not (self._phases.playing and self._phases.linked):
                return
            if self._is_at_rest():
                self._arrivals = 0
                return
            line = self._explain()
            swept = self.mismatch.is_swept(line.fault)
            if not (
                self.catch_up.try_on(line)
                or (self._presses.waiting and self._presses.match(line, swept, self.catch_up.blind))
                or (not swept and self._settle(line))
            ):
                self._await_more(line)
                return

    def _is_at_rest(self) -> bool:
        """The usual state after a move: nothing has changed since it landed, and nothing is waiting."""
        history, turn = self._history, self.sheet.turns[-1]
        unchanged = history.order == turn.began.done_order and history.squares == turn.position.squares
        return unchanged and not self._presses.waiting and self.mismatch.is_calm and self.catch_up.unsettled is None

    def _await_more(self, line: Line) -> None:
        self._arrivals = len(line.steps)
        self._wake_at(self.mismatch.check(line, lost=self.catch_up.blind))
        if line.cost or self._presses.waiting:
            self._wake_at(self.catch_up.due_ms)
            for press in self._presses.waiting:
                self._wake_at(press.due_ms)
            for spot in line.fault.extra:
                self._wake_at(spot.since_ms + self._history.limits.rest_ms)
        stirred = self._history.order > self.sheet.turn.began.done_order
        if stirred and not (line.steps or line.back or self.mismatch.swept):
            self.judge.review()

    def _wake_at(self, t_ms: int) -> None:
        if self._due.now_ms < t_ms < self._landing_due_ms:
            self._due.look = self._landing_due_ms = t_ms

    def _explain(self) -> Line:
        sheet, game = self.sheet, self.sheet.game
        revisable = bool(game.moves) and not game.moves[-1].legal
        in_vain = press_in_vain(game, sheet.ply) if self._out.last_finding_ply > len(game.moves) else None
        may_pass = in_vain is not None and in_vain.cause is Cause.NO_MOVE
        line = explain(sheet.turns, self._history, self._due.now_ms, revisable, may_pass)
        if line.fault.extra and self.catch_up.blind and self._is_guesswork(line):
            return Line(0, sheet.turn, (), misfit(sheet.position, self._history), NEVER)
        return line

    def _is_guesswork(self, line: Line) -> bool:
        """Unseen moves are believed only if they explain all that changed unseen."""
        changes = [self._history.latest.get(spot.square) for spot in line.fault.extra]
        return any(step.inferred for step in line.steps) and any(each and not each.seen for each in changes)

    def _settle(self, line: Line) -> bool:
        for count in range(len(line.steps), 0, -1) if line.steps else [0] * bool(line.back):
            due_ms = settles_at(line, self._history, count, self._due.now_ms)
            if due_ms <= self._due.now_ms:
                self.judge.record(line, count)
                return True
            self._wake_at(due_ms)
        return False
