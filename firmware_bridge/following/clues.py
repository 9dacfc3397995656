"""What the changes of a board without names suggest by themselves, before any line of play is laid over them."""

import chess

from firmware_bridge.following import prices
from firmware_bridge.following.arrangements import CENTRE, may_be_for_a_signal
from firmware_bridge.following.line import Step, Turn
from firmware_bridge.touches.history import NEVER, Change, History
from firmware_bridge_drivers.placement import EMPTY

_MOST_CHANGES = 48


class Clues:
    """The changes since a turn began, by square."""

    def __init__(self, turn: Turn, history: History, kings: dict[int, str]) -> None:
        """`kings` are the landings of a result signal, by their order."""
        start, limits = turn.position, history.limits
        self.start, self.history, self.kings = start, history, kings
        self.changes = changes = _steady([each for each in history.changes if each.order > turn.began.done_order])
        self.first = first = changes[0].order if changes else NEVER
        self.landings: dict[chess.Square, list[Change]] = {}
        self.lifts: dict[chess.Square, list[Change]] = {}
        moved_to = start.board.peek().to_square if start.board.move_stack else None
        for change in (*history.latest.values(), *history.changes):  # pieces that were in the air already
            away = change.new == EMPTY and change.order < first and (change.next is None or change.next.order >= first)
            early = change.t_ms > turn.began.lifted_ms and change.square != moved_to
            if away and (early or change.old == start.squares[change.square]):  # or else the piece came later, unsensed
                self.lifts[change.square] = [change]
        earlier = [lift for (lift,) in self.lifts.values()]
        self.long_gone = [each for each in earlier if each.t_ms < turn.began.lifted_ms - limits.disorder_ms]
        self.unsensed = [each for each in earlier if each in self.long_gone or self.ends_a_glimpse(each)]
        """Of those, the lifts that are rather the last sight of a piece that stands off centre."""
        for change in changes:
            (self.lifts if change.new == EMPTY else self.landings).setdefault(change.square, []).append(change)
        self.knocked = _knocked_over(changes, history)

    @property
    def are_too_many(self) -> bool:
        """For one turn. The board is being cleared, or is chattering."""
        return len(self.changes) > _MOST_CHANGES

    def ends_a_glimpse(self, lift: Change) -> bool:
        return lift.stay_ms > 0 and lift.t_ms - lift.stay_ms <= self.history.limits.dropout_ms


def _steady(changes: list[Change]) -> list[Change]:
    """Less the flicker that is over, so that one bad square does not use up what a turn is allowed."""
    if len(changes) <= _MOST_CHANGES:  # a capture and a quick recapture can pass for flicker too
        return changes
    flicker = set()
    for lift in changes:
        if lift.flicker and lift.new == EMPTY and (back := lift.next) and back.next and back.next.flicker:
            flicker |= {lift, back}
    return [each for each in changes if each not in flicker]


def _knocked_over(changes: list[Change], history: History) -> set[Change]:
    """The lifts of pieces that went together, more of them than a capture and an early reply would lift."""
    lifts = [each for each in changes if each.new == EMPTY and not each.flicker]
    return {
        lift
        for lift in lifts
        if len({each.square for each in lifts if abs(each.t_ms - lift.t_ms) <= history.scan_ms})
        > history.limits.knock_pieces
    }


def trail(lift: Change, history: History) -> list[Change]:
    """Where a piece showed for a moment, one square after another, as it slid away from this lift."""
    found: list[Change] = []
    last, limits = lift, history.limits
    for change in history.changes:
        if change.order <= last.order or change.flicker:
            continue
        if not change.arrival or change.next is None:
            break
        if change.t_ms - last.t_ms > limits.slide_ms or change.next.t_ms - change.t_ms > limits.dropout_ms:
            break
        found.append(change)
        last = change.next
    return found


def against_capturing(lift: Change, target: chess.Square, history: History) -> prices.Reasons:
    """What the trail says against an unseen capture. It should end on the way there, or with the victim next door."""
    last = next((each.square for each in reversed(trail(lift, history))), None)
    if last is None or chess.between(lift.square, target) >> last & 1 or chess.square_distance(last, target) == 1:
        return ()
    heads_away = chess.square_distance(last, target) > chess.square_distance(lift.square, target) + 1
    return (prices.SEEN_LEAVING if heads_away else prices.OFF_THE_PATH,)


def kings_in_the_centre(turn: Turn, history: History) -> dict[int, str]:
    """By their order, the landings that are kings set down for the result signal, whatever else could move there."""
    position, changes = turn.position, [each for each in history.changes if each.order > turn.began.done_order]
    if not any(each.next is None and each.new != EMPTY and may_be_for_a_signal("K", each.square) for each in changes):
        return {}
    squares = [position.squares.find(king) for king in "Kk"]
    lifts = [
        next((each for each in changes if each.square == square and each.new == EMPTY), None) for square in squares
    ]
    standing = [each for each in changes if each.new != EMPTY and each.next is None]
    away = sorted((each for each in lifts if each and not _has_stepped(each, standing)), key=lambda each: each.order)
    found: dict[int, str] = {}
    for lift in away:
        king, later = position.squares[lift.square], [each for each in standing if each.order > lift.order]
        central = [each for each in later if may_be_for_a_signal(king, each.square) and each.order not in found]
        back = any(each.square == lift.square for each in later)
        in_hand = [each for each in changes if each.order > lift.order and each.new == EMPTY and each.next is None]
        if central and (len(away) == 2 or not (back or in_hand)):
            found[central[0].order] = king
    return found


def _has_stepped(lift: Change, standing: list[Change]) -> bool:
    """Whether the king has come down again nearby, and not in the centre."""
    near = (each for each in standing if chess.square_distance(each.square, lift.square) <= 2)
    return any(each.order > lift.order and each.square not in CENTRE for each in near)


def lifted_again(turn: Turn, history: History) -> Change | None:
    """The last move's piece leaving its square again, if it is still away and went before anything else did."""
    moves = turn.position.board.move_stack
    standing = (each for each in history.changes if each.order > turn.began.done_order and each.next is None)
    first = next((each for each in standing if not each.rebound), None)
    return first if first and moves and (first.square, first.new) == (moves[-1].to_square, EMPTY) else None


def is_out_of_step(step: Step, turn: Turn, history: History) -> bool:
    """Whether the board had parted from the record before this turn, so that the fault may well be the record's.

    A piece that shows nowhere may stand off centre. That casts doubt on an illegal move, but not on what was touched.
    """
    for square in history.differing(step.after.squares):
        latest = history.latest.get(square)
        if (latest is None or latest.t_ms < turn.began.lifted_ms) and (
            history.squares[square] != EMPTY or not step.legal
        ):
            return True
    return False
