"""`firmware-bridge access`: let arbiters, board displays and programs into the console, and shut them out."""

import io
import sys
import time
from functools import partial
from pathlib import Path

import click

from firmware_bridge.cli.lines import harmless
from firmware_bridge.cli.presenting import printable
from firmware_bridge.console.address import display_link, is_loopback_url, join_link, qr_text
from firmware_bridge.console.credentials import LINK_HOURS, Credential, Credentials, revoke
from firmware_bridge.errors import InputError
from firmware_bridge.journal import DEFAULT_FOLDER, Reader

_data = click.option(
    "--data", type=click.Path(path_type=Path), metavar="DIR", default=DEFAULT_FOLDER, help="The data folder of `run`."
)


@click.group("access")
def command() -> None:
    """Join the console by QR code; list and revoke credentials.

    All of these work while `run` is serving, and take effect at once.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has a code page, which may lack a name's letters
        sys.stdout.reconfigure(errors="replace")


@command.command()
@_data
@click.option("--hours", type=click.IntRange(1, 24 * 31), default=LINK_HOURS, help="How long it can be used to join.")
def join(data: Path, hours: int) -> None:
    """Print a link and a QR code by which arbiters join."""
    store, url = _served(data)
    credential, token = store.issue("link", hours=hours)
    _show(join_link(url, token), f"It lets arbiters join for {hours} h. Its id is {credential.id}.")


@command.command()
@_data
@click.argument("board")
def display(data: Path, board: str) -> None:
    """Print a link and a QR code for the display at BOARD."""
    store, url = _served(data)
    _check_board(data, board)
    credential, token = store.issue("display", board=board)
    _show(display_link(url, token), f"It shows board {harmless(board)} only. Its id is {credential.id}.")


@command.command()
@_data
@click.argument("name")
def token(data: Path, name: str) -> None:
    """Print an arbiter's token for a program called NAME, and nothing else."""
    click.echo(_served(data)[0].issue("arbiter", name)[1])


@command.command("list")
@_data
def list_credentials(data: Path) -> None:
    """List the credentials."""
    click.echo(f"{'ID':10}{'KIND':9}{'MADE':18}FOR")
    for each in _served(data)[0].by_hash().values():
        click.echo(f"{each.id:10}{each.role:9}{_local_time(each.created):18}{harmless(_purpose(each))}")


@command.command("revoke")
@_data
@click.argument("ids", nargs=-1, metavar="ID...")
@click.option("--all", "everything", is_flag=True, help="Revoke every credential.")
def revoke_credentials(data: Path, ids: tuple[str, ...], everything: bool) -> None:
    """Revoke credentials.

    A link takes with it every device that joined by it. Revoking an arbiter also ends the link that he came by and
    those that he made; colleagues who have joined by them stay.
    """
    if bool(ids) == everything:
        raise click.UsageError("Give ids, as `access list` shows them, or --all.")
    store = _served(data)[0]
    known = [each.id for each in store.by_hash().values()]
    for id in ids:
        if id not in known:
            raise InputError(f"there is no credential {id!r} in {data}; `access list` shows them. Nothing was revoked")
    for id in ids or known:
        revoked, ended = store.change(partial(revoke, id))
        for each in revoked:
            click.echo(f"Revoked {each.id}: {each.role}, {harmless(_purpose(each))}")
        for each in ended:
            click.echo(f"Ended the link {each.id}. Those who have joined by it stay.")


def _served(data: Path) -> tuple[Credentials, str]:
    store = Credentials(data)
    url = store.address()
    if url is None:
        raise InputError(f"{data}: no console has been served from this folder. Start `run` with the same --data")
    return store, url


def _check_board(data: Path, board: str) -> None:
    with Reader(data) as reader:
        names = reader.boards()
    if board not in names:
        some = ", ".join(map(harmless, names[:10])) + (", ..." if len(names) > 10 else "")
        raise InputError(f"{data} has no board named {board!r}. It has: {some or 'none yet'}")


def _show(link: str, remark: str) -> None:
    code = qr_text(link)
    if printable(code):
        click.echo(code)
    click.echo(f"{link}\n{remark}")
    if is_loopback_url(link):
        click.echo("The console serves this computer only. For phones, give `run` --console 0.0.0.0:PORT.")


def _purpose(credential: Credential) -> str:
    if credential.board is not None:
        return f"board {credential.board}"
    if credential.expires is not None:
        maker = f", made by {credential.made_by}" if credential.made_by else ""
        return f"joining, {'lapsed' if credential.lapsed else 'until'} {_local_time(credential.expires)}{maker}"
    return (credential.name or "(no name yet)") + (f", by link {credential.link}" if credential.link else "")


def _local_time(unix_s: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(unix_s))
