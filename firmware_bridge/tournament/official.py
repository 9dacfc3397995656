"""A pairing's official record: one fold over its sensed games and its standing entries.

Pages, PGN, feeds, reports and result files all come through `fold`, so they cannot disagree. Nothing here is stored:
withdrawing an entry folds again.
"""

import math
import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.inputs import Pairing
from firmware_bridge.model.outcome import Outcome
from firmware_bridge.model.records import Game, Move, Result, Retract, Ruled, State
from firmware_bridge.tournament.fixtures import Fixture

RECORD_TYPES = (Game, Move, Retract, State, Result, Ruled)
"""All that the fold needs of a game's records."""


class Official(NamedTuple):
    fixture: Fixture
    counted: Sequence[GameLedger]
    """The games that the moves come from, oldest first. Each carries on from the one before, or takes its place."""
    entered: Sequence[Outcome]
    """The entered results that stand, oldest first."""

    @property
    def pairing(self) -> Pairing:
        assert self.fixture.pairing is not None
        return self.fixture.pairing

    @property
    def game(self) -> GameLedger | None:
        """The game that counts, once it has a move or a result."""
        return next((each for each in reversed(self.counted) if not each.is_blank), None)

    @property
    def outcome(self) -> Outcome | None:
        if self.entered:
            return self.entered[-1]
        game = self.game
        if game is None or game.result is None:
            return None
        shown = game.sensed_result if game.entered_results() else game.result  # those entries were withdrawn
        return None if shown is None else Outcome.of_result(shown)

    @property
    def is_blank(self) -> bool:
        return self.game is None and not self.entered

    @property
    def is_listed(self) -> bool:
        """A withdrawn pairing, or pieces that were only set up, are no game."""
        return self.fixture.listed or not self.is_blank

    def revision(self, entries: int) -> str:
        """Changes with the names, the result and the number of entries, and not as moves are played."""
        outcome = self.outcome
        seen = self.pairing, entries, outcome and (outcome.score, outcome.entry)
        return f"{zlib.crc32(repr(seen).encode()):08x}"


def fold(fixture: Fixture, ledger_of: Callable[[str], GameLedger]) -> Official:
    """A board's game counts if it began before the pairing had a game or a result. Only an arbiter puts a later one
    in its place, or a wrong set-up that voids the first (Article 7.2.1)."""
    withdrawn = {each.corrects for each in fixture.entries}
    first = min(
        (each.t for each in fixture.entries if each.score and not each.game and each.id not in withdrawn),
        default=math.inf,
    )
    counted, void_before = [], -math.inf
    for attached in fixture.attached:
        game = ledger_of(attached.game)
        if attached.counts == "if-first" and first < _began(game):
            continue
        counted.append(game)
        first = min(first, _began(game))
        if attached.counts == "instead" and game.start is not None and not game.is_blank:
            void_before = game.start.t
    return Official(fixture, counted, _entered(fixture, counted, void_before))


def _began(game: GameLedger) -> float:
    if game.moves:
        return game.moves[0].at
    outcome = game.outcome
    return math.inf if outcome is None else outcome.t


def _entered(fixture: Fixture, counted: Sequence[GameLedger], void_before: float) -> list[Outcome]:
    """An entry for the table is passed on to its board under the same id. Once it is there, the board's copy counts."""
    results = [Outcome.of_entry(each) for game in counted for each in game.entered_results() if each.t >= void_before]
    on_boards = {each.id for game in counted for each in game.rulings.values() if each.refusal is None}
    entries = [each for each in fixture.entries if not on_boards >= {each.id, each.corrects or each.id}]
    results += [
        Outcome(each.score, each.termination, "arbiter", each.t, each.id, each.arbiter)
        for each in entries
        if each.score is not None
    ]
    withdrawn = {each.corrects for each in entries}
    return sorted((each for each in results if each.entry not in withdrawn), key=lambda each: each.t)
