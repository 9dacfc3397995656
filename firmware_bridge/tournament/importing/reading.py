"""Which format a file is in, and the steps that all formats share."""

import re
from itertools import accumulate, pairwise

from firmware_bridge.text import Decoded, decode
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing import (
    checks,
    csv_file,
    grid,
    numbering,
    pgn_file,
    swiss_manager,
    trf_file,
    vega,
    web_page,
    workbook,
)
from firmware_bridge.tournament.importing.choices import Choices
from firmware_bridge.tournament.importing.dates import pgn_date
from firmware_bridge.tournament.importing.listing import Listing, RawPairing
from firmware_bridge.tournament.importing.players import is_allocated_bye, is_bye, known, player
from firmware_bridge.tournament.sheet import Bye, Caution, Sheet, SheetRow
from firmware_bridge.wording.language import N_

MAX_FILE_BYTES = 4 * 1024 * 1024

_LINE_ENDS = re.compile(r"\r+\n?")


def read_pairings(file: bytes, encoding: str | None = None, choices: Choices | None = None) -> Sheet:
    """Raises EventError, with the line and the cause, for a file that is unreadable or could mean two things."""
    if len(file) > MAX_FILE_BYTES:
        raise EventError(N_("The file is larger than {limit} MB."), limit=MAX_FILE_BYTES // 2**20)
    choices = choices or Choices()
    files = [file[start:end] for start, end in pairwise([0, *accumulate(choices.sizes[:-1]), len(file)])]
    if not any(map(workbook.recognises, files)):
        texts = [_text_of(each, encoding) for each in files]
        encoding = next((each.encoding for each in texts if not each.text.isascii()), texts[0].encoding)
        listing = _read_text("\n".join(each.text for each in texts), encoding, choices)
    elif len(files) == 1:
        encoding, listing = "", workbook.read(file, choices)
    else:
        raise EventError(N_("Choose a workbook alone, without other files."))
    return _sheet(listing, encoding, choices)


def _text_of(file: bytes, encoding: str | None) -> Decoded:
    if file.startswith(b"%PDF"):
        raise EventError(N_("This is a PDF, which is made for printing. Save the pairings as a workbook or as text."))
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise EventError(N_("“{encoding}” is not the name of an encoding."), encoding=encoding) from error
    text, encoding = decode(web_page.out_of_archive(file), encoding)
    text = _LINE_ENDS.sub(lambda ends: "\n" if ends[0][-1] == "\n" else "\n" * len(ends[0]), text)
    text = text.replace("\ufeff", "").rstrip("\x1a\0")
    if "\0" in text:
        message = N_("This is not a text file, or its encoding must be chosen.")
        raise EventError(message, text.count("\n", 0, text.index("\0")) + 1)
    return Decoded(text, encoding)


def _read_text(text: str, encoding: str, choices: Choices) -> Listing:
    if web_page.recognises(text):
        listing, rows = Listing("html"), web_page.rows(text)
    elif pgn_file.recognises(text):
        return pgn_file.read(text)
    elif vega.recognises(text):
        return vega.read(text)
    elif trf_file.recognises(text):
        return trf_file.read(text, encoding)
    else:
        listing, rows = Listing("csv"), csv_file.rows(text)
        if swiss_manager.recognises(rows) and grid.find_header(rows) is None:
            return swiss_manager.read(rows)
    grid.read(rows, listing, choices)
    return listing


def _sheet(listing: Listing, encoding: str, choices: Choices) -> Sheet:
    numbering.split_rounds(listing.pairings)
    games, byes = [], []
    for raw in listing.pairings:
        if choices.reverse:
            raw.swap_colors()
        present = [color for color in ("white", "black") if not is_bye(raw.get(color))]
        if len(present) == 2:
            games.append(raw)
        elif present:
            allocated = is_allocated_bye(raw.get("black" if present == ["white"] else "white"))
            byes.append(Bye(raw.line, raw.get("section"), raw.get("round"), player(raw, present[0]), allocated))
    if not games:
        raise EventError(N_("The file holds no pairings."))
    numbering.number_tables(games, listing)
    rows = tuple(map(_row, games))
    checks.refuse_repeats(rows)
    warnings = (*listing.warnings, *checks.warnings(rows, byes))
    notes = (*listing.notes, *_dropped_date(games))
    history = listing.next_round, listing.sources
    return Sheet(listing.format, encoding, rows, tuple(byes), warnings, notes, *history, listing.sample, choices.part)


def _row(raw: RawPairing) -> SheetRow:
    event, site, day, control = (known(raw.get(key)) for key in ("event", "site", "date", "time_control"))
    place = raw.get("section"), raw.get("round"), raw.get("table")
    return SheetRow(raw.line, *place, player(raw, "white"), player(raw, "black"), event, site, pgn_date(day), control)


def _dropped_date(games: list[RawPairing]) -> list[Caution]:
    message = N_("The date “{date}” is not clear, so the games get the day on which they are played.")
    unclear = (raw for raw in games if known(day := raw.get("date")) and "?" not in day and not pgn_date(day))
    return [Caution(raw.line, "date", message, {"date": raw.get("date")}) for raw in unclear][:1]
