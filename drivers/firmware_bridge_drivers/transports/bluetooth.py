"""Bluetooth LE through bleak, which is an extra: call `require_bleak` before importing this module.

A port is `ble:ADDRESS`. Only the board with that address is ever connected to: in a hall, the nearest board of a make,
or one of the same name, may be a neighbour's. Every function here blocks, while bleak runs on a thread of its own.
"""

import asyncio
import atexit
import contextlib
import queue
import re
import threading
import time
from collections.abc import Callable, Coroutine, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from bleak import BleakClient, BleakScanner
from bleak.backends.client import BaseBleakClient
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData, BaseBleakScanner
from bleak.exc import BleakBluetoothNotAvailableError, BleakBluetoothNotAvailableReason

from firmware_bridge_drivers.driver import BluetoothLe, Make
from firmware_bridge_drivers.transports.link import BLUETOOTH, Link, LinkError

SCAN_S = 5.0
CONNECT_S = 15.0
_CALL_S = 2.0
_MOST_UNREAD = 1000
_CUT_IN_A_ROW = 3

_TURN_ON = "switch Bluetooth on, or plug in an adapter for Bluetooth 4.0 or later"
_ALLOW = "allow this program to use Bluetooth, in the system's privacy settings"
_UNAVAILABLE = {
    BleakBluetoothNotAvailableReason.NO_BLUETOOTH: f"this computer has no Bluetooth adapter; {_TURN_ON}",
    BleakBluetoothNotAvailableReason.NO_BLE_CENTRAL_ROLE: f"the adapter lacks Bluetooth Low Energy; {_TURN_ON}",
    BleakBluetoothNotAvailableReason.POWERED_OFF: "Bluetooth is switched off; switch it on",
}

T = TypeVar("T")

_backends: tuple[type[BaseBleakScanner] | None, type[BaseBleakClient] | None] = None, None
"""None lets bleak take the system's."""


class NearbyBoard(NamedTuple):
    make: Make
    port: str
    name: str
    signal_dbm: int


@contextlib.contextmanager
def using_backends(scanner: type[BaseBleakScanner], client: type[BaseBleakClient]) -> Iterator[None]:
    """Put these in the place of the system's Bluetooth, for this whole process."""
    global _backends
    before, _backends = _backends, (scanner, client)
    try:
        yield
    finally:
        _radio.run(_radio.fall_silent())
        _backends = before


def call_soon(callback: Callable[[], None]) -> None:
    """On bleak's thread, where a backend's work belongs."""
    _radio.loop.call_soon_threadsafe(callback)


def scan(makes: Sequence[Make]) -> list[NearbyBoard]:
    """The boards of these makes that are advertising, nearest first. None is connected to. Raises LinkError."""
    nearby = [
        NearbyBoard(make, BLUETOOTH + device.address, _name_of(device, advert), advert.rssi)
        for device, advert in _radio.run(_radio.listen())
        for make in makes
        if make.bluetooth and _is_advertised(make.bluetooth, device, advert)
    ]
    return sorted(nearby, key=lambda board: -board.signal_dbm)


def open_bluetooth(make: Make, profile: BluetoothLe, port: str) -> Link:
    """Raises LinkError."""
    if not re.fullmatch("BLE([0-9A-F]{12}|[0-9A-F]{32})", _bare(port)):  # macOS has UUIDs for addresses
        cure = "see `firmware-bridge boards --bluetooth`"
        raise LinkError("unsuitable", f"{port}: name the board by its address, as in ble:00:11:22:AA:BB:CC; {cure}")
    link = BluetoothLink(port, profile)
    atexit.register(link.close)  # Linux keeps a link up after its program has gone, and the board then stays hidden
    try:
        _radio.run(link.connect(make.title))
    except LinkError:
        link.close()
        raise
    return link


class _Radio:
    """Linux lets a program run one scan and make one connection at a time. So all who look for a board share a scan.

    It is started afresh every few seconds, since one that has died with its adapter only falls silent.
    """

    def __init__(self) -> None:
        self.connecting = asyncio.Lock()
        self._scan: asyncio.Task[None] | None = None
        self._heard: dict[str, tuple[BLEDevice, AdvertisementData]] = {}
        self._wanted: list[tuple[str, asyncio.Future[BLEDevice]]] = []
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, name="bluetooth", daemon=True).start()

    def run(self, work: Coroutine[Any, Any, T], timeout_s: float | None = None) -> T:
        return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, timeout_s), self.loop).result()

    async def listen(self) -> list[tuple[BLEDevice, AdvertisementData]]:
        await self.find("")
        return list(self._heard.values())

    async def find(self, address: str) -> BLEDevice | None:
        found: asyncio.Future[BLEDevice] = self.loop.create_future()
        self._wanted.append((address, found))
        until_s = self.loop.time() + SCAN_S
        try:
            while not found.done() and self.loop.time() < until_s:
                if self._scan is None or self._scan.done():
                    self._scan = asyncio.create_task(self._scan_once())
                scan = self._scan
                either: list[asyncio.Future[Any]] = [found, scan]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if scan.done():
                    scan.result()
            return found.result() if found.done() else None
        finally:
            self._wanted.remove((address, found))

    async def fall_silent(self) -> None:
        if self._scan is not None:
            await asyncio.wait([self._scan])

    async def _scan_once(self) -> None:
        self._heard = {}
        scanner = await _start_scanner(self._hear)
        until_s = self.loop.time() + SCAN_S
        while self._wanted and self.loop.time() < until_s:  # scanning takes air time from the boards in play
            await asyncio.sleep(SCAN_S / 25)
        with contextlib.suppress(Exception):  # the adapter may have gone
            await asyncio.wait_for(scanner.stop(), _CALL_S)

    def _hear(self, device: BLEDevice, advert: AdvertisementData) -> None:
        self._heard[device.address] = device, advert
        for address, found in self._wanted:
            if address == _bare(device.address) and not found.done():
                found.set_result(device)


_radio = _Radio()


async def _start_scanner(on_advert: Callable[[BLEDevice, AdvertisementData], None]) -> BleakScanner:
    try:
        scanner = BleakScanner(on_advert, backend=_backends[0])
        await asyncio.wait_for(scanner.start(), CONNECT_S)
    except BleakBluetoothNotAvailableError as error:
        cause = _UNAVAILABLE.get(error.reason, f"Bluetooth may not be used; {_ALLOW}")
        raise LinkError("no-bluetooth", cause) from error
    except Exception as error:  # each system fails in its own way, Linux without its service by an OSError
        cure = f"{_TURN_ON}, and on Linux run `sudo systemctl start bluetooth`"
        raise LinkError("no-bluetooth", f"Bluetooth is not available ({_brief(error)}); {cure}") from error
    return scanner


class BluetoothLink(Link):
    def __init__(self, port: str, profile: BluetoothLe) -> None:
        self._port = port
        self._profile = profile
        self._client: BleakClient | None = None
        self._unread: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._failure: LinkError | None = None
        self._cut = 0
        self._may_write_s = 0.0

    async def connect(self, title: str) -> None:
        port, profile = self._port, self._profile
        try:
            device = await _radio.find(_bare(port[len(BLUETOOTH) :]))
        except LinkError as error:
            raise LinkError(error.cause, f"{port}: {error}") from error
        if device is None:
            cure = "switch it off and on, bring it nearer, and close any app that is connected to it"
            raise LinkError("out-of-range", f"{port}: no such board is in range; {cure}")
        try:
            client = self._client = BleakClient(device, lambda _: self._fail(self._lost()), backend=_backends[1])
            async with _radio.connecting, asyncio.timeout(CONNECT_S):
                await client.connect()
                if not all(client.services.get_characteristic(each) for each in (profile.write, profile.notify)):
                    raise LinkError("unsuitable", f"{port}: this device is no {title}; check the driver's name")
                self._failure = None  # the system may have needed several attempts
                await client.start_notify(profile.notify, lambda _, data: self._notified(bytes(data)))
                if profile.also_subscribe:
                    await client.start_notify(profile.also_subscribe, lambda _, data: None)
        except LinkError:
            raise
        except Exception as error:
            cure = "switch it off and on, and bring it nearer"
            raise LinkError("out-of-range", f"{port}: the board did not connect ({_brief(error)}); {cure}") from error

    def read(self, timeout_s: float = 0) -> bytes:
        """One notification a read. What came before a loss is given first."""
        failure = self._failure
        with contextlib.suppress(queue.Empty):
            return self._unread.get(timeout=0 if failure else timeout_s)
        if failure:
            raise failure
        return b""

    def write(self, data: bytes) -> int:
        client = self._client
        if self._failure or client is None:
            raise self._failure or self._lost()
        time.sleep(max(0.0, self._may_write_s - time.monotonic()))
        try:
            _radio.run(self._send(client, data), _CALL_S)
        except Exception as error:
            raise self._failure or self._lost() from error
        self._may_write_s = time.monotonic() + self._profile.write_gap_ms / 1000
        return len(data)

    def close(self) -> None:
        client, self._client = self._client, None
        self._fail(self._lost())
        atexit.unregister(self.close)
        if client is not None:
            with contextlib.suppress(Exception):
                _radio.run(client.disconnect(), _CALL_S)

    async def _send(self, client: BleakClient, data: bytes) -> None:
        """A write that is answered may be of any length. One that is not must fit a packet."""
        target = client.services.get_characteristic(self._profile.write)
        assert target is not None
        answered = "write" in target.properties
        size = len(data) if answered else target.max_write_without_response_size
        for first in range(0, len(data), size):
            await client.write_gatt_char(target, data[first : first + size], response=answered)

    def _notified(self, data: bytes) -> None:
        if self._failure:
            return
        if len(data) < self._profile.whole_bytes:  # two halves, joined, could pass for a position
            self._cut += 1
            if self._cut >= _CUT_IN_A_ROW:
                cause = f"the board's messages are cut to {len(data)} bytes, because the Bluetooth MTU is too small"
                cure = "update the system's Bluetooth, try another adapter, or use the board's cable"
                self._fail(LinkError("small-mtu", f"{self._port}: {cause}; {cure}"))
        elif self._unread.qsize() >= _MOST_UNREAD:
            self._fail(self._lost())
        else:
            self._cut = 0
            self._unread.put(data)

    def _fail(self, error: LinkError) -> None:
        self._failure = self._failure or error
        self._unread.put(b"")  # wakes the reader

    def _lost(self) -> LinkError:
        cure = "check the board's battery, and bring it nearer"
        return LinkError("out-of-range", f"{self._port}: the Bluetooth connection was lost; {cure}")


def _is_advertised(profile: BluetoothLe, device: BLEDevice, advert: AdvertisementData) -> bool:
    named = re.search(profile.name_pattern, _name_of(device, advert), re.IGNORECASE)
    return bool(named) or profile.advertises in advert.service_uuids


def _name_of(device: BLEDevice, advert: AdvertisementData) -> str:
    return advert.local_name or device.name or ""


def _bare(address: str) -> str:
    return re.sub("[:-]", "", address).upper()


def _brief(error: Exception) -> str:
    return str(error) or type(error).__name__
