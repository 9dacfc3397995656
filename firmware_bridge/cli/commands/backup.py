"""`firmware-bridge backup`."""

import sys
from pathlib import Path

import click

from firmware_bridge.cli.commands.verify import verify_folder
from firmware_bridge.journal import DEFAULT_FOLDER
from firmware_bridge.journal.backup import back_up


@click.command()
@click.argument("copy", metavar="NEW_FOLDER", type=click.Path(path_type=Path))
@click.option(
    "--data",
    metavar="DIR",
    default=DEFAULT_FOLDER,
    show_default=True,
    type=click.Path(path_type=Path),
    help="The data folder to copy.",
)
def command(copy: Path, data: Path) -> None:
    """Copy the journal to a new folder, also while running.

    The copy is then verified. It holds neither the signing key nor the console's logins.
    """
    back_up(data, copy)
    sys.exit(0 if verify_folder(copy) else 1)
