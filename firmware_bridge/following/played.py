"""The moves that the lifts and landings of a board without names could be, each with what it has to suppose."""

from collections.abc import Iterator

import chess
from msgspec import Struct

from firmware_bridge.following import prices
from firmware_bridge.following.clues import Clues, against_capturing
from firmware_bridge.laws.position import Position
from firmware_bridge.touches.history import NEVER, Change, Mark
from firmware_bridge_drivers.placement import EMPTY

_MOST_TRIES = 4
"""Landings on one square, or lifts from one, that are tried for one move."""


class Played(Struct, frozen=True):
    move: chess.Move
    before: Position
    after: Position
    lift: Change
    landings: tuple[Change, ...]
    """Empty for a capture so quick that the victim's square never read empty."""
    order: int
    """The change with which it was complete."""
    reasons: prices.Reasons = ()
    """What it supposes that names would not show."""
    victim_lift: Change | None = None

    @property
    def began(self) -> int:
        return min((each.order for each in self.landings), default=self.order)

    @property
    def begun_ms(self) -> int:
        """A capture may begin with the victim."""
        return min(self.lift.t_ms, self.victim_lift.t_ms if self.victim_lift else NEVER)

    @property
    def legal(self) -> bool:
        return prices.ILLEGAL not in self.reasons


Plays = tuple[Played, ...]
_Priced = Iterator[tuple[Played, int]]


class NextMoves:
    def __init__(self, clues: Clues) -> None:
        self._clues, self._limits, self._scan_ms = clues, clues.history.limits, clues.history.scan_ms
        self._landed_on = sum(1 << square for square in clues.landings)

    def after(self, line: Plays) -> _Priced:
        """Every move of a lifted piece to a square where something has landed, or where it could capture."""
        position = line[-1].after if line else self._clues.start
        came: dict[chess.Square, int] = {}
        for each in line:
            came |= {landing.square: landing.order for landing in each.landings} or {each.move.to_square: each.order}
        lifts = {
            square: later
            for square, found in self._clues.lifts.items()
            if position.squares[square] != EMPTY
            if (later := [lift for lift in found if lift.order > came.get(square, 0)])
        }
        origins = sum(1 << square for square in lifts if position.squares[square].isupper() == position.turn)
        if not origins:
            return
        board = position.board
        if origins & board.kings and origins & board.rooks:
            yield from self._castlings(position, lifts, line)
        targets = (self._landed_on | board.occupied) & ~board.occupied_co[position.turn] & ~board.kings
        last = board.peek().to_square if board.move_stack else None
        moves = board.generate_pseudo_legal_moves(origins, targets)
        for move in sorted(moves, key=lambda each: each.to_square != last):  # of equals the first wins: a recapture
            if move.promotion in (None, chess.QUEEN) and position.victim(move) in (None, move.to_square, *lifts):
                yield from self._seen(position, move, lifts[move.from_square], line)
                # A king that has come to the centre may have captured first, but was then lifted from that square.
                signals = position.squares[move.from_square] in self._clues.kings.values()
                if position.squares[move.to_square] != EMPTY and (move.to_square in lifts or not signals):
                    yield from self._unseen(position, move, lifts[move.from_square], line)

    def _free_landings(self, square: chess.Square, line: Plays) -> list[Change]:
        """Those that could be the next move's. A reply may land first, if only by a scan."""
        landings = self._clues.landings.get(square, [])
        if not (line and landings):
            return landings
        previous, used = line[-1], [landing for each in line for landing in each.landings]
        may_overlap = previous.landings and square != previous.move.to_square
        overlap_ms = previous.landings[0].t_ms - self._scan_ms if may_overlap else NEVER
        return [
            each for each in landings if each not in used and (each.order > previous.began or each.t_ms > overlap_ms)
        ]

    def _castlings(self, position: Position, lifts: dict[chess.Square, list[Change]], line: Plays) -> _Priced:
        for move in position.castlings():
            effect = {at: new for at, new in position.effect(move).items() if new != position.squares[at]}
            free = [self._free_landings(square, line) for square, new in effect.items() if new != EMPTY]
            left = [lifts.get(square, []) for square, new in effect.items() if new == EMPTY]
            if free and all(free) and all(left):
                # A king may stand on f1 before it goes on to g1. That landing is not the rook's.
                whole = max(found[0].order for found in (*free, *left))
                both = tuple(
                    next((each for each in found if each.next is None or each.next.order > whole), found[0])
                    for found in free
                )
                order = max(each.order for each in both)
                lift = next((each for each in reversed(lifts[move.from_square]) if each.order < order), None)
                yield Played(move, position, position.after(move), lift or lifts[move.from_square][0], both, order), 0

    def _seen(self, position: Position, move: chess.Move, lifts: list[Change], line: Plays) -> _Priced:
        """The move with each landing that could be its own. It may leave the king in check, and go unnoticed."""
        piece, captures = position.squares[move.from_square], position.squares[move.to_square] != EMPTY
        for landing in self._free_landings(move.to_square, line)[:_MOST_TRIES]:
            away = [lift for lift in lifts if move.promotion or self._was_away(lift, landing, captures)]
            if not away or self._clues.kings.get(landing.order, piece) != piece:
                continue
            after = position.tried(move.from_square, move.to_square, move.promotion)
            if after is None and (piece in "Kk" or landing.stood_ms() <= self._limits.dropout_ms):
                continue
            emptied = self._clues.lifts.get(move.to_square, ()) if captures else ()
            victim = next((each for each in emptied if each.next is landing), None)
            reasons = (prices.ILLEGAL,) * (after is None)
            after = after or position.force(move)
            played = Played(move, position, after, away[-1], (landing,), landing.order, reasons, victim)
            yield played, prices.total(reasons + self._against_landing(played, line))

    def _against_landing(self, played: Played, line: Plays) -> prices.Reasons:
        lift, victim, limits = played.lift, played.victim_lift, self._limits
        reasons = self._against_lifting(lift) + (prices.UNSENSED_AGAIN,) * (lift in self._clues.unsensed)
        reasons += (prices.LONG_IN_THE_AIR,) * self._came_late(played)
        if victim and 0 < victim.stay_ms >= victim.t_ms - limits.slide_ms and lift.t_ms - victim.t_ms > limits.rest_ms:
            reasons += (prices.OUT_OF_ORDER, *self._against_lifting(victim))  # it had gone by before anyone took it
        elif victim and victim.order < lift.order:
            reasons += self._against_lifting(victim)
        too_soon = line and any(self._comes_too_soon(each, line) for each in (lift, victim) if each)
        return reasons + (prices.OUT_OF_ORDER,) * bool(too_soon or (line and played.order < line[-1].began))

    def _unseen(self, position: Position, move: chess.Move, lifts: list[Change], line: Plays) -> _Priced:
        """A capture in which the victim's square never read empty."""
        clues, target, previous = self._clues, move.to_square, line[-1] if line else None
        timely = [each for each in lifts if each not in clues.long_gone and not self._comes_too_soon(each, line)]
        for lift in reversed(timely[:_MOST_TRIES]):
            order = max(self._last_stay_after(lift, position, target), previous.order if previous else 0)
            victims = clues.lifts.get(target, ())
            if any(each.order < order < (each.next.order if each.next else NEVER) for each in victims):
                continue
            if (after := position.tried(move.from_square, target, move.promotion)) is not None:
                reasons = (prices.UNSENSED, *against_capturing(lift, target, clues.history))
                early = previous is not None and any(lift.order < each.order for each in previous.landings)
                price = prices.total(reasons + (prices.LIFTED_EARLY,) * early + self._against_lifting(lift))
                yield Played(move, position, after, lift, (), order, reasons), price

    def _came_late(self, played: Played) -> bool:
        """Whether the piece had been out of sight for long, while another left its square just as this one landed."""
        landed_ms, limits = played.landings[0].t_ms, self._limits
        if landed_ms - played.lift.t_ms <= limits.rest_ms:
            return False
        lifts = [
            each
            for each in self._clues.changes
            if each.new == EMPTY and each.square != played.move.to_square
            if -limits.rest_ms <= each.t_ms - landed_ms <= limits.dropout_ms
        ]
        released = any(
            played.before.squares[each.square] == EMPTY and each.t_ms - each.stay_ms > limits.rest_ms for each in lifts
        )
        return not released and any(played.after.squares[each.square] != EMPTY for each in lifts)

    def _against_lifting(self, lift: Change) -> prices.Reasons:
        """What speaks against a move that begins with this lift: the piece was only passing, or it fell with others."""
        clues = self._clues
        return (prices.PASSED_THROUGH,) * clues.ends_a_glimpse(lift) + (prices.FELL,) * (lift in clues.knocked)

    def _comes_too_soon(self, lift: Change, line: Plays) -> bool:
        """Whether it was lifted before the move that it answers, or before the player's own last move had landed."""
        earlier_ms = [each.begun_ms for each in line[-1:]] + [at.t_ms for each in line[-2:-1] for at in each.landings]
        return any(lift.t_ms < each - self._scan_ms for each in earlier_ms)

    def _last_stay_after(self, lift: Change, position: Position, target: chess.Square) -> int:
        """The piece may have stood on other squares first, and been taken up again, before anything else was lifted."""
        order = lift.order
        for change in self._clues.changes:
            if change.order <= lift.order:
                continue
            if position.squares[change.square] != EMPTY or (change.next is None and change.new != EMPTY):
                break
            if change.next is not None and change.new != EMPTY:
                stood = change.next.t_ms - change.t_ms > self._limits.dropout_ms
                pressed = Mark.PRESSED in change.marks and chess.square_distance(change.square, target) > 1
                order = change.next.order if stood or pressed else order
        return order

    def _was_away(self, lift: Change, landing: Change, captures: bool) -> bool:
        """A piece may be sensed on its new square just before it leaves the old one."""
        lag_ms = min(self._limits.dropout_ms, self._scan_ms if captures else NEVER)
        lifted = lift.order < landing.order or lift.t_ms - landing.t_ms <= lag_ms
        return lifted and (lift.next is None or lift.next.order > landing.order)
