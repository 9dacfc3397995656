"""A trace through the referee: the same code path as a live board, with the trace's time for a clock."""

from collections.abc import Iterator

from msgspec.structs import replace

from firmware_bridge.model.inputs import Configure, Input
from firmware_bridge.model.records import Record
from firmware_bridge.model.settings import Settings
from firmware_bridge.traces.parsing import PortBytes
from firmware_bridge.traces.reader import FilePath, Trace, open_trace
from firmware_bridge_drivers.driver import Make
from firmware_bridge_drivers.readings import Described, Reading, SquareChanged

RUN_OUT_MS = 15_000
"""Time that passes after the last line, so that whatever was about to be judged is judged."""


def replay_file(path: FilePath, settings: Settings | None = None, name: str | None = None) -> Iterator[Record]:
    """Referee one trace as the board `name`, by default its path. Raises InputError on reaching a bad line.

    `settings` also replace the thresholds of any `settings` lines in the trace.
    """
    from firmware_bridge.referee import Referee  # `log --trace` and `--capture` only write traces

    with open_trace(path) as trace:
        in_force = trace.headers.over(settings or Settings())
        try:
            fen = trace.headers.start_fen(in_force.chess960)
        except ValueError as error:
            raise trace.fault(error, trace.headers.lines["fen"]) from None
        referee = Referee(name or trace.name, in_force, fen=fen)
        inputs = _Inputs(trace, settings)
        for input in inputs:
            yield from referee.feed(input)
        yield from referee.advance(inputs.latest_ms + RUN_OUT_MS)


class _Inputs:
    """A trace's events as the referee is to get them: bytes decoded, headers and other settings applied."""

    def __init__(self, trace: Trace, settings: Settings | None) -> None:
        self.latest_ms = 0
        self._trace = trace
        self._headers = trace.headers
        self._settings = settings
        self._driver = trace.headers.make.driver(None) if trace.headers.make else None
        self._device: str | None = None

    def __iter__(self) -> Iterator[Input]:
        if self._headers.make or self._headers.scan_ms is not None or self._headers.identity is False:
            yield self._with_headers(_described(self._headers.make))
        for event in self._trace.events():
            self.latest_ms = event.t_ms
            if type(event) is SquareChanged:
                yield event
            elif isinstance(event, PortBytes):
                yield from self._decode(event) if event.decode else ()
            elif isinstance(event, Described):
                yield self._with_headers(event)
            elif isinstance(event, Configure):
                yield replace(event, settings=self._headers.over(self._overridden(event.settings)))
            else:
                yield event

    def _decode(self, read: PortBytes) -> Iterator[Reading]:
        if self._driver is None:
            raise self._trace.fault("'bytes' needs a header that names the driver, such as 'driver dgt'")
        for device, reading in self._driver.receive(read.data, read.t_ms).readings:
            if self._device not in (None, device):
                raise self._trace.fault(f"a trace is one board, but these bytes are from a second one, {device!r}")
            self._device = device
            yield self._with_headers(reading) if isinstance(reading, Described) else reading

    def _with_headers(self, described: Described) -> Described:
        given = {"scan_ms": self._headers.scan_ms, "identity": self._headers.identity}
        changes = {name: value for name, value in given.items() if value is not None}
        return replace(described, capabilities=replace(described.capabilities, **changes))

    def _overridden(self, recorded: Settings) -> Settings:
        """The user's thresholds, and whatever else the user has set; the rest as it was on the day."""
        if self._settings is None:
            return recorded
        given, defaults = self._settings, Settings()
        changed = [name for name in Settings.__struct_fields__ if getattr(given, name) != getattr(defaults, name)]
        return replace(recorded, **{name: getattr(given, name) for name in ("thresholds", "presets", *changed)})


def _described(make: Make | None) -> Described:
    return Described(0, make.name, capabilities=make.capabilities) if make else Described(0)
