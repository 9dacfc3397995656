"""The referee's face: inputs and time go in, records come out. It does no I/O and reads no clock."""

from collections.abc import Iterable

import chess
from msgspec.structs import replace

from firmware_bridge.laws import position as laws
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Configure, Input, Pair, Regime, Regulate, Ruling
from firmware_bridge.model.records import Record
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee.clock import Timekeeper
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.keeper import GameKeeper
from firmware_bridge.referee.phases import Phases
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.rulings import Hearing
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge.version import __version__
from firmware_bridge_drivers import readings
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED, PIECES, to_squares

_PIECES: dict[str | None, str] = {None: EMPTY} | {piece: piece for piece in PIECES + OCCUPIED}
_DEFAULTS = Settings()


class Referee:
    """Follows one board.

    With `fen` the game starts there at time 0 and the pieces stand so. Without, it waits for a Position reading.
    Raises ValueError for a malformed FEN, and `feed` does for a square or piece that does not exist.
    """

    def __init__(self, board: str = "1", settings: Settings = _DEFAULTS, fen: str | None = None) -> None:
        self._seat(BoardLedger(board), settings, 0)
        if fen is not None:
            start = laws.Position.from_fen(fen, settings.chess960)
            self._history.reset(start.squares, 0)
            self._phases.assume_linked()
            self._keeper.begin(start)

    @classmethod
    def resume(cls, board: str, records: Iterable[Record]) -> "Referee":
        """Carry on from the records of a board's latest game. Its conclusions are taken as facts, and not repeated."""
        ledger, now_ms = BoardLedger(board), 0
        for record in records:
            ledger.apply(record)
            now_ms = max(now_ms, round(record.t * 1000))
        referee = cls.__new__(cls)
        referee._seat(ledger, _DEFAULTS, now_ms)
        return referee

    def _seat(self, ledger: BoardLedger, settings: Settings, now_ms: int) -> None:
        """Build all state from the ledger. `settings` apply only if it names none."""
        known = ledger.in_force
        self._rules = rules = (
            Regulations(known.settings, known.regime, known.version)
            if known
            else Regulations(settings, Regime(), __version__)
        )
        self._due = due = Deadlines(now_ms)
        self._out = out = RecordWriter(ledger, due, rules)
        self._history = History(rules.limits)
        if (placement := ledger.placement) is not None:
            self._history.reset(to_squares(placement), now_ms)
        sensors = Sensors(self._history, out, due)
        self._phases = Phases(out, sensors)
        self._keeper = GameKeeper(out, sensors, self._phases, rules, due)
        self._timekeeper = Timekeeper(self._keeper, out, self._history, self._phases, due)
        self._due_ms = NEVER

    @property
    def ledger(self) -> BoardLedger:
        """All that has been concluded so far, added up."""
        return self._out.ledger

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
        if given.t_ms > self._due.now_ms:
            self._due.now_ms = given.t_ms
        if type(given) is readings.SquareChanged:
            piece = _PIECES.get(given.piece)
            if piece is None or not 0 <= given.square < 64:
                raise ValueError(f"there is no square {given.square!r} or no piece {given.piece!r}")
            if piece == OCCUPIED:
                self._expect_no_names()
            self._keeper.square_changed(given.square, piece)
        elif not self._take_clock_reading(given):
            self._take(given)
        self._due_ms = self._due.next_ms()
        if self._due_ms <= self._due.now_ms:
            self._run_timers(self._due.now_ms)
        return self._hand_over()

    def _run_timers(self, t_ms: int) -> None:
        due = self._due
        while self._due_ms <= t_ms:
            due.now_ms = max(due.now_ms, self._due_ms)
            self._keeper.wake()
            self._due_ms = due.next_ms()

    def _hand_over(self) -> list[Record]:
        records, self._out.records = self._out.records, []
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
        rules, phases = self._rules, self._phases
        match given:
            case readings.Position():
                if OCCUPIED in given.placement:
                    self._expect_no_names()
                self._keeper.position_read(to_squares(given.placement))
            case readings.Gap(cause="restart"):
                self._forget_all_but_the_game()
                self._keeper.gap(given)
            case readings.Gap():
                self._keeper.gap(given)
            case readings.Adjust():
                color = self._adjuster(given.side)
                self._history.announce_adjusting(self._due.now_ms, color)
                if (held := self._keeper.watchdog.held) is not None:
                    held.adjusting(color, self._due.now_ms)
            case readings.Described():
                device = {key: getattr(given, key) for key in ("driver", "model", "serial", "capabilities")}
                if any(getattr(phases.state, key) != value for key, value in device.items()):
                    phases.state_that(**device)
            case Ruling() if given.id not in self._out.game.rulings:
                Hearing(given, self._keeper, self._out, self._history, phases, rules).hold()
            case Pair():
                self._keeper.pair(given)
                if given.has_result is not None:
                    self._keeper.watchdog.learn_of_the_result(given.has_result)
            case Regulate():
                self._configure(rules.settings, given.regime, rules.version)
            case Configure():
                self._configure(given.settings, rules.regime, given.version)

    def _forget_all_but_the_game(self) -> None:
        """Keep only what `resume` would know, so that a trace replays as the restarted referee ran."""
        written, ledger = self._out.records, self._out.ledger
        if ledger.clock is not None and ledger.clock.game != ledger.game.id:
            ledger.clock = None
        self._seat(ledger, self._rules.settings, self._due.now_ms)
        self._out.records = written
        self._history.known = False

    def _expect_no_names(self) -> None:
        """A board that reports a piece without its name senses only occupancy, whether or not it has said so."""
        if self._history.named:
            self._phases.state_that(capabilities=replace(self._phases.state.capabilities, identity=False))

    def _adjuster(self, side: readings.Side | None) -> chess.Color:
        if side is not None:
            return self._timekeeper.color_of(side)
        follower = self._keeper.follower
        if follower is None:
            return chess.WHITE
        unrecorded = follower.moves_seen() if self._phases.playing else ()
        return unrecorded[-1].after.turn if unrecorded else follower.sheet.position.turn

    def _configure(self, settings: Settings, regime: Regime, version: str) -> None:
        self._rules.replace(settings, regime, version)
        self._history.limits = self._rules.limits
        self._out.settings()
        self._keeper.reconsider_variant()
