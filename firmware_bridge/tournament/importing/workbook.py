"""Pairings from xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from collections import Counter
from datetime import date
from itertools import pairwise

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing import grid
from firmware_bridge.tournament.importing.choices import Choices
from firmware_bridge.tournament.importing.listing import MAX_COLUMNS, MAX_ROWS, CellRow, Listing, RawPairing, too_many
from firmware_bridge.tournament.importing.players import is_bye
from firmware_bridge.tournament.importing.titles import Titles
from firmware_bridge.tournament.sheet import Caution, tidy
from firmware_bridge.wording.language import N_

MAX_UNPACKED_BYTES = 40 * 1024 * 1024

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNREADABLE = N_("This is a document, or a workbook that is damaged, vast or locked. Save the pairings again.")


def recognises(file: bytes) -> bool:
    return file.startswith((_ZIP, _OLE))


def read(file: bytes, choices: Choices) -> Listing:
    """Every sheet that has headings is read. Those that share a round are sections, called as their tabs are."""
    sheets = _sheets(_unpacked(file) if file.startswith(_ZIP) else file)
    headed = {name: rows for name, rows in sheets.items() if grid.find_header(rows) is not None}
    listing = Listing("workbook")
    by_sheet: dict[str, list[RawPairing]] = {}
    for name, rows in (headed or sheets).items():
        titles, before = Titles(), len(listing.pairings)
        titles.take(re.sub(r"(?i)^r ?(?=[0-9]+$)", "Round ", name), may_name_event=False)
        grid.read(rows, listing, choices, titles)
        by_sheet[name] = listing.pairings[before:]
        _check_gaps(by_sheet[name], listing)
    parts = [{(each.get("section"), each.get("round")) for each in pairings} for pairings in by_sheet.values()]
    shared = any(count > 1 for count in Counter(part for own in parts for part in own).values())
    if shared or len({round == "" for own in parts for _, round in own}) > 1:
        for name, pairings in by_sheet.items():
            for each in pairings:
                each.values["section"] = name
    return listing


def _unpacked(file: bytes) -> bytes:
    """The same archive with nothing compressed, so that no part can turn out larger than it said."""
    plain = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as packed, zipfile.ZipFile(plain, "w") as archive:
            if sum(part.file_size for part in packed.infolist()) > MAX_UNPACKED_BYTES:
                message = N_("The workbook unpacks to more than {limit} MB. Save the pairings alone in a new one.")
                raise EventError(message, limit=MAX_UNPACKED_BYTES >> 20)
            for name in dict.fromkeys(packed.namelist()):
                with packed.open(name) as part:
                    content = part.read(MAX_UNPACKED_BYTES)
                # Calamine gives a cell such as #N/A as empty, which would read as a bye. As text it gets its warning.
                archive.writestr(name, content.replace(b' t="e"', b' t="str"') if name.endswith(".xml") else content)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise EventError(_UNREADABLE) from error
    return plain.getvalue()


def _sheets(file: bytes) -> dict[str, list[CellRow]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets: dict[str, list[CellRow]] = {}
    room = MAX_ROWS
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file))
        for about in book.sheets_metadata:
            if (about.typ, about.visible) != (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                continue
            cells = book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
            for line, values in enumerate(cells, 1):
                if any(values) and any(texts := list(map(_text, values[:MAX_COLUMNS]))):
                    if (room := room - 1) < 0:
                        raise too_many(line)
                    sheets.setdefault(tidy(about.name), []).append(CellRow(line, texts))
    except CalamineError as error:
        raise EventError(_UNREADABLE) from error
    return sheets


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return f"{value:%Y-%m-%d}" if isinstance(value, date) else tidy(str(value))


def _check_gaps(pairings: list[RawPairing], listing: Listing) -> None:
    """In xls and ods a failed formula reads as an empty cell. Byes come last, so one above a game is doubted."""
    for each, below in pairwise(pairings):
        names = [each.get("white"), each.get("black")]
        game_follows = each.get("round") == below.get("round") and not any(
            map(is_bye, map(below.get, ("white", "black")))
        )
        if "" in names and each.get("table") and game_follows and not each.get("match"):
            message = N_("Table {table} lacks a name, so it is left out. Look for a formula that has failed.")
            listing.warnings.append(Caution(each.line, "spreadsheet-error", message, {"table": each.get("table")}))
