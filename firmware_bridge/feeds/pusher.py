"""Keeps the rounds that are linked to Lichess up to date there, one request at a time, through outages."""

import asyncio
import hashlib
import os
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
import certifi
import msgspec

from firmware_bridge.feeds import lichess
from firmware_bridge.feeds.lichess import Pushed, PushError
from firmware_bridge.feeds.renderer import Renderer
from firmware_bridge.hall import Hall, PendingError
from firmware_bridge.journal import Reader
from firmware_bridge.tournament.model import RoundKey
from firmware_bridge.tournament.plan import Plan
from firmware_bridge.wording.language import N_, Language, translations

TOPIC = "lichess"
TOKEN_FILE = "console/lichess-token"
PERIOD_S = 3.0
"""The pause after every round has had its turn. Lichess publishes no quota; it used to take a push every 3 s."""
_FIRST_RETRY_S = {"unreachable": 5, "too-fast": 60}
_LONGEST_RETRY_S = {"unreachable": 30, "too-fast": 480}
_REFUSAL_RETRY_S = 60

_FAILURES = {
    "no-token": N_("Nothing is sent to Lichess until its token is entered on the Round page."),
    "token": N_("Lichess does not accept the token. Enter a new one on the Round page."),
    "forbidden": N_(
        "Lichess does not let this token change that broadcast. It must be the token of the broadcast's owner or "
        "of a contributor, with the right to write studies and broadcasts."
    ),
    "no-round": N_("Lichess does not know that round. Check its address on the Round page."),
    "too-fast": N_("Lichess has asked for a pause. Sending goes on by itself within a few minutes."),
    "refused": N_("Lichess refused the round: {reason}"),
    "unreachable": N_("Lichess cannot be reached. Check the internet connection. It catches up by itself."),
    "unwritten": N_("The games could not be prepared for Lichess. It is being tried again."),
}


@dataclass(frozen=True)
class PushSettings:
    server: str = lichess.SERVER
    token: str = field(default="", repr=False)
    """At a start it goes before the one that was entered in the console."""
    delay_s: float = 0


class _Noted(msgspec.Struct, omit_defaults=True):
    """A link in the journal. Once Lichess has every result, that is noted too, so that a restart need not send it."""

    key: RoundKey
    sent: str = ""
    pushed_at: float | None = None
    pushed: Pushed | None = None


@dataclass
class LinkedRound:
    key: RoundKey
    lichess: str
    """The round's id there."""
    pushed: Pushed | None = None
    pushed_at: float | None = None
    """The last success, on the hall's time."""
    failure: str | None = None
    reason: str = ""
    sent: str = ""
    """A digest of what Lichess has."""
    retry_at: float = 0
    retry_s: float = 0

    def troubles(self, language: Language) -> list[str]:
        _ = translations("feeds", language).gettext
        sentences = [_(_FAILURES[self.failure]).format(reason=self.reason)] if self.failure else []
        if self.pushed is not None:
            refusal = _("Lichess refused the game at table {table}, {white} – {black}: {reason}")
            sentences += [refusal.format_map(game._asdict()) for game in self.pushed.refused]
            if self.pushed.left_out:
                text = _("Lichess shows the first {limit} tables of a round. Games left out: {count}.")
                sentences.append(text.format(limit=lichess.MAX_GAMES, count=self.pushed.left_out))
        return sentences


class Pusher:
    def __init__(self, hall: Hall, plan: Plan, settings: PushSettings) -> None:
        self.settings = settings
        self.links: dict[str, LinkedRound] = {}
        """By Lichess's id, oldest first."""
        self._hall = hall
        self._token_file = hall.data / TOKEN_FILE
        self._token = settings.token
        self._plan = plan
        self._renderer = Renderer(hall.data, settings.delay_s)
        self._wake = asyncio.Event()
        self._paused_until = 0.0
        """Lichess's "too fast" concerns every round, and no tap in the console may cut it short."""

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await asyncio.to_thread(self._recall)
        task = asyncio.create_task(self._keep_pushing())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])
            await self._renderer.close()

    def _recall(self) -> None:
        with Reader(self._hall.data) as reader:
            for id, value in reader.remembered(TOPIC).items():
                noted = msgspec.convert(value, _Noted)
                self.links[id] = LinkedRound(noted.key, id, noted.pushed, noted.pushed_at, sent=noted.sent)
        with suppress(OSError, UnicodeError):  # then it is asked for
            stored = self._token_file.read_text("ascii").strip()
            self._token = self._token or (stored if lichess.is_token(stored) else "")

    def locate(self, key: RoundKey) -> RoundKey | None:
        """The round under its section's present name, or None if there is no such round."""
        section = self._plan.current_name(key.section)
        return RoundKey(section, key.round) if key.round in self._plan.rounds.get(section, ()) else None

    async def follow_plan(self) -> None:
        """Note renamed and removed rounds, so that a new section under an old name inherits no broadcast."""
        places = {id: self.locate(link.key) for id, link in self.links.items()}
        if moved := {id: key for id, key in places.items() if key != self.links[id].key}:
            with suppress(PendingError):
                await self._change(moved)

    async def link(self, key: RoundKey, id: str | None) -> None:
        """Send the round there from now on, or nowhere. Linking it again sends it again. Raises PendingError."""
        stale = [link.lichess for link in self.links.values() if link.key == key and link.lichess != id]
        changes: dict[str, RoundKey | None] = dict.fromkeys(stale)
        if id is not None:
            changes[id] = key
        await self._change(changes)

    async def _change(self, changes: dict[str, RoundKey | None]) -> None:
        for id, key in changes.items():
            self.links.pop(id, None)
            if key is not None:
                self.links[id] = LinkedRound(key, id)
        self._wake.set()
        await asyncio.gather(*(self._note(id, key and _Noted(key)) for id, key in changes.items()))

    async def _note(self, id: str, noted: _Noted | None) -> None:
        await self._hall.note(TOPIC, {"key": id, "value": msgspec.to_builtins(noted)})

    async def set_token(self, token: str) -> None:
        """Keep it for restarts, in a file that only this user can read. An empty one is forgotten. Raises OSError."""
        self._token = token
        for link in self.links.values():
            link.retry_at = 0
        self._wake.set()
        await asyncio.to_thread(_store, self._token_file, token)

    def troubles(self, language: Language) -> list[str]:
        place = translations("feeds", language).gettext("{section}, round {round}: {trouble}")
        return [
            place.format(**link.key._asdict(), trouble=trouble)
            for link in self.links.values()
            for trouble in link.troubles(language)
        ]

    def _now(self) -> float:
        return self._hall.now_ms() / 1000

    async def _keep_pushing(self) -> None:
        while not self.links:
            self._wake.clear()
            await self._wake.wait()
        connector = aiohttp.TCPConnector(ssl=await asyncio.to_thread(_trusted_certificates))
        async with aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar()) as session:
            while True:
                self._wake.clear()
                await self.follow_plan()
                for link in reversed([*self.links.values()]):
                    if self._now() >= link.retry_at:
                        try:
                            await self._bring_up_to_date(session, link)
                        except Exception as error:  # whatever it was, the page must not go on saying that all is well
                            link.failure, link.reason = "unwritten", type(error).__name__
                with suppress(TimeoutError):
                    async with asyncio.timeout(PERIOD_S):
                        await self._wake.wait()

    async def _bring_up_to_date(self, session: aiohttp.ClientSession, link: LinkedRound) -> None:
        pgn = await self._renderer.pgn(link.key)
        digest = hashlib.sha256(pgn).hexdigest()
        if digest == link.sent or (self._token and not pgn):
            link.failure = None
        elif not self._token:
            link.failure = "no-token"
        elif self._now() < self._paused_until:
            link.failure = "too-fast"
        elif self.links.get(link.lichess) is link:  # it may have been unlinked while others had their turn
            await self._push(session, link, pgn, digest)

    async def _push(self, session: aiohttp.ClientSession, link: LinkedRound, pgn: bytes, digest: str) -> None:
        token = self._token
        try:
            link.pushed = await lichess.push(session, self.settings.server, token, link.lichess, pgn)
        except PushError as error:
            first_s = _FIRST_RETRY_S.get(error.cause, _REFUSAL_RETRY_S)
            again_s = min(2 * link.retry_s, _LONGEST_RETRY_S.get(error.cause, first_s))
            link.retry_s = again_s if link.failure == error.cause and link.retry_s else first_s
            link.failure, link.reason, link.sent = error.cause, str(error), ""
            due = self._now() + max(link.retry_s, error.retry_after_s)
            link.retry_at = due if token == self._token else 0
            if error.cause == "too-fast":
                self._paused_until = due
        else:
            link.sent, link.pushed_at, link.failure, link.retry_s = digest, self._now(), None, 0
            finished = b'[Result "*"]' not in pgn and not link.pushed.refused
            if finished and self.links.get(link.lichess) is link:
                with suppress(PendingError):
                    await self._note(link.lichess, _Noted(link.key, digest, link.pushed_at, link.pushed))


def _trusted_certificates() -> ssl.SSLContext:
    """The system's and certifi's: Python on macOS has none of its own, and Windows fetches roots only for browsers."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _store(path: Path, token: str) -> None:
    path.unlink(missing_ok=True)
    if token:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with open(path, "x", encoding="ascii", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(token)
