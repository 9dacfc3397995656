"""Pairings as a table of text: CSV in its dialects, with whatever a spreadsheet leaves round it."""

import csv
import io
import re
from collections.abc import Iterator

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.columns import Columns, is_header, read_header
from firmware_bridge.tournament.sheet import RawPairing, fold, tidy
from firmware_bridge.wording.language import N_

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 50

_ROUND_TITLE = re.compile(
    r"\b(?:round|ronda)\W{0,3}([0-9]+)\b|\b([0-9]+)(?:\.?[ªa]|st|nd|rd|th|\.) (?:round|ronda)\b", re.I
)
_TITLE = re.compile(r"[WA]?[GIFCN]M|W?M[IFCN]F?|GMF", re.IGNORECASE)
_RULE = re.compile(r"[-=_:+ ]*")


def read(text: str) -> Iterator[RawPairing]:
    lines = text.split("\n")
    start, delimiter = _find_header(lines)
    round = next(filter(None, map(_round_in_title, reversed(lines[:start]))), "")
    header: list[str] = []
    columns: Columns = {}
    for line, cells in _records(lines, start, delimiter):
        filled = [cell for cell in cells if not _RULE.fullmatch(cell)]
        if not filled or (filled[0].startswith("#") and len(filled) == 1):
            continue
        if not header or cells == header:  # printed lists repeat it on each page
            header, columns = cells, read_header(cells, line)
        elif len(filled) == 1 and not _names_a_bye(cells, columns):
            round = _round_in_title(filled[0]) or round
            _refuse_unsplit(filled[0], line)
        else:
            _check_width(cells, header, lines[line - 1], line)
            yield _draft(line, cells, columns, round)


def _find_header(lines: list[str]) -> tuple[int, str]:
    for index, line in enumerate(lines[:MAX_TITLE_LINES]):
        rows = {each: _cells(line[:4000], each) for each in DELIMITERS if each in line}
        if fitting := [each for each, cells in rows.items() if is_header(cells)]:
            return index, max(fitting, key=lambda each: len(rows[each]))
    first = next((number for number, line in enumerate(lines, 1) if line.strip()), None)
    if first is None:
        raise EventError(N_("The file holds no pairings."))
    message = N_(
        "No row of headings names White and Black. The file must be PGN, or CSV headed like board,white,black."
    )
    raise EventError(message, first)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _records(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO("\n".join([*lines[start:], delimiter])), delimiter=delimiter, skipinitialspace=True)
    line = start + 1
    unclosed = N_("A quotation mark opens here and does not close in its cell.")
    try:
        for cells in reader:
            if any(delimiter in cell and "\n" in cell for cell in cells):  # it has swallowed the rows below
                raise EventError(unclosed, line)
            yield line, [tidy(re.sub(r'^="(.*)"$', r"\1", cell)) for cell in cells]  # Excel's way to keep text as text
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise EventError(unclosed, line) from error


def _round_in_title(text: str) -> str:
    found = _ROUND_TITLE.search(text)
    return "" if found is None else found[1] or found[2]


def _names_a_bye(cells: list[str], columns: Columns) -> bool:
    """Whether a row's only text is a player's name. In the first column it is taken for a title or a footer."""
    return any(
        cells[index : index + 1] not in ([], [""])
        for key in ("white_name", "black_name")
        if (index := columns.get(key))
    )


def _refuse_unsplit(text: str, line: int) -> None:
    if re.match(rf"[0-9.]+ ?([{DELIMITERS}]).+\1", text):
        raise EventError(N_("This row is not separated as the headings are."), line)


def _check_width(cells: list[str], header: list[str], text: str, line: int) -> None:
    """A comma in a name pushes the rest of its row to the right, and perhaps only empty cells over the edge."""
    headed = max(index for index, heading in enumerate(header, 1) if heading)
    has_bare_comma = re.search(r"[^\W\d], \w", re.sub('"[^"]*"', "", text)) and not re.search("[;\t|]", text)
    if any(cells[headed:]) or (len(cells) > len(header) and has_bare_comma):
        message = N_("This row has {found} cells under {expected} headings. Put names with a comma in quotation marks.")
        raise EventError(message, line, found=len(cells), expected=headed)


def _draft(line: int, cells: list[str], columns: Columns, round: str) -> RawPairing:
    values = {key: cells[index] if index < len(cells) else "" for key, index in columns.items()}
    values["round"] = values.get("round") or round
    for color in ("white", "black"):
        parts = [values.get(f"{color}_{part}", "") for part in ("last", "first", "name")]
        values[color] = ", ".join(filter(None, [parts[0], parts[1] or parts[2]])) if parts[0] else parts[2]
        if fold(values[color]).isdigit() and values[color] != "0":
            raise EventError(N_("“{value}” stands where a player's name should."), line, value=values[color])
        if _TITLE.fullmatch(values.get(f"{color}_untitled", "")):
            values.setdefault(f"{color}_title", values[f"{color}_untitled"])
    return RawPairing(line, values)
