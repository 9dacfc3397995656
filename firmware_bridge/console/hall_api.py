"""Routes for the hall as it stands, and for entries that change it."""

import asyncio
from functools import partial
from typing import Annotated, Literal

import msgspec
from aiohttp import web

from firmware_bridge.console.guard import CREDENTIAL
from firmware_bridge.console.history import recorded_game
from firmware_bridge.console.live import LiveHall
from firmware_bridge.console.replies import ApiError, body, gettext_for, in_slices, language_of, reply
from firmware_bridge.console.sockets import Sockets
from firmware_bridge.console.views import board_view
from firmware_bridge.hall import Hall, PendingError
from firmware_bridge.model.inputs import Action, Color, Ruling, Score
from firmware_bridge.model.ledger import BoardLedger, GameLedger
from firmware_bridge.model.records import Refusal, Ruled
from firmware_bridge.wording.language import N_
from firmware_bridge_drivers.readings import Adjust

Id = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9._:-]{1,64}\Z")]
Name = Annotated[str, msgspec.Meta(max_length=80)]
_Text = Annotated[str, msgspec.Meta(max_length=2000)]

_REFUSALS: dict[Refusal, str] = {
    "already-ruled": N_("Another ruling on this came first. Yours changed nothing."),
    "unknown-finding": N_("That finding is not in this board's record."),
    "unknown-ruling": N_("The entry to be corrected is not in this board's record."),
    "other-game": N_("The board has gone on to another game, so this can no longer be done."),
    "no-game": N_("There is no game on this board."),
    "incomplete": N_("The entry lacks something that it needs."),
    "invalid": N_("The entry does not fit the game."),
    "stale": N_("The game's record has changed since you opened this. Nothing was entered. Please look again."),
}


class RulingRequest(msgspec.Struct, forbid_unknown_fields=True):
    """A `Ruling` with its board and without its time, every field bounded."""

    board: str
    id: Id
    action: Action
    arbiter: Name = ""
    note: _Text = ""
    game: _Text | None = None
    finding: _Text | None = None
    ply: Annotated[int, msgspec.Meta(ge=1, le=20_000)] | None = None
    player: Color | None = None
    seconds: Annotated[int, msgspec.Meta(ge=1, le=7200)] | None = None
    moves: Annotated[tuple[Annotated[str, msgspec.Meta(max_length=16)], ...], msgspec.Meta(max_length=1200)] = ()
    fen: Annotated[str, msgspec.Meta(max_length=120)] | None = None
    result: Score | None = None
    corrects: _Text | None = None
    show_players: bool = False


class _AdjustRequest(msgspec.Struct, forbid_unknown_fields=True):
    board: str
    player: Color | None = None


class _WatchRequest(msgspec.Struct, forbid_unknown_fields=True):
    type: Literal["watch"]
    boards: list[str] | Literal["all"]


def known_board(hall: Hall, name: str) -> BoardLedger:
    if name not in hall.boards:
        raise ApiError(404, "unknown-board", N_("There is no board named {name}."), name=name)
    return hall.boards[name]


async def announce_adjust(hall: Hall, board: str, player: Color | None) -> web.Response:
    try:
        await hall.submit(known_board(hall, board).name, Adjust(0, player))
    except PendingError as error:  # unlike a ruling it is never delivered late, when it would excuse the wrong lift
        raise ApiError(503, "unconfirmed", N_("The announcement was not recorded and may not count.")) from error
    return reply({"status": "recorded"})


class HallApi:
    def __init__(self, live: LiveHall, sockets: Sockets) -> None:
        self._live, self._hall, self._sockets = live, live.hall, sockets

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/hall", self._snapshot),
            web.get("/live", self._stream),
            web.post("/rulings", self._rule),
            web.post("/adjust", self._adjust),
        ]

    async def _snapshot(self, request: web.Request) -> web.Response:
        language = language_of(request)
        live = self._live
        views = (board_view(self._hall, name) | live.position(name, language) for name in list(self._hall.boards))
        boards = await in_slices(views, 100)
        alerts = await in_slices(filter(None, (live.alert(each.id, language) for each in live.alerts.all())), 20)
        return reply(live.status(language) | {"alerts": alerts, "boards": boards})

    async def _stream(self, request: web.Request) -> web.WebSocketResponse:
        watcher = self._live.join(language_of(request))

        def receive(text: str) -> None:
            boards = msgspec.json.decode(text, type=_WatchRequest).boards
            self._live.watch(watcher, None if boards == "all" else boards)

        try:
            return await self._sockets.serve(request, partial(self._live.next_message, watcher), watcher.wake, receive)
        finally:
            self._live.watchers.discard(watcher)

    async def _rule(self, request: web.Request) -> web.Response:
        _ = gettext_for(language_of(request))
        fields = msgspec.structs.asdict(await body(request, RulingRequest))
        board, credential = known_board(self._hall, fields.pop("board")), request[CREDENTIAL]
        fields["arbiter"] = fields["arbiter"].strip() or credential.name or credential.id
        ruling = Ruling(0, **fields)
        try:
            records = await self._hall.submit(board.name, ruling)
        except PendingError:
            self._live.hold(board.name, ruling)
            message = _("Not recorded yet. It takes effect as soon as it can be.")
            return reply({"status": "pending", "message": message}, 202)
        ruled = next(each for each in records if isinstance(each, Ruled) and each.id == ruling.id)
        answer = {"status": "recorded", "ruling": ruled, "others": await self._others(ruled)}
        if ruled.refusal is None:
            return reply(answer)
        message = _(_REFUSALS[ruled.refusal])
        return reply(answer | {"status": "refused", "error": ruled.refusal, "message": message}, 409)

    async def _others(self, ruled: Ruled) -> list[Ruled]:
        """What colleagues have entered on the same finding, or with none on the same move."""
        if ruled.finding is None and ruled.ply is None:
            return []
        game = self._hall.boards[ruled.board].game
        if game.id != ruled.game:
            earlier = await asyncio.to_thread(recorded_game, self._hall.data, ruled.game)
            game = earlier or GameLedger(ruled.game)
        return [
            each
            for each in game.standing_rulings(ruled.finding)
            if each.arbiter != ruled.arbiter and (ruled.finding is not None or each.ply == ruled.ply)
        ]

    async def _adjust(self, request: web.Request) -> web.Response:
        asked = await body(request, _AdjustRequest)
        return await announce_adjust(self._hall, asked.board, asked.player)
