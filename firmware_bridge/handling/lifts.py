"""What it meant when a piece left its square and returned: one table of tests, and the first that holds decides."""

from collections.abc import Callable, Iterator

import chess
from msgspec import Struct

from firmware_bridge.following.line import Step
from firmware_bridge.handling.kinds import Circumstances, Meaning
from firmware_bridge.touches.history import Change, History
from firmware_bridge_drivers.placement import EMPTY
from firmware_bridge_drivers.readings import untimed_touch_ms


class Lift(Struct, frozen=True):
    """One piece's absence from its square, with all that the tests may ask."""

    change: Change
    index: int
    """Its place in the history."""
    back: Change | None
    now_ms: int
    in_a_run: bool
    step: Step | None
    """The move in which the turn ended."""
    circumstances: Circumstances
    history: History

    @property
    def away_ms(self) -> int:
        return (self.back.t_ms if self.back else self.now_ms) - self.change.t_ms

    def around(self, within_ms: int) -> Iterator[Change]:
        """The other changes of about the same moment."""
        changes = self.history.changes
        for indexes in (range(self.index - 1, -1, -1), range(self.index + 1, len(changes))):
            for index in indexes:
                if abs(changes[index].t_ms - self.change.t_ms) > within_ms:
                    break
                yield changes[index]


def _is_a_dropout(lift: Lift) -> bool:
    return lift.away_ms <= lift.history.limits.dropout_ms


def _blinks(lift: Lift) -> bool:
    """A knight that stands off centre drops out for seconds at a time, whoever is to move."""
    return lift.change.square in lift.circumstances.blinking


def _was_just_moved(lift: Lift, within_ms: int) -> bool:
    began = lift.circumstances.turn.began
    just_moved = lift.circumstances.previous is not None and lift.change.stay_ms >= began.lifted_ms
    return just_moved and lift.change.t_ms - max(began.t_ms, lift.circumstances.pressed_ms) <= within_ms


def _is_centring(lift: Lift) -> bool:
    """Black plays ...e5, presses, and at once sets the pawn straight."""
    limits = lift.history.limits
    return lift.away_ms <= limits.centring_ms and _was_just_moved(lift, limits.centring_window_ms)


def _is_announced(lift: Lift) -> bool:
    return lift.change.adjuster is not None


def _came_before_the_game(lift: Lift) -> bool:
    """The clock had not been started, or White centred his knight long before 1.e4."""
    if lift.change.t_ms < lift.circumstances.clock_started_ms:
        return True
    moved_ms = lift.step.landing.t_ms if lift.step else lift.now_ms
    ended_ms = lift.change.t_ms + lift.away_ms
    return lift.circumstances.from_the_set_up and moved_ms - ended_ms >= lift.history.limits.before_game_ms


def _is_a_knock(lift: Lift) -> bool:
    """Pieces that go at once were hit by a sleeve, which is plainly accidental (Article 4.2.2).

    A capture lifts one of each colour together, and castling king and rook, so those two pairs prove nothing.
    """
    limits, expected = lift.history.limits, lift.circumstances.turn.position.squares
    others = {
        each.square: each.old
        for each in lift.around(min(lift.history.scan_ms, limits.dropout_ms))
        if each.old == expected[each.square] != EMPTY and each.square != lift.change.square
        if not each.flicker
    }
    piece = lift.change.old
    return len(others) + 1 >= limits.knock_pieces or any(
        other.isupper() == piece.isupper() and (other + piece).lower() not in ("kr", "rk") for other in others.values()
    )


def _is_in_a_run(lift: Lift) -> bool:
    return lift.in_a_run


def _was_toppled(lift: Lift) -> bool:
    """By a piece that landed beside it, or by the hand that had just moved, on its way to the clock."""
    change, limits, circumstances = lift.change, lift.history.limits, lift.circumstances
    began, moved = circumstances.turn.began, circumstances.previous is not None
    unpressed = not circumstances.pressed_ms or change.t_ms <= circumstances.pressed_ms
    if moved and unpressed and change.order > began.done_order and change.t_ms - began.t_ms <= limits.to_the_clock_ms:
        return True
    # A like piece next door may be this one, shoved aside, unless it is the piece of a move.
    landings = (began.done_order, lift.step.landing.done_order if lift.step else 0)
    return any(
        each.arrival and chess.square_distance(each.square, change.square) == 1
        for each in lift.around(limits.toppled_ms)
        if each.new != change.old or each.order in landings
    )


def _is_set_straight(lift: Lift) -> bool:
    """Black plays ...e5, presses, writes the move down and centres the pawn. White need not take it."""
    limits = lift.history.limits
    return lift.away_ms < limits.straightening_ms and _was_just_moved(lift, limits.straightening_window_ms)


def _is_brief(lift: Lift) -> bool:
    limits = lift.history.limits
    touch_ms = limits.touch_ms if lift.history.timed else untimed_touch_ms(limits.touch_ms, limits.dropout_ms)
    return lift.back is None or lift.away_ms < touch_ms


_TESTS: tuple[tuple[Callable[[Lift], bool], Meaning], ...] = (
    (_is_a_dropout, Meaning.NOTHING),
    (_blinks, Meaning.NOTHING),
    (_is_centring, Meaning.NOTHING),
    (_is_announced, Meaning.ANNOUNCED),
    (_came_before_the_game, Meaning.BEFORE_THE_GAME),
    (_is_a_knock, Meaning.KNOCKED),
    (_is_in_a_run, Meaning.RUN),
    (_was_toppled, Meaning.TOPPLED),
    (_is_set_straight, Meaning.SET_STRAIGHT),
    (_is_brief, Meaning.BRIEF),
)


def meaning_of(lift: Lift) -> Meaning:
    for holds, meaning in _TESTS:
        if holds(lift):
            return meaning
    return Meaning.TOUCH


def runs(circumstances: Circumstances, history: History) -> set[Change]:
    """The lifts that belong to a run: a player says "I adjust", presses no button, and centres a2, b2 and b1."""
    limits, standing = history.limits, circumstances.turn.position.squares
    earlier = (circumstances.previous or circumstances.turn).position.squares
    began = circumstances.turn.began.done_order
    chains: list[list[Change]] = []
    down_ms = -limits.adjust_next_ms - 1
    for lift in history.changes:
        square = lift.square
        at_rest = lift.old == standing[square] != EMPTY and (lift.order > began or lift.old == earlier[square])
        # A rook that is captured, with no empty square between, has not come back when the other rook recaptures.
        sensed = lift.new == EMPTY and lift.seen and not lift.flicker and square not in circumstances.blinking
        if at_rest and sensed and (back := lift.back()):
            if lift.t_ms - down_ms > limits.adjust_next_ms:
                chains.append([])
            chains[-1].append(lift)
            down_ms = max(down_ms, back.t_ms)
    long_enough = [chain for chain in chains if len({each.square for each in chain}) >= limits.run_pieces]
    return {lift for chain in long_enough for lift in chain}
