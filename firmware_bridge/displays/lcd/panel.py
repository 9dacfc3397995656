"""One LCD's port, served by a thread of its own, so that a stalled or unplugged display holds nothing up."""

import threading
import time
from collections.abc import Callable, Sequence

from firmware_bridge.displays.lcd import codec
from firmware_bridge.displays.lcd.codec import Page
from firmware_bridge.displays.lcd.spec import LcdSpec
from firmware_bridge_drivers.transports import Link, LinkError

PAGE_S = 2.5
"""A lone page is drawn again at this pace too, which mends a display that lost power behind a live adapter."""
RETRY_S = 1.0
REFUSED_RETRY_S = 5.0
STALL_S = 5.0
_FULL_PORT_WAIT_S = 0.05


class Panel:
    """Only the newest pages are kept, so nothing queues. `report` gets each new trouble, and None once it is over."""

    def __init__(self, spec: LcdSpec, connect: Callable[[], Link], report: Callable[[LinkError | None], None]) -> None:
        self._spec = spec
        self._connect = connect
        self._report = report
        self._pages: Sequence[Page] = [()]
        self._changed = threading.Event()
        self._closed = threading.Event()
        self._trouble: str | None = None
        self._thread = threading.Thread(target=self._serve, name=f"lcd {spec.port}", daemon=True)
        self._thread.start()

    def show(self, pages: Sequence[Page]) -> None:
        """Show these in turn, starting with the first."""
        if pages != self._pages:
            self._pages = pages
            self._changed.set()

    def close(self) -> None:
        self._closed.set()
        self._changed.set()

    def join(self, timeout_s: float) -> None:
        """Wait for a closed panel to be wiped."""
        self._thread.join(timeout_s)

    def _serve(self) -> None:
        while not self._closed.is_set():
            try:
                with self._connect() as link:
                    self._keep_drawn(link)
            except LinkError as error:
                self._note(error)
                self._closed.wait(RETRY_S if error.cause in ("missing", "lost") else REFUSED_RETRY_S)

    def _keep_drawn(self, link: Link) -> None:
        self._write(link, codec.set_up(self._spec.size, self._spec.adafruit))
        self._note(None)
        turn = 0
        while True:
            self._changed.clear()
            if self._closed.is_set():
                break
            pages = self._pages
            self._write(link, codec.draw(pages[turn % len(pages)], self._spec.size))
            turn = 0 if self._changed.wait(PAGE_S) else turn + 1
        self._write(link, codec.command(codec.CLEAR))

    def _write(self, link: Link, data: bytes) -> None:
        """All of it: half a command would swallow the start of the next."""
        link.read()  # a pulled cable shows sooner in a read
        deadline = time.monotonic() + STALL_S
        while data := data[link.write(data) :]:
            if time.monotonic() > deadline or self._closed.wait(_FULL_PORT_WAIT_S):
                raise LinkError("lost", f"{self._spec.port}: the display takes no more text; check the cable")

    def _note(self, error: LinkError | None) -> None:
        trouble = None if error is None else str(error)
        if trouble != self._trouble and not self._closed.is_set():
            self._trouble = trouble
            self._report(error)
