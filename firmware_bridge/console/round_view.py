"""A round as the API shows it: each table's official record, and the entries that made it so."""

from collections.abc import Iterator, Mapping
from typing import Any

from firmware_bridge.console.replies import in_slices
from firmware_bridge.console.views import View
from firmware_bridge.hall import Hall
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.model.ledger import GameLedger
from firmware_bridge.tournament import Organiser
from firmware_bridge.tournament.entering import can_be_withdrawn, revision_of
from firmware_bridge.tournament.official import Official
from firmware_bridge.tournament.plan import Plan


async def round_view(hall: Hall, organiser: Organiser, section: str, round: str) -> dict[str, Any]:
    records = await organiser.records(section, round)
    games = (game for each in records.values() for game in (*each.fixture.games, *each.fixture.aside))
    ledgers = await organiser.book.ledgers(games)
    plan = organiser.plan
    return {
        "byes": plan.round(section, round).byes,
        "missing": [each.pairing.table for each in records.values() if each.outcome is None],
        "tables": await in_slices((_table(hall, plan, each, ledgers) for each in records.values()), 50),
    }


def _table(hall: Hall, plan: Plan, record: Official, ledgers: Mapping[str, GameLedger]) -> View:
    pairing, game = record.pairing, record.game
    section = plan.sections.get(pairing.section)
    board = plan.board_of(section, pairing.table) if section and plan.is_live(pairing) else None
    posting = plan.postings.get(board or "")
    others = {id: ledgers[id] for id in (*record.fixture.games, *record.fixture.aside)}
    if posting and posting.pairing.id == pairing.id and (on_table := hall.boards.get(board or "")):
        others[on_table.game.id] = on_table.game
    moved = any(each.action == "move-game" for each in plan.entries_of(pairing.id))
    shown = record.counted if moved else [game]
    return {
        "pairing": pairing,
        "sits_at": posting.pairing.table if posting else pairing.table,
        "revision": revision_of(plan, record),
        "outcome": record.outcome,
        "game": game and _game(game),
        "other_games": [_game(each) for each in others.values() if each.moves and each not in shown],
        "entries": sorted(_entries(plan, record), key=lambda each: each["t"]),
    }


def _game(game: GameLedger) -> View:
    return {
        "game": game.id,
        "board": split_game_id(game.id)[0],
        "plies": len(game.moves),
        "guessed": sum(each.inferred and not each.entered for each in game.moves),
        "sensed": game.sensed_result and game.sensed_result.result,
    }


def _entries(plan: Plan, record: Official) -> Iterator[View]:
    """Those that stand."""
    for result in record.entered:
        head = {"id": result.entry, "action": "result", "t": result.t, "arbiter": result.arbiter}
        yield head | {"score": result.score, "termination": result.termination, "can_withdraw": True}
    for entry in plan.entries_of(record.pairing.id):
        if plan.stands(entry) and entry.action not in ("result", "withdraw"):
            head = {"id": entry.id, "action": entry.action, "t": entry.t, "arbiter": entry.arbiter}
            yield head | {"was": entry.was, "name": entry.name, "can_withdraw": can_be_withdrawn(plan, entry)}
