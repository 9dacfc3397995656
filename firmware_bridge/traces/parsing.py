"""Event lines as inputs. Faults are ValueErrors; the reader adds the file and the line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import get_args

import chess
import msgspec

from firmware_bridge.model.inputs import Configure, Input, Pair, Regulate, Ruling
from firmware_bridge.traces.words import choice, listed, milliseconds, quoted, without_comment
from firmware_bridge_drivers.placement import OCCUPIED, PIECES, to_squares
from firmware_bridge_drivers.readings import (
    Adjust,
    ClockPressed,
    ClockRead,
    ClockStarted,
    ClockStopped,
    Described,
    FlagFell,
    Gap,
    GapCause,
    Position,
    Side,
    SquareChanged,
    Times,
)

_SQUARES = {spelt: square for square, name in enumerate(chess.SQUARE_NAMES) for spelt in (name, name.upper())}
# Word processors turn a lone hyphen into a dash.
_CONTENTS: dict[str, str | None] = {piece: piece for piece in PIECES + OCCUPIED} | dict.fromkeys("-–—−")
_SIDES: tuple[Side, ...] = get_args(Side)
_CAUSES: tuple[GapCause, ...] = get_args(GapCause)


@dataclass(frozen=True, slots=True)
class PortBytes:
    """A `bytes` line, which the trace's driver decodes, or a `raw` line, which is only evidence."""

    t_ms: int
    data: bytes
    decode: bool


Event = Input | PortBytes


def parse_input(line: str) -> Input:
    """The reverse of `format_input`."""
    event = parse_event(without_comment(line).split(None, 2))
    if isinstance(event, PortBytes):
        raise ValueError("bytes are no input until a driver has decoded them")
    return event


def parse_event(words: list[str]) -> Event:
    """`words` are a line's time, its keyword or square, and all the rest."""
    if len(words) < 2:
        raise ValueError("an event is a time and what happened then, such as '1.2 e2 -'")
    t_ms = milliseconds(words[0])
    rest = words[2].rstrip() if len(words) > 2 else ""
    square = _SQUARES.get(words[1])
    if square is not None:
        if rest not in _CONTENTS:
            given = f", not {quoted(rest)}" if rest else ""
            raise ValueError(f"the square {words[1]} takes '-', '?' or one piece letter of {PIECES}{given}")
        return SquareChanged(t_ms, square, _CONTENTS[rest])
    parser = _PARSERS.get(words[1].lower())
    if parser is None:
        raise ValueError(f"{quoted(words[1])} is no event; write a square from a1 to h8, {listed(list(_PARSERS))}")
    return parser(t_ms, rest)


def _clock(t_ms: int, rest: str) -> Input:
    if rest in _SIDES:
        return ClockPressed(t_ms, rest)
    first, *words = rest.split() or [""]
    action = choice(first, (*_SIDES, "stop", "start", "times"), "clock")
    if action in _SIDES:
        return ClockPressed(t_ms, choice(action, _SIDES, "clock"), _times(words))
    if action == "stop":
        return ClockStopped(t_ms, _times(words))
    running = choice(words.pop(0), _SIDES, f"clock {action}") if words and words[0].isalpha() else None
    times = _times(words)
    if action == "start":
        return ClockStarted(t_ms, running, times)
    if times is None:
        raise ValueError("'clock times' needs the seconds left on the left side and on the right")
    return ClockRead(t_ms, times, running)


def _times(words: list[str]) -> Times | None:
    if not words:
        return None
    if len(words) != 2:
        raise ValueError(f"a clock line may end in two times, left and right, not in {quoted(' '.join(words))}")
    left, right = (-milliseconds(word[1:]) if word[0] == "-" else milliseconds(word) for word in words)
    return left, right


def _flag(t_ms: int, rest: str) -> FlagFell:
    return FlagFell(t_ms, choice(rest, _SIDES, "flag"))


def _adjust(t_ms: int, rest: str) -> Adjust:
    return Adjust(t_ms, choice(rest, _SIDES, "adjust") if rest else None)


def _gap(t_ms: int, rest: str) -> Gap:
    cause, quote, detail = rest.partition('"')
    return Gap(
        t_ms,
        choice(cause.strip(), _CAUSES, "gap") if cause else "lost",
        str(_json(quote + detail, "gap")) if quote else "",
    )


def _board(t_ms: int, rest: str) -> Position:
    if len(rest.split()) != 1:
        raise ValueError("'board' takes the first field of a FEN and nothing else")
    to_squares(rest)
    return Position(t_ms, rest)


def _port_bytes(decode: bool, t_ms: int, rest: str) -> PortBytes:
    try:
        return PortBytes(t_ms, bytes.fromhex(" ".join(rest.split())), decode)
    except ValueError:
        raise ValueError(f"bytes are pairs of hex digits, such as '8e 00 05', not {quoted(rest)}") from None


def _structured(kind: type[Described | Ruling | Pair | Regulate | Configure], t_ms: int, rest: str) -> Input:
    keyword = str(kind.__struct_config__.tag)
    fields = _json(rest, keyword)
    if not isinstance(fields, dict):
        raise ValueError(f"'{keyword}' takes a JSON object")
    known = kind.__struct_fields__[1:]
    if unknown := sorted(fields.keys() - known):
        raise ValueError(f"'{keyword}' has no field {quoted(unknown[0])}; it takes {listed(known)}")
    try:
        return msgspec.convert(fields | {"t_ms": t_ms}, kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"in '{keyword}': {error}") from None


def _json(text: str, keyword: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"what follows '{keyword}' is no valid JSON: {error}") from None


_PARSERS: dict[str, Callable[[int, str], Event]] = {
    "clock": _clock,
    "flag": _flag,
    "adjust": _adjust,
    "gap": _gap,
    "board": _board,
    "bytes": partial(_port_bytes, True),
    "raw": partial(_port_bytes, False),
    "senses": partial(_structured, Described),
    "ruling": partial(_structured, Ruling),
    "pair": partial(_structured, Pair),
    "regime": partial(_structured, Regulate),
    "settings": partial(_structured, Configure),
}
