"""Whether a piece that stood on a square and went again had been released there (Article 4.7).

A board cannot see the fingers leave, so the length of the stay decides, or a press of the clock during it.
"""

from collections.abc import Container

import chess

from firmware_bridge.following.line import Step, Turn
from firmware_bridge.handling.kinds import Handling, Meaning
from firmware_bridge.laws.duty import Contact, moves_fixed_by
from firmware_bridge.laws.position import Position, letter, on_last_rank
from firmware_bridge.model.settings import Confidence
from firmware_bridge.touches.history import NEVER, Change, History, Mark


def release(
    stay: Change, turn: Turn, previous: Turn | None, step: Step | None, lifted: Container[int], history: History
) -> Handling | None:
    """`step` is the move in which the turn ended, and `lifted` the squares that were left for it before the stay."""
    position, limits = turn.position, history.limits
    if stay.new == position.squares[stay.square]:
        return None
    leaving = stay.leaving()
    if (
        step
        and step.after.squares[stay.square] == stay.new
        and (not leaving or leaving.order > step.landing.done_order)
    ):
        leaving = None if step.move.from_square in lifted else _king_lifted_after(stay, step, history)
    if leaving is None or not leaving.seen or leaving.flicker:
        return None
    stood_ms, pressed = leaving.t_ms - stay.t_ms, Mark.PRESSED in stay.marks
    glimpsed = stood_ms <= limits.dropout_ms and not (pressed and history.named)
    if glimpsed and _may_be_the_victim(stay, turn, previous, limits.centring_window_ms):
        return None
    if glimpsed and not history.named and step is not None and _is_beside_the_victim(stay, step):
        return None
    if not pressed and stood_ms <= limits.slide_ms and step is not None and _is_on_the_way(stay, step):
        return None
    if (move := _move_begun_by(stay, leaving, position, step, history)) is None:
        return None
    confidence: Confidence = "certain" if pressed else "likely" if stood_ms >= limits.release_ms else "possible"
    meaning = Meaning.BRIEF if confidence == "possible" else Meaning.RELEASE
    return Handling(meaning, stay.square, stay.new, stay.t_ms, stood_ms, confidence, move, stay)


def _king_lifted_after(stay: Change, step: Step, history: History) -> Change | None:
    """In castling, a rook on its new square stood as a move of its own until the king was lifted."""
    if stay.new not in "Rr" or step.before.board.chess960 or not step.legal or not step.before.castling(step.move):
        return None
    later = (each for each in history.changes if each.order > stay.order)
    return next((each for each in later if each.square == step.move.from_square), None)


def _is_on_the_way(stay: Change, step: Step) -> bool:
    move = step.move
    return bool(chess.between(move.from_square, move.to_square) >> stay.square & 1 or step.before.castling(move))


def _may_be_the_victim(stay: Change, turn: Turn, previous: Turn | None, within_ms: int) -> bool:
    """Whether it could be the piece just captured, being carried off low."""
    if previous is None or stay.t_ms - turn.began.t_ms > within_ms:
        return False
    return previous.position.squares.count(stay.new) > turn.position.squares.count(stay.new)


def _is_beside_the_victim(stay: Change, step: Step) -> bool:
    """Without names, what shows next to a capture may be its victim, even while the clock is pressed."""
    return step.before.victim(step.move) is not None and chess.square_distance(stay.square, step.move.to_square) == 1


def _move_begun_by(
    stay: Change, leaving: Change, position: Position, step: Step | None, history: History
) -> chess.Move | None:
    """The legal move that the stay was, or was a part of. Of two like pieces, the one away for more of it moved."""
    pawn = letter(chess.PAWN, position.turn)
    promotes = on_last_rank(stay.square, position.turn)
    origins = []
    for lift in history.changes:
        if lift.order > leaving.order:
            break
        if lift.old == position.squares[lift.square] and (lift.old == stay.new or (promotes and lift.old == pawn)):
            back = lift.back()
            if back is None or back.order > stay.order:
                away_ms = min(back.t_ms if back else NEVER, leaving.t_ms) - max(lift.t_ms, stay.t_ms)
                origins.append((-away_ms, lift.order, lift.square))
    squares = [square for _, _, square in sorted(origins)]
    if promotes and stay.new != pawn:  # the new piece may come before the pawn goes
        squares += [] if step is None else [step.move.from_square]
        squares += position.board.pieces(chess.PAWN, position.turn) if stay.new not in "Kk" and not origins else []
    for origin in squares:
        moves = position.legal_moves(chess.BB_SQUARES[origin] | (position.board.kings if stay.new in "Rr" else 0))
        if fixed := moves_fixed_by(position, Contact(stay.square, stay.new, origin), moves):
            if position.squares[origin] == stay.new:
                return chess.Move(origin, stay.square)
            if fixed[0].promotion:
                return chess.Move(origin, stay.square, chess.PIECE_SYMBOLS.index(stay.new.lower()))
    return None
