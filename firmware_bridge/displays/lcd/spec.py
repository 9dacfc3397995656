"""The text of `--display`."""

import re
from dataclasses import dataclass

from firmware_bridge.displays.lcd.codec import Size
from firmware_bridge.errors import InputError

FORM = "lcd:PORT[,board=NAME][,size=16x2|20x4][,model=adafruit][,baud=RATE]"

_SIZES = {"16x2": Size(16, 2), "20x4": Size(20, 4)}
_DEFAULT_BAUDS = {"matrix-orbital": "19200", "adafruit": "9600"}
_CHOICES = {
    "size": tuple(_SIZES),
    "model": tuple(_DEFAULT_BAUDS),
    "baud": ("1200", "2400", "4800", "9600", "19200", "28800", "38400", "57600", "115200"),
}


@dataclass(frozen=True, slots=True)
class LcdSpec:
    port: str
    board: str | None
    """None for the arbiter's own display."""
    size: Size
    adafruit: bool
    baud: int


def parse_display(text: str) -> LcdSpec:
    """Raises InputError. A slip must never be passed over: without its board, a display shows every alert."""

    def refuse(cause: str) -> InputError:
        return InputError(f"--display {text!r}: {cause}. The form is {FORM}")

    first, *settings = (part.strip() for part in text.split(","))
    kind, _, port = first.partition(":")
    if kind.lower() != "lcd" or not port or "=" in port:
        raise refuse("it must begin with lcd: and a port")
    given: dict[str, str] = {}
    for setting in settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        key = key.lower()
        if key not in ("board", *_CHOICES):
            raise refuse(f"there is no setting {key!r}")
        if not value or key in given:
            raise refuse(f"{key} needs one value")
        given[key] = value if key == "board" else value.lower()
        if key in _CHOICES and given[key] not in _CHOICES[key]:
            raise refuse(f"{key} is one of {', '.join(_CHOICES[key])}, not {value!r}")
    model = given.get("model", "matrix-orbital")
    baud = int(given.get("baud", _DEFAULT_BAUDS[model]))
    return LcdSpec(_as_listed(port), given.get("board"), _SIZES[given.get("size", "16x2")], model == "adafruit", baud)


def _as_listed(port: str) -> str:
    """The spelling that discovery uses, or it would probe the display as a board, and miss that a port is a board's."""
    if numbered := re.fullmatch(r"(?:\\\\\.\\)?(COM[0-9]+):?", port.upper()):
        return numbered[1]
    return re.sub(r"^/dev/tty\.", "/dev/cu.", port)
