"""A home-made board that senses occupancy, such as a matrix of reed switches.

It sends a line for each scan: 64 digits, a8 first and h1 last, 1 for occupied. Spaces and slashes may stand between
them. A line that begins with # is the builder's own, and is passed over. Nothing is ever sent to the board.
"""

import re
from collections.abc import Mapping

from firmware_bridge_drivers.driver import Make, Output, SerialLine
from firmware_bridge_drivers.frames.driver import FrameDriver
from firmware_bridge_drivers.frames.emulator import FrameEmulator
from firmware_bridge_drivers.frames.geometry import swap_ranks
from firmware_bridge_drivers.frames.messages import Message, StreamDecoder
from firmware_bridge_drivers.frames.occupancy import from_digits, to_digits
from firmware_bridge_drivers.readings import Capabilities, Described

SCAN_MS = 40
"""The reference firmware's. The driver measures a slower board's."""
LONGEST_LINE = 200


class HomemadeDecoder(StreamDecoder):
    def feed(self, data: bytes) -> list[Message]:
        *lines, rest = re.split(rb"[\r\n]", self.buffer + data)
        self.buffer = rest[: LONGEST_LINE + 1]  # a line that is too long stays too long
        return [_decode(line) for line in lines if line.strip() and not line.startswith(b"#")]


def _decode(line: bytes) -> Message:
    digits = line.translate(None, b" \t/")
    whole = len(line) <= LONGEST_LINE and re.fullmatch(rb"[01]{64}", digits)
    return Message("frame" if whole else "garbage", line + b"\n", digits)


class HomemadeDriver(FrameDriver):
    IDENTITY = Described(0, "homemade", "Home-made board", capabilities=Capabilities(scan_ms=SCAN_MS, identity=False))

    def __init__(self, memory: Mapping[str, str] | None = None) -> None:
        super().__init__(HomemadeDecoder, memory)

    def _read(self, frame: Message, now_ms: int, out: Output) -> str:
        return swap_ranks(from_digits(frame.body.decode()))


class HomemadeEmulator(FrameEmulator):
    def __init__(self) -> None:
        super().__init__(SCAN_MS)
        self.wake_at_ms = 0

    def receive(self, data: bytes, now_ms: int) -> bytes:
        return b""

    def _scan(self) -> bytes:
        return "/".join(re.findall(".{8}", swap_ranks(to_digits(self.squares)))).encode() + b"\n"


MAKE = Make(
    name="homemade",
    title="Home-made board",
    link=SerialLine(baud=38400),
    usb_ids=(),  # probing would restart every Arduino that is plugged in
    capabilities=HomemadeDriver.IDENTITY.capabilities,
    driver=HomemadeDriver,
    emulator=HomemadeEmulator,
)
