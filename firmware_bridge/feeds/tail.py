"""Reads a journal a fixed time behind its writer. The journal is the delay line, so nothing waits in memory."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

import msgspec

from firmware_bridge.journal import Entry, Reader, split_game_id
from firmware_bridge.journal.entries import NOTE, RECORD_KINDS
from firmware_bridge.journal.reader import decode_record
from firmware_bridge.model.records import Duty, Paired, Record
from firmware_bridge.tournament.model import PlanChange
from firmware_bridge.tournament.plan import TOPIC

_PAGE_ENTRIES = 500
_PAIRING = RECORD_KINDS[Paired]
_PLAY = frozenset(kind for each, kind in RECORD_KINDS.items() if each not in (Paired, Duty))


class Tail:
    """The present is an entry's folder time plus what `clock` has counted since that entry was seen.

    That never runs ahead of folder time, and the system clock has no part in it.
    """

    def __init__(self, reader: Reader, delay_s: float, clock: Callable[[], float]) -> None:
        self._reader = reader
        self._delay_s = delay_s
        self._clock = clock
        self._end = 0
        self._offset_s = -math.inf
        self._paired_up_to = self._planned_up_to = 0
        self.horizon = -math.inf
        """The folder time, in seconds, up to which play may be published."""
        self.look()
        # No bisection: at a hub, a station that catches up brings old times after new ones.
        young = reader.select("t_ms > ? ORDER BY id LIMIT 1", self.horizon * 1000)
        self._released_up_to = min(self._end, young[0].id - 1) if young else self._end

    def look(self) -> None:
        """Take note of what has been committed, and move the horizon on."""
        self._end = self._reader.last_id()
        for newest in self._reader.entries_after(self._end - 1, 1):
            self._offset_s = max(self._offset_s, newest.t_ms / 1000 - self._clock())
        self.horizon = self._clock() + self._offset_s - self._delay_s

    def plan_changes(self) -> list[PlanChange]:
        """New notes of the organiser's. The results in them must still wait for the horizon."""
        since, self._planned_up_to = self._planned_up_to, self._end
        entries = self._reader.select("id > ? AND id <= ? AND kind = ? ORDER BY id", since, self._end, NOTE + TOPIC)
        with self._reader.reading():
            return [msgspec.json.decode(entry.body, type=PlanChange) for entry in entries]

    def pairings(self) -> list[Paired]:
        """New `pairing` records. Who plays whom is public from the start, so these do not wait."""
        since, self._paired_up_to = self._paired_up_to, self._end
        entries = self._reader.select("id > ? AND id <= ? AND kind = ? ORDER BY id", since, self._end, _PAIRING)
        return [record for record in self._decoded(entries) if isinstance(record, Paired)]

    def released(self) -> Iterator[Record]:
        """The records of play that the horizon has passed since the last call."""
        while page := self._reader.entries_after(self._released_up_to, _PAGE_ENTRIES):
            due = list(takewhile(self._is_due, page))
            self._released_up_to = due[-1].id if due else self._released_up_to
            yield from self._decoded(entry for entry in due if entry.kind in _PLAY)
            if len(due) < len(page):
                return

    def _is_due(self, entry: Entry) -> bool:
        return entry.t_ms <= self.horizon * 1000 + 0.5 and entry.id <= self._end

    def history(self, game: str) -> Iterator[Record]:
        """The game's records that have been released, or were old already when this tail began."""
        board, number = split_game_id(game)
        # The plus keeps SQLite on the index of games.
        for where in ("game = ? AND about IS NULL AND +id <= ? ORDER BY seq", "about = ? AND +id <= ? ORDER BY id"):
            entries = self._reader.select(f"board = ? AND {where}", board, number, self._released_up_to)
            yield from self._decoded(entry for entry in entries if entry.kind in _PLAY)

    def _decoded(self, entries: Iterable[Entry]) -> list[Record]:
        with self._reader.reading():
            return [decode_record(entry.body) for entry in entries]
