"""A round's results as a file: for a spreadsheet, for the wall, or for the pairing program."""

from pathlib import Path
from typing import NamedTuple

from firmware_bridge.exports.notation import file_name
from firmware_bridge.exports.official import round_record
from firmware_bridge.exports.results import lists, programs
from firmware_bridge.journal import Reader
from firmware_bridge.tournament.result_formats import ResultFormat
from firmware_bridge.tournament.sheet import label
from firmware_bridge.wording.language import Language

_SUFFIX_AND_TYPE: dict[ResultFormat, tuple[str, str]] = {
    "csv": ("csv", "text/csv; charset=utf-8"),
    "html": ("html", "text/html; charset=utf-8"),
    "swiss-manager": ("txt", "text/plain"),
    "trf": ("trf", "text/plain"),
}


class ResultFile(NamedTuple):
    name: str
    content_type: str
    content: bytes
    lacking: list[str]
    """The tables for which it holds no result."""


def result_file(
    data: Path, section: str, round: str, format: ResultFormat, language: Language = "en", semicolons: bool = False
) -> ResultFile:
    with Reader(data) as reader:
        record = round_record(reader, section, label(round))
    lacking = [each.pairing.table for each in record.tables if each.outcome is None]
    match format:
        case "csv":
            content = lists.as_csv(record, semicolons).encode()
        case "html":
            content = lists.as_html(record, language).encode()
        case "swiss-manager":
            content, lacking = programs.for_swiss_manager(record, language)
        case "trf":
            content, lacking = programs.filled_trf(record, language)
    suffix, content_type = _SUFFIX_AND_TYPE[format]
    name = file_name(f"results {section} round {record.round.name}")
    return ResultFile(f"{name}.{suffix}", content_type, content, list(dict.fromkeys(lacking)))
