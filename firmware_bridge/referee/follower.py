"""Keeps the record in step with the board: explain the changes, record what has settled, and look again later."""

from dataclasses import dataclass

import chess
from msgspec.structs import replace

from firmware_bridge.records import Clock
from firmware_bridge.referee import settling
from firmware_bridge.referee.claims import Claims
from firmware_bridge.referee.clerk import Clerk, Draft
from firmware_bridge.referee.endings import Endings
from firmware_bridge.referee.explain import Explanation, explain
from firmware_bridge.referee.hidden import hidden_moves
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.misfit import misfit
from firmware_bridge.referee.scoresheet import Scoresheet, Step
from firmware_bridge.referee.steps import Steps
from firmware_bridge.referee.watch import Watch
from firmware_bridge.touches.sensors import NEVER, Change
from firmware_bridge_drivers.placement import EMPTY, to_placement

_MOST_PRESSES = 8
_MOST_PLIES_BACK = 300


@dataclass(slots=True)
class Press:
    """A clock press that has yet to find its move. At `due_ms` it is judged on the position as it stands."""

    color: chess.Color
    t_ms: int
    due_ms: int
    record: Clock
    starts_the_game: bool
    written: bool = False


class Follower:
    """One game in progress."""

    def __init__(self, clerk: Clerk) -> None:
        self._clerk = clerk
        self.sheet = Scoresheet(clerk)
        self.claims = Claims(clerk, self.sheet)
        self.judge = Judge(clerk, self.sheet, self.claims)
        self.endings = Endings(clerk, self.sheet, self.judge)
        self.watch = Watch(clerk, self.sheet)
        self.unseen_through = 0
        """Changes up to this order may hide whole moves."""
        self._presses: list[Press] = []
        self._landing_due_ms = self._idle_due_ms = NEVER
        self._searched = ""
        self._arrivals = 0

    @property
    def due_ms(self) -> int:
        return min(self._landing_due_ms, self._idle_due_ms)

    def changed(self, change: Change) -> bool:
        """Note a change. Returns whether it calls for a look at once; most can wait for a press or for rest."""
        clerk = self._clerk
        if self.claims.at_risk:
            self.claims.changed(change)
        if not change.flicker or self._idle_due_ms == NEVER:
            self._idle_due_ms = change.t_ms + clerk.limits.rest_ms
        expected = self.sheet.turn.position.squares
        if change.new == EMPTY:
            absent = clerk.sensors.squares.count(EMPTY) - expected.count(EMPTY)
            return bool(self._presses) or absent == clerk.limits.sweep_pieces
        if change.new == expected[change.square] and not change.arrival:
            return not change.flicker and (bool(self._presses) or self._lasted(change))
        self._landing_due_ms = min(self._landing_due_ms, change.stay_ms + clerk.limits.rest_ms)
        self._arrivals += change.arrival
        crowded = self._arrivals > 3 and self._is_answered(change)
        return bool(self._presses) or crowded or change.new == expected[change.square] or self.unseen_through > 0

    def _lasted(self, back: Change) -> bool:
        lift = next((each for each in reversed(self._clerk.sensors.changes) if each.next is back), None)
        return lift is None or back.t_ms - lift.t_ms > self._clerk.limits.dropout_ms

    def _is_answered(self, change: Change) -> bool:
        """Whether the other player's pieces have arrived anywhere in this turn, too."""
        white, began = change.new.isupper(), self.sheet.turn.began.order
        return any(
            each.arrival and each.order > began and each.new.isupper() != white for each in self._clerk.sensors.changes
        )

    def pressed(self, color: chess.Color, record: Clock, starts_the_game: bool) -> None:
        now_ms = self._clerk.now_ms
        press = Press(color, now_ms, now_ms + self._clerk.limits.press_grace_ms, record, starts_the_game)
        self._presses.append(press)
        del self._presses[:-_MOST_PRESSES]
        self.look()
        if not press.written:
            press.written = True
            self._clerk.write(record)

    def moves_seen(self) -> list[Step]:
        """Legal moves that are on the board and not yet recorded."""
        line = self._explain()
        return [] if line.back or line.fault.extra or not all(each.legal for each in line.steps) else line.steps

    def stand_down(self, keep_last: bool) -> None:
        """Judging is about to stop. Record what stands, less a king in the centre; a last move may be in mid-slide."""
        steps = self.moves_seen()
        count = next((at for at, each in enumerate(steps) if settling.is_king_to_centre(each)), len(steps))
        self._record(self._explain(), count if keep_last else min(count, max(0, len(steps) - 1)))
        self._presses.clear()
        self.sheet.keep_duties()
        self._landing_due_ms = self._idle_due_ms = NEVER

    def look(self) -> None:
        clerk = self._clerk
        self._landing_due_ms = self._idle_due_ms = NEVER
        line = None
        while clerk.state.phase == "playing" and clerk.state.linked:
            line = self._explain()
            swept = self.watch.is_swept(line.fault)
            if not (self._catch_up(line) or self._match_presses(line, swept) or (not swept and self._settle(line))):
                break
            line = None
        if line is None:
            return
        self._arrivals = len(line.steps)
        self._wake_at(self.watch.check(line, lost=self.unseen_through > 0))
        for press in self._presses:
            self._wake_at(press.due_ms)
        for spot in line.fault.extra:
            self._wake_at(spot.since_ms + clerk.limits.rest_ms)
        if not line.steps and not line.back and clerk.sensors.order > self.sheet.turn.began.done_order:
            self.judge.review()
            self.endings.note_touches(line.fault)

    def _wake_at(self, t_ms: int) -> None:
        if t_ms > self._clerk.now_ms:
            self._landing_due_ms = min(self._landing_due_ms, t_ms)

    def _explain(self) -> Explanation:
        game = self.sheet.game
        revisable = bool(game.moves) and not game.moves[-1].legal
        may_pass = bool(game.findings) and self.judge.pressed_without_moving()
        return explain(self._clerk, self.sheet.turns, revisable, may_pass)

    def _settle(self, line: Explanation) -> bool:
        clerk = self._clerk
        for index in reversed(range(len(line.steps))):
            due_ms = settling.settles_at(clerk, line, index)
            if due_ms <= clerk.now_ms:
                self._record(line, index + 1)
                return True
            self._wake_at(due_ms)
        due_ms = settling.take_back_settles_at(clerk, line)
        if due_ms <= clerk.now_ms:
            self.judge.withdraw(line.back)
            return True
        self._wake_at(due_ms)
        return False

    def _record(self, line: Explanation, count: int) -> None:
        if not count:
            return
        standing = [move.uci for move in self.sheet.game.moves[-line.back :]] if line.back else []
        if line.back:
            self.judge.withdraw(line.back)
        for index, step in enumerate(line.steps[:count]):
            self._play(step, judged_before=0 < index < len(standing) and standing[index] == step.move.uci())

    def _play(self, step: Step, judged_before: bool = False) -> None:
        if self._clerk.state.phase == "finished":
            return
        self._clerk.log_touches(through=step.landing.done_order)
        self._clerk.sensors.end_adjusting(step.before.turn, step.landing.done_order)
        self.judge.play(step, quiet=judged_before)
        self.endings.after_move(step)

    def _catch_up(self, line: Explanation) -> bool:
        """Where the changes seen explain nothing: moves that were hidden, or a return to an earlier position."""
        if not line.cost:
            if not line.steps:
                self.unseen_through = 0
            return False
        if not (line.fault.extra or line.fault.missing):
            return False
        sensors = self._clerk.sensors
        last = next((each for each in reversed(sensors.changes) if not each.flicker), None)
        rest_at_ms = last.t_ms + self._clerk.limits.rest_ms if last and last.seen else 0
        rested = rest_at_ms <= self._clerk.now_ms
        if self.unseen_through or line.fault.extra:
            self._wake_at(rest_at_ms)
        if self.unseen_through > self.sheet.turn.began.order and self._infer(rested, bool(line.fault.extra)):
            return True
        return rested and bool(line.fault.extra) and self._go_back()

    def _infer(self, rested: bool, any_extra: bool) -> bool:
        sensors, position = self._clerk.sensors, self.sheet.position
        question = f"{self.sheet.ply}{sensors.squares}"
        if question == self._searched or not (rested or any_extra):
            return False
        moves = hidden_moves(position, sensors.squares, self._clerk.limits.hidden_plies)
        if not moves:
            self._searched = question
            return False
        now_ms = self._clerk.now_ms
        landing = self.sheet.now() if rested else self.sheet.turn.began
        for move in moves if rested else moves[:-1]:  # the last piece may still be sliding
            position = self.sheet.position
            self._play(Step(move, position, position.after(move), landing._replace(t_ms=now_ms)))
        return rested or len(moves) > 1

    def _go_back(self) -> bool:
        sheet, placement = self.sheet, to_placement(self._clerk.sensors.squares) + " "
        for ply in range(sheet.ply - 1, max(0, sheet.ply - _MOST_PLIES_BACK), -1):
            if (sheet.game.fen_before(ply) or "").startswith(placement):
                plies = sheet.ply - ply
                mends = any(self.judge.incident(each) for each in range(ply, sheet.ply))
                self.judge.withdraw(plies)
                if not mends:
                    self._clerk.close(self._clerk.file(Draft("mismatch", "taken-back", {"count": plies}, "7.6")))
                return True
        return False

    def _match_presses(self, line: Explanation, swept: bool) -> bool:
        for press in self._presses:
            if self._match(press, line, swept):
                self._presses.remove(press)
                return True
        return False

    def _match(self, press: Press, line: Explanation, swept: bool) -> bool:
        """Give the press to a move, or to none. Returns False while it may still wait for one."""
        clerk, sheet = self._clerk, self.sheet
        overdue = press.due_ms <= clerk.now_ms
        index = next((at for at, each in enumerate(line.steps) if each.before.turn == press.color), None)
        earlier = sheet.last_move_by(press.color, sheet.ply - line.back)
        if earlier is not None and earlier.ply not in sheet.game.presses:
            recent = press.t_ms - earlier.at * 1000 <= clerk.limits.late_press_ms
            overtaken = earlier.ply + 1 in sheet.game.presses and earlier.at * 1000 < press.t_ms
            moving = index is not None or (line.end.turn == press.color and bool(line.cost) and not overdue)
            if not moving or (recent and not overtaken):
                self._credit(press, earlier.ply)
                return True
        if swept:
            return overdue
        if index is not None:
            step = line.steps[index]
            whole = settling.is_complete(clerk, line, index) and step.landing.t_ms <= press.t_ms
            if not whole and not overdue:
                return False
            if whole or not settling.fresh_extras(clerk, line, press.color):
                ply = sheet.ply - line.back + index
                self._record(line, index + 1)
                self._credit(press, ply)
                return True
        if not overdue:
            return self._starts_the_game(press, line)
        return self._judge_press(press, line, len(line.steps) if index is None else index)

    def _starts_the_game(self, press: Press, line: Explanation) -> bool:
        if not press.starts_the_game or line.steps or (line.cost and press.color == line.end.turn):
            return False
        self.sheet.release_duty()  # pieces centred before the game bind nobody
        return True

    def _credit(self, press: Press, ply: int) -> None:
        sheet = self.sheet
        if ply >= sheet.ply:
            return
        if ply == sheet.ply - 1:
            move = sheet.game.moves[-1]
            square = chess.parse_square(move.uci[2:4]) if move.uci != "0000" else None
            stay = next(
                (each for each in reversed(self._clerk.sensors.changes) if each.arrival and each.square == square), None
            )
            if stay is not None and stay.t_ms <= press.t_ms:
                stay.pressed_ms = press.t_ms
        late = {"t": self._clerk.now_ms / 1000, "at": press.t_ms / 1000} if press.written else {}
        press.written = True
        self._clerk.write(replace(press.record, ply=ply, **late))

    def _judge_press(self, press: Press, line: Explanation, before: int) -> bool:
        """The press has waited, and no legal move of its player is on the board (Article 7.5)."""
        clerk, sheet = self._clerk, self.sheet
        turn = line.steps[before].before.turn if before < len(line.steps) else line.end.turn
        if turn != press.color or self.unseen_through or self.endings.both_kings_signal():
            return True
        own = [
            each.t_ms
            for each in clerk.sensors.changes
            if not each.flicker and (each.old + each.new).strip(EMPTY)[-1:].isupper() == turn
        ]
        stood_at_ms = min(max(own, default=0), press.t_ms + clerk.limits.press_grace_ms) + clerk.limits.press_grace_ms
        if stood_at_ms > clerk.now_ms:
            press.due_ms = stood_at_ms
            return False
        if before:
            self._record(line, before)
        elif line.back:
            self.judge.withdraw(line.back)
        if clerk.state.phase != "playing":
            return True
        if step := self._pressed_step():
            self._play(step)
            self._credit(press, sheet.ply - 1)
        elif not press.starts_the_game:
            fault = misfit(sheet.position, clerk.sensors)
            landed = any(each.piece.isupper() == turn and each.since_ms > sheet.turn.began.t_ms for each in fault.extra)
            self.judge.press_without_a_move(landed)
        return True

    def _pressed_step(self) -> Step | None:
        """The illegal move that the board shows, or a legal one whose piece the opponent has lifted to capture it."""
        sensors, position = self._clerk.sensors, self.sheet.position
        steps = Steps(sensors, self.sheet.turn.began.order)
        own = [each for each in steps.arrivals if each.new.isupper() == position.turn]
        standing = [each for each in own if sensors.squares[each.square] == each.new != position.squares[each.square]]
        illegal = [step for stay in standing for step in steps.illegal(position, stay)]
        if illegal:
            return min(illegal, key=lambda step: misfit(step.after, sensors).out_of_place)
        for step in steps.legal(position, own[0]) if own and not standing else ():
            if step.after.board.is_attacked_by(step.after.turn, step.move.to_square):
                return step
        return None
