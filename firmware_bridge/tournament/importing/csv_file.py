"""Rows of cells from CSV in its dialects."""

import csv
import re
from collections import Counter
from itertools import islice

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing import swiss_manager
from firmware_bridge.tournament.importing.columns import read_header
from firmware_bridge.tournament.importing.grid import MAX_TITLE_ROWS
from firmware_bridge.tournament.importing.listing import MAX_COLUMNS, MAX_ROWS, CellRow, too_many
from firmware_bridge.tournament.sheet import tidy
from firmware_bridge.wording.language import N_

_DELIMITERS = "\t;|,"  # the comma last, since names and numbers hold commas too
_KEPT_AS_TEXT = re.compile(r'^="(.*)"$')  # Excel's way
_QUOTED = re.compile('"[^"]*"')


def rows(text: str) -> list[CellRow]:
    lines = text.split("\n")
    start, delimiter = _find_header(lines)
    # Titles are split a line at a time, so that a stray quotation mark in one does not swallow the table.
    titles = (CellRow(number, _cells(line, delimiter)) for number, line in enumerate(lines[:start], 1) if line)
    found = [row for row in titles if any(row.cells)]
    reader = csv.reader(
        (each + "\n" for each in [*lines[start:], delimiter]), delimiter=delimiter, skipinitialspace=True
    )
    line = start + 1
    unclosed = N_("A quotation mark opens here and does not close in its cell.")
    try:
        for cells in reader:
            if any(cells):
                if any(delimiter in cell.partition("\n")[2] for cell in cells):  # it has swallowed the rows below
                    raise EventError(unclosed, line)
                if len(found) == MAX_ROWS:
                    raise too_many(line)
                commas = delimiter == ","
                found.append(CellRow(line, _tidied(cells), commas, commas and _has_bare_comma(lines[line - 1])))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise EventError(unclosed, line) from error
    return found


def _find_header(lines: list[str]) -> tuple[int, str]:
    """Its index and its delimiter. With none, the delimiter is the one that splits most lines alike."""
    widths: Counter[tuple[str, int]] = Counter()
    said = ((index, line) for index, line in enumerate(lines) if line.strip(_DELIMITERS + " "))
    for index, line in islice(said, MAX_TITLE_ROWS):
        splits = {each: _cells(line, each) for each in _DELIMITERS if each in line}
        fitting = [each for each, cells in splits.items() if _is_header(cells, index + 1)]
        if fitting:
            return index, max(fitting, key=lambda each: len(splits[each]))
        widths.update((each, len(cells)) for each, cells in splits.items())
    return 0, max(widths, key=lambda each: (widths[each], each[0] != ","), default=(",", 0))[0]


def _is_header(cells: list[str], line: int) -> bool:
    return read_header(cells, line) is not None or swiss_manager.is_header(cells)


def _cells(line: str, delimiter: str) -> list[str]:
    return _tidied(next(csv.reader([line[:4000]], delimiter=delimiter, skipinitialspace=True)))


def _tidied(cells: list[str]) -> list[str]:
    return [cell and tidy(_KEPT_AS_TEXT.sub(r"\1", cell)) for cell in cells[:MAX_COLUMNS]]


def _has_bare_comma(line: str) -> bool:
    bare = _QUOTED.sub('""', line)
    return re.search(r"[^\W\d], [^\W\d]", bare) is not None and re.search(r",[^\s,]", bare) is not None
