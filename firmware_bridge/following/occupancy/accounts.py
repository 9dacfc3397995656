"""Keeps the likeliest accounts of a game on a board that senses only whether a square is occupied.

Every change carries each account on in every way that it can go, and the cheapest few are kept. Nothing is decided for
good: if a pawn that was taken for captured moves twenty plies later, another account comes to the top.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import chess
from msgspec.structs import replace

from firmware_bridge.following.line import Landing, Turn
from firmware_bridge.following.occupancy import hands, odds
from firmware_bridge.following.occupancy.account import NOWHERE, Account, Loose, Played, Ranked
from firmware_bridge.following.occupancy.outlook import still_to_come
from firmware_bridge.following.occupancy.tempo import Tempo
from firmware_bridge.following.rivals import Rival
from firmware_bridge.laws.position import Position, replaced
from firmware_bridge.touches.history import History
from firmware_bridge_drivers.placement import EMPTY, differing_squares

_MOST_ACCOUNTS = 96
_MARGIN = 200
"""An account that is dearer than the best by more than this is dropped."""
_MOST_ALIKE = 12
"""With the same position. Else the many ways to name a few loose pieces would crowd out the moves of a scramble."""
_CROWD = 6
"""With more pieces than this out of place in every account nobody is playing, and it takes few to name them."""


class Accounts:
    def __init__(
        self, history: History, ucis: tuple[str, ...], turn: Turn, rivals: Sequence[Rival], after_order: int
    ) -> None:
        """Begin at the record's last turn, and at its rivals'. Changes up to `after_order` have been dealt with."""
        self._history, self._tempo, self._order = history, Tempo(history), after_order
        self.recorded = ucis
        """The record's moves. In a near tie, the account that has them is kept."""
        self._ranked_ms: int | None = None
        """The time for which `_all` is in order."""
        later = [each for each in history.changes if each.order > after_order]
        squares = replaced(history.squares, {each.square: each.old for each in reversed(later)})
        self._all: Ranked = [(0, self._begin(0, ucis, turn.position, turn.began, squares))]
        for rival in rivals:
            instead = ucis[: len(ucis) - len(rival.moves)] + tuple(move.uci() for move in rival.moves)
            cost = rival.cost * odds.PER_PRICE
            self._all.append((cost, self._begin(cost, instead, rival.position, turn.began, squares)))

    def _begin(self, cost: int, ucis: tuple[str, ...], position: Position, began: Landing, squares: str) -> Account:
        history, loose = self._history, []
        differing = differing_squares(history.project(position.squares), history.project(squares))
        extra = [square for square in differing if squares[square] != EMPTY]
        for square in differing:
            if (piece := position.squares[square]) != EMPTY:
                at = next((each for each in extra if squares[each] == piece), NOWHERE)
                extra = [each for each in extra if each != at]
                order, t_ms = self._last_change(square)
                unsensed = at == NOWHERE and t_ms < began.lifted_ms
                loose.append(Loose(piece, square, at, order, t_ms, order, t_ms, unsensed=unsensed))
        loose += [Loose(squares[at], NOWHERE, at, *self._last_change(at) * 2) for at in extra]
        start = Played(chess.Move.from_uci(ucis[-1] if ucis else "0000"), position, position, began, 0, 0, ())
        return Account(cost, ucis, (start,), tuple(loose))

    def _last_change(self, square: chess.Square) -> tuple[int, int]:
        known = (*reversed(self._history.changes), *self._history.latest.values())
        change = next((each for each in known if each.square == square and each.order <= self._order), None)
        return (change.order, change.t_ms) if change else (0, -1)

    def catch_up(self) -> bool:
        """Returns False if the squares have changed in a way that the history does not show."""
        history = self._history
        for change in [each for each in history.changes if each.order > self._order]:
            if (self._all[0][1].squares[change.square] == EMPTY) == (change.new == EMPTY):
                return False
            self._order = change.order
            self._keep(hands.changed(self._tempo, self._all, change), change.t_ms)
        return not history.differing(self._all[0][1].squares)

    def pressed(self, color: chess.Color, now_ms: int) -> None:
        self._keep(hands.pressed(self._tempo, self._all, color, now_ms), now_ms)

    def ranked(self, now_ms: int) -> Ranked:
        if now_ms != self._ranked_ms:
            self._all, self._ranked_ms = self._rank([each for _, each in self._all], now_ms), now_ms
        return self._all

    def ranked_later(self, then_ms: int) -> Ranked:
        """As they will stand if nothing changes until then."""
        return self._rank([each for _, each in self._all], then_ms)

    def _rank(self, accounts: Iterable[Account], now_ms: int) -> Ranked:
        costed = [
            (each.cost + (still_to_come(self._tempo, each, now_ms) if each.loose else 0), each) for each in accounts
        ]
        return sorted(costed, key=lambda pair: pair[0])

    def outdo(self, others: "Accounts", now_ms: int) -> None:
        """Keep those accounts too, just behind these. An illegal move may yet be completed, or be put back."""
        behind = self.ranked(now_ms)[0][0] + odds.REVISION - others.ranked(now_ms)[0][0]
        kept = [replace(each, cost=each.cost + behind) for _, each in others._all]
        self._keep([*[each for _, each in self._all], *kept], now_ms)

    def have(self, ucis: tuple[str, ...]) -> bool:
        return any(each.begins_with(ucis) for _, each in self._all)

    def may_have_fallen(self, ply: Played) -> bool:
        """Whether its piece left together with others, as when they are knocked over."""
        return ply.lift_order in self._tempo.fallen or ply.lift_order in self._tempo.jolted

    def drop(self, accounts: Sequence[Account]) -> bool:
        """Returns False, and keeps them, if none would be left."""
        left = [pair for pair in self._all if all(pair[1] is not other for other in accounts)]
        self._all = left or self._all
        return bool(left)

    def _keep(self, accounts: Iterable[Account], now_ms: int) -> None:
        """Of accounts that have come to the same state, only the cheapest can ever win."""
        ranked = self._rank(accounts, now_ms)
        ranked = [pair for pair in ranked if pair[0] <= ranked[0][0] + _MARGIN]
        most = _MOST_ACCOUNTS if any(len(each.loose) <= _CROWD for _, each in ranked) else 3
        states: dict[object, tuple[int, Account]] = {}
        alike: Counter[str] = Counter()
        for cost, each in ranked:
            if len(states) == most:
                break
            places = frozenset(
                [(one.origin, one.at, one.unsensed, one.released, one.passed[-1:], one.lifted_ms) for one in each.loose]
            )
            state = each.position.squares, each.position.turn, each.unpressed, places
            if state not in states:
                if alike[each.position.squares] < _MOST_ALIKE:
                    alike[each.position.squares] += 1
                    states[state] = cost, each
                continue
            kept_cost, kept = states[state]
            tied = cost - kept_cost < odds.REVISION
            if tied and each.begins_with(self.recorded) and not kept.begins_with(self.recorded):
                states[state], (kept, each) = (kept_cost, each), (each, kept)
            pressed_on = kept.released_ms - self._tempo.pressed_ms <= self._tempo.limits.slide_ms
            if tied or (cost - kept_cost < odds.CLOSE and not pressed_on):  # a press speaks for the release
                kept.released_ms = min(kept.released_ms, each.released_ms)
            if cost - kept_cost < odds.CLOSE and each.ucis != kept.ucis:
                # Nobody need be asked whether a promoted piece that has been captured was a queen.
                plies = [
                    ply for ply in kept.plies_unlike(each.ucis) if kept.ucis[ply - 1][:4] != each.ucis[ply - 1][:4]
                ]
                kept.doubted = kept.doubted.union(plies)
        self._all, self._ranked_ms = list(states.values()), now_ms
