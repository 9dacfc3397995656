"""Pairings' official records, read from a data folder."""

from typing import NamedTuple

from firmware_bridge.errors import InputError
from firmware_bridge.journal import Reader
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.inputs import Pairing
from firmware_bridge.model.outcome import Outcome
from firmware_bridge.model.records import Paired
from firmware_bridge.tournament.fixtures import Fixture, Fixtures
from firmware_bridge.tournament.model import Round
from firmware_bridge.tournament.official import RECORD_TYPES, Official, fold
from firmware_bridge.tournament.plan import Plan, read_changes


class TableRecord(NamedTuple):
    pairing: Pairing
    """With its repairs."""
    swapped: bool
    """True if the colours are the reverse of the imported file's."""
    outcome: Outcome | None


class RoundRecord(NamedTuple):
    round: Round
    """As it was imported."""
    tables: list[TableRecord]


def read_fixtures(reader: Reader) -> Fixtures:
    plan = Plan()
    plan.apply(*read_changes(reader))
    return Fixtures(plan, (each for each in reader.records(types=[Paired]) if isinstance(each, Paired)))


def read_record(reader: Reader, fixture: Fixture) -> Official:
    return fold(fixture, lambda game: GameLedger.of(game, reader.game_records(game, RECORD_TYPES)))


def round_record(reader: Reader, section: str, round: str) -> RoundRecord:
    """Every table of a round, started or not. Raises InputError if it was never imported."""
    fixtures = read_fixtures(reader)
    if not fixtures.plan.sections:
        raise InputError(f"no pairings have been imported into {reader.folder}")
    tables = [_table(reader, fixtures, fixtures.of(each.id)) for each in fixtures.plan.standing(section, round)]
    return RoundRecord(fixtures.plan.round(section, round), tables)


def of_game(reader: Reader, game: str) -> TableRecord | None:
    """The record that a game is evidence for. None for analysis, and for a game with no pairing."""
    fixtures = read_fixtures(reader)
    fixture = fixtures.of_game(game)
    return None if fixture.pairing is None else _table(reader, fixtures, fixture)


def _table(reader: Reader, fixtures: Fixtures, fixture: Fixture) -> TableRecord:
    record = read_record(reader, fixture)
    stands = fixtures.plan.pairings.get(record.pairing.id)
    return TableRecord(record.pairing, stands is not None and stands.swapped, record.outcome)
