"""Gives each clock press to a move, or finds that it has none (Article 7.5).

Presses and moves need not alternate neatly (Article 6.2.2): a press may come just before its landing, after the reply,
or never. So one that finds no whole move waits a moment.
"""

import chess
from msgspec import Struct
from msgspec.structs import replace

from firmware_bridge.model.records import Clock
from firmware_bridge.referee import settling
from firmware_bridge.referee.explain import Explanation
from firmware_bridge.referee.misfit import Spot, misfit
from firmware_bridge.referee.recorder import Recorder
from firmware_bridge.referee.scoresheet import Step
from firmware_bridge.referee.steps import Steps
from firmware_bridge.touches.sensors import Change
from firmware_bridge_drivers.placement import EMPTY

_MOST_WAITING = 8


class Press(Struct, eq=False):
    color: chess.Color
    t_ms: int
    due_ms: int
    """When it is judged on the position as it stands."""
    record: Clock
    starts_the_game: bool
    written: bool = False


class Presses:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._clerk, self._sheet = recorder, recorder.clerk, recorder.sheet
        self.waiting: list[Press] = []

    def add(self, color: chess.Color, record: Clock, starts_the_game: bool) -> Press:
        now_ms = self._clerk.now_ms
        press = Press(color, now_ms, now_ms + self._clerk.limits.press_grace_ms, record, starts_the_game)
        self.waiting = [*self.waiting[-_MOST_WAITING:], press]
        return press

    def match(self, line: Explanation, swept: bool, blind: bool) -> bool:
        """Returns whether a press was disposed of. `blind` if changes that nobody saw are still unexplained."""
        for press in self.waiting:
            if self._match(press, line, swept, blind):
                self.waiting.remove(press)
                return True
        return False

    def _match(self, press: Press, line: Explanation, swept: bool, blind: bool) -> bool:
        overdue = press.due_ms <= self._clerk.now_ms
        index = next((at for at, each in enumerate(line.steps) if each.before.turn == press.color), None)
        moving = index is not None or (line.end.turn == press.color and bool(line.cost) and not overdue)
        if not (swept or blind) and self._follows_two_moves(press, line):
            if overdue:  # the first was recorded, but it was only half of what he did before pressing
                self._recorder.judge.withdraw(1)
            return overdue and self._judge(press, Explanation(0, self._sheet.turn, [], line.fault, line.cost), 0)
        if self._is_for_an_earlier_move(press, line, moving):
            return True
        if swept:
            return overdue
        if index is not None:
            step = line.steps[index]
            stood = step.stay is not None and step.landing.t_ms <= press.t_ms and _stood_at(step.stay, press.t_ms)
            whole = stood and settling.is_complete(self._clerk, line, index)
            if whole or (overdue and not settling.fresh_extras(self._clerk, line, press.color)):
                ply = self._sheet.ply - line.back + index
                self._recorder.record(line, index + 1)
                self._credit(press, ply)
                return True
        if overdue and index is not None and (sure_ms := self._strangers_stand_at(press, line)) > self._clerk.now_ms:
            press.due_ms = sure_ms
            return False
        if overdue:
            not_his_turn = index is None and line.end.turn != press.color
            return not_his_turn or blind or self._judge(press, line, len(line.steps) if index is None else index)
        if press.starts_the_game and not line.steps and not moving:
            self._sheet.release_duty()  # pieces centred before the game bind nobody
            return True
        return False

    def _strangers_stand_at(self, press: Press, line: Explanation) -> int:
        """When extra pieces that have left no square, beside a whole legal move, are no longer a passing misreading."""
        if line.fault.missing or not all(step.legal for step in line.steps):
            return 0
        extras = settling.fresh_extras(self._clerk, line, press.color)
        return min((spot.since_ms for spot in extras), default=0) + self._clerk.limits.disorder_ms

    def _follows_two_moves(self, press: Press, line: Explanation) -> bool:
        """Whether the player, whose move is unpressed and unanswered, had shifted another piece too by then."""
        sheet = self._sheet
        if line.steps or line.back or not line.fault.extra or sheet.position.turn == press.color:
            return False
        gone = {spot.piece for spot in line.fault.missing}
        shifted = [spot for spot in settling.fresh_extras(self._clerk, line, press.color) if spot.piece in gone]
        unpressed = sheet.ply > 1 and sheet.ply - 1 not in sheet.game.presses
        return unpressed and any(spot.since_ms <= press.t_ms for spot in shifted)

    def _is_for_an_earlier_move(self, press: Press, line: Explanation, moving: bool) -> bool:
        presses = self._sheet.game.presses
        earlier = self._sheet.last_move_by(press.color, self._sheet.ply - line.back)
        if earlier is None or earlier.ply in presses:
            return False
        recent = press.t_ms - earlier.at * 1000 <= self._clerk.limits.late_press_ms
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
            for change in reversed(self._clerk.sensors.changes):
                if change.order == order:
                    change.pressed |= _stood_at(change, press.t_ms)
                    break
        if press.written:
            self._clerk.write(replace(press.record, ply=ply, t=self._clerk.now_ms / 1000, at=press.t_ms / 1000))
        else:
            self._clerk.write(replace(press.record, ply=ply))
        press.written = True

    def _judge(self, press: Press, line: Explanation, before: int) -> bool:
        """The press has waited, and after `before` steps of the line no legal move of its player is on the board."""
        clerk, sheet, grace_ms = self._clerk, self._sheet, self._clerk.limits.press_grace_ms
        if self._recorder.endings.both_kings_signal():
            return True
        handled = [
            each.t_ms
            for each in clerk.sensors.changes
            if not each.flicker and (each.old if each.new == EMPTY else each.new).isupper() == press.color
        ]
        press.due_ms = min(max(handled, default=0), press.t_ms + grace_ms) + grace_ms
        if press.due_ms > clerk.now_ms:
            return False  # the position has not stood yet
        self._recorder.record(line, before)
        if clerk.state.phase != "playing":
            return True
        fault = misfit(sheet.position, clerk.sensors)
        landed = [
            each
            for each in fault.extra
            if each.since_ms > sheet.turn.began.t_ms and each.square in clerk.sensors.latest
        ]
        if step := self._pressed_step(press, fault.missing, landed):
            self._recorder.play(step)
            self._credit(press, sheet.ply - 1)
        elif not press.starts_the_game or fault.out_of_place:
            self._recorder.judge.press_without_a_move(any(each.piece.isupper() == press.color for each in landed))
        return True

    def _pressed_step(self, press: Press, missing: list[Spot], landed: list[Spot]) -> Step | None:
        """The illegal move that the board shows, or a legal one whose piece is up again: to be centred, or captured."""
        sensors, position = self._clerk.sensors, self._sheet.position
        steps = Steps(sensors, self._sheet.turn.began.order)
        own = [each for each in steps.arrivals if each.new.isupper() == position.turn]
        standing = [each for each in own if sensors.squares[each.square] == each.new != position.squares[each.square]]
        illegal = [step for stay in standing for step in steps.illegal(position, stay)]
        if whole := steps.as_it_stands(position, missing, landed):
            illegal.append(whole)
        if illegal:
            return min(illegal, key=lambda step: misfit(step.after, sensors).out_of_place)
        legal = (step for stay in own for step in steps.legal(position, stay))
        step = next((each for each in legal if sensors.squares[each.move.from_square] == EMPTY), None)
        if step is None or step.stay is None or standing:
            return None
        lifted_since = _stood_at(step.stay, max(press.t_ms, step.stay.t_ms))
        victims = map(step.after.victim, step.after.legal_moves())
        return step if lifted_since or step.move.to_square in victims else None


def _stood_at(stay: Change, t_ms: int) -> bool:
    leaving = stay.leaving()
    return stay.t_ms <= t_ms and (leaving is None or leaving.t_ms >= t_ms)
