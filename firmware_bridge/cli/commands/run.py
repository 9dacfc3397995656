"""`firmware-bridge run`."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click
from msgspec.structs import replace

from firmware_bridge.cli.presenting import Screen
from firmware_bridge.cli.services import Wiring, running_services, service_options, stop_signals
from firmware_bridge.displays.lcd.spec import parse_display
from firmware_bridge.errors import InputError
from firmware_bridge.journal import DEFAULT_FOLDER
from firmware_bridge.model.settings import Manner, Play, Rules, Settings
from firmware_bridge.model.settings_file import load_settings
from firmware_bridge.station import PortSpec, Station, tuning
from firmware_bridge.station.capture import Capture
from firmware_bridge.wording.language import LANGUAGES
from firmware_bridge_drivers import registry
from firmware_bridge_drivers.discovery import Finder
from firmware_bridge_drivers.transports import LinkError, network

_PATH = click.Path(path_type=Path, readable=False)


def hall_options() -> list[click.Option]:
    """What `run` and `demo` share."""
    return [
        click.Option(["--json", "as_json"], is_flag=True, help="Print JSON lines, for programs."),
        click.Option(
            ["--club"],
            is_flag=True,
            help="A club evening: players see alerts, doubtful touches count, and tablets on this network can join.",
        ),
        click.Option(["--settings"], type=_PATH, metavar="FILE", help="A settings file; see `settings`."),
        click.Option(["--manner"], type=click.Choice(get_args(Manner)), help="In a club, players see alerts too."),
        click.Option(["--rules"], type=click.Choice(get_args(Rules)), help="The edition of the Laws."),
        click.Option(["--play"], type=click.Choice(get_args(Play)), metavar="KIND", help=", ".join(get_args(Play))),
        click.Option(["--lang"], type=click.Choice(LANGUAGES), default="en", help="For the display and plain lines."),
        click.Option(["--capture"], type=_PATH, metavar="FILE", help="Save a trace of each board, for a bug report."),
        *service_options(),
    ]


_OWN_OPTIONS = [
    click.Option(
        ["--board", "boards"],
        metavar="DRIVER:PORT",
        multiple=True,
        help="A board or a bus, such as dgt:/dev/ttyUSB0. With none, boards are found as they are plugged in.",
    ),
    click.Option(["--data"], type=_PATH, metavar="DIR", default=DEFAULT_FOLDER, show_default=True, help="The journal."),
]


@click.command(params=[*_OWN_OPTIONS, *hall_options()])
def command(**options: Any) -> None:
    """Referee live boards until interrupted."""
    asyncio.run(_run(options))


async def _run(options: Mapping[str, Any]) -> None:
    with stop_signals() as stop, Screen(options["as_json"], options["lang"]) as screen:
        async with refereeing(options, screen, stop):
            await stop.wait()


@asynccontextmanager
async def refereeing(
    options: Mapping[str, Any],
    screen: Screen,
    stop: asyncio.Event,
    prepare: Callable[[Wiring], Awaitable[None]] | None = None,
) -> AsyncIterator[Station]:
    """A station with its services and its output. `prepare` runs before the services start."""
    specs = parse_boards(options["boards"])
    settings, language = _settings(options), options["lang"]
    tuning.prepare_process()
    async with AsyncExitStack() as stack:
        notice_play = stack.enter_context(tuning.collections_in_lulls())
        capture = None
        if options["capture"] is not None:
            capture = stack.enter_context(Capture(options["capture"], specs[0].port if specs else None))
        station = Station(
            options["data"],
            specs,
            settings,
            finder=None if specs else Finder(portable=sys.platform != "linux"),
            spared=[parse_display(text).port for text in options["display"]],
            tell=screen.warn,
            language=language,
            listen=False,
        )
        wiring = Wiring(
            station, {**options, "boards": specs}, language, screen.announce, screen.warn, headline=screen.headline
        )
        stack.push_async_callback(_finish_services, wiring)
        await stack.enter_async_context(station)
        station.subscribe(notice_play)
        screen.follow(station, partial(station.notices.happened, screen))
        if capture is not None:
            capture.follow(station)
        if prepare is not None:
            await prepare(wiring)
        await stack.enter_async_context(running_services(wiring))
        await stack.enter_async_context(screen.display(station, stop))
        station.listen()
        yield station


async def _finish_services(wiring: Wiring) -> None:
    for finish in wiring.afterwards:
        await finish()


def parse_boards(texts: Sequence[str]) -> list[PortSpec]:
    specs: dict[str, PortSpec] = {}
    for text in texts:
        spec = _parse_board(text)
        device = os.path.realpath(spec.port) if os.path.exists(spec.port) else spec.port
        if device in specs:
            raise InputError(f"--board {text}: this port is named twice")
        specs[device] = spec
    return list(specs.values())


def _parse_board(text: str) -> PortSpec:
    driver, _, port = (part.strip() for part in text.partition(":"))
    if not driver or not port:
        drivers = ", ".join(registry.names())
        raise InputError(f"--board {text}: write DRIVER:PORT, such as dgt:/dev/ttyUSB0; the drivers are {drivers}")
    try:
        if port.startswith(network.SCHEME):
            network.address(port)
        return PortSpec(registry.find(driver.lower()), port)
    except (registry.UnknownDriverError, LinkError) as error:
        raise InputError(f"--board {text}: {error}") from error


def _settings(options: Mapping[str, Any]) -> Settings:
    settings = load_settings(options["settings"]) if options["settings"] else Settings()
    if options["club"]:
        settings = replace(settings, manner="club", alerts="possible")
    return replace(settings, **{name: options[name] for name in ("manner", "rules", "play") if options[name]})
