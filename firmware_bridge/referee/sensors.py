"""Takes a board's readings into its history, and from there into the touch log."""

import chess

from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge.touches.log import TouchLog
from firmware_bridge_drivers.placement import EMPTY, differing_squares


class Sensors:
    def __init__(self, history: History, out: RecordWriter, due: Deadlines) -> None:
        self.history, self._out, self._due = history, out, due
        self._log = TouchLog(history)

    def take(self, square: chess.Square, piece: str, seen: bool, rank: int | None = None) -> Change:
        change = self.history.add(self._due.now_ms, square, piece, seen, rank)
        self._log.add(change)
        self._due.touch_log = self._log.due_ms
        return change

    def take_all(self, squares: str, seen: bool) -> list[Change]:
        return [self.take(square, squares[square], seen, rank) for square, rank in self._differences(squares)]

    def start_from(self, recorded: str, sensed: str) -> None:
        """After a gap: forget the past, and take whatever differs from the record as changes that nobody saw."""
        self.history.reset(recorded, self._due.now_ms)
        for square, rank in self._differences(sensed):
            self.history.add(self._due.now_ms, square, sensed[square], False, rank)

    def _differences(self, squares: str) -> list[tuple[chess.Square, int | None]]:
        """Lifts go first, so that each piece that arrives has somewhere to come from."""
        differing = sorted(differing_squares(self.history.squares, squares), key=lambda at: squares[at] != EMPTY)
        rank = self.history.order if len(differing) > 1 else None
        return [(square, rank) for square in differing]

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
