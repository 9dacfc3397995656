"""Last resorts, where the changes that were seen explain nothing: hidden moves, or a return to an earlier position."""

from firmware_bridge.following.arrangements import no_signal_at, only_went_home
from firmware_bridge.following.hidden import hidden_moves
from firmware_bridge.following.line import Line, Step
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.incidents import standing_incident
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge_drivers.placement import to_placement

_MOST_PLIES_BACK = 300


class CatchUp:
    def __init__(self, sheet: Scoresheet, judge: Judge, out: RecordWriter, history: History, time: Deadlines) -> None:
        self._sheet, self._judge, self._out, self._history, self._time = sheet, judge, out, history, time
        self.due_ms = NEVER
        self._unseen_through = 0
        self._across_a_gap = False
        self._searched = ""
        self.unsettled: Step | None = None
        """A move that stood when the link was lost, too briefly to tell it from a slide."""

    def missed_changes(self, across_a_gap: bool) -> None:
        """The changes so far may hide whole moves: they came in a gap or a pause, or between two scans."""
        self._across_a_gap = across_a_gap or self.blind
        self._unseen_through = self._history.order

    @property
    def blind(self) -> bool:
        """Whether what changed in a gap or a pause is still to be explained."""
        return self._across_a_gap and self._unseen_through > self._sheet.turn.began.done_order

    def try_on(self, line: Line) -> bool:
        """Returns whether the record has changed."""
        self.due_ms = NEVER
        if self.unsettled is not None and self._resume(self.unsettled):
            return True
        extra, unseen = bool(line.fault.extra), self._unseen_through > self._sheet.turn.began.done_order
        if not extra and len(line.fault.missing) < 2:
            if not (line.steps or line.back):
                self._unseen_through = 0
            return False
        if not (extra or unseen):
            return False
        last = next((each for each in reversed(self._history.changes) if not each.flicker), None)
        rest_at_ms = last.t_ms + self._history.limits.rest_ms if last and last.seen else 0
        if rest_at_ms > self._time.now_ms:
            self.due_ms = rest_at_ms
            return extra and self.blind and self._infer(rested=False)
        return (unseen and self._infer(rested=True)) or (extra and self._go_back(last.t_ms if last else 0))

    def _resume(self, step: Step) -> bool:
        """Record it if its piece still stands there, or if only a line that begins with it explains the board."""
        self.unsettled = None
        sheet, squares, plies = self._sheet, self._history.squares, self._history.limits.hidden_plies
        if step.before.squares != sheet.position.squares or not self.blind:
            return False
        stands = squares[step.move.to_square] == step.after.squares[step.move.to_square]
        if not stands and (hidden_moves(step.before, squares, plies) or not hidden_moves(step.after, squares, plies)):
            return False
        self._judge.play(Step(step.move, sheet.position, step.after, sheet.turn.began))
        return True

    def _infer(self, rested: bool) -> bool:
        sheet, squares = self._sheet, self._history.squares
        question = f"{sheet.ply}{squares}"
        if question == self._searched:
            return False
        moves = hidden_moves(sheet.position, squares, self._history.limits.hidden_plies)
        if not moves:
            self._searched = question
            return False
        landing = sheet.now() if rested else sheet.turn.began.at(self._time.now_ms)
        for move in moves if rested else moves[:-1]:  # the last piece may still be sliding
            self._judge.play(Step(move, sheet.position, sheet.position.after(move), landing))
        return rested or len(moves) > 1

    def _go_back(self, still_since_ms: int) -> bool:
        sheet, judge = self._sheet, self._judge
        placement = to_placement(self._history.squares) + " "
        nearest = sheet.ply - len(sheet.turns)  # the open turns are for `explain` to revise
        for ply in range(nearest, max(0, sheet.ply - _MOST_PLIES_BACK), -1):
            if (sheet.game.fen_before(ply) or "").startswith(placement):
                plies = sheet.ply - ply
                mends = standing_incident(sheet.game, ply, sheet.ply - 1) is not None
                sure_ms = no_signal_at(self._history, sheet.turn.began.done_order)
                if not mends and only_went_home(sheet.position.squares, self._history.squares):  # perhaps a set-up
                    sure_ms = max(sure_ms, still_since_ms + self._history.limits.disorder_ms)
                if sure_ms > self._time.now_ms:
                    self.due_ms = sure_ms
                    return False
                judge.withdraw(plies)
                if not mends:
                    self._out.close(
                        self._out.file(Draft("mismatch", Cause.TAKEN_BACK, {"count": plies}, Rule.DISPLACED))
                    )
                return True
        return False
