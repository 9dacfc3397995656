"""A game's moves as an arbiter's entry leaves them. Functions from values to values, for any game at any time.

A move is known by when it landed. One that an entry leaves alone keeps its `at`, and one that it puts in another's
place takes that one's, so touches and clock times stay with their turn: correct 6. Nc3 to 6. Nd2, and 8. O-O is
still the castling that was sensed.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

import chess
from msgspec.structs import replace

from firmware_bridge.errors import InputError
from firmware_bridge.laws.position import Position
from firmware_bridge.model.inputs import Color
from firmware_bridge.model.records import Game, Move, Ruled
from firmware_bridge.wording.language import N_

NO_MOVE = "0000"
"""On the record, a clock pressed with no move made, or a position that an arbiter accepted."""
_LONG_FORM = re.compile(r"[KQRBN]?([a-h][1-8])[-x]?([a-h][1-8])=?([QRBNqrbn]?)[+#]?")


class MoveError(InputError):
    """`template` is in the console's catalogue, and `values` fill it in."""

    def __init__(self, template: str, **values: str) -> None:
        super().__init__(template.format(**values))
        self.template, self.values = template, values


class Difference(NamedTuple):
    """From `ply` on, `removed` gave way to `added`. The moves before and after those are the same."""

    ply: int
    removed: Sequence[Move]
    added: Sequence[Move]


def corrected(start: Game, moves: Sequence[Move], ply: int, texts: Sequence[str], t: float | None = None) -> list[Move]:
    """All the moves, once `texts` have replaced those from `ply` on at time `t`. Raises InputError.

    SAN must be legal. An illegal move, as the record of what was played, is written with both its squares.
    """
    if not 1 <= ply <= len(moves) + 1:
        raise MoveError(N_("The game has no such move."))
    kept, old = list(moves[: ply - 1]), moves[ply - 1 :]
    position = _position_after(start, kept)
    skips = (each for each in old if each.uci == NO_MOVE)
    entered = []
    for text in texts:
        move, position = _read(start, position, text, next(skips, None) if text.strip() in (NO_MOVE, "--") else None)
        entered.append(move)
    last_at = kept[-1].at if kept else start.t
    return _numbered([*kept, *_in_their_turns(entered, old, last_at, t)])


def undone(start: Game, moves: Sequence[Move], ply: int, added: int, removed: Sequence[Move]) -> list[Move]:
    """The moves, with `removed` back at `ply` in place of `added` others.

    Later moves stay. If they can no longer be played, the record skips to the position from which they were.
    """
    line, later = [*moves[: ply - 1], *removed], moves[ply - 1 + added :]
    try:
        return _replayed(start, line[: ply - 1], [*removed, *later])
    except MoveError:
        if not later:
            return _numbered(line)
    played_from = _position_after(start, moves[: ply - 1 + added])
    line = accepted(start, line, played_from.squares, played_from.turn)
    with suppress(MoveError):  # castling after a skip, which forgets the right to it
        return _replayed(start, line, later)
    return _numbered([*line, *later])


def accepted(start: Game, moves: Sequence[Move], squares: str, turn: chess.Color, t: float | None = None) -> list[Move]:
    """The moves, and a skip to these squares if they do not lead there."""
    position = _position_after(start, moves)
    if (position.squares, position.turn) == (squares, turn):
        return list(moves)
    skip = _entered(start, position, chess.Move.null(), position.jump(squares, turn), legal=False)
    return _numbered([*moves, replace(skip, at=t if t is not None else moves[-1].at if moves else start.t)])


def difference(old: Sequence[Move], new: Sequence[Move]) -> Difference | None:
    """Confirming a guessed move counts as a difference."""

    def same(one: Move, other: Move) -> bool:
        return (one.uci, one.player, one.at, one.entered) == (other.uci, other.player, other.at, other.entered)

    shorter = min(len(old), len(new))
    head = next((count for count in range(shorter) if not same(old[count], new[count])), shorter)
    tail = next((count for count in range(shorter - head) if not same(old[~count], new[~count])), shorter - head)
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    return Difference(head + 1, removed, added) if removed or added else None


def with_changes(entry: Ruled, old: Sequence[Move], new: Sequence[Move]) -> Ruled:
    """The entry, saying which moves it changed."""
    if (change := difference(old, new)) is None:
        return entry
    removed, added = (tuple(each.label for each in moves) for moves in (change.removed, change.added))
    return replace(entry, changed_from=change.ply, removed=removed, added=added)


def _position_after(start: Game, moves: Sequence[Move]) -> Position:
    return Position.from_fen(moves[-1].fen if moves else start.fen, start.chess960)


def _read(start: Game, position: Position, text: str, skip: Move | None) -> tuple[Move, Position]:
    """`skip` is the null move on the record that the text repeats. No new one can be typed."""
    if skip is not None:
        target = Position.from_fen(skip.fen, start.chess960)
        passed = position.force(chess.Move.null())
        after = position.jump(target.squares, target.turn) if skip.inferred else passed
        return _entered(start, position, chess.Move.null(), after, legal=False), after
    squares = _LONG_FORM.fullmatch(text.strip())
    uci = "".join(squares.groups()).lower() if squares else ""
    if (move := position.parse(text) or position.parse(uci)) is not None:
        after = position.after(move)
        return _entered(start, position, move, after, legal=True), after
    if (move := position.parse_illegal(uci)) is not None and position.squares[move.to_square] not in "Kk":
        after = position.force(move, position.companions(move))
        return _entered(start, position, move, after, legal=False), after
    number = str(position.board.fullmove_number)
    if position.turn:
        raise MoveError(N_("“{move}” cannot be White's move {number}."), move=text, number=number)
    raise MoveError(N_("“{move}” cannot be Black's move {number}."), move=text, number=number)


def _entered(start: Game, before: Position, move: chess.Move, after: Position, legal: bool) -> Move:
    """Its ply and its time are still to be given."""
    head = start.board, start.t, start.game
    player: Color = "white" if before.turn else "black"
    return Move(*head, 0, move.uci(), legal, after.san, player, after.fen(), 0, inferred=True, entered=True)


def _in_their_turns(entered: list[Move], old: Sequence[Move], last_at: float, t: float | None) -> list[Move]:
    """Give each move the time of the old one that it repeats or replaces. One that was put in between has no turn."""
    played, given = ([(each.player, each.uci) for each in moves] for moves in (old, entered))
    matcher = SequenceMatcher(None, played, given, autojunk=False)
    in_place = sum(one == other for one, other in zip(played, given, strict=False))
    shifted = sum(block.size for block in matcher.get_matching_blocks()) > in_place
    stretches = [each[1:] for each in matcher.get_opcodes()] if shifted else [(0, len(old), 0, len(entered))]
    placed: list[Move] = []
    for old_from, old_to, new_from, new_to in stretches:
        slots = list(old[old_from:old_to])
        for move in entered[new_from:new_to]:
            slot = slots.pop(0) if slots and slots[0].player == move.player else None
            if slot is not None:
                last_at = slot.at
            elif t is not None and old_to == len(old) and not slots:
                last_at = t
            sensed = slot is not None and slot.uci == move.uci and not slot.inferred
            placed.append(replace(move, at=last_at, inferred=not sensed, entered=not sensed))
    return placed


def _replayed(start: Game, kept: Sequence[Move], moves: Sequence[Move]) -> list[Move]:
    """The moves, played from where `kept` ends. Raises MoveError if a legal one no longer is."""
    line, position = list(kept), _position_after(start, kept)
    for move in moves:
        again, position = _read(start, position, move.uci, move if move.uci == NO_MOVE else None)
        if move.legal and not again.legal:
            raise MoveError(N_("The game has no such move."))
        line.append(replace(move, legal=again.legal, san=again.san, fen=again.fen))
    return _numbered(line)


def _numbered(moves: Sequence[Move]) -> list[Move]:
    return [each if each.ply == ply else replace(each, ply=ply) for ply, each in enumerate(moves, 1)]
