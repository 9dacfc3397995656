"""How a game is played: how untidily, how fast, and with what clock. All durations are as the board senses them."""

import math
import random
from dataclasses import dataclass
from typing import Literal

Span = tuple[int, int]
"""The least and the most milliseconds."""

# The edges of the alert table, written out here and not read from the settings to keep the check independent.
NEVER_AWAY_MS = 500
NEVER_CENTRING_MS = 1000
CENTRING_WINDOW_MS = 2000
NEVER_ON_THE_WAY_MS = 1250
NEVER_ELSEWHERE_MS = 500
NEVER_EARLY_PRESS_MS = 500
NEVER_MISPLACED_MS = 2999
NEVER_MISSING_MS = 60_000
NEVER_IN_HAND_MS = 55_000  # the table's 60 s, less the rest of the move
NEVER_OUT_OF_TURN_TIMES = 2
ALWAYS_AWAY_MS = 1500
ALWAYS_RELEASED_MS = 3000
ALWAYS_ROOK_FIRST_MS = 500
ALWAYS_MISPLACED_MS = 10_000
ALWAYS_PRESSED_ON_MS = 1000
ADJUST_FIRST_LIFT_MS = 5000
ADJUST_NEXT_LIFT_MS = 2999
WITHIN_SCAN_MS = 249
ALERT_DUE_MS = 2000
KINGS_SIGNAL_MS = 5000
LONGEST_MS = 600_000
"""Where a long tail is cut off."""

RATES = {
    # Measured in 254 plies from real boards. Each is the chance where the habit is possible at all.
    "slide": 0.10,
    "graze": 0.01,
    "arrives first": 0.01,
    "victim shows": 0.14,
    "dropout": 0.075,
    "nudge": 0.03,
    "one read": 0.16,
    "overlap": 0.03,
    "two hands": 0.15,
    # Reported by users of such boards, at rates that are our guess.
    "overshoot": 0.01,
    "centred": 0.02,
    "recapture at once": 0.02,
    "early press": 0.015,
    "late press": 0.01,
    "forgotten press": 0.005,
    "second thoughts": 0.012,
    "immobile piece": 0.01,
    "long hold": 0.005,
    "half-made": 0.05,
    "adjust": 0.006,
    "out of turn": 0.002,
    "knocked over": 0.002,
    "flicker": 0.002,
    "phantom": 0.001,
}


@dataclass(frozen=True, slots=True)
class Pace:
    think_ms: Span
    step_ms: Span
    """From one thing that the hand does to the next."""
    press_ms: Span


SLOW = Pace(think_ms=(1500, 45_000), step_ms=(150, 700), press_ms=(200, 1200))
BLITZ = Pace(think_ms=(30, 2500), step_ms=(80, 500), press_ms=(60, 700))
STEADY = Pace(think_ms=(700, 1500), step_ms=(350, 600), press_ms=(350, 500))
"""Quick to watch, and yet no step is shorter than a board's scan."""


@dataclass(frozen=True, slots=True)
class Style:
    noise: float = 1.0
    """Multiplies the rate of every habit. At 0 hands are tidy, and offences keep clear of the table's edges."""
    pace: Pace = SLOW
    clock: Literal["none", "presses", "times"] = "presses"
    """`presses` name a colour. `times` are what a wired clock sends: left and right, with the time on each side."""
    offence_rate: float = 0.0
    """The chance at each ply that an offence is planted."""
    adjust: bool = True
    """Whether "I adjust" can be announced. No board's wire carries it."""
    signal: bool = False
    """Whether the kings are set in the centre at the end, if the game has a result and did not end on the board."""
    episode_rate: float = 0.0
    """The chance at each ply that an episode begins. One before the game, or after it, is ten times as likely."""
    spoken_rate: float = 0.0
    """The chance at each ply that the player says "I adjust", presses nothing, and centres one piece."""


TIDY = Style(noise=0, pace=STEADY)


class Dice(random.Random):
    """Every choice of one performance."""

    def __init__(self, seed: int, style: Style) -> None:
        super().__init__(seed)
        self.style = style

    def habit(self, name: str) -> bool:
        return self.random() < RATES[name] * self.style.noise

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def within(self, span: Span) -> int:
        return self.randint(*span)

    def step(self) -> int:
        return self.within(self.style.pace.step_ms)

    def tail(self, median_ms: float, spread: float = 0.8) -> int:
        """A log-normal duration, which knows nothing of the table. At 0.8, one in twelve is over thrice the median."""
        return min(LONGEST_MS, max(20, round(self.lognormvariate(math.log(median_ms), spread))))

    def up_to(self, edge_ms: int, usual: Span = (40, 400)) -> int:
        """An innocent duration: mostly the usual, often anything up to the edge, and sometimes the very edge."""
        roll = self.random()
        if roll < 0.1:
            return edge_ms
        return self.randint(usual[0], edge_ms if roll < 0.5 else min(usual[1], edge_ms))

    def at_least(self, edge_ms: int) -> int:
        """A guilty duration: sometimes the very edge, mostly a little more, and sometimes most of a minute."""
        if not self.style.noise:
            return edge_ms + self.randint(500, 900)
        roll = self.random()
        if roll < 0.15:
            return edge_ms
        return self.randint(edge_ms, edge_ms + 3000 if roll < 0.85 else NEVER_IN_HAND_MS)
