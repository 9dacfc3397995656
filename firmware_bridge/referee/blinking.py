"""A piece that stands off centre can drop out for seconds at a time. That is no player's hand if it heeds no turn."""

import chess

from firmware_bridge.referee.drafts import Cause, Draft, cause_of
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import Change, History


class BlinkMonitor:
    def __init__(self, sheet: Scoresheet, out: RecordWriter, history: History) -> None:
        self._sheet, self._out, self._history = sheet, out, history
        self._plies: dict[chess.Square, list[int]] = {}
        """By square, the recent plies in which its piece was away for longer than a dropout."""
        for fault in out.active("sensor-fault"):
            if cause_of(fault) is Cause.BLINKING:  # from before a restart
                square = chess.parse_square(str(fault.values["square"]))
                sheet.blinking.add(square)
                self._plies[square] = [sheet.ply]

    def returned(self, back: Change) -> None:
        sheet, limits, square = self._sheet, self._history.limits, back.square
        recent = [ply for ply in self._plies.get(square, ()) if ply > sheet.ply - limits.blink_plies]
        firsts = list(dict.fromkeys(recent))  # however often it blinks in one turn, the earlier turns are kept
        self._plies[square] = plies = [*(firsts if len(recent) > 2 * limits.blink_plies else recent), sheet.ply]
        if len(plies) >= limits.blink_times and len({ply % 2 for ply in plies}) == 2 and square not in sheet.blinking:
            sheet.blinking.add(square)
            draft = Draft("sensor-fault", Cause.BLINKING, {"square": chess.SQUARE_NAMES[square], "piece": back.new})
            draft.question = True
            self._out.file(draft, self._out.sensor_fault(square))

    def recover(self) -> None:
        """A square is sound again when it has been steady for as many plies, or its piece has moved."""
        sheet = self._sheet
        for square in sorted(sheet.blinking):
            steady = self._plies[square][-1] <= sheet.ply - self._history.limits.blink_plies
            if steady or sheet.position.squares[square] != sheet.turns[0].position.squares[square]:
                sheet.blinking.remove(square)
                del self._plies[square]
                if (fault := self._out.sensor_fault(square)) is not None and fault.active:
                    self._out.close(fault)
