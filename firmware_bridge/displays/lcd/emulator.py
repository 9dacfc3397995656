"""An LCD behind Adafruit's backpack. Not modelled: glyphs, colour, contrast, control characters and start-up time."""

from firmware_bridge.displays.lcd import codec
from firmware_bridge_drivers.driver import SOLE, Emulator
from firmware_bridge_drivers.readings import Reading

_ARGUMENTS = {
    codec.CLEAR: 0,
    codec.MOVE_CURSOR: 2,
    codec.SCROLL_ON: 0,
    codec.SCROLL_OFF: 0,
    codec.BACKLIGHT_ON: 1,
    codec.SET_SIZE: 2,
}


class LcdEmulator(Emulator):
    """Serve it on a `PtyHost` like a board. As the real one, it starts with scrolling on."""

    def __init__(self, columns: int = 16, rows: int = 2) -> None:
        self.size = codec.Size(columns, rows)
        self.eeprom_writes = 0
        self._scrolls = True
        self._pending = b""
        self._clear()

    @property
    def rows(self) -> list[str]:
        text = self._cells.decode("latin-1")
        return [text[first : first + self.size.columns].rstrip() for first in range(0, len(text), self.size.columns)]

    def receive(self, data: bytes, now_ms: int) -> bytes:
        for byte in data:
            if not self._pending and byte != codec.COMMAND:
                self._print(byte)
                continue
            self._pending += bytes([byte])
            if len(self._pending) > 1 and len(self._pending) == 2 + _ARGUMENTS.get(self._pending[1], 0):
                self._obey(self._pending[1], self._pending[2:])
                self._pending = b""
        return b""

    def act(self, action: Reading, device: str = SOLE) -> bytes:
        return b""

    def wake(self, now_ms: int) -> bytes:
        return b""

    def _clear(self) -> None:
        self._cells = bytearray(b" " * self.size.columns * self.size.rows)
        self._cursor = 0

    def _print(self, byte: int) -> None:
        self._cells[self._cursor] = byte
        self._cursor = (self._cursor + 1) % len(self._cells)
        if self._cursor == 0 and self._scrolls:
            self._cells = self._cells[self.size.columns :] + b" " * self.size.columns
            self._cursor = len(self._cells) - self.size.columns

    def _obey(self, command: int, arguments: bytes) -> None:
        if command == codec.MOVE_CURSOR:
            self._cursor = ((arguments[1] - 1) * self.size.columns + arguments[0] - 1) % len(self._cells)
        elif command in (codec.SCROLL_ON, codec.SCROLL_OFF):
            self._scrolls = command == codec.SCROLL_ON
            self.eeprom_writes += 1
        elif command == codec.SET_SIZE:
            self.size = codec.Size(*arguments)
            self._clear()
        elif command == codec.CLEAR:
            self._clear()
