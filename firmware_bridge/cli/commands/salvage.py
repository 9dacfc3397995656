"""`firmware-bridge salvage`."""

from pathlib import Path

import click

from firmware_bridge.cli.lines import harmless
from firmware_bridge.cli.progress import progress_bar
from firmware_bridge.journal.salvage import salvage


@click.command()
@click.argument("target", metavar="NEW_FOLDER", type=click.Path(path_type=Path))
@click.option("--data", metavar="DIR", required=True, type=click.Path(path_type=Path), help="The damaged data folder.")
def command(target: Path, data: Path) -> None:
    """Copy what can be read of a damaged journal to a new folder.

    The damaged journal is left as it is. Keep it: only its signatures can prove what was recorded at the time.
    """
    with progress_bar("Reading") as progress:
        result = salvage(data, target, progress)
    click.echo(harmless(f"Salvaged {result.kept:,} entries into {target}. Lost among them: {result.lost:,}."))
    if result.boards_with_gaps:
        click.echo(harmless(f"Gaps are marked on these boards: {', '.join(result.boards_with_gaps)}."))
    click.echo("Entries after the last readable one leave no trace: check the end of the log.")
    click.echo(harmless(f"The copy is signed by a new key. Keep {data} as it is, and carry on with --data {target}"))
