"""Keeps the record in step with the board: explain the changes, record what has settled, and look again later."""

from collections.abc import Callable

import chess

from firmware_bridge.following.arrangements import STANDARD, goes_home, may_begin_a_signal
from firmware_bridge.following.explain import explain
from firmware_bridge.following.line import Line, Step
from firmware_bridge.following.misfit import misfit
from firmware_bridge.following.occupancy.naming import lifted_again
from firmware_bridge.following.settling import is_played_on, retraced_at, settles_at
from firmware_bridge.following.steps import unanswered_offence
from firmware_bridge.following.stopping import Stop
from firmware_bridge.following.tidy import tidy_step
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.model.records import Values
from firmware_bridge.referee.blinking import BlinkMonitor
from firmware_bridge.referee.catch_up import CatchUp
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.incidents import follows_take_back, press_in_vain, standing_incident
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.mismatch import MismatchMonitor
from firmware_bridge.referee.phases import Phases
from firmware_bridge.referee.presses import Presses
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.revision import Reviser
from firmware_bridge.referee.rivalry import Rivalry
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, Change
from firmware_bridge_drivers.placement import EMPTY, to_placement

_CROWDED_ARRIVALS = 4
"""This many unexplained arrivals may be a move and its answers, which need no waiting."""
_MOST_REVISIONS = 32
"""In one look. Real play needs two or three; the bound keeps rival explanations from ever holding up the hall."""
_MOST_UNDECIDED = 24
"""Changes on a board without names, after which a decision waits no longer for the hands to be still."""
_MOST_IDLE_PLIES = 6
"""More unpressed plies than this in a row are a clock that has failed, and no analysis."""


class Follower:
    """One game in progress. It calls `doubt` if the game may be over; without that, it follows whatever happens."""

    def __init__(
        self,
        out: RecordWriter,
        sensors: Sensors,
        phases: Phases,
        rules: Regulations,
        due: Deadlines,
        doubt: Callable[[Cause, Values], None] | None = None,
    ) -> None:
        self._out, self._sensors, self._phases, self._rules, self._due = out, sensors, phases, rules, due
        self._history, self._doubt = sensors.history, doubt
        self.sheet = sheet = Scoresheet(out, sensors.history, due)
        self.judge = judge = Judge(sheet, out, sensors, phases, rules, due)
        self.claims, self.endings = judge.claims, judge.endings
        self.mismatch = MismatchMonitor(sheet, out, sensors.history, due)
        self.catch_up = CatchUp(sheet, judge, sensors.history, due)
        self._presses = Presses(sheet, judge, out, sensors.history, due)
        self._rivalry = Rivalry(sheet, judge, sensors.history, due)
        self._reviser = Reviser(sheet, judge, sensors.history, due)
        self._blinks = BlinkMonitor(sheet, out, sensors.history)
        due.look = self._landing_due_ms = NEVER
        self._arrivals = self.unrecorded_plies = 0
        """The second counts the moves in the last line that could not be recorded."""

    def wake(self) -> None:
        due = self._due
        if due.look <= due.now_ms:
            self.look()
        elif due.stop_as_claim <= due.now_ms:
            self.claims.take_stop_as_claim()
        else:
            self.claims.check()
            if self._phases.playing:
                self.endings.conclude()

    def changed(self, change: Change) -> bool:
        """Note a change. Returns whether it calls for a look at once; most can wait for a press or for rest."""
        history, limits, expected = self._history, self._history.limits, self.sheet.turns[-1].position.squares
        if self.claims.watchful:
            self.claims.changed(change)
        home, flicker = change.new == expected[change.square], change.marks and change.flicker
        if change.new != EMPTY and not home:
            self._landing_due_ms = min(self._landing_due_ms, change.stay_ms + limits.rest_ms)
        self._due.look = min(self._landing_due_ms, change.t_ms + limits.rest_ms, self._due.look if flicker else NEVER)
        lasted = home and change.new != EMPTY and not flicker and self._lasted(change)
        if self._presses.waiting or self.mismatch.newly_swept:
            return True
        if change.new == EMPTY:
            if home and not self.mismatch.is_calm:  # a stray piece has gone, and what is handled next counts again
                return True
            return history.squares.count(EMPTY) - expected.count(EMPTY) == limits.sweep_pieces
        if not change.arrival:
            return lasted
        self._arrivals += 1
        return home or (self._arrivals >= _CROWDED_ARRIVALS and self._is_answered(change)) or self.catch_up.blind

    def _lasted(self, back: Change) -> bool:
        """Whether the piece that has come back was away for longer than a dropout."""
        lift = next((each for each in reversed(self._history.changes) if each.next is back), None)
        lasted = lift is None or back.t_ms - lift.t_ms > self._history.limits.dropout_ms
        if lasted and lift is not None and lift.old == back.new and not lift.marks:
            self._blinks.returned(back)
        return lasted

    def _is_answered(self, change: Change) -> bool:
        """Whether the other player's pieces have arrived anywhere in this turn, too."""
        white, began = change.new.isupper(), self.sheet.turn.began.order
        return any(
            each.arrival and each.order > began and each.new.isupper() != white for each in self._history.changes
        )

    def thin_out(self) -> None:
        self._history.thin_out(in_place=len(self._history.differing(self.sheet.position.squares)) <= 1)
        self.sheet.notes.kept = self.sheet.stated_duty(self.sheet.ply)

    def start_from(self, sensed: str) -> None:
        """Whatever showed before may have been in mid-move, so start again from the recorded position."""
        self.sheet.reopen()
        self._sensors.start_from(self.sheet.position.squares, sensed)
        self.catch_up.missed_changes(across_a_gap=True)
        self.mismatch.calm_ms = self._due.now_ms

    def pressed(self, color: chess.Color, times_ms: tuple[int, int] | None, starts_the_game: bool) -> None:
        self.sheet.notes.pressed = True
        if (step := self._tidy_step()) is not None and self._presses.completes(step, color, times_ms):
            self._arrivals = self.unrecorded_plies = 0
            self._due.look = self._landing_due_ms = NEVER
            return
        if not self._history.named:
            self.judge.interpreter.pressed(color)
        press = self._presses.add(color, times_ms, starts_the_game)
        self.mismatch.pressed_ms = (
            press.t_ms if self._history.squares.count(EMPTY) > self.sheet.position.squares.count(EMPTY) + 1 else None
        )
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
        if keep_last and self._phases.playing and not (self._history.named or self.catch_up.blind):
            self._reviser.try_on(at_once=True)
        line, stop = self._explain(), Stop(self._history, self._due.now_ms, keep_last, self._presses.waits_for)
        if stop.finds_a_changed_move(line):
            self.judge.record(line, 1)
            line = self._explain()
        elif line.back and not (self._doubt or self._history.named or line.steps or line.fault.out_of_place):
            self.judge.withdraw(line.back, quietly=True)  # what passed for a move in a pause was pieces being put back
        for step in stop.standing_steps(line):
            if keep_last or step is not line.steps[-1]:
                self.judge.play(step)
            else:
                self.catch_up.unsettled = step
        self._rest()

    def _rest(self) -> None:
        self._presses.waiting = []
        self.sheet.keep_duties()
        self._due.look = self._landing_due_ms = NEVER

    def look(self) -> None:
        self._due.look = self._landing_due_ms = NEVER
        for _ in range(_MOST_REVISIONS):
            if not (self._phases.playing and self._phases.linked):
                return
            if self._is_at_rest():
                self._arrivals = self.unrecorded_plies = 0
                break
            if (still_ms := self._hands_are_still_at()) > self._due.now_ms:
                self._wake_at(still_ms)
                break
            step = self._tidy_step()
            if (
                step
                and step.landing.t_ms + self._history.limits.rest_ms <= self._due.now_ms
                and not may_begin_a_signal(step)
            ):
                self.judge.play(step, tidy=True)
                continue
            if not (self._history.named or self.catch_up.blind) and self._reviser.try_on():
                continue
            line = self._explain()
            doubtful = line.back or line.fault.extra or not (line.steps and all(each.legal for each in line.steps))
            if (doubtful and self._reviser.due_ms != NEVER) or not self._act_on(line):
                self._await_more(line)
                break
        if self.catch_up.guessing_from is not None:
            self.catch_up.report_guesses()
        if self.sheet.blinking:
            self._blinks.recover()
        if not self._history.named and self._doubt and self._history.squares == self.sheet.position.squares:
            self._sensors.log_all()
            if self._out.ledger.placement != to_placement(self._history.squares):  # the touch log had other names
                self._phases.state_that()

    def _hands_are_still_at(self) -> int:
        """Without names nothing is decided among moving hands: what shows may be a victim that is being carried off.

        Nor just after the last move's piece has left again. It is being centred, or else that move was changed.
        """
        history = self._history
        if history.named or history.order - self.sheet.turn.began.done_order > _MOST_UNDECIDED:
            return 0
        last = next((each for each in reversed(history.changes) if each.seen and not each.flicker), None)
        still_ms = last.t_ms + history.limits.dropout_ms + 1 if last else 0
        still_ms = max(still_ms, self.judge.interpreter.strangers_rest_at())
        again = lifted_again(self.sheet.turn, history)
        return max(still_ms, again.t_ms + history.limits.rest_ms) if again else still_ms

    def _tidy_step(self) -> Step | None:
        """The move on the board, if nothing else needs looking into."""
        sheet = self.sheet
        if self._presses.waiting or sheet.rivals or sheet.blinking or sheet.notes.kept or not self._history.named:
            return None
        if self.catch_up.guessing_from or self.catch_up.unsettled or not self.mismatch.is_calm:
            return None
        return tidy_step(sheet.turns[-1], self._history)

    def _act_on(self, line: Line) -> bool:
        """Each of these, in turn, may change the record. Returns whether one did."""
        swept, presses = self.mismatch.is_swept(line.fault), self._presses
        if self.catch_up.try_on(line) or (line.cost and self._goes_back(line)):
            return True
        few = not swept or line.fault.out_of_place <= self._history.limits.sweep_pieces + 1
        if self._history.named and few and not self.catch_up.blind:
            if self._rivalry.try_on(line, presses.waiting):
                presses.credit_the_guess()
                return True
            if self._rivalry.challenged:
                return False
        if presses.waiting and presses.match(line, swept, self.catch_up.blind):
            return True
        return (not swept and self._settle(line)) or (bool(line.cost) and self._is_amiss(line, swept))

    def _is_at_rest(self) -> bool:
        """The usual state after a move: nothing has changed since it landed, and nothing is waiting."""
        history, turn = self._history, self.sheet.turns[-1]
        unchanged = history.order == turn.began.done_order and history.squares == turn.position.squares
        return unchanged and not self._presses.waiting and self.mismatch.is_calm and self.catch_up.unsettled is None

    def _await_more(self, line: Line) -> None:
        self._arrivals = len(line.steps)
        self.unrecorded_plies = sum(step.legal and not goes_home(step) for step in line.steps)
        if (
            self.mismatch.pressed_ms is not None
            and not self._history.named
            and self.judge.interpreter.explains_every_piece()
        ):
            self.mismatch.pressed_ms = None
        self._wake_at(self.mismatch.check(line) if self._reviser.due_ms == NEVER else self._reviser.due_ms)
        if line.cost or self._presses.waiting or self._rivalry.challenged:
            self._wake_at(self.catch_up.due_ms)
            self._wake_at(self._rivalry.due_ms)
            for press in self._presses.waiting:
                self._wake_at(press.due_ms)
            for spot in line.fault.extra:
                self._wake_at(spot.since_ms + self._history.limits.rest_ms)
                if not self._history.named:  # a king that stays alone in the centre has moved there
                    self._wake_at(spot.since_ms + self._history.limits.signal_ms + 1)
            for change in () if self._history.named else self._history.changes:
                if change.next is None and not change.flicker:  # a piece that stays away may have captured unseen
                    self._wake_at(change.t_ms + self._history.limits.rest_ms)
        stirred = self._history.order > self.sheet.turn.began.done_order
        if stirred and not (line.steps or line.back or self.mismatch.swept or self._rivalry.challenged):
            self._wake_at(self.judge.review())

    def _wake_at(self, t_ms: int) -> None:
        if self._due.now_ms < t_ms < self._landing_due_ms:
            self._due.look = self._landing_due_ms = t_ms

    def _explain(self) -> Line:
        sheet, game = self.sheet, self.sheet.game
        if not self._history.named and (line := self.judge.interpreter.line()) and not self.catch_up.blind:
            return line
        if sheet.position.disguised:
            sheet.take_off_disguises()
        revisable = bool(game.moves) and not game.moves[-1].legal
        in_vain = press_in_vain(game, sheet.ply) if self._out.last_finding_ply > len(game.moves) else None
        may_pass = in_vain is not None and in_vain.cause is Cause.NO_MOVE
        line = explain(sheet.turns, self._history, self._due.now_ms, revisable, may_pass)
        if self._is_guesswork(line) if self.catch_up.blind else self.judge.interpreter.rules_out(line):
            return Line(0, sheet.turn, (), misfit(sheet.position, self._history), NEVER)
        return line

    def _is_guesswork(self, line: Line) -> bool:
        """Unseen moves are believed only if they explain all that changed unseen."""
        changes = [self._history.latest.get(spot.square) for spot in line.fault.extra]
        return any(step.inferred for step in line.steps) and any(each and not each.seen for each in changes)

    def _settle(self, line: Line) -> bool:
        sheet, now_ms = self.sheet, self._due.now_ms
        idle = line.back == 2 and not line.steps and sheet.unpressed_plies() >= 2
        wary_ms = 0
        odd = line.cost and (line.back or line.fault.extra or not all(step.legal for step in line.steps))
        mends = line.back and standing_incident(sheet.game, sheet.ply - line.back, sheet.ply)
        odd = odd and not (is_played_on(line) or (line.back == 1 and self.judge.supposed_the_last_move))
        if odd and self._doubt and (line.back or line.steps) and not (idle or mends) and sheet.retraces(line.steps):
            wary_ms = retraced_at(line, sheet.turn.began, self._history)
        for count in range(len(line.steps), 0, -1) if line.steps else [0] * bool(line.back):
            if count and self._may_end_in_vain(line.steps[count - 1], sheet.ply - line.back + count - 1):
                continue
            due_ms = max(wary_ms, settles_at(line, self._history, count, now_ms))
            if due_ms > now_ms:
                self._wake_at(due_ms)
            elif idle and self._doubt and not follows_take_back(sheet.game, sheet.ply - 2, self._rules):
                return self._analysis_from(sheet.ply - 2)
            else:
                self.judge.record(line, count)
                return True
        return False

    def _may_end_in_vain(self, step: Step, ply: int) -> bool:
        """A supposed move does not end the game, if the board can as well be explained without it."""
        if step.stay is not None or self._history.named or not step.after.is_over():
            return False
        return self.judge.interpreter.explains_every_piece(in_plies=ply - 1)

    def _goes_back(self, line: Line) -> bool:
        """Three or more plies taken back are followed only where they cannot well be analysis."""
        sheet = self.sheet
        if (ply := self.catch_up.taken_back_to(line)) is None:
            passed = self.catch_up.retraced_to() if self._doubt else None
            analysis = passed is not None and not follows_take_back(sheet.game, passed, self._rules)
            return analysis and self._may_be_over(Cause.GONE_BACK, {})
        if self._doubt is not None and not follows_take_back(sheet.game, ply, self._rules):
            return self._analysis_from(ply)
        plies, mends = sheet.ply - ply, standing_incident(sheet.game, ply, sheet.ply - 1)
        self.judge.withdraw(plies)
        if not mends:
            self._out.close(self._out.file(Draft("mismatch", Cause.TAKEN_BACK, {"count": plies}, Rule.DISPLACED)))
        return True

    def _analysis_from(self, ply: int) -> bool:
        """The pieces stand as they did before that ply. Moves just tried with no press were analysis already."""
        sheet = self.sheet
        self.drop_moves_towards(sheet.position_before(ply).squares, sheet.ply - ply - 1)
        if 2 <= (idle := sheet.unpressed_plies()) <= min(_MOST_IDLE_PLIES, sheet.ply - ply):
            self.judge.withdraw(idle, quietly=True)
        return self._may_be_over(Cause.GONE_BACK, {})

    def drop_moves_towards(self, squares: str, at_most: int = NEVER) -> None:
        """The first pieces put back where they once stood can pass for moves, until the rest follow."""
        fault = misfit(self.sheet.position, self._history)
        began_ms = min((spot.since_ms for spot in fault.extra), default=self._due.now_ms)
        if plies := min(at_most, self.sheet.moves_home(began_ms, squares)):
            self.judge.withdraw(plies, quietly=True)

    def _is_amiss(self, line: Line, swept: bool) -> bool:
        """Nothing legal explains the board. The game may be over, or a child may have made an illegal move."""
        cause, due_ms = self.mismatch.game_over(line, self.catch_up.blind)
        if self._doubt is not None and due_ms <= self._due.now_ms:
            if cause is not Cause.LOST_TRACK:
                self.drop_moves_towards(STANDARD)
            return self._may_be_over(cause, {"count": line.fault.out_of_place})
        self._wake_at(due_ms)
        if swept or line.steps or line.back or self.catch_up.blind or not line.fault.extra:
            return False
        step = unanswered_offence(self.sheet.turn, self._history, not self.sheet.has_a_clock)
        if step is None or (not self.sheet.game.moves and step.before.turn != self.sheet.position.turn):
            return False
        due_ms = max(step.landing.t_ms, self.mismatch.calm_ms) + self._history.limits.mismatch_ms
        self._wake_at(due_ms)
        if due_ms <= self._due.now_ms:
            self.judge.play(step)
        return due_ms <= self._due.now_ms

    def _may_be_over(self, cause: Cause, values: Values) -> bool:
        assert self._doubt is not None
        self.mismatch.stand_down()
        self._rest()
        self._doubt(cause, values)
        return True
