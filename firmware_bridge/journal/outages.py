"""Times when the journal takes no entries: what the hall is told, and the mark by which readers know."""

import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from firmware_bridge.journal.folder import BEHIND_FILE
from firmware_bridge.wording.language import N_, Language, translations

Trouble = Literal["refused", "damaged", "displaced"]

STANDING: dict[Trouble, str] = {
    "refused": N_(
        "The journal cannot be written. Alerts go on, but are not recorded, and downloads lack the latest moves. "
        "Free some disk space, and do not stop the program until this message has gone."
    ),
    "damaged": N_(
        "The journal is damaged. Alerts go on, but are not recorded. Keep the scoresheets, and ask whoever looks after "
        "this computer to salvage the journal."
    ),
    "displaced": N_(
        "The data folder was deleted or moved. Alerts go on, but are not recorded until the journal is back in its "
        "place. Do not stop the program until this message has gone."
    ),
}
PUT_BACK = N_("The data folder was deleted or moved. The journal has been put back, with every game in it.")
CUT_SHORT = N_(
    "The program last stopped while the journal could not be written, so the last moves and entries from before then "
    "are missing. Check those games against their scoresheets."
)
_NEWS_S = 600


class Outage(msgspec.Struct, frozen=True):
    """Commits are failing."""

    since_ms: int
    cause: str
    """In the system's own words."""
    trouble: Trouble = "refused"

    @property
    def damaged(self) -> bool:
        """If so, nothing more is written to this journal."""
        return self.trouble == "damaged"


class News:
    """A trouble that is over, and is still told for some minutes."""

    def __init__(self, message: str) -> None:
        self.message = message
        self._until = time.monotonic() + _NEWS_S

    @property
    def fresh(self) -> bool:
        return time.monotonic() < self._until


def mark_behind(folder: Path) -> None:
    with suppress(OSError):  # the mark may be there already, and its time is that of the first failure
        (folder / BEHIND_FILE).touch(exist_ok=False)


def unmark_behind(folder: Path) -> None:
    with suppress(OSError):
        (folder / BEHIND_FILE).unlink()


def behind_warning(folder: Path, language: Language) -> str:
    """What to say beside anything that is read from the journal while entries wait for the disk. Else empty."""
    try:
        since = datetime.fromtimestamp((folder / BEHIND_FILE).stat().st_mtime)
    except OSError:
        return ""
    _ = translations("journal", language).gettext
    text = _("Nothing could be written to the journal after {time}, so later moves and results are missing here.")
    return text.format(time=f"{since:%H:%M}")
