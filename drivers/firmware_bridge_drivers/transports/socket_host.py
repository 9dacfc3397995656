"""Emulators behind serial servers on this computer, for systems that have no pseudo-terminals."""

import selectors
import socket

from firmware_bridge_drivers.driver import Emulator
from firmware_bridge_drivers.transports.emulator_host import EmulatorHost, ServedEmulator
from firmware_bridge_drivers.transports.link import READ_SIZE
from firmware_bridge_drivers.transports.network import SCHEME


class EmulatedServer(ServedEmulator):
    """`path` is `socket://127.0.0.1:PORT`. It has one reader at a time, and hangs up on any other."""

    _connection: socket.socket

    def __init__(self, host: EmulatorHost, emulator: Emulator, baud: int | None) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        super().__init__(host, emulator, f"{SCHEME}127.0.0.1:{self._listener.getsockname()[1]}", baud)
        host.selector.register(self._listener, selectors.EVENT_READ, self._accept)
        host.rouse()

    def unplug(self) -> None:
        with self._host.lock:
            self._hang_up()
            if self._listener.fileno() >= 0:
                self._host.selector.unregister(self._listener)
                self._listener.close()

    def _accept(self, _events: int) -> None:
        try:
            connection = self._listener.accept()[0]
        except OSError:  # the caller has given up meanwhile
            return
        if self._descriptor is not None:
            connection.close()
            return
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection = connection
        self._connect(connection.fileno())

    def _hang_up(self) -> None:
        if self._descriptor is not None:
            self._disconnect()
            self._connection.close()

    def _read(self) -> bytes:
        try:
            data = self._connection.recv(READ_SIZE)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        if not data:
            self._hang_up()
        return data

    def _write(self, data: bytearray) -> int:
        return self._connection.send(data)


class SocketHost(EmulatorHost):
    def serve(self, emulator: Emulator, baud: int | None = None) -> EmulatedServer:
        with self.lock:
            port = EmulatedServer(self, emulator, baud)
            self._ports.append(port)
        return port
