"""A pairing file's content, whatever its format, and the one spelling of the names in it."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Literal

import msgspec

from firmware_bridge.model.inputs import Player
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.model import Source
from firmware_bridge.wording.language import N_

MAX_NAME_CHARS = 60

FileFormat = Literal["pgn", "csv", "workbook", "html", "trf", "swiss-manager", "vega"]

_WHOLE = re.compile(r"0*([1-9][0-9]*|0)(?:[.,]0+)?")
_JOINERS = "\u200c\u200d"  # invisible, but part of a name's spelling in Persian and in Indian scripts


class SheetRow(msgspec.Struct, frozen=True):
    line: int
    section: str
    round: str
    """Empty if the file names none."""
    table: str
    white: Player
    black: Player
    event: str
    site: str
    date: str
    time_control: str


class Bye(msgspec.Struct, frozen=True):
    line: int
    section: str
    round: str
    player: Player
    allocated: bool
    """The pairing left this player over. Others asked not to be paired."""

    @property
    def name(self) -> str:
        return self.player.name


class Caution(msgspec.Struct, frozen=True):
    """Something for the arbiter to check before importing. `message` is in the catalogue, and `values` fill it in."""

    line: int | None
    code: str
    message: str
    values: Mapping[str, object] = {}
    round: str | None = None
    section: str | None = None
    """With `round`, the part of the file that it is about. None is all of it."""


class SampleRow(msgspec.Struct, frozen=True):
    line: int
    cells: tuple[str, ...]


class ColumnSample(msgspec.Struct, frozen=True):
    """The top of a table, from which the arbiter can pick its columns."""

    rows: tuple[SampleRow, ...]
    first_line: int
    """Where the pairings seem to begin."""


class Sheet(msgspec.Struct, frozen=True):
    format: FileFormat
    encoding: str
    """Empty for a workbook."""
    rows: tuple[SheetRow, ...]
    byes: tuple[Bye, ...]
    warnings: tuple[Caution, ...]
    """What is probably a mistake."""
    notes: tuple[Caution, ...]
    """What had to be assumed."""
    next_round: str | None
    """In a file that holds the event's history too, the round that is to be played."""
    sources: Mapping[str, Source]
    """By round."""
    sample: ColumnSample | None
    part: str | None
    """The section or sheet that the arbiter chose."""


def tidy(text: str) -> str:
    """One line, with single spaces and no control characters."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    if spaced.isprintable():
        return spaced
    return "".join(each for each in spaced if each.isprintable() or each in _JOINERS).strip(" " + _JOINERS)


def fold(text: str) -> str:
    """Letters and digits only, without case or accents, for comparing words."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def words(text: str) -> frozenset[str]:
    """For comparing names in any order: "Arden, Mira" is "Mira ARDEN"."""
    return frozenset(map(fold, re.findall(r"[^\W_]+", text)))


def label(text: str) -> str:
    """A round or table in its one spelling: a spreadsheet's 03, 3. and 3.0 are all 3."""
    whole = _WHOLE.fullmatch(unicodedata.normalize("NFKC", text).removesuffix("."))
    return whole[1] if whole else text


def checked_name(text: str) -> str:
    """A section, round, table or board as an arbiter typed it."""
    name = tidy(text)
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise EventError(N_("A name needs from 1 to {limit} characters."), limit=MAX_NAME_CHARS)
    return name
