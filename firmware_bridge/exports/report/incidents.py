"""The part of a report that looks at one finding or one move."""

from collections.abc import Sequence
from dataclasses import dataclass

from firmware_bridge import wording
from firmware_bridge.exports.notation import move_label, turn_label
from firmware_bridge.exports.phrases import Phrases
from firmware_bridge.exports.report.drawing import Chart, Diagram, chart, diagram
from firmware_bridge.exports.timeline import Moment
from firmware_bridge.model.ledger import GameLedger
from firmware_bridge.model.records import Claim, Clock, Evidence, Finding, Move, Retract, Ruled, Touch

MAX_TIMELINE_ROWS = 80


@dataclass(frozen=True)
class Incident:
    heading: str
    finding: Finding | None
    played: Move | None
    permitted: str
    """Empty where that has no meaning."""
    touches: Sequence[Evidence]
    claims: list[Claim]
    rulings: list[Ruled]
    diagrams: list[Diagram]
    chart: Chart | None
    moments: list[Moment]
    moments_left_out: int
    clock_before: Clock | None
    """The press that began the turn."""
    clock_after: Clock | None


class Incidents:
    def __init__(self, game: GameLedger, moments: Sequence[Moment], phrases: Phrases) -> None:
        self._game = game
        self._moments = moments
        self._phrases = phrases
        self._moves = [(index, each.record) for index, each in enumerate(moments) if isinstance(each.record, Move)]

    def of_finding(self, finding: Finding) -> Incident:
        """Take-backs may have changed the record since, so the moves are those that stood when it was made."""
        raised = next(i for i, each in enumerate(self._moments) if _is_finding(each, finding.id))
        before, played = self._last_move(finding.ply - 1, raised), self._last_move(finding.ply, raised)
        if played is not None and before is not None and played < before:
            played = None
        return self._incident(finding.ply, finding, before, played, raised)

    def of_ply(self, ply: int) -> Incident:
        """A move with no finding, or the turn in progress."""
        end = len(self._moments) - 1
        played = self._last_move(ply, end) if ply <= len(self._game.moves) else None
        return self._incident(ply, None, self._last_move(ply - 1, end), played, end if played is None else played)

    def _last_move(self, ply: int, limit: int) -> int | None:
        return next((index for index, move in reversed(self._moves) if move.ply == ply and index <= limit), None)

    def _incident(
        self, ply: int, finding: Finding | None, before: int | None, played: int | None, known: int
    ) -> Incident:
        """`before`, `played` and `known` are places in the timeline: of the move before, this move and the finding."""
        move = next((move for index, move in self._moves if index == played), None)
        fen = (finding and finding.fen) or self._game.fen_before(ply)
        duty = self._game.duties.get(ply)
        source = finding or duty
        touches = source.touches if source else ()
        first = 0 if before is None else before
        if touches:
            first = min(first, next((i for i, each in enumerate(self._moments) if each.at >= touches[0].at), first))
        turn = list(self._moments[first : self._end_of_turn(ply, known)])
        later = [each for each in self._moments[first + len(turn) :] if finding and _is_about(each, finding.id)]
        judged = self._moments[first : self._end_of_move(known, first + len(turn))]
        presses = {each.record.ply: each.record for each in judged if isinstance(each.record, Clock)}
        return Incident(
            heading=self._heading(finding, move, fen),
            finding=finding,
            played=move,
            permitted=self._in_full(fen, source.permitted) if fen and source else "",
            touches=touches,
            claims=[
                each.record
                for each in turn + later
                if isinstance(each.record, Claim) and finding and _is_about(each, finding.id)
            ],
            rulings=[
                each
                for each in self._game.rulings.values()
                if (each.finding == finding.id if finding else each.ply == ply)
            ],
            diagrams=self._diagrams(fen, move, touches),
            chart=chart([each for each in judged if each.ply == ply]),
            moments=(turn + later)[-MAX_TIMELINE_ROWS:],
            moments_left_out=max(0, len(turn + later) - MAX_TIMELINE_ROWS),
            clock_before=presses.get(ply - 1),
            clock_after=presses.get(ply),
        )

    def _end_of_turn(self, ply: int, known: int) -> int:
        """Just past the next player's first lift, on which a claim turns, or past the last of the turn."""
        for index in range(known + 1, len(self._moments)):
            moment = self._moments[index]
            if isinstance(moment.record, Touch | Move) and moment.ply > ply:
                return index + 1
        return len(self._moments)

    def _end_of_move(self, known: int, end_of_turn: int) -> int:
        """The press may follow the finding. A take-back, and the move played instead, are not what was judged."""
        later = range(known + 1, end_of_turn)
        return next((index for index in later if isinstance(self._moments[index].record, Retract | Move)), end_of_turn)

    def _in_full(self, fen: str, ucis: Sequence[str]) -> str:
        """The referee's own wording cuts a long list short, and a committee must see every move."""
        groups = [*([uci] for uci in ucis[:-2]), ucis[-2:]]
        return ", ".join(wording.moves_text(fen, group, self._phrases.language) for group in groups)

    def _heading(self, finding: Finding | None, move: Move | None, fen: str | None) -> str:
        _, language = self._phrases.gettext, self._phrases.language
        where = move_label(move, language) if move else fen and _("move {number}").format(number=turn_label(fen))
        what = wording.title(finding.kind, language) if finding else _("Move in question")
        return f"{what}: {where}" if where else what

    def _diagrams(self, fen: str | None, move: Move | None, touches: Sequence[Evidence]) -> list[Diagram]:
        _ = self._phrases.gettext
        caption = _("Before the move, with the touches numbered") if touches else _("Before the move")
        diagrams = [] if fen is None else [diagram(fen, caption, touches)]
        if move is not None:
            caption = _("After {move}").format(move=move_label(move, self._phrases.language))
            diagrams.append(diagram(move.fen, caption, uci=move.uci))
        return diagrams


def _is_finding(moment: Moment, id: str) -> bool:
    return isinstance(moment.record, Finding) and moment.record.id == id


def _is_about(moment: Moment, id: str) -> bool:
    return isinstance(moment.record, Claim | Ruled) and moment.record.finding == id
