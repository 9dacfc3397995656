"""The one interface behind which every kind of port stands."""

import selectors
from abc import ABC, abstractmethod
from typing import Literal, Self

BLUETOOTH = "ble:"
"""What a Bluetooth port begins with."""

LinkCause = Literal["missing", "busy", "permission", "unsuitable", "lost", "no-bluetooth", "out-of-range", "small-mtu"]


class LinkError(Exception):
    """A port cannot be opened, or has gone. The message is one sentence that names the port, the cause and the cure."""

    def __init__(self, cause: LinkCause, message: str) -> None:
        super().__init__(message)
        self.cause: LinkCause = cause


class Link(ABC):
    """An open port. One thread may read while another writes."""

    descriptor: int | None = None
    """What an event loop can watch. A link that has one never blocks unless asked to; others need threads."""

    @abstractmethod
    def read(self, timeout_s: float = 0) -> bytes:
        """What has arrived, waiting that long for the first byte; empty if nothing has. Raises LinkError once lost."""

    @abstractmethod
    def write(self, data: bytes) -> int:
        """Send one message and return how many bytes were taken. Raises LinkError once lost.

        A link with no descriptor may block here, for a second or two at most.
        """

    @abstractmethod
    def close(self) -> None:
        """Give the port back. It never raises, and a second call does nothing."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


READ_SIZE = 4096


def wait_readable(descriptor: int, timeout_s: float) -> None:
    """Unlike `select.select`, this works past descriptor 1,023."""
    with selectors.DefaultSelector() as selector:
        selector.register(descriptor, selectors.EVENT_READ)
        selector.select(timeout_s)
