"""Follows a board off the record while the referee is not sure that what happens on it is play.

The clock is stopped, or the game may be over. If the moves prove to be play, they and their findings go on the record.
If they were analysis, nothing has to be undone.
"""

import chess
from msgspec.structs import replace

from firmware_bridge.following.arrangements import pieces_gone_home
from firmware_bridge.following.line import Line, Step
from firmware_bridge.following.misfit import misfit
from firmware_bridge.ledger import CLAIMABLE, BoardLedger, GameLedger
from firmware_bridge.model.ids import finding_id
from firmware_bridge.model.records import Move
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.phases import Event, Phases
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import MOST_CHANGES, History

_MOST_PLIES = 600
"""Beyond the record. Then the board counts as lost, which bounds the memory of one that is played on for days."""


class HeldPlay:
    """A second follower, with a copy of the game and a history of its own. Nobody sees its records."""

    def __init__(self, board: BoardLedger, game: GameLedger, sensed: str, rules: Regulations, now_ms: int) -> None:
        self.basis = game
        """The game that it goes on from."""
        self._recorded = list(game.moves)
        self._known = set(game.findings)
        ledger = board.copy(game)
        ledger.in_hand = {}
        self.game, self.due = ledger.game, Deadlines(now_ms)
        self._out = RecordWriter(ledger, self.due, rules)
        self._history = History(rules.limits)
        self._sensors = Sensors(self._history, self._out, self.due, logged=False)
        phases = Phases(self._out, self._sensors)
        phases.assume_linked()
        phases.take(Event.PLAY)
        self._follower = Follower(self._out, self._sensors, phases, rules, self.due)
        self.skipped_at: int | None = None
        """The ply at which it gave up explaining the board, and went on from the pieces as they stood."""
        self._go_back_to(self._history.project(sensed), keeping=0)
        self.resynchronise(sensed, now_ms)

    def _go_back_to(self, sensed: str, keeping: int) -> None:
        """If the pieces stood so earlier, withdraw the moves since then, unless that leaves fewer than `keeping`."""
        plies = len(self.game.moves)
        ply = self._follower.catch_up.earlier_ply(sensed, nearest=plies)
        if ply is not None and ply > keeping:
            self._follower.judge.withdraw(plies + 1 - ply, quietly=True)

    @property
    def is_outdated(self) -> bool:
        """Whether an arbiter has changed the record since, or has ruled on anything while nothing was held."""
        ruled = len(self.basis.rulings) != len(self.game.rulings)
        return ruled and (self.basis.moves != self._recorded or not self.new_moves)

    @property
    def common(self) -> int:
        """How many moves it shares with the record."""
        return _shared(self._recorded, self.game.moves)

    @property
    def went_back(self) -> bool:
        return self.common < len(self._recorded)

    @property
    def new_moves(self) -> list[Move]:
        return self.game.moves[self.common :]

    @property
    def is_lost(self) -> bool:
        return self._follower.mismatch.swept or len(self.game.moves) > len(self._recorded) + _MOST_PLIES

    @property
    def unfollowed_plies(self) -> int:
        """Moves that look like play, on a board that is too far from the game for them to be followed."""
        return self._follower.unrecorded_plies if self.is_lost else 0

    @property
    def pieces_go_home(self) -> bool:
        return len(pieces_gone_home(misfit(self._follower.sheet.position, self._history))) > 1

    @property
    def fits(self) -> bool:
        return self._follower.sheet.position.squares == self._history.squares

    def resynchronise(self, sensed: str, now_ms: int) -> None:
        self.due.now_ms = now_ms
        self._follower.start_from(sensed)
        self._follower.look()

    def take(self, squares: dict[chess.Square, str], now_ms: int) -> None:
        self.due.now_ms = now_ms
        urgent = [
            self._follower.changed(change)
            for change in self._sensors.take_all(squares, True, self._follower.judge.interpreter.line)
        ]
        if len(self._history.changes) > MOST_CHANGES:
            self._follower.thin_out()
        if any(urgent):
            self._follower.look()
        self._out.records.clear()

    def pressed(self, color: chess.Color, times_ms: tuple[int, int] | None, now_ms: int) -> None:
        self.due.now_ms = now_ms
        self._follower.pressed(color, times_ms, starts_the_game=True)

    def adjusting(self, color: chess.Color, now_ms: int) -> None:
        self._history.announce_adjusting(now_ms, color)

    def wake(self, now_ms: int) -> None:
        self.due.now_ms = now_ms
        self._follower.wake()
        self._out.records.clear()

    def skip_to(self, line: Line, sensed: str) -> None:
        """No moves lead to where this line of play began, so go on from there."""
        sheet, start = self._follower.sheet, line.turn.position
        if len(self.game.moves) > len(self._recorded) + _MOST_PLIES:
            return
        self.skipped_at = self.skipped_at or sheet.ply
        skipped = sheet.position.jump(start.squares, start.turn)
        sheet.push(Step(chess.Move.null(), sheet.position, skipped, line.turn.began, legal=False))
        for step in line.steps:
            sheet.push(replace(step, before=sheet.position, after=sheet.position.after(step.move)))
        self.resynchronise(sensed, self.due.now_ms)

    def stand_down(self, now_ms: int) -> None:
        self.due.now_ms = now_ms
        self._follower.stand_down(keep_last=True)
        if not self._history.named:  # two pieces that fell pass for a capture, until the second is stood up again
            self._go_back_to(self._history.sensed, keeping=max([self.common, *self.game.presses]))

    def publish(self, follower: Follower, out: RecordWriter) -> None:
        """Put the held moves on the record, with their presses and the offences found in them."""
        held, common = self.game, _shared(out.game.moves, self.game.moves)
        if common < len(out.game.moves):
            follower.judge.withdraw(len(out.game.moves) - common, quietly=True)
        board, t, game = out.head()
        for move in held.moves[common:]:
            out.write(replace(move, board=board, t=t, game=game))
            if (press := held.presses.get(move.ply)) is not None:
                out.write(replace(press, t=t, game=game, at=press.at or press.t))
        if held.duty is not None and (self.new_moves or not self.went_back):  # going back binds nobody
            out.write(replace(held.duty, t=t, game=game))
        # Handling on the way back to an earlier position, or round a single move, was most likely the arbiter's.
        first_ply = self.common + 1 + self.went_back
        for finding in held.findings.values():
            new = finding.id not in self._known and finding.active and finding.ply >= first_ply
            if new and finding.kind in CLAIMABLE:
                id = finding_id(game, out.game.findings_made + 1)
                played = len(self.new_moves) > 1 or finding.ply in held.presses
                out.reopen(replace(finding, game=game, id=id, alert=finding.alert and played))
                out.write(replace(held.claims[finding.id], t=t, game=game, finding=id))


def _shared(one: list[Move], other: list[Move]) -> int:
    count = min(len(one), len(other))
    while count and one[count - 1] is not other[count - 1]:  # a move is the same object until it is retracted
        count -= 1
    return count
