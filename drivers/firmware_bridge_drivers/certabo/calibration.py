"""Which chip is in which piece. A chip's number says nothing of its piece, so it is learnt from a start position.

Nor can a start position tell which side is White's. Until spare queens or the first move show it, we go by the board's
own ranks and keep those chips `unsure`.
"""

from collections import deque
from collections.abc import Mapping, Sequence

from firmware_bridge_drivers.certabo.codec import CHIP_BYTES, NO_CHIP, Chip
from firmware_bridge_drivers.placement import EMPTY, PIECES, START, to_squares

STEADY_FRAMES = 3
"""Noise never repeats, so a number read this often in a row is a chip."""
MOST_CHIPS = 512

USUAL = to_squares(START)
TURNED = USUAL[::-1]
HOME = (*range(16), *range(48, 64))
MIDDLE = range(16, 48)
D3, E3, D6, E6 = 19, 20, 43, 44
SPARES = {USUAL: {D3: "Q", D6: "q"}, TURNED: {E6: "Q", E3: "q"}}
"""Where spare queens stand to be taught: on d3 and d6 as the players see it."""
SPARE_SQUARES = frozenset({D3, E3, D6, E6})

_TURN = str.maketrans(USUAL, TURNED)
_BLACK_OPENINGS = {(square, square - step) for square in range(48, 56) for step in (8, 16)} | {
    (square, square - step) for square in (57, 62) for step in (15, 17)
}


class Calibration:
    def __init__(self, memory: Mapping[str, str]) -> None:
        self.pieces = dict(_parse(memory.get("chips", "")))
        self._unsure = {chip for chip, _ in _parse(memory.get("unsure", ""))} & self.pieces.keys()
        self._recent: deque[Sequence[Chip]] = deque(maxlen=STEADY_FRAMES)
        self._teaching = False

    def memory(self) -> dict[str, str]:
        entries = {chip: f"{piece}{chip.hex()}" for chip, piece in self.pieces.items()}
        return {"chips": " ".join(entries.values()), "unsure": " ".join(sorted(map(entries.__getitem__, self._unsure)))}

    def teach(self) -> None:
        """Take the next start position as right, with White on the board's first ranks, whatever is known."""
        self._teaching = True
        self._recent.clear()

    def observe(self, chips: Sequence[Chip]) -> bool:
        """Learn what this frame teaches, and say whether it taught anything."""
        self._recent.append(chips)
        if any(chips[square] == NO_CHIP for square in HOME):
            return False
        standing = self._standing()
        if len({standing[square] for square in HOME if square in standing}) < len(HOME):
            return False
        spares = standing.keys() & SPARE_SQUARES
        if len(standing) > len(HOME) + len(spares):
            return False
        return self._learn(standing, next((way for way in SPARES if spares and spares <= SPARES[way].keys()), None))

    def _standing(self) -> dict[int, Chip]:
        """The squares that hold a true chip."""
        chips = self._recent[-1]
        if len(self._recent) == STEADY_FRAMES:
            steady = [square for square in range(64) if all(old[square] == chips[square] for old in self._recent)]
            return {square: chips[square] for square in steady if chips[square] != NO_CHIP}
        # The chips of one set tend to begin alike, and noise does not. That spares a first sight the wait.
        first_sight = not self.pieces and not self._teaching
        alike = {square: chip for square, chip in enumerate(chips) if chip[:2] == chips[0][:2] and chip != NO_CHIP}
        return alike if first_sight else {}

    def _learn(self, standing: Mapping[int, Chip], shown_by_spares: str | None) -> bool:
        if self._teaching:
            self._teaching = False
            self._unsure.clear()
            self._adopt(standing, shown_by_spares or USUAL)
            return True
        if all(chip in self.pieces for chip in standing.values()):
            return False
        sure = {square: chip for square, chip in standing.items() if chip in self.pieces and chip not in self._unsure}
        known = sure if shown_by_spares else {square: chip for square, chip in standing.items() if chip in self.pieces}
        ways = [shown_by_spares] if shown_by_spares else list(SPARES)
        way = next((way for way in ways if self._fits(known, way)), None)
        if way is None:  # a wrong set-up is the referee's to report, and must teach nothing
            return False
        home = {standing[square] for square in HOME}
        self._unsure = set() if sure or shown_by_spares else home
        self._adopt(standing, way)
        return True

    def _fits(self, known: Mapping[int, Chip], way: str) -> bool:
        return all(self.pieces[chip] == SPARES[way].get(square, way[square]) for square, chip in known.items())

    def _adopt(self, standing: Mapping[int, Chip], way: str) -> None:
        for square, chip in standing.items():
            if (piece := SPARES[way].get(square, way[square])) != EMPTY:
                self.pieces.pop(chip, None)  # so that the chips seen longest ago are the first to go
                self.pieces[chip] = piece
        self.pieces = dict(list(self.pieces.items())[-MOST_CHIPS:])
        self._unsure &= self.pieces.keys()

    def settle_sides(self, chips: Sequence[Chip]) -> str | None:
        """Let the first move say which side is White's. If the guess was wrong, return the true start position."""
        if not self._unsure:
            return None
        squares = "".join([self.pieces[chip] if chip in self._unsure else EMPTY for chip in chips])
        if squares[16:48].count(EMPTY) <= len(MIDDLE) - 2 and squares.count(EMPTY) == len(MIDDLE):
            self._unsure.clear()
            return None
        for start, view in ((TURNED, squares), (USUAL, squares[::-1])):
            if _black_has_opened(view):
                self.pieces.update({chip: self.pieces[chip].translate(_TURN) for chip in self._unsure})
                return start
        return None

    @property
    def is_sure(self) -> bool:
        return not self._unsure


def _black_has_opened(squares: str) -> bool:
    changed = [square for square in range(63, -1, -1) if squares[square] != USUAL[square]]
    return tuple(changed) in _BLACK_OPENINGS and squares[changed[1]] == USUAL[changed[0]]


def _parse(text: str) -> list[tuple[Chip, str]]:
    """Entries such as `Q0300546480`. One that is damaged is dropped, and learnt again at the next start position."""
    entries = []
    for word in text.split():
        try:
            chip = bytes.fromhex(word[1:])
        except ValueError:
            continue
        if word[0] in PIECES and len(chip) == CHIP_BYTES and chip != NO_CHIP:
            entries.append((chip, word[0]))
    return entries
