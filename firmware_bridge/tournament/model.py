"""What an event is made of. These structs are stored in the journal's notes, so a new field needs a default."""

import re
from typing import Literal, NamedTuple, get_args

import msgspec

from firmware_bridge.model.inputs import AnyScore, Pairing, Termination
from firmware_bridge.model.settings import Confidence, Kind, Manner, Play, Rules

ALL_KINDS: tuple[Kind, ...] = get_args(Kind)


class Mutes(msgspec.Struct, frozen=True):
    kinds: tuple[Kind, ...] = ()
    record_only: bool = False
    """Every kind is muted. `kinds` is kept for when this is lifted."""

    def covers(self, kind: Kind) -> bool:
        return self.record_only or kind in self.kinds


class Terms(msgspec.Struct, frozen=True):
    """How a section plays. None leaves the matter to the settings file."""

    rules: Rules | None = None
    play: Play | None = None
    manner: Manner | None = None
    chess960: bool | None = None
    alerts: Confidence | None = None
    """The least confidence at which a finding calls an arbiter."""


class Transfer(msgspec.Struct, frozen=True):
    """A game on its way to a spare board. `id` is that of the ruling which enters it there."""

    id: str
    fen: str
    moves: tuple[str, ...]
    arbiter: str
    source: str
    guessed: tuple[int, ...] = ()


class Seat(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where one table departs from the plan, for one round."""

    board: str | None = None
    """The board at which its players really sit."""
    game: str | None = None
    """A game that is theirs, whenever it began."""
    transfer: Transfer | None = None


class LiveRound(msgspec.Struct, frozen=True):
    """The round that a section is playing."""

    round: str
    since: float
    """When it was started, on the scale of the records' `t`."""
    seats: dict[str, Seat] = {}


class Section(msgspec.Struct, frozen=True):
    name: str
    terms: Terms = Terms()
    mutes: Mutes = Mutes()
    tables: dict[str, str] = {}
    """By table, the board that stands on it."""
    live: LiveRound | None = None

    def seat(self, table: str) -> Seat:
        return Seat() if self.live is None else self.live.seats.get(table, Seat())

    def board_of(self, table: str) -> str | None:
        """The board on which the table's game of the live round is played."""
        return self.seat(table).board or self.tables.get(table)


class Source(msgspec.Struct, frozen=True):
    """The file that a round came from, where its program wants it back with the results filled in."""

    format: Literal["trf", "swiss-manager"]
    text: str
    encoding: str


class Round(msgspec.Struct, frozen=True):
    section: str
    name: str
    pairings: tuple[Pairing, ...]
    byes: tuple[str, ...] = ()
    bye_numbers: tuple[int, ...] = ()
    """The start numbers of those whom the pairing itself left over, as against those who asked not to be paired."""
    source: Source | None = None


class RoundKey(NamedTuple):
    section: str
    round: str

    @classmethod
    def of(cls, pairing: Pairing) -> "RoundKey":
        return cls(pairing.section, pairing.round)


TableAction = Literal[
    "result", "swap-colors", "swap-tables", "edit-name", "adopt-game", "move-game", "add-game", "withdraw"
]


class TableEntry(msgspec.Struct, frozen=True, omit_defaults=True):
    """An arbiter's entry on a pairing. It needs no board, and outlives a new import of the round."""

    id: str
    action: TableAction
    pairing: str
    t: float
    arbiter: str = ""
    note: str = ""
    corrects: str | None = None
    """The entry that `withdraw` takes back: one of these, or a result that was entered on a board."""
    score: AnyScore | None = None
    termination: Termination | None = None
    game: str | None = None
    """The game to which a result or its withdrawal was passed on."""
    gives: tuple[tuple[str, str], ...] = ()
    """Games, each with the pairing that it goes to, or with nothing if it becomes nobody's."""
    other: str | None = None
    """The pairing that `swap-tables` changes places with, or that `add-game` makes."""
    reverse: bool = False
    """For `add-game`: the players change colours."""
    was: str = ""
    name: str = ""
    """For `edit-name`, the name as imported and as it should be. For `move-game`, the two boards."""


class PlanChange(msgspec.Struct, frozen=True, omit_defaults=True):
    """One note in the journal. Each part replaces what had its name, and all of them take effect or none."""

    sections: tuple[Section, ...] = ()
    rounds: tuple[Round, ...] = ()
    mutes: dict[str, Mutes] = {}
    removed: tuple[str, ...] = ()
    """Sections, with their rounds."""
    removed_rounds: tuple[RoundKey, ...] = ()
    renamed: dict[str, str] = {}
    """Sections, from their old names to their new."""
    holders: dict[str, str] = {}
    """By board, the section that has it now, where it stands on tables of several."""
    entries: tuple[TableEntry, ...] = ()
    renames_past_games: bool = False
    """False in the first release's notes, whose imports left the games of an earlier round as they were."""


def natural(name: str) -> list[tuple[int, str]]:
    """A sort key that puts table 2 before table 10."""
    return [(len(digits), digits or text) for digits, text in re.findall(r"0*([0-9]+)|([^0-9]+)", name)]
