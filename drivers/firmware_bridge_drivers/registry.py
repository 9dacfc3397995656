"""Finds makes of board, ours and outside ones alike, through their entry points."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from firmware_bridge_drivers.driver import Make

GROUP = "firmware_bridge.drivers"


class UnknownDriverError(LookupError):
    """No installed package offers a working driver of that name."""


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=GROUP)}


def names() -> list[str]:
    return sorted(_entry_points())


@cache
def find(name: str) -> Make:
    """Import the named make. Only the makes in use are ever imported."""
    point = _entry_points().get(name)
    if point is None:
        raise UnknownDriverError(f"there is no driver named {name!r}; the drivers are {', '.join(names())}")
    try:
        make = point.load()
    except Exception as error:  # an outside package may fail in any way
        raise UnknownDriverError(f"the driver {name!r} cannot be loaded from {point.value}: {error}") from error
    if not isinstance(make, Make):
        raise UnknownDriverError(f"the driver {name!r} is broken: {point.value} is no Make")
    return make
