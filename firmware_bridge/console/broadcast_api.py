"""Routes that link rounds to Lichess, and say how sending goes. No answer holds the token."""

from typing import Annotated

import msgspec
from aiohttp import web

from firmware_bridge.console.replies import ApiError, body, language_of, reply
from firmware_bridge.feeds import lichess
from firmware_bridge.feeds.pusher import Pusher
from firmware_bridge.tournament.model import RoundKey
from firmware_bridge.wording.language import N_

_Name = Annotated[str, msgspec.Meta(max_length=200)]


class _Broadcast(msgspec.Struct, forbid_unknown_fields=True):
    section: _Name
    round: _Name | int
    lichess: Annotated[str, msgspec.Meta(max_length=1000)] | None
    token: str | None = None


class BroadcastApi:
    def __init__(self, pusher: Pusher) -> None:
        self._pusher = pusher

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/broadcasts", self._list),
            web.put("/broadcasts", self._link),
            web.delete("/broadcasts/token", self._forget_token),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        pusher = self._pusher
        await pusher.follow_plan()
        broadcasts = [
            {
                "section": link.key.section,
                "round": link.key.round,
                "lichess": link.lichess,
                "address": f"{pusher.settings.server}/broadcast/-/-/{link.lichess}",
                "pushed_at": link.pushed_at,
                "games": link.pushed.games if link.pushed else 0,
                "refused": [game._asdict() for game in link.pushed.refused] if link.pushed else [],
                "failure": link.failure,
                "reason": link.reason if link.failure else "",
                "troubles": link.troubles(language_of(request)),
            }
            for link in pusher.links.values()
        ]
        return reply({"broadcasts": broadcasts, "has_token": pusher.has_token, "delay_s": pusher.settings.delay_s})

    async def _link(self, request: web.Request) -> web.Response:
        asked = await body(request, _Broadcast)
        await self._pusher.follow_plan()
        key = self._pusher.locate(RoundKey(asked.section, str(asked.round)))
        if key is None:
            message = N_("“{section}” has no round {round}. Import its pairings first.")
            raise ApiError(400, "invalid", message, section=asked.section, round=asked.round)
        id = None if asked.lichess is None else self._unused_id(asked.lichess, key)
        if token := (asked.token or "").strip():
            if not lichess.is_token(token):
                raise ApiError(400, "invalid", N_("That is not a Lichess token. Copy it again, with nothing else."))
            await self._set_token(token)
        await self._pusher.link(key, id)
        return reply({"status": "recorded", "lichess": id})

    def _unused_id(self, address: str, key: RoundKey) -> str:
        """Last round's address, pasted again, would mix two rounds' games on Lichess for good."""
        id = lichess.round_id(address)
        if id is None:
            message = N_("That is not the address of a round. On Lichess, open the round itself and copy its address.")
            raise ApiError(400, "invalid", message)
        for link in self._pusher.links.values():
            if link.lichess == id and link.key != key:
                message = N_("Round {round} of “{section}” is sent to that address already. Each round needs its own.")
                raise ApiError(400, "invalid", message, **link.key._asdict())
        return id

    async def _forget_token(self, _request: web.Request) -> web.Response:
        await self._set_token("")
        return reply({"status": "recorded"})

    async def _set_token(self, token: str) -> None:
        try:
            await self._pusher.set_token(token)
        except OSError as error:
            message = N_("The change of token holds for now, but could not be saved. Check that the disk is not full.")
            raise ApiError(503, "unsaved", message) from error
