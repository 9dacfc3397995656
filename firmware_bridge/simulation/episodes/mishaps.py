"""Episodes in which a move goes wrong for the hand, the sensors or the clock, and nobody breaks a rule."""

from collections.abc import Sequence

import chess

from firmware_bridge.simulation import ending, style
from firmware_bridge.simulation.duty import handled, victim_square
from firmware_bridge.simulation.episodes.gestures import arrange, innocent_lift, misplaced, nearest, pieces_of
from firmware_bridge.simulation.sitting import Sitting
from firmware_bridge.simulation.stage import neighbours
from firmware_bridge.simulation.truth import FOR_EVER_MS
from firmware_bridge_drivers.readings import Gap

_UNSENSED_MS = 10_000
_EDGE = chess.BB_FILE_A | chess.BB_FILE_H | chess.BB_BACKRANKS


def toppled_neighbour(sitting: Sitting) -> None:
    """The moving hand knocks over the piece nearest its target, and stands it up before pressing."""
    dice, hand = sitting.dice, sitting.ready()
    sitting.make()
    square = nearest(sitting.stage.pieces, sitting.coming[0].to_square)[1]
    hand.t_ms = innocent_lift(sitting, hand.t_ms + dice.tail(120, 1), square, dice.tail(2000), "toppled")
    sitting.press()
    sitting.end_turn()


def toppled_on_the_way_to_the_clock(sitting: Sitting) -> None:
    dice, hand, target = sitting.dice, sitting.ready(), sitting.coming[0].to_square
    sitting.make()
    square = dice.choice(nearest(sitting.stage.pieces, target)[1:5])
    hand.wait(dice.tail(350))
    fell_ms = hand.t_ms
    sitting.press()
    hand.t_ms = innocent_lift(sitting, fell_ms, square, hand.t_ms - fell_ms + dice.tail(2000), "toppled")
    sitting.end_turn()


def _misread(sitting: Sitting, reads: str | None, for_ms: int, habit: str) -> tuple[int, int]:
    """Play on while the moved piece reads wrongly. Says from when until when that was."""
    stage, hand, square = sitting.stage, sitting.ready(), sitting.coming[0].to_square
    sitting.make()
    landed_ms = stage.changed_at_ms[square]
    stage.misread(square, reads, landed_ms + for_ms, habit)
    hand.t_ms = max(hand.t_ms, landed_ms)
    sitting.press()
    sitting.end_turn()
    while sitting.coming and stage.latest_ms < landed_ms + for_ms and stage.changed_at_ms[square] == landed_ms:
        sitting.turn()
        if reads or stage.changed_at_ms[square] > landed_ms:
            sitting.truth.clouded_plies.add(sitting.ply - 1)
    stage.settle()
    return landed_ms, min(landed_ms + for_ms, stage.latest_ms)


def unsensed_landing(sitting: Sitting, median_ms: int) -> None:
    """The piece lands off centre, and shows only when somebody centres it or it moves on."""
    board, moves, ply = sitting.board.copy(), list(sitting.coming), sitting.ply
    from_ms, until_ms = _misread(sitting, None, sitting.dice.tail(median_ms), "lands off centre")
    if until_ms - from_ms >= _UNSENSED_MS:
        sitting.allow("mismatch", from_ms, until_ms + style.ALERT_DUE_MS)
    if moves[0].promotion:  # until it is sensed, it could be any piece
        sitting.truth.open_plies.add(ply)
    onward = moves_on(moves[: sitting.ply - ply])
    if onward and sitting.truth.turns[ply + onward - 1].began_ms <= until_ms and _has_twin(board, moves[: onward + 1]):
        sitting.truth.open_plies.update((ply, ply + onward))


def moves_on(moves: Sequence[chess.Move]) -> int:
    """How many plies after the first of these its piece moves again, or 0 if it is taken or stays."""
    square = moves[0].to_square
    later = [index for index, move in enumerate(moves) if index and square in (move.from_square, move.to_square)]
    return later[0] if later and moves[later[0]].from_square == square else 0


def _has_twin(board: chess.Board, moves: list[chess.Move]) -> bool:
    """Whether the piece could have reached its second square by way of another first one."""
    first, *between, last = moves
    if board.is_capture(first):
        return False
    for other in board.generate_legal_moves(chess.BB_SQUARES[first.from_square], ~board.occupied):
        twin = board.copy(stack=False)
        line = [other, *between, chess.Move(other.to_square, last.to_square, last.promotion)]
        while line and twin.is_legal(line[0]):
            twin.push(line.pop(0))
        if other != first and not line:
            return True
    return False


def misread_piece(sitting: Sitting) -> None:
    """The moved piece reads as another. That one move may be recorded anyhow, but the game must be followed."""
    dice, ply = sitting.dice, sitting.ply
    piece = sitting.stage.pieces[sitting.coming[0].from_square]
    wrong = dice.choice([each for each in "PNBRQKpnbrqk" if each != piece])
    from_ms, until_ms = _misread(sitting, wrong, dice.tail(8000, 1.2), "misread")
    sitting.allow("mismatch|illegal-move", from_ms, until_ms + style.ALERT_DUE_MS)
    sitting.truth.open_plies.add(ply)


def slow_blinking(sitting: Sitting) -> None:
    """A piece that stands off centre drops out for seconds at a time, until the game needs it."""
    dice, plies = sitting.dice, min(len(sitting.coming), sitting.dice.randint(8, 16))
    used = {square for move in sitting.coming[:plies] for square in (move.from_square, move.to_square)}
    square = dice.choice([each for each in sorted(sitting.stage.pieces) if each not in used] or [0])
    for _ in range(plies):
        if square in sitting.stage.pieces and not sitting.hurried and dice.chance(0.75):
            hand = sitting.ready()
            hand.t_ms = innocent_lift(sitting, hand.t_ms, square, dice.tail(1800), "blinks") + dice.tail(3000)
        sitting.turn()


def victim_left(sitting: Sitting, beside: bool) -> None:
    """The captured piece is pushed to the next square, or parked at the edge, and taken off later."""
    dice, stage, hand, move = sitting.dice, sitting.stage, sitting.ready(), sitting.coming[0]
    victim = stage.pieces[handled(sitting.board, move)[1]]
    sitting.make()
    hand.t_ms = stage.latest_ms + dice.tail(300, 0.5)
    needed = {each.to_square for each in sitting.coming[1:7]}
    vacant = [each for each in stage.vacant(chess.SQUARES, hand.t_ms) if each not in needed]
    liked = neighbours(move.to_square) if beside else list(chess.scan_forward(_EDGE))
    square = dice.choice([each for each in vacant if each in liked] or vacant)
    misplaced(sitting, hand.t_ms, stage.show(hand.t_ms, square, victim, dice.tail(4500), "victim left"))
    sitting.press()
    sitting.end_turn()


def _promotion(sitting: Sitting) -> tuple[chess.Move, str]:
    move = sitting.coming[0]
    return move, chess.Piece(move.promotion or chess.QUEEN, sitting.board.turn).symbol()


def queen_fetched(sitting: Sitting) -> None:
    """The clock is stopped, before the pawn's move or after it, while the arbiter brings the piece (Article 6.11.2)."""
    dice, hand, habit = sitting.dice, sitting.ready(), "queen fetched"
    (move, piece), began_ms, pawn_first = _promotion(sitting), hand.t_ms, dice.chance(0.7)
    if pawn_first:
        hand.shift(move.from_square, move.to_square, habit)
        hand.wait(dice.tail(1500))
    sitting.clock.stop(hand.t_ms)
    hand.wait(dice.tail(30_000))
    if pawn_first:
        hand.lift(move.to_square, habit)
        hand.step()
        hand.put(move.to_square, piece, habit)
        sitting.landed(began_ms)
    hand.wait(dice.tail(3000))
    sitting.clock.restart(hand.t_ms)
    hand.wait(dice.tail(1000))
    if not pawn_first:
        sitting.make()
    sitting.press()
    sitting.end_turn()


def queen_first(sitting: Sitting) -> None:
    """The new piece is set on the last rank before the pawn is taken off (Article 4.6)."""
    dice, hand, habit = sitting.dice, sitting.ready(), "queen first"
    (move, piece), began_ms = _promotion(sitting), hand.t_ms
    if victim_square(sitting.board, move) is not None:
        hand.lift(move.to_square, habit)
        hand.step()
    hand.put(move.to_square, piece, habit)
    hand.wait(dice.tail(1500, 1))
    hand.lift(move.from_square, habit)
    if hand.t_ms - began_ms >= style.NEVER_MISSING_MS:
        sitting.allow("mismatch", began_ms, hand.t_ms + style.ALERT_DUE_MS)
    sitting.landed(began_ms)
    sitting.press()
    sitting.end_turn()


def queen_of_the_wrong_colour(sitting: Sitting) -> None:
    hand, habit = sitting.ready(), "wrong colour"
    (move, piece), began_ms = _promotion(sitting), hand.t_ms
    hand.lift(move.from_square, habit)
    hand.step()
    placed_ms = hand.t_ms
    hand.show(move.to_square, piece.swapcase(), sitting.dice.tail(2000), habit)
    misplaced(sitting, placed_ms, hand.t_ms, "mismatch|illegal-move")
    hand.step()
    hand.put(move.to_square, piece, habit)
    sitting.landed(began_ms)
    sitting.press()
    sitting.end_turn()


def _two_turns_unpressed(sitting: Sitting, times: int = 1) -> None:
    sitting.clock.unheeded = True
    for _ in range(2 * times):
        sitting.turn()
    while sitting.hurried and len(sitting.coming) > 2:
        sitting.turn()
        sitting.turn()
    sitting.clock.unheeded = False


def presses_made_up(sitting: Sitting) -> None:
    """Both forget the clock. Then one presses, and the other presses straight back, to get their increments."""
    _two_turns_unpressed(sitting)
    for median_ms in (5000, 1200):
        sitting.wait_until(sitting.clock.press(sitting.stage.latest_ms + sitting.dice.tail(median_ms), "press made up"))


def clock_paused_by_accident(sitting: Sitting) -> None:
    """Play goes on unawares. Once the presses are back, what happened meanwhile proves to have been play."""
    sitting.clock.stop(sitting.ready().t_ms)
    sitting.ready().wait(sitting.dice.tail(5000))
    _two_turns_unpressed(sitting, sitting.dice.randint(1, 3))
    sitting.clock.restart(sitting.stage.latest_ms + sitting.dice.tail(8000))
    sitting.wait_until(sitting.stage.latest_ms)
    for _ in sitting.coming[:4]:
        sitting.turn()


def adjourned(sitting: Sitting) -> None:
    """The link is closed, and the same position stands when it opens again."""
    hand = sitting.ready()
    sitting.stage.add(Gap(hand.t_ms), "adjourned")
    hand.wait(sitting.dice.tail(120_000))
    sitting.stage.report(hand.t_ms, "adjourned")
    hand.wait(sitting.dice.tail(10_000))
    sitting.turn()


def result_signalled_by_mistake(sitting: Sitting) -> None:
    """A handshake is taken for a resignation. It was a draw offer, so the kings go back and the presses go on."""
    dice, hand = sitting.dice, sitting.ready()
    began_ms = hand.t_ms
    sitting.clock.stop(hand.t_ms)
    hand.wait(dice.tail(4000))
    ending.signal(hand, dice.choice(list(ending.SIGNALS)))
    hand.wait(dice.tail(60_000))
    arrange(hand, pieces_of(sitting.board), "kings put back")
    hand.wait(dice.tail(10_000))
    sitting.clock.restart(hand.t_ms)
    hand.wait(dice.tail(4000))
    for _ in range(4):
        sitting.turn()
    sitting.allow("mismatch", began_ms, sitting.stage.latest_ms)


def flag_unnoticed(sitting: Sitting) -> None:
    """The game is over by the Laws, so what follows need only be recorded."""
    hand = sitting.ready()
    sitting.clock.fall(hand.t_ms)
    sitting.expect("flag", hand.t_ms, FOR_EVER_MS, required=True, by=sitting.board.turn)
    hand.wait(sitting.dice.tail(1000))
    sitting.play_instead(sitting.coming[:6])
    sitting.truth.clouded_plies.update(range(sitting.ply, sitting.ply + 6))
    sitting.closed = True
    sitting.turn()
