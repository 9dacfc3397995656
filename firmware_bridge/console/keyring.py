"""The credentials as the server holds them: in memory, and in step with a store that other processes change.

A change takes effect even if the store cannot be written, and is saved as soon as it can be. So a full disk neither
shuts an arbiter out nor keeps a revoked one in.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from firmware_bridge.console.credentials import Credential, Credentials, Held, add, token_hash
from firmware_bridge.errors import InputError

_SETTLED_NS = 2_000_000_000  # two changes this close together may leave a file with the same time stamp

T = TypeVar("T")


class Keyring:
    def __init__(self, store: Credentials, url: str) -> None:
        self.store = store
        self._url = url
        self._held: Held = {}
        self._by_id: dict[str, Credential] = {}
        self._unsaved: list[Callable[[Held], object]] = []
        self._version: int | None = None
        self._busy = asyncio.Lock()

    @property
    def saved(self) -> bool:
        """False while a restart would undo a change."""
        return not self._unsaved

    def find(self, token: str) -> Credential | None:
        found = self._held.get(token_hash(token))
        return None if found is None or found.lapsed else found

    def get(self, id: str) -> Credential | None:
        return self._by_id.get(id)

    def holds(self, id: str) -> bool:
        return id in self._by_id and not self._by_id[id].lapsed

    def all(self) -> list[Credential]:
        return list(self._by_id.values())

    async def add(self, credential: Credential, token: str) -> bool:
        """False if the link or the arbiter that it comes from has lost its access meanwhile."""
        return await self.change(partial(add, credential, token))

    async def move_displays(self, old: str, new: str) -> None:
        """A table has been given another board. Its displays go with the table."""

        def move(held: Held) -> None:
            held.update({key: replace(each, board=new) for key, each in held.items() if each.board == old})

        await self.change(move)

    async def change(self, edit: Callable[[Held], T]) -> T:
        async with self._busy:
            return await asyncio.to_thread(self._change, edit)

    async def refresh(self) -> None:
        """Take in what has changed. While the store cannot be read, what was last read stands."""
        async with self._busy:
            await asyncio.to_thread(self._sync)

    def _change(self, edit: Callable[[Held], T]) -> T:
        self._sync()
        outcome = edit(held := dict(self._held))
        if held != self._held:
            self._unsaved.append(edit)
            self._hold(held)
            self._sync()
        return outcome

    def _sync(self) -> None:
        # Deleting the store alone is a way to revoke everything. If its folder has gone too, that was an accident.
        if self._held and not self.store.path.parent.exists():
            self._unsaved = [partial(_put_back, self._held)]
        with contextlib.suppress(InputError):
            if self._unsaved:
                self.store.change(self._catch_up)
                self._unsaved, self._version = [], None
        with contextlib.suppress(InputError):
            if (version := self.store.version()) != self._version:
                self._hold(self._catch_up(self.store.by_hash()))
                self._version = version if abs(time.time_ns() - version) > _SETTLED_NS else None
                if self.store.address() is None:  # a new store, in which `access` must find the console
                    self.store.remember_address(self._url)

    def _catch_up(self, held: Held) -> Held:
        for edit in self._unsaved:
            edit(held)
        return held

    def _hold(self, held: Held) -> None:
        self._held, self._by_id = held, {each.id: each for each in held.values()}


def _put_back(lost: Held, held: Held) -> None:
    held.update(lost)
