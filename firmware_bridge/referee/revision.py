"""Changes the record of a board without names when another account of the game has overtaken it."""

import chess

from firmware_bridge.following.arrangements import CENTRE
from firmware_bridge.following.occupancy import odds
from firmware_bridge.following.occupancy.account import NOWHERE, Account
from firmware_bridge.following.rivals import Rival
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.touches.history import NEVER, History

_PLAINLY_BETTER = 60
"""An account that leads by this much changes the record without waiting for the hands to rest."""


class Reviser:
    def __init__(self, sheet: Scoresheet, judge: Judge, history: History, time: Deadlines) -> None:
        self._sheet, self._judge, self._history, self._time = sheet, judge, history, time
        self.due_ms = NEVER
        """When an account that leads now will have led for long enough."""

    def try_on(self, at_once: bool = False) -> bool:
        """Returns whether the record has changed. A move that was only taken back is left to the follower."""
        interpreter, self.due_ms = self._judge.interpreter, NEVER
        ranked, recorded = interpreter.ranked(at_rest=at_once), self._sheet.ucis
        cost, account = ranked[0]
        if account.signals and self._was_no_move(account):
            return self._adopt(account, len(account.ucis))
        going_on, kept = interpreter.going_on(ranked), interpreter.plies_kept(account, recorded)
        lead = going_on[0] - cost if going_on else NEVER
        needed = 0 if going_on and going_on[2].astray() else odds.REVISION  # a tie goes to the innocent account
        if lead < needed or interpreter.takes_back(account, recorded) is not None:
            return False
        limits, changes = self._history.limits, self._history.changes
        if account.astray():  # a piece that is only passing will soon have landed
            rests_ms = min(each.t_ms for each in account.loose if each.at != NOWHERE) + limits.rest_ms
            self.due_ms = rests_ms if rests_ms > self._time.now_ms else NEVER
            return False
        further = account.plies[kept - len(account.ucis) :] if len(account.ucis) > kept else ()
        # A piece that is only being held may seem to have made a capture that the record does not allow.
        supposed = (
            further and not any(each.stay_order for each in further) and account.unpressed[further[-1].before.turn]
        )
        due_ms = (changes[-1].t_ms if changes else 0) + (limits.unsensed_ms if supposed else limits.rest_ms)
        if (supposed or (lead < _PLAINLY_BETTER and not at_once)) and due_ms > self._time.now_ms:
            self.due_ms = due_ms
            return False
        return self._adopt(account, kept)

    def _was_no_move(self, account: Account) -> bool:
        """Whether the last move was only a piece cleared from the centre, and a king set down beside its square."""
        turns, recorded = self._sheet.turns, self._sheet.ucis
        if account.ucis != recorded[:-1] or len(turns) < 2:
            return False
        origin = chess.Move.from_uci(recorded[-1]).from_square
        return origin in CENTRE and turns[-2].position.squares[origin] not in "Kk"

    def _adopt(self, account: Account, kept: int) -> bool:
        """Its first `kept` plies take the place of the record."""
        sheet, judge = self._sheet, self._judge
        unlike, settled = account.plies_unlike(sheet.ucis[:kept]), judge.doubts.settled()
        if settled.intersection(unlike) or any(
            each.entered for each in sheet.game.moves[min([*unlike, kept + 1]) - 1 :]
        ):
            judge.interpreter.give_up(account)  # the arbiter rules
            return False
        if surplus := sheet.ply - 1 - kept:
            accounts = sheet.accounts
            judge.withdraw(surplus, quietly=surplus >= len(sheet.turns) or account.signals)
            sheet.accounts = accounts
        if unlike:
            extension = judge.interpreter.rivals_of(account.ucis[:kept], settled)
            moves = tuple(map(chess.Move.from_uci, account.ucis[unlike[0] - 1 : kept]))
            judge.doubts.switch_to(Rival(moves, account.position, 0), extension.rivals)
            sheet.mark_as_inferred(extension.doubted)
            judge.doubts.ask_if_unresolvable(extension)
        return True
