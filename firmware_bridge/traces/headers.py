"""The lines before a trace's first event, and what they change."""

from dataclasses import dataclass, field
from typing import get_args

import chess
from msgspec.structs import replace

from firmware_bridge.model.settings import Play, Rules, Settings
from firmware_bridge.traces.words import choice, listed, milliseconds, quoted
from firmware_bridge_drivers.driver import Make
from firmware_bridge_drivers.placement import to_squares

LIVE_HEADER = "start unknown"
"""Opens a trace of a live board: nothing is known until its first `board` line, just as in `run`."""

KEYWORDS = ("fen", "rules", "play", "variant", "scan", "driver", "sensing", "start")
MAX_SCAN_MS = 60_000

_IMPOSSIBLE = {
    chess.Status.MISSING_KING: "a king is missing",
    chess.Status.TOO_MANY_KINGS: "a player has more than one king",
    chess.Status.PAWNS_ON_BACKRANK: "a pawn stands on the first or last rank",
    chess.Status.OPPOSITE_CHECK: "the player who is not to move is in check",
    chess.Status.INVALID_EP_SQUARE: "no pawn has just passed the en passant square",
}


@dataclass(slots=True)
class Headers:
    """None stands for a header that the trace does not have."""

    fen: str | None = None
    rules: Rules | None = None
    play: Play | None = None
    chess960: bool | None = None
    scan_ms: int | None = None
    make: Make | None = None
    identity: bool | None = None
    lines: dict[str, int] = field(default_factory=dict)
    """By keyword, the number of the header's line."""

    def take(self, line_number: int, words: list[str]) -> None:
        """Raises ValueError on a fault."""
        keyword, value = words[0].lower(), " ".join(" ".join(words[1:]).split())
        if keyword not in KEYWORDS:
            raise ValueError(f"{quoted(words[0])} is neither a time in seconds nor a header ({listed(KEYWORDS)})")
        if keyword in self.lines:
            raise ValueError(f"the header '{keyword}' was already given on line {self.lines[keyword]}")
        if not value:
            raise ValueError(f"the header '{keyword}' needs a value")
        self.lines[keyword] = line_number
        self._set(keyword, value)
        if "start" in self.lines and "fen" in self.lines:
            raise ValueError(f"'{LIVE_HEADER}' and 'fen' contradict each other; keep one")

    def _set(self, keyword: str, value: str) -> None:
        match keyword:
            case "fen":
                self.fen = value
            case "rules":
                self.rules = choice(value, get_args(Rules), keyword)
            case "play":
                self.play = choice(value, get_args(Play), keyword)
            case "variant":
                self.chess960 = choice(value, ("chess960", "none"), keyword) == "chess960"
            case "scan":
                self.scan_ms = milliseconds(value)
                if self.scan_ms > MAX_SCAN_MS:
                    raise ValueError(f"'scan' is in seconds, {MAX_SCAN_MS // 1000} at most, not {quoted(value)}")
            case "sensing":
                self.identity = choice(value, ("identity", "occupancy"), "sensing") == "identity"
            case "driver":
                self.make = _find_make(value.lower())
            case "start":
                choice(value, ("unknown",), keyword)

    def over(self, settings: Settings) -> Settings:
        """The headers say what game this was, whatever the settings say."""
        given = {"rules": self.rules, "play": self.play, "chess960": self.chess960}
        return replace(settings, **{name: value for name, value in given.items() if value is not None})

    def start_fen(self, chess960: bool) -> str | None:
        """Where the game starts, or None if the board must say. Raises ValueError if no game can start there."""
        if self.fen is not None:
            return _playable(self.fen, chess960)
        return None if self.make or "start" in self.lines else chess.STARTING_FEN


def _find_make(name: str) -> Make:
    from firmware_bridge_drivers import registry  # reads every installed package's metadata

    try:
        return registry.find(name)
    except registry.UnknownDriverError as error:
        raise ValueError(str(error)) from None


def _playable(fen: str, chess960: bool) -> str:
    try:
        to_squares(fen.split()[0])
        board = chess.Board(fen, chess960=chess960)
    except ValueError as error:
        raise ValueError(f"this is no FEN: {str(error)[:200]}") from None
    status = board.status()
    for fault, cause in _IMPOSSIBLE.items():
        if status & fault:
            raise ValueError(f"no game can start from this FEN: {cause}")
    # Rights that the pieces plainly lack are dropped, but rights that make sense in Chess960 betray a missing header.
    if not chess960 and status & chess.Status.INVALID_CASTLING_RIGHTS and _rights_fit_chess960(fen):
        raise ValueError("these castling rights fit only Chess960; mend them or add the header 'variant chess960'")
    return board.fen()


def _rights_fit_chess960(fen: str) -> bool:
    board = chess.Board(fen, chess960=True)
    return not board.status() & chess.Status.INVALID_CASTLING_RIGHTS
