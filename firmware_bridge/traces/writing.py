"""Inputs as trace lines. `parsing` is the exact reverse."""

import re

import chess
import msgspec

from firmware_bridge.model.inputs import Input
from firmware_bridge_drivers.readings import (
    Adjust,
    ClockPressed,
    ClockRead,
    ClockStarted,
    ClockStopped,
    FlagFell,
    Gap,
    Position,
    SquareChanged,
    Times,
)

# JSON leaves these bare, but a tool that strips comments, an editor or a terminal would act on them.
_UNSAFE = re.compile("[#\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]")


def format_seconds(ms: int) -> str:
    whole, part = divmod(abs(ms), 1000)
    return f"{'-' if ms < 0 else ''}{whole}.{part:03}"


def format_input(input: Input) -> str:
    """One line, with no line break in it or after it."""
    return " ".join([format_seconds(input.t_ms), *filter(None, _words(input))])


def format_raw(t_ms: int, data: bytes) -> str:
    """Bytes kept as evidence beside the readings that were made from them. Replay passes over this line."""
    return f"{format_seconds(t_ms)} raw {data.hex(' ')}".rstrip()


def _words(input: Input) -> tuple[str | None, ...]:
    match input:
        case SquareChanged():
            return chess.SQUARE_NAMES[input.square], input.piece or "-"
        case ClockPressed():
            return "clock", input.side, _times(input.times)
        case ClockStopped():
            return "clock stop", _times(input.times)
        case ClockStarted():
            return "clock start", input.side, _times(input.times)
        case ClockRead():
            return "clock times", input.running, _times(input.times)
        case FlagFell():
            return "flag", input.side
        case Adjust():
            return "adjust", input.side
        case Position():
            return "board", input.placement
        case Gap() if input.detail:
            return "gap", input.cause, _json(input.detail)
        case Gap():
            return "gap", None if input.cause == "lost" else input.cause
        case _:
            fields = msgspec.to_builtins(input)
            del fields["t_ms"]
            return fields.pop("type"), _json(fields)


def _times(times: Times | None) -> str | None:
    return None if times is None else " ".join(map(format_seconds, times))


def _json(value: object) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", msgspec.json.encode(value).decode())
