"""What a codec cuts a stream of bytes into."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple


class Message(NamedTuple):
    kind: Literal["frame", "reply", "garbage"]
    raw: bytes
    """As received."""
    body: bytes = b""
    """Without framing or checksum."""


class StreamDecoder(ABC):
    buffer = b""
    """Bytes that wait for the rest of their message. Keep it bounded."""

    @abstractmethod
    def feed(self, data: bytes) -> list[Message]:
        """Take bytes cut anywhere, and return the messages that they complete."""
