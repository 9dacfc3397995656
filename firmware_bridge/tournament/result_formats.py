"""The files in which a round's results can be given."""

from typing import Literal

from firmware_bridge.tournament.model import Round

ResultFormat = Literal["csv", "html", "swiss-manager", "trf"]


def result_formats(round: Round) -> list[ResultFormat]:
    """A pairing program knows players by their start numbers, so its files depend on what was imported."""
    formats: list[ResultFormat] = ["csv", "html"]
    if round.name.isdigit() and all(each.white.number and each.black.number for each in round.pairings):
        formats.append("swiss-manager")
    if round.source is not None and round.source.format == "trf":
        formats.append("trf")
    return formats
