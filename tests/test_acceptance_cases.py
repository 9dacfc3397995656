import shlex
import subprocess
import sys

import pytest

from tests.support import COMMAND, SHARED


@pytest.mark.shared
@pytest.mark.parametrize(
    "groups", ["", "table episodes timed", "bus occupancy"], ids=lambda groups: groups or "released"
)
def test_the_reference_cases_pass(groups):
    command = [sys.executable, SHARED / "check-cases", "--command", shlex.join(COMMAND), *groups.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
