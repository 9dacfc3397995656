"""The board on which hands act. It keeps a performance physically possible.

Plies are planned one after another, although their actions may overlap in time. What keeps them consistent is that each
square has one history: a change is never put before the square's last one, only after it.
"""

from collections.abc import Iterable

import chess

from firmware_bridge_drivers.readings import Reading, SquareChanged

CENTRE = (chess.D4, chess.E4, chess.D5, chess.E5)
_APART_MS = 20
"""Noise keeps this far from a square's last change, so that it cannot undo that change in the same instant."""


def neighbours(square: int) -> list[int]:
    return list(chess.scan_forward(chess.BB_KING_ATTACKS[square]))


class Stage:
    def __init__(self, board: chess.Board) -> None:
        self.pieces: dict[int, str] = {square: piece.symbol() for square, piece in board.piece_map().items()}
        """As they stand once all that is planned has happened."""
        self.changed_at_ms = [0] * 64
        self.latest_ms = 0
        self.ply = 0
        self._cues: list[tuple[Reading, str]] = []

    def add(self, reading: Reading, habit: str = "") -> None:
        self.latest_ms = max(self.latest_ms, reading.t_ms)
        self._cues.append((reading, f"ply {self.ply} {habit}".rstrip()))

    def change(self, t_ms: int, square: int, piece: str | None, habit: str = "") -> int:
        """Make the square read `piece`, at `t_ms` or as soon after as it is free, and say when that was."""
        t_ms = self.changed_at_ms[square] = max(t_ms, self.changed_at_ms[square])
        if piece is None:
            del self.pieces[square]
        else:
            self.pieces[square] = piece
        self.add(SquareChanged(t_ms, square, piece), habit)
        return t_ms

    def away(self, t_ms: int, square: int, for_ms: int, habit: str) -> int:
        """A piece leaves and returns. Says when it was back."""
        piece = self.pieces[square]
        left_ms = self.change(max(t_ms, self.changed_at_ms[square] + _APART_MS), square, None, habit)
        return self.change(left_ms + for_ms, square, piece, habit)

    def show(self, t_ms: int, square: int, piece: str, for_ms: int, habit: str) -> int:
        """A piece is read for a moment on a vacant square. Says when it was gone."""
        return self.change(self.change(t_ms, square, piece, habit) + for_ms, square, None, habit)

    def vacant(self, squares: Iterable[int], t_ms: int) -> list[int]:
        return [each for each in squares if each not in self.pieces and self._at_rest(each, t_ms)]

    def standing(self, squares: Iterable[int], t_ms: int) -> list[int]:
        return [each for each in squares if each in self.pieces and self._at_rest(each, t_ms)]

    def _at_rest(self, square: int, t_ms: int) -> bool:
        return self.changed_at_ms[square] + _APART_MS <= t_ms

    def script(self) -> list[tuple[Reading, str]]:
        """Every reading in order of time, each with its ply and the habit behind it."""
        return sorted(self._cues, key=lambda cue: cue[0].t_ms)
