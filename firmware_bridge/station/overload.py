"""Says in the hall when the station cannot keep up, and names the boards that it cannot vouch for.

There are two ways to fall behind. If only the referees do, readings keep their true times and alerts are late. If the
ports are read late, durations are lost, and an offence can pass unseen on a board that was being played on.
"""

from collections.abc import Iterable
from itertools import groupby

from firmware_bridge.station.notices import Notices

LATE_S = 1.0
_NAMED_MS = 300_000
_RETELL_MS = 5000


class Overload:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._doubted_ms: dict[str, int] = {}
        self._late = False
        self._retell_ms = 0

    def doubt(self, board: str, now_ms: int) -> None:
        self._doubted_ms[board] = now_ms

    def waited(self, seconds: float) -> None:
        """A reading has waited that long for its referee."""
        self._late = self._late or seconds >= LATE_S

    def review(self, now_ms: int) -> None:
        _ = self._notices.gettext
        if self._late:
            self._late = False
            text = _("This computer has fallen behind the boards, and alerts have come late. Close other programs.")
            self._notices.happened((self, "late"), text)
        self._doubted_ms = {board: ms for board, ms in self._doubted_ms.items() if now_ms - ms < _NAMED_MS}
        if not self._doubted_ms:
            self._notices.clear(self)
        elif now_ms >= self._retell_ms:
            self._retell_ms = now_ms + _RETELL_MS
            text = _(
                "This computer or a cable could not keep up in the last five minutes. An offence may have gone unseen "
                "on these boards: {boards}."
            )
            self._notices.stand(self, text.format(boards=listed(self._doubted_ms)))


def listed(boards: Iterable[str]) -> str:
    """With runs of numbers as ranges, so that a whole hall fits in a line."""
    names = sorted(boards, key=lambda name: (not name.isdecimal(), len(name), name))
    runs = groupby(enumerate(names), lambda each: int(each[1]) - each[0] if each[1].isdecimal() else each[1])
    parts = []
    for _, run in runs:
        first, *rest = (name for _, name in run)
        parts.append(f"{first}–{rest[-1]}" if rest else first)
    return ", ".join(parts)
