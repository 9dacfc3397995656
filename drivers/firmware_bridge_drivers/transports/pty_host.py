"""Emulators on pseudo-terminals, which the drivers open as serial ports. Not available on Windows.

with PtyHost() as host:
    board = host.serve(make.emulator())     # open board.path as a serial port
    board.act(SquareChanged(0, chess.E2, None))
"""

import os
import shutil
import tempfile
import tty
from pathlib import Path

from firmware_bridge_drivers.driver import Emulator
from firmware_bridge_drivers.transports.emulator_host import EmulatorHost, ServedEmulator
from firmware_bridge_drivers.transports.link import READ_SIZE


class EmulatedPort(ServedEmulator):
    """`path` is a symbolic link. It disappears with the cable, and is the same when that is plugged in again."""

    _ends: tuple[int, int]

    def unplug(self) -> None:
        with self._host.lock:
            if self._descriptor is not None:
                self._disconnect()
                os.unlink(self.path)
                for end in self._ends:
                    os.close(end)

    def plug(self, path: str | Path | None = None) -> None:
        """Plug the cable in, as a new device under the same path or another."""
        with self._host.lock:
            self.unplug()
            self.path = str(path or self.path)
            master, slave = self._ends = os.openpty()  # holding the slave keeps the master readable with no reader
            tty.setraw(slave)
            os.set_blocking(master, False)
            os.symlink(os.ttyname(slave), self.path)
            self._connect(master)

    def _read(self) -> bytes:
        try:
            return os.read(self._ends[0], READ_SIZE)
        except OSError:
            return b""

    def _write(self, data: bytearray) -> int:
        return os.write(self._ends[0], data)


class PtyHost(EmulatorHost):
    def __init__(self) -> None:
        super().__init__()
        self._folder = Path(tempfile.mkdtemp(prefix="firmware-bridge-ports-"))

    def serve(self, emulator: Emulator, baud: int | None = None, path: str | Path | None = None) -> EmulatedPort:
        """Plug an emulator in. With `baud`, bytes take as long in both directions as on a real line."""
        with self.lock:
            port = EmulatedPort(self, emulator, str(path or self._folder / f"port{len(self._ports) + 1}"), baud)
            port.plug()
            self._ports.append(port)
        return port

    def close(self) -> None:
        try:
            super().close()
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)
