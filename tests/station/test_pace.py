"""What a station does to save CPU must not cost it anything else."""

import asyncio
import gc
import socket
import weakref

import pytest
from msgspec.structs import replace

from firmware_bridge.referee import Referee
from firmware_bridge.simulation import Style, perform, random_game
from firmware_bridge.station import tuning
from firmware_bridge.station.scheduler import BUSY_BEAT_MS, POLLING_BEAT_MS, Scheduler
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import Position
from tests.support import until


class Wire:
    def __init__(self):
        self.near, self.far = socket.socketpair()
        self.received = b""

    def fetch(self):
        self.received += self.near.recv(100)

    def step(self, now_ms):
        pass

    def write(self, messages, now_ms):
        self.near.send(b"".join(messages))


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


@pytest.mark.parametrize(("polls", "beat_ms"), [(True, POLLING_BEAT_MS), (False, BUSY_BEAT_MS)])
async def test_a_busy_hall_beats_faster_while_it_polls_a_bus(polls, beat_ms):
    now_ms, wire = 0, Wire()
    scheduler = Scheduler(lambda: now_ms, lambda stall: None, lambda now_ms: None)
    scheduler.watch(wire.near.fileno(), wire)
    wire.step = lambda now_ms: scheduler.send(wire, [b"?"], polls)
    with wire.near, wire.far:
        for now_ms in range(300):  # noqa: B007
            wire.far.send(b".")
            scheduler.beat()
            assert wire.far.recv(100) == b"?"
        assert scheduler._next_ms(None, now_ms) == now_ms + beat_ms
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


def test_play_makes_no_cycles():
    """If it did, memory would grow through a round, since a station looks for them only in a lull."""
    style = Style(noise=3, clock="presses", offence_rate=0.05)
    games = [perform(random_game(seed, 60), seed, style).readings for seed in range(3)]
    referee, start_ms = Referee(), 0
    gc.collect()
    assert not gc.isenabled()
    for readings in games:
        referee.feed(Position(start_ms, START))
        for reading in readings:
            referee.feed(replace(reading, t_ms=start_ms + 60_000 + reading.t_ms))
        start_ms += readings[-1].t_ms + 120_000
    assert referee.ledger.game.start.number == 3
    assert gc.collect() == 0
