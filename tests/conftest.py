"""Test groups that need something outside the checkout run where it is present, and are named where it is not."""

import gc
import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.floor import Floor
from tests.support import NO_LICHESS, SHARED

os.environ["PATH"] += os.pathsep + os.pathsep.join(["/usr/sbin", "/usr/games"])  # Debian's nats-server, pgn-extract
os.environ["LICHESS_SERVER"] = NO_LICHESS
os.environ.pop("LICHESS_TOKEN", None)
# Hundreds of processes import the project. Where the environment forbids bytecode, each would compile it afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SIMAVR_HEADER = "/usr/include/simavr/sim_avr.h"
GROUPS = {
    "shared": (SHARED.is_dir(), "the reference captures and games in ../shared"),
    "browser": (shutil.which("chromium") or shutil.which("chromium-browser"), "chromium on PATH"),
    "nats": (shutil.which("nats-server"), "nats-server on PATH"),
    "pgn_extract": (shutil.which("pgn-extract"), "pgn-extract on PATH"),
    "firefox": (shutil.which("firefox-esr") or shutil.which("firefox"), "firefox-esr or firefox on PATH"),
    "wine": (
        shutil.which("wine") and (shutil.which("micromamba") or os.environ.get("WINDOWS_PYTHON")),
        "wine on PATH, and micromamba or a Windows Python 3.12 in the folder that WINDOWS_PYTHON names",
    ),
    "simavr": (shutil.which("avr-gcc") and os.path.exists(SIMAVR_HEADER), f"avr-gcc on PATH, and {SIMAVR_HEADER}"),
}


def _shares_a_fixture(item):
    return any(each[-1].scope == "module" for each in item._fixtureinfo.name2fixturedefs.values())


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    for item in filter(_shares_a_fixture, items):  # one worker takes them all, so that it is set up once
        item.add_marker(pytest.mark.xdist_group(item.path.stem))
    # While Playwright is open no asyncio test can run on its thread, so each file's browser tests come last.
    items.sort(key=lambda item: (item.path, item.get_closest_marker("browser") is not None))
    required = os.environ.get("REQUIRE_TEST_GROUPS", "").split(",")
    for group, (present, need) in GROUPS.items():
        if present:
            continue
        if group in required:
            raise pytest.UsageError(f"the test group '{group}' is required and needs {need}")
        for item in items:
            if item.get_closest_marker(group):
                item.add_marker(pytest.mark.skip(reason=f"the group '{group}' needs {need}"))


@pytest.fixture(autouse=True)
def collections_between_tests():
    """A search of a worker's heap takes up to half a second. That stalls a station, and cuts an emulated lift short."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def floor():
    """Three emulated boards on a simulated clock."""
    return Floor()
