"""A pairing file's content, whatever its format, and the rules for its values that the formats share."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Literal

import msgspec

from firmware_bridge.model.inputs import Player
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.wording.language import N_

MAX_NAME_CHARS = 60
MAX_VALUE_CHARS = 255  # the PGN standard's limit for a tag

_UNKNOWN = frozenset({"", "na", "none", "null", "nan", "unr", "unrated", "sinelo"})
_BYE = re.compile(
    r"((full|half|zero|12|0|1)(point)?)?bye([0-9]*|(full|half|zero)(point)?)|(not|un)paired|noopponent|spielfrei|exempt"
    r"|libre|descans[ao]|exent[ao]|(sin|no)(emparejar|emparejad[ao]|paread[ao]|rival|oponente)|ausente|0|"
)
_WHOLE = re.compile(r"0*([0-9]+)(?:[.,]0+)?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([., '’])[0-9]{3}(\1[0-9]{3})*(?:(?!\1)[.,]0+)?")
_RATING = re.compile(r"([0-9]{1,4})(?:[.,]0+| ?[A-Za-z*]{1,2}[0-9]{0,2})?")  # 1850F, 1399E and 1200P12 say whose it is


class RawPairing(msgspec.Struct, frozen=True):
    """One game of a file, as text. Keys are `round`, `table`, `white`, `white_rating` and so on."""

    line: int
    values: Mapping[str, str]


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
    round: str
    name: str


class Sheet(msgspec.Struct, frozen=True):
    format: Literal["pgn", "csv"]
    encoding: str
    rows: tuple[SheetRow, ...]
    byes: tuple[Bye, ...]


def tidy(text: str) -> str:
    """One line, with single spaces and no control characters."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return spaced if spaced.isprintable() else "".join(filter(str.isprintable, spaced)).strip()


def fold(text: str) -> str:
    """Letters and digits only, without case or accents, for comparing words."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def known(text: str) -> str:
    """The text, or nothing if it only says that the value is unknown, as `?`, `-` and `N/A` do."""
    return "" if fold(text) in _UNKNOWN else text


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


def is_bye(name: str) -> bool:
    return _BYE.fullmatch(fold(name)) is not None


def ungrouped(number: str) -> str:
    """2.850 and 2,850 without the mark. Neither a rating nor an id has decimals, so it cannot mean anything else."""
    grouped = _THOUSANDS.fullmatch(number)
    return number.replace(grouped[1], "") if grouped else number


def player(draft: RawPairing, color: str) -> Player:
    def value(name: str) -> str:
        return known(draft.values.get(f"{color}_{name}", ""))

    rating = _RATING.fullmatch(ungrouped(value("rating").strip("()")) or "0")
    if rating is None:
        raise EventError(N_("“{value}” is not a rating."), draft.line, value=value("rating"))
    fide_id = label(ungrouped(value("id")))
    if re.fullmatch(r"[0-9][.,][0-9]+E\+?[0-9]+", fide_id, re.IGNORECASE):
        message = N_("The spreadsheet has rounded the id “{value}”. Format that column as text and save it again.")
        raise EventError(message, draft.line, value=fide_id)
    return Player(
        draft.values[color], value("title"), int(rating[1]) or None, "" if fide_id == "0" else fide_id, value("team")
    )
