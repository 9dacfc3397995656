"""Keeps the record in step with the board: explain the changes, record what has settled, and look again later."""

import chess

from firmware_bridge.model.records import Clock
from firmware_bridge.referee import settling
from firmware_bridge.referee.catch_up import CatchUp
from firmware_bridge.referee.clerk import Clerk
from firmware_bridge.referee.explain import Explanation, explain
from firmware_bridge.referee.misfit import misfit
from firmware_bridge.referee.presses import Presses
from firmware_bridge.referee.recorder import Recorder
from firmware_bridge.referee.scoresheet import Step
from firmware_bridge.referee.watch import Watch
from firmware_bridge.touches.sensors import NEVER, Change
from firmware_bridge_drivers.placement import EMPTY

_CROWDED_ARRIVALS = 4
"""This many unexplained arrivals may be a move and its answers, which need no waiting."""
_MOST_REVISIONS = 32
"""In one look. Real play needs two or three; the bound keeps rival explanations from ever holding up the hall."""


class Follower:
    """One game in progress."""

    def __init__(self, clerk: Clerk) -> None:
        self._recorder = recorder = Recorder(clerk)
        self.clerk, self.sheet, self.claims = clerk, recorder.sheet, recorder.claims
        self.judge, self.endings = recorder.judge, recorder.endings
        self.watch = Watch(clerk, self.sheet)
        self.catch_up = CatchUp(recorder)
        self._presses = Presses(recorder)
        self.due_ms = self._landing_due_ms = NEVER
        self._arrivals = 0

    def changed(self, change: Change) -> bool:
        """Note a change. Returns whether it calls for a look at once; most can wait for a press or for rest."""
        clerk, expected = self.clerk, self.sheet.turns[-1].position.squares
        if self.claims.at_risk:
            self.claims.changed(change)
        home = change.new == expected[change.square]
        if change.new != EMPTY and not home:
            self._landing_due_ms = min(self._landing_due_ms, change.stay_ms + clerk.limits.rest_ms)
        idle_ms = change.t_ms + clerk.limits.rest_ms
        self.due_ms = min(self._landing_due_ms, idle_ms, self.due_ms if change.flicker else NEVER)
        if self._presses.waiting or self.watch.newly_swept:
            return True
        if change.new == EMPTY:
            return clerk.sensors.squares.count(EMPTY) - expected.count(EMPTY) == clerk.limits.sweep_pieces
        if not change.arrival:
            return home and not change.flicker and self._lasted(change)
        self._arrivals += 1
        return home or (self._arrivals >= _CROWDED_ARRIVALS and self._is_answered(change)) or self.catch_up.blind

    def _lasted(self, back: Change) -> bool:
        lift = next((each for each in reversed(self.clerk.sensors.changes) if each.next is back), None)
        return lift is None or back.t_ms - lift.t_ms > self.clerk.limits.dropout_ms

    def _is_answered(self, change: Change) -> bool:
        """Whether the other player's pieces have arrived anywhere in this turn, too."""
        white, began = change.new.isupper(), self.sheet.turn.began.order
        changes = self.clerk.sensors.changes
        return any(each.arrival and each.order > began and each.new.isupper() != white for each in changes)

    def pressed(self, color: chess.Color, record: Clock, starts_the_game: bool) -> None:
        self.sheet.turn.pressed = True
        press = self._presses.add(color, record, starts_the_game)
        self.look()
        if not press.written:
            press.written = True
            self.clerk.write(record)

    def start_the_game(self) -> None:
        """The clock has started. Pieces centred until now bind nobody, unless the first move has been made already."""
        if not self.moves_seen():
            self.sheet.release_duty()

    def moves_seen(self) -> list[Step]:
        """Legal moves that are on the board and not yet recorded."""
        line = self._explain()
        return [] if line.back or line.fault.extra or not all(each.legal for each in line.steps) else line.steps

    def stand_down(self, keep_last: bool) -> None:
        """Judging is about to stop. Record what stands, less a king in the centre; a last move may be in mid-slide."""
        line = self._explain()
        for step in line.steps if not line.back and all(spot.piece in "Kk" for spot in line.fault.extra) else ():
            if settling.is_king_to_centre(step) or not step.legal:
                break
            if keep_last or step is not line.steps[-1]:
                self._recorder.play(step)
            else:
                self.catch_up.unsettled = step
        self._presses.waiting = []
        self.sheet.keep_duties()
        self.due_ms = self._landing_due_ms = NEVER

    def look(self) -> None:
        clerk = self.clerk
        self.due_ms = self._landing_due_ms = NEVER
        for _ in range(_MOST_REVISIONS):
            if clerk.state.phase != "playing" or not clerk.state.linked:
                return
            if self._is_at_rest():
                self._arrivals = 0
                return
            line = self._explain()
            swept = self.watch.is_swept(line.fault)
            if not (
                self.catch_up.try_on(line)
                or (self._presses.waiting and self._presses.match(line, swept, self.catch_up.blind))
                or (not swept and self._settle(line))
            ):
                self._await_more(line)
                return

    def _is_at_rest(self) -> bool:
        """The usual state after a move: nothing has changed since it landed, and nothing is waiting."""
        sensors, turn = self.clerk.sensors, self.sheet.turns[-1]
        unchanged = sensors.order == turn.began.done_order and sensors.squares == turn.position.squares
        return unchanged and not self._presses.waiting and self.watch.is_calm and self.catch_up.unsettled is None

    def _await_more(self, line: Explanation) -> None:
        clerk = self.clerk
        self._arrivals = len(line.steps)
        self._wake_at(self.watch.check(line, lost=self.catch_up.blind))
        if line.cost or self._presses.waiting:
            self._wake_at(self.catch_up.due_ms)
            for press in self._presses.waiting:
                self._wake_at(press.due_ms)
            for spot in line.fault.extra:
                self._wake_at(spot.since_ms + clerk.limits.rest_ms)
        if not (line.steps or line.back or self.watch.swept) and clerk.sensors.order > self.sheet.turn.began.done_order:
            self.judge.review()
            self.endings.note_touches(line.fault)

    def _wake_at(self, t_ms: int) -> None:
        if self.clerk.now_ms < t_ms < self._landing_due_ms:
            self.due_ms = self._landing_due_ms = t_ms

    def _explain(self) -> Explanation:
        game = self.sheet.game
        revisable = bool(game.moves) and not game.moves[-1].legal
        may_pass = self.clerk.last_offence_ply > len(game.moves) and self.judge.pressed_without_moving()
        line = explain(self.clerk, self.sheet.turns, revisable, may_pass)
        if line.fault.extra and self.catch_up.blind and self._is_guesswork(line):
            return Explanation(0, self.sheet.turn, [], misfit(self.sheet.position, self.clerk.sensors), NEVER)
        return line

    def _is_guesswork(self, line: Explanation) -> bool:
        """Unseen moves are believed only if they explain all that changed unseen."""
        changes = [self.clerk.sensors.latest.get(spot.square) for spot in line.fault.extra]
        return any(step.inferred for step in line.steps) and any(each and not each.seen for each in changes)

    def _settle(self, line: Explanation) -> bool:
        clerk = self.clerk
        for count in range(len(line.steps), 0, -1) if line.steps else [0] * bool(line.back):
            due_ms = settling.settles_at(clerk, line, count)
            if due_ms <= clerk.now_ms:
                self._recorder.record(line, count)
                return True
            self._wake_at(due_ms)
        return False
