"""Puts a move on the record that nobody saw land, and changes the record when a rival line overtakes it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from firmware_bridge.following import prices
from firmware_bridge.following.explain import explain
from firmware_bridge.following.line import Line, Step, Turn
from firmware_bridge.following.misfit import is_half_made
from firmware_bridge.following.rivals import Rival, moving_on, unsensed_steps
from firmware_bridge.following.settling import retraced_at, settles_at
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.judge import Judge
from firmware_bridge.referee.presses import Press
from firmware_bridge.referee.scoresheet import Scoresheet
from firmware_bridge.touches.history import NEVER, History

_MOST_GUESSES = 64
"""In one look."""


class _Option(Struct, frozen=True):
    """Take `rival` for the record, play `seen` and then `guess`, and `rest` explains the board from there."""

    cost: int
    rest: Line
    rival: Rival | None = None
    seen: int = 0
    guess: Step | None = None


class Rivalry:
    def __init__(self, sheet: Scoresheet, judge: Judge, history: History, time: Deadlines) -> None:
        self._sheet, self._judge, self._history, self._time = sheet, judge, history, time
        self.due_ms = NEVER
        self.challenged = False
        """Whether something cheaper than the record's own line is waiting to settle."""
        self._budget = self._to_beat = 0

    def try_on(self, line: Line, presses: Sequence[Press]) -> bool:
        """Returns whether the record has changed."""
        self.due_ms, self.challenged = NEVER, False
        sheet = self._sheet
        fault = line.fault
        usual_cost = prices.MISSING_PIECE.price * len(fault.missing) + prices.PASSING_PIECE.price * len(fault.extra)
        wanting = _unmoved(presses, line.steps) or line.cost > usual_cost or (line.steps and fault.missing[1:])
        in_doubt = sheet.rivals or (line.cost and wanting)
        if not in_doubt or (fault.extra and is_half_made(line.end, fault)):
            return False
        # Of two explanations that cost the same, the one that accuses nobody wins.
        to_beat = self._option(line, presses).cost + any(not step.legal for step in line.steps)
        if to_beat <= prices.UNSENSED.price and not (sheet.rivals or fault.extra):
            return False
        best = min(self._options(line, presses, to_beat), key=lambda each: each.cost, default=None)
        if best is None or best.cost >= to_beat:
            return False
        due_ms = self._settles_at(best, presses)
        if due_ms > self._time.now_ms:
            self.due_ms, self.challenged = due_ms, True
            return False
        if best.rival is not None:
            self._judge.doubts.switch_to(best.rival)
        elif best.seen:
            self._judge.record(line, best.seen)
        elif best.guess is not None:
            self._judge.play(best.guess)
        return True

    def _option(self, rest: Line, presses: Sequence[Press], cost: int = 0, before: Sequence[Step] = ()) -> _Option:
        cost += rest.cost + moving_on(rest, self._history) * bool(self._sheet.rivals or before)
        return _Option(cost + prices.PRESS_UNEXPLAINED.price * _unmoved(presses, (*before, *rest.steps)), rest)

    def _options(self, line: Line, presses: Sequence[Press], to_beat: int) -> Iterator[_Option]:
        history, now_ms, present = self._history, self._time.now_ms, self._sheet.turn
        starts: list[tuple[Rival | None, Sequence[Step], Turn]] = [(None, (), present)]
        for count, step in enumerate(() if line.back else line.steps, 1):
            if all(each.legal and each.stay for each in line.steps[:count]):
                starts.append((None, line.steps[:count], Turn(step.after, step.landing)))
        for rival in self._sheet.rivals:
            if rival.cost < to_beat:
                turn = Turn(rival.position, present.began)
                rest = explain([turn], history, now_ms)
                option = self._option(rest, presses, rival.cost)
                to_beat = min(to_beat, option.cost)
                starts.append((rival, (), turn))
                yield _Option(option.cost, rest, rival)
        self._budget, self._to_beat = _MOST_GUESSES, to_beat
        for start, seen, turn in starts:
            for guess, option in self._guesses(turn, seen, start.cost if start else 0, presses, again=True):
                yield _Option(option.cost, option.rest, start, len(seen), guess)

    def _guesses(
        self, turn: Turn, before: Sequence[Step], so_far: int, presses: Sequence[Press], again: bool
    ) -> Iterator[tuple[Step, _Option]]:
        """With `again`, a second unsensed move may follow, as when a capture shows for an instant and is retaken."""
        history, now_ms, mover = self._history, self._time.now_ms, turn.position.turn
        pressed = [each for each in presses if each.color == mover and each.needs_a_move]
        del pressed[: sum(step.before.turn == mover for step in before)]
        for guess, cost in unsensed_steps(turn, history) if pressed or self._has_landed(turn) else ():
            self._budget -= 1
            if so_far + cost >= self._to_beat or self._budget < 0:
                return
            captures, target = guess.before.victim(guess.move) is not None, guess.move.to_square
            after, line = Turn(guess.after, guess.landing), (*before, guess)
            option = self._option(explain([after], history, now_ms), presses, so_far + cost, line)
            goes_on = pressed or any(step.stay for step in option.rest.steps)
            if goes_on and option.rest.fault.out_of_place < history.limits.sweep_pieces:
                self._to_beat = min(self._to_beat, option.cost)
                yield guess, option
            shown = any(each.square == target and each.new == guess.after.squares[target] for each in history.changes)
            if again and captures and shown:
                yield from ((guess, each) for _, each in self._guesses(after, line, so_far + cost, presses, False))

    def _has_landed(self, turn: Turn) -> bool:
        """Whether any piece has been put somewhere new in this turn, which shows that play goes on."""
        changes, expected = self._history.changes, turn.position.squares
        return any(
            each.order > turn.began.done_order and each.arrival and each.new != expected[each.square]
            for each in changes
        )

    def _settles_at(self, option: _Option, presses: Sequence[Press]) -> int:
        """A guess waits for the reply to settle, and for its piece to show after all. A rival waits for rest."""
        rest, history, limits = option.rest, self._history, self._history.limits
        landed = [step for step in rest.steps if step.stay and step.legal]
        if any(
            step.before.turn == each.color and step.landing.t_ms <= each.t_ms for step in landed for each in presses
        ):
            return 0
        if rest.steps:
            counts = range(1, len(rest.steps) + 1)
            due_ms = min(settles_at(rest, history, count, self._time.now_ms) for count in counts)
            wary = option.guess is not None and not presses and self._sheet.retraces(rest.steps)
            centred_ms = option.guess.landing.t_ms + limits.centring_ms + 1 if option.guess else 0
            return max(due_ms, centred_ms, retraced_at(rest, rest.turn.began, history) if wary else 0)
        if option.guess is not None:
            return min(each.t_ms for each in presses) + limits.late_press_ms
        arrived = [each.t_ms for each in history.changes if each.arrival and each.next is None]
        return max(arrived, default=0) + limits.rest_ms


def _unmoved(presses: Sequence[Press], steps: Sequence[Step]) -> int:
    """How many of the presses want a move, and have none among the steps."""
    wanting = [each.color for each in presses if each.needs_a_move]
    for step in steps:
        if step.before.turn in wanting:
            wanting.remove(step.before.turn)
    return len(wanting)
