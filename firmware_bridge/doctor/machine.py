"""Checks of the computer itself."""

import contextlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

from firmware_bridge.doctor import udev_rules
from firmware_bridge.doctor.checks import Check, Translate
from firmware_bridge_drivers.transports.serial import UDEV_RULE

LOW_DISK_MB = 2000
FULL_DISK_MB = 100
_LOGIND_FOLDERS = ("usr/lib/systemd", "usr/local/lib/systemd", "run/systemd", "etc/systemd")
_STAYS_AWAKE = ("ignore", "lock")


class Machine:
    """`root` is where the system's files are."""

    def __init__(self, gettext: Translate, root: Path = Path("/"), platform: str = sys.platform) -> None:
        self._ = gettext
        self._root = root
        self._platform = platform

    def checks(self, data: Path) -> Iterator[Check]:
        if self._platform == "linux":
            yield self.udev()
            yield from self.grabbers(_running_programs())
        yield self.disk(data)
        yield self.lid()

    def udev(self) -> Check:
        _ = self._
        cure = _("Run `firmware-bridge udev --install` as root, then plug the boards in again.")
        installed = self._rules().get(UDEV_RULE)
        if installed is None:
            return Check("udev", "warn", _("The udev rules are not installed, so ports may need root."), cure)
        if installed != udev_rules.text():
            return Check("udev", "note", _("The installed udev rules differ from this version's."), cure)
        return Check("udev", "ok", _("The udev rules are installed."))

    def grabbers(self, running: set[str]) -> list[Check]:
        _, rules = self._, self._rules()
        ours = rules.pop(UDEV_RULE, "")
        found = []
        if "ModemManager" in running and "ID_MM_DEVICE_IGNORE" not in ours:
            message = _("ModemManager is running. It writes to new serial ports, which can reprogram a DGT board.")
            cure = _("Install the udev rules, or run `sudo systemctl disable --now ModemManager`.")
            found.append(Check("programs", "warn", message, cure))
        wants_our_chips = re.compile(r"^[^#\n]*(403/6001|10c4/ea60)", re.MULTILINE)
        lurking = any("brltty" in name and wants_our_chips.search(text) for name, text in rules.items())
        if "brltty" in running or (lurking and "SYSTEMD_READY" not in ours):
            message = _("brltty may take a board for a braille display. Its port then appears and vanishes.")
            cure = _("Install the udev rules. If it is running and nobody here uses braille, remove brltty.")
            found.append(Check("programs", "warn", message, cure))
        return found or [Check("programs", "ok", _("Neither ModemManager nor brltty will grab a port."))]

    def disk(self, data: Path) -> Check:
        _ = self._
        nearest = next(path for path in (data.absolute(), *data.absolute().parents) if os.path.exists(path))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK) or not nearest.stat().st_mode & 0o222:
            message = _("The journal cannot be written in {folder}.").format(folder=data)
            return Check("disk", "fail", message, _("Name another folder with --data."))
        free_mb = shutil.disk_usage(nearest).free // 10**6
        message = _("{megabytes} MB are free for the journal in {folder}.").format(megabytes=free_mb, folder=data)
        if free_mb >= LOW_DISK_MB:
            return Check("disk", "ok", message)
        cure = _("Free some space, or name a folder on another disk with --data.")
        return Check("disk", "fail" if free_mb < FULL_DISK_MB else "warn", message, cure)

    def lid(self) -> Check:
        _ = self._
        if self._platform != "linux":
            cure = _("Set the lid and the idle timer to do nothing, in the system's power settings.")
            if self._platform == "darwin":
                cure = _("Keep the lid open, and start the referee with `caffeinate -i firmware-bridge run`.")
            return Check("lid", "note", _("Sleep is not checked on this system. Asleep, it sees no board."), cure)
        if not any(self._root.glob("proc/acpi/button/lid/*")) and "Lid Switch" not in self._read(
            "proc/bus/input/devices"
        ):
            return Check("lid", "ok", _("This machine has no lid."))
        settings = self._logind()
        on_battery = settings.get("HandleLidSwitch") or "suspend"
        if on_battery in _STAYS_AWAKE and (settings.get("HandleLidSwitchExternalPower") or on_battery) in _STAYS_AWAKE:
            return Check("lid", "ok", _("Closing the lid does not suspend this machine, unless the desktop does so."))
        cure = _("Start the referee with `systemd-inhibit --what=handle-lid-switch:sleep firmware-bridge run`.")
        return Check("lid", "warn", _("Closing the lid suspends this machine, and it then sees no board."), cure)

    def latency(self, port: str) -> Iterator[Check]:
        """Nothing, unless the port is an FTDI adapter that holds replies back."""
        _ = self._
        name = os.path.basename(os.path.realpath(port))
        latency = self._read(f"sys/bus/usb-serial/devices/{name}/latency_timer").strip()
        if latency.isdigit() and int(latency) > 2:
            message = _("The USB adapter holds replies back for {ms} ms, which slows a bus.").format(ms=latency)
            yield Check("latency", "warn", message, _("Install the udev rules, then plug the adapter in again."))

    def _rules(self) -> dict[str, str]:
        paths = [path for folder in reversed(udev_rules.FOLDERS) for path in self._glob(folder, "*.rules")]
        return {path.name: self._read(path) for path in paths if path.name == UDEV_RULE or "brltty" in path.name}

    def _logind(self) -> dict[str, str]:
        drop_ins = {
            path.name: path for folder in _LOGIND_FOLDERS for path in self._glob(folder, "logind.conf.d/*.conf")
        }
        main = self._read("etc/systemd/logind.conf") or self._read("usr/lib/systemd/logind.conf")
        text = "\n".join([main, *(self._read(drop_ins[name]) for name in sorted(drop_ins))])
        return dict(re.findall(r"^[ \t]*(\w+)[ \t]*=[ \t]*(\S*)", text, re.MULTILINE))

    def _glob(self, folder: str | Path, pattern: str) -> Iterator[Path]:
        return (self._root / str(folder).lstrip("/")).glob(pattern)

    def _read(self, path: str | Path) -> str:
        with contextlib.suppress(OSError):
            return (self._root / path).read_text(encoding="utf-8", errors="replace")
        return ""


def _running_programs() -> set[str]:
    return {process.info["name"] for process in psutil.process_iter(["name"])}
