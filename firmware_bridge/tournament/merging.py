"""What importing a sheet would do to a section: the preview, and the change that it stands for."""

import uuid
from typing import Literal

import msgspec

from firmware_bridge.model.inputs import Pairing, Player
from firmware_bridge.tournament import seating
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.model import PlanChange, Round, Section, natural
from firmware_bridge.tournament.plan import Plan
from firmware_bridge.tournament.sheet import Sheet, SheetRow, checked_name, fold, label
from firmware_bridge.wording.language import N_

Effect = Literal["new", "same", "changed", "removed", "kept"]
"""`kept`: the file leaves the table out, but its game has begun and stays."""


class PreviewRow(msgspec.Struct, frozen=True):
    round: str
    table: str
    white: Player
    black: Player
    board: str | None
    effect: Effect
    line: int | None = None


class Preview(msgspec.Struct, frozen=True):
    format: Literal["pgn", "csv"]
    encoding: str
    rounds: tuple[str, ...]
    rows: tuple[PreviewRow, ...]
    byes: tuple[str, ...]


def merge(
    plan: Plan, section: Section, sheet: Sheet, round: str | None, boards: seating.Boards
) -> tuple[Preview, PlanChange]:
    chosen = _by_round(plan, section, _of_section(sheet.rows, section.name), round)
    if len(plan.sections) == 1 and not section.tables:  # a club's boards are called 1, 2, ... like its tables
        namesakes = {row.table: row.table for rows in chosen.values() for row in rows if row.table in boards}
        section = seating.assign(plan, section, namesakes)
    shown: list[PreviewRow] = []
    rounds = []
    for name, rows in chosen.items():
        before = plan.rounds.get(section.name, {}).get(name, Round(section.name, name, ()))
        live = section.live is not None and section.live.round == name
        if live:
            section = seating.unseat(section, _renumbered(before, rows))
        pairings, lines = _merge_round(section, before, rows, boards, live)
        byes = tuple(bye.name for bye in sheet.byes if bye.round in ("", name))
        rounds.append(Round(section.name, name, pairings, byes))
        shown += lines
    everyone_out = tuple(bye for each in rounds for bye in each.byes)
    preview = Preview(sheet.format, sheet.encoding, tuple(chosen), tuple(shown), everyone_out)
    return preview, PlanChange((section,), tuple(rounds))


def _of_section(rows: tuple[SheetRow, ...], section: str) -> list[SheetRow]:
    named = sorted({row.section for row in rows})
    if len(named) == 1:
        return list(rows)
    if own := [row for row in rows if fold(row.section) == fold(section)]:
        return own
    message = N_("The file holds several sections ({found}), and none is called “{section}”.")
    line = next(row.line for row in rows if row.section != rows[0].section)
    raise EventError(message, line, found=", ".join(named), section=section)


def _by_round(plan: Plan, section: Section, rows: list[SheetRow], asked: str | None) -> dict[str, list[SheetRow]]:
    found: dict[str, list[SheetRow]] = {}
    for row in rows:
        found.setdefault(row.round, []).append(row)
    asked = label(checked_name(asked)) if asked else None
    if "" in found:
        if asked is None and plan.rounds.get(section.name):
            raise EventError(N_("The file does not say which round it is for. Give the round."))
        return {asked or "1": rows}
    if asked is None:
        return found
    if asked not in found:
        message = N_("This pairing is for round {found}, not round {round}.")
        raise EventError(message, rows[0].line, found=rows[0].round, round=asked)
    return {asked: found[asked]}


def _renumbered(before: Round, rows: list[SheetRow]) -> list[str]:
    """Tables that the file gives to a pair from another table: it now says for itself where they sit."""
    tables = {frozenset((each.white.name, each.black.name)): each.table for each in before.pairings}
    return [
        row.table for row in rows if tables.get(frozenset((row.white.name, row.black.name)), row.table) != row.table
    ]


def _merge_round(
    section: Section, before: Round, rows: list[SheetRow], boards: seating.Boards, live: bool
) -> tuple[tuple[Pairing, ...], list[PreviewRow]]:
    board_of = section.board_of if live else section.tables.get
    earlier = {pairing.table: pairing for pairing in before.pairings}
    outcomes: list[tuple[Pairing, Effect, int | None]] = []
    for row in rows:
        old = earlier.pop(row.table, None)
        id = uuid.uuid4().hex[:16] if old is None else old.id
        details = row.event, row.site, row.date, row.time_control
        new = Pairing(id, section.name, before.name, row.table, row.white, row.black, *details)
        outcomes.append((new, "new" if old is None else "same" if new == old else "changed", row.line))
    for old in earlier.values():
        begun = live and _has_begun(old, boards, board_of(old.table))
        outcomes.append((old, "kept" if begun else "removed", None))
    outcomes.sort(key=lambda outcome: natural(outcome[0].table))
    shown = [
        PreviewRow(each.round, each.table, each.white, each.black, board_of(each.table), effect, line)
        for each, effect, line in outcomes
    ]
    return tuple(pairing for pairing, effect, _ in outcomes if effect != "removed"), shown


def _has_begun(pairing: Pairing, boards: seating.Boards, name: str | None) -> bool:
    board = boards.get(name or "")
    if board is None or board.paired is None or board.paired.pairing is None or board.paired.pairing.id != pairing.id:
        return False
    return board.paired.status == "analysis" or (board.paired.status == "playing" and bool(board.game.moves))
