"""Episodes at the end of a game. Whatever the pieces do then, the score stays as it was."""

from collections.abc import Callable

import chess

from firmware_bridge.simulation import ending, style
from firmware_bridge.simulation.ending import GOING_HOME, SIGNALLING
from firmware_bridge.simulation.episodes.gestures import HOME, Pieces, arrange, begin_another_game, pieces_of, rearrange
from firmware_bridge.simulation.games import random_moves
from firmware_bridge.simulation.hand import Hand
from firmware_bridge.simulation.sitting import Sitting
from firmware_bridge.simulation.stage import CENTRE
from firmware_bridge.simulation.truth import ARTICLE_4, FOR_EVER_MS

_PLAINLY_OVER_PLIES, _PLAINLY_OVER_PIECES = 3, 4
_SLOW_SIGNAL_MS = 30_000
_MORE_PLIES = 40
"""More than any ending could add to the record."""


def _handshake(sitting: Sitting, stop_clock: bool) -> Hand:
    """The game is over. A king just set in the centre must first have had its time to be no signal."""
    last = sitting.truth.turns[-1]
    centred_king = last.move.to_square in CENTRE and last.board.piece_type_at(last.move.from_square) == chess.KING
    hand = sitting.bystander(sitting.dice.tail(20_000) + (style.KINGS_SIGNAL_MS if centred_king else 0))
    hand.board = sitting.board.copy()
    if stop_clock and sitting.clock.present:
        sitting.clock.stop(hand.t_ms)
        hand.wait(sitting.dice.tail(3500))
    return hand


def _signal(sitting: Sitting, hand: Hand) -> None:
    sitting.truth.result = sitting.dice.choice(list(ending.SIGNALS))
    ending.signal(hand, sitting.truth.result)


def _leave_open(sitting: Sitting, from_ply: int, from_ms: int) -> None:
    """The board cannot tell this from play, so any record from that ply on will do, and any alert."""
    sitting.truth.open_plies.update(range(from_ply, sitting.ply + _MORE_PLIES))
    sitting.allow("*", from_ms, FOR_EVER_MS)


def _take_back(hand: Hand, plies: int) -> int:
    """Says how long the board rested, at most, before enough had gone back to show that the game was over."""
    longest_ms, pace_ms = 0, hand.dice.tail(450, 0.6)
    for count in range(1, plies + 1):
        move = hand.board.pop()
        for _ in rearrange(hand, pieces_of(hand.board), "taken back", move.to_square):
            pause_ms = hand.dice.tail(pace_ms, 0.5)
            hand.wait(pause_ms)
            longest_ms = max(longest_ms, pause_ms if count < _PLAINLY_OVER_PLIES else 0)
    return longest_ms


def _try_moves(hand: Hand) -> None:
    """Moves are tried, held, and taken back, with no regard for Article 4."""
    dice = hand.dice
    for _ in range(dice.randint(2, 10)):
        hand.t_ms = max(hand.t_ms, hand.stage.latest_ms) + dice.tail(3000)
        if dice.chance(0.3):
            hand.touch(dice.choice(sorted(hand.stage.pieces)), dice.tail(2000, 0.5), "analysis")
            hand.step()
        for move in random_moves(hand.board, dice, 1):
            hand.note = "analysis"
            hand.play(move)
            hand.board.push(move)
            if dice.chance(0.35):
                hand.t_ms = hand.stage.latest_ms + dice.tail(3000)
                _take_back(hand, 1)
    hand.t_ms = max(hand.t_ms, hand.stage.latest_ms) + style.KINGS_SIGNAL_MS + dice.tail(5000)


def analysis(sitting: Sitting, stop_clock: bool) -> None:
    dice, hand = sitting.dice, _handshake(sitting, stop_clock)
    began_ms, plies = hand.t_ms, min(len(hand.board.move_stack) - 1, 1 + dice.tail(4000, 0.6) // 1000)
    rested_ms = _take_back(hand, plies)
    # Going back to just before an offence is how one is put right.
    truth = sitting.truth
    at_fault = [each.ply for each in truth.offences] + [each.ply for each in truth.alerts if each.player]
    if not stop_clock and (plies < _PLAINLY_OVER_PLIES or sitting.ply - plies in at_fault):
        _leave_open(sitting, sitting.ply - plies, began_ms)
    elif not stop_clock and rested_ms >= style.ALERT_DUE_MS:
        sitting.allow("released-piece|touch-move|mismatch|illegal-move", began_ms, hand.t_ms + style.ALERT_DUE_MS)
    _try_moves(hand)
    if dice.chance(0.7):
        _signal(sitting, hand)


def analysis_after_the_signal(sitting: Sitting) -> None:
    hand = _handshake(sitting, stop_clock=True)
    _signal(sitting, hand)
    hand.wait(3000 + sitting.dice.tail(15_000))
    arrange(hand, pieces_of(hand.board), "kings put back")
    _take_back(hand, min(len(hand.board.move_stack) - 1, sitting.dice.randint(0, 6)))
    _try_moves(hand)


def _go_home(sitting: Sitting, hand: Hand, stopped: bool, home: Pieces = HOME) -> None:
    """At each player's own pace. The first few pieces, if they are slow enough, look like moves or mishaps."""
    dice, began_ms, pace_ms = sitting.dice, hand.t_ms, sitting.dice.tail(600, 1)
    last_target, first = sitting.truth.turns[-1].move.to_square, not stopped
    for count, journey in enumerate(rearrange(hand, home, GOING_HOME), 1):
        pause_ms = dice.tail(pace_ms, 0.5)
        if count == _PLAINLY_OVER_PIECES and hand.t_ms - began_ms >= style.ALWAYS_MISPLACED_MS and not stopped:
            sitting.allow("mismatch|illegal-move", began_ms, hand.t_ms + style.ALERT_DUE_MS)
        if first and journey and count <= 2:  # a tipped king may be stood up before it
            first, like_a_move = False, sitting.board.is_legal(journey)
            if like_a_move and pause_ms >= style.ALWAYS_RELEASED_MS:
                sitting.truth.open_plies.update((sitting.ply, sitting.ply + 1))
            if (like_a_move or journey.from_square == last_target) and pause_ms >= style.ALERT_DUE_MS:
                sitting.allow(ARTICLE_4, began_ms, hand.t_ms + pause_ms)
        hand.wait(pause_ms)
    sitting.truth.result = "*"


def pieces_put_home(sitting: Sitting) -> None:
    stopped = sitting.clock.present and sitting.dice.chance(0.6)
    _go_home(sitting, _handshake(sitting, stopped), stopped)


def rematch(sitting: Sitting, turned: bool) -> None:
    """`turned`: the players keep their seats and change colours."""
    hand, stage = _handshake(sitting, stop_clock=True), sitting.stage
    _go_home(sitting, hand, sitting.clock.present, {63 - at: each for at, each in HOME.items()} if turned else HOME)
    if turned:
        stage.turn_round()
    hand.wait(sitting.dice.tail(8000))
    begin_another_game(sitting, hand, chess.Board())


def king_tipped(sitting: Sitting) -> None:
    """The loser lays his king down. Later it is stood up for the signal, or goes home with the rest."""
    dice, hand = sitting.dice, _handshake(sitting, stop_clock=False)
    square, tipped_ms = next(chess.scan_forward(hand.board.kings & hand.board.occupied_co[hand.board.turn])), hand.t_ms
    king = hand.lift(square, "king tipped")
    stopped = sitting.clock.present and dice.chance(0.6)
    if stopped:
        hand.wait(dice.tail(2000))
        sitting.clock.stop(hand.t_ms)
    hand.wait(dice.tail(20_000, 1))
    if dice.chance(0.5):
        hand.put(square, king, "king tipped")
        hand.wait(dice.tail(2000))
        _signal(sitting, hand)
    else:
        _go_home(sitting, hand, stopped)
    if hand.t_ms - tipped_ms >= style.NEVER_MISSING_MS and not stopped:
        sitting.allow("mismatch", tipped_ms + style.NEVER_MISSING_MS, hand.t_ms)


def touch_then_resignation(sitting: Sitting) -> None:
    dice, hand = sitting.dice, _handshake(sitting, stop_clock=False)
    hand.touch(dice.choice(list(hand.board.legal_moves)).from_square, dice.tail(2500, 0.6), "last touch")
    hand.wait(dice.tail(6000))
    if sitting.clock.present:
        sitting.clock.stop(hand.t_ms)
        hand.wait(dice.tail(3500))
    _signal(sitting, hand)


def signal_squares(board: chess.Board) -> list[tuple[str, tuple[int, int]]]:
    """Each result with a pair of vacant squares that signal it, if neither king is in the centre yet."""
    if board.kings & chess.BB_CENTER:
        return []
    pairs = [(result, pair) for result, pairs in ending.SIGNALS.items() for pair in pairs]
    return [(result, pair) for result, pair in pairs if not any(map(board.piece_at, pair))]


def slow_signal(sitting: Sitting) -> None:
    """One player sets his king in the centre, perhaps on the wrong square at first. The other signs before he does."""
    dice, hand = sitting.dice, _handshake(sitting, stop_clock=sitting.dice.chance(0.5))
    result, pair = dice.choice(signal_squares(hand.board))
    (first, second), (target, other) = dice.sample(list(chess.scan_forward(hand.board.kings)), 2), dice.sample(pair, 2)
    landing = dice.choice(hand.stage.vacant(CENTRE, hand.t_ms)) if dice.chance(0.3) else target
    hand.shift(first, landing, SIGNALLING)
    landed_ms = hand.t_ms
    if landing != target:
        hand.wait(dice.tail(1200))
        hand.shift(landing, target, SIGNALLING)
    hand.wait(dice.tail(6000, 1))
    hand.shift(second, other, SIGNALLING)
    like_a_move = any(hand.board.is_legal(chess.Move(first, each)) for each in (landing, target))
    if hand.t_ms - landed_ms <= (style.KINGS_SIGNAL_MS if like_a_move else _SLOW_SIGNAL_MS):
        sitting.truth.result = result
    else:
        _leave_open(sitting, sitting.ply, landed_ms)


def _play_on(sitting: Sitting, ends: Callable[[chess.Board], bool], greedy: bool) -> bool:
    """Play on at random until one move would end the game so, and leave that move to be played."""
    dice = sitting.dice
    for _ in range(20):
        board = sitting.board.copy()
        line: list[chess.Move] = []
        while len(line) < 150 and not board.is_game_over() and board.halfmove_clock < 90:
            moves = dice.sample(list(board.legal_moves), board.legal_moves.count())
            if last := next((move for move in moves if _leads_to(board, move, ends)), None):
                sitting.play_instead(line)
                for _ in line:
                    sitting.turn()
                sitting.play_instead([last])
                return True
            line.append(max(moves, key=board.is_capture) if greedy else moves[0])
            board.push(line[-1])
    return False


def _leads_to(board: chess.Board, move: chess.Move, ends: Callable[[chess.Board], bool]) -> bool:
    board.push(move)
    ended = ends(board)
    board.pop()
    return ended


def mate_at_the_flag(sitting: Sitting) -> None:
    """The flag falls while the mating piece is in the air. That is for the arbiter to decide."""
    if _play_on(sitting, chess.Board.is_checkmate, greedy=False):
        hand, player = sitting.ready(), sitting.board.turn
        began_ms = hand.t_ms
        hand.held_back_until_ms = began_ms + 300
        sitting.make()
        sitting.clock.running = player
        sitting.clock.fall(began_ms + 100)
        sitting.expect("flag", began_ms, FOR_EVER_MS, required=True, by=player)
        sitting.truth.open_plies.add(sitting.ply)
        sitting.end_turn()
        sitting.truth.result = "*"


def mate_and_any_signal(sitting: Sitting) -> None:
    """The clock is stopped at once, and the kings are set in the centre any old way. The mate stands."""
    if _play_on(sitting, chess.Board.is_checkmate, greedy=False):
        hand = sitting.ready()
        sitting.make()
        sitting.end_turn()
        if sitting.clock.present:
            sitting.clock.stop(hand.t_ms + sitting.dice.tail(600))
        _signal(sitting, _handshake(sitting, stop_clock=False))
        sitting.truth.result = sitting.board.result()


def dead_position(sitting: Sitting) -> None:
    if _play_on(sitting, chess.Board.is_insufficient_material, greedy=True):
        sitting.ready()
        sitting.make()
        sitting.press()
        sitting.end_turn()
        sitting.truth.result = "1/2-1/2"
