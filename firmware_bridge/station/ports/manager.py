"""Keeps ports connected: those named on the command line, and with none named, those that discovery finds."""

import asyncio
import os
from collections.abc import Collection, Coroutine, Sequence
from functools import partial
from typing import Any

from firmware_bridge.errors import InputError
from firmware_bridge.station.notices import describe
from firmware_bridge.station.ports.channels import ThreadChannel
from firmware_bridge.station.ports.opener import Opener, Outcome
from firmware_bridge.station.ports.port import Port, PortServices
from firmware_bridge.station.roster import PortSpec
from firmware_bridge.station.threads import in_thread
from firmware_bridge.wording.troubles import port_trouble
from firmware_bridge_drivers.discovery import Finder
from firmware_bridge_drivers.transports import LinkError

RETRY_S = 0.5
SEARCH_S = 1.0
_RELEASE_S = 2.0
_CAUSES_SHOWN = 5


class PortManager:
    def __init__(self, around: PortServices, specs: Sequence[PortSpec]) -> None:
        self.ports = {spec.port: Port(spec, around) for spec in specs}
        self._around = around
        self._opener = Opener(around.portable)
        self._early: list[tuple[PortSpec, Outcome]] | None = []
        """Outcomes that wait for `listen`."""
        self._down: dict[str, PortSpec] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def open_named(self) -> None:
        """Return as soon as one port is open; the rest follow. Raises InputError if none can be."""
        specs = [port.spec for port in self.ports.values()]
        errors: dict[str, LinkError] = {}
        settled = asyncio.Event()

        def deliver(spec: PortSpec, outcome: Outcome) -> None:
            self._deliver(spec, outcome)
            if isinstance(outcome, LinkError):
                errors[spec.port] = outcome
            else:
                settled.set()

        opening = self.spawn(self._opener.open(specs, deliver))
        opening.add_done_callback(lambda _: settled.set())
        await settled.wait()
        if opening.done():
            opening.result()
        if specs and len(errors) == len(specs):
            causes = [str(errors[spec.port]) for spec in specs[:_CAUSES_SHOWN]]
            more = [f"and {len(specs) - _CAUSES_SHOWN} more"] if len(specs) > _CAUSES_SHOWN else []
            raise InputError("\n  ".join(causes + more))

    def listen(self, finder: Finder | None, spared: Collection[str]) -> None:
        early, self._early = self._early or [], None
        for spec, outcome in early:
            self._deliver(spec, outcome)
        self.spawn(self._retry())
        if finder is not None:
            self.spawn(self._search(finder, spared))

    def lost(self, port: Port) -> None:
        """A named port is tried again. A found one is left to discovery, as its name may next be another device's."""
        if port.spec.found:
            del self.ports[port.spec.port]
        else:
            self._down[port.spec.port] = port.spec

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """A task that ends with the station."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._opener.close()
        for _, outcome in self._early or ():
            if not isinstance(outcome, LinkError):
                outcome.close()
        threaded = [port.channel for port in self.ports.values() if isinstance(port.channel, ThreadChannel)]
        for port in self.ports.values():
            port.close()
        for channel in threaded:
            await asyncio.to_thread(channel.join, _RELEASE_S)

    def _deliver(self, spec: PortSpec, outcome: Outcome) -> None:
        if self._early is not None:
            self._early.append((spec, outcome))
            return
        port, scheduler = self.ports[spec.port], self._around.scheduler
        if isinstance(outcome, LinkError):
            scheduler.soon(partial(port.refuse, outcome))
            self.lost(port)
        else:
            scheduler.soon(partial(port.attach, outcome))

    async def _retry(self) -> None:
        while True:
            await asyncio.sleep(RETRY_S)
            if self._down:
                specs, self._down = list(self._down.values()), {}
                self.spawn(self._opener.open(specs, self._deliver))

    async def _search(self, finder: Finder, spared: Collection[str]) -> None:
        notices = self._around.notices
        _ = notices.gettext
        while True:
            try:
                scan = await in_thread(partial(finder.scan, {*self.ports, *spared, *map(os.path.realpath, spared)}))
            except Exception as error:  # boards that are attached already must go on
                notices.happened(finder, _("Looking for boards failed ({fault}).").format(fault=describe(error)))
            else:
                for candidate, trouble in scan.troubles:
                    notices.happened(candidate.port, port_trouble(candidate.port, trouble, notices.language))
                for candidate in scan.no_board:
                    notices.tell(_("{port}: no board answers on this port.").format(port=candidate.port))
                for found in scan.found:
                    candidate = found.candidate
                    serial = "" if found.make.bus or found.identity == candidate.socket else found.identity
                    self._adopt(PortSpec(found.make, candidate.port, candidate.socket, serial))
            if self.ports:
                notices.clear(self)
            else:
                notices.stand(self, _("Looking for boards. Plug one in. A port can also be named with `--board`."))
            await asyncio.sleep(SEARCH_S)

    def _adopt(self, spec: PortSpec) -> None:
        notices = self._around.notices
        _ = notices.gettext
        notices.clear(spec.port)
        notices.tell(_("Found: {make} on {port}.").format(make=spec.make.title, port=spec.port))
        self.ports[spec.port] = Port(spec, self._around)
        self.spawn(self._opener.open([spec], self._deliver))
