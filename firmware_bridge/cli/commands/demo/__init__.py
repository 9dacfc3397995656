"""`firmware-bridge demo`: `run`, on emulated boards whose players break the rules."""

import asyncio
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from firmware_bridge.cli.commands.run import hall_options, refereeing
from firmware_bridge.cli.presenting import Screen
from firmware_bridge.cli.services import stop_signals
from firmware_bridge.errors import InputError
from firmware_bridge_drivers.transports.emulator_host import ServedEmulator
from firmware_bridge_drivers.transports.socket_host import SocketHost

UNATTENDED_S = 22

_OWN_OPTIONS = [
    click.Option(
        ["--seconds"],
        type=click.FloatRange(min=0, min_open=True),
        help=f"End after this long. By default it goes on until you quit, or for {UNATTENDED_S} s with no terminal.",
    ),
    click.Option(
        ["--data"],
        type=click.Path(path_type=Path, readable=False),
        metavar="DIR",
        help="Keep the journal in this new folder, to try `log` and `report` on.",
    ),
    click.Option(["--sockets"], is_flag=True, help="Reach the boards by sockets, as on Windows and macOS."),
]


@click.command(params=[*_OWN_OPTIONS, *hall_options()])
def command(**options: Any) -> None:
    """Watch emulated boards, with offences in the play. It needs no hardware."""
    asyncio.run(_demo(options))


async def _demo(options: Mapping[str, Any]) -> None:
    from firmware_bridge.cli.commands.demo.event import open_tournament
    from firmware_bridge.cli.commands.demo.tables import set_up_tables

    with stop_signals() as stop, ExitStack() as stack:
        data = _data_folder(options["data"], stack)
        screen = stack.enter_context(Screen(options["as_json"], options["lang"]))
        tables = set_up_tables(_cables(options["sockets"], stack))
        boards = list(dict.fromkeys(f"{table.driver}:{table.port.path}" for table in tables))
        seconds = options["seconds"] or (None if screen.interactive else UNATTENDED_S)
        prepare = partial(open_tournament, [table.name for table in tables])
        async with (
            refereeing({**options, "boards": boards, "data": data}, screen, stop, prepare) as hall,
            asyncio.TaskGroup() as group,
        ):
            players = [group.create_task(table.play(hall)) for table in tables]
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), seconds)
            for player in players:
                player.cancel()


def _cables(sockets: bool, stack: ExitStack) -> Callable[..., ServedEmulator]:
    """Windows has no pseudo-terminals. Linux is the only system on which ours are tested as serial ports."""
    if sys.platform == "linux" and not sockets:
        from firmware_bridge_drivers.transports.pty_host import PtyHost

        return stack.enter_context(PtyHost()).serve
    return stack.enter_context(SocketHost()).serve


def _data_folder(wanted: Path | None, stack: ExitStack) -> Path:
    if wanted is None:
        return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="firmware-bridge-demo-")))
    with suppress(OSError):  # the journal says what is wrong with a folder that cannot be read
        if any(wanted.iterdir()):
            raise InputError(f"--data {wanted}: the folder is not empty, and made-up games must not join real ones")
    return wanted
