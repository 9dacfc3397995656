"""Gives the pieces their names, on a board that senses only whether a square is occupied.

What is lifted is what the game has on that square. What lands takes two steps. First the cheapest legal line that fits
the occupied squares names the landings of its moves. Then every other landing is taken for whichever piece is most
plausibly in a hand. With names, the history reads like that of any other board.

Names are inferences, so hindsight may change them. If d4 and f3 empty and d4 fills, that is Nxd4. If f3 then fills too,
the pawn had only been put back.
"""

from collections.abc import Iterator, Sequence

import chess
from msgspec import Struct

from firmware_bridge.following import prices
from firmware_bridge.following.arrangements import STANDARD, may_be_for_a_signal
from firmware_bridge.following.line import Landing, Line, Step, Turn
from firmware_bridge.following.misfit import misfit
from firmware_bridge.laws.position import Position, replaced
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED, differing_squares

_MOST_CHANGES = 48
"""In one turn. Beyond that the board is being cleared or is chattering, and earlier names are left as they are."""
_MOST_PLIES = 8
_MOST_POSITIONS = 100
_MOST_DIFFERENCES = 10
"""Squares. No line within reach explains more."""


class _Played(Struct, frozen=True):
    move: chess.Move
    before: Position
    after: Position
    lift: Change
    landings: tuple[Change, ...]
    """Empty for a capture so quick that the victim's square never read empty."""
    order: int
    """The change with which it was complete."""


def named(history: History, turns: Sequence[Turn], now_ms: int) -> tuple[History, Line | None]:
    """The history as it reads if play went on from one of these turns, the present one last.

    The line is given too if it changes a recorded move, or has a capture that no change shows. `explain` would
    not find those.
    """
    best: tuple[int, int, list[Change], tuple[_Played, ...]] | None = None
    for back, turn in enumerate(reversed(turns)):
        changes = [each for each in history.changes if each.order > turn.began.done_order]
        supposed = prices.total(prices.TAKING_BACK[back])
        if len(changes) > _MOST_CHANGES or (best is not None and supposed >= best[0]):
            break
        recorded = [each.began.done_order for each in turns[len(turns) - back :]]
        cost, line = _OccupancySearch(turn.position, changes, recorded, history, now_ms).cheapest()
        if best is None or supposed + cost < best[0]:
            best = supposed + cost, back, changes, line
    if best is None:
        return history, None
    _, back, changes, line = best
    turn = turns[-1 - back]
    history = history.renamed(*_Hands(turn.position, changes, history).follow(line), now_ms)
    if all(each.landings for each in line) and not (back and line):
        return history, None
    steps = tuple(_step(each, history) for each in line)
    fault = misfit(steps[-1].after, history)
    # It is priced as `explain` would price it, since the two kinds of line are compared.
    reasons = prices.TAKING_BACK[back] + (prices.UNSENSED,) * sum(not each.landings for each in line)
    reasons += (prices.MISSING_PIECE,) * len(fault.missing) + (prices.STRAY_PIECE,) * len(fault.extra)
    return history, Line(back, turn, steps, fault, prices.total(reasons), reasons)


def _step(played: _Played, history: History) -> Step:
    by_order = {each.order: each for each in (*history.latest.values(), *history.changes)}
    lift, stays = by_order[played.lift.order], [by_order[each.order] for each in played.landings]
    t_ms = max(each.t_ms for each in (lift, *stays))
    landing = Landing(min((each.order for each in stays), default=played.order), played.order, t_ms, lift.t_ms)
    return Step(played.move, played.before, played.after, landing, stays[0] if stays else None, lift=lift)


def first_guess(history: History) -> str:
    """A name for a piece that has just landed, until `named` knows better: that of the last piece still in a hand."""
    hand: list[str] = []
    for change in history.changes[-_MOST_CHANGES:]:
        if change.new == EMPTY:
            hand.append(change.old)
        elif change.new in hand:
            del hand[len(hand) - 1 - hand[::-1].index(change.new)]
    return hand[-1] if hand else OCCUPIED


def _kings_in_the_centre(position: Position, changes: list[Change]) -> dict[int, str]:
    """By their order, the landings that are kings set down for the result signal, whatever else could move there."""
    squares = [position.squares.find(king) for king in "Kk"]
    lifts = [
        next((each for each in changes if each.square == square and each.new == EMPTY), None) for square in squares
    ]
    standing = [each for each in changes if each.new != EMPTY and each.next is None]
    found: dict[int, str] = {}
    for lift in sorted((each for each in lifts if each is not None), key=lambda each: each.order):
        king, later = position.squares[lift.square], [each for each in standing if each.order > lift.order]
        central = [each for each in later if may_be_for_a_signal(king, each.square) and each.order not in found]
        stepped = any(
            chess.square_distance(each.square, lift.square) <= 2 and not may_be_for_a_signal(king, each.square)
            for each in later
        )
        could_take = any(
            position.squares[at] != EMPTY and position.squares[at].isupper() != king.isupper()
            for at in chess.scan_forward(chess.BB_KING_ATTACKS[lift.square])
        )
        back = any(each.square == lift.square for each in later) and not all(lifts)
        if central and not (stepped or back) and (all(lifts) or not could_take):
            found[central[0].order] = king
    return found


class _OccupancySearch:
    """The cheapest line by occupancy alone. Of equals the shortest wins, since a hand explains a return as well."""

    def __init__(
        self, start: Position, changes: list[Change], recorded: list[int], history: History, now_ms: int
    ) -> None:
        """`recorded` are the landings of the moves that a line from this start would withdraw."""
        self._start, self._history, self._sensed = start, history, history.sensed
        self._rested_ms = now_ms - history.limits.rest_ms
        self._changes, self._kings = changes, _kings_in_the_centre(start, changes)
        self._landings: dict[chess.Square, list[Change]] = {}
        self._lifts: dict[chess.Square, list[Change]] = {}
        first = changes[0].order if changes else NEVER
        for change in (*history.latest.values(), *history.changes):  # pieces that were in the air already
            if change.new == EMPTY and change.order < first and (change.next is None or change.next.order >= first):
                self._lifts[change.square] = [change]
        for change in changes:
            (self._lifts if change.new == EMPTY else self._landings).setdefault(change.square, []).append(change)
        self._stays = [
            each
            for each in changes
            if each.new != EMPTY == start.squares[each.square] and each.order not in recorded
            if each.next is not None
            and each.next.t_ms - each.t_ms > history.limits.dropout_ms
            and each.next.next is None
        ]
        self._budget = _MOST_POSITIONS
        self._best: tuple[int, tuple[_Played, ...]] = NEVER, ()

    def cheapest(self) -> tuple[int, tuple[_Played, ...]]:
        if len(self._history.differing(self._start.squares)) > _MOST_DIFFERENCES:
            return self._misfit(self._start, ()), ()
        self._extend(self._start, (), 0)
        return self._best

    def _extend(self, position: Position, line: tuple[_Played, ...], cost: int) -> None:
        total = cost + self._misfit(position, line)
        if (total, len(line)) < (self._best[0], len(self._best[1])):
            self._best = total, line
        if len(line) < _MOST_PLIES and total > cost:
            for played, price in self._moves(position, line):
                self._budget -= 1
                if self._budget > 0 and cost + price <= self._best[0]:
                    self._extend(played.after, (*line, played), cost + price)

    def _misfit(self, position: Position, line: tuple[_Played, ...]) -> int:
        """The cost of how the board differs at the end of the line, and of the stays that it makes nothing of."""
        used = [landing for each in line for landing in each.landings]
        reasons = [prices.IDLE_STAY for each in self._stays if each not in used]
        for square in differing_squares(self._history.project(position.squares), self._sensed):
            recent = (latest := self._history.latest.get(square)) is not None and latest.t_ms > self._rested_ms
            if self._sensed[square] == EMPTY:
                reasons.append(prices.JUST_LIFTED if recent else prices.MISSING_PIECE)
                if line and latest is not None and latest.t_ms + self._history.limits.rest_ms < line[-1].lift.t_ms:
                    reasons.append(prices.PLAYED_ON_WITHOUT)
            else:
                reasons.append(prices.PASSING_PIECE if recent else prices.STRAY_PIECE)
                if line and not line[-1].landings and not recent:  # more likely the piece itself, played illegally
                    reasons.append(prices.UNSENSED)
        return prices.total(tuple(reasons))

    def _moves(self, position: Position, line: tuple[_Played, ...]) -> Iterator[tuple[_Played, int]]:
        came = {landing.square: landing.order for each in line for landing in each.landings}
        came |= {each.move.to_square: each.order for each in line if not each.landings}
        lifts = {
            square: [lift for lift in found if lift.order > came.get(square, 0)]
            for square, found in self._lifts.items()
        }
        origins = (
            sum(1 << square for square, found in lifts.items() if found) & position.board.occupied_co[position.turn]
        )
        for move in position.legal_moves(origins) if origins else ():
            if move.promotion in (None, chess.QUEEN):
                effect = position.effect(move)
                if all(lifts.get(square) for square, new in effect.items() if new == EMPTY):
                    yield from self._ways(position, move, effect, lifts.get(move.from_square, []), line)

    def _ways(
        self,
        position: Position,
        move: chess.Move,
        effect: dict[chess.Square, str],
        lifts: list[Change],
        line: tuple[_Played, ...],
    ) -> Iterator[tuple[_Played, int]]:
        """The landings that could have been this move's. A reply may land first, if only by a scan."""
        used = [landing for each in line for landing in each.landings]
        previous = line[-1] if line else None
        began = min((each.order for each in previous.landings), default=previous.order) if previous else 0
        overlap_ms = previous.landings[0].t_ms - self._history.scan_ms if previous and previous.landings else NEVER
        lifted_ms = previous.lift.t_ms - self._history.scan_ms if previous else 0
        taken_on = previous.move.to_square if previous else None
        free = {
            square: [
                each
                for each in self._landings.get(square, ())
                if each not in used and (each.order > began or (each.t_ms > overlap_ms and square != taken_on))
            ]
            for square, new in effect.items()
            if new not in (EMPTY, position.squares[square])
        }
        if position.castling(move):
            if free and all(free.values()):
                both = tuple(found[0] for found in free.values())
                lift = lifts[0] if lifts else next(iter(self._lifts.values()))[0]
                yield _Played(move, position, position.after(move), lift, both, max(each.order for each in both)), 0
            return
        for landing in free[move.to_square][:4]:
            away = [lift for lift in lifts if move.promotion or self._was_away(lift, landing)]
            if away and self._kings.get(landing.order, effect[move.to_square]) == effect[move.to_square]:
                price = prices.OUT_OF_ORDER.price * (landing.order < began or away[-1].t_ms < lifted_ms)
                yield _Played(move, position, position.after(move), away[-1], (landing,), landing.order), price
        victim_lifts = self._lifts.get(move.to_square, ())
        for lift in lifts[-2:] if position.squares[move.to_square] != EMPTY else ():
            order = max(self._last_stay_after(lift, position), previous.order if previous else 0)
            if lift.t_ms >= lifted_ms and not any(
                each.order < order < (each.next.order if each.next else NEVER) for each in victim_lifts
            ):
                yield _Played(move, position, position.after(move), lift, (), order), prices.UNSENSED.price

    def _last_stay_after(self, lift: Change, position: Position) -> int:
        """The piece may have stood on other squares first, and been taken up again, before anything else was lifted."""
        order = lift.order
        for stay in self._changes:
            if stay.order == order + 1 and stay.next is not None and position.squares[stay.square] == EMPTY != stay.new:
                order = stay.next.order if stay.next.t_ms - stay.t_ms > self._history.limits.dropout_ms else order
        return order

    def _was_away(self, lift: Change, landing: Change) -> bool:
        """A piece may be sensed on its new square just before it leaves the old one."""
        lifted = lift.order < landing.order or lift.t_ms - landing.t_ms <= self._history.limits.dropout_ms
        return lifted and (lift.next is None or lift.next.order > landing.order)


class _Held(Struct, eq=False):
    piece: str
    square: chess.Square
    """Where it was last sensed."""
    t_ms: int
    captured: bool = False


class _Hands:
    """Follows the pieces from square to hand and back, through one turn's changes."""

    def __init__(self, start: Position, changes: list[Change], history: History) -> None:
        self._position, self._changes, self._limits = start, changes, history.limits
        standing = replaced(history.squares, {each.square: each.old for each in reversed(changes)})
        self._squares = [
            expected if EMPTY not in (expected, shown) else shown
            for expected, shown in zip(start.squares, standing, strict=True)
        ]
        lifted = [
            square for square in differing_squares(start.squares, "".join(self._squares)) if standing[square] == EMPTY
        ]
        self._held = [_Held(start.squares[square], square, 0) for square in lifted]
        self._kings = _kings_in_the_centre(start, changes)
        self._early: list[str] = []
        """Pieces that have been sensed landing, and not yet leaving."""

    def follow(self, line: tuple[_Played, ...]) -> tuple[dict[int, tuple[str, str]], str]:
        """What each change took away and brought, by its order, and the squares at the end."""
        landed = self._kings | {
            each.order: played.after.squares[each.square] for played in line for each in played.landings
        }
        names, ahead = {}, list(line)
        for index, change in enumerate(self._changes):
            while ahead and ahead[0].order < change.order:
                self._complete(ahead.pop(0))
            old = self._squares[change.square]
            if change.new == EMPTY:
                new = EMPTY
                self._lift(old, change)
            else:
                new = landed.get(change.order) or self._lands(index, ahead[0] if ahead else None)
                self._put_down(new, change)
            self._squares[change.square] = new
            names[change.order] = old, new
        for played in ahead:
            self._complete(played)
        return names, "".join(self._squares)

    def _lift(self, piece: str, change: Change) -> None:
        if piece in self._early:
            self._early.remove(piece)
        else:
            captured = self._position.squares[change.square] != piece and self._is_off_the_board(piece)
            self._held.append(_Held(piece, change.square, change.t_ms, captured))

    def _is_off_the_board(self, piece: str) -> bool:
        """Whether the game has none of this kind that is not accounted for already."""
        present = self._squares.count(piece) + sum(each.piece == piece and not each.captured for each in self._held)
        return present > self._position.squares.count(piece)

    def _put_down(self, piece: str, change: Change) -> None:
        like = [each for each in self._held if each.piece == piece]
        if like:
            self._held.remove(max(like, key=lambda each: (each.square == change.square, not each.captured, each.t_ms)))
        elif any(self._squares[each.square] == piece for each in self._lifts_soon_after(change)):
            self._early.append(piece)

    def _complete(self, played: _Played) -> None:
        """A captured piece may show again on its way off the board. A promoted pawn is in no hand any more."""
        before, move = played.before, played.move
        if move.promotion or not played.landings:
            self._held = [each for each in self._held if each.square != move.from_square]
        if not played.landings and self._squares[move.to_square] != EMPTY:
            self._squares[move.to_square] = played.after.squares[move.to_square]
        if (victim := before.victim(move)) is not None:
            self._held = [each for each in self._held if (each.square, each.piece) != (victim, before.squares[victim])]
            landed_ms = played.landings[0].t_ms if played.landings else 0
            self._held.append(_Held(before.squares[victim], victim, landed_ms, captured=True))
        self._position = played.after

    def _lifts_soon_after(self, change: Change) -> Iterator[Change]:
        for each in self._changes:
            soon = each.order > change.order and each.t_ms - change.t_ms <= self._limits.dropout_ms
            if soon and each.new == EMPTY and each.square != change.square:
                yield each

    def _lands(self, index: int, coming: _Played | None) -> str:
        """The piece that lands here, though not to complete a move. `coming` is the move that is being made."""
        change, position = self._changes[index], self._position
        square, expected = change.square, position.squares[change.square]
        in_play = [each for each in reversed(self._held) if not each.captured]
        own = next((each for each in in_play if each.piece == expected), None)
        others = [each for each in in_play if each.piece != expected]
        if own is not None:
            # If it is lifted again before anything else lands, it may have been a capture that was then taken back.
            next_landing = next((each.order for each in self._changes[index + 1 :] if each.new != EMPTY), NEVER)
            brief = (
                change.next is None
                or change.next.order > next_landing
                or change.next.t_ms - change.t_ms <= self._limits.dropout_ms
            )
            taker = None if brief else next((each for each in others if self._takes(each, square)), None)
            return (taker or own).piece
        if coming is not None and coming.after.squares[square] not in (EMPTY, expected) and coming.move.promotion:
            return position.squares[coming.move.from_square]
        if others:
            return max(others, key=lambda each: self._plausibility(each, change, coming)).piece
        return self._from_no_hand(change)

    def _takes(self, held: _Held, square: chess.Square) -> bool:
        position = self._position
        return (
            position.squares[held.square] == held.piece
            and held.piece.isupper() == position.turn
            and position.allows(chess.Move(held.square, square))
        )

    def _plausibility(self, held: _Held, change: Change, coming: _Played | None) -> tuple[bool, ...]:
        """A piece comes down on its way, or next to where it was, or where it could move. Of equals the last lifted."""
        square, position = change.square, self._position
        moving = coming is not None and held.piece == position.squares[coming.move.from_square]
        on_the_way = coming is not None and chess.between(coming.move.from_square, coming.move.to_square) >> square & 1
        recent = change.t_ms - held.t_ms <= self._limits.dropout_ms
        next_door = chess.square_distance(held.square, square) <= 1
        return moving and bool(on_the_way), recent and next_door, moving, self._takes(held, square)

    def _from_no_hand(self, change: Change) -> str:
        """A piece that is about to leave its square, a captured piece, or one out of the box for a new game."""
        victims = [each for each in reversed(self._held) if each.captured]
        if victims and change.t_ms - victims[0].t_ms <= self._limits.centring_window_ms:
            return victims[0].piece
        leaving = next(
            (each for each in self._lifts_soon_after(change) if change.next is None or each.order < change.next.order),
            None,
        )
        if leaving is not None and self._squares[leaving.square] != EMPTY:
            return self._squares[leaving.square]
        home = STANDARD[change.square]
        if home != EMPTY and self._squares.count(home) < STANDARD.count(home):
            return home
        return victims[0].piece if victims else OCCUPIED
