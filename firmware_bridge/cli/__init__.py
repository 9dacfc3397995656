"""The `firmware-bridge` command."""

import importlib
import os
import sys

import click

from firmware_bridge.errors import InputError
from firmware_bridge.version import __version__

_COMMANDS = (
    "demo",
    "run",
    "replay",
    "log",
    "settings",
    "boards",
    "doctor",
    "calibrate",
    "udev",
    "access",
    "report",
    "export",
    "tune",
    "verify",
    "backup",
    "salvage",
    "hub",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.commands.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="firmware-bridge")
def cli() -> None:
    """A touch-move referee for electronic chessboards. It advises; the arbiter rules."""


def main() -> None:
    try:
        cli(prog_name="firmware-bridge")
    except InputError as error:
        click.echo(f"firmware-bridge: {error}", err=True)
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
