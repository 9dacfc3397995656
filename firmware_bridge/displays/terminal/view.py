"""What the terminal shows, taken from the hall as immutable values, so that it can be drawn on another thread."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from firmware_bridge.hall import Hall
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Pairing
from firmware_bridge.model.records import Claim, Clock, Duty, Finding, Move, Result, State, Touch

_MOVES_SHOWN = 8
_ALERTS_SHOWN = 40
_NEIGHBOURS = 200
_LINK_KINDS = ("link", "sensor-fault")


@dataclass(frozen=True, slots=True)
class TerminalAlert:
    finding: Finding
    claim: Claim | None
    taken: bool
    since: float

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        """Lowest first. Link trouble never buries an offence, and the newest comes first: its claim is still open."""
        return self.taken, self.finding.kind in _LINK_KINDS, -self.since


@dataclass(frozen=True, slots=True)
class BoardView:
    name: str
    state: State | None
    placement: str | None
    fen: str | None
    moves: tuple[Move, ...]
    in_hand: tuple[Touch, ...]
    duty: Duty | None
    clock: tuple[int, int] | None
    """Whole seconds left to White and Black."""
    result: Result | None
    pairing: Pairing | None
    link_trouble: Finding | None
    alert: TerminalAlert | None


@dataclass(frozen=True, slots=True)
class Tile:
    name: str
    linked: bool
    alerted: bool


@dataclass(frozen=True, slots=True)
class TerminalView:
    board: BoardView | None
    boards: int
    linked: int
    alert_count: int
    alerts: tuple[tuple[TerminalAlert, int], ...]
    """The most urgent, each with its age in seconds."""
    tiles: tuple[Tile, ...]
    """The chosen board and its neighbours."""
    troubles: tuple[str, ...]
    announcements: tuple[str, ...]
    prompt: str
    help: bool
    size: tuple[int, int]


class Overview:
    """The hall's names in order and its open alerts, kept up without looking at boards that have not changed."""

    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._names: list[str] = []
        self._alerts: dict[str, list[TerminalAlert]] = {}
        self.stale = set(hall.boards)
        """Boards whose alerts may have changed."""

    @property
    def names(self) -> list[str]:
        if len(self._names) != len(self._hall.boards):
            self._names = sorted(self._hall.boards, key=_natural)
        return self._names

    def alerts(self, board: str | None = None) -> list[TerminalAlert]:
        """One board's or all, the most urgent first."""
        while self.stale:
            name = self.stale.pop()
            self._alerts.pop(name, None)
            if alerts := _open_alerts(self._hall.boards[name]):
                self._alerts[name] = alerts
        groups: Iterable[list[TerminalAlert]] = (
            self._alerts.values() if board is None else [self._alerts.get(board, [])]
        )
        return sorted((alert for group in groups for alert in group), key=lambda alert: alert.urgency)

    def view(
        self, chosen: str | None, announcements: Iterable[str], prompt: str, help: bool, size: tuple[int, int]
    ) -> TerminalView:
        boards, names, alerts = self._hall.boards, self.names, self.alerts()
        now = self._hall.now_ms() / 1000
        first = max(0, names.index(chosen) - _NEIGHBOURS) if chosen else 0
        return TerminalView(
            board=_board_view(boards[chosen], self.alerts(chosen), now) if chosen else None,
            boards=len(names),
            linked=sum(map(_linked, boards.values())),
            alert_count=len(alerts),
            alerts=tuple((alert, max(0, int(now - alert.since))) for alert in alerts[:_ALERTS_SHOWN]),
            tiles=tuple(
                Tile(name, _linked(boards[name]), name in self._alerts)
                for name in names[first : first + 2 * _NEIGHBOURS]
            ),
            troubles=tuple(self._hall.troubles()),
            announcements=tuple(filter(None, announcements)),
            prompt=prompt,
            help=help,
            size=size,
        )


def _natural(name: str) -> list[tuple[int, str]]:
    return [(len(part), part) if part.isdigit() else (0, part) for part in re.split(r"(\d+)", name)]


def _linked(ledger: BoardLedger) -> bool:
    return ledger.state is not None and ledger.state.linked


def _open_alerts(ledger: BoardLedger) -> list[TerminalAlert]:
    game = ledger.game
    taken = {each.finding for each in game.standing_rulings() if each.action == "acknowledge"}
    return [
        TerminalAlert(each, game.claims.get(each.id), each.id in taken, game.alerted.get(each.id, each.t))
        for each in game.open_alerts()
    ]


def _board_view(ledger: BoardLedger, alerts: list[TerminalAlert], now: float) -> BoardView:
    game = ledger.game
    troubles = [each for each in game.findings.values() if each.kind in _LINK_KINDS and each.active]
    return BoardView(
        name=ledger.name,
        state=ledger.state,
        placement=ledger.placement,
        fen=game.fen,
        moves=tuple(game.moves[-_MOVES_SHOWN:]),
        in_hand=tuple(ledger.in_hand.values()),
        duty=game.duty,
        clock=_times_left(ledger.clock, now),
        result=game.result,
        pairing=game.pairing,
        link_trouble=troubles[-1] if troubles else None,
        alert=alerts[0] if alerts else None,
    )


def _times_left(clock: Clock | None, now: float) -> tuple[int, int] | None:
    if clock is None or clock.white is None or clock.black is None:
        return None
    white = clock.white - (now - clock.t if clock.running == "white" else 0)
    black = clock.black - (now - clock.t if clock.running == "black" else 0)
    return max(0, int(white)), max(0, int(black))
