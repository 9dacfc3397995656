"""The games that the accuracy benchmarks play, and the options that they share."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import chess.pgn
import click

from firmware_bridge.errors import InputError
from firmware_bridge.model.settings import Settings
from firmware_bridge.model.settings_file import load_settings
from firmware_bridge.simulation import random_game

MADE_UP_GAMES, MADE_UP_PLIES = 50, 120

Games = list[tuple[str, chess.pgn.Game]]


def _load(_context: click.Context, _option: click.Parameter, path: Path | None) -> Settings:
    try:
        return load_settings(path) if path else Settings()
    except InputError as error:
        raise click.UsageError(str(error)) from error


files_argument = click.argument(
    "files", metavar="[PGN]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
settings_option = click.option(
    "--settings", type=click.Path(path_type=Path), callback=_load, help="Judge by this settings file."
)
failures_option = click.option(
    "--failures", type=click.Path(file_okay=False, path_type=Path), help="Save failing games here, as short traces."
)
release_option = click.option(
    "--release", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Score this checkout too."
)


def games_of(files: Sequence[Path], seed: int) -> Games:
    """With no file, made-up games."""
    if not files:
        return [
            (f"made-up-{number}", random_game(seed + number, MADE_UP_PLIES, chess960=number % 5 == 0))
            for number in range(1, MADE_UP_GAMES + 1)
        ]
    games = [game for path in files for game in read_games(path)]
    if not games:
        raise click.UsageError("the files hold no game with a move in it")
    return games


def read_games(path: Path) -> Iterator[tuple[str, chess.pgn.Game]]:
    """Each game up to its first illegal move: broadcast files often end in the kings' signal, taken for a move."""
    logging.getLogger("chess.pgn").disabled = True
    number = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while (game := chess.pgn.read_game(file)) is not None:
            number += 1
            if game.next() is not None and type(game.board()) is chess.Board:
                _end_at_a_dead_position(game)
                yield f"{path.stem}-{number}", game


def _end_at_a_dead_position(game: chess.pgn.Game) -> None:
    """That ends the game (Article 5.2.2). A move after it is a king on its way to the signal."""
    board = game.board()
    for node in game.mainline():
        board.push(node.move)
        if board.is_insufficient_material():
            node.variations.clear()
