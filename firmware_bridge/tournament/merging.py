"""What importing a sheet would do to a section: the preview, and the change that it stands for."""

import uuid
from collections.abc import Container, Mapping
from typing import Literal

import msgspec

from firmware_bridge.model.inputs import Pairing, Player
from firmware_bridge.tournament import seating
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing import ChoiceNeededError, fit
from firmware_bridge.tournament.model import PlanChange, Round, Section, natural
from firmware_bridge.tournament.plan import Plan
from firmware_bridge.tournament.sheet import (
    Caution,
    ColumnSample,
    FileFormat,
    Sheet,
    SheetRow,
    checked_name,
    fold,
    label,
)
from firmware_bridge.wording.language import N_

Effect = Literal["new", "same", "changed", "removed", "kept"]
"""`kept`: the file leaves the table out, but it has moves or a result, and stays."""


class PreviewRow(msgspec.Struct, frozen=True):
    round: str
    table: str
    white: Player
    black: Player
    board: str | None
    effect: Effect
    line: int | None = None


class Preview(msgspec.Struct, frozen=True):
    format: FileFormat
    encoding: str
    rounds: tuple[str, ...]
    rows: tuple[PreviewRow, ...]
    byes: tuple[str, ...]
    warnings: tuple[Caution, ...]
    notes: tuple[Caution, ...]
    event: str
    rounds_in_file: tuple[str, ...]
    sample: ColumnSample | None


def rounds_touched(sheet: Sheet, asked: str | None) -> set[str]:
    only = asked or sheet.next_round
    return {label(checked_name(only))} if only else {row.round for row in sheet.rows}


def merge(
    plan: Plan, section: Section, sheet: Sheet, round: str | None, boards: seating.Boards, begun: Mapping[str, Pairing]
) -> tuple[Preview, PlanChange]:
    """`begun` has, by id, the pairings that have moves or a result, with their repairs."""
    own = _of_section(sheet, section.name)
    part, in_file = own[0].section, tuple(dict.fromkeys(row.round for row in own if row.round))
    chosen = _by_round(plan, section, own, round or sheet.next_round)
    taken = [row for rows in chosen.values() for row in rows]
    known = {name: plan.rounds.get(name, {}).values() for name in plan.sections}
    warnings = [*fit.other_section(taken, section.name, known), *_concerning(sheet.warnings, part, chosen)]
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
        pairings, lines, renamed = _merge_round(section, before, rows, begun, live)
        byes = [bye for bye in sheet.byes if bye.round in ("", name) and bye.section in ("", part)]
        names = tuple(bye.name for bye in byes)
        numbers = tuple(bye.player.number for bye in byes if bye.allocated and bye.player.number)
        rounds.append(Round(section.name, name, pairings, names, numbers, sheet.sources.get(name)))
        shown += lines
        warnings += renamed
        if len(chosen) == 1:
            warnings += fit.repeated_round(rows, name, known[section.name])
    preview = Preview(
        sheet.format,
        sheet.encoding,
        tuple(chosen),
        tuple(shown),
        byes=tuple(bye for each in rounds for bye in each.byes),
        warnings=tuple(sorted(warnings, key=lambda each: each.line or 0)),
        notes=tuple(_concerning(sheet.notes, part, chosen)),
        event=taken[0].event,
        rounds_in_file=in_file,
        sample=sheet.sample,
    )
    return preview, PlanChange((section,), tuple(rounds))


def _concerning(cautions: tuple[Caution, ...], part: str, rounds: Container[str]) -> list[Caution]:
    return [each for each in cautions if each.section in (None, part) and (not each.round or each.round in rounds)]


def _of_section(sheet: Sheet, section: str) -> list[SheetRow]:
    parts = list(dict.fromkeys(row.section for row in sheet.rows))
    if len(parts) == 1:
        return list(sheet.rows)
    if sheet.part in parts:
        wanted = {sheet.part}
    else:
        own = fit.section_words(section)
        wanted = {each for each in parts if fold(each) == fold(section) or fit.section_words(each) == own}
    if not wanted:
        message = N_("The file holds several sections ({found}), and none is called “{section}”.")
        line = next(row.line for row in sheet.rows if row.section != parts[0])
        raise ChoiceNeededError(message, line, found=", ".join(parts[:10]), section=section).offering(parts=parts)
    return [row for row in sheet.rows if row.section in wanted]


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
    section: Section, before: Round, rows: list[SheetRow], begun: Mapping[str, Pairing], live: bool
) -> tuple[tuple[Pairing, ...], list[PreviewRow], list[Caution]]:
    board_of = section.board_of if live else section.tables.get
    earlier = {pairing.table: pairing for pairing in before.pairings}
    outcomes: list[tuple[Pairing, Effect, int | None]] = []
    renamed: list[Caution] = []
    for row in rows:
        old = earlier.pop(row.table, None)
        if old is not None and old.id in begun:
            renamed += fit.renaming(old, begun[old.id], row)
        id = uuid.uuid4().hex[:16] if old is None else old.id
        details = row.event, row.site, row.date, row.time_control
        new = Pairing(id, section.name, before.name, row.table, row.white, row.black, *details)
        outcomes.append((new, "new" if old is None else "same" if new == old else "changed", row.line))
    for old in earlier.values():
        outcomes.append((old, "kept" if old.id in begun else "removed", None))
    outcomes.sort(key=lambda outcome: natural(outcome[0].table))
    shown = [
        PreviewRow(each.round, each.table, each.white, each.black, board_of(each.table), effect, line)
        for each, effect, line in outcomes
    ]
    return tuple(pairing for pairing, effect, _ in outcomes if effect != "removed"), shown, renamed
