"""`firmware-bridge calibrate`: teach a board's driver which chip is in which piece."""

import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import click

from firmware_bridge.cli.commands.run import parse_boards
from firmware_bridge.errors import InputError
from firmware_bridge.journal import DEFAULT_FOLDER, Reader, Writer
from firmware_bridge.station import PortSpec
from firmware_bridge.station.ports.memory import DriverMemory
from firmware_bridge_drivers import certabo, discovery
from firmware_bridge_drivers.certabo.calibration import Calibration
from firmware_bridge_drivers.driver import SOLE, Calibrate, Driver
from firmware_bridge_drivers.readings import Described, Gap, Position
from firmware_bridge_drivers.transports import Link, LinkError, open_link

_READ_S = 0.05


@click.command()
@click.option("--board", metavar="DRIVER:PORT", required=True, help="The board, such as certabo:/dev/ttyUSB0.")
@click.option(
    "--data", type=click.Path(path_type=Path), metavar="DIR", default=DEFAULT_FOLDER, help="The folder that `run` uses."
)
@click.option("--forget", is_flag=True, help="Drop the pieces known so far. Without it, this set is added to them.")
@click.option("--wait", type=click.IntRange(1, 3600), default=60, metavar="SECONDS", help="How long to wait (60).")
def command(board: str, data: Path, forget: bool, wait: int) -> None:
    """Teach a Certabo its pieces again, or add more.

    First stop `run`, and set up the start position with White on the board's ranks 1 and 2. Put any spare white queen
    on d3 and any spare black queen on d6.
    """
    [spec] = parse_boards([board])
    with Writer(data) as writer:
        with Reader(data) as reader:
            memory = DriverMemory(reader, writer)
        known = {} if forget else memory.load(spec.make.name, spec.port)
        learnt = _teach(spec, known, wait)
        memory.save(spec.make.name, spec.port, learnt)
        if not writer.close():
            raise InputError(f"{data}: the pieces were learnt, but could not be saved. Check the disk's free space.")
    click.echo(f"Saved in {data}.{_inventory(learnt) if spec.make is certabo.MAKE else ''}")


def _teach(spec: PortSpec, known: Mapping[str, str], wait_s: int) -> dict[str, str]:
    try:
        if held_by := discovery.holders([spec.port]).get(spec.port):
            raise discovery.busy_error(spec.port, held_by)
        with open_link(spec.make, spec.port) as link:
            click.echo("Waiting for the start position, with any spare queens on d3 and d6.", err=True)
            return _listen(spec, link, spec.make.driver(known), wait_s)
    except LinkError as error:
        raise InputError(str(error)) from error


def _listen(spec: PortSpec, link: Link, driver: Driver, wait_s: int) -> dict[str, str]:
    began, untaught = time.monotonic(), not driver.memory
    trouble = "the board sends nothing"
    outputs = [driver.start(0), driver.command(SOLE, Calibrate(), 0)]
    while time.monotonic() - began < wait_s:
        for out in outputs:
            if out.remember:
                return out.remember
            for message in out.writes:
                link.write(message)
            for _, reading in out.readings:
                if isinstance(reading, Position) and untaught:
                    raise InputError(f"a {spec.make.title} knows its pieces by itself, and needs no calibration")
                if isinstance(reading, Described | Position):
                    trouble = "the start position never stood: all 32 pieces, and no others but the spare queens"
                elif isinstance(reading, Gap):
                    trouble = reading.detail or trouble
        data = link.read(_READ_S)
        now_ms = round((time.monotonic() - began) * 1000)
        outputs = [driver.receive(data, now_ms) if data else driver.wake(now_ms)]
    raise InputError(f"{spec.port}: {trouble}. Nothing was changed.")


def _inventory(memory: Mapping[str, str]) -> str:
    pieces = Counter(Calibration(memory).pieces.values())
    return f" {pieces.total()} pieces are known. White queens: {pieces['Q']}. Black queens: {pieces['q']}."
