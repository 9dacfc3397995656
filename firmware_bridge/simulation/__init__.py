"""A seeded model of hands and sensors that plays any game. See docs/accuracy.md.

It is the referee's examiner, so it is written from the alert table and the Laws and imports nothing of the referee's.
The habits of a move stay inside the table's "never" column and planted offences inside its "always" column. Episodes,
such as tidying or analysis, take as long as they take, and say afterwards what the table makes of them.
"""

from firmware_bridge.simulation.episodes import HABITS
from firmware_bridge.simulation.games import random_game
from firmware_bridge.simulation.offences import OFFENCES, Offence, OffenceName
from firmware_bridge.simulation.performance import Performance, perform
from firmware_bridge.simulation.style import BLITZ, SLOW, STEADY, TIDY, Pace, Style

__all__ = [
    "BLITZ",
    "HABITS",
    "OFFENCES",
    "SLOW",
    "STEADY",
    "TIDY",
    "Offence",
    "OffenceName",
    "Pace",
    "Performance",
    "Style",
    "perform",
    "random_game",
]
