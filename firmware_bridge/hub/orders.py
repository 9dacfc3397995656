"""Commands on their way to one station. Each is a note in the hub's journal until the station's journal answers it."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from firmware_bridge.hall import Command
from firmware_bridge.hub import wire
from firmware_bridge.model.inputs import Ruling

_BATCH_ORDERS = 500


def orders_topic(station: str) -> str:
    return f"order:{station}"


@dataclass
class Open:
    order: wire.Order
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    dropped: bool = False


class OrderBook:
    def __init__(self, orders: Iterable[wire.Order], obeyed: int) -> None:
        self.added = asyncio.Event()
        self._open = {order.number: Open(order) for order in orders if order.number > obeyed}
        self._last = max(self._open, default=obeyed)

    def __len__(self) -> int:
        return len(self._open)

    def find(self, board: str, ruling: Ruling) -> Open | None:
        for each in self._open.values():
            command = each.order.command
            if each.order.board == board and isinstance(command, Ruling) and command.id == ruling.id:
                return each
        return None

    def add(self, board: str, command: Command, deadline: wire.Deadline | None) -> Open:
        # By the system clock too, so that a hub restored from a backup does not use a number twice.
        self._last = max(self._last + 1, time.time_ns() // 1000)
        opened = self._open[self._last] = Open(wire.Order(self._last, board, command, deadline))
        self.added.set()
        return opened

    def after(self, number: int) -> wire.Orders:
        """The next batch for a station that has been sent all up to `number`."""
        orders = [each.order for each in self._open.values() if each.order.number > number]
        return wire.Orders(number if number in self._open else 0, orders[:_BATCH_ORDERS])

    def close(self, obeyed: wire.Obeyed) -> None:
        self._last = max(self._last, obeyed.through)
        for number in [number for number in self._open if number <= obeyed.through]:
            closed = self._open.pop(number)
            closed.dropped = number in obeyed.dropped
            closed.answered.set()
