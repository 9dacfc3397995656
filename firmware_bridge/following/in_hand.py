"""Names every lift and landing of a turn, by following the pieces from square to hand and back."""

from collections.abc import Iterator

import chess
from msgspec import Struct

from firmware_bridge.following.arrangements import STANDARD
from firmware_bridge.following.clues import Clues
from firmware_bridge.following.played import Played, Plays
from firmware_bridge.laws.position import letter, replaced
from firmware_bridge.touches.history import NEVER, Change
from firmware_bridge_drivers.placement import EMPTY, OCCUPIED, differing_squares


class _Held(Struct, eq=False):
    piece: str
    square: chess.Square
    """Where it was last sensed."""
    t_ms: int
    captured: bool = False


class PiecesInHand:
    def __init__(self, clues: Clues) -> None:
        start, changes, history = clues.start, clues.changes, clues.history
        self._position, self._changes, self._limits = start, changes, history.limits
        standing = replaced(history.squares, {each.square: each.old for each in reversed(changes)})
        self._squares = [
            expected if EMPTY not in (expected, shown) else shown
            for expected, shown in zip(start.squares, standing, strict=True)
        ]
        lifted = [
            square for square in differing_squares(start.squares, "".join(self._squares)) if standing[square] == EMPTY
        ]
        self._held = [_Held(start.squares[square], square, 0) for square in lifted]
        self._kings = clues.kings
        self._early: list[str] = []
        """Pieces that have been sensed landing, and not yet leaving."""

    def follow(self, line: Plays) -> tuple[dict[int, tuple[str, str]], str]:
        """What each change took away and brought, by its order, and the squares at the end."""
        landed = self._kings | {
            each.order: played.after.squares[each.square] for played in line for each in played.landings
        }
        names, ahead = {}, list(line)
        for index, change in enumerate(self._changes):
            while ahead and ahead[0].order < change.order:
                self._complete(ahead.pop(0))
            old = self._squares[change.square]
            if change.new == EMPTY:
                new = EMPTY
                self._lift(old, change)
            else:
                new = landed.get(change.order) or self._lands(index, ahead[0] if ahead else None)
                self._put_down(new, change)
            self._squares[change.square] = new
            names[change.order] = old, new
        for played in ahead:
            self._complete(played)
        return names, "".join(self._squares)

    def _lift(self, piece: str, change: Change) -> None:
        if piece in self._early:
            self._early.remove(piece)
        else:
            captured = self._position.squares[change.square] != piece and self._is_off_the_board(piece)
            self._held.append(_Held(piece, change.square, change.t_ms, captured))

    def _is_off_the_board(self, piece: str) -> bool:
        """Whether the game has none of this kind that is not accounted for already."""
        present = self._squares.count(piece) + sum(each.piece == piece and not each.captured for each in self._held)
        return present > self._position.squares.count(piece)

    def _put_down(self, piece: str, change: Change) -> None:
        like = [each for each in self._held if each.piece == piece]
        if like:
            self._held.remove(max(like, key=lambda each: (each.square == change.square, not each.captured, each.t_ms)))
        elif any(self._squares[each.square] == piece for each in self._lifts_soon_after(change)):
            self._early.append(piece)

    def _complete(self, played: Played) -> None:
        """A captured piece may show again on its way off the board. A promoted pawn is in no hand any more."""
        before, move = played.before, played.move
        if move.promotion or not played.landings:
            self._held = [each for each in self._held if each.square != move.from_square]
        if not played.landings and self._squares[move.to_square] != EMPTY:
            self._squares[move.to_square] = played.after.squares[move.to_square]
        if (victim := before.victim(move)) is not None:
            self._held = [each for each in self._held if (each.square, each.piece) != (victim, before.squares[victim])]
            landed_ms = played.landings[0].t_ms if played.landings else 0
            self._held.append(_Held(before.squares[victim], victim, landed_ms, captured=True))
        self._position = played.after

    def _lifts_soon_after(self, change: Change) -> Iterator[Change]:
        for each in self._changes:
            soon = each.order > change.order and each.t_ms - change.t_ms <= self._limits.dropout_ms
            if soon and each.new == EMPTY and each.square != change.square:
                yield each

    def _lands(self, index: int, coming: Played | None) -> str:
        """The piece that lands here, though not to complete a move. `coming` is the move that is being made."""
        change, position = self._changes[index], self._position
        square, expected = change.square, position.squares[change.square]
        in_play = [each for each in reversed(self._held) if not each.captured]
        own = next((each for each in in_play if each.piece == expected), None)
        others = [each for each in in_play if each.piece != expected]
        if own is not None:
            # If it is lifted again before anything else lands, it may have been a capture that was then taken back.
            next_landing = next((each.order for each in self._changes[index + 1 :] if each.new != EMPTY), NEVER)
            brief = (
                change.next is None
                or change.next.order > next_landing
                or change.next.t_ms - change.t_ms <= self._limits.dropout_ms
            )
            taker = None if brief else next((each for each in others if self._takes(each, square)), None)
            return (taker or own).piece
        if coming is not None and coming.after.squares[square] not in (EMPTY, expected) and coming.move.promotion:
            return position.squares[coming.move.from_square]
        if others:
            return max(others, key=lambda each: self._plausibility(each, change, coming)).piece
        # If the square's own piece is in no hand, what was taken for it elsewhere was a victim or a ghost.
        return expected if expected != EMPTY and change.next is None else self._from_no_hand(change)

    def _takes(self, held: _Held, square: chess.Square) -> bool:
        position = self._position
        return (
            position.squares[held.square] == held.piece
            and held.piece.isupper() == position.turn
            and position.allows(chess.Move(held.square, square))
        )

    def _plausibility(self, held: _Held, change: Change, coming: Played | None) -> tuple[bool, ...]:
        """A piece comes down on its way, or next to where it was, or where it could move. Of equals the last lifted."""
        square, position = change.square, self._position
        moving = coming is not None and held.piece == position.squares[coming.move.from_square]
        on_the_way = coming is not None and chess.between(coming.move.from_square, coming.move.to_square) >> square & 1
        recent = change.t_ms - held.t_ms <= self._limits.dropout_ms
        next_door = chess.square_distance(held.square, square) <= 1
        return moving and bool(on_the_way), recent and next_door, moving, self._takes(held, square)

    def _from_no_hand(self, change: Change) -> str:
        """A piece that is about to leave its square, a captured piece, a new queen, or one for a new game."""
        victims = [each for each in reversed(self._held) if each.captured]
        if victims and change.t_ms - victims[0].t_ms <= self._limits.centring_window_ms:
            return victims[0].piece
        leaving = next(
            (each for each in self._lifts_soon_after(change) if change.next is None or each.order < change.next.order),
            None,
        )
        if leaving is not None and self._squares[leaving.square] != EMPTY:
            return self._squares[leaving.square]
        position = self._position
        if any(
            position.board.generate_legal_moves(
                position.board.pawns, chess.BB_SQUARES[change.square] & chess.BB_BACKRANKS
            )
        ):
            return letter(chess.QUEEN, position.turn)
        home = STANDARD[change.square]
        if home != EMPTY and self._squares.count(home) < STANDARD.count(home):
            return home
        return victims[0].piece if victims else OCCUPIED
