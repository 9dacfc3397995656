"""A game, played out turn by turn by two players whose hands may be on the board together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import chess
import chess.pgn

from firmware_bridge.simulation import ending, style
from firmware_bridge.simulation.clock import SimulatedClock
from firmware_bridge.simulation.duty import castling_squares
from firmware_bridge.simulation.hand import Hand
from firmware_bridge.simulation.idling import Idling
from firmware_bridge.simulation.offences import OFFENCES, Offence, OffenceName, plant
from firmware_bridge.simulation.stage import CENTRE, Stage
from firmware_bridge.simulation.style import TIDY, Dice, Style
from firmware_bridge.traces import format_input
from firmware_bridge_drivers.readings import Reading

_CLOCK_STARTS_MS = 500
_REACH_MS = 250
"""From the last thing that a hand did to the first lift of its next move."""
_RARE_CHANCE = 8
"""Castlings and promotions are few, so an offence is planted this much more often at one."""


@dataclass(frozen=True, slots=True)
class Performance:
    readings: list[Reading]
    """In order of time. At time 0 the pieces stand at `fen`; no reading says so."""
    moves: list[str]
    """UCI. The record should be exactly this, offences included."""
    offences: list[Offence]
    fen: str
    chess960: bool
    notes: list[str]
    """For each reading, its ply and the habit behind it."""
    result: str | None
    """What the kings signalled."""

    def trace_lines(self) -> Iterator[str]:
        """The performance as a trace, with what should be concluded in `#=` comments."""
        yield " ".join(["#= moves", *self.moves])
        for each in self.offences:
            yield f"#= alert {each.kind} * {each.player} ply {each.ply} permitted {' '.join(each.permitted)}"
        if self.result:
            yield f"#= result {self.result}"
        if self.chess960:
            yield "variant chess960"
        yield f"fen {self.fen}"
        for reading, note in zip(self.readings, self.notes, strict=True):
            yield f"{format_input(reading)}  # {note}"


def perform(
    game: chess.pgn.Game, seed: int, style: Style = TIDY, offences: Mapping[int, OffenceName] | None = None
) -> Performance:
    """Play the game's main line. The same arguments give the same performance.

    `offences` are planted at those plies, or at the first ply after that allows them, besides those of the style.
    """
    return _Table(game, Dice(seed, style), offences or {}).play()


class _Table:
    def __init__(self, game: chess.pgn.Game, dice: Dice, wanted: Mapping[int, OffenceName]) -> None:
        self._game = game
        self._dice = dice
        self._wanted = sorted(wanted.items())
        self._board = game.board()
        self._stage = Stage(self._board)
        first = game.next()
        self._clock = SimulatedClock(self._stage, dice.style, self._board.turn, _left_ms(first) if first else None)
        self._idling = Idling(self._clock)
        self._offences: list[Offence] = []
        # The last move: when it began, when it was made, and when the opponent would ordinarily start to think.
        self._began_ms = self._made_ms = self._calm_ms = _CLOCK_STARTS_MS
        self._centred_ms = 0
        self._hand_free_ms = dict.fromkeys(chess.COLORS, 0)
        self._pressed_last = dict.fromkeys(chess.COLORS, True)
        self._recapture_at_once = False

    def play(self) -> Performance:
        fen, moves = self._board.fen(), []
        if self._dice.style.clock == "times" or (self._clock.present and self._dice.chance(0.5)):
            self._clock.begin(_CLOCK_STARTS_MS)
        for node in self._game.mainline():
            if not node.move:
                break  # a null move, which no hand can play
            self._stage.ply += 1
            self._turn(node)
            moves.append(self._board.uci(node.move))
            self._board.push(node.move)
        result = self._end()
        script = self._stage.script()
        readings, notes = [cue[0] for cue in script], [cue[1] for cue in script]
        return Performance(readings, moves, self._offences, fen, self._board.chess960, notes, result)

    def _turn(self, node: chess.pgn.ChildNode) -> None:
        dice, move, player = self._dice, node.move, self._board.turn
        last_press_ms = self._clock.pressed_at_ms[player]
        hand = Hand(self._stage, dice, self._board, self._calm_ms + dice.within(dice.style.pace.think_ms))
        hand.t_ms = max(hand.t_ms, self._hand_free_ms[player] + _REACH_MS)
        if self._recapture_at_once:
            hand.t_ms, hand.at_once, hand.note = self._made_ms, True, "recapture at once"
            self._recapture_at_once = False
            began_ms = hand.t_ms
            hand.play(move)
        elif names := self._temptations(move):
            began_ms = self._offend(hand, move, names)
        else:
            began_ms = self._play_fairly(hand, node)
        whole_ms = hand.nudge(move, began_ms) if not hand.at_once and dice.habit("nudge") else hand.t_ms
        earliest_press_ms = max(self._made_ms, hand.unsettled_until_ms + 10, whole_ms - style.NEVER_EARLY_PRESS_MS)
        self._began_ms, self._made_ms = began_ms, hand.t_ms
        self._finish(hand, node, earliest_press_ms)
        self._hand_free_ms[player] = max(hand.t_ms, whole_ms)
        self._pressed_last[player] = self._clock.pressed_at_ms[player] > last_press_ms

    def _play_fairly(self, hand: Hand, node: chess.pgn.ChildNode) -> int:
        """Says when the move itself began."""
        dice, player = self._dice, self._board.turn
        if self._stage.ply > 1 and dice.habit("overlap"):
            lift_ms = self._made_ms - dice.up_to(1500, (20, 500))
            hand.t_ms = max(lift_ms, self._began_ms + 20, self._hand_free_ms[player] + _REACH_MS)
            hand.held_back_until_ms = max(self._made_ms, self._centred_ms) + 30
            hand.note = "overlap"
        else:
            self._idling.before_any_move(hand)
            self._idling.before_fair_move(hand, node.move)
            hand.unsettled_until_ms = max(hand.unsettled_until_ms, hand.t_ms - 200)
            if self._is_exchange(node) and hand.t_ms > self._stage.latest_ms and dice.habit("recapture at once"):
                self._recapture_at_once = hand.at_once = True
                hand.note = "recapture at once"
        began_ms = hand.t_ms
        hand.play(node.move)
        return began_ms

    def _is_exchange(self, node: chess.pgn.ChildNode) -> bool:
        reply = node.next()
        return reply is not None and reply.move.to_square == node.move.to_square and self._board.is_capture(node.move)

    def _temptations(self, move: chess.Move) -> list[OffenceName]:
        """The offences to try at this ply, in order."""
        if self._wanted and self._wanted[0][0] <= self._stage.ply:
            return [self._wanted[0][1]]
        rate = self._dice.style.offence_rate
        if move.promotion and self._dice.chance(rate * _RARE_CHANCE):
            return ["promotion changed"]
        if self._board.is_castling(move) and self._dice.chance(rate * _RARE_CHANCE):
            return ["rook first"]
        return self._dice.sample(OFFENCES, len(OFFENCES)) if self._dice.chance(rate) else []

    def _offend(self, hand: Hand, move: chess.Move, names: list[OffenceName]) -> int:
        """Plant the first of the offences that the position allows, or else just play. Says when the move began."""
        player = self._board.turn
        self._idling.before_any_move(hand)
        hand.t_ms = max(hand.t_ms, self._idling.excused_until_ms, self._stage.latest_ms + 600)
        for name in names:
            # After a move with no press, the next press could be that move's, and so would fix nothing.
            if name == "changed after the press" and not self._pressed_last[player]:
                continue
            if permitted := plant(name, hand, move, self._clock):
                self._offences.append(self._offence(name, move, permitted, hand.t_ms))
                if self._wanted and self._wanted[0][0] <= self._stage.ply:
                    del self._wanted[0]
                break
        else:
            hand.play(move)
        return hand.t_ms

    def _offence(self, name: OffenceName, move: chess.Move, permitted: list[chess.Move], made_ms: int) -> Offence:
        board = self._board
        maybe_signal = move.from_square == board.king(board.turn) and move.to_square in CENTRE
        due_ms = made_ms + style.ALERT_DUE_MS + (style.KINGS_SIGNAL_MS if maybe_signal else 0)
        ucis = tuple(sorted(board.uci(each) for each in permitted))
        return Offence(name, self._stage.ply, "white" if board.turn else "black", ucis, due_ms)

    def _finish(self, hand: Hand, node: chess.pgn.ChildNode, earliest_press_ms: int) -> None:
        """The press, and the centring of the piece before or after it."""
        dice, player = self._dice, self._board.turn
        centring = not hand.at_once and dice.habit("centred")
        if centring and dice.chance(0.4):
            self._centre(hand, node.move)
            centring, earliest_press_ms = False, hand.t_ms + 50
        self._calm_ms = hand.t_ms
        if self._clock.can_press(player) and not dice.habit("forgotten press"):
            self._press(hand, earliest_press_ms, _left_ms(node))
        if centring:
            self._centre(hand, node.move)
            self._calm_ms = hand.t_ms

    def _press(self, hand: Hand, earliest_ms: int, left_ms: int | None) -> None:
        dice, habit = self._dice, ""
        t_ms = hand.t_ms + dice.within(dice.style.pace.press_ms)
        if not hand.at_once and dice.habit("early press"):
            t_ms, habit = hand.t_ms - dice.up_to(style.NEVER_EARLY_PRESS_MS), "early press"
        elif not hand.at_once and dice.habit("late press"):
            t_ms, habit = hand.t_ms + dice.up_to(40_000, (1200, 6000)), "late press"
        hand.t_ms = max(hand.t_ms, self._clock.press(max(t_ms, earliest_ms), habit, left_ms))
        if not dice.style.noise or dice.chance(0.6):  # otherwise the opponent does not wait for it
            self._calm_ms = hand.t_ms

    def _centre(self, hand: Hand, move: chess.Move) -> None:
        board, dice = self._board, self._dice
        square = castling_squares(board, move)[dice.choice((0, 2))] if board.is_castling(move) else move.to_square
        # The window opens with the landing or the press, which an early press or a second piece may have preceded.
        opened_ms = max(self._stage.changed_at_ms[square], self._clock.pressed_at_ms[board.turn])
        lift_ms = opened_ms + dice.up_to(style.CENTRING_WINDOW_MS, (100, 900))
        if lift_ms >= hand.t_ms + 50:
            hand.t_ms = lift_ms
            hand.touch(square, dice.up_to(style.NEVER_CENTRING_MS, (100, 600)), "centred")
            self._centred_ms = hand.t_ms

    def _end(self) -> str | None:
        result = self._game.headers.get("Result", "*")
        if not self._dice.style.signal or result not in ending.SIGNALS or self._board.is_game_over():
            return None
        # Any sooner, and a last king's move to the centre would be part of the signal.
        t_ms = self._stage.latest_ms + style.KINGS_SIGNAL_MS + self._dice.randint(1000, 30_000)
        ending.signal(Hand(self._stage, self._dice, self._board, t_ms), result)
        return result


def _left_ms(node: chess.pgn.ChildNode) -> int | None:
    seconds = node.clock()
    return None if seconds is None else round(seconds * 1000)
