"""The one interface behind which every attached display stands, and what keeps them all up to date."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from firmware_bridge.hall import Hall, Shown
from firmware_bridge.model.records import Clock, Touch


class Display(ABC):
    """Used on the loop that referees, so neither method may wait for a device."""

    @abstractmethod
    def refresh(self, changed: Collection[str]) -> None:
        """Look again at these boards of the hall."""

    @abstractmethod
    def close(self) -> None:
        """Show nothing more. A stale prompt would be worse than none."""


@contextmanager
def attached(hall: Hall, displays: Sequence[Display]) -> Iterator[None]:
    """Keep the displays showing the hall, and close them afterwards."""
    loop = asyncio.get_running_loop()
    changed = set(hall.boards)

    def refresh() -> None:
        boards = frozenset(changed)
        changed.clear()
        for display in displays:
            display.refresh(boards)

    def note(shown: Sequence[Shown]) -> None:
        was_idle = not changed
        changed.update(each.record.board for each in shown if not isinstance(each.record, Touch | Clock))
        if changed and was_idle:  # after every other subscriber has had the alert
            loop.call_soon(refresh)

    with ExitStack() as stack:
        for display in displays:
            stack.enter_context(closing(display))
        stack.callback(changed.clear)  # so that a refresh still queued lights nothing again
        stack.callback(hall.subscribe(note))
        refresh()
        yield
