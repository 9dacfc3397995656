"""What displays, the console and the feeds may ask of the boards. A station is a Hall, and so is a hub of stations."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import msgspec

from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Pair, Regulate, Ruling
from firmware_bridge.model.records import Record
from firmware_bridge_drivers.driver import DeviceCommand
from firmware_bridge_drivers.readings import Adjust

Command = Ruling | Pair | Regulate | Adjust


class Shown(msgspec.Struct, frozen=True):
    """A record on its way to subscribers. `recorded` is False if it could wait no longer for its commit."""

    record: Record
    recorded: bool = True


Subscriber = Callable[[Sequence[Shown]], None]


class PendingError(Exception):
    """A command is not yet safe on disk, or its station is out of reach. It takes effect when that is mended."""


class BacklogError(Exception):
    """A command was not taken, because too many commands are waiting for its station. It must be sent again."""


class UnknownBoardError(LookupError):
    pass


class Hall(Protocol):
    """Use it from its own asyncio loop only."""

    @property
    def data(self) -> Path:
        """The data folder. Its journal holds every board's history, under the names used here."""

    @property
    def boards(self) -> Mapping[str, BoardLedger]:
        """Every known board by name, with all that subscribers have been shown and no more."""

    def now_ms(self) -> int:
        """The time on the scale of the records' `t`. It ignores jumps of the system clock."""

    def subscribe(self, subscriber: Subscriber) -> Callable[[], None]:
        """Be shown each record once, in order, after `boards` has taken it in. Returns the way to unsubscribe.

        A subscriber runs on the loop that referees: it must only note what changed, and never block.
        """

    async def submit(self, board: str, command: Command) -> list[Record]:
        """Stamp the command with the time, give it to the board's referee, and return what followed once committed.

        A ruling that was sent before returns its first `ruling` record. Raises UnknownBoardError or PendingError,
        and on a hub BacklogError.
        """

    async def note(self, topic: str, content: Mapping[str, Any]) -> None:
        """Commit an entry that concerns no one board, such as a round's pairings. Raises PendingError."""

    def show(self, board: str, command: DeviceCommand) -> None:
        """Pass a command to the board's driver, if it is in reach. Never waits."""

    def chain(self, board: str) -> str:
        """The port that carries the board. Boards that share one fail together."""

    def reachable(self, board: str) -> bool:
        """False while the board's station is cut off from the hub."""

    def troubles(self) -> Sequence[str]:
        """What is wrong beyond any one board, in sentences: a full disk, a silent bus, shed output, a lost station."""
