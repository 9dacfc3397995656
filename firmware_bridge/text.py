"""Bytes into text, in one way for every file that we read."""

import io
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
    """For a file that is answered as it comes, such as a pipe. It is UTF-8, unless a byte-order mark says otherwise.

    The mark stays at the start of the first line.
    """
    from bs4.dammit import EncodingDetector

    _, marked = EncodingDetector.strip_byte_order_mark(file.peek(4)[:4])
    return io.TextIOWrapper(file, marked or "utf-8", errors="replace")
