"""Emulated DGT boards with players at them, for tests that need a real station."""

import asyncio

import chess

from firmware_bridge.station import PortSpec
from firmware_bridge_drivers import dgt
from firmware_bridge_drivers.readings import ClockPressed, ClockStarted, Position, SquareChanged


def moves_of(board):
    return " ".join(move.san for move in board.game.moves)


class Table:
    def __init__(self, host, serial):
        self.port = host.serve(dgt.emulator.DgtEmulator(serial=str(serial)))
        self.spec = PortSpec(dgt.MAKE, self.port.path)
        self.position = chess.Board()

    async def play(self, moves):
        """Plain moves in SAN, each with its press of the clock."""
        for san in moves.split():
            side = self._begin_turn()
            move = self.position.push_san(san)
            self.port.act(SquareChanged(0, move.from_square, None))
            await asyncio.sleep(0.03)
            self.port.act(SquareChanged(0, move.to_square, self.position.piece_at(move.to_square).symbol()))
            await asyncio.sleep(0.03)
            self.port.act(ClockPressed(0, side))
            await asyncio.sleep(0.3)

    async def touch(self, name):
        """Hold a piece for long enough to be bound by it, and put it back."""
        square = chess.parse_square(name)
        self._begin_turn()
        self.port.act(SquareChanged(0, square, None))
        await asyncio.sleep(2)
        self.port.act(SquareChanged(0, square, self.position.piece_at(square).symbol()))
        await asyncio.sleep(0.3)

    def set_up(self, position=None):
        self.position = position.copy() if position else chess.Board()
        self.port.act(Position(0, self.position.board_fen()))

    def _begin_turn(self):
        side = "left" if self.position.turn == chess.WHITE else "right"
        self.port.act(ClockStarted(0, side))
        return side
