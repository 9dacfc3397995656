"""The part of a report that looks at one finding or one move."""

from collections.abc import Sequence
from dataclasses import dataclass

from firmware_bridge import wording
from firmware_bridge.exports.notation import move_label, turn_label
from firmware_bridge.exports.phrases import Phrases
from firmware_bridge.exports.report.drawing import Chart, Diagram, chart, diagram
from firmware_bridge.ledger import GameLedger
from firmware_bridge.ledger.timeline import Moment, Span, TurnTimeline, turn_of
from firmware_bridge.model.records import Claim, Finding, Ruled, Touch
from firmware_bridge.wording.labels import finding_title

MAX_TIMELINE_ROWS = 80


@dataclass(frozen=True)
class IncidentSection:
    heading: str
    finding: Finding | None
    turn: TurnTimeline
    taken_back: bool
    permitted: str
    """Empty where that has no meaning."""
    claims: list[Claim]
    rulings: list[Ruled]
    diagrams: list[Diagram]
    chart: Chart | None
    moments: list[Moment]
    moments_left_out: int


class Incidents:
    def __init__(self, game: GameLedger, moments: Sequence[Moment], lost: Sequence[Span], phrases: Phrases) -> None:
        self._game = game
        self._moments = moments
        self._lost = lost
        self._phrases = phrases

    def of(self, ply: int, finding: Finding | None = None) -> IncidentSection:
        """A finding's turn as it was played; with none, the move that now stands at `ply`, or the turn in progress."""
        game = self._game
        turn = turn_of(game, self._moments, ply, finding, self._lost)
        source = finding or game.duties.get(ply)
        permitted = source.permitted if source else ()
        about = [each for each in self._moments if finding and _is_about(each, finding.id)]
        shown = _to_first_reply(turn)
        shown += [each for each in about if each not in shown]
        if finding is not None and finding.spoken:  # the finding and its claim date from the ruling, and add nothing
            shown, about = [each for each in shown if each not in about or isinstance(each.record, Ruled)], []
        shown.sort(key=lambda each: each.at)
        return IncidentSection(
            heading=self._heading(finding, turn),
            finding=finding,
            turn=turn,
            taken_back=turn.played is not None and not game.still_has(turn.played),
            permitted=wording.moves_text(turn.fen, permitted, self._phrases.language, in_full=True) if turn.fen else "",
            claims=[each.record for each in about if isinstance(each.record, Claim)],
            rulings=game.rulings_on(ply, finding),
            diagrams=self._diagrams(turn),
            chart=chart([each for each in turn.moments if not turn.is_reply(each)]),
            moments=shown[-MAX_TIMELINE_ROWS:],
            moments_left_out=max(0, len(shown) - MAX_TIMELINE_ROWS),
        )

    def _heading(self, finding: Finding | None, turn: TurnTimeline) -> str:
        _, language = self._phrases.gettext, self._phrases.language
        unplayed = turn.fen and _("move {number}").format(number=turn_label(turn.fen))
        where = move_label(turn.played, language) if turn.played else unplayed
        what = finding_title(finding, language) if finding else _("Move in question")
        return f"{what}: {where}" if where else what

    def _diagrams(self, turn: TurnTimeline) -> list[Diagram]:
        _ = self._phrases.gettext
        caption = _("Before the move, with the touches numbered") if turn.evidence else _("Before the move")
        diagrams = [] if turn.fen is None else [diagram(turn.fen, caption, turn.evidence)]
        if turn.played is not None:
            caption = _("After {move}").format(move=move_label(turn.played, self._phrases.language))
            diagrams.append(diagram(turn.played.fen, caption, uci=turn.played.uci))
        return diagrams


def _to_first_reply(turn: TurnTimeline) -> list[Moment]:
    """A claim turns on the opponent's first lift. What he did after that is no part of the incident."""
    for count, moment in enumerate(turn.moments, 1):
        if isinstance(moment.record, Touch) and turn.is_reply(moment):
            return turn.moments[:count]
    return list(turn.moments)


def _is_about(moment: Moment, id: str) -> bool:
    match moment.record:
        case Finding(id=named) | Claim(finding=named) | Ruled(finding=str(named)):
            return named == id
    return False
