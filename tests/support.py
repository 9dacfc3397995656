import asyncio
import contextlib
import inspect
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import click
from click.testing import CliRunner

from firmware_bridge.cli import main

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "firmware_bridge"]
DEADLINE_S = float(os.environ.get("TEST_DEADLINE_S", 60))
"""How long a test waits for what should take a moment. Only a failing test pays for it."""

_deaf = socket.socket()
_deaf.bind(("127.0.0.1", 0))
DEAF_PORT = _deaf.getsockname()[1]
"""A port of our own that refuses every call."""
NO_LICHESS = f"http://127.0.0.1:{DEAF_PORT}"
"""The server wherever a test names no stand-in for Lichess."""


def firmware_bridge(*arguments, **options):
    """Run the command to its end, as a user would."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)


def in_process(*arguments, cwd="."):
    """As `firmware_bridge`, without half a second of imports. For commands that leave their process as it was."""
    with mock.patch.object(sys, "argv", ["firmware-bridge", *map(str, arguments)]), contextlib.chdir(cwd):
        done = CliRunner().invoke(click.command()(main), catch_exceptions=False)
    return subprocess.CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)


async def until(condition):
    """The first true value of a plain or an async function. It lets no simulated time pass."""
    deadline = time.monotonic() + DEADLINE_S
    while True:
        value = condition()
        asked = inspect.isawaitable(value)
        if value := (await value if asked else value):
            return value
        assert time.monotonic() < deadline, f"waited in vain for {condition}"
        await asyncio.sleep(0.06 if asked else 0.01)  # requests must stay within the console's rate limit


def wait_for(condition, pause_s=0.02):
    """As `until`, for a test that has no loop."""
    deadline = time.monotonic() + DEADLINE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {condition}"
        time.sleep(pause_s)
    return value
