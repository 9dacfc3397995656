"""Last resorts, where the changes that were seen explain nothing: hidden moves, or a return to an earlier position."""

from collections.abc import Sequence

from firmware_bridge.following.arrangements import no_signal_at
from firmware_bridge.following.hidden import could_be_reordered, hidden_moves
from firmware_bridge.following.line import Line, Step
from firmware_bridge.laws.position import replaced
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.scoresheet import OPEN_TURNS, Scoresheet
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge_drivers.placement import EMPTY, to_placement

_MOST_PLIES_BACK = 300


class CatchUp:
    def __init__(self, sheet: Scoresheet, judge: Judge, history: History, time: Deadlines) -> None:
        self._sheet, self._judge, self._history, self._time = sheet, judge, history, time
        self.due_ms = NEVER
        self._unseen_through = 0
        self._across_a_gap = False
        self._searched = ""
        self.guessing_from: int | None = None
        """The ply from which moves may be guessed, until the arbiter has been told of them."""
        self.unsettled: Step | None = None
        """A move that stood when the link was lost, too briefly to tell it from a slide."""

    def missed_changes(self, across_a_gap: bool) -> None:
        """The changes so far may hide whole moves: they came in a gap or a pause, or between two scans."""
        self._across_a_gap = across_a_gap or self.blind
        self._unseen_through = self._history.order
        self.guessing_from = self.guessing_from or self._sheet.ply

    def changed_at_once(self, changes: Sequence[Change]) -> None:
        if len({each.old.isupper() for each in changes if each.old != EMPTY}) == 2:  # both players have been at work
            self.missed_changes(across_a_gap=False)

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
        if unseen and (rest_ms := self._rests_at()) > self._time.now_ms:
            self.due_ms = rest_ms
            return extra and self.blind and self._infer(rested=False)
        return unseen and self._infer(rested=True)

    def _rests_at(self) -> int:
        last = next((each for each in reversed(self._history.changes) if not each.flicker), None)
        return last.t_ms + self._history.limits.rest_ms if last and last.seen else 0

    def _resume(self, step: Step) -> bool:
        """Record it if its piece still stands there, or if only a line that begins with it explains the board."""
        self.unsettled = None
        sheet, history = self._sheet, self._history
        if step.before.squares != sheet.position.squares or not self.blind:
            return False
        target = step.move.to_square
        stands = history.sensed[target] == history.project(step.after.squares)[target]
        if not stands and (hidden_moves(step.before, history) or not hidden_moves(step.after, history)):
            return False
        self._judge.play(Step(step.move, sheet.position, step.after, sheet.turn.began))
        return True

    def _infer(self, rested: bool) -> bool:
        sheet = self._sheet
        question = f"{sheet.ply}{self._history.squares}"
        if question == self._searched:
            return False
        moves = hidden_moves(sheet.position, self._history)
        if not moves:
            self._searched = question
            return False
        landing = sheet.now() if rested else sheet.turn.began.at(self._time.now_ms)
        for move in moves if rested else moves[:-1]:  # the last piece may still be sliding
            self._judge.play(Step(move, sheet.position, sheet.position.after(move), landing))
        return rested or len(moves) > 1

    def report_guesses(self) -> None:
        """Two hidden plies have one order. Of more, 1.e4 e5 2.Nf3 may have been 1.Nf3 e5 2.e4."""
        sheet, first = self._sheet, self.guessing_from
        if first is None or self._unseen_through > sheet.turn.began.done_order:
            return
        self.guessing_from = None
        guessed = [move for move in sheet.game.moves[first - 1 :] if move.guessed]
        if len(guessed) > 2 or (guessed and not self._history.named):
            ucis = [move.uci for move in sheet.game.moves[guessed[0].ply - 1 : guessed[-1].ply]]
            unordered = could_be_reordered(sheet.position_before(guessed[0].ply), ucis)
            self._judge.doubts.ask_for_the_scoresheet(guessed[0].ply, len(guessed), unordered)

    def taken_back_to(self, line: Line) -> int | None:
        """The ply to which the pieces have gone back, beyond the turns that `explain` may revise."""
        # One changed move can repeat a position too: Ba7-c5 that goes on to e3, where the bishop stood before.
        if not (line.fault.extra or (line.back > 1 and line.steps) or not all(step.legal for step in line.steps)):
            return None
        sheet = self._sheet
        if (ply := self.earlier_ply(self._history.sensed, sheet.ply - len(sheet.turns))) is None:
            return None
        sure_ms = max(self._rests_at(), no_signal_at(self._history, sheet.turn.began.done_order))
        if sure_ms <= self._time.now_ms:
            return ply
        self.due_ms = min(self.due_ms, sure_ms)
        return None

    def retraced_to(self) -> int | None:
        """The same, if the moves were undone one by one in this turn, whatever the pieces did next.

        Analysis need not rest where it went back to, and after a repetition the way back looks like the way forward.
        """
        history, sheet = self._history, self._sheet
        recent = [each for each in history.changes if each.order > sheet.turn.began.done_order]
        if sum(each.new != EMPTY for each in recent) < OPEN_TURNS:
            return None
        squares = list(replaced(history.squares, {each.square: each.old for each in reversed(recent)}))
        ply, wanted = sheet.ply, self._squares_before(sheet.ply - 1)
        for change in recent:
            squares[change.square] = change.new
            if history.project("".join(squares)) == wanted:
                ply, wanted = ply - 1, self._squares_before(ply - 2)
        return ply if ply <= sheet.ply - OPEN_TURNS else None

    def _squares_before(self, ply: int) -> str | None:
        fen = self._sheet.game.fen_before(ply)
        return fen and self._history.would_read(fen)

    def earlier_ply(self, sensed: str, nearest: int) -> int | None:
        """The latest ply, up to `nearest`, before which the pieces stood so."""
        game, history, placement = self._sheet.game, self._history, to_placement(sensed) + " "
        for ply in range(nearest, max(0, nearest - _MOST_PLIES_BACK), -1):
            fen = game.fen_before(ply) or ""
            if fen.startswith(placement) if history.named else history.would_read(fen) == sensed:
                return None if history.project(self._sheet.position.squares) == sensed else ply
        return None
