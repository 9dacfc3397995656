"""A round's public PGN on request, made by a process of its own so that it takes no time from the referees.

Run as a module, this is that process. It reads a `RoundKey` as a line of JSON, and answers with a line that gives a
length, followed by that many bytes. It ends when its standard input closes.
"""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path

import msgspec

from firmware_bridge.feeds.supervisor import yield_to_parent
from firmware_bridge.tournament.model import RoundKey

_PATIENCE_S = 120


class Renderer:
    """Starts the process at the first request, and again after a failure. Ask for one round at a time."""

    def __init__(self, data: Path, delay_s: float) -> None:
        self._command = (sys.executable, "-P", "-m", __name__, str(data), str(delay_s))
        self._process: Process | None = None

    async def pgn(self, key: RoundKey) -> bytes:
        """Empty until the round has games. Raises OSError."""
        if self._process is None:
            self._process = await asyncio.create_subprocess_exec(
                *self._command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
            )
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None and answers is not None
        try:
            async with asyncio.timeout(_PATIENCE_S):
                requests.write(msgspec.json.encode(key) + b"\n")
                return await answers.readexactly(int(await answers.readuntil()))
        except (asyncio.IncompleteReadError, TimeoutError) as error:
            await self.close()
            raise OSError("the process that writes the PGN stopped") from error

    async def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()  # it only reads
            await process.communicate()


def _answer_requests(data: Path, delay_s: float) -> None:
    from firmware_bridge.feeds.broadcast import Broadcast
    from firmware_bridge.journal import Reader

    with Reader(data) as reader:
        broadcast = Broadcast(reader, delay_s)
        for line in sys.stdin.buffer:
            broadcast.update()
            content = broadcast.content_of(msgspec.json.decode(line, type=RoundKey))
            sys.stdout.buffer.write(b"%d\n%s" % (len(content), content))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    yield_to_parent()
    _answer_requests(Path(sys.argv[1]), float(sys.argv[2]))
