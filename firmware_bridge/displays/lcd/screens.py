"""What an LCD shows: at a table, what the players may see; at the arbiter's desk, every open alert."""

import textwrap
from collections.abc import Collection, Iterable
from itertools import islice

from firmware_bridge import wording
from firmware_bridge.displays import phrases
from firmware_bridge.displays.attached import Display
from firmware_bridge.displays.audience import obligation_of, players_view
from firmware_bridge.displays.lcd.codec import Page, Size
from firmware_bridge.displays.lcd.panel import Panel
from firmware_bridge.hall import Hall
from firmware_bridge.model.records import Finding
from firmware_bridge.wording.language import Language, translations

MOST_PAGES = 99
LONGEST_TEXT = 1000


class _Screen(Display):
    def __init__(self, hall: Hall, panel: Panel, size: Size, language: Language) -> None:
        self._hall = hall
        self._panel = panel
        self._size = size
        self._language = language

    def close(self) -> None:
        self._panel.close()


class TableScreen(_Screen):
    def __init__(self, hall: Hall, panel: Panel, size: Size, language: Language, board: str) -> None:
        super().__init__(hall, panel, size, language)
        self._board = board
        self._table: tuple[str, str] | None = None
        self._draw()

    def refresh(self, changed: Collection[str]) -> None:
        """When its board is freed and another takes that table's pairing, it stays with the table."""
        if table := self._table_of(self._board):
            self._table = table
        elif self._table:
            suspects = self._hall.boards if self._board in changed else changed
            if successor := next((name for name in suspects if self._table_of(name) == self._table), None):
                self._board, changed = successor, [successor]
        if self._board in changed:
            self._draw()

    def _table_of(self, name: str) -> tuple[str, str] | None:
        board = self._hall.boards.get(name)
        pairing = board.paired.pairing if board and board.paired else None
        return (pairing.section, pairing.table) if pairing else None

    def _draw(self) -> None:
        _ = translations(phrases.DOMAIN, self._language).gettext
        name, board = phrases.board_name(self._board, self._language), self._hall.boards.get(self._board)
        said = [name, _("Not found yet")] if board is None else phrases.for_players(players_view(board), self._language)
        self._panel.show(_paginate(said or [name], self._size))


class ArbiterScreen(_Screen):
    """A page an alert, the newest first."""

    def __init__(self, hall: Hall, panel: Panel, size: Size, language: Language) -> None:
        super().__init__(hall, panel, size, language)
        self._alerts: dict[str, list[tuple[float, Finding]]] = {}
        self._draw()

    def refresh(self, changed: Collection[str]) -> None:
        before = dict(self._alerts)
        for name in changed:
            game = self._hall.boards[name].game
            self._alerts[name] = [(game.alerted[each.id], each) for each in game.open_alerts()]
            if not self._alerts[name]:
                del self._alerts[name]
        if self._alerts != before:
            self._draw()

    def _draw(self) -> None:
        _ = translations(phrases.DOMAIN, self._language).gettext
        alerts = sorted((each for board in self._alerts.values() for each in board), key=lambda each: -each[0])
        pages = [
            self._page(alert, f"{number}/{len(alerts)}" if len(alerts) > 1 else "")
            for number, (_since, alert) in enumerate(alerts[:MOST_PAGES], 1)
        ]
        self._panel.show(pages or _paginate([_("No alerts")], self._size))

    def _page(self, alert: Finding, count: str) -> Page:
        language, (columns, rows) = self._language, self._size
        room = columns - len(count) - bool(count)
        name = phrases.fold(phrases.board_name(alert.board, language))
        if len(name) > room:  # serial numbers and sockets differ at their ends
            name = phrases.fold(alert.board)[-room:]
        obligation = obligation_of(alert)
        details = [
            wording.title(alert.kind, language),
            f"{wording.color_name(alert.player, language) if alert.player else ''} {alert.article or ''}",
            phrases.order(obligation, language) if obligation else "",
        ]
        return (name.ljust(columns - len(count)) + count, *islice(filter(None, map(phrases.fold, details)), rows - 1))


def _paginate(paragraphs: Iterable[str], size: Size) -> list[Page]:
    rows = [row for each in paragraphs for row in textwrap.wrap(phrases.fold(each[:LONGEST_TEXT]), size.columns)]
    return [tuple(rows[first : first + size.rows]) for first in range(0, len(rows), size.rows)] or [()]
