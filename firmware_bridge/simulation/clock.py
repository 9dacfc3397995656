"""The chess clock: a lever that can only go to and fro, and two times."""

import chess

from firmware_bridge.simulation.stage import Stage
from firmware_bridge.simulation.style import Style
from firmware_bridge_drivers.readings import ClockPressed, ClockStarted, ClockStopped, FlagFell, Side, Times

_START_MS = 90 * 60_000
_INCREMENT_MS = 30_000
_LEVER_MS = 60


class SimulatedClock:
    def __init__(self, stage: Stage, style: Style, running: chess.Color, start_ms: int | None) -> None:
        self.present = style.clock != "none"
        self.running = running
        self.started = False
        self.unheeded = False
        """Nobody presses it: it is paused, or both players have forgotten it."""
        self.pressed_at_ms = dict.fromkeys(chess.COLORS, 0)
        self._stage = stage
        self._wired = style.clock == "times"
        self._left_ms = dict.fromkeys(chess.COLORS, start_ms or _START_MS)
        self._since_ms = 0

    def begin(self, t_ms: int, by_button: bool = False) -> None:
        """The player who does not move first starts his opponent's clock."""
        self._since_ms, self.started = t_ms, True
        if self._wired or by_button:
            self._stage.add(ClockStarted(t_ms, self._side(self.running), self._times()), "clock started")
        else:
            self._stage.add(ClockPressed(t_ms, self._side(not self.running)), "clock started")

    def can_press(self, player: chess.Color) -> bool:
        """After the opponent has forgotten to press, the player's side of the lever is down already."""
        return self.present and not self.unheeded and self.running == player

    def press(self, t_ms: int, habit: str = "", left_ms: int | None = None) -> int:
        """Press the running side, no sooner than the last press, and say when. `left_ms` is its time afterwards."""
        player = self.running
        t_ms = self._run_to(max(t_ms, self._since_ms + _LEVER_MS))
        self._left_ms[player] = self._left_ms[player] + _INCREMENT_MS if left_ms is None else left_ms
        self.running = not player
        self.pressed_at_ms[player] = t_ms
        self._stage.add(ClockPressed(t_ms, self._side(player), self._times()), habit)
        return t_ms

    def stop(self, t_ms: int) -> None:
        self._stage.add(ClockStopped(self._run_to(t_ms), self._times()), "clock paused")

    def restart(self, t_ms: int) -> None:
        self._since_ms = t_ms
        self._stage.add(ClockStarted(t_ms, self._side(self.running) if self._wired else None, self._times()))

    def fall(self, t_ms: int) -> None:
        self._stage.add(FlagFell(t_ms, self._side(self.running)), "flag")

    def _run_to(self, t_ms: int) -> int:
        # Thinking here takes its own time and not the real game's, so it must not bring a flag down.
        self._left_ms[self.running] = max(1000, self._left_ms[self.running] - (t_ms - self._since_ms))
        self._since_ms = t_ms
        return t_ms

    def _side(self, player: chess.Color) -> Side:
        if self._wired:
            return "left" if player == chess.WHITE else "right"
        return "white" if player == chess.WHITE else "black"

    def _times(self) -> Times | None:
        return (self._left_ms[chess.WHITE], self._left_ms[chess.BLACK]) if self._wired else None
