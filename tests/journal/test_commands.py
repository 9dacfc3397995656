"""`log` and `verify FILE`, on games that the referee judged."""

import json
import os
import shutil

import pytest
from msgspec.structs import replace

from firmware_bridge.journal import Reader, Writer, build_evidence
from firmware_bridge.model.records import Finding, Ruled
from tests.journal.refereed import write_round
from tests.journal.support import game
from tests.support import firmware_bridge, in_process


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_round(tmp_path_factory.mktemp("round") / "firmware-bridge-data")


def printed(*arguments, run=in_process, **options):
    done = run(*arguments, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def conclusions(text):
    fields = {
        "move": ("t", "ply", "uci"),
        "finding": ("t", "ply", "kind", "article", "alert", "permitted", "message"),
        "ruling": ("id", "action", "refusal"),
    }
    lines = map(json.loads, text.splitlines())
    return [(line["type"], *map(line.get, fields[line["type"]])) for line in lines if line["type"] in fields]


def replayed(trace, tmp_path):
    (tmp_path / "board.trace").write_text(trace)
    return conclusions(printed("replay", "--json", tmp_path / "board.trace", run=firmware_bridge))


def evidence_file(folder, game, tmp_path):
    with Reader(folder) as reader:
        (tmp_path / "game.evidence").write_bytes(build_evidence(reader, game).content)
    return tmp_path / "game.evidence"


def test_a_boards_trace_replays_to_the_same_conclusions_across_games_and_a_restart(data, tmp_path):
    recorded = conclusions(printed("log", "--data", data, "--board", "1", "--json"))
    assert sum(each[0] == "finding" and "touch-move" in each for each in recorded) == 2
    assert replayed(printed("log", "--data", data, "--board", "1", "--trace"), tmp_path) == recorded


def test_a_later_games_trace_stands_alone_with_its_rulings(data, tmp_path):
    recorded = conclusions(printed("log", "--data", data, "--game", "1.g2", "--json"))
    assert ("ruling", "r2", "dismiss", None) in recorded
    again = replayed(printed("log", "--data", data, "--game", "1.g2", "--trace"), tmp_path)
    assert [each for each in again if each[1] != "r3"] == recorded


def test_the_plain_log_has_local_times_touches_alerts_and_restarts(data):
    text = printed("log", run=firmware_bridge, cwd=data.parent, env=os.environ | {"TZ": "CET-1"})
    assert text.startswith("2027-01-15 09:00:00.000+01:00   Firmware Bridge ")
    assert "Board 1: lift from h7" in text
    assert "! Board 1, Black: " in text
    assert text.count("Firmware Bridge stopped.") == 2
    spanish = printed("log", "--data", data, "--board", "2", "--lang", "es")
    assert "Tablero 2" in spanish
    assert "Tablero 1" not in spanish


def test_a_note_cannot_drive_the_terminal_and_one_board_needs_no_name(tmp_path):
    with Writer(tmp_path) as writer:
        writer.append("1", [game("1", 1), Ruled("1", 0, "1.g1", "r", "warning", "A", "\x1b[2J\nforged line")])
    assert r"\x1b[2J\nforged line" in printed("log", "--data", tmp_path)
    assert "start unknown" in printed("log", "--data", tmp_path, "--trace")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--trace"], "name it with --board. Boards in"),
        (["--board", "7"], "no board '7'. Its boards: 1, 2."),
        (["--game", "1.g9"], "no game '1.g9'. Games on that board: 1.g2, 1.g1"),
        (["--game", "1.g1", "--board", "2"], "is not on board '2'"),
        (["--game", "two"], "not a game id"),
        (["--json", "--trace"], "not both"),
    ],
)
def test_bad_usage_gets_one_message(data, options, cause):
    done = in_process("log", "--data", data, *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize("game", ["1.g1", "1.g2", "2.g1"])
def test_an_evidence_file_verifies_replays_and_prints_on_its_own(data, tmp_path, game):
    path = evidence_file(data, game, tmp_path)
    assert "Replay       agrees with all" in printed("verify", path, cwd=tmp_path)
    for form in (["--json"], ["--trace"], []):
        assert printed("log", path, *form) == printed("log", "--data", data, "--game", game, *form)


def test_a_recorded_conclusion_that_the_input_does_not_bear_out_is_told(data, tmp_path):
    folder = shutil.copytree(data, tmp_path / "data")
    with Reader(folder) as reader, Writer(folder) as writer:
        (finding, *_) = reader.game_records("1.g1", [Finding])
        writer.append("2", [replace(finding, board="2", game="2.g1", id="2.g1.f1")])
    text = printed("verify", evidence_file(folder, "2.g1", tmp_path))
    assert "DIFFERS (recorded: touch-move finding 2.g1.f1" in text


def test_a_changed_evidence_file_fails_verify_and_is_not_printed(data, tmp_path):
    path = evidence_file(data, "1.g1", tmp_path)
    path.write_bytes(path.read_bytes().replace(b"Arbiter A", b"Arbiter B"))
    checked, logged = in_process("verify", path), in_process("log", path)
    assert (checked.returncode, logged.returncode, logged.stdout) == (1, 2, "")
    assert "NOT intact: line" in checked.stdout
