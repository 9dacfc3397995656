"""Rows of cells from a saved web page, such as those of Chess-Results and Vega.

A page may be one long line, so a row's line is its place among the headings and rows that are read.
"""

import email
import re
from collections.abc import Iterator
from typing import Any

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.grid import find_header
from firmware_bridge.tournament.importing.listing import MAX_COLUMNS, MAX_ROWS, CellRow, too_many
from firmware_bridge.tournament.sheet import tidy
from firmware_bridge.wording.language import N_

_START = re.compile(r"\s*<(?:!|\?|html|head|body|meta|table|div|h[1-6]|p\b|style|center)", re.IGNORECASE)
_ARCHIVE = re.compile(rb"(?:From: <Saved by|MIME-Version:)")
_HEADINGS = ("title", "h1", "h2", "h3", "h4", "h5", "h6")
_SITE = re.compile(r"^Chess-Results Server \S+ - ", re.IGNORECASE)
_WHITE_MARK, _BLACK_MARK = "FarbewT", "FarbesT"  # the classes of the small squares beside Chess-Results' team players

_NO_TABLE = N_("This page has no table. Save the page that lists the round's boards.")

_Element = Any


def recognises(text: str) -> bool:
    return _START.match(text) is not None


def out_of_archive(file: bytes) -> bytes:
    """The page itself, if the browser saved it as a single file with its pictures."""
    if _ARCHIVE.match(file):
        for part in email.message_from_bytes(file).walk():
            if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes):
                return page
    return file


def rows(text: str) -> list[CellRow]:
    """The headings, and the tables of pairings. If no table is plainly one, the longest stands for them."""
    from lxml import etree, html

    page = etree.fromstring(text.encode(), html.HTMLParser(encoding="utf-8", remove_comments=True))
    if page is None:
        raise EventError(_NO_TABLE)
    etree.strip_elements(page, "script", "style", "select", with_tail=False)
    etree.strip_tags(page, "b", "i", "u", "em", "font", "mark", "wbr")  # these do not part words
    tables = {table: list(_rows_of(table)) for table in page.iter("table")}
    if boards := page.find_class("player-stat-row"):
        tables[boards[0]] = list(_vega_team_rows(boards))
    if not tables:
        raise EventError(_NO_TABLE)
    wanted = {table for table, own in tables.items() if find_header(own) is not None}
    wanted = wanted or {max(tables, key=lambda table: len(tables[table]))}
    found: list[CellRow] = []
    for element in page.iter("table", "div", *_HEADINGS):
        if element.tag in _HEADINGS and (title := _SITE.sub("", _text(element))):
            found.append(CellRow(0, [title]))
        elif element in wanted:
            found += tables[element]
    if len(found) > MAX_ROWS:
        raise too_many(MAX_ROWS)
    for line, row in enumerate(found, 1):
        row.line = line
    return found


def _rows_of(table: _Element) -> Iterator[CellRow]:
    """Only its own: on a team's page each name is a small table inside the cell."""
    yield from (CellRow(0, [_text(caption)]) for caption in table.iterchildren("caption"))
    covered: dict[int, int] = {}  # by column, the last row that a tall cell reaches
    for number, row in enumerate(table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")):
        cells: list[str] = []
        for cell in row.iterchildren("td", "th"):
            while covered.get(len(cells), -1) >= number:
                cells.append("")
            if len(cells) >= MAX_COLUMNS:
                break
            width = _span(cell, "colspan")
            covered |= dict.fromkeys(range(len(cells), len(cells) + width), number + _span(cell, "rowspan") - 1)
            cells += [_text(cell)] + [""] * (width - 1)
        marks = [kind for each in row.iter("div") if (kind := each.get("class")) in (_WHITE_MARK, _BLACK_MARK)]
        if any(cells):
            yield CellRow(0, cells, white_on_left=marks[0] == _WHITE_MARK if len(marks) == 2 else None)


def _vega_team_rows(boards: list[_Element]) -> Iterator[CellRow]:
    """Vega lays a match out in boxes: for each player a name, a rating, and a score shaded by colour."""
    yield CellRow(0, ["Board", "White", "Rating", "Black", "Rating"])
    for board in boards:
        scores = board.find_class("player-score")
        sides = [[_text(each) for each in score.getparent()[:2]] for score in scores]
        if len(sides) == 2:
            cells = [board.findtext(".//strong", ""), *sides[0], *sides[1]]
            yield CellRow(0, cells, white_on_left="white" in scores[0].classes)


def _span(cell: _Element, name: str) -> int:
    span = cell.get(name, "")
    return int(span) if re.fullmatch("[1-9][0-9]?", span) else 1


def _text(element: _Element) -> str:
    return tidy(" ".join(element.itertext()))
