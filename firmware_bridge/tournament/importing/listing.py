"""What the reader of each format finds, still as text."""

from dataclasses import dataclass, field

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.model import Source
from firmware_bridge.tournament.sheet import Caution, ColumnSample, FileFormat
from firmware_bridge.wording.language import N_

MAX_PAIRINGS = 20_000
MAX_VALUE_CHARS = 255  # the PGN standard's limit for a tag
MAX_ROWS = 2 * MAX_PAIRINGS  # with titles and headings
MAX_COLUMNS = 100


@dataclass(slots=True)
class RawPairing:
    """One game or bye. Keys are `round`, `table`, `white`, `white_rating` and so on."""

    line: int
    values: dict[str, str]

    def get(self, key: str) -> str:
        return self.values.get(key, "")

    def swap_colors(self) -> None:
        other = {"white": "black", "black": "white"}
        self.values = {other.get(key[:5], key[:5]) + key[5:]: value for key, value in self.values.items()}


@dataclass(slots=True)
class CellRow:
    """A row of a table that has something in it."""

    line: int
    cells: list[str]
    comma_separated: bool = False
    """A comma in a name may then have pushed the rest of the row to the right."""
    bare_comma: bool = False
    """One comma has a space after it, as in a name, and the others have none."""
    white_on_left: bool | None = None
    """Where a page marks the colours."""

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""


@dataclass
class Listing:
    format: FileFormat
    pairings: list[RawPairing] = field(default_factory=list)
    warnings: list[Caution] = field(default_factory=list)
    notes: list[Caution] = field(default_factory=list)
    next_round: str | None = None
    sources: dict[str, Source] = field(default_factory=dict)
    sample: ColumnSample | None = None

    def add(self, line: int, values: dict[str, str]) -> RawPairing:
        if len(self.pairings) == MAX_PAIRINGS:
            raise too_many(line)
        if max(map(len, values.values())) > MAX_VALUE_CHARS:
            raise EventError(N_("A value is longer than {limit} characters."), line, limit=MAX_VALUE_CHARS)
        self.pairings.append(RawPairing(line, values))
        return self.pairings[-1]

    def find_next_round(self, finished: dict[str, list[bool]]) -> None:
        """From each round's games in order. One postponed game does not make its round the next."""
        waiting = [round for round, games in finished.items() if sum(games) * 2 <= len(games)]
        unfinished = [round for round, games in finished.items() if not all(games)]
        self.next_round = waiting[0] if waiting else next(reversed(finished), None)
        if self.next_round is not None and self.next_round not in unfinished:
            message = N_("Round {round} has all its results already. Pair the next round, and save the file again.")
            line = self.pairings[0].line
            self.warnings.append(Caution(line, "played", message, {"round": self.next_round}, self.next_round))


def too_many(line: int) -> EventError:
    return EventError(N_("The file holds more than {limit} pairings."), line, limit=MAX_PAIRINGS)
