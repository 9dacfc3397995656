"""Hot-plug: probes each port that appears, and remembers those that held no board."""

import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from firmware_bridge_drivers.discovery.listing import Candidate, candidates
from firmware_bridge_drivers.discovery.probing import Found, Probe, Verdict
from firmware_bridge_drivers.transports import LinkError

TROUBLE_RETRY_S = 2.0
FIRST_RETRY_S = 10.0
LONGEST_RETRY_S = 120.0
"""An adapter is often plugged in long before its chain has power, so silence is never final."""


@dataclass(slots=True)
class Scan:
    found: list[Found] = field(default_factory=list)
    troubles: list[tuple[Candidate, LinkError]] = field(default_factory=list)
    """Each is reported once, until it changes."""
    no_board: list[Candidate] = field(default_factory=list)
    """Each is reported once."""


class _Port:
    """One plugging-in of one device."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self.probing: threading.Thread | None = None
        self.outcome: Found | Verdict | LinkError | None = None
        self.retry_at_s = 0.0
        self.silences = 0
        self.told: str | None = None

    def begin(self, portable: bool) -> None:
        def work() -> None:
            try:
                self.outcome = Probe(self.candidate, portable).run(gently=self.silences > 0)
            except LinkError as error:
                self.outcome = error
            except Exception as error:  # an outside driver may fail in any way
                self.outcome = LinkError("unsuitable", f"{self.candidate.port}: a driver failed on it: {error!r}")

        # A daemon, so that stopping the program never waits for a probe.
        self.probing = threading.Thread(target=work, name=f"probe {self.candidate.port}", daemon=True)
        self.probing.start()

    def conclude(self, scan: Scan, now_s: float) -> None:
        self.probing = None
        if isinstance(self.outcome, Found):
            scan.found.append(self.outcome)
            self.silences, self.told = 0, None
        elif isinstance(self.outcome, LinkError):
            self.retry_at_s = now_s + (LONGEST_RETRY_S if self.outcome.cause == "unsuitable" else TROUBLE_RETRY_S)
            if self._is_news(str(self.outcome)):
                scan.troubles.append((self.candidate, self.outcome))
        else:
            wait_s = min(LONGEST_RETRY_S, FIRST_RETRY_S * 2 ** min(self.silences, 8))
            self.retry_at_s = float("inf") if self.outcome == "foreign" else now_s + wait_s
            self.silences += self.outcome == "silent"
            if self._is_news("no board"):
                scan.no_board.append(self.candidate)

    def _is_news(self, state: str) -> bool:
        told, self.told = self.told, state
        return told != state


class Finder:
    """Call `scan` every few seconds, from one thread at a time."""

    def __init__(
        self,
        list_candidates: Callable[[], list[Candidate]] | None = None,
        clock_s: Callable[[], float] = time.monotonic,
        portable: bool = False,
    ) -> None:
        self._list_candidates = list_candidates or candidates
        self._clock_s = clock_s
        self._portable = portable
        self._ports: dict[Candidate, _Port] = {}

    def scan(self, in_use: Collection[str] = (), wait_s: float | None = 1.0) -> Scan:
        """Begin to probe what is new, side by side, and report the probes that end within `wait_s`.

        The rest are reported by a later call. A port that was found and is not listed `in_use` is probed afresh.
        """
        listed = [candidate for candidate in self._list_candidates() if candidate.port not in in_use]
        self._ports = {candidate: self._ports.get(candidate) or _Port(candidate) for candidate in listed}
        for port in self._ports.values():
            if port.probing is None and self._clock_s() >= port.retry_at_s:
                port.begin(self._portable)
        scan, began = Scan(), time.monotonic()
        for port in self._ports.values():
            if port.probing is not None:
                port.probing.join(None if wait_s is None else max(0.0, began + wait_s - time.monotonic()))
                if not port.probing.is_alive():
                    port.conclude(scan, self._clock_s())
        return scan
