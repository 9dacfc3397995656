"""Compares what is played with what is recorded, in every phase in which the two can part.

While the record stands still, `HeldPlay` follows the board. The watchdog reads its moves and does one of three things.

- It lets them on to the record, if a press of the clock shows that they are play.
- It asks a quiet question, if they may well be analysis.
- It calls an arbiter, if a game is plainly being played and nobody is recording it.

Nothing is lost while it waits: the ruling `resume` puts the held moves on the record.
"""

from firmware_bridge.following.arrangements import moves_to_the_middle
from firmware_bridge.following.line import Line
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.inputs import Action
from firmware_bridge.model.records import Finding, Values
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import CHECK_THE_MOVES, Cause, Draft, cause_of
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.held_play import HeldPlay
from firmware_bridge.referee.incidents import follows_take_back
from firmware_bridge.referee.phases import Phase, Phases
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.scoresheet import OPEN_TURNS
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, History

_DOUBTS = (Cause.SWEPT, Cause.GOING_HOME, Cause.GONE_BACK, Cause.LOST_TRACK, Cause.MOVES_IN_A_PAUSE, Cause.NOT_RECORDED)


def asks_for_a_result(game: GameLedger) -> bool:
    """Whether a game that is analysis says that its table's own game has no result."""
    mismatches = (each for each in game.findings.values() if each.active and each.kind == "mismatch")
    return any(cause_of(each) in (Cause.NO_RESULT, Cause.PLAYED_AGAIN) for each in mismatches)


class Watchdog:
    def __init__(self, out: RecordWriter, history: History, phases: Phases, rules: Regulations, due: Deadlines) -> None:
        self._out, self._history, self._phases, self._rules, self._due = out, history, phases, rules, due
        self.held: HeldPlay | None = None
        self.left: GameLedger | None = None
        """A pairing's game that was left with no result. Its players may be replaying it to check a repetition."""
        self.unanswered = any(cause_of(each) is Cause.NO_RESULT for each in out.active("mismatch"))
        """Whether the question of that result stands."""

    def watch(self) -> HeldPlay | None:
        """Follow the board off the record from now on, if the record has stopped following it."""
        game, squares = self._out.game, self._history.squares
        if self.held is not None and self.held.is_outdated:
            self.drop()
        if self.left is not None and self._history.would_read(self.left.fen or "") == self._history.sensed:
            game = self.left
        elif self.held is not None or self._phases.playing or game.start is None:
            return self.held
        if self.held is None or self.held.basis is not game or (game is self.left and self.held.went_back):
            self.held = HeldPlay(self._out.ledger, game, squares, self._rules, self._due.now_ms)
            self._due.held = self.held.due.next_ms()
        return self.held

    def drop(self) -> None:
        self.held, self._due.held = None, NEVER

    def stand_down(self) -> None:
        """The record follows the board again, or a new game begins."""
        self.drop()
        for finding in self._doubts():
            self._out.close(finding)

    def _doubts(self) -> list[Finding]:
        return [each for each in self._out.active("mismatch") if cause_of(each) in _DOUBTS]

    @property
    def is_analysis(self) -> bool:
        """Whether the players have gone back to an earlier position."""
        return any(cause_of(each) is Cause.GONE_BACK for each in self._doubts())

    def may_be_analysing(self) -> bool:
        """Whether they still stand on an earlier line, which only a press or an arbiter puts in the record's place."""
        held = self.watch() if self.is_analysis else None
        return held is not None and held.went_back and not follows_take_back(held.basis, held.common + 1, self._rules)

    def ask(self, cause: Cause, values: Values | None = None, alert: bool = False) -> None:
        """One finding stands for all doubts of this kind, and an alert is not turned back into a question."""
        earlier = next(iter(self._doubts()), None)
        if earlier is not None and (cause_of(earlier) in (cause, Cause.NOT_RECORDED) or earlier.alert):
            return
        cures: tuple[Action, ...] = ("resume", "correct-moves") if alert else ("result", "resume")
        if cause is Cause.LOST_TRACK and not self._history.named:  # there are no moves to go on from
            cures = ("correct-moves",)
        draft = Draft("mismatch", cause, values or {}, Rule.DISPLACED, alert=alert, question=not alert, cures=cures)
        if alert and earlier is not None:  # it must come up afresh, whatever was answered to the question
            self._out.close(earlier)
        self._out.file(draft, None if alert else earlier)

    def ask_for_the_position(self) -> None:
        """Without names, a game whose start was not seen cannot be followed. After a result it may be analysis."""
        out, paired = self._out, self._out.ledger.paired
        awaited = paired is not None and paired.status == "next"
        if self._history.named or not (awaited or out.game.start is None):
            return
        asked = [each for each in out.active("mismatch") if cause_of(each) is Cause.NO_START]
        if not all(awaited and each.question for each in asked):  # only a pairing makes a call of the question
            return
        since_ms = round(paired.t * 1000) if paired and out.game.start else 0
        if moves_to_the_middle(self._history, since_ms) >= self._rules.limits.unrecorded_plies:
            for question in asked:
                out.close(question)
            out.file(Draft("mismatch", Cause.NO_START, alert=awaited, question=not awaited, cures=("correct-moves",)))

    def ask_for_the_result(self, left: GameLedger | None) -> None:
        """The pieces have been set up again. With None the game had its result, or was no pairing's."""
        self.left, self.unanswered = left, left is not None or self.unanswered
        if self.unanswered:
            self._out.file(Draft("mismatch", Cause.NO_RESULT, question=True, cures=("result",)))

    def learn_of_the_result(self, has_result: bool) -> None:
        """It may have been entered at another board, or withdrawn since the pieces were set up."""
        if has_result:
            self.result_settled()
        elif self._out.game.analysis and not asks_for_a_result(self._out.game):
            self.unanswered = True
            self.ask_for_the_result(self.left)

    def result_settled(self) -> None:
        if self.held is not None and self.held.basis is self.left:
            self.drop()
        self.left, self.unanswered = None, False
        for finding in self._out.active("mismatch"):
            if cause_of(finding) in (Cause.NO_RESULT, Cause.PLAYED_AGAIN):
                self._out.close(finding)

    def check_analysis(self) -> None:
        """Nobody presses the clock in analysis, so with presses this is a game, and not the one that counts."""
        if self.unanswered and len(self._out.game.presses) >= self._rules.limits.unrecorded_plies:
            earlier = [each for each in self._out.active("mismatch") if cause_of(each) is Cause.NO_RESULT]
            for finding in earlier:
                self._out.file(Draft("mismatch", Cause.PLAYED_AGAIN, alert=True, cures=("result",)), finding)

    def review(self) -> bool:
        """Returns whether the held moves have proved to be play."""
        held, phase, limits = self.held, self._phases.phase, self._rules.limits
        if held is None:
            return False
        self._due.held = held.due.next_ms() if self._phases.linked else NEVER
        new = held.new_moves
        seen = [move for move in new if not move.inferred]
        pressed = [move for move in seen if move.ply in held.game.presses]
        skipped, many = held.skipped_at is not None, limits.unrecorded_plies
        if held.basis is self.left:
            return bool(pressed) and not (skipped or held.went_back)
        if phase is Phase.PERHAPS_OVER and not skipped:
            # Analysis passes through an offence's position too. It takes a move from there to put the offence right.
            goes_on = held.went_back and held.fits and (bool(new) or self._rules.manner == "club")
            if pressed or (goes_on and follows_take_back(held.basis, held.common + 1, self._rules)):
                return True
            if held.went_back:
                self.ask(Cause.GONE_BACK)
        result = held.basis.result
        forward = bool(new) and not (skipped or held.went_back)
        if phase is Phase.FINISHED and result is not None and result.reason == "kings" and forward:
            if pressed:
                return True  # the handshake was misread, the kings went back, and the clock is pressed again
            if len(seen) >= many and held.basis.pairing is not None and not held.basis.entered_results():
                self.ask(Cause.NOT_RECORDED, {"phase": phase.name.lower()})
        if phase is Phase.PAUSED:
            by_the_clock = self._phases.state.paused_by == "clock"
            if by_the_clock and pressed and not skipped:
                return True
            if forward and (len(seen) > 1 or held.game.result):
                self.ask(Cause.MOVES_IN_A_PAUSE)
            elif by_the_clock:
                self._ask_whether_it_is_over(held)
        played_on = {
            Phase.WAITING: skipped or held.unfollowed_plies >= many,
            Phase.RESTORING: len(seen) >= many,
            Phase.PERHAPS_OVER: max(len(seen) * skipped, held.unfollowed_plies) >= many and not self.is_analysis,
        }
        if len(pressed) >= many or played_on.get(phase):
            self.ask(Cause.NOT_RECORDED, {"phase": phase.name.lower()}, alert=True)
        return False

    def _ask_whether_it_is_over(self, held: HeldPlay) -> None:
        """A stopped clock alone says nothing. Pieces that then go back, or home, do."""
        if len(held.basis.moves) - held.common >= OPEN_TURNS:
            self.ask(Cause.GONE_BACK)
        elif held.pieces_go_home:
            self.ask(Cause.GOING_HOME)

    def skip_to(self, line: Line) -> None:
        """Once is enough: from there on the held game follows the board, until it is lost again."""
        if (held := self.watch()) is not None and (held.skipped_at is None or held.is_lost):
            held.skip_to(line, self._history.squares)

    def release(self, follower: Follower, whatever_it_undoes: bool) -> bool:
        """Put the held moves on the record. Returns False if there were none that may go there."""
        held = self.watch() if self.is_analysis else self.held
        if held is None or held.is_outdated:
            return False
        held.stand_down(self._due.now_ms)
        revises = held.went_back or held.skipped_at is not None
        if not (revises or held.new_moves) or (revises and not (whatever_it_undoes or self.is_analysis)):
            return False
        held.publish(follower, self._out)
        if held.skipped_at is not None:
            self._out.file(Draft("mismatch", Cause.SKIPPED, ply=held.skipped_at, question=True, cures=CHECK_THE_MOVES))
        return True
