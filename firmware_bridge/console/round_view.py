"""A round as the API shows it: each table's official record, and the entries that made it so."""

from collections.abc import Iterator, Mapping

import msgspec

from firmware_bridge.console.replies import in_slices
from firmware_bridge.console.views import View
from firmware_bridge.exports.notation import move_label
from firmware_bridge.hall import Hall
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.tournament import Organiser
from firmware_bridge.tournament.entering import can_be_withdrawn, revision_of
from firmware_bridge.tournament.official import Official
from firmware_bridge.tournament.plan import Plan
from firmware_bridge.wording.labels import moves_named
from firmware_bridge.wording.language import Language

_OPENING_PLIES = 4
_SLICE = 50


async def round_view(hall: Hall, organiser: Organiser, section: str, round: str, language: Language) -> View:
    """Made a slice at a time, because the referee shares this loop."""
    plan, tables, missing = organiser.plan, list[msgspec.Raw](), list[str]()
    byes, ids = plan.round(section, round).byes, [each.id for each in plan.standing(section, round)]
    for start in range(0, len(ids), _SLICE):
        records = (await organiser.book.records(ids[start : start + _SLICE].copy)).values()
        games = (game for each in records for game in (*each.fixture.games, *each.fixture.aside))
        ledgers = await organiser.book.ledgers(games)
        missing += [each.pairing.table for each in records if each.outcome is None]
        tables += await in_slices((_table(hall, plan, each, ledgers, language) for each in records), _SLICE)
    return {"byes": byes, "missing": missing, "tables": tables}


def _table(hall: Hall, plan: Plan, record: Official, ledgers: Mapping[str, GameLedger], language: Language) -> View:
    pairing, game = record.pairing, record.game
    section = plan.sections.get(pairing.section)
    board = plan.board_of(section, pairing.table) if section and plan.is_live(pairing) else None
    posting = plan.postings.get(board or "")
    others = {id: ledgers[id] for id in (*record.fixture.games, *record.fixture.aside)}
    on_table = hall.boards.get(board or "") if posting and posting.pairing.id == pairing.id else None
    unplayed = on_table and on_table.game.is_blank and on_table.game not in record.counted
    if on_table is not None:
        others[on_table.game.id] = on_table.game
    return {
        "pairing": pairing,
        "sits_at": posting.pairing.table if posting else pairing.table,
        "revision": revision_of(plan, record),
        "outcome": record.outcome,
        "game": game and _game(game, language),
        "other_games": [_game(each, language) for each in others.values() if each.moves and not _is_part(each, record)],
        "next_game": on_table.game.id if on_table and unplayed else None,
        "entries": sorted(_entries(plan, record), key=lambda each: each["t"]),
    }


def _is_part(game: GameLedger, record: Official) -> bool:
    """True of the game that counts, and of those that it was carried on from."""
    later = record.counted[record.counted.index(game) + 1 :] if game in record.counted else None
    return later is not None and all(not each.moves or each.moves[0].inferred for each in later)


def _game(game: GameLedger, language: Language) -> View:
    return {
        "game": game.id,
        "board": split_game_id(game.id)[0],
        "plies": len(game.moves),
        "opening": moves_named([move_label(each, "en") for each in game.moves[:_OPENING_PLIES]], language),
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
