"""What several episodes do alike."""

from collections.abc import Iterator, Mapping, Sequence

import chess

from firmware_bridge.simulation import style
from firmware_bridge.simulation.games import random_moves
from firmware_bridge.simulation.hand import Hand
from firmware_bridge.simulation.sitting import Sitting

Pieces = Mapping[int, str]


def pieces_of(board: chess.BaseBoard) -> dict[int, str]:
    return {square: piece.symbol() for square, piece in board.piece_map().items()}


HOME: Pieces = pieces_of(chess.BaseBoard())


def innocent_lift(sitting: Sitting, t_ms: int, square: int, for_ms: int, habit: str) -> int:
    """A piece leaves and returns with no thought of moving it. Says when it was back."""
    back_ms = sitting.stage.away(t_ms, square, for_ms, habit)
    sitting.truth.unexplained.append((square, back_ms - for_ms))
    return back_ms


def centre_in_turn(sitting: Sitting, hand: Hand, squares: Sequence[int], habit: str) -> None:
    for square in squares:
        hand.t_ms = innocent_lift(sitting, hand.t_ms, square, hand.dice.tail(1100, 0.6), habit)
        hand.wait(hand.dice.tail(600))


def topple(sitting: Sitting, t_ms: int, squares: Sequence[int], habit: str, down_until_ms: int = 0) -> int:
    """The pieces fall at about the same moment, and are stood up one by one. Says when the last was."""
    dice = sitting.dice
    falls_ms = [t_ms + dice.tail(50) for _ in squares]
    back_ms = max(*falls_ms, down_until_ms)
    for square, fall_ms in zip(squares, falls_ms, strict=True):
        back_ms = innocent_lift(sitting, fall_ms, square, back_ms + dice.tail(1200) - fall_ms, habit)
    return back_ms


def nearest(pieces: Pieces, square: int) -> list[int]:
    return sorted(pieces, key=lambda each: (chess.square_distance(each, square), each))


def misplaced(sitting: Sitting, from_ms: int, until_ms: int, kinds: str = "mismatch") -> None:
    """A piece stood where the game has none. The alert for ten seconds of that is due within two more."""
    if until_ms - from_ms > style.NEVER_MISPLACED_MS:
        required = until_ms - from_ms >= style.ALWAYS_MISPLACED_MS + style.ALERT_DUE_MS
        sitting.expect(kinds, from_ms, until_ms + style.ALERT_DUE_MS, required)


def rearrange(hand: Hand, wanted: Pieces, habit: str, first: int | None = None) -> Iterator[chess.Move]:
    """Bring the board to `wanted`, pausing after each piece with what it did: a null move if it came or went.

    `first` is the square of the piece to begin with.
    """
    pieces, dice = hand.stage.pieces, hand.dice
    while wrong := [square for square in chess.SQUARES if pieces.get(square) != wanted.get(square)]:
        strays, free = [each for each in wrong if each in pieces], [each for each in wrong if each not in pieces]
        journeys = [(start, end) for start in strays for end in free if pieces[start] == wanted[end]]
        arrivals = [end for end in free if wanted[end] not in (pieces[each] for each in strays)]
        journeys = [each for each in journeys if each[0] == first] or journeys
        if journeys and (first is not None or not arrivals or dice.chance(0.6)):
            start, end = dice.choice(journeys)
            hand.shift(start, end, habit)
            yield chess.Move(start, end)
        elif arrivals:
            end = dice.choice(arrivals)
            hand.put(end, wanted[end], habit)
            yield chess.Move.null()
        else:
            hand.lift(dice.choice(strays), habit)
            yield chess.Move.null()
        first = None


def arrange(hand: Hand, wanted: Pieces, habit: str, pause_ms: int = 400, first: int | None = None) -> None:
    for _ in rearrange(hand, wanted, habit, first):
        hand.wait(hand.dice.tail(pause_ms, 0.5))


def begin_another_game(sitting: Sitting, hand: Hand, board: chess.Board) -> None:
    """A few moves from the position that now stands, which must be the board's last game."""
    dice, clock = sitting.dice, sitting.clock
    hand.board, clock.running = board, board.turn
    if clock.present:
        clock.begin(hand.t_ms, by_button=True)
    for move in random_moves(board, dice, 6):
        hand.t_ms, hand.note = max(hand.t_ms, sitting.stage.latest_ms) + dice.tail(2000), "another game"
        hand.play(move)
        board.push(move)
        if clock.present:
            clock.press(hand.t_ms + dice.within(dice.style.pace.press_ms))
        sitting.truth.rematch.append(move.uci())
