"""Opens every port, watches them all at once, and says what is wrong with each."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from firmware_bridge.doctor import board
from firmware_bridge.doctor.checks import Check, Translate
from firmware_bridge.doctor.machine import Machine
from firmware_bridge.doctor.watch import BoardObserver
from firmware_bridge.journal import Reader
from firmware_bridge.journal.folder import JOURNAL
from firmware_bridge.station import PortSpec
from firmware_bridge.station.ports.memory import DriverMemory
from firmware_bridge.wording.language import N_
from firmware_bridge_drivers import discovery
from firmware_bridge_drivers.transports import LinkError, is_bluetooth, open_link

FIRST_ANSWER_S = 6.0
_CURES = {
    "permission": N_("Run `firmware-bridge udev --install` as root, then plug the boards in again."),
    "busy": N_("Close that program. If it is `firmware-bridge run`, its console shows whether the boards are ready."),
    "no-bluetooth": N_("Do as the message says, or connect the board by its cable."),
    "out-of-range": N_("Charge the board, and compare its address with `firmware-bridge boards --bluetooth`."),
    "small-mtu": N_("The system agrees the MTU, and no program can raise it. Use another adapter, or the cable."),
}
_CHECK_CABLE = N_("Check the cable and the power, and compare the driver and port with `firmware-bridge boards`.")
_CHECK_BOARD = N_("Mend any cause given in brackets. Otherwise check the driver's name, and restart the board.")


class Diagnosis(NamedTuple):
    port: str
    board: str
    """A serial number, an address on a bus, or empty."""
    title: str
    checks: list[Check]


class Examination:
    """Holds the ports open while it is entered."""

    def __init__(self, machine: Machine, gettext: Translate) -> None:
        self.watches: dict[str, BoardObserver] = {}
        self._machine = machine
        self._ = gettext
        self._troubles: dict[str, Check] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for watch in self.watches.values():
            watch.close()

    def find(self) -> list[PortSpec]:
        _ = self._
        scan = discovery.Finder().scan(wait_s=None)
        for candidate, error in scan.troubles:
            self._troubles[candidate.port] = self._trouble(error)
        for candidate in scan.no_board:
            message = _("No board answers on this port.")
            self._troubles[candidate.port] = Check(
                "link", "warn", message, _("If it leads to boards, give them power.")
            )
        return [PortSpec(found.make, found.candidate.port) for found in scan.found]

    def survey_bluetooth(self) -> Iterator[Check]:
        _ = self._
        try:
            nearby = discovery.in_range()
        except LinkError as error:
            yield self._trouble(error)
            return
        yield Check("bluetooth", "ok", _("Bluetooth works. Boards in range: {count}.").format(count=len(nearby)))
        for each in nearby:
            message = _("{name} is in range, at {signal} dBm.").format(name=each.name, signal=each.signal_dbm)
            cure = _("If it is yours, check it with --board {board}.").format(board=f"{each.make.name}:{each.port}")
            yield Check("in-range", "note", message, cure)

    def open(self, specs: Sequence[PortSpec], data: Path) -> None:
        memory = _saved_memory(data)
        held = discovery.holders([spec.port for spec in specs])
        for spec in specs:
            try:
                if spec.port in held:
                    raise discovery.busy_error(spec.port, held[spec.port])
                saved = memory.load(spec.make.name, spec.port) if memory else {}
                self.watches[spec.port] = BoardObserver(spec.make, open_link(spec.make, spec.port), saved)
            except LinkError as error:
                self._troubles[spec.port] = self._trouble(error)

    def watch(self, seconds: float) -> None:
        """Wait until every port has shown a board or had its chance, and then that long."""
        deadline = time.monotonic() + FIRST_ANSWER_S
        while time.monotonic() < deadline and not all(each.boards() or each.lost for each in self.watches.values()):
            time.sleep(0.05)
        if self.answering:
            time.sleep(seconds)

    @property
    def answering(self) -> list[BoardObserver]:
        return [watch for watch in self.watches.values() if watch.boards()]

    def diagnoses(self) -> Iterator[Diagnosis]:
        _ = self._
        for port, trouble in self._troubles.items():
            yield Diagnosis(port, "", "", [trouble])
        for port, watch in self.watches.items():
            if checks := list(self._port_checks(port, watch)):
                yield Diagnosis(port, "", watch.make.title, checks)
            for device, seen in watch.boards().items():
                checks = list(board.examine(seen, watch.make, is_bluetooth(port), _))
                yield Diagnosis(port, device or seen.described.serial, seen.described.model or watch.make.title, checks)

    def no_boards(self) -> Check:
        _ = self._
        cure = _("Plug one in. Name a port that is not found by itself with --board DRIVER:PORT.")
        return Check("boards", "fail", _("No board was found."), cure)

    def _port_checks(self, port: str, watch: BoardObserver) -> Iterator[Check]:
        _ = self._
        if watch.lost:
            yield self._trouble(watch.lost)
        elif not watch.boards():
            cause = watch.why_no_board()
            message = _("No board answers on this port.") + (f" ({cause})" if cause else "")
            yield Check("link", "fail", message, _(_CHECK_BOARD if is_bluetooth(port) else _CHECK_CABLE))
        elif watch.make.bus:
            count = len(watch.boards())
            yield Check("boards", "ok", _("Boards on this bus: {count}.").format(count=count))
            yield from self._machine.latency(port)

    def _trouble(self, error: LinkError) -> Check:
        name = {"permission": "permission", "busy": "programs", "no-bluetooth": "bluetooth", "small-mtu": "mtu"}.get(
            error.cause, "link"
        )
        return Check(name, "fail", str(error), self._(_CURES.get(error.cause, _CHECK_CABLE)))


def _saved_memory(data: Path) -> DriverMemory | None:
    """So that a Certabo is read with the calibration that `run` will use."""
    if not os.path.exists(data / JOURNAL):
        return None
    with Reader(data) as reader:
        return DriverMemory(reader)
