"""Puts the moves that an arbiter's entry leaves on the record, with the presses, duties and findings that stay."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from firmware_bridge.handling.duties import firm_bond
from firmware_bridge.laws.position import Position
from firmware_bridge.ledger import Disputed, Snapshot
from firmware_bridge.ledger.timeline import pressed_at
from firmware_bridge.model.records import Duty, Move
from firmware_bridge.referee.drafts import Cause, cause_of
from firmware_bridge.referee.hearing import OFFENCES
from firmware_bridge.referee.writer import RecordWriter, read_back

_BOUND_TO_A_MOVE = (*OFFENCES, "draw-claim", "forced-draw")
_GUESSES = (Cause.GUESSED, Cause.SKIPPED)

_Slot = tuple[str, float] | None
"""A turn, known by its player and by when its move landed. None is the start of the game."""


def rewrite(out: RecordWriter, moves: Sequence[Move], scan_ms: int, back_to: Snapshot | None = None) -> None:
    """`back_to` is the record before an entry that is being undone. What that entry took away is taken from there."""
    game = out.game
    pairs = zip(game.moves, moves, strict=False)
    same = next((count for count, (old, new) in enumerate(pairs) if _facts(old) != _facts(new)), None)
    same = min(len(game.moves), len(moves)) if same is None else same
    if same < max(len(game.moves), len(moves)):
        _write_moves(out, moves, same, [*([back_to] if back_to else []), game.snapshot()], scan_ms)
    _move_findings(out, same, back_to.active if back_to else ())
    _settle_guesses(out, back_to.active if back_to else ())


def state_duty(out: RecordWriter, ply: int, duty: Duty | None, scan_ms: int) -> None:
    """Say again what the duty's touches oblige, in the position that now stands before `ply`."""
    game = out.game
    if game.start is None or (fen := game.fen_before(ply)) is None:
        return
    position = Position.from_fen(fen, game.start.chess960)
    touches = [
        each
        for each in read_back(duty.touches if duty and (duty.player == "white") == position.turn else ())
        if (position.board.is_legal(each.move) if each.move else position.squares[each.square] == each.piece)
    ]
    out.duty(ply, position.turn, firm_bond(position, touches, scan_ms) if touches else None)


def _facts(move: Move) -> tuple[object, ...]:
    return move.uci, move.at, move.fen, move.entered


def _slot(move: Move | None) -> _Slot:
    return None if move is None else (move.player, move.at)


def _write_moves(out: RecordWriter, moves: Sequence[Move], same: int, sources: list[Snapshot], scan_ms: int) -> None:
    presses = {
        _slot(move): source.presses[move.ply]
        for source in sources
        for move in source.moves[same:]
        if move.ply in source.presses
    }
    duties_after = {
        _slot(move): source.duties[move.ply + 1]
        for source in sources
        for move in source.moves[same:]
        if move.ply + 1 in source.duties
    }
    if same < len(out.game.moves):
        out.retract(same + 1)
    board, t, game = out.head()
    for move in moves[same:]:
        out.write(replace(move, board=board, t=t, game=game))
        if (press := presses.pop(_slot(move), None)) is not None:
            out.write(replace(press, t=t, ply=move.ply, at=pressed_at(press)))
        if (duty := duties_after.pop(_slot(move), None)) is not None:
            state_duty(out, move.ply + 1, duty, scan_ms)


def _move_findings(out: RecordWriter, same: int, once_active: Sequence[str]) -> None:
    """Correct move 6, and an alert on move 8 stays open. It closes only if its own move has gone."""
    game = out.game
    for finding in list(game.findings.values()):
        wanted = finding.active or finding.id in once_active
        if not wanted or finding.kind not in _BOUND_TO_A_MOVE or finding.ply <= same:
            continue
        ply = _ply_now(game.moves, game.disputed[finding.id])
        if ply is None:
            if finding.active:
                out.close(finding)
        elif not finding.active or (ply, game.fen_before(ply)) != (finding.ply, finding.fen):
            out.reopen(replace(finding, ply=ply, fen=game.fen_before(ply)))


def _settle_guesses(out: RecordWriter, once_active: Sequence[str]) -> None:
    """The scoresheet is asked for as long as a guess stands, whichever page the moves are corrected from."""
    for finding in [each for each in out.game.findings.values() if cause_of(each) in _GUESSES]:
        stands = any(move.guessed for move in out.game.moves[finding.ply - 1 :])
        if finding.active and not stands:
            out.close(finding)
        elif stands and not finding.active and finding.id in once_active:
            out.reopen(finding)


def _ply_now(moves: Sequence[Move], turn: Disputed) -> int | None:
    for ply, (previous, move) in enumerate(pairwise([None, *moves, None]), 1):
        if turn.played is None:
            if _slot(previous) == _slot(turn.previous):
                return ply
        elif move is not None and (_slot(move), move.uci) == (_slot(turn.played), turn.played.uci):
            return ply
    return None
