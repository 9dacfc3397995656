"""A server for DGT's LiveChess WebSocket API. The API has no login, so it answers this machine alone."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from firmware_bridge.feeds.livechess_boards import Boards, Subscription, unix_ms
from firmware_bridge.feeds.serving import listen
from firmware_bridge.hall import Hall, Shown

PATH = "/api/v1.0"
LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
KNOWN_ORIGINS = ("https://lichess.org", "https://www.chess.com")
MAX_CLIENTS = 64
MAX_FEEDS = 2000
MAX_REQUEST_BYTES = 16_384
MAX_REFUSALS_TOLD = 20
SETTLE_CHECK_S = 0.2
HEARTBEAT_S = 30.0


class _Request(msgspec.Struct):
    call: str
    param: Any = None


class _Serial(msgspec.Struct):
    serialnr: str | int


class _Subscribe(msgspec.Struct):
    feed: str
    id: int | str
    param: _Serial


class _Arguments(msgspec.Struct):
    fen: str | None = None
    flip: bool | None = None


class _Method(msgspec.Struct):
    id: int | str
    method: str
    param: _Arguments | None = None


def _is_local_url(url: str) -> bool:
    try:
        return urlsplit(url).hostname in LOCAL_HOSTS
    except ValueError:
        return False


class _Client:
    """One socket. It queues nothing: a slow reader is sent the latest state when it is ready for more."""

    def __init__(self, socket: web.WebSocketResponse, boards: Boards) -> None:
        self.socket = socket
        self._boards = boards
        self._feeds: dict[int | str, Subscription] = {}
        self._watched: set[str] = set()
        self._changed: set[str] = set()
        self._wake = asyncio.Event()
        self._sending = asyncio.Lock()

    def notice(self, board: str) -> None:
        if board in self._watched:
            self._changed.add(board)
            self._wake.set()

    async def converse(self) -> None:
        pushing = asyncio.create_task(self._push())
        try:
            with suppress(ConnectionError):
                async for message in self.socket:
                    if message.type is WSMsgType.TEXT:
                        async with self._sending:
                            await self._answer(message.data)
        finally:
            pushing.cancel()

    async def _push(self) -> None:
        with suppress(ConnectionError):
            while True:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), SETTLE_CHECK_S if self._changed else None)
                self._wake.clear()
                changed = self._changed
                self._changed = {name for name in changed if self._boards.is_settling(name)}
                async with self._sending:
                    for feed_id in [key for key, feed in self._feeds.items() if feed.name in changed]:
                        await self._send_events(feed_id)

    async def _send_events(self, feed_id: int | str) -> None:
        for event in list(self._feeds[feed_id].events()):
            await self._send("feed", feed_id, event)

    async def _send(self, response: str, id: object, param: object) -> None:
        await self.socket.send_json({"response": response, "id": id, "param": param, "time": unix_ms()})
        await asyncio.sleep(0)  # a burst to one client must not keep the loop from the boards

    async def _answer(self, text: str) -> None:
        id = None
        try:
            content = json.loads(text)
            id = content.get("id") if isinstance(content, dict) else None
            answer, feed_id = self._obey(msgspec.convert(content, _Request))
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            await self._send("error", id, {"message": str(error)})
            return
        await self._send("call", id, answer)
        if feed_id is not None:
            await self._send_events(feed_id)
            self.notice(self._feeds[feed_id].name)

    def _obey(self, request: _Request) -> tuple[object, int | str | None]:
        """The answer, and the feed that now has something to say. Raises ValueError with words for the client."""
        match request.call:
            case "eboards":
                return self._boards.listing(), None
            case "subscribe":
                return None, self._subscribe(msgspec.convert(request.param, _Subscribe))
            case "call":
                return None, self._call(msgspec.convert(request.param, _Method))
        raise ValueError(f"unknown call {request.call!r}; there are eboards, subscribe and call")

    def _subscribe(self, wish: _Subscribe) -> int | str:
        serial = str(wish.param.serialnr)
        if wish.feed != "eboardevent":
            raise ValueError(f"unknown feed {wish.feed!r}; there is only eboardevent")
        if (name := self._boards.find(serial)) is None:
            raise ValueError(f"no board has the serial number {serial!r}")
        if len(self._feeds) >= MAX_FEEDS and wish.id not in self._feeds:
            raise ValueError(f"one connection may hold {MAX_FEEDS} feeds")
        self._feeds[wish.id] = Subscription(self._boards, name, serial)
        self._watched.add(name)
        return wish.id

    def _call(self, call: _Method) -> int | str | None:
        if (feed := self._feeds.get(call.id)) is None:
            raise ValueError(f"no feed has the id {call.id!r}")
        match call.method, call.param:
            case "unsubscribe", _:
                del self._feeds[call.id]
                return None
            case "setup", _Arguments(fen=str(fen)):
                feed.setup(fen)
            case "flip" | "setup", _Arguments(flip=bool(flip)):  # livechess-go sends its flip as a setup
                feed.flip(flip)
            case _:
                raise ValueError("the methods are setup with a fen, flip with a flip, and unsubscribe")
        return call.id


class _Server:
    def __init__(self, boards: Boards, origins: Collection[str], refused: Callable[[str], None]) -> None:
        self._boards = boards
        self._origins = {origin.lower().rstrip("/") for origin in (*KNOWN_ORIGINS, *origins)}
        self._refused = refused
        self._refusals: set[str] = set()
        self._clients: set[_Client] = set()

    def show(self, batch: Sequence[Shown]) -> None:
        for shown in batch:
            self._boards.apply(shown.record)
        for board in {shown.record.board for shown in batch}:
            for client in self._clients:
                client.notice(board)

    def _admit(self, request: web.Request) -> None:
        """Any page in a browser can reach loopback: by name with its own Origin, or by DNS with its own Host."""
        if not _is_local_url("//" + request.headers.get("Host", "")):
            raise web.HTTPForbidden(text="This feed answers only as localhost.\n")
        origin = request.headers.get("Origin")
        if origin is None or origin.lower() in self._origins or _is_local_url(origin):
            return
        if origin not in self._refusals and len(self._refusals) < MAX_REFUSALS_TOLD:
            self._refusals.add(origin)
            self._refused(origin)
        raise web.HTTPForbidden(text="This origin is not allowed; see --livechess-origin.\n")

    async def eboards(self, request: web.Request) -> web.Response:
        self._admit(request)
        origin = request.headers.get("Origin")
        headers = {"Cache-Control": "no-store"} | ({"Access-Control-Allow-Origin": origin} if origin else {})
        return web.json_response(self._boards.listing(), headers=headers)

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        self._admit(request)
        if len(self._clients) >= MAX_CLIENTS:
            raise web.HTTPServiceUnavailable(text=f"There are {MAX_CLIENTS} clients already.\n")
        socket = web.WebSocketResponse(max_msg_size=MAX_REQUEST_BYTES, heartbeat=HEARTBEAT_S, compress=False, timeout=1)
        await socket.prepare(request)
        client = _Client(socket, self._boards)
        self._clients.add(client)
        try:
            await client.converse()
        finally:
            self._clients.discard(client)
        return socket

    async def close(self, _application: web.Application) -> None:
        closings = [client.socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for client in self._clients]
        await asyncio.gather(*closings, return_exceptions=True)


@asynccontextmanager
async def serve_livechess(
    hall: Hall, port: int, first: str | None, origins: Collection[str], refused: Callable[[str], None]
) -> AsyncIterator[int]:
    """Serve until the block ends; gives the port. `refused` hears once of each origin that was turned away."""
    server = _Server(Boards(hall, first), origins, refused)
    application = web.Application(client_max_size=MAX_REQUEST_BYTES)
    application.router.add_get(PATH, server.connect)
    application.router.add_get(PATH + "/", server.connect)
    application.router.add_get(PATH + "/eboards", server.eboards)
    application.on_shutdown.append(server.close)
    unsubscribe = hall.subscribe(server.show)
    try:
        async with listen(application, "localhost", port) as bound:
            yield bound
    finally:
        unsubscribe()
