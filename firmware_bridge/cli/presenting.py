"""What a running hall prints: JSON lines, plain lines or the terminal display. No output can hold up the loop."""

import asyncio
import os
import select
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Self

from firmware_bridge import wording
from firmware_bridge.cli.lines import harmless, json_line, text_line
from firmware_bridge.hall import Hall, Shown
from firmware_bridge.model.records import Finding
from firmware_bridge.station.threads import Spool
from firmware_bridge.wording.language import Language, translations
from firmware_bridge.wording.troubles import trouble_gettext

WAITING_LINES = 50_000
"""What a blocked reader may fall behind by: some 15 MB, or half a minute of a full hall."""
_WAITING_MESSAGES = 2000
_FINDINGS_KEPT = 10_000
_PATIENCE_S = 1.0
_ATOMIC_BYTES = 4096
"""A pipe takes this much whole, so that even `kill -9` leaves no half line."""
_STDOUT, _STDERR = 1, 2

Report = Callable[[str], None]


def write_lines(descriptor: int, lines: list[bytes]) -> None:
    """Straight to the descriptor: a thread that is blocked inside `sys.stdout` would hang the interpreter's exit."""
    chunk = b""
    for line in lines:
        if len(chunk) + len(line) > _ATOMIC_BYTES:
            _write_all(descriptor, chunk)
            chunk = b""
        chunk += line
    _write_all(descriptor, chunk)


def _write_all(descriptor: int, data: bytes) -> None:
    write = _writer(descriptor)
    while data:
        try:
            data = data[write(data) :]
        except BlockingIOError:  # whoever shares the descriptor has made it non-blocking
            select.select([], [descriptor], [])


@cache
def _writer(descriptor: int) -> Callable[[bytes], int]:
    """A Windows console reads plain bytes in its own code page. Python's raw file for it takes UTF-8 instead."""
    if sys.platform == "win32" and os.isatty(descriptor):
        return open(descriptor, "wb", buffering=0, closefd=False).write
    return partial(os.write, descriptor)


def at_terminal() -> bool:
    """Whether standard output is a terminal that can show the display, with this process in its foreground."""
    if not os.isatty(_STDOUT) or os.environ.get("TERM") == "dumb":
        return False
    try:
        return sys.platform == "win32" or os.tcgetpgrp(_STDOUT) == os.getpgrp()
    except OSError:  # a terminal, but not the one that controls us
        return True


class Screen:
    """Standard output and standard error for the life of a hall. Leaving the `with` block writes what is left."""

    def __init__(self, as_json: bool, language: Language) -> None:
        self.interactive = not as_json and at_terminal()
        self._as_json = as_json
        self._language = language
        self._out: Spool[bytes] = Spool("stdout", partial(write_lines, _STDOUT), WAITING_LINES)
        self._err: Spool[bytes] = Spool("stderr", partial(write_lines, _STDERR), _WAITING_MESSAGES)
        self._announcements = [""]
        self._display_says: Report | None = None
        self._report: Report = self.warn
        self._findings_printed: dict[str, bool] = {}
        self._shed_told = 0
        self._blocked = self._closed = False
        # A catalogue takes long enough to load to count as a stall, so none is left for its first use.
        self._ = trouble_gettext("station", language)
        translations("lines", language)
        translations("journal", language)
        wording.title("link", language)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        unwritten = self._out.close(_PATIENCE_S) + self._out.shed - self._shed_told
        if unwritten:
            self.warn(self._dropped(unwritten))
        self._err.close(_PATIENCE_S)

    def announce(self, text: str) -> None:
        """Something to keep in sight, such as a feed's address."""
        self._announcements.append(text)
        self._print_announcement(text)

    def headline(self, text: str) -> None:
        """The first announcement, in place of the last headline."""
        self._announcements[0] = text
        self._print_announcement(text)

    def _print_announcement(self, text: str) -> None:
        if self._display_says is None:
            (self._err if self._as_json else self._out).put(_encoded(text))

    def warn(self, sentence: str) -> None:
        if self._display_says is None:
            self._err.put(_encoded(f"firmware-bridge: {harmless(sentence)}"))
        else:
            self._display_says(sentence)

    def follow(self, hall: Hall, report: Report | None = None) -> None:
        """Print the hall's records from now on. `report` hears of lines that could not be printed."""
        self._report = report or self.warn
        if not self.interactive:
            hall.subscribe(self._print)

    @asynccontextmanager
    async def display(self, hall: Hall, stop: asyncio.Event) -> AsyncIterator[None]:
        """Show the terminal display, if there is a terminal. Its quit key sets `stop`."""
        if not self.interactive:
            yield
            return
        from firmware_bridge.displays.terminal import TerminalDisplay

        await asyncio.to_thread(
            self._out.close, _PATIENCE_S
        )  # announcements stay behind the display, to scroll back to
        write = partial(write_lines, _STDOUT)
        async with TerminalDisplay(hall, self._language, self._announcements, write, stop.set) as display:
            self._display_says = display.say
            try:
                yield
            finally:
                self._display_says = None

    def _print(self, batch: Sequence[Shown]) -> None:
        out, shed = self._out, self._out.shed
        for shown in batch:
            line = json_line(shown.record, shown.recorded) if self._as_json else self._plain(shown)
            if line:
                out.put(line)
        if out.failure is not None and not self._closed:
            self._closed = True
            self._report(self._("Standard output is closed. Refereeing goes on. `log` prints every line."))
        elif out.shed > shed and not self._blocked:
            self._blocked = True
            self._report(self._("Standard output is blocked, so lines are dropped. `log` prints them all."))
        elif self._blocked and out.waiting < WAITING_LINES // 2:
            self._report(self._dropped(out.shed - self._shed_told))
            self._blocked, self._shed_told = False, out.shed

    def _plain(self, shown: Shown) -> bytes | None:
        record = shown.record
        again = False
        if isinstance(record, Finding):
            again = self._findings_printed.pop(record.id, False)
            self._findings_printed[record.id] = True
            if len(self._findings_printed) > _FINDINGS_KEPT:
                del self._findings_printed[next(iter(self._findings_printed))]
        text = text_line(record, self._language, shown.recorded, again=again)
        mark = "!" if isinstance(record, Finding) and record.alert and record.active else " "
        return None if text is None else _encoded(f"{time.strftime('%H:%M:%S')} {mark} {text}")

    def _dropped(self, count: int) -> str:
        return self._("Lines dropped from standard output: {count}. `log` prints them all.").format(count=count)


def _encoded(text: str) -> bytes:
    return f"{text}\n".encode(_encoding(), "replace")


def printable(text: str) -> bool:
    """Whether standard output has all of its characters. A QR code of question marks is of no use."""
    return text.encode(_encoding(), "ignore").decode(_encoding()) == text


def _encoding() -> str:
    return getattr(sys.stdout, "encoding", None) or "utf-8"
