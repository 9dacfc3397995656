"""Writes a data folder with every repair that release 979711b had, and that release's own PGN of it.

    cd RELEASE && PYTHONPATH=.:drivers python PROJECT/tests/release/make_repaired_folder.py FOLDER

`repaired/` holds its journal and that PGN.
"""

import asyncio
import sys
from pathlib import Path

from firmware_bridge.event import Organiser
from firmware_bridge.inputs import Ruling

from firmware_bridge.exports import round_pgn
from firmware_bridge.station import Station
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.event.tables import Table, until

ROUND_1 = b"table,white,black\n1,Player A,Player B\n2,Player C,Player D\n3,Player E,Player F\n"
ROUND_2 = b"table,white,black\n1,Player B,Player C\n2,Player D,Player E\n3,Player F,Player A\n"


async def play_two_rounds(hall, organiser, tables):
    async def result(board, score, game=None):
        await hall.submit(board, Ruling(0, f"{board}-{hall.now_ms()}", "result", result=score, game=game))

    async def set_up(*boards):
        for board in boards:
            tables[board].set_up()
        await asyncio.sleep(2)

    await organiser.save_section("Open")
    await organiser.import_pairings("Open", ROUND_1, "1")
    await organiser.import_pairings("Open", ROUND_2, "2")
    await organiser.start_round("Open", "1")
    openings = {"1": "e4 e5 Nf3 Nc6 Bb5 a6", "2": "d4 d5 c4 e6 Nc3 Nf6", "3": "c4 c5 g3 g6 Bg2 Bg7"}
    await asyncio.gather(*(tables[board].play(moves) for board, moves in openings.items()))
    await organiser.swap_tables("Open", "1", "2")
    await organiser.import_pairings("Open", ROUND_1.replace(b"Player D", b"Player Dee"), "1")
    await organiser.swap_colors("Open", "1")
    await organiser.move_game("Open", "3", "4")
    tables["4"].set_up(tables["3"].position)
    await asyncio.sleep(2)
    await tables["4"].play("Nc3 Nc6")
    await result("1", "1-0")
    await result("4", "1/2-1/2")
    await set_up("1", "2", "4")
    await result("2", "0-1", "2.g1")
    await tables["1"].play("h4 h5 a4 a5 g3 g6")  # analysis
    await set_up("1")

    await organiser.start_round("Open", "2")
    await organiser.import_pairings("Open", ROUND_1, "1")  # too late to change any name
    await result("4", "0-1")  # a forfeit
    await asyncio.gather(tables["1"].play("b3 b6 Bb2 Bb7 e3 e6"), tables["2"].play("f3 e5 g4 Qh4#"))
    await set_up("1")
    await tables["1"].play("Nf3 d5")
    await organiser.adopt_game("Open", "1")  # after a false start


async def main(data):
    with PtyHost() as host:
        tables = {str(number): Table(host, 10000 + number) for number in range(1, 5)}
        async with Station(data, [each.spec for each in tables.values()]) as hall, Organiser(hall) as organiser:
            await until(lambda: sum(bool(each.game.start) for each in hall.boards.values()) == len(tables))
            await play_two_rounds(hall, organiser, tables)
    (data / "games.pgn").write_text(round_pgn(data), "utf-8")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
