"""The route that previews and imports a pairing file."""

from typing import Annotated

import msgspec
from aiohttp import web

from firmware_bridge.console.replies import query, raw_body, reply
from firmware_bridge.tournament import MAX_FILE_BYTES, Organiser

_Name = Annotated[str, msgspec.Meta(max_length=200)]


class _Import(msgspec.Struct):
    section: _Name
    round: _Name | None = None
    encoding: _Name | None = None
    preview: bool = False


class ImportApi:
    def __init__(self, organiser: Organiser) -> None:
        self._organiser = organiser

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/pairings", self._import)]

    async def _import(self, request: web.Request) -> web.Response:
        asked = query(request, _Import)
        read = self._organiser.preview if asked.preview else self._organiser.import_pairings
        file = await raw_body(request, MAX_FILE_BYTES)
        return reply(await read(asked.section, file, asked.round or None, asked.encoding or None))
