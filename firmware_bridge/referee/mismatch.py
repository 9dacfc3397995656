"""Article 7.6: the board is in no position that the game explains."""

import chess

from firmware_bridge.following.arrangements import (
    all_go_home,
    goes_home,
    pieces_gone_home,
    signalled_result,
    waits_for_the_other_king,
)
from firmware_bridge.following.line import Line
from firmware_bridge.following.misfit import Misfit, Spot, is_half_made, misfit
from firmware_bridge.laws.position import Position
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.model.inputs import Action
from firmware_bridge.model.records import Values
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause, Draft, cause_of
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, History, Mark

_PUT_BACK: tuple[Action, ...] = ("uphold", "accept-position")
_CURES: dict[Cause, tuple[Action, ...]] = {
    Cause.MISPLACED: _PUT_BACK,
    Cause.MISSING: _PUT_BACK,
    Cause.HALF_MADE: (),
    Cause.PIECES_DOWN: (),
    Cause.UNSENSED: (),
    Cause.KNOCKED_OVER: ("result",),
}
_QUESTIONS = (Cause.UNSENSED, Cause.KNOCKED_OVER, Cause.MISSING, Cause.HALF_MADE)


class MismatchMonitor:
    def __init__(self, sheet: Scoresheet, out: RecordWriter, history: History, time: Deadlines) -> None:
        self._sheet, self._out, self._history, self._time = sheet, out, history, time
        self._notice = next((each for each in out.active("mismatch") if cause_of(each) in _CURES), None)
        self._swept_ms: int | None = None
        self._first_swept_ms = 0
        self._astray: dict[tuple[int, str], int] = {}
        """Since when each extra piece has been so. A recorded move can make one of a piece long at rest."""
        self.calm_ms = time.now_ms
        """No piece counts as misplaced from before this time."""
        self.pressed_ms: int | None = None
        """When the clock was pressed with several pieces off the board."""

    def is_swept(self, fault: Misfit) -> bool:
        """So many pieces out of place are no move and no offence. What was lifted meanwhile binds nobody."""
        limits, now_ms = self._history.limits, self._time.now_ms
        swept = len(fault.missing) + len(fault.extra) >= limits.sweep_pieces <= fault.out_of_place
        if swept and self._swept_ms is None:
            self._swept_ms = now_ms
            self._first_swept_ms = min(spot.since_ms for spot in fault.missing + fault.extra)
        elif not swept and self._swept_ms is not None:
            if now_ms - self._swept_ms > limits.dropout_ms:  # four busy hands can lift as many for an instant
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

    def game_over(self, line: Line, blind: bool) -> tuple[Cause, int]:
        """The sign that the game may be over or lost from sight, and from when it counts. NEVER if there is none."""
        limits, fault = self._history.limits, line.fault
        # A sleeve knocks a few pieces over. It does not stand them on other squares, or clear the board.
        cleared = len(fault.extra) > 1 or fault.out_of_place >= 2 * limits.sweep_pieces
        if self._swept_ms is not None and (blind or cleared):
            return Cause.LOST_TRACK if blind else Cause.SWEPT, self._swept_ms + limits.disorder_ms
        if fault.extra or _is_resetting(line):
            home = pieces_gone_home(misfit(self._sheet.position, self._history))
            if home and len(home) + self._sheet.moves_home(min(home)) > 1:
                return Cause.GOING_HOME, max(self.calm_ms, min(home)) + limits.disorder_ms
        return Cause.SWEPT, NEVER

    def check(self, line: Line) -> int:
        """Raise or close the finding. Returns when to check again."""
        if not line.cost and self.is_calm:
            self.pressed_ms = None
            return NEVER
        return min(self._check_the_press(line.fault), self._check(line))

    def _check_the_press(self, fault: Misfit) -> int:
        """Article 7.4: whoever knocks pieces over sets them up again on his own time."""
        limits, pressed_ms = self._history.limits, self.pressed_ms
        if pressed_ms is None or pressed_ms + limits.dropout_ms >= self._time.now_ms:
            return NEVER if pressed_ms is None else pressed_ms + limits.dropout_ms + 1
        self.pressed_ms, sheet = None, self._sheet
        down = [spot for spot in fault.missing if spot.since_ms <= pressed_ms and spot.square not in sheet.blinking]
        down = [spot for spot in down if sheet.unsensed_since(spot.square) is None and not self._was_played(spot)]
        if len(down) >= limits.knock_pieces and len(fault.extra) < 2:
            self._raise(Cause.PIECES_DOWN, Misfit(down, []), alert=True)
        return NEVER

    def _was_played(self, spot: Spot) -> bool:
        """Whether the missing piece has landed and been lifted again, as it is in a quick recapture."""
        landings = (each for each in self._history.changes if each.arrival and each.t_ms >= spot.since_ms)
        return any(each.new == spot.piece and each.next is not None for each in landings)

    def _check(self, line: Line) -> int:
        limits, now_ms, sheet = self._history.limits, self._time.now_ms, self._sheet
        if self._swept_ms is not None:
            since = (step for step in line.steps if self._history.named or step.landing.t_ms >= self._first_swept_ms)
            played = sum(step.legal and not goes_home(step) for step in since)
            if played >= limits.unrecorded_plies and not line.fault.extra:  # they play on without the fallen pieces
                self._raise(Cause.MISSING, line.fault, alert=True)
            return self._after(self._swept_ms + limits.disorder_ms, Cause.KNOCKED_OVER, line.fault)
        # A doubtful take-back, or pieces going home by illegal moves, explains nothing until it has been recorded.
        position = sheet.position if (line.back and line.fault.extra) or _is_resetting(line) else line.end
        fault = misfit(position, self._history) if line.cost else line.fault
        noticed_ms = now_ms - limits.rest_ms
        self._astray = {
            (spot.square, spot.piece): max(spot.since_ms, self._astray.get((spot.square, spot.piece), noticed_ms))
            for spot in fault.extra
        }
        if fault.extra:
            since_ms = max(self.calm_ms, min(self._astray.values()))
            if waits_for_the_other_king(fault):
                if signalled_result(self._history.squares):
                    return NEVER
                return self._after(since_ms + limits.slow_signal_ms, Cause.MISPLACED, fault, alert=True)
            if since_ms + limits.mismatch_ms <= now_ms and self._is_half_made(position):
                return self._after(since_ms + limits.missing_ms, Cause.HALF_MADE, fault)
            return self._after(since_ms + limits.mismatch_ms, Cause.MISPLACED, fault, alert=True)
        guessed = [step.move.to_square for step in line.steps if step.stay is None]
        return self._check_the_missing([spot for spot in fault.missing if spot.square not in guessed])

    def _check_the_missing(self, missing: list[Spot]) -> int:
        """A piece that was never sensed on its square wants centring. Any other may be in a hand, and can wait."""
        limits, now_ms, sheet = self._history.limits, self._time.now_ms, self._sheet
        unsensed = {spot: since for spot in missing if (since := sheet.unsensed_since(spot.square)) is not None}
        due = {spot: max(spot.since_ms, self.calm_ms) + limits.missing_ms for spot in missing}
        due |= {spot: since_ms + limits.unsensed_ms for spot, since_ms in unsensed.items()}
        overdue = [spot for spot in missing if due[spot] <= now_ms]
        if gone := [spot for spot in overdue if spot not in unsensed]:
            self._raise(Cause.MISSING, Misfit(gone, []), self._play_went_on(min(spot.since_ms for spot in gone)))
        elif overdue:
            since_ms = min(unsensed.values()) + limits.missing_ms
            # Without names the move itself is a guess, and the arbiter has been asked about its rivals.
            urgent = self._history.named and bool(sheet.rivals) and self._play_went_on(since_ms)
            self._raise(Cause.UNSENSED, Misfit(overdue, []), urgent)
        elif not (missing and self._notice and cause_of(self._notice) is Cause.PIECES_DOWN):
            self.close()
        return min((each for each in due.values() if each > now_ms), default=NEVER)

    def _is_half_made(self, position: Position) -> bool:
        """The move to come, or one that is taking the last move's place."""
        candidates = [position, *(turn.position for turn in self._sheet.turns[-2:])]
        rested_ms = self._time.now_ms - self._history.limits.rest_ms
        for candidate in candidates:
            strays = [spot for spot in misfit(candidate, self._history).extra if spot.since_ms <= rested_ms]
            if strays and is_half_made(candidate, Misfit([], strays)):
                return True
        return False

    def _after(self, due_ms: int, cause: Cause, fault: Misfit, alert: bool = False) -> int:
        if due_ms > self._time.now_ms:
            return due_ms
        self._raise(cause, fault, alert)
        return NEVER

    def _raise(self, cause: Cause, fault: Misfit, alert: bool) -> None:
        notice, sheet = self._notice, self._sheet
        # One incident, one alert. And before the clock is started, anyone may do anything with the pieces.
        alert = alert and not (self._out.active("illegal-move", ply=sheet.ply) or sheet.clock_started_ms == NEVER)
        if notice is not None and (notice.alert or notice.muted or (cause_of(notice) is cause and not alert)):
            return
        spots = fault.extra + fault.missing
        values: Values = {
            "squares": sorted({chess.SQUARE_NAMES[spot.square] for spot in spots}),
            "count": fault.out_of_place,
            "pieces": sorted({spot.piece for spot in spots}),
        }
        if len(fault.missing) == 1 and all(spot.piece == fault.missing[0].piece for spot in fault.extra):
            values |= {"piece": fault.missing[0].piece, "square": chess.SQUARE_NAMES[fault.missing[0].square]}
            if len(fault.extra) == 1:
                values["stands_on"] = chess.SQUARE_NAMES[fault.extra[0].square]
        draft = Draft("mismatch", cause, values, Rule.DISPLACED, alert=alert, cures=_CURES[cause])
        draft.question = cause in _QUESTIONS and not alert
        self._notice = self._out.file(draft, notice)

    def _play_went_on(self, since_ms: int) -> bool:
        """A king laid down in resignation is missing too, but then nobody moves."""
        moves = self._sheet.game.moves
        return len(moves) >= 2 and moves[-2].at * 1000 > since_ms

    def close(self) -> None:
        """Putting a piece back binds nobody, unless the player to move had displaced it himself in this turn."""
        if (notice := self._notice) is None:
            return
        self._notice = None
        self._out.close(notice)
        cause, pieces = cause_of(notice), notice.values.get("pieces")
        own = isinstance(pieces, list) and all(piece.isupper() == self._sheet.position.turn for piece in pieces)
        by_himself = cause in (Cause.MISPLACED, Cause.HALF_MADE) and notice.ply == self._sheet.ply and own
        if cause not in (Cause.KNOCKED_OVER, Cause.UNSENSED) and not by_himself:
            self._sheet.keep_duties()

    def stand_down(self) -> None:
        """The game is in doubt as a whole, so a quiet finding about a few of its pieces has had its day."""
        self._swept_ms, self._astray = None, {}
        if self._notice is not None and not self._notice.alert:
            self.close()


def _is_resetting(line: Line) -> bool:
    return all_go_home(line.steps) and not line.steps[0].legal
