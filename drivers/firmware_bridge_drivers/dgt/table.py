"""The pieces and the clock of an emulated DGT board, whichever way it is wired to the host."""

from firmware_bridge_drivers.dgt import codec
from firmware_bridge_drivers.dgt.clock_codec import LEFT, RIGHT, Face
from firmware_bridge_drivers.placement import EMPTY, START, to_squares
from firmware_bridge_drivers.readings import (
    ClockPressed,
    ClockRead,
    ClockStarted,
    ClockStopped,
    FlagFell,
    Position,
    Reading,
    Side,
    SquareChanged,
    Times,
)

START_TIME_MS = 90 * 60 * 1000


class ForbiddenByteError(AssertionError):
    """The host sent what would have damaged a real board, or upset a real chain."""


def refuse_if_forbidden(command: int) -> None:
    if command in codec.FORBIDDEN:
        raise ForbiddenByteError(f"a DGT board was sent {command:02X}, which {codec.FORBIDDEN[command]}")


class Table:
    """Actions are in the players' frame. With `reversed`, White has the connector and the clock's right side."""

    def __init__(self, *, reversed: bool = False) -> None:
        self._reversed = reversed
        self.squares = list(self._as_sensed(START))
        self._left_ms = [START_TIME_MS, START_TIME_MS]
        self._flags = [False, False]
        self._turn = self._side("white")
        self._since_ms: int | None = None

    def dump(self) -> bytes:
        return codec.encode_squares("".join(self.squares))

    def move(self, action: SquareChanged | Position) -> list[tuple[int, int]]:
        """The field and piece code of each square that changed."""
        if isinstance(action, Position):
            wanted = list(enumerate(self._as_sensed(action.placement)))
        else:
            wanted = [(63 - action.square if self._reversed else action.square, action.piece or EMPTY)]
        changes = [(square, piece) for square, piece in wanted if self.squares[square] != piece]
        for square, piece in changes:
            self.squares[square] = piece
        return [(codec.encode_square(square), codec.PIECE_CODES.index(piece)) for square, piece in changes]

    def face(self, now_ms: int) -> Face:
        if self._since_ms is not None and now_ms > self._since_ms:
            self._left_ms[self._turn] -= now_ms - self._since_ms
            self._since_ms = now_ms
            if self._left_ms[self._turn] <= 0:
                self._drop_flag(self._turn)
        left, right = (-(-left_ms // 1000) for left_ms in self._left_ms)
        return Face((left, right), self._since_ms is not None, self._turn, (self._flags[LEFT], self._flags[RIGHT]))

    def next_tick_ms(self) -> int | None:
        return None if self._since_ms is None else self._since_ms + (self._left_ms[self._turn] % 1000 or 1000)

    def work_clock(self, action: Reading) -> list[Face]:
        """What the clock shows, step by step. A press on a stopped clock starts it first, as a player would."""
        now_ms = action.t_ms
        running = self.face(now_ms).running
        steps = []
        match action:
            case ClockPressed(side=side, times=times):
                if not running:
                    self._run(self._side(side), now_ms)
                    steps.append(self.face(now_ms))
                self._set(times)
                self._run(1 - self._side(side), now_ms)
            case ClockStarted(side=side, times=times):
                self._set(times)
                self._run(self._turn if side is None else self._side(side), now_ms)
            case ClockStopped(times=times):
                self._set(times)
                self._since_ms = None
            case ClockRead(times=times, running=side):
                self._set(times)
                if side is not None:
                    self._run(self._side(side), now_ms)
            case FlagFell(side=side):
                self._drop_flag(self._side(side))
        return [*steps, self.face(now_ms)]

    def _as_sensed(self, placement: str) -> str:
        return to_squares(placement)[:: -1 if self._reversed else 1]

    def _side(self, side: Side) -> int:
        if side in ("left", "right"):
            return LEFT if side == "left" else RIGHT
        return LEFT if (side == "white") != self._reversed else RIGHT

    def _set(self, times: Times | None) -> None:
        if times is not None:
            self._left_ms = [max(0, left_ms) for left_ms in times]
            self._flags = [False, False]

    def _run(self, side: int, now_ms: int) -> None:
        if any(self._flags):  # a frozen clock runs again only once it has been reset
            self._set((START_TIME_MS, START_TIME_MS))
        self._turn, self._since_ms = side, now_ms

    def _drop_flag(self, side: int) -> None:
        self._left_ms[side], self._flags[side], self._since_ms = 0, True, None
