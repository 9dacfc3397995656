"""Episodes in which a rule is broken. Whether the board must see it depends on how long things happen to take."""

import chess

from firmware_bridge.simulation import style
from firmware_bridge.simulation.duty import handled, permitted_moves
from firmware_bridge.simulation.episodes.gestures import centre_in_turn, misplaced, nearest, topple
from firmware_bridge.simulation.games import random_moves
from firmware_bridge.simulation.offences import TOUCHED, other_moves
from firmware_bridge.simulation.sitting import Sitting
from firmware_bridge.simulation.stage import CENTRE, neighbours
from firmware_bridge.simulation.truth import ARTICLE_4, FOR_EVER_MS, color_name
from firmware_bridge_drivers.readings import Adjust

_CLAIM_MS, _CLAIM_DUE_MS = 30_000, 10_000
_PRESS_BACK_MS = 3000
_PLAYED_ON_PLIES = 6
_TOPPLED_MS = 1000
"""A piece that leaves sooner than this after a landing is in the table's row for accidents."""


def binding_pieces(board: chess.Board, move: chess.Move) -> list[int]:
    """The player's pieces that would forbid this move if he touched one of them first."""
    mobile = sorted({each.from_square for each in board.legal_moves})
    return [each for each in mobile if move not in permitted_moves(board, [each, *handled(board, move)])]


def touch_after_tidying(sitting: Sitting) -> None:
    dice, hand, squares = sitting.dice, sitting.ready(), sorted(sitting.stage.pieces)
    centre_in_turn(sitting, hand, dice.sample(squares, min(len(squares), dice.randint(3, 5))), "tidying")
    hand.wait(dice.tail(18_000))
    sitting.turn("own piece")


def _touch_and_move(sitting: Sitting, for_ms: int) -> None:
    dice, hand, board, move = sitting.dice, sitting.ready(), sitting.board, sitting.coming[0]
    hand.t_ms = max(hand.t_ms, sitting.idling.excused_until_ms)
    square = dice.choice(binding_pieces(board, move))
    hand.touch(square, for_ms, TOUCHED)
    hand.wait(dice.tail(3000))
    sitting.make()
    if for_ms > style.NEVER_AWAY_MS:
        sitting.convict("own piece", permitted_moves(board, [square, *handled(board, move)]))
    sitting.press()


def hesitant_touch(sitting: Sitting) -> None:
    for_ms = sitting.dice.tail(1800)
    _touch_and_move(sitting, for_ms)
    if for_ms < style.ALWAYS_AWAY_MS:
        sitting.truth.clouded_plies.add(sitting.ply)
    sitting.end_turn()


def claim_by_stopping_the_clock(sitting: Sitting) -> None:
    """A brief touch, and the opponent stops the clock to fetch the arbiter (Article 6.11.2)."""
    dice, hand = sitting.dice, sitting.ready()
    for_ms = dice.tail(850, 0.4)
    _touch_and_move(sitting, for_ms)
    ply, pressed_ms = sitting.ply, hand.t_ms
    stop_ms = pressed_ms + dice.tail(4000, 1)
    sitting.clock.stop(stop_ms)
    hand.t_ms = stop_ms + dice.tail(40_000)
    sitting.clock.restart(hand.t_ms)
    sitting.end_turn()
    turn = sitting.truth.turns[-1]
    claimed = stop_ms - turn.landed_ms <= _CLAIM_MS and hand.t_ms - stop_ms >= _CLAIM_DUE_MS
    if for_ms < style.ALWAYS_AWAY_MS:
        sitting.truth.clouded_plies.add(ply)
        if claimed and for_ms > style.NEVER_AWAY_MS:
            sitting.expect("touch-move", turn.opened_ms, stop_ms + _CLAIM_DUE_MS, required=True, by=turn.board.turn)


def other_squares(board: chess.Board, move: chess.Move) -> list[chess.Move]:
    """Where else the moving piece might be let go. A king in the centre is judged by another row."""
    moves = [] if move.promotion or board.is_castling(move) else other_moves(board, move, same_piece=True)
    return [each for each in moves if board.piece_type_at(each.from_square) != chess.KING]


def hesitant_release(sitting: Sitting) -> None:
    dice, hand, board, move = sitting.dice, sitting.ready(), sitting.board, sitting.coming[0]
    release, for_ms = dice.choice(other_squares(board, move)), dice.tail(2200)
    hand.shift(release.from_square, release.to_square, "let go")
    sitting.stage.strays_ms.append(hand.t_ms)
    hand.wait(for_ms)
    sitting.make(origin=release.to_square)
    on_the_way = chess.between(move.from_square, move.to_square) & chess.BB_SQUARES[release.to_square]
    if for_ms > (style.NEVER_ON_THE_WAY_MS if on_the_way else style.NEVER_ELSEWHERE_MS):
        sitting.convict("released", [release])
    if for_ms < style.ALWAYS_RELEASED_MS:
        sitting.truth.clouded_plies.add(sitting.ply)
    sitting.press()
    sitting.end_turn()


def adjust_after_the_release(sitting: Sitting) -> None:
    """Announcing an adjustment undoes no move."""
    dice, hand, player = sitting.dice, sitting.ready(), sitting.board.turn
    release, for_ms = dice.choice(other_squares(sitting.board, sitting.coming[0])), dice.tail(5000)
    hand.shift(release.from_square, release.to_square, "let go")
    hand.wait(for_ms)
    sitting.stage.add(Adjust(hand.t_ms, color_name(player)), "adjust after the release")
    hand.wait(dice.tail(600))
    hand.shift(release.to_square, release.from_square, "taken home")
    hand.wait(dice.tail(2000))
    sitting.make()
    sitting.convict("taken home", [release])
    if for_ms < style.ALWAYS_RELEASED_MS:
        sitting.truth.clouded_plies.add(sitting.ply)
    sitting.press()
    sitting.end_turn()


def moves_of_other_pieces(board: chess.Board, move: chess.Move) -> list[chess.Move]:
    spared = (move.from_square, board.king(board.turn))
    return [each for each in other_moves(board, move, same_piece=False) if each.from_square not in spared]


def offence_put_right(sitting: Sitting) -> None:
    """The opponent objects to a move with another piece. It goes back, and the touched piece moves. One alert."""
    dice, hand, clock, player = sitting.dice, sitting.ready(), sitting.clock, sitting.board.turn
    hand.t_ms = began_ms = max(hand.t_ms, sitting.idling.excused_until_ms)
    wrong = dice.choice(moves_of_other_pieces(sitting.board, sitting.coming[0]))
    touch_ms, stood_ms = dice.tail(3000, 0.6), dice.tail(8000)
    hand.touch(sitting.coming[0].from_square, touch_ms, TOUCHED)
    hand.wait(dice.tail(2500))
    hand.shift(wrong.from_square, wrong.to_square, "another piece")
    sitting.press()
    hand.wait(stood_ms)
    if clock.present:
        clock.stop(hand.t_ms)
        hand.wait(dice.tail(20_000))
    hand.shift(wrong.to_square, wrong.from_square, "put right")
    hand.wait(dice.tail(2500))
    if clock.present:
        clock.running = player
        clock.restart(hand.t_ms)
        hand.wait(dice.tail(2500))
    sitting.make()
    sitting.press()
    plain = touch_ms >= style.ALWAYS_AWAY_MS and (clock.present or stood_ms >= style.ALWAYS_RELEASED_MS)
    sitting.expect(ARTICLE_4, began_ms, FOR_EVER_MS, plain, player)
    sitting.end_turn()


def other_promotions(board: chess.Board, move: chess.Move) -> list[chess.Move]:
    queenings = [each for each in board.legal_moves if each.promotion == chess.QUEEN and not board.is_capture(each)]
    return [each for each in queenings if each.from_square != move.from_square and each.to_square != move.to_square]


def queen_set_down_and_taken_away(sitting: Sitting) -> None:
    dice, hand, player = sitting.dice, sitting.ready(), sitting.board.turn
    square = dice.choice(other_promotions(sitting.board, sitting.coming[0])).to_square
    began_ms, for_ms = hand.t_ms, dice.tail(3500)
    hand.show(square, "Q" if player else "q", for_ms, "queen set down")
    hand.wait(dice.tail(3000))
    sitting.make()
    sitting.press()
    if for_ms > style.NEVER_ELSEWHERE_MS:
        sitting.expect(ARTICLE_4, began_ms, FOR_EVER_MS, for_ms >= style.ALWAYS_RELEASED_MS, player)
    sitting.end_turn()


def _pressed_unfinished(sitting: Sitting, began_ms: int, kinds: str) -> None:
    """Press on a move that lacks its last step, and wait until somebody is about to add it."""
    hand = sitting.ready()
    sitting.landed(began_ms)
    sitting.press()
    pressed_ms, for_ms = hand.t_ms, sitting.dice.tail(3000, 1)
    hand.wait(for_ms)
    if for_ms > style.NEVER_EARLY_PRESS_MS:
        sitting.expect(kinds, pressed_ms, hand.t_ms + style.ALERT_DUE_MS, for_ms >= style.ALWAYS_PRESSED_ON_MS)
        sitting.truth.open_plies.add(sitting.ply)


def pawn_left_on_the_last_rank(sitting: Sitting) -> None:
    hand, move, habit = sitting.ready(), sitting.coming[0], "pawn left"
    began_ms = hand.t_ms
    hand.shift(move.from_square, move.to_square, habit)
    _pressed_unfinished(sitting, began_ms, "illegal-move")
    hand.put(move.to_square, "Q" if sitting.board.turn else "q", habit)
    sitting.end_turn()


def en_passant_victim_left(sitting: Sitting) -> None:
    hand, move, habit = sitting.ready(), sitting.coming[0], "victim left"
    began_ms = hand.t_ms
    hand.shift(move.from_square, move.to_square, habit)
    _pressed_unfinished(sitting, began_ms, "illegal-move|mismatch")
    hand.lift(handled(sitting.board, move)[1], habit)
    sitting.end_turn()


def pressed_with_pieces_down(sitting: Sitting) -> None:
    dice, hand, target = sitting.dice, sitting.ready(), sitting.coming[0].to_square
    sitting.make()
    fell_ms = hand.t_ms
    hand.wait(500 + dice.tail(400))
    sitting.press()
    fallen = nearest(sitting.stage.pieces, target)[1 : dice.randint(4, 6)]
    back_ms = topple(sitting, fell_ms, fallen, "pieces down", hand.t_ms + dice.tail(3000))
    sitting.expect("mismatch|illegal-move", hand.t_ms, back_ms + style.ALERT_DUE_MS, required=True)
    hand.t_ms = back_ms
    sitting.end_turn()


def _illegal_moves(board: chess.Board, origin: int) -> list[chess.Move]:
    """Moves of this piece that leave its king in check, or else that miss a square within its reach by one."""
    mask, vacant = chess.BB_SQUARES[origin], ~board.occupied & ~chess.BB_BACKRANKS
    reach = [each for each in board.generate_pseudo_legal_moves(mask) if not each.promotion]
    into_check = [each for each in reach if not board.is_legal(each) and vacant & chess.BB_SQUARES[each.to_square]]
    near = sorted(
        {square for each in reach for square in neighbours(each.to_square) if vacant & chess.BB_SQUARES[square]}
    )
    moves = into_check or [chess.Move(origin, each) for each in near if not board.is_legal(chess.Move(origin, each))]
    is_king = board.piece_type_at(origin) == chess.KING
    return [each for each in moves if not (is_king and each.to_square in CENTRE)]


def illegal_by_the_same_piece(board: chess.Board, move: chess.Move) -> list[chess.Move]:
    return [] if board.is_castling(move) else _illegal_moves(board, move.from_square)


def illegal_by_another_piece(board: chess.Board, move: chess.Move) -> list[chess.Move]:
    return [each for square in binding_pieces(board, move) for each in _illegal_moves(board, square)]


def illegal_move_put_back(sitting: Sitting, same_piece: bool) -> None:
    """With a clock, the opponent presses it back or stops it. The piece goes home, and the game's move is played."""
    dice, hand, clock, player = sitting.dice, sitting.ready(), sitting.clock, sitting.board.turn
    hand.t_ms = max(hand.t_ms, sitting.idling.excused_until_ms)
    choices = illegal_by_the_same_piece if same_piece else illegal_by_another_piece
    wrong = dice.choice(choices(sitting.board, sitting.coming[0]))
    hand.shift(wrong.from_square, wrong.to_square, "illegal")
    stood_ms, stopped = hand.t_ms, clock.present and dice.chance(0.5)
    sitting.press()
    pressed_ms = hand.t_ms
    hand.wait(1000 + dice.tail(800 if clock.present else 6000, 1))
    if stopped:
        clock.stop(hand.t_ms)
        hand.wait(dice.tail(30_000))
    elif clock.present:
        clock.press(hand.t_ms, "pressed back")
        if hand.t_ms - pressed_ms > _PRESS_BACK_MS:
            sitting.allow("illegal-move", hand.t_ms, hand.t_ms + 10_000, by=not player)
        hand.wait(dice.tail(1500))
    if clock.present:
        sitting.expect("illegal-move", pressed_ms, hand.t_ms + style.ALERT_DUE_MS, required=True, by=player)
    else:
        misplaced(sitting, stood_ms, hand.t_ms, "illegal-move|mismatch")
    hand.shift(wrong.to_square, wrong.from_square, "illegal move put back" if same_piece else TOUCHED)
    away_ms = hand.t_ms - stood_ms
    hand.wait(dice.tail(2500))
    if stopped:
        clock.running = player
        clock.restart(hand.t_ms)
        hand.wait(dice.tail(2500))
    sitting.make()
    sitting.press()
    if not same_piece:
        sitting.expect("touch-move", stood_ms, FOR_EVER_MS, away_ms >= style.ALWAYS_AWAY_MS, player)
    sitting.end_turn()


def illegal_moves_to_play_on_from(board: chess.Board, move: chess.Move) -> list[chess.Move]:
    def leaves_a_game(wrong: chess.Move) -> bool:
        after = board.copy(stack=False)
        after.push(wrong)
        return after.is_valid() and not after.is_game_over()

    is_king = board.piece_type_at(move.from_square) == chess.KING
    return [] if is_king else list(filter(leaves_a_game, illegal_by_the_same_piece(board, move)))


def illegal_move_stands(sitting: Sitting) -> None:
    """Nobody notices, and the game goes on from there."""
    hand, board, player = sitting.ready(), sitting.board, sitting.board.turn
    wrong, began_ms = sitting.dice.choice(illegal_moves_to_play_on_from(board, sitting.coming[0])), hand.t_ms
    sitting.play_instead([wrong])
    hand.shift(wrong.from_square, wrong.to_square, "illegal")
    sitting.landed(began_ms)
    sitting.press()
    sitting.expect("illegal-move", began_ms, FOR_EVER_MS, required=True, by=player)
    sitting.end_turn()
    sitting.play_instead(random_moves(board, sitting.dice, _PLAYED_ON_PLIES))
    sitting.closed = True
    if sitting.coming:
        sitting.turn()
    if not sitting.clock.present:  # until the reply completes it, it is a position that fits nothing
        sitting.allow("mismatch", began_ms, sitting.stage.latest_ms)


def second_moves(board: chess.Board, move: chess.Move) -> list[chess.Move]:
    """What the mover could go on to play with another piece, were it his turn again."""
    after = board.copy(stack=False)
    after.push(move)
    if after.is_check() or board.is_castling(move):
        return []
    after.push(chess.Move.null())
    moves = other_moves(after, chess.Move.null(), same_piece=False)
    return [each for each in moves if each.from_square not in (move.to_square, after.king(after.turn))]


def two_moves_in_a_row(sitting: Sitting) -> None:
    """The opponent points it out after a while, and the second goes back."""
    dice, hand, player = sitting.dice, sitting.ready(), sitting.board.turn
    second = dice.choice(second_moves(sitting.board, sitting.coming[0]))
    sitting.make()
    sitting.press()
    hand.t_ms = max(hand.t_ms, sitting.stage.latest_ms) + _TOPPLED_MS + dice.tail(4000)
    hand.shift(second.from_square, second.to_square, "second move")
    stood_ms, for_ms = hand.t_ms, dice.tail(12_000)
    hand.wait(for_ms)
    hand.shift(second.to_square, second.from_square, "second move put back")
    required = for_ms >= style.ALWAYS_MISPLACED_MS + style.ALERT_DUE_MS
    sitting.expect("illegal-move", stood_ms, hand.t_ms + style.ALERT_DUE_MS, required, player)
    if not required:
        sitting.allow("mismatch|out-of-turn", stood_ms, hand.t_ms + style.ALERT_DUE_MS)
    sitting.truth.unexplained.append((second.from_square, sitting.stage.absences[-1].left_ms))
    sitting.end_turn()


def displacements(board: chess.Board, move: chess.Move) -> list[chess.Move]:
    """Ways to stand up one of the mover's pawns, from beside his move's target, on a square next to its own."""
    after = board.copy(stack=False)
    after.push(move)
    pawns = [each for each in neighbours(move.to_square) if after.piece_at(each) == chess.Piece(chess.PAWN, board.turn)]
    vacant = ~after.occupied & ~chess.BB_BACKRANKS & ~chess.BB_SQUARES[move.from_square]
    shifts = [chess.Move(pawn, each) for pawn in pawns for each in neighbours(pawn) if vacant & chess.BB_SQUARES[each]]
    return [each for each in shifts if _displaced(after, each).is_valid() and not after.is_game_over()]


def _displaced(board: chess.Board, shift: chess.Move) -> chess.Board:
    board = board.copy(stack=False)
    board.set_piece_at(shift.to_square, board.remove_piece_at(shift.from_square))
    return board


def toppled_piece_put_back_wrongly(sitting: Sitting) -> None:
    """Nobody notices. One call is wanted, and the moves, which would be legal either way, must still be recorded."""
    dice, hand, board = sitting.dice, sitting.ready(), sitting.board
    shift = dice.choice(displacements(board, sitting.coming[0]))
    sitting.make()
    hand.wait(dice.tail(100))
    pawn = hand.lift(shift.from_square, "toppled")
    hand.wait(dice.tail(1500))
    hand.put(shift.to_square, pawn, "put back wrongly")
    sitting.expect("mismatch|illegal-move", hand.t_ms, FOR_EVER_MS, required=True)
    sitting.press()
    sitting.end_turn()
    true, line = board.copy(stack=False), []
    board.set_piece_at(shift.to_square, board.remove_piece_at(shift.from_square))
    for move in random_moves(board, dice, _PLAYED_ON_PLIES):
        if not true.is_legal(move) or {move.from_square, move.to_square} & {shift.from_square, shift.to_square}:
            break
        true.push(move)
        line.append(move)
    sitting.play_instead(line)
    sitting.truth.clouded_plies.update(range(sitting.ply, sitting.ply + _PLAYED_ON_PLIES))
    sitting.closed = True
