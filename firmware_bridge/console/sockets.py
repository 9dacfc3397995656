"""WebSockets: each is fed by its own task, and closed when its credential ends or it stops reading."""

import asyncio
import contextlib
from collections.abc import Callable

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from firmware_bridge.console.guard import CREDENTIAL, SUBPROTOCOL, RateLimit
from firmware_bridge.console.replies import MAX_JSON_BYTES, ApiError
from firmware_bridge.console.views import View
from firmware_bridge.wording.language import N_

REVOKED = 4401
STALL_S = 20
_MOST_FOR_A_CREDENTIAL = 16


class Sockets:
    def __init__(self, on_stall: Callable[[], None]) -> None:
        self._on_stall = on_stall
        self._open: dict[web.WebSocketResponse, str] = {}
        self._closing: set[asyncio.Task[bool]] = set()

    async def serve(
        self,
        request: web.Request,
        next_message: Callable[[], View | None],
        wake: asyncio.Event,
        receive: Callable[[str], None] | None = None,
    ) -> web.WebSocketResponse:
        """Send what `next_message` gives, waiting for `wake` when that is nothing, until either end closes.

        `receive` takes the client's messages, and raises ValueError for a bad one.
        """
        holder = request[CREDENTIAL].id
        if sum(each == holder for each in self._open.values()) >= _MOST_FOR_A_CREDENTIAL:
            raise ApiError(429, "too-many-sockets", N_("Too many pages are open with this credential."))
        socket = web.WebSocketResponse(
            protocols=[SUBPROTOCOL], compress=False, max_msg_size=MAX_JSON_BYTES, heartbeat=STALL_S, timeout=1
        )
        if not socket.can_prepare(request):
            raise ApiError(400, "invalid", N_("This address takes a WebSocket."))
        self._open[socket] = holder
        try:
            await socket.prepare(request)
            sender = asyncio.create_task(self._send(request, socket, next_message, wake))
            try:
                await self._listen(socket, receive)
            finally:
                sender.cancel()
                with contextlib.suppress(asyncio.CancelledError):
                    await sender
        finally:
            del self._open[socket]
        return socket

    async def _send(
        self,
        request: web.Request,
        socket: web.WebSocketResponse,
        next_message: Callable[[], View | None],
        wake: asyncio.Event,
    ) -> None:
        try:
            while True:
                wake.clear()
                message = next_message()
                if message is None:
                    await wake.wait()
                    continue
                async with asyncio.timeout(STALL_S):
                    await socket.send_str(msgspec.json.encode(message).decode())
                await asyncio.sleep(0)  # a send seldom yields, and the referee shares this loop
        except ConnectionError:
            return
        except Exception as error:  # a socket that stays open and says nothing would pass for a quiet hall
            if request.transport is not None:
                request.transport.abort()
            if not isinstance(error, TimeoutError):
                raise
            self._on_stall()

    @staticmethod
    async def _listen(socket: web.WebSocketResponse, receive: Callable[[str], None] | None) -> None:
        limit = RateLimit(per_second=20, burst=100)
        async for message in socket:
            try:
                if message.type is not WSMsgType.TEXT or receive is None or not limit.allows(""):
                    raise ValueError("unexpected message, or too many")
                receive(message.data)
            except ValueError as error:
                await socket.close(
                    code=WSCloseCode.POLICY_VIOLATION, message=str(error).encode("ascii", "replace")[:120]
                )

    def close_unless(self, holds: Callable[[str], bool], code: int = REVOKED) -> None:
        for socket, holder in self._open.items():
            if socket.prepared and not socket.closed and not holds(holder):
                task = asyncio.create_task(socket.close(code=code, drain=False))
                self._closing.add(task)
                task.add_done_callback(self._closing.discard)
