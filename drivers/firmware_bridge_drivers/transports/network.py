"""A serial server: `socket://HOST:PORT` carries the port's bytes over TCP, and the server sets the baud rate."""

import contextlib
import socket
from urllib.parse import urlsplit

from firmware_bridge_drivers.transports.link import READ_SIZE, Link, LinkError, wait_readable

SCHEME = "socket://"
_CONNECT_TIMEOUT_S = 3.0
_KEEPALIVE = {"TCP_KEEPIDLE": 5, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 3}
"""A server that loses power says nothing. These find that out in about ten seconds, where the system has them."""


class SocketLink(Link):
    def __init__(self, port: str, connection: socket.socket) -> None:
        self._port = port
        self._socket = connection
        self.descriptor = connection.fileno()

    def read(self, timeout_s: float = 0) -> bytes:
        try:
            if timeout_s:
                wait_readable(self._socket.fileno(), timeout_s)
            data = self._socket.recv(READ_SIZE)
        except BlockingIOError:
            return b""
        except (OSError, ValueError) as error:
            raise self._lost() from error
        if not data:
            raise self._lost()
        return data

    def write(self, data: bytes) -> int:
        try:
            return self._socket.send(data)
        except BlockingIOError:
            return 0
        except OSError as error:
            raise self._lost() from error

    def close(self) -> None:
        self._socket.close()

    def _lost(self) -> LinkError:
        return LinkError("lost", f"{self._port}: the connection to the serial server was lost")


def address(port: str) -> tuple[str, int]:
    """Raises LinkError if `port` is not of the form socket://HOST:PORT."""
    try:
        parts = urlsplit(port)
        if parts.hostname and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise LinkError("unsuitable", f"{port}: a serial server is written {SCHEME}HOST:PORT")


def open_socket(port: str) -> Link:
    try:
        connection = socket.create_connection(address(port), _CONNECT_TIMEOUT_S)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise LinkError("missing", f"{port}: the serial server cannot be reached: {reason}") from error
    connection.setblocking(False)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in _KEEPALIVE.items():
        with contextlib.suppress(AttributeError, OSError):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
    return SocketLink(port, connection)
