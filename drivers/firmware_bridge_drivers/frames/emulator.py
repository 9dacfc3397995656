"""The emulator of any board that sends whole frames."""

from abc import abstractmethod

from firmware_bridge_drivers.driver import SOLE, Emulator
from firmware_bridge_drivers.placement import EMPTY, START, to_squares
from firmware_bridge_drivers.readings import Position, Reading, SquareChanged


class FrameEmulator(Emulator):
    """Hands change the squares at once; the host learns of it with the next scan. These boards have no clock."""

    def __init__(self, scan_ms: int) -> None:
        self.scan_ms = scan_ms
        self.squares = to_squares(START)
        """In the board's own frame, a1 first."""
        self.lit: frozenset[int] = frozenset()
        """The squares that the host has lit."""

    @abstractmethod
    def _scan(self) -> bytes:
        """What the board sends after one pass over its squares."""

    def act(self, action: Reading, device: str = SOLE) -> bytes:
        if isinstance(action, SquareChanged):
            self.squares = self.squares[: action.square] + (action.piece or EMPTY) + self.squares[action.square + 1 :]
        elif isinstance(action, Position):
            self.squares = to_squares(action.placement)
        return b""

    def wake(self, now_ms: int) -> bytes:
        if self.wake_at_ms is None or now_ms < self.wake_at_ms:
            return b""
        self.wake_at_ms = now_ms + self.scan_ms
        return self._scan()
