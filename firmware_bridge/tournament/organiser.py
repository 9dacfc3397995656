"""The event's one face: what the console asks, and what it may change."""

import asyncio
import contextlib
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Self

import msgspec
from msgspec.structs import replace

from firmware_bridge.hall import Hall, PendingError, UnknownBoardError
from firmware_bridge.journal import Reader
from firmware_bridge.tournament import readiness, seating
from firmware_bridge.tournament.converge import Converger, Outcome
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing import Choices, read_apart
from firmware_bridge.tournament.merging import Preview, merge
from firmware_bridge.tournament.model import Mutes, PlanChange, Round, Section, Terms, natural
from firmware_bridge.tournament.plan import Plan
from firmware_bridge.tournament.readiness import Readiness
from firmware_bridge.tournament.sheet import Sheet, checked_name
from firmware_bridge.wording.language import N_, Language

TOPIC = "event"


class Organiser:
    """Sections, rounds and pairings of one hall. Use it as `async with Organiser(hall) as organiser`.

    A change raises EventError if it is refused, and then nothing has changed. It raises PendingError if it stands but
    is not yet on disk, or has not yet reached every board; it then takes effect without being sent again.
    """

    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._plan = Plan()
        self._converger = Converger(hall, self._plan)
        self._exits = contextlib.AsyncExitStack()
        self.revision = 0
        """Grows with every change, so that a page can tell when to look again."""

    async def __aenter__(self) -> Self:
        self._plan.apply(*await asyncio.to_thread(self._read_changes))
        self._exits.callback(self._hall.subscribe(self._converger.notice))
        self._exits.callback(asyncio.create_task(self._converger.follow()).cancel)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exits.aclose()

    def _read_changes(self) -> list[PlanChange]:
        with Reader(self._hall.data) as reader:
            return [msgspec.convert(note.content, PlanChange) for note in reader.notes(TOPIC)]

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

    async def save_section(self, name: str, terms: Terms | None = None) -> Section:
        """Make a section, or change how it plays."""
        name = checked_name(name)
        section = self._plan.sections.get(name, Section(name))
        section = replace(section, terms=terms or section.terms)
        await self._save(section)
        return section

    async def remove_section(self, name: str) -> None:
        """Its boards become spares. Games that were played keep their names."""
        await self._commit(PlanChange(removed=(self._plan.section(name).name,)))

    async def mute_section(self, name: str, mutes: Mutes) -> None:
        await self._save(replace(self._plan.section(name), mutes=mutes))

    async def mute_board(self, board: str, mutes: Mutes) -> None:
        if board not in self._hall.boards:
            raise UnknownBoardError(board)
        await self._commit(PlanChange(mutes={board: mutes}))

    async def assign(self, section: str, boards_by_table: Mapping[str, str | None]) -> None:
        """Stand boards on tables; None clears a table, and others stay. A board may be one not yet connected."""
        await self._save(seating.assign(self._plan, self._plan.section(section), boards_by_table))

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
        await self._commit(change)
        return preview

    async def _merge(self, name: str, sheet: Sheet, round: str | None) -> tuple[Preview, PlanChange]:
        return merge(self._plan, self._plan.section(name), sheet, round, self._hall.boards)

    async def start_round(self, section: str, round: str, adopt: bool = False) -> None:
        """Give each pairing its board's first game from now. With `adopt`, unpaired games under way count too."""
        now = self._hall.now_ms() / 1000
        await self._save(seating.start(self._plan, self._plan.section(section), round, now, self._hall.boards, adopt))

    async def swap_tables(self, section: str, first: str, second: str) -> None:
        """Two pairs sat at each other's boards: exchange the names for this round, and leave the moves."""
        await self._save(seating.swap_tables(self._plan, self._plan.section(section), first, second, self._hall.boards))

    async def swap_colors(self, section: str, table: str) -> None:
        """The two players sat on each other's side."""
        await self._commit(seating.swap_colors(self._plan, self._plan.section(section), table))

    async def adopt_game(self, section: str, table: str) -> None:
        """The game now on the table's board is the pairing's: it began early, or after a false start."""
        await self._save(seating.adopt_game(self._plan, self._plan.section(section), table, self._hall.boards))

    async def move_game(self, section: str, table: str, spare: str, arbiter: str = "") -> None:
        """Carry the table's game, with its moves, to a spare board, which stays on that table."""
        before = self._plan.section(section)
        outcome = await self._save(seating.move_game(self._plan, before, table, spare, self._hall.boards, arbiter))
        for refusal in outcome.refused:
            await self._save(before)
            raise EventError(N_("Board {board} did not take the game: {cause}"), board=spare, cause=refusal.detail)

    async def _save(self, section: Section) -> Outcome:
        return await self._commit(PlanChange(sections=(section,)))

    async def _commit(self, change: PlanChange) -> Outcome:
        """The note goes first, so that no crash leaves a board with a command that the plan does not explain."""
        self._plan.apply(change)
        self.revision += 1
        return await asyncio.shield(self._carry_out(change))  # a browser that goes away must not leave it half done

    async def _carry_out(self, change: PlanChange) -> Outcome:
        try:
            await self._hall.note(TOPIC, msgspec.to_builtins(change))
        finally:
            outcome = await self._converger.settle(tuple(self._plan.managed))
        if outcome.pending:
            raise PendingError(f"not yet recorded for {len(outcome.pending)} boards")
        return outcome
