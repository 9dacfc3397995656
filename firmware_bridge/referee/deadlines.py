"""The referee's time, and everything that it is waiting for."""

from dataclasses import dataclass

from firmware_bridge.touches.history import NEVER


@dataclass(slots=True)
class Deadlines:
    """Each is a time in milliseconds, or NEVER. Those that fall together are served in this order."""

    now_ms: int = 0
    touch_log: int = NEVER
    """A change is known to be no flicker, and goes into the log."""
    equipment: int = NEVER
    """A link has been down too long, or a flickering square has settled."""
    new_game: int = NEVER
    """On a board with no game, the moves so far may show one."""
    signal: int = NEVER
    """The kings have stood in the centre long enough to give the result."""
    held: int = NEVER
    """The play that is followed off the record has a deadline of its own."""
    look: int = NEVER
    """A move may have settled, a press may be overdue, or a piece may have been astray too long."""
    stop_as_claim: int = NEVER
    """The clock was stopped after a quiet finding, and the game has not turned out to be over."""
    claims: int = NEVER
    """A lift may have lasted long enough to cost its player a claim."""

    def next_ms(self) -> int:
        return min(
            self.touch_log,
            self.equipment,
            self.new_game,
            self.signal,
            self.held,
            self.look,
            self.stop_as_claim,
            self.claims,
        )
