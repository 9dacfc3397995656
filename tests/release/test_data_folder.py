"""A data folder that release 979711b left in the middle of a round is opened, and the round goes on.

At both tables Black lifted the h7 pawn and played 1... Nf6. At table 1 that was dismissed, and 2. e5 Nd5 followed. At
table 2 the alert is still open. Round 2 has been imported.
"""

import shutil
from pathlib import Path

import chess

from firmware_bridge.exports import round_pgn
from firmware_bridge.journal import verify_journal
from tests.console.conftest import Client, open_room
from tests.exports.support import read_games, sans
from tests.floor import Floor
from tests.support import until


def after(moves):
    position = chess.Board()
    for san in moves.split():
        position.push_san(san)
    return position


async def test_a_round_begun_under_the_release_is_carried_on(tmp_path):
    data = shutil.copytree(Path(__file__).parent / "data", tmp_path / "data")
    floor = Floor(boards=2)
    await floor.hands["1"].set_up(after("e4 Nf6 e5 Nd5"))
    await floor.hands["2"].set_up(after("e4 Nf6"))
    async with open_room(data, floor) as room:
        arbiter = Client(room.session, room.console.url, "sample-token")
        assert (await arbiter.get("session"))["name"] == "Arbiter A"

        (alert,) = await arbiter.open_alerts()
        assert (alert["board"], alert["article"], alert["pairing"]["black"]["name"]) == ("2", "4.3.1", "Player D")
        assert "h7" in alert["message"]
        game = await arbiter.get("game", board="1")
        (ruling,) = game["rulings"]
        assert (ruling["action"], ruling["note"], ruling["standing"]) == ("dismiss", "He was adjusting", True)
        incident = await arbiter.get("incident", board="1", finding=ruling["finding"])
        assert incident["finding"]["verdict"]["id"] == "first" and "h7" in [
            each["square"] for each in incident["steps"]
        ]

        await room.play("d4 d6", "1")
        assert (await arbiter.rule("uphold", "2", finding=alert["finding"]))[0] == 200
        await floor.hands["2"].take_back(1)
        await room.play("h6", "2")
        assert (await arbiter.rule("result", "1", result="1-0"))[0] == 200
        assert await arbiter.open_alerts() == []
        assert (await arbiter.get("game", board="1"))["game"] == game["game"]

        await floor.hands["1"].set_up()
        await arbiter.ok("POST", "rounds", {"section": "Open", "round": "2"})
        await until(lambda: room.station.boards["1"].game.pairing)
        assert room.station.boards["1"].game.pairing.white.name == "Player D"

    games = [
        (game.headers["White"], game.headers["Result"], sans(game)) for game in read_games(round_pgn(data, "1", "Open"))
    ]
    assert games == [("Player A", "1-0", "e4 Nf6 e5 Nd5 d4 d6"), ("Player C", "*", "e4 h6")]
    assert verify_journal(data).problem is None
