"""Players' hands on an emulated board, at a person's pace on a simulated clock or in a hurry on the real one."""

import asyncio

import chess
from msgspec.structs import replace

from firmware_bridge_drivers.driver import SOLE
from firmware_bridge_drivers.readings import (
    Adjust,
    ClockPressed,
    ClockStarted,
    ClockStopped,
    FlagFell,
    Position,
    SquareChanged,
)

TOUCH_S = 1.7
"""Long enough that a lift and return always alerts."""
_SIDES = {chess.WHITE: "left", chess.BLACK: "right"}
_WORDS = {
    "white": ClockPressed(0, "left"),
    "black": ClockPressed(0, "right"),
    "flag-white": FlagFell(0, "left"),
    "flag-black": FlagFell(0, "right"),
    "start-white": ClockStarted(0, "left"),
    "start-black": ClockStarted(0, "right"),
    "stop": ClockStopped(0),
    "adjust": Adjust(0),
}


def script(text):
    """Dated readings. A number waits that many seconds, `e2-` lifts, `e4P` sets down, and a colour presses the clock.

    The other words are `start-white`, `flag-black`, `stop`, `adjust` and the like.
    """
    t_ms = 0
    for word in text.split():
        if word[0].isdigit():
            t_ms += round(float(word) * 1000)
        elif word in _WORDS:
            yield replace(_WORDS[word], t_ms=t_ms)
        else:
            yield SquareChanged(t_ms, chess.parse_square(word[:2]), None if word[2] == "-" else word[2])


class RealTime:
    step_s = think_s = 0.08
    sleep = staticmethod(asyncio.sleep)

    async def settle(self):
        """A process of its own cannot be asked whether it has caught up. Wait for what you expect of it."""


class Hands:
    """`position` is the game as `play` has made it. `put` and `do` leave it alone."""

    def __init__(self, port, device=SOLE, time=None):
        self.port = port
        self.position = chess.Board()
        self._device = device
        self._time = time or RealTime()
        self._clock_ms = None

    async def feed(self, readings):
        """Do each reading at its time, counted from now."""
        t_ms = 0
        for reading in readings:
            await self._time.sleep((reading.t_ms - t_ms) / 1000)
            t_ms = reading.t_ms
            self.port.act(reading, self._device)
        await self._rest(self._time.step_s)

    async def do(self, text):
        """See `script`: "h7- 1.8 h7p 0.5 g8- 0.4 f6n 0.3 black"."""
        await self.feed(script(text))

    async def put(self, square, piece):
        await self.do(square + (piece or "-"))

    async def touch(self, square, seconds=TOUCH_S):
        await self._begin_turn(press=True)
        await self.do(f"{square}- {seconds} {square}{self.position.piece_at(chess.parse_square(square))}")

    async def play(self, moves, press=True):
        """Any legal moves in SAN, each followed by a press of the clock. The first starts the clock."""
        for san in moves.split():
            await self._begin_turn(press)
            before = self.position.copy(stack=False)
            move = self.position.push_san(san)
            await self._rearrange(before, move.from_square, move.to_square)
            if press:
                self._clock_ms[not before.turn] -= 17_000
                self.port.act(ClockPressed(0, _SIDES[before.turn], tuple(self._clock_ms)), self._device)
        await self._rest(self._time.think_s)

    async def offend(self):
        """1. e4, and Black lifts the h7 pawn, puts it back and plays 1... Nf6."""
        await self.play("e4")
        await self.touch("h7")
        await self.play("Nf6")

    async def take_back(self, plies):
        for _ in range(plies):
            before = self.position.copy(stack=False)
            move = self.position.pop()
            await self._rearrange(before, move.to_square, move.from_square)
        await self._rest(self._time.think_s)

    async def set_up(self, position=None):
        """All the pieces at once: the start position, or the given chess.Board."""
        self.position = position.copy() if position else chess.Board()
        self._clock_ms = None
        self.port.act(Position(0, self.position.board_fen()), self._device)
        await self._rest(self._time.think_s)

    async def _begin_turn(self, press):
        if press and self._clock_ms is None:
            self._clock_ms = [5_400_000, 5_400_000]
            self.port.act(ClockStarted(0, _SIDES[self.position.turn], tuple(self._clock_ms)), self._device)
        await self._time.sleep(self._time.think_s)

    async def _rearrange(self, before, origin, target):
        """Move the one piece, clearing its target first, and then whatever else differs, such as a castling rook."""
        after = self.position
        others = [
            each
            for each in chess.SQUARES
            if each not in (origin, target) and before.piece_at(each) != after.piece_at(each)
        ]
        steps = [(origin, None), *[(target, None)] * bool(before.piece_at(target)), (target, after.piece_at(target))]
        steps += [(each, None) for each in others if before.piece_at(each)]
        steps += [(each, after.piece_at(each)) for each in (origin, *others) if after.piece_at(each)]
        for square, piece in steps:
            self.port.act(SquareChanged(0, square, piece and piece.symbol()), self._device)
            await self._time.sleep(self._time.step_s)

    async def _rest(self, seconds):
        await self._time.sleep(seconds)
        await self._time.settle()
