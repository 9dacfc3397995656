"""What a move breaks, under Article 4 and Article 7.5, as findings to be filed. Functions, with no state."""

from collections.abc import Sequence

import chess
from msgspec.structs import replace

from firmware_bridge.following.line import Step
from firmware_bridge.handling.classify import Handled
from firmware_bridge.handling.duties import Bond, bond, firm_bond
from firmware_bridge.handling.kinds import Handling, Meaning
from firmware_bridge.laws.position import Position, letter, on_last_rank
from firmware_bridge.laws.rule_book import RELEASE_RULES, Rule
from firmware_bridge.model.records import Values
from firmware_bridge.referee.drafts import Cause, Draft

_DUTIES = {Rule.KING_THEN_ROOK: "castle", Rule.KING_RELEASED: "castle", Rule.CASTLING_ILLEGAL: "king"}
_EXCUSES = {
    Meaning.BEFORE_THE_GAME: "before-the-game",
    Meaning.KNOCKED: "knocked",
    Meaning.RUN: "run",
    Meaning.TOPPLED: "toppled",
    Meaning.SET_STRAIGHT: "set-straight",
}
_MOST_OF_A_RUN = 32


def of_a_legal_move(step: Step, handled: Handled, scan_ms: int, rook_first_ms: int) -> tuple[list[Draft], Bond | None]:
    """The findings, and the firm duty that the move breaks, if it breaks one."""
    if not step.before.castling(step.move):
        return (
            _article_four(step, [*handled.evidence, *handled.for_the_move], scan_ms) if handled.evidence else ([], None)
        )
    king, rook = handled.for_the_move
    lead_ms = king.t_ms - rook.t_ms
    rook_first = bool(king.change and rook.change) and lead_ms >= rook_first_ms and lead_ms > scan_ms
    if not rook_first:
        rook = replace(rook, t_ms=max(rook.t_ms, king.t_ms))
    elif step.before.board.chess960:  # an appeal overturned such a ruling at a world championship
        rook = replace(rook, confidence="possible")
    drafts: list[Draft] = []
    broken = None
    if rook_first or handled.evidence:
        drafts, broken = _article_four(step, [*handled.evidence, king, rook], scan_ms, castled=True)
    for draft in drafts:
        if rook_first and draft.permitted[0].from_square == rook.square:
            draft.kind, draft.rule = "touch-move", Rule.ROOK_THEN_KING
            if draft.cause in (Cause.LIFTED_BOTH, Cause.HANDLED):
                draft.cause, draft.values["seconds"] = Cause.ROOK_FIRST, lead_ms / 1000
    if step.stay and all(each.change and each.change.order < step.stay.order for each in handled.for_the_move):
        two_hands = Draft("two-hands", Cause.TWO_HANDS, {"played": played(step)}, Rule.ONE_HAND, step.before.turn)
        drafts.append(replace(two_hands, confidence="possible", touches=handled.for_the_move, limits=("hands",)))
    return drafts, broken


def _article_four(
    step: Step, evidence: list[Handling], scan_ms: int, castled: bool = False
) -> tuple[list[Draft], Bond | None]:
    """What breaks the firm touches' duty is an alert. What breaks only that of the weaker ones waits in the record."""
    firm = firm_bond(step.before, evidence, scan_ms, castled)
    if step.move not in firm.duty.permitted:
        return [breach(step.before, firm, step)], firm
    brief = [each for each in evidence if each.binds or each.meaning not in _EXCUSES]
    for weaker in (brief, evidence):
        possible = bond(step.before, weaker, scan_ms, castled) if len(firm.touches) < len(weaker) else firm
        if step.move not in possible.duty.permitted:
            draft = replace(breach(step.before, possible, step), alert=False, confidence="possible")
            excused = [each.meaning for each in (possible.cause, *possible.touches) if each.meaning in _EXCUSES]
            if excused:
                draft.values["excuse"] = _EXCUSES[excused[0]]
            return [draft], None
    return [], None


def with_the_run(drafts: list[Draft], run: Sequence[Handling], player: chess.Color) -> list[Draft]:
    """A run leaves one finding that names all its pieces: the one that it excuses, or else one of its own."""
    squares = list(dict.fromkeys(chess.SQUARE_NAMES[each.square] for each in run))
    for draft in drafts:
        if any(each.meaning is Meaning.RUN for each in draft.touches):
            draft.values |= {"squares": squares, "excuse": _EXCUSES[Meaning.RUN]}
            return drafts
    if len(squares) == 1:  # the rest of the run was in another turn
        return drafts
    own = Draft("adjustment", Cause.RUN, {"squares": squares}, Rule.ADJUSTING, player, confidence="possible")
    return [*drafts, replace(own, touches=run[:_MOST_OF_A_RUN], limits=("hands",))]


def breach(position: Position, broken: Bond, step: Step | None) -> Draft:
    """With no step, a released piece has gone home and no other move has been made yet."""
    touch, rule = broken.cause, broken.duty.rule
    values: Values = {"piece": touch.piece, "square": chess.SQUARE_NAMES[touch.square]}
    values["moves"] = sans(position, broken.duty.permitted)
    if touch.span_ms is not None:
        values["seconds"] = touch.span_ms / 1000
    if rule in RELEASE_RULES:
        values["duty"] = _DUTIES.get(rule, "stay")
        if touch.confidence == "certain":
            cause = Cause.PRESSED if step else Cause.PRESSED_THEN_HOME
        else:
            cause = Cause.RELEASED if step else Cause.RELEASED_THEN_HOME
    else:
        assert rule is not None
        values["duty"] = _DUTIES.get(rule, "move" if touch.color == position.turn else "capture")
        cause = Cause.HANDLED if touch.span_ms is None else Cause.LIFTED
        if (partner := _partner(position, broken)) is not None:
            cause = Cause.LIFTED_BOTH
            values |= {"other": partner.piece, "other_square": chess.SQUARE_NAMES[partner.square]}
            if rule is Rule.ONE_OF_EACH:
                values["duty"] = "take"
    if touch.color != position.turn and touch.span_ms is not None:
        values["either"] = 1
    if step is not None:
        values["played"] = played(step)
    return Draft(
        "released-piece" if rule in RELEASE_RULES else "touch-move",
        cause,
        values,
        rule,
        position.turn,
        alert=True,
        confidence="likely" if touch.span_ms is None else touch.confidence,
        permitted=broken.duty.permitted,
        touches=broken.touches,
    )


def _partner(position: Position, broken: Bond) -> Handling | None:
    """The second piece of a duty that two touches make: the rook to castle with, or the other half of a capture."""
    first, duty = broken.cause, broken.duty
    later = [each for each in broken.touches[(duty.cause or 0) + 1 :] if each.move is None]
    if duty.rule in (Rule.KING_THEN_ROOK, Rule.CASTLING_ILLEGAL):
        return next((each for each in later if each.piece == letter(chess.ROOK, position.turn)), None)
    other = next((each for each in later if each.color != first.color), None)
    if duty.rule is not Rule.ONE_OF_EACH or other is None:
        return None
    pair = {first.square, other.square}
    return other if all({move.from_square, position.victim(move)} == pair for move in duty.permitted) else None


def of_a_press(color: chess.Color, landed: bool) -> Draft:
    """The clock was pressed with no move to record. `landed` if a piece of the player's has come somewhere."""
    cause, rule = (Cause.UNFINISHED, Rule.ILLEGAL_MOVE) if landed else (Cause.NO_MOVE, Rule.PRESS_WITHOUT_MOVE)
    return Draft("illegal-move", cause, {}, rule, color, alert=True)


def of_an_illegal_move(step: Step, check_ignored_before: bool) -> Draft:
    """A check that nobody has noticed makes every move illegal, and only the first of them calls an arbiter.

    Nor is anyone called for ignoring a check from what still looks like a pawn.
    """
    position, move = step.before, step.move
    if not move:
        return of_a_press(position.turn, landed=False)
    values: Values = {"played": played(step)}
    if queen_owed(step):
        values["square"] = chess.SQUARE_NAMES[move.to_square]
        return Draft("illegal-move", Cause.UNPROMOTED, values, Rule.PAWN_LEFT, position.turn, alert=True)
    exposed = position.board.is_pseudo_legal(move) and position.squares[move.to_square] not in "Kk"
    exposed = exposed and step.after.board.was_into_check()
    check_ignored_before |= bool(position.disguised and not position.board.checkers_mask() & ~position.disguised)
    cause, alert = Cause.IN_CHECK if exposed else Cause.ILLEGAL, not (exposed and check_ignored_before)
    return Draft("illegal-move", cause, values, Rule.ILLEGAL_MOVE, position.turn, alert)


def of_a_second_move(step: Step) -> Draft:
    return Draft("illegal-move", Cause.SECOND_MOVE, {"played": played(step)}, Rule.ILLEGAL_MOVE, step.before.turn, True)


def queen_owed(step: Step) -> list[Handling]:
    """A pawn left on the last rank becomes a queen (Article 7.5.2), which binds as if one had been released there."""
    position, target = step.before, step.move.to_square
    if not step.move or step.after.squares[target] not in "Pp" or not on_last_rank(target, position.turn):
        return []
    queening = chess.Move(step.move.from_square, target, chess.QUEEN)
    if not position.allows(queening):
        return []
    queen = letter(chess.QUEEN, position.turn)
    return [Handling(Meaning.RELEASE, target, queen, step.landing.t_ms, None, "certain", queening)]


def out_of_turn(lift: Handling, player: chess.Color, count: int, alert_from: int) -> Draft:
    """Article 4.2.1: handling by the waiting player goes on record. It binds nobody."""
    announced = lift.meaning is Meaning.ANNOUNCED
    values: Values = {"piece": lift.piece, "square": chess.SQUARE_NAMES[lift.square]}
    return Draft(
        "out-of-turn",
        Cause.ADJUSTED_OUT_OF_TURN if announced else Cause.OUT_OF_TURN,
        values | {"seconds": (lift.span_ms or 0) / 1000, "count": count} | ({} if announced else {"either": 1}),
        Rule.ADJUSTING,
        player,
        alert=0 < alert_from <= count,
        confidence="likely" if announced else "possible",
        touches=(lift,),
        limits=("hands",),
    )


def played(step: Step) -> str:
    """A move as prose names it: Black's have three dots."""
    return step.after.san if step.before.turn else f"...{step.after.san}"


def sans(position: Position, moves: Sequence[chess.Move]) -> list[str]:
    return [position.after(move).san for move in moves]
