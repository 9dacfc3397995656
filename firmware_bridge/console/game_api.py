"""Routes that look into one game: its record, one turn, a player's past, a draw claim."""

import asyncio
from typing import Annotated, get_args

import msgspec
from aiohttp import web
from msgspec.structs import replace

from firmware_bridge.console import history
from firmware_bridge.console.hall_api import known_board
from firmware_bridge.console.live import LiveHall
from firmware_bridge.console.replies import ApiError, invalid, language_of, query, reply
from firmware_bridge.console.views import View, ruling_view
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.ids import game_of, split_game_id
from firmware_bridge.model.inputs import Color, Score
from firmware_bridge.model.outcome import Outcome
from firmware_bridge.tournament.book import RecordBook
from firmware_bridge.wording.language import N_, Language

_READERS = 2
"""Each thread that reads takes turns with the referee's."""


class _Which(msgspec.Struct):
    board: str
    game: str | None = None
    finding: str | None = None
    ply: Annotated[int, msgspec.Meta(ge=1)] | None = None
    player: Color | None = None
    move: Annotated[str, msgspec.Meta(max_length=16)] | None = None


def _usual_result(outcome: Outcome | None) -> View | None:
    usual = outcome is not None and outcome.score in get_args(Score)
    return {"result": outcome.score, "reason": outcome.reason} if outcome and usual else None


class GameApi:
    def __init__(self, live: LiveHall, book: RecordBook) -> None:
        self._live, self._hall = live, live.hall
        self._reading = asyncio.Semaphore(_READERS)
        self._book = book

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/game", self._game),
            web.get("/incident", self._incident),
            web.get("/earlier", self._earlier),
            web.get("/draw", self._draw),
        ]

    async def _ledger(self, which: _Which) -> GameLedger:
        """A copy, under the names that its pairing has now and at the table where it was played."""
        fixtures = await self._book.fixtures()
        game = await self._as_recorded(which)
        if (pairing := fixtures.pairing_of(game.id)) is not None:
            seated = game.pairing is not None and game.pairing.id == pairing.id and not game.analysis
            game.pairing = replace(pairing, table=game.pairing.table) if game.pairing and seated else pairing
            game.analysis = False
        return game

    async def _as_recorded(self, which: _Which) -> GameLedger:
        board = known_board(self._hall, which.board)
        restated = which.finding in board.game.findings  # a call that outlived its game
        id = board.game.id if restated else which.game or game_of(which.finding or "") or board.game.id
        if id == board.game.id and which.finding in (None, *board.game.findings):
            return board.game.copy()
        game = None
        if split_game_id(id)[0] == board.name:
            async with self._reading:
                game = await asyncio.to_thread(history.recorded_game, self._hall.data, id)
        if game is None:
            raise ApiError(404, "unknown-game", N_("That game is not in this board's record."))
        return game

    def _standing(self, name: str, game: GameLedger, revision: int, language: Language) -> View:
        """How the board stands, if this game is still on it."""
        board = self._hall.boards[name]
        pending = [ruling_view(each, language) for (at, _), each in self._live.pending.items() if at == name]
        current = board.game.id == game.id
        state = board.state if current else None
        entries = (each for each in reversed(game.rulings.values()) if each.refusal is None)
        cause = next((each for each in entries if each.changed_from is not None or each.action == "uphold"), None)
        restoring = cause is not None and state is not None and state.phase == "restoring"
        return {
            "board": name,
            "current": current,
            "state": state,
            "restoring_for": cause if restoring else None,
            "pending": pending,
            "revision": revision,
        }

    async def _game(self, request: web.Request) -> web.Response:
        which = query(request, _Which)
        revision = self._live.revisions.of(which.board)
        game = await self._ledger(which)
        standing = self._standing(which.board, game, revision, language_of(request))
        async with self._reading:
            view = await asyncio.to_thread(history.game_view, self._hall.data, game, language_of(request))
        record = await self._book.of_game(game.id)
        if record is not None and (record.game is None or record.game.id == game.id) and record.outcome != game.outcome:
            view |= {"outcome": record.outcome, "result": _usual_result(record.outcome)}  # the board has not been told
        return reply(view | standing)

    async def _incident(self, request: web.Request) -> web.Response:
        which = query(request, _Which)
        revision = self._live.revisions.of(which.board)
        game = await self._ledger(which)
        standing = self._standing(which.board, game, revision, language_of(request))
        shown_until = self._live.revisions.latest_t(which.board)
        finding = game.findings.get(which.finding or "")
        if which.finding is not None and finding is None:
            raise ApiError(404, "unknown-finding", N_("That finding is not in this board's record."))
        if finding is None and game.start is None:
            raise ApiError(404, "no-game", N_("There is no game on this board."))
        ply = finding.ply if finding else min(which.ply or history.claimed_ply(game), len(game.moves) + 1)
        finding = finding or game.offence_at(ply)
        async with self._reading:
            view = await asyncio.to_thread(
                history.incident_view, self._hall.data, game, max(ply, 1), finding, language_of(request), shown_until
            )
        return reply(view | standing)

    async def _earlier(self, request: web.Request) -> web.Response:
        which = query(request, _Which)
        if which.player is None:
            raise invalid("`player` is needed: white or black")
        game = await self._ledger(which)
        seats = await self._book.games_of(getattr(game.pairing, which.player)) if game.pairing else []
        elsewhere = [(id, side) for id, side in seats if id != game.id]
        async with self._reading:
            found = await asyncio.to_thread(
                history.earlier_incidents, self._hall.data, game, which.player, elsewhere, language_of(request)
            )
        return reply({"findings": found})

    async def _draw(self, request: web.Request) -> web.Response:
        which = query(request, _Which)
        game = await self._ledger(which)
        if game.start is None:
            raise ApiError(404, "no-game", N_("There is no game on this board."))
        board = self._hall.boards[which.board]
        in_hand = tuple(board.in_hand) if board.game.id == game.id else ()
        agrees = board.game.id != game.id or bool(in_hand) or board.placement == (game.fen or "").partition(" ")[0]
        async with self._reading:
            view = await asyncio.to_thread(history.draw_view, game, which.move, in_hand, agrees, language_of(request))
        return reply(view)
