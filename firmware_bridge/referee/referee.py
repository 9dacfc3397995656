"""The referee's face: inputs and time go in, records come out. It does no I/O and reads no clock."""

from collections.abc import Iterable

import chess

from firmware_bridge.laws.position import Position as Standing
from firmware_bridge.model.inputs import Configure, Input, Pair, Regulate, Ruling
from firmware_bridge.model.ledger import BoardLedger
from firmware_bridge.model.records import Record
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee.clerk import Clerk
from firmware_bridge.referee.clock import Timekeeper
from firmware_bridge.referee.pairing import pair
from firmware_bridge.referee.rulings import rule
from firmware_bridge.referee.table import Table
from firmware_bridge.touches.sensors import NEVER
from firmware_bridge_drivers import readings
from firmware_bridge_drivers.placement import EMPTY, PIECES, to_squares

_PIECES: dict[str | None, str] = {None: EMPTY} | {piece: piece for piece in PIECES}
_DEFAULTS = Settings()


class Referee:
    """Follows one board.

    With `fen` the game starts there at time 0 and the pieces stand so. Without, it waits for a Position reading.
    Raises ValueError for a malformed FEN, and `feed` does for a square or piece that does not exist.
    """

    def __init__(self, board: str = "1", settings: Settings = _DEFAULTS, fen: str | None = None) -> None:
        self._seat(Clerk(BoardLedger(board), settings, 0))
        if fen is not None:
            start = Standing.from_fen(fen, settings.chess960)
            self._clerk.sensors.reset(start.squares, 0)
            self._clerk.assume_linked()
            self._table.begin(start)

    @classmethod
    def resume(cls, board: str, records: Iterable[Record]) -> "Referee":
        """Carry on from the records of a board's latest game. Its conclusions are taken as facts, and not repeated."""
        ledger, now_ms = BoardLedger(board), 0
        for record in records:
            ledger.apply(record)
            now_ms = max(now_ms, round(record.t * 1000))
        referee = cls(board)
        referee._seat(Clerk(ledger, _DEFAULTS, now_ms))
        return referee

    def _seat(self, clerk: Clerk) -> None:
        self._clerk = clerk
        self._table = Table(clerk)
        self._timekeeper = Timekeeper(self._table)
        self._due_ms = NEVER

    @property
    def ledger(self) -> BoardLedger:
        """All that has been concluded so far, added up."""
        return self._clerk.ledger

    @property
    def wake_at_ms(self) -> int | None:
        """When `advance` may next have something to say, if no input comes first."""
        return None if self._due_ms == NEVER else self._due_ms

    def advance(self, t_ms: int) -> list[Record]:
        """Let time pass. Each timer fires at its own due time, so it makes no difference how often this is called."""
        self._run_timers(t_ms)
        return self._hand_over()

    def feed(self, given: Input) -> list[Record]:
        """Let time pass up to the input's, then take it."""
        if self._due_ms <= given.t_ms:
            self._run_timers(given.t_ms)
        clerk = self._clerk
        if given.t_ms > clerk.now_ms:
            clerk.now_ms = given.t_ms
        if type(given) is readings.SquareChanged:
            piece = _PIECES.get(given.piece)
            if piece is None or not 0 <= given.square < 64:
                raise ValueError(f"there is no square {given.square!r} or no piece {given.piece!r}")
            self._table.square_changed(given.square, piece)
        elif not self._take_clock_reading(given):
            self._take(given)
        self._due_ms = self._table.due_ms()
        if self._due_ms <= clerk.now_ms:
            self._run_timers(clerk.now_ms)
        return self._hand_over()

    def _run_timers(self, t_ms: int) -> None:
        clerk, table = self._clerk, self._table
        while self._due_ms <= t_ms:
            clerk.now_ms = max(clerk.now_ms, self._due_ms)
            table.wake()
            self._due_ms = table.due_ms()

    def _hand_over(self) -> list[Record]:
        records, self._clerk.records = self._clerk.records, []
        return records

    def _take_clock_reading(self, given: Input) -> bool:
        match given:
            case readings.ClockPressed():
                self._timekeeper.pressed(given)
            case readings.ClockStopped():
                self._timekeeper.stopped(given)
            case readings.ClockStarted():
                self._timekeeper.started(given)
            case readings.ClockRead():
                self._timekeeper.read(given)
            case readings.FlagFell():
                self._timekeeper.flag_fell(given)
            case _:
                return False
        return True

    def _take(self, given: Input) -> None:
        clerk, table = self._clerk, self._table
        match given:
            case readings.Position():
                table.position_read(to_squares(given.placement))
            case readings.Gap(cause="restart"):
                # Keep only what `resume` would know, so that a trace replays as the restarted referee ran.
                written = clerk.records
                self._seat(Clerk(clerk.ledger, clerk.in_force.settings, clerk.now_ms))
                self._clerk.records = written
                self._clerk.sensors.known = False
                self._table.gap(given)
            case readings.Gap():
                table.gap(given)
            case readings.Adjust():
                clerk.sensors.announce_adjusting(clerk.now_ms, self._adjuster(given.side))
            case readings.Described():
                device = {key: getattr(given, key) for key in ("driver", "model", "serial", "capabilities")}
                if any(getattr(clerk.state, key) != value for key, value in device.items()):
                    clerk.change_state(**device)
            case Ruling():
                rule(table, given)
            case Pair():
                pair(clerk, given)
            case Regulate():
                self._configure(Configure(given.t_ms, clerk.in_force.settings, clerk.in_force.version), given)
            case Configure():
                self._configure(given, Regulate(given.t_ms, clerk.in_force.regime))

    def _adjuster(self, side: readings.Side | None) -> chess.Color:
        if side is not None:
            return self._timekeeper.color_of(side)
        follower = self._table.follower
        if follower is None:
            return chess.WHITE
        unrecorded = follower.moves_seen() if self._clerk.state.phase == "playing" else []
        return unrecorded[-1].after.turn if unrecorded else follower.sheet.position.turn

    def _configure(self, configure: Configure, regulate: Regulate) -> None:
        self._clerk.configure(configure.settings, regulate.regime, configure.version)
        self._table.reconsider_variant()
