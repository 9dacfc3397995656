"""Changes, added up: the event as it should be, and what that asks of each board."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from firmware_bridge.journal import Reader
from firmware_bridge.model.inputs import Pairing, Regime
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.model import (
    ALL_KINDS,
    Mutes,
    PlanChange,
    Round,
    RoundKey,
    Seat,
    Section,
    TableEntry,
    natural,
)
from firmware_bridge.tournament.repairs import Repaired, keeps_its_colors, repaired
from firmware_bridge.wording.language import N_

TOPIC = "event"
"""Of the journal's notes, each a PlanChange."""


def read_changes(reader: Reader) -> list[PlanChange]:
    return [msgspec.convert(note.content, PlanChange) for note in reader.notes(TOPIC)]


@dataclass(frozen=True, slots=True)
class Posting:
    """A pairing of a live round, as given to its board: its `table` is the one at which the players really sit."""

    pairing: Pairing
    since: float
    seat: Seat


class Plan:
    def __init__(self) -> None:
        self.sections: dict[str, Section] = {}
        self.rounds: dict[str, dict[str, Round]] = {}
        """By section and name, as they were imported."""
        self.pairings: dict[str, Repaired] = {}
        """By id, as they stand. One that has been removed stays as it last stood, for the games that it had."""
        self.entries: dict[str, TableEntry] = {}
        self.started: dict[RoundKey, None] = {}
        """The rounds that have been live, but for those that were started by mistake and gone back on."""
        self.seats: dict[RoundKey, dict[str, Seat]] = {}
        """Where the tables of a round sat when it was last live."""
        self.mutes: dict[str, Mutes] = {}
        self.managed: set[str] = set()
        """Boards that were ever given a table or a mute. Others may be some other console's, and are left alone."""
        self.places: dict[str, tuple[Section, str]] = {}
        """By board, the section and the table on which it stands."""
        self.postings: dict[str, Posting] = {}
        self._standing: dict[RoundKey, tuple[Pairing, ...]] = {}
        self._stale: set[RoundKey] = set()
        self._entries_about: dict[str, list[TableEntry]] = {}
        """By the id of a pairing or of a game."""
        self._spent: set[str] = set()
        """Entries that were withdrawn, or that a later import made needless."""
        self._deferred: dict[RoundKey, Round] = {}
        """Imports that take effect only if their round is started again."""
        self._holders: dict[str, str] = {}
        self.renamed: dict[str, str] = {}
        """By each name that a section has had, the one that it has now."""
        self._first_names: dict[str, str] = {}

    def apply(self, *changes: PlanChange) -> None:
        for change in changes:
            self._remove(change)
            for old, new in change.renamed.items():
                self._rename(old, new)
            for section in change.sections:
                self._file_section(section)
            for round in change.rounds:
                key, live = RoundKey(round.section, round.name), self.sections[round.section].live
                if key in self.started and live and live.round != round.name and not change.renames_past_games:
                    self._deferred[key] = round
                else:
                    self._file_round(round)
            for entry in change.entries:
                self._file_entry(entry)
            self._holders.update(change.holders)
            self.mutes.update(change.mutes)
            self.managed.update(change.mutes)
        self._repair()
        self.places = {}
        for section in self.sections.values():
            for table, board in section.tables.items():
                if board not in self.places or self._holders.get(board) == section.name:
                    self.places[board] = section, table
        self.postings = {}
        for section in self.sections.values():
            self._post(section)

    def _remove(self, change: PlanChange) -> None:
        whole = [RoundKey(section, round) for section in change.removed for round in self.rounds.get(section, ())]
        for key in (*change.removed_rounds, *whole):
            self._repair()
            del self.rounds[key.section][key.round], self._standing[key]
            self.started.pop(key, None)
            self.seats.pop(key, None)
        for name in change.removed:
            self.sections.pop(name, None)

    def _rename(self, old: str, new: str) -> None:
        self._repair()
        self.sections[new] = replace(self.sections.pop(old), name=new)
        for round in self.rounds.pop(old, {}).values():
            del self._standing[RoundKey(old, round.name)]
            pairings = tuple(replace(each, section=new) for each in round.pairings)
            self._file_round(replace(round, section=new, pairings=pairings))

        def moved(key: RoundKey) -> RoundKey:
            return key._replace(section=new) if key.section == old else key

        self.started = dict.fromkeys(map(moved, self.started))
        self.seats = {moved(key): seats for key, seats in self.seats.items()}
        for id, each in self.pairings.items():
            if each.pairing.section == old:
                self.pairings[id] = each._replace(pairing=replace(each.pairing, section=new))
        self._first_names[new] = self._first_names.pop(old, old)
        self._holders = {board: new if name == old else name for board, name in self._holders.items()}
        self.renamed = {was: new if name == old else name for was, name in self.renamed.items()} | {old: new}

    def _file_section(self, section: Section) -> None:
        left = self.sections.get(section.name, section).live
        self.sections[section.name] = section
        self.managed.update(section.tables.values())
        if section.live is not None:
            live = RoundKey(section.name, section.live.round)
            if left is not None and natural(left.round) > natural(live.round):
                self.started.pop(RoundKey(section.name, left.round), None)
            self.started[live], self.seats[live] = None, section.live.seats
            if live in self._deferred:
                self._file_round(self._deferred[live])

    def _file_round(self, round: Round) -> None:
        self._repair()
        for new in round.pairings:
            swaps = [each.id for each in self.entries_of(new.id) if each.action == "swap-colors"]
            if swaps and not keeps_its_colors(self.pairings[new.id].imported, new):
                self._spent.update(swaps)
        self.rounds.setdefault(round.section, {})[round.name] = round
        self._stale.add(key := RoundKey(round.section, round.name))
        self._deferred.pop(key, None)

    def _file_entry(self, entry: TableEntry) -> None:
        if entry.pairing not in self.pairings:
            self._repair()
        self.entries[entry.id] = entry
        if entry.corrects is not None:
            self._spent.add(entry.corrects)
        for id in {entry.pairing, entry.other, *(game for game, _ in entry.gives)}:
            if id is not None:
                self._entries_about.setdefault(id, []).append(entry)
        key = RoundKey.of(self.pairings[entry.pairing].pairing)
        if entry.action != "result" and key in self._standing:
            self._stale.add(key)

    def _repair(self) -> None:
        while self._stale:
            key = self._stale.pop()
            rows = list(repaired(self.rounds[key.section][key.round].pairings, self._in_effect))
            self.pairings.update((each.pairing.id, each) for each in rows)
            self._standing[key] = tuple(each.pairing for each in rows)

    def _in_effect(self, pairing: str) -> list[TableEntry]:
        return [each for each in self.entries_of(pairing) if each.pairing == pairing and self.stands(each)]

    def _post(self, section: Section) -> None:
        if section.live is None:
            return
        for pairing in self.standing(section.name, section.live.round):  # of a table's games, the last
            if board := self.board_of(section, pairing.table):
                table = self.places[board][1] if board in self.places else pairing.table
                seated = pairing if table == pairing.table else replace(pairing, table=table)
                added = [each.t for each in self.entries_of(pairing.id) if each.action == "add-game"]
                since = max([section.live.since, *added]) if pairing.leg > 1 else section.live.since
                self.postings[board] = Posting(seated, since, section.seat(pairing.table))

    def section(self, name: str) -> Section:
        if name not in self.sections:
            raise EventError(N_("There is no section “{section}”."), section=name)
        return self.sections[name]

    def current_name(self, section: str) -> str:
        """What a section that may have been renamed is called now."""
        return section if section in self.sections else self.renamed.get(section, section)

    def first_name(self, section: str) -> str:
        return self._first_names.get(section, section)

    def round(self, section: str, name: str) -> Round:
        rounds = self.rounds.get(self.section(section).name, {})
        if name not in rounds:
            raise EventError(N_("“{section}” has no pairings for round {round}."), section=section, round=name)
        return rounds[name]

    def standing(self, section: str, round: str) -> tuple[Pairing, ...]:
        """A round's pairings with their repairs, by table."""
        return self._standing[RoundKey(section, self.round(section, round).name)]

    def entries_of(self, id: str) -> Sequence[TableEntry]:
        """All that concern a pairing, or give a game to one. Oldest first."""
        return self._entries_about.get(id, ())

    def stands(self, entry: TableEntry) -> bool:
        return entry.id not in self._spent

    def board_of(self, section: Section, table: str) -> str | None:
        """The board for the table's game of the live round, unless another section has it on loan."""
        board = section.board_of(table)
        return None if board in self.places and self.places[board or ""][0].name != section.name else board

    def postings_on(self, boards: Iterable[str]) -> list[Posting]:
        return [self.postings[board] for board in boards if board in self.postings]

    def is_live(self, pairing: Pairing) -> bool:
        section = self.sections.get(self.current_name(pairing.section))
        return section is not None and section.live is not None and section.live.round == pairing.round

    def regime(self, board: str) -> Regime:
        section = self.places[board][0] if board in self.places else Section("")
        own, terms = self.mutes.get(board, Mutes()), section.terms
        muted = tuple(kind for kind in ALL_KINDS if own.covers(kind) or section.mutes.covers(kind))
        return Regime(section.name, terms.rules, terms.play, terms.manner, terms.chess960, muted, terms.alerts)
