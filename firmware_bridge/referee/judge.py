"""Turns a weighed turn into findings under Article 4 and Article 7.5, one alert for each incident."""

from itertools import pairwise

import chess
from msgspec.structs import replace

from firmware_bridge.laws.duty import RELEASE_ARTICLES, Obligation
from firmware_bridge.model.records import Duty, Evidence, Finding, Limit, Move, Values
from firmware_bridge.referee import illegal, out_of_turn
from firmware_bridge.referee.claims import CLAIMABLE, Claims
from firmware_bridge.referee.clerk import COLORS, Clerk, Draft
from firmware_bridge.referee.evidence import Scales, Weighed
from firmware_bridge.referee.scoresheet import Scoresheet, Step
from firmware_bridge.referee.verdict import describe, duty_from, in_order, played, sans

# A take-back within this many plies of a standing incident may be the way back to it.
_BACK_TO_A_TOUCH = 3
_BACK_TO_AN_ILLEGAL_MOVE = 20


class Judge:
    def __init__(self, clerk: Clerk, sheet: Scoresheet, claims: Claims) -> None:
        self._clerk, self._sheet, self._claims = clerk, sheet, claims

    @property
    def _scan_ms(self) -> int:
        return self._clerk.state.capabilities.scan_ms

    def incident(self, ply: int) -> Finding | None:
        """The offence at that ply that called an arbiter, or would have, unless he has cleared the player."""
        for finding in self._clerk.active(*CLAIMABLE, ply=ply):
            verdict = self._sheet.game.verdict(finding.id)
            if verdict.action == "uphold" if verdict else finding.alert or finding.muted:
                return finding
        return None

    def review(self) -> None:
        """In mid-turn: state the duty so far, and notice a released piece that has gone home."""
        weighed = self._weigh(Scales(self._clerk, self._sheet, None))
        if not weighed.handled:
            return
        touches, duty = self._firm_duty(weighed.handled)
        self._state_duty(touches, duty)
        if duty.article not in RELEASE_ARTICLES or duty.cause is None or touches[duty.cause] in self._sheet.turn.kept:
            return
        origin = duty.permitted[0].from_square
        at_home = self._clerk.sensors.squares[origin] == self._sheet.position.squares[origin]
        if at_home and not self._clerk.active("released-piece", ply=self._sheet.ply):
            draft = self._breach(touches, duty, None)
            draft.alert = not self._may_be_putting_right()
            self._claims.open(self._clerk.file(draft))

    def _may_be_putting_right(self) -> bool:
        ply = self._sheet.ply
        if any(each.ply == ply + 1 and each.key.endswith("-home") for each in self._sheet.game.findings.values()):
            return True  # the same take-back, going one ply further
        return any(
            self.incident(each.ply)
            for each in self._clerk.active(*CLAIMABLE)
            if 0 < ply - each.ply <= (_BACK_TO_AN_ILLEGAL_MOVE if each.kind == "illegal-move" else _BACK_TO_A_TOUCH)
        )

    def play(self, step: Step, quiet: bool = False) -> None:
        """Record the move with its findings. `quiet` for a move that was judged when it was first recorded."""
        clerk, sheet = self._clerk, self._sheet
        scales = Scales(clerk, sheet, step)
        weighed = self._weigh(scales)
        castling = step.before.castling(step.move) if step.legal else None
        drafts: list[Draft] = []
        if not step.legal:
            evidence = [*weighed.handled, *scales.lifts_for_the_move(weighed), *illegal.queen_owed(step)]
            drafts.append(self._with_count_and_duty(illegal.of_a_move(sheet, step), evidence))
        elif castling:
            drafts += self._castling(step, weighed, scales.lifts_for_the_move(weighed))
        elif weighed.handled:
            drafts += self._article_four(step, [*weighed.handled, *scales.lifts_for_the_move(weighed)])

        earlier = clerk.active(*CLAIMABLE, ply=sheet.ply) if clerk.last_offence_ply >= sheet.ply else []
        sheet.push(step)
        self._claims.moved(step.before.turn)
        offended = False
        for draft in drafts:
            if quiet or (step.inferred and step.move):
                draft.alert, draft.confidence, draft.limits = False, "possible", (*draft.limits, "gap")
            same = next((each for each in earlier if each.kind == draft.kind and _is_continued(each, step)), None)
            if same:
                earlier.remove(same)
            finding = clerk.file(draft, same)
            offended |= draft.alert
            if not same:
                self._claims.open(finding)
        for finding in earlier:
            if finding.kind == "released-piece" and not offended:
                clerk.close(finding)  # the piece that went home is back where it was released

    def _firm_duty(self, evidence: list[Evidence], castled: bool = False) -> tuple[list[Evidence], Obligation]:
        position = self._sheet.position
        touches = in_order(position, [each for each in evidence if each.confidence != "possible"], self._scan_ms)
        return touches, duty_from(position, touches, self._scan_ms, castled)

    def _state_duty(self, touches: list[Evidence], duty: Obligation) -> None:
        sheet = self._sheet
        stated = sheet.game.duties.get(sheet.ply)
        if tuple(touches) != (stated.touches if stated else ()):
            permitted = tuple(move.uci() for move in duty.permitted)
            player, article = COLORS[sheet.position.turn], self._clerk.cite(duty.article)
            self._clerk.write(Duty(*self._clerk.head(), sheet.ply, player, article, permitted, tuple(touches)))

    def _article_four(self, step: Step, evidence: list[Evidence], castled: bool = False) -> list[Draft]:
        touches, duty = self._firm_duty(evidence, castled)
        if step.move not in duty.permitted:
            self._state_duty(touches, duty)
            return [self._breach(touches, duty, step)]
        if len(touches) < len(evidence):
            touches = in_order(step.before, evidence, self._scan_ms)
            duty = duty_from(step.before, touches, self._scan_ms, castled)
            if step.move not in duty.permitted:
                draft = self._breach(touches, duty, step)
                draft.alert, draft.confidence = False, "possible"
                return [draft]
        return []

    def _castling(self, step: Step, weighed: Weighed, lifts: list[Evidence]) -> list[Draft]:
        king, rook = lifts
        lead_ms = round((king.at - rook.at) * 1000)
        seen = len(weighed.moved) == 2
        rook_first = seen and lead_ms >= self._clerk.limits.rook_first_ms and lead_ms > self._scan_ms
        if not rook_first:
            rook = Evidence("lift", rook.square, rook.piece, max(rook.at, king.at), None, "certain")
        elif step.before.board.chess960:  # an appeal overturned such a ruling at a world championship
            rook = Evidence("lift", rook.square, rook.piece, rook.at, None, "possible")
        drafts = []
        if rook_first or weighed.handled:
            drafts = self._article_four(step, [*weighed.handled, king, rook], castled=True)
        for draft in drafts:
            if rook_first and draft.permitted[0].from_square == chess.parse_square(rook.square):
                draft.kind, draft.article = "touch-move", "4.4.2"
                if draft.key in ("lifted-both", "handled"):
                    draft.key, draft.values["seconds"] = "rook-first", lead_ms / 1000
        if seen and step.stay is not None and all(each.order < step.stay.order for each in weighed.moved.values()):
            values: Values = {"played": played(step.before, step.after.san)}
            two_hands = Draft("two-hands", "two-hands", values, "4.1", step.before.turn, confidence="possible")
            two_hands.ply, two_hands.touches, two_hands.limits = self._sheet.ply, tuple(lifts), ("hands",)
            drafts.append(two_hands)
        return drafts

    def _breach(self, touches: list[Evidence], duty: Obligation, step: Step | None) -> Draft:
        assert duty.cause is not None
        position = self._sheet.position
        key, values = describe(position, touches, duty)
        if step is None:
            key += "-home"
        else:
            values["played"] = played(position, step.after.san)
        cause = touches[duty.cause]
        return Draft(
            "released-piece" if duty.article in RELEASE_ARTICLES else "touch-move",
            key,
            values,
            duty.article,
            position.turn,
            alert=True,
            confidence=cause.confidence if cause.duration is not None else "likely",
            ply=self._sheet.ply,
            permitted=duty.permitted,
            touches=tuple(touches),
            limits=self._limits_of(touches),
        )

    def _limits_of(self, touches: list[Evidence]) -> tuple[Limit, ...]:
        can, sheet = self._clerk.state.capabilities, self._sheet
        times = [each.at * 1000 for each in touches if each.action == "lift"]
        applies: dict[Limit, object] = {
            "hands": True,
            "short-lifts": not can.short_lifts,
            "untimed": not can.timed,
            "order": any(abs(later - first) < can.scan_ms for first, later in pairwise(times)),
            "gap": any(
                not each.seen and each.order > sheet.turn.began.done_order for each in self._clerk.sensors.changes
            ),
            "flicker": self._clerk.sensors.faulty,
            "no-clock": not (can.clock or sheet.game.presses or sheet.turn.pressed),
        }
        return tuple(limit for limit, holds in applies.items() if holds)

    def _with_count_and_duty(self, draft: Draft, evidence: list[Evidence]) -> Draft:
        """What was touched for an illegal move binds the move that replaces it (Article 7.5.1)."""
        sheet, position = self._sheet, self._sheet.position
        touches, duty = self._firm_duty(evidence)
        self._state_duty(touches, duty)
        sensed, upheld = sheet.game.illegal_moves(COLORS[position.turn])
        sensed += self._press_at_fault() is None
        draft.values |= {"sensed": sensed, "upheld": upheld, "penalty": self._clerk.limits.time_penalty_s}
        if duty.article:
            draft.values["moves"] = sans(position, duty.permitted)
        draft.ply, draft.permitted = sheet.ply, duty.permitted
        draft.touches, draft.limits = tuple(touches), self._limits_of(touches)
        return draft

    def press_without_a_move(self, landed: bool) -> None:
        """The clock was pressed on an unchanged position, or on one that is no move at all."""
        if self._press_at_fault() is None:
            scales = Scales(self._clerk, self._sheet, None)
            evidence = [*scales.weigh().handled, *scales.in_hand()]
            draft = illegal.of_a_press(self._sheet.position.turn, landed)
            self._claims.open(self._clerk.file(self._with_count_and_duty(draft, evidence)))

    def _press_at_fault(self) -> Finding | None:
        findings = self._clerk.active("illegal-move", ply=self._sheet.ply)
        return next((each for each in findings if each.key in illegal.WITHOUT_A_MOVE), None)

    def pressed_without_moving(self) -> bool:
        finding = self._press_at_fault()
        return finding is not None and finding.key == "no-move"

    def impose(self, finding: Finding) -> None:
        """An arbiter has upheld the finding, so its touches bind however the sensors graded them."""
        touches = [
            replace(each, confidence="likely") if each.confidence == "possible" else each for each in finding.touches
        ]
        if touches and finding.ply == self._sheet.ply:
            self._state_duty(*self._firm_duty(touches))
        for spent in self._clerk.active(*CLAIMABLE, ply=finding.ply):
            self._clerk.close(spent)

    def _weigh(self, scales: Scales) -> Weighed:
        weighed = scales.weigh()
        for lift, announced in weighed.out_of_turn:
            out_of_turn.note(self._clerk, self._sheet, lift, announced)
        return weighed

    def withdraw(self, plies: int) -> None:
        """Take moves off the record. If one was an offence, the duty is frozen and putting it right is free."""
        clerk, sheet = self._clerk, self._sheet
        ply = sheet.ply - plies
        frozen = any(self.incident(each) for each in range(ply, sheet.ply))
        for finding in clerk.active(*CLAIMABLE, "two-hands", "draw-claim", "forced-draw"):
            if finding.ply >= ply:
                clerk.close(finding)
        release = None if frozen else self._release_before_a_gap(sheet.game.moves[ply - 1])
        sheet.retract(plies)
        if frozen:
            sheet.keep_duties()
        elif release:
            sheet.turn.kept += (release,)

    def _release_before_a_gap(self, move: Move) -> Evidence | None:
        """A move made before a gap or a restart has lost its arrival, but the record shows that it stood."""
        game, sensors = self._sheet.game, self._clerk.sensors
        if move.inferred or not move.legal or move.at > sensors.reset_ms / 1000:
            return None
        square = move.uci[2:4]
        leaving = next((each for each in sensors.changes if each.square == chess.parse_square(square)), None)
        if leaving is None or not leaving.seen or not leaving.old.isalpha():
            return None
        stood_ms, pressed = leaving.t_ms - sensors.reset_ms, move.ply in game.presses
        if not pressed and stood_ms < self._clerk.limits.release_ms:
            return None
        return Evidence(
            "release", square, leaving.old, move.at, stood_ms / 1000, "certain" if pressed else "likely", move.uci
        )


def _is_continued(finding: Finding, step: Step) -> bool:
    """Whether the move only completes an incident that began with no move on the board."""
    if finding.kind == "illegal-move":
        return finding.key == "unfinished" or (finding.key == "no-move" and not step.move)
    return finding.key.endswith("-home")
