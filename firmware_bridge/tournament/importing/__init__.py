"""From the bytes of a pairing file to a sheet. This has no effects, so a refused file changes nothing."""

from firmware_bridge.tournament.importing.choices import Choices
from firmware_bridge.tournament.importing.reading import MAX_FILE_BYTES, read_pairings
from firmware_bridge.tournament.importing.worker import read_apart

__all__ = ["MAX_FILE_BYTES", "Choices", "read_apart", "read_pairings"]
