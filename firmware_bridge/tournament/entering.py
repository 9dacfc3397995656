"""What an arbiter's entry for one table changes: a result, a repair, or the withdrawal of either."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.model.inputs import AnyScore, Color, Pairing, Termination
from firmware_bridge.tournament import seating
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.model import PlanChange, RoundKey, Section, TableAction, TableEntry
from firmware_bridge.tournament.official import Official
from firmware_bridge.tournament.plan import Plan
from firmware_bridge.tournament.sheet import checked_name
from firmware_bridge.wording.language import N_

MOST_LEGS = 50
_Name = Annotated[str, msgspec.Meta(max_length=200)]


class StaleError(EventError):
    """The author of a request had not seen what it would override."""


def new_id() -> str:
    return uuid.uuid4().hex[:16]


class TableRequest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    section: _Name
    table: _Name
    action: TableAction = "result"
    to: _Name = ""
    """The other table, or the spare board."""
    round: _Name | None = None
    """By default the live one."""
    leg: int | None = None
    """By default the table's last game."""
    id: Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9._:-]{1,64}\Z")] = msgspec.field(default_factory=new_id)
    """Sending the same id again changes nothing."""
    revision: _Name | None = None
    """The table's revision that the author saw."""
    arbiter: Annotated[str, msgspec.Meta(max_length=80)] = ""
    note: Annotated[str, msgspec.Meta(max_length=2000)] = ""
    score: AnyScore | None = None
    termination: Termination | None = None
    game: _Name | None = None
    player: Color | None = None
    name: _Name = ""
    reverse: bool = False
    corrects: _Name | None = None


def round_of(plan: Plan, asked: TableRequest) -> RoundKey:
    section = plan.section(asked.section)
    if asked.round is not None:
        return RoundKey(section.name, asked.round)
    if section.live is None:
        raise EventError(N_("“{section}” has not started a round."), section=section.name)
    return RoundKey(section.name, section.live.round)


def pairing_at(plan: Plan, round: RoundKey, table: str, leg: int | None = None) -> Pairing:
    for pairing in reversed(plan.standing(*round)):
        if pairing.table == table and leg in (None, pairing.leg):
            return pairing
    raise EventError(N_("Round {round} has no table {table}."), round=round.round, table=table)


def concerned(plan: Plan, asked: TableRequest) -> list[str]:
    """The pairings whose records an entry needs. A withdrawal does not name the other table of a swap."""
    pairings = plan.standing(*round_of(plan, asked))
    return [each.id for each in pairings if asked.action == "withdraw" or each.table in (asked.table, asked.to)]


def revision_of(plan: Plan, record: Official) -> str:
    return record.revision(len(plan.entries_of(record.pairing.id)))


@dataclass(frozen=True)
class Entering:
    """`records` are those of the pairings `concerned`."""

    plan: Plan
    boards: seating.Boards
    records: Mapping[str, Official]
    asked: TableRequest
    now: float

    def change(self, holder_of: Callable[[str], Pairing | None]) -> PlanChange:
        """Raises EventError. An entry that would change nothing gives an empty change."""
        asked = self.asked
        if asked.revision not in (None, revision_of(self.plan, self._record)):
            raise StaleError(N_("Table {table} has changed since you looked. Nothing was entered."), table=asked.table)
        match asked.action:
            case "result":
                return self._result()
            case "swap-colors":
                return self._entry()
            case "swap-tables":
                return self._swap(self._other_table())
            case "edit-name":
                return self._edit_name()
            case "adopt-game":
                return self._adopt(holder_of)
            case "move-game":
                return self._move()
            case "add-game":
                return self._add_game()
            case "withdraw":
                return self._withdraw()

    @property
    def _pairing(self) -> Pairing:
        return pairing_at(self.plan, round_of(self.plan, self.asked), self.asked.table, self.asked.leg)

    @property
    def _record(self) -> Official:
        return self.records[self._pairing.id]

    @property
    def _section(self) -> Section:
        return self.plan.section(self.asked.section)

    def _other_table(self) -> Pairing:
        return pairing_at(self.plan, RoundKey.of(self._pairing), self.asked.to)

    def _entry(self, section: Section | None = None, **fields: Any) -> PlanChange:
        asked = self.asked
        entry = TableEntry(asked.id, asked.action, self._pairing.id, self.now, asked.arbiter, asked.note)
        return PlanChange(() if section is None else (section,), entries=(replace(entry, **fields),))

    def _result(self) -> PlanChange:
        if self.asked.score is None:
            raise EventError(N_("Say what the result is."))
        return self._entry(score=self.asked.score, termination=self.asked.termination, game=self._game_to_end())

    def _game_to_end(self) -> str | None:
        """Pieces that only stand ready are not ended once their board has been promised to other players."""
        record = self._record
        if record.game is not None:
            return record.game.id
        for game in record.counted[-1:]:
            posting = self.plan.postings.get(split_game_id(game.id)[0])
            if posting is not None and posting.pairing.id == record.pairing.id:
                return game.id
        return None

    def _swap(self, other: Pairing) -> PlanChange:
        """Each pair gets the moves that were put down to the other. A forfeit has none, and stays with its players."""
        if other.id == self._pairing.id:
            return PlanChange()
        gives = tuple((game.id, to) for game, to in self._exchanged(other))
        return self._entry(self._changed_places(other), gives=gives, other=other.id)

    def _swap_back(self, swap: TableEntry) -> PlanChange:
        """Games begun since go to the other pair too. One that the swap only brought along is nobody's again."""
        both = swap.pairing, swap.other or ""
        for each in (entry for id in both for entry in self.plan.entries_of(id)):
            if each.action == "swap-tables" and self.plan.stands(each) and each.t > swap.t:
                raise EventError(N_("One of these tables has been swapped again since. Withdraw that first."))
        other = self.records.get(both[both[0] == self._pairing.id])
        if other is None:
            return self._entry(corrects=swap.id)
        later = [(game, to) for game, to in self._exchanged(other.pairing) if game.id not in dict(swap.gives)]
        gives = tuple((game.id, to if game.moves[0].at >= swap.t else "") for game, to in later)
        return self._entry(self._changed_places(other.pairing), gives=gives, other=other.pairing.id, corrects=swap.id)

    def _exchanged(self, other: Pairing) -> list[tuple[GameLedger, str]]:
        pairs = (self._pairing.id, other.id), (other.id, self._pairing.id)
        return [(game, to) for source, to in pairs for game in self.records[source].counted if game.moves]

    def _changed_places(self, other: Pairing) -> Section | None:
        if not self.plan.is_live(other):
            return None
        return seating.swap_seats(self.plan, self._section, self._pairing.table, other.table)

    def _edit_name(self) -> PlanChange:
        if self.asked.player is None:
            raise EventError(N_("Say which player is meant."))
        stands = self.plan.pairings[self._pairing.id]
        player = stands.imported.white if (self.asked.player == "white") != stands.swapped else stands.imported.black
        return self._entry(pairing=stands.imported.id, was=player.name, name=checked_name(self.asked.name))

    def _adopt(self, holder_of: Callable[[str], Pairing | None]) -> PlanChange:
        record, id = self._record, self.asked.game
        if id not in (*record.fixture.games, *record.fixture.aside):
            game = seating.board_at(self.plan, self._section, self.asked.table, self.boards).game
            if id not in (None, game.id):
                raise StaleError(N_("Another game has begun on this board. Nothing was entered."))
            if game.start is None:
                return PlanChange()
            _keep_anothers_result(game, holder_of(game.id), record.pairing)
            id = game.id
        if record.counted and record.counted[-1].id == id:
            return PlanChange()
        return self._entry(gives=((id, record.pairing.id),))

    def _move(self) -> PlanChange:
        record, section, asked = self._record, self._section, self.asked
        source = seating.board_at(self.plan, section, asked.table, self.boards).name
        if source == asked.to:
            return PlanChange()
        if record.outcome is not None or not self.plan.is_live(record.pairing):
            raise EventError(N_("The game of table {table} is over."), table=asked.table)
        transfer = seating.transfer_of(record, asked.arbiter)
        moved = seating.move_game(self.plan, section, asked.table, asked.to, self.boards, transfer)
        return self._entry(moved, was=source, name=asked.to)

    def _add_game(self) -> PlanChange:
        last = pairing_at(self.plan, RoundKey.of(self._pairing), self.asked.table)
        if last.leg >= MOST_LEGS:
            raise EventError(N_("A table can have up to {limit} games in a round."), limit=MOST_LEGS)
        section = seating.forget_games(self._section, last.table) if self.plan.is_live(last) else None
        first = self.plan.pairings[last.id].imported.id
        return self._entry(section, pairing=first, other=new_id(), reverse=self.asked.reverse)

    def _withdraw(self) -> PlanChange:
        record, id = self._record, self.asked.corrects
        entry = next((each for each in self.plan.entries_of(record.pairing.id) if each.id == id), None)
        if any(each.entry == id for each in record.entered):
            on_board = next((game.id for game in record.counted if id in game.rulings), None)
            return self._entry(corrects=id, game=on_board or (entry and entry.game))
        if entry is None or not can_be_withdrawn(self.plan, entry):
            raise StaleError(N_("That entry does not stand, or cannot be withdrawn. Nothing was entered."))
        if entry.action == "swap-tables":
            return self._swap_back(entry)
        if entry.action == "add-game" and (added := self.records.get(entry.other or "")) and not added.is_blank:
            raise EventError(N_("That game has moves or a result, so it stays."))
        return self._entry(pairing=entry.pairing, corrects=id)


def can_be_withdrawn(plan: Plan, repair: TableEntry) -> bool:
    """A game that was moved is moved back instead, since the pieces must follow it."""
    return plan.stands(repair) and repair.action not in ("result", "withdraw", "move-game")


def _keep_anothers_result(game: GameLedger, holder: Pairing | None, taker: Pairing) -> None:
    if holder is not None and holder.id != taker.id and game.entered_results():
        message = N_("The game on this board has the result of round {round}, table {table}. Withdraw that first.")
        raise EventError(message, round=holder.round, table=holder.table)
