"""`firmware-bridge log`."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from firmware_bridge.cli.lines import harmless, json_line, text_line
from firmware_bridge.errors import InputError
from firmware_bridge.journal import DEFAULT_FOLDER, Loss, Note, Raw, Reader, split_game_id
from firmware_bridge.journal.backup import as_folder, is_archive
from firmware_bridge.journal.evidence_check import check_evidence
from firmware_bridge.journal.game_replay import standalone_inputs
from firmware_bridge.journal.outages import CUT_SHORT, behind_warning
from firmware_bridge.journal.reader import Event
from firmware_bridge.model.inputs import Input
from firmware_bridge.model.records import Finding, Game
from firmware_bridge.traces import LIVE_HEADER, format_input, format_raw
from firmware_bridge.wording.language import LANGUAGES, Language, local_seconds, translations

_NAMES_IN_A_MESSAGE = 12


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "--data", metavar="DIR", type=click.Path(path_type=Path), help=f"The data folder; {DEFAULT_FOLDER} by default."
)
@click.option("--board", metavar="NAME", help="Only this board.")
@click.option("--game", metavar="ID", help="Only this game, such as 1.g3.")
@click.option("--json", "as_json", is_flag=True, help="Print the JSON lines that `run --json` printed.")
@click.option("--trace", "as_trace", is_flag=True, help="Print one board's input as a trace, for `replay`.")
@click.option("--lang", type=click.Choice(LANGUAGES), default="en", help="The language of plain lines.")
def command(
    file: Path | None,
    data: Path | None,
    board: str | None,
    game: str | None,
    as_json: bool,
    as_trace: bool,
    lang: Language,
) -> None:
    """Print the journal, a compressed backup or an evidence FILE."""
    if as_json and as_trace:
        raise InputError("Give either --json or --trace, not both.")
    if file is not None and data is None and is_archive(file):
        file, data = None, file
    if file is not None and (data, board, game) == (None, None, None):
        _write(_of_evidence(file, as_json, as_trace, lang))
    elif file is None:
        with as_folder(data or DEFAULT_FOLDER) as folder, Reader(folder) as reader:
            board = _chosen_board(reader, board, game, as_trace)
            if warning := behind_warning(folder, lang):
                click.echo(f"firmware-bridge: {warning}", err=True)
            if as_trace:
                _write(_journal_trace(reader, board, game))
            elif as_json:
                lines = (line + b"\n" for line in reader.lines(board))
                _write(map(json_line, reader.game_records(game)) if game else lines)
            else:
                _write(_plain(reader.events(board, game), reader.utc, lang))
    else:
        raise InputError("An evidence file is one game: give it without --data, --board and --game.")


def _chosen_board(reader: Reader, board: str | None, game: str | None, need_one: bool) -> str | None:
    boards = reader.boards()
    if game is not None:
        of_game = split_game_id(game)[0]
        if board not in (None, of_game):
            raise InputError(f"Game {game!r} is not on board {board!r}.")
        board = of_game
    if board is not None and board not in boards:
        raise InputError(f"{reader.folder} has no board {board!r}. Its boards: {_listed(boards)}.")
    if board is not None and game is not None and game not in (games := reader.game_ids(board)):
        raise InputError(f"{reader.folder} has no game {game!r}. Games on that board: {_listed(games[::-1])}.")
    if board is None and need_one:
        if len(boards) != 1:
            raise InputError(
                f"A trace is one board: name it with --board. Boards in {reader.folder}: {_listed(boards)}."
            )
        return boards[0]
    return board


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_IN_A_MESSAGE
    return harmless(", ".join(names[:_NAMES_IN_A_MESSAGE]) or "none") + (f" and {more} more" if more > 0 else "")


def _of_evidence(path: Path, as_json: bool, as_trace: bool, language: Language) -> Iterator[bytes]:
    if path.is_dir():
        raise InputError(f"{path} is a folder. To print its journal, give it as --data {path}")
    evidence = check_evidence(path)
    if evidence.verdict.problem is not None:
        raise InputError(harmless(f"{path} is not intact: {evidence.verdict.problem}."))
    if as_trace:
        return _trace(f"game {evidence.game}", standalone_inputs(evidence.records(), evidence.inputs()))
    if as_json:
        return map(json_line, evidence.records())
    return _plain(evidence.events(), evidence.utc, language)


def _journal_trace(reader: Reader, board: str | None, game: str | None) -> Iterator[bytes]:
    assert board is not None
    inputs = reader.inputs(board, game, raw=True)
    if game is None:
        return _trace(f"board {board}", inputs)
    return _trace(f"game {game}", standalone_inputs(reader.game_records(game), inputs))


def _trace(subject: str, items: Iterable[Input | Raw]) -> Iterator[bytes]:
    yield f"# Firmware Bridge journal, {harmless(subject)}\n{LIVE_HEADER}\n".encode()
    latest_ms = 0
    for item in items:
        # A trace's times never decrease, but the mark of a loss bears the time at which the loss began.
        latest_ms = max(latest_ms, item.t_ms)
        if isinstance(item, Raw):
            yield f"{format_raw(latest_ms, item.data)}\n".encode()
        else:
            yield f"{format_input(item if item.t_ms == latest_ms else replace(item, t_ms=latest_ms))}\n".encode()


def _plain(events: Iterable[Event], utc: Callable[[float], datetime], language: Language) -> Iterator[bytes]:
    """Local times, with alerts marked in the margin."""
    told: dict[str, set[str]] = defaultdict(set)  # by board, the findings of its game so far
    for board, event in events:
        if isinstance(event, Note):
            t, text = event.t_ms / 1000, _note_text(event, language)
        elif isinstance(event, Loss):
            t, text = event.from_ms / 1000, _loss_text(board, event, language)
        else:
            again = isinstance(event, Finding) and event.id in told[board]
            t, text = event.t, text_line(event, language, touches=True, again=again)
            if isinstance(event, Finding):
                told[board].add(event.id)
            elif isinstance(event, Game):
                told[board].clear()
        if text:
            mark = "!" if isinstance(event, Finding) and event.alert and event.active else " "
            time = utc(t).astimezone().isoformat(" ", "milliseconds")
            yield f"{time} {mark} {harmless(text)}\n".encode(sys.stdout.encoding, errors="replace")


def _note_text(note: Note, language: Language) -> str | None:
    _ = translations("journal", language).gettext
    seconds = partial(local_seconds, language=language)
    match note.topic, note.content:
        case "start", {"version": version}:
            return _("Firmware Bridge {version} started.").format(version=version)
        case "stop", _content:
            return _("Firmware Bridge stopped.")
        case "clock-jump", {"jump_ms": jump_ms}:
            text = _("The system clock jumped by {seconds}. No duration is affected.")
            return text.format(seconds=("+" if jump_ms > 0 else "") + seconds(jump_ms / 1000))
        case "outage", {"shed": None}:
            return _(CUT_SHORT)
        case "outage", {"from_ms": from_ms, "to_ms": to_ms, "cause": cause, "shed": shed}:
            text = _("The journal could not be written for {seconds} ({cause}). Entries dropped: {count}.")
            return text.format(seconds=seconds((to_ms - from_ms) / 1000), cause=cause, count=shed)
        case "salvage", {"lost": lost}:
            return _("All of the above was salvaged from a damaged journal. Entries lost: {count}.").format(count=lost)
    return None


def _loss_text(board: str, loss: Loss, language: Language) -> str | None:
    if not board:
        return None
    _ = translations("journal", language).gettext
    return _("Board {name}: entries missing from the journal over the next {seconds}: {count}.").format(
        name=board,
        seconds=local_seconds((loss.to_ms - loss.from_ms) / 1000, language),
        count=loss.raw + loss.inputs + loss.records + loss.unreadable,
    )


def _write(lines: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(lines)
    finally:
        sys.stdout.buffer.flush()
