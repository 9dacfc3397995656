"""The console, as a service of `run`, `demo` and `hub`."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from firmware_bridge.cli.presenting import printable
from firmware_bridge.cli.services import Service, Wiring
from firmware_bridge.cli.services.feeds import push_settings
from firmware_bridge.console.address import DEFAULT_PORT, Address, join_link, qr_text
from firmware_bridge.console.credentials import mint
from firmware_bridge.errors import InputError
from firmware_bridge.wording.language import translations

if TYPE_CHECKING:
    from firmware_bridge.console.server import Console, Listening

_RENEW_S = 1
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
    if not wiring.has_console:
        yield
        return
    from firmware_bridge.console.server import serve

    async with serve(wiring.hall, _listening(wiring.options), await push_settings(wiring)) as console:
        renewing = asyncio.create_task(_renew_link(console, wiring, await _announce_link(console, wiring)))
        try:
            yield
        finally:
            renewing.cancel()


def _listening(options: Mapping[str, Any]) -> "Listening":
    from firmware_bridge.console.server import Listening

    if options["tls_key"] and not options["tls_cert"]:
        raise InputError("--tls-key needs --tls-cert")
    names = [name.strip().lower() for name in options["console_name"]]
    for name in names:
        if not re.fullmatch(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*", name):
            raise InputError(f"--console-name {name!r}: give a host name or an IPv4 address, with no port")
    where = None if options["console"] is None else Address.parse(options["console"])
    default_host = "0.0.0.0" if options.get("club") else "127.0.0.1"
    return Listening(where, names, options["tls"], options["tls_cert"], options["tls_key"], default_host)


async def _announce_link(console: "Console", wiring: Wiring) -> str:
    """Make a join link, and return its id."""
    _ = translations("console", wiring.language).gettext
    credential, token = mint("link")
    await console.keyring.add(credential, token)
    link = join_link(console.url, token)
    lines = [_("Console: {link}").format(link=link)]
    if console.on_network and printable(code := await asyncio.to_thread(qr_text, link)):
        lines.append(code)
    if console.fingerprint is not None:
        lines.append(_("Certificate (SHA-256): {fingerprint}").format(fingerprint=console.fingerprint))
    elif console.on_network:
        lines.append(_("Without --tls, others on this network can read the console's traffic and credentials."))
    (wiring.headline or wiring.announce)("\n".join(lines))
    return credential.id


async def _renew_link(console: "Console", wiring: Wiring, link_id: str) -> None:
    """Whoever sits at the computer can always get in, even after the link has lapsed or everyone was revoked."""
    while True:
        await asyncio.sleep(_RENEW_S)
        if not console.keyring.holds(link_id):
            link_id = await _announce_link(console, wiring)


SERVICE = Service(_OPTIONS, _start)
