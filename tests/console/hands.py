"""Players' hands on an emulated DGT board."""

import time

import chess

from firmware_bridge_drivers.readings import ClockPressed, ClockStarted, Position, SquareChanged

STEP_S = 0.08
TOUCH_S = 1.7
"""Long enough that a lift and return always alerts."""


class Hands:
    """Every method blocks for as long as the hands take. The sleeps are the play itself, not a wait for an effect."""

    def __init__(self, port, device=""):
        self.port = port
        self.position = chess.Board()
        self._device = device
        self._times = None

    def put(self, square, piece):
        self.port.act(SquareChanged(0, chess.parse_square(square), piece), self._device)
        time.sleep(STEP_S)

    def touch(self, square, seconds=TOUCH_S):
        self.put(square, None)
        time.sleep(seconds)
        self.put(square, self.position.piece_at(chess.parse_square(square)).symbol())

    def play(self, moves):
        """Quiet moves and plain captures in SAN, each followed by a press of the clock."""
        if self._times is None:
            self._times = [5_400_000, 5_400_000]
            self.port.act(ClockStarted(0, "left", tuple(self._times)), self._device)
        for san in moves.split():
            move, white = self.position.parse_san(san), self.position.turn
            origin, target = move.uci()[:2], move.uci()[2:4]
            self.put(origin, None)
            if self.position.is_capture(move):
                self.put(target, None)
            self.put(target, self.position.piece_at(move.from_square).symbol())
            self.position.push(move)
            self._times[not white] -= 17_000
            self.port.act(ClockPressed(0, "left" if white else "right", tuple(self._times)), self._device)
            time.sleep(STEP_S)

    def offend(self):
        """1. e4, and Black lifts the h7 pawn, puts it back and plays 1... Nf6."""
        self.play("e4")
        self.touch("h7")
        self.play("Nf6")

    def take_back(self, plies):
        for _ in range(plies):
            move = self.position.pop()
            victim = self.position.piece_at(move.to_square)
            self.put(move.uci()[2:4], None)
            self.put(move.uci()[:2], self.position.piece_at(move.from_square).symbol())
            if victim:
                self.put(move.uci()[2:4], victim.symbol())

    def set_up(self):
        self.position.reset()
        self.port.act(Position(0, self.position.board_fen()), self._device)
