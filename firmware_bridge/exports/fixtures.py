"""Which game is whose: the boards' `pairing` records, added up across boards."""

from collections.abc import Iterable
from typing import NamedTuple

from firmware_bridge.exports.scoresheet import Scoresheet
from firmware_bridge.model.inputs import Pairing
from firmware_bridge.model.records import Paired
from firmware_bridge.tournament.model import natural


class RoundKey(NamedTuple):
    section: str
    round: str


def round_key(pairing: Pairing) -> RoundKey:
    return RoundKey(pairing.section, pairing.round)


class Fixture(NamedTuple):
    """One entry of a PGN file."""

    pairing: Pairing | None
    games: tuple[str, ...]
    """Oldest first: none if play has not begun, several if it moved to a spare board or was started again."""
    seated: bool = True
    """False if no board holds it for a pairing."""

    def is_listed(self, sheet: Scoresheet | None) -> bool:
        """A withdrawn pairing, or pieces that were only set up, are no game."""
        return self.seated or (sheet is not None and not sheet.is_blank())


class Fixtures:
    """Give it records oldest first."""

    def __init__(self, records: Iterable[Paired] = ()) -> None:
        self._pairings: dict[str, Pairing] = {}
        self._owners: dict[str, str] = {}
        """By game, its pairing's id, in the order in which the games were given."""
        self._waiting: dict[str, str] = {}
        """By board, the pairing that its next game will have."""
        self._analysis: set[str] = set()
        self._freed: set[str] = set()
        for record in records:
            self.apply(record)

    def apply(self, record: Paired) -> None:
        """A board that is freed leaves its game to the pairing; only another pairing takes a game away."""
        pairing = record.pairing
        self._waiting.pop(record.board, None)
        if record.status == "analysis":
            self._analysis.add(record.game)
            self._owners.pop(record.game, None)
        elif pairing is None or record.status == "free":
            self._freed.add(record.game)
        else:
            self._pairings[pairing.id] = pairing
            if record.status == "next":
                self._waiting[record.board] = pairing.id
            else:
                self._analysis.discard(record.game)
                self._freed.discard(record.game)
                self._owners.pop(record.game, None)
                self._owners[record.game] = pairing.id

    def pairing_of(self, game: str) -> Pairing | None:
        owner = self._owners.get(game)
        return None if owner is None else self._pairings[owner]

    def is_unpaired(self, game: str) -> bool:
        """True of a game that is nobody's and no analysis, as all are on a club's board."""
        return game not in self._owners and game not in self._analysis

    def rounds(self) -> dict[RoundKey, list[Fixture]]:
        """Rounds in order of first sight, each by table."""
        waiting = set(self._waiting.values())
        games: dict[str, list[str]] = {owner: [] for owner in waiting}
        for game, owner in self._owners.items():
            games.setdefault(owner, []).append(game)
        rounds: dict[RoundKey, list[Fixture]] = {round_key(each): [] for each in self._pairings.values()}
        for owner in sorted(games, key=lambda owner: natural(self._pairings[owner].table)):
            pairing, seated = self._pairings[owner], owner in waiting or not self._freed.issuperset(games[owner])
            rounds[round_key(pairing)].append(Fixture(pairing, tuple(games[owner]), seated))
        return rounds

    def of_game(self, game: str) -> Fixture:
        """The game, after any earlier ones of its pairing."""
        owner = self._owners.get(game)
        games = [each for each, its in self._owners.items() if its == owner] if owner is not None else [game]
        return Fixture(self.pairing_of(game), tuple(games[: games.index(game) + 1]))
