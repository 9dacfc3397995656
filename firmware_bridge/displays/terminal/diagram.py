"""The position, as large as the terminal allows.

Pieces are bold letters on a plaque of their colour: chess glyphs are too fine to tell apart from a step away. White's
letters are capitals and marked squares are bracketed, so nothing depends on colour.
"""

from collections.abc import Collection, Mapping

import chess
from rich.text import Text

from firmware_bridge.wording.language import Language
from firmware_bridge_drivers.placement import EMPTY, to_squares

SCALES = ((7, 3), (5, 2), (3, 1))
"""A square's width and height in characters, largest first."""
MARGIN = 2

_LETTERS = {"en": str.maketrans("", ""), "es": str.maketrans("KQRBNkqrbn", "RDTACrdtac")}
_DARK, _LIGHT = "on color(65)", "on color(108)"
_TOUCHED, _MOVED = "on color(196)", "on color(179)"
_LIFTED = "bold color(16) on color(226)"
_WHITE, _BLACK = "bold color(16) on color(231)", "bold color(231) on color(16)"


def size(scale: tuple[int, int]) -> tuple[int, int]:
    return MARGIN + 8 * scale[0], 8 * scale[1] + 1


def diagram(
    placement: str | None,
    lifted: Mapping[str, str],
    touched: Collection[str],
    moved: Collection[str],
    scale: tuple[int, int],
    language: Language,
) -> Text:
    """`lifted` gives the pieces in hand by their squares' names; `touched` and `moved` are squares to mark."""
    width, height = scale
    squares = EMPTY * 64 if placement is None else to_squares(placement)
    text = Text(no_wrap=True, overflow="crop")
    for rank in range(7, -1, -1):
        for row in range(height):
            middle = row == height // 2
            text.append(f"{rank + 1} " if middle else " " * MARGIN)
            for file in range(8):
                name, piece = chess.SQUARE_NAMES[8 * rank + file], squares[8 * rank + file]
                ground = _LIGHT if (rank + file) % 2 else _DARK
                ground = (
                    _LIFTED if name in lifted else _TOUCHED if name in touched else _MOVED if name in moved else ground
                )
                if not middle:
                    text.append(" " * width, ground)
                elif piece == EMPTY and name in lifted:
                    text.append(f"({lifted[name].translate(_LETTERS[language])})".center(width), ground)
                elif piece == EMPTY:
                    text.append(("×" if name in touched else "·").center(width), f"color(16) {ground}")
                else:
                    _piece(text, piece.translate(_LETTERS[language]), name in touched, width, ground)
            text.append("\n")
    text.append(" " * MARGIN + "".join(file.center(width) for file in chess.FILE_NAMES))
    return text


def _piece(text: Text, letter: str, touched: bool, width: int, ground: str) -> None:
    plaque = f"[{letter}]" if touched else f" {letter} " if width > 3 else letter
    margin = " " * ((width - len(plaque)) // 2)
    text.append(margin, ground)
    text.append(plaque, _WHITE if letter.isupper() else _BLACK)
    text.append(margin, ground)
