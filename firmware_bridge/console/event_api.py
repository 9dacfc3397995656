"""Routes for sections, rounds, results, tables and mutes. The organiser holds the logic."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Literal, get_args

import msgspec
from aiohttp import web
from msgspec.structs import replace

from firmware_bridge import wording
from firmware_bridge.console.guard import CREDENTIAL
from firmware_bridge.console.hall_api import known_board
from firmware_bridge.console.keyring import Keyring
from firmware_bridge.console.replies import body, in_slices, invalid, language_of, query, reply
from firmware_bridge.console.round_view import round_view
from firmware_bridge.hall import Hall
from firmware_bridge.model.settings import Kind
from firmware_bridge.tournament import Mutes, Organiser, StaleError, TableRequest, Terms
from firmware_bridge.tournament.result_formats import result_formats

_Name = Annotated[str, msgspec.Meta(max_length=200)]
_DONE = {"status": "recorded"}


class _InSection(msgspec.Struct, forbid_unknown_fields=True):
    section: _Name


class _Section(_InSection):
    terms: Terms | None = None
    new: bool = False
    name: _Name | None = None


class _Tables(_InSection):
    tables: dict[_Name, str | None] | Literal["in-order"]
    borrow: bool = False


class _InRound(msgspec.Struct):
    section: _Name
    round: _Name


class _Start(_InSection):
    round: _Name
    adopt: bool = False


class _Muting(msgspec.Struct, forbid_unknown_fields=True):
    mutes: Mutes
    section: _Name | None = None
    board: str | None = None


class _Scope(msgspec.Struct):
    section: _Name | None = None
    round: _Name | None = None


def _arbiter(request: web.Request) -> str:
    credential = request[CREDENTIAL]
    return str(credential.name or credential.id)


class EventApi:
    def __init__(self, hall: Hall, organiser: Organiser, keyring: Keyring) -> None:
        self._hall, self._organiser, self._keyring = hall, organiser, keyring

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/event", self._event),
            web.get("/readiness", self._readiness),
            web.put("/sections", self._save_section),
            web.delete("/sections", self._remove_section),
            web.put("/tables", self._assign),
            web.post("/rounds", self._start_round),
            web.delete("/rounds", self._remove_round),
            web.get("/round", self._round),
            web.post("/results", self._enter),
            web.post("/repairs", self._enter),
            web.put("/mutes", self._mute),
        ]

    async def _event(self, request: web.Request) -> web.Response:
        organiser = self._organiser
        sections = [
            {
                "name": each.name,
                "terms": each.terms,
                "mutes": each.mutes,
                "tables": each.tables,
                "live_round": each.live and each.live.round,
                "rounds": [
                    {
                        "name": round.name,
                        "pairings": len(round.pairings),
                        "byes": round.byes,
                        "started": (each.name, round.name) in organiser.plan.started,
                        "result_formats": result_formats(round),
                    }
                    for round in organiser.rounds(each.name)
                ],
            }
            for each in organiser.sections()
        ]
        mutes = {name: own for name in self._hall.boards if (own := organiser.board_mutes(name)) != Mutes()}
        spares = [name for name in self._hall.boards if organiser.place(name) is None]
        kinds = {kind: wording.title(kind, language_of(request)) for kind in get_args(Kind)}
        return reply({"sections": sections, "board_mutes": mutes, "spares": spares, "kinds": kinds})

    async def _readiness(self, request: web.Request) -> web.Response:
        scope = query(request, _Scope)
        tables = self._organiser.readiness(scope.section, scope.round, language_of(request))
        return reply({"tables": await in_slices(tables, 100)})

    async def _save_section(self, request: web.Request) -> web.Response:
        asked = await body(request, _Section)
        section = await self._organiser.save_section(asked.section, asked.terms, asked.new, asked.name)
        return reply(_DONE | {"section": section.name})

    async def _remove_section(self, request: web.Request) -> web.Response:
        await self._organiser.remove_section((await body(request, _InSection)).section)
        return reply(_DONE)

    async def _assign(self, request: web.Request) -> web.Response:
        asked = await body(request, _Tables)
        if asked.tables == "in-order":
            await self._organiser.assign_in_order(asked.section)
        else:
            async with self._moving_displays(asked.section):
                await self._organiser.assign(asked.section, asked.tables, asked.borrow, _arbiter(request))
        return reply(_DONE)

    async def _start_round(self, request: web.Request) -> web.Response:
        asked = await body(request, _Start)
        await self._organiser.start_round(asked.section, asked.round, asked.adopt)
        return reply(_DONE)

    async def _remove_round(self, request: web.Request) -> web.Response:
        asked = await body(request, _InRound)
        await self._organiser.remove_round(asked.section, asked.round)
        return reply(_DONE)

    async def _round(self, request: web.Request) -> web.Response:
        asked = query(request, _InRound)
        return reply(await round_view(self._hall, self._organiser, asked.section, asked.round, language_of(request)))

    async def _enter(self, request: web.Request) -> web.Response:
        asked = await body(request, TableRequest)
        if asked.action == "move-game":
            known_board(self._hall, asked.to)
        try:
            async with self._moving_displays(asked.section):
                await self._organiser.enter(replace(asked, arbiter=asked.arbiter.strip() or _arbiter(request)))
        except StaleError as error:
            return reply({"error": "stale", "message": error.text(language_of(request))}, 409)
        return reply(_DONE)

    @asynccontextmanager
    async def _moving_displays(self, section: str) -> AsyncIterator[None]:
        """A table's displays go over to the board that replaces its own."""
        plan = self._organiser.plan
        before = plan.section(section).tables
        try:
            yield
        finally:
            after = plan.sections[section].tables if section in plan.sections else {}
            for table, board in before.items() if after is not before else ():
                if table in after and board not in plan.places:
                    await self._keyring.move_displays(board, after[table])

    async def _mute(self, request: web.Request) -> web.Response:
        asked = await body(request, _Muting)
        if asked.section is not None and asked.board is None:
            await self._organiser.mute_section(asked.section, asked.mutes)
        elif asked.board is not None and asked.section is None:
            await self._organiser.mute_board(known_board(self._hall, asked.board).name, asked.mutes)
        else:
            raise invalid("give either `section` or `board`")
        return reply(_DONE)
