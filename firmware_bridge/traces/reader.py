"""A trace file, read as a stream: its limits, its encoding, and errors that name the file and the line."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

from firmware_bridge.errors import InputError
from firmware_bridge.text import as_stream
from firmware_bridge.traces.headers import KEYWORDS, Headers
from firmware_bridge.traces.parsing import Event, parse_event
from firmware_bridge.traces.words import without_comment
from firmware_bridge.traces.writing import format_seconds

MAX_LINE_CHARACTERS = 256 * 1024
"""Room for a read of 64 KiB in hex."""
MAX_FILE_BYTES = 256 * 1024 * 1024
"""A game takes about 10 kB."""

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
        raise InputError(f"{name}: {_too_large()}")


def _too_large() -> str:
    return f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB for a trace"


@contextmanager
def open_trace(path: FilePath) -> Iterator["Trace"]:
    check_file(path)
    name = display_name(path)
    try:
        with open(path, "rb") as file:
            yield Trace(name, as_stream(file))
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from error


class Trace:
    """Reads the headers at once, and the events as they are asked for."""

    def __init__(self, name: str, text: io.TextIOWrapper) -> None:
        self.name = name
        self.headers = Headers()
        self.line_number = 0
        self._lines = self._split(text)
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
        binary = any(each in "\0\ufffd" for each in "".join(words))
        return self.fault("this is not UTF-8 text, as a trace must be" if binary else error)

    def _split(self, text: io.TextIOWrapper) -> Iterator[list[str]]:
        """Each line that says something, as its first two words and the rest."""
        size = 0
        for line in iter(partial(text.readline, MAX_LINE_CHARACTERS + 1), ""):
            self.line_number += 1
            size += len(line)
            line = line.removeprefix("\ufeff")
            if len(line) > MAX_LINE_CHARACTERS and line[-1] != "\n":
                raise self.fault(f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
            if size > MAX_FILE_BYTES:  # a pipe has no size beforehand
                raise self.fault(_too_large())
            if words := (without_comment(line) if "#" in line else line).split(None, 2):
                yield words
