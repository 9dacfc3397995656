"""Works out what is on a port, in the one order that harms nothing.

DGT boards, DGT's bus adapter and Millennium share a USB id. A single-board command throws a whole chain out of bus
mode, and other makes' commands hold letters that reprogram a DGT board. So: listen, then ping the bus, then ask for a
single DGT board, and speak another make's language only once DGT is ruled out.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from firmware_bridge_drivers import dgt, millennium
from firmware_bridge_drivers.dgt import bus_codec
from firmware_bridge_drivers.dgt import codec as dgt_codec
from firmware_bridge_drivers.discovery.holding import busy_error, holders
from firmware_bridge_drivers.discovery.listing import Candidate
from firmware_bridge_drivers.driver import Make, Output, UsbHid
from firmware_bridge_drivers.millennium import codec as millennium_codec
from firmware_bridge_drivers.readings import Described, Position
from firmware_bridge_drivers.transports import Link, open_link

LISTEN_S = 0.5
ANSWER_S = 0.7
BUS_ANSWER_S = 0.1
PING_S = bus_codec.PING_SPREAD_MS / 1000 + 0.15
START_UP_S = 4.0
"""Opening a port restarts a board that is built on an Arduino."""
PING_ROUNDS = 2
"""A board left in single-board mode spends the first ping on changing its mode."""
CHATTER_BYTES = 24
"""More than this, unasked and in no board's language, is some other device at work."""

Verdict = Literal["silent", "unclear", "foreign"]
"""Why no board was found: nothing answered, the answer was garbled, or the device is plainly something else."""


@dataclass(frozen=True, slots=True)
class Found:
    candidate: Candidate
    make: Make
    serials: tuple[str, ...] = ()
    """Of the boards that answered. A bus may hold more."""
    addresses: tuple[str, ...] = ()
    """Of the boards on a bus that answered, but do not tell their serial numbers."""

    @property
    def identity(self) -> str:
        return self.serials[0] if self.serials and not self.make.bus else self.candidate.socket


def probe(candidate: Candidate, portable: bool = False) -> Found | None:
    """The board on this port, if any, after some seconds. Raises LinkError if the port is held or cannot be opened."""
    outcome = Probe(candidate, portable).run()
    return outcome if isinstance(outcome, Found) else None


class Probe:
    def __init__(self, candidate: Candidate, portable: bool = False) -> None:
        self._candidate = candidate
        self._portable = portable
        self._others = [make for make in candidate.makes if make not in (dgt.MAKE, dgt.BUS_MAKE)]

    def run(self, gently: bool = False) -> Found | Verdict:
        """`gently` stops after the bus ping unless something answers it: for a port that was silent before."""
        first = self._candidate.makes[0]
        if isinstance(first.link, UsbHid):  # its id is its maker's own, and opening it checks the interface
            self._open(first).close()
            return Found(self._candidate, first, tuple(filter(None, [self._candidate.usb_serial])))
        may_be_dgt = len(self._others) < len(self._candidate.makes)
        chatter = []
        for make in self._others:
            found, heard = self._try_driver(make, LISTEN_S, speak=False)
            if found:
                return found
            chatter.append(heard > CHATTER_BYTES)
        if may_be_dgt:
            with self._open(dgt.MAKE) as link:
                outcome = self._try_dgt(link, all(chatter), gently)
            if outcome != "silent" or gently:
                return outcome
        return self._try_others()

    def _open(self, make: Make) -> Link:
        self._require_free()
        return open_link(make, self._candidate.port, self._portable)

    def _require_free(self) -> None:
        held = holders([self._candidate.port, *self._candidate.nodes])
        if held:
            raise busy_error(self._candidate.port, next(iter(held.values())))

    def _say(self, link: Link, message: bytes) -> None:
        self._require_free()  # another program may have opened the port while we listened
        link.write(message)

    def _try_dgt(self, link: Link, chatters_elsewhere: bool, gently: bool) -> Found | Verdict:
        heard = b"".join(_reads(link, LISTEN_S))
        if _single_frames(heard):
            return self._ask_single(link) or "foreign"
        if chatters_elsewhere and len(heard) > CHATTER_BYTES:
            return "foreign"
        if dgt.BUS_MAKE not in self._candidate.makes:
            return self._ask_single(link) or "silent"
        addresses, garbled = self._ping(link)
        # DGT's own USB boards have no USB serial number and adapters do. Behind an adapter, more boards may yet come.
        if len(addresses) == 1 and not garbled and not self._candidate.usb_serial:
            return self._ask_single(link) or self._ask_chain(link, addresses)
        if addresses:
            return self._ask_chain(link, addresses)
        if garbled:  # perhaps a chain on a bad cable: leave it alone for now
            return "unclear"
        return "silent" if gently else self._ask_single(link) or "silent"

    def _ping(self, link: Link) -> tuple[list[int], bool]:
        """Who answers, and whether anything else came."""
        addresses: set[int] = set()
        garbled = False
        for _ in range(PING_ROUNDS):
            self._say(link, bus_codec.encode_request(bus_codec.Request.PING, bus_codec.BROADCAST))
            heard = b"".join(_reads(link, PING_S))
            for run, is_frame in dgt_codec.Framer(bus_codec.LENGTHS).feed(heard):
                if is_frame and bus_codec.is_intact(run):
                    addresses.add(bus_codec.address_of(run))
                else:
                    garbled = garbled or not _single_frames(run)
            if len(addresses) > 1:
                break
        return sorted(addresses), garbled

    def _ask_chain(self, link: Link, addresses: list[int]) -> Found:
        serials: dict[int, str] = {}
        framer = dgt_codec.Framer(bus_codec.LENGTHS)
        for address in addresses:
            self._say(link, bus_codec.encode_request(bus_codec.Request.SERIAL, address))
            for run, is_frame in framer.feed(b"".join(_reads(link, BUS_ANSWER_S))):
                if is_frame and run[0] == bus_codec.SERIAL and bus_codec.is_intact(run):
                    serials[bus_codec.address_of(run)] = bus_codec.decode_serial(bus_codec.data_of(run))
        untold = tuple(bus_codec.five_digits(address) for address in addresses if not serials.get(address))
        return Found(self._candidate, dgt.BUS_MAKE, tuple(sorted(filter(None, serials.values()))), untold)

    def _ask_single(self, link: Link) -> Found | None:
        commands = (dgt_codec.Command.SEND_SERIAL, dgt_codec.Command.SEND_LONG_SERIAL, dgt_codec.Command.SEND_BOARD)
        for _ in range(2):
            self._say(link, bytes(commands))
            heard = b""
            for data in _reads(link, ANSWER_S):
                heard += data
                if any(frame[0] == dgt_codec.DUMP for frame in _single_frames(heard)):
                    break
            if frames := _single_frames(heard):
                numbers = [frame for frame in frames if frame[0] in (dgt_codec.SERIAL, dgt_codec.LONG_SERIAL)]
                serials = [dgt_codec.decode_serial(frame[dgt_codec.HEADER_BYTES :]) for frame in numbers]
                return Found(self._candidate, dgt.MAKE, tuple(filter(None, serials))[:1])
        return None

    def _try_others(self) -> Found | Verdict:
        chatter = False
        for make in self._others:
            if make == millennium.MAKE:
                found = self._ask_millennium()
            else:
                found, heard = self._try_driver(make, START_UP_S, speak=True)
                chatter = chatter or heard > CHATTER_BYTES
            if found:
                return found
        return "foreign" if chatter else "silent"

    def _ask_millennium(self) -> Found | None:
        """Not through its driver, which goes on to correct the board's stored settings."""
        decoder = millennium_codec.Decoder()
        with self._open(millennium.MAKE) as link:
            for _ in range(2):
                self._say(link, millennium_codec.command("V"))
                for data in _reads(link, ANSWER_S):
                    if any(message.kind != "garbage" for message in decoder.feed(data)):
                        return Found(self._candidate, millennium.MAKE)
        return None

    def _try_driver(self, make: Make, duration_s: float, speak: bool) -> tuple[Found | None, int]:
        """Whether the make's own driver recognises the device, and how many bytes came."""
        driver, heard, began = make.driver(None), 0, time.monotonic()
        with self._open(make) as link:
            outputs = [driver.start(0)] if speak else []
            for data in _reads(link, duration_s):
                now_ms = int((time.monotonic() - began) * 1000)
                heard += len(data)
                outputs.append(driver.receive(data, now_ms) if data else Output())
                if speak:
                    outputs.append(driver.wake(now_ms))
                readings = [reading for output in outputs for _, reading in output.readings]
                if any(isinstance(reading, Position | Described) for reading in readings):
                    serials = [each.serial for each in readings if isinstance(each, Described) and each.serial]
                    return Found(self._candidate, make, tuple(serials[:1])), heard
                for message in [message for output in outputs for message in output.writes] if speak else []:
                    self._say(link, message)
                outputs = []
        return None, heard


def _reads(link: Link, duration_s: float) -> Iterator[bytes]:
    """What arrives in that time, and an empty read now and then if nothing does."""
    deadline = time.monotonic() + duration_s
    while time.monotonic() < deadline:
        yield link.read(0.05)
    yield link.read()  # what came while this thread was kept waiting


def _single_frames(heard: bytes) -> list[bytes]:
    return [run for run, is_frame in dgt_codec.Framer(dgt_codec.LENGTHS).feed(heard) if is_frame]
