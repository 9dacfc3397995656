"""Article 7.5: what to say of a completed illegal move, or of a press with no move."""

import chess

from firmware_bridge.laws.position import on_last_rank
from firmware_bridge.model.records import Evidence, Values
from firmware_bridge.referee.clerk import Draft
from firmware_bridge.referee.scoresheet import Scoresheet, Step
from firmware_bridge.referee.verdict import played

WITHOUT_A_MOVE = ("no-move", "unfinished")
"""Keys of findings that were raised with no move to record."""


def of_a_press(color: chess.Color, landed: bool) -> Draft:
    key, article = ("unfinished", "7.5.1") if landed else ("no-move", "7.5.3")
    return Draft("illegal-move", key, {}, article, color, alert=True)


def of_a_move(sheet: Scoresheet, step: Step) -> Draft:
    position, move = step.before, step.move
    if not move:
        return of_a_press(position.turn, landed=False)
    values: Values = {"played": played(position, step.after.san)}
    if queen_owed(step):
        values["square"] = chess.SQUARE_NAMES[move.to_square]
        return Draft("illegal-move", "unpromoted", values, "7.5.2", position.turn, alert=True)
    exposed = position.board.is_pseudo_legal(move) and position.squares[move.to_square] not in "Kk"
    exposed = exposed and step.after.board.was_into_check()
    earlier = sheet.last_move_by(position.turn, sheet.ply)
    same_check = exposed and earlier and not earlier.legal and sheet.turns[-2].position.board.was_into_check()
    return Draft("illegal-move", "in-check" if exposed else "illegal", values, "7.5.1", position.turn, not same_check)


def queen_owed(step: Step) -> list[Evidence]:
    """A pawn left on the last rank becomes a queen (Article 7.5.2), which binds as if one had been released there."""
    position, target = step.before, step.move.to_square
    if not step.move or step.after.squares[target] not in "Pp" or not on_last_rank(target, position.turn):
        return []
    queening = chess.Move(step.move.from_square, target, chess.QUEEN)
    if not position.allows(queening):
        return []
    queen, at = "Q" if position.turn else "q", step.landing.t_ms / 1000
    return [Evidence("release", chess.SQUARE_NAMES[target], queen, at, None, "certain", queening.uci())]
