"""Drivers as a trace of bytes uses them, and positions to give them."""

import chess

from firmware_bridge_drivers.conformance import Bench
from firmware_bridge_drivers.conformance.bench import Watcher
from firmware_bridge_drivers.placement import to_squares
from firmware_bridge_drivers.readings import Gap, Position


class Listener(Watcher):
    def __init__(self, make, memory=None, every_ms=100):
        super().__init__()
        self.driver = make.driver(memory)
        self.now_ms = 0
        self.every_ms = every_ms

    def hear(self, *reads):
        for data in reads:
            self.now_ms += self.every_ms
            self.take(self.driver.receive(data, self.now_ms), self.now_ms)
        return self


def placements(watcher):
    return [each.placement for each in watcher.readings if isinstance(each, Position)]


def gaps(watcher):
    return [each for each in watcher.readings if isinstance(each, Gap)]


def after(*sans):
    board = chess.Board()
    for san in sans:
        board.push_san(san)
    return board.board_fen()


def turned(placement):
    return placement[::-1]


def started(make, emulator=None, for_ms=5000):
    bench = Bench(make, emulator)
    bench.start()
    bench.run(for_ms)
    return bench


def a8_first(placement):
    return "".join(to_squares(placement)[square ^ 56] for square in range(64))
