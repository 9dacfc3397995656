"""Pairings from rows of cells, whether they came from CSV, a workbook or a web page.

A row is a title, a row of headings or a pairing. Titles and headings may come again anywhere, and each holds for the
rows below it.
"""

import re
from collections.abc import Sequence
from itertools import islice

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.checks import GARBLED
from firmware_bridge.tournament.importing.choices import ChoiceNeededError, Choices
from firmware_bridge.tournament.importing.columns import Headings, read_header
from firmware_bridge.tournament.importing.listing import MAX_VALUE_CHARS, CellRow, Listing, RawPairing
from firmware_bridge.tournament.importing.players import name_from_cells
from firmware_bridge.tournament.importing.titles import Titles, names_a_round
from firmware_bridge.tournament.sheet import Caution, ColumnSample, SampleRow, fold, label
from firmware_bridge.wording.language import N_

MAX_TITLE_ROWS = 200
_SAMPLE_ROWS, _SAMPLE_COLUMNS, _SAMPLE_CHARS = 6, 30, 40

_RULE = re.compile(r"[-=_:+ ]*")
_UNSPLIT = re.compile(r"[0-9.]+ ?([,;\t|]).+\1")
_MERGED = ("round", "match", "section", "date", "event")
"""A spreadsheet keeps the value of a merged cell in its first row alone."""
_RESULT = re.compile(
    r".{0,2}$|.*[0-9]|bye|draw|tablas|remis|nul|patta|empate|ничья|forf|default|adj|postp|pend|tbd"
    r"|(in|not|un)play|playing|ongoing|(white|black)(wins|won)?$|win$|loss$"
)


def find_header(rows: Sequence[CellRow]) -> int | None:
    return next((at for at, row in enumerate(rows[:MAX_TITLE_ROWS]) if read_header(row.cells, row.line)), None)


def read(rows: Sequence[CellRow], listing: Listing, choices: Choices, titles: Titles | None = None) -> None:
    """Add the rows' pairings to the listing."""
    start = find_header(rows)
    sample = _sample(rows[start or 0 :])
    listing.sample = listing.sample or sample
    walk = _Walk(listing, titles or Titles())
    if choices.columns and sample:
        first_line = choices.first_line or sample.first_line
        start = sum(row.line < first_line for row in rows)
        walk.pick(Headings(dict(choices.columns)), rows[start - 1].cells if start else [])
    elif start is None and rows:
        message = N_("No row of headings names White and Black. If this is a list of pairings, choose its columns.")
        if any(GARBLED.search(cell) for row in rows[:_SAMPLE_ROWS] for cell in row.cells):
            message = N_("The headings look garbled. Choose the file's encoding.")
        raise ChoiceNeededError(message, sample.rows[0].line if sample else rows[0].line).offering(sample=sample)
    for row in rows[:start]:
        if len(filled := _filled(row)) < 3 or not choices.columns:
            walk.titles.take(", ".join(filled))
    for row in rows[start:]:
        walk.take(row)
    if walk.colors_assumed:
        message = (
            N_("The file does not show colours. The first team is taken to have Black on odd boards.")
            if choices.reverse
            else N_("The file does not show colours. The first team is taken to have White on odd boards.")
        )
        listing.notes = [Caution(None, "team-colors", message)]


def _filled(row: CellRow) -> list[str]:
    return [cell for cell in row.cells if cell and not _RULE.fullmatch(cell)]


def _sample(rows: Sequence[CellRow]) -> ColumnSample | None:
    wide = list(islice((row for row in rows if len(_filled(row)) > 1), _SAMPLE_ROWS))
    if not wide:
        return None
    numbered = (row for row in wide if len(_filled(row)) > 2 and any(fold(cell).isdigit() for cell in row.cells))
    shown = (SampleRow(row.line, tuple(cell[:_SAMPLE_CHARS] for cell in row.cells[:_SAMPLE_COLUMNS])) for row in wide)
    return ColumnSample(tuple(shown), next(numbered, wide[:2][-1]).line)


class _Walk:
    def __init__(self, listing: Listing, titles: Titles) -> None:
        self.titles = titles
        self.colors_assumed = False
        self._listing = listing
        self._header = Headings({})
        self._headings: list[str] = []
        self._picked = False
        self._last_row_was_header = False
        self._above: dict[str, str] = {}
        self._matches = 0
        """Of this round, so far."""

    def pick(self, header: Headings, headings: list[str]) -> None:
        self._header, self._headings, self._picked = header, headings, True

    def take(self, row: CellRow) -> None:
        filled = _filled(row)
        if not filled:
            return
        header = self._header_in(row)
        self._last_row_was_header = header is not None
        if header is not None:
            self._header, self._headings = header, row.cells
            self._matches += 1
            self._above.pop("match", None)
        elif self._is_title(row, filled):
            self._take_title(", ".join(filled), row.line)
        else:
            self._take_pairing(row)

    def _header_in(self, row: CellRow) -> Headings | None:
        if self._picked:
            return self._header if row.cells == self._headings else None
        if row.cell(self._header.columns.get("table"))[:1].isdigit():  # two players may be called White and Black
            return None
        return read_header(row.cells, row.line, self._header if self._last_row_was_header else None)

    def _is_title(self, row: CellRow, filled: list[str]) -> bool:
        """A name that stands alone is a bye, unless it is in the first column, where titles and footers are."""
        columns = self._header.columns
        names = [index for key, index in columns.items() if key.endswith(("_name", "_last")) and row.cell(index)]
        if len(filled) == 1 and names in ([], [0]):
            return True
        return len(names) < 2 and names_a_round(filled[0]) and not row.cell(columns.get("round"))

    def _take_title(self, text: str, line: int) -> None:
        if _UNSPLIT.match(text[:MAX_VALUE_CHARS]) and not names_a_round(text):
            raise EventError(N_("This row is not separated as the headings are."), line)
        before = self.titles.round
        self.titles.take(text, may_name_event=False)
        if self.titles.round != before:
            self._above, self._matches = {}, 0

    def _take_pairing(self, row: CellRow) -> None:
        values = {key: row.cell(index) for key, index in self._header.columns.items()}
        if row.comma_separated:
            self._check_commas(row, values.get("result", ""))
        for key in _MERGED:
            if key in values:
                self._above[key] = values[key] = values[key] or self._above.get(key, "")
        for key, value in (("round", self.titles.round), ("event", self.titles.event), ("date", self.titles.date)):
            values[key] = values.get(key) or value
        values["heading"] = self.titles.section
        raw = self._listing.add(row.line, values)
        for color in ("white", "black"):
            name_from_cells(values, color, row.line)
        if self._header.teams is not None:
            self._seat_teams(raw, self._header.teams, row.white_on_left)
        elif row.white_on_left is False:
            raw.swap_colors()

    def _seat_teams(self, raw: RawPairing, teams: tuple[str, str], white_on_left: bool | None) -> None:
        match, _, board = re.sub("[,/]", ".", label(raw.get("table"))).rpartition(".")
        raw.values |= {"match": match or str(self._matches), "table": board}
        raw.values |= {"white_team": teams[0], "black_team": teams[1]}
        if white_on_left is None:
            white_on_left = not board.endswith(tuple("02468"))
            self.colors_assumed = True
        if not white_on_left:
            raw.swap_colors()

    def _check_commas(self, row: CellRow, result: str) -> None:
        """A comma in a name pushes the rest of its row to the right, and perhaps only empty cells over the edge."""
        headed = max((index for index, heading in enumerate(self._headings, 1) if heading), default=0)
        overflows = any(row.cells[headed:]) or (row.bare_comma and len(row.cells) > len(self._headings))
        if overflows and not self._picked:
            message = N_(
                "This row has {found} cells under {expected} headings. Put names with a comma in quotation marks."
            )
            raise EventError(message, row.line, found=len(row.cells), expected=headed)
        if row.bare_comma or not _RESULT.match(fold(result)):
            message = N_("A comma seems to have split a name and shifted this row. Put the name in quotation marks.")
            self._listing.warnings.append(Caution(row.line, "shifted", message))
