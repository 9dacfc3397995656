"""The real `run` in a process of its own, on emulated boards, and Chromium to look at it."""

import contextlib
import json
import re
import shutil
import subprocess
import time
import urllib.request

from playwright.sync_api import sync_playwright

from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.console.hands import Hands
from tests.support import COMMAND

DEADLINE_S = 60
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        with playwright.chromium.launch(executable_path=path, args=[*_OFFLINE, "--disable-gpu"]) as browser:
            yield browser


def wait_for(condition):
    deadline = time.monotonic() + DEADLINE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.06)  # within the rate limit
    return value


class Venue:
    def __init__(self, folder, ports):
        self.data = folder / "data"
        self.hands = {str(number): Hands(port) for number, port in enumerate(ports, 1)}
        self.process = None
        self._output = folder / "output.txt"
        self._address = "127.0.0.1:0"

    def start(self):
        boards = [f"--board=dgt:{hands.port.path}" for hands in self.hands.values()]
        with self._output.open("w") as output:
            command = [*COMMAND, "run", *boards, "--data", self.data, "--console", self._address]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

        def announced():
            assert self.process.poll() is None, self._output.read_text()
            return re.search(r"Console: (http://(\S+)/#join=(\S+))\n", self._output.read_text())

        self.link, self._address, self._token = wait_for(announced).groups()
        wait_for(lambda: sum(each["phase"] == "playing" for each in self.boards()) == len(self.hands))

    def stop(self):
        self.process.terminate()
        self.process.wait(DEADLINE_S)
        assert "Traceback" not in self._output.read_text(), self._output.read_text()

    def api(self, method, path, body=None):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self._token}"}
        request = urllib.request.Request(f"http://{self._address}/api/v1/{path}", data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    def boards(self):
        return sorted(self.api("GET", "hall")["boards"], key=lambda each: int(each["board"]))

    def start_round(self, section, pairs, first_board=1):
        """Seat pairs of names at tables 1, 2, ..., on consecutive boards."""
        rows = "".join(f'{table},"{white}","{black}"\n' for table, (white, black) in enumerate(pairs, 1))
        tables = {str(table + 1): str(first_board + table) for table in range(len(pairs))}
        self.api("PUT", "sections", {"section": section})
        self.api("PUT", "tables", {"section": section, "tables": tables})
        self.api("POST", f"pairings?section={section}&round=1", f"board,white,black\n{rows}".encode())
        self.api("POST", "rounds", {"section": section, "round": "1"})


@contextlib.contextmanager
def open_venue(folder, boards):
    with PtyHost() as host:
        venue = Venue(folder, [host.serve(DgtEmulator(serial=str(10001 + number))) for number in range(boards)])
        try:
            venue.start()
            yield venue
        finally:
            venue.stop()
