"""JSON in and out, and the one shape of an error."""

import asyncio
from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec
from aiohttp import web

from firmware_bridge.errors import InputError
from firmware_bridge.wording.language import LANGUAGES, N_, Language, translations

T = TypeVar("T")

MAX_JSON_BYTES = 64 * 1024
_BODY_TIMEOUT_S = 30


class ApiError(Exception):
    """Becomes `{"error": code, "message": ...}`. `message` is in the catalogue, and `values` fill it in."""

    advice: str | None = None
    """What a page says in place of a message that quotes a programmer's English."""

    def __init__(self, status: int, code: str, message: str, **values: object) -> None:
        self.status, self.code, self.message, self.values = status, code, message, values

    def reply(self, language: Language) -> web.Response:
        _ = gettext_for(language)
        content = {"error": self.code, "message": _(self.message).format(**self.values)}
        response = reply(content | {"advice": _(self.advice)} if self.advice else content, self.status)
        if self.status == 429:
            response.headers["Retry-After"] = "1"
        return response


def invalid(cause: object) -> ApiError:
    error = ApiError(400, "invalid", N_("That cannot be done: {cause}"), cause=cause)
    if isinstance(cause, InputError):
        error.advice = N_("That could not be prepared. Perhaps the game or the round has not begun yet.")
    else:
        error.advice = N_("Something that was entered is missing, too long or out of range. Check it and try again.")
    return error


def gettext_for(language: Language) -> Callable[[str], str]:
    return translations("console", language).gettext


def language_of(request: web.Request) -> Language:
    return next((each for each in LANGUAGES if each == request.query.get("lang")), "en")


def reply(content: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(content), status=status, content_type="application/json")


async def in_slices(items: Iterable[object], size: int) -> list[msgspec.Raw]:
    """Make and encode a long list a slice at a time, because the referee shares this loop."""
    encoded = []
    for count, item in enumerate(items, 1):
        encoded.append(msgspec.Raw(msgspec.json.encode(item)))
        if count % size == 0:
            await asyncio.sleep(0)
    return encoded


def query(request: web.Request, shape: type[T]) -> T:
    try:
        return msgspec.convert(dict(request.query), shape, strict=False)
    except msgspec.ValidationError as error:
        raise invalid(error) from error


async def body(request: web.Request, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(await raw_body(request, MAX_JSON_BYTES) or b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise invalid(error) from error


async def raw_body(request: web.Request, limit: int) -> bytes:
    too_large = ApiError(413, "too-large", N_("That is larger than the limit of {size} kB."), size=limit // 1024)
    if (request.content_length or 0) > limit:
        raise too_large
    received = bytearray()
    try:
        async with asyncio.timeout(_BODY_TIMEOUT_S):
            async for chunk in request.content.iter_any():
                received += chunk
                if len(received) > limit:
                    raise too_large
    except (TimeoutError, ConnectionError) as error:
        raise ApiError(408, "timeout", N_("The request did not arrive whole.")) from error
    return bytes(received)
