"""How games end: mate, stalemate, draws by rule, the flag and the kings' signal."""

from typing import Literal

import chess

from firmware_bridge.laws.arrangements import signalled_result
from firmware_bridge.laws.mating import mating_prospect
from firmware_bridge.laws.position import CENTRE
from firmware_bridge.model.inputs import Score
from firmware_bridge.model.records import Result
from firmware_bridge.referee.clerk import COLORS, Clerk, Draft
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.misfit import Misfit
from firmware_bridge.referee.scoresheet import Scoresheet, Step
from firmware_bridge.touches.sensors import NEVER


class Endings:
    def __init__(self, clerk: Clerk, sheet: Scoresheet, judge: Judge) -> None:
        self._clerk, self._sheet, self._judge = clerk, sheet, judge
        self._claimable = bool(clerk.active("draw-claim"))

    def finish(self, result: Score, reason: Literal["checkmate", "stalemate", "kings", "arbiter"]) -> None:
        self._clerk.log_touches(self._clerk.sensors.order)
        self._clerk.write(Result(*self._clerk.head(), result, reason))
        self._clerk.change_state(phase="finished", paused_by=None, target=None)

    def after_move(self, step: Step) -> None:
        if not self.conclude() and (self._claimable or step.after.board.halfmove_clock >= 7):
            self._count_draws()

    def conclude(self) -> bool:
        """Mate and stalemate end the game, unless the move can be challenged (Articles 5.1.1, 5.2.1)."""
        position, game = self._sheet.position, self._sheet.game
        if not position.is_over() or game.result or not game.moves or not game.moves[-1].legal:
            return False
        incident = self._judge.incident(len(game.moves))
        if incident is None or (incident.id in game.claims and game.claims[incident.id].state == "forfeited"):
            if position.board.is_check():
                self.finish("0-1" if position.turn else "1-0", "checkmate")
            else:
                self.finish("1/2-1/2", "stalemate")
        return True

    def _count_draws(self) -> None:
        clerk, sheet = self._clerk, self._sheet
        repetitions, halfmoves = sheet.repetitions, sheet.position.board.halfmove_clock
        if (repetitions >= 5 or halfmoves >= 150) and not clerk.active("forced-draw"):
            key, article = ("fivefold", "9.6.1") if repetitions >= 5 else ("seventy-five", "9.6.2")
            clerk.file(Draft("forced-draw", key, {}, article, alert=True, ply=sheet.ply - 1))
        grounds = {
            "9.2": ("repeated", repetitions, repetitions >= 3),
            "9.3": ("fifty", halfmoves // 2, halfmoves >= 100),
        }
        open_claims = {each.article: each for each in clerk.active("draw-claim")} if self._claimable else {}
        self._claimable = False
        for article, (key, count, holds) in grounds.items():
            if holds:
                draft = Draft("draw-claim", key, {"count": count}, article, sheet.position.turn, ply=sheet.ply - 1)
                draft.alert = bool(clerk.limits.draw_claim_alert)
                clerk.file(draft, open_claims.get(article))
                self._claimable = True
            elif article in open_claims:
                clerk.close(open_claims[article])

    def note_touches(self, fault: Misfit) -> None:
        """Article 9.4: a touch costs the player his draw claim for this move."""
        if not self._claimable:
            return
        clerk, turn = self._clerk, self._sheet.position.turn
        lifts = [clerk.sensors.latest.get(spot.square) for spot in fault.missing if spot.piece.isupper() == turn]
        since_ms = clerk.now_ms - clerk.limits.dropout_ms
        held = any(lift and lift.seen and lift.adjusting is None and lift.t_ms < since_ms for lift in lifts)
        for finding in clerk.active("draw-claim") if held or self._sheet.game.duty else ():
            if finding.key != "draw-touched":
                draft = Draft("draw-claim", "draw-touched", finding.values, finding.article, turn, ply=finding.ply)
                clerk.file(draft, finding)

    def flag_fell(self, color: chess.Color) -> None:
        if not any(each.player == COLORS[color] for each in self._clerk.active("flag")):
            prospect = mating_prospect(self._sheet.position.board, not color)
            self._clerk.file(Draft("flag", f"flag-{prospect}", {"opponent": prospect}, "6.9", color, alert=True))

    def _kings_moved(self) -> list[chess.Square]:
        sensed, expected = self._clerk.sensors.squares, self._sheet.position.squares
        if signalled_result(sensed) is None:
            return []
        return [square for square in CENTRE if sensed[square] in "Kk" and sensed[square] != expected[square]]

    def both_kings_signal(self) -> bool:
        return len(self._kings_moved()) == 2

    def signal_due_ms(self) -> int:
        """When the kings, if they stay as they are, will give the result."""
        clerk, result = self._clerk, self._sheet.game.result
        moved = self._kings_moved()
        if not moved or (
            result and (result.reason != "kings" or result.result == signalled_result(clerk.sensors.squares))
        ):
            return NEVER
        since_ms = max(change.stay_ms if (change := clerk.sensors.latest.get(square)) else 0 for square in moved)
        if len(moved) == 2:
            return since_ms + clerk.limits.press_grace_ms
        # Beside a king that was there already it may be an illegal move, if its player goes on to press the clock.
        to_move = clerk.sensors.squares[moved[0]].isupper() == self._sheet.position.turn
        return since_ms + (
            clerk.limits.signal_ms if to_move and clerk.state.phase == "playing" else clerk.limits.rest_ms
        )
