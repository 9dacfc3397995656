"""Single keys from the terminal, which is put back as it was afterwards."""

import asyncio
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_STDIN = 0
_KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Za-z~]|[\x00\xe0].|.", re.DOTALL)
_NAMES = {
    "\r": "enter", "\n": "enter", "\t": "tab", "\x1b": "escape", "\x7f": "backspace", "\b": "backspace",
    "\x1b[A": "left", "\x1b[D": "left", "\x1bOA": "left", "\x1bOD": "left", "\xe0H": "left", "\xe0K": "left",
    "\x1b[B": "right", "\x1b[C": "right", "\x1bOB": "right", "\x1bOC": "right", "\xe0P": "right", "\xe0M": "right",
}  # fmt: skip
_POLL_S = 0.05


def keys_in(typed: str) -> list[str]:
    """Characters as they are, other keys by name. Unknown sequences stay whole, so their letters are not commands."""
    return [_NAMES.get(key, key) for key in _KEY.findall(typed)]


if sys.platform == "win32":

    @contextmanager
    def keyboard(on_typed: Callable[[str], None]) -> Iterator[None]:
        import msvcrt

        async def poll() -> None:
            while True:
                await asyncio.sleep(_POLL_S)
                typed = ""
                while msvcrt.kbhit():
                    typed += msvcrt.getwch()
                if typed:
                    on_typed(typed)

        os.system("")  # switches the console's escape sequences on
        task = asyncio.create_task(poll())
        try:
            yield
        finally:
            task.cancel()

else:
    import termios

    @contextmanager
    def keyboard(on_typed: Callable[[str], None]) -> Iterator[None]:
        if not os.isatty(_STDIN):
            yield
            return
        loop = asyncio.get_running_loop()

        def read() -> None:
            with suppress(OSError):
                if typed := os.read(_STDIN, 256):
                    on_typed(typed.decode(errors="ignore"))
                    return
            loop.remove_reader(_STDIN)  # the terminal has gone

        before, mode = termios.tcgetattr(_STDIN), termios.tcgetattr(_STDIN)
        # A stray Ctrl-S would freeze the picture, and Ctrl-Z the whole referee.
        mode[0] &= ~termios.IXON
        mode[3] &= ~(termios.ICANON | termios.ECHO)
        mode[6][termios.VSUSP] = os.fpathconf(_STDIN, "PC_VDISABLE")
        mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
        termios.tcsetattr(_STDIN, termios.TCSANOW, mode)
        loop.add_reader(_STDIN, read)
        try:
            yield
        finally:
            loop.remove_reader(_STDIN)
            with suppress(termios.error):
                termios.tcsetattr(_STDIN, termios.TCSANOW, before)
