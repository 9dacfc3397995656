"""`firmware-bridge backup`."""

import sys
from pathlib import Path

import click

from firmware_bridge.cli.commands.verify import verify_folder
from firmware_bridge.journal import DEFAULT_FOLDER
from firmware_bridge.journal.backup import back_up, back_up_compressed
from firmware_bridge.journal.folder import ARCHIVE_SUFFIX


@click.command()
@click.argument("copy", metavar="NEW_FOLDER|FILE.zip", type=click.Path(path_type=Path))
@click.option(
    "--data",
    metavar="DIR",
    default=DEFAULT_FOLDER,
    show_default=True,
    type=click.Path(path_type=Path),
    help="The data folder to copy.",
)
def command(copy: Path, data: Path) -> None:
    """Copy the journal to a new folder or to one compressed file, also while running.

    The copy is then verified. It holds neither the signing key nor the console's logins.
    """
    if copy.suffix.lower() == ARCHIVE_SUFFIX and not copy.is_dir():
        back_up_compressed(data, copy)
    else:
        back_up(data, copy)
    sys.exit(0 if verify_folder(copy) else 1)
