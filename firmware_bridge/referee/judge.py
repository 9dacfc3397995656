"""Puts moves on the record and takes them off, each with its touches before it and its findings after."""

from collections.abc import Sequence
from itertools import pairwise

import chess
from msgspec.structs import replace

from firmware_bridge.following.line import Landing, Line, Step
from firmware_bridge.following.occupancy.naming import was_only_held
from firmware_bridge.following.rivals import Extension, extend, was_only_glimpsed
from firmware_bridge.following.steps import first_landing
from firmware_bridge.handling.classify import Handled, classify, may_bind
from firmware_bridge.handling.duties import Bond, distinct, firm_bond
from firmware_bridge.handling.kinds import Handling, Meaning
from firmware_bridge.laws.rule_book import RELEASE_RULES
from firmware_bridge.ledger import CLAIMABLE
from firmware_bridge.model.records import Finding, Limit, Move
from firmware_bridge.model.settings import Confidence
from firmware_bridge.referee import breaches
from firmware_bridge.referee.claims import Claims
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.doubts import Doubts
from firmware_bridge.referee.drafts import Draft
from firmware_bridge.referee.endings import Endings
from firmware_bridge.referee.incidents import (
    Incident,
    incidents,
    may_be_putting_right,
    press_in_vain,
    standing_incident,
)
from firmware_bridge.referee.innocence import Innocence
from firmware_bridge.referee.interpreter import Interpreter
from firmware_bridge.referee.phases import Phase, Phases
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.writer import COLORS, RecordWriter, read_back
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge_drivers.placement import EMPTY

_NO_RIVALS = Extension()


class Judge:
    def __init__(
        self, sheet: Scoresheet, out: RecordWriter, sensors: Sensors, phases: Phases, rules: Regulations, due: Deadlines
    ) -> None:
        self._sheet, self._out, self._phases, self._rules, self._time = sheet, out, phases, rules, due
        self._sensors, self._history = sensors, sensors.history
        self.claims = Claims(sheet, out, sensors.history, rules, due)
        self.doubts = Doubts(sheet, out, sensors.history)
        self.interpreter = Interpreter(sheet, sensors, due)
        self._innocence = Innocence(sheet, self.interpreter, sensors.history, rules, due)
        self.endings = Endings(sheet, out, sensors, phases, rules)
        self._supposed: Landing | None = None
        """Of the last move, if a board without names showed nothing of it but the lift."""

    @property
    def supposed_the_last_move(self) -> bool:
        return self._sheet.turn.began is self._supposed

    def ended_on_a_held_piece(self) -> bool:
        """Whether a supposed capture ended the game, and its piece has now been put down after all."""
        game = self._sheet.game
        on_the_board = game.result is not None and game.result.reason not in ("kings", "arbiter")
        if not (on_the_board and self.supposed_the_last_move) or len(game.moves) in game.presses:
            return False
        turn, move = self._sheet.turns[-2], chess.Move.from_uci(game.moves[-1].uci)
        return was_only_held(turn.position, move, self._sheet.turn.began, self._history)

    def record(self, line: Line, count: int) -> None:
        """Withdraw what the line withdraws, then record its first `count` steps."""
        withdrawn = [move.uci for move in self._sheet.game.moves[-line.back :]] if line.back else []
        supposed = line.back == 1 and self.supposed_the_last_move
        if line.back == 1 and count and (supposed or not (self._history.named or line.steps[0].stay)):
            self._play_instead(line.steps[0])
            line, count = replace(line, back=0, steps=line.steps[1:]), count - 1
        if line.back:
            self.withdraw(line.back)
        for index, step in enumerate(line.steps[:count]):
            self.play(step, judged_before=0 < index < len(withdrawn) and withdrawn[index] == step.move.uci())
            if not self._history.named and not self.interpreter.foresaw_the_move:
                break  # the pieces of the later moves have yet to be named from there

    def _play_instead(self, step: Step) -> None:
        """One of the two moves is a supposed capture. Its victim binds nobody, and no alert is raised twice."""
        sheet = self._sheet
        raised = self._out.active(*CLAIMABLE, "two-hands", "draw-claim", "forced-draw", ply=sheet.ply - 1)
        sheet.retract(1)
        self.play(step, continues=raised)
        for finding in raised:
            if sheet.game.findings[finding.id] is finding:
                self._out.close(finding)

    def play(
        self, step: Step, judged_before: bool = False, tidy: bool = False, continues: Sequence[Finding] = ()
    ) -> None:
        """`judged_before` if the move is only being recorded again, and `tidy` if nothing else was handled."""
        sheet, out, history = self._sheet, self._out, self._history
        if self._phases.phase is Phase.FINISHED:
            return
        if not (tidy or sheet.game.presses):
            step = replace(step, landing=first_landing(step, sheet.turn.began, history))
        if not tidy and was_only_glimpsed(step, history):
            step = replace(step, stay=None)
        self._sensors.log(through=step.landing.done_order)
        history.end_adjusting(step.before.turn, step.landing.done_order)
        guessed = step.stay is None and step.lift is not None
        in_doubt = sheet.rivals or guessed or not history.named
        extension = self._extend(step) if in_doubt else _NO_RIVALS
        ply, drafts = sheet.ply, [] if tidy else self._findings_on(step, extension.steps)
        earlier = incidents(sheet.game, ply) if out.last_finding_ply >= ply else []
        parted = None if history.named else sheet.parted_at(step.after)
        accuses = not history.named and any(each.alert for each in drafts)
        unchecked = not history.named and bool(parted or self.doubts.await_the_scoresheet())
        lost = accuses and (unchecked or self._innocence.may_be_misread(step))
        if parted or extension.doubted:
            sheet.mark_as_inferred({*range(parted or ply, ply), *extension.doubted})
        sheet.push(step, extension.rivals, undecided=unchecked or ply in extension.doubted)
        if not history.named:
            self.interpreter.recorded()
        self._supposed = step.landing if guessed and not history.named else None
        self.claims.moved(step.before.turn)
        for draft in drafts:
            draft.ply = ply
            if judged_before or (step.inferred and step.move and not (guessed and step.lift and step.lift.seen)):
                draft.alert, draft.confidence, draft.limits = False, "possible", (*draft.limits, "gap")
            elif lost or (extension.unresolvable and ply in extension.doubted):
                draft.alert, draft.confidence = False, "possible"
        if drafts or earlier:
            self._file(drafts, earlier, bool(step.move), continues)
        if (lost or parted) and not self.doubts.has_asked_from(parted or ply):
            self.doubts.ask_for_the_scoresheet(parted or ply, sheet.ply - (parted or ply), unordered=False, parted=True)
        if in_doubt:
            self.doubts.ask_if_unresolvable(extension)
            self.doubts.ask_about_rivals()
        self.endings.after_move()
        if sheet.game.outcome is None:
            self.claims.count_draws()

    def _extend(self, step: Step) -> Extension:
        if self._history.named:
            return extend(self.doubts.open_rivals(), self._sheet.turn, step, self._history)
        return self.interpreter.extend(step, self.doubts.settled())

    def _file(
        self, drafts: Sequence[Draft], earlier: list[Incident], moved: bool, continues: Sequence[Finding]
    ) -> None:
        """A finding that carries on one of the turn's earlier incidents takes its place, and calls nobody again."""
        for draft in drafts:
            continued = (each for each in earlier if each.is_continued_by(moved) or each.finding in continues)
            if (same := next((each for each in continued if each.finding.kind == draft.kind), None)) is not None:
                earlier.remove(same)
                self._out.file(draft, same.finding)
            else:
                self.claims.open(self._out.file(draft, self._raised_before(draft)))
        for each in earlier:
            if each.finding.kind == "released-piece" and not any(draft.alert for draft in drafts):
                self._out.close(each.finding)  # the piece that went home is back where it was released

    def _raised_before(self, draft: Draft) -> Finding | None:
        """Without names a move may be recorded, withdrawn and recorded again. Its touch is still one incident."""
        game, times = self._sheet.game, {each.t_ms for each in draft.touches}
        for each in () if self._history.named else game.findings.values():
            closed = each.kind == draft.kind and not (each.active or game.verdict(each.id))
            if closed and times.intersection(touch.t_ms for touch in read_back(each.touches)):
                return each
        return None

    def _findings_on(self, step: Step, rival_steps: Sequence[tuple[Step, History]]) -> list[Draft]:
        sheet, handled = self._sheet, self._weigh(step)
        if step.before.turn != sheet.position.turn:
            return [self._with_count(breaches.of_a_second_move(step))]
        if not step.legal:
            own = sheet.last_move_by(step.before.turn, sheet.ply)
            ignored = own is not None and not own.legal and sheet.turns[-2].position.board.was_into_check()
            evidence = [*handled.evidence, *handled.for_the_move, *breaches.queen_owed(step)]
            return [self._with_count_and_duty(breaches.of_an_illegal_move(step, ignored), evidence)]
        scan_ms, rook_first_ms = self._history.scan_ms, self._rules.limits.rook_first_ms
        drafts, broken = breaches.of_a_legal_move(step, handled, scan_ms, rook_first_ms)
        if broken is not None:
            self._state(broken)
        for draft in drafts:
            draft.limits = draft.limits or self._limits_of(draft.touches)
            if draft.alert and not self._innocence.is_plain(step, broken, rival_steps):
                draft.alert, draft.confidence = False, "possible"
            elif self._rules.alerts == "possible" and draft.kind in CLAIMABLE and "excuse" not in draft.values:
                draft.alert = True
        return breaches.with_the_run(drafts, handled.run, step.before.turn) if handled.run else drafts

    def review(self) -> int:
        """In mid-turn: state the duty so far, and notice a released piece that has gone home.

        Returns when to review again, since time alone can excuse a touch or rule out a run.
        """
        sheet, limits = self._sheet, self._rules.limits
        if not (sheet.game.duty or sheet.notes.kept or may_bind(sheet.turn, self._history)):
            return NEVER
        handled = self._weigh(None)
        if not (any(each.binds for each in handled.evidence) or (handled.evidence and sheet.game.duty)):
            return NEVER
        bond = self._state(firm_bond(sheet.position, handled.evidence, self._history.scan_ms))
        if bond.duty.rule in RELEASE_RULES and bond.cause not in sheet.notes.kept:
            origin = bond.duty.permitted[0].from_square
            at_home = self._history.squares[origin] == sheet.position.squares[origin]
            sure_ms = bond.cause.t_ms + (bond.cause.span_ms or 0) + limits.dropout_ms + 1
            if at_home and sure_ms > self._time.now_ms:  # it may only have been nudged
                return sure_ms
            if at_home and not self._out.active("released-piece", ply=sheet.ply):
                draft = breaches.breach(sheet.position, bond, None)
                draft.alert, draft.limits = (
                    not may_be_putting_right(sheet.game, sheet.ply),
                    self._limits_of(bond.touches),
                )
                if self._innocence.is_a_doubtful_release(bond):
                    draft.alert, draft.confidence = False, "possible"
                    self.doubts.ask_about_a_take_back()
                self.claims.open(self._out.file(draft))
        ends = [each.t_ms + (each.span_ms or 0) for each in bond.touches]
        waits = [limits.adjust_next_ms + 1] + [limits.before_game_ms] * (sheet.ply == 1)
        return min((end + wait for end in ends for wait in waits if end + wait > self._time.now_ms), default=NEVER)

    def press_without_a_move(self, landed: bool) -> None:
        """The clock was pressed on an unchanged position, or on one that is no move at all."""
        sheet = self._sheet
        if press_in_vain(sheet.game, sheet.ply) is None:
            handled = self._weigh(None)
            evidence = [*handled.evidence, *handled.in_hand]
            draft = self._with_count_and_duty(breaches.of_a_press(sheet.position.turn, landed), evidence)
            if not self._history.named and self.doubts.await_the_scoresheet():
                draft.alert, draft.confidence = False, "possible"
            self.claims.open(self._out.file(draft))

    def _weigh(self, step: Step | None) -> Handled:
        sheet, circumstances = self._sheet, self._sheet.circumstances()
        handled = classify(circumstances, step, self._history, self._time.now_ms)
        if handled.evidence or handled.announced:
            self._note_out_of_turn(handled, final=step is not None)
        if handled.evidence or sheet.notes.kept:
            moved_ms = step.landing.t_ms if step else self._time.now_ms
            early_ms = moved_ms - self._rules.limits.before_game_ms if circumstances.from_the_set_up else -1
            kept = [
                each
                for each in sheet.notes.kept
                if each.meaning is not Meaning.TOUCH or each.t_ms + (each.span_ms or NEVER) > early_ms
            ]
            handled.evidence = distinct([*kept, *handled.evidence])
        return handled

    def _note_out_of_turn(self, handled: Handled, final: bool) -> None:
        """An unannounced lift of a piece that could be captured is left to the player to move, whose touch it is."""
        sheet, limits = self._sheet, self._rules.limits
        position, waiting = sheet.position, not sheet.position.turn
        lifts = [each for each in handled.announced if each.change and each.change.adjuster == waiting]
        run_may_follow_ms = self._time.now_ms - limits.adjust_next_ms
        settled = final or not (handled.in_hand or self._history.changes[-1].t_ms >= run_may_follow_ms)
        lifts += [
            each
            for each in handled.evidence
            if settled
            and each.meaning is Meaning.TOUCH
            and each.color == waiting
            and (each.span_ms or 0) >= limits.out_of_turn_ms
            if all(position.victim(move) != each.square for move in position.legal_moves())
        ]
        for lift in sorted(lifts, key=lambda each: each.change.order if each.change else 0):
            if lift.t_ms > sheet.notes.noted_ms:
                sheet.notes.noted_ms = lift.t_ms
                counts = [
                    each.values["count"] for each in self._out.active("out-of-turn") if each.player == COLORS[waiting]
                ]
                count = 1 + max((each for each in counts if isinstance(each, int)), default=0)
                self._out.file(breaches.out_of_turn(lift, waiting, count, limits.out_of_turn_alert_from))

    def _state(self, bond: Bond) -> Bond:
        self._out.duty(self._sheet.ply, self._sheet.position.turn, bond)
        return bond

    def _with_count_and_duty(self, draft: Draft, evidence: list[Handling]) -> Draft:
        """What was touched for an illegal move binds the move that replaces it (Article 7.5.1)."""
        position = self._sheet.position
        bond = self._state(firm_bond(position, evidence, self._history.scan_ms))
        draft = self._with_count(draft)
        if bond.duty.rule:
            draft.values["moves"] = breaches.sans(position, bond.duty.permitted)
        return replace(draft, permitted=bond.duty.permitted, touches=bond.touches, limits=self._limits_of(bond.touches))

    def _with_count(self, draft: Draft) -> Draft:
        sheet = self._sheet
        sensed, upheld = sheet.game.illegal_moves(COLORS[bool(draft.player)])
        sensed += press_in_vain(sheet.game, sheet.ply) is None
        draft.values |= {"sensed": sensed, "upheld": upheld, "penalty": self._rules.book.penalty_s}
        if sheet.clock_started_ms == NEVER:
            draft.alert, draft.values["excuse"] = False, "before-the-game"
        return draft

    def _limits_of(self, touches: Sequence[Handling]) -> tuple[Limit, ...]:
        can, sheet, history = self._phases.state.capabilities, self._sheet, self._history
        times = [each.t_ms for each in touches if each.move is None]
        applies: dict[Limit, object] = {
            "hands": True,
            "short-lifts": not can.short_lifts,
            "untimed": not can.timed,
            "order": any(abs(later - first) < can.scan_ms for first, later in pairwise(times)),
            "gap": any(not each.seen and each.order > sheet.turn.began.done_order for each in history.changes),
            "flicker": history.faulty,
            "no-clock": not (can.clock or sheet.game.presses or sheet.notes.pressed),
            "unnamed": not history.named,
        }
        return tuple(limit for limit, holds in applies.items() if holds)

    def impose(self, finding: Finding) -> None:
        """An arbiter has upheld the finding, so its touches bind however the sensors graded them."""
        touches = [each if each.binds else replace(each, confidence="likely") for each in read_back(finding.touches)]
        if touches and finding.ply == self._sheet.ply:
            self._state(firm_bond(self._sheet.position, touches, self._history.scan_ms))
        for spent in self._out.active(*CLAIMABLE, ply=finding.ply):
            self._out.close(spent)

    def withdraw(self, plies: int, quietly: bool = False) -> None:
        """Take moves off the record. If one was an offence, the duty is frozen and putting it right is free.

        `quietly` if they were never play, so that what was touched for them binds nobody.
        """
        sheet = self._sheet
        ply = sheet.ply - plies
        frozen = standing_incident(sheet.game, ply, sheet.ply - 1) is not None
        for finding in self._out.active(*CLAIMABLE, "two-hands", "draw-claim", "forced-draw"):
            if finding.ply >= ply:
                self._out.close(finding)
        release = None if frozen or quietly else self._release_before_a_gap(sheet.game.moves[ply - 1])
        first_withdrawn = sheet.ucis[:ply]
        sheet.retract(plies)
        if not self._history.named:
            self.interpreter.withdrawn(first_withdrawn)
        if quietly and not frozen:
            sheet.release_duty()
        elif frozen:
            sheet.keep_duties()
        elif release:
            sheet.notes.kept = [*sheet.notes.kept, release]

    def _release_before_a_gap(self, recorded: Move) -> Handling | None:
        """A move made before a gap or a restart has lost its arrival, but the record shows that it stood."""
        history, landed_ms = self._history, round(recorded.at * 1000)
        if recorded.inferred or not recorded.legal or landed_ms > history.reset_ms:
            return None
        move = chess.Move.from_uci(recorded.uci)
        leaving = next((each for each in history.changes if each.square == move.to_square), None)
        if leaving is None or not leaving.seen or leaving.old == EMPTY:
            return None
        stood_ms, pressed = leaving.t_ms - history.reset_ms, recorded.ply in self._sheet.game.presses
        if not pressed and stood_ms < history.limits.release_ms:
            return None
        confidence: Confidence = "certain" if pressed else "likely"
        return Handling(Meaning.RELEASE, move.to_square, leaving.old, landed_ms, stood_ms, confidence, move)
