"""Puts explained moves on the record, each with its touches before it and its findings after."""

from firmware_bridge.referee.claims import Claims
from firmware_bridge.referee.clerk import Clerk
from firmware_bridge.referee.endings import Endings
from firmware_bridge.referee.explain import Explanation
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.scoresheet import Landing, Scoresheet, Step
from firmware_bridge.touches.sensors import Change


class Recorder:
    def __init__(self, clerk: Clerk) -> None:
        self.clerk = clerk
        self.sheet = Scoresheet(clerk)
        self.claims = Claims(clerk, self.sheet)
        self.judge = Judge(clerk, self.sheet, self.claims)
        self.endings = Endings(clerk, self.sheet, self.judge)

    def record(self, line: Explanation, count: int) -> None:
        """Withdraw what the line withdraws, then record its first `count` steps."""
        withdrawn = [move.uci for move in self.sheet.game.moves[-line.back :]] if line.back else []
        if line.back:
            self.judge.withdraw(line.back)
        for index, step in enumerate(line.steps[:count]):
            self.play(step, judged_before=0 < index < len(withdrawn) and withdrawn[index] == step.move.uci())

    def play(self, step: Step, judged_before: bool = False) -> None:
        clerk = self.clerk
        if clerk.state.phase == "finished":
            return
        if not self.sheet.game.presses and step.stay is not None:
            step.landing = self._first_landing(step.stay, step.landing)
        clerk.log_touches(through=step.landing.done_order)
        clerk.sensors.end_adjusting(step.before.turn, step.landing.done_order)
        self.judge.play(step, quiet=judged_before)
        self.endings.after_move(step)

    def _first_landing(self, stay: Change, landing: Landing) -> Landing:
        """With no clock, a piece that stood, went and came back to the same square had been moved the first time."""
        began = self.sheet.turn.began.done_order
        earlier = (each for each in reversed(self.clerk.sensors.changes) if began < each.order < stay.order)
        first = next((each for each in earlier if each.arrival and each.new == stay.new), None)
        if first is None or first.square != stay.square or landing.done_order != stay.order:
            return landing
        leaving = first.leaving()
        if leaving is None or leaving.t_ms - first.t_ms <= self.clerk.limits.dropout_ms:
            return landing
        return Landing(first.rank, first.order, first.t_ms, min(first.t_ms, landing.lifted_ms))
