"""Reports and exports. Each is built by a process of its own, at low priority, so that none can delay an alert.

Run as a module, this is that process: a `DownloadRequest` as JSON on standard input, a `Download` as MessagePack on
its output.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.tournament.result_formats import ResultFormat
from firmware_bridge.wording.language import Language

Kind = Literal["report", "evidence", "game-pgn", "touches", "round-pgn", "summary", "tuning", "incidents", "results"]
_TIMEOUT_S = 300
_REFUSED = 3
_PGN = "application/x-chess-pgn; charset=utf-8"


class DownloadRequest(msgspec.Struct, frozen=True):
    kind: Kind
    lang: Language = "en"
    game: str = ""
    finding: str | None = None
    ply: int | None = None
    section: str | None = None
    round: str | None = None
    findings: bool = False
    format: ResultFormat = "csv"
    semicolons: bool = False


class Download(msgspec.Struct, frozen=True):
    name: str
    content_type: str
    content: bytes


def fetch(data: Path, order: DownloadRequest) -> Download:
    """Blocks until the worker is done. Raises InputError with what it refused."""
    try:
        worker = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(data)],
            input=msgspec.json.encode(order),
            capture_output=True,
            timeout=_TIMEOUT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"the file could not be built: {error}") from error
    if worker.returncode == _REFUSED:
        raise InputError(worker.stdout.decode())
    if worker.returncode != 0:
        last_words = worker.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"the file could not be built: {last_words or f'exit {worker.returncode}'}")
    return msgspec.msgpack.decode(worker.stdout, type=Download)


def _build(data: Path, order: DownloadRequest) -> Download:
    from firmware_bridge import exports, tuning
    from firmware_bridge.exports.notation import file_name
    from firmware_bridge.exports.results import result_file

    game = file_name(order.game) or "game"
    round = file_name(f"{order.section or ''} round {order.round}" if order.round else order.section or "") or "games"
    match order.kind:
        case "report" | "evidence":
            report = exports.build_report(data, order.game, order.lang, order.finding, order.ply)
            if order.kind == "report":
                return Download(report.html_name, "text/html; charset=utf-8", report.html.encode())
            return Download(report.evidence_name, "application/octet-stream", report.evidence)
        case "game-pgn":
            pgn = exports.game_pgn(data, order.game, order.findings, order.lang)
            return Download(f"{game}.pgn", _PGN, pgn.encode())
        case "round-pgn":
            pgn = exports.round_pgn(data, order.round, order.section, order.findings, order.lang)
            return Download(f"{round}.pgn", _PGN, pgn.encode())
        case "touches":
            return Download(f"{game}.csv", "text/csv; charset=utf-8", exports.touch_csv(data, order.game).encode())
        case "summary":
            summary = exports.round_summary(data, order.round, order.section)
            return Download(f"{round}.json", "application/json", msgspec.json.encode(summary))
        case "tuning":
            advice = tuning.tune(data, order.section, order.lang)
            return Download("tuning.json", "application/json", msgspec.json.encode(advice))
        case "incidents":
            archive, _ = tuning.incident_archive(data, order.section, order.lang)
            return Download("incidents.zip", "application/zip", archive)
        case "results":
            file = result_file(data, order.section or "", order.round or "", order.format, order.lang, order.semicolons)
            return Download(file.name, file.content_type, file.content)


def _work(data: Path) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        download = _build(data, msgspec.json.decode(sys.stdin.buffer.read(), type=DownloadRequest))
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(_REFUSED)
    sys.stdout.buffer.write(msgspec.msgpack.encode(download))


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
