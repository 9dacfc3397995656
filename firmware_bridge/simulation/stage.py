"""The board on which hands act. It keeps a performance physically possible.

Plies are planned one after another, although their actions may overlap in time. What keeps them consistent is that each
square has one history: a change is never put before the square's last one, only after it.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import chess

from firmware_bridge_drivers.readings import Position, Reading, SquareChanged

CENTRE = (chess.D4, chess.E4, chess.D5, chess.E5)
_APART_MS = 20
"""Noise keeps this far from a square's last change, so that it cannot undo that change in the same instant."""


def neighbours(square: int) -> list[int]:
    return list(chess.scan_forward(chess.BB_KING_ATTACKS[square]))


@dataclass(frozen=True, slots=True)
class Absence:
    """A piece was seen to leave its square and to return."""

    square: int
    piece: str
    left_ms: int
    back_ms: int
    habit: str

    @property
    def for_ms(self) -> int:
        return self.back_ms - self.left_ms


class Stage:
    def __init__(self, board: chess.Board) -> None:
        self.pieces: dict[int, str] = {square: piece.symbol() for square, piece in board.piece_map().items()}
        """As they stand once all that is planned has happened."""
        self.changed_at_ms = [0] * 64
        self.latest_ms = 0
        self.ply = 0
        self.frame: list[int] = list(chess.SQUARES)
        """The board's own number for each of the players' squares."""
        self.absences: list[Absence] = []
        self.strays_ms: list[int] = []
        """When a piece was read on a square that it did not stay on."""
        self._cues: list[tuple[Reading, str]] = []
        self._last_change: dict[int, tuple[str | None, int]] = {}
        """What each square read before its last change, and in which ply that came."""
        self._misread: dict[int, tuple[str | None, int]] = {}
        """What a square wrongly reads, and until when."""

    def add(self, reading: Reading, habit: str = "") -> None:
        self.latest_ms = max(self.latest_ms, reading.t_ms)
        self._cues.append((reading, f"ply {self.ply} {habit}".rstrip()))

    def turn_round(self) -> None:
        """From now on the players' squares are counted from the other side of the board."""
        self.pieces = {63 - square: piece for square, piece in self.pieces.items()}
        self.frame, self._last_change = self.frame[::-1], {}

    def report(self, t_ms: int, habit: str) -> None:
        """The board sends all its squares."""
        board = chess.BaseBoard.empty()
        board.set_piece_map({self.frame[square]: chess.Piece.from_symbol(each) for square, each in self.pieces.items()})
        self.add(Position(t_ms, board.board_fen()), habit)

    def change(self, t_ms: int, square: int, piece: str | None, habit: str = "") -> int:
        """Make the square read `piece`, at `t_ms` or as soon after as it is free, and say when that was."""
        t_ms = max(t_ms, self.changed_at_ms[square])
        reads = self._reseat(square, t_ms) if square in self._misread else self.pieces.get(square)
        if piece and reads is None and self._last_change.get(square) == (piece, self.ply):
            self.absences.append(Absence(square, piece, self.changed_at_ms[square], t_ms, habit))
        self.changed_at_ms[square], self._last_change[square] = t_ms, (reads, self.ply)
        if piece is None:
            del self.pieces[square]
        else:
            self.pieces[square] = piece
        if piece != reads:
            self.add(SquareChanged(t_ms, self.frame[square], piece), habit)
        return t_ms

    def misread(self, square: int, reads: str | None, until_ms: int, habit: str) -> None:
        """The piece that has just landed reads as another, or not at all, until then or until it is next handled."""
        landing = SquareChanged(self.changed_at_ms[square], square, self.pieces[square])
        del self._cues[max(index for index, cue in enumerate(self._cues) if cue[0] == landing)]
        if reads != self._last_change[square][0]:
            self.add(SquareChanged(landing.t_ms, square, reads), habit)
        self._misread[square] = (reads, until_ms)

    def settle(self) -> None:
        """Wait until every misread piece has been centred."""
        for square in list(self._misread):
            self._reseat(square, self._misread[square][1])

    def _reseat(self, square: int, t_ms: int) -> str | None:
        """End a misreading. Says what the square read just before `t_ms`."""
        reads, until_ms = self._misread.pop(square)
        if t_ms < until_ms:
            return reads
        self.changed_at_ms[square] = until_ms
        self.add(SquareChanged(until_ms, square, self.pieces[square]), "sensed at last")
        return self.pieces[square]

    def away(self, t_ms: int, square: int, for_ms: int, habit: str) -> int:
        """A piece leaves and returns. Says when it was back."""
        piece = self.pieces[square]
        left_ms = self.change(max(t_ms, self.changed_at_ms[square] + _APART_MS), square, None, habit)
        return self.change(left_ms + for_ms, square, piece, habit)

    def show(self, t_ms: int, square: int, piece: str, for_ms: int, habit: str) -> int:
        """A piece is read for a moment on a vacant square. Says when it was gone."""
        self.strays_ms.append(t_ms)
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
