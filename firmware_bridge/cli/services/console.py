"""The console, as a service of `run`, `demo` and `hub`."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from firmware_bridge.cli.services import Service, Wiring
from firmware_bridge.console.address import DEFAULT_PORT, Address, join_link, qr_text
from firmware_bridge.errors import InputError
from firmware_bridge.wording.language import translations

if TYPE_CHECKING:
    from firmware_bridge.console.server import Console, Listening

_FILE = click.Path(dir_okay=False, path_type=Path)
_OPTIONS = (
    click.Option(
        ["--console"],
        metavar="HOST:PORT|off",
        help=f"Where to serve the console: 0.0.0.0:{DEFAULT_PORT} for phones in the hall. "
        f"By default this computer only, on port {DEFAULT_PORT} or a free one.",
    ),
    click.Option(
        ["--console-name"], metavar="NAME", multiple=True, help="A host name by which phones reach the console."
    ),
    click.Option(["--tls"], is_flag=True, help="Serve the console over HTTPS, with a self-signed certificate."),
    click.Option(["--tls-cert"], type=_FILE, help="Serve the console over HTTPS, with this PEM certificate."),
    click.Option(["--tls-key"], type=_FILE, help="The certificate's key, if it is in a file of its own."),
)


@asynccontextmanager
async def _start(wiring: Wiring) -> AsyncIterator[None]:
    if (wiring.options["console"] or "").strip().lower() == "off":
        yield
        return
    from firmware_bridge.console.server import serve

    async with serve(wiring.hall, _listening(wiring.options)) as console:
        await _announce(console, wiring)
        yield


def _listening(options: Mapping[str, Any]) -> "Listening":
    from firmware_bridge.console.server import Listening

    if options["tls_key"] and not options["tls_cert"]:
        raise InputError("--tls-key needs --tls-cert")
    names = [name.strip().lower() for name in options["console_name"]]
    for name in names:
        if not re.fullmatch(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*", name):
            raise InputError(f"--console-name {name!r}: give a host name or an IPv4 address, with no port")
    where = None if options["console"] is None else Address.parse(options["console"])
    return Listening(where, names, options["tls"], options["tls_cert"], options["tls_key"])


async def _announce(console: "Console", wiring: Wiring) -> None:
    _ = translations("console", wiring.language).gettext
    try:
        await asyncio.to_thread(console.credentials.remember_address, console.url)
        token = (await asyncio.to_thread(console.credentials.issue, "link"))[1]
    except InputError as error:  # no reason to stop refereeing, or to shut out those who have joined
        wiring.announce(_("Console: {link}").format(link=console.url))
        wiring.announce(_("No join link could be made: {cause}").format(cause=error))
        return
    link = join_link(console.url, token)
    wiring.announce(_("Console: {link}").format(link=link))
    if console.on_network:
        wiring.announce(await asyncio.to_thread(qr_text, link))
    if console.fingerprint is not None:
        wiring.announce(_("Certificate (SHA-256): {fingerprint}").format(fingerprint=console.fingerprint))
    elif console.on_network:
        wiring.announce(_("Without --tls, others on this network can read the console's traffic and credentials."))


SERVICE = Service(_OPTIONS, _start)
