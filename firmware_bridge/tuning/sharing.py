"""Incidents as traces with their verdicts, fit to send to strangers.

Whatever can hold typed text is built anew from the fields that are known to hold none, so a field that is added later
stays out until somebody has looked at it.
"""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from firmware_bridge.errors import InputError
from firmware_bridge.journal import Raw, Reader
from firmware_bridge.journal.game_replay import standalone_inputs
from firmware_bridge.model.ids import game_of, on_board
from firmware_bridge.model.inputs import Input, Pair, Pairing, Player, Regime, Regulate, Ruling
from firmware_bridge.traces import LIVE_HEADER, format_input
from firmware_bridge.tuning.verdicts import RuledFinding, RuledGame, ruled_games
from firmware_bridge.wording.language import Language, translations
from firmware_bridge_drivers.readings import Described, Gap

_BOARD = "1"


def incident_archive(data: Path, section: str | None = None, language: Language = "en") -> tuple[bytes, int]:
    """A zip file with a trace for each game that has a verdict, and how many those are. Raises InputError if none."""
    content, count = io.BytesIO(), 0
    with Reader(data) as reader, zipfile.ZipFile(content, "w") as archive:
        for count, game in enumerate(ruled_games(reader, section), 1):
            undated = zipfile.ZipInfo(f"incident-{count:04}.trace")
            archive.writestr(undated, "".join(f"{line}\n" for line in _trace(game)), zipfile.ZIP_DEFLATED)
    if not count:
        _ = translations("tuning", language).gettext
        raise InputError(_("No arbiter has upheld or dismissed a finding yet, so there is nothing to send."))
    return content.getvalue(), count


def _trace(game: RuledGame) -> Iterator[str]:
    yield "# Firmware Bridge: one game's readings and rulings, without names."
    yield from map(_verdict_line, game.verdicts())
    yield LIVE_HEADER
    inputs = [each for each in standalone_inputs(game.records, game.inputs) if not isinstance(each, Raw)]
    start_ms, latest_ms = inputs[0].t_ms if inputs else 0, 0
    # An entry that was refused may hold anything, and did nothing.
    accepted = [each.id for each in game.ledger.rulings.values() if each.refusal is None and each.action != "message"]
    aliases = {id: f"r{number}" for number, id in enumerate(accepted, 1)}
    for each in inputs:
        if not isinstance(each, Ruling) or each.id in aliases:
            latest_ms = max(latest_ms, each.t_ms - start_ms)
            yield format_input(replace(_nameless(each, aliases), t_ms=latest_ms))


def _verdict_line(verdict: RuledFinding) -> str:
    finding = verdict.finding
    facts = [f"ply {finding.ply}", finding.kind, finding.article, finding.player]
    facts.append("alert" if finding.id in verdict.game.ledger.alerted else "no alert")
    outcome = "upheld" if verdict.upheld else "dismissed"
    return f"# Verdict: {outcome} ({verdict.ruled.action}) on {', '.join(filter(None, facts))}"


def _nameless(given: Input, aliases: dict[str, str]) -> Input:
    match given:
        case Ruling():
            return _nameless_ruling(given, aliases)
        case Pair():
            pairing = given.pairing and Pairing("pairing", "", "", "", Player("White"), Player("Black"))
            return Pair(given.t_ms, pairing, given.adopt, given.counts, given.played_in and f"{_BOARD}.g0")
        case Regulate(regime=terms):
            regime = Regime("", terms.rules, terms.play, terms.manner, terms.chess960, terms.muted, terms.alerts)
            return Regulate(given.t_ms, regime)
        case Described():
            return Described(given.t_ms, given.driver, capabilities=given.capabilities)
        case Gap():
            return Gap(given.t_ms, given.cause)
    return given


def _nameless_ruling(given: Ruling, aliases: dict[str, str]) -> Ruling:
    """Only what the action reads: the other fields were never checked, and could hold any text."""
    corrects_moves = given.action == "correct-moves"
    return Ruling(
        given.t_ms,
        aliases[given.id],
        given.action,
        game=_renamed(given.game),
        finding=_renamed(given.finding),
        ply=given.ply,
        player=given.player,
        seconds=given.seconds,
        moves=given.moves if corrects_moves else (),
        fen=given.fen if corrects_moves else None,
        result=given.result,
        corrects=aliases.get(given.corrects or ""),
        touched=given.touched if given.action == "uphold" else (),
        score=given.score,
        termination=given.termination,
    )


def _renamed(id: str | None) -> str | None:
    """A board's name is typed text too."""
    return on_board(_BOARD, id) if id and game_of(id) else None
