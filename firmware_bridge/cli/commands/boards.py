"""`firmware-bridge boards`."""

import click
import msgspec
from msgspec.structs import replace

from firmware_bridge.cli.lines import harmless
from firmware_bridge.doctor.checks import Translate
from firmware_bridge.wording.language import LANGUAGES, Language, translations
from firmware_bridge_drivers import discovery, registry
from firmware_bridge_drivers.transports import LinkError


class _Row(msgspec.Struct):
    """A board, or a port that might hold one. `driver` is null if none answered."""

    port: str
    socket: str
    driver: str | None = None
    title: str | None = None
    serial: str | None = None
    trouble: str | None = None
    address: str | None = None
    """On a bus, of a board that does not tell its serial number."""
    name: str | None = None
    """What a Bluetooth board calls itself."""
    signal_dbm: int | None = None


@click.command()
@click.option("--bluetooth", is_flag=True, help="Also list the boards in Bluetooth range. None is connected to.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each board or port.")
@click.option("--lang", type=click.Choice(LANGUAGES), default="en", help="The language of plain lines.")
def command(bluetooth: bool, as_json: bool, lang: Language) -> None:
    """List the boards that are plugged in. It takes some seconds."""
    _ = translations("doctor", lang).gettext
    rows = _rows(discovery.Finder().scan(wait_s=None)) + (_nearby_rows() if bluetooth else [])
    if as_json:
        for row in rows:
            click.echo(msgspec.json.encode(row))
        return
    table = [(_name(row, _), f"{row.driver}:{row.port}", row.socket, _make(row)) for row in rows if row.driver]
    if table:
        table.insert(0, (_("Board"), "--board", _("USB socket"), _("Make")))
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for cells in table:
            click.echo(harmless("  ".join(map(str.ljust, cells, widths)).rstrip()))
    for row in rows:
        if not row.driver:
            click.echo(harmless(row.trouble or f"{row.port}: {_('No board answers on this port.')}"))
    if not table:
        click.echo(_("No board was found."))
        click.echo(_("Plug one in. Name a port that is not found by itself with --board DRIVER:PORT."))
        if not bluetooth:
            click.echo(_("To look for Bluetooth boards too, add --bluetooth."))
        click.echo(_("Drivers: {names}.").format(names=", ".join(registry.names())))


def _name(row: _Row, _: Translate) -> str:
    return _("address {address}").format(address=row.address) if row.address else row.serial or row.name or row.socket


def _make(row: _Row) -> str:
    return f"{row.title}" + ("" if row.signal_dbm is None else f" ({row.signal_dbm} dBm)")


def _nearby_rows() -> list[_Row]:
    try:
        return [
            _Row(each.port, "", each.make.name, each.make.title, name=each.name, signal_dbm=each.signal_dbm)
            for each in discovery.in_range()
        ]
    except LinkError as error:
        return [_Row("ble", "", trouble=str(error))]


def _rows(scan: discovery.Scan) -> list[_Row]:
    rows = []
    for found in scan.found:
        port = _Row(found.candidate.port, found.candidate.socket, found.make.name, found.make.title)
        boards = [replace(port, serial=serial) for serial in found.serials]
        boards += [replace(port, address=address) for address in found.addresses]
        rows += boards or [port]
    rows += [_Row(candidate.port, candidate.socket, trouble=str(error)) for candidate, error in scan.troubles]
    return rows + [_Row(candidate.port, candidate.socket) for candidate in scan.no_board]
