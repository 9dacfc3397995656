"""One connection to the server after another. Nothing is buffered between them: the journals are the queues."""

import asyncio
import contextlib
import logging
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Any, NoReturn, TypeVar

import msgspec
import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.js import JetStreamContext

from firmware_bridge.errors import InputError
from firmware_bridge.hub import wire
from firmware_bridge.hub.credentials import Login, trusting
from firmware_bridge.wording.language import N_

FAILURES = (nats.errors.Error, OSError, EOFError, InputError)
"""Timeouts and TLS failures are OSErrors. An InputError is the journal's disk."""
_SILENCE = (nats.errors.NoServersError, nats.errors.ConnectionClosedError, nats.errors.StaleConnectionError, OSError)
RETRY_S = 0.5
_TIMEOUT_S = 5
_FETCH_S = 1.0
_FETCH_MESSAGES = 32

_Message = TypeVar("_Message")

# What asyncio says of the library's leavings when a connection breaks. It would land on the operator's screen.
_NOISE = ("eof_received() has no effect", "Subscription._wait_for_msgs()")
logging.getLogger("asyncio").addFilter(lambda record: not any(text in str(record.msg) for text in _NOISE))


class Session:
    def __init__(self, login: Login, inbox: str) -> None:
        self.login = login
        self._inbox = inbox
        self.failure: str | None = None
        """Why there is no connection, as a message with `{server}` and `{cause}`. None until an attempt has failed."""
        self.cause = ""

    async def keep(self, work: Callable[[Client], Awaitable[None]]) -> NoReturn:
        """Run `work` on a connection until either fails, and then again."""
        while True:
            try:
                async with self.connected() as client:
                    self.failure = None
                    await work(client)
            except FAILURES as error:
                self._explain(error)
            await asyncio.sleep(RETRY_S)

    @contextlib.asynccontextmanager
    async def connected(self) -> AsyncIterator[Client]:
        client = Client()
        try:
            await self._connect(client)
            yield client
        finally:
            with contextlib.suppress(*FAILURES):
                async with asyncio.timeout(RETRY_S):
                    await client.close()

    async def _connect(self, client: Client) -> None:
        async def quietly(_: Exception) -> None:
            """The library would print a traceback. The same failure reaches `keep`."""

        await client.connect(
            self.login.server,
            user=self.login.user,
            password=self.login.password,
            tls=trusting(self.login.certificate) if self.login.certificate else None,
            inbox_prefix=self._inbox,
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            connect_timeout=_TIMEOUT_S,
            ping_interval=2,
            max_outstanding_pings=3,
            error_cb=quietly,
        )

    def _explain(self, error: BaseException) -> None:
        self.cause = str(error).removeprefix("nats: ") or type(error).__name__
        if "authorization violation" in self.cause.lower():
            self.failure = N_("The server at {server} refuses these credentials.")
        elif isinstance(error, ssl.SSLError | nats.errors.SecureConnWantedError):
            self.failure = N_("The server at {server} does not have the certificate that the credentials name.")
        elif isinstance(error, _SILENCE) or "empty response" in self.cause:
            self.failure = N_("The server at {server} does not answer.")
        else:
            self.failure = N_("The link to the server at {server} has failed ({cause}).")

    def trouble(self, translate: Callable[[str], str]) -> str | None:
        return self.failure and translate(self.failure).format(server=self.login.server, cause=self.cause)


async def together(client: Client, *jobs: Coroutine[Any, Any, None]) -> None:
    """Run the jobs until one ends or the connection closes. A TaskGroup would cancel only once; see `stop`."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        while not client.is_closed and not any(task.done() for task in tasks):
            await asyncio.wait(tasks, timeout=RETRY_S, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await stop(*tasks, again_s=0.02)
    raise nats.errors.ConnectionClosedError


def decoded(message: Msg, kind: type[_Message]) -> _Message | None:
    try:
        return msgspec.msgpack.decode(message.data, type=kind)
    except (msgspec.MsgspecError, UnicodeError):
        return None


async def listen(subscription: Subscription, kind: type[_Message]) -> AsyncIterator[_Message]:
    async for message in subscription.messages:
        if (content := decoded(message, kind)) is not None:
            yield content


async def publish(streams: JetStreamContext, stream: str, content: object, id: str) -> None:
    """Returns once the server has stored it. If an earlier try got through, the id makes the server drop this one."""
    await streams.publish(stream, wire.encode(content), _TIMEOUT_S, headers={"Nats-Msg-Id": id})


async def fetch(consumer: JetStreamContext.PullSubscription) -> list[Msg]:
    """The next message as soon as there is one, with those that wait behind it. Empty if none came for a while."""
    messages: list[Msg] = []
    with contextlib.suppress(TimeoutError):
        messages += await consumer.fetch(1, _FETCH_S)
        if waiting := messages[0].metadata.num_pending:
            messages += await consumer.fetch(min(waiting, _FETCH_MESSAGES), _FETCH_S)
    return messages


async def wait(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


async def stop(*tasks: asyncio.Task[Any], again_s: float = 2.0) -> None:
    """Cancel them until they end, since the library can swallow a cancellation. Raises what had ended any before."""
    while running := [task for task in tasks if not task.done()]:
        for task in running:
            task.cancel()
        await asyncio.wait(running, timeout=again_s)
    errors = [error for task in tasks if not task.cancelled() and (error := task.exception())]
    if errors:
        raise errors[0]
