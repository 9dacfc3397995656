"""Learning from an event's rulings: which thresholds would have served it better. See docs/tuning.md."""

from firmware_bridge.tuning.advice import Tuning, tune
from firmware_bridge.tuning.sharing import incident_archive

__all__ = ["Tuning", "incident_archive", "tune"]
