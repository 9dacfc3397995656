"""A driver wired to its emulator in simulated time, watched for any breach of the interface."""

import random

from firmware_bridge_drivers.driver import SOLE, DeviceCommand, Driver, Emulator, Make, Output
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED, PIECES, to_squares, without_names
from firmware_bridge_drivers.readings import Gap, Position, Reading, SquareChanged

LATENCY_MS = 2
MOST_STEPS_AT_ONCE = 1000


class ConformanceError(AssertionError):
    """A driver broke a rule of the interface."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ConformanceError(complaint)


class Watcher:
    """Follows a driver's readings as a referee would."""

    def __init__(self) -> None:
        self.readings: list[Reading] = []
        self.raw: list[bytes] = []
        self.writes: list[bytes] = []
        self.memory: dict[str, str] = {}
        self.device = SOLE
        """The first device that reported its squares."""
        self.history: list[tuple[int, str | None]] = []
        """When that device's squares changed, and to what. None is a gap."""
        self._squares: dict[str, str | None] = {}
        self._latest_ms: dict[str, int] = {}

    @property
    def squares(self) -> str | None:
        return self._squares.get(self.device)

    def mark_gap(self) -> None:
        self._squares.clear()

    def take(self, out: Output, now_ms: int) -> None:
        self.raw += [data for _, data in out.raw]
        self.writes += out.writes
        self.memory |= out.remember
        for device, reading in out.readings:
            require(self._latest_ms.get(device, 0) <= reading.t_ms <= now_ms, f"{reading} is out of time at {now_ms}")
            self._latest_ms[device] = reading.t_ms
            self.readings.append(reading)
            if isinstance(reading, Position | SquareChanged | Gap):
                self._squares[device] = _after(self._squares.get(device), reading)
                if not self.history and isinstance(reading, Position):
                    self.device = device
                    self.history.append((reading.t_ms, self.squares))
                elif self.history and device == self.device:
                    self.history.append((reading.t_ms, self.squares))


def _after(squares: str | None, reading: Position | SquareChanged | Gap) -> str | None:
    if isinstance(reading, Gap):
        return None
    if isinstance(reading, Position):
        try:
            return to_squares(reading.placement)
        except ValueError as error:
            raise ConformanceError(f"{reading}: {error}") from error
    if squares is None:
        raise ConformanceError(f"{reading} came with no Position before it")
    require(0 <= reading.square < 64 and reading.piece in (None, OCCUPIED, *PIECES), f"{reading} is impossible")
    return squares[: reading.square] + (reading.piece or EMPTY) + squares[reading.square + 1 :]


class Bench(Watcher):
    def __init__(
        self, make: Make, emulator: Emulator | None = None, driver: Driver | None = None, fragments: bool = False
    ) -> None:
        """With `fragments`, every read is cut into random pieces."""
        super().__init__()
        self._identity = make.capabilities.identity
        self.emulator = emulator or make.emulator()
        self.driver = driver or make.driver(None)
        self.now_ms = 0
        self.cut = False
        """While set, what either end sends is lost."""
        self.held = False
        """While set, what the board sends waits, and arrives all at once afterwards."""
        self.received: list[tuple[int, bytes]] = []
        self._random = random.Random(0) if fragments else None
        self._incoming = b""
        self._arrives_ms = 0

    def reads(self, squares: str) -> bool:
        """Whether the driver has the squares so, as far as this make can sense them."""
        return self.squares == (squares if self._identity else without_names(squares))

    def start(self) -> None:
        self.mark_gap()
        self._pass_on(self.driver.start(self.now_ms))

    def act(self, action: Reading) -> None:
        self.inject(self.emulator.act(action, self.device))

    def put(self, square: int, piece: str | None, then_ms: int = 0) -> None:
        self.act(SquareChanged(self.now_ms, square, piece))
        self.run(then_ms)

    def command(self, command: DeviceCommand) -> None:
        self._pass_on(self.driver.command(self.device, command, self.now_ms))

    def wake(self) -> None:
        self._pass_on(self.driver.wake(self.now_ms))

    def inject(self, data: bytes) -> None:
        """Put bytes on the wire to the driver."""
        if data and not self.cut:
            if not self._incoming:
                self._arrives_ms = self.now_ms + LATENCY_MS
            self._incoming += data

    def run(self, duration_ms: int) -> None:
        end_ms, steps = self.now_ms + duration_ms, 0
        while True:
            arrival_ms = self._arrives_ms if self._incoming and not self.held else None
            events = [
                (arrival_ms, self._deliver),
                (self.emulator.wake_at_ms, lambda: self.inject(self.emulator.wake(self.now_ms))),
                (self.driver.wake_at_ms, self.wake),
            ]
            due = [(max(at_ms, self.now_ms), event) for at_ms, event in events if at_ms is not None and at_ms <= end_ms]
            if not due:
                break
            at_ms, event = min(due, key=lambda each: each[0])
            steps = steps + 1 if at_ms == self.now_ms else 0
            require(steps < MOST_STEPS_AT_ONCE, f"wake_at_ms never gets past {at_ms}")
            self.now_ms = at_ms
            event()
        self.now_ms = end_ms

    def _deliver(self) -> None:
        data, self._incoming = self._incoming, b""
        while data:
            size = self._random.choice((1, 1, 2, 3, 7, 33, 66)) if self._random else len(data)
            self.received.append((self.now_ms, data[:size]))
            self._pass_on(self.driver.receive(data[:size], self.now_ms))
            data = data[size:]

    def _pass_on(self, out: Output) -> None:
        self.take(out, self.now_ms)
        for message in () if self.cut else out.writes:
            self.inject(self.emulator.receive(message, self.now_ms))
