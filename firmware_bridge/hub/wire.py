"""What a hub and a station say to each other.

Each station has a server account to itself, so subjects need not name it. Messages are MessagePack, and a new field
needs a default. Both ends keep in their journals all that they send, so the server may lose anything: the hub notices
and has it sent again.
"""

import msgspec

from firmware_bridge.hall import Command
from firmware_bridge.journal import Entry
from firmware_bridge_drivers.driver import Calibrate, DeviceCommand, Light, ShowText

# Streams. Each has one subject, its own name, and one consumer.
ENTRIES = "entries"
ORDERS = "orders"
CONSUMER = "reader"
STREAM_BYTES = {ENTRIES: 256 << 20, ORDERS: 32 << 20}

# Plain subjects, for what is worthless when late.
POLL = "poll"
STATUS = "status"
SHOW = "show"

HUB_INBOX = "_INBOX.hub"
STATION_INBOX = "_INBOX.station"

OBEYED = "obeyed"
"""The topic of a station's notes that say how far it has carried out orders."""

POLL_S = 1.0
SILENCE_S = 5.0
"""An end that has said nothing for this long is out of reach."""
BATCH_BYTES = 512 << 10
MAX_MESSAGE_BYTES = 16 << 20
"""Room for a batch that ends with the largest entry there is, the note of a pairing file."""

encode = msgspec.msgpack.Encoder().encode


class Batch(msgspec.Struct, frozen=True):
    attempt: str
    entries: list[Entry]


class Poll(msgspec.Struct, frozen=True):
    hub_ms: int
    cursor: int
    head: bytes
    """The hash of the entry at `cursor`, by which a station knows that the replica is of its own journal."""
    attempt: str
    """A new value asks for everything after `cursor` again."""


class Status(msgspec.Struct, frozen=True):
    hub_ms: int
    """That of the poll being answered."""
    now_ms: int
    utc_ms: int
    run: str
    since_ms: int
    """When this run of the station began."""
    attempt: str
    published: int
    obeyed: int
    diverged: bool
    chains: dict[str, str]
    troubles: list[str]
    troubles_on_pages: list[dict[str, str]] = []
    """The same troubles, each by language. An older station sends none."""


class Deadline(msgspec.Struct, frozen=True):
    """A time on the clock of one run of a station."""

    run: str
    t_ms: int


class Order(msgspec.Struct, frozen=True, omit_defaults=True):
    """A command under the station's own names. Numbers rise, with gaps."""

    number: int
    board: str
    command: Command
    deadline: Deadline | None = None


class Orders(msgspec.Struct, frozen=True):
    previous: int
    """The order that must have been obeyed first, or 0."""
    orders: list[Order]


class Obeyed(msgspec.Struct, frozen=True, omit_defaults=True):
    through: int
    dropped: tuple[int, ...] = ()
    """Orders that came after their deadline, or named a board that the station does not have."""


class Show(msgspec.Struct, frozen=True):
    board: str
    light: Light | None = None
    text: ShowText | None = None

    @classmethod
    def of(cls, board: str, command: DeviceCommand) -> "Show":
        light = command if isinstance(command, Light) else None
        return cls(board, light, command if isinstance(command, ShowText) else None)

    @property
    def command(self) -> DeviceCommand:
        return self.light or self.text or Calibrate()
