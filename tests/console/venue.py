"""A console on emulated boards for tests that have no loop of their own, and a browser to look at it."""

import asyncio
import contextlib
import inspect
import json
import re
import shutil
import subprocess
import tempfile
import threading
import urllib.request
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from firmware_bridge.console.address import Address, join_link
from firmware_bridge.console.server import Listening, serve
from firmware_bridge.feeds.pusher import PushSettings
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests import support
from tests.floor import Floor
from tests.hands import Hands
from tests.support import COMMAND, DEADLINE_S, DEAF_PORT, NO_LICHESS

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_NO_CALLS = {"network.proxy.type": 1, "network.proxy.failover_direct": False, "network.proxy.allow_bypass": False} | {
    f"network.proxy.{scheme}{part}": value
    for scheme in ("http", "ssl")
    for part, value in [("", "127.0.0.1"), ("_port", DEAF_PORT)]
}
_downloads = tempfile.TemporaryDirectory(prefix="firmware-bridge-downloads-")
expect.set_options(timeout=DEADLINE_S * 1000)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        options = {"executable_path": path, "args": [*_OFFLINE, "--disable-gpu"], "downloads_path": _downloads.name}
        with playwright.chromium.launch(**options) as browser:
            yield browser


@contextlib.contextmanager
def firefox():
    """The system's own, through WebDriver BiDi. Its calls home go to a proxy that refuses them."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    options = {"executable_path": path, "firefox_user_prefs": _NO_CALLS, "downloads_path": _downloads.name}
    with sync_playwright() as playwright, playwright.firefox.launch(channel="moz-firefox", **options) as browser:
        yield browser


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def download(page, name):
    """Press the button and give the file's text. Firefox tells Playwright nothing of it, so the folder is watched."""
    folder = Path(_downloads.name)
    before = set(folder.iterdir())
    press(page, name)

    def finished():
        new = set(folder.iterdir()) - before
        return not any(each.suffix in (".part", ".crdownload") for each in new) and new and new.pop().read_text()

    return wait_for(finished)


def sign(page, name, label="Your name"):
    page.get_by_placeholder(label).fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_placeholder(label)).to_have_count(0)


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def wait_for(condition):
    return support.wait_for(condition, pause_s=0.06)  # within the rate limit


class Blocking:
    """Stands for an object that lives on another thread's loop. Its methods run there, and return when done."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def __getattr__(self, name):
        member = getattr(self._target, name)

        async def call(*arguments, **options):
            outcome = member(*arguments, **options)
            return await outcome if inspect.isawaitable(outcome) else outcome

        def blocking(*arguments, **options):
            return asyncio.run_coroutine_threadsafe(call(*arguments, **options), self._loop).result()

        return blocking if callable(member) else member


class Venue:
    """What both kinds share. `hands` are by board name, and their methods block. `stop` and `start` make a restart."""

    def __init__(self, folder, loop, hands):
        self.data = folder / "data"
        self.hands = {name: Blocking(each, loop) for name, each in hands.items()}
        self.link = self._token = None
        self._address = "127.0.0.1:0"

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


class SimulatedVenue(Venue):
    """A station and its console in this process.

    The methods of `floor` and `cables` block, as those of `hands` do.
    """

    def __init__(self, folder, loop, floor, settings, lichess):
        super().__init__(folder, loop, floor.hands)
        self.floor = Blocking(floor, loop)
        self.cables = {name: Blocking(each, loop) for name, each in floor.cables.items()}
        self.station = None
        self._pushing = PushSettings(lichess)
        self._open_station = lambda: floor.station(self.data, settings)
        self._running = Blocking(contextlib.AsyncExitStack(), loop)

    def start(self):
        self.station = self._running.enter_async_context(self._open_station())
        serving = serve(self.station, Listening(Address.parse(self._address)), self._pushing)
        console = self._running.enter_async_context(serving)
        self._token = console.credentials.issue("link")[1]
        self.link, self._address = join_link(console.url, self._token), console.url.removeprefix("http://")

    def stop(self):
        self._running.aclose()


class RunVenue(Venue):
    """The real `run` in a process of its own, on pseudo-terminals and in real time."""

    def __init__(self, folder, loop, ports, options):
        super().__init__(folder, loop, {str(number): Hands(port) for number, port in enumerate(ports, 1)})
        self.process = None
        self._options = [*(f"--board=dgt:{port.path}" for port in ports), *options]
        self._output = folder / "output.txt"

    def start(self):
        with self._output.open("w") as output:
            command = [*COMMAND, "run", *self._options, "--data", self.data, "--console", self._address]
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


@contextlib.contextmanager
def _loop_on_a_thread():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@contextlib.contextmanager
def _started(venue):
    try:
        venue.start()
        yield venue
    finally:
        venue.stop()


@contextlib.contextmanager
def open_venue(folder, boards, settings=None, lichess=NO_LICHESS):
    with _loop_on_a_thread() as loop, _started(SimulatedVenue(folder, loop, Floor(boards), settings, lichess)) as venue:
        yield venue


@contextlib.contextmanager
def open_run(folder, boards, *options):
    with _loop_on_a_thread() as loop, PtyHost() as host:
        ports = [host.serve(DgtEmulator(serial=str(10001 + number))) for number in range(boards)]
        with _started(RunVenue(folder, loop, ports, options)) as venue:
            yield venue
