"""Carries a board's readings over a stall of ours.

Changes that queued while we were not looking are complete and in order, but their times are lost. Asking the board
for its position would throw them away, and with them every move but the last two or so. So after the gap, the move
that was under way is folded into one Position, where it can be mistaken for nothing, and the rest follow as they
came, all at one instant: they make moves, but no duration that could be evidence.
"""

from firmware_bridge_drivers.placement import EMPTY, to_placement, to_squares
from firmware_bridge_drivers.readings import ClockPressed, Gap, Position, Reading, SquareChanged


class StallBuffer:
    def __init__(self) -> None:
        self._squares: list[str] | None = None
        self._crossing = False
        self._white_hand: bool | None = None

    @property
    def in_step(self) -> bool:
        """Whether the referee knows the squares."""
        return self._squares is not None and not self._crossing

    def begin(self) -> None:
        """The referee has been told of a gap that the driver knows nothing about."""
        self._crossing, self._white_hand = self._squares is not None, None

    def carry(self, reading: Reading) -> list[Reading]:
        """What the referee is to get for this reading."""
        if isinstance(reading, SquareChanged):
            return self._change(reading)
        if isinstance(reading, Position):
            self._squares, self._crossing = list(to_squares(reading.placement)), False
        elif isinstance(reading, Gap):
            self._squares, self._crossing = None, False
        elif isinstance(reading, ClockPressed) and self._crossing:
            return [*self.position(reading.t_ms), reading]
        return [reading]

    def finish(self, now_ms: int) -> list[Reading]:
        """The queue is empty. If nothing was in it, only the board can say how things stand."""
        return self.position(now_ms) if self._crossing and self._white_hand is not None else []

    def position(self, now_ms: int) -> list[Reading]:
        self._crossing = False
        return [] if self._squares is None else [Position(now_ms, to_placement("".join(self._squares)))]

    def _change(self, change: SquareChanged) -> list[Reading]:
        if self._squares is None:
            return [change]
        carried: list[Reading] = [change]
        if self._crossing:
            white = (change.piece or self._squares[change.square]).isupper()
            if self._white_hand in (None, white):
                self._white_hand, carried = white, []
            else:
                carried = [*self.position(change.t_ms), change]
        self._squares[change.square] = change.piece or EMPTY
        return carried
