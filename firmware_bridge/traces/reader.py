"""A trace file: its limits, and errors that name the file and the line."""

import os
import re
import stat
from collections.abc import Iterator
from itertools import chain

from firmware_bridge.errors import InputError
from firmware_bridge.text import decode
from firmware_bridge.traces.headers import KEYWORDS, Headers
from firmware_bridge.traces.parsing import Event, parse_event
from firmware_bridge.traces.words import without_comment
from firmware_bridge.traces.writing import format_seconds

MAX_LINE_CHARACTERS = 256 * 1024
"""Room for a read of 64 KiB in hex."""
MAX_FILE_BYTES = 256 * 1024 * 1024
"""A game takes about 10 kB."""

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_BINARY = re.compile(r"[\0-\x08\x0e-\x1a]")

FilePath = str | os.PathLike[str]


def display_name(path: FilePath) -> str:
    """The path as given, with any bytes that are no UTF-8 spelt out, since JSON cannot carry them."""
    return os.fsencode(path).decode(errors="backslashreplace")


def check_file(path: FilePath) -> None:
    """Refuse what can be refused without reading."""
    name = display_name(path)
    try:
        status = os.stat(path)
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from error
    if stat.S_ISDIR(status.st_mode):
        raise InputError(f"{name}: this is a folder; name the trace files in it")
    if status.st_size > MAX_FILE_BYTES:
        raise _too_large(name)


def _too_large(name: str) -> InputError:
    return InputError(f"{name}: the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB for a trace")


def read_trace(path: FilePath) -> "Trace":
    check_file(path)
    name = display_name(path)
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:  # a pipe has no size beforehand
        raise _too_large(name)
    return Trace(name, decode(content).text)


class Trace:
    """Reads the headers at once, and the events as they are asked for."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.headers = Headers()
        self.line_number = 0
        self._text = text
        self._lines = self._split()
        for words in self._lines:
            if not words[0][0].isalpha():
                self._lines = chain([words], self._lines)
                break
            try:
                self.headers.take(self.line_number, words)
            except ValueError as error:
                raise self._misread(words, error) from None

    def events(self) -> Iterator[Event]:
        latest_ms = 0
        for words in self._lines:
            try:
                event = parse_event(words)
            except ValueError as error:
                if words[0].lower() in KEYWORDS:
                    raise self.fault(f"the header '{words[0].lower()}' must come before the first event") from None
                raise self._misread(words, error) from None
            if event.t_ms < latest_ms:
                raise self.fault(f"time goes back, from {format_seconds(latest_ms)} to {format_seconds(event.t_ms)}")
            latest_ms = event.t_ms
            yield event

    def fault(self, cause: object, line_number: int | None = None) -> InputError:
        """An error at the line last read, or at another."""
        return InputError(f"{self.name}, line {line_number or self.line_number}: {cause}")

    def _misread(self, words: list[str], error: ValueError) -> InputError:
        binary = _BINARY.search(self._text, 0, 1000)
        return self.fault("this is not UTF-8 text, as a trace must be" if binary else error)

    def _split(self) -> Iterator[list[str]]:
        """Each line that says something, as its first two words and the rest."""
        for found in _LINE.finditer(self._text):
            self.line_number += 1
            if len(line := found[1]) > MAX_LINE_CHARACTERS:
                raise self.fault(f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
            if words := (without_comment(line) if "#" in line else line).split(None, 2):
                yield words
