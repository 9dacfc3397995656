"""Puts a report together. It is made from the records in its evidence file, so the two cannot disagree."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import chess

from firmware_bridge import wording
from firmware_bridge.errors import InputError
from firmware_bridge.exports import official
from firmware_bridge.exports.notation import clock_text, file_name, move_label, one_line, turn_label
from firmware_bridge.exports.phrases import Phrases
from firmware_bridge.exports.report import background, drawing
from firmware_bridge.exports.report.incidents import Incidents, IncidentSection
from firmware_bridge.exports.scoresheet import Scorekeeper
from firmware_bridge.exports.selection import read_game
from firmware_bridge.journal import EVIDENCE_SUFFIX, Reader, Seal, build_evidence
from firmware_bridge.ledger import GameLedger
from firmware_bridge.ledger.timeline import Span, timeline
from firmware_bridge.model.ids import split_finding_id, split_game_id
from firmware_bridge.model.records import Finding, Game, Record, State
from firmware_bridge.version import __version__
from firmware_bridge.wording.language import Language, local_san, translations

if TYPE_CHECKING:
    import jinja2

MAX_INCIDENTS = 12
"""In a report on a whole game. The other findings are listed, and each can have a report of its own."""
MAX_LIST_ROWS = 200


class Report(NamedTuple):
    html: str
    evidence: bytes
    html_name: str
    evidence_name: str
    """The name under which the report cites its evidence file."""
    seal: Seal | None = None
    """The fingerprint and the head that the report prints."""


def build_report(
    data: Path,
    game_id: str,
    language: Language = "en",
    finding: str | None = None,
    ply: int | None = None,
    *,
    stem: str | None = None,
) -> Report:
    """On a whole game, or centred on a finding (by its id, or its end such as `f2`) or a ply. `stem` names files."""
    with Reader(data) as reader:
        read_game(reader, game_id, [Game])
        evidence = build_evidence(reader, game_id)
        keeper = Scorekeeper.of(game_id, evidence.records)
        focus = None if finding is None else _find(keeper.ledger, finding)
        part = f"f{split_finding_id(focus.id)[1]}" if focus else _move_name(keeper.ledger, ply) if ply else ""
        stem = stem or "-".join(filter(None, ["report", file_name(game_id), part, language]))
        html = (
            _environment(language)
            .get_template("report.html")
            .render(
                _contents(reader, keeper, evidence.records, Phrases(language), focus, ply),
                seal=evidence.seal,
                footer=f"{file_name(game_id)} · {file_name(evidence.seal.head)}",  # safe in a style sheet
                evidence_name=stem + EVIDENCE_SUFFIX,
                evidence_sha256=hashlib.sha256(evidence.content).hexdigest(),
            )
        )
    return Report(html, evidence.content, stem + ".html", stem + EVIDENCE_SUFFIX, evidence.seal)


def _move_name(game: GameLedger, ply: int) -> str:
    """`move12w` or `move12b`."""
    if (fen := game.fen_before(ply)) is None:
        last = f"Its last move is {move_label(game.moves[-1], 'en')}." if game.moves else "It has no moves."
        raise InputError(f"game {game.id} did not get that far. {last}")
    return f"move{fen.split()[5]}{fen.split()[1]}"


def _find(game: GameLedger, name: str) -> Finding:
    for finding in game.findings.values():
        if name == finding.id or finding.id.endswith((f".{name}", f".f{name}")):
            return finding
    known = "".join(
        f"\n  {each.id}  {turn_label(each.fen) if each.fen else ''}  {each.kind}"
        for each in list(game.findings.values())[:MAX_LIST_ROWS]
    )
    raise InputError(f"game {game.id} has no finding {name!r}. " + (f"It has:{known}" if known else "It has none."))


def _contents(
    reader: Reader,
    keeper: Scorekeeper,
    records: Sequence[Record],
    phrases: Phrases,
    focus: Finding | None,
    ply: int | None,
) -> dict[str, Any]:
    game, moments = keeper.ledger, timeline(records)
    losses = reader.losses(game.id)
    lost = [Span(each.from_ms / 1000, each.to_ms / 1000) for each in losses if each.breaks_replay]
    incidents = _chosen(game, Incidents(GameLedger.of(game.id, records), moments, lost, phrases), focus, ply)
    examined = [each.finding for each in incidents if each.finding is not None]
    findings = [each for each in game.findings.values() if each.kind not in background.FAULT_KINDS]
    table = official.of_game(reader, game.id)
    states = [each for each in records if isinstance(each, State)]
    began = game.moves[0].at if game.moves else records[0].t if records else None
    return {
        "game": game,
        "board": split_game_id(game.id)[0],
        "pairing": table and table.pairing,
        "outcome": table.outcome if table else game.outcome,
        "device": next((each for each in reversed(states) if each.driver), states[-1] if states else None),
        "began": began,
        "whole_game": focus is None and ply is None,
        "incidents": incidents,
        "findings": findings,
        "raised": {each.id: each.t for each in reversed(records) if isinstance(each, Finding)},
        "first_position": game.start is not None
        and game.start.fen != chess.STARTING_FEN
        and drawing.diagram(game.start.fen, phrases.gettext("The position from which the game began")),
        "guessed": [move_label(each, phrases.language) for each in game.moves if each.guessed],
        "standing": {each.id for each in game.standing_rulings()},
        "rows": background.move_rows(
            keeper.sheet(), moments, {each.ply for each in findings if each.id in game.alerted}
        ),
        "last_position": game.fen and drawing.diagram(game.fen, phrases.gettext("The last position on record")),
        "faults": background.faults(records, losses, reader.notes("clock-jump"), phrases),
        "regimes": background.regimes(records, phrases),
        "limits": background.sensing_limits(records, examined),
        "say": phrases,
        "time": partial(_time_of_day, reader.utc),
        "utc": reader.utc,
        "date": _date_and_time,
        "zone": _zone(datetime.now(UTC) if began is None else reader.utc(began)),
        "made": datetime.now(UTC),
    }


def _chosen(game: GameLedger, incidents: Incidents, focus: Finding | None, ply: int | None) -> list[IncidentSection]:
    if focus is not None:
        return [incidents.of(focus.ply, focus)]
    findings = [each for each in game.findings.values() if each.kind not in background.FAULT_KINDS]
    if ply is not None:
        at_ply = [incidents.of(ply, each) for each in findings if each.ply == ply][:MAX_INCIDENTS]
        now = incidents.of(ply)  # after a take-back, the findings are about another move than the one that stands
        return at_ply if any(each.turn.played == now.turn.played for each in at_ply) else [*at_ply, now]
    ruled = {each.finding for each in game.rulings.values()}
    weighty = [each for each in findings if each.id in game.alerted or each.muted or each.id in ruled]
    return [incidents.of(each.ply, each) for each in weighty[:MAX_INCIDENTS]]


def _time_of_day(utc: Callable[[float], datetime], t: float) -> str:
    return f"{utc(t).astimezone():%H:%M:%S.%f}"[:-4]


def _date_and_time(moment: datetime) -> str:
    """On this computer's clock, which is the one that the players knew, and in UTC."""
    local = moment.astimezone()
    in_utc = f"{moment:%Y-%m-%d %H:%M} UTC"
    return f"{local:%Y-%m-%d %H:%M} ({in_utc})" if local.utcoffset() else in_utc


def _zone(moment: datetime) -> str:
    offset = f"{moment.astimezone():%z}"
    return "UTC" if offset == "+0000" else f"UTC{offset[:3]}:{offset[3:]}"


@cache
def _environment(language: Language) -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Control codes could reverse or hide the text around a name.
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    environment.globals.update(
        _=translations("report", language).gettext,
        language=language,
        version=__version__,
        wording=wording,
        clock_text=clock_text,
        move_label=partial(move_label, language=language),
        piece_letter=lambda piece: "" if piece in "Pp" else local_san(piece.upper(), language),
        piece_definitions=drawing.PIECE_DEFINITIONS,
        chart_width=drawing.CHART_WIDTH,
        max_rows=MAX_LIST_ROWS,
    )
    return environment
