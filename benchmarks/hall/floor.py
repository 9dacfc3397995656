"""The floor: a bare loop that reads the same ports, commits as many rows, and tells a client. It knows no chess."""

import multiprocessing
import os
import queue
import selectors
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from benchmarks.hall.scripts import Scenario, serial_of
from firmware_bridge.station.tuning import prepare_process
from firmware_bridge_drivers.dgt import bus_codec, codec
from firmware_bridge_drivers.dgt.bus_board import CYCLE_MS
from firmware_bridge_drivers.driver import SerialLine
from firmware_bridge_drivers.transports import open_port

_EMPTY_REPLY_BYTES = 7
_SAMPLE_ONE_IN = 10

Sample = tuple[int, float]
"""A port, and when a change was read from it."""


@dataclass(frozen=True)
class Load:
    """What the product wrote in the same scenario."""

    rows_a_message: float
    row_bytes: int


@contextmanager
def floor(
    scenario: Scenario, paths: Sequence[str], database: Path, load: Load
) -> Iterator[tuple[psutil.Process, Connection]]:
    """The connection gives lists of Samples, each once its rows are committed."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_loop, args=(theirs, scenario, paths, database, load), daemon=True)
    process.start()
    theirs.close()
    try:
        ours.recv()
        yield psutil.Process(process.pid), ours
    finally:
        process.kill()
        process.join()
        ours.close()


class _Bus:
    """Asks each board in turn for its changes, as often as the driver does."""

    def __init__(self, descriptor: int, addresses: Sequence[int]) -> None:
        self._descriptor = descriptor
        self._round = [bus_codec.encode_request(bus_codec.Request.CHANGES, address) for address in addresses]
        self._requests: list[bytes] = []
        self._reply = b""
        self._asking = False

    def begin(self) -> None:
        if not self._asking:
            self._requests = self._round[::-1]
            self._ask()

    def take(self, data: bytes) -> bool:
        """True if a reply is complete and had changes."""
        self._reply += data
        if len(self._reply) < 3 or len(self._reply) < self._reply[1] * 128 + self._reply[2]:
            return False
        reply, self._reply = self._reply, b""
        self._ask()
        return len(reply) > _EMPTY_REPLY_BYTES

    def _ask(self) -> None:
        self._asking = bool(self._requests)
        if self._requests:
            os.write(self._descriptor, self._requests.pop())


def _loop(client: Connection, scenario: Scenario, paths: Sequence[str], database: Path, load: Load) -> None:
    prepare_process()
    work: queue.SimpleQueue[tuple[int, Sample | None]] = queue.SimpleQueue()
    threading.Thread(target=_commit, args=(work, client, database, bytes(load.row_bytes)), daemon=True).start()
    selector, rounds = selectors.DefaultSelector(), deque[tuple[float, _Bus]]()
    for port, path in enumerate(paths[: scenario.ports]):
        descriptor = open_port(path, SerialLine(codec.BAUD)).descriptor
        assert descriptor is not None
        first = port * scenario.boards_a_port
        bus = _Bus(descriptor, [int(serial_of(first + index)) for index in range(scenario.boards_a_port)])
        if scenario.bus:
            rounds.append((time.monotonic() + port / scenario.ports * CYCLE_MS / 1000, bus))
        else:
            os.write(descriptor, bytes([codec.Command.STREAM_CHANGES]))
        selector.register(descriptor, selectors.EVENT_READ, (port, bus))
    client.send([])
    owed, changes = 0.0, 0
    while True:
        for key, _ in selector.select(max(0.0, rounds[0][0] - time.monotonic()) if rounds else None):
            data, (port, bus) = os.read(key.fd, 4096), key.data
            owed += load.rows_a_message
            if bus.take(data) if scenario.bus else codec.UPDATE in data:
                changes += 1
                sampled = scenario.boards < 1000 or changes % _SAMPLE_ONE_IN == 0
                work.put((int(owed), (port, time.monotonic()) if sampled else None))
                owed %= 1
        while rounds and rounds[0][0] <= time.monotonic():
            due, bus = rounds.popleft()
            rounds.append((due + CYCLE_MS / 1000, bus))
            bus.begin()


def _commit(work: "queue.SimpleQueue[tuple[int, Sample | None]]", client: Connection, path: Path, row: bytes) -> None:
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE rows (body BLOB)")
    while True:
        group = [work.get()]
        group += [work.get() for _ in range(work.qsize())]
        with database:
            database.executemany("INSERT INTO rows VALUES (?)", [(row,)] * max(1, sum(rows for rows, _ in group)))
        if samples := [sample for _, sample in group if sample]:
            client.send(samples)
