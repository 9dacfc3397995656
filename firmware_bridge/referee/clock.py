"""Clock readings, put in the players' colours."""

import chess

from firmware_bridge.following.arrangements import is_set_up, signalling_kings
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.keeper import GameKeeper
from firmware_bridge.referee.phases import Event, Phase, Phases
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge_drivers.readings import ClockPressed, ClockRead, ClockStarted, ClockStopped, FlagFell, Side, Times


class Timekeeper:
    def __init__(
        self, keeper: GameKeeper, out: RecordWriter, history: History, phases: Phases, time: Deadlines
    ) -> None:
        self._keeper, self._out, self._history, self._phases, self._time = keeper, out, history, phases, time
        if self._stopped and keeper.follower is not None and (stop := out.ledger.clock) is not None:
            keeper.follower.claims.clock_stopped(round(stop.t * 1000))  # a restart must not lose a claim

    def color_of(self, side: Side) -> chess.Color:
        return side in ("white", self._phases.state.white_side)

    def _by_color(self, times: Times | None) -> tuple[int, int] | None:
        return times if times is None or self._phases.state.white_side == "left" else (times[1], times[0])

    @property
    def _stopped(self) -> bool:
        return self._phases.state.paused_by == "clock"

    def pressed(self, press: ClockPressed) -> None:
        keeper, phases = self._keeper, self._phases
        if not phases.playing:
            if self._stopped and self._out.active("flag"):  # the players have not noticed it
                keeper.play_on()
            if phases.phase is Phase.WAITING:
                keeper.join(pressed=True)
        follower, game = keeper.follower if phases.playing and phases.linked else None, self._out.game
        learning = not game.presses and press.side in ("left", "right")
        seen = follower.moves_seen() if follower is not None and (learning or not game.moves) else ()
        if follower is not None and learning:
            movers = [move.player == "white" for move in game.moves[:2]]
            self._learn_sides(press.side, movers + [step.before.turn for step in seen])
        color, times_ms = self.color_of(press.side), self._by_color(press.times)
        self._note_running(since_ms=0 if game.moves or follower is None or seen else self._time.now_ms)
        if follower is None:
            self._out.clock(times_ms, not color, color)
        else:
            follower.pressed(color, times_ms, self._may_start_the_game(press.side, follower.sheet))
        if not phases.playing or keeper.watchdog.unanswered:
            keeper.pressed_off_the_record(color, times_ms)

    def _note_running(self, since_ms: int) -> None:
        if self._keeper.follower is not None and self._keeper.follower.sheet.clock_ran_ms == NEVER:
            self._keeper.follower.sheet.clock_ran_ms = since_ms

    def _may_start_the_game(self, side: Side, sheet: Scoresheet) -> bool:
        """The waiting player starts the clock. From the set-up, both may try the lever as often as they like."""
        if sheet.game.moves or side in ("left", "right"):
            return not sheet.game.moves
        untouched = is_set_up(sheet.position.squares) and sheet.game.duty is None
        return untouched or (not sheet.notes.pressed and self.color_of(side) != sheet.position.turn)

    def _learn_sides(self, side: Side, movers: list[chess.Color]) -> None:
        """The clock may stand on either side of the board. A press after a game's only move is its mover's."""
        if len(movers) == 1 and self.color_of(side) != movers[0]:
            self._phases.state_that(white_side="right" if self._phases.state.white_side == "left" else "left")

    def stopped(self, stop: ClockStopped) -> None:
        playing = self._phases.playing
        self._keeper.pause(Event.CLOCK_STOPS)
        self._out.clock(self._by_color(stop.times), None)
        if playing and self._keeper.follower is not None:
            self._keeper.follower.claims.clock_stopped(self._time.now_ms)

    def started(self, start: ClockStarted) -> None:
        self._keeper.begin_if_set_up((Phase.FINISHED,))
        self._note_running(self._time.now_ms)
        follower = self._keeper.follower
        if self._stopped:
            self._end_the_pause()
        elif follower and self._phases.playing and not self._out.game.moves:
            follower.start_the_game()
        to_move = follower.sheet.position.turn if follower else chess.WHITE
        self._out.clock(self._by_color(start.times), to_move if start.side is None else self.color_of(start.side))

    def read(self, reading: ClockRead) -> None:
        running = None if reading.running is None else self.color_of(reading.running)
        if running is not None:
            self._note_running(self._time.now_ms)
        if running is not None and self._stopped and not self._out.active("flag"):
            self._end_the_pause()  # it was started again while the link was down
        self._out.clock(self._by_color(reading.times), running)

    def _end_the_pause(self) -> None:
        if not self._keeper.watchdog.may_be_analysing():
            self._keeper.play_on()

    def flag_fell(self, flag: FlagFell) -> None:
        """Judging stops, since the handshake comes next. If the players go on instead, their next press resumes it."""
        phases, follower, history = self._phases, self._keeper.follower, self._history
        since_ms = self._time.now_ms - round(phases.state.t * 1000)
        if follower is None or not (phases.playing or (self._stopped and since_ms <= history.limits.press_grace_ms)):
            return
        over = follower.mismatch.swept or len(signalling_kings(follower.sheet.position, history.squares)) == 2
        self._keeper.pause(Event.CLOCK_STOPS)
        if phases.phase is Phase.PAUSED and not over:
            follower.endings.flag_fell(self.color_of(flag.side))
