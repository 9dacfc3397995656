"""Gives each clock press to a move, or finds that it has none (Article 7.5).

Presses and moves need not alternate neatly (Article 6.2.2): a press may come just before its landing, after the reply,
or never. So one that finds no whole move waits a moment.
"""

import chess
from msgspec import Struct

from firmware_bridge.following import settling
from firmware_bridge.following.arrangements import signalling_kings
from firmware_bridge.following.line import Line, Step, Turn
from firmware_bridge.following.misfit import misfit
from firmware_bridge.following.rivals import unsensed_steps
from firmware_bridge.following.steps import pressed_step
from firmware_bridge.model.records import Move
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.incidents import press_in_vain
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, History, Mark
from firmware_bridge_drivers.placement import EMPTY

_MOST_WAITING = 8


class Press(Struct, eq=False):
    color: chess.Color
    t_ms: int
    due_ms: int
    """When it is judged on the position as it stands."""
    times_ms: tuple[int, int] | None
    starts_the_game: bool
    needs_a_move: bool
    """False if it starts the game, gives the clock back, or may belong to a move that is on the record."""
    excused: bool
    written: bool = False


class Presses:
    def __init__(self, sheet: Scoresheet, judge: Judge, out: RecordWriter, history: History, time: Deadlines) -> None:
        self._sheet, self._judge, self._out, self._history, self._time = sheet, judge, out, history, time
        self.waiting: list[Press] = []
        self._pressed_ms = [-NEVER, -NEVER]

    def add(self, color: chess.Color, times_ms: tuple[int, int] | None, starts_the_game: bool) -> Press:
        now_ms = self._time.now_ms
        sheet, back = self._sheet, self._is_pressing_back(color)
        own = sheet.last_move_by(color, sheet.ply)
        needs_a_move = not back and (own is None or own.ply in sheet.game.presses or self._has_lifted(color))
        press = Press(
            color, now_ms, now_ms + self._history.limits.press_grace_ms, times_ms, starts_the_game, needs_a_move, back
        )
        self._pressed_ms[color] = now_ms
        self.waiting = [*self.waiting[-_MOST_WAITING:], press]
        return press

    def _drop(self, press: Press) -> None:
        self.waiting = [each for each in self.waiting if each is not press]

    def waits_for(self, step: Step) -> bool:
        """Whether the step's player has pressed since it landed."""
        return any(each.color == step.before.turn and each.t_ms >= step.landing.t_ms for each in self.waiting)

    def completes(self, step: Step, color: chess.Color, times_ms: tuple[int, int] | None) -> bool:
        """Record a tidy move with this press, unless the press could be for an earlier move."""
        sheet = self._sheet
        ply, own = sheet.ply, sheet.last_move_by(color, sheet.ply)
        if step.stay is None or step.before.turn != color or (own is not None and own.ply not in sheet.game.presses):
            return False
        self._pressed_ms[color] = self._time.now_ms
        self._judge.play(step, tidy=True)
        self._history.mark(step.stay, Mark.PRESSED)
        self._out.clock(times_ms, not color, color, ply)
        return True

    def _is_pressing_back(self, color: chess.Color) -> bool:
        """The opponent has just made an illegal move, or left a piece lying, and is given the clock back to mend it."""
        sheet, history = self._sheet, self._history
        since_ms, moves = self._time.now_ms - history.limits.press_back_ms, sheet.game.moves
        if self._pressed_ms[not color] < since_ms and sheet.turn.began.t_ms < since_ms:
            return False
        unjudged = any(each.color != color for each in self.waiting) or press_in_vain(sheet.game, sheet.ply)
        if unjudged or (moves and not moves[-1].legal):
            return not self._has_lifted(color)
        began = sheet.turn.began
        within_ms = max(began.t_ms + history.limits.to_the_clock_ms, self._pressed_ms[not color])
        fallen = [each for each in history.changes if began.lifted_ms <= each.t_ms <= within_ms and each.new == EMPTY]
        down = [each for each in fallen if each.old == sheet.position.squares[each.square]]
        return any(each.next is None or each.next.t_ms > within_ms for each in down) and not self._has_moved(color)

    def _has_lifted(self, color: chess.Color) -> bool:
        """Whether a piece of the player's has left its square since the last move."""
        history, turn = self._history, self._sheet.turn
        recent = (each for each in reversed(history.changes) if each.t_ms >= turn.began.lifted_ms)
        return any(
            each.old == turn.position.squares[each.square] != history.squares[each.square] and each.old != EMPTY
            for each in recent
            if each.old.isupper() == color
        )

    def _has_moved(self, color: chess.Color) -> bool:
        return any(spot.piece.isupper() == color for spot in misfit(self._sheet.position, self._history).extra)

    def write(self, press: Press, ply: int | None = None) -> None:
        """A press is written when it is made, and again if its move is known only later."""
        if ply is not None or not press.written:
            self._out.clock(press.times_ms, not press.color, press.color, ply, press.t_ms if press.written else None)
        press.written = True

    def match(self, line: Line, swept: bool, blind: bool) -> bool:
        """Returns whether a press was disposed of. `blind` if changes that nobody saw are still unexplained."""
        for press in self.waiting:
            if self._match(press, line, swept, blind):
                self._drop(press)
                return True
        return False

    def credit_the_guess(self) -> None:
        """A move that was supposed for the sake of a press has that press, so that no second one is supposed for it."""
        sheet = self._sheet
        if (
            self.waiting
            and sheet.game.moves
            and sheet.game.moves[-1].guessed
            and sheet.ply - 1 not in sheet.game.presses
        ):
            own = (each for each in self.waiting if each.color != sheet.position.turn and each.needs_a_move)
            if (press := next(own, None)) is not None:
                self._credit(press, sheet.ply - 1)
                self._drop(press)

    def _match(self, press: Press, line: Line, swept: bool, blind: bool) -> bool:
        history, now_ms = self._history, self._time.now_ms
        index = next((at for at, each in enumerate(line.steps) if each.before.turn == press.color), None)
        if not history.named and history.changes and index in (None, len(line.steps) - 1):
            press.due_ms = max(press.due_ms, self._names_are_sure_at(press, None if index is None else line.steps[-1]))
        overdue = press.due_ms <= now_ms
        moving = index is not None or (line.end.turn == press.color and bool(line.cost) and not overdue)
        if not (swept or blind) and self._castles_wrongly(press, line):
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
            if stood and step.stay is not None and line.back and index:
                # The opponent's changed move is still settling. This piece may be gone again before it has.
                history.mark(step.stay, Mark.PRESSED)
            whole = stood and settling.is_complete(line, history, index)
            if whole or (overdue and not self._spoils_the_move(press, line, step)):
                ply = self._sheet.ply - line.back + index
                self._judge.record(line, index + 1)
                self._credit(press, ply)
                if index:
                    self._credit_the_one_before(press, ply - 1)
                return True
        if overdue:
            if press.excused and index is None:
                return True
            not_his_turn = index is None and line.end.turn != press.color
            if index is None and not (not_his_turn or blind) and self._awaits_a_landing(press, line):
                return False
            return (
                not_his_turn or blind or self._find_at_fault(press, line, len(line.steps) if index is None else index)
            )
        if press.starts_the_game and not line.steps and not moving:
            self._sheet.release_duty()  # pieces centred before the game bind nobody
            return True
        return False

    def _names_are_sure_at(self, press: Press, step: Step | None) -> int:
        """Until a piece has rested or been answered, it may be taken for another.

        One that stood at the press and has left again may only be held. The press says nothing of where it went.
        """
        history, limits = self._history, self._history.limits
        if step and step.stay is None and step.lift and step.lift.t_ms < press.t_ms < step.landing.t_ms:
            return step.landing.t_ms + limits.unsensed_ms
        return min(history.changes[-1].t_ms, press.t_ms + limits.disorder_ms) + limits.rest_ms

    def _awaits_a_landing(self, press: Press, line: Line) -> bool:
        """A piece of the player's has left and shows nowhere. It may be off centre, so the press is no offence."""
        turn = Turn(line.end, line.steps[-1].landing) if line.steps else line.turn
        missing = any(spot.piece.isupper() == press.color for spot in line.fault.missing)
        landed = any(spot.since_ms > turn.began.t_ms for spot in line.fault.extra)
        return missing and (not landed or bool(unsensed_steps(turn, self._history)))

    def _spoils_the_move(self, press: Press, line: Line, step: Step) -> bool:
        """A legal move stays legal beside a displaced piece, unless the two are king and rook: that was castling."""
        answered_ms = min((each.landing.t_ms for each in line.steps[line.steps.index(step) + 1 :]), default=NEVER)
        extras = settling.fresh_extras(line, self._history, press.color)
        others = [spot.piece for spot in extras if spot.since_ms <= answered_ms]
        moved = step.before.squares[step.move.from_square]
        return bool(others) and (not step.legal or any(_king_and_rook(moved, other) for other in others))

    def _castles_wrongly(self, press: Press, line: Line) -> bool:
        """Whether the player's last move, unpressed and unanswered, was by king or rook, and the other followed."""
        sheet = self._sheet
        if line.steps or line.back or not line.fault.extra or sheet.position.turn == press.color:
            return False
        if sheet.ply == 1 or sheet.ply - 1 in sheet.game.presses:
            return False
        moved = sheet.position.squares[chess.Move.from_uci(sheet.game.moves[-1].uci).to_square]
        gone = [spot.piece for spot in line.fault.missing]
        shifted = [spot for spot in settling.fresh_extras(line, self._history, press.color) if spot.piece in gone]
        return any(spot.since_ms <= press.t_ms and _king_and_rook(moved, spot.piece) for spot in shifted)

    def _is_for_an_earlier_move(self, press: Press, line: Line, moving: bool) -> bool:
        presses = self._sheet.game.presses
        earlier = self._sheet.last_move_by(press.color, self._sheet.ply - line.back)
        if earlier is not None and earlier.ply in presses and earlier.at * 1000 > press.t_ms:
            earlier = self._sheet.last_move_by(press.color, earlier.ply)  # the scramble has overtaken this press
        if earlier is None or (earlier.ply in presses and (moving or not self._had_an_earlier_press(earlier))):
            return False
        recent = press.t_ms - round(earlier.at * 1000) <= self._history.limits.late_press_ms
        reply = presses.get(earlier.ply + 1)
        if moving and (not recent or (reply is not None and (reply.at or reply.t) <= press.t_ms / 1000)):
            return False
        self._credit(press, earlier.ply)
        return True

    def _had_an_earlier_press(self, move: Move) -> bool:
        """Whether the press that this move was given came before it, and may have been a late one for the last."""
        presses, before = self._sheet.game.presses, self._sheet.last_move_by(move.player == "white", move.ply)
        press = presses[move.ply]
        return (press.at or press.t) < move.at and before is not None and before.ply not in presses

    def _credit_the_one_before(self, press: Press, ply: int) -> None:
        """A capture and its recapture went on the record together. The capture's press is still waiting."""
        before = self.waiting[: self.waiting.index(press)]
        if before and before[-1].color != press.color:
            self._credit(before[-1], ply)
            self._drop(before[-1])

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
        if sheet.game.outcome is not None or (not history.named and self._had_a_move(press)):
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

    def _had_a_move(self, press: Press) -> bool:
        """Without names a press is judged late. By then its move may be on the record, or may have been changed."""
        changed = (each for each in self._history.changes if Mark.PRESSED in each.marks and each.next is not None)
        return any(each.stood_at(press.t_ms) for each in changed) or self._judge.interpreter.clears(press.color)


def _king_and_rook(one: str, other: str) -> bool:
    return one + other in ("KR", "RK", "kr", "rk")
