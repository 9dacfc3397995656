"""Process-wide settings for a hall of a thousand boards. They are for a command to make, not for a library."""

import asyncio
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_DESCRIPTORS = 65_536
_COLLECT_S = 0.05
_GROWTH = 1.3
_GROWTH_BLOCKS = 300_000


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
def short_collections() -> Iterator[None]:
    """Collect cycles by the clock, inside a running loop.

    Python's own trigger counts allocations less frees. A hall frees as much as it makes, so collections come seldom,
    find every board's objects young, and stop the loop for up to 50 ms. Done often they take under a millisecond.
    The whole heap is searched only when it has grown by a third, which happens a few times in a round.
    """

    async def collect() -> None:
        blocks = sys.getallocatedblocks()
        while True:
            for _ in range(40):
                await asyncio.sleep(_COLLECT_S)
                gc.collect(1)
            if sys.getallocatedblocks() > max(blocks * _GROWTH, blocks + _GROWTH_BLOCKS):
                gc.collect()
                blocks = sys.getallocatedblocks()

    gc.freeze()  # modules need never be searched; boards must be, or a finished game would never be freed
    gc.disable()
    task = asyncio.create_task(collect())
    try:
        yield
    finally:
        task.cancel()
        gc.enable()
