"""Routes for the hall as it stands, and for announcing "I adjust"."""

from functools import partial
from typing import Annotated, Literal

import msgspec
from aiohttp import web

from firmware_bridge.console.live import LiveHall
from firmware_bridge.console.replies import ApiError, body, in_slices, language_of, reply
from firmware_bridge.console.sockets import Sockets
from firmware_bridge.console.views import board_view
from firmware_bridge.hall import Hall, PendingError
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Color
from firmware_bridge.wording.language import N_
from firmware_bridge_drivers.readings import Adjust

Id = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9._:-]{1,64}\Z")]
Name = Annotated[str, msgspec.Meta(max_length=80)]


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
            web.get("/lifts", self._lifts),
            web.post("/adjust", self._adjust),
        ]

    async def _snapshot(self, request: web.Request) -> web.Response:
        language = language_of(request)
        live = self._live
        views = (board_view(self._hall, name) | live.position(name, language) for name in list(self._hall.boards))
        boards = await in_slices(views, 100)
        answer = {"boards": boards}
        for name, each_one in (("alerts", live.alerts.all()), ("questions", live.alerts.questions())):
            answer[name] = await in_slices(filter(None, (live.alert(each.id, language) for each in each_one)), 20)
        return reply(live.status(language) | answer)

    async def _stream(self, request: web.Request) -> web.WebSocketResponse:
        watcher = self._live.join(language_of(request))

        def receive(text: str) -> None:
            boards = msgspec.json.decode(text, type=_WatchRequest).boards
            self._live.watch(watcher, None if boards == "all" else boards)

        try:
            return await self._sockets.serve(request, partial(self._live.next_message, watcher), watcher.wake, receive)
        finally:
            self._live.watchers.discard(watcher)

    async def _lifts(self, request: web.Request) -> web.Response:
        """How an arbiter finds out which board he stands at. Players in the middle of a game lift pieces too."""
        lifts = []
        for board in self._hall.boards.values():
            in_play = board.game.moves and board.state and board.state.phase == "playing"
            if board.in_hand and not in_play:
                lift = max(board.in_hand.values(), key=lambda each: each.at)
                lifts.append({"board": board.name, "square": lift.square, "piece": lift.piece, "at": lift.at})
        return reply({"now": self._live.now, "lifts": lifts})

    async def _adjust(self, request: web.Request) -> web.Response:
        asked = await body(request, _AdjustRequest)
        return await announce_adjust(self._hall, asked.board, asked.player)
