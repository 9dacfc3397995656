"""The event's one face: what the console asks, and what it may change."""

import asyncio
import contextlib
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Self, get_args

import msgspec
from msgspec.structs import replace

from firmware_bridge.hall import BacklogError, Hall, PendingError, UnknownBoardError
from firmware_bridge.journal import Reader
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.model.inputs import Ruling, Score
from firmware_bridge.tournament import readiness, seating
from firmware_bridge.tournament.book import RecordBook
from firmware_bridge.tournament.converge import Converger, Delivery
from firmware_bridge.tournament.entering import Entering, TableRequest, concerned
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing import Choices, read_apart
from firmware_bridge.tournament.merging import Preview, merge, rounds_touched
from firmware_bridge.tournament.model import Mutes, PlanChange, Round, RoundKey, Section, TableEntry, Terms, natural
from firmware_bridge.tournament.official import Official
from firmware_bridge.tournament.plan import TOPIC, Plan, read_changes
from firmware_bridge.tournament.readiness import Readiness
from firmware_bridge.tournament.sheet import Sheet, checked_name
from firmware_bridge.wording.language import N_, Language


class Organiser:
    """Sections, rounds and pairings of one hall. Use it as `async with Organiser(hall) as organiser`.

    A change raises EventError if it is refused, and then nothing has changed. It raises PendingError if it stands but
    is not yet on disk, or has not yet reached every board; it then takes effect without being sent again.
    """

    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._plan = Plan()
        self.book = RecordBook(hall, self._plan)
        self._converger = Converger(hall, self._plan, self.book)
        self._exits = contextlib.AsyncExitStack()
        self.revision = 0
        """Grows with every change, so that a page can tell when to look again."""

    async def __aenter__(self) -> Self:
        self._plan.apply(*await asyncio.to_thread(self._read_changes))
        self._exits.callback(self._hall.subscribe(self.book.take))
        self._exits.callback(self._hall.subscribe(self._converger.notice))
        self._exits.callback(asyncio.create_task(self._converger.follow()).cancel)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exits.aclose()

    def _read_changes(self) -> list[PlanChange]:
        with Reader(self._hall.data) as reader:
            return read_changes(reader)

    @property
    def plan(self) -> Plan:
        """To be read, and not changed."""
        return self._plan

    def sections(self) -> list[Section]:
        return sorted(self._plan.sections.values(), key=lambda section: natural(section.name))

    def rounds(self, section: str) -> list[Round]:
        rounds = self._plan.rounds.get(self._plan.section(section).name, {})
        return sorted(rounds.values(), key=lambda round: natural(round.name))

    def place(self, board: str) -> tuple[str, str] | None:
        """The section and the table on which the board stands."""
        place = self._plan.places.get(board)
        return None if place is None else (place[0].name, place[1])

    def board_mutes(self, board: str) -> Mutes:
        """The board's own mutes. Its section's apply as well."""
        return self._plan.mutes.get(board, Mutes())

    def readiness(
        self, section: str | None = None, round: str | None = None, language: Language = "en"
    ) -> Iterator[Readiness]:
        """One section's tables, by default with its live or else first round; or every section's, and the spares.

        Rows are judged as they are taken, so that a caller can let the referees run between them.
        """
        if section is None:
            sections = [self.readiness(each.name, None, language) for each in self.sections()]
            return chain(*sections, readiness.of_spares(self._hall, self._plan, language))
        chosen = self._plan.section(section)
        name = round or (chosen.live.round if chosen.live else None)
        pairings = self._plan.round(section, name) if name else next(iter(self.rounds(section)), None)
        return readiness.of_section(self._hall, self._plan, chosen, pairings, language)

    async def records(self, section: str, round: str | None = None) -> dict[str, Official]:
        """The official record of each table of a round, by default the live one. By pairing id, in order of table."""

        def wanted() -> list[str]:
            live = self._plan.section(section).live
            name = round or (live and live.round)
            return [each.id for each in self._plan.standing(section, name)] if name else []

        return await self.book.records(wanted)

    async def save_section(
        self, name: str, terms: Terms | None = None, new: bool = False, rename: str | None = None
    ) -> Section:
        """Make a section, or change its name or how it plays. With `new`, it must not exist yet."""
        name = checked_name(name)
        called = name if rename is None else checked_name(rename)
        others = [each for each in self._plan.sections if new or each != name]
        if (new or called != name) and called.casefold() in map(str.casefold, others):
            raise EventError(N_("There is a section called “{section}” already."), section=called)
        section = self._plan.section(name) if called != name else self._plan.sections.get(name, Section(name))
        section = replace(section, name=called, terms=terms or section.terms)
        await self._commit(PlanChange((section,), renamed={name: called} if called != name else {}))
        return section

    async def remove_section(self, name: str) -> None:
        """Its boards become spares. Games that were played keep their names."""
        await self._commit(PlanChange(removed=(self._plan.section(name).name,)))

    async def remove_round(self, section: str, round: str) -> None:
        """Only one with no move and no result, so that no game is left without its round."""
        for record in (await self.records(section, round)).values():
            if not record.is_blank:
                message = N_("Table {table} of round {round} has moves or a result, so the round stays.")
                raise EventError(message, table=record.pairing.table, round=round)
        its = self._plan.section(section)
        ended = (replace(its, live=None),) if its.live and its.live.round == round else ()
        await self._commit(PlanChange(ended, removed_rounds=(RoundKey(section, round),)))

    async def mute_section(self, name: str, mutes: Mutes) -> None:
        await self._commit(PlanChange((replace(self._plan.section(name), mutes=mutes),)))

    async def mute_board(self, board: str, mutes: Mutes) -> None:
        if board not in self._hall.boards:
            raise UnknownBoardError(board)
        await self._commit(PlanChange(mutes={board: mutes}))

    async def assign(
        self, section: str, boards_by_table: Mapping[str, str | None], borrow: bool = False, arbiter: str = ""
    ) -> None:
        """Stand boards on tables; None clears a table, and others stay. A board may be one not yet connected."""
        records, plan, boards = await self.records(section), self._plan, self._hall.boards
        assigned = seating.assign(plan, plan.section(section), boards_by_table, borrow)
        holders = seating.borrowed(plan, assigned, boards_by_table, boards)
        change = seating.carry_games(plan, assigned, boards, records, self._now, arbiter)
        await self._move(replace(change, holders=holders))

    async def assign_in_order(self, section: str) -> None:
        """Give the spare boards to the tables that have none, both in the order of their names."""
        await self.assign(section, seating.in_order(self._plan, self._plan.section(section), self._hall.boards))

    async def preview(
        self,
        section: str,
        file: bytes,
        round: str | None = None,
        encoding: str | None = None,
        choices: Choices | None = None,
    ) -> Preview:
        """What `import_pairings` would do. `round` is needed if the file names none, and picks one if it has many."""
        return (await self._merge(section, await read_apart(file, encoding, choices), round))[0]

    async def import_pairings(
        self,
        section: str,
        file: bytes,
        round: str | None = None,
        encoding: str | None = None,
        choices: Choices | None = None,
    ) -> Preview:
        """Replace the pairings of the file's rounds. In a live round, games stay on their boards with their moves."""
        preview, change = await self._merge(section, await read_apart(file, encoding, choices), round)
        await self._commit(replace(seating.keep_games_on_boards(self._plan, change), renames_past_games=True))
        return preview

    async def _merge(self, name: str, sheet: Sheet, round: str | None) -> tuple[Preview, PlanChange]:
        touched = rounds_touched(sheet, round)

        def wanted() -> list[str]:
            return [each.id for old in self.rounds(name) if old.name in touched for each in old.pairings]

        begun = {id: each.pairing for id, each in (await self.book.records(wanted)).items() if not each.is_blank}
        return merge(self._plan, self._plan.section(name), sheet, round, self._hall.boards, begun)

    async def start_round(self, section: str, round: str, adopt: bool = False) -> None:
        """Give each pairing that has no game its board's next. With `adopt`, unpaired games under way count too."""
        chosen = self._plan.section(section)
        await self._commit(seating.start(self._plan, chosen, round, self._now, self._hall.boards, adopt))

    async def enter(self, asked: TableRequest) -> None:
        """A result or a repair for one table, or its withdrawal."""
        plan, fixtures = self._plan, await self.book.fixtures()
        records = await self.book.records(lambda: concerned(plan, asked))
        if asked.id in plan.entries:
            await self._commit(PlanChange())  # so that it is not confirmed before it is on disk
        else:
            await self._move(Entering(plan, self._hall.boards, records, asked, self._now).change(fixtures.pairing_of))

    @property
    def _now(self) -> float:
        return self._hall.now_ms() / 1000

    async def _move(self, change: PlanChange) -> None:
        """Commit a change that may carry a game to another board, and take it back if that board refuses the game."""
        before = tuple(self._plan.section(each.name) for each in change.sections)
        for refusal in (await self._commit(change)).refused:
            await self._commit(PlanChange(before))
            message = N_("Board {board} did not take the game: {cause}")
            raise EventError(message, board=refusal.board, cause=refusal.detail)

    async def _commit(self, change: PlanChange) -> Delivery:
        """The note goes first, so that no crash leaves a board with a command that the plan does not explain."""
        self._plan.apply(change)
        self.revision += 1
        return await asyncio.shield(self._carry_out(change))  # a browser that goes away must not leave it half done

    async def _carry_out(self, change: PlanChange) -> Delivery:
        try:
            await self._hall.note(TOPIC, msgspec.to_builtins(change))
        finally:
            for entry in change.entries:
                await self._pass_on(entry)
            delivery = await self._converger.settle(self._boards_concerned(change))
        if delivery.pending:
            raise PendingError(f"not yet recorded for {len(delivery.pending)} boards")
        return delivery

    def _boards_concerned(self, change: PlanChange) -> list[str]:
        """Results come in by the hundred, and each concerns one board."""
        if not change.entries or any(each.action != "result" for each in change.entries):
            return list(self._plan.managed)
        pairings = {each.pairing for each in change.entries}
        return [board for board, each in self._plan.postings.items() if each.pairing.id in pairings]

    async def _pass_on(self, entry: TableEntry) -> None:
        """Tell the board of a result or its withdrawal. The entry stands whether or not the board is in reach."""
        if entry.game is None:
            return
        usual = next((each for each in get_args(Score) if each == entry.score), None)
        ruling = Ruling(
            0,
            entry.id,
            "result" if entry.action == "result" else "withdraw",
            entry.arbiter,
            entry.note,
            entry.game,
            result=usual,
            corrects=entry.corrects,
            score=None if usual else entry.score,
            termination=entry.termination,
        )
        with contextlib.suppress(PendingError, BacklogError, UnknownBoardError):
            await self._hall.submit(split_game_id(entry.game)[0], ruling)
