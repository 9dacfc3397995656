"""Refusals that an arbiter reads, in his own language."""

from functools import partial

from firmware_bridge.errors import InputError
from firmware_bridge.wording.language import N_, Language, translations

DOMAIN = "event"
_ON_LINE = N_("Line {line}: {cause}")


class EventError(InputError):
    """A file or a request was refused, and nothing changed. `str()` is English; `text` gives any language."""

    def __init__(self, message: str, /, line: int | None = None, **values: object) -> None:
        self.line = line
        self._message = message
        self._values = values
        super().__init__(self.text("en"))

    def __reduce__(self) -> tuple[object, ...]:
        """A file may be refused in another process."""
        return partial(type(self), self._message, self.line, **self._values), (), self.__dict__

    def text(self, language: Language) -> str:
        translate = translations(DOMAIN, language).gettext
        cause = translate(self._message).format(**self._values)
        return cause if self.line is None else translate(_ON_LINE).format(line=self.line, cause=cause)
