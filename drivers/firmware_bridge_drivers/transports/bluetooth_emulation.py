"""An emulated radio beneath the real bleak, with emulators as the boards in its range.

    with emulated_bluetooth() as air:
        board = air.add(MAKE, MAKE.emulator(), "Square Off Pro")
        link = open_link(MAKE, board.port)

It models advertising, the MTU, a link that stalls or drops, and Linux's one scan at a time. It does not model pairing,
radio delay or a limit on connections.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from bleak.backends.characteristic import BleakGATTCharacteristic
from bleak.backends.client import BaseBleakClient
from bleak.backends.scanner import AdvertisementData, BaseBleakScanner
from bleak.backends.service import BleakGATTService, BleakGATTServiceCollection
from bleak.exc import BleakError
from msgspec.structs import replace

from firmware_bridge_drivers.driver import Emulator, Make
from firmware_bridge_drivers.readings import Reading
from firmware_bridge_drivers.transports import bluetooth
from firmware_bridge_drivers.transports.link import BLUETOOTH

ADVERTISE_S = 0.05
_HEADER_BYTES = 3


class Peripheral:
    """One board. Its emulator runs on bleak's thread, and `act`, `switch` and `stall` may be called from any other."""

    def __init__(self, make: Make, emulator: Emulator, name: str, address: str, mtu: int) -> None:
        assert make.bluetooth is not None
        self.profile = make.bluetooth
        self.emulator = emulator
        self.name = name
        self.address = address
        self.port = BLUETOOTH + address
        self.mtu = mtu
        self.answers_writes = True
        self.in_range = True
        self.connections = 0
        self.client: EmulatedClient | None = None
        self._held: list[bytes] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._epoch = time.monotonic()

    def act(self, action: Reading) -> None:
        """Let hands do this now."""
        bluetooth.call_soon(lambda: self.send(self.emulator.act(replace(action, t_ms=self._now_ms()))))

    def switch(self, in_range: bool) -> None:
        self.in_range = in_range
        if not in_range:
            bluetooth.call_soon(self.drop)

    def stall(self, stalled: bool) -> None:
        """While stalled, the link stays up and notifications wait, as they do in interference."""

        def change() -> None:
            held, self._held = self._held or [], [] if stalled else None
            for data in held:
                self.send(data)

        bluetooth.call_soon(change)

    def drop(self) -> None:
        client, self.client = self.client, None
        if client is not None:
            client.dropped()

    def hear(self, data: bytes) -> None:
        self.send(self.emulator.receive(data, self._now_ms()))

    def send(self, data: bytes) -> None:
        """Follows every call to the emulator, which may also have changed its next wake-up."""
        if self._timer is not None:
            self._timer.cancel()
        if self.client is None:
            return
        if (due_ms := self.emulator.wake_at_ms) is not None:
            self._timer = asyncio.get_running_loop().call_later(
                (due_ms - self._now_ms()) / 1000, lambda: self.send(self.emulator.wake(max(due_ms, self._now_ms())))
            )
        if self._held is not None:
            self._held.append(data)
        elif notify := self.client.subscribed.get(self.profile.notify):
            size = self.mtu - _HEADER_BYTES
            packets = [data[first : first + size] for first in range(0, len(data), size)]
            for packet in packets[:1] if self.profile.whole_bytes else packets:
                notify(bytearray(packet))

    def _now_ms(self) -> int:
        return int((time.monotonic() - self._epoch) * 1000)


class Air:
    def __init__(self) -> None:
        self.boards: list[Peripheral] = []
        self.trouble: Exception | None = None
        """What starting a scan raises, such as bleak's error for a missing adapter."""
        self.scanning = False

    def add(self, make: Make, emulator: Emulator, name: str, mtu: int = 247) -> Peripheral:
        self.boards.append(Peripheral(make, emulator, name, f"02:00:00:00:AB:{len(self.boards) + 1:02X}", mtu))
        return self.boards[-1]


class EmulatedScanner(BaseBleakScanner):
    air: Air

    def __init__(self, detection_callback: Any, service_uuids: Any, *_: Any, **__: Any) -> None:
        super().__init__(detection_callback, service_uuids)

    async def start(self) -> None:
        if self.air.trouble or self.air.scanning:
            raise self.air.trouble or BleakError("Operation already in progress")
        self.air.scanning = True
        self._advertise()

    async def stop(self) -> None:
        self.air.scanning = False
        self._timer.cancel()

    def _advertise(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(ADVERTISE_S, self._advertise)
        for number, board in enumerate(self.air.boards):
            if board.in_range and board.client is None:
                services = [board.profile.advertises] if board.profile.advertises else []
                advert = AdvertisementData(board.name, {}, {}, services, None, -50 - number, ())
                device = self.create_or_update_device(board.address, board.address, board.name, board, advert)
                self.call_detection_callbacks(device, advert)


class EmulatedClient(BaseBleakClient):
    def __init__(self, device: Any, **options: Any) -> None:
        super().__init__(device, **options)
        self.subscribed: dict[str, Callable[[bytearray], None]] = {}
        self._board: Peripheral = device.details

    @property
    def mtu_size(self) -> int:
        return self._board.mtu

    @property
    def is_connected(self) -> bool:
        return self._board.client is self

    async def connect(self, pair: bool, **_: Any) -> None:
        board, profile = self._board, self._board.profile
        if not board.in_range or board.client is not None:
            raise TimeoutError
        board.client, board.connections = self, board.connections + 1
        self.services, service = BleakGATTServiceCollection(), BleakGATTService(None, 0, profile.write)
        self.services.add_service(service)
        writing = "write" if board.answers_writes else "write-without-response"
        uses: dict[str, Any] = {profile.write: writing, profile.notify: "notify", profile.also_subscribe: "notify"}
        for handle, uuid in enumerate(filter(None, uses), 1):
            self.services.add_characteristic(
                BleakGATTCharacteristic(None, handle, uuid, [uses[uuid]], lambda: board.mtu - _HEADER_BYTES, service)
            )

    async def disconnect(self) -> None:
        if self.is_connected:
            self._board.drop()

    def dropped(self) -> None:
        if self._disconnected_callback is not None:
            self._disconnected_callback()

    async def start_notify(self, characteristic: BleakGATTCharacteristic, callback: Any, **_: Any) -> None:
        self.subscribed[characteristic.uuid] = callback
        self._board.send(b"")

    async def write_gatt_char(self, characteristic: BleakGATTCharacteristic, data: Any, response: bool) -> None:
        if not self.is_connected or not (response or len(data) <= characteristic.max_write_without_response_size):
            raise BleakError("Failed to write")
        self._board.hear(bytes(data))

    async def _unused(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError

    pair = unpair = read_gatt_char = read_gatt_descriptor = write_gatt_descriptor = stop_notify = _unused


@contextlib.contextmanager
def emulated_bluetooth() -> Iterator[Air]:
    """In the place of the system's Bluetooth, for this whole process."""
    air = Air()
    with bluetooth.using_backends(type("Scanner", (EmulatedScanner,), {"air": air}), EmulatedClient):
        yield air
