"""`firmware-bridge settings`"""

from importlib.resources import files
from pathlib import Path

import click

from firmware_bridge.model.settings_file import load_settings


@click.command("settings")
@click.argument("file", required=False, type=click.Path(path_type=Path))
def command(file: Path | None) -> None:
    """Print a settings file with every default explained, or check FILE."""
    if file is None:
        click.echo((files("firmware_bridge.model") / "settings.toml").read_text("utf-8"), nl=False)
    else:
        load_settings(file)
        click.echo(f"{file} is valid.")
