"""The moves that a piece arriving on a square could be part of."""

from collections.abc import Iterator

import chess
from msgspec.structs import replace

from firmware_bridge.following.arrangements import waits_for_the_other_king
from firmware_bridge.following.line import Landing, Step, Turn
from firmware_bridge.following.misfit import Spot, is_half_made, misfit
from firmware_bridge.laws.position import Position, on_last_rank
from firmware_bridge.touches.history import NEVER, Change, History, Mark
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED

_MOST_ARRIVALS = 32
"""Beyond these, only a few that still stand are considered, so that a chattering board stays cheap."""


class Steps:
    """Proposes steps from the arrivals after a given order. Each square that a step empties must have been emptied."""

    def __init__(self, history: History, after_order: int) -> None:
        self._history = history
        self.arrivals = [each for each in reversed(history.changes) if each.arrival and each.order > after_order]
        """Latest first."""
        if len(self.arrivals) > _MOST_ARRIVALS:
            older = self.arrivals[_MOST_ARRIVALS:]
            self.arrivals[_MOST_ARRIVALS:] = [each for each in older if history.squares[each.square] == each.new][:8]

    def legal(self, position: Position, stay: Change) -> Iterator[Step]:
        home_rank = chess.BB_RANK_1 if position.turn else chess.BB_RANK_8
        if stay.new in "KkRr" and home_rank >> stay.square & 1 and position.board.castling_rights & home_rank:
            yield from self._castlings(position, stay)
        shifts = [
            (chess.Move(lift.square, stay.square, promotion), lift, after)
            for lift, promotion in self._origins(position, stay)
            if (after := position.tried(lift.square, stay.square, promotion)) is not None
        ]
        ambiguous = len(shifts) > 1 and sum(lift.next is None for _, lift, _ in shifts) > 1
        for move, lift, after in shifts:
            lifts: list[Change | None] = [lift]
            if stay.new in "Pp" and (victim := position.victim(move)) is not None and victim != stay.square:
                lifts.append(self._lift(position, victim, stay))
            stays = [stay, *self._pawn_before(stay)] if move.promotion else [stay]
            if (landing := _landing(stays, lifts)) is not None:
                yield Step(move, position, after, landing, stay, True, lift, ambiguous)

    def illegal(self, position: Position, stay: Change) -> Iterator[Step]:
        """What the arrival would be as an illegal move, an unfinished one included."""
        sensed = self._history.squares
        for lift, promotion in self._origins(position, stay):
            move = chess.Move(lift.square, stay.square, promotion)
            if sensed[move.from_square] == lift.old:
                continue
            also = position.companions(move)
            if any(sensed[square] != piece for square, piece in also.items()):
                also = {}
            unfinished = position.victim(move) not in (None, stay.square) and not also
            if (unfinished or not position.allows(move)) and (landing := _landing([stay], [lift])) is not None:
                yield Step(move, position, position.force(move, also), landing, stay, legal=False)

    def out_of_turn(self, position: Position, stay: Change, began: Landing) -> Iterator[Step]:
        """A second move in a row, with another piece. One that fell as the first move landed was only displaced."""
        since_ms = began.t_ms + self._history.limits.to_the_clock_ms
        lifts = [lift for lift, _ in self._origins(position, stay) if lift.seen]
        if lifts := [lift for lift in lifts if lift.t_ms > since_ms and lift.stay_ms < began.lifted_ms]:
            for step in self.legal(position.force(chess.Move.null()), stay):
                if step.lift in lifts:
                    yield replace(step, legal=False)

    def as_it_stands(self, position: Position, missing: list[Spot], landed: list[Spot]) -> Step | None:
        """An illegal move that is more than one piece's shift: two pieces moved, or one changed for another."""
        gone = sorted(
            (spot for spot in missing if spot.piece.isupper() == position.turn), key=lambda spot: spot.since_ms
        )
        landed = sorted((spot for spot in landed if spot.piece != OCCUPIED), key=lambda spot: spot.since_ms)
        strangers = [spot for spot in landed if all(spot.piece != each.piece for each in missing)]
        pairs: list[tuple[Spot, Spot]] = []
        for spot in [each for each in landed if each.piece.isupper() == position.turn] or strangers:
            free = [each for each in gone if each.square != spot.square and all(each != used for used, _ in pairs)]
            fitting = [each for each in free if each.piece == spot.piece] or [
                each for each in free if each.piece in "Pp"
            ]
            pairs += [(origin, spot) for origin in fitting[:1]]
        if not pairs or (len(pairs) == 1 and pairs[0][0].piece == pairs[0][1].piece):
            return None
        origin, target = min(
            pairs, key=lambda pair: (pair[0].piece not in "Kk", self._history.latest[pair[1].square].order)
        )
        changed = target.piece != origin.piece and target.piece not in "PpKk"
        move = chess.Move(
            origin.square, target.square, chess.PIECE_SYMBOLS.index(target.piece.lower()) if changed else None
        )
        also = {each.square: EMPTY for each, _ in pairs} | {each.square: each.piece for _, each in pairs}
        stays = [self._history.latest[each.square] for _, each in pairs]
        landing = _landing(stays, [])
        assert landing is not None
        return Step(move, position, position.force(move, also), landing, stays[0], legal=False)

    def taken_unseen(self, position: Position, reply: Change, began: Landing) -> Iterator[Step]:
        """Moves to the square where the reply arrived: their piece was captured before any scan saw it there."""
        if position.squares[reply.square] == reply.new and not self._follows_a_lift(reply):
            return  # a piece is being put back
        for origin, lift in self._history.latest.items():
            piece = position.squares[origin]
            if lift.old == piece != EMPTY and piece.isupper() == position.turn and lift.rank <= reply.rank:
                promotes = piece in "Pp" and on_last_rank(reply.square, position.turn)
                move = chess.Move(origin, reply.square, chess.QUEEN if promotes else None)
                if position.allows(move):
                    yield Step(move, position, position.after(move), began.at(reply.t_ms))

    def _follows_a_lift(self, stay: Change) -> bool:
        since_ms = stay.t_ms - self._history.limits.rest_ms
        return any(each.new == EMPTY and each.t_ms >= since_ms for each in self._history.changes)

    def _origins(self, position: Position, stay: Change) -> list[tuple[Change, chess.PieceType | None]]:
        """The lifts of such a piece, and of pawns that it could replace, with the promotion that this would be."""
        piece, expected, latest = stay.new, position.squares, self._history.latest
        if expected[stay.square] == piece:
            return []
        origins: list[tuple[Change, chess.PieceType | None]] = []
        sensed, square = self._history.squares, expected.find(piece)
        while square >= 0:
            stirred = sensed[square] != piece or (square in latest and latest[square].order > stay.order)
            if stirred and (lift := self._lift(position, square, stay)) is not None:
                origins.append((lift, None))
            square = expected.find(piece, square + 1)
        if piece in "QRBNqrbn" and on_last_rank(stay.square, position.turn):
            seventh = chess.BB_RANK_7 if position.turn else chess.BB_RANK_2
            for square in chess.scan_forward(position.board.pieces_mask(chess.PAWN, position.turn) & seventh):
                if (lift := self._lift(position, square, stay)) is not None:
                    origins.append((lift, chess.PIECE_SYMBOLS.index(piece.lower())))
        if len(origins) > 1:
            origins.sort(key=lambda origin: (origin[0].flicker, origin[0].order))
        return origins

    def _lift(self, position: Position, square: chess.Square, stay: Change) -> Change | None:
        """The change that took the position's piece off the square, in time for the stay or else soonest after it."""
        piece, history = position.squares[square], self._history
        latest = history.latest.get(square)
        if latest is None or latest.order < stay.order:
            if history.squares[square] == piece:
                return None
            if latest is not None and latest.old == piece:
                return latest
        found = None
        for change in reversed(history.changes):
            if change.square == square and piece in (change.old, change.new):
                if change.order < stay.order:
                    return change if change.old == piece else found
                back = change.next
                if change.old == piece and (back is None or back.new != piece or back.arrival):
                    found = change
        if found is None and history.squares[square] != piece:  # it went before anything that is remembered
            return Change(0, 0, stay.t_ms, square, piece, EMPTY, marks=(Mark.UNSEEN,))
        return found

    def _pawn_before(self, stay: Change) -> list[Change]:
        """A promotion begins when the pawn reaches the last rank, and a reply may come before it is replaced."""
        pawn = self._arrival(stay.square, "P" if stay.new.isupper() else "p")
        later = pawn and pawn.next
        while (
            later is not None
            and later is not stay
            and (later.new == EMPTY or later.new.isupper() == stay.new.isupper())
        ):
            later = later.next
        return [pawn] if pawn is not None and later is stay else []

    def _castlings(self, position: Position, stay: Change) -> Iterator[Step]:
        king = position.board.king(position.turn)
        if king is None or not (position.board.chess960 or self._lift(position, king, self.arrivals[0])):
            return
        for move in position.castlings():
            effect = {square: new for square, new in position.effect(move).items() if position.squares[square] != new}
            wanted = [self._arrival(square, new) for square, new in effect.items() if new != EMPTY]
            stays = sorted((each for each in wanted if each is not None), key=lambda each: each.order)
            standing = [each for each in stays if self._history.squares[each.square] == each.new]
            if len(stays) < len(wanted) or stay is not (standing or stays)[0]:
                continue
            lifts = [self._lift(position, square, stays[-1]) for square, new in effect.items() if new == EMPTY]
            if (landing := _landing(stays, lifts)) is not None:
                yield Step(move, position, position.after(move), landing, stays[0])

    def _arrival(self, square: chess.Square, piece: str) -> Change | None:
        return next((each for each in self.arrivals if each.square == square and each.new == piece), None)


def pressed_step(turn: Turn, history: History, press_ms: int, missing: list[Spot], landed: list[Spot]) -> Step | None:
    """What a press completes when no legal move is whole on the board.

    That is the illegal move that the board shows, or a legal one whose piece is up again, to be centred or captured.
    """
    position, steps = turn.position, Steps(history, turn.began.order)
    own = [each for each in steps.arrivals if each.new.isupper() == position.turn]
    standing = [each for each in own if history.squares[each.square] == each.new != position.squares[each.square]]
    illegal = [step for stay in standing for step in steps.illegal(position, stay)]
    if whole := steps.as_it_stands(position, missing, landed):
        illegal.append(whole)
    if illegal:
        return min(illegal, key=lambda step: misfit(step.after, history).out_of_place)
    legal = (step for stay in own for step in steps.legal(position, stay))
    step = next((each for each in legal if history.squares[each.move.from_square] == EMPTY), None)
    if step is None or step.stay is None or standing:
        return None
    lifted_since = step.stay.stood_at(max(press_ms, step.stay.t_ms))
    victims = map(step.after.victim, step.after.legal_moves())
    return step if lifted_since or step.move.to_square in victims else None


def unanswered_offence(turn: Turn, history: History, clockless: bool) -> Step | None:
    """An offence that stands on the board with no press and no reply to complete it.

    That is a second move in a row, or where there is no clock to press, an illegal move.
    """
    position, steps, fault = turn.position, Steps(history, turn.began.order), misfit(turn.position, history)
    if waits_for_the_other_king(fault) or is_half_made(position, fault):
        return None
    for stay in reversed(steps.arrivals):
        if stay.seen and history.squares[stay.square] == stay.new != position.squares[stay.square]:
            if stay.new.isupper() != position.turn:
                return next(steps.out_of_turn(position, stay, turn.began), None)
            return next(steps.illegal(position, stay), None) if clockless else None
    return None


def first_landing(step: Step, began: Landing, history: History) -> Landing:
    """With no clock, a piece that stood, went and came back to the same square had been moved the first time."""
    stay, landing = step.stay, step.landing
    if stay is None or landing.done_order != stay.order:
        return landing
    earlier = (each for each in reversed(history.changes) if began.done_order < each.order < stay.order)
    first = next((each for each in earlier if each.arrival and each.new == stay.new), None)
    if first is None or first.square != stay.square or not history.limits.dropout_ms < first.stood_ms() < NEVER:
        return landing
    return Landing(first.rank, first.order, first.t_ms, min(first.t_ms, landing.lifted_ms))


def _landing(stays: list[Change], lifts: list[Change | None]) -> Landing | None:
    """None if a piece that had to be lifted never was."""
    order, done_order = stays[0].rank, stays[0].order
    t_ms = lifted_ms = stays[0].t_ms
    for stay in stays[1:]:
        order, done_order, t_ms = min(order, stay.rank), max(done_order, stay.order), max(t_ms, stay.t_ms)
    for lift in lifts:
        if lift is None:
            return None
        if not lift.flicker:
            lifted_ms, t_ms = min(lifted_ms, lift.t_ms), max(t_ms, lift.t_ms)
    return Landing(order, done_order, t_ms, lifted_ms)
