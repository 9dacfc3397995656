"""Bytes into text, in one way for every file that we read."""

import io
import json
import logging
from typing import NamedTuple

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it takes an empty file for one that it could not read


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    """By the byte-order mark, else the first that fits of `encoding`, UTF-8, Windows-1252 and Latin-1, which fits all.

    Nothing is guessed from the letters: on a short list of names, guessers are wrong more often than right.
    """
    from bs4 import UnicodeDammit  # slow to import, and most commands read no file

    found = UnicodeDammit(content, user_encodings=[encoding or "utf-8", "utf-8", "windows-1252", "latin-1"])
    return Decoded(found.unicode_markup or "", found.original_encoding or "")


def as_stream(file: io.BufferedReader) -> io.TextIOWrapper:
    """For a file that is answered as it comes, such as a pipe. Its first bytes say which form of Unicode it is."""
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="replace")
