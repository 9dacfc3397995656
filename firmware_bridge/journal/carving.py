"""Reading rows straight from the pages of a damaged SQLite file.

SQLite gives up at a bad header, a cut-off file or a broken inner page, although the leaf pages that hold the rows may
be whole. Its own recovery extension is not in Python's module. The layout is from https://sqlite.org/fileformat2.html.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from firmware_bridge.journal.database import PAGE_BYTES

_TABLE_LEAF = 13
_LOG_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
_MAX_ROW_BYTES = 64 << 20


class Pages:
    """A database's pages, with the committed ones from its write-ahead log laid over them."""

    def __init__(self, database: BinaryIO, log: BinaryIO | None) -> None:
        self._database, self._log = database, log
        self._logged = {} if log is None else _committed_frames(log)
        self._in_file = -(-database.seek(0, 2) // PAGE_BYTES)

    def numbers(self) -> list[int] | range:
        beyond = sorted(number for number in self._logged if number > self._in_file)
        return [*range(1, self._in_file + 1), *beyond] if beyond else range(1, self._in_file + 1)

    def read(self, number: int) -> bytes:
        """Empty for a page that the disk cannot give."""
        file, offset = self._database, (number - 1) * PAGE_BYTES
        if self._log is not None and number in self._logged:
            file, offset = self._log, self._logged[number]
        with suppress(OSError, ValueError):
            file.seek(offset)
            return file.read(PAGE_BYTES)
        return b""

    def rows(self, number: int) -> Iterator[tuple[int, list[int | bytes | None]]]:
        """The row ids and values that can be made out on a page, if it is a table's leaf. Text comes as bytes."""
        page = self.read(number)
        if len(page) < PAGE_BYTES or page[0] != _TABLE_LEAF:
            return
        cells = min(int.from_bytes(page[3:5]), (PAGE_BYTES - 8) // 2)
        for offset in struct.unpack_from(f">{cells}H", page, 8):
            with suppress(IndexError, ValueError):
                size, offset = _varint(page, offset)
                row_id, offset = _varint(page, offset)
                yield row_id, _values(self._payload(page, offset, size))

    def _payload(self, page: bytes, offset: int, size: int) -> bytes:
        most, least = PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 // 255 - 23
        if size <= most:
            return page[offset : offset + size]
        if size > _MAX_ROW_BYTES:
            raise ValueError("not a row")
        local = least + (size - least) % (PAGE_BYTES - 4)
        local = local if local <= most else least
        payload, following = bytearray(page[offset : offset + local]), page[offset + local : offset + local + 4]
        while len(payload) < size:
            overflow = self.read(int.from_bytes(following))
            if len(overflow) < PAGE_BYTES:
                raise ValueError("the rest of the row is lost")
            following = overflow[:4]
            payload += overflow[4:]
        return bytes(payload[:size])


def _committed_frames(log: BinaryIO) -> dict[int, int]:
    """By page number, where its latest committed version lies. A frame with another salt is from an earlier pass."""
    committed: dict[int, int] = {}
    pending: dict[int, int] = {}
    salt = log.read(_LOG_HEADER_BYTES)[16:24]
    with suppress(OSError):
        for offset in range(_LOG_HEADER_BYTES, log.seek(0, 2) - PAGE_BYTES, _FRAME_HEADER_BYTES + PAGE_BYTES):
            log.seek(offset)
            frame = log.read(_FRAME_HEADER_BYTES)
            if frame[8:16] != salt:
                continue
            pending[int.from_bytes(frame[:4])] = offset + _FRAME_HEADER_BYTES
            if any(frame[4:8]):
                committed |= pending
                pending.clear()
    return committed


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    value = 0
    for place in range(offset, offset + 8):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    raise ValueError("larger than any size or id in a journal")


def _values(payload: bytes) -> list[int | bytes | None]:
    values: list[int | bytes | None] = []
    header_end, place = _varint(payload, 0)
    start = header_end
    while place < header_end:
        code, place = _varint(payload, place)
        if code in (7, 10, 11):
            raise ValueError("a type that no journal holds")
        size = (code - 12) // 2 if code >= 12 else 0 if code > 7 else _INTEGER_BYTES[code]
        data, start = payload[start : start + size], start + size
        if code >= 12:
            values.append(data)
        else:
            values.append(None if code == 0 else code - 8 if code > 7 else int.from_bytes(data, signed=True))
    if start != len(payload):
        raise ValueError("the row's length is wrong")
    return values
