"""A real station on a simulated clock, with emulated boards behind the real drivers.

    floor = Floor(boards=2)
    async with floor.station(data) as hall:     # leave and enter again for a restart
        await floor.hands["1"].play("e4 e5")    # returns once `hall.boards` shows it
        await floor.wait(600)                   # ten minutes, in a fraction of a second

Time stands still unless hands move or `wait` is called, so a loaded machine changes nothing. The loop's own timers,
such as the console's ticks, stay real: wait for their effects with `until`.
"""

import asyncio
import contextlib
import socket
import time
from collections import deque
from unittest import mock

from msgspec.structs import replace

from firmware_bridge.journal.clock import SystemClocks
from firmware_bridge.station import PortSpec, Station, outbox
from firmware_bridge.station.ports import manager, opener
from firmware_bridge_drivers import dgt
from firmware_bridge_drivers.driver import SOLE
from firmware_bridge_drivers.transports import Link, LinkError
from tests.hands import Hands
from tests.support import DEADLINE_S, until

_LONGEST_STEP_MS = 200
"""Shorter than what the station takes for a stall."""
_ANSWER_MS = 10
"""A board's answer takes time, or a driver that polls would go round for ever in one instant."""


class SimulatedClocks(SystemClocks):
    def __init__(self):
        self.boot, self.id = "boot", "laptop"
        self.now_ms = 0
        self.began_utc_ms = time.time_ns() // 1_000_000

    def uptime_ms(self):
        return self.now_ms

    def utc_ms(self):
        return self.began_utc_ms + self.now_ms


class Cable:
    """An emulator and its wire, with the `act`, `plug` and `unplug` of a pseudo-terminal's port."""

    def __init__(self, clocks, make, emulator, path):
        self.emulator, self.path = emulator, path
        self.spec = PortSpec(make, path)
        self.link = None
        self._clocks = clocks
        self._plugged = True
        self._on_the_way = deque()

    def act(self, action, device=SOLE):
        self._send(self.emulator.act(replace(action, t_ms=self._clocks.now_ms), device))

    def unplug(self):
        self._plugged = False
        if self.link is not None:
            self.link.far_end.close()
        self.link = None

    def plug(self):
        """The station opens it again within moments of real time."""
        self._plugged = True

    def open(self):
        if not self._plugged:
            raise LinkError("missing", f"{self.path}: no such port")
        self._on_the_way.clear()
        self.link = _CableLink(self)
        return self.link

    def hear(self, data):
        self._send(self.emulator.receive(data, self._clocks.now_ms), _ANSWER_MS)

    def due_ms(self):
        """When there is next something to deliver."""
        times = [self.emulator.wake_at_ms, self._on_the_way[0][0] if self._on_the_way else None]
        return [each for each in times if each is not None]

    def deliver(self):
        now_ms = self._clocks.now_ms
        if self.emulator.wake_at_ms is not None and self.emulator.wake_at_ms <= now_ms:
            self._send(self.emulator.wake(now_ms))
        while self._on_the_way and self._on_the_way[0][0] <= now_ms:
            data = self._on_the_way.popleft()[1]
            if self.link is not None:
                self.link.far_end.sendall(data)

    def _send(self, data, after_ms=0):
        if data and self.link is not None:
            self._on_the_way.append((self._clocks.now_ms + after_ms, data))


class _CableLink(Link):
    def __init__(self, cable):
        self._cable = cable
        self._near_end, self.far_end = socket.socketpair()
        self._near_end.setblocking(False)
        self.descriptor = self._near_end.fileno()

    def read(self, timeout_s=0):
        try:
            data = self._near_end.recv(4096)
        except BlockingIOError:
            return b""
        if not data:
            raise LinkError("lost", f"{self._cable.path}: the cable was pulled")
        return data

    def write(self, data):
        self._cable.hear(data)
        return len(data)

    def close(self):
        self._near_end.close()
        self.far_end.close()
        if self._cable.link is self:
            self._cable.link = None


class Floor:
    """`hands` and `cables` are by board name. The first `boards` are DGT boards with clocks, named "1", "2", ..."""

    step_s = 0.4
    think_s = 2.0

    def __init__(self, boards=3):
        self.clocks = SimulatedClocks()
        self.hands, self.cables = {}, {}
        self._hall = None
        self._alarms_ms = []
        for number in range(boards):
            self.add(dgt.MAKE, dgt.DgtEmulator(serial=str(10001 + number)))

    def add(self, make, emulator=None, serials=()):
        """Lay out one more board, or a bus of boards with those serial numbers, for the next station that starts."""
        number = str(sum(not cable.spec.make.bus for cable in self.cables.values()) + 1)
        cable = Cable(self.clocks, make, emulator or make.emulator(), f"cable-{len(self.cables) + 1}")
        for name in serials or [number]:
            self.cables[name] = cable
            self.hands[name] = Hands(cable, name if serials else SOLE, self)
        return cable

    @contextlib.asynccontextmanager
    async def station(self, data, settings=None, boards=None, **options):
        """A station on all the boards or the first so many, once it has heard those that are plugged in."""
        names = list(self.cables)[:boards]
        cables = {self.cables[name].path: self.cables[name] for name in names}
        specs = [cable.spec for cable in cables.values()]
        with (
            mock.patch.object(opener, "open_link", lambda make, port, portable: cables[port].open()),
            mock.patch.object(opener, "_held", lambda ports: {}),
            mock.patch.object(manager, "RETRY_S", 0.02),
            mock.patch.multiple(outbox, SHOW_WITHIN_S=DEADLINE_S, CONFIRM_WITHIN_S=DEADLINE_S),
        ):
            async with Station(data, specs, settings, machine=self.clocks, portable=False, **options) as self._hall:
                try:
                    await self.connected(*(name for name in names if self.cables[name]._plugged))
                    yield self._hall
                finally:
                    self._hall = None
        self.clocks.now_ms += 1000

    async def connected(self, *names):
        """Let time pass until the station has opened these boards' cables and has heard their positions."""
        await until(lambda: all(self.cables[name].link for name in names))

        def heard(board):
            return board and board.state and board.state.linked

        await self.wait(2)
        for _ in range(30):
            if all(heard(self._hall.boards.get(name)) for name in names):
                return
            await self.wait(1)
        raise AssertionError(f"not all of the boards {names} were heard")

    async def wait(self, seconds):
        """Let that much time pass, with a station or without, and return once all that followed has been shown."""
        await self.sleep(seconds)
        await self.settle()

    def stall(self, seconds):
        """The computer is away for that long."""
        self.clocks.now_ms += round(seconds * 1000)

    async def sleep(self, seconds):
        """Several may sleep at once, so that hands at different boards can overlap."""
        clocks = self.clocks
        alarm_ms = clocks.now_ms + round(seconds * 1000)
        self._alarms_ms.append(alarm_ms)
        try:
            self._beat()
            while clocks.now_ms < alarm_ms:
                await asyncio.sleep(0)
                if clocks.now_ms < min(self._alarms_ms):
                    due_ms = [max(each, clocks.now_ms + 1) for cable in self._wires() for each in cable.due_ms()]
                    clocks.now_ms = min(clocks.now_ms + _LONGEST_STEP_MS, *self._alarms_ms, *due_ms)
                    self._beat()
        finally:
            self._alarms_ms.remove(alarm_ms)

    async def settle(self):
        """Return when a turn of the referees, the journal and the subscribers has brought nothing new."""
        hall, committed = self._hall, None
        while hall is not None and committed != hall._writer.committed:
            committed = hall._writer.committed
            self._beat()
            await asyncio.to_thread(hall._writer.flush, DEADLINE_S)
            await asyncio.sleep(0)

    def _wires(self):
        return dict.fromkeys(self.cables.values())

    def _beat(self):
        for cable in self._wires():
            cable.deliver()
        if self._hall is not None:
            self._hall._scheduler.beat()
            self._hall.referees.finish(self._hall._scheduler.now_ms)
