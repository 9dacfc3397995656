"""Which other programs have a port open. A lock alone does not tell, since most programs take none."""

import contextlib
import os
import stat
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from firmware_bridge_drivers.transports import LinkError

PROCESSES = Path("/proc")
LOCKS = Path("/run/lock")
_LSOF_TIMEOUT_S = 10


class Holder(NamedTuple):
    pid: int
    name: str


def holders(ports: Iterable[str]) -> dict[str, list[Holder]]:
    """The ports that are held, from one look at all processes. This process does not count.

    Without root, another user's program shows only if it leaves a lock file. Windows needs no look: it opens a port
    for one program at a time.
    """
    if sys.platform == "win32":
        return {}
    by_device: dict[str, list[str]] = {}
    for port in filter(_may_be_a_port, ports):
        by_device.setdefault(os.path.realpath(port), []).append(port)
    if not by_device:
        return {}
    devices = set(by_device)
    openings = _from_proc(devices) if sys.platform == "linux" else _from_lsof(devices)
    held: dict[str, list[Holder]] = {}
    for device, holder in dict.fromkeys([*openings, *_from_locks(devices)]):
        if holder.pid != os.getpid():
            for port in by_device[device]:
                held.setdefault(port, []).append(holder)
    return held


def busy_error(port: str, held_by: Sequence[Holder]) -> LinkError:
    names = ", ".join(f"{holder.name} (process {holder.pid})" for holder in held_by)
    return LinkError("busy", f"{port}: the port is busy, in use by {names}; close that program")


def _may_be_a_port(port: str) -> bool:
    """Half the system has /dev/null open, and that is not what is wrong with it as a port."""
    try:
        status = os.stat(port)
    except (OSError, ValueError):
        return False
    return stat.S_ISCHR(status.st_mode) and os.major(status.st_rdev) != os.major(os.stat(os.devnull).st_rdev)


def _from_proc(devices: set[str]) -> Iterator[tuple[str, Holder]]:
    for pid in filter(str.isdigit, os.listdir(PROCESSES)):
        if int(pid) == os.getpid():
            continue
        files = dict(_open_files(pid))
        held = devices.intersection(files.values())
        if any(device.startswith("/dev/pts/") for device in held):
            held -= _served_terminals(pid, files, held)
        for device in held:
            yield device, Holder(int(pid), _name_of(int(pid)))


def _open_files(pid: str) -> Iterator[tuple[str, str]]:
    folder = f"{PROCESSES}/{pid}/fd"
    try:
        descriptors = os.listdir(folder)
    except OSError:  # ended, or another user's
        return
    for descriptor in descriptors:
        with contextlib.suppress(OSError):
            yield descriptor, os.readlink(f"{folder}/{descriptor}")


def _served_terminals(pid: str, files: dict[str, str], held: set[str]) -> set[str]:
    """Whoever has a pseudo-terminal's far end, an emulator or socat, is the board and no rival for it."""
    served = set()
    for descriptor, target in files.items():
        if target.endswith("/ptmx"):
            with contextlib.suppress(OSError), open(f"{PROCESSES}/{pid}/fdinfo/{descriptor}") as info:
                index = info.read().partition("tty-index:")[2].split()
                if not index:  # this kernel does not say which terminal it is
                    return {device for device in held if device.startswith("/dev/pts/")}
                served.add(f"/dev/pts/{index[0]}")
    return served


def _from_lsof(devices: set[str]) -> Iterator[tuple[str, Holder]]:
    """macOS has two names for every serial port, and a program may hold either."""
    names = {name: device for device in devices for name in (device, device.replace("/dev/cu.", "/dev/tty."))}
    try:
        command = ["lsof", "-w", "-F", "pcn", "--", *filter(os.path.exists, names)]
        listing = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=_LSOF_TIMEOUT_S)
    except (OSError, subprocess.TimeoutExpired):
        return
    pid, program = 0, ""
    for line in listing.stdout.splitlines():
        field, value = line[:1], line[1:]
        if field == "p" and value.isdigit():
            pid = int(value)
        elif field == "c":
            program = value
        elif field == "n" and value in names:
            yield names[value], Holder(pid, _printable(program))


def _from_locks(devices: set[str]) -> Iterator[tuple[str, Holder]]:
    """The lock files of minicom, Java's serial libraries and the like, which anyone may read."""
    locked = {lock.name.removeprefix("LCK.."): lock for lock in LOCKS.glob("LCK..*")}
    for device in devices:
        if lock := locked.get(os.path.basename(device)):
            with contextlib.suppress(OSError, ValueError, IndexError):
                pid = int(lock.read_text().split()[0])
                if (PROCESSES / str(pid)).exists():
                    yield device, Holder(pid, _name_of(pid))


def _name_of(pid: int) -> str:
    try:
        return _printable((PROCESSES / str(pid) / "comm").read_text(errors="replace").strip())
    except OSError:
        return "?"


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name)
