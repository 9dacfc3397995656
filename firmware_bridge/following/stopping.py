"""Which moves stand on the board when judging has to stop, before they have had time to settle."""

from collections.abc import Callable, Iterator
from itertools import takewhile

from msgspec import Struct

from firmware_bridge.following.arrangements import goes_home, may_begin_a_signal
from firmware_bridge.following.line import Line, Step
from firmware_bridge.touches.history import History


class Stop(Struct, frozen=True):
    history: History
    now_ms: int
    by_a_hand: bool
    """The clock was stopped or the game was ended, so the last move is over. Otherwise the link was lost."""
    was_pressed_for: Callable[[Step], bool]

    def finds_a_changed_move(self, line: Line) -> bool:
        """The opponent may stop the clock to claim as soon as the new move has landed."""
        if not (self.by_a_hand and line.back == 1 and line.steps) or line.fault.out_of_place:
            return False
        return self._believes(line.steps[0], line) and not goes_home(line.steps[0])

    def standing_steps(self, line: Line) -> Iterator[Step]:
        passing_ms = self.now_ms - self.history.limits.dropout_ms  # a captured piece, being carried off
        strays = any(spot.piece not in "Kk" and spot.since_ms < passing_ms for spot in line.fault.extra)
        return takewhile(lambda step: self._believes(step, line), () if line.back or strays else line.steps)

    def _believes(self, step: Step, line: Line) -> bool:
        shown = step.stay is not None or self._has_captured(step, answered=step is not line.steps[-1])
        return shown and step.legal and not may_begin_a_signal(step)

    def _has_captured(self, step: Step, answered: bool) -> bool:
        """Whether to believe an unseen move. A king, or a piece in its way, may have left only for the signal."""
        history = self.history
        if history.named or not self.by_a_hand:
            return answered
        if self.was_pressed_for(step):
            return True
        origin, moved_ms = step.move.from_square, step.landing.t_ms
        for_the_signal = step.before.squares[origin] in "Kk" or history.squares[origin] in "Kk"
        later = [each.t_ms for each in history.changes if each.t_ms > moved_ms and each.old in "Kk"]
        next_ms = min(later, default=self.now_ms) if for_the_signal else self.now_ms
        return (answered and not for_the_signal) or next_ms - moved_ms >= history.limits.disorder_ms
