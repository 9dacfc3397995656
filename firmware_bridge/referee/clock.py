"""Clock readings, put in the players' colours."""

import chess

from firmware_bridge.laws.arrangements import is_set_up
from firmware_bridge.model.records import Clock
from firmware_bridge.referee.clerk import COLORS
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.table import Table
from firmware_bridge_drivers.readings import ClockPressed, ClockRead, ClockStarted, ClockStopped, FlagFell, Side, Times


class Timekeeper:
    def __init__(self, table: Table) -> None:
        self._table, self._clerk = table, table.clerk

    def color_of(self, side: Side) -> chess.Color:
        return side in ("white", self._clerk.state.white_side)

    def _record(self, times: Times | None, running: chess.Color | None, pressed: chess.Color | None = None) -> Clock:
        white = black = None
        if times is not None:
            left, right = times[0] / 1000, times[1] / 1000
            white, black = (left, right) if self._clerk.state.white_side == "left" else (right, left)
        counting = None if running is None else COLORS[running]
        return Clock(*self._clerk.head(), white, black, counting, None if pressed is None else COLORS[pressed])

    def pressed(self, press: ClockPressed) -> None:
        table, clerk = self._table, self._clerk
        if clerk.state.paused_by == "clock" and clerk.active("flag"):  # the players have not noticed it
            table.play_on()
        if clerk.state.phase == "waiting":
            table.join(pressed=True)
        follower, game = table.follower, clerk.ledger.game
        playing = clerk.state.phase == "playing" and clerk.state.linked
        if follower is not None and playing and not game.presses and press.side in ("left", "right"):
            self._learn_sides(
                press.side,
                [move.player == "white" for move in game.moves[:2]]
                + [step.before.turn for step in follower.moves_seen()],
            )
        color = self.color_of(press.side)
        record = self._record(press.times, not color, color)
        if follower is None or not playing:
            clerk.write(record)
            return
        follower.pressed(color, record, self._may_start_the_game(press.side, follower.sheet))

    def _may_start_the_game(self, side: Side, sheet: Scoresheet) -> bool:
        """The waiting player starts the clock. From the set-up so may the other, or a side of unknown colour."""
        if sheet.game.moves or side in ("left", "right"):
            return not sheet.game.moves
        untouched = is_set_up(sheet.position.squares) and sheet.game.duty is None
        return not sheet.turn.pressed and (untouched or self.color_of(side) != sheet.position.turn)

    def _learn_sides(self, side: Side, movers: list[chess.Color]) -> None:
        """The clock may stand on either side of the board. A press after a game's only move is its mover's."""
        if len(movers) == 1 and self.color_of(side) != movers[0]:
            self._clerk.change_state(white_side="right" if self._clerk.state.white_side == "left" else "left")

    def stopped(self, stop: ClockStopped) -> None:
        self._table.pause("clock")
        self._clerk.write(self._record(stop.times, None))

    def started(self, start: ClockStarted) -> None:
        table, clerk = self._table, self._clerk
        if clerk.state.paused_by == "clock":
            table.play_on()
        elif table.follower and clerk.state.phase == "playing" and not clerk.ledger.game.moves:
            table.follower.start_the_game()
        to_move = table.follower.sheet.position.turn if table.follower else chess.WHITE
        clerk.write(self._record(start.times, to_move if start.side is None else self.color_of(start.side)))

    def read(self, reading: ClockRead) -> None:
        running = None if reading.running is None else self.color_of(reading.running)
        if running is not None and self._clerk.state.paused_by == "clock" and not self._clerk.active("flag"):
            self._table.play_on()  # it was started again while the link was down
        self._clerk.write(self._record(reading.times, running))

    def flag_fell(self, flag: FlagFell) -> None:
        """Judging stops, since the handshake comes next. If the players go on instead, their next press resumes it."""
        table, clerk = self._table, self._clerk
        state, follower = clerk.state, table.follower
        stopped_by_it = state.paused_by == "clock" and clerk.now_ms - state.t * 1000 <= clerk.limits.press_grace_ms
        if follower is None or not (state.phase == "playing" or stopped_by_it):
            return
        over = any(each.key == "swept" for each in clerk.active("mismatch")) or follower.endings.both_kings_signal()
        table.pause("clock")
        if clerk.state.phase == "paused" and not over:
            follower.endings.flag_fell(self.color_of(flag.side))
