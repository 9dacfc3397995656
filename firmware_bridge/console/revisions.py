"""A board's `revision`, and what an arbiter who saw a given one had before him.

A revision is the time of the board's latest record in milliseconds, or one more than the last if that is later. So it
only grows, and one from before a restart still tells which moves and entries came after it.
"""

from dataclasses import dataclass, field
from itertools import takewhile

from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.inputs import Seen
from firmware_bridge.model.records import BaseRecord, Clock, Game, Move, Record, Ruled

_KEPT = 100
"""For each board. Older moves and entries are far enough apart to be told by their times."""


@dataclass
class _BoardRevision:
    number: int
    latest_t: float = 0
    shown_at: dict[BaseRecord, int] = field(default_factory=dict)


class Revisions:
    def __init__(self, now_ms: int) -> None:
        self._first = now_ms
        self._boards: dict[str, _BoardRevision] = {}

    def of(self, board: str) -> int:
        return self._boards[board].number if board in self._boards else self._first

    def latest_t(self, board: str) -> float:
        """The time of the last record shown, but for the clock's."""
        return self._boards[board].latest_t if board in self._boards else 0

    def take(self, record: Record) -> None:
        if type(record) is Clock:
            return
        board = self.advance(record.board)
        board.number, board.latest_t = max(board.number, round(record.t * 1000)), record.t
        if type(record) is Move or type(record) is Ruled:
            board.shown_at[record] = board.number
            if len(board.shown_at) > _KEPT:
                del board.shown_at[next(iter(board.shown_at))]
        elif type(record) is Game:  # or every board would keep the moves of its earlier games
            board.shown_at = {each: number for each, number in board.shown_at.items() if type(each) is Ruled}

    def advance(self, name: str) -> _BoardRevision:
        board = self._boards.get(name) or self._boards.setdefault(name, _BoardRevision(self._first))
        board.number += 1
        return board

    def seen(self, board: str, game: GameLedger, revision: int) -> Seen:
        shown_at = self._boards[board].shown_at if board in self._boards else {}
        entries = {each.id: number for each, number in shown_at.items() if isinstance(each, Ruled)}

        def saw(record: Move | Ruled) -> bool:
            number = entries.get(record.id) if isinstance(record, Ruled) else shown_at.get(record)
            return (round(record.t * 1000) if number is None else number) <= revision

        moves, rulings = list(takewhile(saw, game.moves)), list(takewhile(saw, game.rulings.values()))
        return Seen(moves[-1].ply if moves else 0, rulings[-1].id if rulings else None)
