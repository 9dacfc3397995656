"""One account of what the hands have done on a board without names: the moves, and where every other piece is."""

from itertools import chain

import chess
from msgspec import Struct

from firmware_bridge.following.arrangements import signalled_result
from firmware_bridge.following.line import Landing
from firmware_bridge.laws.position import Position, replaced
from firmware_bridge.touches.history import NEVER
from firmware_bridge_drivers.placement import EMPTY

NOWHERE = -1
MOST_HANDLED = 6
"""Of more pieces that are out of place, only the latest can be in a hand."""

Names = tuple[tuple[int, str, str], ...]
"""Changes by their order, with what each took away and brought. A later entry corrects an earlier one."""


class Loose(Struct, frozen=True):
    """A piece that is not on the square where the account's position has it."""

    piece: str
    origin: chess.Square
    """NOWHERE for a stranger: a captured piece, or one that has yet to leave its square."""
    at: chess.Square
    """NOWHERE while it is in a hand."""
    order: int
    t_ms: int
    """Of the change that put it there."""
    lift_order: int
    """Of its leaving its origin."""
    lifted_ms: int
    """When it was last taken up from rest."""
    passed: tuple[chess.Square, ...] = ()
    """Where it has shown for a moment since."""
    shown_ms: int = NEVER
    """When it showed on the first of those squares."""
    released: bool = False
    """It has rested on another square."""
    unsensed: bool = False
    """It is taken to stand on its origin, off centre."""
    victim: bool = False


class Played(Struct, frozen=True):
    move: chess.Move
    before: Position
    after: Position
    landing: Landing
    lift_order: int
    stay_order: int
    """Of the change that shows it, or 0 if none does."""
    names: Names
    """Since the ply before."""
    victim: chess.Square | None = None
    legal: bool = True

    @property
    def is_the_beginning(self) -> bool:
        """The account began after this move, and knows nothing of how it was made."""
        return self.before is self.after


class Account(Struct):
    cost: int
    ucis: tuple[str, ...]
    """The whole game."""
    plies: tuple[Played, ...]
    """The last few of them. The first may only say where the account began."""
    loose: tuple[Loose, ...]
    names: Names = ()
    """Since the last ply."""
    unpressed: tuple[int, int] = (0, 0)
    """By colour: 1 if a move awaits its press, and -1 if a press awaits its move."""
    doubted: frozenset[int] = frozenset()
    """The plies at which an account that was nearly as likely came to the same end by other moves."""
    released_ms: int = -1
    """When a piece that had rested on a new square was last taken up again, here and in any such other account."""

    @property
    def position(self) -> Position:
        return self.plies[-1].after

    @property
    def squares(self) -> str:
        """The pieces as a board with names would report them."""
        shown = {each.origin: EMPTY for each in self.loose if each.origin != NOWHERE}
        shown |= {each.at: each.piece for each in self.loose if each.at != NOWHERE}
        return replaced(self.position.squares, shown)

    @property
    def signals(self) -> bool:
        """Whether the kings have been set in the centre for the result."""
        return any(each.piece in "Kk" for each in self.loose) and signalled_result(self.squares) is not None

    @property
    def own_handled(self) -> list[Loose]:
        """The pieces of the player to move that a hand has taken from their squares."""
        handled = [each for each in self.loose if each.origin != NOWHERE and not each.unsensed]
        return [each for each in handled if each.piece.isupper() == self.position.turn]

    @property
    def is_in_play(self) -> bool:
        """Whether its loose pieces, if it has any, may be the next move and its victim."""
        loose, own = [each for each in self.loose if not each.unsensed], self.own_handled
        return not loose or (bool(own) and all(each in own or each.at == NOWHERE for each in loose))

    def astray(self, by_ms: int = -1) -> int:
        """How many pieces stand where no move has taken them, or have been in a hand since that time."""
        loose = [each for each in self.loose if each.piece not in "Kk"] if self.signals else self.loose
        return sum(each.at != NOWHERE or (each.lifted_ms <= by_ms and not each.unsensed) for each in loose)

    @property
    def all_names(self) -> dict[int, tuple[str, str]]:
        return {order: (old, new) for order, old, new in chain(*[each.names for each in self.plies], self.names)}

    def ply(self, number: int) -> Played | None:
        back = len(self.ucis) - number
        return self.plies[-1 - back] if 0 <= back < len(self.plies) else None

    def begins_with(self, ucis: tuple[str, ...]) -> bool:
        return self.ucis[: len(ucis)] == ucis

    def plies_unlike(self, ucis: tuple[str, ...]) -> list[int]:
        """Among those that both have."""
        if self.ucis[: len(ucis)] == ucis[: len(self.ucis)]:
            return []
        return [ply for ply, (own, other) in enumerate(zip(self.ucis, ucis, strict=False), 1) if own != other]


Ranked = list[tuple[int, Account]]
"""The likeliest first, each with all that it costs by now."""


def without(loose: tuple[Loose, ...], one: Loose | None) -> tuple[Loose, ...]:
    return loose if one is None else tuple([each for each in loose if each is not one])


def with_side(pair: tuple[int, int], color: chess.Color, value: int) -> tuple[int, int]:
    return (pair[0], value) if color else (value, pair[1])
