"""How games end on the board: mate, stalemate, draws by rule and the flag."""

import chess

from firmware_bridge.laws.mating import Prospect, mating_prospect
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.model.inputs import Score
from firmware_bridge.model.records import Ending
from firmware_bridge.referee.drafts import Cause, Draft, cause_of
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
        for asked in self._out.active(
            "mismatch"
        ):  # "Is the game over?" has its answer, unless it means an earlier game
            if asked.question and "result" in asked.cures and cause_of(asked) is not Cause.NO_RESULT:
                self._out.close(asked)
        self._out.result(result, reason)
        self._phases.take(Event.RESULT)

    def after_move(self) -> None:
        if self.conclude():
            return
        if self._sheet.position.board.halfmove_clock >= _SHORTEST_FIVEFOLD:
            self._count_draws()
        if not self._rules.book.supervised:
            self._check_the_position()

    def conclude(self) -> bool:
        """Mate, stalemate and a dead position end the game, unless the move can be challenged (Articles 5.1.1, 5.2)."""
        position, game = self._sheet.position, self._sheet.game
        dead = not position.board.pawns and position.board.is_insufficient_material()
        if not (dead or position.is_over()) or game.outcome or not game.moves or not game.moves[-1].legal:
            return False
        ply, mate = len(game.moves), position.in_check and position.is_over()
        offence = standing_incident(game, ply, ply)
        if offence is not None and (offence.id not in game.claims or game.claims[offence.id].state == "open"):
            return True
        if mate and any(each.player == game.moves[-1].player for each in self._out.active("flag", ply=ply)):
            # Which came first is for the arbiter: the clock knows the second, but not when the piece was let go.
            if not any(cause_of(each) is Cause.MATE_AT_THE_FLAG for each in self._out.active("mismatch")):
                self._out.file(Draft("mismatch", Cause.MATE_AT_THE_FLAG, ply=ply, question=True, cures=("result",)))
        elif mate:
            self.finish("0-1" if position.turn else "1-0", "checkmate")
        else:
            self.finish("1/2-1/2", "stalemate" if position.is_over() else "dead-position")
        return True

    def _check_the_position(self) -> None:
        """Appendix A.5.4: an illegal position that is still there after the next move is a draw."""
        turns = self._sheet.turns[-2:]
        if (
            len(turns) == 2
            and all(turn.position.is_illegal() for turn in turns)
            and not self._out.active("forced-draw")
        ):
            ply = self._sheet.ply - 1
            self._out.file(Draft("forced-draw", Cause.ILLEGAL_POSITION, {}, Rule.ILLEGAL_POSITION, alert=True, ply=ply))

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
