"""The obvious referee, for comparison: every lift is a touch, and every legal position that shows is a move made."""

import chess

from benchmarks.scoring import Alert, Conclusions
from firmware_bridge.simulation import Performance
from firmware_bridge.simulation.duty import permitted_moves
from firmware_bridge_drivers.readings import SquareChanged


def naive_conclusions(performance: Performance) -> Conclusions:
    referee = _NaiveReferee(chess.Board(performance.fen, chess960=performance.chess960))
    for reading in performance.readings:
        if isinstance(reading, SquareChanged):
            referee.feed(reading)
    return Conclusions([move.uci() for move in referee.board.move_stack], referee.alerts)


class _NaiveReferee:
    def __init__(self, board: chess.Board) -> None:
        self.board = board
        self.alerts: list[Alert] = []
        self._sensed = chess.BaseBoard(board.board_fen())
        self._touched: list[int] = []
        self._t_ms = 0

    def feed(self, change: SquareChanged) -> None:
        self._t_ms = change.t_ms
        piece = self._sensed.piece_at(change.square)
        if piece is not None and piece == self.board.piece_at(change.square):
            self._touched.append(change.square)
        self._sensed.set_piece_at(change.square, chess.Piece.from_symbol(change.piece) if change.piece else None)
        if self._shows():
            return
        if moves := self._search(1):
            self._judge(moves[0])
        elif not self._changed_last_move() and change.piece:
            # Without this look ahead it would lose most games at the first quick reply, and then alert on nothing.
            for move in self._search(2):
                self._push(move)

    def _judge(self, move: chess.Move) -> None:
        permitted = permitted_moves(self.board, self._touched)
        if move not in permitted:
            self._alert("touch-move", permitted)
        self._push(move)

    def _changed_last_move(self) -> bool:
        if not self.board.move_stack:
            return False
        last = self.board.pop()
        instead = self._search(1)
        if not instead and not self._shows():
            self.board.push(last)
            return False
        self._alert("released-piece", [last])
        self._touched = []
        if instead:
            self._push(instead[0])
        return True

    def _push(self, move: chess.Move) -> None:
        self.board.push(move)
        self._touched = []

    def _alert(self, kind: str, permitted: list[chess.Move]) -> None:
        player = "white" if self.board.turn else "black"
        ucis = tuple(sorted(move.uci() for move in permitted))
        self.alerts.append(Alert(self._t_ms, len(self.board.move_stack) + 1, kind, player, ucis))

    def _shows(self) -> bool:
        return chess.BaseBoard.__eq__(self._sensed, self.board)

    def _search(self, plies: int) -> list[chess.Move]:
        """Legal moves that lead to exactly what is sensed, or none."""
        board, sensed = self.board, self._sensed
        gone = board.occupied_co[board.turn] & ~sensed.occupied_co[board.turn]
        if plies == 1 and board.occupied_co[board.turn].bit_count() != sensed.occupied_co[board.turn].bit_count():
            return []
        for move in list(board.generate_legal_moves(gone | board.kings if board.chess960 else gone)):
            board.push(move)
            rest = self._search(plies - 1) if plies > 1 else []
            found = bool(rest) if plies > 1 else self._shows()
            board.pop()
            if found:
                return [move, *rest]
        return []
