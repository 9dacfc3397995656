"""Writes the referee's records, and knows the board's state, its settings and its pairing from them."""

from dataclasses import dataclass, field
from typing import Any

import chess
from msgspec.structs import asdict, replace

from firmware_bridge import wording
from firmware_bridge.laws.editions import cite
from firmware_bridge.model.inputs import Color, Regime
from firmware_bridge.model.ledger import BoardLedger
from firmware_bridge.model.records import Evidence, Finding, InForce, Limit, Record, State, Touch, Values
from firmware_bridge.model.settings import Confidence, Kind, Settings
from firmware_bridge.touches.log import Motion, TouchLog
from firmware_bridge.touches.sensors import NEVER, Sensors
from firmware_bridge.version import __version__
from firmware_bridge_drivers.placement import to_placement, to_squares

COLORS: tuple[Color, Color] = ("black", "white")
"""Indexed by a python-chess colour."""
_NOT_THE_PLAYERS = frozenset({"link", "sensor-fault", "call"})


@dataclass(slots=True)
class Draft:
    """A finding before it has an id, an edition's article number and a message."""

    kind: Kind
    key: str
    values: Values = field(default_factory=dict)
    article: str | None = None
    player: chess.Color | None = None
    alert: bool = False
    confidence: Confidence = "certain"
    ply: int | None = None
    """By default the move to come."""
    permitted: list[chess.Move] = field(default_factory=list)
    touches: tuple[Evidence, ...] = ()
    limits: tuple[Limit, ...] = ()


class Clerk:
    def __init__(self, ledger: BoardLedger, settings: Settings, now_ms: int) -> None:
        self.ledger = ledger
        self.now_ms = now_ms
        self.records: list[Record] = []
        """Written, and not yet handed to the caller."""
        self.state = ledger.state or State(*self.head(), phase="waiting", linked=False, placement=None)
        self.in_force = ledger.in_force or self._derive(settings, Regime(), __version__)
        self.limits = self.in_force.settings.thresholds_for(self.in_force.play)
        self.sensors = Sensors(self.limits)
        if (placement := ledger.placement) is not None:
            self.sensors.reset(to_squares(placement), now_ms)
        self.last_offence_ply = max((each.ply for each in ledger.game.findings.values()), default=0)
        """No finding that is still active lies beyond this ply, which spares most moves a search for one."""
        self.touch_log = TouchLog(self.sensors)

    def head(self) -> tuple[str, float, str]:
        """The fields that every record begins with."""
        return self.ledger.name, self.now_ms / 1000, self.ledger.game.id

    def write(self, record: Record) -> None:
        self.ledger.apply(record)
        self.records.append(record)

    def log_touches(self, through: int = 0) -> None:
        if self.touch_log.due_ms != NEVER and (motions := self.touch_log.release(self.now_ms, through)):
            self.write_motions(motions)

    def write_motions(self, motions: list[Motion]) -> None:
        board, t, game = self.head()
        for each in motions:
            self.write(
                Touch(board, t, game, each.action, chess.SQUARE_NAMES[each.square], each.piece, each.t_ms / 1000)
            )

    def change_state(self, **changes: Any) -> None:
        self.log_touches(self.sensors.order)
        self.touch_log.start_afresh()
        _, t, game = self.head()
        placement = to_placement(self.sensors.squares) if self.sensors.known else None
        self.state = replace(self.state, t=t, game=game, placement=placement, **changes)
        self.write(self.state)

    def assume_linked(self) -> None:
        """For a board whose position was given, not read."""
        self.state = replace(self.state, linked=True)

    @property
    def chess960(self) -> bool:
        """Whether a game that began now would be Chess960."""
        decided = self.in_force.regime.chess960
        return self.in_force.settings.chess960 if decided is None else decided

    def configure(self, settings: Settings, regime: Regime, version: str) -> None:
        self.in_force = self._derive(settings, regime, version)
        self.limits = self.sensors.thresholds = settings.thresholds_for(self.in_force.play)
        self.write(self.in_force)

    def _derive(self, settings: Settings, regime: Regime, version: str) -> InForce:
        play = regime.play or settings.play
        return InForce(
            *self.head(),
            version=version,
            rules=regime.rules or settings.rules,
            play=play,
            manner=regime.manner or settings.manner,
            muted=tuple(dict.fromkeys(settings.muted + regime.muted)),
            thresholds=asdict(settings.thresholds_for(play)),
            settings=settings,
            regime=regime,
        )

    def cite(self, article: str | None) -> str | None:
        return None if article is None else cite(article, self.in_force.rules)

    def file(self, draft: Draft, replacing: Finding | None = None) -> Finding:
        """Write a new finding, or a later account of the same incident."""
        game = self.ledger.game
        ply = len(game.moves) + 1 if draft.ply is None else draft.ply
        silenced = draft.kind in self.in_force.muted or (game.analysis and draft.kind not in _NOT_THE_PLAYERS)
        called = replacing is not None and replacing.alert and replacing.active
        finding = Finding(
            *self.head(),
            id=replacing.id if replacing else f"{game.id}.f{game.findings_made + 1}",
            ply=ply,
            kind=draft.kind,
            article=self.cite(draft.article),
            player=None if draft.player is None else COLORS[draft.player],
            confidence=draft.confidence,
            alert=called or (draft.alert and not silenced),
            permitted=tuple(move.uci() for move in draft.permitted),
            message="",
            key=draft.key,
            values=draft.values,
            fen=game.fen_before(ply),
            touches=draft.touches,
            limits=draft.limits,
            muted=draft.alert and silenced and not called,
        )
        self.last_offence_ply = max(ply, *(each.ply for each in game.findings.values() if each.active), 0)
        finding = replace(finding, message=wording.message(finding, "en"))
        self.write(finding)
        return finding

    def close(self, finding: Finding) -> None:
        """The finding's cause has gone."""
        self.write(replace(finding, t=self.now_ms / 1000, active=False))

    def reopen(self, finding: Finding) -> None:
        self.last_offence_ply = max(self.last_offence_ply, finding.ply)
        self.write(replace(finding, t=self.now_ms / 1000, active=True))

    def active(self, *kinds: Kind, ply: int | None = None) -> list[Finding]:
        findings = self.ledger.game.findings.values()
        return [each for each in findings if each.active and each.kind in kinds and ply in (None, each.ply)]
