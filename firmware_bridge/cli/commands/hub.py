"""`firmware-bridge hub`, with `hub setup` and `hub demo`."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import click

from firmware_bridge.cli.presenting import Screen
from firmware_bridge.cli.services import Wiring, running_services, service_options, stop_signals
from firmware_bridge.errors import InputError
from firmware_bridge.hall import Hall
from firmware_bridge.hub import require_nats
from firmware_bridge.hub.credentials import hub_logins
from firmware_bridge.journal.folder import explained, require_empty
from firmware_bridge.station import tuning
from firmware_bridge.wording.language import LANGUAGES, translations

DEFAULT_DATA = Path("firmware-bridge-hub")
DEMO_STATIONS = ("north", "south")
DEMO_S = 24 * 3600
_SERVICES = ("console", "feeds")
"""Displays are wired to the stations, which drive them also while they are cut off."""
_PATH = click.Path(path_type=Path, readable=False)
_WATCH_S = 0.5


def _shared_options() -> list[click.Option]:
    return [
        click.Option(["--json", "as_json"], is_flag=True, help="Print JSON lines, for programs."),
        click.Option(["--lang"], type=click.Choice(LANGUAGES), default="en", help="For the display and plain lines."),
        *service_options(_SERVICES),
    ]


_OWN_OPTIONS = [
    click.Option(["--credentials"], type=_PATH, metavar="FILE", help="The hub.toml that `hub setup` wrote."),
    click.Option(["--server"], metavar="HOST:PORT", help="The server, if not where the credentials say."),
    click.Option(["--data"], type=_PATH, metavar="DIR", default=DEFAULT_DATA, show_default=True, help="The journals."),
]


@click.group(invoke_without_command=True, params=[*_OWN_OPTIONS, *_shared_options()])
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Join several stations in one console and one record."""
    if context.invoked_subcommand is not None:
        for name in options:
            if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
                raise click.UsageError(f"Write the options after `{context.invoked_subcommand}`.")
        return
    require_nats()
    if options["credentials"] is None:
        raise InputError(
            "hub needs --credentials FILE. Make it with `firmware-bridge hub setup`, or try `firmware-bridge hub demo`."
        )
    asyncio.run(_run(options))


@command.command()
@click.argument("folder", type=_PATH)
@click.argument("stations", nargs=-1)
@click.option("--server", metavar="HOST:PORT", help="Where stations find the server. By default this computer only.")
@click.option("--revoke", metavar="STATION", multiple=True, help="Withdraw a station's credentials.")
@click.option("--store", type=_PATH, metavar="DIR", help="For the server's streams. By default FOLDER/store.")
def setup(
    folder: Path, stations: tuple[str, ...], server: str | None, revoke: tuple[str, ...], store: Path | None
) -> None:
    """Write a server's configuration, and credentials for a hub and its stations.

    Run it again on the same folder to add stations; the others keep their credentials.
    """
    from shlex import quote

    from firmware_bridge.hub.setup import HUB_FILE, SERVER_FILE, station_file, write_setup

    names = write_setup(folder, stations, server, revoke, store)
    click.echo(f"Start the server, or restart it:\n  nats-server -c {quote(str(folder / SERVER_FILE))}")
    click.echo(f"Start the hub, or restart it:\n  firmware-bridge hub --credentials {quote(str(folder / HUB_FILE))}")
    click.echo("Copy each station's file to its computer, and start it there:")
    for name in names:
        click.echo(f"  firmware-bridge run --hub {quote(str(station_file(folder, name)))}")


@command.command(params=_shared_options())
@click.option("--data", "folder", type=_PATH, metavar="DIR", help="Keep everything in this new folder.")
@click.option("--seconds", type=click.FloatRange(0, DEMO_S, min_open=True), default=DEMO_S, help="End after this long.")
def demo(folder: Path | None, **options: Any) -> None:
    """Start a server, a hub and two stations with emulated boards, all on this computer."""
    require_nats()
    asyncio.run(_demo(folder, options))


async def _run(options: Mapping[str, Any]) -> None:
    with stop_signals() as stop, Screen(options["as_json"], options["lang"]) as screen:
        async with _serving(options, screen, stop):
            await stop.wait()


async def _demo(folder: Path | None, options: Mapping[str, Any]) -> None:
    from firmware_bridge.hub import local
    from firmware_bridge.hub.setup import HUB_FILE

    _ = translations("hub", options["lang"]).gettext
    with stop_signals() as stop, Screen(options["as_json"], options["lang"]) as screen, ExitStack() as stack:
        folder = folder or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="firmware-bridge-hub-")))
        with explained(folder):
            require_empty(folder)
        processes = {"server": stack.enter_context(local.server(folder, DEMO_STATIONS))}
        stations = stack.enter_context(ExitStack())
        for name in DEMO_STATIONS:
            arguments = ["demo", "--lang", options["lang"], "--seconds", str(DEMO_S)]
            processes[name] = stations.enter_context(local.station(folder, name, arguments))
        listed = ", ".join(f"{name} {id}" for name, id in processes.items())
        text = _("Processes: {processes}. Their output is in {folder}")
        screen.announce(text.format(processes=listed, folder=folder))
        asyncio.get_running_loop().call_later(options["seconds"], stop.set)
        own = {"credentials": folder / HUB_FILE, "server": None, "data": folder / "hub"}
        async with _serving({**options, **own}, screen, stop):
            await stop.wait()
            await asyncio.to_thread(stations.close)  # first, so that the hub gets their last entries


@asynccontextmanager
async def _serving(options: Mapping[str, Any], screen: Screen, stop: asyncio.Event) -> AsyncIterator[None]:
    from firmware_bridge.hub.hall import Hub

    tuning.prepare_process()
    logins, language = hub_logins(options["credentials"], options["server"]), options["lang"]
    async with Hub(options["data"], logins, language) as hub:
        screen.follow(hub)
        wiring = Wiring(hub, options, language, screen.announce, screen.warn, headline=screen.headline)
        async with running_services(wiring, _SERVICES), screen.display(hub, stop):
            hub.listen()
            watch = asyncio.create_task(_tell_troubles(hub, screen))
            try:
                yield
            finally:
                watch.cancel()
            await hub.drain()


async def _tell_troubles(hall: Hall, screen: Screen) -> None:
    """The terminal display shows them itself."""
    told: set[str] = set()
    while not screen.interactive:
        troubles = hall.troubles()
        for trouble in troubles:
            if trouble not in told:
                screen.warn(trouble)
        told = set(troubles)
        await asyncio.sleep(_WATCH_S)
