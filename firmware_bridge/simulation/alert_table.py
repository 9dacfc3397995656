"""The alert table's rows for a piece that leaves and returns, applied with hindsight to a whole performance.

Episodes draw their durations without looking at the table, and fall where they may among other habits. So only
afterwards can it be said which innocent lifts must raise no alert, and which offences a board could see.
"""

from dataclasses import replace
from itertools import permutations

import chess

from firmware_bridge.simulation import style
from firmware_bridge.simulation.duty import castling_squares, handled, permitted_moves
from firmware_bridge.simulation.ending import GOING_HOME, SIGNALLING
from firmware_bridge.simulation.offences import TOUCHED, Offence
from firmware_bridge.simulation.stage import Absence, Stage, neighbours
from firmware_bridge.simulation.truth import ARTICLE_4, FOR_EVER_MS, ExpectedAlert, GroundTruth, PlayedTurn, color_name
from firmware_bridge_drivers.readings import ClockStopped

_RUN_PIECES, _RUN_GAP_MS, _AFTER_RUN_MS = 3, 3000, 10_000
_BEFORE_GAME_MS = 30_000
_BESIDE_LANDING_MS, _AFTER_LANDING_MS, _AFTER_PRESS_MS = 200, 1000, 5000
_BLINKS, _BLINK_PLIES = 4, 10
_CLAIM_MS, _NO_CLAIM_MS = 30_000, 8000


class Hindsight:
    def __init__(self, stage: Stage, truth: GroundTruth) -> None:
        self._stage = stage
        self._truth = truth
        self._lifts = sorted(stage.absences, key=lambda lift: lift.left_ms)
        self._runs = _runs(self._lifts)
        unexplained = set(truth.unexplained)
        self._like_touches = [
            lift for lift in self._lifts if (lift.square, lift.left_ms) in unexplained and not self._never(lift)
        ]

    def is_visible(self, offence: Offence) -> bool:
        """Whether the table's "always" column, and no other row, applies to it."""
        return offence.ply not in self._truth.clouded_plies and self._is_plain(self._truth.turns[offence.ply - 1])

    def _is_plain(self, turn: PlayedTurn) -> bool:
        """Whether nothing excuses the turn's guilty touches, and no innocent lift could be taken for the first."""
        if _during(turn, self._like_touches):
            return False
        touches = [lift for lift in _during(turn, self._lifts) if lift.habit == TOUCHED]
        return not any(self._never(lift) or self._left_open(lift) for lift in touches)

    def expected_alerts(self) -> list[ExpectedAlert]:
        """Those that episodes named, as far as their touches could be seen, and those that the table leaves open."""
        turns = self._truth.turns
        named = [
            replace(each, required=False)
            if each.kinds.startswith("touch-move") and not self._is_plain(turns[each.ply - 1])
            else each
            for each in self._truth.alerts
        ]
        return named + self._allowances()

    def _allowances(self) -> list[ExpectedAlert]:
        """Alerts that would be wrong about the people, and yet no fault of the referee's."""
        allowed = self._claims()
        for turn in self._truth.turns:
            lifts = _during(turn, self._like_touches)
            if _could_bind(turn, [lift.square for lift in lifts]):
                allowed.append(_at_fault("touch-move", turn))
        for lift in self._like_touches:
            ply = self._ply_at(lift.left_ms)
            if lift.for_ms >= style.NEVER_MISSING_MS:
                allowed.append(ExpectedAlert("mismatch", ply, lift.left_ms, lift.back_ms + style.ALERT_DUE_MS))
            if self._times_out_of_turn(lift.left_ms) > style.NEVER_OUT_OF_TURN_TIMES:
                allowed.append(ExpectedAlert("out-of-turn", ply, lift.left_ms, FOR_EVER_MS))
        return allowed

    def _claims(self) -> list[ExpectedAlert]:
        """A clock that is stopped for any reason reads as a claim, if the move before it gave cause for one."""
        script, allowed = self._stage.script(), []
        endings_ms = [reading.t_ms for reading, note in script if note.endswith((SIGNALLING, GOING_HOME))]
        for stop_ms in (reading.t_ms for reading, _ in script if isinstance(reading, ClockStopped)):
            turn = next((each for each in reversed(self._truth.turns) if each.landed_ms <= stop_ms), None)
            if turn is None or stop_ms - turn.closed_ms > _CLAIM_MS:
                continue
            strayed = any(turn.opened_ms <= t_ms <= turn.closed_ms for t_ms in self._stage.strays_ms)
            ended = any(0 <= t_ms - stop_ms <= _NO_CLAIM_MS for t_ms in endings_ms)
            if (strayed or _during(turn, self._lifts)) and not ended:
                allowed.append(_at_fault(ARTICLE_4, turn, stop_ms))
        return allowed

    def _never(self, lift: Absence) -> bool:
        return (
            lift.for_ms <= style.NEVER_AWAY_MS
            or self._is_in_a_run(lift)
            or self._is_before_the_game(lift)
            or self._fell_with_others(lift)
            or self._blinks(lift)
            or any(_is_centring(lift, turn) or _is_knocked_by(lift, turn) for turn in self._truth.turns)
        ) and lift.for_ms < style.NEVER_MISSING_MS

    def _is_in_a_run(self, lift: Absence) -> bool:
        """By the time of the move, when an alert falls due."""
        move_ms = next((turn.landed_ms for turn in self._truth.turns if turn.landed_ms > lift.left_ms), FOR_EVER_MS)
        return any(lift in run for run in _runs([each for each in self._lifts if each.back_ms <= move_ms]))

    def _left_open(self, lift: Absence) -> bool:
        """In a run or soon after one, or just after a move whose press never came."""
        by_a_run = any(lift in run or 0 <= lift.left_ms - run[-1].back_ms < _AFTER_RUN_MS for run in self._runs)
        unpressed = [turn for turn in self._truth.turns if (turn.pressed_ms or 0) < turn.landed_ms]
        return by_a_run or any(0 <= lift.left_ms - turn.landed_ms <= _AFTER_LANDING_MS for turn in unpressed)

    def _is_before_the_game(self, lift: Absence) -> bool:
        first = self._truth.turns[:1]
        return any(
            turn.board.board_fen() == chess.STARTING_BOARD_FEN and lift.back_ms + _BEFORE_GAME_MS <= turn.began_ms
            for turn in first
        )

    def _fell_with_others(self, lift: Absence) -> bool:
        for first in self._lifts:
            together = {
                each.square: each.piece
                for each in self._lifts
                if 0 <= each.left_ms - first.left_ms <= style.WITHIN_SCAN_MS
            }
            if 0 <= lift.left_ms - first.left_ms <= style.WITHIN_SCAN_MS and len(together) > 1:
                pieces = "".join(sorted(together.values()))
                if len(pieces) > 2 or ((pieces.isupper() or pieces.islower()) and pieces.upper() != "KR"):
                    return True
        return False

    def _blinks(self, lift: Absence) -> bool:
        ply = self._ply_at(lift.left_ms)
        plies = [
            self._ply_at(each.left_ms)
            for each in self._lifts
            if each.square == lift.square and each.for_ms > style.NEVER_AWAY_MS and each.left_ms <= lift.left_ms
        ]
        recent = [each for each in plies if each > ply - _BLINK_PLIES]
        return len(recent) >= _BLINKS and len({each % 2 for each in recent}) == 2

    def _times_out_of_turn(self, until_ms: int) -> int:
        return sum(
            lift.left_ms <= until_ms and lift.for_ms > style.NEVER_AWAY_MS and lift.piece.isupper() != turn.board.turn
            for turn in self._truth.turns
            for lift in _during(turn, self._lifts)
        )

    def _ply_at(self, t_ms: int) -> int:
        return 1 + sum(turn.landed_ms <= t_ms for turn in self._truth.turns)


def _runs(lifts: list[Absence]) -> list[list[Absence]]:
    chains: list[list[Absence]] = []
    for lift in lifts:
        if chains and lift.left_ms - max(each.back_ms for each in chains[-1]) <= _RUN_GAP_MS:
            chains[-1].append(lift)
        else:
            chains.append([lift])
    runs = [chain for chain in chains if len({lift.square for lift in chain}) >= _RUN_PIECES]
    return [sorted(run, key=lambda lift: lift.back_ms) for run in runs]


def _during(turn: PlayedTurn, lifts: list[Absence]) -> list[Absence]:
    return [lift for lift in lifts if lift.back_ms > turn.opened_ms and lift.left_ms < turn.closed_ms]


def _is_centring(lift: Absence, turn: PlayedTurn) -> bool:
    """Of the piece just moved."""
    if not turn.landed_ms <= lift.left_ms <= turn.closed_ms + _AFTER_PRESS_MS:
        return False
    board, move = turn.board, turn.move
    if lift.square not in (castling_squares(board, move)[::2] if board.is_castling(move) else [move.to_square]):
        return False
    if lift.for_ms <= style.NEVER_CENTRING_MS and lift.left_ms - turn.landed_ms <= style.CENTRING_WINDOW_MS:
        return True
    pressed_ms = turn.pressed_ms
    return lift.for_ms < style.ALWAYS_AWAY_MS and pressed_ms is not None and pressed_ms <= lift.left_ms


def _is_knocked_by(lift: Absence, turn: PlayedTurn) -> bool:
    after_ms = lift.left_ms - turn.landed_ms
    if abs(after_ms) <= _BESIDE_LANDING_MS and lift.square in neighbours(turn.move.to_square):
        return True
    return 0 <= after_ms <= _AFTER_LANDING_MS and lift.left_ms < (turn.pressed_ms or 0)


def _could_bind(turn: PlayedTurn, squares: list[int]) -> bool:
    """Whether the move would be an offence if one or two of these squares' pieces had been touched."""
    standing = [square for square in dict.fromkeys(squares) if turn.board.piece_at(square)]
    choices = [*permutations(standing, 1), *permutations(standing, 2)]
    return any(
        turn.move not in permitted_moves(turn.board, [*each, *handled(turn.board, turn.move)]) for each in choices
    )


def _at_fault(kinds: str, turn: PlayedTurn, from_ms: int = 0) -> ExpectedAlert:
    player = color_name(turn.board.turn)
    return ExpectedAlert(kinds, turn.ply, max(from_ms, turn.opened_ms), FOR_EVER_MS, player=player, of_the_move=True)
