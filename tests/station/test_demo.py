import pytest

from firmware_bridge.cli.commands.demo import repertoire
from tests.station.harness import json_output
from tests.support import firmware_bridge


@pytest.mark.parametrize("cables", [[], ["--sockets"]], ids=["pseudo-terminals", "sockets"])
def test_the_demo_shows_several_makes_and_kinds_of_offence(tmp_path, cables):
    lines = json_output("demo", *cables, "--seconds=12", "--console=127.0.0.1:0", f"--data={tmp_path}")
    alerts = [line for line in lines if line["type"] == "finding" and line["alert"] and line["kind"] != "link"]
    assert (alerts[0]["board"], alerts[0]["article"], sorted(alerts[0]["permitted"])) == (
        "1",
        "4.3.1",
        ["h7h5", "h7h6"],
    )
    assert {line["kind"] for line in alerts} == {"touch-move", "illegal-move", "released-piece"}
    drivers = {line["driver"] for line in lines if line["type"] == "state"}
    assert drivers >= {"dgt", "dgt-bus", "millennium", "chessnut", "certabo"}
    paired = [line for line in lines if line["type"] == "pairing" and line["status"] == "playing"]
    assert {(line["pairing"]["round"], line["pairing"]["table"]) for line in paired} == {("1", n) for n in "12345678"}
    assert firmware_bridge("verify", "--data", tmp_path).returncode == 0

    again = firmware_bridge("demo", "--data", tmp_path)
    assert again.returncode == 2
    assert "not empty" in again.stderr


@pytest.mark.parametrize("game", repertoire.GAMES)
def test_the_classics_are_legal_and_end_in_mate(game):
    assert repertoire.played(game).is_checkmate()
