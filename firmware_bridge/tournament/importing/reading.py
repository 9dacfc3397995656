"""From the bytes of a pairing file to a sheet. This has no effects, so a refused file changes nothing."""

import re
from collections import Counter
from datetime import date
from itertools import islice

from firmware_bridge.model.inputs import Player
from firmware_bridge.text import Decoded, decode
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing import csv_file, pgn_file
from firmware_bridge.tournament.sheet import (
    MAX_VALUE_CHARS,
    Bye,
    RawPairing,
    Sheet,
    SheetRow,
    is_bye,
    known,
    label,
    player,
)
from firmware_bridge.wording.language import N_

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_PAIRINGS = 20_000

_DOCUMENTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")  # xlsx and ods, xls, PDF
_ROUND_WORD = re.compile(r"^(?:round|ronda|rd|r)\.? ?(?=[0-9])", re.IGNORECASE)


def read_pairings(file: bytes, encoding: str | None = None) -> Sheet:
    """Raises EventError, with the line and the cause, for a file that is unreadable or could mean two things."""
    if len(file) > MAX_FILE_BYTES:
        raise EventError(N_("The file is larger than {limit} MB."), limit=MAX_FILE_BYTES // 2**20)
    if file.startswith(_DOCUMENTS):
        raise EventError(N_("This is a workbook or a document. Save the pairings as CSV or PGN."))
    text, encoding = _text_of(file, encoding)
    is_pgn = pgn_file.recognises(text)
    drafts = list(islice(pgn_file.read(text) if is_pgn else csv_file.read(text), MAX_PAIRINGS + 1))
    if len(drafts) > MAX_PAIRINGS:
        raise EventError(N_("The file holds more than {limit} pairings."), drafts[-1].line, limit=MAX_PAIRINGS)
    rows, byes = _rows(drafts)
    if not rows:
        raise EventError(N_("The file holds no pairings."))
    _refuse_repeats(rows)
    return Sheet("pgn" if is_pgn else "csv", encoding, tuple(rows), tuple(byes))


def _text_of(file: bytes, encoding: str | None) -> Decoded:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise EventError(N_("“{encoding}” is not the name of an encoding."), encoding=encoding) from error
    text, encoding = decode(file, encoding)
    text = re.sub("\r+\n?", lambda ends: "\n" if ends[0][-1] == "\n" else "\n" * len(ends[0]), text)
    text = text.replace("\ufeff", "").rstrip("\x1a\0")
    if "\0" in text:
        message = N_("This is not a text file, or its encoding must be chosen.")
        raise EventError(message, text.count("\n", 0, text.index("\0")) + 1)
    return Decoded(text, encoding)


def _rows(drafts: list[RawPairing]) -> tuple[list[SheetRow], list[Bye]]:
    games, byes = [], []
    for draft in drafts:
        if any(len(value) > MAX_VALUE_CHARS for value in draft.values.values()):
            raise EventError(N_("A value is longer than {limit} characters."), draft.line, limit=MAX_VALUE_CHARS)
        names = [name for color in ("white", "black") if not is_bye(name := draft.values.get(color, ""))]
        if len(names) == 2:
            games.append(draft)
        else:
            byes += [Bye(_round(draft)[0], name) for name in names]
    _require_all_or_none(games, [_round(game)[0] for game in games], N_("This pairing has no round, and others do."))
    return [_row(game, table) for game, table in zip(games, _tables(games), strict=True)], byes


def _row(draft: RawPairing, table: str) -> SheetRow:
    section, event, site, day, control = (
        known(draft.values.get(key, "")) for key in ("section", "event", "site", "date", "time_control")
    )
    white, black = player(draft, "white"), player(draft, "black")
    return SheetRow(draft.line, section, _round(draft)[0], table, white, black, event, site, _date(day), control)


def _round(draft: RawPairing) -> tuple[str, str]:
    """The round, and what follows its dot: `3.12` is table or match 12 of round 3."""
    round, _, rest = label(_ROUND_WORD.sub("", known(draft.values.get("round", "")))).partition(".")
    return label(known(round)), label(known(rest))


def _tables(games: list[RawPairing]) -> list[str]:
    """From the table, else the round's second part, else the order. A team round has `match.board`."""
    rounds = [(game.values.get("section", ""), _round(game)[0]) for game in games]
    boards = [label(known(game.values.get("table", ""))) for game in games]
    matches = [label(known(game.values.get("match", ""))) or _round(game)[1] for game in games]
    matches_of_board = Counter((round, board) for round, board, _ in set(zip(rounds, boards, matches, strict=True)))
    team_rounds = {round for (round, _), count in matches_of_board.items() if count > 1}
    tables = []
    for game, round, match, board in zip(games, rounds, matches, boards, strict=True):
        in_match = match and board and (round in team_rounds or "match" in game.values) and "." not in match + board
        tables.append(f"{match}.{board}" if in_match else board or match)
    _require_all_or_none(games, tables, N_("This pairing has no table, and others do."))
    counted: Counter[tuple[str, str]] = Counter()
    for index, round in enumerate(rounds):
        counted[round] += 1
        tables[index] = tables[index] or str(counted[round])
    return tables


def _require_all_or_none(games: list[RawPairing], values: list[str], message: str) -> None:
    if any(values) and not all(values):
        raise EventError(message, games[values.index("")].line)


def _date(text: str) -> str:
    """As PGN writes it. A day and month that could be either way round are dropped: the journal knows the day."""
    found = re.match(r"([0-9]{1,4})[-./]([0-9]{1,2})[-./]([0-9]{1,4})(?![0-9])", text)
    if found is None:
        return ""
    first, second, third = map(int, found.groups())
    days = set()
    for year, month, day in [(first, second, third), (third, second, first), (third, first, second)]:
        try:
            days.add(date(year if year > 1000 else 0, month, day))
        except ValueError:
            continue
    return f"{days.pop():%Y.%m.%d}" if len(days) == 1 else ""


def _refuse_repeats(rows: list[SheetRow]) -> None:
    tables: dict[tuple[str, str, str], SheetRow] = {}
    pairs: dict[tuple[str, str, Player, Player], SheetRow] = {}
    for row in rows:
        if (first := tables.setdefault((row.section, row.round, row.table), row)) is not row:
            raise EventError(N_("Table {table} is on line {first} too."), row.line, table=row.table, first=first.line)
        if (first := pairs.setdefault((row.section, row.round, row.white, row.black), row)) is not row:
            raise EventError(N_("The same two players are paired on line {first}."), row.line, first=first.line)
