"""Takes a board's readings into its history, and from there into the touch log."""

import chess

from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge.touches.log import TouchLog
from firmware_bridge_drivers.placement import EMPTY, differing_squares


class Sensors:
    def __init__(self, history: History, out: RecordWriter, due: Deadlines, logged: bool = True) -> None:
        self.history, self._out, self._due, self._logged = history, out, due, logged
        self._log = TouchLog(history)

    def take_all(self, squares: dict[chess.Square, str], seen: bool) -> list[Change]:
        """The changes of one report."""
        changes = self._add(squares, seen)
        if self._logged:
            for change in changes:
                self._log.add(change)
            self._due.touch_log = self._log.due_ms
        return changes

    def start_from(self, recorded: str, sensed: str) -> None:
        """After a gap: forget the past, and take whatever differs from the record as changes that nobody saw."""
        self.history.reset(recorded, self._due.now_ms)
        self._add({square: sensed[square] for square in differing_squares(recorded, sensed)}, seen=False)

    def _add(self, squares: dict[chess.Square, str], seen: bool) -> list[Change]:
        """Lifts go first, so that each piece that arrives has somewhere to come from."""
        history, now_ms = self.history, self._due.now_ms
        if len(squares) == 1:
            return [history.add(now_ms, *next(iter(squares.items())), seen)]
        rank, in_order = history.order, sorted(squares, key=lambda square: squares[square] != EMPTY)
        return [history.add(now_ms, square, squares[square], seen, rank) for square in in_order]

    def log(self, through: int = 0) -> None:
        """Write the touches that have waited long enough, and all up to the change numbered `through`."""
        if self._due.touch_log != NEVER:
            self._out.touches(self._log.release(self._due.now_ms, through))
            self._due.touch_log = self._log.due_ms

    def log_all(self) -> None:
        self.log(self.history.order)

    def restate(self) -> None:
        """The whole board is about to be stated, so nothing left out of the log needs making up."""
        self.log_all()
        self._log.start_afresh()

    def recover(self, square: chess.Square) -> None:
        """The square has stopped flickering."""
        self.history.recover(square)
        self._out.touches(self._log.catch_up(square))
