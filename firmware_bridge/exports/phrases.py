"""Records in words, for the report, the CSV file and PGN comments. Findings are worded by the referee."""

from firmware_bridge import wording
from firmware_bridge.exports.notation import clock_text, move_label
from firmware_bridge.ledger.timeline import Moment
from firmware_bridge.model.inputs import Color, Termination
from firmware_bridge.model.outcome import Outcome
from firmware_bridge.model.records import Claim, Clock, Evidence, Finding, Move, Result, Retract, Ruled, State, Touch
from firmware_bridge.wording.labels import finding_title, ruling_effects, ruling_label
from firmware_bridge.wording.language import N_, Language, local_seconds, translations

_REASONS = {
    "checkmate": N_("by checkmate"),
    "stalemate": N_("by stalemate"),
    "dead-position": N_("by a dead position"),
    "kings": N_("signalled with the kings"),
    "arbiter": N_("entered by an arbiter"),
}

_TERMINATIONS: dict[Termination | None, str] = {
    "forfeit": N_("by forfeit"),
    "time-forfeit": N_("on time"),
    "rules-infraction": N_("for a breach of the Laws"),
    "adjudication": N_("by the arbiter's decision"),
    "abandoned": N_("because a player left"),
    "emergency": N_("because of an emergency"),
}


class Phrases:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.gettext = translations("report", language).gettext

    def color(self, color: Color) -> str:
        return wording.color_name(color, self.language)

    def piece(self, letter: str) -> str:
        return wording.piece_and_owner(letter, self.language)

    def seconds(self, seconds: float | None) -> str:
        return "" if seconds is None else local_seconds(seconds, self.language)

    def clocks(self, white: float | None, black: float | None) -> str:
        if white is None or black is None:
            return ""
        return f"{self.color('white')} {clock_text(white)}, {self.color('black')} {clock_text(black)}"

    def termination(self, outcome: Outcome) -> str:
        """Empty for a game that ended in the usual way."""
        return self.gettext(_TERMINATIONS[outcome.termination]) if outcome.termination in _TERMINATIONS else ""

    def outcome(self, outcome: Outcome) -> str:
        reason = self.gettext(_REASONS[outcome.reason]) if outcome.reason in _REASONS else ""
        return ", ".join(filter(None, [outcome.score, self.termination(outcome), reason]))

    def finding(self, finding: Finding) -> str:
        message = wording.message(finding, self.language)
        if finding.player is None:
            return message[:1].upper() + message[1:]
        return f"{self.color(finding.player)}: {message}"

    def evidence(self, touch: Evidence) -> str:
        _ = self.gettext
        text = _("Lifted from {square}: {piece}") if touch.action == "lift" else _("Left on {square}: {piece}")
        text = _("Touched on {square}, in the arbiter's judgement: {piece}") if touch.ruled else text
        text = text.format(square=touch.square, piece=self.piece(touch.piece))
        return text if touch.duration is None else f"{text}, {self.seconds(touch.duration)}"

    def ruling(self, ruling: Ruled) -> str:
        """What was ruled, without the arbiter's name and note."""
        _ = self.gettext
        parts = [ruling_label(ruling, self.language)]
        if score := ruling.score or ruling.result:
            parts.append(score)
        if ruling.termination in _TERMINATIONS:
            parts.append(_(_TERMINATIONS[ruling.termination]))
        if ruling.player is not None and ruling.action in ("warning", "time-penalty", "call"):
            parts.append(self.color(ruling.player))
        if ruling.seconds is not None:
            parts.append(_("{seconds} s for the opponent").format(seconds=ruling.seconds))
        if clocks := self.clocks(ruling.white, ruling.black):
            parts.append(_("clocks when the turn began: {clocks}").format(clocks=clocks))
        if ruling.illegal_count:
            parts.append(_("upheld illegal moves: {count}").format(count=ruling.illegal_count))
        parts += [each[:1].lower() + each[1:].rstrip(".") for each in ruling_effects(ruling, self.language)]
        if ruling.refusal is not None:
            parts.append(_("refused, with no effect"))
        return "; ".join(parts)

    def signed_ruling(self, ruling: Ruled) -> str:
        text = self.ruling(ruling) + (f" ({ruling.arbiter})" if ruling.arbiter else "")
        return f"{text}: {ruling.note}" if ruling.note else text

    def moment(self, moment: Moment) -> str:
        _ = self.gettext
        match record := moment.record:
            case Touch():
                text = _("Lifted from {square}: {piece}") if record.action == "lift" else _("Set on {square}: {piece}")
                return text.format(square=record.square, piece=self.piece(record.piece))
            case Move():
                return self._move(record)
            case Retract():
                first = moment.withdrawn and move_label(moment.withdrawn, self.language)
                return _("Taken off the record: {move}, and any move after it").format(move=first or "?")
            case Clock():
                return _("Clock pressed by {color}").format(color=self.color(record.pressed or "white"))
            case Finding():
                text = _("Alert: {title}") if record.alert else _("Noted without an alert: {title}")
                return text.format(title=finding_title(record, self.language))
            case Claim():
                return wording.claim_text(record, self.language)
            case Ruled():
                return self.signed_ruling(record)
            case Result():
                return _("Result {result}").format(result=self.outcome(Outcome.of_result(record)))
            case State():
                return self._state(record, moment.before)

    def _move(self, move: Move) -> str:
        _ = self.gettext
        text = _("Move {move}") if move.legal else _("Illegal move {move}")
        text = text.format(move=move_label(move, self.language))
        if move.entered:
            return _("{move}, entered by an arbiter").format(move=text)
        return _("{move}, guessed and not seen").format(move=text) if move.inferred else text

    def _state(self, state: State, before: State | None) -> str:
        _ = self.gettext
        if before is not None and before.linked != state.linked:
            return _("The board is read again") if state.linked else _("A gap begins: nothing is known of the board")
        if state.phase == "paused":
            return _("The clock is stopped") if state.paused_by == "clock" else _("An arbiter pauses the board")
        if state.phase == "restoring":
            return _("Nothing is judged until the position is restored")
        return _("The game is over") if state.phase == "finished" else _("Play goes on")
