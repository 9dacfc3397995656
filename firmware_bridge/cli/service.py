"""How `run`, `demo` and `hub` take on a console, displays or feeds without knowing them."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any

import click

from firmware_bridge.hall import Hall
from firmware_bridge.language import Language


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


@dataclass(frozen=True)
class Service:
    """Options for the command, and what runs while the hall does. `start` raises InputError for a bad option."""

    options: Sequence[click.Option]
    start: Callable[[Wiring], AbstractAsyncContextManager[None]]
