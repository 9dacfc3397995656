"""The rounds' PGN as the public may see it, kept up to date from the journal. Only changed games are written anew."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

from msgspec.structs import replace

from firmware_bridge.exports import pgn
from firmware_bridge.exports.notation import file_name
from firmware_bridge.exports.scoresheet import Scorekeeper, TimedGame, combine
from firmware_bridge.exports.selection import played_on
from firmware_bridge.feeds.finality import Finality
from firmware_bridge.feeds.tail import Tail
from firmware_bridge.journal import Reader, split_game_id
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.records import Game, Record, Touch
from firmware_bridge.tournament.fixtures import Fixture, Fixtures
from firmware_bridge.tournament.model import RoundKey, natural
from firmware_bridge.tournament.official import fold
from firmware_bridge.tournament.plan import Plan

CASUAL = "casual"
"""The folder for games that have no pairing."""
CASUAL_GAMES = 100
"""As many as one Lichess round holds."""
CASUAL_AGE = timedelta(hours=24)
IDLE_S = 600
"""A round that nobody plays or asks for is dropped from memory after this long. The journal can give it again."""


class _Follower:
    """One game, as far as it has been released."""

    def __init__(self, game: str, history: Iterable[Record]) -> None:
        self.keeper = Scorekeeper(game, BoardLedger.KEEP_FINDINGS)
        self.finality = Finality()
        for record in history:
            self.apply(record)

    def apply(self, record: Record) -> None:
        if type(record) is not Touch:
            self.keeper.apply(record)
        self.finality.apply(record)

    def sheet(self, now: float) -> TimedGame | None:
        sheet = self.keeper.sheet()
        return sheet and replace(sheet, plies=sheet.plies[: self.finality.plies(self.keeper.ledger, now)])


@dataclass
class _Round:
    fixtures: list[Fixture]
    texts: dict[Fixture, str] = field(default_factory=dict)
    content: bytes | None = None
    wanted_at: float = 0.0


class Broadcast:
    """Rounds go by the name of their folder, such as `open/round-3`."""

    def __init__(self, reader: Reader, delay_s: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._reader = reader
        self._clock = clock
        self._tail = Tail(reader, delay_s, clock)
        self._fixtures = Fixtures(Plan())
        self._entries_due: list[float] = []
        """The times of results and withdrawals that the delay still holds back."""
        self._sections: dict[str, str] = {}
        self._folders: dict[RoundKey, str] = {}
        self._rounds: dict[str, _Round] = {}
        self._places: dict[str, tuple[str, Fixture]] = {}
        """By game, its folder and its entry there."""
        self._begun: dict[str, datetime] = {}
        """When the unpaired games began that may be listed."""
        self._followers: dict[str, _Follower] = {}
        """By board, for its latest game."""
        self._settling: set[str] = set()
        self._arranged = False
        for game in reader.games():
            if game.t <= self._tail.horizon:
                self._begin(game)

    def folders(self) -> list[str]:
        return list(self._rounds)

    def update(self) -> set[str]:
        """Read on. Returns the folders whose content may have changed."""
        stirred = self._read() | self._settle()
        changed = set() if self._arranged else self._arrange()
        for game in stirred & self._places.keys():
            folder, fixture = self._places[game]
            self._rounds[folder].texts.pop(fixture, None)
            changed.add(folder)
        for folder, round in self._rounds.items():
            if self._clock() - round.wanted_at > IDLE_S:
                round.texts, round.content = {}, None
            elif folder in changed:
                round.content = None
        return changed

    def _read(self) -> set[str]:
        self._tail.look()
        if changes := self._tail.plan_changes():
            self._fixtures.plan.apply(*changes)
            self._entries_due += (entry.t for each in changes for entry in each.entries)
            self._arranged = False
        if self._entries_due and min(self._entries_due) <= self._tail.horizon:
            self._entries_due = [t for t in self._entries_due if t > self._tail.horizon]
            self._arranged = False
        for paired in self._tail.pairings():
            self._fixtures.apply(paired)
            self._arranged = False
        stirred = set()
        for record in self._tail.released():
            if type(record) is Game:
                self._begin(record)
            follower = self._followers.get(record.board)
            if follower is not None and follower.keeper.ledger.id == record.game:
                follower.apply(record)
                self._settling.add(record.board)
                if type(record) is Touch:
                    continue
            stirred.add(record.game)
        return stirred

    def _begin(self, game: Game) -> None:
        if self._fixtures.is_unpaired(game.id):
            self._begun[game.id] = self._reader.utc(game.t)
            self._arranged = False

    def _settle(self) -> set[str]:
        """The games whose last move has come to rest, or has stopped coming to rest, since the last call."""
        watched = {board: self._followers[board] for board in self._settling}
        self._settling = {b for b, each in watched.items() if each.finality.is_settling(self._tail.horizon)}
        return {each.keeper.ledger.id for board, each in watched.items() if board not in self._settling}

    def _arrange(self) -> set[str]:
        listed: dict[str, list[Fixture]] = {folder: [] for folder in self._folders.values()}
        for key, fixtures in self._fixtures.rounds().items():
            listed[self._folder_of(key)] = [each.as_of(self._tail.horizon) for each in fixtures]
        if (casual := self._casual()) or not listed or CASUAL in self._rounds:
            listed = {CASUAL: casual} | listed
        changed = set()
        for folder, fixtures in listed.items():
            if folder not in self._rounds or self._rounds[folder].fixtures != fixtures:
                round = self._rounds.setdefault(folder, _Round([]))
                round.fixtures = fixtures
                round.texts = {each: round.texts[each] for each in fixtures if each in round.texts}
                changed.add(folder)
        self._places = {game: (name, each) for name, its in listed.items() for each in its for game in each.games}
        self._arranged = True
        return changed

    def _casual(self) -> list[Fixture]:
        """The last day's games as far as there is room, and every board's latest in any case, oldest first."""
        games = sorted(filter(self._fixtures.is_unpaired, self._begun), key=self._begun.__getitem__)
        latest = {split_game_id(game)[0]: game for game in games}
        recent = [game for game in games[-CASUAL_GAMES:] if self._begun[games[-1]] - self._begun[game] <= CASUAL_AGE]
        self._begun = {game: self._begun[game] for game in {*latest.values(), *recent}}
        return [Fixture.unpaired(game) for game in sorted(self._begun, key=lambda g: (self._begun[g], natural(g)))]

    def _folder_of(self, key: RoundKey) -> str:
        """A section that is renamed keeps its folders, since other programs are watching them."""
        key = key._replace(section=self._fixtures.plan.first_name(key.section))
        if key.section not in self._sections:
            self._sections[key.section] = _unused(
                file_name(key.section) or "section", {CASUAL, *self._sections.values()}
            )
        if key not in self._folders:
            name = f"{self._sections[key.section]}/round-{file_name(key.round)}"
            self._folders[key] = _unused(name, set(self._folders.values()))
        return self._folders[key]

    def content(self, folder: str) -> bytes:
        """The same object until the round may have changed. Raises KeyError for an unknown folder."""
        round = self._rounds[folder]
        round.wanted_at = self._clock()
        if round.content is None:
            round.texts |= {each: self._text(each) for each in round.fixtures if each not in round.texts}
            round.content = pgn.join(filter(None, map(round.texts.get, round.fixtures))).encode()
        return round.content

    def content_of(self, key: RoundKey) -> bytes:
        """Empty for a round that has no games yet."""
        folder = self._folders.get(key._replace(section=self._fixtures.plan.first_name(key.section)))
        return self.content(folder) if folder is not None and folder in self._rounds else b""

    def _text(self, fixture: Fixture) -> str:
        followers = {game: self._follower(game) for game in fixture.games}
        record = fold(fixture, lambda game: followers[game].keeper.ledger)
        sheet = combine(followers[game.id].sheet(self._tail.horizon) for game in record.counted)
        return pgn.game_text(record, sheet, played_on(self._reader, sheet), {}) if record.is_listed else ""

    def _follower(self, game: str) -> _Follower:
        board, number = split_game_id(game)
        follower = self._followers.get(board)
        followed = -1 if follower is None else split_game_id(follower.keeper.ledger.id)[1]
        if follower is None or followed != number:
            follower = _Follower(game, self._tail.history(game))
            if number > followed and follower.keeper.ledger.start is not None:
                self._followers[board] = follower
                if follower.finality.is_settling(self._tail.horizon):
                    self._settling.add(board)
        return follower


def _unused(name: str, taken: set[str]) -> str:
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(each for each in candidates if each not in taken)
