"""Which pairing is played on which board: assigning tables, starting a round, and changing boards in mid-game."""

import uuid
from collections.abc import Mapping

from msgspec.structs import replace

from firmware_bridge.ledger import BoardLedger, GameLedger
from firmware_bridge.ledger.amending import NO_MOVE
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.model import (
    LiveRound,
    PlanChange,
    RoundKey,
    Seat,
    Section,
    TableEntry,
    Transfer,
    natural,
)
from firmware_bridge.tournament.official import Official
from firmware_bridge.tournament.plan import Plan
from firmware_bridge.tournament.sheet import checked_name, label
from firmware_bridge.wording.language import N_

Boards = Mapping[str, BoardLedger]


def under_way(game: GameLedger) -> bool:
    return bool(game.moves) and game.outcome is None


def is_working(board: BoardLedger) -> bool:
    return board.state is not None and board.state.linked


def assign(plan: Plan, section: Section, boards_by_table: Mapping[str, str | None], borrow: bool = False) -> Section:
    """With `borrow`, a board may be one that stands on a table of another section too."""
    asked = {label(checked_name(table)): board and checked_name(board) for table, board in boards_by_table.items()}
    tables = {table: board for table, board in (section.tables | asked).items() if board}
    own = set(section.tables.values())
    taken = {} if borrow else {board: place for board, place in plan.places.items() if board not in own}
    for table in sorted(tables, key=asked.__contains__):
        if tables[table] in taken:
            raise _taken(tables[table], *taken[tables[table]])
        taken[tables[table]] = (section, table)
    moved = [table for table in asked if tables.get(table) != section.tables.get(table)]
    return replace(unseat(section, moved), tables={table: tables[table] for table in sorted(tables, key=natural)})


def carry_games(
    plan: Plan, section: Section, boards: Boards, records: Mapping[str, Official], now: float, arbiter: str
) -> PlanChange:
    """What newly assigned tables mean for the live round, whose `records` these are.

    A game under way goes with its players to their new board, as to a spare. But if that board is itself in the middle
    of another table's game and their own still works, the boards were only mixed up, and each game stays on its board.
    """
    before = plan.section(section.name)
    entries, seats = [], {}
    playing = {record.game.id for record in records.values() if record.game and under_way(record.game)}
    for table, record in {record.pairing.table: record for record in records.values()}.items():
        name = section.board_of(table)
        if name is None or name == plan.board_of(before, table) or record.outcome is not None:
            continue
        source = boards.get(split_game_id(record.game.id)[0]) if record.game else None
        found = boards[name].game.id if name in boards else None
        if source is not None and source.name == name:
            continue
        if found in playing and (source is None or is_working(source)):
            gives = ((found, record.pairing.id),)
            entries.append(TableEntry(uuid.uuid4().hex, "adopt-game", record.pairing.id, now, arbiter, gives=gives))
        elif source is not None and record.game is not None and source.game.id == record.game.id:
            seats[table] = Seat(transfer=transfer_of(record, arbiter))
    return PlanChange((_seated(section, seats),), entries=tuple(entries))


def borrowed(plan: Plan, section: Section, asked: Mapping[str, str | None], boards: Boards) -> dict[str, str]:
    """The boards that the section takes over from others by standing them on its tables."""
    theirs = [name for name in asked.values() if name in plan.places and plan.places[name][0].name != section.name]
    for name in theirs:
        if name in boards and boards[name].game.pairing is not None and under_way(boards[name].game):
            raise _taken(name, *plan.places[name])
    return dict.fromkeys(theirs, section.name)


def unseat(section: Section, tables: list[str]) -> Section:
    """Send these tables back to their own boards, and with them any table that had changed places with one."""
    if section.live is None:
        return section
    seats, waiting = dict(section.live.seats), list(tables)
    while waiting:
        table = waiting.pop()
        seats.pop(table, None)
        waiting += [other for other, seat in seats.items() if seat.board and seat.board == section.tables.get(table)]
    return replace(section, live=replace(section.live, seats=seats))


def keep_games_on_boards(plan: Plan, change: PlanChange) -> PlanChange:
    """An import that renumbers two swapped tables sends them home. Each takes the id of the pairing that sat there."""
    (section,) = change.sections
    before = plan.section(section.name)
    if before.live is None or before.live == section.live:
        return change
    sat_at = {before.board_of(each.table): each.id for each in plan.round(before.name, before.live.round).pairings}
    rounds = []
    for round in change.rounds:
        ids = {
            each.id: sat_at.get(section.board_of(each.table), each.id)
            for each in round.pairings
            if round.name == before.live.round and section.board_of(each.table) != before.board_of(each.table)
        }
        if ids.keys() == set(ids.values()):
            round = replace(round, pairings=tuple(replace(its, id=ids.get(its.id, its.id)) for its in round.pairings))
        rounds.append(round)
    return replace(change, rounds=tuple(rounds))


def in_order(plan: Plan, section: Section, boards: Boards) -> dict[str, str]:
    """Free boards that work for the tables that have none, both in the order of their names."""
    tables = {pairing.table for round in plan.rounds.get(section.name, {}).values() for pairing in round.pairings}
    bare = sorted(tables - section.tables.keys(), key=natural)
    spares = [name for name in boards.keys() - plan.places.keys() if is_working(boards[name])]
    return dict(zip(bare, sorted(spares, key=natural), strict=False))


def start(plan: Plan, section: Section, round: str, now: float, boards: Boards, adopt: bool) -> PlanChange:
    """Boards on loan come back, but for those that the other section is still playing on."""
    pairings = plan.round(section.name, round).pairings
    if not any(pairing.table in section.tables for pairing in pairings):
        raise EventError(N_("No table of round {round} has a board yet. Assign boards first."), round=round)
    left = section.live and section.live.round
    if left != round:
        section = replace(section, live=LiveRound(round, now, _earlier_seats(plan, section, round)))
    used = {each.table: name for each in pairings if (name := section.board_of(each.table))}
    lent = [name for name in used.values() if name in plan.places and plan.places[name][0].name != section.name]
    holders = {name: section.name for name in lent if not _is_in_use(plan, name, boards)}

    def unclaimed(game: GameLedger) -> bool:
        """Going back, a game that began under the round that was started by mistake is nobody's too."""
        held = game.pairing
        mistaken = held and (held.section, held.round) == (section.name, left) and natural(held.round) > natural(round)
        return under_way(game) and (held is None or bool(mistaken))

    games = {table: boards[name].game for table, name in used.items() if adopt and name in boards}
    seats = {table: replace(section.seat(table), game=game.id) for table, game in games.items() if unclaimed(game)}
    return PlanChange((_seated(section, seats),), holders=holders)


def _earlier_seats(plan: Plan, section: Section, round: str) -> dict[str, Seat]:
    """Pairs who had changed places still sit so when their round is started again, unless boards have moved since."""
    seats = {table: each for table, each in plan.seats.get(RoundKey(section.name, round), {}).items() if each.board}
    unmoved = {each.board for each in seats.values()} == {section.tables.get(table) for table in seats}
    return {table: Seat(each.board) for table, each in seats.items() if unmoved}


def _is_in_use(plan: Plan, name: str, boards: Boards) -> bool:
    game = boards[name].game if name in boards else None
    return name in plan.postings and game is not None and game.pairing is not None and game.outcome is None


def swap_seats(plan: Plan, section: Section, first: str, second: str) -> Section:
    return _seated(
        section, {first: Seat(_board_name(plan, section, second)), second: Seat(_board_name(plan, section, first))}
    )


def forget_games(section: Section, table: str) -> Section:
    """The table keeps its board, for a further game."""
    return _seated(section, {table: Seat(section.seat(table).board)})


def transfer_of(record: Official, arbiter: str) -> Transfer | None:
    game = record.game
    if game is None or game.start is None or not game.moves:
        return None
    # No moves lead to a position that an arbiter accepted, so the spare begins from there.
    skipped = max((count for count, each in enumerate(game.moves, 1) if each.uci == NO_MOVE), default=0)
    fen, moves = game.moves[skipped - 1].fen if skipped else game.start.fen, game.moves[skipped:]
    guessed = tuple(ply for ply, each in enumerate(moves, 1) if each.inferred and not each.entered)
    id = f"transfer-{uuid.uuid4().hex}"
    return Transfer(id, fen, tuple(each.uci for each in moves), arbiter, game.start.board, guessed)


def move_game(
    plan: Plan, section: Section, table: str, spare: str, boards: Boards, transfer: Transfer | None
) -> Section:
    """The spare takes the faulty board's place for later rounds too."""
    source = _board_name(plan, section, table)
    if spare not in boards:
        raise _unseen(spare)
    if spare in plan.postings:
        raise _taken(spare, plan.section(plan.postings[spare].pairing.section), plan.postings[spare].pairing.table)
    if spare in plan.places and plan.places[spare][0].name != section.name:
        raise _taken(spare, *plan.places[spare])
    tables = {each: spare if board == source else board for each, board in section.tables.items() if board != spare}
    return _seated(replace(section, tables=tables), {table: Seat(spare, transfer=transfer)})


def _seated(section: Section, seats: dict[str, Seat]) -> Section:
    if section.live is None:
        return section
    return replace(section, live=replace(section.live, seats=section.live.seats | seats))


def _board_name(plan: Plan, section: Section, table: str) -> str:
    name = plan.board_of(section, table)
    if name is None:
        raise EventError(N_("Table {table} has no board."), table=table)
    return name


def board_at(plan: Plan, section: Section, table: str, boards: Boards) -> BoardLedger:
    name = _board_name(plan, section, table)
    if name not in boards:
        raise _unseen(name)
    return boards[name]


def _unseen(board: str) -> EventError:
    return EventError(N_("Board {board} has never been connected."), board=board)


def _taken(board: str, section: Section, table: str) -> EventError:
    message = N_("Board {board} is in use at table {table} of “{section}”.")
    return EventError(message, board=board, table=table, section=section.name)
