"""Which game is played on which board: assigning tables, starting a round and repairing it."""

import uuid
from collections.abc import Mapping

from msgspec.structs import replace

from firmware_bridge.model.inputs import Pairing
from firmware_bridge.model.ledger import BoardLedger, GameLedger
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.model import LiveRound, PlanChange, Seat, Section, Transfer, natural
from firmware_bridge.tournament.plan import Plan
from firmware_bridge.tournament.sheet import checked_name, label
from firmware_bridge.wording.language import N_

Boards = Mapping[str, BoardLedger]


def assign(plan: Plan, section: Section, boards_by_table: Mapping[str, str | None]) -> Section:
    asked = {label(checked_name(table)): board and checked_name(board) for table, board in boards_by_table.items()}
    tables = {table: board for table, board in (section.tables | asked).items() if board}
    taken = {board: place for board, place in plan.places.items() if place[0].name != section.name}
    for table in sorted(tables, key=asked.__contains__):
        if tables[table] in taken:
            raise _taken(tables[table], *taken[tables[table]])
        taken[tables[table]] = (section, table)
    moved = [table for table in asked if tables.get(table) != section.tables.get(table)]
    return replace(unseat(section, moved), tables={table: tables[table] for table in sorted(tables, key=natural)})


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


def in_order(plan: Plan, section: Section, boards: Boards) -> dict[str, str]:
    """Free boards for the tables that have none, both in the order of their names."""
    tables = {pairing.table for round in plan.rounds.get(section.name, {}).values() for pairing in round.pairings}
    bare = sorted(tables - section.tables.keys(), key=natural)
    return dict(zip(bare, sorted(boards.keys() - plan.places.keys(), key=natural), strict=False))


def start(plan: Plan, section: Section, round: str, now: float, boards: Boards, adopt: bool) -> Section:
    pairings = plan.round(section.name, round).pairings
    if not any(pairing.table in section.tables for pairing in pairings):
        raise EventError(N_("No table of round {round} has a board yet. Assign boards first."), round=round)
    if section.live is None or section.live.round != round:
        section = replace(section, live=LiveRound(round, now))
    if not adopt:
        return section
    games = {
        each.table: boards[name].game for each in pairings if (name := section.board_of(each.table) or "") in boards
    }
    unclaimed = {table: game for table, game in games.items() if under_way(game) and game.pairing is None}
    return _seated(section, {table: replace(section.seat(table), game=game.id) for table, game in unclaimed.items()})


def under_way(game: GameLedger) -> bool:
    return bool(game.moves) and game.result is None


def swap_tables(plan: Plan, section: Section, first: str, second: str, boards: Boards) -> Section:
    seats = {}
    for table, other in ((first, second), (second, first)):
        pairing = _pairing(plan, section, other)
        board = _board(section, other, boards)
        _require_present(board, pairing)
        seats[table] = Seat(board.name, board.game.id if board.game.pairing == pairing else None)
    return _seated(section, seats)


def swap_colors(plan: Plan, section: Section, table: str) -> PlanChange:
    wrong = _pairing(plan, section, table)
    right = replace(wrong, white=wrong.black, black=wrong.white)
    round = plan.round(section.name, wrong.round)
    return PlanChange(
        rounds=(replace(round, pairings=tuple(right if each is wrong else each for each in round.pairings)),)
    )


def adopt_game(plan: Plan, section: Section, table: str, boards: Boards) -> Section:
    _pairing(plan, section, table)
    game = _board(section, table, boards).game
    return _seated(section, {table: replace(section.seat(table), game=game.id)})


def move_game(plan: Plan, section: Section, table: str, spare: str, boards: Boards, arbiter: str) -> Section:
    pairing = _pairing(plan, section, table)
    source = _board(section, table, boards)
    if source.name == spare:
        return section
    _require_present(source, pairing)
    if spare not in boards:
        raise _unseen(spare)
    if spare in plan.postings:
        raise _taken(spare, plan.section(plan.postings[spare].pairing.section), plan.postings[spare].pairing.table)
    if spare in plan.places and plan.places[spare][0].name != section.name:
        raise _taken(spare, *plan.places[spare])
    game, transfer = source.game, section.seat(table).transfer
    if game.pairing is not None and game.pairing.id == pairing.id and game.start is not None and game.moves:
        if game.result is not None:
            raise _over(pairing)
        moves = tuple(move.uci for move in game.moves)
        transfer = Transfer(f"transfer-{uuid.uuid4().hex}", game.start.fen, moves, arbiter, source.name)
    # The spare takes the faulty board's place for later rounds too.
    tables = {
        each: spare if board == source.name else board for each, board in section.tables.items() if board != spare
    }
    return _seated(replace(section, tables=tables), {table: Seat(spare, transfer=transfer)})


def _seated(section: Section, seats: dict[str, Seat]) -> Section:
    assert section.live is not None
    return replace(section, live=replace(section.live, seats=section.live.seats | seats))


def _pairing(plan: Plan, section: Section, table: str) -> Pairing:
    if section.live is None:
        raise EventError(N_("“{section}” has not started a round."), section=section.name)
    for pairing in plan.round(section.name, section.live.round).pairings:
        if pairing.table == table:
            return pairing
    raise EventError(N_("Round {round} has no table {table}."), round=section.live.round, table=table)


def _board(section: Section, table: str, boards: Boards) -> BoardLedger:
    name = section.board_of(table)
    if name is None:
        raise EventError(N_("Table {table} has no board."), table=table)
    if name not in boards:
        raise _unseen(name)
    return boards[name]


def _require_present(board: BoardLedger, pairing: Pairing) -> None:
    paired = board.paired
    if paired is not None and paired.status == "analysis" and paired.pairing and paired.pairing.id == pairing.id:
        raise _over(pairing)


def _over(pairing: Pairing) -> EventError:
    return EventError(N_("The game of table {table} is over."), table=pairing.table)


def _unseen(board: str) -> EventError:
    return EventError(N_("Board {board} has never been connected."), board=board)


def _taken(board: str, section: Section, table: str) -> EventError:
    message = N_("Board {board} is in use at table {table} of “{section}”.")
    return EventError(message, board=board, table=table, section=section.name)
