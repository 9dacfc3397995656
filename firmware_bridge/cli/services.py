"""The services that `run`, `demo` and `hub` take on, and the life of a process that runs until it is told to stop."""

import asyncio
import importlib
import signal
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress

import click

from firmware_bridge.cli.service import Service, Wiring

SERVICES = ("console", "feeds", "displays", "uplink")
"""Each is the module `with_<name>`."""


def _load(names: Sequence[str]) -> list[Service]:
    return [importlib.import_module(f"{__package__}.with_{name}").SERVICE for name in names]


def service_options(names: Sequence[str] = SERVICES) -> list[click.Option]:
    return [option for service in _load(names) for option in service.options]


@asynccontextmanager
async def running_services(wiring: Wiring, names: Sequence[str] = SERVICES) -> AsyncIterator[None]:
    """Start the services in order, and stop them in the reverse."""
    async with AsyncExitStack() as stack:
        for service in _load(names):
            await stack.enter_async_context(service.start(wiring))
        yield


@contextmanager
def stop_signals() -> Iterator[asyncio.Event]:
    """An event that SIGINT and SIGTERM set, and the closing of the terminal unless under `nohup`."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def handle(*_: object) -> None:
        with suppress(RuntimeError):  # the loop has closed, and we are on the way out already
            loop.call_soon_threadsafe(stop.set)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, handle)
    try:
        yield stop
    finally:
        for number in numbers:  # a second Ctrl-C must not turn a clean exit into a traceback
            signal.signal(number, signal.SIG_IGN)
