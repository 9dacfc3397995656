"""The demo's tournament: one section with made-up players, its first round under way and the others ready to start."""

from collections.abc import Sequence

from firmware_bridge.cli.services import Wiring
from firmware_bridge.tournament import Organiser

SECTION = "Demo"
ROUNDS = 5


async def open_tournament(boards: Sequence[str], wiring: Wiring) -> None:
    """Call it before the console starts, which then finds the section in the journal."""
    # A club has no sections, a hub keeps its own, and without a console nobody could start the second round.
    if wiring.options["club"] or wiring.options["hub"] or not wiring.has_console:
        return
    async with Organiser(wiring.hall) as organiser:
        await organiser.save_section(SECTION)
        await organiser.import_pairings(SECTION, _pairings(len(boards)))
        await organiser.assign(SECTION, {str(table): board for table, board in enumerate(boards, 1)})
        await organiser.start_round(SECTION, "1")


def _pairings(tables: int) -> bytes:
    """Each player of the first half meets another of the second half in every round, and changes colour."""
    names = [f"Sample {chr(ord('A') + index)}" for index in range(2 * tables)]
    rows = ["round,board,white,black"]
    for round in range(ROUNDS):
        for table in range(tables):
            one, other = names[table], names[tables + (table + round) % tables]
            white, black = (other, one) if round % 2 else (one, other)
            rows.append(f"{round + 1},{table + 1},{white},{black}")
    return "\n".join(rows).encode()
