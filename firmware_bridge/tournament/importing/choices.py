"""What the arbiter says about a file, where the file does not say it itself."""

from collections.abc import Mapping

import msgspec

from firmware_bridge.tournament.errors import EventError


class Choices(msgspec.Struct, frozen=True):
    sizes: tuple[int, ...] = ()
    """If several files come end to end, the length of each in bytes."""
    columns: Mapping[str, int] = {}
    """By key, such as `table` or `white_name`, the index of its column. Headings are then not read."""
    first_line: int | None = None
    """With `columns`, the line of the first pairing."""
    reverse: bool = False
    """The colours are the other way round."""
    part: str | None = None
    """Which section or sheet of the file to take."""


class ChoiceNeededError(EventError):
    """The file can be read once the arbiter has chosen among what `offer` holds."""

    offer: Mapping[str, object] = {}

    def offering(self, **offer: object) -> "ChoiceNeededError":
        self.offer = offer
        return self
