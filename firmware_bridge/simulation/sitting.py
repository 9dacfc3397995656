"""A game, played out turn by turn by two players whose hands may be on the board together."""

from collections.abc import Callable, Iterable, Mapping

import chess
import chess.pgn

from firmware_bridge.simulation import style
from firmware_bridge.simulation.clock import SimulatedClock
from firmware_bridge.simulation.duty import castling_squares
from firmware_bridge.simulation.hand import Hand
from firmware_bridge.simulation.idling import Idling
from firmware_bridge.simulation.offences import OFFENCES, Offence, OffenceName, plant
from firmware_bridge.simulation.stage import CENTRE, Stage
from firmware_bridge.simulation.style import Dice
from firmware_bridge.simulation.truth import ExpectedAlert, GroundTruth, PlayedTurn, color_name

_CLOCK_STARTS_MS = 500
_REACH_MS = 50
"""From the last thing that a hand did to the first lift of its next move."""
_RARE_CHANCE = 8
"""Castlings and promotions are few, so an offence is planted this much more often at one."""


class Sitting:
    """`turn` plays a ply in the ordinary way. An episode plays its own with `ready`, `make`, `press` and `end_turn`."""

    def __init__(self, game: chess.pgn.Game, dice: Dice, wanted: Mapping[int, OffenceName]) -> None:
        self.dice = dice
        self.board = game.board()
        self.stage = Stage(self.board)
        self.truth = GroundTruth()
        self.coming: list[chess.Move] = []
        """The moves still to be played."""
        self._left_ms: dict[int, int] = {}
        """The game's own clock times, by ply."""
        for node in game.mainline():
            if not node.move:
                break  # a null move, which no hand can play
            self.coming.append(node.move)
            if (seconds := node.clock()) is not None:
                self._left_ms[len(self.coming)] = round(seconds * 1000)
        self.clock = SimulatedClock(self.stage, dice.style, self.board.turn, self._left_ms.get(1))
        self.idling = Idling(self.clock)
        self.while_thinking: Callable[[], None] = lambda: None
        self.hurried = False
        """The coming move is a recapture that arrives in one read with the capture, so nothing can come between."""
        self.closed = False
        """The game has been taken where no further episode makes sense."""
        self._wanted = sorted(wanted.items())
        self._hand: Hand | None = None
        self._may_overlap = False
        """Whether the coming move may be begun before the last has landed."""
        # The last move: when it began, when it was made, and when the opponent would ordinarily start to think.
        self._began_ms = self._made_ms = self._calm_ms = _CLOCK_STARTS_MS
        self._opened_ms = self._centred_ms = self._earlier_press_ms = 0
        self._hand_free_ms = dict.fromkeys(chess.COLORS, 0)
        self._pressed_last = dict.fromkeys(chess.COLORS, True)

    @property
    def ply(self) -> int:
        """The one to be played next."""
        return len(self.truth.moves) + 1

    @property
    def lever_in_step(self) -> bool:
        """Whether a press by the player to move would be for this move, and not for an earlier one."""
        return self.clock.can_press(self.board.turn) and all(self._pressed_last.values())

    def begin(self) -> None:
        """Start the clock, if no episode has."""
        self.wait_until(self.stage.latest_ms)
        if self.clock.started or self.ply > 1 or not self.clock.present:
            return
        if self.dice.style.clock == "times" or self.dice.chance(0.5):
            self.clock.begin(self._calm_ms)

    def wait_until(self, t_ms: int) -> None:
        """The next player begins to think no sooner than this."""
        self._calm_ms, self._may_overlap = max(self._calm_ms, t_ms), False

    def bystander(self, after_ms: int) -> Hand:
        """A hand that plays no turn, and begins so long after all that has happened."""
        return Hand(self.stage, self.dice, self.board, self.stage.latest_ms + after_ms)

    def ready(self) -> Hand:
        """The hand of the player to move, once he has thought and the board is at rest."""
        hand = self._think()
        hand.t_ms = max(hand.t_ms, self.stage.latest_ms + _REACH_MS)
        return hand

    def _think(self) -> Hand:
        if self._hand is None:
            dice, player = self.dice, self.board.turn
            self.stage.ply, self._opened_ms = self.ply, self._made_ms if self.ply > 1 else 0
            self._earlier_press_ms = self.clock.pressed_at_ms[player]
            t_ms = max(self._calm_ms + dice.within(dice.style.pace.think_ms), self._hand_free_ms[player] + _REACH_MS)
            self._hand = Hand(self.stage, dice, self.board, t_ms)
        return self._hand

    def make(self, origin: int | None = None) -> None:
        """Make the coming move. `origin` is where its piece stands, if it has been set down elsewhere."""
        hand = self._think()
        began_ms = hand.t_ms
        hand.play(self.coming[0], origin)
        self.landed(began_ms)

    def landed(self, began_ms: int) -> None:
        """The coming move is on the board."""
        self._began_ms, self._made_ms = began_ms, self._think().t_ms

    def press(self) -> None:
        """The player to move presses the clock, if he can."""
        hand = self._think()
        if self.clock.can_press(self.board.turn):
            t_ms = hand.t_ms + self.dice.within(self.dice.style.pace.press_ms)
            hand.t_ms = self.clock.press(t_ms, left_ms=self._left_ms.get(self.ply))

    def end_turn(self) -> None:
        """The reply waits for all that the episode did."""
        self._calm_ms = self._hand_free_ms[self.board.turn] = self._think().t_ms
        self._may_overlap = False
        self._record()

    def play_instead(self, moves: Iterable[chess.Move]) -> None:
        """Leave the game's own line."""
        self.coming, self._left_ms = list(moves), {}

    def expect(self, kinds: str, from_ms: int, until_ms: int, required: bool, by: chess.Color | None = None) -> None:
        player = None if by is None else color_name(by)
        self.truth.alerts.append(ExpectedAlert(kinds, self.stage.ply, from_ms, until_ms, required, player))

    def allow(self, kinds: str, from_ms: int, until_ms: int, by: chess.Color | None = None) -> None:
        self.expect(kinds, from_ms, until_ms, False, by)

    def turn(self, offence: OffenceName | None = None) -> None:
        if not self.hurried:
            self.while_thinking()
        overlaps = self._may_overlap and self._hand is None
        self._may_overlap = True
        hand, move, player = self._think(), self.coming[0], self.board.turn
        if self.hurried:
            hand.t_ms, hand.at_once, hand.note = self._made_ms, True, "recapture at once"
            self.hurried = False
            began_ms = hand.t_ms
            hand.play(move)
        elif names := [offence] if offence else self._temptations(move):
            began_ms = self._offend(hand, move, names)
        else:
            began_ms = self._play_fairly(hand, move, overlaps)
        whole_ms = hand.nudge(move, began_ms) if not hand.at_once and self.dice.habit("nudge") else hand.t_ms
        earliest_press_ms = max(self._made_ms, hand.unsettled_until_ms + 10, whole_ms - style.NEVER_EARLY_PRESS_MS)
        self.landed(began_ms)
        self._finish(hand, move, earliest_press_ms)
        self._hand_free_ms[player] = max(hand.t_ms, whole_ms)
        self._record()

    def _record(self) -> None:
        board, move, ply = self.board, self.coming.pop(0), self.ply
        press_ms = self.clock.pressed_at_ms[board.turn]
        pressed = self._pressed_last[board.turn] = press_ms > self._earlier_press_ms
        times = (self._opened_ms, self._began_ms, self._made_ms, press_ms if pressed else None)
        self.truth.turns.append(PlayedTurn(ply, board.copy(stack=False), move, *times))
        self.truth.moves.append(board.uci(move) + ("" if board.is_legal(move) else "!"))
        board.push(move)
        self._hand = None

    def _play_fairly(self, hand: Hand, move: chess.Move, may_overlap: bool) -> int:
        """Says when the move itself began."""
        dice, player = self.dice, self.board.turn
        if may_overlap and dice.habit("overlap"):
            lift_ms = self._made_ms - dice.up_to(1500, (20, 500))
            hand.t_ms = max(lift_ms, self._began_ms + 20, self._hand_free_ms[player] + _REACH_MS)
            hand.held_back_until_ms = max(self._made_ms, self._centred_ms) + 30
            hand.note = "overlap"
        else:
            self.idling.before_any_move(hand)
            self.idling.before_fair_move(hand, move)
            hand.unsettled_until_ms = max(hand.unsettled_until_ms, hand.t_ms - 200)
            if self._is_exchange() and hand.t_ms > self.stage.latest_ms and dice.habit("recapture at once"):
                self.hurried = hand.at_once = True
                hand.note = "recapture at once"
        began_ms = hand.t_ms
        hand.play(move)
        return began_ms

    def _is_exchange(self) -> bool:
        move, *rest = self.coming[:2]
        return bool(rest) and rest[0].to_square == move.to_square and self.board.is_capture(move)

    def _temptations(self, move: chess.Move) -> list[OffenceName]:
        """The offences to try at this ply, in order."""
        if self._wanted and self._wanted[0][0] <= self.ply:
            return [self._wanted[0][1]]
        rate = self.dice.style.offence_rate
        if move.promotion and self.dice.chance(rate * _RARE_CHANCE):
            return ["promotion changed"]
        if self.board.is_castling(move) and self.dice.chance(rate * _RARE_CHANCE):
            return ["rook first"]
        return self.dice.sample(OFFENCES, len(OFFENCES)) if self.dice.chance(rate) else []

    def _offend(self, hand: Hand, move: chess.Move, names: list[OffenceName]) -> int:
        """Plant the first of the offences that the position allows, or else just play. Says when the move began."""
        self.idling.before_any_move(hand)
        hand.t_ms = max(hand.t_ms, self.idling.excused_until_ms, self.stage.latest_ms + 600)
        for name in names:
            # After a move with no press, the next press could be that move's, and so would fix nothing.
            if name == "changed after the press" and not self._pressed_last[self.board.turn]:
                continue
            if permitted := plant(name, hand, move, self.clock):
                self.convict(name, permitted)
                if self._wanted and self._wanted[0][0] <= self.ply:
                    del self._wanted[0]
                break
        else:
            hand.play(move)
        return hand.t_ms

    def convict(self, name: OffenceName, permitted: list[chess.Move]) -> None:
        """The move that has just landed was an offence."""
        board, move = self.board, self.coming[0]
        maybe_signal = move.from_square == board.king(board.turn) and move.to_square in CENTRE
        due_ms = self._think().t_ms + style.ALERT_DUE_MS + (style.KINGS_SIGNAL_MS if maybe_signal else 0)
        ucis = tuple(sorted(board.uci(each) for each in permitted))
        self.truth.offences.append(Offence(name, self.ply, color_name(board.turn), ucis, due_ms))

    def _finish(self, hand: Hand, move: chess.Move, earliest_press_ms: int) -> None:
        """The press, and the centring of the piece before or after it."""
        dice, player = self.dice, self.board.turn
        centring = not hand.at_once and dice.habit("centred")
        if centring and dice.chance(0.4):
            self._centre(hand, move)
            centring, earliest_press_ms = False, hand.t_ms + 50
        self._calm_ms = hand.t_ms
        if self.clock.can_press(player) and not dice.habit("forgotten press"):
            self._press_untidily(hand, earliest_press_ms)
        if centring:
            self._centre(hand, move)
            self._calm_ms = hand.t_ms

    def _press_untidily(self, hand: Hand, earliest_ms: int) -> None:
        dice, habit = self.dice, ""
        t_ms = hand.t_ms + dice.within(dice.style.pace.press_ms)
        if not hand.at_once and dice.habit("early press"):
            t_ms, habit = hand.t_ms - dice.up_to(style.NEVER_EARLY_PRESS_MS), "early press"
        elif not hand.at_once and dice.habit("late press"):
            t_ms, habit = hand.t_ms + dice.up_to(40_000, (1200, 6000)), "late press"
        hand.t_ms = max(hand.t_ms, self.clock.press(max(t_ms, earliest_ms), habit, self._left_ms.get(self.ply)))
        if not dice.style.noise or dice.chance(0.6):  # otherwise the opponent does not wait for it
            self._calm_ms = hand.t_ms

    def _centre(self, hand: Hand, move: chess.Move) -> None:
        board, dice = self.board, self.dice
        square = castling_squares(board, move)[dice.choice((0, 2))] if board.is_castling(move) else move.to_square
        # The window opens with the landing or the press, which an early press or a second piece may have preceded.
        opened_ms = max(self.stage.changed_at_ms[square], self.clock.pressed_at_ms[board.turn])
        lift_ms = opened_ms + dice.up_to(style.CENTRING_WINDOW_MS, (100, 900))
        if lift_ms >= hand.t_ms + 50:
            hand.t_ms = lift_ms
            hand.touch(square, dice.up_to(style.NEVER_CENTRING_MS, (100, 600)), "centred")
            self._centred_ms = hand.t_ms
