"""Reads one turn's changes with hindsight, and grades each as a touch, a release or nothing.

`likely` and `certain` evidence binds and may call an arbiter. `possible` evidence only waits in the record.
"""

import chess
from msgspec import Struct

from firmware_bridge.laws.duty import Handling, moves_fixed_by
from firmware_bridge.laws.position import letter, on_last_rank
from firmware_bridge.model.records import Evidence
from firmware_bridge.model.settings import Confidence
from firmware_bridge.referee.clerk import Clerk
from firmware_bridge.referee.scoresheet import Scoresheet, Step
from firmware_bridge.touches.sensors import NEVER, Change
from firmware_bridge_drivers.placement import EMPTY

_MOST_EVIDENCE = 24


class Weighed(Struct):
    handled: list[Evidence] = []
    """In order: pieces lifted and returned, and pieces released."""
    moved: dict[chess.Square, Change] = {}
    """By square, the lifts that made the move itself."""
    out_of_turn: list[tuple[Evidence, bool]] = []
    """Lifts that the waiting player may have made, and whether he announced them."""


class Scales:
    """Weighs the turn in progress, up to the landing of `step` if that is given."""

    def __init__(self, clerk: Clerk, sheet: Scoresheet, step: Step | None) -> None:
        self._clerk, self._sheet, self._step = clerk, sheet, step
        self._limits = clerk.limits
        self._turn = sheet.turn
        self._position = sheet.turn.position
        self._end = step.landing.done_order if step else NEVER
        self._involved: list[chess.Square] = []
        if step and step.move:
            castling = self._position.castling(step.move) if step.legal else None
            second = castling.rook_from if castling else self._position.victim(step.move)
            self._involved = [step.move.from_square] if second is None else [step.move.from_square, second]

    def weigh(self) -> Weighed:
        result = Weighed()
        expected, mover = self._position.squares, self._position.turn
        began, evidence_after = self._turn.began.done_order, self._sheet.evidence_after
        for change in self._clerk.sensors.changes:
            if change.order > self._end:
                break
            if change.order <= evidence_after or not change.seen or change.flicker:
                continue
            if change.old == expected[change.square] != EMPTY and (change.order > began or self._overlaps(change)):
                self._weigh_lift(change, result)
            if change.arrival and change.order > began and change.new.isupper() == mover:
                self._weigh_stay(change, result)
        if self._turn.kept:
            result.handled[:0] = self._turn.kept
        if len(result.handled) > 1:
            result.handled = _distinct(result.handled)
        return result

    def _overlaps(self, lift: Change) -> bool:
        """A piece of the player's that was in the air when his turn began belongs to this turn."""
        if lift.old.isupper() != self._position.turn:
            return False
        back = lift.back()
        return back is None or back.order > self._turn.began.done_order

    def _weigh_lift(self, lift: Change, result: Weighed) -> None:
        back = lift.back()
        own = lift.old.isupper() == self._position.turn
        returned = back is not None and back.order <= self._end
        if not returned and lift.square in self._involved:
            result.moved[lift.square] = lift
            return
        if not returned and (not own or self._step is None or result.moved):
            return  # the next turn's, or still undecided, or knocked over by the move itself
        away_ms = (back.t_ms if back else self._clerk.now_ms) - lift.t_ms
        if away_ms <= self._limits.dropout_ms or self._is_centring(lift, away_ms):
            return
        binds = back is not None and away_ms >= self._limits.touch_ms and not self._is_knock(lift)
        evidence = _evidence(lift, lift.old, away_ms, "likely" if binds else "possible")
        if lift.adjusting is None:
            result.handled.append(evidence)
            if not own and binds and away_ms >= self._limits.out_of_turn_ms:
                result.out_of_turn.append((evidence, False))
        elif lift.adjusting != self._position.turn:
            result.out_of_turn.append((evidence, True))

    def _is_centring(self, lift: Change, away_ms: int) -> bool:
        moves = self._sheet.game.moves
        if away_ms > self._limits.centring_ms or not moves or lift.stay_ms < self._turn.began.lifted_ms:
            return False
        press = self._sheet.game.presses.get(len(moves))
        since_ms = max(self._turn.began.t_ms, round((press.at or press.t) * 1000) if press else 0)
        return lift.t_ms - since_ms <= self._limits.centring_window_ms

    def _is_knock(self, lift: Change) -> bool:
        """Several pieces that go at once were hit by a sleeve, which is plainly accidental (Article 4.2.2)."""
        scan_ms = min(self._clerk.state.capabilities.scan_ms, self._limits.dropout_ms)
        expected = self._position.squares
        together = {
            each.square
            for each in self._clerk.sensors.changes
            if abs(each.t_ms - lift.t_ms) <= scan_ms
            and each.old == expected[each.square] != EMPTY
            and (each.next is None or each.next.t_ms - each.t_ms > self._limits.dropout_ms)
        }
        return len(together) >= self._limits.knock_pieces

    def _weigh_stay(self, stay: Change, result: Weighed) -> None:
        if stay.new == self._position.squares[stay.square]:
            return
        leaving, step = stay.leaving(), self._step
        if step and step.after.squares[stay.square] == stay.new and (leaving is None or leaving.order > self._end):
            leaving = self._rook_before_king(stay, result)
        if leaving is None or not leaving.seen or leaving.flicker:
            return
        stood_ms = leaving.t_ms - stay.t_ms
        pressed = stay.pressed
        if stood_ms <= self._limits.dropout_ms and self._is_the_victim(stay):
            return
        if not pressed and stood_ms <= self._limits.slide_ms and self._is_on_the_way(stay):
            return
        if (move := self._move_begun_by(stay, leaving)) is not None:
            firm = stood_ms >= self._limits.release_ms
            confidence: Confidence = "certain" if pressed else "likely" if firm else "possible"
            result.handled.append(_evidence(stay, stay.new, stood_ms, confidence, move))

    def _rook_before_king(self, stay: Change, result: Weighed) -> Change | None:
        """In castling, a rook on its new square stood as a move of its own until the king was lifted."""
        assert self._step is not None
        king = self._step.move.from_square
        if stay.new not in "Rr" or king in result.moved or self._position.board.chess960:
            return None
        if not self._step.legal or not self._position.castling(self._step.move):
            return None
        later = (each for each in self._clerk.sensors.changes if each.order > stay.order)
        return next((each for each in later if each.square == king), None)

    def _is_on_the_way(self, stay: Change) -> bool:
        if self._step is None:
            return False
        move = self._step.move
        return bool(chess.between(move.from_square, move.to_square) >> stay.square & 1 or self._position.castling(move))

    def _is_the_victim(self, stay: Change) -> bool:
        """Whether it could be the piece just captured, being carried off low."""
        if len(self._sheet.turns) < 2 or stay.t_ms - self._turn.began.t_ms > self._limits.centring_window_ms:
            return False
        return self._sheet.turns[-2].position.squares.count(stay.new) > self._position.squares.count(stay.new)

    def _move_begun_by(self, stay: Change, leaving: Change) -> str | None:
        """The legal move that the stay was, or was a part of, in UCI."""
        position = self._position
        pawn = letter(chess.PAWN, position.turn)
        promotes = on_last_rank(stay.square, position.turn)
        origins = []
        for lift in self._clerk.sensors.changes:
            if lift.order > leaving.order:
                break
            if lift.old == position.squares[lift.square] and (lift.old == stay.new or (promotes and lift.old == pawn)):
                back = lift.back()
                if back is None or back.order > stay.order:
                    away_ms = min(back.t_ms if back else NEVER, leaving.t_ms) - max(lift.t_ms, stay.t_ms)
                    origins.append((-away_ms, lift.order, lift.square))
        squares = [square for _, _, square in sorted(origins)]
        if promotes and stay.new != pawn and self._step is not None:  # the new piece may come before the pawn goes
            squares.append(self._step.move.from_square)
        for origin in squares:
            moves = position.legal_moves(chess.BB_SQUARES[origin] | (position.board.kings if stay.new in "Rr" else 0))
            if fixed := moves_fixed_by(position, Handling(stay.square, stay.new, origin), moves):
                lifted = position.squares[origin]
                if lifted == stay.new or fixed[0].promotion:
                    promotion = "" if lifted == stay.new else stay.new.lower()
                    return chess.SQUARE_NAMES[origin] + chess.SQUARE_NAMES[stay.square] + promotion
        return None

    def in_hand(self) -> list[Evidence]:
        """The pieces that are off their squares now, as the lifts for a move that has not landed."""
        sensors, began = self._clerk.sensors, max(self._turn.began.done_order, self._sheet.evidence_after)
        return [
            Evidence("lift", chess.SQUARE_NAMES[lift.square], lift.old, lift.t_ms / 1000, None, "certain")
            for lift in sensors.latest.values()
            if lift.old == self._position.squares[lift.square] != EMPTY
            and (lift.seen and not lift.flicker and lift.adjusting is None)
            and (lift.order > began or lift.old.isupper() == self._position.turn)
            and self._clerk.now_ms - lift.t_ms > self._limits.dropout_ms
        ]

    def lifts_for_the_move(self, weighed: Weighed) -> list[Evidence]:
        """They count among the touches. One that was not seen is put at the landing, where it decides least."""
        assert self._step is not None
        lifts = []
        for square in self._involved:
            lift = weighed.moved.get(square)
            at = (lift.t_ms if lift else self._step.landing.t_ms) / 1000
            lifts.append(
                Evidence("lift", chess.SQUARE_NAMES[square], self._position.squares[square], at, None, "certain")
            )
        return lifts


def _evidence(change: Change, piece: str, span_ms: int, confidence: Confidence, move: str | None = None) -> Evidence:
    square = chess.SQUARE_NAMES[change.square]
    return Evidence("release" if move else "lift", square, piece, change.t_ms / 1000, span_ms / 1000, confidence, move)


def _distinct(handled: list[Evidence]) -> list[Evidence]:
    """Only the first of like touches can matter."""
    firsts: dict[object, Evidence] = {}
    for each in handled:
        firsts.setdefault((each.action, each.square, each.piece, each.confidence == "possible"), each)
    ranked = sorted(firsts.values(), key=lambda each: each.confidence == "possible")[:_MOST_EVIDENCE]
    return sorted(ranked, key=lambda each: each.at)
