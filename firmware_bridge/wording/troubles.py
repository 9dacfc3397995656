"""Troubles are told twice: at the terminal in full, and on each arbiter's page in that page's language.

One message serves both. A page leaves out what only the computer's operator can use: a value in brackets, which is a
system's own error text, and any sentence that has `backticks`. So "The journal is damaged ({cause}). Run `salvage`."
is "The journal is damaged." on a page.
"""

import re
from collections.abc import Callable
from typing import Self

from firmware_bridge.wording.language import LANGUAGES, N_, Language, translations
from firmware_bridge_drivers.transports import LinkError

_FOR_THE_OPERATOR = re.compile(r" \(\{\w+\}\)|(?<=\.) [^.`]*`[^.]*\.")
_PORT_TROUBLES = {
    "missing": N_("{port}: nothing is connected there ({cause}). Check the cable."),
    "busy": N_("{port}: another program is using this port ({cause}). Close that program."),
    "permission": N_("{port}: this computer does not allow the port to be opened ({cause}). Ask whoever set it up."),
    "unsuitable": N_("{port}: this port cannot be used for a board ({cause})."),
    "lost": N_("{port}: the connection was lost ({cause}). Check the cable."),
    "no-bluetooth": N_("{port}: this computer cannot use Bluetooth ({cause}). Switch its Bluetooth on."),
    "out-of-range": N_("{port}: the board is out of reach ({cause}). Switch it off and on, and bring it nearer."),
    "small-mtu": N_("{port}: Bluetooth cuts this board's messages short ({cause}). Use the board's cable."),
}


class Trouble(str):
    """The terminal's text. `on_page` gives a page's."""

    on_page: Callable[[Language], str]

    def __new__(cls, text: str, on_page: Callable[[Language], str]) -> Self:
        made = super().__new__(cls, text)
        made.on_page = on_page
        return made

    def format(self, *_: object, **values: object) -> "Trouble":
        def fill_in(language: Language) -> str:
            return self.on_page(language).format_map({name: on_page(each, language) for name, each in values.items()})

        return Trouble(self.format_map(values), fill_in)


def load_catalogues() -> None:
    """Call it off the loop. Reading a catalogue takes long enough to delay an alert."""
    for domain in ("station", "journal", "hub", "findings"):
        for language in LANGUAGES:
            translations(domain, language)


def on_page(told: object, language: Language) -> str:
    return told.on_page(language) if isinstance(told, Trouble) else str(told)


def trouble_gettext(domain: str, language: Language) -> Callable[[str], Trouble]:
    """Use it as `_`. `language` is the terminal's."""
    at_terminal = translations(domain, language).gettext

    def gettext(message: str) -> Trouble:
        return Trouble(
            at_terminal(message),
            lambda wanted: _FOR_THE_OPERATOR.sub("", translations(domain, wanted).gettext(message)),
        )

    return gettext


def port_trouble(port: str, error: LinkError, language: Language) -> Trouble:
    """A transport's own sentence is English and names commands, so it is the terminal's alone."""
    worded = trouble_gettext("station", language)(_PORT_TROUBLES[error.cause]).format(port=port, cause=error)
    return Trouble(str(error), worded.on_page) if language == "en" else worded
