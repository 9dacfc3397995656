"""What drivers ask to have saved, such as a calibration. It is kept in the journal, by make and port."""

from collections.abc import Mapping

from firmware_bridge.journal import Reader, Writer

_TOPIC = "driver-memory"


class DriverMemory:
    def __init__(self, reader: Reader, writer: Writer | None = None) -> None:
        """With no writer, what is saved lasts only as long as this object."""
        self._writer = writer
        self._saved: dict[tuple[str, str], dict[str, str]] = {}
        for note in reader.notes(_TOPIC):
            self._keep(note.content["make"], note.content["port"], note.content["values"])

    def load(self, make: str, port: str) -> dict[str, str]:
        """A port that has nothing saved gets the make's latest, because device names change from day to day.

        What a bus remembers is its boards, and they are no guide to another's.
        """
        if make.endswith("-bus"):
            return dict(self._saved.get((make, port), {}))
        latest = next((values for (each, _), values in reversed(self._saved.items()) if each == make), {})
        return dict(self._saved.get((make, port), latest))

    def save(self, make: str, port: str, changes: Mapping[str, str]) -> None:
        values = self.load(make, port) | dict(changes)
        if values != self._saved.get((make, port)):
            self._keep(make, port, values)
            if self._writer is not None:
                self._writer.note(_TOPIC, {"make": make, "port": port, "values": values})

    def _keep(self, make: str, port: str, values: dict[str, str]) -> None:
        self._saved.pop((make, port), None)
        self._saved[make, port] = values
