"""Marks the moves that may be wrong, and asks an arbiter about them."""

from collections.abc import Sequence

from firmware_bridge.following.arrangements import CENTRE
from firmware_bridge.following.rivals import Extension, Rival
from firmware_bridge.model.records import REMOTE, Finding, Values
from firmware_bridge.referee.drafts import CHECK_THE_MOVES, Cause, Draft, cause_of
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import History


class Doubts:
    def __init__(self, sheet: Scoresheet, out: RecordWriter, history: History) -> None:
        self._sheet, self._out, self._history = sheet, out, history

    def await_the_scoresheet(self) -> bool:
        """Whether the record has parted from the board, and nobody has checked it. All later moves rest on it."""
        game = self._sheet.game
        asked = (each for each in self._out.active("mismatch") if cause_of(each) is Cause.GUESSED)
        return any("parted" in each.values and not game.verdict(each.id) for each in asked)

    def doubt_the_last_move(self) -> None:
        """Without names, the game has ended on squares that the record does not explain, the kings aside."""
        sheet, history = self._sheet, self._history
        ply = len(sheet.game.moves)
        if history.named or not ply:
            return
        squares = sheet.position.squares
        odd = any(squares[at] not in "Kk" and at not in CENTRE for at in history.differing(squares))
        asked = any(cause_of(each) is Cause.GUESSED for each in self._out.active("mismatch", ply=ply))
        if odd and not asked:
            sheet.mark_as_inferred([ply])
            self.ask_for_the_scoresheet(ply, 1, unordered=False)

    def switch_to(self, rival: Rival, others: Sequence[Rival] | None = None) -> None:
        self._sheet.switch_to(rival, others)
        self.ask_about_rivals()

    def settled(self) -> set[int]:
        """The plies in doubt that an arbiter has found right as they are."""
        return {each.ply for each in self._asked() if self._sheet.game.verdict(each.id)}

    def open_rivals(self) -> list[Rival]:
        sheet, settled = self._sheet, self.settled()
        return [each for each in sheet.rivals if sheet.ply - len(each.moves) not in settled]

    def ask_about_rivals(self) -> None:
        """Where centring cannot help, each move at which a close rival parts has a question while that rival lives."""
        sheet = self._sheet
        close = {sheet.ply - len(each.moves): each for each in reversed(sheet.rivals) if each.cost < REMOTE}
        for finding in self._asked():
            if close.pop(finding.ply, None) is None:
                self._out.close(finding)
        for ply, rival in () if self._history.named else sorted(close.items()):
            values: Values = {"played": sheet.game.moves[ply - 1].san}
            before, instead = sheet.position_before(ply), rival.moves[0]
            values["instead"] = (before.after(instead) if before.board.is_legal(instead) else before.force(instead)).san
            self._out.file(Draft("mismatch", Cause.IN_DOUBT, values, ply=ply, question=True, cures=CHECK_THE_MOVES))

    def ask_for_the_scoresheet(self, ply: int, plies: int, unordered: bool, parted: bool = False) -> None:
        """In a pairing's game, moves whose order is unknown call an arbiter. Other guesses can wait for him."""
        alert = unordered and self._sheet.game.pairing is not None
        values: Values = {"count": plies, "number": self._sheet.position_before(ply).board.fullmove_number}
        values |= {"parted": 1} if parted else {}
        draft = Draft(
            "mismatch", Cause.GUESSED, values, ply=ply, alert=alert, question=not alert, cures=CHECK_THE_MOVES
        )
        self._out.file(draft)

    def ask_if_unresolvable(self, extension: Extension) -> None:
        ply = self._sheet.ply - extension.unresolvable
        if extension.unresolvable and (self._history.named or not self.has_asked_from(ply)):
            self.ask_for_the_scoresheet(ply, 1, unordered=False)

    def ask_about_a_take_back(self) -> None:
        """A piece has gone out and come home. That may have been two moves, with the opponent's between them."""
        if not self.has_asked_from(self._sheet.ply):
            self.ask_for_the_scoresheet(self._sheet.ply, 1, unordered=False)

    def has_asked_from(self, ply: int) -> bool:
        """One question stands for a whole run of moves that are marked."""
        moves = self._sheet.game.moves
        while ply > 1 and moves[ply - 2].inferred:
            ply -= 1
        return any(cause_of(each) is Cause.GUESSED and each.ply >= ply for each in self._out.active("mismatch"))

    def _asked(self) -> list[Finding]:
        return [each for each in self._out.active("mismatch") if cause_of(each) is Cause.IN_DOUBT]
