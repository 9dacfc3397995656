"""Sections, rounds and pairings, kept as notes in a hall's journal and carried to its referees as inputs."""

from firmware_bridge.tournament.entering import StaleError, TableRequest
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing import MAX_FILE_BYTES, read_pairings
from firmware_bridge.tournament.merging import Preview, PreviewRow
from firmware_bridge.tournament.model import LiveRound, Mutes, Round, Section, Terms
from firmware_bridge.tournament.organiser import Organiser
from firmware_bridge.tournament.readiness import Readiness, Remark

__all__ = [
    "MAX_FILE_BYTES",
    "EventError",
    "LiveRound",
    "Mutes",
    "Organiser",
    "Preview",
    "PreviewRow",
    "Readiness",
    "Remark",
    "Round",
    "Section",
    "StaleError",
    "TableRequest",
    "Terms",
    "read_pairings",
]
