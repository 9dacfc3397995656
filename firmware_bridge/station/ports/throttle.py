"""Tells a burst, such as a recorded game poured into a port, from a flood that would fill the disk and the loop."""

from firmware_bridge_drivers.driver import SerialLine, UsbHid

PAUSE_MS = 10
"""How long a port that has had its share is left alone."""
BURST_BYTES = 128 << 10
"""Ten whole games or so."""
_CALM_MS = 1000
_USB_BYTES_A_SECOND = 4000


class Throttle:
    """A bucket that holds one burst and refills at twice the speed of the wire."""

    def __init__(self, link: SerialLine | UsbHid | None, now_ms: int) -> None:
        self.flooded = False
        self.lost = 0
        """Bytes dropped in the latest flood."""
        self._bytes_a_ms = 2 * (link.baud / 10 if isinstance(link, SerialLine) else _USB_BYTES_A_SECOND) / 1000
        self._allowance = float(BURST_BYTES)
        self._since_ms = now_ms
        self._lost_before = 0

    def spend(self, size: int, now_ms: int) -> bool:
        """Count bytes that cost us work. True if they are too many."""
        self._allowance = min(BURST_BYTES, self._allowance + (now_ms - self._since_ms) * self._bytes_a_ms) - size
        self._since_ms = now_ms
        return self._allowance < 0

    def flood(self, now_ms: int) -> None:
        self.flooded, self.lost, self._lost_before, self._since_ms = True, 0, 0, now_ms

    def shed(self, size: int, now_ms: int) -> None:
        """Count dropped bytes. The flood ends with a second in which no more came than a wire could carry."""
        self.lost += size
        if now_ms - self._since_ms >= _CALM_MS:
            self.flooded = self.lost - self._lost_before > (now_ms - self._since_ms) * self._bytes_a_ms
            self._lost_before, self._since_ms, self._allowance = self.lost, now_ms, BURST_BYTES / 8
