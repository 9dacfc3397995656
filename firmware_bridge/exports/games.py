"""PGN of recorded games, with a word on whatever had to be left out, and findings on request."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from firmware_bridge.exports import pgn
from firmware_bridge.exports.notation import move_label
from firmware_bridge.exports.official import read_fixtures, read_record
from firmware_bridge.exports.phrases import Phrases
from firmware_bridge.exports.scoresheet import Scorekeeper, TimedGame, combine
from firmware_bridge.exports.selection import played_on, read_game, select
from firmware_bridge.journal import Reader
from firmware_bridge.journal.outages import behind_warning
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.records import Claim, Clock, Finding, Game, Move, Paired, Result, Retract, Ruled, State
from firmware_bridge.tournament.fixtures import Fixture
from firmware_bridge.tournament.official import Official, fold
from firmware_bridge.wording.language import Language

_TYPES = (Game, Move, Retract, Clock, State, Result, Paired, Finding, Claim, Ruled)


class Exported(NamedTuple):
    game: str
    text: str
    omission: str
    """What was left out, if anything. The text says so too."""


def game_pgn(data: Path, game_id: str, findings: bool = False, language: Language = "en") -> str:
    with Reader(data) as reader:
        return pgn.join(each.text for each in export(reader, [fixture_of(reader, game_id)], findings, language))


def round_pgn(
    data: Path, round: str | None = None, section: str | None = None, findings: bool = False, language: Language = "en"
) -> str:
    """With neither round nor section, every game but analysis."""
    with Reader(data) as reader:
        return pgn.join(each.text for each in export(reader, select(reader, round, section), findings, language))


def fixture_of(reader: Reader, game: str) -> Fixture:
    """The game's pairing. Its official record, unless another game counts for it."""
    read_game(reader, game, [Game])
    fixture = read_fixtures(reader).of_game(game)
    counts = read_record(reader, fixture).game
    if fixture.pairing is None:
        return fixture
    return fixture._replace(listed=True) if counts is None or counts.id == game else fixture.ending_with(game)


def export(reader: Reader, fixtures: Iterable[Fixture], findings: bool, language: Language) -> Iterator[Exported]:
    phrases, behind = Phrases(language), behind_warning(reader.folder, language)
    for fixture in fixtures:
        scored = {game: Scorekeeper.of(game, reader.game_records(game, _TYPES)) for game in fixture.games}
        record, sheet = _scored(fixture, scored)
        if not record.is_listed:
            continue
        comments: dict[int, list[str]] = {}
        omission = ""
        if sheet is not None:
            comments = _findings(record.counted, sheet, phrases) if findings else {}
            if omission := _omission(sheet, phrases):
                comments.setdefault(len(sheet.legal_prefix()), []).append(omission)
        if behind:
            comments.setdefault(len(sheet.legal_prefix()) if sheet else 0, []).append(behind)
        text = pgn.game_text(record, sheet, played_on(reader, sheet), comments)
        yield Exported(record.game.id if record.game else "", text, omission)


def _scored(fixture: Fixture, keepers: Mapping[str, Scorekeeper]) -> tuple[Official, TimedGame | None]:
    record = fold(fixture, lambda game: keepers[game].ledger)
    return record, combine(keepers[game.id].sheet() for game in record.counted)


def _omission(sheet: TimedGame, phrases: Phrases) -> str:
    _ = phrases.gettext
    sentences = []
    if labels := [move_label(each.move, phrases.language) for each in sheet.plies[len(sheet.legal_prefix()) :]]:
        sentences.append(_("Left out: the illegal move {move}.").format(move=labels[0]))
    if labels[1:]:
        sentences.append(_("So are the moves after it: {moves}.").format(moves=" ".join(labels[1:])))
    if sheet.broken:
        sentences.append(_("Later moves are left out: the journal lost a move that they follow from."))
    return " ".join(sentences)


def _findings(ledgers: Sequence[GameLedger], sheet: TimedGame, phrases: Phrases) -> dict[int, list[str]]:
    """Each finding goes after the move at fault, or after the last that is written."""
    comments: dict[int, list[str]] = {}
    legal = len(sheet.legal_prefix())
    for ledger in ledgers:
        # A game that went on from a position on another board counts its plies afresh.
        offset = next(
            (index - ply.move.ply + 1 for index, ply in enumerate(sheet.plies) if ply.move.game == ledger.id), 0
        )
        for finding in ledger.findings.values():
            comments.setdefault(max(0, min(finding.ply + offset, legal)), []).append(_remark(ledger, finding, phrases))
    return comments


def _remark(ledger: GameLedger, finding: Finding, phrases: Phrases) -> str:
    _ = phrases.gettext
    grade = _("Alert") if finding.id in ledger.alerted else _("No alert")
    rulings = [phrases.signed_ruling(each).rstrip(".") + "." for each in ledger.standing_rulings(finding.id)]
    return " ".join([f"{grade} ({finding.id}, {finding.kind}).", phrases.finding(finding), *rulings])
