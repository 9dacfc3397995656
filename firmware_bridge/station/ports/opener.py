"""Opens ports off the loop, and never one that another program holds."""

import asyncio
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from firmware_bridge.station.roster import PortSpec
from firmware_bridge.station.threads import in_thread
from firmware_bridge_drivers import discovery
from firmware_bridge_drivers.transports import Link, LinkError, is_bluetooth, open_link
from firmware_bridge_drivers.transports.network import SCHEME

Outcome = Link | LinkError


class Opener:
    def __init__(self, portable: bool) -> None:
        self._portable = portable
        self._local = ThreadPoolExecutor(4, "opener")
        self._remote = ThreadPoolExecutor(32, "caller")
        """Apart, because a serial server that is switched off keeps a thread waiting for seconds."""

    async def open(self, specs: Sequence[PortSpec], deliver: Callable[[PortSpec, Outcome], None]) -> None:
        """Deliver each port's link, or why it has none, as soon as that is known."""
        loop = asyncio.get_running_loop()
        held = await loop.run_in_executor(self._local, _held, [spec.port for spec in specs])

        async def open_one(spec: PortSpec) -> None:
            if is_bluetooth(spec.port):  # a search for the board takes seconds, which stopping must not wait for
                deliver(spec, await in_thread(partial(self._open, spec)))
                return
            pool = self._remote if spec.port.startswith(SCHEME) else self._local
            deliver(spec, held.get(spec.port) or await loop.run_in_executor(pool, self._open, spec))

        await asyncio.gather(*map(open_one, specs))

    def close(self) -> None:
        for pool in (self._local, self._remote):
            pool.shutdown(wait=False, cancel_futures=True)

    def _open(self, spec: PortSpec) -> Outcome:
        try:
            return open_link(spec.make, spec.port, self._portable)
        except LinkError as error:
            return error


def _held(ports: list[str]) -> dict[str, LinkError]:
    errors = {}
    for port, holders in discovery.holders(ports).items():
        if os.path.realpath(port).startswith("/dev/pts/"):
            holders = [holder for holder in holders if holder.pid not in _ancestors()]
        if holders:
            errors[port] = discovery.busy_error(port, holders)
    return errors


@cache
def _ancestors() -> set[int]:
    """Whoever made a pseudo-terminal and started us on it may keep it open without reading it."""
    import psutil

    return {parent.pid for parent in psutil.Process().parents()}
