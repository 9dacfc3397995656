"""What is left of a performance on a board that senses only occupancy."""

from collections.abc import Sequence

import chess

from firmware_bridge.simulation.offences import TOUCHED, Offence
from firmware_bridge_drivers.placement import OCCUPIED, without_names
from firmware_bridge_drivers.readings import ClockPressed, Position, Reading, SquareChanged

Cue = tuple[Reading, str]
"""A reading and its note, which begins "ply 7"."""

_ONE_CAPTURE_MS = 10_000
"""A victim that is lifted this soon after the capturing piece is taken for a part of the same capture."""


class Nameless:
    def __init__(self, cues: Sequence[Cue], occupied: set[chess.Square], start: chess.Board, moves: list[str]) -> None:
        self.cues: list[Cue] = []
        self._start, self._moves = start, moves
        self._unseen_ms: dict[int, int] = {}
        """By ply, when one piece took the place of another and made no reading."""
        for reading, note in cues:
            if isinstance(reading, Position):
                occupied = set(chess.BaseBoard(reading.placement).piece_map())
                self.cues.append((Position(reading.t_ms, without_names(reading.placement)), note))
            elif not isinstance(reading, SquareChanged):
                self.cues.append((reading, note))
            elif bool(reading.piece) != (reading.square in occupied):
                occupied = occupied ^ {reading.square}
                self.cues.append((SquareChanged(reading.t_ms, reading.square, reading.piece and OCCUPIED), note))
            elif reading.piece:
                self._unseen_ms[_ply_of(note)] = reading.t_ms

    def shows(self, offence: Offence) -> bool:
        """False if an innocent player could have made the very same readings.

        Changing a promoted piece looks like exchanging the pawn for it.
        """
        return not (
            offence.name == "promotion changed"
            or self._could_have_captured_rightly(offence)
            or self._passes_for_the_last_capture(offence)
        )

    def _could_have_captured_rightly(self, offence: Offence) -> bool:
        """Black touches c4, and his queen then takes unseen on e5. She could as well have taken on c4."""
        if offence.ply not in self._unseen_ms:
            return False
        board = self._start.copy()
        for uci in self._moves[: offence.ply - 1]:
            board.push(chess.Move.from_uci(uci.rstrip("!")))
        origin = self._moves[offence.ply - 1][:2]
        return any(uci[:2] == origin and board.piece_at(chess.parse_square(uci[2:4])) for uci in offence.permitted)

    def _passes_for_the_last_capture(self, offence: Offence) -> bool:
        """Black takes unseen on d5 and presses no clock, and White lifts that pawn. So reads a capture that is seen."""
        if offence.name != "enemy piece" or (landed_ms := self._unseen_ms.get(offence.ply - 1)) is None:
            return False
        target = chess.parse_square(self._moves[offence.ply - 2][2:4])
        for reading, note in self.cues:
            if landed_ms <= reading.t_ms <= landed_ms + _ONE_CAPTURE_MS:
                if isinstance(reading, ClockPressed):
                    return False
                if isinstance(reading, SquareChanged) and TOUCHED in note and _ply_of(note) == offence.ply:
                    return reading.square == target
        return False


def _ply_of(note: str) -> int:
    return int(note.split()[1])
