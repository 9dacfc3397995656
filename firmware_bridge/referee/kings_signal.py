"""Reads the result from the two kings in the centre."""

from firmware_bridge.following import arrangements
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.phases import Phases
from firmware_bridge.touches.history import NEVER, History


class KingsSignal:
    def __init__(self, history: History, phases: Phases, due: Deadlines) -> None:
        self._history, self._phases, self._due = history, phases, due

    def due_ms(self, follower: Follower) -> int:
        """The kings may correct their own signal, but no other result.

        Without names, what may be pieces being stood up again, or moves, must first be left alone for a while.
        """
        history, game = self._history, follower.sheet.game
        read_ms = arrangements.signal_read_at(follower.sheet.position, history, self._phases.playing)
        if self._phases.playing and not history.named and follower.judge.interpreter.doubts_the_signal():
            changed_ms = history.changes[-1].t_ms if history.changes else 0
            read_ms = max(read_ms, changed_ms + history.limits.signal_ms)
        if read_ms == NEVER or game.outcome is None:
            return read_ms
        signalled = arrangements.signalled_result(history.squares)
        return read_ms if game.result and game.result.reason == "kings" and game.result.result != signalled else NEVER

    def read(self, follower: Follower) -> bool:
        """Returns whether it gave a result."""
        due = self._due
        due.signal = self.due_ms(follower) if self._phases.linked else NEVER
        if due.signal <= due.now_ms:
            due.signal = NEVER
            if self._phases.playing:
                follower.stand_down(keep_last=True)
            result = arrangements.signalled_result(self._history.squares)
            if result and self.due_ms(follower) != NEVER:  # the last move may have been mate
                follower.mismatch.close()
                follower.judge.doubts.doubt_the_last_move()
                follower.endings.finish(result, "kings")
                return True
        return False
