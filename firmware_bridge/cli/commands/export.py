"""`firmware-bridge export`: PGN, results, the touch log as CSV, the round summary and the list of games."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import get_args

import click
import msgspec

from firmware_bridge.errors import InputError
from firmware_bridge.exports import games, selection
from firmware_bridge.exports.files import replace_file
from firmware_bridge.exports.notation import one_line
from firmware_bridge.exports.results import result_file
from firmware_bridge.exports.summary import round_summary, summary_text
from firmware_bridge.exports.touch_log import csv_parts
from firmware_bridge.journal import DEFAULT_FOLDER, Reader
from firmware_bridge.journal.outages import behind_warning
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.tournament.result_formats import ResultFormat
from firmware_bridge.tuning import incident_archive
from firmware_bridge.wording.language import LANGUAGES, Language, translations


def _warn_if_behind(_context: click.Context, _option: click.Parameter, data: Path) -> Path:
    if warning := behind_warning(data, "en"):
        click.echo(f"firmware-bridge: {warning}", err=True)
    return data


data_option = click.option(
    "--data",
    type=click.Path(path_type=Path),
    default=DEFAULT_FOLDER,
    metavar="DIR",
    callback=_warn_if_behind,
    help="The data folder, as for `run`.",
)
board_option = click.option("--board", metavar="NAME", help="The board.")
game_option = click.option("--game", metavar="ID", help="The game, such as 1.g3; `export games` lists them.")
language_option = click.option("--lang", type=click.Choice(LANGUAGES), default="en", help="The language.")
_round_option = click.option("--round", metavar="NAME", help="Only this round.")
_section_option = click.option("--section", metavar="NAME", help="Only this section.")
_semicolons_option = click.option(
    "--semicolons", is_flag=True, help="Separate with ; and write decimal commas, as many spreadsheets expect."
)
_output_option = click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="Write this file, not standard output."
)


def _choice_of_games(function: Callable[..., None]) -> Callable[..., None]:
    return data_option(board_option(game_option(_round_option(_section_option(function)))))


def write_file(path: Path, parts: Iterable[bytes]) -> None:
    try:
        replace_file(path, parts)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _emit(parts: Iterable[str], output: Path | None) -> None:
    """UTF-8 whatever the terminal's encoding, since standard output is mostly a file here."""
    _emit_bytes((part.encode() for part in parts), output)


def _emit_bytes(encoded: Iterable[bytes], output: Path | None) -> None:
    if output is None or str(output) == "-":
        sys.stdout.buffer.writelines(encoded)
        sys.stdout.buffer.flush()
    else:
        write_file(output, encoded)


def _alone(game: str | None, round: str | None, section: str | None) -> None:
    if game is not None and (round, section) != (None, None):
        raise InputError("give either --game, or --round and --section")


@click.group()
def command() -> None:
    """Export games as PGN, a round's results, the touch log as CSV, or a summary of alerts."""


@command.command()
@_choice_of_games
@click.option("--findings", is_flag=True, help="Add findings and their rulings as comments.")
@language_option
@_output_option
def pgn(
    data: Path,
    board: str | None,
    game: str | None,
    round: str | None,
    section: str | None,
    findings: bool,
    lang: Language,
    output: Path | None,
) -> None:
    """Games as PGN, with clock times. By default every game but analysis."""
    _alone(game, round, section)
    with Reader(data) as reader:
        if game is None:
            fixtures = selection.select(reader, round, section, board)
        else:
            fixtures = [games.fixture_of(reader, selection.one_game(reader, board, game))]
        _emit(_separated(games.export(reader, fixtures, findings, lang)), output)


def _separated(exported: Iterable[games.Exported]) -> Iterator[str]:
    count = 0
    for count, each in enumerate(exported, 1):
        if each.omission:
            click.echo(one_line(f"{each.game}: {each.omission}"), err=True)
        yield each.text if count == 1 else "\n" + each.text
    if not count:
        click.echo("firmware-bridge: no game has been played yet", err=True)


@command.command()
@_choice_of_games
@_semicolons_option
@language_option
@_output_option
def csv(
    data: Path,
    board: str | None,
    game: str | None,
    round: str | None,
    section: str | None,
    semicolons: bool,
    lang: Language,
    output: Path | None,
) -> None:
    """The touch log as CSV, with moves, presses, findings and rulings. By default all of it."""
    _alone(game, round, section)
    with Reader(data) as reader:
        if game is not None:
            chosen = [selection.one_game(reader, board, game)]
        elif (round, section) == (None, None):
            chosen = selection.all_games(reader, board)
        else:
            chosen = [each for fixture in selection.select(reader, round, section, board) for each in fixture.games]
        _emit(csv_parts(reader, chosen, lang, semicolons), output)


@command.command()
@data_option
@click.option("--section", metavar="NAME", required=True, help="The section.")
@click.option("--round", metavar="NAME", required=True, help="The round.")
@click.option(
    "--format",
    type=click.Choice(get_args(ResultFormat), case_sensitive=False),
    default="csv",
    help="CSV, a page to print, the file that Swiss-Manager imports, or the imported TRF filled in.",
)
@_semicolons_option
@language_option
@_output_option
def results(
    data: Path, section: str, round: str, format: ResultFormat, semicolons: bool, lang: Language, output: Path | None
) -> None:
    """A round's results, with a row for every table."""
    file = result_file(data, section, round, format, lang, semicolons)
    _emit_bytes([file.content], output)
    if file.lacking:
        _ = translations("report", lang).gettext
        lacking = _("Tables with no result in the file: {tables}").format(tables=", ".join(file.lacking))
        click.echo(one_line(f"firmware-bridge: {lacking}"), err=True)


@command.command()
@data_option
@_round_option
@_section_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for programs.")
@language_option
@_output_option
def summary(
    data: Path, round: str | None, section: str | None, as_json: bool, lang: Language, output: Path | None
) -> None:
    """Alerts by kind and board, how they were ruled, and the false-alert rate."""
    counted = round_summary(data, round, section)
    _emit([msgspec.json.encode(counted).decode() + "\n" if as_json else summary_text(counted, lang)], output)


@command.command("games")
@data_option
@board_option
def list_games(data: Path, board: str | None) -> None:
    """List the recorded games with their ids."""
    with Reader(data) as reader:
        played = (game for game in selection.all_games(reader, board) if split_game_id(game)[1] > 0)
        for line in selection.describe(reader, played):
            click.echo(line)


@command.command()
@data_option
@_section_option
@language_option
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="FILE", default="incidents.zip", show_default=True
)
def incidents(data: Path, section: str | None, lang: Language, output: Path) -> None:
    """Games with a verdict, as traces without names or notes, in one zip file that is fit to send."""
    archive, count = incident_archive(data, section, lang)
    output = output / "incidents.zip" if output.is_dir() else output
    write_file(output, [archive])
    _ = translations("tuning", lang).gettext
    click.echo(_("Games written to {path}, without names or notes: {count}.").format(path=output, count=count))
