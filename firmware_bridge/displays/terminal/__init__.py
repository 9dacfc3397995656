"""The arbiter's terminal. The loop only takes snapshots; a thread draws them, and a frozen terminal skips frames."""

import asyncio
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Self

from firmware_bridge.displays.terminal.controls import Controls
from firmware_bridge.displays.terminal.drawing import Painter
from firmware_bridge.displays.terminal.keyboard import keyboard, keys_in
from firmware_bridge.displays.terminal.view import Overview, TerminalView
from firmware_bridge.hall import Hall, Shown
from firmware_bridge.model.records import Claim, Finding, Game, Ruled
from firmware_bridge.station.notices import describe
from firmware_bridge.station.threads import Spool
from firmware_bridge.wording.language import Language

_FRAME_S = 0.1
_IDLE_FRAME_S = 0.5
_PATIENCE_S = 1.0
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
"""The alternate screen, with no cursor and no wrapping; and back."""


class TerminalDisplay:
    """Takes the terminal over inside `async with`. `write` may block."""

    def __init__(
        self,
        hall: Hall,
        language: Language,
        announcements: Sequence[str],
        write: Callable[[list[bytes]], None],
        quit: Callable[[], None],
    ) -> None:
        self._hall = hall
        self._announcements = announcements
        self._write = write
        self._overview = Overview(hall)
        self._controls = Controls(hall, self._overview, language, quit)
        self._painter = Painter(language)
        self._changed = asyncio.Event()
        self._rows: list[str] = []
        self._size = (0, 0)

    async def __aenter__(self) -> Self:
        self._frames: Spool[TerminalView | str] = Spool("terminal", self._draw, limit=4)
        self._exit = ExitStack()
        self._exit.callback(self._hall.subscribe(self._notice))
        self._exit.enter_context(keyboard(self._on_typed))
        self._frames.put(_ENTER)  # only now does a Windows console take escape sequences
        self._exit.callback(asyncio.create_task(self._refresh()).cancel)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._exit.close()
        self._frames.put(_LEAVE)
        await asyncio.to_thread(self._frames.close, _PATIENCE_S)

    def say(self, sentence: str) -> None:
        """Show a sentence for a few seconds, unless it is among the hall's troubles, which are on show already."""
        if sentence not in self._hall.troubles():
            self._controls.say(sentence)

    def _notice(self, batch: Sequence[Shown]) -> None:
        for shown in batch:
            record = shown.record
            if isinstance(record, Finding | Claim | Ruled | Game):
                self._overview.stale.add(record.board)
                self._changed.set()
            elif record.board == self._controls.chosen:
                self._changed.set()

    def _on_typed(self, typed: str) -> None:
        for key in keys_in(typed):
            self._controls.press(key)
        self._changed.set()

    async def _refresh(self) -> None:
        drawn = None
        while True:
            self._changed.clear()
            if not self._frames.waiting:
                view = self._controls.look(self._announcements, _terminal_size())
                if view != drawn:
                    self._frames.put(drawn := view)
            await asyncio.sleep(_FRAME_S)
            with suppress(TimeoutError):
                async with asyncio.timeout(_IDLE_FRAME_S - _FRAME_S):
                    await self._changed.wait()

    def _draw(self, frames: list[TerminalView | str]) -> None:
        text = "".join(frame if isinstance(frame, str) else self._changes(frame) for frame in frames)
        self._write([text.encode(sys.stdout.encoding or "utf-8", "replace")])

    def _changes(self, view: TerminalView) -> str:
        """Only the rows that differ from those on the screen, which matters on a slow line."""
        try:
            rows = self._painter.paint(view)
        except Exception as error:  # a frozen picture would look like a quiet hall
            rows = [f"\x1b[2JThe display failed ({describe(error)}). Refereeing goes on."]
        before = self._rows if view.size == self._size and len(rows) == len(self._rows) else []
        self._rows, self._size = rows, view.size
        return "".join(f"\x1b[{n + 1};1H{row}" for n, row in enumerate(rows) if not before or row != before[n])


def _terminal_size() -> tuple[int, int]:
    """The terminal's own word comes before COLUMNS and LINES, which do not follow a resize."""
    with suppress(OSError, ValueError):
        columns, lines = os.get_terminal_size(sys.stdout.fileno())
        if columns and lines:
            return columns, lines
    columns, lines = shutil.get_terminal_size()
    return columns, lines
