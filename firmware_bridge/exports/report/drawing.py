"""Geometry for the report's pictures. The template draws them, so that every text in them is escaped."""

from collections.abc import Sequence
from typing import NamedTuple

import chess
import chess.svg

from firmware_bridge.ledger.timeline import Moment
from firmware_bridge.model.records import Clock, Evidence, Touch

SQUARE = 45
"""The size that python-chess draws its pieces at."""
PIECE_DEFINITIONS = "".join(chess.svg.PIECES.values())
CHART_WIDTH = 600
MAX_CHART_ROWS = 8


class Point(NamedTuple):
    x: int
    y: int
    label: str = ""


class Diagram(NamedTuple):
    caption: str
    pieces: list[Point]
    """Labelled with the id of the piece's drawing."""
    touches: list[Point]
    marked: list[Point]


def diagram(fen: str, caption: str, touches: Sequence[Evidence] = (), uci: str = "") -> Diagram:
    """White at the bottom, with the touches numbered and the squares of a move marked."""
    board = chess.BaseBoard(fen.partition(" ")[0])
    pieces = [
        _spot(chess.square_name(square), f"{chess.COLOR_NAMES[piece.color]}-{chess.piece_name(piece.piece_type)}")
        for square, piece in board.piece_map().items()
    ]
    numbers: dict[str, list[str]] = {}
    for number, touch in enumerate(touches, 1):
        numbers.setdefault(touch.square, []).append(str(number))
    badges = [_spot(square, ",".join(its[:3])) for square, its in numbers.items()]
    marked = [_spot(square) for square in (uci[:2], uci[2:4]) if square in chess.SQUARE_NAMES]
    return Diagram(caption, pieces, badges, marked)


def _spot(square: str, label: str = "") -> Point:
    return Point("abcdefgh".index(square[0]) * SQUARE, (8 - int(square[1])) * SQUARE, label)


class Bar(NamedTuple):
    x: float
    width: float
    piece: str
    square: str
    duration_s: float | None


class Chart(NamedTuple):
    """Each lift as a bar on a time axis, with the clock presses."""

    bars: list[Bar]
    presses: list[float]
    ticks: list[tuple[float, int]]
    """Position, and seconds since the first lift."""


def chart(moments: Sequence[Moment]) -> Chart | None:
    """None unless the lifts were timed and are few enough to read."""
    lifts = [(each, each.record) for each in moments if isinstance(each.record, Touch) and each.record.action == "lift"]
    if len(lifts) > MAX_CHART_ROWS or all(each.duration_s is None for each, _ in lifts):
        return None
    first = lifts[0][0].at
    presses = [each.at for each in moments if isinstance(each.record, Clock) and each.at >= first]
    span = max(1.0, max(*(each.at + (each.duration_s or 0) for each, _ in lifts), *presses, first) - first)
    scale = CHART_WIDTH / (span * 1.03)
    step = next((each for each in (1, 2, 5, 10, 30, 60, 300, 900) if span / each <= 12), int(span / 10))

    def x(at: float) -> float:
        return round((at - first) * scale, 1)

    bars = [
        Bar(x(each.at), max(2.0, round((each.duration_s or 0) * scale, 1)), touch.piece, touch.square, each.duration_s)
        for each, touch in lifts
    ]
    ticks = [(x(first + second), second) for second in range(0, int(span) + 1, step)]
    return Chart(bars, [x(at) for at in presses], ticks)
