"""The services that `run`, `demo` and `hub` take on, and the life of a process that runs until it is told to stop."""

import asyncio
import importlib
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import click

from firmware_bridge.cli.services.windows_console import stopping_on_close
from firmware_bridge.hall import Hall
from firmware_bridge.wording.language import Language

SERVICES = ("console", "feeds", "displays", "uplink")
"""Each is a module of this package, with a `SERVICE`."""


@dataclass(frozen=True)
class Wiring:
    hall: Hall
    options: Mapping[str, Any]
    """The command's parsed options, the service's own among them."""
    language: Language
    announce: Callable[[str], None]
    """Tell the operator something, such as an address. Never blocks, and never writes among JSON lines."""
    warn: Callable[[str], None] = lambda _: None
    """The same for news that passes, such as a lost link."""
    afterwards: list[Callable[[], Awaitable[None]]] = field(default_factory=list)
    """A service appends what must run once the hall has closed its journal."""

    @property
    def has_console(self) -> bool:
        return (self.options["console"] or "").strip().lower() != "off"

    headline: Callable[[str], None] | None = None
    """Like `announce`, for the way into the console. Its first line stays in sight, until the next replaces it."""


@dataclass(frozen=True)
class Service:
    """Options for the command, and what runs while the hall does. `start` raises InputError for a bad option."""

    options: Sequence[click.Option]
    start: Callable[[Wiring], AbstractAsyncContextManager[None]]


def _load(names: Sequence[str]) -> list[Service]:
    return [importlib.import_module(f"{__package__}.{name}").SERVICE for name in names]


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
    """An event that SIGINT, SIGTERM and Ctrl-Break set, and the closing of the terminal unless under `nohup`."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def handle(*_: object) -> None:
        with suppress(RuntimeError):  # the loop has closed, and we are on the way out already
            loop.call_soon_threadsafe(stop.set)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    if hasattr(signal, "SIGBREAK"):
        numbers.append(signal.SIGBREAK)
    for number in numbers:
        signal.signal(number, handle)
    if sys.platform == "win32":  # the loop's wake-up socket may refuse the signal's byte, which harms nothing
        signal.set_wakeup_fd(signal.set_wakeup_fd(-1), warn_on_full_buffer=False)
    try:
        with stopping_on_close(handle):  # installed last, so that Windows asks it first
            yield stop
    finally:
        for number in numbers:  # a second Ctrl-C must not turn a clean exit into a traceback
            signal.signal(number, signal.SIG_IGN)
