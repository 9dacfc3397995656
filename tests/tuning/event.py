"""An event at which short lifts were adjustments and long ones were touches."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from firmware_bridge.model.inputs import Ruling
from tests.floor import Floor

DISMISSED_S = [1.5, 1.5, 1.6, 1.6, 1.7, 1.7, 1.7, 1.9, 2.0, 2.0, 5.0]
UPHELD_S = [2.6, 2.8, 3.2, 3.3, 3.4, 3.5, 3.8, 4.0, 5.0, 6.0]
INCIDENTS = [(each, "said-adjust") for each in DISMISSED_S] + [(each, "uphold") for each in UPHELD_S]


async def rule_on_a_touch(hall, hands, seconds, action, board="1", **entry):
    """A game in which Black holds a pawn and plays a knight. The clock is stopped, and the arbiter rules."""
    await hands.set_up()
    await hands.play("e4 e5 Nf3 Nc6 Bc4")
    await hands.do("6 h7- " + f"{seconds} h7p 1")
    await hands.play("Nf6")
    await hands.do("2 stop 3")
    game = hall.boards[board].game
    (finding,) = (each for each in game.findings.values() if each.kind == "touch-move")
    await hall.submit(board, Ruling(0, f"{game.id} verdict", action, finding=finding.id, **entry))
    await hall.submit(board, Ruling(0, f"{game.id} result", "result", result="1-0"))
    return finding


async def hold_event(hall, hands, incidents=INCIDENTS):
    for seconds, action in incidents:
        await rule_on_a_touch(hall, hands, seconds, action)


def journal(folder, play, settings=None):
    """A data folder in which `play(hall, hands)` has happened."""

    async def run():
        floor = Floor(boards=1)
        async with floor.station(folder, settings) as hall:
            await play(hall, floor.hands["1"])

    with ThreadPoolExecutor() as threads:  # a browser's driver keeps this thread's loop
        threads.submit(asyncio.run, run()).result()
    return folder
