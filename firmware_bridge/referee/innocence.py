"""Looks for an innocent reading of the board, before an offence calls an arbiter."""

from collections.abc import Sequence

from msgspec.structs import replace

from firmware_bridge.following.line import Step, Turn
from firmware_bridge.following.occupancy.naming import is_out_of_step
from firmware_bridge.handling.classify import classify
from firmware_bridge.handling.duties import Bond
from firmware_bridge.laws.rule_book import RELEASE_RULES
from firmware_bridge.referee import breaches
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.interpreter import Interpreter
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.touches.history import History


class Innocence:
    def __init__(
        self, sheet: Scoresheet, interpreter: Interpreter, history: History, rules: Regulations, time: Deadlines
    ) -> None:
        self._sheet, self._interpreter, self._history = sheet, interpreter, history
        self._rules, self._time = rules, time

    def is_plain(self, step: Step, broken: Bond | None, rival_steps: Sequence[tuple[Step, History]]) -> bool:
        """Whether there is an offence in every likely reading of the board."""
        if broken is not None and (self.is_a_doubtful_release(broken) or self._may_follow_the_move(step, broken)):
            return False
        if step.stay is None and not self._history.named and self._interpreter.doubts_the_last_move():
            return False
        return all(self._offends(*each, broken) for each in rival_steps)

    def _may_follow_the_move(self, step: Step, bond: Bond) -> bool:
        """With no names and no clock, a capture may be over unseen. The next touch was then the opponent's."""
        lift, target = step.lift, step.move.to_square
        if self._history.named or self._sheet.game.presses or lift is None or step.before.victim(step.move) != target:
            return False
        first_ms = min((each.t_ms for each in bond.touches if each.t_ms != lift.t_ms), default=0)
        return bond.duty.rule not in RELEASE_RULES and first_ms > lift.t_ms + self._history.limits.dropout_ms

    def is_a_doubtful_release(self, bond: Bond) -> bool:
        """Without names, what stood there may have been a victim, a nudged neighbour or a false reading."""
        if self._history.named or bond.duty.rule not in RELEASE_RULES:
            return False
        cause = bond.cause
        pressed_at_rest = cause.confidence == "certain" and (cause.span_ms or 0) > self._history.limits.slide_ms
        gone = self._history.squares[cause.square] != cause.piece
        return gone and not pressed_at_rest and self._interpreter.doubts_the_release(cause.t_ms)

    def _offends(self, step: Step, history: History, broken: Bond | None) -> bool:
        """Whether the move would break a duty in a rival's position too.

        A piece that was released and then taken away is a fault in any position, even where it could not go there.
        """
        if not step.legal:
            return True
        if broken is not None and broken.duty.rule in RELEASE_RULES and broken.cause.square != step.move.to_square:
            return True
        turn, now_ms = Turn(step.before, self._sheet.turn.began), self._time.now_ms
        circumstances = replace(self._sheet.circumstances(), turn=turn)
        handled = classify(circumstances, step, history, now_ms)
        handled.evidence[:0] = self._sheet.notes.kept
        return (
            breaches.of_a_legal_move(step, handled, self._history.scan_ms, self._rules.limits.rook_first_ms)[1]
            is not None
        )

    def may_be_misread(self, step: Step) -> bool:
        """Without names, what looks like a player's fault may be the record's."""
        innocent = not step.legal and self._interpreter.clears(step.before.turn)
        return innocent or is_out_of_step(step, self._sheet.turn, self._history)
