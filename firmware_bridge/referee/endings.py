"""How games end on the board: mate, stalemate, draws by rule and the flag."""

import chess

from firmware_bridge.following.line import Step
from firmware_bridge.laws.mating import Prospect, mating_prospect
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.model.inputs import Score
from firmware_bridge.model.records import Ending
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.incidents import standing_incident
from firmware_bridge.referee.phases import Event, Phases
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.writer import COLORS, RecordWriter

_FLAGS: dict[Prospect, Cause] = {
    "can-mate": Cause.FLAG_CAN_MATE,
    "has-material": Cause.FLAG_HAS_MATERIAL,
    "cannot-mate": Cause.FLAG_CANNOT_MATE,
}
_SHORTEST_FIVEFOLD = 16
"""Plies with no capture or pawn move, before which no game is drawn by rule."""


class Endings:
    def __init__(
        self, sheet: Scoresheet, out: RecordWriter, sensors: Sensors, phases: Phases, rules: Regulations
    ) -> None:
        self._sheet, self._out, self._sensors, self._phases, self._rules = sheet, out, sensors, phases, rules

    def finish(self, result: Score, reason: Ending) -> None:
        self._sensors.log_all()
        self._out.result(result, reason)
        self._phases.take(Event.RESULT)

    def after_move(self, step: Step) -> None:
        if not self.conclude() and step.after.board.halfmove_clock >= _SHORTEST_FIVEFOLD:
            self._count_draws()

    def conclude(self) -> bool:
        """Mate and stalemate end the game, unless the move can be challenged (Articles 5.1.1, 5.2.1)."""
        position, game = self._sheet.position, self._sheet.game
        if not position.is_over() or game.result or not game.moves or not game.moves[-1].legal:
            return False
        offence = standing_incident(game, len(game.moves), len(game.moves))
        if offence is None or (offence.id in game.claims and game.claims[offence.id].state == "forfeited"):
            if position.in_check:
                self.finish("0-1" if position.turn else "1-0", "checkmate")
            else:
                self.finish("1/2-1/2", "stalemate")
        return True

    def _count_draws(self) -> None:
        out, sheet = self._out, self._sheet
        repetitions, halfmoves, ply = sheet.repetitions, sheet.position.board.halfmove_clock, sheet.ply - 1
        if (repetitions >= 5 or halfmoves >= 150) and not out.active("forced-draw"):
            if repetitions >= 5:
                out.file(Draft("forced-draw", Cause.FIVEFOLD, {}, Rule.FIVEFOLD, alert=True, ply=ply))
            else:
                out.file(
                    Draft("forced-draw", Cause.SEVENTY_FIVE_MOVES, {}, Rule.SEVENTY_FIVE_MOVES, alert=True, ply=ply)
                )

    def flag_fell(self, color: chess.Color) -> None:
        if not any(each.player == COLORS[color] for each in self._out.active("flag")):
            prospect = mating_prospect(self._sheet.position.board, not color)
            self._out.file(Draft("flag", _FLAGS[prospect], {"opponent": prospect}, Rule.FLAG, color, alert=True))
