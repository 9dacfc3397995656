"""A ChessLink as its protocol document describes it. Not modelled: the checksum switched off, and blinking."""

import re

from firmware_bridge_drivers.frames.emulator import FrameEmulator
from firmware_bridge_drivers.frames.geometry import surrounded, swap_ranks
from firmware_bridge_drivers.millennium import codec

RESET_MS = 3000
REPORT_PERIOD = 0x03
PERIOD_UNIT_MS = 4.096
NEVER, PERIODIC, ON_CHANGE = 1, 2, 3

_COMMAND = re.compile(rb"[SXVT][0-9A-F]{2}|R[0-9A-F]{4}|W[0-9A-F]{6}|L[0-9A-F]{166}")
_LONGEST_COMMAND = 167
_BAD_PARITY_TO_NUL = bytes(byte & 0x7F if byte.bit_count() % 2 else 0 for byte in range(256))


class MillenniumEmulator(FrameEmulator):
    def __init__(self, scan: int = codec.DEFAULT_SCAN, reports: int = codec.EVERY_SCAN) -> None:
        """`scan` and `reports` are what an earlier program left in the EEPROM."""
        super().__init__(codec.scan_ms(scan))
        self.wake_at_ms = 0
        self.eeprom = bytearray(256)
        self.eeprom[codec.SCAN_TIME], self.eeprom[codec.REPORTS] = scan, reports
        self.eeprom_writes = 0
        self._buffer = b""
        self._scanned = self._reported = self.squares
        self._steady_scans = 0
        self._quiet_ms = 0

    def receive(self, data: bytes, now_ms: int) -> bytes:
        text = self._buffer + data.translate(_BAD_PARITY_TO_NUL)
        replies, used = [], 0
        for found in _COMMAND.finditer(text):
            used = found.end()
            if codec.is_sound(found[0]):
                replies.append(self._obey(chr(found[0][0]), bytes.fromhex(found[0][1:-2].decode()), now_ms))
        self._buffer = text[used:][-_LONGEST_COMMAND:]
        return b"".join(replies)

    def _obey(self, letter: str, values: bytes, now_ms: int) -> bytes:
        match letter:
            case "S":
                return self._status()
            case "V":
                return codec.command("v", 1, 3)
            case "R":
                return codec.command("r", values[0], self.eeprom[values[0]])
            case "W":
                self.eeprom[values[0]] = values[1]
                self.eeprom_writes += 1
                self.scan_ms = codec.scan_ms(self.eeprom[codec.SCAN_TIME])
                return codec.command("w", *values)
            case "T":
                self.lit, self.wake_at_ms = frozenset(), now_ms + RESET_MS
                return b""
            case _:  # L, or X with no pattern at all
                self.lit = surrounded({led for led, pattern in enumerate(values[1:]) if pattern}, codec.first_corner)
                return codec.command(letter.lower())

    def _status(self) -> bytes:
        return codec.encode("s" + swap_ranks(self.squares))

    def _scan(self) -> bytes:
        self._steady_scans = self._steady_scans + 1 if self.squares == self._scanned else 1
        self._scanned = self.squares
        self._quiet_ms += self.scan_ms
        if not self._report_is_due(self.eeprom[codec.REPORTS] & codec.REPORTS_MASK):
            return b""
        self._reported, self._quiet_ms = self.squares, 0
        return self._status()

    def _report_is_due(self, mode: int) -> bool:
        if mode >= ON_CHANGE:  # each higher mode waits for one more equal scan
            return self.squares != self._reported and self._steady_scans > mode - ON_CHANGE
        if mode == PERIODIC:
            return self._quiet_ms >= self.eeprom[REPORT_PERIOD] * PERIOD_UNIT_MS
        return mode != NEVER
