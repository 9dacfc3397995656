"""Process-wide settings for a hall of a thousand boards. They are for a command to make, not for a library."""

import gc
import sys
from contextlib import suppress

_DESCRIPTORS = 65_536


def prepare_process() -> None:
    sys.setswitchinterval(0.001)  # the journal's thread needs the interpreter several times in each commit
    raise_descriptor_limit()
    # Modules need never be searched for cycles. Boards must be, or a finished game would never be freed.
    gc.freeze()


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
