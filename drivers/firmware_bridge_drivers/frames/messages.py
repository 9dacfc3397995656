"""What a codec cuts a stream of bytes into."""

from typing import Literal, NamedTuple, Protocol


class Message(NamedTuple):
    kind: Literal["frame", "reply", "garbage"]
    raw: bytes
    """As received."""
    body: bytes = b""
    """Without framing or checksum."""


class StreamDecoder(Protocol):
    def feed(self, data: bytes) -> list[Message]:
        """Take bytes cut anywhere, and return the messages that they complete."""

    @property
    def pending(self) -> int:
        """How many bytes wait for the rest of their message. It is bounded."""
