"""Article 7.2: a game that began from a wrong set-up, and putting that right."""

import chess
from msgspec.structs import replace

from firmware_bridge.following.arrangements import mended_set_ups, wrongly_set_up
from firmware_bridge.laws.position import Position
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.model.records import Values
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import RecordWriter


def wrong_set_up(squares: str, stood_ms: int, rules: Regulations) -> Draft:
    values: Values = {"squares": [chess.SQUARE_NAMES[square] for square in wrongly_set_up(squares, rules.chess960)]}
    if not rules.book.supervised:
        values["duty"] = "wrong-setup-unsupervised"
    return Draft(
        "wrong-setup", Cause.WRONG_SET_UP, values, Rule.WRONG_SET_UP, alert=stood_ms >= rules.limits.disorder_ms
    )


def put_right(sheet: Scoresheet, out: RecordWriter, sensed: str, rules: Regulations) -> bool:
    """Black swaps his king and queen back after 1.e4. It is the same game, so only its start position is corrected."""
    game, wrong = sheet.game, sheet.position_before(1)
    moves, presses = list(game.moves), game.presses
    for squares in mended_set_ups(wrong.squares, wrong.board.chess960):
        line = [Position.standing(squares, chess.WHITE, wrong.board.chess960)]
        for move in moves:
            if (parsed := line[-1].parse(move.uci)) is None:
                break
            line.append(line[-1].after(parsed))
        begun_again = squares == sensed and sheet.furthest_ply <= rules.limits.new_game_ply
        if begun_again or (len(line) > len(moves) and line[-1].squares == sensed):
            out.retract(1, start=line[0])
            t = out.head()[1]
            for move, after in zip(() if begun_again else moves, line[1:], strict=False):
                out.write(replace(move, t=t, san=after.san, fen=after.fen()))
                if (press := presses.get(move.ply)) is not None:
                    out.write(replace(press, t=t, at=press.at or press.t))
            for finding in () if any(mended_set_ups(squares, wrong.board.chess960)) else out.active("wrong-setup"):
                out.close(finding)
            return True
    return False
