"""Test groups that need something outside the checkout run where it is present, and are named where it is not."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.floor import Floor
from tests.support import SHARED

os.environ["PATH"] += os.pathsep + os.pathsep.join(["/usr/sbin", "/usr/games"])  # Debian's nats-server, pgn-extract

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

GROUPS = {
    "shared": (SHARED.is_dir(), "the reference captures and games in ../shared"),
    "browser": (shutil.which("chromium") or shutil.which("chromium-browser"), "chromium on PATH"),
    "nats": (shutil.which("nats-server"), "nats-server on PATH"),
    "pgn_extract": (shutil.which("pgn-extract"), "pgn-extract on PATH"),
    "firefox": (shutil.which("firefox-esr") or shutil.which("firefox"), "firefox-esr or firefox on PATH"),
    "simavr": (shutil.which("avr-gcc") and shutil.which("simavr"), "avr-gcc and simavr on PATH"),
}


def pytest_collection_modifyitems(items):
    required = os.environ.get("REQUIRE_TEST_GROUPS", "").split(",")
    for group, (present, need) in GROUPS.items():
        if present:
            continue
        if group in required:
            raise pytest.UsageError(f"the test group '{group}' is required and needs {need}")
        for item in items:
            if item.get_closest_marker(group):
                item.add_marker(pytest.mark.skip(reason=f"the group '{group}' needs {need}"))


@pytest.fixture
def floor():
    """Three emulated boards on a simulated clock."""
    return Floor()
