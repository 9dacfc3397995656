"""Process-wide settings for a hall of a thousand boards. They are for a command to make, not for a library."""

import asyncio
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from firmware_bridge.hall import Subscriber

_DESCRIPTORS = 65_536
_LULL_S = 2.0
_GROWTH_IN_A_LULL = 8 << 20
_GROWTH_AT_MOST = 120 << 20
"""More than a thousand whole games take."""


def prepare_process() -> None:
    sys.setswitchinterval(0.001)  # the journal's thread needs the interpreter several times in each commit
    raise_descriptor_limit()


def raise_descriptor_limit() -> None:
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (_DESCRIPTORS, 10_240):  # macOS refuses more than the second, whatever its hard limit says
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(ValueError, OSError):
            if soft != resource.RLIM_INFINITY and soft < limit:
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return


@contextmanager
def collections_in_lulls() -> Iterator[Subscriber]:
    """Search for cycles only when memory has grown and the hall is still. Subscribe what this yields to the hall.

    Play makes no cycles, so Python's own collections find nothing. They cost a tenth of the CPU, and one that searches
    a thousand games stops the loop for long enough to count as a stall.
    """
    stirred = False

    def notice(_: object) -> None:
        nonlocal stirred
        stirred = True

    async def collect() -> None:
        nonlocal stirred
        process = psutil.Process()
        collected_at = process.memory_info().rss
        while True:
            stirred = False
            await asyncio.sleep(_LULL_S)
            if process.memory_info().rss - collected_at > (_GROWTH_AT_MOST if stirred else _GROWTH_IN_A_LULL):
                gc.collect()
                collected_at = process.memory_info().rss

    gc.freeze()  # modules need never be searched
    gc.disable()
    task = asyncio.create_task(collect())
    try:
        yield notice
    finally:
        task.cancel()
        gc.enable()
