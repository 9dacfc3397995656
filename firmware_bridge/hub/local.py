"""A server and stations as child processes, for trying a hub on one computer."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from firmware_bridge.errors import InputError
from firmware_bridge.hub.setup import SERVER_FILE, station_file, write_setup
from firmware_bridge.journal.folder import explained, require_empty

_PATIENCE_S = 10


def find_server() -> str:
    program = shutil.which("nats-server") or shutil.which(
        "nats-server", path="/usr/sbin"
    )  # Debian's is off users' PATH
    if program is None:
        raise InputError("nats-server is not installed. On Debian and Ubuntu: sudo apt install nats-server")
    return program


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def server_and_stations(folder: Path, names: Sequence[str], options: Sequence[str]) -> Iterator[dict[str, int]]:
    """Each station is a `demo` with these options. Gives the processes' ids by name; their output goes to `folder`."""
    server = find_server()
    with explained(folder):
        require_empty(folder)
    write_setup(folder, names, f"127.0.0.1:{free_port()}")
    commands = {"server": [server, "-c", str(folder / SERVER_FILE)]}
    for name in names:
        joined = ["--hub", str(station_file(folder, name)), "--data", str(folder / name), "--console", "off"]
        commands[name] = [sys.executable, "-m", "firmware_bridge", "demo", *joined, *options]
    with ExitStack() as stack:
        yield {name: stack.enter_context(child(line, folder / f"{name}.log")) for name, line in commands.items()}


@contextmanager
def child(command: list[str], log: Path) -> Iterator[int]:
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
