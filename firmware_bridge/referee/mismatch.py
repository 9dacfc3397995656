"""Article 7.6: the board is in no position that the game explains."""

import chess

from firmware_bridge.following.arrangements import all_go_home, is_home
from firmware_bridge.following.line import Line
from firmware_bridge.following.misfit import Misfit, Spot, is_half_made, misfit
from firmware_bridge.laws.position import Position
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.model.records import Finding, Values
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause, Draft, cause_of
from firmware_bridge.referee.phases import Event, Phases
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, History, Mark
from firmware_bridge_drivers.placement import to_squares


class MismatchMonitor:
    def __init__(self, sheet: Scoresheet, out: RecordWriter, history: History, phases: Phases, time: Deadlines) -> None:
        self._sheet, self._out, self._history, self._phases, self._time = sheet, out, history, phases, time
        self._notice: Finding | None = next(iter(out.active("mismatch")), None)
        self._swept_ms: int | None = None
        self._first_swept_ms = 0
        self._astray: dict[tuple[int, str], int] = {}
        """Since when each extra piece has been so. A recorded move can make one of a piece long at rest."""
        self.calm_ms = time.now_ms
        """No piece counts as misplaced from before this time."""

    def is_swept(self, fault: Misfit) -> bool:
        """So many pieces out of place are no move and no offence. What was lifted meanwhile binds nobody."""
        limit = self._history.limits.sweep_pieces
        swept = len(fault.missing) + len(fault.extra) >= limit and fault.out_of_place >= limit
        now_ms = self._time.now_ms
        if swept and self._swept_ms is None:
            self._swept_ms = now_ms
            self._first_swept_ms = min(spot.since_ms for spot in fault.missing + fault.extra)
        elif not swept and self._swept_ms is not None:
            # Four busy hands can lift as many pieces for an instant.
            if now_ms - self._swept_ms > self._history.limits.dropout_ms:
                for change in self._history.changes:
                    if change.t_ms >= self._first_swept_ms:
                        self._history.mark(change, Mark.SWEPT)
                self.calm_ms = now_ms
            self._swept_ms = None
        return swept

    @property
    def is_calm(self) -> bool:
        return self._notice is None and self._swept_ms is None and not self._astray

    @property
    def swept(self) -> bool:
        return self._swept_ms is not None

    @property
    def newly_swept(self) -> bool:
        return self._swept_ms is not None and self._time.now_ms - self._swept_ms <= self._history.limits.dropout_ms

    def check(self, line: Line, lost: bool) -> int:
        """Raise or close the finding. Returns when to check again."""
        limits = self._history.limits
        if not line.cost and self.is_calm:
            return NEVER
        if self._swept_ms is not None:
            return self._after(
                self._swept_ms + limits.disorder_ms, Cause.LOST_TRACK if lost else Cause.SWEPT, line.fault
            )
        # A take-back, or pieces going home by illegal moves, explains nothing until it has been recorded.
        resetting = all_go_home(line.steps) and not line.steps[0].legal
        position = self._sheet.position if line.back or resetting else line.end
        fault = misfit(position, self._history) if line.cost else line.fault
        noticed_ms = self._time.now_ms - limits.rest_ms
        self._astray = {
            (spot.square, spot.piece): max(spot.since_ms, self._astray.get((spot.square, spot.piece), noticed_ms))
            for spot in fault.extra
        }
        if fault.extra:
            since_ms = max(self.calm_ms, min(self._astray.values()))
            if since_ms + limits.mismatch_ms <= self._time.now_ms and self._is_half_made(position):
                return self._after(since_ms + limits.missing_ms, Cause.HALF_MADE, fault)
            return self._after(since_ms + limits.mismatch_ms, Cause.MISPLACED, fault)
        gone = [
            spot for spot in fault.missing if max(spot.since_ms, self.calm_ms) + limits.missing_ms <= self._time.now_ms
        ]
        if gone:
            return self._after(0, Cause.MISSING, Misfit(gone, []))
        self.close()
        return min((max(spot.since_ms, self.calm_ms) + limits.missing_ms for spot in fault.missing), default=NEVER)

    def _is_half_made(self, position: Position) -> bool:
        """The move to come, or one that is taking the last move's place."""
        candidates = [position, *(turn.position for turn in self._sheet.turns[-2:])]
        rested_ms = self._time.now_ms - self._history.limits.rest_ms
        for candidate in candidates:
            strays = [spot for spot in misfit(candidate, self._history).extra if spot.since_ms <= rested_ms]
            if strays and is_half_made(candidate, Misfit([], strays)):
                return True
        return False

    def _after(self, due_ms: int, cause: Cause, fault: Misfit) -> int:
        if due_ms > self._time.now_ms:
            return due_ms
        notice = self._notice
        alert = cause is Cause.MISPLACED or (cause is Cause.MISSING and self._play_went_on(fault.missing))
        alert = alert and not self._out.active("illegal-move", ply=self._sheet.ply)  # one incident, one alert
        called = notice is not None and (notice.alert or notice.muted)
        if notice is not None and (called or (cause_of(notice) is cause and not alert)):
            return NEVER
        if cause is Cause.SWEPT:
            self.drop_moves_home()
        spots = fault.extra + fault.missing
        values: Values = {
            "squares": sorted({chess.SQUARE_NAMES[spot.square] for spot in spots}),
            "count": fault.out_of_place,
        }
        values["pieces"] = sorted({spot.piece for spot in spots})
        self._notice = self._out.file(Draft("mismatch", cause, values, Rule.DISPLACED, alert=alert), notice)
        if cause is Cause.LOST_TRACK:
            self._phases.take(Event.NO_GAME)
        return NEVER

    def _play_went_on(self, missing: list[Spot]) -> bool:
        """A king laid down in resignation is missing too, but then nobody moves."""
        moves = self._sheet.game.moves
        return len(moves) >= 2 and moves[-2].at * 1000 > min(spot.since_ms for spot in missing)

    def drop_moves_home(self) -> None:
        """The first pieces put back on their starting squares can pass for moves, until the rest follow."""
        game, plies = self._sheet.game, 0
        since_ms = (self._swept_ms or self._time.now_ms) - 2 * self._history.limits.mismatch_ms
        for move in reversed(game.moves):
            square = chess.parse_square(move.uci[2:4]) if move.legal else None
            home = square is not None and is_home(to_squares(move.fen.partition(" ")[0])[square], square)
            if not home or "x" in move.san or move.ply in game.presses or move.at * 1000 < since_ms:
                break
            plies += 1
        if plies:
            self._sheet.retract(plies)

    def close(self) -> None:
        """Putting a piece back binds nobody, unless the player to move had displaced it himself in this turn."""
        if (notice := self._notice) is None:
            return
        self._notice = None
        self._out.close(notice)
        pieces = notice.values.get("pieces")
        own = isinstance(pieces, list) and all(piece.isupper() == self._sheet.position.turn for piece in pieces)
        by_himself = cause_of(notice) in (Cause.MISPLACED, Cause.HALF_MADE) and notice.ply == self._sheet.ply and own
        if cause_of(notice) is not Cause.SWEPT and not by_himself:
            self._sheet.keep_duties()
