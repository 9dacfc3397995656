"""A board's phases, and every transition between them.

Only while PLAYING do moves go on the record. Every other phase is a reason not to trust the squares: the pieces are
being set up or put back, or the game is stopped, over or perhaps over. So a transition never has to ask what the moves
mean. It says only that the reason has come or gone, and `GameKeeper` then lines the record up with the board.

No phase is a trap. From each, the start position begins a new game and the kings' signal gives a result, and in each
the `Watchdog` follows the board and speaks up if play goes on.
"""

from enum import Enum, auto
from typing import Any, Literal

from msgspec.structs import replace

from firmware_bridge.model import records
from firmware_bridge.model.records import State
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge_drivers.placement import to_placement


class Phase(Enum):
    WAITING = auto()  # no game yet, a wrong set-up, or a game whose thread was lost in a gap
    PLAYING = auto()
    PAUSED = auto()
    RESTORING = auto()
    PERHAPS_OVER = auto()
    FINISHED = auto()


class Event(Enum):
    PLAY = auto()  # a game begins, or goes on
    CLOCK_STOPS = auto()
    ARBITER_PAUSES = auto()
    RESTORE = auto()  # an arbiter has changed the record, and the pieces must follow
    DOUBT = auto()  # pieces go home, or moves are taken back as in analysis
    RESULT = auto()
    NO_GAME = auto()


BETWEEN_GAMES = (Phase.WAITING, Phase.FINISHED)
_ANY = tuple(Phase)
_TRANSITIONS: dict[Event, tuple[tuple[Phase, ...], Phase]] = {
    Event.PLAY: (_ANY, Phase.PLAYING),
    Event.CLOCK_STOPS: ((Phase.PLAYING,), Phase.PAUSED),
    Event.ARBITER_PAUSES: ((Phase.PLAYING, Phase.PAUSED, Phase.PERHAPS_OVER), Phase.PAUSED),
    Event.RESTORE: (_ANY, Phase.RESTORING),
    Event.DOUBT: ((Phase.PLAYING,), Phase.PERHAPS_OVER),
    Event.RESULT: (_ANY, Phase.FINISHED),
    Event.NO_GAME: (tuple(each for each in Phase if each is not Phase.WAITING), Phase.WAITING),
}
"""By event, the phases in which it counts and the one that it leads to."""
_PAUSED_BY: dict[Event, Literal["clock", "arbiter"]] = {Event.CLOCK_STOPS: "clock", Event.ARBITER_PAUSES: "arbiter"}
_INNER: dict[records.Phase, Phase] = {
    "waiting": Phase.WAITING,
    "playing": Phase.PLAYING,
    "paused": Phase.PAUSED,
    "restoring": Phase.RESTORING,
    "finished": Phase.FINISHED,
}
_PUBLIC = {phase: name for name, phase in _INNER.items()} | {Phase.PERHAPS_OVER: "playing"}


class Phases:
    """Holds the board's latest `state` record."""

    def __init__(self, out: RecordWriter, sensors: Sensors) -> None:
        self._out, self._sensors = out, sensors
        self._hold(out.ledger.state or State(*out.head(), phase="waiting", linked=False, placement=None))

    def _hold(self, state: State) -> None:
        self.state = state
        self.phase = Phase.PERHAPS_OVER if state.perhaps_over else _INNER[state.phase]
        self.playing = self.phase is Phase.PLAYING
        self.linked = state.linked
        history, can = self._sensors.history, state.capabilities
        history.scan_ms, history.timed, history.named = can.scan_ms, can.timed, can.identity

    def take(self, event: Event, target: str | None = None) -> None:
        """`target` is the squares that must stand again, for RESTORE."""
        sources, phase = _TRANSITIONS[event]
        if self.phase in sources:
            self.state_that(
                phase=_PUBLIC[phase],
                perhaps_over=phase is Phase.PERHAPS_OVER,
                paused_by=_PAUSED_BY.get(event),
                target=target and to_placement(target),
            )

    def state_that(self, **changes: Any) -> None:
        """Write the board's state anew, with these fields changed."""
        history = self._sensors.history
        self._sensors.restate()
        placement = to_placement(history.squares) if history.known else None
        self._hold(self._out.state(self.state, placement=placement, **changes))

    def assume_linked(self) -> None:
        """For a board whose position was given, not read."""
        self._hold(replace(self.state, linked=True))
