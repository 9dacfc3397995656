"""`firmware-bridge replay`."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

import click

from firmware_bridge.cli.lines import harmless, json_lines, text_line
from firmware_bridge.model.records import Finding, Game, Move, Record, Retract
from firmware_bridge.model.settings_file import load_settings
from firmware_bridge.traces import replay_file
from firmware_bridge.traces.reader import check_file, display_name
from firmware_bridge.traces.writing import format_seconds
from firmware_bridge.wording.language import LANGUAGES, Language, translations

_BATCH_LINES = 256
_Line = TypeVar("_Line")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON lines, for programs.")
@click.option(
    "--settings",
    "settings_file",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Judge by this settings file, to see what would have alerted.",
)
@click.option("--lang", type=click.Choice(LANGUAGES), default="en", help="The language of plain lines.")
@click.option("--touches", is_flag=True, help="Show every lift and placement among the plain lines.")
def command(files: tuple[str, ...], as_json: bool, settings_file: Path | None, lang: Language, touches: bool) -> None:
    """Referee traces at full speed. Each file is one board, named by its path."""
    settings = load_settings(settings_file) if settings_file else None
    for path in files:
        check_file(path)
    gc.freeze()  # play makes no cycles, so frequent searches of all that is imported would be time lost
    gc.set_threshold(50_000)
    for path in files:
        regular = os.path.isfile(path)
        if regular and not os.path.getsize(path):
            click.echo(f"firmware-bridge: {harmless(display_name(path))}: the file is empty", err=True)
        records = replay_file(path, settings)
        # A pipe may keep us waiting for its next line, and what is known by then must not wait too.
        batch_lines = _BATCH_LINES if regular else 1
        if as_json:
            _write(records, json_lines, batch_lines)
        else:
            _write(_plain(records, path, lang, touches), _encoded, batch_lines)
        gc.collect(1)  # the file's referee


def _plain(records: Iterable[Record], path: str, language: Language, touches: bool) -> Iterator[str]:
    """Timed lines with alerts marked in the margin, and a count at the end."""
    earlier_plies = plies = 0
    findings: dict[str, str | None] = {}
    alerts: set[str] = set()
    for record in records:
        text = text_line(record, language, touches=touches)
        mark = " "
        match record:
            case Game():
                earlier_plies, plies = earlier_plies + plies, 0
            case Move():
                plies = record.ply
            case Retract():
                plies = record.ply - 1
            case Finding():
                update = text_line(record, language, again=True)
                if record.alert and record.id not in alerts:
                    alerts.add(record.id)
                    mark = "!"
                elif record.id in findings:
                    text = None if update == findings[record.id] else update
                findings[record.id] = update
        if text:
            yield f"{format_seconds(round(record.t * 1000))[:-1]:>9} {mark} {text}"
    _ = translations("lines", language).gettext
    yield _("{name}: half-moves {plies}, findings {findings}, alerts {alerts}").format(
        name=harmless(display_name(path)), plies=earlier_plies + plies, findings=len(findings), alerts=len(alerts)
    )


def _encoded(lines: list[str]) -> bytes:
    # A locale that claims ASCII is one that nobody has set.
    encoding = "utf-8" if sys.stdout.encoding == "ascii" else sys.stdout.encoding
    return "".join(f"{line}\n" for line in lines).encode(encoding, errors="backslashreplace")


def _write(lines: Iterator[_Line], encode: Callable[[list[_Line]], bytes], batch_lines: int) -> None:
    """Whole lines only, and all that came before an error."""
    while True:
        batch: list[_Line] = []
        try:
            batch.extend(islice(lines, batch_lines))
        finally:
            sys.stdout.buffer.write(encode(batch))
            sys.stdout.buffer.flush()
        if len(batch) < batch_lines:
            return
