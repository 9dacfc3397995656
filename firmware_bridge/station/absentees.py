"""Boards that the data folder knows and that have not been heard since the restart.

One that was taken out of service, or whose game is over, is missed by nobody. One with a paired game must be missed
even if no port speaks for it, as when boards are discovered and its cable is out.
"""

from collections.abc import Container, Mapping

from firmware_bridge.ledger import BoardLedger

PATIENCE_MS = 10_000
"""Discovery and a bus's roll call take some seconds."""


def has_paired_game(board: BoardLedger) -> bool:
    status = board.paired and board.paired.status
    return status == "next" or (status == "playing" and board.game.result is None)


def is_retired(board: BoardLedger) -> bool:
    """A board that gave its pairing up, as to a spare, is retired in the middle of its game."""
    casual_game = board.paired is None and bool(board.game.moves) and board.game.result is None
    return not (casual_game or has_paired_game(board))


class Absentees:
    def __init__(self, boards: Mapping[str, BoardLedger], now_ms: int) -> None:
        self._boards = boards
        self._unheard = list(boards)
        self._due_ms = now_ms + PATIENCE_MS

    def take_missed(self, spoken_for: Container[str], now_ms: int) -> list[str]:
        """Each is given once. A retired board is given if it gets a pairing after all."""
        if now_ms < self._due_ms:
            return []
        unheard = [name for name in self._unheard if name not in spoken_for]
        self._unheard = [name for name in unheard if not has_paired_game(self._boards[name])]
        return [name for name in unheard if has_paired_game(self._boards[name])]
