"""Sections, rounds and pairings, kept as notes in a hall's journal and carried to its referees as inputs."""

from firmware_bridge.event.errors import EventError
from firmware_bridge.event.importing import MAX_FILE_BYTES, read_pairings
from firmware_bridge.event.merging import Preview, PreviewRow
from firmware_bridge.event.model import Live, Mutes, Round, Section, Terms
from firmware_bridge.event.organiser import Organiser
from firmware_bridge.event.readiness import Readiness, Remark

__all__ = [
    "MAX_FILE_BYTES",
    "EventError",
    "Live",
    "Mutes",
    "Organiser",
    "Preview",
    "PreviewRow",
    "Readiness",
    "Remark",
    "Round",
    "Section",
    "Terms",
    "read_pairings",
]
