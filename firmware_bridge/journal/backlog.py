"""Entries that wait for their commit, in bounded memory."""

from bisect import bisect_right
from collections import deque
from operator import itemgetter

from firmware_bridge.journal.entries import INPUT, LOST, RAW, Loss, UnchainedEntry, encode

_DRAFT_OVERHEAD_BYTES = 220
"""What Python spends on a waiting entry beyond its body."""
_SHED_DOWN_TO = 0.9
"""Of the limit. Shedding goes through the whole queue, so it makes room for a while."""

# The order of shedding. A restart needs nothing from the first two tiers. The last tier is everything else: games,
# findings, rulings and notes, which keep ids unique and alerts from repeating.
_TIERS = {RAW: 0, INPUT: 1, "touch": 1, "clock": 2, "move": 3, "retract": 3, "duty": 3}
_LAST_TIER = 4

_GROUP_ENTRIES = 2000
"""A long queue is committed in groups of about this size."""

_serial, _kind, _body = itemgetter(0), itemgetter(5), itemgetter(6)


class Backlog:
    """A queue that sheds its least needed entries, oldest first, and counts them by game. Its caller holds a lock."""

    def __init__(self, limit_bytes: int) -> None:
        self.size_bytes = 0
        self.last_serial = 0
        self.shed = 0
        self.shed_through = 0
        """The serial of the latest entry to be shed, raw bytes apart."""
        self._limit_bytes = limit_bytes
        self._waiting: list[UnchainedEntry] = []
        self._cuts: deque[int] = deque()
        self._last_cut = 0
        self._losses: dict[tuple[str, int], tuple[int, Loss]] = {}
        """By board and game: the serial of the first entry shed, where the mark will stand, and what was lost."""

    @property
    def has_unmarked_losses(self) -> bool:
        return bool(self._losses)

    def put(self, board: str, t_ms: int, game: int, about: int | None, kind: str, body: bytes) -> None:
        self.last_serial += 1
        self._waiting.append((self.last_serial, board, t_ms, game, about, kind, body))
        self.size_bytes += len(body) + _DRAFT_OVERHEAD_BYTES
        if self.size_bytes > self._limit_bytes:
            self._make_room()

    def end_batch(self) -> int:
        """Say that a commit may end here, as it may nowhere else. Returns the last serial."""
        if self.last_serial - self._last_cut >= _GROUP_ENTRIES:
            self._last_cut = self.last_serial
            self._cuts.append(self.last_serial)
        return self.last_serial

    def take(self) -> tuple[list[UnchainedEntry], int]:
        """The oldest group in order, with a mark for each loss; and the serial up to which nothing is left."""
        through = self._cuts.popleft() if self._cuts else self.last_serial
        self._last_cut = max(self._last_cut, through)
        count = bisect_right(self._waiting, through, key=_serial)
        drafts = self._waiting[:count]
        del self._waiting[:count]
        self.size_bytes -= sum(map(len, map(_body, drafts))) + count * _DRAFT_OVERHEAD_BYTES
        for (board, game), (serial, loss) in list(self._losses.items()):
            if serial <= through:
                drafts.append((serial, board, loss.from_ms, game, None, LOST, encode(loss)))
                del self._losses[board, game]
        return sorted(drafts, key=_serial) if len(drafts) > count else drafts, through

    def _make_room(self) -> None:
        shed = set()
        for draft in sorted(self._waiting, key=lambda each: _TIERS.get(_kind(each), _LAST_TIER)):
            if self.size_bytes <= self._limit_bytes * _SHED_DOWN_TO:
                break
            self._shed(draft)
            shed.add(_serial(draft))
        self._waiting = [each for each in self._waiting if _serial(each) not in shed]

    def _shed(self, draft: UnchainedEntry) -> None:
        serial, board, t_ms, game, _, kind, body = draft
        first, loss = self._losses.get((board, game)) or (serial, Loss(t_ms, t_ms))
        self._losses[board, game] = (min(first, serial), loss)
        loss.from_ms, loss.to_ms = min(loss.from_ms, t_ms), max(loss.to_ms, t_ms)
        self.size_bytes -= len(body) + _DRAFT_OVERHEAD_BYTES
        self.shed += 1
        if kind == RAW:
            loss.raw += 1
            return
        self.shed_through = max(self.shed_through, serial)
        if kind == INPUT:
            loss.inputs += 1
        else:
            loss.records += 1
