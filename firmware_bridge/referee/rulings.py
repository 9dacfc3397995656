"""Carries out an arbiter's entries, as `hearing` decides them. Each is recorded, whether it took effect or not."""

import chess
from msgspec.structs import replace

from firmware_bridge.handling.duties import firm_bond
from firmware_bridge.handling.kinds import Handling, Meaning
from firmware_bridge.laws.position import Position
from firmware_bridge.ledger import CLAIMABLE, amending
from firmware_bridge.model.ids import game_of, on_board, split_game_id
from firmware_bridge.model.inputs import VERDICTS, Action, Ruling
from firmware_bridge.model.records import Finding, Game, Move, Result, Ruled, State
from firmware_bridge.referee import breaches
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.hearing import (
    OFFENCES,
    Decision,
    RefusedError,
    as_entered,
    can_be_put_back,
    hear,
    let_a_mate_stand,
    require_score,
    with_subject,
)
from firmware_bridge.referee.keeper import GameKeeper
from firmware_bridge.referee.phases import Event, Phase, Phases
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.rewriting import rewrite, state_duty
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import History
from firmware_bridge.wording.language import N_
from firmware_bridge_drivers.placement import OCCUPIED

_NEED_THE_PIECES: tuple[Action, ...] = ("pause", "resume", "accept-position", "claim-in-time")


class Hearing:
    def __init__(
        self,
        ruling: Ruling,
        keeper: GameKeeper,
        out: RecordWriter,
        history: History,
        phases: Phases,
        rules: Regulations,
    ) -> None:
        # Ids are taken under this board's name, so that a trace replays under any other.
        game, finding = (id and on_board(out.ledger.name, id) for id in (ruling.game, ruling.finding))
        usual_penalty = ruling.action == "time-penalty" and ruling.seconds is None
        seconds = rules.book.penalty_s if usual_penalty else ruling.seconds
        self._ruling = replace(ruling, game=game, finding=finding, seconds=seconds)
        self._keeper, self._out, self._history, self._phases, self._rules = keeper, out, history, phases, rules

    def hold(self) -> None:
        board, t, present = self._out.head()
        entry = as_entered(present, board, t, self._ruling)
        try:
            if (meant := self._out.ledger.game_meant(self._ruling)) != present:
                self._on_an_earlier_game(replace(entry, game=meant, late=True))
            else:
                entry = with_subject(self._out.game, entry)
                self._carry_out(hear(self._out.game, entry, self._ruling.seen, self._ruling.fen is not None))
        except RefusedError as error:
            self._out.write(replace(entry, refusal=error.refusal, detail=str(error)))

    def _on_an_earlier_game(self, entry: Ruled) -> None:
        """The pieces have been set up again, so it is only put on record. That game's ledger works out the rest."""
        start = self._out.game.start
        if game_of(entry.game) != entry.game or split_game_id(entry.game)[1] >= (start.number if start else 0):
            raise RefusedError("other-game", N_("That game is not in this board's record."))
        if entry.action in _NEED_THE_PIECES or self._ruling.fen is not None:
            raise RefusedError("other-game", N_("Another game has begun on this board."))
        require_score(entry)
        self._out.write(entry)
        if entry.action == "result" and entry.result is not None:
            self._out.write(Result(entry.board, entry.t, entry.game, entry.result, "arbiter"))
        if entry.action == "result":
            self._keeper.watchdog.result_settled()

    def _carry_out(self, decision: Decision) -> None:
        entry, out = decision.ruled, self._out
        match entry.action:
            case "correct-moves" if self._ruling.fen is not None:
                self._begin_from(self._ruling.fen, entry)
            case "accept-position":
                self._accept_position(decision)
            case "pause" | "resume":
                self._pause_or_resume(entry)
            case "result":
                self._follower()
                self._enter(decision)
            case "call":
                out.write(entry)
                if not any(each.kind == "call" for each in out.game.open_alerts()):
                    caller = None if entry.player is None else entry.player == "white"
                    out.file(Draft("call", Cause.CALL, player=caller, alert=True))
            case _:
                self._enter(decision)

    def _follower(self) -> Follower:
        if self._keeper.follower is None:
            raise RefusedError("no-game", N_("There is no game on this board."))
        return self._keeper.follower

    def _pause_or_resume(self, entry: Ruled) -> None:
        self._follower()
        phase, pausing = self._phases.state.phase, entry.action == "pause"
        in_doubt = self._keeper.watchdog.held is not None and bool(self._keeper.watchdog.held.new_moves)
        if phase not in ("playing", "paused") and (pausing or not (phase == "restoring" or in_doubt)):
            raise RefusedError("invalid", N_("The game is not in play."))
        self._out.write(entry)
        if pausing:
            self._keeper.pause(Event.ARBITER_PAUSES)
        else:
            self._keeper.resume()

    def _enter(self, decision: Decision) -> None:
        """Record the entry, undo what it corrects, and do what it says."""
        out, game, follower, entry = self._out, self._out.game, self._keeper.follower, decision.ruled
        finding = game.findings.get(entry.finding or "")
        if follower is None:
            out.write(entry)
            return
        if decision.makes_finding or (finding and finding.spoken and entry.touched and decision.goes_back):
            finding = self._file_claim(decision, finding, follower)
        out.write(self._with_clocks_and_count(entry, finding) if entry.action == "uphold" else entry)
        ended_as = game.fen
        back_to = game.before.get(decision.undoes.id) if decision.undoes else None
        if back_to is not None or decision.moves != game.moves:
            rewrite(out, decision.moves, self._history.scan_ms, back_to)
        if decision.undoes is not None:
            self._undo(decision.undoes)
        if decision.goes_back:
            self._go_back(entry, finding, follower)
        elif self._bears_on_the_result(entry, decision.undoes):
            self._follow_result(follower)
        elif entry.changed_from is not None or entry.action in ("correct-moves", "accept-position"):
            self._follow_moves(follower, ended_as)
        if back_to is not None and decision.undoes and decision.undoes.action == "uphold" and not decision.goes_back:
            self._stay_paused(_paused_by_an_arbiter(back_to.state))
        self._follow_up(decision, finding, follower)

    def _file_claim(self, decision: Decision, earlier: Finding | None, follower: Follower) -> Finding:
        """A verdict on a move is a finding of its own, which keeps that move when another is played instead."""
        entry, ply, scan_ms = decision.ruled, decision.ruled.ply or 1, self._history.scan_ms
        position = follower.sheet.position_before(min(ply, follower.sheet.ply))
        touches = self._touched(entry, position) or follower.sheet.stated_duty(ply)
        draft = Draft("touch-move", Cause.CLAIMED, {}, None, position.turn, confidence="possible", ply=ply)
        draft.touches, draft.limits = touches, ("hands",)
        if touches and (bond := firm_bond(position, touches, scan_ms)).duty.rule:
            draft.rule, draft.permitted = bond.duty.rule, bond.duty.permitted
            if entry.touched:
                draft.cause, draft.values = Cause.CLAIMED_TOUCH, breaches.breach(position, bond, None).values
        finding = self._out.file(draft, earlier)
        if earlier is None:
            follower.claims.open(finding)
        return finding

    def _touched(self, entry: Ruled, position: Position) -> list[Handling]:
        """They are given times that the Laws can put in order: more than a scan apart, and before the next move."""
        step_ms, squares = self._history.scan_ms + 1, [chess.parse_square(each) for each in entry.touched]
        return [
            Handling(Meaning.RULED, square, position.squares[square], self._ruling.t_ms + at * step_ms, None, "certain")
            for at, square in enumerate(squares, -len(squares))
        ]

    def _with_clocks_and_count(self, entry: Ruled, finding: Finding | None) -> Ruled:
        game = self._out.game
        if finding is None or not can_be_put_back(finding):
            return entry
        if (press := game.presses.get((entry.ply or 1) - 1)) is not None:
            entry = replace(entry, white=press.white, black=press.black)
        if finding.player is None or not self._rules.book.counts_as_illegal(finding.kind):
            return entry
        corrected = game.rulings.get(entry.corrects or "")
        replaced = corrected is not None and corrected.illegal_count is not None
        return replace(entry, illegal_count=game.illegal_moves(finding.player)[1] + 1 - replaced)

    def _undo(self, mistake: Ruled) -> None:
        """Its moves are back already. A verdict also bound or freed the player, and may have stopped the game."""
        game, phases = self._out.game, self._phases
        if mistake.action in VERDICTS and mistake.ply is not None:
            state_duty(self._out, mistake.ply, game.before[mistake.id].duties.get(mistake.ply), self._history.scan_ms)
            self._follower().sheet.keep_duties()
        if phases.state.paused_by == "arbiter" and phases.phase is Phase.PAUSED:
            if mistake.action == "pause" and not _paused_by_an_arbiter(game.before[mistake.id].state):
                self._keeper.play_on()
            elif mistake.action == "uphold" and mistake.kind == "flag":
                phases.state_that(paused_by="clock")
        if let_a_mate_stand(game, mistake) and not game.entered_results():
            self._keeper.play_on()
        if mistake.action == "uphold" and (sensed := game.before[mistake.id].sensed) and sensed != game.sensed_result:
            self._out.result(sensed.result, sensed.reason)

    def _go_back(self, entry: Ruled, finding: Finding | None, follower: Follower) -> None:
        follower.sheet.reopen()
        if finding is not None and finding.kind in OFFENCES:
            follower.judge.impose(self._out.game.findings[finding.id])
        if entry.touched and not (finding and finding.spoken):
            position = follower.sheet.position
            bond = firm_bond(position, self._touched(entry, position), self._history.scan_ms)
            self._out.duty(follower.sheet.ply, position.turn, bond)
        self._keeper.restore()

    def _bears_on_the_result(self, entry: Ruled, undone: Ruled | None) -> bool:
        game = self._out.game
        if undone is not None and undone.action == "uphold" and undone.replaced is not None:
            return True
        root: Ruled | None = entry
        while root is not None and root.action != "result":
            root = game.rulings.get(root.corrects or "")
        return root is not None

    def _follow_result(self, follower: Follower) -> None:
        """The last entered result that stands is the game's. With none, the board's own is, or else play goes on."""
        game, finished = self._out.game, self._phases.phase is Phase.FINISHED
        if follower.sheet.position.fen() != game.fen:
            follower.sheet.reopen()
        if entered := game.entered_results():
            self._keeper.pause(Event.ARBITER_PAUSES)  # which records a move that has just landed
            if (score := entered[-1].result) is not None:
                self._out.result(score, "arbiter")
        elif (sensed := game.sensed_result) is not None:
            if self._out.records[-1] is not sensed:
                self._out.result(sensed.result, sensed.reason)
        elif finished:
            self._reopen_game(follower)
            return
        if game.outcome is not None:
            self._phases.take(Event.RESULT)

    def _reopen_game(self, follower: Follower) -> None:
        """Go on as before the result was entered: in play, paused, or with pieces still to be put back."""
        states = (each.state for each in reversed(self._out.game.before.values()))
        then = next((each for each in states if each is not None and each.phase != "finished"), None)
        if then is not None and then.phase == "restoring":
            self._keeper.restore()
        else:
            self._keeper.play_on()
        self._stay_paused(_paused_by_an_arbiter(then))
        follower.endings.conclude()

    def _stay_paused(self, by_arbiter: bool) -> None:
        if by_arbiter and self._phases.playing:
            self._keeper.pause(Event.ARBITER_PAUSES)
        elif by_arbiter and self._phases.phase is Phase.RESTORING:
            self._phases.state_that(paused_by="arbiter")

    def _follow_moves(self, follower: Follower, ended_as: str | None) -> None:
        """If the moves lead to the same position as before, play, a pause or a result is not disturbed.

        Without names, play and a pause go on if the same squares are occupied.
        """
        sheet, game, phases = follower.sheet, self._out.game, self._phases
        ends = [fen.split()[:2] for fen in (ended_as or "", game.fen or "")]
        same_end = ends[0] == ends[1]
        looks_the_same = len({(self._history.would_read(placement), turn) for placement, turn in ends}) == 1
        began, evidence_after, paused = sheet.turn.began, sheet.evidence_after, phases.state.paused_by
        sheet.reopen()
        if game.entered_results() or (game.sensed_result and (same_end or game.sensed_result.reason == "kings")):
            return
        if looks_the_same and phases.playing and self._ruling.action != "accept-position":
            sheet.backdate(began, evidence_after)  # a piece may be in the air
            if not same_end:
                follower.judge.interpreter.line()  # which gives the pieces their new names
                phases.state_that()
        elif (
            paused
            and phases.phase is Phase.PAUSED
            and (self._keeper.recognise_the_record() or (looks_the_same and self._ruling.finding is None))
        ):
            follower.mismatch.close()
        else:
            self._keeper.restore()
            self._stay_paused(paused == "arbiter")
        follower.endings.conclude()

    def _follow_up(self, decision: Decision, finding: Finding | None, follower: Follower) -> None:
        entry = decision.ruled
        if entry.action == "claim-in-time" and finding is not None and finding.id in self._out.game.claims:
            self._out.claim(finding, open=True)
        follower.claims.recall()
        if entry.action == "uphold":
            if entry.kind == "flag":  # the game is over in all but its result, so a restarted clock is no play
                self._keeper.pause(Event.ARBITER_PAUSES)
        elif entry.action in VERDICTS:
            if finding is None or finding.kind in CLAIMABLE:
                follower.sheet.release_duty(entry.ply)
            if self._phases.state.phase in ("playing", "paused"):
                follower.endings.conclude()

    def _begin_from(self, fen: str, entry: Ruled) -> None:
        """A new game that keeps the pairing, such as one that comes from another board."""
        try:
            chess960 = self._rules.chess960 or chess.Board(fen, chess960=True).has_chess960_castling_rights()
            start = Position.from_fen(fen, chess960)
            game = Game(entry.board, entry.t, "", "", start.fen(), 0, chess960)
            moves = amending.corrected(game, [], 1, entry.moves, entry.t)
        except ValueError as error:
            raise RefusedError("invalid", N_("That is no position.")) from error
        except amending.MoveError as error:
            raise RefusedError("invalid", error.template, **error.values) from error
        moves = [replace(each, entered=each.ply not in self._ruling.guessed) for each in moves]
        follower = self._keeper.begin(start, continued=True)
        self._in_the_new_game(entry, moves)
        rewrite(self._out, moves, self._history.scan_ms)
        self._keeper.restore()
        follower.endings.conclude()

    def _in_the_new_game(self, entry: Ruled, moves: list[Move]) -> None:
        entry = replace(entry, game=self._out.game.id, finding=None, kind=None, ply=None, replaced=None)
        self._out.write(amending.with_changes(entry, [], moves))

    def _accept_position(self, decision: Decision) -> None:
        entry, game, squares = decision.ruled, self._out.game, self._history.squares
        if self._ruling.player is None:
            raise RefusedError("incomplete", N_("Say whose move it is."))
        if not self._phases.linked:
            raise RefusedError("invalid", N_("The board is out of contact."))
        if OCCUPIED in squares:
            raise RefusedError("invalid", N_("This board cannot name its pieces. Choose “Start from a position”."))
        if squares.count("K") != 1 or squares.count("k") != 1:
            raise RefusedError("invalid", N_("Each player needs one king on the board."))
        turn = self._ruling.player == "white"
        if game.start is None or game.outcome is not None or not game.moves:
            self._keeper.begin(Position.standing(squares, turn, self._rules.chess960), continued=game.outcome is None)
            self._in_the_new_game(entry, [])
            return
        moves = amending.accepted(game.start, decision.moves, squares, turn, entry.t)
        self._enter(replace(decision, ruled=amending.with_changes(entry, game.moves, moves), moves=moves))


def _paused_by_an_arbiter(state: State | None) -> bool:
    return state is not None and state.paused_by == "arbiter"
