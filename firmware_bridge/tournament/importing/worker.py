"""Reading a file away from the referees."""

import asyncio

from firmware_bridge.tournament.importing.choices import Choices
from firmware_bridge.tournament.importing.reading import read_pairings
from firmware_bridge.tournament.sheet import Sheet


async def read_apart(file: bytes, encoding: str | None, choices: Choices | None) -> Sheet:
    return await asyncio.to_thread(read_pairings, file, encoding)
