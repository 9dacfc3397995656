"""Starts the publisher's process, hears what it says, and starts it again if it dies."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Literal

import msgspec

from firmware_bridge.errors import InputError

RESTART_S = 3.0
STOP_S = 5.0


class PublisherConfig(msgspec.Struct, frozen=True):
    data: str
    delay_s: float
    folder: str | None
    http: tuple[str, int] | None


class Word(msgspec.Struct, frozen=True):
    """`ready` has the HTTP port, `rounds` a new round's path on each line, `failing` and `error` the cause."""

    kind: Literal["ready", "rounds", "failing", "mended", "error"]
    text: str = ""


def yield_to_parent() -> None:
    """For a child process. Ctrl-C and the like reach the whole group, but the parent says when to stop."""
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)


class _Supervisor:
    def __init__(self, orders: PublisherConfig, hear: Callable[[Word], None]) -> None:
        self._orders = orders
        self._hear = hear
        self._process: Process | None = None

    async def start(self) -> None:
        """Raises InputError unless the publisher becomes ready."""
        restarting = self._process is not None
        orders = msgspec.json.encode(self._orders).decode()
        arguments = ("-P", "-m", "firmware_bridge.feeds.publisher", orders)
        self._process = await asyncio.create_subprocess_exec(
            sys.executable, *arguments, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=1 << 22
        )
        word = await self._next_word()
        if word.kind != "ready":
            raise InputError(word.text)
        if self._orders.http is not None:  # keep a port that the system picked
            self._orders = msgspec.structs.replace(self._orders, http=(self._orders.http[0], int(word.text)))
        self._hear(Word("mended") if restarting else word)

    async def _next_word(self) -> Word:
        assert self._process is not None and self._process.stdout is not None
        if line := await self._process.stdout.readline():
            return msgspec.json.decode(line, type=Word)
        return Word("error", f"the PGN feed's process ended with status {await self._process.wait()}")

    async def watch(self) -> None:
        told = None
        while True:
            word = await self._next_word()
            if word.kind != "error" or word != told:
                self._hear(word)
            if word.kind == "error":
                told = word
                await self._restart()

    async def _restart(self) -> None:
        while True:
            await self.stop()
            await asyncio.sleep(RESTART_S)
            with suppress(InputError, OSError):
                return await self.start()

    async def stop(self) -> None:
        if self._process is None or self._process.stdin is None:
            return
        self._process.stdin.close()
        try:
            await asyncio.wait_for(self._process.wait(), STOP_S)
        except TimeoutError:
            self._process.kill()
            await self._process.wait()


@asynccontextmanager
async def publishing(orders: PublisherConfig, hear: Callable[[Word], None]) -> AsyncIterator[None]:
    """Publish until the block ends. Raises InputError if publishing cannot begin."""
    supervisor = _Supervisor(orders, hear)
    try:
        await supervisor.start()
        watching = asyncio.create_task(supervisor.watch())
        try:
            yield
        finally:
            watching.cancel()
    finally:
        await supervisor.stop()
