import sys

import click

from firmware_bridge_drivers import registry
from firmware_bridge_drivers.conformance import CHECKS, ConformanceError


@click.command()
@click.argument("drivers", nargs=-1, type=click.Choice(registry.names()))
def main(drivers: tuple[str, ...]) -> None:
    """Run the conformance checks on the named drivers, or on all that are installed."""
    failed = False
    for name in drivers or registry.names():
        for check in CHECKS:
            try:
                check(registry.find(name))
            except (ConformanceError, registry.UnknownDriverError) as error:
                failed = True
                click.echo(f"FAIL {name} {check.__name__}: {error}")
            else:
                click.echo(f"ok   {name} {check.__name__}")
    sys.exit(failed)


main()
