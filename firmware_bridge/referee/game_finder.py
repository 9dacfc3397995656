"""A board with no game: waits until a move from the standing pieces shows where the game is and whose turn it was."""

import chess

from firmware_bridge.following.arrangements import all_go_home, is_set_up
from firmware_bridge.following.explain import explain
from firmware_bridge.following.line import Landing, Line, Turn
from firmware_bridge.laws.position import Position
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.touches.history import NEVER, History

_IMPOSSIBLE = chess.Status.OPPOSITE_CHECK | chess.Status.PAWNS_ON_BACKRANK


class GameFinder:
    def __init__(self, history: History, rules: Regulations, due: Deadlines) -> None:
        self._history, self._rules, self._due = history, rules, due
        self._turns: list[Turn] | None = None
        self.take_stock()

    def take_stock(self) -> None:
        """Take the pieces as they stand for the position that play may start from."""
        squares, began = self._history.squares, Landing.after(self._history.order, self._due.now_ms)
        self._stock, self._turns, self._due.new_game = (squares, began), None, NEVER

    def _either_turn(self) -> list[Turn]:
        """Worked out only when needed, since most boards have a game."""
        if self._turns is None:
            (squares, began), self._turns = self._stock, []
            colors = [chess.WHITE] if is_set_up(squares) else chess.COLORS
            for color in colors if squares.count("K") == squares.count("k") == 1 else ():
                position = Position.standing(squares, color, self._rules.chess960)
                if not position.board.status() & _IMPOSSIBLE:
                    self._turns.append(Turn(position, began))
        return self._turns

    def changed(self) -> None:
        self._due.new_game = min(self._due.new_game, self._due.now_ms + self._rules.limits.rest_ms)

    def look(self, pressed: bool = False) -> Line | None:
        """The play that shows a game, once there is enough: a move and a press, a move and a reply, or a first move."""
        now_ms, limits = self._due.now_ms, self._rules.limits
        self._due.new_game = NEVER
        lines = [explain([turn], self._history, now_ms) for turn in self._either_turn()]
        lines = [line for line in lines if all(step.legal and step.stay for step in line.steps)]
        line = min(lines, key=lambda each: (each.cost, len(each.steps)), default=None)
        if line is None:
            self.take_stock()
            return None
        stale = [spot.since_ms + limits.rest_ms for spot in line.fault.extra]
        stale += [spot.since_ms + limits.missing_ms for spot in line.fault.missing]
        if min(stale, default=NEVER) <= now_ms or line.fault.out_of_place >= limits.sweep_pieces:
            self.take_stock()
            return None
        self._due.new_game = min(stale, default=NEVER)
        needed = 1 if pressed or is_set_up(line.turn.position.squares) else 2
        if len(line.steps) < needed or (not pressed and all_go_home(line.steps)):
            return None
        shown_ms = line.steps[needed - 1].landing.t_ms + limits.rest_ms
        if pressed or shown_ms <= now_ms or len(line.steps) > needed + 1:
            return line
        self._due.new_game = min(self._due.new_game, shown_ms)
        return None
