"""The credentials as the server holds them: in memory, and in step with a store that other processes change."""

import asyncio
import contextlib
import time

from firmware_bridge.console.credentials import Credential, Credentials, token_hash
from firmware_bridge.errors import InputError

_SETTLED_NS = 2_000_000_000  # two changes this close together may leave a file with the same time stamp


class Keyring:
    def __init__(self, store: Credentials) -> None:
        self.store = store
        self._by_hash: dict[str, Credential] = {}
        self._by_id: dict[str, Credential] = {}
        self._version: int | None = None
        self._loading = asyncio.Lock()

    def find(self, token: str) -> Credential | None:
        found = self._by_hash.get(token_hash(token))
        return None if found is None or found.lapsed else found

    def holds(self, id: str) -> bool:
        return id in self._by_id and not self._by_id[id].lapsed

    def all(self) -> list[Credential]:
        return list(self._by_id.values())

    async def refresh(self) -> None:
        """Take in what has changed. While the store cannot be read, what was last read stands."""
        async with self._loading:
            with contextlib.suppress(InputError):
                await asyncio.to_thread(self._load)

    def _load(self) -> None:
        version = self.store.version()
        if version != self._version:
            by_hash = self.store.by_hash()
            self._by_hash, self._by_id = by_hash, {each.id: each for each in by_hash.values()}
            self._version = version if abs(time.time_ns() - version) > _SETTLED_NS else None
