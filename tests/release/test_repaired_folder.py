"""A data folder in which release 979711b swapped tables and colours, moved and adopted games, and took late results."""

import re
import shutil
from pathlib import Path

from firmware_bridge.exports import round_pgn
from tests.console.conftest import open_room
from tests.exports.support import read_games
from tests.floor import Floor


def comparable(pgn):
    """The day depends on the time zone, and the release wrote no termination."""
    return re.sub(r"\[(Date|Termination) .*\n", "", pgn)


async def test_it_shows_the_same_games_names_and_results_as_it_did(tmp_path):
    data = shutil.copytree(Path(__file__).parent / "repaired", tmp_path / "data")
    before = comparable((data / "games.pgn").read_text("utf-8"))
    assert comparable(round_pgn(data)) == before
    async with open_room(data, Floor(boards=0)) as room:
        rows = [row for name in "12" for row in (await room.arbiter.get("round", section="Open", round=name))["tables"]]
    assert [(row["pairing"]["white"]["name"], (row["outcome"] or {"score": "*"})["score"]) for row in rows] == [
        (game.headers["White"], game.headers["Result"]) for game in read_games(before)
    ]
    assert comparable(round_pgn(data)) == before
