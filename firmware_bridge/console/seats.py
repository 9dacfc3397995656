"""Which games a player has played, across boards and rounds."""

import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from firmware_bridge.hall import Shown
from firmware_bridge.journal import Reader
from firmware_bridge.model.inputs import Color, Player
from firmware_bridge.model.records import Paired
from firmware_bridge.tournament.fixtures import Fixtures
from firmware_bridge.tournament.plan import Plan


class Seats:
    """Searches the journal once, when first asked, and from then on follows the hall."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._fixtures = Fixtures(Plan())
        self._began: dict[str, float] = {}
        self._news: deque[Paired] | None = None
        self._loaded = False
        self._lock = threading.Lock()

    def take(self, batch: Sequence[Shown]) -> None:
        """The hall's subscriber."""
        if self._news is not None:
            self._news.extend(each.record for each in batch if isinstance(each.record, Paired))

    def games_of(self, player: Player) -> list[tuple[str, Color]]:
        """Each with the colour that he had, oldest first. Blocks."""
        with self._lock:
            self._catch_up()
            pairings = [
                (game, self._fixtures.pairing_of(game)) for game in sorted(self._began, key=self._began.__getitem__)
            ]
        return [
            (game, "white" if _same_person(player, pairing.white) else "black")
            for game, pairing in pairings
            if pairing is not None and (_same_person(player, pairing.white) or _same_person(player, pairing.black))
        ]

    def _catch_up(self) -> None:
        if self._news is None or not self._loaded:
            self._news = deque()  # before reading, so that nothing falls between the two
            with Reader(self._data) as reader:
                for record in reader.records(types=[Paired]):
                    assert isinstance(record, Paired)
                    self._apply(record)
            self._loaded = True
        while self._news:
            self._apply(self._news.popleft())

    def _apply(self, record: Paired) -> None:
        self._fixtures.apply(record)
        self._began.setdefault(record.game, record.t)


def _same_person(one: Player, other: Player) -> bool:
    return one.fide_id == other.fide_id if one.fide_id and other.fide_id else one.name == other.name
