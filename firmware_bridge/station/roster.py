"""Which device has which name. The data folder remembers, so a board keeps its game under another device name."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import msgspec

from firmware_bridge_drivers.driver import Make

NAME_LIMIT = 32


@dataclass(frozen=True, slots=True)
class PortSpec:
    """A port to read. One that discovery found has the label of its USB `socket`, and perhaps a board's `serial`."""

    make: Make
    port: str
    socket: str | None = None
    serial: str = ""

    @property
    def found(self) -> bool:
        return self.socket is not None

    @property
    def numbered(self) -> bool:
        return not self.found and not self.make.bus

    @property
    def place(self) -> str:
        return self.socket or self.port

    @property
    def family(self) -> str:
        """`dgt` and `dgt-bus` drive the same boards."""
        return self.make.name.removesuffix("-bus")


class Enrolment(msgspec.Struct, frozen=True):
    """What the journal notes of a name. A later note on the same name replaces it."""

    name: str
    family: str
    serial: str
    place: str


def safe_name(text: str) -> str:
    """Text from a device as a name that is harmless in an id, an address, a file name and a terminal."""
    return re.sub(r"[^A-Za-z0-9]+", "-", text)[:NAME_LIMIT].strip("-") or "board"


def _numbers() -> Iterable[str]:
    return map(str, itertools.count(1))


class Roster:
    def __init__(self, enrolments: Iterable[Enrolment], save: Callable[[Enrolment], None]) -> None:
        self._save = save
        self._enrolled: dict[str, Enrolment] = {}
        self._by_serial: dict[tuple[str, str], dict[str, None]] = {}
        self._reserved: dict[str, str] = {}
        """By port, the number that its board goes by until it shows itself to be another."""
        self._present: set[str] = set()
        self.retired: set[str] = set()
        """Boards of earlier runs that nobody waits for, until they speak again."""
        for enrolment in enrolments:
            self._file(enrolment)

    def reserve(self, specs: Sequence[PortSpec]) -> None:
        """Number the single boards of the command line: as their ports were before, else in the order given."""
        numbered = [spec for spec in specs if spec.numbered]
        before = {(each.family, each.place): each.name for each in self._enrolled.values()}
        self._reserved = {spec.port: name for spec in numbered if (name := before.get((spec.family, spec.port)))}
        taken = set(self._reserved.values())
        for position, spec in enumerate(numbered, 1):
            if spec.port not in self._reserved:
                numbers = itertools.chain([str(position)], _numbers())
                name = next(each for each in numbers if each not in taken and self._suits(each, spec, ""))
                self._reserved[spec.port] = name
                taken.add(name)

    def expected(self, spec: PortSpec) -> str | None:
        """The board to tell about trouble on a port where none has spoken."""
        name = self._reserved.get(spec.port)
        if name is not None and name not in self._enrolled:
            self._enrol(Enrolment(name, spec.family, "", spec.place))
        return None if name in self.retired else name

    def misses_any(self, spec: PortSpec) -> bool:
        """Whether a board on this port could turn out to be one that is known by its serial number and absent."""
        if len(self._present) == len(self._enrolled):
            return False
        absent = (self._enrolled[name] for name in self._enrolled.keys() - self._present)
        return any(each.serial and each.family == spec.family for each in absent)

    def claim(self, spec: PortSpec, serial: str, previous: str | None = None) -> str:
        """The name of a device that is speaking, which no other can have until it is released."""
        name = self._recognise(spec, serial, previous) or self._christen(spec, serial, previous)
        if self._reserved.get(spec.port) != name:
            for port in [port for port, reserved in self._reserved.items() if reserved == name]:
                self._reserved[port] = self._reserved.get(spec.port) or self._unused(_numbers())
            if spec.numbered:
                self._reserved[spec.port] = name
        known = self._enrolled.get(name)
        self._enrol(Enrolment(name, spec.family, serial or (known.serial if known else ""), spec.place))
        self._present.add(name)
        self.retired.discard(name)
        return name

    def place_of(self, name: str) -> str:
        """Where an absent board was last seen."""
        known = self._enrolled.get(name)
        return known.place if known else name

    def release(self, name: str) -> None:
        self._present.discard(name)

    def _recognise(self, spec: PortSpec, serial: str, previous: str | None) -> str | None:
        """Boards may share a serial number, or have none; then the place tells them apart."""
        likeliest = previous or self._reserved.get(spec.port)
        if not serial and spec.numbered:
            return None
        absent = [name for name in self._by_serial.get((spec.family, serial), ()) if name not in self._present]
        here = [name for name in absent if self._enrolled[name].place == spec.place]
        if likeliest in absent:
            return likeliest
        return next(iter(here or (absent if serial else ())), None)

    def _christen(self, spec: PortSpec, serial: str, previous: str | None) -> str:
        name = self._reserved.get(spec.port) or previous
        if name is not None and name not in self._present and self._suits(name, spec, serial):
            return name
        if spec.numbered:
            return self._unused(_numbers())
        stem = safe_name(serial or spec.place)
        return self._unused(itertools.chain([stem], (f"{stem}-{copy}" for copy in itertools.count(2))))

    def _unused(self, names: Iterable[str]) -> str:
        reserved = set(self._reserved.values())
        return next(each for each in names if each not in self._enrolled and each not in reserved)

    def _suits(self, name: str, spec: PortSpec, serial: str) -> bool:
        """False if the name is known to be another device's."""
        known = self._enrolled.get(name)
        return known is None or (known.family == spec.family and (not serial or known.serial in ("", serial)))

    def _enrol(self, enrolment: Enrolment) -> None:
        if self._enrolled.get(enrolment.name) != enrolment:
            self._file(enrolment)
            self._save(enrolment)

    def _file(self, enrolment: Enrolment) -> None:
        earlier = self._enrolled.pop(enrolment.name, None)
        if earlier is not None:
            del self._by_serial[earlier.family, earlier.serial][earlier.name]
        self._enrolled[enrolment.name] = enrolment
        self._by_serial.setdefault((enrolment.family, enrolment.serial), {})[enrolment.name] = None
