"""Opening a feed's port."""

import errno
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from firmware_bridge.errors import InputError


@asynccontextmanager
async def listen(application: web.Application, host: str, port: int) -> AsyncIterator[int]:
    """Serve until the block ends. Gives the port, which the system picks if `port` is 0."""
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1" if host == "localhost" else host, port).start()
        except OSError as error:
            raise InputError(f"cannot serve a feed on {host}:{port}: {_cause(error)}") from error
        bound: int = runner.addresses[0][1]
        if host == "localhost":
            with suppress(OSError):  # some clients try only IPv6 for localhost, and some machines have none
                await web.TCPSite(runner, "::1", bound).start()
        yield bound
    finally:
        await runner.cleanup()


def _cause(error: OSError) -> str:
    if error.errno == errno.EADDRINUSE:
        return "another program is using that port"
    return os.strerror(error.errno) if error.errno and error.errno > 0 else "that host is not known"
