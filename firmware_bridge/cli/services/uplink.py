"""The link to a hub, as a service of `run` and `demo`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import click

from firmware_bridge.cli.services import Service, Wiring
from firmware_bridge.errors import InputError

_OPTIONS = (
    click.Option(
        ["--hub"],
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        help="Join a hub, with this station's credentials from `hub setup`.",
    ),
    click.Option(["--hub-server"], metavar="HOST:PORT", help="The hub's server, if not where the credentials say."),
)


@asynccontextmanager
async def _start(wiring: Wiring) -> AsyncIterator[None]:
    path, server = wiring.options["hub"], wiring.options["hub_server"]
    if path is None:
        if server is not None:
            raise InputError("--hub-server needs --hub, the station's credentials")
        yield
        return
    from firmware_bridge.hub import require_nats

    require_nats()
    from firmware_bridge.hub.credentials import station_login
    from firmware_bridge.hub.uplink import Uplink

    async with Uplink(wiring.hall, station_login(path, server), wiring.warn, wiring.language) as uplink:
        wiring.afterwards.append(uplink.send_last_entries)
        yield


SERVICE = Service(_OPTIONS, _start)
