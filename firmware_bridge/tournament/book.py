"""The official records of a running hall. The journal is read once, when first needed, and then the hall followed."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence

from firmware_bridge.hall import Hall, Shown
from firmware_bridge.journal import Reader
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.model.inputs import Color, Player
from firmware_bridge.model.records import Paired, Ruled
from firmware_bridge.tournament.fixtures import Fixtures
from firmware_bridge.tournament.official import RECORD_TYPES, Official, fold
from firmware_bridge.tournament.plan import Plan

_GAMES_KEPT_A_BOARD = 4
_GAMES_KEPT_AT_LEAST = 500


class RecordBook:
    def __init__(self, hall: Hall, plan: Plan) -> None:
        self._hall = hall
        self._fixtures = Fixtures(plan)
        self._early: list[Paired] | None = []
        """What the hall has shown while the journal is still unread."""
        self._ledgers: OrderedDict[str, GameLedger] = OrderedDict()
        """Of games that may have left their boards, the least recently used first."""
        self._late: list[Ruled] | None = None
        """Entries shown while games are being read."""
        self._reading = asyncio.Lock()

    def take(self, batch: Sequence[Shown]) -> None:
        """The hall's subscriber."""
        for shown in batch:
            record = shown.record
            if type(record) is Paired:
                if self._early is None:
                    self._fixtures.apply(record)
                else:
                    self._early.append(record)
                game = self._hall.boards[record.board].game
                if record.pairing is not None and game.id == record.game:
                    self._ledgers[game.id] = game  # the hall keeps it up to date, and the disk may be behind
                    self._trim()
            elif type(record) is Ruled:
                self._enter(record)
                if self._late is not None:
                    self._late.append(record)

    def _enter(self, entry: Ruled) -> None:
        game = self._ledgers.get(entry.game)
        if game is not None and entry.id not in game.rulings:
            game.apply(entry)

    def _trim(self) -> None:
        while len(self._ledgers) > max(_GAMES_KEPT_AT_LEAST, _GAMES_KEPT_A_BOARD * len(self._hall.boards)):
            self._ledgers.popitem(last=False)

    async def fixtures(self) -> Fixtures:
        if self._early is not None:
            async with self._reading:
                if self._early is not None:
                    for record in (*await asyncio.to_thread(self._read_pairings), *self._early):
                        self._fixtures.apply(record)
                    self._early = None
        return self._fixtures

    def _read_pairings(self) -> list[Paired]:
        with Reader(self._hall.data) as reader:
            return [each for each in reader.records(types=[Paired]) if isinstance(each, Paired)]

    async def ledgers(self, games: Iterable[str]) -> dict[str, GameLedger]:
        """Those of games that have left their boards hold moves, results and entries, and may lack findings."""
        found = {game: self._at_hand(game) for game in games}
        if missing := [game for game, ledger in found.items() if ledger is None]:
            async with self._reading:
                self._late = late = list[Ruled]()
                try:
                    read = await asyncio.to_thread(self._read_games, missing)
                finally:
                    self._late = None
                found |= {each.id: self._ledgers.setdefault(each.id, each) for each in read}
                for entry in late:
                    self._enter(entry)
                self._trim()
        return {game: ledger for game, ledger in found.items() if ledger is not None}

    def _at_hand(self, game: str) -> GameLedger | None:
        board = self._hall.boards.get(split_game_id(game)[0])
        if board is not None and board.game.id == game:
            self._ledgers[game] = board.game
        if game in self._ledgers:
            self._ledgers.move_to_end(game)
        return self._ledgers.get(game)

    def _read_games(self, games: list[str]) -> list[GameLedger]:
        with Reader(self._hall.data) as reader:
            return [GameLedger.of(game, reader.game_records(game, RECORD_TYPES)) for game in games]

    async def records(self, wanted: Callable[[], Iterable[str]]) -> dict[str, Official]:
        """By pairing id, as they stand when this returns. `wanted` is asked again if games had to be read."""
        ledgers: dict[str, GameLedger] = {}
        while ids := list(wanted()):
            if self._early is not None:
                await self.fixtures()
                continue
            fixtures = {id: self._fixtures.of(id) for id in ids}
            missing = [game for each in fixtures.values() for game in each.games if game not in ledgers]
            if not missing:
                return {id: fold(each, ledgers.__getitem__) for id, each in fixtures.items()}
            ledgers |= await self.ledgers(missing)
        return {}

    async def of_game(self, game: str) -> Official | None:
        """The record that a game is evidence for."""
        pairing = (await self.fixtures()).pairing_of(game)
        return None if pairing is None else (await self.records(lambda: [pairing.id]))[pairing.id]

    async def games_of(self, player: Player) -> list[tuple[str, Color]]:
        """Each with the colour that the player had, oldest first."""
        found: list[tuple[float, str, Color]] = []
        for fixture in (await self.fixtures()).all():
            assert fixture.pairing is not None
            white = _same_person(player, fixture.pairing.white)
            if white or _same_person(player, fixture.pairing.black):
                found += [(each.since, each.game, "white" if white else "black") for each in fixture.attached]
        return [(game, color) for _, game, color in sorted(found)]


def _same_person(one: Player, other: Player) -> bool:
    return one.fide_id == other.fide_id if one.fide_id and other.fide_id else one.name == other.name
