"""Gives each clock press to a move, or finds that it has none (Article 7.5).

Presses and moves need not alternate neatly (Article 6.2.2): a press may come just before its landing, after the reply,
or never. So one that finds no whole move waits a moment.
"""

import chess
from msgspec import Struct

from firmware_bridge.following import settling
from firmware_bridge.following.arrangements import signalling_kings
from firmware_bridge.following.line import Line
from firmware_bridge.following.misfit import misfit
from firmware_bridge.following.steps import pressed_step
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import History, Mark
from firmware_bridge_drivers.placement import EMPTY

_MOST_WAITING = 8


class Press(Struct, eq=False):
    color: chess.Color
    t_ms: int
    due_ms: int
    """When it is judged on the position as it stands."""
    times_ms: tuple[int, int] | None
    starts_the_game: bool
    written: bool = False


class Presses:
    def __init__(self, sheet: Scoresheet, judge: Judge, out: RecordWriter, history: History, time: Deadlines) -> None:
        self._sheet, self._judge, self._out, self._history, self._time = sheet, judge, out, history, time
        self.waiting: list[Press] = []

    def add(self, color: chess.Color, times_ms: tuple[int, int] | None, starts_the_game: bool) -> Press:
        now_ms = self._time.now_ms
        press = Press(color, now_ms, now_ms + self._history.limits.press_grace_ms, times_ms, starts_the_game)
        self.waiting = [*self.waiting[-_MOST_WAITING:], press]
        return press

    def write(self, press: Press, ply: int | None = None) -> None:
        """A press is written when it is made, and again if its move is known only later."""
        if ply is not None or not press.written:
            self._out.clock(press.times_ms, not press.color, press.color, ply, press.t_ms if press.written else None)
        press.written = True

    def match(self, line: Line, swept: bool, blind: bool) -> bool:
        """Returns whether a press was disposed of. `blind` if changes that nobody saw are still unexplained."""
        for press in self.waiting:
            if self._match(press, line, swept, blind):
                self.waiting.remove(press)
                return True
        return False

    def _match(self, press: Press, line: Line, swept: bool, blind: bool) -> bool:
        history, now_ms = self._history, self._time.now_ms
        overdue = press.due_ms <= now_ms
        index = next((at for at, each in enumerate(line.steps) if each.before.turn == press.color), None)
        moving = index is not None or (line.end.turn == press.color and bool(line.cost) and not overdue)
        if not (swept or blind) and self._follows_two_moves(press, line):
            if overdue:  # the first was recorded, but it was only half of what he did before pressing
                self._judge.withdraw(1)
            return overdue and self._find_at_fault(press, Line(0, self._sheet.turn), 0)
        if self._is_for_an_earlier_move(press, line, moving):
            return True
        if swept:
            return overdue
        if index is not None:
            step = line.steps[index]
            stood = step.stay is not None and step.landing.t_ms <= press.t_ms and step.stay.stood_at(press.t_ms)
            whole = stood and settling.is_complete(line, history, index)
            if whole or (overdue and not settling.fresh_extras(line, history, press.color)):
                ply = self._sheet.ply - line.back + index
                self._judge.record(line, index + 1)
                self._credit(press, ply)
                return True
        if overdue and index is not None and (sure_ms := self._strangers_stand_at(press, line)) > now_ms:
            press.due_ms = sure_ms
            return False
        if overdue:
            not_his_turn = index is None and line.end.turn != press.color
            return (
                not_his_turn or blind or self._find_at_fault(press, line, len(line.steps) if index is None else index)
            )
        if press.starts_the_game and not line.steps and not moving:
            self._sheet.release_duty()  # pieces centred before the game bind nobody
            return True
        return False

    def _strangers_stand_at(self, press: Press, line: Line) -> int:
        """When extra pieces that have left no square, beside a whole legal move, are no longer a passing misreading."""
        if line.fault.missing or not all(step.legal for step in line.steps):
            return 0
        extras = settling.fresh_extras(line, self._history, press.color)
        return min((spot.since_ms for spot in extras), default=0) + self._history.limits.disorder_ms

    def _follows_two_moves(self, press: Press, line: Line) -> bool:
        """Whether the player, whose move is unpressed and unanswered, had shifted another piece too by then."""
        sheet = self._sheet
        if line.steps or line.back or not line.fault.extra or sheet.position.turn == press.color:
            return False
        gone = {spot.piece for spot in line.fault.missing}
        shifted = [spot for spot in settling.fresh_extras(line, self._history, press.color) if spot.piece in gone]
        unpressed = sheet.ply > 1 and sheet.ply - 1 not in sheet.game.presses
        return unpressed and any(spot.since_ms <= press.t_ms for spot in shifted)

    def _is_for_an_earlier_move(self, press: Press, line: Line, moving: bool) -> bool:
        presses = self._sheet.game.presses
        earlier = self._sheet.last_move_by(press.color, self._sheet.ply - line.back)
        if earlier is None or earlier.ply in presses:
            return False
        recent = press.t_ms - round(earlier.at * 1000) <= self._history.limits.late_press_ms
        reply = presses.get(earlier.ply + 1)
        if moving and (not recent or (reply is not None and (reply.at or reply.t) <= press.t_ms / 1000)):
            return False
        self._credit(press, earlier.ply)
        return True

    def _credit(self, press: Press, ply: int) -> None:
        sheet = self._sheet
        if ply >= sheet.ply:
            return
        if ply == sheet.ply - 1:
            order = sheet.turn.began.done_order
            stay = next((each for each in reversed(self._history.changes) if each.order == order), None)
            if stay is not None and stay.stood_at(press.t_ms):
                self._history.mark(stay, Mark.PRESSED)
        self.write(press, ply)

    def _find_at_fault(self, press: Press, line: Line, before: int) -> bool:
        """The press has waited, and after `before` steps of the line no legal move of its player is on the board."""
        sheet, history, grace_ms = self._sheet, self._history, self._history.limits.press_grace_ms
        if len(signalling_kings(sheet.position, history.squares)) == 2:
            return True
        handled = [
            each.t_ms
            for each in history.changes
            if not each.flicker and (each.old if each.new == EMPTY else each.new).isupper() == press.color
        ]
        press.due_ms = min(max(handled, default=0), press.t_ms + grace_ms) + grace_ms
        if press.due_ms > self._time.now_ms:
            return False  # the position has not stood yet
        self._judge.record(line, before)
        if sheet.game.result is not None:
            return True
        fault = misfit(sheet.position, history)
        landed = [
            each for each in fault.extra if each.since_ms > sheet.turn.began.t_ms and each.square in history.latest
        ]
        if step := pressed_step(sheet.turn, history, press.t_ms, fault.missing, landed):
            self._judge.play(step)
            self._credit(press, sheet.ply - 1)
        elif not press.starts_the_game or fault.out_of_place:
            self._judge.press_without_a_move(any(each.piece.isupper() == press.color for each in landed))
        return True
