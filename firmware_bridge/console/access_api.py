"""Routes for joining, for an arbiter's own name and sections, and for giving and ending access."""

import asyncio
from functools import partial
from typing import Annotated, Literal

import msgspec
from aiohttp import web
from msgspec.structs import asdict, replace

from firmware_bridge.console import address
from firmware_bridge.console.credentials import Credential, Revocation, mint, remove, revoke
from firmware_bridge.console.guard import CREDENTIAL, Guard
from firmware_bridge.console.hall_api import Name, known_board
from firmware_bridge.console.keyring import Keyring
from firmware_bridge.console.replies import ApiError, body, invalid, reply
from firmware_bridge.console.sockets import Sockets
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


class _RevokeRequest(msgspec.Struct, forbid_unknown_fields=True):
    id: str


class AccessApi:
    def __init__(self, hall: Hall, keyring: Keyring, guard: Guard, sockets: Sockets, url: str) -> None:
        self._hall, self._keyring, self._guard, self._sockets, self._url = hall, keyring, guard, sockets, url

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
            credential, token = await self._add(*mint("arbiter", link=credential.id))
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
        profile, id = await body(request, _Profile), request[CREDENTIAL].id
        describe = partial(replace, name=profile.name.strip(), sections=profile.sections)
        await self._keyring.change(
            lambda held: held.update({key: describe(each) for key, each in held.items() if each.id == id})
        )
        return reply(describe(request[CREDENTIAL]))

    async def _leave(self, request: web.Request) -> web.Response:
        """Unlike a revocation, it leaves the links as they are."""
        removed = await self._keyring.change(partial(remove, request[CREDENTIAL].id))
        response = self._ended(Revocation(removed, []))
        response.del_cookie(self._guard.cookie)
        return response

    async def _list(self, _: web.Request) -> web.Response:
        listed = [asdict(each) | {"lapsed": each.lapsed} for each in self._keyring.all()]
        return reply({"credentials": listed, "saved": self._keyring.saved})

    async def _invite(self, request: web.Request) -> web.Response:
        asked = await body(request, _Invitation)
        if (asked.role == "display") != (asked.board is not None):
            raise invalid("`board` is for a display, and a display needs it")
        if asked.board is not None:
            known_board(self._hall, asked.board)
        credential, token = await self._add(*mint(asked.role, board=asked.board, made_by=request[CREDENTIAL].id))
        origin = request.headers.get("Origin", self._url)  # an address that is known to work from the hall
        url = self._url if address.is_loopback_url(origin) else origin
        link = (address.display_link if asked.role == "display" else address.join_link)(url, token)
        image = await asyncio.to_thread(address.qr_image, link)
        return reply({"credential": credential, "token": token, "link": link, "qr": image})

    async def _revoke(self, request: web.Request) -> web.Response:
        asked = await body(request, _RevokeRequest)
        return self._ended(await self._keyring.change(partial(revoke, asked.id)))

    def _ended(self, revocation: Revocation) -> web.Response:
        self._sockets.close_unless(self._keyring.holds)
        revoked, ended = ([each.id for each in some] for some in revocation)
        return reply({"revoked": revoked, "ended": ended, "saved": self._keyring.saved})

    async def _add(self, credential: Credential, token: str) -> tuple[Credential, str]:
        if len(self._keyring.all()) >= _MOST_CREDENTIALS:
            raise ApiError(409, "too-many-credentials", N_("There are too many credentials. Revoke some first."))
        if not await self._keyring.add(credential, token):
            raise ApiError(401, "credential", N_("This device has not joined, or its access has ended."))
        return credential, token
