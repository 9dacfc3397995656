"""What the simulated people did, and so what a referee should conclude."""

from dataclasses import dataclass, field

import chess

from firmware_bridge.model.inputs import Color
from firmware_bridge.simulation.offences import Offence

FOR_EVER_MS = 10**12
ARTICLE_4 = "touch-move|released-piece"


def color_name(color: chess.Color) -> Color:
    return "white" if color else "black"


@dataclass(frozen=True, slots=True)
class ExpectedAlert:
    """One alert that must come, or else any number that may, since the alert table leaves them open."""

    kinds: str
    """Alternatives, parted by `|`. `*` is any kind."""
    ply: int
    """The ply during which its cause arose."""
    from_ms: int
    until_ms: int
    required: bool = False
    player: Color | None = None
    of_the_move: bool = False
    """The alert must name that very ply."""


@dataclass(frozen=True, slots=True)
class Episode:
    """One showing of a habit."""

    habit: str
    first_ply: int
    last_ply: int


@dataclass(frozen=True, slots=True)
class PlayedTurn:
    ply: int
    board: chess.Board
    """Before the move."""
    move: chess.Move
    opened_ms: int
    """When the move before it landed."""
    began_ms: int
    landed_ms: int
    pressed_ms: int | None

    @property
    def closed_ms(self) -> int:
        return max(self.landed_ms, self.pressed_ms or 0)


@dataclass(slots=True)
class GroundTruth:
    """Filled in as the game is played. `Performance` says what its like-named fields mean."""

    turns: list[PlayedTurn] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    open_plies: set[int] = field(default_factory=set)
    rematch: list[str] = field(default_factory=list)
    result: str | None = None
    start_known: bool = True
    begins_ms: int = 0
    offences: list[Offence] = field(default_factory=list)
    alerts: list[ExpectedAlert] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    unexplained: list[tuple[int, int]] = field(default_factory=list)
    """The square and time of each innocent lift whose length was drawn freely, so that it may look like a touch."""
    clouded_plies: set[int] = field(default_factory=set)
    """Plies in which an episode hides what an offence would need to show."""
