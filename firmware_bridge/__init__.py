"""A touch-move referee for electronic chessboards. The names below are its whole Python API; see docs/api.md."""

from firmware_bridge.errors import InputError
from firmware_bridge.model.records import Claim, Finding, Game, Move, Record, Result, Retract, Touch
from firmware_bridge.model.settings import Settings
from firmware_bridge.model.settings_file import load_settings
from firmware_bridge.referee import Referee
from firmware_bridge.version import __version__
from firmware_bridge_drivers.readings import (
    Adjust,
    ClockPressed,
    ClockStarted,
    ClockStopped,
    FlagFell,
    Gap,
    Position,
    Reading,
    SquareChanged,
)

__all__ = [
    "Adjust",
    "Claim",
    "ClockPressed",
    "ClockStarted",
    "ClockStopped",
    "Finding",
    "FlagFell",
    "Game",
    "Gap",
    "InputError",
    "Move",
    "Position",
    "Reading",
    "Record",
    "Referee",
    "Result",
    "Retract",
    "Settings",
    "SquareChanged",
    "Touch",
    "__version__",
    "load_settings",
]
