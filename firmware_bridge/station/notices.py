"""What the station tells its operator, beyond any board's findings."""

import time
import traceback
from collections.abc import Callable

from firmware_bridge.wording.language import Language
from firmware_bridge.wording.troubles import trouble_gettext

_LINGER_S = 300
_LIMIT = 200


class Notices:
    """Says each thing once, however often it recurs, and lists what still stands."""

    def __init__(self, tell: Callable[[str], None], language: Language) -> None:
        self.language = language
        self.gettext = trouble_gettext("station", language)
        self.tell = tell
        self._standing: dict[object, tuple[str, float | None]] = {}

    def stand(self, subject: object, sentence: str) -> None:
        """A trouble that lasts until it is cleared."""
        self._post(subject, sentence, None)

    def happened(self, subject: object, sentence: str) -> None:
        """A trouble that is over, and stays on the list for some minutes."""
        self._post(subject, sentence, time.monotonic() + _LINGER_S)

    def clear(self, subject: object) -> None:
        self._standing.pop(subject, None)

    def sentences(self) -> list[str]:
        now = time.monotonic()
        self._standing = {key: each for key, each in self._standing.items() if each[1] is None or each[1] > now}
        return [sentence for sentence, _ in self._standing.values()][-_LIMIT:]

    def _post(self, subject: object, sentence: str, until: float | None) -> None:
        earlier, earlier_until = self._standing.get(subject, (None, None))
        self._standing[subject] = (sentence, until)
        if sentence != earlier or (earlier_until is not None and earlier_until < time.monotonic()):
            self.tell(sentence)


def describe(error: BaseException) -> str:
    """A fault of ours in one line, with enough for a bug report."""
    frames = traceback.extract_tb(error.__traceback__)
    where = f" in {frames[-1].name}, line {frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}: {str(error)[:200]}{where}"
