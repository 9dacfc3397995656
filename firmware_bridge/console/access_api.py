"""Routes for joining, for an arbiter's own name and sections, and for giving and ending access."""

import asyncio
import contextlib
from typing import Annotated, Literal

import msgspec
from aiohttp import web

from firmware_bridge.console import address
from firmware_bridge.console.guard import CREDENTIAL, Guard
from firmware_bridge.console.hall_api import Name, known_board
from firmware_bridge.console.keyring import Keyring
from firmware_bridge.console.replies import ApiError, body, invalid, reply
from firmware_bridge.console.sockets import Sockets
from firmware_bridge.errors import InputError
from firmware_bridge.hall import Hall
from firmware_bridge.wording.language import N_

_COOKIE_S = 365 * 24 * 3600
_MOST_CREDENTIALS = 5000


class _Profile(msgspec.Struct, forbid_unknown_fields=True):
    name: Name = ""
    sections: Annotated[tuple[Annotated[str, msgspec.Meta(max_length=200)], ...], msgspec.Meta(max_length=100)] = ()


class _Invitation(msgspec.Struct, forbid_unknown_fields=True):
    role: Literal["link", "display"]
    board: str | None = None


class _Revocation(msgspec.Struct, forbid_unknown_fields=True):
    id: str


class AccessApi:
    def __init__(self, hall: Hall, keyring: Keyring, guard: Guard, sockets: Sockets, url: str) -> None:
        self._hall, self._keyring, self._guard, self._sockets, self._url = hall, keyring, guard, sockets, url
        self._store = keyring.store

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/session", self._join),
            web.get("/session", self._me),
            web.put("/session", self._describe),
            web.delete("/session", self._leave),
            web.get("/credentials", self._list),
            web.post("/credentials", self._invite),
            web.delete("/credentials", self._revoke),
        ]

    async def _join(self, request: web.Request) -> web.Response:
        """Exchange a link for this browser's own credential, in a cookie that scripts cannot read."""
        credential, token = request[CREDENTIAL], self._guard.token(request)
        cookie = request.cookies.get(self._guard.cookie, "")
        joined = self._keyring.find(cookie)
        if joined is not None and joined.role == "arbiter":
            credential, token = joined, cookie
        elif credential.role == "link":
            self._check_room()
            # A full disk must not lock arbiters out: the link itself then serves until it lapses.
            with contextlib.suppress(InputError):
                credential, token = await asyncio.to_thread(self._store.issue, "arbiter", link=credential.id)
            await self._keyring.refresh()
        response = reply(credential)
        response.set_cookie(
            self._guard.cookie,
            token,
            max_age=_COOKIE_S,
            httponly=True,
            samesite="Strict",
            secure=request.secure or None,
        )
        return response

    async def _me(self, request: web.Request) -> web.Response:
        return reply(request[CREDENTIAL])

    async def _describe(self, request: web.Request) -> web.Response:
        profile = await body(request, _Profile)
        credential = msgspec.structs.replace(request[CREDENTIAL], name=profile.name.strip(), sections=profile.sections)
        await asyncio.to_thread(self._store.update, credential)
        await self._keyring.refresh()
        return reply(credential)

    async def _leave(self, request: web.Request) -> web.Response:
        response = await self._end(request[CREDENTIAL].id)
        response.del_cookie(self._guard.cookie)
        return response

    async def _list(self, _: web.Request) -> web.Response:
        return reply({"credentials": self._keyring.all()})

    async def _invite(self, request: web.Request) -> web.Response:
        asked = await body(request, _Invitation)
        if (asked.role == "display") != (asked.board is not None):
            raise invalid("`board` is for a display, and a display needs it")
        if asked.board is not None:
            known_board(self._hall, asked.board)
        self._check_room()
        credential, token = await asyncio.to_thread(self._store.issue, asked.role, board=asked.board)
        await self._keyring.refresh()
        origin = request.headers.get("Origin", self._url)  # an address that is known to work from the hall
        url = self._url if address.is_loopback_url(origin) else origin
        link = (address.display_link if asked.role == "display" else address.join_link)(url, token)
        image = await asyncio.to_thread(address.qr_image, link)
        return reply({"credential": credential, "token": token, "link": link, "qr": image})

    async def _revoke(self, request: web.Request) -> web.Response:
        return await self._end((await body(request, _Revocation)).id)

    async def _end(self, id: str) -> web.Response:
        revoked = await asyncio.to_thread(self._store.revoke, id)
        await self._keyring.refresh()
        self._sockets.close_unless(self._keyring.holds)
        return reply({"revoked": [each.id for each in revoked]})

    def _check_room(self) -> None:
        if len(self._keyring.all()) >= _MOST_CREDENTIALS:
            raise ApiError(409, "too-many-credentials", N_("There are too many credentials. Revoke some first."))
