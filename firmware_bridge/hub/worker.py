"""A thread for one journal's blocking calls."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from typing import Self, TypeVar, TypeVarTuple

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


class Worker:
    """Calls run in order, so one whose caller was cancelled still ends before the next begins, or its file closes."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._opened = ExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.call(self._opened.close)
        self._thread.shutdown()

    async def call(self, function: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)

    async def open(self, opener: Callable[[], AbstractContextManager[_Result]]) -> _Result:
        return await self.call(lambda: self._opened.enter_context(opener()))
