"""Plays real games through the referee, exports them, and reads them back with python-chess and pgn-extract.

python -m benchmarks.round_trip FILE.pgn...
"""

import argparse
import io
import logging
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import chess
import chess.pgn

from firmware_bridge.exports import game_pgn
from firmware_bridge.journal import Writer
from firmware_bridge.model.inputs import Input, Ruling, Score
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge.simulation import Style, perform

SETTLE_MS = 15_000
SCORES: tuple[Score, ...] = ("1-0", "0-1", "1/2-1/2")


@dataclass
class Outcome:
    games: int = 0
    plies: int = 0
    clocks: int = 0
    entered: int = 0
    """Results that an arbiter entered, as in a dead position, where no kings are set in the centre."""
    excluded: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)


def read_games(text: str) -> Iterator[chess.pgn.Game]:
    stream = io.StringIO(text)
    while (game := chess.pgn.read_game(stream)) is not None:
        yield game


def record(writer: Writer, board: str, game: chess.pgn.Game, seed: int) -> bool:
    """Play a game with tidy hands, which forget no press. True if its result had to be entered."""
    performance = perform(game, seed, Style(noise=0, clock="times", signal=True))
    referee = Referee(board, Settings(chess960=performance.chess960), performance.fen)
    end_ms = max((reading.t_ms for reading in performance.readings), default=0) + SETTLE_MS
    inputs: list[Input] = list(performance.readings)
    result = next((score for score in SCORES if score == game.headers["Result"]), None)
    entered = result is not None and performance.result is None and any(game.end().board().legal_moves)
    if entered:
        inputs.append(Ruling(end_ms, "result", "result", result=result))
    for item in inputs:
        writer.append(board, [*referee.advance(item.t_ms), item, *referee.feed(item)])
    writer.append(board, referee.advance(end_ms))
    return entered


def through_pgn_extract(text: str) -> tuple[str, str]:
    """The games as pgn-extract writes them again, and its complaints."""
    program = shutil.which("pgn-extract") or "/usr/games/pgn-extract"
    done = subprocess.run([program, "--quiet"], input=text, capture_output=True, encoding="utf-8", check=True)
    return done.stdout, done.stderr


def differences(source: chess.pgn.Game, copy: chess.pgn.Game) -> Iterator[str]:
    yield from map(str, copy.errors)
    if source.board() != copy.board():
        yield f"starts from {copy.board().fen()}"
    if source.headers["Result"] != copy.headers["Result"]:
        yield f"result {copy.headers['Result']}, not {source.headers['Result']}"
    theirs, ours = list(source.mainline()), list(copy.mainline())
    if len(theirs) != len(ours):
        yield f"{len(ours)} plies, not {len(theirs)}"
    for ply, (their, our) in enumerate(zip(theirs, ours, strict=False), 1):
        if their.move != our.move:
            yield f"ply {ply}: {our.move}, not {their.move}"
            return
        if their.clock() is not None and their.clock() != our.clock():
            yield f"ply {ply}: clock {our.clock()}, not {their.clock()}"


def round_trip(games: Sequence[tuple[str, chess.pgn.Game]], data: Path) -> Outcome:
    outcome = Outcome()
    with Writer(data) as writer:
        for number, (name, game) in enumerate(games):
            outcome.entered += record(writer, str(number), game, seed=number)
            outcome.excluded += [f"{name}: what follows the last legal move ({error})" for error in game.errors]
            writer.flush()
    for number, (name, game) in enumerate(games):
        text = game_pgn(data, f"{number}.g1")
        extracted, complaints = through_pgn_extract(text)
        for reader, written in (("python-chess", text), ("pgn-extract", extracted)):
            copies = list(read_games(written))
            found = differences(game, copies[0]) if len(copies) == 1 else [f"{len(copies)} games"]
            outcome.differences += [f"{name}, in {reader}: {each}" for each in found]
        outcome.differences += [f"{name}: pgn-extract says {complaints!r}"] * bool(complaints)
        outcome.games += 1
        outcome.plies += len(list(game.mainline()))
        outcome.clocks += sum(node.clock() is not None for node in game.mainline())
    return outcome


def named_games(path: Path) -> list[tuple[str, chess.pgn.Game]]:
    games = read_games(path.read_text("utf-8-sig"))
    return [(f"{path.name} game {number}", game) for number, game in enumerate(games, 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    logging.getLogger("chess.pgn").setLevel(logging.CRITICAL)  # illegal moves in the sources are listed below
    games = [each for path in arguments.files for each in named_games(path)]
    with tempfile.TemporaryDirectory() as folder:
        outcome = round_trip(games, Path(folder) / "data")
    print(f"{outcome.games} games, {outcome.plies} plies, {outcome.clocks} clock times")
    print(f"{outcome.entered} results entered by an arbiter")
    for title, lines in (("excluded", outcome.excluded), ("differences", outcome.differences)):
        print(f"{title}: {len(lines)}", *lines, sep="\n  ")
    sys.exit(bool(outcome.differences))


if __name__ == "__main__":
    main()
