"""The one interface behind which every make of board stands.

A driver is a state machine with no I/O and no clock. Bytes, time and commands go in; readings, bytes to write and the
next wake-up come out. An emulator is its counterpart, the board's end of the wire, and is just as pure.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from firmware_bridge_drivers.readings import Capabilities, Reading

SOLE = ""
"""The device on a port that carries only one. On a bus, a device is its serial number, or else its address."""


@dataclass(frozen=True, slots=True)
class Light:
    """Light these squares, in the board's own frame, and no others."""

    squares: frozenset[int]


@dataclass(frozen=True, slots=True)
class ShowText:
    """Put text on the clock, or with None give the display back to the times."""

    text: str | None


@dataclass(frozen=True, slots=True)
class Calibrate:
    """Learn the pieces from the position now on the board, on makes that need teaching."""


DeviceCommand = Light | ShowText | Calibrate


@dataclass(frozen=True, slots=True)
class Limits:
    """The referee's thresholds of the same names. A late report must not carry a duration from one to the next."""

    dropout_ms: int = 500
    touch_ms: int = 1500
    slide_ms: int = 1250
    release_ms: int = 2500


@dataclass(slots=True)
class Output:
    """What one step of a driver produced."""

    readings: list[tuple[str, Reading]] = field(default_factory=list)
    """Each with the device that it came from."""
    writes: list[bytes] = field(default_factory=list)
    """Whole messages for the port, in order."""
    raw: list[tuple[str, bytes]] = field(default_factory=list)
    """Received bytes worth keeping as evidence, by device: all but repeated frames, clock ticks and idle noise."""
    remember: dict[str, str] = field(default_factory=dict)
    """Values to save for this port and to hand back as `memory`, such as a calibration."""
    late: tuple[str, ...] = ()
    """Devices that were polled so late that a touch among these readings may have lasted much longer than it seems."""
    unknown: list[tuple[str, str]] = field(default_factory=list)
    """By device, the names of things in the protocol that the driver met and had to work round. `doctor` lists them."""


class Driver(ABC):
    """One port's protocol. It never raises on what the wire delivers, and its buffers are bounded.

    A device's first reading of its squares, and its first after a Gap, is a Position. A driver that is never started
    and never woken only listens: it decodes whatever `receive` is given, which is how traces of bytes are replayed.
    """

    wake_at_ms: int | None = None
    """When `wake` is next due. Read it after every call."""

    def __init__(self, memory: Mapping[str, str] | None = None) -> None:
        self.memory = dict(memory or {})

    @abstractmethod
    def start(self, now_ms: int) -> Output:
        """The link has opened, or bytes may have been lost: shake hands and report a fresh Position.

        The caller has marked any gap already.
        """

    @abstractmethod
    def receive(self, data: bytes, now_ms: int) -> Output:
        """Take one read from the port, cut anywhere."""

    @abstractmethod
    def wake(self, now_ms: int) -> Output:
        """Poll, retry or time out. An early call does no harm."""

    @abstractmethod
    def command(self, device: str, command: DeviceCommand, now_ms: int) -> Output:
        """Show something. What the device cannot do is ignored, and nothing ever waits for an answer."""

    def set_limits(self, device: str, limits: Limits) -> None:  # noqa: B027 - optional
        """Take the thresholds by which a device on a bus is judged. They come at first, and whenever they change."""


class Emulator(ABC):
    """The board's end of the wire. Every method returns the bytes that the device sends at that moment."""

    wake_at_ms: int | None = None

    @abstractmethod
    def receive(self, data: bytes, now_ms: int) -> bytes:
        """Take bytes from the host."""

    @abstractmethod
    def act(self, action: Reading, device: str = SOLE) -> bytes:
        """Let hands do what the reading describes, at its time: move pieces, press or stop the clock."""

    @abstractmethod
    def wake(self, now_ms: int) -> bytes:
        """Scan, tick or stream."""


@dataclass(frozen=True, slots=True)
class SerialLine:
    """Eight data bits, no parity, one stop bit. None leaves a modem line as the system sets it."""

    baud: int
    dtr: bool | None = None
    rts: bool | None = None


@dataclass(frozen=True, slots=True)
class UsbHid:
    """Reports over USB interrupt endpoints: one report a read, one message a write."""

    usage_page: int


@dataclass(frozen=True, slots=True)
class BluetoothLe:
    """Messages are written to one characteristic, and what another notifies is read as a stream. Each is a UUID."""

    name_pattern: str
    """A regular expression found, in any letter case, in the name that such a board advertises."""
    write: str
    notify: str
    also_subscribe: str = ""
    """A characteristic that the board wants subscribed to, and whose notifications are dropped."""
    advertises: str = ""
    """A service that marks the make even when a board has been renamed."""
    whole_bytes: int = 0
    """If each notification must be a whole message, its least size. A small MTU cuts such messages short."""
    write_gap_ms: int = 0


NORDIC_UART_WRITE = "6e400002-b5a3-f393-e0a9-e50e24dcca9e"
NORDIC_UART_NOTIFY = "6e400003-b5a3-f393-e0a9-e50e24dcca9e"


@dataclass(frozen=True, slots=True)
class UsbId:
    vendor: int
    products: range


@dataclass(frozen=True, slots=True)
class Make:
    """What an entry point in the group `firmware_bridge.drivers` names."""

    name: str
    title: str
    link: SerialLine | UsbHid | None
    """Its cable. None if it has only `bluetooth`."""
    usb_ids: tuple[UsbId, ...]
    capabilities: Capabilities
    driver: Callable[[Mapping[str, str] | None], Driver]
    emulator: Callable[[], Emulator]
    """Makes a device with the pieces in the start position."""
    bus: bool = False
    """Whether one port carries many devices."""
    bluetooth: BluetoothLe | None = None
