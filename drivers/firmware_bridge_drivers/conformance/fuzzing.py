"""Feeds a driver its own board's messages, spoilt in every way that a wire can spoil them and a few that it cannot."""

import gc
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType

from firmware_bridge_drivers.conformance.bench import Bench, Watcher, require
from firmware_bridge_drivers.driver import Calibrate, Driver, Light, Make, ShowText
from firmware_bridge_drivers.placement import PIECES

MOST_DRIVER_BYTES = 512 * 1024
FLOOD_BYTES = 640 * 1024
_READ_BYTES = 4096
_WEIGH_EVERY = 250


@dataclass(frozen=True, slots=True)
class FuzzResult:
    fed_bytes: int
    largest_driver_bytes: int
    """The most memory that one driver held."""


def fuzz(make: Make, seed: int, reads: int) -> FuzzResult:
    """Fuzz a started driver and a listening one. Raises on a crash, an impossible reading or a growing buffer."""
    chance = random.Random(seed)
    samples = _samples(make, chance)
    fed_bytes = largest_bytes = 0
    for started in (True, False):
        driver, watcher, now_ms = make.driver(None), Watcher(), 0
        if started:
            watcher.take(driver.start(now_ms), now_ms)
        for count, data in enumerate(_reads(samples, chance, reads // 2, flood=not started or seed % 2 == 1)):
            now_ms += chance.choice((0, 0, 1, 5, 40, 250, 250, 3000))
            watcher.take(driver.receive(data, now_ms), now_ms)
            if started:
                _meddle(driver, watcher, chance, now_ms)
            fed_bytes += len(data)
            if count % (10 if len(data) == _READ_BYTES else _WEIGH_EVERY) == 0:
                largest_bytes = max(largest_bytes, _weigh(driver))
                require(largest_bytes < MOST_DRIVER_BYTES, f"seed {seed}: the driver holds {largest_bytes} bytes")
                for log in (watcher.readings, watcher.raw, watcher.writes):
                    log.clear()
    return FuzzResult(fed_bytes, largest_bytes)


def _samples(make: Make, chance: random.Random) -> list[bytes]:
    bench = Bench(make)
    bench.start()
    bench.run(2000)
    for _ in range(20):
        bench.put(chance.randrange(64), chance.choice((None, *PIECES)), 300)
    require(bench.received, "the emulator sent nothing")
    return list(dict.fromkeys(data for _, data in bench.received))


def _reads(samples: list[bytes], chance: random.Random, count: int, flood: bool) -> Iterator[bytes]:
    yield from samples
    for _ in range(count):
        yield _spoil(chance.choice(samples), chance.choice(samples), chance)
    if flood:  # a message that begins well and never ends
        sample = max(samples, key=len)
        cut = chance.randrange(1, len(sample))
        yield sample[:cut]
        filler = (sample[cut - 1 : cut + 1] * _READ_BYTES)[:_READ_BYTES]
        yield from [filler] * (FLOOD_BYTES // _READ_BYTES)


def _spoil(sample: bytes, other: bytes, chance: random.Random) -> bytes:
    at = chance.randrange(len(sample))
    head, tail = sample[:at], sample[at + 1 :]
    match chance.randrange(9):
        case 0:
            return head + bytes([sample[at] ^ 1 << chance.randrange(8)]) + tail
        case 1:
            return head + bytes([chance.choice(other)]) + tail
        case 2:
            return head + tail
        case 3:
            return chance.choice((head, tail))
        case 4:
            return head + other[chance.randrange(len(other)) :]
        case 5:
            return head + chance.randbytes(chance.randrange(1, 20)) + tail
        case 6:
            return chance.randbytes(chance.randrange(300))
        case 7:
            return bytes(chance.choices(sample, k=len(sample)))
    return sample


def _meddle(driver: Driver, watcher: Watcher, chance: random.Random, now_ms: int) -> None:
    if driver.wake_at_ms is not None and driver.wake_at_ms <= now_ms:
        watcher.take(driver.wake(now_ms), now_ms)
    if chance.random() < 0.05:
        command = chance.choice((Light(frozenset(chance.sample(range(64), 3))), ShowText("e2"), Calibrate()))
        watcher.take(driver.command(watcher.device, command, now_ms), now_ms)
    if chance.random() < 0.005:
        watcher.mark_gap()
        watcher.take(driver.start(now_ms), now_ms)


def _weigh(driver: Driver) -> int:
    """The bytes that can be reached from the driver, code and classes apart."""
    seen: dict[int, object] = {}
    waiting: list[object] = [driver]
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and not isinstance(each, type | ModuleType | FunctionType):
            seen[id(each)] = each
            waiting += gc.get_referents(each)
    return sum(map(sys.getsizeof, seen.values()))
