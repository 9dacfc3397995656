"""The process that writes and serves the round PGN files.

It is a process of its own so that no round, however large, and no slow disk or reader takes time from the referee. It
reads nothing but the journal. It tells its parent one JSON `Word` a line, and ends when its standard input closes.
"""

import asyncio
import hashlib
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import msgspec
from aiohttp import web

from firmware_bridge.errors import InputError
from firmware_bridge.exports.files import replace_file
from firmware_bridge.feeds.broadcast import Broadcast
from firmware_bridge.feeds.serving import listen
from firmware_bridge.feeds.supervisor import PublisherConfig, Word, yield_to_parent
from firmware_bridge.journal import Reader

FILE_NAME = "games.pgn"
PERIOD_S = 0.5
REPLACE_AFTER_S = 1.5
"""Lichess Broadcaster waits for a file to rest, and forgets that it changed whenever it is replaced meanwhile."""


class Files:
    """Keeps a tree of round files in step with a broadcast."""

    def __init__(
        self,
        root: Path,
        broadcast: Broadcast,
        tell: Callable[[Word], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._clock = clock
        self._rested_at: dict[str, float] = {}
        self._root = root
        self._broadcast = broadcast
        self._tell = tell
        self._stale: set[str] = set()
        self._digests: dict[str, bytes] = {}
        self._failing = False

    def write(self, changed: set[str], everything: bool = False) -> None:
        """Rounds not written since the start take turns, newest first, so that old ones never hold up the live one."""
        self._stale |= changed
        waiting = [
            folder
            for folder in self._broadcast.folders()
            if folder in self._stale and self._rested_at.get(folder, 0) <= self._clock()
        ]
        first_time = [folder for folder in waiting if folder not in self._digests]
        due = waiting if everything else [folder for folder in waiting if folder not in first_time[:-1]]
        faults = [fault for folder in reversed(due) if (fault := self._try(folder))]
        if due and bool(faults) != self._failing:
            self._failing = bool(faults)
            self._tell(Word("failing", faults[0]) if faults else Word("mended"))

    def rest_s(self) -> float:
        """How long until every file may be replaced again."""
        return max(0, max(self._rested_at.values(), default=0) - self._clock())

    def _try(self, folder: str) -> str | None:
        content, path = self._broadcast.content(folder), self._root / folder / FILE_NAME
        digest = hashlib.sha256(content).digest()
        if digest != self._digests.get(folder):
            try:
                replace_file(path, [content])
            except OSError as error:  # a full disk, or on Windows a reader that holds the file: try again next time
                self._digests.setdefault(folder, b"")
                return f"{path}: {error.strerror}"
            self._rested_at[folder] = self._clock() + REPLACE_AFTER_S
        self._digests[folder] = digest
        self._stale.discard(folder)
        return None


def application(broadcast: Broadcast) -> web.Application:
    """The same tree over HTTP, for anyone: the delay is its only guard."""
    public = {"Cache-Control": "no-cache", "Access-Control-Allow-Origin": "*", "X-Content-Type-Options": "nosniff"}

    async def index(_request: web.Request) -> web.Response:
        return web.Response(text="".join(f"/{each}/{FILE_NAME}\n" for each in broadcast.folders()), headers=public)

    async def round_file(request: web.Request) -> web.Response:
        folder = request.match_info["folder"]
        if folder not in broadcast.folders():
            raise web.HTTPNotFound(text="There is no such round. The address / lists them.\n", headers=public)
        content = broadcast.content(folder)
        tag = f'"{hash(content) & (2**64 - 1):x}"'  # bytes keep their hash, so a poll costs nothing
        headers = public | {"ETag": tag}
        if request.headers.get("If-None-Match") == tag:
            return web.Response(status=304, headers=headers)
        return web.Response(body=content, content_type="application/x-chess-pgn", charset="utf-8", headers=headers)

    served = web.Application(client_max_size=1024)
    served.router.add_get("/", index)
    served.router.add_get("/{folder:.+}/" + FILE_NAME, round_file)
    return served


async def publish(orders: PublisherConfig, tell: Callable[[Word], None], stopping: asyncio.Event) -> None:
    with Reader(Path(orders.data)) as reader:
        broadcast = Broadcast(reader, orders.delay_s)
        files = None if orders.folder is None else Files(Path(orders.folder), broadcast, tell)
        known: set[str] = set()

        def step(last: bool = False) -> None:
            changed = broadcast.update()
            if files is not None:
                files.write(changed, everything=last)
            if new := [folder for folder in broadcast.folders() if folder not in known]:
                known.update(new)
                tell(Word("rounds", "".join(f"{folder}/{FILE_NAME}\n" for folder in new)))

        async with AsyncExitStack() as stack:
            port = await stack.enter_async_context(listen(application(broadcast), *orders.http)) if orders.http else 0
            tell(Word("ready", str(port)))
            while not stopping.is_set():
                step()
                with suppress(TimeoutError):
                    await asyncio.wait_for(stopping.wait(), PERIOD_S)
        if files is not None:
            await asyncio.sleep(files.rest_s() + 0.02)  # a coarse timer may wake a little early
        step(last=True)


def _tell_parent(word: Word) -> None:
    with suppress(OSError):  # the parent was killed
        os.write(sys.stdout.fileno(), msgspec.json.encode(word) + b"\n")


async def _serve_parent(orders: PublisherConfig) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()

    def wait_for_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        with suppress(RuntimeError):  # the loop has ended already
            loop.call_soon_threadsafe(stopping.set)

    threading.Thread(target=wait_for_parent, daemon=True).start()
    try:
        await publish(orders, _tell_parent, stopping)
    except InputError as error:
        _tell_parent(Word("error", str(error)))


if __name__ == "__main__":
    yield_to_parent()
    asyncio.run(_serve_parent(msgspec.json.decode(sys.argv[1], type=PublisherConfig)))
