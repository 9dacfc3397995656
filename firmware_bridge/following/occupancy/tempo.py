"""What the times of a board's changes say in every account alike, and what haste and slowness cost."""

from collections import deque

import chess

from firmware_bridge.following.occupancy import odds
from firmware_bridge.following.occupancy.account import Account, Loose
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge_drivers.placement import EMPTY

_CLOCK_PLIES = 6
"""After so many with no press, nobody is taken to be using the clock."""


class Tempo:
    def __init__(self, history: History) -> None:
        self.limits = history.limits
        self.scan_ms = max(history.scan_ms, self.limits.dropout_ms // 2)
        """By this much a piece may show on its new square before it has left the old one."""
        self.order = self.now_ms = 0
        self.pressed_ms, self.clock_until_ply = -NEVER, 0
        self.fallen: deque[int] = deque(maxlen=64)
        """The orders of recent lifts that came together, more of them than a capture and an early reply make."""
        self.jolted: deque[int] = deque(maxlen=16)
        """The same for just as many, if they came all but at once."""
        self.flickers: deque[int] = deque(maxlen=8)
        """The same for lifts from a square that has only just had a dropout."""
        self._lifts: dict[chess.Square, tuple[int, int]] = {}
        self._changed_ms: dict[chess.Square, tuple[int, int]] = {}

    def note_change(self, change: Change) -> None:
        self.order, self.now_ms, limits = change.order, change.t_ms, self.limits
        emptied_ms, filled_ms = self._changed_ms.get(change.square, (-NEVER, -NEVER))
        self._changed_ms[change.square] = filled_ms, change.t_ms
        lift = self._lifts.pop(change.square, None)
        if change.new != EMPTY:
            if lift and change.t_ms - lift[1] <= limits.dropout_ms and len(self._lifts) <= limits.knock_pieces:
                # That one was only nudged, and the others may be a capture and its recapture.
                for order in {order for order, _ in (lift, *self._lifts.values())}.intersection(self.fallen):
                    self.fallen.remove(order)
            return
        stood_ms = change.t_ms - filled_ms
        if filled_ms - emptied_ms <= limits.dropout_ms and stood_ms <= limits.centring_ms:
            self.flickers.append(change.order)
        elif change.seen and stood_ms > limits.dropout_ms:
            self._lifts = {at: lift for at, lift in self._lifts.items() if change.t_ms - lift[1] <= limits.dropout_ms}
            self._lifts[change.square] = change.order, change.t_ms
            at_once = [order for order, t_ms in self._lifts.values() if change.t_ms - t_ms <= limits.toppled_ms]
            if len(at_once) >= limits.knock_pieces:
                self.jolted += at_once
            if len(self._lifts) > limits.knock_pieces:
                self.fallen += [order for order, _ in self._lifts.values() if order not in self.fallen]

    def note_press(self, t_ms: int, plies: int) -> None:
        self.now_ms = self.pressed_ms = t_ms
        self.clock_until_ply = plies + _CLOCK_PLIES

    def of_staying(self, for_ms: int) -> int:
        limits = self.limits
        return odds.STRANGER_STAYS * (for_ms > limits.dropout_ms) + odds.STRANGER_RESTS * (for_ms >= limits.disorder_ms)

    def of_holding(self, for_ms: int) -> int:
        if for_ms >= self.limits.rest_ms:
            return odds.LONG_IN_THE_AIR + odds.VERY_LONG_IN_THE_AIR * (for_ms >= self.limits.unsensed_ms)
        return odds.SLOW_HAND * (for_ms > self.limits.centring_ms)

    def of_showing_early(self, account: Account, piece: Loose) -> int:
        early_ms = account.plies[-1].landing.t_ms - piece.shown_ms
        return odds.SHOWN_FIRST * ((early_ms > 0) + (early_ms > self.scan_ms))

    def of_the_order(self, account: Account, lifted_ms: int, landed_ms: int, loose: tuple[Loose, ...]) -> int:
        last, dropout_ms = account.plies[-1].landing, self.limits.dropout_ms
        cost = odds.EARLY_REPLY * (lifted_ms < last.t_ms) + odds.OUT_OF_ORDER * (lifted_ms < last.lifted_ms)
        cost += odds.OUT_OF_ORDER * max(0, -((landed_ms - last.t_ms) // dropout_ms))
        if len(account.plies) > 1 and (own := account.plies[-2]).stay_order:
            cost += odds.HASTY * (lifted_ms - own.landing.t_ms <= dropout_ms)
        for each in loose:
            if each.unsensed:
                cost += odds.STILL_UNSENSED
            elif each.lifted_ms + dropout_ms < lifted_ms:
                cost += odds.PLAYED_ON_WITHOUT // (1 + (each.lifted_ms + dropout_ms < last.lifted_ms))
        return cost
