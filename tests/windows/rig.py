"""A Windows Python under wine, with the project's wheel installed. `python -m tests.windows.rig ARGUMENT...` runs it.

Python comes from the folder that WINDOWS_PYTHON names (a 64-bit 3.12), or else from conda-forge through micromamba. The
rig is built once, inside .venv. It works round four gaps in wine 8, which the product itself knows nothing about.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

from tests.support import ROOT

FOLDER = Path(sys.prefix) / "wine"
_PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
_FOR_WINDOWS = ["--platform=win_amd64", "--python-version=3.12", "--only-binary=:all:", "--no-compile"]
_OLD_CRYPTOGRAPHY = "cryptography==42.0.8"
"""Later ones want bcryptprimitives.dll."""
_MENDS = {
    # wine lacks this function, and pyserial binds it on import.
    "serial/tools/list_ports_windows.py": ("cfgmgr32.CM_MapCrToWin32Err", "lambda code, default: default"),
    # wine reports a read that timed out as error 1460, and Windows as a success.
    "serial/serialwin32.py": ("!= win32.ERROR_OPERATION_ABORTED", "not in (win32.ERROR_OPERATION_ABORTED, 1460)"),
}


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


class Rig:
    def __init__(self):
        self.prefix = FOLDER / "prefix"
        self._python, self._site, self._project = FOLDER / "python", FOLDER / "site", FOLDER / "project"
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "DISPLAY", "WAYLAND"))
        } | {
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=",
            "LANG": "C.UTF-8",
            "WINEPATH": f"{on_windows(self._python)};{on_windows(self._python / 'Library/bin')}",
            "PYTHONPATH": f"{on_windows(self._project)};{on_windows(self._site)}",
        }

    def __enter__(self):
        """wine's services outlive a command and hold its pipes open, so they are started first, with none."""
        needs = _needs()
        stamp = hashlib.sha256(repr((needs, _pins(), _MENDS)).encode()).hexdigest()
        if not (FOLDER / stamp).exists():
            shutil.rmtree(FOLDER, ignore_errors=True)
            self.prefix.mkdir(parents=True)
            self._get_python()
            self._install(needs)
            (FOLDER / stamp).touch()
        self._install_project()
        self._quietly("wineserver", "--persistent")
        self._quietly("wine", "winecfg", "-v", "win10")
        return self

    def __exit__(self, *_):
        self._quietly("wineserver", "--kill")  # the server of this prefix alone

    def python(self, *arguments):
        """The command line. Give it pipes: under wine Python cannot open standard streams that are files."""
        return ["wine", str(self._python / "python.exe"), "-P", *map(str, arguments)]

    def firmware_bridge(self, *arguments):
        command = self.python("-m", "firmware_bridge", *arguments)
        return subprocess.run(command, input=b"", capture_output=True, env=self.environment, timeout=240)

    def link(self, name, target):
        """Make `com40` lead to a pseudo-terminal, or `unc/host/share` to a folder."""
        link = self.prefix / "dosdevices" / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(target)

    def _quietly(self, *command):
        nowhere = subprocess.DEVNULL
        subprocess.run(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=self.environment, timeout=240)

    def _get_python(self):
        if given := os.environ.get("WINDOWS_PYTHON"):
            shutil.copytree(given, self._python)
        else:
            create = ["micromamba", "create", "-qy", "-p", self._python, "--platform", "win-64", "-c", "conda-forge"]
            subprocess.run([*create, "python=3.12"], check=True)
        (self._python / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # it crashes wine, and aiohttp's import reaches it

    def _install(self, needs):
        wheels, pins = FOLDER / "wheels", FOLDER / "constraints.txt"
        pins.write_text(_pins())
        subprocess.run([*_PIP, "wheel", "-c", pins, "--no-deps", "-w", wheels, "chess"], check=True)  # it has no wheel
        install = ["install", *_FOR_WINDOWS, "-c", pins, "--find-links", wheels, "--target", self._site]
        subprocess.run([*_PIP, *install, *needs], check=True)
        for name, (old, new) in _MENDS.items():
            source = (self._site / name).read_text("utf-8")
            assert old in source, name
            (self._site / name).write_text(source.replace(old, new), "utf-8")

    def _install_project(self):
        shutil.rmtree(self._project, ignore_errors=True)
        subprocess.run([*_PIP, "install", "--no-deps", "--no-compile", "--target", self._project, ROOT], check=True)


def _needs():
    """pip judges markers by the system that it runs on, so they are judged here. click wants colorama on Windows."""
    listed = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
    wanted = [each for each in listed if each.marker is None or each.marker.evaluate({"sys_platform": "win32"})]
    return [*(f"{each.name}{each.specifier}" for each in wanted), "colorama", _OLD_CRYPTOGRAPHY]


def _pins():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith("cryptography="))


if __name__ == "__main__":
    with Rig() as rig:
        sys.exit(subprocess.run(rig.python(*sys.argv[1:]), env=rig.environment).returncode)
