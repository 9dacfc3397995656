"""Finds the cheapest line of play that fits a board's occupied squares, whatever stands on them."""

import heapq
from collections.abc import Iterator, Sequence

import chess

from firmware_bridge.following import prices
from firmware_bridge.following.clues import Clues
from firmware_bridge.following.played import NextMoves, Plays
from firmware_bridge.laws.position import Position, replaced
from firmware_bridge.touches.history import NEVER, Change
from firmware_bridge_drivers.placement import EMPTY, differing_squares

_MOST_PLIES = 8
_MOST_POSITIONS = 200
_MOST_DIFFERENCES = 2 * _MOST_PLIES
"""Squares. No line within reach explains more."""

_Leftovers = Iterator[tuple[prices.Reason, int]]
"""What a line makes nothing of, each with the time before which a further move must begin to mend it."""


class OccupancySearch:
    """Best first. A line costs what its moves suppose, and what it leaves unexplained."""

    def __init__(self, clues: Clues, now_ms: int, withdrawn: Sequence[int]) -> None:
        """`withdrawn` are the landings of recorded moves, if taking them back is paid for already."""
        history, changes = clues.history, clues.changes
        self._clues, self._history, self._next = clues, history, NextMoves(clues)
        self._sensed = replaced(history.sensed, {each.square: EMPTY for each in changes if each.order in clues.kings})
        self._rested_ms = now_ms - history.limits.rest_ms
        lasting = [each for each in changes if each.next and each.next.t_ms - each.t_ms > history.limits.dropout_ms]
        self._stays = [
            each
            for each in lasting
            if each.new != EMPTY and each.order not in withdrawn
            if each.stood_ms() > history.limits.slide_ms
        ]
        self._absences = [each for each in lasting if each.new == EMPTY]
        self._withdrawn = next((each for each in lasting if each.order in withdrawn[:1] and each.new != EMPTY), None)

    def cheapest(self) -> tuple[int, Plays]:
        best: tuple[int, Plays] = self._leftover_cost(())[0], ()
        if len(self._history.differing(self._clues.start.squares)) > _MOST_DIFFERENCES:
            return best
        tried = 0
        promising: list[tuple[int, int, int, int, Plays]] = [(best[0], 0, 0, 0, ())]
        while promising and tried < _MOST_POSITIONS:
            total, _, at_least, cost, line = heapq.heappop(promising)
            if len(line) == _MOST_PLIES or total == cost or at_least > best[0]:
                continue
            for played, price in self._next.after(line):
                if cost + price <= best[0]:
                    tried, longer = tried + 1, (*line, played)
                    leftover, lasting = self._leftover_cost(longer)
                    total = cost + price + leftover
                    heapq.heappush(promising, (total, tried, cost + price + lasting, cost + price, longer))
                    if (total, _rank(longer)) < (best[0], _rank(best[1])):
                        best = total, longer
        return best

    def _leftover_cost(self, line: Plays) -> tuple[int, int]:
        """In all, and the part that no further move can mend."""
        begun_ms = line[-1].begun_ms - self._history.scan_ms if line else 0
        found = [*self._idle_changes(line), *self._differences(line)]
        cost = sum(reason.price for reason, _ in found) + prices.PRESSED_MEANWHILE.price * self._idle_presses(line)
        return cost, sum(reason.price for reason, until_ms in found if until_ms < begun_ms)

    def _position_at(self, change: Change, line: Plays) -> Position:
        return next((each.after for each in reversed(line) if each.order < change.order), self._clues.start)

    def _idle_changes(self, line: Plays) -> _Leftovers:
        """Pieces that stood on a free square and went again, or were away while a whole move was made."""
        used = {change for each in line for change in (each.lift, each.victim_lift, *each.landings)}
        for stay in self._stays:
            if stay not in used and self._position_at(stay, line).squares[stay.square] == EMPTY:
                yield prices.IDLE_STAY, stay.t_ms
        for lift in self._absences:
            if lift not in used and (back := lift.next) is not None and back not in used:
                throughout = any(lift.order < each.lift.order and each.order < back.order for each in line)
                if throughout and self._position_at(lift, line).squares[lift.square] != EMPTY:
                    yield prices.PLAYED_ON_WITHOUT, back.t_ms
        # A recorded move's piece cannot have stood on its square while it made another move.
        if (
            line
            and (first := self._withdrawn)
            and first not in used
            and first.next
            and first.next.order > line[0].order
        ):
            yield prices.STILL_STANDS, first.t_ms

    def _differences(self, line: Plays) -> _Leftovers:
        history, position = self._history, line[-1].after if line else self._clues.start
        differing = differing_squares(history.project(position.squares), self._sensed)
        if len(differing) == 2 and self._is_half_castled(position):
            yield prices.JUST_LIFTED, NEVER
            return
        for square in differing:
            latest = history.latest.get(square)
            if square in history.faulty and self._clues.start.squares[square] == position.squares[square]:
                continue
            if self._sensed[square] == EMPTY:
                yield from ((each, NEVER) for each in self._absence(latest, position.squares[square].isupper(), line))
            elif latest is not None and latest.t_ms > self._rested_ms:
                yield prices.PASSING_PIECE, latest.t_ms
            else:
                yield prices.STRAY_PIECE, latest.t_ms if latest else 0
                if line and not line[-1].landings:  # more likely the piece itself, played illegally
                    yield prices.UNSENSED, NEVER

    def _is_half_castled(self, position: Position) -> bool:
        halves = (position.castling(move) for move in position.castlings())
        return any(each and self._sensed[each.king_from] == EMPTY != self._sensed[each.king_to] for each in halves)

    def _absence(self, lift: Change | None, color: chess.Color, line: Plays) -> prices.Reasons:
        """What it costs that a square is empty. A piece that showed there only for a moment is in nobody's hand."""
        if lift is None or lift.new != EMPTY:
            return (prices.MISSING_PIECE,)
        recent = lift.t_ms > self._rested_ms and not self._clues.ends_a_glimpse(lift)
        since = [each.before.turn for each in line if lift.t_ms < each.begun_ms - self._history.scan_ms]
        if (since or lift.t_ms < self._history.pressed_ms) and lift.order >= self._clues.first:
            return (prices.MISSING_PIECE, *[prices.PLAYED_ON_WITHOUT] * ((not recent) + (color in since)))
        return (prices.JUST_LIFTED if recent else prices.MISSING_PIECE,)

    def _idle_presses(self, line: Plays) -> int:
        """How many presses follow no move of the line."""
        idle = matched = 0
        for t_ms, color in self._history.open_presses:
            own = (at for at in range(matched, len(line)) if line[at].before.turn == color)
            if (at := next(own, None)) is not None and line[at].lift.t_ms <= t_ms + self._history.limits.dropout_ms:
                matched = at + 1
            else:
                idle += 1
        return idle


def _rank(line: Plays) -> tuple[bool, int]:
    """Of equals the shortest wins, since a hand explains a return as well.

    Where captures must be supposed anyway, the longest does: it leaves the fewest pieces lifted for nothing.
    """
    unseen = not all(each.landings for each in line)
    return unseen, -len(line) if unseen else len(line)
