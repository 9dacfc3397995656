"""Which game is whose: the boards' `pairing` records and the arbiters' entries, added up across boards."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from firmware_bridge.model.inputs import Counts, Pairing
from firmware_bridge.model.records import Paired
from firmware_bridge.tournament.model import RoundKey, TableEntry, natural
from firmware_bridge.tournament.plan import Plan


class Attachment(NamedTuple):
    """A sensed game, as evidence for a pairing."""

    game: str
    pairing: str
    since: float
    counts: Counts | Literal["adopted"]


class Fixture(NamedTuple):
    """A pairing with all that its record is folded from, or one game that has no pairing."""

    pairing: Pairing | None
    attached: tuple[Attachment, ...]
    """Oldest first: none if play has not begun, several if it moved to a spare board or was started again."""
    entries: tuple[TableEntry, ...] = ()
    """Results entered for the table, and withdrawals."""
    aside: tuple[str, ...] = ()
    """Games on its board that are nobody's, such as analysis."""
    listed: bool = False
    """True if it belongs in its round's PGN even with no move and no result."""

    @classmethod
    def unpaired(cls, game: str) -> "Fixture":
        return cls(None, (Attachment(game, "", 0, "instead"),))

    @property
    def games(self) -> tuple[str, ...]:
        return tuple(each.game for each in self.attached)

    def ending_with(self, game: str) -> "Fixture":
        """As it would be if that game of its own were the one that counts."""
        *earlier, last = self.attached[: self.games.index(game) + 1]
        return Fixture(self.pairing, (*earlier, last._replace(counts="instead")), listed=True)

    def as_of(self, t: float) -> "Fixture":
        """Without the entries made later, for a feed that runs behind."""
        return self._replace(entries=tuple(each for each in self.entries if each.t <= t))


class Fixtures:
    """Give it records oldest first. Names are looked up in the plan, and come from the records only if it has none."""

    def __init__(self, plan: Plan, records: Iterable[Paired] = ()) -> None:
        self.plan = plan
        self._recorded: dict[str, Pairing] = {}
        self._attached: dict[str, Attachment] = {}
        self._seen_by: dict[str, dict[str, None]] = {}
        """By pairing, the games that began on a board while it had that pairing."""
        self._waiting: dict[str, str] = {}
        """By board, the pairing that its next game will have."""
        self._analysis: set[str] = set()
        self._freed: set[str] = set()
        for record in records:
            self.apply(record)

    def apply(self, record: Paired) -> None:
        """A board that is freed leaves its game to the pairing; only another pairing takes a game away."""
        pairing, game = record.pairing, record.game
        self._waiting.pop(record.board, None)
        if pairing is None or record.status == "free":
            self._freed.add(game)
            if record.counts == "no-claim":
                self._attached.pop(game, None)
            return
        self._recorded[pairing.id] = pairing
        if record.status == "next":
            self._waiting[record.board] = pairing.id
            return
        self._seen_by.setdefault(pairing.id, {})[game] = None
        held = self._attached.get(game)
        its_own = held is not None and held.pairing == pairing.id
        if record.status == "analysis":
            self._analysis.add(game)
            if not its_own:
                self._attached.pop(game, None)
            return
        self._freed.discard(game)
        # With no plan, as in a station's own folder under a hub, the board's word is all there is.
        claims = record.counts != "no-claim" or pairing.id not in self.plan.pairings
        if claims and not (held and its_own and (held.counts == "instead" or record.counts != "instead")):
            self._attached[game] = Attachment(game, pairing.id, record.t, record.counts)

    def _attachment(self, game: str) -> Attachment | None:
        held = self._attached.get(game)
        for entry in self.plan.entries_of(game):
            if entry.t >= (held.since if held else -math.inf) and self.plan.stands(entry):
                pairing = dict(entry.gives)[game]
                if entry.action == "adopt-game":
                    held = Attachment(game, pairing, entry.t, "adopted")
                elif held is not None:  # tables were swapped, or swapped back
                    counts = "adopted" if held.counts == "if-first" else held.counts
                    held = Attachment(game, pairing, held.since, counts) if pairing else None
        return held

    def _pairing(self, id: str) -> Pairing:
        return self.plan.pairings[id].pairing if id in self.plan.pairings else self._recorded[id]

    def pairing_of(self, game: str) -> Pairing | None:
        held = self._attachment(game)
        return None if held is None else self._pairing(held.pairing)

    def is_unpaired(self, game: str) -> bool:
        """True of a game that is nobody's and no analysis, as all are on a club's board."""
        return game not in self._analysis and self._attachment(game) is None

    def of(self, id: str) -> Fixture:
        entries = self.plan.entries_of(id)
        given = (game for entry in entries for game, _ in entry.gives)
        holders = {game: self._attachment(game) for game in (*self._seen_by.get(id, ()), *given)}
        attached = sorted((each for each in holders.values() if each and each.pairing == id), key=lambda its: its.since)

        def concerns_its_result(entry: TableEntry) -> bool:
            """A result that was entered for a game goes where that game goes."""
            holder = holders.get(entry.game or "")
            return entry.action in ("result", "withdraw") and (holder is None or holder.pairing == id)

        aside = tuple(game for game, holder in holders.items() if holder is None)
        return Fixture(self._pairing(id), tuple(attached), tuple(filter(concerns_its_result, entries)), aside)

    def of_game(self, game: str) -> Fixture:
        held = self._attachment(game)
        return Fixture.unpaired(game) if held is None else self.of(held.pairing)

    def all(self) -> list[Fixture]:
        """Every pairing that a board has had or an arbiter has made an entry on."""
        entered = (id for each in self.plan.entries.values() for id in (each.pairing, each.other) if id)
        return [self.of(id) for id in dict.fromkeys((*self._recorded, *entered))]

    def rounds(self) -> dict[RoundKey, list[Fixture]]:
        """Rounds that were started or have a result, each by table. They have every table, with a board or without."""
        plan, waiting = self.plan, set(self._waiting.values())
        rounds: dict[RoundKey, dict[str, Fixture]] = {}
        for each in self.all():
            assert each.pairing is not None
            id = each.pairing.id
            seated = id not in plan.pairings and (id in waiting or not self._freed.issuperset(each.games))
            if id in self._recorded or each.attached or each.entries:
                rounds.setdefault(RoundKey.of(each.pairing), {})[id] = each._replace(listed=seated)
        entered = [key for key, its in rounds.items() if any(each.entries for each in its.values())]
        for key in dict.fromkeys((*plan.started, *entered)):
            if key.round in plan.rounds.get(key.section, ()):
                its = rounds.setdefault(key, {})
                for pairing in plan.standing(*key):
                    its[pairing.id] = (its.get(pairing.id) or self.of(pairing.id))._replace(listed=True)
        return {key: sorted(its.values(), key=_by_table) for key, its in rounds.items()}


def _by_table(fixture: Fixture) -> tuple[list[tuple[int, str]], int]:
    assert fixture.pairing is not None
    return natural(fixture.pairing.table), fixture.pairing.leg
