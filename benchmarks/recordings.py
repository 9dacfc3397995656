"""How the referee fares on recordings from real boards. See docs/accuracy.md."""

from itertools import takewhile
from pathlib import Path

import click

from benchmarks.games import settings_option
from benchmarks.scoring import Conclusions, conclusions_of
from firmware_bridge.errors import InputError
from firmware_bridge.model.settings import Settings
from firmware_bridge.traces import replay_file

ROW = "{:<44}{:>6}{:>10}{:>7}  {}"


@click.command()
@click.argument("files", metavar="TRACE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@settings_option
def main(files: tuple[Path, ...], settings: Settings) -> None:
    """Replay traces whose `#= moves` or `#= played` line gives the game. Exit 1 unless each is recorded exactly."""
    click.echo(ROW.format("recording", "plies", "recorded", "exact", "alerts"))
    inexact = 0
    for path in files:
        try:
            played, seen = _played(path), conclusions_of(replay_file(path, settings))
        except InputError as error:
            raise click.UsageError(str(error)) from error
        inexact += seen.moves != played
        agreed = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(played, seen.moves, strict=False))))
        name = f"{path.parent.name}/{path.stem}"
        click.echo(ROW.format(name, len(played), agreed, "yes" if seen.moves == played else "no", _alerts(seen)))
    if inexact:
        raise click.ClickException(f"{inexact} of {len(files)} games are not recorded exactly")


def _played(path: Path) -> list[str]:
    lines = (line.split() for line in path.read_text("utf-8-sig").splitlines())
    return next((words[2:] for words in lines if words[:2] in (["#=", "moves"], ["#=", "played"])), [])


def _alerts(seen: Conclusions) -> str:
    return ", ".join(f"{alert.kind} at ply {alert.ply}" for alert in seen.alerts) or "none"


if __name__ == "__main__":
    main()
