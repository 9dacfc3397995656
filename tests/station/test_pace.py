"""What a station does to save CPU must not cost it anything else."""

import asyncio
import gc
import socket
import weakref

from firmware_bridge.station import tuning
from firmware_bridge.station.scheduler import Scheduler
from tests.support import until


class Wire:
    def __init__(self):
        self.near, self.far = socket.socketpair()
        self.received = b""

    def fetch(self):
        self.received += self.near.recv(100)

    def step(self, now_ms):
        pass


async def test_a_busy_hall_is_read_at_a_fixed_pace_and_a_quiet_one_at_once():
    now_ms, wire = 0, Wire()
    scheduler = Scheduler(lambda: now_ms, lambda stall: None, lambda now_ms: None)
    scheduler.watch(wire.near.fileno(), wire)
    with wire.near, wire.far:
        for now_ms in range(300):  # noqa: B007
            wire.far.send(b".")
            scheduler.beat()
        assert scheduler._busy
        wire.far.send(b"!")
        await until(lambda: wire.received.endswith(b"!"))
        for now_ms in range(300, 1000, 50):  # noqa: B007
            scheduler.beat()
        scheduler._timer.cancel()
        wire.far.send(b"?")
        await until(lambda: wire.received.endswith(b"?"))
        scheduler.stop()


async def test_cycles_are_collected_in_a_lull_and_not_during_play(monkeypatch):
    monkeypatch.setattr(tuning, "_LULL_S", 0.05)
    monkeypatch.setattr(tuning, "_GROWTH_IN_A_LULL", -(1 << 40))
    with tuning.collections_in_lulls() as notice:
        gc.unfreeze()
        cycle = asyncio.Event()
        cycle.itself, alive = cycle, weakref.ref(cycle)
        del cycle
        playing_until = asyncio.get_running_loop().time() + 0.12
        while asyncio.get_running_loop().time() < playing_until:
            notice([])
            await asyncio.sleep(0)
        assert alive() is not None
        await until(lambda: alive() is None)
