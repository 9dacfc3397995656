"""A board with no game: waits until a move from the standing pieces shows where the game is and whose turn it was."""

import chess

from firmware_bridge.laws.arrangements import is_set_up
from firmware_bridge.laws.position import Position
from firmware_bridge.referee.clerk import Clerk
from firmware_bridge.referee.explain import Explanation, explain
from firmware_bridge.referee.scoresheet import Landing, Turn, goes_home
from firmware_bridge.touches.sensors import NEVER

_IMPOSSIBLE = chess.Status.OPPOSITE_CHECK | chess.Status.PAWNS_ON_BACKRANK


class Opening:
    def __init__(self, clerk: Clerk) -> None:
        self._clerk = clerk
        self._turns: list[Turn] | None = None
        self.due_ms = NEVER
        self.take_stock()

    def take_stock(self) -> None:
        """Take the pieces as they stand for the position that play may start from."""
        clerk, squares = self._clerk, self._clerk.sensors.squares
        began = Landing(clerk.sensors.order, clerk.sensors.order, clerk.now_ms, clerk.now_ms)
        self._stock, self._turns, self.due_ms = (squares, began), None, NEVER

    def _either_turn(self) -> list[Turn]:
        """Worked out only when needed, since most boards have a game."""
        if self._turns is None:
            (squares, began), self._turns = self._stock, []
            colors = [chess.WHITE] if is_set_up(squares) else chess.COLORS
            for color in colors if squares.count("K") == squares.count("k") == 1 else ():
                position = Position.standing(squares, color, self._clerk.chess960)
                if not position.board.status() & _IMPOSSIBLE:
                    self._turns.append(Turn(position, began))
        return self._turns

    def changed(self) -> None:
        self.due_ms = min(self.due_ms, self._clerk.now_ms + self._clerk.limits.rest_ms)

    def look(self, pressed: bool = False) -> Explanation | None:
        """The play that shows a game, once there is enough: a move and a press, a move and a reply, or a first move."""
        clerk, limits = self._clerk, self._clerk.limits
        self.due_ms = NEVER
        lines = [explain(clerk, [turn]) for turn in self._either_turn()]
        lines = [line for line in lines if all(step.legal and step.stay for step in line.steps)]
        line = min(lines, key=lambda each: (each.cost, len(each.steps)), default=None)
        if line is None:
            self.take_stock()
            return None
        stale = [spot.since_ms + limits.rest_ms for spot in line.fault.extra]
        stale += [spot.since_ms + limits.missing_ms for spot in line.fault.missing]
        if min(stale, default=NEVER) <= clerk.now_ms or line.fault.out_of_place >= limits.sweep_pieces:
            self.take_stock()
            return None
        self.due_ms = min(stale, default=NEVER)
        needed = 1 if pressed or is_set_up(line.turn.position.squares) else 2
        if len(line.steps) < needed or (not pressed and all(goes_home(step) for step in line.steps)):
            return None
        shown_ms = line.steps[needed - 1].landing.t_ms + limits.rest_ms
        if pressed or shown_ms <= clerk.now_ms or len(line.steps) > needed + 1:
            return line
        self.due_ms = min(self.due_ms, shown_ms)
        return None
