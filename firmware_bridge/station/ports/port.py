"""One port: its link, its driver and the boards behind it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from firmware_bridge.journal import Raw
from firmware_bridge.model.records import InForce
from firmware_bridge.station.notices import Notices, describe
from firmware_bridge.station.overload import Overload
from firmware_bridge.station.ports.channels import Channel, DirectChannel, ThreadChannel
from firmware_bridge.station.ports.device import Device
from firmware_bridge.station.ports.memory import DriverMemory
from firmware_bridge.station.ports.throttle import PAUSE_MS, Throttle
from firmware_bridge.station.referee_pool import RefereePool
from firmware_bridge.station.roster import PortSpec, Roster
from firmware_bridge.station.scheduler import Scheduler, Stall
from firmware_bridge.wording.findings import gap_cause
from firmware_bridge.wording.troubles import Trouble, port_trouble
from firmware_bridge_drivers.driver import SOLE, DeviceCommand, Driver, Limits, Output
from firmware_bridge_drivers.readings import Gap, GapCause, Position, SquareChanged
from firmware_bridge_drivers.transports import Link, LinkError

ANSWER_WITHIN_MS = 10_000
"""Drivers say sooner, and better, why they hear no board. This is for those that do not."""
MAX_DEVICES = 128

# One port's share of a beat. It is many times what any wire carries, and about a millisecond of a referee's time.
_PIECE_BYTES = 128
_SHARE_BYTES = 1024
_SHARE_READINGS = 16


@dataclass
class PortServices:
    """What all of a station's ports share."""

    scheduler: Scheduler
    referees: RefereePool
    roster: Roster
    memory: DriverMemory
    notices: Notices
    overload: Overload
    portable: bool
    on_lost: Callable[["Port"], None]
    carriers: dict[str, Device] = field(default_factory=dict)


class Port:
    """Every method but `fetch` and `close` runs inside a beat."""

    def __init__(self, spec: PortSpec, around: PortServices) -> None:
        self.spec = spec
        self.channel: Channel | None = None
        self._around = around
        self._driver: Driver | None = None
        self._steady: Driver | None = None
        """The driver, while only the wire and its own timer need looking after."""
        self._devices: dict[str, Device] = {}
        self._sole: Device | None = None
        """The device of a port that is no bus."""
        self._throttle = Throttle(spec.make.link, 0)
        self._unread: deque[bytes] = deque()
        self._failure: LinkError | None = None
        self._paused_until_ms: int | None = None
        self._answer_by_ms: int | None = None
        self._stall: Stall | None = None
        """One whose queued bytes are still being read."""
        self._restart_driver = False
        self._refusal = ""
        self._limits_from: dict[str, InForce] = {}

    def attach(self, link: Link, now_ms: int) -> None:
        around, spec = self._around, self.spec
        if link.descriptor is None or around.portable:
            self.channel = ThreadChannel(link, lambda: around.scheduler.flag(self))
        else:
            self.channel = DirectChannel(link)
        self._listen()
        self._refusal = ""
        self._answer_by_ms = now_ms + ANSWER_WITHIN_MS
        self._throttle = Throttle(spec.make.link, now_ms)
        self.step(now_ms)

    def refuse(self, error: LinkError, now_ms: int) -> None:
        """The port could not be opened. After a pulled cable, its being missing is no news."""
        if str(error) != self._refusal and not (self._refusal and error.cause in ("missing", "out-of-range")):
            self._refusal = str(error)
            self._around.notices.stand(self, port_trouble(self.spec.port, error, self._around.notices.language))
            self._leave(Gap(now_ms, "lost", str(error)))

    def command(self, device: str, command: DeviceCommand, now_ms: int) -> None:
        if self._driver is not None and not self._throttle.flooded:
            try:
                self._apply(self._driver.command(device, command, now_ms), now_ms)
                self._set_alarm(now_ms)
            except Exception as error:
                self._fail(error, now_ms)

    def interrupt(self, stall: Stall) -> None:
        """We were away for long. Read what queued meanwhile, then ask the boards afresh."""
        if self.channel is not None:
            self._mark(stall)
            self._restart_driver = True
            self._around.scheduler.alarm(self, 0)

    def close(self) -> None:
        if self.channel is not None:
            self._deafen()
            self.channel.close()
        self.channel = self._driver = self._steady = self._failure = self._paused_until_ms = self._stall = None
        self._unread.clear()

    def fetch(self) -> None:
        if self.channel is not None and self._paused_until_ms is None and not self._unread:
            try:
                self._unread += self.channel.read()
            except LinkError as error:
                self._failure, self._steady = error, None

    def step(self, now_ms: int) -> None:
        """Nearly every step brings one short message or none, and that takes a short cut."""
        driver, unread, scheduler = self._steady, self._unread, self._around.scheduler
        try:
            if driver and len(unread) == 1 and len(unread[0]) <= _PIECE_BYTES and now_ms > scheduler.stall.over_ms:
                self._apply(driver.receive(unread.pop(), now_ms), now_ms)
            if self._steady and not unread and (due_ms := self._steady.wake_at_ms) is not None and due_ms > now_ms:
                scheduler.alarm(self, due_ms)
            elif self.channel is not None:
                self._step(now_ms)
                self._set_alarm(now_ms)
        except Exception as error:
            self._fail(error, now_ms)

    def write(self, messages: list[bytes], now_ms: int) -> None:
        try:
            if self.channel is not None and not self.channel.write(messages):
                _ = self._around.notices.gettext
                text = _("{port}: the device takes no more data, so commands for it are dropped.")
                self._around.notices.happened((self, "writes"), text.format(port=self.spec.port))
        except Exception as error:
            self._fail(error, now_ms)

    def _fail(self, error: Exception, now_ms: int) -> None:
        if not isinstance(error, LinkError):  # an outside driver may fail in any way, and must not stop the hall
            _ = self._around.notices.gettext
            text = _("{port}: the driver failed and is being restarted ({fault}). Please report this.")
            error = LinkError("lost", text.format(port=self.spec.port, fault=describe(error)))
            self._around.notices.happened((self, "fault"), str(error))
        self._lose(error, now_ms)

    def _step(self, now_ms: int) -> None:
        if self._paused_until_ms is not None:
            if now_ms < self._paused_until_ms:
                return
            self._listen()
            self.fetch()
        if self._throttle.flooded:
            self._shed(now_ms)
        else:
            if self._driver is None:
                self._driver = self.spec.make.driver(self._around.memory.load(self.spec.make.name, self.spec.port))
                self._restart_driver, self._limits_from = False, {}
                self._apply(self._driver.start(now_ms), now_ms)
            self._drive(self._driver, now_ms)
        if self._failure is not None:
            raise self._failure

    def _drive(self, driver: Driver, now_ms: int) -> None:
        if self._unread:
            self._digest(driver, now_ms)
            if self._unread or self._throttle.flooded:
                return
        if self._stall is not None:
            if now_ms <= self._stall.over_ms:
                return
            self._stall = None
            for device in self._devices.values():
                device.catch_up(now_ms)
        if self._restart_driver:
            self._restart_driver = False
            self._apply(driver.start(now_ms), now_ms)
        if driver.wake_at_ms is not None and driver.wake_at_ms <= now_ms:
            self._apply(driver.wake(now_ms), now_ms)
        if self._sole is not None and self._sole.decide_at_ms is not None and self._sole.decide_at_ms <= now_ms:
            self._sole.decide(now_ms)
        if self._answer_by_ms is not None and self._answer_by_ms <= now_ms:
            self._take_silence(Gap(now_ms, "silent", f"no {self.spec.make.title} answers"))

    def _digest(self, driver: Driver, now_ms: int) -> None:
        """Decode this beat's share of what was read. What is left waits, and so does the port."""
        unread, stall = self._unread, self._around.scheduler.stall
        size = readings = kept = 0
        while unread and size < _SHARE_BYTES and readings < _SHARE_READINGS:
            data = unread.popleft()
            if len(data) > _PIECE_BYTES:
                unread.appendleft(data[_PIECE_BYTES:])
                data = data[:_PIECE_BYTES]
            output = driver.receive(data, now_ms)
            if now_ms <= stall.over_ms and self._stall is None and self._has_timed_change(output):
                self._mark(stall)
            self._apply(output, now_ms)
            size, readings = size + len(data), readings + len(output.readings)
            kept += sum(len(raw) for _, raw in output.raw)
        if unread:
            self._pause(now_ms + PAUSE_MS)
            self._charge(max(0, size - kept), now_ms)

    def _charge(self, size: int, now_ms: int) -> None:
        """Bytes that are kept cost us work, and so do all those of a port that has had its share."""
        if not self._throttle.flooded and (self._throttle.spend(size, now_ms) or self._around.referees.full):
            self._flood(now_ms)

    def _has_timed_change(self, output: Output) -> bool:
        """A short stall costs nothing on a board that was quiet, or whose changes never had times of their own."""
        return any(
            isinstance(reading, SquareChanged | Position) and key in self._devices and self._devices[key].timed
            for key, reading in output.readings
        )

    def _mark(self, stall: Stall) -> None:
        self._stall, self._steady = stall, None
        gap = Gap(stall.since_ms, "stall", f"this computer did not read the board for {stall.seconds:.1f} s")
        for device in self._devices.values():
            device.interrupt(gap)

    def _apply(self, output: Output, now_ms: int) -> None:
        if output.writes:
            self._around.scheduler.send(self, output.writes, polls=self.spec.make.bus)
        if output.readings or output.raw or output.late or output.remember:
            self._pass_on(output, now_ms)

    def _pass_on(self, output: Output, now_ms: int) -> None:
        for key, reading in output.readings:
            if isinstance(reading, Gap) and key == SOLE and (self.spec.make.bus or self._answer_by_ms is not None):
                self._take_silence(reading)
            elif (device := self._device(key)) is not None:
                if isinstance(reading, Position):
                    self._answer_by_ms = None
                    self._around.notices.clear(self)
                device.take(reading)
                if key != SOLE and device.name and self._driver and isinstance(reading, SquareChanged | Position):
                    self._pass_on_limits(self._driver, key, device.name)
        kept = 0
        for key, data in output.raw:
            if (device := self._device(key)) is not None:
                device.take(Raw(now_ms, data))
            kept += len(data)
        for key in output.late:
            self._doubt(self._device(key), now_ms)
        if output.remember:
            self._around.memory.save(self.spec.make.name, self.spec.port, output.remember)
        if self._sole is not None and self._sole.decide_at_ms is not None:
            self._steady = None
        if kept:
            self._charge(kept, now_ms)

    def _pass_on_limits(self, driver: Driver, key: str, name: str) -> None:
        """The thresholds that a bus must keep to may be those of the board's own section."""
        in_force = self._around.referees.in_force(name)
        if in_force is not None and in_force is not self._limits_from.get(key):
            self._limits_from[key] = in_force
            known = in_force.thresholds.keys() & Limits.__dataclass_fields__
            driver.set_limits(key, Limits(**{each: in_force.thresholds[each] for each in known}))

    def _doubt(self, device: Device | None, now_ms: int) -> None:
        if device is not None and device.name is not None:
            self._around.overload.doubt(device.name, now_ms)

    def _device(self, key: str) -> Device | None:
        device = self._devices.get(key)
        if device is None and self.spec.make.bus == (key != SOLE) and len(self._devices) < MAX_DEVICES:
            around = self._around
            device = self._devices[key] = Device(key, self.spec, around.roster, around.referees, around.carriers)
            self._sole = self._devices.get(SOLE)
        return device

    def _take_silence(self, gap: Gap) -> None:
        """The port is open, but no board is heard on it."""
        self._answer_by_ms = None
        _ = self._around.notices.gettext
        text = _("{port}: {cause}. Check the cable, the power and the driver's name ({driver}).")
        cause = Trouble(gap.detail.rstrip(".") or gap.cause, partial(gap_cause, gap.cause, gap.detail))
        self._around.notices.stand(self, text.format(port=self.spec.port, cause=cause, driver=self.spec.make.name))
        if (device := self._device(SOLE)) is not None:
            device.take(gap)

    def _flood(self, now_ms: int) -> None:
        _ = self._around.notices.gettext
        text = _("{port}: more data arrives than can be refereed. It is dropped until the port calms down.")
        self._around.notices.stand(self, text.format(port=self.spec.port))
        self._throttle.flood(now_ms)
        if self._around.referees.full:
            for device in self._devices.values():
                self._doubt(device, now_ms)
        self._driver = self._steady = self._stall = None
        self._tell_all("garbled", "the port is flooding, and what it sends is dropped", now_ms)
        self._shed(now_ms)

    def _shed(self, now_ms: int) -> None:
        self._throttle.shed(sum(map(len, self._unread)), now_ms)
        self._unread.clear()
        self._pause(now_ms + PAUSE_MS)
        if not self._throttle.flooded:
            _ = self._around.notices.gettext
            text = _("{port}: the flood is over; {count} bytes were dropped.")
            self._around.notices.clear(self)
            self._around.notices.happened((self, "flood"), text.format(port=self.spec.port, count=self._throttle.lost))

    def _tell_all(self, cause: GapCause, detail: str, now_ms: int) -> None:
        for device in self._devices.values():
            device.take(Gap(now_ms, cause, detail))

    def _lose(self, error: LinkError, now_ms: int) -> None:
        self.close()
        self._refusal = str(error)
        if error.cause == "small-mtu":  # the port opens again at once, so no refusal would ever give the cure
            self._around.notices.stand(self, port_trouble(self.spec.port, error, self._around.notices.language))
        else:
            self._around.notices.clear(self)
        self._leave(Gap(now_ms, "lost", str(error)))
        self._around.on_lost(self)

    def _leave(self, gap: Gap) -> None:
        self._device(SOLE)
        for device in self._devices.values():
            device.leave(gap)

    def _pause(self, until_ms: int) -> None:
        self._paused_until_ms = until_ms
        self._deafen()

    def _listen(self) -> None:
        self._paused_until_ms = None
        if self.channel is not None and self.channel.descriptor is not None:
            self._around.scheduler.watch(self.channel.descriptor, self)
        else:
            self._around.scheduler.flag(self)  # its thread's last word may have come during a pause

    def _deafen(self) -> None:
        if self.channel is not None and self.channel.descriptor is not None:
            self._around.scheduler.ignore(self.channel.descriptor)

    def _set_alarm(self, now_ms: int) -> None:
        self._steady = None
        if self._paused_until_ms is not None:
            due_ms: int | None = self._paused_until_ms
        elif self._stall is not None:
            due_ms = self._stall.over_ms + 1
        else:
            due_ms = self._driver.wake_at_ms if self._driver is not None else None
            if self._answer_by_ms is not None or (self._sole is not None and self._sole.decide_at_ms is not None):
                waits = (due_ms, self._answer_by_ms, self._sole.decide_at_ms if self._sole else None)
                due_ms = min([each for each in waits if each is not None], default=None)
            else:
                self._steady = self._driver
        if due_ms is not None:
            self._around.scheduler.alarm(self, due_ms if due_ms > now_ms else now_ms + 1)
