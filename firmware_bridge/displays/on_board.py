"""The displays that a board brings with it: its LEDs and its clock. Both are reached through the board's driver."""

import asyncio
import textwrap
from abc import abstractmethod
from collections.abc import Collection
from typing import Generic, TypeVar

import chess

from firmware_bridge import wording
from firmware_bridge.displays import phrases
from firmware_bridge.displays.attached import Display
from firmware_bridge.displays.audience import players_view
from firmware_bridge.hall import Hall
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.records import State
from firmware_bridge.wording.language import Language
from firmware_bridge_drivers.driver import Light, ShowText

CLOCK_WIDTH = 8
PAGE_S = 1.5
MOST_PAGES = 8
LEAST_PAGES = 3
"""Text hides the times, so it stands for 4.5 to 12 s and no longer."""

Content = TypeVar("Content")


class _OnBoard(Display, Generic[Content]):
    """Sends a board what it should show whenever that changes, and again once a lost link is back."""

    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._shown: dict[str, Content] = {}
        self._out_of_reach: set[str] = set()

    @abstractmethod
    def _content(self, board: BoardLedger, state: State) -> Content | None: ...

    @abstractmethod
    def _send(self, name: str, content: Content | None) -> None: ...

    def refresh(self, changed: Collection[str]) -> None:
        for name in changed:
            board = self._hall.boards[name]
            if board.state is None or not board.state.linked:
                if name in self._shown:
                    self._out_of_reach.add(name)
                continue
            content = self._content(board, board.state)
            if content != self._shown.get(name) or name in self._out_of_reach:
                self._out_of_reach.discard(name)
                self._shown.pop(name, None)
                if content is not None:
                    self._shown[name] = content
                self._send(name, content)

    def close(self) -> None:
        while self._shown:
            self._send(self._shown.popitem()[0], None)


class Lights(_OnBoard[int]):
    """Lights the piece that must move, or must be taken."""

    def _content(self, board: BoardLedger, state: State) -> int | None:
        obligation = players_view(board).obligation if state.capabilities.leds else None
        if obligation is None:
            return None
        square = chess.parse_square(obligation.square)
        return 63 - square if state.flipped else square

    def _send(self, name: str, content: int | None) -> None:
        self._hall.show(name, Light(frozenset(() if content is None else (content,))))


class ClockText(_OnBoard[tuple[str, str]]):
    """Puts a few words on the clock, page by page, then gives it back to the times."""

    def __init__(self, hall: Hall, language: Language) -> None:
        super().__init__(hall)
        self._language = language
        self._turning: dict[str, asyncio.TimerHandle] = {}

    def _content(self, board: BoardLedger, state: State) -> tuple[str, str] | None:
        """The text, and its occasion: the same words for a new reason are shown anew."""
        if not state.capabilities.clock_text:
            return None
        view = players_view(board)
        occasion = "/".join(each.id for each in (view.ruling, view.alert) if each)
        if view.obligation and not (view.ruling and view.ruling.action == "message"):
            return phrases.order(view.obligation, self._language), occasion
        if view.ruling:
            return phrases.ruling_heading(view.ruling, self._language), occasion
        return (wording.title(view.alert.kind, self._language), occasion) if view.alert else None

    def _send(self, name: str, content: tuple[str, str] | None) -> None:
        pages = textwrap.wrap(phrases.fold(content[0]), CLOCK_WIDTH)[:MOST_PAGES] if content else []
        self._turn(name, pages * (LEAST_PAGES if len(pages) < LEAST_PAGES else 1))

    def _turn(self, name: str, pages: list[str]) -> None:
        if timer := self._turning.pop(name, None):
            timer.cancel()
        self._hall.show(name, ShowText(pages[0] if pages else None))
        if pages:
            self._turning[name] = asyncio.get_running_loop().call_later(PAGE_S, self._turn, name, pages[1:])
