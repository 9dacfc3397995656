"""A station's times on the hub's scale.

The offset is measured by polls, so no system clock need be right. It stays fixed while it is nearly true, because
durations are evidence and a board's trace must replay at the hub as it does at the station.
"""

import msgspec

BEHIND_MS = 500
_AHEAD_MS = 100
"""How far a record may seem older or younger than it is before the offset is changed."""


class Sync(msgspec.Struct, frozen=True):
    """One poll's answer: the true offset lies between `low_ms` and `high_ms`."""

    low_ms: int
    high_ms: int
    since_ms: int
    """The station's time from which that holds. Before it there may be a reboot, which loses time."""
    utc_offset_ms: int
    """The station's system clock, less its folder time."""


class Timebase(msgspec.Struct, omit_defaults=True):
    offset_ms: int | None = None
    floor_ms: int = 0
    """Keeps times from going back when the offset shrinks."""
    latest_ms: int = 0

    def at_start(self, sync: Sync, t_ms: int, utc_ms: int) -> None:
        """A run of the station begins. If it was an earlier one, only its system clock says how long ago."""
        offset_ms = min(sync.low_ms, sync.low_ms + utc_ms - t_ms - sync.utc_offset_ms)
        if self.offset_ms is None or offset_ms > self.offset_ms + BEHIND_MS:
            self.offset_ms = max(offset_ms, -t_ms)

    def at_entry(self, sync: Sync, t_ms: int) -> None:
        if self.offset_ms is None or (
            t_ms >= sync.since_ms and not sync.low_ms - BEHIND_MS <= self.offset_ms <= sync.high_ms + _AHEAD_MS
        ):
            self.offset_ms, self.floor_ms = sync.low_ms, self.latest_ms

    def hub_ms(self, t_ms: int) -> int:
        """For the time of an entry."""
        hub_ms = max(t_ms + (self.offset_ms or 0), self.floor_ms)
        self.latest_ms = max(self.latest_ms, hub_ms)
        return hub_ms

    def moved(self, seconds: float) -> float:
        """For an earlier moment that an entry mentions."""
        return (round(seconds * 1000) + (self.offset_ms or 0)) / 1000
