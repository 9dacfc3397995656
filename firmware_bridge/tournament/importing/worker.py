"""Reading a file away from the referees.

A thread would share their interpreter, and a small workbook with one cell far away can ask for all the memory there is.
So anything but a short text is read by a process of its own.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
import time

from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing import workbook
from firmware_bridge.tournament.importing.choices import Choices
from firmware_bridge.tournament.importing.reading import read_pairings
from firmware_bridge.tournament.sheet import Sheet
from firmware_bridge.wording.language import N_

SHORT_TEXT_BYTES = 16 * 1024
MAX_MEMORY_BYTES = 600 * 1024 * 1024
TIMEOUT_S = 60


async def read_apart(file: bytes, encoding: str | None, choices: Choices | None) -> Sheet:
    short = len(file) <= SHORT_TEXT_BYTES and not workbook.recognises(file)
    return await asyncio.to_thread(read_pairings if short else _read_in_process, file, encoding, choices)


def _read_in_process(file: bytes, encoding: str | None, choices: Choices | None) -> Sheet:
    try:
        worker = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.work()"],
            input=pickle.dumps((file, encoding, choices)),
            capture_output=True,
            timeout=TIMEOUT_S,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        message = N_("The file is damaged, or too much to read. Save the pairings alone in a new file.")
        raise EventError(message) from error
    outcome: Sheet | EventError = pickle.loads(worker.stdout)
    if isinstance(outcome, EventError):
        raise outcome
    return outcome


def work() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_watch_memory, daemon=True).start()
    outcome: Sheet | EventError
    try:
        outcome = read_pairings(*pickle.load(sys.stdin.buffer))
    except EventError as refusal:
        outcome = refusal
    pickle.dump(outcome, sys.stdout.buffer)


def _watch_memory() -> None:
    """Windows and macOS have no limit that a process can set on itself."""
    import psutil

    process = psutil.Process()
    while process.memory_info().rss < MAX_MEMORY_BYTES:
        time.sleep(0.02)
    os._exit(1)
