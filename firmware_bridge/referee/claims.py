"""What the player to move may claim, and for how long: an offence (Articles 4.8, 7.5.1, A.5.2) or a draw (9.4)."""

import chess
from msgspec.structs import replace

from firmware_bridge.following.arrangements import game_is_ending
from firmware_bridge.following.misfit import misfit
from firmware_bridge.handling.classify import classify, touched_at
from firmware_bridge.laws.rule_book import Rule, rule_cited
from firmware_bridge.ledger import CLAIMABLE
from firmware_bridge.model.records import Finding
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause, Draft, cause_of
from firmware_bridge.referee.incidents import Standing, incidents
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.referee.writer import COLORS, RecordWriter
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge_drivers.placement import EMPTY

_SHORTEST_THREEFOLD = 7
"""Plies with no capture or pawn move, before which no draw can be claimed."""


class Claims:
    def __init__(
        self, sheet: Scoresheet, out: RecordWriter, history: History, rules: Regulations, due: Deadlines
    ) -> None:
        self._sheet, self._out, self._history, self._rules, self._due = sheet, out, history, rules, due
        due.claims = due.stop_as_claim = self._stopped_ms = NEVER
        self._lost: list[Finding] = []
        """Claims that a touch has ended in this turn. They return if it proves to be the first of a run."""
        self.at_risk: list[Finding] = []
        """Findings whose claim is open and can still be lost."""
        self.draws = bool(out.active("draw-claim"))
        """Whether a draw could be claimed when this turn began."""
        self.recall()

    @property
    def watchful(self) -> bool:
        return bool(self.at_risk or self.draws or self._lost)

    def recall(self) -> None:
        game = self._sheet.game
        spoken = {each.finding for each in game.standing_rulings() if each.action in ("claim-in-time", "uphold")}
        still_open = [
            game.findings[id] for id, each in game.claims.items() if each.state == "open" and id not in spoken
        ]
        self.at_risk = [each for each in still_open if self._rules.book.move_ends_claim(each.kind)]

    def open(self, finding: Finding) -> None:
        if finding.kind in CLAIMABLE:
            self._out.claim(finding, open=True)
            if self._rules.book.move_ends_claim(finding.kind):
                self.at_risk.append(finding)
                self._due.claims = self._due.now_ms

    def moved(self, color: chess.Color) -> None:
        self._lost = []
        for finding in [each for each in self.at_risk if each.player != COLORS[color]]:
            self._forfeit(finding)

    def changed(self, change: Change) -> None:
        self._due.claims = min(self._due.claims, change.t_ms + self._rules.limits.dropout_ms + 1)

    def check(self) -> None:
        self._due.claims = NEVER
        claimant, book = COLORS[self._sheet.position.turn], self._rules.book
        losing = [each for each in self.at_risk if each.player != claimant and book.touch_ends_claim(each.kind)]
        draws = [each for each in self._out.active("draw-claim") if cause_of(each) is not Cause.DRAW_CLAIM_LOST]
        if not (losing or self.draws or self._lost):
            return
        handled = classify(self._sheet.circumstances(), None, self._history, self._due.now_ms)
        touched_ms = touched_at(handled, self._sheet.position.turn, self._rules.limits)
        if touched_ms > self._due.now_ms:
            self._due.claims = touched_ms
            if touched_ms == NEVER and handled.run:
                self._restore(draws_lost=self.draws and not draws)
            return
        self._lost += losing
        for finding in losing:
            self._forfeit(finding)
        for finding in draws:
            lost = Draft(
                "draw-claim", Cause.DRAW_CLAIM_LOST, finding.values, rule_cited(finding.article), ply=finding.ply
            )
            self._out.file(replace(lost, player=self._sheet.position.turn), finding)

    def _restore(self, draws_lost: bool) -> None:
        for finding in self._lost:
            self._out.claim(finding, open=True)
        self.at_risk, self._lost = self.at_risk + self._lost, []
        if draws_lost:
            self.count_draws()

    def clock_stopped(self, stopped_ms: int) -> None:
        """Stopping the clock is how a player claims (Article 6.11.2). It is also how a game ends, so wait a little."""
        due_ms = stopped_ms + self._rules.limits.claim_wait_ms
        if self._due.now_ms < due_ms < self._due.stop_as_claim and self._quiet_claims(stopped_ms):
            self._stopped_ms, self._due.stop_as_claim = stopped_ms, due_ms

    def _quiet_claims(self, stopped_ms: int) -> list[Finding]:
        game, since = self._sheet.game, (stopped_ms - self._rules.limits.claim_window_ms) / 1000
        return [
            each.finding
            for each in incidents(game)
            if not each.finding.alert and each.standing in (Standing.QUIET, Standing.CALLED)
            if each.finding.id in game.claims and game.claims[each.finding.id].state == "open"
            if since <= (move.at if (move := game.move(each.finding.ply)) else each.finding.t)
        ]

    def take_stop_as_claim(self) -> None:
        limits, stopped_ms, self._due.stop_as_claim = self._rules.limits, self._stopped_ms, NEVER
        landed_ms = stopped_ms + limits.claim_wait_ms + limits.homeward_ms
        fault = misfit(self._sheet.position, self._history)
        if len(fault.missing) > len(fault.extra) and self._due.now_ms < landed_ms:
            self._due.stop_as_claim = landed_ms  # the piece in the air may be the first to go home
            return
        # The claimant may have put the disputed move back, so either of the last two positions will do.
        positions = [turn.position for turn in self._sheet.turns[-2:]]
        if self._sheet.game.outcome is None and not all(game_is_ending(each, self._history) for each in positions):
            for finding in self._quiet_claims(stopped_ms):
                if not self._was_stopped_for_the_pieces(finding):
                    self._out.call_for(finding)

    def _was_stopped_for_the_pieces(self, finding: Finding) -> bool:
        """Players also stop the clock to set pieces up again (Article 7.4).

        That is the likelier reason if several fell together, or if the finding is about a piece that only grazed a
        square and they are handling another.
        """
        history, move = self._history, self._sheet.game.move(finding.ply)
        disputed = " ".join([move.uci if move else "", *(each.square for each in finding.touches)])
        lifts = [each for each in history.changes if each.t_ms >= self._stopped_ms and each.new == EMPTY]
        others = [each for each in lifts if chess.SQUARE_NAMES[each.square] not in disputed]
        together = any(
            each.square != other.square and abs(each.t_ms - other.t_ms) <= history.scan_ms
            for each in others
            for other in lifts
        )
        grazed = finding.kind == "released-piece" and all(
            1000 * (each.duration or 0) <= history.limits.dropout_ms for each in finding.touches if each.move
        )
        return together or (grazed and bool(others))

    def count_draws(self) -> None:
        """After a move, hold ready whatever draw the other player could now claim."""
        out, sheet, halfmoves = self._out, self._sheet, self._sheet.position.board.halfmove_clock
        if not self.draws and halfmoves < _SHORTEST_THREEFOLD:
            return
        grounds = (
            (Rule.REPETITION, Cause.REPEATED, sheet.repetitions, sheet.repetitions >= 3),
            (Rule.FIFTY_MOVES, Cause.FIFTY_MOVES, halfmoves // 2, halfmoves >= 100),
        )
        earlier = {rule_cited(each.article): each for each in out.active("draw-claim")} if self.draws else {}
        self.draws = any(holds for *_, holds in grounds)
        for rule, cause, count, holds in grounds:
            if holds:
                alert = bool(self._rules.limits.draw_claim_alert)
                draft = Draft(
                    "draw-claim", cause, {"count": count}, rule, sheet.position.turn, alert, ply=sheet.ply - 1
                )
                out.file(draft, earlier.get(rule))
            elif rule in earlier:
                out.close(earlier[rule])

    def _forfeit(self, finding: Finding) -> None:
        self.at_risk.remove(finding)
        self._out.claim(finding, open=False)
