"""Last resorts, where the changes that were seen explain nothing: hidden moves, or a return to an earlier position."""

from firmware_bridge.laws.arrangements import STANDARD
from firmware_bridge.referee.clerk import Draft
from firmware_bridge.referee.explain import Explanation
from firmware_bridge.referee.hidden import hidden_moves
from firmware_bridge.referee.recorder import Recorder
from firmware_bridge.referee.scoresheet import Step
from firmware_bridge.referee.settling import no_signal_at
from firmware_bridge.touches.sensors import NEVER
from firmware_bridge_drivers.placement import EMPTY, differing_squares, to_placement

_MOST_PLIES_BACK = 300


class CatchUp:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._clerk, self._sheet = recorder, recorder.clerk, recorder.sheet
        self.due_ms = NEVER
        self._unseen_through = 0
        self._across_a_gap = False
        self._searched = ""
        self.unsettled: Step | None = None
        """A move that stood when the link was lost, too briefly to tell it from a slide."""

    def missed_changes(self, across_a_gap: bool) -> None:
        """The changes so far may hide whole moves: they came in a gap or a pause, or between two scans."""
        self._across_a_gap = across_a_gap or self.blind
        self._unseen_through = self._clerk.sensors.order

    @property
    def blind(self) -> bool:
        """Whether what changed in a gap or a pause is still to be explained."""
        return self._across_a_gap and self._unseen_through > self._sheet.turn.began.done_order

    def try_on(self, line: Explanation) -> bool:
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
        last = next((each for each in reversed(self._clerk.sensors.changes) if not each.flicker), None)
        rest_at_ms = last.t_ms + self._clerk.limits.rest_ms if last and last.seen else 0
        if rest_at_ms > self._clerk.now_ms:
            self.due_ms = rest_at_ms
            return extra and self.blind and self._infer(rested=False)
        return (unseen and self._infer(rested=True)) or (extra and self._go_back(last.t_ms if last else 0))

    def _resume(self, step: Step) -> bool:
        """Record it if its piece still stands there, or if only a line that begins with it explains the board."""
        self.unsettled = None
        sheet, squares, plies = self._sheet, self._clerk.sensors.squares, self._clerk.limits.hidden_plies
        if step.before.squares != sheet.position.squares or not self.blind:
            return False
        stands = squares[step.move.to_square] == step.after.squares[step.move.to_square]
        if not stands and (hidden_moves(step.before, squares, plies) or not hidden_moves(step.after, squares, plies)):
            return False
        self._recorder.play(Step(step.move, sheet.position, step.after, sheet.turn.began))
        return True

    def _infer(self, rested: bool) -> bool:
        sheet, squares = self._sheet, self._clerk.sensors.squares
        question = f"{sheet.ply}{squares}"
        if question == self._searched:
            return False
        moves = hidden_moves(sheet.position, squares, self._clerk.limits.hidden_plies)
        if not moves:
            self._searched = question
            return False
        landing = sheet.now() if rested else sheet.turn.began.at(self._clerk.now_ms)
        for move in moves if rested else moves[:-1]:  # the last piece may still be sliding
            self._recorder.play(Step(move, sheet.position, sheet.position.after(move), landing))
        return rested or len(moves) > 1

    def _go_back(self, still_since_ms: int) -> bool:
        sheet, judge = self._sheet, self._recorder.judge
        placement = to_placement(self._clerk.sensors.squares) + " "
        nearest = sheet.ply - len(sheet.turns)  # the open turns are for `explain` to revise
        for ply in range(nearest, max(0, sheet.ply - _MOST_PLIES_BACK), -1):
            if (sheet.game.fen_before(ply) or "").startswith(placement):
                plies = sheet.ply - ply
                mends = any(judge.incident(each) for each in range(ply, sheet.ply))
                sure_ms = no_signal_at(self._clerk, sheet.turn.began.done_order)
                if not mends and not self._off_home(sheet.position.squares):  # perhaps they are being set up again
                    sure_ms = max(sure_ms, still_since_ms + self._clerk.limits.disorder_ms)
                if sure_ms > self._clerk.now_ms:
                    self.due_ms = sure_ms
                    return False
                judge.withdraw(plies)
                if not mends:
                    self._clerk.close(self._clerk.file(Draft("mismatch", "taken-back", {"count": plies}, "7.6")))
                return True
        return False

    def _off_home(self, recorded: str) -> bool:
        """Whether any piece has been put on a square other than one that it starts a game on."""
        sensed = self._clerk.sensors.squares
        return any(sensed[square] not in (EMPTY, STANDARD[square]) for square in differing_squares(recorded, sensed))
