"""Puts the console together and serves it on the hall's own loop."""

import asyncio
import contextlib
import logging
import socket
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from aiohttp import WSCloseCode, web
from aiohttp.http import HttpProcessingError

from firmware_bridge.console import address
from firmware_bridge.console.access_api import AccessApi
from firmware_bridge.console.address import Address
from firmware_bridge.console.assets import load_assets
from firmware_bridge.console.broadcast_api import BroadcastApi
from firmware_bridge.console.credentials import Credentials
from firmware_bridge.console.display_api import DisplayApi
from firmware_bridge.console.event_api import EventApi
from firmware_bridge.console.export_api import ExportApi
from firmware_bridge.console.game_api import GameApi
from firmware_bridge.console.guard import API, Guard, add_headers
from firmware_bridge.console.hall_api import HallApi
from firmware_bridge.console.import_api import ImportApi
from firmware_bridge.console.keyring import Keyring
from firmware_bridge.console.live import TICK_S, LiveHall
from firmware_bridge.console.position_api import PositionApi
from firmware_bridge.console.ruling_api import RulingApi
from firmware_bridge.console.sockets import Sockets
from firmware_bridge.errors import InputError
from firmware_bridge.feeds.pusher import Pusher, PushSettings
from firmware_bridge.hall import Hall
from firmware_bridge.tournament import Organiser
from firmware_bridge.wording import troubles
from firmware_bridge.wording.language import LANGUAGES, translations

if TYPE_CHECKING:
    from firmware_bridge.console.tls import Tls

# Our own faults are logged. A client's malformed request is not: anyone on the network could flood the terminal so.
_LOG = logging.getLogger(__name__)
_LOG.addFilter(lambda entry: not (entry.exc_info and isinstance(entry.exc_info[1], HttpProcessingError)))


@dataclass(frozen=True)
class Listening:
    """How to serve. With no address: on `default_host`, at the default port or a free one."""

    address: Address | None = None
    names: Sequence[str] = ()
    """Host names by which the console is also called. The first is used in links."""
    self_signed: bool = False
    certificate: Path | None = None
    key: Path | None = None
    default_host: str = "127.0.0.1"


@dataclass(frozen=True)
class Console:
    url: str
    on_network: bool
    fingerprint: str | None
    """Of the certificate, with TLS."""
    keyring: Keyring

    @property
    def credentials(self) -> Credentials:
        return self.keyring.store


@contextlib.asynccontextmanager
async def serve(hall: Hall, listening: Listening, pushing: PushSettings | None = None) -> AsyncIterator[Console]:
    """Raises InputError if the address or the certificate cannot be used."""
    async with contextlib.AsyncExitStack() as stack:
        listener = stack.enter_context(address.listen(listening.address, listening.default_host))
        hosts = _hosts(listener, listening)
        tls = await asyncio.to_thread(_tls, hall.data, listening, hosts)
        port = listener.getsockname()[1]
        url = Address(_host_for_links(hosts, listening, tls), port).url(tls is not None)

        keyring = Keyring(Credentials(hall.data), url)
        with contextlib.suppress(InputError):  # the keyring tries again
            await asyncio.to_thread(keyring.store.remember_address, url)
        await keyring.refresh()
        guard = Guard(keyring, [*hosts, *(tls.names if tls else ())], port, tls is not None)
        application = web.Application(middlewares=[guard.middleware])
        application.on_response_prepare.append(add_headers)
        for path, asset in (await asyncio.to_thread(load_assets)).items():
            application.router.add_get(path, asset.serve)

        await asyncio.to_thread(_load_catalogues)
        organiser = await stack.enter_async_context(Organiser(hall))
        pusher = Pusher(hall, organiser.plan, pushing or PushSettings())
        await stack.enter_async_context(pusher.running())
        live = LiveHall(hall, organiser, pusher.troubles)
        stack.callback(hall.subscribe(live.take))
        sockets = Sockets(live.note_shed)
        for part in (
            AccessApi(hall, keyring, guard, sockets, url),
            HallApi(live, sockets),
            RulingApi(live),
            GameApi(live, organiser.book),
            EventApi(hall, organiser, keyring),
            ImportApi(organiser),
            BroadcastApi(pusher),
            ExportApi(hall.data),
            PositionApi(),
            DisplayApi(live, sockets, keyring),
        ):
            application.add_routes(web.route(each.method, API + each.path, each.handler) for each in part.routes())

        runner = web.AppRunner(application, access_log=None, logger=_LOG, shutdown_timeout=1, keepalive_timeout=75)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stack.callback(sockets.close_unless, lambda _: False, WSCloseCode.GOING_AWAY)
        await web.SockSite(runner, listener, ssl_context=tls.context if tls else None).start()
        for work in (_keep_time(live), _follow_revocations(keyring, sockets)):
            stack.callback(asyncio.create_task(work).cancel)
        on_network = not address.is_loopback(listener.getsockname()[0])
        yield Console(url, on_network, tls.fingerprint if tls else None, keyring)


def _load_catalogues() -> None:
    """Reading one takes long enough to delay alerts, if it were left to the first request that needs it."""
    troubles.load_catalogues()
    for domain in ("console", "feeds", "event", "displays", "labels"):
        for language in LANGUAGES:
            translations(domain, language)


def _hosts(listener: socket.socket, listening: Listening) -> list[str]:
    """Every name and address of ours, the best for a link first."""
    given = [listening.address.host] if listening.address else []
    named = [host for host in given if host not in ("0.0.0.0", "::")]
    return [*listening.names, *named, *address.reachable_hosts(listener.getsockname()[0]), *address.own_names()]


def _tls(data: Path, listening: Listening, hosts: list[str]) -> "Tls | None":
    if listening.certificate is None and not listening.self_signed:
        return None
    from firmware_bridge.console import tls

    return tls.load(listening.certificate, listening.key) if listening.certificate else tls.self_signed(data, hosts)


def _host_for_links(hosts: list[str], listening: Listening, tls: "Tls | None") -> str:
    if tls is None or listening.names or hosts[0] in tls.names:
        return hosts[0]
    return next((name for name in tls.names if "*" not in name), hosts[0])


async def _keep_time(live: LiveHall) -> None:
    while True:
        live.beat()
        for _ in range(round(1 / TICK_S)):
            await asyncio.sleep(TICK_S)
            live.tick()


async def _follow_revocations(keyring: Keyring, sockets: Sockets) -> None:
    while True:
        await asyncio.sleep(0.5)
        await keyring.refresh()
        sockets.close_unless(keyring.holds)
