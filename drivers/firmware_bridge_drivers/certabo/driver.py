"""Listens to a Certabo, which needs no handshake, and turns its chips into pieces."""

from collections.abc import Mapping

from firmware_bridge_drivers.certabo import codec
from firmware_bridge_drivers.certabo.calibration import HOME, SPARE_SQUARES, Calibration
from firmware_bridge_drivers.certabo.noise import NoiseFilter
from firmware_bridge_drivers.driver import Calibrate, DeviceCommand, Output
from firmware_bridge_drivers.frames.driver import FrameDriver
from firmware_bridge_drivers.frames.messages import Message
from firmware_bridge_drivers.placement import EMPTY
from firmware_bridge_drivers.readings import Capabilities, Described

UNTAUGHT_FRAMES = 40
"""About ten seconds, after which people are told why nothing happens."""


class CertaboDriver(FrameDriver):
    IDENTITY = Described(0, "certabo", "Certabo", capabilities=Capabilities(scan_ms=250, leds=True))
    WRITE_GAP_MS = 750  # as the maker's software

    def __init__(self, memory: Mapping[str, str] | None = None) -> None:
        super().__init__(codec.Decoder, memory)
        self._calibration = Calibration(self.memory)
        self._filter = NoiseFilter()
        self._colour_leds = False
        self._untaught_frames = 0

    def command(self, device: str, command: DeviceCommand, now_ms: int) -> Output:
        if isinstance(command, Calibrate):
            self._calibration.teach()
        return super().command(device, command, now_ms)

    def _read(self, frame: Message, now_ms: int, out: Output) -> str | None:
        calibration, chips = self._calibration, codec.chips_of(frame)
        learnt, was_sure = calibration.observe(chips), calibration.is_sure
        if not calibration.pieces:
            self._untaught_frames += 1
            if self._untaught_frames >= UNTAUGHT_FRAMES:
                self._lose("garbled", "the pieces are not known yet: set up the start position", now_ms, out)
            return None
        chips = self._filter.clean(chips, calibration.pieces)
        if start := calibration.settle_sides(chips):
            self._report(start, now_ms, out)
        if learnt or start or was_sure != calibration.is_sure:
            out.remember = calibration.memory()
            self.memory.update(out.remember)
        return _without_spares([calibration.pieces.get(chip, EMPTY) for chip in chips])

    def _reply(self, reply: Message, now_ms: int, out: Output) -> None:
        if len(reply.body) == codec.OCCUPANCY_NUMBERS:
            if self._pulse.heard_ms is None:  # else it is a frame that lost its middle
                self._lose("garbled", "this board senses only occupied squares, so its driver is sentio", now_ms, out)
            self._garbage(reply.raw, now_ms, out)
        elif self._colour_leds != (reply.body == codec.COLOUR_LEDS):
            self._colour_leds, self._lit = not self._colour_leds, None

    def _light(self, squares: frozenset[int]) -> bytes:
        return codec.light_in_colour(squares) if self._colour_leds else codec.light(squares)


def _without_spares(squares: list[str]) -> str:
    """Queens that stand to be taught beside a full set-up are no part of the position."""
    if all(squares[square] != EMPTY for square in HOME):
        for square in SPARE_SQUARES:
            if squares[square] in "Qq" and squares.count(squares[square]) > 1:
                squares[square] = EMPTY
    return "".join(squares)
