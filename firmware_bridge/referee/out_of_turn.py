"""Article 4.2.1: handling by the waiting player goes on record. It binds nobody."""

import chess

from firmware_bridge.model.records import Evidence, Values
from firmware_bridge.referee.clerk import COLORS, Clerk, Draft
from firmware_bridge.referee.scoresheet import Scoresheet


def note(clerk: Clerk, sheet: Scoresheet, lift: Evidence, announced: bool) -> None:
    """An unannounced lift of a piece that could be captured is left to the player to move, whose touch it is."""
    position, square = sheet.position, chess.parse_square(lift.square)
    if lift.at <= sheet.turn.noted_at:
        return
    if not announced and any(position.victim(move) == square for move in position.legal_moves()):
        return
    sheet.turn.noted_at = lift.at
    player = not position.turn
    earlier = [each.values["count"] for each in clerk.active("out-of-turn") if each.player == COLORS[player]]
    count = 1 + max((each for each in earlier if isinstance(each, int)), default=0)
    values: Values = {"piece": lift.piece, "square": lift.square, "seconds": lift.duration or 0, "count": count}
    clerk.file(
        Draft(
            "out-of-turn",
            "adjusted-out-of-turn" if announced else "out-of-turn",
            values,
            "4.2.1",
            player,
            alert=0 < clerk.limits.out_of_turn_alert_from <= count,
            confidence="likely" if announced else "possible",
            touches=(lift,),
            limits=("hands",),
        )
    )
