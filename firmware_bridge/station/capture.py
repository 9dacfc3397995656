"""Traces of live boards for a bug report: every input, and the raw bytes beside them."""

import itertools
import os
from pathlib import Path
from typing import Self

from firmware_bridge import traces
from firmware_bridge.errors import InputError
from firmware_bridge.journal import Raw
from firmware_bridge.model.inputs import Configure
from firmware_bridge.station.referee_pool import Item
from firmware_bridge.station.station import Station
from firmware_bridge.station.threads import Spool
from firmware_bridge.version import __version__
from firmware_bridge_drivers.readings import Gap

_WAITING_LINES = 50_000
_PATIENCE_S = 2.0


class Capture:
    """The board on `first_port`, or else the first to speak, is written to `path`, and each other one beside it.

    A board gets its file when it first speaks, so those that the folder only remembers get none.
    """

    def __init__(self, path: Path, first_port: str | None) -> None:
        self._path = path
        self._first_port = first_port
        self._paths: dict[str, Path] = {}
        self._openings: dict[str, dict[type, Item]] = {}
        self._fens: dict[str, str | None] = {}
        self._broken: set[str] = set()
        self._begun: set[Path] = set()
        self._path_taken = False
        try:
            if path.is_fifo():
                raise InputError(f"--capture {path}: give a file, not a pipe")
            path.open("a").close()
        except OSError as error:
            raise InputError(f"--capture {path}: the file cannot be written: {error.strerror}") from error
        self._spool: Spool[tuple[Path, Item | str]] = Spool("capture", self._write, _WAITING_LINES)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close(_PATIENCE_S)

    def follow(self, station: Station) -> None:
        """Call it before the station's first beat."""
        self._station = station
        self._fens = {name: ledger.game.fen for name, ledger in station.boards.items()}
        station.tap(self._take)

    def _take(self, board: str, item: Item) -> None:
        if board not in self._paths:
            if isinstance(item, Gap | Configure):
                self._openings.setdefault(board, {}).setdefault(type(item), item)
                return
            self._begin(board)
        path = self._paths[board]
        if board in self._broken and self._spool.put((path, Gap(item.t_ms, "unrecorded"))):
            self._broken.remove(board)
        if not self._spool.put((path, item)) and board not in self._broken:
            self._broken.add(board)
            _ = self._station.notices.gettext
            cause = self._spool.failure.strerror if self._spool.failure else _("the disk is too slow")
            text = _("The capture is incomplete ({cause}). `log --trace` prints the whole trace.")
            self._station.notices.happened(self, text.format(cause=cause))

    def _begin(self, board: str) -> None:
        if not self._path_taken and self._first_port in (None, self._station.chain(board)):
            path, self._path_taken = self._path, True
        else:
            path = self._path.with_name(f"{self._path.stem}.board-{board}{self._path.suffix}")
        self._paths[board] = path
        fen = self._fens.pop(board, None)
        self._spool.put((path, f"# Board {board}, captured by firmware-bridge {__version__}"))
        self._spool.put((path, traces.LIVE_HEADER if fen is None else f"fen {fen}"))
        for item in self._openings.pop(board, {}).values():
            self._spool.put((path, item))

    def _write(self, batch: list[tuple[Path, Item | str]]) -> None:
        """Files are opened for each batch, because a thousand boards have no descriptors to spare."""
        lines: dict[Path, list[str]] = {}
        for path, item in batch:
            lines.setdefault(path, []).append(_line(item) + "\n")
        for path, text in lines.items():
            if path not in self._begun:
                self._begun.add(path)
                _set_aside(path)
            with path.open("a", encoding="utf-8") as file:
                file.writelines(text)


def _line(item: Item | str) -> str:
    if isinstance(item, str):
        return item
    return traces.format_raw(item.t_ms, item.data) if isinstance(item, Raw) else traces.format_input(item)


def _set_aside(path: Path) -> None:
    """An earlier capture may be the only record of the fault, so it is never overwritten."""
    if path.is_file() and path.stat().st_size:
        names = (path.with_name(f"{path.name}.{number}") for number in itertools.count(1))
        path.rename(next(name for name in names if not os.path.lexists(name)))
