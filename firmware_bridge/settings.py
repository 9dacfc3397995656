"""Every threshold that the referee uses, and the TOML file that changes them."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from firmware_bridge.errors import InputError

Rules = Literal["fide-2023", "fide-2001"]
Play = Literal["standard", "rapid", "blitz", "rapid-unsupervised", "blitz-unsupervised"]
Manner = Literal["tournament", "club"]
Kind = Literal[
    "touch-move",
    "released-piece",
    "out-of-turn",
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
Millis = Annotated[int, msgspec.Meta(ge=50, le=600_000)]


class Thresholds(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    dropout_ms: Millis = 500
    time_penalty_s: int = 120


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One settings file."""

    rules: Rules = "fide-2023"
    play: Play = "standard"
    manner: Manner = "tournament"
    chess960: bool = False
    muted: tuple[Kind, ...] = ()
    thresholds: dict[str, int] = {}
    presets: dict[Play, dict[str, int]] = {}

    def thresholds_for(self, play: Play) -> Thresholds:
        return msgspec.convert(self.thresholds | self.presets.get(play, {}), Thresholds)


def load_settings(path: Path) -> Settings:
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Settings)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error
