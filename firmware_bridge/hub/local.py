"""A server and stations as child processes, for trying a hub on one computer."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from firmware_bridge.errors import InputError
from firmware_bridge.hub.setup import SERVER_FILE, station_file, write_setup

_PATIENCE_S = 10


def _find_server() -> str:
    program = shutil.which("nats-server") or shutil.which(
        "nats-server", path="/usr/sbin"
    )  # Debian's is off users' PATH
    if program is None:
        raise InputError("nats-server is not installed. On Debian and Ubuntu: sudo apt install nats-server")
    return program


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def server(folder: Path, stations: Sequence[str]) -> AbstractContextManager[int]:
    """Set a server up on a free port of this computer, and start it. Gives its process id."""
    program = _find_server()
    write_setup(folder, stations, f"127.0.0.1:{free_port()}")
    return _child([program, "-c", str(folder / SERVER_FILE)], folder / "server.log")


def station(folder: Path, name: str, arguments: Sequence[str]) -> AbstractContextManager[int]:
    """Start `run` or `demo` as a station of that server. Gives its process id."""
    joined = ["--hub", str(station_file(folder, name)), "--data", str(folder / name), "--console", "off"]
    return _child([sys.executable, "-m", "firmware_bridge", *arguments, *joined], folder / f"{name}.log")


@contextmanager
def _child(command: list[str], log: Path) -> Iterator[int]:
    with log.open("ab") as output:
        # In a group of its own, so that Ctrl-C reaches us alone and we can stop the stations before their server.
        group = 0 if os.name == "posix" else None
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=group)
    try:
        yield process.pid
    finally:
        process.terminate()
        try:
            process.wait(_PATIENCE_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
