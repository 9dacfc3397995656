"""Folder time: whole milliseconds that never decrease in a data folder and never run ahead of real elapsed time."""

import sys
import time
from hashlib import sha256
from pathlib import Path

import msgspec

JUMP_MS = 1000
"""A change between folder time and the system clock that counts as a jump. Slow drift adds up to one in the end."""

# Both clocks count time spent in suspend, which time.monotonic does not.
if sys.platform == "linux":

    def _uptime_ms() -> int:
        return time.clock_gettime_ns(time.CLOCK_BOOTTIME) // 1_000_000
elif sys.platform == "darwin":

    def _uptime_ms() -> int:
        return time.clock_gettime_ns(time.CLOCK_MONOTONIC) // 1_000_000
else:

    def _uptime_ms() -> int:
        return time.monotonic_ns() // 1_000_000


def _identity(path: str) -> str:
    """A digest, because a journal is handed to strangers and a machine's id is private."""
    try:
        content = Path(path).read_bytes().strip()
    except OSError:
        return ""
    return sha256(b"firmware-bridge" + content).hexdigest()[:16] if content else ""


class SystemClocks:
    """The clocks and identities that folder time is made from. An identity is empty where the system gives none."""

    def __init__(self) -> None:
        self.boot = _identity("/proc/sys/kernel/random/boot_id")
        self.id = _identity("/etc/machine-id")

    def uptime_ms(self) -> int:
        return _uptime_ms()

    def utc_ms(self) -> int:
        return time.time_ns() // 1_000_000


class Anchor(msgspec.Struct, frozen=True, omit_defaults=True):
    """One moment on all three clocks: the content of a `start` or `clock-jump` note."""

    t_ms: int
    utc_ms: int
    uptime_ms: int
    boot: str
    machine: str
    version: str = ""
    jump_ms: int = 0
    """How far the system clock moved against folder time."""


class FolderClock:
    """Carries on from a folder's latest time and last anchor. `now_ms` may be called from any thread.

    `by_system_clock` is for a hub, whose scale must have room for what its stations did while it was off: a new folder
    starts at Unix time, and the system clock is believed about the length of a reboot.
    """

    def __init__(
        self, machine: SystemClocks, latest_ms: int, anchor: Anchor | None, by_system_clock: bool = False
    ) -> None:
        self._machine = machine
        uptime_ms, utc_ms = machine.uptime_ms(), machine.utc_ms()
        start_ms = max(latest_ms, utc_ms) if by_system_clock and anchor is None else latest_ms
        self._jump_at_start_ms = 0
        if anchor is not None:
            by_system_clock_ms = anchor.t_ms + utc_ms - anchor.utc_ms
            same_boot = bool(machine.boot) and machine.boot == anchor.boot
            if same_boot:
                start_ms = anchor.t_ms + uptime_ms - anchor.uptime_ms
            elif by_system_clock:
                start_ms = by_system_clock_ms
            elif machine.boot and machine.id and machine.id == anchor.machine:
                # The whole of this boot came after the latest entry. The system clock may only shorten that.
                start_ms = min(latest_ms + uptime_ms, by_system_clock_ms)
            start_ms = max(start_ms, latest_ms + 1)
            # Across a reboot, a clock that went forward cannot be told from time that passed.
            jump_ms = by_system_clock_ms - start_ms
            if jump_ms <= -JUMP_MS or (same_boot and jump_ms >= JUMP_MS):
                self._jump_at_start_ms = jump_ms
        self._offset_ms = start_ms - uptime_ms
        self._utc_offset_ms = utc_ms - start_ms

    def now_ms(self) -> int:
        return self._machine.uptime_ms() + self._offset_ms

    def utc_ms(self, t_ms: int) -> int:
        """Milliseconds since 1970 for a folder time, by the latest anchor."""
        return t_ms + self._utc_offset_ms

    def anchor(self, version: str = "", jump_ms: int = 0) -> Anchor:
        t_ms, machine = self.now_ms(), self._machine
        return Anchor(t_ms, self.utc_ms(t_ms), t_ms - self._offset_ms, machine.boot, machine.id, version, jump_ms)

    def take_jump(self) -> Anchor | None:
        """A new anchor, if the system clock has jumped since the last one."""
        if self._jump_at_start_ms:
            jump_ms, self._jump_at_start_ms = self._jump_at_start_ms, 0
            return self.anchor(jump_ms=jump_ms)
        before_ms, utc_ms, after_ms = self.now_ms(), self._machine.utc_ms(), self.now_ms()
        jump_ms = utc_ms - self.utc_ms(after_ms)
        stopped_between_readings = after_ms - before_ms > JUMP_MS // 10
        if abs(jump_ms) < JUMP_MS or stopped_between_readings:
            return None
        self._utc_offset_ms += jump_ms
        return self.anchor(jump_ms=jump_ms)
