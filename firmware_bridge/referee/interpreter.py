"""Holds the record of a board without names against the likeliest accounts of its game."""

from collections import deque

import chess

from firmware_bridge.following import prices
from firmware_bridge.following.line import Line, Step
from firmware_bridge.following.misfit import misfit
from firmware_bridge.following.occupancy import odds
from firmware_bridge.following.occupancy.account import NOWHERE, Account, Played, Ranked
from firmware_bridge.following.occupancy.accounts import Accounts
from firmware_bridge.following.occupancy.naming import named, step_of
from firmware_bridge.following.rivals import MOST_RIVALS, REMOTE_PLIES, TIED_PLIES, Extension, Rival
from firmware_bridge.model.records import REMOTE
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.touches.history import NEVER, Change, History, Mark
from firmware_bridge_drivers.placement import EMPTY


class Interpreter:
    def __init__(self, sheet: Scoresheet, sensors: Sensors, time: Deadlines) -> None:
        self._sheet, self._sensors, self._history, self._time = sheet, sensors, sensors.history, time
        self.foresaw_the_move = True
        self._told: frozenset[int] = frozenset()
        """The doubted plies that the arbiter has been asked about."""
        self._presses: deque[tuple[chess.Color, int, int, str]] = deque(maxlen=6)

    def _begin(self, after_order: int) -> Accounts:
        sheet, self._told = self._sheet, frozenset()
        sheet.accounts = Accounts(self._history, self._sheet.ucis, sheet.turn, sheet.rivals, after_order)
        return sheet.accounts

    def _accounts(self) -> Accounts:
        accounts = self._sheet.accounts or self._begin(self._sheet.turn.began.done_order)
        accounts.recorded = self._sheet.ucis
        return accounts if accounts.catch_up() else self._begin(self._history.order)

    def recorded(self) -> None:
        """A move has gone on the record. If no account has it, such as an illegal one, new accounts begin there."""
        earlier, ucis = self._accounts(), self._sheet.ucis
        self.foresaw_the_move = earlier.have(ucis)
        if not self.foresaw_the_move:
            self._sheet.accounts = None
            self._accounts().outdo(earlier, self._time.now_ms)

    def ranked(self, at_rest: bool = False) -> Ranked:
        accounts, now_ms = self._accounts(), self._time.now_ms
        return accounts.ranked_later(now_ms + self._history.limits.rest_ms) if at_rest else accounts.ranked(now_ms)

    def pressed(self, color: chess.Color) -> None:
        self._accounts().pressed(color, self._time.now_ms)
        turn = self._sheet.turn
        self._presses.append((color, self._time.now_ms, turn.began.done_order, turn.position.squares))
        self.line()

    def _mark_the_pressed(self, account: Account) -> None:
        """A press fixes its player's piece on the free square where it stands, and names can change afterwards."""
        for stay in self._history.changes:
            if stay.marks and Mark.PRESSED in stay.marks and not self._may_be_pressed_on(stay):
                self._history.unmark(stay, Mark.PRESSED)
        for color, t_ms, began, squares in self._presses:
            own = (each for each in account.plies if each.before.turn == color and each.landing.order > began)
            moved = [each.stay_order for each in own if each.landing.t_ms <= t_ms]
            for stay in self._history.changes:
                if moved and stay.order != moved[-1]:
                    continue  # it was for that move, whatever else was nudged meanwhile
                fresh = stay.arrival and stay.order > began and stay.new.isupper() == color
                stood = stay.t_ms <= t_ms < (stay.next.t_ms if stay.next else NEVER)
                if fresh and stood and squares[stay.square] == EMPTY:
                    self._history.mark(stay, Mark.PRESSED)

    def _may_be_pressed_on(self, stay: Change) -> bool:
        presses = self._presses
        forgotten = len(presses) == presses.maxlen and stay.t_ms < presses[0][1]
        return forgotten or any(stay.stood_at(t_ms) for color, t_ms, *_ in presses if color == stay.new.isupper())

    def line(self) -> Line | None:
        """Name the pieces by the best account that goes on from an open turn, and give its moves if it has any."""
        sheet, history, ranked = self._sheet, self._history, self.ranked()
        _, back, account = self.going_on(ranked) or (0, None, ranked[0][1])
        if ranked[0][1].signals and ranked[0][1] is not account:
            back, account = None, ranked[0][1]
        self._sensors.adopt(named(history, account, self._time.now_ms))
        self._mark_the_pressed(account)
        if back is None:
            return None
        plies = [account.ply(number) for number in range(sheet.ply - back, len(account.ucis) + 1)]
        steps = tuple(step_of(ply, history) for ply in plies if ply is not None)
        known = len(steps) == len(plies)
        if steps and not steps[-1].legal:  # when to call an unanswered illegal move is decided as on any board
            steps = steps[:-1]
        if not (known and steps and steps[-1].legal):
            return None
        turn = sheet.turns[-1 - back]
        if (steps[0].before.squares, steps[0].before.turn) != (turn.position.squares, turn.position.turn):
            return None  # it began after a move that has been withdrawn, and cannot say how that was made
        fault = misfit(steps[-1].after, history)
        reasons = prices.TAKING_BACK[back] + (prices.MISSING_PIECE,) * len(fault.missing)
        reasons += (prices.STRAY_PIECE,) * len(fault.extra) + tuple(prices.ILLEGAL for each in steps if not each.legal)
        return Line(back, turn, steps, fault, prices.total(reasons), reasons)

    def going_on(self, ranked: Ranked) -> tuple[int, int, Account] | None:
        """The best account that needs no more than a take-back, with its cost and the plies that it takes back."""
        best, recorded = None, self._sheet.ucis
        for cost, account in ranked:
            if best is not None and cost >= best[0]:
                break
            if (back := self.takes_back(account, recorded)) is not None:
                cost += odds.REVISION * back
                best = (cost, back, account) if best is None or cost < best[0] else best
        return best

    def takes_back(self, account: Account, recorded: tuple[str, ...]) -> int | None:
        """How many plies, if it goes on from one of the open turns."""
        kept = self.plies_kept(account, recorded)
        back = len(recorded) - kept
        return back if account.ucis[:kept] == recorded[:kept] and back < len(self._sheet.turns) else None

    def plies_kept(self, account: Account, recorded: tuple[str, ...]) -> int:
        """How many of the record's plies it has too, though perhaps as other moves. Any more were taken back."""
        kept = min(len(recorded), len(account.ucis))
        for back, turn in enumerate(reversed(self._sheet.turns)):
            if kept and len(recorded) - back == kept and account.ucis[:kept] != recorded[:kept]:
                ply = account.ply(kept)
                kept -= ply is not None and ply.landing.done_order > turn.began.done_order
        return kept

    def rules_out(self, line: Line) -> bool:
        """Without names, legal moves come from the likely accounts, unless the likeliest leaves a piece astray."""
        if self._history.named or not line.steps or not all(step.legal for step in line.steps):
            return False
        ucis = (*self._sheet.ucis[: self._sheet.ply - 1 - line.back], line.steps[0].move.uci())
        likely = self._likely()
        return not (likely[0].astray() or any(each.begins_with(ucis) for each in likely))

    def clears(self, color: chess.Color) -> bool:
        """Whether a likely account has only legal moves, no piece astray, and a move for the player's last press."""
        return any(
            not each.astray() and each.unpressed[color] >= 0 and all(ply.legal for ply in each.plies[-2:])
            for each in self._likely()
        )

    def doubts_the_release(self, landed_ms: int) -> bool:
        """Whether a likely account has no piece taken up again from a new square since that time."""
        return any(each.released_ms < landed_ms and each.is_in_play for each in self._likely())

    def explains_every_piece(self, in_plies: int = NEVER) -> bool:
        """Whether a likely account has none in a hand or out of place, after no more than so many plies."""
        return any(not each.loose and len(each.ucis) <= in_plies for each in self._likely())

    def doubts_the_last_move(self) -> bool:
        """Whether a likely account has another, with the reply to it still in a hand."""
        recorded = self._sheet.ucis
        level = (each for each in self._likely() if len(each.ucis) == len(recorded) and each.is_in_play)
        return any(each.ucis[-1:] != recorded[-1:] for each in level)

    def doubts_the_signal(self) -> bool:
        """Whether a likely account has other pieces than the kings in the centre."""
        return not all(each.signals for each in self._likely())

    def _likely(self) -> list[Account]:
        ranked = self.ranked()
        return [account for cost, account in ranked if cost < ranked[0][0] + odds.CLOSE]

    def strangers_rest_at(self) -> int:
        """When what has shown on a free square will have stood too long to be a false reading."""
        shown = [each.t_ms for each in self.ranked()[0][1].loose if each.origin == NOWHERE]
        return max(shown) + self._history.limits.disorder_ms + 1 if shown else 0

    def give_up(self, account: Account) -> None:
        if not self._accounts().drop([account]):
            self._begin(self._history.order)

    def take_as(self, squares: str) -> None:
        """The occupied squares are those of a known arrangement, whatever the accounts had made of them."""
        if squares != self._history.squares:
            self._sensors.name_as(squares)
            self._begin(self._history.order)

    def withdrawn(self, ucis: tuple[str, ...]) -> None:
        """The last of these moves has been taken back. If the accounts know nothing of that, they begin again."""
        if self.ranked()[0][1].begins_with(ucis):
            self._begin(self._history.order)

    def extend(self, step: Step, settled: set[int]) -> Extension:
        """The rivals once `step` is on the record. None parts from it at a ply that an arbiter has `settled`."""
        ucis = (*self._sheet.ucis, step.move.uci())
        if not self._accounts().have(ucis):
            plies = [len(each.moves) + 1 for each in self._sheet.rivals if each.cost < REMOTE]
            return Extension(unresolvable=max(plies, default=0))
        return self.rivals_of(ucis, settled)

    def rivals_of(self, ucis: tuple[str, ...], settled: set[int]) -> Extension:
        """Accounts are compared as they will stand if the hands now rest. One of them must have these moves."""
        ranked, number = self.ranked(at_rest=True), len(ucis)
        own_cost, own = next(pair for pair in ranked if pair[1].begins_with(ucis))
        landed_ms = ply.landing.t_ms if (ply := own.ply(number)) else -1
        # Two moves that were plainly seen are not undone later, on the ground that the pieces went back or moved on.
        last_two, accounts = (ply, own.ply(number - 1)), self._accounts()
        both_seen_from = min(each.stay_order if each and not accounts.may_have_fallen(each) else 0 for each in last_two)
        rivals: dict[tuple[str, ...], Rival] = {}
        steps, doubted, given_up = [], set(), []
        undecidable = {each for each in own.doubted if each <= number}
        for cost, account in ranked:
            unlike, ply = account.plies_unlike(ucis), account.ply(number)
            price = max(0, cost - own_cost) // odds.PER_PRICE
            lacks_both = len(account.ucis) <= number - 2 and account.plies[-1].landing.order < both_seen_from
            left_behind = lacks_both and (account.astray() or not unlike)
            passes = unlike and not chess.Move.from_uci(account.ucis[unlike[0] - 1])  # the record has withdrawn that
            if left_behind or passes or (unlike and (unlike[0] in settled or number - unlike[0] >= TIED_PLIES)):
                given_up.append(account)
            elif account.astray(landed_ms) > own.astray(landed_ms):
                continue  # it fits only while some piece is in passing
            elif ply is None:  # the record has no way to state a rival with fewer moves
                undecidable.update(range(unlike[0], number + 1) if unlike and price < REMOTE else ())
            elif unlike and (moves := account.ucis[unlike[0] - 1 : number]) not in rivals:
                if price < REMOTE:
                    doubted.update(unlike)
                if price < REMOTE and not ply.is_the_beginning:
                    steps.append((ply, account))
                if price < REMOTE or (price <= 2 * REMOTE and len(moves) <= REMOTE_PLIES):
                    rivals[moves] = Rival(tuple(map(chess.Move.from_uci, moves)), ply.after, price)
        accounts.drop(given_up)
        met = undecidable - self._told - settled
        self._told |= met
        return Extension(
            tuple(rivals.values())[:MOST_RIVALS],
            tuple(self._as_read_by(*each) for each in steps),
            number + 1 - min(met) if met else 0,
            doubted | met,
        )

    def _as_read_by(self, ply: Played, account: Account) -> tuple[Step, History]:
        history = named(self._history, account, self._time.now_ms)
        return step_of(ply, history), history
