"""Changes, added up: the event as it should be, and what that asks of each board."""

from dataclasses import dataclass

from firmware_bridge.model.inputs import Pairing, Regime
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.model import ALL_KINDS, Mutes, PlanChange, Round, Seat, Section
from firmware_bridge.wording.language import N_


@dataclass(frozen=True, slots=True)
class Posting:
    """A pairing of a live round, as given to its board."""

    pairing: Pairing
    since: float
    seat: Seat


class Plan:
    def __init__(self) -> None:
        self.sections: dict[str, Section] = {}
        self.rounds: dict[str, dict[str, Round]] = {}
        self.mutes: dict[str, Mutes] = {}
        self.managed: set[str] = set()
        """Boards that were ever given a table or a mute. Others may be some other console's, and are left alone."""
        self.places: dict[str, tuple[Section, str]] = {}
        """By board, the section and the table on which it stands."""
        self.postings: dict[str, Posting] = {}

    def apply(self, *changes: PlanChange) -> None:
        for change in changes:
            for name in change.removed:
                self.sections.pop(name, None)
                self.rounds.pop(name, None)
            for section in change.sections:
                self.sections[section.name] = section
                self.managed.update(section.tables.values())
            for round in change.rounds:
                self.rounds.setdefault(round.section, {})[round.name] = round
            self.mutes.update(change.mutes)
            self.managed.update(change.mutes)
        self.places = {board: (each, table) for each in self.sections.values() for table, board in each.tables.items()}
        self.postings = {}
        for section in self.sections.values():
            self._post(section)

    def _post(self, section: Section) -> None:
        if section.live is None:
            return
        for pairing in self.round(section.name, section.live.round).pairings:
            if board := section.board_of(pairing.table):
                self.postings[board] = Posting(pairing, section.live.since, section.seat(pairing.table))

    def section(self, name: str) -> Section:
        if name not in self.sections:
            raise EventError(N_("There is no section “{section}”."), section=name)
        return self.sections[name]

    def round(self, section: str, name: str) -> Round:
        rounds = self.rounds.get(self.section(section).name, {})
        if name not in rounds:
            raise EventError(N_("“{section}” has no pairings for round {round}."), section=section, round=name)
        return rounds[name]

    def is_live(self, pairing: Pairing) -> bool:
        section = self.sections.get(pairing.section)
        return section is not None and section.live is not None and section.live.round == pairing.round

    def regime(self, board: str) -> Regime:
        section = self.places[board][0] if board in self.places else Section("")
        own, terms = self.mutes.get(board, Mutes()), section.terms
        muted = tuple(kind for kind in ALL_KINDS if own.covers(kind) or section.mutes.covers(kind))
        return Regime(section.name, terms.rules, terms.play, terms.manner, terms.chess960, muted)
