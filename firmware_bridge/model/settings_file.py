"""The TOML file of settings. People type it, so each mistake is named, with its line."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.model.settings import (
    PRESETS,
    Settings,
    ThresholdOrderError,
    Thresholds,
    check_threshold,
    refuse_unknown,
)
from firmware_bridge.text import decode

MAX_FILE_BYTES = 100_000

# For a line that is no TOML, the first that fits says why.
_TYPING_MISTAKES = [
    (r"[“”„‘’«»]", 'curly quotation marks, as a word processor types them; use straight ones, as in play = "rapid"'),
    (r"[\xa0\u2000-\u200b\u202f\ufeff]", "a special space, as pasting from a page leaves; type the line again"),
    (r"\0", "this is not a text file"),
    (r"^\{\\rtf", "the file was saved as rich text; save it as plain text"),
    (r"^\s*(;|//)", "a comment begins with #"),
    (r'^[^"]*"[^"]*$', "a quotation mark is not closed"),
    (r"^\s*\w+\s*:", "a colon stands where = should"),
    (r"=\s*$", "the value is missing"),
    (r"(?i)=\s*(?-i:(?!true|false))(true|false|yes|no)\s*$", "write true or false, in small letters"),
    (r"=\s*\[?\s*(?!true|false)[A-Za-z]", 'a word needs quotation marks, as in play = "rapid"'),
    (r"=\s*[0-9]+(,| *[A-Za-z]| +[0-9])", "a number is written with digits alone, as in touch_ms = 1500"),
]


class _SettingError(ValueError):
    """`keys` lead to the entry at fault, such as `presets`, `blitz`, `touch_ms`."""

    def __init__(self, cause: object, *keys: str) -> None:
        super().__init__(cause)
        self.keys = keys


def load_settings(path: Path) -> Settings:
    """Read a TOML file. Raises InputError, naming the file, the line and the mistake."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path}: a settings file may hold {MAX_FILE_BYTES:,} bytes at most")
    lines = re.split(r"\r\n?|\n", decode(content).text)
    try:
        return _settings_from(tomllib.loads("\n".join([*lines, ""])))
    except tomllib.TOMLDecodeError as error:
        line, cause = _typing_mistake(lines, str(error))
        raise InputError(f"{path}, line {line}: {cause}") from error
    except _SettingError as error:
        raise InputError(f"{path}, line {_line_of(lines, error.keys)}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def _typing_mistake(lines: list[str], complaint: str) -> tuple[int, str]:
    cause, _, place = complaint.rpartition(" (at ")
    found = re.match("line ([0-9]+)", place)
    line = int(found[1]) if found else len(lines)
    if "overwrite" in cause or "twice" in cause:
        return line, "this is given twice; remove one"
    typed = lines[line - 1].partition("#")[0]
    return line, next((why for pattern, why in _TYPING_MISTAKES if re.search(pattern, typed)), cause)


def _line_of(lines: list[str], keys: tuple[str, ...]) -> int:
    """Each key is looked for from the line of the one before it."""
    at = 0
    for key in keys:
        word = re.compile(rf"[^#]*(?<![\w-]){re.escape(key)}(?![\w-])")
        at = next((index for index in range(at, len(lines)) if word.match(lines[index])), at)
    return at + 1


@contextmanager
def _blaming(*keys: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise _SettingError(error, *keys) from error


def _settings_from(table: dict[str, Any]) -> Settings:
    """Check entry by entry, since msgspec would not say which entry of a table is at fault, nor offer the right one."""
    for key, value in table.items():
        with _blaming(key):
            _check_entry(key, value)
    sections: dict[tuple[str, ...], dict[str, Any]] = {("thresholds",): table.get("thresholds", {})}
    for play, section in table.get("presets", {}).items():
        with _blaming("presets", play):
            refuse_unknown(play, PRESETS, "preset")
            _require_table(f"presets.{play}", section)
        sections["presets", play] = section
    entries = [(keys, key, value) for keys, section in sections.items() for key, value in section.items()]
    for keys, key, value in entries:
        with _blaming(*keys, key):
            if key in Settings.__struct_fields__:
                raise ValueError(f"{key} belongs at the top of the file, above every line in square brackets")
            check_threshold(key, value)
    try:
        Settings(thresholds=table.get("thresholds", {}), presets=table.get("presets", {}))
    except ThresholdOrderError as error:
        at_fault = next((*keys, key) for keys, key, value in entries if error.at_fault.get(key) == value)
        raise _SettingError(error, *at_fault) from error
    return msgspec.convert(table, Settings)


def _check_entry(key: str, value: object) -> None:
    if key in Thresholds.__struct_fields__:
        raise ValueError(f"{key} belongs under a [thresholds] line")
    refuse_unknown(key, Settings.__struct_fields__, "key")
    kind = get_type_hints(Settings)[key]
    if get_origin(kind) is Literal:
        refuse_unknown(value, get_args(kind), key)
    elif get_origin(kind) is dict:
        _require_table(key, value)
    elif kind is bool and not isinstance(value, bool):
        raise ValueError(f"{key} is true or false, without quotation marks")
    elif key == "muted":
        if not isinstance(value, list):
            raise ValueError('muted is a list in square brackets, as in muted = ["flag"]')
        for each in value:
            refuse_unknown(each, get_args(get_args(kind)[0]), "muted kind")


def _require_table(name: str, value: object) -> None:
    if not isinstance(value, dict):
        raise ValueError(f"write [{name}] on a line of its own, with its values below it")
