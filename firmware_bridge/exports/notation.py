"""How moves, times and names are written for people."""

import re
import unicodedata
from functools import lru_cache

from firmware_bridge.model.records import Move
from firmware_bridge.wording.language import Language, local_san

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def one_line(text: str) -> str:
    """Users' text without the line breaks and control codes that would let it pass for something else."""
    return _UNPRINTABLE.sub(" ", text).strip()


def file_name(text: str) -> str:
    """ASCII that is safe as one part of a path or an address. Empty if the text holds no such letter or digit."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower())[:60].strip("-")


def clock_text(seconds: float) -> str:
    """H:MM:SS, in the whole seconds that a chess clock shows."""
    return _whole_clock_text(max(0, int(seconds)))


@lru_cache(maxsize=16_384)  # a feed writes every time of a game again at each of its moves
def _whole_clock_text(seconds: int) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def turn_label(fen: str) -> str:
    """The number of the move to be played in a position: `12.` for White, `12...` for Black."""
    fields = fen.split()
    return fields[5] + ("." if fields[1] == "w" else "...")


def move_label(move: Move, language: Language) -> str:
    return local_san(move.label, language)
