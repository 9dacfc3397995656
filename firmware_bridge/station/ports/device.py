"""One board as its port sees it: who it is, and whether the referee is in step with it."""

from msgspec.structs import replace

from firmware_bridge.journal import Raw
from firmware_bridge.station.ports.stall_buffer import StallBuffer
from firmware_bridge.station.referee_pool import RefereePool
from firmware_bridge.station.roster import PortSpec, Roster
from firmware_bridge_drivers.readings import Described, Gap, Reading

IDENTITY_WAIT_MS = 500
"""How long readings wait for a serial number, and then only if the board could be one that we know and miss."""
_HOLD_LIMIT = 5000
_ABSENT = ("lost", "silent")


class Device:
    def __init__(
        self, key: str, spec: PortSpec, roster: Roster, referees: RefereePool, carriers: dict[str, "Device"]
    ) -> None:
        """`key` is the driver's word for it. `carriers` says, for the whole station, which device has which name."""
        self.key = key
        self.spec = spec
        self.name: str | None = None
        self.timed = spec.make.capabilities.timed
        self.decide_at_ms: int | None = None
        self._roster = roster
        self._referees = referees
        self._carriers = carriers
        self._serial = key or spec.serial
        self._present = False
        self._described: Described | None = None
        self._held: list[Reading | Raw] = []
        self._stall_buffer = StallBuffer()

    def take(self, item: Reading | Raw) -> None:
        if isinstance(item, Described):
            self._meet(item)
        elif self._present:
            self._pass_on(item)
        elif self._held or not isinstance(item, Gap | Raw):
            self._hold(item)
        elif (name := self._name_while_absent()) is not None:
            self._referees.put(name, item)
        elif isinstance(item, Raw):
            self._hold(item)

    def decide(self, now_ms: int) -> None:
        """Take a name on what is known by now, and pass on what was held back."""
        before = self.name
        self.name = self._roster.claim(self.spec, self._serial, before if self._carries(before) else None)
        self._carriers[self.name] = self
        self._present, self.decide_at_ms = True, None
        held, self._held = self._held, []
        if self.name != before and self._described is not None and self._described not in held:
            held.insert(0, self._described)
        for item in held:
            self.take(replace(item, t_ms=now_ms))

    def interrupt(self, gap: Gap) -> None:
        """Tell the referee of a gap that the driver knows nothing about."""
        if self._present and self.name is not None and self._stall_buffer.in_step:
            self._referees.put(self.name, gap)
            self._stall_buffer.begin()

    def catch_up(self, now_ms: int) -> None:
        """All that queued in a stall has been read."""
        self._send(self._stall_buffer.finish(now_ms))

    def repeat_position(self, now_ms: int) -> None:
        self._send(self._stall_buffer.position(now_ms))

    def leave(self, gap: Gap) -> None:
        """Whatever speaks here next may be another board."""
        if self._held:
            self.decide(gap.t_ms)
        self.take(gap)
        self._release()
        self._serial, self._described = self.key or self.spec.serial, None

    def _meet(self, described: Described) -> None:
        self.timed = described.capabilities.timed
        self._described = described
        if described.serial and described.serial != self._serial and not self.key:
            self._change_identity(described)
        elif self._present:
            self._pass_on(described)
        else:
            self._hold(described)

    def _change_identity(self, described: Described) -> None:
        """The serial number has come late, or another board has taken this one's place on the cable."""
        before = self.name if self._present else None
        self._release()
        self._serial = described.serial
        self._held.append(described)
        self.decide(described.t_ms)
        if before not in (None, self.name):
            self._referees.put(before, Gap(described.t_ms, "lost", f"{self.spec.port}: another board is on this port"))
            self.repeat_position(described.t_ms)

    def _hold(self, item: Reading | Raw) -> None:
        self._held.append(item)
        if self._serial or len(self._held) > _HOLD_LIMIT or not self._roster.misses_any(self.spec):
            self.decide(item.t_ms)
        elif self.decide_at_ms is None:
            self.decide_at_ms = item.t_ms + IDENTITY_WAIT_MS

    def _pass_on(self, item: Reading | Raw) -> None:
        assert self.name is not None
        if isinstance(item, Raw):
            self._referees.put(self.name, item)
            return
        self._send(self._stall_buffer.carry(item))
        if isinstance(item, Gap) and item.cause in _ABSENT:
            self._release()  # it may turn up on another port

    def _send(self, readings: list[Reading]) -> None:
        if self._present and self.name is not None:
            for reading in readings:
                self._referees.put(self.name, reading)

    def _release(self) -> None:
        if self._present and self.name is not None:
            self._roster.release(self.name)
        self._present = False

    def _carries(self, name: str | None) -> bool:
        return name is not None and self._carriers.get(name) is self

    def _name_while_absent(self) -> str | None:
        if self.spec.numbered:
            self.name = self._roster.expected(self.spec)
            if self.name is not None:
                self._carriers[self.name] = self
        return self.name if self._carries(self.name) else None
