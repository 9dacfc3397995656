"""Fuzzes every installed driver with seed after seed. Exits with 1 on a crash or a growing buffer."""

import itertools
import sys
import time
import traceback

import click

from firmware_bridge_drivers import registry
from firmware_bridge_drivers.conformance import fuzz

READS_A_SEED = 20_000


@click.command()
@click.option("--seconds", default=60, show_default=True, help="For each driver.")
@click.option("--first-seed", default=100, show_default=True)
@click.argument("drivers", nargs=-1, type=click.Choice(registry.names()))
def main(seconds: int, first_seed: int, drivers: tuple[str, ...]) -> None:
    click.echo(f"{'driver':<12}{'seeds':>7}{'reads':>12}{'MB fed':>9}{'most KiB held':>15}")
    passed = [_fuzz_for(name, seconds, first_seed) for name in drivers or registry.names()]
    sys.exit(not all(passed))


def _fuzz_for(name: str, seconds: int, first_seed: int) -> bool:
    results, end = [], time.monotonic() + seconds
    for seed in itertools.count(first_seed):
        try:
            results.append(fuzz(registry.find(name), seed, READS_A_SEED))
        except Exception:  # any at all is what we are looking for
            click.echo(f"{name} failed with seed {seed}:\n{traceback.format_exc()}")
            return False
        if time.monotonic() >= end:
            break
    fed_mb = sum(each.fed_bytes for each in results) / 1e6
    held_kib = max(each.largest_driver_bytes for each in results) / 1024
    click.echo(f"{name:<12}{len(results):>7}{len(results) * READS_A_SEED:>12,}{fed_mb:>9.0f}{held_kib:>15.0f}")
    return True


if __name__ == "__main__":
    main()
