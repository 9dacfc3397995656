"""Whether each board could begin a round now."""

from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec

from firmware_bridge.hall import Hall
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Pairing
from firmware_bridge.tournament.errors import DOMAIN
from firmware_bridge.tournament.model import ALL_KINDS, Round, Section, natural
from firmware_bridge.tournament.plan import Plan
from firmware_bridge.tournament.seating import is_working, under_way
from firmware_bridge.wording.language import N_, Language, translations
from firmware_bridge_drivers.placement import START

Code = Literal[
    "no-board",
    "lent",
    "never-seen",
    "out-of-reach",
    "no-link",
    "game-under-way",
    "not-set-up",
    "wrong-setup",
    "sensor-fault",
    "no-clock",
    "clock-running",
    "muted",
    "record-only",
]
_TEXTS: dict[Code, str] = {
    "no-board": N_("No board is assigned to this table."),
    "lent": N_("Another section has this board on loan."),
    "never-seen": N_("This board has never been connected."),
    "out-of-reach": N_("Its station is out of reach."),
    "no-link": N_("The board does not answer."),
    "game-under-way": N_("A game is under way."),
    "not-set-up": N_("The pieces are not in the start position."),
    "wrong-setup": N_("The pieces are set up wrongly."),
    "sensor-fault": N_("A square is unreliable."),
    "no-clock": N_("No clock is connected."),
    "clock-running": N_("The clock is running."),
    "muted": N_("Some alerts are muted."),
    "record-only": N_("Record only: no alert is raised."),
}
_HARMLESS: frozenset[Code] = frozenset({"no-clock", "clock-running", "muted", "record-only"})


class Remark(msgspec.Struct, frozen=True):
    code: Code
    text: str
    blocking: bool


class Readiness(msgspec.Struct, frozen=True):
    """A table, its board or both. A spare board has no section and no table."""

    section: str | None
    table: str | None
    board: str | None
    pairing: Pairing | None
    ready: bool
    remarks: tuple[Remark, ...]


def of_section(
    hall: Hall, plan: Plan, section: Section, round: Round | None, language: Language
) -> Iterator[Readiness]:
    pairings = {each.table: each for each in plan.standing(section.name, round.name)} if round else {}
    live = round is not None and section.live is not None and section.live.round == round.name
    board_of = section.board_of if live else section.tables.get
    for table in sorted(pairings.keys() | section.tables.keys(), key=natural):
        board = board_of(table)
        lent = board in plan.places and plan.places[board or ""][0].name != section.name
        codes: Iterable[Code] = ["lent"] if lent else _codes(hall, plan, board)
        yield Readiness(section.name, table, board, pairings.get(table), *_judge(codes, language))


def of_spares(hall: Hall, plan: Plan, language: Language) -> Iterator[Readiness]:
    for board in sorted(hall.boards.keys() - plan.places.keys(), key=natural):
        yield Readiness(None, None, board, None, *_judge(_codes(hall, plan, board), language))


def _judge(codes: Iterable[Code], language: Language) -> tuple[bool, tuple[Remark, ...]]:
    translate = translations(DOMAIN, language).gettext
    remarks = tuple(Remark(code, translate(_TEXTS[code]), code not in _HARMLESS) for code in codes)
    return not any(remark.blocking for remark in remarks), remarks


def _codes(hall: Hall, plan: Plan, name: str | None) -> Iterator[Code]:
    if name is None:
        yield "no-board"
        return
    board = hall.boards.get(name)
    if board is None:
        yield "never-seen"
    elif not hall.reachable(name):
        yield "out-of-reach"
    elif not is_working(board):
        yield "no-link"
    else:
        yield from _on_the_board(board)
    if muted := plan.regime(name).muted:
        yield "record-only" if muted == ALL_KINDS else "muted"


def _on_the_board(board: BoardLedger) -> Iterator[Code]:
    game = board.game
    active = {finding.kind for finding in game.findings.values() if finding.active}
    start = START if game.start is None or game.moves else game.start.fen.partition(" ")[0]
    if board.placement != START and under_way(game):
        yield "game-under-way"
    elif board.placement != start:
        yield "not-set-up"
    elif "wrong-setup" in active and start != START:
        yield "wrong-setup"
    if "sensor-fault" in active:
        yield "sensor-fault"
    if board.clock is None and not (board.state and board.state.capabilities.clock):
        yield "no-clock"
    elif board.clock is not None and board.clock.running and not game.moves:
        yield "clock-running"
