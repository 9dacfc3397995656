"""`firmware-bridge udev`."""

import sys
from pathlib import Path

import click

from firmware_bridge.doctor import udev_rules
from firmware_bridge.errors import InputError


@click.command()
@click.option(
    "--install", is_flag=True, help=f"Write the rules into {udev_rules.SYSTEM_FOLDER} and load them, as root."
)
@click.option(
    "--to", "folder", metavar="DIR", type=click.Path(path_type=Path), help="Write them here and load nothing."
)
def command(install: bool, folder: Path | None) -> None:
    """Print or install the udev rules that give access to boards on Linux."""
    if folder is not None:
        click.echo(f"Wrote {udev_rules.install(folder)}.")
    elif not install:
        click.echo(udev_rules.text(), nl=False)
    elif sys.platform != "linux":
        raise InputError("udev rules are for Linux only. This system needs none.")
    else:
        path = udev_rules.install(udev_rules.SYSTEM_FOLDER)
        then = "Plug the boards in again." if udev_rules.reload() else "udev did not reload them: restart the machine."
        click.echo(f"Installed {path}. {then}")
