import shlex
import subprocess
import sys

import pytest

from tests.support import COMMAND, SHARED


@pytest.mark.shared
def test_the_reference_cases_pass():
    command = [sys.executable, SHARED / "check-cases", "--command", shlex.join(COMMAND)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
