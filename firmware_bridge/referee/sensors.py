"""Takes a board's readings into its history, and from there into the touch log."""

from collections.abc import Callable

import chess

from firmware_bridge.following.occupancy.naming import first_guess
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge.touches.log import TouchLog
from firmware_bridge_drivers.placement import EMPTY


class Sensors:
    def __init__(self, history: History, out: RecordWriter, due: Deadlines, logged: bool = True) -> None:
        self.history, self._out, self._due, self._logged = history, out, due, logged
        self._log = TouchLog(history)

    def take(self, square: chess.Square, piece: str) -> Change:
        """One change that was seen, of a piece with a name."""
        change = self.history.add(self._due.now_ms, square, piece)
        self._log.add(change)
        self._due.touch_log = self._log.due_ms
        return change

    def take_all(self, squares: dict[chess.Square, str], seen: bool, name: Callable[[], object] | None) -> list[Change]:
        """The changes of one report. Where the board names no pieces, `name` does, if there is a game to go by."""
        changes = self._add(squares, seen)
        if name and not self.history.named and any(each.new != EMPTY for each in changes):  # a lift has its name
            name()
            changes = self.history.changes[-len(changes) :]
        if self._logged:
            for change in changes:
                self._log.add(change)
            self._due.touch_log = self._log.due_ms
        return changes

    def adopt(self, renamed: History) -> None:
        if renamed is not self.history:
            self.history.adopt(renamed)
            self._log.follow_renaming()

    def name_as(self, squares: str) -> None:
        """The occupied squares are those of a known arrangement."""
        self.adopt(self.history.renamed({}, squares, self._due.now_ms))

    def turn_round(self, start: str) -> None:
        """Read everything since `start` stood again, as on a board that stands the other way round."""
        history, readings = self.history, self.history.changes
        self.log_all()
        history.reset(start, history.reset_ms)
        for each in readings:
            square = 63 - each.square
            if (history.squares[square] == EMPTY) != (each.new == EMPTY):
                history.add(each.t_ms, square, each.new if each.new == EMPTY else first_guess(history), each.seen)

    def start_from(self, recorded: str, sensed: str) -> None:
        """After a gap: forget the past, and take whatever differs from the record as changes that nobody saw."""
        history = self.history
        history.reset(recorded, self._due.now_ms)
        self._add({square: sensed[square] for square in history.differing(sensed)}, seen=False)

    def _add(self, squares: dict[chess.Square, str], seen: bool) -> list[Change]:
        """Lifts go first, so that each piece that arrives has somewhere to come from."""
        history, now_ms = self.history, self._due.now_ms
        rank, changes = history.order if len(squares) > 1 else None, []
        for square in sorted(squares, key=lambda square: squares[square] != EMPTY):
            piece = squares[square] if history.named or squares[square] == EMPTY else first_guess(history)
            changes.append(history.add(now_ms, square, piece, seen, rank))
        return changes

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
