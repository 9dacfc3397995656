"""`firmware-bridge report`."""

import re
import shlex
from pathlib import Path

import click

from firmware_bridge.cli.commands.export import board_option, data_option, game_option, language_option, write_file
from firmware_bridge.errors import InputError
from firmware_bridge.exports import build_report
from firmware_bridge.exports.selection import describe, one_game, read_game
from firmware_bridge.journal import Reader
from firmware_bridge.model.ids import game_of
from firmware_bridge.model.records import Game
from firmware_bridge.wording.language import Language, translations

_MOVE = re.compile(r"([0-9]{1,4})(w|b|\.|\.\.\.)")


@click.command()
@data_option
@board_option
@game_option
@click.option("--finding", metavar="ID", help="Centre the report on this finding, such as 1.g3.f2.")
@click.option("--move", metavar="NUMBER", help="Centre it on this move: 12w is White's twelfth, 12b Black's.")
@click.option("--ply", type=click.IntRange(min=1), metavar="N", help="Centre it on this ply; the first is 1.")
@language_option
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="FILE|DIR",
    default=".",
    help="The HTML file, or the folder for it. The evidence file goes beside it.",
)
def command(
    data: Path,
    board: str | None,
    game: str | None,
    finding: str | None,
    move: str | None,
    ply: int | None,
    lang: Language,
    output: Path,
) -> None:
    """Write a dispute report to print and sign, and its evidence file.

    By default it is on the latest game that was played on the board.
    """
    if sum(each is not None for each in (finding, move, ply)) > 1:
        raise InputError("give only one of --finding, --move and --ply")
    game = game or game_of(finding or "")
    with Reader(data) as reader:
        game = one_game(reader, board, game)
        ply = ply if move is None else _ply_of(reader, game, move)
        description = next(describe(reader, [game]))
    into_folder = output.is_dir() or not output.suffix
    if not into_folder and output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: a report is an .html file. For a PDF, open it in a browser and print it.")
    report = build_report(data, game, lang, finding, ply, stem=None if into_folder else output.stem)
    page = output / report.html_name if into_folder else output
    evidence = page.with_name(report.evidence_name)
    write_file(evidence, [report.evidence])
    write_file(page, [report.html.encode()])
    _ = translations("report", lang).gettext
    click.echo(description)
    click.echo(_("Report: {path}").format(path=page))
    click.echo(_("Evidence: {path}").format(path=evidence))
    if report.seal is not None:
        check = ["verify", str(evidence), "--fingerprint", report.seal.fingerprint, "--head", report.seal.head]
        click.echo(_("To check it: {command}").format(command=shlex.join(["firmware-bridge", *check])))


def _ply_of(reader: Reader, game: str, move: str) -> int:
    if (given := _MOVE.fullmatch(move.strip().lower())) is None:
        raise InputError(f"--move {move!r}: give the number and the side, as 12w for White or 12b for Black")
    starts = [each.fen.split() for each in read_game(reader, game, [Game]) if isinstance(each, Game)]
    if not starts:
        raise InputError(f"{game} holds what came before the board's first game, and has no moves")
    ply = 2 * (int(given[1]) - int(starts[0][5])) + (given[2] in ("b", "...")) - (starts[0][1] == "b") + 1
    if ply < 1:
        raise InputError(f"game {game} began after move {move}")
    return ply
