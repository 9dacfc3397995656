"""Opens a display's port only if no board can be behind it.

To a DGT board, capital letters are commands, and some do lasting harm. Device names change places from one plug-in to
the next, so every opening is checked afresh.
"""

import os
import re
import time

from firmware_bridge.displays.lcd.spec import LcdSpec
from firmware_bridge.displays.phrases import DOMAIN
from firmware_bridge.wording.language import Language, translations
from firmware_bridge_drivers import discovery
from firmware_bridge_drivers.driver import SerialLine
from firmware_bridge_drivers.transports import Link, LinkError, open_port

LISTEN_S = 0.6
"""Long enough for two frames from the slowest board that streams. An LCD speaks only once, at power-up."""
_STABLE_NAME = re.compile(r"/dev/serial/by-(id|path)/.+|/dev/cu\.usb(serial|modem).+|COM[0-9]+")
"""Names that stay with one adapter or one USB socket: on Linux, on macOS and on Windows."""


def same_port(one: str, other: str) -> bool:
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def open_display(spec: LcdSpec, language: Language) -> Link:
    """It blocks for a while, and raises LinkError."""
    _ = translations(DOMAIN, language).gettext
    port = spec.port
    if port.startswith("/") and not os.path.exists(port):  # spares an unplugged display the dearer checks
        raise LinkError("missing", _("{port}: no such port; check the cable").format(port=port))
    if not _STABLE_NAME.fullmatch(port) and any(same_port(port, each.port) for each in discovery.candidates()):
        text = _("{port}: boards use this kind of adapter; if it is the display's, name it under {names}")
        names = "/dev/cu.usbserial-" if port.startswith("/dev/cu.") else "/dev/serial/by-id/"
        raise LinkError("unsuitable", text.format(port=port, names=names))
    if held_by := discovery.holders([port]).get(port):
        raise discovery.busy_error(port, held_by)
    link = open_port(port, SerialLine(spec.baud))
    try:
        _is_silent_for(link, LISTEN_S)  # what was waiting, or a greeting
        if not _is_silent_for(link, LISTEN_S):
            text = _("{port}: the device keeps sending, as a board does and no display would")
            raise LinkError("unsuitable", text.format(port=port))
    except LinkError:
        link.close()
        raise
    return link


def _is_silent_for(link: Link, duration_s: float) -> bool:
    end, silent = time.monotonic() + duration_s, True
    while (left_s := end - time.monotonic()) > 0:
        silent &= not link.read(left_s)
    return silent
