"""Closing the window on Windows. The system ends the process as soon as its handler returns, or after five seconds."""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ENDINGS = (1, 2, 5, 6)
"""CTRL_BREAK_EVENT, CTRL_CLOSE_EVENT, CTRL_LOGOFF_EVENT and CTRL_SHUTDOWN_EVENT."""
_handlers: list[object] = []
"""Windows may call one at any time, so none is ever freed."""


@contextmanager
def stopping_on_close(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` at Ctrl-Break or when the window is closed, and keep the process alive until the block has ended."""
    ended = threading.Event()

    def handle(event: int) -> bool:
        if event in _ENDINGS:
            stop()
            ended.wait()
        return event in _ENDINGS

    if sys.platform == "win32":
        _handlers.append(ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(handle))
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_handlers[-1], True)
    try:
        yield
    finally:
        ended.set()
