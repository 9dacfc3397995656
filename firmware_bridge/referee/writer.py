"""Makes the referee's records. Here milliseconds become seconds, squares get names and rules get numbers."""

from collections.abc import Sequence
from typing import Any

import chess
from msgspec.structs import asdict, replace

from firmware_bridge import wording
from firmware_bridge.following.line import Step
from firmware_bridge.following.rivals import Rival
from firmware_bridge.handling.duties import Bond
from firmware_bridge.handling.kinds import Handling, Meaning
from firmware_bridge.laws.position import Position
from firmware_bridge.ledger import BoardLedger, GameLedger
from firmware_bridge.model.ids import finding_id, game_id
from firmware_bridge.model.inputs import Color, Score
from firmware_bridge.model.records import (
    Claim,
    Clock,
    Duty,
    Ending,
    Evidence,
    Finding,
    Game,
    InForce,
    Move,
    Record,
    Result,
    Retract,
    RivalLine,
    State,
    Touch,
)
from firmware_bridge.model.settings import Kind
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.touches.log import Motion

COLORS: tuple[Color, Color] = ("black", "white")
"""Indexed by a python-chess colour."""
_NOT_THE_PLAYERS = ("link", "sensor-fault", "call")


class RecordWriter:
    """Each record goes into the ledger at once, and waits in `records` to be handed to the referee's caller."""

    def __init__(self, ledger: BoardLedger, time: Deadlines, regulations: Regulations) -> None:
        self.ledger, self._time, self._regulations = ledger, time, regulations
        self.records: list[Record] = []
        self.last_finding_ply = max((each.ply for each in ledger.game.findings.values()), default=0)
        """No finding that is still active lies beyond this ply, which spares most moves a search for one."""

    @property
    def game(self) -> GameLedger:
        return self.ledger.game

    def head(self) -> tuple[str, float, str]:
        """The fields that every record begins with."""
        return self.ledger.name, self._time.now_ms / 1000, self.ledger.game.id

    def write(self, record: Record) -> None:
        self.ledger.apply(record)
        self.records.append(record)

    def begin_game(self, start: Position) -> None:
        number = self.game.start.number + 1 if self.game.start else 1
        board, t, _ = self.head()
        id = game_id(board, number)
        self.write(Game(board, t, id, id, start.fen(), number, start.board.chess960))

    def settings(self) -> None:
        rules = self._regulations
        self.write(
            InForce(
                *self.head(),
                version=rules.version,
                rules=rules.book.edition,
                play=rules.book.play,
                manner=rules.manner,
                muted=rules.muted,
                thresholds=asdict(rules.limits),
                settings=rules.settings,
                regime=rules.regime,
                alerts=rules.alerts,
            )
        )

    def state(self, earlier: State, **changes: Any) -> State:
        _, t, game = self.head()
        self.write(state := replace(earlier, t=t, game=game, **changes))
        return state

    def touches(self, motions: list[Motion]) -> None:
        board, t, game = self.head()
        for each in motions:
            square = chess.SQUARE_NAMES[each.square]
            self.write(Touch(board, t, game, each.action, square, each.piece, each.t_ms / 1000))

    def move(self, step: Step, inferred: bool, rivals: Sequence[Rival]) -> Move:
        move = Move(
            *self.head(),
            ply=len(self.ledger.game.moves) + 1,
            uci=step.move.uci(),
            legal=step.legal,
            san=step.after.san,
            player=COLORS[step.before.turn],
            fen=step.after.fen(),
            at=step.landing.t_ms / 1000,
            inferred=inferred,
            rivals=rival_lines(rivals) if rivals else (),
        )
        self.write(move)
        return move

    def retract(self, ply: int, start: Position | None = None) -> None:
        self.write(Retract(*self.head(), ply, None if start is None else start.fen()))

    def clock(
        self,
        times_ms: tuple[int, int] | None,
        running: chess.Color | None,
        pressed: chess.Color | None = None,
        ply: int | None = None,
        at_ms: int | None = None,
    ) -> None:
        """`times_ms` are White's and Black's. `at_ms` repeats an earlier press, now that its move is known."""
        white, black = (None, None) if times_ms is None else (times_ms[0] / 1000, times_ms[1] / 1000)
        at = None if at_ms is None else at_ms / 1000
        self.write(Clock(*self.head(), white, black, _color(running), _color(pressed), ply, at))

    def duty(self, ply: int, player: chess.Color, bond: Bond | None) -> None:
        """Say what binds the player, unless the record says so already. With None he is free."""
        stated, touches = self.game.duties.get(ply), _evidence(bond.touches if bond else ())
        if touches != (stated.touches if stated else ()):
            article = self._regulations.book.cite(bond.duty.rule) if bond else None
            permitted = tuple(move.uci() for move in bond.duty.permitted) if bond else ()
            self.write(Duty(*self.head(), ply, COLORS[player], article, permitted, touches))

    def claim(self, finding: Finding, open: bool) -> None:
        self.write(Claim(*self.head(), finding.id, COLORS[finding.player == "black"], "open" if open else "forfeited"))

    def result(self, score: Score, reason: Ending) -> None:
        self.write(Result(*self.head(), score, reason))

    def file(self, draft: Draft, replacing: Finding | None = None) -> Finding:
        """Write a new finding, or a later account of the same incident."""
        game = self.game
        ply = len(game.moves) + 1 if draft.ply is None else draft.ply
        unsure = draft.kind in ("touch-move", "released-piece") and draft.confidence != "certain"
        muted = self._is_muted(draft.kind) and draft.cause not in (Cause.NO_RESULT, Cause.PLAYED_AGAIN)
        silenced = muted or (unsure and self._regulations.alerts == "certain")
        called = replacing is not None and replacing.alert and replacing.active
        finding = Finding(
            *self.head(),
            id=replacing.id if replacing else finding_id(game.id, game.findings_made + 1),
            ply=ply,
            kind=draft.kind,
            article=self._regulations.book.cite(draft.rule),
            player=_color(draft.player),
            confidence=draft.confidence,
            alert=called or (draft.alert and not silenced),
            permitted=tuple(move.uci() for move in draft.permitted),
            message="",
            key=draft.cause.value,
            values=draft.values,
            fen=game.fen_before(ply),
            touches=_evidence(draft.touches),
            limits=draft.limits,
            muted=draft.alert and silenced and not called,
            question=draft.question and not muted,
            cures=draft.cures,
        )
        self.last_finding_ply = max(ply, *(each.ply for each in game.findings.values() if each.active), 0)
        finding = replace(finding, message=wording.message(finding, "en"))
        self.write(finding)
        return finding

    def _is_muted(self, kind: Kind) -> bool:
        return kind in self._regulations.muted or (self.game.analysis and kind not in _NOT_THE_PLAYERS)

    def call_for(self, finding: Finding) -> None:
        """A player is claiming what a quiet finding saw."""
        if not self._is_muted(finding.kind):
            claimed = replace(
                finding, t=self.head()[1], alert=True, muted=False, values=finding.values | {"stopped": 1}
            )
            self.write(replace(claimed, message=wording.message(claimed, "en")))

    def close(self, finding: Finding) -> None:
        """The finding's cause has gone."""
        self.write(replace(finding, t=self._time.now_ms / 1000, active=False))

    def reopen(self, finding: Finding) -> None:
        self.last_finding_ply = max(self.last_finding_ply, finding.ply)
        self.write(replace(finding, t=self._time.now_ms / 1000, active=True))

    def active(self, *kinds: Kind, ply: int | None = None) -> list[Finding]:
        findings = self.ledger.game.findings.values()
        return [each for each in findings if each.active and each.kind in kinds and ply in (None, each.ply)]

    def sensor_fault(self, square: chess.Square) -> Finding | None:
        """A square has one finding in a game, however often it relapses."""
        name, findings = chess.SQUARE_NAMES[square], self.game.findings.values()
        return next((each for each in findings if each.kind == "sensor-fault" and each.values["square"] == name), None)


def rival_lines(rivals: Sequence[Rival]) -> tuple[RivalLine, ...]:
    return tuple(RivalLine(tuple(move.uci() for move in each.moves), each.cost) for each in rivals)


def _color(color: chess.Color | None) -> Color | None:
    return None if color is None else COLORS[color]


def _evidence(touches: Sequence[Handling]) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(
            "lift" if each.move is None else "release",
            chess.SQUARE_NAMES[each.square],
            each.piece,
            each.t_ms / 1000,
            None if each.span_ms is None else each.span_ms / 1000,
            each.confidence,
            None if each.move is None else each.move.uci(),
            ruled=each.meaning is Meaning.RULED,
        )
        for each in touches
    )


def read_back(touches: Sequence[Evidence]) -> list[Handling]:
    """Touches as the record has them, for a duty that outlives the changes which showed it."""
    return [
        Handling(
            Meaning.RULED if each.ruled else Meaning.RELEASE if each.move else Meaning.TOUCH,
            chess.parse_square(each.square),
            each.piece,
            round(each.at * 1000),
            None if each.duration is None else round(each.duration * 1000),
            each.confidence,
            chess.Move.from_uci(each.move) if each.move else None,
        )
        for each in touches
    ]
