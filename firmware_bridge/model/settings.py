"""Every threshold that the referee uses, and the settings that change them."""

import difflib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Rules = Literal["fide-2023", "fide-2001"]
Play = Literal["standard", "rapid", "blitz", "rapid-unsupervised", "blitz-unsupervised"]
Manner = Literal["tournament", "club"]
Confidence = Literal["certain", "likely", "possible"]
Kind = Literal[
    "touch-move",
    "released-piece",
    "out-of-turn",
    "adjustment",
    "two-hands",
    "illegal-move",
    "wrong-setup",
    "mismatch",
    "flag",
    "draw-claim",
    "forced-draw",
    "sensor-fault",
    "link",
    "call",
]

Brief = Annotated[int, Meta(ge=50, le=60_000)]
Long = Annotated[int, Meta(ge=1_000, le=3_600_000)]


class Thresholds(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults for standard play. `settings.toml`, beside this file, says what each one means."""

    dropout_ms: Brief = 500
    touch_ms: Brief = 1500
    centring_ms: Brief = 1000
    centring_window_ms: Brief = 2000
    rook_first_ms: Brief = 500
    knock_pieces: Annotated[int, Meta(ge=2, le=32)] = 3
    adjust_first_ms: Brief = 5000
    adjust_next_ms: Brief = 3000
    out_of_turn_ms: Brief = 1500
    out_of_turn_alert_from: Annotated[int, Meta(ge=0, le=100)] = 0
    run_pieces: Annotated[int, Meta(ge=2, le=32)] = 3
    before_game_ms: Long = 30_000
    toppled_ms: Brief = 200
    to_the_clock_ms: Brief = 1000
    straightening_ms: Brief = 1500
    straightening_window_ms: Brief = 5000
    adjust_late_ms: Brief = 1000
    unstarted_plies: Annotated[int, Meta(ge=0, le=1000)] = 10
    slide_ms: Brief = 1250
    rest_ms: Brief = 1400
    release_ms: Brief = 2500
    homeward_ms: Brief = 2000
    take_back_ms: Brief = 6000
    press_grace_ms: Brief = 1000
    late_press_ms: Brief = 3000
    signal_ms: Brief = 5000
    slow_signal_ms: Long = 30_000
    press_back_ms: Brief = 3000
    claim_window_ms: Long = 30_000
    claim_wait_ms: Brief = 8000
    disorder_ms: Brief = 3000
    mismatch_ms: Long = 9500
    missing_ms: Long = 60_000
    sweep_pieces: Annotated[int, Meta(ge=2, le=32)] = 4
    new_game_ply: Annotated[int, Meta(ge=1, le=100)] = 5
    hidden_plies: Annotated[int, Meta(ge=2, le=8)] = 6
    unsensed_ms: Long = 10_000
    going_home_ms: Long = 10_000
    new_position_ms: Long = 15_000
    unrecorded_plies: Annotated[int, Meta(ge=2, le=100)] = 4
    blink_times: Annotated[int, Meta(ge=2, le=100)] = 4
    blink_plies: Annotated[int, Meta(ge=2, le=100)] = 10
    flicker_changes: Annotated[int, Meta(ge=4, le=20)] = 4
    flicker_window_ms: Brief = 2000
    link_alert_ms: Long = 10_000
    draw_claim_alert: Annotated[int, Meta(ge=0, le=1)] = 0
    time_penalty_s: Annotated[int, Meta(ge=0, le=3600)] = 120


# Articles A.3, A.5 and B.3 halve the penalty. B.2 does not import A.3, so supervised blitz keeps two minutes.
PRESETS: dict[Play, dict[str, int]] = {
    "standard": {},
    "rapid": {"time_penalty_s": 60},
    "blitz": {},
    "rapid-unsupervised": {"time_penalty_s": 60},
    "blitz-unsupervised": {"time_penalty_s": 60},
}
_ASCENDING = [
    ("dropout_ms", "touch_ms"),
    ("slide_ms", "rest_ms"),
    ("slide_ms", "release_ms"),
    ("rest_ms", "mismatch_ms"),
    ("disorder_ms", "mismatch_ms"),
    ("mismatch_ms", "missing_ms"),
]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One settings file. Raises ValueError, naming the key, for an unknown threshold or an absurd value."""

    rules: Rules = "fide-2023"
    play: Play = "standard"
    manner: Manner = "tournament"
    chess960: bool = False
    muted: tuple[Kind, ...] = ()
    thresholds: dict[str, int] = {}
    presets: dict[Play, dict[str, int]] = {}
    alerts: Confidence = "likely"
    """How sure an offence must be to call an arbiter."""

    def __post_init__(self) -> None:
        for play in PRESETS if self.thresholds else self.presets:
            self.thresholds_for(play)

    def thresholds_for(self, play: Play) -> Thresholds:
        """Our preset for the kind of play, then this file's `thresholds`, then its own preset."""
        return _checked(tuple((PRESETS[play] | self.thresholds | self.presets.get(play, {})).items()))


class ThresholdOrderError(ValueError):
    def __init__(self, message: str, at_fault: Mapping[str, object]) -> None:
        super().__init__(message)
        self.at_fault = at_fault
        """The thresholds and their values, by which a file's line can be found."""


@lru_cache(maxsize=64)
def _checked(changes: tuple[tuple[str, int], ...]) -> Thresholds:
    for key, value in changes:
        check_threshold(key, value)
    thresholds = Thresholds(**dict(changes))
    for lower, upper in _ASCENDING:
        low, high = getattr(thresholds, lower), getattr(thresholds, upper)
        if low >= high:
            raise ThresholdOrderError(f"{lower} ({low}) must be less than {upper} ({high})", {lower: low, upper: high})
    return thresholds


def check_threshold(key: str, value: object) -> None:
    refuse_unknown(key, Thresholds.__struct_fields__, "threshold")
    try:
        msgspec.convert({key: value}, Thresholds)
    except msgspec.ValidationError as error:
        expected = str(error).partition(" - at ")[0].partition(", got ")[0].removeprefix("Expected `int`")
        raise ValueError(f"{key} = {value!r} is refused: it must be a whole number{expected}") from error


def refuse_unknown(name: object, known: Iterable[str], what: str) -> None:
    if name not in (names := list(known)):
        close = difflib.get_close_matches(str(name).lower(), names, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"
        raise ValueError(f"unknown {what} {name!r}; {hint}")
