"""Tabutronic Sentio: a Certabo's port, lines and LEDs, but a bit for each square in place of a chip."""

from collections.abc import Mapping
from dataclasses import replace

from firmware_bridge_drivers import certabo
from firmware_bridge_drivers.certabo import codec
from firmware_bridge_drivers.certabo.emulator import PlainLedEmulator
from firmware_bridge_drivers.driver import Output
from firmware_bridge_drivers.frames.driver import FrameDriver
from firmware_bridge_drivers.frames.geometry import swap_ranks
from firmware_bridge_drivers.frames.messages import Message
from firmware_bridge_drivers.frames.occupancy import from_digits, to_digits
from firmware_bridge_drivers.readings import Capabilities, Described

SCAN_MS = 100
"""No source gives it. The driver measures the true one."""


class SentioDriver(FrameDriver):
    IDENTITY = Described(
        0, "sentio", "Tabutronic Sentio", capabilities=Capabilities(scan_ms=SCAN_MS, leds=True, identity=False)
    )
    WRITE_GAP_MS = 200  # as cer2nut

    def __init__(self, memory: Mapping[str, str] | None = None) -> None:
        super().__init__(lambda: codec.Decoder(codec.OCCUPANCY_NUMBERS), memory)

    def _read(self, frame: Message, now_ms: int, out: Output) -> str:
        """A number for each rank, rank 8 first. File a is the highest bit, though for the LEDs it is the lowest."""
        return swap_ranks(from_digits(f"{int.from_bytes(frame.body, 'big'):064b}"))

    def _reply(self, reply: Message, now_ms: int, out: Output) -> None:
        if len(reply.body) == codec.FRAME_NUMBERS:
            self._lose("garbled", "this board names its pieces, so its driver is certabo", now_ms, out)

    def _light(self, squares: frozenset[int]) -> bytes:
        return codec.light(squares)


class SentioEmulator(PlainLedEmulator):
    def __init__(self) -> None:
        super().__init__(SCAN_MS)

    def _scan(self) -> bytes:
        ranks = int(swap_ranks(to_digits(self.squares)), 2).to_bytes(8, "big")
        return b":" + " ".join(map(str, ranks)).encode() + b"\r\n"


MAKE = replace(
    certabo.MAKE,
    name="sentio",
    title="Tabutronic Sentio",
    capabilities=SentioDriver.IDENTITY.capabilities,
    driver=SentioDriver,
    emulator=SentioEmulator,
)
