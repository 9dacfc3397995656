"""A board with no game: waits until a move from the standing pieces shows where the game is and whose turn it was."""

import chess

from firmware_bridge.following.arrangements import all_go_home, is_nearly_set_up, is_set_up_sideways
from firmware_bridge.following.explain import explain
from firmware_bridge.following.line import Landing, Line, Turn
from firmware_bridge.laws.position import Position
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED, differing_squares

_IMPOSSIBLE = chess.Status.OPPOSITE_CHECK | chess.Status.PAWNS_ON_BACKRANK


class _Stock:
    """The pieces as they once stood at rest."""

    def __init__(self, squares: str, began: Landing) -> None:
        self.squares, self.began = squares, began
        self._turns: list[Turn] | None = None

    def turns(self, chess960: bool) -> list[Turn]:
        """With either player to move. Worked out only when needed, since most boards have a game."""
        if self._turns is None:
            squares = self.squares
            colors = [chess.WHITE] if is_nearly_set_up(squares) else chess.COLORS
            kings = squares.count("K") == squares.count("k") == 1 and OCCUPIED not in squares
            positions = [Position.standing(squares, color, chess960) for color in colors if kings]
            self._turns = [Turn(each, self.began) for each in positions if not each.board.status() & _IMPOSSIBLE]
        return self._turns


class GameFinder:
    def __init__(self, history: History, rules: Regulations, due: Deadlines) -> None:
        self._history, self._rules, self._due = history, rules, due
        self._stocks: list[_Stock] = []
        self.take_stock()

    def take_stock(self) -> None:
        """Take the pieces as they stand for the position that play may start from."""
        self._stocks, self._due.new_game = [self._standing()], NEVER

    def _standing(self) -> _Stock:
        history = self._history
        since_ms = history.changes[-1].t_ms if history.changes else history.reset_ms
        if self._stocks and self._stocks[0].squares == history.squares:  # a piece was only centred, or dropped out
            since_ms = self._stocks[0].began.t_ms
        return _Stock(history.squares, Landing.after(history.order, since_ms))

    @property
    def was_nearly_set_up(self) -> bool:
        return is_nearly_set_up(self._stocks[0].squares)

    def changed(self) -> None:
        self._due.new_game = min(self._due.new_game, self._due.now_ms + self._rules.limits.rest_ms)

    def plays_sideways(self) -> bool:
        """Whether a first move has been made on a board that is turned a quarter round."""
        stock, sensed = self._stocks[0], self._history.squares
        if not is_set_up_sideways(stock.squares):
            return False
        moved = sorted(sensed[square] != EMPTY for square in differing_squares(stock.squares, sensed))
        played = moved in ([False, True], [False, False, True, True])  # the reply may have come at once
        return played and self._due.now_ms - stock.began.t_ms >= self._rules.limits.disorder_ms

    def look(self, pressed: bool = False) -> Line | None:
        """The play that shows a game, once there is enough: a move and a press, a move and a reply, or a first move."""
        due, limits = self._due, self._rules.limits
        due.new_game = NEVER
        known = [each for each in self._stocks if self._history.named or is_nearly_set_up(each.squares)]
        turns = [turn for stock in known for turn in stock.turns(self._rules.chess960)]
        lines = [explain([turn], self._history, due.now_ms) for turn in turns]
        lines = [line for line in lines if all(step.legal and step.stay for step in line.steps)]
        line = min(lines, key=lambda each: (each.cost, len(each.steps)), default=None)
        if line is None:
            if not is_set_up_sideways(self._stocks[0].squares) or self._history.squares.count(EMPTY) != 33:
                self.take_stock()
            return None
        stale = [spot.since_ms + limits.rest_ms for spot in line.fault.extra]
        stale += [spot.since_ms + limits.missing_ms for spot in line.fault.missing]
        if min(stale, default=NEVER) <= due.now_ms or line.fault.out_of_place >= limits.sweep_pieces:
            self.take_stock()
            return None
        if line.fault.missing and not (line.steps or line.fault.extra):  # in a hand, or taken off for good
            self._stocks[1:] = [self._standing()]
        due.new_game = min(stale, default=NEVER)
        needed = 1 if pressed or is_nearly_set_up(line.turn.position.squares) else 2
        if len(line.steps) < needed or (not pressed and all_go_home(line.steps)):
            return None
        shown_ms = line.steps[needed - 1].landing.t_ms + limits.rest_ms
        if pressed or shown_ms <= due.now_ms or len(line.steps) > needed + 1:
            return line
        due.new_game = min(due.new_game, shown_ms)
        return None
