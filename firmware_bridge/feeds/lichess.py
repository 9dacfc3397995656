"""Lichess's broadcast API: which round an address names, what one push may hold, and what the answer means."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

import aiohttp
import msgspec

from firmware_bridge.version import __version__

SERVER = "https://lichess.org"
MAX_GAMES = 100
"""Lichess drops the rest of a push without a word."""
MAX_BYTES = 512 << 10
"""The last limit that Lichess published."""

_TIMEOUT = aiohttp.ClientTimeout(total=30, connect=10)
_ANSWER_BYTES = 2 << 20
_REASON_CHARACTERS = 200
_ID = "([A-Za-z0-9]{8})"
_ROUND_PATH = re.compile(rf"(?:/embed|/api)?/(?:broadcast/round|study|broadcast/[^/]+/[^/]+)/{_ID}(?:[/.].*)?")
_BARE_ID = re.compile("[A-Za-z0-9]{1,12}")  # a token is longer, and must not end in the journal as an id
_TOKEN = re.compile(r"[!-~]{1,512}")
_TAG = re.compile(rb'^\[(Board|White|Black) "(.*)"\]$', re.MULTILINE)
_TIME_SPENT = re.compile(rb" \[%emt [^]]*\]")

Cause = Literal["token", "forbidden", "no-round", "too-fast", "refused", "unreachable"]
_CAUSES: dict[int, Cause] = {401: "token", 403: "forbidden", 404: "no-round", 429: "too-fast"}


class PushError(Exception):
    """Nothing of the push was taken. The message is Lichess's own reason, or the system's."""

    def __init__(self, cause: Cause, reason: str, retry_after_s: int = 0) -> None:
        super().__init__(reason)
        self.cause: Cause = cause
        self.retry_after_s = retry_after_s


class RefusedGame(NamedTuple):
    table: str
    white: str
    black: str
    reason: str


@dataclass(frozen=True)
class Pushed:
    games: int
    refused: list[RefusedGame]
    left_out: int
    """Games beyond the limit."""


class _GameAnswer(msgspec.Struct):
    tags: Any = None
    error: str | None = None


class _Answer(msgspec.Struct):
    games: Annotated[list[_GameAnswer], msgspec.Meta(max_length=10 * MAX_GAMES)] = []
    error: Any = None


def round_id(text: str) -> str | None:
    """From the id itself, or the address of the round or of one of its games. A whole tournament's names no round."""
    text = text.strip()
    if _BARE_ID.fullmatch(text):
        return text
    try:
        found = _ROUND_PATH.fullmatch(urlsplit(text if "://" in text else f"//{text}").path)
    except ValueError:
        return None
    return found[1] if found else None


def is_token(text: str) -> bool:
    """Whether it can stand in a header. Only Lichess can say more."""
    return _TOKEN.fullmatch(text) is not None


async def push(session: aiohttp.ClientSession, server: str, token: str, round: str, pgn: bytes) -> Pushed:
    """Send a round's games, all of them and in their order, since Lichess may confuse two that come alone."""
    games = re.split(rb"(?<=\n)\n(?=\[Event )", pgn)
    sent = games[:MAX_GAMES]
    body = b"\n".join(sent)
    if len(body) > MAX_BYTES:
        body = _TIME_SPENT.sub(b"", body)  # the clock times stay
    answer = await _post(session, f"{server}/api/broadcast/round/{round}/push", token, body)
    refused = []
    for index, game in enumerate(answer.games):
        if game.error is not None:
            # Answers come in the order sent. A game that Lichess could not read has no tags there.
            tags = _tags(sent[index]) if len(answer.games) == len(sent) else game.tags
            names = (
                _tidy(tags.get(name, "?") if isinstance(tags, dict) else "?", token)
                for name in ("Board", "White", "Black")
            )
            refused.append(RefusedGame._make([*names, _tidy(game.error, token)]))
    return Pushed(len(sent) - len(refused), refused, len(games) - len(sent))


async def _post(session: aiohttp.ClientSession, url: str, token: str, body: bytes) -> _Answer:
    headers = {
        "Authorization": f"Bearer {token}",
        "Content-Type": "text/plain; charset=utf-8",
        "Accept": "application/json",
        "User-Agent": f"firmware-bridge/{__version__}",
    }
    received = bytearray()
    try:
        async with session.post(url, data=body, headers=headers, timeout=_TIMEOUT, allow_redirects=False) as response:
            while len(received) < _ANSWER_BYTES and (chunk := await response.content.readany()):
                received += chunk
    except (aiohttp.ClientError, OSError) as error:
        raise PushError("unreachable", _tidy(str(error) or "no answer in time", token)) from error
    try:
        answer = msgspec.json.decode(received, type=_Answer)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        answer = None  # an error page, or the hall's Wi-Fi asking for a login
    if response.status == 200 and answer is not None and answer.error is None:
        return answer
    reason = _tidy((answer and answer.error) or f"HTTP {response.status}", token)
    refused = 400 <= response.status < 500 or (response.status == 200 and answer is not None)
    wait = response.headers.get("Retry-After", "")
    cause = _CAUSES.get(response.status, "refused" if refused else "unreachable")
    raise PushError(cause, reason, int(wait) if re.fullmatch("[0-9]{1,4}", wait) else 0)


def _tags(game: bytes) -> dict[str, str]:
    return {name.decode(): re.sub(r"\\(.)", r"\1", value.decode()) for name, value in _TAG.findall(game)}


def _tidy(told: object, token: str) -> str:
    """Another program's words, fit for a page: on one line, short, and without the token if it echoed that."""
    return " ".join(str(told).replace(token, "…").split())[:_REASON_CHARACTERS]
