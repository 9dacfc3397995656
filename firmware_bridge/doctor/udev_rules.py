"""The udev rules that ship with the product, and their place in the system."""

import subprocess
from importlib.resources import files
from pathlib import Path

from firmware_bridge.errors import InputError
from firmware_bridge_drivers.transports.serial import UDEV_RULE

SYSTEM_FOLDER = Path("/etc/udev/rules.d")
FOLDERS = (SYSTEM_FOLDER, Path("/run/udev/rules.d"), Path("/usr/lib/udev/rules.d"), Path("/lib/udev/rules.d"))
"""A file in an earlier folder hides one of the same name in a later."""

_RELOAD = (
    ["udevadm", "control", "--reload"],
    ["udevadm", "trigger", "--subsystem-match=tty", "--subsystem-match=usb"],
)


def text() -> str:
    packaged = files("firmware_bridge") / "udev_rules" / UDEV_RULE
    in_checkout = Path(__file__).parents[2] / "udev" / UDEV_RULE
    return (packaged if packaged.is_file() else in_checkout).read_text(encoding="utf-8")


def install(folder: Path) -> Path:
    """Write the rules there. A file that differs is kept beside them, since someone may have edited it."""
    path, rules = folder / UDEV_RULE, text().encode()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.read_bytes() != rules:
            path.with_name(path.name + ".old").write_bytes(path.read_bytes())
        path.write_bytes(rules)
        path.chmod(0o644)
    except PermissionError as error:
        raise InputError(
            f"{path}: permission denied. Install the rules as root: firmware-bridge udev | sudo tee {path}"
        ) from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    return path


def reload() -> bool:
    """Whether a running udev has taken the rules up."""
    try:
        return all(subprocess.run(command, capture_output=True, timeout=30).returncode == 0 for command in _RELOAD)
    except (OSError, subprocess.TimeoutExpired):
        return False
