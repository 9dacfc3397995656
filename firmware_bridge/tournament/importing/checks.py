"""What cannot be right in a file's pairings, and what probably is not."""

import re
from collections.abc import Iterator, Sequence

from firmware_bridge.model.inputs import Player
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.players import is_spreadsheet_error
from firmware_bridge.tournament.sheet import Bye, Caution, SheetRow, fold
from firmware_bridge.wording.language import N_

# Read as Windows-1252, Cyrillic is a run of accented letters ("Àðäåí"), and UTF-8's "ñ" is "Ã±".
GARBLED = re.compile(r"[À-ÿ]{4}|[ÃÐÑ][¡-¿€-™]|\w[³¹¿£¥]|[³£¥¯]\w|\ufffd|\?\?\?")


def refuse_repeats(rows: Sequence[SheetRow]) -> None:
    tables: dict[tuple[str, str, str], SheetRow] = {}
    pairs: dict[tuple[str, str, Player, Player], SheetRow] = {}
    for row in rows:
        if (first := tables.setdefault((row.section, row.round, row.table), row)) is not row:
            raise EventError(N_("Table {table} is on line {first} too."), row.line, table=row.table, first=first.line)
        first = pairs.setdefault((row.section, row.round, row.white, row.black), row)
        if first is not row and not is_spreadsheet_error(row.white.name):
            raise EventError(N_("The same two players are paired on line {first}."), row.line, first=first.line)


def warnings(rows: Sequence[SheetRow], byes: Sequence[Bye]) -> Iterator[Caution]:
    seen: dict[tuple[str, str, object], tuple[SheetRow | Bye, Player]] = {}
    entries: list[tuple[SheetRow | Bye, Player]] = [(row, each) for row in rows for each in (row.white, row.black)]
    for entry, player in entries + [(bye, bye.player) for bye in byes]:
        if is_spreadsheet_error(player.name):
            message = N_("“{name}” is a spreadsheet's error, not a name. Mend the formula and save the file again.")
            yield _about(entry, "spreadsheet-error", message, name=player.name)
            continue
        for key in filter(None, (fold(player.name), player.fide_id)):
            first, namesake = seen.setdefault((entry.section, entry.round, key), (entry, player))
            if namesake is not player and isinstance(first, SheetRow) and not _differ(player, namesake):
                yield _twice(entry, first, player)
                break
    if garbled := next(((entry, each) for entry, each in entries if GARBLED.search(each.name)), None):
        message = N_("The name “{name}” looks garbled. Choose another encoding.")
        yield Caution(garbled[0].line, "garbled", message, {"name": garbled[1].name})
    unnumbered = [row for row in rows if not re.search(r"\d", row.table) and len(row.table) > 2]
    for row in unnumbered if len(unnumbered) * 2 <= len(rows) else ():
        yield _about(
            row, "odd-table", N_("“{table}” does not look like a table. Is this row a pairing?"), table=row.table
        )


def _differ(one: Player, other: Player) -> bool:
    """Two players may have one name."""
    marks = (one.fide_id, other.fide_id), (one.number, other.number)
    return any(own and others and own != others for own, others in marks)


def _twice(entry: SheetRow | Bye, first: SheetRow, player: Player) -> Caution:
    if isinstance(entry, Bye):
        message = N_("{name} plays at table {first}, and is also listed as not playing.")
        return _about(entry, "two-tables", message, name=player.name, first=first.table)
    if entry is first:
        message = N_("{name} has both White and Black at table {table}.")
        return _about(entry, "own-opponent", message, name=player.name, table=entry.table)
    message = N_("{name} is at two tables, {first} and {table}.")
    return _about(entry, "two-tables", message, name=player.name, first=first.table, table=entry.table)


def _about(entry: SheetRow | Bye, code: str, message: str, **values: object) -> Caution:
    return Caution(entry.line, code, message, values, entry.round, entry.section)
